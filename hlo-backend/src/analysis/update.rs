//! The ops that fill a buffer and then update it.

use hlo_loops::Builder;
use hlo_ops::dialects::fusion::Group;
use hlo_ops::dialects::stablehlo;
use hlo_ops::ir::{Op, Region, Value, ValueId, Values};
use rustc_hash::FxHashMap;

use super::kind::{OpClass, commutative_operation};
use super::shape::{element_of, len_of, shape_of};
use super::structure::{computations, is_indexed_update};
use super::tiny::is_tiny;
use super::window::Window;
use crate::scalar::{Element, Scalar};

/// A window over fewer elements costs less than a pass that depends on its own results.
const MIN_CUMULATIVE_LEN: usize = 5;
/// The same for a body of several ops, whose rounding depends more on the order of its steps.
const MIN_COMPOUND_CUMULATIVE_LEN: usize = 17;
/// A shorter window would be a masked vector, whose store the next update has to wait for.
const MIN_VECTOR_WINDOW: usize = 4;

/// An op that updates its results in place.
#[derive(Clone, Copy)]
pub(crate) enum Update<'m> {
    Slice(Op<'m>),
    Scatter(stablehlo::Scatter<'m>),
    SelectAndScatter(stablehlo::SelectAndScatter<'m>),
    Cumulative(Cumulative<'m>),
}

/// A `reduce_window` whose windows are all the prefixes, or all the suffixes, along `dim`.
#[derive(Clone, Copy)]
pub(crate) struct Cumulative<'m> {
    pub op: stablehlo::ReduceWindow<'m>,
    pub dim: usize,
    pub is_reversed: bool,
}

impl<'m> Update<'m> {
    pub(crate) fn of(op: Op<'m>, kind: OpClass<'m>) -> Option<Self> {
        match kind {
            OpClass::DynamicUpdateSlice => Some(Update::Slice(op)),
            OpClass::Scatter(op) => Some(Update::Scatter(op)),
            OpClass::SelectAndScatter(op) => Some(Update::SelectAndScatter(op)),
            OpClass::ReduceWindow(op) => Self::cumulative(op),
            _ => None,
        }
    }

    fn cumulative(op: stablehlo::ReduceWindow<'m>) -> Option<Self> {
        let (input, windows) = (op.inputs().at(0), Window::of_reduction(op));
        let dim = windows.iter().position(|&window| window != Window::SINGLE)?;
        let size = shape_of(input)[dim];
        let is_reversed = windows[dim].padding.0 == 0;
        let padding = if is_reversed { (0, size as i64 - 1) } else { (size as i64 - 1, 0) };

        let is_compound = computations(op.body()).nth(1).is_some();
        let is_cumulative = size
            >= if is_compound { MIN_COMPOUND_CUMULATIVE_LEN } else { MIN_CUMULATIVE_LEN }
            && windows[dim] == Window { size, padding, ..Window::SINGLE }
            && windows[dim + 1..].iter().all(|&window| window == Window::SINGLE)
            && op.results().iter().map(element_of).eq(op.inputs().iter().map(element_of))
            && is_unmoved_by(op.body(), op.init_values());
        is_cumulative.then_some(Update::Cumulative(Cumulative { op, dim, is_reversed }))
    }

    /// The operand that result number `k` starts as.
    pub(crate) fn initial(self, k: usize) -> Option<Value<'m>> {
        match self {
            Update::Slice(op) => op.operands().get(0),
            Update::Scatter(op) => {
                op.inputs().get(k).filter(|&it| !is_promoted(it, op.results().at(k)))
            }
            Update::SelectAndScatter(_) | Update::Cumulative(_) => None,
        }
    }
}

/// Whether the windows of a scatter have too few neighbouring elements to be updated as vectors.
pub(crate) fn takes_single_elements(op: stablehlo::Scatter<'_>) -> bool {
    let (numbers, shape) = (op.scatter_dimension_numbers(), shape_of(op.inputs().at(0)));
    let is_spanned = |dim: &i64| {
        !numbers.inserted_window_dims().contains(dim)
            && !numbers.input_batching_dims().contains(dim)
    };
    let windows = Vec::from_iter(numbers.update_window_dims().iter().zip((0..).filter(is_spanned)));
    let mut run = 1;
    for (dim, &size) in shape.iter().enumerate().rev() {
        let window = windows.iter().find(|(_, spanned)| *spanned == dim as i64);
        let extent = window.map_or(1, |&(&own, _)| shape_of(op.updates().at(0))[own as usize]);
        run *= extent;
        if extent < size {
            break;
        }
    }
    run < MIN_VECTOR_WINDOW
}

/// The operand that `result` starts as, if its op can update that in place.
fn updated_operand(result: Value<'_>) -> Option<Value<'_>> {
    let (op, k) = (result.defining_op()?, result.position());
    if let Some(group) = op.cast::<Group>() {
        let argument = updated_operand(group.body().yielded().at(k))?;
        return argument.defining_op().is_none().then(|| op.operands().at(argument.position()));
    }
    op.operands().get(k).filter(|_| is_indexed_update(op) || op.is::<stablehlo::While>())
}

/// The tensor from outside a `case` that some branch hands on as `result`, perhaps after updates.
pub(crate) fn updated_capture(result: Value<'_>) -> Option<Value<'_>> {
    /// Keeps the search short; a miss costs only a copy.
    const MAX_UPDATES: usize = 64;
    let case = result.defined_by::<stablehlo::Case>()?;
    case.regions().find_map(|branch| {
        let mut value = branch.yielded().at(result.position());
        for _ in 0..MAX_UPDATES {
            if value.block()?.region().id() != branch.id() {
                return Some(value).filter(|it| it.ty() == result.ty());
            }
            let reshaped = || Some(value.defined_by::<stablehlo::Reshape>()?.operand());
            value = updated_operand(value).or_else(reshaped).or_else(|| updated_capture(value))?;
        }
        None
    })
}

/// The tensors in memory that `op` would rather update than copy.
pub(crate) fn overwritten_by(op: Op<'_>) -> impl Iterator<Item = Value<'_>> {
    let results = op.results().iter().filter(|&result| !is_tiny(result));
    results.filter_map(|result| updated_operand(result).or_else(|| updated_capture(result)))
}

/// Whether `body` gives the same for the padding `inits` taken once as for it taken many times.
fn is_unmoved_by(body: Region, inits: Values) -> bool {
    let Some(constants): Option<Vec<_>> = inits.iter().map(Value::as_constant).collect() else {
        return false;
    };
    if let Some(operation) = commutative_operation(body) {
        return operation.is_unmoved_by(constants[0].raw_bytes());
    }
    let is_unmoved = || {
        // The builder folds constants.
        let mut b = Builder::new();
        let once = inits.iter().zip(constants);
        let once: Vec<_> =
            once.map(|(init, it)| element_of(init).constant(&mut b, it.raw_bytes())).collect();
        let twice = apply(&mut b, body, &once.repeat(2))?;
        let bits = |scalars| Scalar::flatten(scalars).into_iter().map(|it| b.as_constant(it));
        Some(bits(&once).eq(bits(&twice)))
    };
    is_unmoved() == Some(true)
}

/// The results of a `body` that only computes on its scalar arguments and on constants.
fn apply(b: &mut Builder, body: Region, arguments: &[Scalar]) -> Option<Vec<Scalar>> {
    let mut known: FxHashMap<ValueId, Scalar> =
        body.arguments().ids().iter().copied().zip(arguments.iter().copied()).collect();
    let get = |b: &mut Builder, known: &FxHashMap<_, _>, value: Value| match value.as_constant() {
        Some(constant) if constant.len() == 1 => {
            Some(Element::new(constant.element())?.constant(b, constant.raw_bytes()))
        }
        _ => known.get(&value.id()).copied(),
    };
    for op in computations(body) {
        let (kind, result) =
            (OpClass::checked(op)?, op.single_result().filter(|&it| len_of(it) == 1)?);
        let operands =
            op.operands().iter().map(|it| get(b, &known, it)).collect::<Option<Vec<_>>>()?;
        let value = match kind {
            OpClass::Constant(_) => continue,
            OpClass::Elementwise(operation) => operation.apply(b, &operands),
            OpClass::Reshape | OpClass::Broadcast => operands[0],
            _ => return None,
        };
        known.insert(result.id(), value);
    }
    body.yielded().iter().map(|it| get(b, &known, it)).collect()
}

fn is_promoted(input: Value, result: Value) -> bool {
    element_of(input) != element_of(result)
}
