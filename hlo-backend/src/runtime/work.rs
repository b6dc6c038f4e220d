//! The kernel that a fusion becomes.

use hlo_cpu::Cpu;
use hlo_kernels::{CopyPlan, Strided};
use hlo_ops::dialects::fusion::Kind;
use hlo_ops::dialects::lmhlo;
use hlo_ops::ir::{Diagnostic, Op, TensorType, Value};

use super::contraction::Contraction;
use super::factorization;
use super::fourier::Fourier;
use super::sort::Sorting;
use super::subroutines::Compiler;
use crate::TensorView;
use crate::analysis::Fusion;
use crate::analysis::graph::{bytes, fusion_of, size};
use crate::analysis::view::View;
use crate::host::{self, HostCall, Process};
use crate::lower::codegen::Kernel;

/// Smaller transposes stay in cache, where generated loops do as well as a tiled copy.
const MIN_TILED_COPY: usize = 4096;

#[allow(clippy::large_enum_variant, reason = "made once for a kernel and never moved afterwards")]
pub(super) enum Work {
    Loops(Kernel),
    Contraction(Contraction),
    Sort(Sorting),
    Copy { plan: CopyPlan, source: Input, bytes: usize },
    Fourier(Fourier),
    Host(Host),
}

/// The part of an input buffer from some element on.
pub(super) struct Input {
    buffer: usize,
    offset: usize,
    shifts: Vec<Shift>,
    bytes: usize,
}

/// A distance in bytes that depends on the integer in a buffer.
struct Shift {
    buffer: usize,
    is_wide: bool,
    limit: usize,
    stride: usize,
}

impl Input {
    /// Where `view` starts, if its base is an input of `fusion`.
    pub(super) fn of(view: &View<'_>, fusion: &Fusion<'_>) -> Option<Self> {
        let buffer_of = |value| fusion.inputs.iter().position(|&input| input == value);
        let width = view.base.ty().element()?.byte_size();
        let shifts = view.shifts.iter().filter(|shift| shift.limit > 0).map(|shift| {
            let (buffer, is_wide) =
                (buffer_of(shift.index)?, bytes(shift.index) == size_of::<i64>());
            Some(Shift { buffer, is_wide, limit: shift.limit, stride: shift.stride * width })
        });
        Some(Self {
            buffer: buffer_of(view.base)?,
            offset: view.offset * width,
            shifts: shifts.collect::<Option<_>>()?,
            bytes: bytes(view.base),
        })
    }

    pub(super) fn whole(buffer: usize, bytes: usize) -> Self {
        Self { buffer, offset: 0, shifts: Vec::new(), bytes }
    }

    /// The buffer and the offset in it, if that is the same in every run.
    pub(super) fn fixed_start(&self) -> Option<(usize, usize)> {
        self.shifts.is_empty().then_some((self.buffer, self.offset))
    }

    /// # Safety
    /// `buffers` are those of the fusion, and the input is not written while the slice lives.
    pub(super) unsafe fn slice<'a>(&self, buffers: &[*mut u8]) -> &'a [u8] {
        let distances = self.shifts.iter().map(|shift| {
            let index = buffers[shift.buffer];
            // SAFETY: the buffer holds one integer of this width.
            let index = unsafe {
                match shift.is_wide {
                    true => index.cast::<i64>().read_unaligned(),
                    false => index.cast::<i32>().read_unaligned().into(),
                }
            };
            usize::try_from(index).unwrap_or(0).min(shift.limit) * shift.stride
        });
        // SAFETY: the buffer has `bytes` bytes.
        let whole = unsafe { std::slice::from_raw_parts(buffers[self.buffer], self.bytes) };
        &whole[self.offset + distances.sum::<usize>()..]
    }
}

/// # Safety
/// `buffer` has `bytes` bytes that nothing else touches while the slice lives.
pub(super) unsafe fn output_slice<'a>(buffer: *mut u8, bytes: usize) -> &'a mut [u8] {
    // SAFETY: as the caller promises.
    unsafe { std::slice::from_raw_parts_mut(buffer, bytes) }
}

impl Work {
    pub(super) fn plan(op: lmhlo::Fusion<'_>, compiler: &Compiler<'_>) -> Result<Self, Diagnostic> {
        let (body, cpu) = (op.region(), &*compiler.cpu);
        let (fusion, subnormals) = (fusion_of(body), compiler.extensions.subnormals);
        let special = match op.kind() {
            Kind::Contraction => {
                Contraction::plan(&fusion, body.ops(), cpu, subnormals)?.map(Self::Contraction)
            }
            Kind::Call => Some(Self::plan_call(&fusion, body.ops(), compiler)?),
            _ => Self::plan_transpose(&fusion, cpu),
        };
        special.map_or_else(|| Kernel::compile(&fusion, cpu, subnormals).map(Self::Loops), Ok)
    }

    /// A copy of the whole first buffer to the second.
    pub(super) fn copy(buffer: Value<'_>, cpu: &Cpu) -> Self {
        let bytes = bytes(buffer);
        let plan = CopyPlan::new(&Strided::row_major(&[bytes]), 1, cpu);
        Self::Copy { plan, source: Input::whole(0, bytes), bytes }
    }

    /// A fusion that only moves elements, and reads them across the rows of its input.
    fn plan_transpose(fusion: &Fusion<'_>, cpu: &Cpu) -> Option<Self> {
        let ([_], &[output]) = (&fusion.inputs[..], &fusion.outputs[..]) else { return None };
        let view =
            View::of(output, output.defining_op().filter(|_| size(output) >= MIN_TILED_COPY)?);
        let source = Input::of(&view, fusion).filter(|_| view.layout.strides.last() > Some(&1))?;
        let plan = CopyPlan::new(&view.layout, output.ty().element()?.byte_size(), cpu);
        Some(Self::Copy { plan, source, bytes: bytes(output) })
    }

    fn plan_call<'m>(
        fusion: &Fusion<'m>,
        ops: impl Iterator<Item = Op<'m>>,
        compiler: &Compiler<'_>,
    ) -> Result<Self, Diagnostic> {
        let op = crate::import::prepare::called_op(ops);
        if let Some(sorting) = Sorting::plan(op, fusion, &compiler.cpu)? {
            return Ok(Self::Sort(sorting));
        }
        super::fourier::check_tables(op)?;
        if let Some(fourier) = Fourier::plan(op, fusion, &compiler.cpu) {
            return Ok(Self::Fourier(fourier));
        }
        if host::handles(op) {
            return Host::new(HostCall::plan(op, compiler)?, op, fusion).map(Self::Host);
        }
        if factorization::handles(op) {
            return Host::new(factorization::plan(op)?, op, fusion).map(Self::Host);
        }
        let types: Vec<String> = op.operands().types().map(ToString::to_string).collect();
        Err(op.error(format_args!(
            "on ({}) is not supported by the compiled engine",
            types.join(", ")
        )))
    }

    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Loops(_) => "loops",
            Self::Contraction(contraction) => contraction.name(),
            Self::Sort(_) => "sort",
            Self::Copy { .. } => "copy",
            Self::Fourier(_) => "fft",
            Self::Host(_) => "host",
        }
    }

    pub(super) fn scratch_bytes(&self) -> usize {
        match self {
            Self::Loops(kernel) => kernel.scratch_bytes(),
            Self::Contraction(contraction) => contraction.scratch_bytes(),
            Self::Sort(sorting) => sorting.scratch_bytes(),
            Self::Fourier(fourier) => fourier.scratch_bytes,
            Self::Copy { .. } | Self::Host(_) => 0,
        }
    }

    /// The generated code, if that is all there is.
    pub(super) fn dump(&self) -> Option<String> {
        if let Self::Loops(kernel) = self { Some(kernel.dump()) } else { None }
    }

    /// # Safety
    /// `buffers` are valid for the inputs and then the outputs that this was planned for. An output
    /// overlaps no other buffer, except that loops may work in place where `codegen` allows it,
    /// and that a copy of a whole buffer may be onto itself.
    pub(super) unsafe fn run(
        &self,
        cpu: &Cpu,
        process: Process<'_>,
        buffers: &mut Vec<*mut u8>,
        scratch: &mut [u8],
    ) -> Result<(), Diagnostic> {
        // SAFETY: each of these asks for what the caller promises.
        let outcome = unsafe {
            match self {
                Self::Loops(kernel) => kernel.run(cpu, buffers, scratch, process.stop_flag()),
                Self::Contraction(contraction) => contraction.run(cpu, buffers, scratch),
                Self::Sort(sorting) => sorting.run(cpu, buffers, scratch),
                // A donated argument is in its result already.
                Self::Copy { .. } if buffers[0] == buffers[1] => Ok(()),
                Self::Copy { plan, source, bytes } => {
                    plan.run(cpu, source.slice(buffers), output_slice(buffers[1], *bytes));
                    Ok(())
                }
                Self::Fourier(Fourier { source, result_bytes, routine, .. }) => {
                    routine(
                        source.slice(buffers),
                        output_slice(buffers[1], *result_bytes),
                        scratch,
                    );
                    Ok(())
                }
                Self::Host(host) => return host.run(process, buffers),
            }
        };
        outcome.map_err(Diagnostic::unlocated)
    }
}

/// An op that both engines leave to the host.
pub(super) struct Host {
    call: HostCall<'static>,
    /// The tensors in the op's operands. One buffer may serve several.
    operands: Vec<(Input, TensorType)>,
    /// The buffer and the size of each tensor in its results.
    results: Vec<(usize, usize)>,
}

impl Host {
    fn new(call: HostCall<'static>, op: Op<'_>, fusion: &Fusion<'_>) -> Result<Self, Diagnostic> {
        let operand = |value: Value<'_>| {
            Some((Input::of(&View::whole(value), fusion)?, value.ty().as_tensor()?.clone()))
        };
        let operands =
            crate::import::prepare::packed_tensors(op.operands()).into_iter().map(operand);
        Ok(Self {
            call,
            operands: operands
                .collect::<Option<_>>()
                .ok_or_else(|| op.error("has an operand that is in no buffer"))?,
            results: (fusion.inputs.len()..)
                .zip(fusion.outputs.iter().map(|&output| bytes(output)))
                .collect(),
        })
    }

    /// # Safety
    /// As for [`Work::run`].
    unsafe fn run(&self, process: Process<'_>, buffers: &[*mut u8]) -> Result<(), Diagnostic> {
        let operands = self.operands.iter().map(|(input, ty)| {
            // SAFETY: the inputs are not written during the step.
            let bytes = unsafe { input.slice(buffers) };
            TensorView::from_bytes(
                ty.element().clone(),
                ty.static_shape().unwrap_or_default(),
                bytes,
            )
        });
        let results = self.call.run(process, &operands.collect::<Result<Vec<_>, _>>()?)?;
        let sizes = results.iter().map(|result| result.as_bytes().len());
        if !sizes.eq(self.results.iter().map(|&(_, bytes)| bytes)) {
            return Err(Diagnostic::unlocated("the host gave results of the wrong sizes"));
        }
        for (result, &(buffer, bytes)) in results.iter().zip(&self.results) {
            // SAFETY: the output overlaps no other buffer.
            unsafe { output_slice(buffers[buffer], bytes) }.copy_from_slice(result.as_bytes());
        }
        Ok(())
    }
}
