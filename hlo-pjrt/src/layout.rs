//! The order in which a host wants the axes of an array to lie in memory.

use std::fmt;

use smallvec::SmallVec;

use crate::error::{Error, Result};

/// The axes, from the one that varies fastest to the one that varies slowest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Layout(SmallVec<[usize; 4]>);

pub(crate) type Strides = SmallVec<[isize; 4]>;

impl Layout {
    pub fn row_major(rank: usize) -> Self {
        Self((0..rank).rev().collect())
    }

    pub fn new(minor_to_major: &[usize], rank: usize) -> Result<Self> {
        if minor_to_major.len() != rank || !(0..rank).all(|axis| minor_to_major.contains(&axis)) {
            return Err(Error::invalid(format_args!(
                "the layout {minor_to_major:?} is no order of {rank} axes"
            )));
        }
        Ok(Self(minor_to_major.into()))
    }

    /// Reads an `mhlo.layout_mode`, such as `{0,1}`. Tiles and the like follow a colon, and mean
    /// nothing on a CPU.
    pub fn parse(mode: &str, rank: usize) -> Result<Self> {
        if matches!(mode, "default" | "auto") {
            return Ok(Self::row_major(rank));
        }
        let axes = mode.strip_prefix('{').and_then(|rest| rest.split([':', '}']).next());
        let axes: Option<Vec<usize>> = axes.and_then(|axes| {
            axes.split_terminator(',').map(|axis| axis.trim().parse().ok()).collect()
        });
        Self::new(&axes.ok_or_else(|| Error::invalid(format_args!("`{mode}` is no layout")))?, rank)
    }

    pub fn is_row_major(&self) -> bool {
        self.0.is_sorted_by(|inner, outer| inner > outer)
    }

    /// The distance in bytes between neighbours along each axis. The array must fit in memory.
    pub fn strides(&self, shape: &[usize], element_bytes: usize) -> Strides {
        let (mut strides, mut stride) = (Strides::from_elem(0, shape.len()), element_bytes);
        for &axis in &self.0 {
            strides[axis] = stride as isize;
            stride *= shape[axis];
        }
        strides
    }
}

/// As XLA writes and reads it.
impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let axes: Vec<String> = self.0.iter().map(usize::to_string).collect();
        write!(f, "{{{}}}", axes.join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modes_are_read_and_written() {
        let layout = Layout::parse("{0,2,1:T(8,128)}", 3).unwrap();
        assert_eq!((layout.to_string().as_str(), layout.is_row_major()), ("{0,2,1}", false));
        assert_eq!(layout.strides(&[2, 3, 5], 4)[..], [4, 40, 8]);
        assert_eq!(Layout::parse("auto", 2).unwrap().to_string(), "{1,0}");
        assert!(Layout::parse("{}", 0).unwrap().is_row_major());
        for bad in ["{0,0}", "{0}", "{0,2}", "0,1", "{a,b}"] {
            assert!(Layout::parse(bad, 2).is_err(), "{bad}");
        }
    }
}
