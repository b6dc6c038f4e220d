//! Runs an op that is left to the host.

use hlo_ops::ir::Diagnostic;

use super::buffers::Buffers;
use crate::host::Process;
use crate::plan::{Host, Kernel};
use crate::tensor::TensorView;

/// # Safety
/// `buffers` are those of a checked launch of `kernel`, whose work is `host`.
pub(super) unsafe fn run(
    host: &Host,
    kernel: &Kernel,
    process: Process<'_>,
    buffers: Buffers<'_>,
) -> Result<(), Diagnostic> {
    let operands = host.operands.iter().map(|(buffer, ty)| {
        // SAFETY: no output of a host op is one of its inputs.
        let bytes = unsafe { buffers.read(*buffer) };
        TensorView::from_bytes(ty.element().clone(), ty.static_shape().unwrap_or_default(), bytes)
    });
    let results = host.call.run(process, &operands.collect::<Result<Vec<_>, _>>()?)?;
    let sizes = results.iter().map(|result| result.as_bytes().len());
    if !sizes.eq(kernel.sizes[kernel.inputs..].iter().copied()) {
        return Err(Diagnostic::unlocated("the host gave results of the wrong sizes"));
    }
    for (result, buffer) in results.iter().zip(kernel.inputs..) {
        // SAFETY: the output overlaps no other buffer.
        unsafe { buffers.write(buffer) }.copy_from_slice(result.as_bytes());
    }
    Ok(())
}
