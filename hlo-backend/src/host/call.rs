//! Running a host op.

use hlo_cpu::Cpu;
use hlo_linalg::Factorization;
use hlo_ops::Diagnostic;
use hlo_ops::ir::{ElementType, TensorType};

use super::op::{Action, HostOp};
use super::outputs::{Memory, Outputs};
use super::{Callees, Process, Result, channels, sparse};
use crate::tensor::{Tensor, TensorView};

/// A [`HostOp`] with the state that its runs need, ready to run any number of times.
///
/// Among operands and results, tuples are flattened and tokens left out.
pub(crate) struct HostCall {
    op: HostOp,
    /// For a LAPACK call. It keeps its working memory from one run to the next.
    factorization: Option<Factorization>,
}

impl HostCall {
    pub fn link(op: HostOp) -> Result<Self, Diagnostic> {
        let factorization = match &op.action {
            Action::Lapack(call) => Some(call.link()),
            _ => None,
        };
        let factorization =
            factorization.transpose().map_err(|fault| fault.locate(&op.name, &op.location))?;
        Ok(Self { op, factorization })
    }

    /// Overwrites `results`, which are aligned for their elements and may hold anything.
    pub fn run<'r>(
        &self,
        cpu: &Cpu,
        process: Process<'_>,
        callees: &dyn Callees,
        operands: &[TensorView<'_>],
        results: impl Iterator<Item = &'r mut [u8]>,
    ) -> Result<(), Diagnostic> {
        let memory = Memory::Given(results.map(|buffer| &mut *buffer).collect());
        self.write(
            Some(cpu),
            process,
            callees,
            operands,
            Outputs { declared: &self.op.results, memory },
        )
        .map_err(|fault| fault.locate(&self.op.name, &self.op.location))
    }

    /// Runs the op on new result tensors, whose declared shapes may be dynamic.
    pub fn call(
        &self,
        process: Process<'_>,
        callees: &dyn Callees,
        operands: &[TensorView<'_>],
    ) -> Result<Vec<Tensor>, Diagnostic> {
        let mut results = Vec::new();
        let memory = Memory::Allocated(&mut results);
        self.write(
            None,
            process,
            callees,
            operands,
            Outputs { declared: &self.op.results, memory },
        )
        .map_err(|fault| fault.locate(&self.op.name, &self.op.location))?;
        Ok(results)
    }

    fn write(
        &self,
        cpu: Option<&Cpu>,
        process: Process<'_>,
        callees: &dyn Callees,
        operands: &[TensorView<'_>],
        outputs: Outputs<'_>,
    ) -> Result<()> {
        match &self.op.action {
            Action::Nothing => outputs.nothing(),
            Action::Fail(message) => Err(message.as_str().into()),
            Action::Callback(call) => Err(call.failure(&self.op.location, operands).into()),
            Action::Check(check) => check.run(&self.op.location, operands, outputs),
            Action::Infeed => outputs.adopt(channels::infeed(process)?),
            Action::Outfeed => channels::outfeed(process, operands).and(outputs.nothing()),
            Action::Send(channel) => channel.send(process, operands).and(outputs.nothing()),
            Action::Recv(channel) => channel.receive(process, outputs),
            Action::ReplicaId => write_id(process.replica(), outputs),
            Action::PartitionId => write_id(process.partition(), outputs),
            Action::Random(random) => random.run(process, operands, outputs),
            Action::Collective(collective) => collective.run(process, callees, operands, outputs),
            Action::Permute(permute) => permute.run(process, operands, outputs),
            Action::Parallel(parallel) => outputs.adopt(parallel.run(process, callees, operands)?),
            Action::SparseProduct => sparse::multiply(operands, outputs),
            Action::Lapack(call) => {
                let factorization = self.factorization.as_ref().expect("`link` has made it");
                call.run(factorization, cpu, operands, outputs)
            }
            Action::User(kernel) => callees.kernel(*kernel).run(process, operands, outputs),
        }
    }
}

fn write_id(id: usize, outputs: Outputs<'_>) -> Result<()> {
    let buffer = outputs.buffer(TensorType::new(&[], ElementType::U32))?;
    buffer.copy_from_slice(&(id as u32).to_le_bytes());
    Ok(())
}
