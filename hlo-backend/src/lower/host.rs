//! Ops that are left to the host.

use hlo_ops::ir::{Diagnostic, Op, Value};

use super::kernel::input_buffer;
use crate::analysis::Fusion;
use crate::host::{CalleeTable, HostOp};
use crate::import::aggregates::packed_tensors;
use crate::plan::Host;

/// `None` unless the host runs such ops.
pub(super) fn lower(
    op: Op<'_>,
    fusion: &Fusion<'_>,
    callees: &mut dyn CalleeTable,
) -> Result<Option<Host>, Diagnostic> {
    let Some(described) = HostOp::describe(op, callees)? else { return Ok(None) };
    let operand =
        |value: Value<'_>| Some((input_buffer(fusion, value)?, value.ty().as_tensor()?.clone()));
    let operands = packed_tensors(op.operands()).into_iter().map(operand).collect::<Option<_>>();
    let operands = operands.ok_or_else(|| op.error("has an operand that is in no buffer"))?;
    Ok(Some(Host { op: described, operands }))
}
