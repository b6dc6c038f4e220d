//! Which products and convolutions run on the hand-written kernels, and as what problem.

use hlo_kernels::{Conv, Dot, Element, Operands, Strided, WindowDim};
use hlo_ops::dialects::stablehlo::{self, AnyOp, Precision};
use hlo_ops::ir::{Block, ElementType, Op, Region, Value};

use crate::analysis::is_small;
use crate::analysis::shape::{len_of, shape_of, unsigned};
use crate::analysis::view::View;

/// With up to this many vectors, decoding a matrix again for each beats storing it once.
const MAX_DECODING_VECTORS: usize = 4;
/// A smaller matrix stays in cache between the kernel that makes it and the product.
const MIN_STREAMED_LEN: usize = 1 << 16;

#[derive(Clone, Debug)]
pub(crate) enum Problem {
    Dot(Dot),
    Conv(Conv),
}

impl Problem {
    pub(crate) fn is_supported(&self) -> bool {
        match self {
            Self::Dot(dot) => dot.is_supported(),
            Self::Conv(conv) => conv.is_supported(),
        }
    }

    /// The bytes of the two operands and of the result.
    pub(crate) fn extents(&self) -> [usize; 3] {
        match self {
            Self::Dot(dot) => dot.extents(),
            Self::Conv(conv) => conv.extents(),
        }
    }
}

/// Whether `op` is a product or convolution that is large enough to be the root of a kernel.
pub(crate) fn is_large_contraction(op: Op<'_>) -> bool {
    matches!(op.cast(), Some(AnyOp::DotGeneral(_) | AnyOp::Convolution(_))) && !is_small(op)
}

/// The operand of `op` that is a large matrix which only a few vectors multiply, so that reading it
/// takes all the time, and the number of those vectors.
pub(crate) fn streamed_matrix(op: Op<'_>) -> Option<(usize, usize)> {
    let numbers = op.cast::<stablehlo::DotGeneral>()?.dot_dimension_numbers();
    let side = usize::from(len_of(op.operands().at(1)) > len_of(op.operands().at(0)));
    let paired = [
        [numbers.rhs_batching_dimensions(), numbers.rhs_contracting_dimensions()],
        [numbers.lhs_batching_dimensions(), numbers.lhs_contracting_dimensions()],
    ][side];
    let sizes = shape_of(op.operands().at(1 - side)).iter().zip(0..);
    let free = sizes.filter(|(_, dim)| paired.iter().all(|dims| !dims.contains(dim)));
    let vectors = free.fold(1, |count: usize, (&size, _)| count.saturating_mul(size));
    is_streamed(len_of(op.operands().at(side)), vectors).then_some((side, vectors))
}

/// Whether a matrix of `len` elements is large, and the `vectors` that multiply it are few.
pub(crate) fn is_streamed(len: usize, vectors: usize) -> bool {
    len >= MIN_STREAMED_LEN && (1..=MAX_DECODING_VECTORS).contains(&vectors)
}

/// The conversion that makes `value`, if it changes no number and the kernels can do it on the way.
pub(crate) fn widening(value: Value<'_>) -> Option<stablehlo::Convert<'_>> {
    use ElementType as Type;
    let convert = value.defined_by::<stablehlo::Convert>()?;
    let (from, to) = (convert.operand().ty().element()?, value.ty().element()?);
    let is_exact = match (element(convert.operand())?, from, to) {
        (Element::Bf16 | Element::F16, _, &Type::F32) => true,
        (Element::I8 | Element::U8, _, &Type::F32 | &Type::BF16 | &Type::F16) => true,
        (_, Type::Integer(from), Type::Integer(to)) => {
            from.width() < to.width() && (to.is_signed() || !from.is_signed())
        }
        _ => false,
    };
    is_exact.then_some(convert)
}

/// How the kernels read an operand of the contraction `op`: through views and one [`widening`].
pub(crate) fn operand_view<'m>(operand: Value<'m>, op: Op<'m>) -> View<'m> {
    let outer = View::of(operand, op);
    let is_local =
        |it: &stablehlo::Convert<'_>| it.block().map(Block::id) == op.block().map(Block::id);
    let Some(convert) = widening(outer.base).filter(is_local) else { return outer };
    let mut view = match outer.ops.is_empty() {
        true => View::of(convert.operand(), op),
        false => View { base: convert.operand(), ..outer },
    };
    view.ops.push(*convert);
    view
}

/// The contraction at the root of a fusion.
pub(crate) struct Root<'m> {
    pub problem: Problem,
    pub operands: [View<'m>; 2],
    /// The value that the kernel computes, and the columns of the tiles that it finishes.
    pub sums: Value<'m>,
    pub columns: usize,
    /// Whether the precision is below `HIGHEST`.
    pub may_flush: bool,
}

impl<'m> Root<'m> {
    /// `None` unless the hand-written kernels take the contraction in this body of a fusion.
    pub(crate) fn of(body: Region<'m>) -> Option<Self> {
        let op = body.ops().find(|&op| is_large_contraction(op))?;
        let operands = [0, 1].map(|side| operand_view(op.operands().at(side), op));
        let in_buffers = operands.iter().all(|view| {
            let indices = view.shifts.iter().filter(|it| it.limit > 0).map(|it| it.index);
            indices.chain([view.base]).all(|value| value.defining_op().is_none())
        });
        let may_flush = !precisions(op).contains(&Precision::Highest);
        let (problem, sums, columns) = problem(op, &operands, may_flush)?;
        (in_buffers && problem.is_supported()).then_some(Self {
            problem,
            operands,
            sums,
            columns,
            may_flush,
        })
    }
}

fn problem<'m>(
    op: Op<'m>,
    views: &[View<'m>; 2],
    may_flush: bool,
) -> Option<(Problem, Value<'m>, usize)> {
    let mut value = op.single_result()?;
    let result = wrapping_element(value, value)?;
    let [lhs, rhs] =
        views.each_ref().map(|it| element(it.base).or(wrapping_element(it.base, value)));
    let operands = Operands { types: [lhs?, rhs?], may_flush };
    let [lhs, rhs] = views.each_ref().map(|it| it.layout.clone());
    let last_size = |value: Value<'_>| shape_of(value).last().copied().unwrap_or(1);
    let Some(AnyOp::DotGeneral(dot)) = op.cast() else {
        let conv = convolution(op.cast()?, (operands, result), &lhs, &rhs)?;
        return Some((Problem::Conv(conv), value, last_size(value)));
    };
    let numbers = dot.dot_dimension_numbers();
    let pairs = |left, right| unsigned(left).into_iter().zip(unsigned(right)).collect::<Vec<_>>();
    let batch = pairs(numbers.lhs_batching_dimensions(), numbers.rhs_batching_dimensions());
    let contracting =
        pairs(numbers.lhs_contracting_dimensions(), numbers.rhs_contracting_dimensions());
    let mut columns = shape_of(value)[lhs.sizes.len() - contracting.len()..].iter().product();
    let mut result_order = None;
    let only_user = value.uses().next().filter(|_| value.uses().len() == 1);
    if let Some(transpose) = only_user.and_then(|used| used.user.cast::<stablehlo::Transpose>()) {
        (value, result_order) = (transpose.result(), Some(unsigned(transpose.permutation())));
        columns = last_size(value);
    }
    let dot = Dot { operands, result, lhs, rhs, batch, contracting, result_order };
    Some((Problem::Dot(dot), value, columns))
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
    (operands, result): (Operands, Element),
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
        result_sizes: shape_of(op.result()).to_vec(),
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

/// The type that the kernels read as the same numbers as those of `value`.
fn element(value: Value<'_>) -> Option<Element> {
    Some(match *value.ty().element()? {
        ElementType::F32 => Element::F32,
        ElementType::F64 => Element::F64,
        ElementType::BF16 => Element::Bf16,
        ElementType::F16 => Element::F16,
        // One that is narrower than a byte is stored in a whole one, with its sign.
        ElementType::Integer(integer) => match (integer.width(), integer.is_signed()) {
            (2..=8, true) => Element::I8,
            (2..=8, false) => Element::U8,
            (16, true) => Element::I16,
            (32, true) => Element::I32,
            _ => return None,
        },
        _ => return None,
    })
}

/// As [`element`], for a `value` with whole bytes. Its sign does not matter if the `sums` are
/// integers that wrap at no more bits.
fn wrapping_element(value: Value<'_>, sums: Value<'_>) -> Option<Element> {
    let (ElementType::Integer(own), ElementType::Integer(sums)) =
        (value.ty().element()?, sums.ty().element()?)
    else {
        return element(value);
    };
    match own.width() {
        width if width < sums.width() => None,
        8 => Some(Element::I8),
        16 => Some(Element::I16),
        32 => Some(Element::I32),
        _ => None,
    }
}
