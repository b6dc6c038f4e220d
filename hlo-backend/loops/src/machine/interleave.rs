//! Chooses how many lanes a lane loop's vectors have, and how many vectors are interleaved.

use rustc_hash::FxHashSet;

use super::emitter::Emitter;
use super::register::Class;
use crate::ir::{Lanes, Program, Statement, Type, Value, walk};

/// The most vectors that are interleaved. An inner loop carries a chain of dependencies in each
/// part, and it takes eight chains to fill two units with a latency of four cycles.
pub(crate) const MAX_PARTS: usize = 8;
/// Without an inner loop the processor overlaps iterations itself, so fewer parts do.
const MAX_STRAIGHT_PARTS: usize = 4;
/// The processor overlaps many iterations of a body up to this size, so it is not worth spilling a mask.
const MAX_SHORT_BODY: usize = 40;
/// Interleaving beyond this many instructions would overflow the cache of decoded ones.
const MAX_BODY: usize = 1000;
/// Rare branches stay out of that cache, and only take time to compile.
const MAX_RARE_BODY: usize = 1000;
/// The 32-bit lanes of the narrowest vector.
const MIN_LANES: usize = 4;

pub(crate) struct Interleaving {
    /// In each part.
    pub lanes: usize,
    /// `I32` or `I64`.
    pub widest: Type,
    pub parts: usize,
}

impl Interleaving {
    pub fn choose(emitter: impl Emitter, program: &Program, it: &Lanes) -> Self {
        let survey = Survey::new(program, it);
        let count = program.constant(it.count).map(|count| count as usize);
        let widest = if survey.is_wide { Type::I64 } else { Type::I32 };
        let most_lanes = emitter.vector_bytes() * 8 / widest.bits() as usize;
        let lanes = count
            .map_or(most_lanes, |count| count.max(MIN_LANES).min(most_lanes).next_power_of_two());
        let registers =
            [Class::Vector, Class::Mask].map(|it| emitter.allocatable(it).count_ones() as usize);
        let parts = survey.parts(registers, count.map(|count| count.div_ceil(lanes)));
        Interleaving { lanes, widest, parts }
    }
}

/// What decides a lane loop's width and interleaving.
struct Survey {
    is_wide: bool,
    has_loop: bool,
    /// The varying operations, and roughly how many of their values are live at once.
    size: usize,
    pressure: usize,
    /// How many of those are booleans.
    booleans: usize,
    /// Those in rare branches, which `size` leaves out.
    rare_size: usize,
}

impl Survey {
    fn new(program: &Program, it: &Lanes) -> Self {
        let mut statements = Vec::new();
        walk(&it.body, &mut |statement| statements.push(statement));
        let mut rare = FxHashSet::default();
        for statement in &statements {
            if let Statement::If(it) = statement
                && it.is_rare
            {
                walk(&it.branches[0], &mut |inner| inner.for_each_result(|it| _ = rare.insert(it)));
            }
        }
        let has_loop = statements.iter().any(|it| matches!(it, Statement::Loop(_)));
        let mut survey =
            Survey { is_wide: false, has_loop, size: 0, rare_size: 0, pressure: 1, booleans: 0 };
        let mut live = FxHashSet::<Value>::default();
        let is_own = |value: Value| program[value].varying && program.unsplat(value) == value;
        let is_wide = |value: Value| program[value].varying && program[value].ty.bits() == 64;
        for reduction in &it.reductions {
            survey.is_wide |= is_wide(reduction.value);
            live.insert(reduction.value);
        }
        let mut carried = it.reductions.len();
        for statement in statements.into_iter().rev() {
            statement.for_each_result(|result| {
                survey.is_wide |= is_wide(result);
                let size =
                    if rare.contains(&result) { &mut survey.rare_size } else { &mut survey.size };
                *size += usize::from(is_own(result));
                live.remove(&result);
            });
            statement.for_each_operand(program, |operand| survey.is_wide |= is_wide(operand));
            match statement {
                Statement::Define(_) | Statement::Store(_) => {}
                Statement::Loop(inner) => {
                    carried = carried.max(inner.carried.len());
                    continue;
                }
                _ => continue,
            }
            statement.for_each_operand(program, |it| live.extend(is_own(it).then_some(it)));
            survey.pressure = survey.pressure.max(live.len());
            if survey.size <= MAX_SHORT_BODY {
                let booleans = live.iter().filter(|&&it| program[it].ty == Type::Bool).count();
                survey.booleans = survey.booleans.max(booleans);
            }
        }
        survey.pressure = survey.pressure.max(carried + 1);
        survey
    }

    /// How many vectors to interleave, of so many in all.
    fn parts(&self, [registers, masks]: [usize; 2], vectors: Option<usize>) -> usize {
        let is_short = !self.has_loop && self.size <= MAX_SHORT_BODY;
        let fits = |parts: usize| {
            parts * self.pressure <= registers
                && (!is_short || masks == 0 || parts * self.booleans <= masks)
                && parts * self.size <= MAX_BODY
                && parts * self.rare_size <= MAX_RARE_BODY
        };
        let most = if self.has_loop { MAX_PARTS } else { MAX_STRAIGHT_PARTS };
        match vectors {
            Some(vectors) if vectors <= most && fits(vectors) => vectors.max(1),
            _ => [8, 4, 2].into_iter().find(|&it| it <= most && fits(it)).unwrap_or(1),
        }
    }
}
