//! Refusing a program that is beyond its [`Limits`], before any pass depends on its size.

use hlo_ops::Limits;
use hlo_ops::ir::{Diagnostic, Module, Type};

use crate::error::Error;

/// Verifies `module` and checks its limits. Recursion is left to the engines: one refuses it, and
/// the other counts as it runs.
pub(crate) fn admit(module: &Module, limits: &Limits) -> Result<(), Error> {
    // The verifier recurses on regions, so their depth comes first.
    limits.check_calls(module)?;
    module.verify()?;
    Ok(check_sizes(module, limits)?)
}

pub(super) fn check_sizes(module: &Module, limits: &Limits) -> Result<(), Diagnostic> {
    module.walk().try_for_each(|op| {
        let arguments = op.regions().flat_map(|region| region.arguments().types());
        let is_trimmed = op.cast().is_some_and(crate::import::specialize::has_idle_vectors);
        let results = op.results().iter().filter(|result| !is_trimmed || result.is_used());
        let mut types = arguments.chain(results.map(|result| result.ty()));
        types.try_for_each(|ty| check_type(ty, limits)).map_err(|fault| op.error(fault))
    })
}

fn check_type(ty: &Type, limits: &Limits) -> Result<(), String> {
    if let Type::Tuple(members) = ty {
        return members.iter().try_for_each(|member| check_type(member, limits));
    }
    let (dims, Limits { rank, elements, .. }) = (ty.dims().unwrap_or_default(), limits);
    if dims.len() > *rank {
        return Err(format!("has a value of more than {rank} dimensions (the limit `rank`)"));
    }
    // A size of zero counts as one, since strides are products of the other sizes.
    let sizes = dims.iter().filter_map(|dim| dim.as_static()).map(|size| size.max(1) as u64);
    if sizes.fold(1, u64::saturating_mul) > *elements {
        return Err(format!("has a {ty}, of more than {elements} elements (the limit `elements`)"));
    }
    Ok(())
}
