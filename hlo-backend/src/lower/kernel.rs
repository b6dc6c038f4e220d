//! The kernel that a fusion becomes. Fusion has chosen its kind, and nothing here chooses again.

use hlo_kernels::Strided;
use hlo_linalg::{Fft, FftKind};
use hlo_ops::dialects::fusion::Kind;
use hlo_ops::dialects::stablehlo::{self, FftType};
use hlo_ops::ir::{Diagnostic, ElementType, Op, Region, Value};

use super::{codegen, contraction, host, sort};
use crate::analysis::Fusion;
use crate::analysis::shape::{bytes_of, len_of, shape_of};
use crate::analysis::view::View;
use crate::host::CalleeTable;
use crate::import::aggregates::called_op;
use crate::plan::{Input, Kernel, Shift, Work};

/// Smaller transposes stay in cache, where generated loops do as well as a tiled copy.
const MIN_TILED_COPY: usize = 4096;

/// The kernel for the `body` of the fusion or group `op`, and the groups that it calls, whose kernels
/// are still to be made. `is_weight` says of each buffer of a contraction whether it holds a weight.
pub(super) fn of_fusion<'m>(
    (op, kind, body): (Op<'m>, Kind, Region<'m>),
    is_weight: &[bool],
    callees: &mut dyn CalleeTable,
) -> Result<(Kernel, Vec<Op<'m>>), Diagnostic> {
    let (fusion, subnormals) = (Fusion::of(body), callees.extensions().subnormals);
    let mut called = Vec::new();
    let work = match kind {
        Kind::Contraction => {
            Work::Contraction(contraction::lower(op, body, &fusion, is_weight, subnormals)?.into())
        }
        Kind::Call => call(called_op(body.ops()), &fusion, callees)?,
        _ => match transpose(&fusion) {
            Some(work) => work,
            None => {
                let loops;
                (loops, called) = codegen::loops(&fusion, subnormals)?;
                Work::Loops(loops)
            }
        },
    };
    let sizes = fusion.inputs.iter().chain(&fusion.outputs).map(|&it| bytes_of(it)).collect();
    Ok((Kernel { sizes, inputs: fusion.inputs.len(), work }, called))
}

/// A copy of one whole buffer to another.
pub(super) fn copy(bytes: usize) -> Kernel {
    Kernel { sizes: vec![bytes; 2], inputs: 1, work: Work::Copy }
}

/// The number of the buffer that holds `value`, if it is an input of `fusion`.
pub(super) fn input_buffer(fusion: &Fusion<'_>, value: Value<'_>) -> Option<usize> {
    fusion.inputs.iter().position(|&input| input == value)
}

/// Where `view` starts, if its base is an input of `fusion`.
pub(super) fn input(view: &View<'_>, fusion: &Fusion<'_>) -> Option<Input> {
    let width = view.base.ty().element()?.byte_size();
    let shifts = view.shifts.iter().filter(|shift| shift.limit > 0).map(|shift| {
        let (buffer, is_wide) =
            (input_buffer(fusion, shift.index)?, bytes_of(shift.index) == size_of::<i64>());
        Some(Shift { buffer, is_wide, limit: shift.limit, stride: shift.stride * width })
    });
    Some(Input {
        buffer: input_buffer(fusion, view.base)?,
        offset: view.offset * width,
        shifts: shifts.collect::<Option<_>>()?,
    })
}

/// A fusion that only moves elements, and reads them across the rows of its input.
fn transpose(fusion: &Fusion<'_>) -> Option<Work> {
    let ([_], &[output]) = (&fusion.inputs[..], &fusion.outputs[..]) else { return None };
    let view = View::of(output, output.defining_op().filter(|_| len_of(output) >= MIN_TILED_COPY)?);
    let Strided { sizes, strides } = &view.layout;
    // Short rows, such as the coordinates of points, may stay together while longer axes change places.
    let is_transposed = |dim: usize| (0..dim).any(|it| sizes[it] > 1 && strides[it] < strides[dim]);
    let crosses = strides.last() > Some(&1) || view.spread_dim().is_some_and(is_transposed);
    let source = input(&view, fusion).filter(|_| crosses)?;
    Some(Work::Transpose { source, layout: view.layout, width: output.ty().element()?.byte_size() })
}

fn call<'m>(
    op: Op<'m>,
    fusion: &Fusion<'m>,
    callees: &mut dyn CalleeTable,
) -> Result<Work, Diagnostic> {
    if let Some(sorting) = sort::lower(op, fusion)? {
        return Ok(Work::Sort(sorting));
    }
    if let Some(fft) = op.cast().and_then(fft) {
        return Ok(Work::Fft(fft));
    }
    if let Some(host) = host::lower(op, fusion, callees)? {
        return Ok(Work::Host(host.into()));
    }
    let types = op.operands().types().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    Err(op.error(format_args!("on ({types}) is not supported by the compiled engine")))
}

/// `None` unless the numbers are made of 32- or 64-bit floats.
fn fft(op: stablehlo::Fft<'_>) -> Option<Fft> {
    let is_double = match *op.result().ty().element()? {
        ElementType::F32 | ElementType::C64 => false,
        ElementType::F64 | ElementType::C128 => true,
        _ => return None,
    };
    let (kind, signal) = match op.fft_type() {
        FftType::Rfft => (FftKind::OfReal, op.operand()),
        FftType::Irfft => (FftKind::ToReal, op.result()),
        FftType::Ifft => (FftKind::Inverse, op.operand()),
        _ => (FftKind::Forward, op.operand()),
    };
    Some(Fft {
        kind,
        is_double,
        shape: shape_of(signal).to_vec(),
        dimensions: op.fft_length().len(),
    })
}
