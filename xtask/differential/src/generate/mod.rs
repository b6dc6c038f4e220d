//! Valid random programs on which all correct runs agree.
//!
//! Rounding would let correct runs drift apart, so floats are mostly small whole numbers, whose sums
//! and products are exact in any order. Each value has [`Facts`] that say so, and one that has been
//! rounded is only moved about from then on. Only the programs of [`layers`] round freely.

mod by_spec;
mod contraction;
mod control;
mod data;
mod indexing;
mod layers;
mod numerics;
mod reduction;
mod state;
mod structure;
mod values;
mod wide;
mod xla;

use std::collections::HashMap;
use std::ops::Range;

use fastrand::Rng;
use hlo_ops::dialects::func;
use hlo_ops::ir::{
    BlockId, Builder, DenseElements, ElementType, FunctionType, InsertPoint, Module, OpState,
    ValueId,
};

pub use self::data::{constant, element};
use crate::program::{Fidelity, Program, THREADS};

/// Adds some ops, or gives up.
type Recipe = fn(&mut Generator) -> Option<()>;

/// The ops whose attributes and regions depend too much on each other to be guessed, with how often
/// each is tried.
const RECIPES: [(&str, usize, Recipe); 18] = [
    ("stablehlo.dot_general", 3, contraction::dot_general),
    ("stablehlo.convolution", 2, contraction::convolution),
    ("stablehlo.reduce", 3, reduction::reduce),
    ("stablehlo.broadcast_in_dim", 2, reduction::reduce_and_spread),
    ("stablehlo.reduce_window", 1, reduction::reduce_window),
    ("stablehlo.select_and_scatter", 1, reduction::select_and_scatter),
    ("stablehlo.sort", 1, reduction::sort),
    ("stablehlo.gather", 2, indexing::gather),
    ("stablehlo.scatter", 2, indexing::scatter),
    ("stablehlo.while", 2, control::while_loop),
    ("stablehlo.while", 2, state::machine),
    ("stablehlo.case", 1, control::case),
    ("stablehlo.if", 1, control::if_else),
    ("stablehlo.map", 1, control::map),
    ("stablehlo.tuple", 1, control::tuple),
    ("func.call", 1, control::call),
    ("stablehlo.fft", 1, numerics::fft),
    ("stablehlo.triangular_solve", 1, numerics::triangular_solve),
];

/// What is known about a value.
#[derive(Clone, Copy)]
struct Facts {
    fidelity: Fidelity,
    /// Its finite floats are whole numbers of at most this magnitude; infinite if they may be any.
    bound: f64,
}

struct Generator {
    random: Rng,
    module: Module,
    entry: BlockId,
    /// Where ops are added.
    block: BlockId,
    arguments: Vec<DenseElements>,
    /// The values that the next op may use, oldest first.
    scope: Vec<ValueId>,
    facts: HashMap<ValueId, Facts>,
    /// How many loops and branches are open.
    depth: usize,
    /// Most tensors of a program have one element type and a few sizes, so that they fit together.
    element: ElementType,
    sizes: Vec<usize>,
    /// The most elements that a tensor may have.
    capacity: usize,
    /// Whether floats may be NaN or infinite.
    specials: bool,
    /// Whether the program keeps to one element type and to exact ops, and so can grow long.
    is_uniform: bool,
    /// Whether ops go into another function, which cannot see the arguments.
    in_callee: bool,
    for_xla: bool,
}

pub fn program(seed: u64) -> Program {
    generate(seed, false)
}

/// A program that leans on none of the choices in which XLA differs from both engines.
pub fn program_for_xla(seed: u64) -> Program {
    generate(seed, true)
}

/// A program whose arithmetic rounds. Its long axes have lengths in `long`.
pub fn rounding_program(seed: u64, long: Range<usize>) -> Program {
    let mut this = Generator::new(seed, false);
    let results = layers::results(&mut this, long);
    let mut program = this.finish(&results);
    program.remove_unused().expect("it is valid");
    program
}

fn generate(seed: u64, for_xla: bool) -> Program {
    let mut this = Generator::new(seed, for_xla);
    let count = this.random.usize(1..if this.is_uniform { 30 } else { 12 });
    this.grow(count);
    if this.random.usize(..50) == 0 {
        wide::any(&mut this);
    }

    // Whatever nothing uses is returned, and some other values are too.
    let mut results = this.scope.clone();
    results.retain(|&id| !this.module.value(id).is_used() || this.random.usize(..12) == 0);
    results.push(this.pick(Fidelity::Rounded));
    this.finish(&results)
}

/// The ops that programs are made of.
#[cfg(test)]
pub fn op_names() -> impl Iterator<Item = &'static str> {
    by_spec::ops().map(|def| def.name()).chain(RECIPES.map(|(name, ..)| name))
}

impl Generator {
    fn new(seed: u64, for_xla: bool) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut module = Module::new();
        let body = module.create_region();
        let entry = module.create_block(body);
        let (sizes, capacity) = data::sizes(&mut random);
        Self {
            element: data::element(&mut random),
            specials: random.usize(..4) == 0,
            is_uniform: random.usize(..8) == 0,
            in_callee: false,
            for_xla,
            random,
            module,
            entry,
            block: entry,
            arguments: Vec::new(),
            scope: Vec::new(),
            facts: HashMap::new(),
            depth: 0,
            sizes,
            capacity,
        }
    }

    fn finish(mut self, results: &[ValueId]) -> Program {
        self.insert(func::Return::build(results)).expect("any values can be returned");
        let Self { mut module, mut random, entry, arguments, facts, .. } = self;
        let (unknown, body) = (FunctionType::new([], []).into(), module.block(entry).region().id());
        let function = module.create_op(func::Func::build("main", unknown, body));
        module.move_op(function.expect("it has its parts"), InsertPoint::Start(module.body().id()));
        let fidelity = facts.into_iter().map(|(value, facts)| (value, facts.fidelity)).collect();
        let mut program = Program { module, arguments, fidelity, threads: random.usize(THREADS) };
        program.update_signature();
        program
    }

    /// Tries `count` times to add an op.
    fn grow(&mut self, count: usize) {
        for _ in 0..count {
            if self.random.usize(..3) > 0 {
                by_spec::any_op(self);
                continue;
            }
            let tickets = RECIPES.iter().flat_map(|&(_, weight, recipe)| vec![recipe; weight]);
            let recipe = self.choose(&tickets.collect::<Vec<_>>());
            recipe(self);
        }
    }

    fn choose<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())].clone()
    }

    /// Adds an op whose results stay out of scope, unless its spec refuses it.
    fn insert(&mut self, op: impl Into<OpState>) -> Option<Vec<ValueId>> {
        Builder::new(&mut self.module, InsertPoint::End(self.block)).values(op).ok()
    }

    /// Adds an op with one result, of which `facts` hold.
    fn helper(&mut self, op: impl Into<OpState>, facts: Facts) -> Option<ValueId> {
        let value = self.insert(op)?[0];
        self.record(value, facts);
        Some(value)
    }

    /// Adds an op whose results later ops may use, unless they are too large.
    fn emit(&mut self, op: impl Into<OpState>, facts: &[Facts]) -> Option<Vec<ValueId>> {
        let results = self.insert(op)?;
        let is_too_large = |&value: &ValueId| !self.has_room_for(&self.shape(value));
        let op = self.module.value(*results.first()?).defining_op()?;
        if results.iter().any(is_too_large) || self.for_xla && xla::may_depart(op, self.specials) {
            self.module.erase_op(op.id());
            return None;
        }
        results.iter().zip(facts.iter().cycle()).for_each(|(&id, &facts)| self.record(id, facts));
        self.scope.extend(&results);
        Some(results)
    }

    fn has_room_for(&self, shape: &[usize]) -> bool {
        // The limit `elements` holds for empty tensors too.
        let extent = shape.iter().fold(1u32, |all, &size| all.saturating_mul(size.max(1) as u32));
        extent < u32::MAX && shape.iter().product::<usize>() <= self.capacity
    }

    fn record(&mut self, value: ValueId, facts: Facts) {
        let is_exact = data::format(&self.element_of(value)).is_none();
        let exact = Facts { fidelity: Fidelity::Bits, bound: f64::INFINITY };
        self.facts.insert(value, if is_exact { exact } else { facts });
    }

    fn shape(&self, value: ValueId) -> Vec<usize> {
        self.module.value(value).ty().static_shape().expect("shapes are static").to_vec()
    }

    fn element_of(&self, value: ValueId) -> ElementType {
        self.module.value(value).ty().element().expect("values are tensors").clone()
    }

    /// What holds for each element of any of `values`.
    fn join(&self, values: &[ValueId]) -> Facts {
        let floats = values.iter().filter(|&&id| data::format(&self.element_of(id)).is_some());
        let start = Facts { fidelity: Fidelity::Bits, bound: 0.0 };
        floats.map(|id| self.facts[id]).fold(start, |a, b| Facts {
            fidelity: a.fidelity.min(b.fidelity),
            bound: a.bound.max(b.bound),
        })
    }

    /// The numbers below `count` in any order.
    fn permutation(&mut self, count: usize) -> Vec<i64> {
        let mut order: Vec<i64> = (0..count as i64).collect();
        self.random.shuffle(&mut order);
        order
    }

    /// Some of the numbers below `count`, in order.
    fn subset(&mut self, count: usize) -> Vec<i64> {
        (0..count as i64).filter(|_| self.random.bool()).collect()
    }

    /// `count` numbers that are mostly `usual`, and else in `range`.
    fn mostly(&mut self, usual: i64, range: Range<i64>, count: usize) -> Vec<i64> {
        let mut one =
            || if self.random.usize(..3) > 0 { usual } else { self.random.i64(range.clone()) };
        (0..count).map(|_| one()).collect()
    }
}

impl Facts {
    const ROUNDED: Self = Self { fidelity: Fidelity::Rounded, bound: f64::INFINITY };

    fn at_most(self, fidelity: Fidelity) -> Self {
        Self { fidelity: self.fidelity.min(fidelity), ..self }
    }

    /// For the result of arithmetic on whole numbers that stays within `bound`.
    fn computed(self, bound: f64, element: &ElementType) -> Self {
        let is_exact = bound <= data::whole_number_limit(element);
        Self {
            bound,
            ..self.at_most(if is_exact { Fidelity::Identical } else { Fidelity::Rounded })
        }
    }
}

/// `sizes` at the `positions` that they have in another tensor.
fn placed(sizes: &[usize], positions: &[i64]) -> Vec<usize> {
    let mut shape = vec![0; sizes.len()];
    positions.iter().zip(sizes).for_each(|(&at, &size)| shape[at as usize] = size);
    shape
}
