//! What the fusion pass may ask about an op.

use hlo_ops::dialects::fusion::Group;
use hlo_ops::ir::{Op, Region};

use crate::analysis::kind::OpClass;
use crate::analysis::loops::Counter;
use crate::analysis::shape::{is_compilable, len_of, shape_of};
use crate::analysis::structure::{computations, is_terminator};
use crate::analysis::tiny::is_tiny;
use crate::analysis::update::Update;

/// The most instructions, counting one for each element, that an op in sequential code may take.
/// Beyond it, threads and tuned kernels repay their overhead.
pub(crate) const MAX_SEQUENTIAL_WORK: f64 = (1 << 17) as f64;
/// The most scalar operations that the tiny tensors of sequential code are unrolled into.
pub(crate) const MAX_UNROLLED_WORK: f64 = (1 << 17) as f64;
/// What one op adds to that at most: a longer reduction stays a loop.
const MAX_UNROLLED_OP_WORK: f64 = 1024.0;
/// The most multiplications of a contraction that is not worth a call of a kernel.
const MAX_SMALL_PRODUCTS: f64 = 2048.0;

/// The same for each matrix of a batch, since a kernel spends about 100 ns on starting one.
const MAX_SMALL_BATCH_PRODUCTS: f64 = 512.0;
/// A product is thin if each of its results has at most this many terms. It does little but store
/// them, so there is nothing for a kernel's tiles to reuse.
const MAX_THIN_TERMS: f64 = 4.0;
/// In sequential code a multiplication counts as this many instructions: the kernels reuse what
/// they load, which makes them that much faster than loops.
const PRODUCT_WORK: f64 = 4.0;
/// The least work for an element that is loaded, changed and stored at an address of its own.
const ELEMENT_WORK: f64 = 4.0;
/// The cost of a `map` for each op of its body, whose own costs are not looked at.
const MAPPED_OP_COST: u32 = 8;

/// The most [loops](inner_loops) that the reductions fused into one nest may have together. A nest
/// has room for as many again, which are for the dimensions of its results.
pub(crate) const MAX_INNER_LOOPS: usize = 64;

/// Where an op may stand in a fusion, and what computing an element again would cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Anywhere; only changes an index: `reshape`, `transpose`, `dynamic_slice`, `iota`, ...
    Index,
    /// Anywhere; chooses among places: `pad`, `concatenate`, `gather`.
    Choice,
    /// Anywhere; about `cost` instructions for each element.
    Elementwise { cost: u32 },
    /// Anywhere; a loop for each element: `reduce`, `reduce_window`, `dot_general`, `convolution`.
    Reduction,
    /// Its results are only outputs: `dynamic_update_slice`, `scatter`, `select_and_scatter`,
    /// cumulative windows.
    Root,
    /// Its results are only outputs, computed on one thread: `while`, `if`, `case`. A group in one
    /// of its regions is a kernel that it calls.
    Control,
}

/// The role of `op`, or `None` if it cannot be compiled to loops.
pub(crate) fn role(op: Op) -> Option<Role> {
    let kind = OpClass::checked(op)?;
    let own = role_of(op, kind);
    let is_sound = if own == Role::Control { is_sequence_compilable } else { is_region_compilable };
    op.regions().all(is_sound).then_some(own)
}

/// Whether the operands and results of `op` can be compiled, whatever it does.
pub(crate) fn has_compilable_values(op: Op) -> bool {
    op.operands().iter().chain(op.results().iter()).all(is_compilable)
}

/// For the region of a loop or a branch.
fn is_sequence_compilable(region: Region) -> bool {
    let is_step = |op: Op| match is_terminator(op) || op.is::<Group>() {
        true => has_compilable_values(op),
        false => role(op).is_some(),
    };
    region.arguments().iter().all(is_compilable) && region.ops().all(is_step)
}

/// For a region that is a function of elements, and so can call no kernel.
pub(crate) fn is_region_compilable(region: Region) -> bool {
    let is_plain_end = |op: Op| is_terminator(op) && op.operands().iter().all(is_compilable);
    region.arguments().iter().all(is_compilable)
        && region
            .ops()
            .flat_map(Op::walk)
            .all(|op| is_plain_end(op) || OpClass::checked(op).is_some())
}

pub(crate) fn role_of<'m>(op: Op<'m>, kind: OpClass<'m>) -> Role {
    match kind {
        OpClass::Constant(_)
        | OpClass::Iota(_)
        | OpClass::Reshape
        | OpClass::Broadcast
        | OpClass::View => Role::Index,
        OpClass::Pad(_) | OpClass::Concatenate(_) | OpClass::Gather(_) | OpClass::Repack => {
            Role::Choice
        }
        OpClass::Elementwise(operation) => Role::Elementwise { cost: operation.cost() },
        OpClass::Map(region) => {
            Role::Elementwise { cost: MAPPED_OP_COST * computations(region).count() as u32 }
        }
        OpClass::ReduceWindow(_) if Update::of(op, kind).is_some() => Role::Root,
        OpClass::Reduce(_)
        | OpClass::ReduceWindow(_)
        | OpClass::Dot(_)
        | OpClass::Convolution(_) => Role::Reduction,
        OpClass::DynamicUpdateSlice | OpClass::Scatter(_) | OpClass::SelectAndScatter(_) => {
            Role::Root
        }
        OpClass::While | OpClass::Conditional => Role::Control,
    }
}

/// The steps of the loop that each element of the result of `op` takes; one if there is no loop.
pub(crate) fn steps(op: Op) -> f64 {
    OpClass::checked(op).map_or(1.0, |kind| steps_per_element(op, kind))
}

/// How many loops run, one inside the other, for each element of the result of `op`.
pub(crate) fn inner_loops(op: Op) -> usize {
    match OpClass::checked(op) {
        Some(OpClass::Reduce(it)) => it.dimensions().len(),
        Some(OpClass::ReduceWindow(it)) => it.window_dimensions().len(),
        Some(OpClass::Dot(it)) => it.dot_dimension_numbers().lhs_contracting_dimensions().len(),
        Some(OpClass::Convolution(it)) => shape_of(it.rhs()).len() - 1,
        _ => 0,
    }
}

/// The steps of the loop that each element of the result takes.
pub(crate) fn steps_per_element(op: Op, kind: OpClass) -> f64 {
    let size = |operand: usize, dim: i64| shape_of(op.operands().at(operand))[dim as usize] as f64;
    match kind {
        OpClass::Reduce(it) => it.dimensions().iter().map(|&dim| size(0, dim)).product(),
        OpClass::ReduceWindow(it) => {
            it.window_dimensions().iter().map(|&size| size as f64).product()
        }
        OpClass::Dot(it) => it
            .dot_dimension_numbers()
            .lhs_contracting_dimensions()
            .iter()
            .map(|&dim| size(0, dim))
            .product(),
        OpClass::Convolution(it) => {
            len_of(it.rhs()) as f64
                / size(1, it.dimension_numbers().kernel_output_feature_dimension()).max(1.0)
        }
        _ => 1.0,
    }
}

/// Whether a control op or a contraction is so small that loops beat the runtime and `kernels`.
/// Such a control op calls no kernel.
pub(crate) fn is_small(op: Op) -> bool {
    match role(op) {
        Some(Role::Control) => {
            let mut unrolled = 0.0;
            op.walk().all(|nested| {
                let Some(kind) = OpClass::checked(nested) else { return is_terminator(nested) };
                unrolled += unrolled_work(nested, kind);
                sequential_work(nested, kind) <= MAX_SEQUENTIAL_WORK
                    && unrolled <= MAX_UNROLLED_WORK
            })
        }
        Some(_) => work(op, OpClass::of(op)) <= MAX_SMALL_PRODUCTS || suits_loops(op),
        None => false,
    }
}

/// What `op` itself costs in sequential code, to be compared with [`MAX_SEQUENTIAL_WORK`].
pub(crate) fn sequential_work<'m>(op: Op<'m>, kind: OpClass<'m>) -> f64 {
    let is_product = matches!(kind, OpClass::Dot(_) | OpClass::Convolution(_)) && !suits_loops(op);
    if is_product { PRODUCT_WORK * work(op, kind) } else { work(op, kind) }
}

/// The scalar operations that `op` itself becomes in sequential code.
pub(crate) fn unrolled_work<'m>(op: Op<'m>, kind: OpClass<'m>) -> f64 {
    if op.results().iter().all(is_tiny) { work(op, kind).min(MAX_UNROLLED_OP_WORK) } else { 0.0 }
}

/// The same for one run of `region`, with all the trips of the counted loops in it.
pub(crate) fn unrolled_work_of(region: Region<'_>) -> f64 {
    let total = |op: Op<'_>| {
        let trips = op.cast().and_then(Counter::of).map_or(1, |counter| counter.trips);
        let inner: f64 = op.regions().map(unrolled_work_of).sum();
        OpClass::checked(op).map_or(0.0, |kind| unrolled_work(op, kind)) + inner * trips as f64
    };
    region.ops().map(total).sum()
}

/// Whether `op` is a product that loops compute faster than the kernels, however large it is.
fn suits_loops(op: Op) -> bool {
    has_small_batches(op) || is_thin(op)
}

pub(crate) fn is_thin(op: Op) -> bool {
    let Some(kind @ OpClass::Dot(_)) = OpClass::checked(op) else { return false };
    steps_per_element(op, kind) <= MAX_THIN_TERMS
}

/// Whether `op` is a batch of tiny matrix products, or of inner products of any length.
fn has_small_batches(op: Op) -> bool {
    let Some(kind @ OpClass::Dot(dot)) = OpClass::checked(op) else { return false };
    let batch_rank = dot.dot_dimension_numbers().lhs_batching_dimensions().len();
    let (batches, matrix) = shape_of(dot.result()).split_at(batch_rank);
    let results = matrix.iter().product::<usize>() as f64;
    batches.iter().any(|&size| size > 1)
        && (results == 1.0 || results * steps_per_element(op, kind) <= MAX_SMALL_BATCH_PRODUCTS)
}

/// Roughly the instructions that `op` itself takes, counting one for each element.
fn work<'m>(op: Op<'m>, kind: OpClass<'m>) -> f64 {
    let written = op.results().iter().map(|result| len_of(result) as f64).fold(0.0, f64::max);
    let operand = |k: usize| len_of(op.operands().at(k)) as f64;
    match (kind, role_of(op, kind)) {
        (OpClass::While | OpClass::Constant(_), _) => 0.0,
        (OpClass::DynamicUpdateSlice, _) => operand(1),
        (OpClass::Scatter(_), _) => ELEMENT_WORK * operand(op.operands().len() - 1),
        (_, Role::Root) => ELEMENT_WORK * written,
        (_, Role::Elementwise { cost }) => written * f64::from(cost).max(ELEMENT_WORK),
        _ => written * steps_per_element(op, kind),
    }
}
