//! What is done once for the parameters that are bound to weights.

use hlo_ops::ir::{Diagnostic, Module, OpId};

use super::subroutines::Compiler;
use crate::host::{Feeds, Process};
use crate::passes::hoist_weights;
use crate::tensor::Weight;

/// Where a parameter of a function gets its tensor.
#[derive(Clone)]
pub(crate) enum Parameter {
    /// From each call, which may put it in the memory of a result.
    Given {
        donated_to: Option<usize>,
    },
    Bound(Weight),
}

impl Parameter {
    pub(crate) fn weight(&self) -> Option<&Weight> {
        if let Self::Bound(weight) = self { Some(weight) } else { None }
    }

    pub(super) fn donated_to(&self) -> Option<usize> {
        if let Self::Given { donated_to } = *self { donated_to } else { None }
    }
}

/// Computes what depends only on weights, and makes each such value one more bound parameter.
pub(super) fn fold(
    compiler: &Compiler<'_>,
    module: &mut Module,
    function: OpId,
    parameters: &mut Vec<Parameter>,
) -> Result<(), Diagnostic> {
    let is_weight: Vec<bool> = parameters.iter().map(|it| it.weight().is_some()).collect();
    if !is_weight.contains(&true) {
        return Ok(());
    }
    let Some(setup) = hoist_weights::run(module, function, &is_weight)? else { return Ok(()) };
    let weights: Vec<_> =
        parameters.iter().filter_map(Parameter::weight).map(Weight::view).collect();
    let setup = compiler.program(setup, module.op(function).symbol_name().unwrap_or_default())?;
    let derived = setup.call(Process::alone(&Feeds::new()), &weights)?;
    parameters.extend(derived.into_iter().map(|tensor| Parameter::Bound(tensor.into())));
    Ok(())
}
