//! Ops that are left to the host.

use hlo_ops::ir::{Diagnostic, Op, Value};

use super::factorization;
use super::kernel::input_buffer;
use crate::analysis::Fusion;
use crate::host::{self, HostCall, Subroutines};
use crate::import::aggregates::packed_tensors;
use crate::plan::Host;

/// `None` unless the host runs such ops.
pub(super) fn lower(
    op: Op<'_>,
    fusion: &Fusion<'_>,
    engine: &dyn Subroutines<'static>,
) -> Result<Option<Host>, Diagnostic> {
    let call = match op {
        _ if host::handles(op) => HostCall::plan(op, engine)?,
        _ if factorization::handles(op) => factorization::plan(op)?,
        _ => return Ok(None),
    };
    let operand =
        |value: Value<'_>| Some((input_buffer(fusion, value)?, value.ty().as_tensor()?.clone()));
    let operands = packed_tensors(op.operands()).into_iter().map(operand).collect::<Option<_>>();
    let operands = operands.ok_or_else(|| op.error("has an operand that is in no buffer"))?;
    Ok(Some(Host { call, operands }))
}
