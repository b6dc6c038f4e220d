//! An op that is left to the host.

use hlo_ops::ir::TensorType;

use super::{Kernel, tensor_bytes};
use crate::host::HostOp;

/// Its results are the kernel's outputs.
pub(crate) struct Host {
    pub op: HostOp,
    /// The buffer and the type of each tensor in the op's operands. One buffer may serve several.
    pub operands: Vec<(usize, TensorType)>,
}

impl Host {
    /// Whether each operand is the whole of an input of `kernel`.
    pub(super) fn fits(&self, kernel: &Kernel) -> bool {
        let inputs = &kernel.sizes[..kernel.inputs];
        self.operands.iter().all(|(buffer, ty)| {
            tensor_bytes(ty).is_some_and(|bytes| inputs.get(*buffer) == Some(&bytes))
        })
    }
}
