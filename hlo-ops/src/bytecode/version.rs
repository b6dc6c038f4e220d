use std::fmt;
use std::str::FromStr;

use crate::ir::Diagnostic;

/// A version of StableHLO.
///
/// ```
/// use hlo_ops::bytecode::Version;
///
/// let version: Version = "1.13.7".parse()?;
/// assert_eq!((version.major(), version.minor(), version.patch()), (1, 13, 7));
/// assert!(Version::MINIMUM < version && version < Version::CURRENT);
/// assert_eq!(Version::MINIMUM.to_string(), "0.9.0");
/// # Ok::<(), hlo_ops::Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    major: u32,
    minor: u32,
    patch: u32,
}

impl Version {
    /// The oldest version that is read and written.
    pub const MINIMUM: Self = super::tables::MINIMUM;
    /// The newest version that is read and written.
    pub const CURRENT: Self = super::tables::CURRENT;

    /// `major.minor.patch`.
    pub const fn new(major: u32, minor: u32, patch: u32) -> Self {
        Self { major, minor, patch }
    }

    /// The first number.
    pub const fn major(self) -> u32 {
        self.major
    }

    /// The second number, which grows when an op, an attribute or a type is added.
    pub const fn minor(self) -> u32 {
        self.minor
    }

    /// The third number.
    pub const fn patch(self) -> u32 {
        self.patch
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

impl FromStr for Version {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let mut numbers =
            text.split('.').map(|digits| digits.parse().ok().filter(|_| !digits.starts_with('+')));
        match std::array::from_fn(|_| numbers.next()) {
            [Some(Some(major)), Some(Some(minor)), Some(Some(patch)), None] => {
                Ok(Self::new(major, minor, patch))
            }
            _ => Err(Diagnostic::unlocated(format!(
                "`{text}` is not a version such as {}",
                Self::CURRENT
            ))),
        }
    }
}
