//! Ops that combine or order elements with a region.

use hlo_ops::dialect::OpDef;
use hlo_ops::dialects::stablehlo::{
    Add, And, BroadcastInDim, Compare, ComparisonDirection, ComparisonType, Iota, Maximum, Minimum,
    Multiply, Or, Reduce, ReduceWindow, Select, SelectAndScatter, Sort, Xor,
};
use hlo_ops::ir::{DenseElements, ElementType, OpState, RegionId, TensorType, ValueId};

use super::contraction::padding;
use super::{Facts, Generator, data};
use crate::program::Fidelity;

/// A way to combine elements whose result depends on no order.
#[derive(Clone, Copy)]
pub(super) struct Combiner {
    op: &'static OpDef,
    /// A start that may be combined any number of times, unless every value is one.
    identity: Option<f64>,
    pub input: ValueId,
    pub facts: Facts,
}

/// A combiner for up to `terms` elements like those of `input`.
pub(super) fn combiner(this: &mut Generator, input: ValueId, terms: usize) -> Option<Combiner> {
    let element = this.element_of(input);
    let mut choices = vec![(Add::def(), Some(0.0)); 2];
    match element {
        ElementType::Integer(_) => choices.extend([
            (Multiply::def(), Some(1.0)),
            (Xor::def(), Some(0.0)),
            (And::def(), None),
            (Or::def(), None),
        ]),
        ElementType::Float(format) if format.bit_width() < 16 => choices.clear(),
        _ => {}
    }
    if !matches!(element, ElementType::Complex(_)) {
        choices.extend([(Maximum::def(), None), (Minimum::def(), None)]);
    }
    let (op, identity) = this.choose(&choices);
    // XLA takes every start for an identity, and leaves it out beside a single element.
    (!this.for_xla || identity.is_some() || terms > 1).then_some(())?;
    if op != Add::def() {
        return Some(Combiner {
            op,
            identity,
            input,
            facts: this.facts[&input].at_most(Fidelity::Identical),
        });
    }
    let input = this.tame(input, data::whole_number_limit(&element) / (terms + 1) as f64)?;
    let given = this.facts[&input].at_most(Fidelity::Equal);
    let facts = given.computed((terms + 1) as f64 * given.bound.max(data::SMALL), &element);
    (facts.fidelity > Fidelity::Rounded || data::format(&element).is_none()).then_some(Combiner {
        op,
        identity,
        input,
        facts,
    })
}

impl Combiner {
    fn start(&mut self, this: &mut Generator) -> Option<ValueId> {
        let element = this.element_of(self.input);
        let start = match self.identity {
            Some(identity) => this.scalar(identity, &element)?,
            None => this.input(&[], &element),
        };
        self.facts.bound = self.facts.bound.max(this.facts[&start].bound);
        Some(start)
    }
}

/// The region that combines one more element of each input with its accumulator.
pub(super) fn body(this: &mut Generator, combiners: &[Combiner]) -> Option<RegionId> {
    let scalars: Vec<_> = combiners.iter().map(|it| this.scalar_parameter(it.input)).collect();
    this.region(&[scalars.clone(), scalars].concat(), |this, arguments| {
        let combine = |(at, combiner): (usize, &Combiner)| {
            let mut pair = [arguments[at], arguments[at + combiners.len()]];
            this.random.shuffle(&mut pair);
            this.helper(OpState::new(combiner.op).operands(pair), combiner.facts)
        };
        combiners.iter().enumerate().map(combine).collect()
    })
}

/// The parts of a reduction of tensors of one shape.
pub(super) struct Reduction {
    pub inputs: Vec<ValueId>,
    pub starts: Vec<ValueId>,
    pub body: RegionId,
    pub facts: Vec<Facts>,
}

/// A reduction of `first` and perhaps of another tensor.
fn reduction(this: &mut Generator, first: ValueId, terms: usize) -> Option<Reduction> {
    let mut combiners = vec![combiner(this, first, terms)?];
    if this.random.usize(..5) == 0 {
        let element = this.any_element();
        let second = this.fit(&this.shape(first), &element, Fidelity::Equal)?;
        combiners.push(combiner(this, second, terms)?);
    }
    assemble(this, combiners)
}

pub(super) fn assemble(this: &mut Generator, mut combiners: Vec<Combiner>) -> Option<Reduction> {
    Some(Reduction {
        starts: combiners.iter_mut().map(|it| it.start(this)).collect::<Option<_>>()?,
        inputs: combiners.iter().map(|it| it.input).collect(),
        facts: combiners.iter().map(|it| it.facts).collect(),
        body: body(this, &combiners)?,
    })
}

pub(super) fn reduce(this: &mut Generator) -> Option<()> {
    let input = this.pick_plain(Fidelity::Equal)?;
    let shape = this.shape(input);
    let mut dimensions = this.subset(shape.len());
    this.random.shuffle(&mut dimensions);
    if let ([dimension], 0) = (&dimensions[..], this.random.usize(..4)) {
        return arg_max(this, input, *dimension);
    }
    let terms = dimensions.iter().map(|&dim| shape[dim as usize]).product();
    let Reduction { inputs, starts, body, facts } = reduction(this, input, terms)?;
    this.emit(Reduce::build(&inputs, &starts, &dimensions, body), &facts).map(drop)
}

/// A statistic of each row or column, at the size of what it came from, as in a softmax.
pub(super) fn reduce_and_spread(this: &mut Generator) -> Option<()> {
    let input = this.pick_plain(Fidelity::Equal)?;
    let shape = this.shape(input);
    let (last, any) = (shape.len().checked_sub(1)?, this.random.usize(..shape.len()));
    let dim = this.choose(&[last, any]);
    let Reduction { inputs, starts, body, facts } = reduction(this, input, shape[dim])?;
    let reduced = this.emit(Reduce::build(&inputs, &starts, &[dim as i64], body), &facts)?[0];
    this.scope.push(input);
    let kept: Vec<i64> = (0..shape.len() as i64).filter(|&at| at != dim as i64).collect();
    this.emit(BroadcastInDim::build(reduced, &kept).result_shape(&shape), &facts).map(drop)
}

/// The first largest element and its index, with NaN as the largest of all, as JAX finds them.
fn arg_max(this: &mut Generator, input: ValueId, dimension: i64) -> Option<()> {
    use ComparisonDirection::{Eq, Gt, Lt, Ne};
    let (element, facts) = (this.element_of(input), this.facts[&input].at_most(Fidelity::Equal));
    let lowest = match element {
        ElementType::Float(format) if format.has_infinity() => f64::NEG_INFINITY,
        ElementType::I32 => i32::MIN.into(),
        _ => return None,
    };
    let indices = Iota::build(dimension).result_shape(&this.shape(input));
    let indices = this.helper(indices.result_element(ElementType::I32), facts)?;
    let starts = [this.scalar(lowest, &element)?, this.scalar(0.0, &ElementType::I32)?];
    let pair = [input, indices].map(|value| this.scalar_parameter(value));
    let body = this.region(&[pair.clone(), pair].concat(), |this, arguments| {
        let &[a, i, b, j] = arguments else { return None };
        let tests = [(a, b, Gt), (a, a, Ne), (a, b, Eq), (i, j, Lt)];
        let [larger, is_nan, equal, earlier] =
            tests.map(|(x, y, direction)| this.helper(Compare::build(x, y, direction), facts));
        let keeps_value = this.helper(Or::build(larger?, is_nan?), facts)?;
        let wins_tie = this.helper(And::build(equal?, earlier?), facts)?;
        let keeps_index = this.helper(Or::build(keeps_value, wins_tie), facts)?;
        let choices = [Select::build(keeps_value, a, b), Select::build(keeps_index, i, j)];
        choices.into_iter().map(|choice| this.helper(choice, facts)).collect()
    })?;
    this.emit(Reduce::build(&[input, indices], &starts, &[dimension], body), &[facts]).map(drop)
}

pub(super) fn reduce_window(this: &mut Generator) -> Option<()> {
    let input = this.pick_plain(Fidelity::Equal)?;
    let shape = this.shape(input);
    let rank = shape.len();
    let (mut window, mut edges) = (this.mostly(1, 2..4, rank), padding(this, rank)?);
    let is_cumulative = rank > 0 && this.random.usize(..3) == 0;
    if is_cumulative {
        let (dim, side) = (this.random.usize(..rank), this.random.usize(..2));
        let length = shape[dim].clamp(1, 80) as i128;
        window = (0..rank).map(|at| if at == dim { length as i64 } else { 1 }).collect();
        let amounts = (0..2 * rank).map(|at| if at == 2 * dim + side { length - 1 } else { 0 });
        edges = DenseElements::from_integers(edges.ty().clone(), amounts).ok()?;
    }
    let terms = window.iter().product::<i64>() as usize;
    (terms * shape.iter().product::<usize>() <= 20 * this.capacity).then_some(())?;
    let Reduction { inputs, starts, body, facts } = reduction(this, input, terms)?;
    let mut op = ReduceWindow::build(&inputs, &starts, &window, body).padding(edges);
    if !is_cumulative {
        op = (op.window_strides(&this.mostly(1, 1..4, rank)))
            .base_dilations(&this.mostly(1, 1..3, rank))
            .window_dilations(&this.mostly(1, 1..3, rank));
    }
    this.emit(op, &facts).map(drop)
}

/// A region that compares the first two of two elements of each input.
fn comparator(
    this: &mut Generator,
    inputs: &[ValueId],
    directions: [ComparisonDirection; 2],
) -> Option<RegionId> {
    let (facts, direction) = (this.facts[&inputs[0]], this.choose(&directions));
    let is_total = match this.element_of(inputs[0]) {
        ElementType::Integer(_) => false,
        ElementType::Float(_) if facts.fidelity == Fidelity::Bits => true,
        // Only what is not whole can have become NaN from finite inputs.
        ElementType::Float(format)
            if !this.specials && facts.bound.is_finite() && format.has_infinity() =>
        {
            false
        }
        _ => return None,
    };
    let twice = inputs.iter().flat_map(|&input| [0, 1].map(|_| this.scalar_parameter(input)));
    this.region(&twice.collect::<Vec<_>>(), |this, arguments| {
        let test = Compare::build(arguments[0], arguments[1], direction);
        this.insert(if is_total { test.compare_type(ComparisonType::Totalorder) } else { test })
    })
}

pub(super) fn sort(this: &mut Generator) -> Option<()> {
    let mut inputs = vec![this.pick_plain(Fidelity::Equal)?];
    let shape = this.shape(inputs[0]);
    for _ in 0..this.random.usize(..3) {
        let element = this.any_element();
        inputs.push(this.fit(&shape, &element, Fidelity::Rounded)?);
    }
    sort_by_first(this, &inputs)
}

pub(super) fn sort_by_first(this: &mut Generator, inputs: &[ValueId]) -> Option<()> {
    let comparator = comparator(this, inputs, [ComparisonDirection::Lt, ComparisonDirection::Gt])?;
    let dimension = this.random.i64(-1..this.shape(inputs[0]).len() as i64);
    let facts: Vec<Facts> = inputs.iter().map(|input| this.facts[input]).collect();
    this.emit(Sort::build(inputs, comparator).dimension(dimension).is_stable(true), &facts)
        .map(drop)
}

pub(super) fn select_and_scatter(this: &mut Generator) -> Option<()> {
    let operand = this.pick_plain(Fidelity::Equal)?;
    let (shape, element) = (this.shape(operand), this.element_of(operand));
    let [window, strides] = [2, 1].map(|usual| this.mostly(usual, 1..4, shape.len()));
    // XLA goes through a window in another order, and so breaks ties otherwise.
    (!this.for_xla || window.iter().filter(|&&size| size > 1).count() < 2).then_some(())?;
    // Less padding than a window holds leaves each an element to select.
    let edges: Vec<i64> =
        window.iter().flat_map(|&size| [0, 1].map(|_| this.random.i64(0..size))).collect();
    let count = |dim: usize| {
        (shape[dim] as i64 + edges[2 * dim] + edges[2 * dim + 1] - window[dim])
            .div_euclid(strides[dim])
            + 1
    };
    let counts: Vec<usize> = (0..shape.len()).map(|dim| count(dim).max(0) as usize).collect();
    let source = this.fit(&counts, &element, Fidelity::Equal)?;
    let mut combiner = combiner(this, source, window.iter().product::<i64>() as usize)?;
    let start = combiner.start(this)?;
    let select = comparator(this, &[operand], [ComparisonDirection::Ge, ComparisonDirection::Le])?;
    let ty = TensorType::new(&[shape.len(), 2], ElementType::I64);
    let edges = DenseElements::from_integers(ty, edges.into_iter().map(i128::from)).ok()?;
    let op =
        SelectAndScatter::build(operand, combiner.input, start, select, body(this, &[combiner])?);
    this.emit(
        op.window_dimensions(&window).window_strides(&strides).padding(edges),
        &[combiner.facts],
    )
    .map(drop)
}
