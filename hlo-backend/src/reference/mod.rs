//! The reference evaluator: each op as the specification defines it, index by index.
//!
//! It is slow on purpose and shares no kernel with the compiled engine, whose judge it is.

mod callees;
mod chlo;
mod control;
mod datum;
mod dynamic;
mod index;
mod operation;
mod ops;
mod room;
mod scalar;
mod scope;
mod stablehlo;

use std::thread;

use hlo_ops::ir::Op;
use hlo_ops::{Diagnostic, Limits};

use crate::host::{Extensions, Fault, Process};
use crate::tensor::{Tensor, TensorView};
use scope::{Evaluation, Scope};

/// Room for one call or region in an unoptimised build. Only what is used is ever mapped.
const STACK_BYTES_PER_LEVEL: usize = 256 << 10;

/// How deeply calls and regions together may nest while a program runs.
fn max_depth(limits: &Limits) -> usize {
    limits.call_depth.saturating_add(limits.nesting).saturating_add(1)
}

/// Calls `function`, from a verified module. Tuples are flattened and tokens left out.
pub(crate) fn evaluate(
    function: Op<'_>,
    extensions: &Extensions,
    process: Process<'_>,
    arguments: &[TensorView<'_>],
) -> Result<Vec<Tensor>, Diagnostic> {
    let run = || {
        let evaluation = Evaluation::new(function.module(), extensions);
        let parameters = function.regions().flat_map(|body| body.arguments().types());
        let tensors = arguments.iter().map(|view| view.to_tensor().map_err(Fault::unplaced));
        let arguments = datum::unflatten(parameters, tensors.collect::<Result<_, _>>()?)?;
        Ok(datum::into_tensors(Scope::new(&evaluation, process).invoke(function, arguments)?))
    };
    let outcome = thread::scope(|scope| {
        let stack = max_depth(&extensions.limits).max(8).saturating_mul(STACK_BYTES_PER_LEVEL);
        let thread = thread::Builder::new().stack_size(stack).spawn_scoped(scope, run);
        let thread = thread.map_err(|error| format!("cannot start a thread: {error}"))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    outcome.map_err(|fault: Fault| fault.at(function))
}
