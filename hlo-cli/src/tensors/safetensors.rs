//! `.safetensors` files, which are mapped rather than read.

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Result, bail};
use hlo_backend::{Tensor, Weights};

use super::{Contents, Encoding, Header, Source};

#[allow(unsafe_code)]
pub(super) fn open(path: &Path) -> Result<Source> {
    // SAFETY: the manual forbids writing an input during a run, and our outputs are renamed into place.
    let weights = unsafe { Weights::map(path) }?;
    let headers = weights.iter().map(|(key, tensor)| Header {
        key: Some(key.to_owned()),
        encoding: Encoding::Typed(tensor.element().clone()),
        shape: tensor.shape().to_vec(),
    });
    Ok(Source { headers: headers.collect(), contents: Contents::Mapped(Rc::new(weights)) })
}

pub(super) fn write(out: &mut impl Write, keys: &[String], results: Vec<Tensor>) -> Result<()> {
    match keys.iter().zip(results).collect::<Weights>().write(out) {
        Err(error) if error.kind() == ErrorKind::InvalidData => bail!("{error}; use .npz"),
        outcome => Ok(outcome?),
    }
}
