//! Tensors on disk and on the command line.

mod binding;
mod encoding;
mod inputs;
mod limits;
mod literal;
mod npy;
mod npz;
mod safetensors;

use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use hlo_backend::{Tensor, Weights};

use crate::files::Output;
use encoding::Encoding;
pub(crate) use inputs::{Argument, Inputs};

/// A kind of tensor file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Npy,
    Npz,
    Safetensors,
}

impl Format {
    /// The format that the extension names, in any letter case.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "npy" => Some(Self::Npy),
            "npz" => Some(Self::Npz),
            "safetensors" => Some(Self::Safetensors),
            _ => None,
        }
    }

    /// Fails unless a file can hold `count` results.
    pub(crate) fn check_count(self, count: usize) -> Result<()> {
        let fits = self != Self::Npy || count == 1;
        ensure!(fits, "a .npy file holds one result and there are {count}; use .npz");
        Ok(())
    }

    pub(crate) fn write(self, mut out: &mut dyn Output, results: Vec<Tensor>) -> Result<()> {
        self.check_count(results.len())?;
        match self {
            Self::Npy => npy::write(&mut out, &results[0]),
            Self::Npz => npz::write(&mut out, &results),
            Self::Safetensors => safetensors::write(&mut out, results),
        }
    }
}

/// The name under which a result is saved.
pub(crate) fn result_key(index: usize) -> String {
    format!("out{index}")
}

/// What a source says of one tensor, ahead of its elements.
struct Header {
    key: Option<String>,
    encoding: Encoding,
    shape: Vec<usize>,
}

/// Fills a tensor, whose shape and element size are those of the header with this index.
type Reader = Box<dyn FnMut(usize, &mut Tensor) -> Result<()>>;

/// One `--input`. Elements are read only once all headers are known to fit the program.
struct Source {
    headers: Vec<Header>,
    contents: Contents,
}

enum Contents {
    Unread(Reader),
    Mapped(Rc<Weights>),
}

impl Source {
    fn open(input: &Path) -> Result<Self> {
        match Format::of(input) {
            Some(Format::Npy) => npy::open(input),
            Some(Format::Npz) => npz::open(input),
            Some(Format::Safetensors) => safetensors::open(input),
            None => {
                let (ty, values) = input.to_str().and_then(|text| text.split_once('=')).context(
                    "expected a .npy, .npz or .safetensors file, or a literal like 2xf32=1,2",
                )?;
                literal::open(ty, values)
            }
        }
    }
}
