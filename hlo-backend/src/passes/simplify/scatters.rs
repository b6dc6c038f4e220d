//! Cuts a scatter of many updates into few elements, such as a histogram, into independent pieces.
//!
//! The updates of one scatter may meet, so they are applied in order on one thread. Pieces that each
//! start from nothing can run side by side, and are then combined. Their number follows from the sizes
//! alone, because it decides how a sum is rounded.

use hlo_ops::dialects::stablehlo::{Constant, Reduce, Scatter};
use hlo_ops::ir::{DenseElements, Diagnostic, Op, OpState, RegionId, TensorType, Type, ValueId};

use crate::analysis::kind::commutative_operation;
use crate::analysis::shape::{bytes_of, len_of, shape_of};
use crate::analysis::update::takes_single_elements;
use crate::edit::{Replacement, Replacer, Rule};

/// The fewest updated elements that repay a task.
const MIN_PIECE_LEN: usize = 1 << 15;
/// A piece has this many times the elements of the result, or filling and combining would take longer.
const MIN_UPDATES_PER_ELEMENT: usize = 2;
/// Windows that are updated as vectors take so little time that it needs this many times more of both.
const VECTOR_SPEEDUP: usize = 16;
const MAX_PIECES: usize = 64;
/// The results of all pieces stay in cache.
const MAX_PARTIAL_BYTES: usize = 1 << 19;

pub(super) fn rule(op: Op<'_>) -> Option<Rule> {
    op.cast().and_then(Split::of).map(|_| split as Rule)
}

struct Split {
    pieces: usize,
    /// The bytes of the element that the scatter's body ignores.
    identity: Vec<u8>,
}

impl Split {
    fn of(op: Scatter<'_>) -> Option<Self> {
        let (input, updates) = (op.inputs().single()?, op.updates().single()?);
        let (numbers, operation) =
            (op.scatter_dimension_numbers(), commutative_operation(op.update_computation())?);
        let (_, identity) = operation.monoid().filter(|_| !operation.is_rounded_product())?;
        let part = identity.to_le_bytes().into_iter().take(operation.to.real().bytes());
        let identity = part.cycle().take(operation.to.bytes()).collect();
        // The first dimension of both the indices and the updates numbers the windows.
        let is_plain = numbers.input_batching_dims().is_empty()
            && numbers.index_vector_dim() > 0
            && !numbers.update_window_dims().contains(&0)
            && input.ty() == op.results().at(0).ty()
            && input.ty().element()?.as_quantized().is_none();
        let steps = len_of(updates) / if takes_single_elements(op) { 1 } else { VECTOR_SPEEDUP };
        let most = [
            steps / MIN_PIECE_LEN,
            steps.checked_div(MIN_UPDATES_PER_ELEMENT * len_of(input))?,
            MAX_PARTIAL_BYTES.checked_div(bytes_of(input))?,
            *shape_of(updates).first()?,
        ];
        let most = most.into_iter().fold(MAX_PIECES, usize::min);
        (is_plain && most >= 2).then(|| Split { pieces: 1 << most.ilog2(), identity })
    }
}

fn split(emit: &mut Replacer<'_>) -> Replacement {
    let op = emit.view::<Scatter>();
    let Some(Split { pieces, identity }) = Split::of(op) else { return Ok(None) };
    let old = op.scatter_dimension_numbers();
    let shifted = |dims: &[i64]| Vec::from_iter(dims.iter().map(|dim| dim + 1));
    let batched = (old.to_owned())
        .with_update_window_dims(&shifted(old.update_window_dims()))
        .with_inserted_window_dims(&shifted(old.inserted_window_dims()))
        .with_scatter_dims_to_operand_dims(&shifted(old.scatter_dims_to_operand_dims()))
        .with_input_batching_dims(&[0])
        .with_scatter_indices_batching_dims(&[0])
        .with_index_vector_dim(old.index_vector_dim() + 1);
    let body = op.update_computation().yielded().at(0).defining_op();
    let (old, body) = (old.to_owned(), body.expect("the body is one op").to_state());
    let [input, indices, updates] = emit.operands()[..] else { return Ok(None) };

    let (element, count) = (emit.element(input), emit.shape(updates)?[0]);
    let scalar = TensorType::new(&[], element.clone());
    let identity = emit.value(Constant::build(DenseElements::from_bytes(scalar, identity)?))?;
    let region = |emit: &mut Replacer<'_>| -> Result<RegionId, Diagnostic> {
        emit.region(vec![Type::tensor(&[], element.clone()); 2], |emit, pair| {
            Ok(vec![combine(emit, &body, [pair[0], pair[1]])?])
        })
    };

    let even = count - count % pieces;
    let [piece_indices, piece_updates] = [indices, updates].map(|value| {
        let (shape, whole) = (emit.shape(value)?, emit.narrow(value, 0, 0..even)?);
        emit.reshape(whole, &[&[pieces, count / pieces], &shape[1..]].concat())
    });
    let empty = emit.broadcast(identity, &[&[pieces], &emit.shape(input)?[..]].concat(), &[])?;
    let (scatter_body, reduce_body) = (region(emit)?, region(emit)?);
    let partial =
        Scatter::build(&[empty], piece_indices?, &[piece_updates?], batched, scatter_body);
    let partial = emit.value(partial)?;
    let total = emit.value(Reduce::build(&[partial], &[identity], &[0], reduce_body))?;
    let mut result = combine(emit, &body, [input, total])?;
    if even < count {
        let [indices, updates] = [indices, updates].map(|value| emit.narrow(value, 0, even..count));
        let body = region(emit)?;
        result = emit.value(Scatter::build(&[result], indices?, &[updates?], old, body))?;
    }
    Ok(Some(vec![result]))
}

fn combine(
    emit: &mut Replacer<'_>,
    op: &OpState,
    pair: [ValueId; 2],
) -> Result<ValueId, Diagnostic> {
    let ty = emit.builder.ty(pair[0]).clone();
    emit.value(op.clone().operands(pair).result_types([ty]))
}
