//! Where a spec file is: on disk, or embedded in this crate.

use std::path::{Path, PathBuf};

const EMBEDDED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// The names of the built-in dialects, then those of the built-in sets of patterns, which start
/// with `patterns/`.
pub fn builtin_names() -> impl Iterator<Item = &'static str> {
    let roots = EMBEDDED.iter().filter(|(path, _)| path.matches('/').count() == 1);
    roots.map(|(path, _)| path.trim_start_matches("dialects/").trim_end_matches(".toml"))
}

#[derive(Clone, Debug)]
pub(crate) enum Place {
    Disk(PathBuf),
    Embedded(String),
}

impl Place {
    pub fn builtin(name: &str) -> Self {
        let folder = if name.starts_with("patterns/") { "" } else { "dialects/" };
        Self::Embedded(format!("{folder}{name}.toml"))
    }

    /// The file at `relative` from this one's folder.
    pub(super) fn sibling(&self, relative: &str) -> Self {
        match self {
            Self::Disk(path) => Self::Disk(path.with_file_name("").join(relative)),
            Self::Embedded(path) => {
                let mut parts: Vec<_> = path.split('/').collect();
                parts.pop();
                for part in relative.split('/') {
                    if part == ".." {
                        parts.pop();
                    } else {
                        parts.push(part);
                    }
                }
                Self::Embedded(parts.join("/"))
            }
        }
    }

    pub(super) fn is_same_file(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Disk(a), Self::Disk(b)) => {
                a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
            }
            (Self::Embedded(a), Self::Embedded(b)) => a == b,
            _ => false,
        }
    }

    /// The name in errors.
    pub(super) fn name(&self) -> String {
        match self {
            Self::Disk(path) => {
                let here = std::env::current_dir().unwrap_or_default();
                path.strip_prefix(here).unwrap_or(Path::new(path)).display().to_string()
            }
            Self::Embedded(path) => format!("spec/{path}"),
        }
    }

    /// The text with Unix line ends. A file is UTF-8 unless a byte order mark says otherwise.
    pub(super) fn text(&self) -> Result<String, String> {
        let text = match self {
            Self::Disk(path) => {
                let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
                encoding_rs::UTF_8.decode(&bytes).0.into_owned()
            }
            Self::Embedded(path) => {
                let found = EMBEDDED.iter().find(|(name, _)| name == path);
                found.ok_or("no such built-in spec")?.1.to_owned()
            }
        };
        Ok(text.replace("\r\n", "\n"))
    }
}
