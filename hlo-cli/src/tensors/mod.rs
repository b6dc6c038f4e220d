//! Tensors on disk and on the command line.

mod binding;
mod encoding;
mod inputs;
mod limits;
mod literal;
mod npy;
mod npz;
mod safetensors;

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use hlo_backend::{Port, Tensor, Weights};
use hlo_ops::Module;

use encoding::Encoding;
use hlo_opt::files::{Output, goes_by_names};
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

    pub(crate) fn write(
        self,
        mut out: &mut dyn Output,
        keys: &[String],
        results: Vec<Tensor>,
    ) -> Result<()> {
        self.check_count(results.len())?;
        match self {
            Self::Npy => npy::write(&mut out, &results[0]),
            Self::Npz => npz::write(&mut out, keys, &results),
            Self::Safetensors => safetensors::write(&mut out, keys, results),
        }
    }
}

/// The keys under which `results` are saved: `out0`, `out1` and so on, unless the module asks for names.
pub(crate) fn result_keys(module: &Module, results: &[Port]) -> Vec<String> {
    let names = || results.iter().filter_map(Port::name);
    if goes_by_names(module) && names().collect::<HashSet<_>>().len() == results.len() {
        return names().map(str::to_owned).collect();
    }
    (0..results.len()).map(|index| format!("out{index}")).collect()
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
        let Some((key, rest)) = split_key(input) else { return Self::open_unkeyed(input) };
        ensure!(
            Format::of(rest).is_none_or(|format| format == Format::Npy),
            "NAME= goes only before a .npy file or a literal; give {} alone",
            rest.display()
        );
        let mut source = Self::open_unkeyed(rest)?;
        source.headers[0].key = Some(key.to_owned());
        Ok(source)
    }

    fn open_unkeyed(input: &Path) -> Result<Self> {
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

/// The parts of `NAME=SOURCE`, unless a file has that whole name.
fn split_key(input: &Path) -> Option<(&str, &Path)> {
    let (key, rest) = input.to_str()?.split_once('=')?;
    let is_source = match Format::of(input) {
        Some(format) => format == Format::Npy || Path::new(rest).exists(),
        None => rest.contains('='),
    };
    (is_source && !input.exists()).then(|| (key, Path::new(rest)))
}
