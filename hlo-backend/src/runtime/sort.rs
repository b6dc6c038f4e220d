//! `sort` and `top_k` on the hand-written kernels.

use std::sync::OnceLock;

use hlo_cpu::Cpu;
use hlo_kernels::{Sort, SortPlan, TopK, TopKPlan};
use hlo_ops::dialects::{chlo, stablehlo};
use hlo_ops::ir::{Diagnostic, Op, Value};
use smallvec::SmallVec;

use super::work::{Input, output_slice};
use crate::analysis::Fusion;
use crate::analysis::graph::{bytes, captures, shape, size};
use crate::analysis::sort_keys::{key_kind, sort_keys};
use crate::analysis::view::View;
use crate::lower::codegen::Comparator;

/// Tables for this many operands need no allocation.
const INLINE_OPERANDS: usize = 8;
type Few<T> = SmallVec<[T; INLINE_OPERANDS]>;

#[allow(clippy::large_enum_variant, reason = "made once for a kernel and never moved afterwards")]
enum Method {
    Keys(SortPlan),
    Comparator(SortPlan, Comparator),
    TopK(TopKPlan),
}

pub(super) struct Sorting {
    method: Method,
    /// The operands, then what the comparator captures.
    inputs: Vec<Input>,
    /// The buffer and the size of each result that is wanted.
    outputs: Vec<Option<(usize, usize)>>,
}

impl Sorting {
    /// `None` if `op` does not sort, or its rows are too long for the kernels.
    pub(super) fn plan<'m>(
        op: Op<'m>,
        fusion: &Fusion<'m>,
        cpu: &Cpu,
    ) -> Result<Option<Self>, Diagnostic> {
        let captured: Vec<Value<'m>> =
            captures(op).into_iter().filter(|value| fusion.inputs.contains(value)).collect();
        let method = match (op.cast(), op.cast()) {
            (Some(sort), _) => plan_sort(sort, &captured, cpu)?,
            (_, Some(top_k)) => plan_top_k(top_k, cpu).map(Method::TopK),
            _ => None,
        };
        let read = op.operands().iter().chain(captured);
        let inputs =
            read.map(|value| Input::of(&View::whole(value), fusion)).collect::<Option<_>>();
        let outputs = op.results().iter().map(|result| {
            let position = fusion.outputs.iter().position(|&output| output == result)?;
            Some((fusion.inputs.len() + position, bytes(result)))
        });
        Ok(method.zip(inputs).map(|(method, inputs)| Self {
            method,
            inputs,
            outputs: outputs.collect(),
        }))
    }

    pub(super) fn scratch_bytes(&self) -> usize {
        match &self.method {
            Method::Keys(plan) | Method::Comparator(plan, _) => plan.scratch_bytes(),
            Method::TopK(plan) => plan.scratch_bytes(),
        }
    }

    /// # Safety
    /// `buffers` are valid for the fusion's inputs and outputs, and no output overlaps another buffer.
    pub(super) unsafe fn run(
        &self,
        cpu: &Cpu,
        buffers: &[*mut u8],
        scratch: &mut [u8],
    ) -> Result<(), String> {
        // SAFETY: as the caller promises.
        let (inputs, mut outputs): (Few<&[u8]>, Few<&mut [u8]>) = unsafe {
            let output = |&(buffer, bytes): &(usize, usize)| output_slice(buffers[buffer], bytes);
            (
                self.inputs.iter().map(|input| input.slice(buffers)).collect(),
                self.outputs
                    .iter()
                    .map(|wanted| wanted.as_ref().map(output).unwrap_or_default())
                    .collect(),
            )
        };
        let fault = OnceLock::new();
        match &self.method {
            Method::Keys(plan) => plan.run(cpu, &inputs[..outputs.len()], &mut outputs, scratch),
            Method::Comparator(plan, comparator) => {
                let table: Few<*mut u8> =
                    inputs.iter().map(|input| input.as_ptr().cast_mut()).collect();
                let table = SharedBuffers(&table);
                plan.run_by(
                    cpu,
                    &inputs[..outputs.len()],
                    &mut outputs,
                    scratch,
                    &|left, right, _| {
                        // SAFETY: the table holds the operands and the captures, which are only read.
                        let verdict = unsafe { comparator.is_before(table.get(), left, right) };
                        verdict.map_err(|message| fault.set(message)).unwrap_or(false)
                    },
                );
            }
            Method::TopK(plan) => {
                let (values, indices) = outputs.split_at_mut(1);
                plan.run(cpu, inputs[0], values[0], indices[0], scratch);
            }
        }
        fault.into_inner().map_or(Ok(()), Err)
    }
}

/// A table of buffers that a kernel's threads pass to generated code.
struct SharedBuffers<'a>(&'a [*mut u8]);

// SAFETY: a comparator only reads the table and the buffers.
unsafe impl Sync for SharedBuffers<'_> {}

impl SharedBuffers<'_> {
    fn get(&self) -> &[*mut u8] {
        self.0
    }
}

fn width(value: Value<'_>) -> usize {
    value.ty().element().map_or(0, |element| element.byte_size())
}

fn plan_sort(
    op: stablehlo::Sort<'_>,
    captured: &[Value<'_>],
    cpu: &Cpu,
) -> Result<Option<Method>, Diagnostic> {
    let first = op.inputs().at(0);
    let sort = Sort {
        sizes: shape(first).to_vec(),
        dimension: op.dimension().rem_euclid(shape(first).len() as i64) as usize,
        widths: op.inputs().iter().map(width).collect(),
        keys: sort_keys(op.comparator()).unwrap_or_default(),
    };
    let Some(plan) = SortPlan::new(&sort, cpu) else { return Ok(None) };
    Ok(Some(if sort.keys.is_empty() {
        Method::Comparator(plan, Comparator::compile(op.comparator(), size(first), captured, cpu)?)
    } else {
        Method::Keys(plan)
    }))
}

fn plan_top_k(op: chlo::TopK<'_>, cpu: &Cpu) -> Option<TopKPlan> {
    let (&length, rows) = shape(op.operand()).split_last()?;
    let kind = key_kind(op.operand().ty().element()?, true)?;
    let (rows, k) = (rows.iter().product(), op.k() as usize);
    TopKPlan::new(&TopK { rows, length, k, width: width(op.operand()), kind, largest: true }, cpu)
}
