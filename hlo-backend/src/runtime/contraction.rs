//! A product or convolution on the hand-written kernels, with the rest of its fusion as epilogue.

use std::sync::OnceLock;

use hlo_cpu::{Cpu, Subnormals};
use hlo_kernels::{
    Block, Companion, Conv, ConvPlan, Dot, DotPlan, Element, Job, Packing, Strided, WindowDim,
};
use hlo_ops::dialects::stablehlo::{self, AnyOp, Precision};
use hlo_ops::ir::{Diagnostic, ElementType, Op, Value};
use smallvec::SmallVec;

use super::work::{Input, output_slice};
use crate::analysis::Fusion;
use crate::analysis::graph::{bytes, shape, size, unsigned};
use crate::analysis::view::View;
use crate::lower::codegen::Epilogue;
use crate::passes::is_library_contraction;
use crate::tensor::{Tensor, Weight};

/// More arrays than this are not fetched ahead of an epilogue.
const MAX_COMPANIONS: usize = 8;

#[allow(clippy::large_enum_variant, reason = "made once for a kernel and never moved afterwards")]
enum Plan {
    Dot(DotPlan),
    Conv(ConvPlan),
}

pub(super) struct Contraction {
    plan: Plan,
    operands: [Input; 2],
    /// Whether the precision is below `HIGHEST`, so that the products may flush subnormals.
    may_flush: bool,
    /// The buffer that the kernel writes, or `None` for scratch memory.
    target: Option<usize>,
    target_bytes: usize,
    /// The epilogue, and for each of its buffers the task's, or `None` for the kernel's result.
    epilogue: Option<(Epilogue, Vec<Option<usize>>)>,
    /// The other buffers with an element for each of the result, and the width of those.
    companions: Vec<(usize, usize)>,
    /// The packed copy that stands in for an operand, and the buffer and offset that it is made from.
    packing: Option<(Packing, (usize, usize))>,
}

impl Contraction {
    /// `None` if the kernels do not take these types or shapes.
    pub(super) fn plan<'m>(
        fusion: &Fusion<'m>,
        mut ops: impl Iterator<Item = Op<'m>>,
        cpu: &Cpu,
        subnormals: Subnormals,
    ) -> Result<Option<Self>, Diagnostic> {
        let Some(op) = ops.find(|&op| is_library_contraction(op)) else { return Ok(None) };
        let views = [0, 1].map(|side| View::of(op.operands().at(side), op));
        let [Some(lhs), Some(rhs)] = views.each_ref().map(|view| Input::of(view, fusion)) else {
            return Ok(None);
        };
        let bases = views.each_ref().map(|view| view.base);
        let Some((plan, result, columns)) = plan_kernel(op, views.map(|view| view.layout), cpu)
        else {
            return Ok(None);
        };

        let input_count = fusion.inputs.len();
        let stored_as =
            |value: Value<'_>| fusion.outputs.iter().position(|&output| output == value);
        let mut target = stored_as(result).map(|output| input_count + output);
        let rest = Fusion {
            inputs: fusion.inputs.iter().copied().chain([result]).collect(),
            outputs: fusion.outputs.iter().copied().filter(|&output| output != result).collect(),
        };
        let mut epilogue = None;
        if !rest.outputs.is_empty() {
            let outputs =
                rest.outputs.iter().map(|&output| stored_as(output).map(|at| input_count + at));
            let overwritten = outputs
                .clone()
                .zip(rest.in_place())
                .find(|(_, inputs)| inputs.contains(&input_count));
            target = target.or(overwritten.and_then(|(buffer, _)| buffer));
            let outputs = outputs.map(|buffer| buffer.filter(|_| buffer != target));
            let buffers = (0..input_count).map(Some).chain([None]).chain(outputs).collect();
            epilogue = Some((Epilogue::compile(&rest, columns, cpu, subnormals)?, buffers));
        }
        let values = fusion.inputs.iter().chain(&fusion.outputs).copied().enumerate();
        let companions = values
            .filter(|&(at, it)| {
                size(it) == size(result) && Some(at) != target && !bases.contains(&it)
            })
            .map(|(at, it)| (at, bytes(it) / size(it).max(1)))
            .collect();
        Ok(Some(Self {
            companions,
            plan,
            operands: [lhs, rhs],
            may_flush: !precisions(op).contains(&Precision::Highest),
            target,
            target_bytes: bytes(result),
            epilogue,
            packing: None,
        }))
    }

    /// Plans to read a packed copy of a weight, from one more buffer after all the others.
    pub(super) fn prepack(&mut self, is_weight: &[bool]) {
        let starts = (self.operands.each_ref())
            .map(|operand| operand.fixed_start().filter(|&(buffer, _)| is_weight[buffer]));
        let packing = match &mut self.plan {
            Plan::Dot(plan) => plan.prepack(starts.map(|start| start.is_some())),
            Plan::Conv(plan) => starts[1].and_then(|_| plan.prepack()),
        };
        self.packing = packing.and_then(|packing| {
            self.operands[packing.side] = Input::whole(is_weight.len(), packing.bytes);
            starts[packing.side].map(|start| (packing, start))
        });
    }

    /// The copy that [`prepack`](Self::prepack) planned, if any, given the weight in each buffer.
    pub(super) fn packed(
        &self,
        weights: &[Option<&Weight>],
        cpu: &Cpu,
    ) -> Option<Result<Weight, Diagnostic>> {
        let (packing, (buffer, offset)) = self.packing.as_ref()?;
        let pack = |weight: &[u8]| {
            let mut packed = Tensor::zeros(ElementType::U8, &[packing.bytes])?;
            match &self.plan {
                Plan::Dot(plan) => plan.pack(weight, packed.as_bytes_mut()),
                Plan::Conv(plan) => plan.pack(cpu, weight, packed.as_bytes_mut()),
            }
            Ok(packed)
        };
        Some(weights[*buffer]?.packed(*offset, &packing.layout, pack))
    }

    pub(super) fn name(&self) -> &'static str {
        match (&self.plan, &self.packing) {
            (Plan::Dot(_), None) => "dot",
            (Plan::Dot(_), Some(_)) => "prepacked dot",
            (Plan::Conv(_), None) => "conv",
            (Plan::Conv(_), Some(_)) => "prepacked conv",
        }
    }

    /// The scratch memory that stands in for a buffer of the kernel's result.
    fn spare_bytes(&self) -> usize {
        if self.target.is_some() { 0 } else { self.target_bytes.next_multiple_of(64) }
    }

    pub(super) fn scratch_bytes(&self) -> usize {
        self.spare_bytes().saturating_add(match &self.plan {
            Plan::Dot(plan) => plan.scratch_bytes(),
            Plan::Conv(plan) => plan.scratch_bytes(),
        })
    }

    /// # Safety
    /// `buffers` are valid for the fusion's inputs and outputs, and no output overlaps another buffer.
    /// The epilogue's tables are appended to them.
    pub(super) unsafe fn run(
        &self,
        cpu: &Cpu,
        buffers: &mut Vec<*mut u8>,
        scratch: &mut [u8],
    ) -> Result<(), String> {
        let (spare, scratch) = scratch.split_at_mut(self.spare_bytes());
        // SAFETY: the caller vouches for the buffers, and the target is one of the outputs.
        let (lhs, rhs, out) = unsafe {
            let out = self.target.map_or(spare, |at| output_slice(buffers[at], self.target_bytes));
            (self.operands[0].slice(buffers), self.operands[1].slice(buffers), out)
        };
        let companion =
            |&(at, width): &(usize, usize)| Companion { address: buffers[at].addr(), width };
        let companions: SmallVec<[_; MAX_COMPANIONS]> =
            self.companions.iter().take(MAX_COMPANIONS).map(companion).collect();
        let own = buffers.len();
        for &buffer in (0..cpu.threads()).flat_map(|_| &self.epilogue).flat_map(|(_, table)| table)
        {
            buffers.push(buffer.map_or(std::ptr::null_mut(), |at| buffers[at]));
        }
        let (tables, fault) = (&Tables(buffers[own..].as_mut_ptr()), OnceLock::new());
        let elementwise = Subnormals::current();
        let finish = self.epilogue.as_ref().map(|(epilogue, sources)| {
            |block: Block| {
                // SAFETY: there is a table for each thread, and a thread has one block at a time.
                let table = unsafe { tables.of(block.worker, sources.len()) };
                // The kernel has borrowed its result, so only its own pointer may reach that.
                for (entry, _) in
                    table.iter_mut().zip(sources.iter()).filter(|(_, at)| at.is_none())
                {
                    *entry = block.output;
                }
                // SAFETY: the kernel hands out each finished block once, and never touches it again.
                let run = || unsafe { epilogue.run(table, block.rows, block.columns) };
                if let Err(message) = elementwise.during(run) {
                    fault.get_or_init(|| message);
                }
            }
        });
        let finish = finish.as_ref().map(|finish| finish as _);
        let job = Job::new([lhs, rhs], out, scratch, finish).with_companions(&companions);
        let products = if self.may_flush { Subnormals::Flush } else { elementwise };
        products.during(|| match &self.plan {
            Plan::Dot(plan) => plan.run(cpu, job),
            Plan::Conv(plan) => plan.run(cpu, job),
        });
        fault.get().cloned().map_or(Ok(()), Err)
    }
}

/// The tables of an epilogue's buffers, one for each thread.
struct Tables(*mut *mut u8);

// SAFETY: each thread uses its own table, and writes disjoint blocks of the outputs.
unsafe impl Sync for Tables {}

impl Tables {
    /// # Safety
    /// There is such a table of `length` entries, and nothing else uses it.
    unsafe fn of<'a>(&self, worker: usize, length: usize) -> &'a mut [*mut u8] {
        // SAFETY: as the caller promises.
        unsafe { std::slice::from_raw_parts_mut(self.0.add(worker * length), length) }
    }
}

/// The kernel for `op`, the value that it computes, and the columns of its epilogue's blocks.
fn plan_kernel<'m>(
    op: Op<'m>,
    [lhs, rhs]: [Strided; 2],
    cpu: &Cpu,
) -> Option<(Plan, Value<'m>, usize)> {
    let (mut value, operands) = (op.single_result()?, element(op.operands().at(0))?);
    let result = element(value).filter(|_| element(op.operands().at(1)) == Some(operands))?;
    let last_size = |value: Value<'_>| shape(value).last().copied().unwrap_or(1);
    let Some(AnyOp::DotGeneral(dot)) = op.cast() else {
        let conv = convolution(op.cast()?, [operands, result], &lhs, &rhs)?;
        return Some((Plan::Conv(ConvPlan::new(&conv, cpu)?), value, last_size(value)));
    };
    let numbers = dot.dot_dimension_numbers();
    let pairs = |left, right| unsigned(left).into_iter().zip(unsigned(right)).collect::<Vec<_>>();
    let batch = pairs(numbers.lhs_batching_dimensions(), numbers.rhs_batching_dimensions());
    let contracting =
        pairs(numbers.lhs_contracting_dimensions(), numbers.rhs_contracting_dimensions());
    let mut columns = shape(value)[lhs.sizes.len() - contracting.len()..].iter().product();
    let mut result_order = None;
    let only_user = value.uses().next().filter(|_| value.uses().len() == 1);
    if let Some(transpose) = only_user.and_then(|used| used.user.cast::<stablehlo::Transpose>()) {
        (value, result_order) = (transpose.result(), Some(unsigned(transpose.permutation())));
        columns = last_size(value);
    }
    let dot = Dot { operands, result, lhs, rhs, batch, contracting, result_order };
    Some((Plan::Dot(DotPlan::new(&dot, cpu)?), value, columns))
}

fn precisions(op: Op<'_>) -> Vec<Precision> {
    let config = match op.cast() {
        Some(AnyOp::DotGeneral(op)) => op.precision_config(),
        Some(AnyOp::Convolution(op)) => op.precision_config(),
        _ => None,
    };
    config.unwrap_or_default()
}

fn convolution(
    op: stablehlo::Convolution<'_>,
    [operands, result]: [Element; 2],
    lhs: &Strided,
    rhs: &Strided,
) -> Option<Conv> {
    let numbers = op.dimension_numbers();
    let order = |parts: [&[i64]; 3]| unsigned(&parts.concat());
    let (input_batch, input_feature) =
        (numbers.input_batch_dimension(), numbers.input_feature_dimension());
    let (output_batch, output_feature) =
        (numbers.output_batch_dimension(), numbers.output_feature_dimension());
    let kernel_features =
        [numbers.kernel_input_feature_dimension(), numbers.kernel_output_feature_dimension()];
    let padding: Vec<i128> =
        op.padding().map_or(Some(Vec::new()), |pairs| Some(pairs.integers()?.collect()))?;
    let window = (0..lhs.sizes.len() - 2).map(|dim| {
        let or_one =
            |values: Option<&[i64]>| values.and_then(|v| v.get(dim)).map_or(1, |&v| v as usize);
        WindowDim {
            stride: or_one(op.window_strides()),
            padding_low: padding.get(2 * dim).map_or(0, |&low| low as i64),
            lhs_dilation: or_one(op.lhs_dilation()),
            rhs_dilation: or_one(op.rhs_dilation()),
            reversed: op.window_reversal().is_some_and(|flags| flags.get(dim) == Some(&true)),
        }
    });
    Some(Conv {
        operands,
        result,
        lhs: lhs.permuted(&order([
            &[input_batch],
            numbers.input_spatial_dimensions(),
            &[input_feature],
        ])),
        rhs: rhs.permuted(&order([numbers.kernel_spatial_dimensions(), &kernel_features, &[]])),
        result_sizes: shape(op.result()).to_vec(),
        result_dims: order([
            &[output_batch],
            numbers.output_spatial_dimensions(),
            &[output_feature],
        ]),
        window: window.collect(),
        feature_groups: op.feature_group_count() as usize,
        batch_groups: op.batch_group_count() as usize,
    })
}

fn element(value: Value<'_>) -> Option<Element> {
    Some(match *value.ty().element()? {
        ElementType::F32 => Element::F32,
        ElementType::F64 => Element::F64,
        ElementType::BF16 => Element::Bf16,
        ElementType::F16 => Element::F16,
        ElementType::I8 => Element::I8,
        ElementType::I32 => Element::I32,
        _ => return None,
    })
}
