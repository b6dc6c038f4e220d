//! A function's arguments: first their shapes, then their elements.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, anyhow};
use hlo_backend::{Signature, Tensor, TensorView, Weights};
use hlo_ops::ir::ElementType;

use super::binding::{bind, shown};
use super::limits::Budget;
use super::{Contents, Source, encoding};

/// The tensor for one parameter.
pub(crate) enum Argument {
    Owned(Tensor),
    Mapped { file: Rc<Weights>, key: String },
}

impl Argument {
    pub(crate) fn view(&self) -> TensorView<'_> {
        match self {
            Self::Owned(tensor) => tensor.view(),
            Self::Mapped { file, key } => file.get(key).expect("the key is from the file's header"),
        }
    }
}

/// Sources that fit a signature and the limits, and whose elements are still unread.
pub(crate) struct Inputs {
    paths: Vec<PathBuf>,
    sources: Vec<Source>,
    parameters: Vec<Parameter>,
}

struct Parameter {
    element: ElementType,
    shape: Vec<usize>,
    /// The positions of the source and of the tensor in it. Without them, it starts as zeros.
    place: Option<(usize, usize)>,
}

fn cannot_read(input: &Path) -> String {
    format!("cannot read {}", shown(input))
}

fn too_large(position: usize) -> String {
    format!("arg{position} is too large")
}

impl Inputs {
    /// The files in `saved` serve the parameters that nothing in `given` names.
    pub(crate) fn open(
        signature: &Signature,
        given: &[PathBuf],
        saved: &[PathBuf],
    ) -> Result<Self> {
        let paths = [given, saved].concat();
        let open = |input: &PathBuf| Source::open(input).with_context(|| cannot_read(input));
        let sources = paths.iter().map(open).collect::<Result<Vec<_>>>()?;
        let places = bind(signature, &paths, &sources, given.len())?;
        let (mut parameters, mut budget) = (Vec::new(), Budget::default());
        for (position, (port, place)) in signature.parameters().iter().zip(places).enumerate() {
            let given = place.map(|(number, index)| &sources[number].headers[index].shape[..]);
            let shape = given.or(port.shape()).unwrap_or_default();
            let contents = place.map(|(number, _)| &sources[number].contents);
            let is_mapped = matches!(contents, Some(Contents::Mapped(_)));
            let element_size = if is_mapped { 0 } else { port.element().byte_size() };
            budget.admit(shape, element_size).with_context(|| too_large(position))?;
            let element = port.element().clone();
            parameters.push(Parameter { element, shape: shape.into(), place });
        }
        Ok(Self { paths, sources, parameters })
    }

    pub(crate) fn shapes(&self) -> Vec<&[usize]> {
        self.parameters.iter().map(|parameter| &parameter.shape[..]).collect()
    }

    /// One tensor for each parameter.
    pub(crate) fn read(mut self) -> Result<Vec<Argument>> {
        let read = |(position, Parameter { element, shape, place })| {
            // The error's own place is in this crate's source, which tells a user nothing.
            let zeros = || {
                Tensor::zeros(element, &shape)
                    .map_err(|error| anyhow!("{}: {}", too_large(position), error.message()))
            };
            let Some((number, index)) = place else { return zeros().map(Argument::Owned) };
            let Source { headers, contents } = &mut self.sources[number];
            match contents {
                Contents::Mapped(file) => {
                    let key = headers[index].key.clone().unwrap_or_default();
                    Ok(Argument::Mapped { file: file.clone(), key })
                }
                Contents::Unread(read) => {
                    let mut tensor = zeros()?;
                    read(index, &mut tensor).with_context(|| cannot_read(&self.paths[number]))?;
                    encoding::normalize(&mut tensor);
                    Ok(Argument::Owned(tensor))
                }
            }
        };
        self.parameters.into_iter().enumerate().map(read).collect()
    }
}
