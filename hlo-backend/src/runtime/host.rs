//! Runs an op that is left to the host.

use std::slice;
use std::sync::Arc;

use hlo_cpu::Cpu;
use hlo_ops::ir::{Diagnostic, TensorType};
use smallvec::SmallVec;

use super::buffers::Buffers;
use super::{Arguments, Callable};
use crate::host::{Callees, HostCall, Process, SubroutineId, UserKernel, UserKernelId};
use crate::plan::{Host, Kernel};
use crate::tensor::{Tensor, TensorView, TensorViewMut};

/// The code that the host ops of one plan refer to.
pub(super) struct LinkedCallees {
    pub subroutines: Vec<Callable>,
    pub user_kernels: Arc<[UserKernel]>,
}

impl Callees for LinkedCallees {
    fn call(
        &self,
        function: SubroutineId,
        process: Process<'_>,
        arguments: &[TensorView<'_>],
    ) -> Result<Vec<Tensor>, Diagnostic> {
        self.subroutines[function.0].call(process, arguments)
    }

    fn combine(
        &self,
        combiner: SubroutineId,
        process: Process<'_>,
        pair: &[TensorView<'_>; 2],
        total: &mut TensorViewMut<'_>,
    ) -> Result<(), Diagnostic> {
        self.subroutines[combiner.0].run(
            process,
            Arguments::All(pair),
            slice::from_mut(total),
            None,
        )
    }

    fn kernel(&self, kernel: UserKernelId) -> &UserKernel {
        &self.user_kernels[kernel.0]
    }
}

pub(super) struct LinkedHost {
    call: HostCall,
    operands: Vec<(usize, TensorType)>,
    callees: Arc<LinkedCallees>,
}

impl LinkedHost {
    pub(super) fn new(host: &Host, callees: Arc<LinkedCallees>) -> Result<Self, Diagnostic> {
        Ok(Self {
            call: HostCall::link(host.op.clone())?,
            operands: host.operands.clone(),
            callees,
        })
    }

    /// # Safety
    /// `buffers` are those of a checked launch of `kernel`, which this was linked from.
    pub(super) unsafe fn run(
        &self,
        cpu: &Cpu,
        kernel: &Kernel,
        process: Process<'_>,
        buffers: Buffers<'_>,
    ) -> Result<(), Diagnostic> {
        let mut operands = SmallVec::<[_; 4]>::new();
        for (buffer, ty) in &self.operands {
            // SAFETY: no output of a host op is one of its inputs.
            let bytes = unsafe { buffers.read(*buffer) };
            let shape = ty.static_shape().unwrap_or_default();
            operands.push(TensorView::from_bytes(ty.element().clone(), shape, bytes)?);
        }
        // SAFETY: each output is taken once, and overlaps no other buffer.
        let results = (kernel.inputs..kernel.sizes.len()).map(|at| unsafe { buffers.write(at) });
        self.call.run(cpu, process, &*self.callees, &operands, results)
    }
}
