//! Turns products and convolutions into those that the kernels are fastest at.

use hlo_kernels::Strided;
use hlo_ops::dialects::stablehlo::{self, Add, AnyOp, DotGeneral, Imag, Multiply, Real, Subtract};
use hlo_ops::ir::{Block, ElementType, Op, Value, ValueId};

use crate::analysis::contraction::{is_large_contraction, operand_view, streamed_matrix, widening};
use crate::analysis::shape::{bytes_of, len_of, shape_of, unsigned};
use crate::analysis::view::View;
use crate::analysis::{Role, role};
use crate::edit::{Replacement, Replacer, Rule, widened};

/// How many ops back the sources of a computed matrix are looked for.
const MAX_LOOKBACK: usize = 32;

/// The rule that finds an op's narrow operands.
pub(super) fn narrowing(op: Op<'_>) -> Option<Rule> {
    narrow_operands(op).map(|_| -> Rule {
        |emitter| {
            let operands = narrow_operands(emitter.op()).into_iter().flatten();
            Ok(Some(vec![emitter.value(emitter.same_op(operands))?]))
        }
    })
}

/// The rule that splits an op into several.
pub(super) fn splitting(op: Op<'_>) -> Option<Rule> {
    if !is_large_contraction(op) {
        return None;
    }
    let result = element(op.results().at(0));
    match result {
        // Loops read such a matrix once, which taking it apart would do before any product.
        ElementType::Complex(_) if matches!(streamed_matrix(op), Some((_, 1))) => {
            Some(as_reduction)
        }
        ElementType::Complex(_) if op.operands().iter().all(|it| element(it) == result) => {
            Some(by_parts)
        }
        _ => decodes_matrix(op).then_some(as_reduction),
    }
}

fn element(value: Value<'_>) -> &ElementType {
    value.ty().element().expect("products take and give tensors")
}

/// The operands before their exact conversions, which may have been moved out of the product's loop.
fn narrow_operands(op: Op<'_>) -> Option<[ValueId; 2]> {
    let Some(AnyOp::DotGeneral(_) | AnyOp::Convolution(_)) = op.cast() else { return None };
    let operands = [0, 1].map(|side| op.operands().at(side));
    let [lhs, rhs] = operands.map(|it| widening(it).map_or(it, |convert| convert.operand()));
    // With a narrower result, the operands' types may be what says how the products are summed.
    let keeps_sums =
        operands.iter().all(|&it| widened(element(it)) == widened(element(op.results().at(0))));
    let is_valid = op.is::<DotGeneral>() || element(lhs) == element(rhs);
    (keeps_sums && is_valid && [lhs, rhs] != operands).then_some([lhs.id(), rhs.id()])
}

/// Whether a few vectors multiply a matrix that is computed just for them from far fewer bytes, as
/// quantized weights are. The kernels would have it stored first.
fn decodes_matrix(op: Op<'_>) -> bool {
    let Some((side, _)) = streamed_matrix(op) else { return false };
    let matrix = op.operands().at(side);
    let is_read_narrow = operand_view(matrix, op).base != View::of(matrix, op).base;
    let is_fusible = |value: Value<'_>, producer: Op<'_>| {
        let mut users = value.uses().map(|used| used.user.id());
        let first = users.next();
        let is_private = len_of(value) < len_of(matrix) || users.all(|user| Some(user) == first);
        is_private && producer.block().map(Block::id) == op.block().map(Block::id)
    };
    let (mut pending, mut stored, mut computes) = (vec![matrix], 0, false);
    for _ in 0..MAX_LOOKBACK {
        let Some(value) = pending.pop() else { break };
        let is_whole = 2 * len_of(value) >= len_of(matrix);
        match value.defining_op().filter(|&it| is_whole && is_fusible(value, it)) {
            Some(it) if matches!(role(it), Some(Role::Index | Role::Elementwise { .. })) => {
                computes |= role(it) != Some(Role::Index)
                    && !(is_read_narrow && it.is::<stablehlo::Convert>());
                pending.extend(it.operands().iter());
            }
            _ => stored += bytes_of(value),
        }
    }
    computes && pending.is_empty() && stored < bytes_of(matrix) / 4 * 3
}

/// The shapes of a product's operands, and their dimensions that are paired.
struct Factors {
    shapes: [Vec<usize>; 2],
    batch: [Vec<usize>; 2],
    summed: [Vec<usize>; 2],
}

impl Factors {
    /// Splits the dimensions that a reshape has merged to make operand `side`, such as groups of
    /// weights with a scale each. Loops over a merged dimension would divide for each element.
    fn split(dot: DotGeneral<'_>, side: usize) -> Self {
        let numbers = dot.dot_dimension_numbers();
        let batch =
            [numbers.lhs_batching_dimensions(), numbers.rhs_batching_dimensions()].map(unsigned);
        let summed = [numbers.lhs_contracting_dimensions(), numbers.rhs_contracting_dimensions()]
            .map(unsigned);
        let operands = [dot.lhs(), dot.rhs()];
        let mut parts =
            operands.map(|it| Vec::from_iter(shape_of(it).iter().map(|&size| vec![size])));
        if let Some(split) = unmerged(operands[side]) {
            for pairs in [&batch, &summed] {
                for (&own, &other) in pairs[side].iter().zip(&pairs[1 - side]) {
                    parts[1 - side][other] = split[own].clone();
                }
            }
            parts[side] = split;
        }
        let renumber = |dims: [Vec<usize>; 2]| {
            [0, 1].map(|it| {
                let start = |dim: usize| parts[it][..dim].iter().map(Vec::len).sum::<usize>();
                dims[it].iter().flat_map(|&dim| start(dim)..start(dim + 1)).collect()
            })
        };
        Self {
            batch: renumber(batch),
            summed: renumber(summed),
            shapes: parts.map(|it| it.concat()),
        }
    }
}

/// Cuts each dimension of `value` wherever it had a boundary before the reshapes that lead to it.
/// `None` if those boundaries do not nest.
fn unmerged(value: Value<'_>) -> Option<Vec<Vec<usize>>> {
    let (mut pending, mut strides) = (vec![value], vec![len_of(value)]);
    for _ in 0..MAX_LOOKBACK {
        let Some(next) = pending.pop() else { break };
        strides.extend(Strided::row_major(shape_of(next)).strides);
        let keeps_order = |&op: &Op<'_>| {
            op.is::<stablehlo::Reshape>() || matches!(role(op), Some(Role::Elementwise { .. }))
        };
        let sources =
            next.defining_op().filter(keeps_order).into_iter().flat_map(|op| op.operands().iter());
        pending.extend(sources.filter(|&it| len_of(it) == len_of(value)));
    }
    strides.sort_unstable_by(|a, b| b.cmp(a));
    strides.dedup();
    let mut sizes = strides.windows(2).map(|it| it[0].is_multiple_of(it[1]).then(|| it[0] / it[1]));
    let parts = |&size: &usize| {
        let mut parts = Vec::new();
        while parts.iter().product::<usize>() < size {
            parts.push(sizes.next()??);
        }
        Some(parts)
    };
    shape_of(value).iter().map(parts).collect()
}

/// A product as a sum of elementwise products, into which its operands can be fused.
fn as_reduction(emitter: &mut Replacer<'_>) -> Replacement {
    let Some((side, _)) = streamed_matrix(emitter.op()) else { return Ok(None) };
    let Factors { shapes, batch, summed } = Factors::split(emitter.view(), side);
    let (operands, other) = (emitter.operands(), 1 - side);
    let free = [0, 1].map(|it| {
        let is_free = |dim: &usize| !batch[it].contains(dim) && !summed[it].contains(dim);
        Vec::from_iter((0..shapes[it].len()).filter(is_free))
    });

    // The products have the vectors' own dimensions first, and then the matrix's in their order.
    let (lead, mut places) = (free[other].len(), shapes.each_ref().map(|it| vec![0; it.len()]));
    let shape: Vec<usize> =
        free[other].iter().map(|&dim| shapes[other][dim]).chain(shapes[side].clone()).collect();
    places[side] = (lead..shape.len()).collect();
    free[other].iter().enumerate().for_each(|(place, &dim)| places[other][dim] = place);
    for pairs in [&batch, &summed] {
        for (&dim, &own) in pairs[other].iter().zip(&pairs[side]) {
            places[other][dim] = lead + own;
        }
    }
    let wide = widened(&emitter.element(emitter.result(0)));
    let mut factor = |it: usize| {
        let split = emitter.reshape(operands[it], &shapes[it])?;
        let converted = emitter.convert(split, &wide)?;
        emitter.broadcast(converted, &shape, &places[it])
    };
    let factors = [factor(0)?, factor(1)?];
    let products = emitter.value(Multiply::build(factors[0], factors[1]))?;
    let mut gone: Vec<usize> = summed[side].iter().map(|&dim| lead + dim).collect();
    gone.sort_unstable();
    let sums = emitter.sum(products, gone.iter().copied())?;

    let kept = [(0, &batch[0]), (0, &free[0]), (1, &free[1])];
    let kept = kept.into_iter().flat_map(|(it, dims)| dims.iter().map(move |&dim| (it, dim)));
    let position = |(it, dim): (usize, usize)| {
        let place: usize = places[it][dim];
        (place - gone.partition_point(|&gone| gone < place)) as i64
    };
    let order: Vec<i64> = kept.map(position).collect();
    let sums = emitter.value(stablehlo::Transpose::build(sums, &order))?;
    let sums = emitter.reshape(sums, &emitter.shape(emitter.result(0))?)?;
    emitter.finish([sums])
}

/// A complex product as four real ones.
fn by_parts(emitter: &mut Replacer<'_>) -> Replacement {
    let mut parts = Vec::new();
    for operand in emitter.operands() {
        parts.push([emitter.value(Real::build(operand))?, emitter.value(Imag::build(operand))?]);
    }
    let (shape, real) = (emitter.shape(emitter.result(0))?, emitter.element(parts[0][0]));
    let mut product = |left: usize, right: usize| {
        emitter.typed(emitter.same_op([parts[0][left], parts[1][right]]), &shape, real.clone())
    };
    let terms = [product(0, 0)?, product(1, 1)?, product(0, 1)?, product(1, 0)?];
    let re = emitter.value(Subtract::build(terms[0], terms[1]))?;
    let im = emitter.value(Add::build(terms[2], terms[3]))?;
    Ok(Some(vec![emitter.value(stablehlo::Complex::build(re, im))?]))
}
