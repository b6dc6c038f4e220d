//! The function that a host calls.

use hlo_ops::dialects::func::Func;
use hlo_ops::ir::{Dim, Module, Op};

use crate::array::Shape;
use crate::error::{Error, Result};

pub(crate) fn main(module: &Module) -> Result<Func<'_>> {
    let function = module.symbols().get("main").and_then(Op::cast::<Func>);
    let function = function.filter(|function| function.body().entry().is_some());
    function.ok_or_else(|| Error::invalid("the module has no function @main"))
}

/// The shape of the buffer for a tensor. A size that is known only at run time is given as its
/// bound, or as zero.
pub(crate) fn buffer_shape(dims: &[Dim]) -> Shape {
    let size = |dim: &Dim| if let Dim::Static(size) | Dim::Bounded(size) = *dim { size } else { 0 };
    dims.iter().map(size).collect()
}
