//! The cost model: whether computing a value again is cheaper than keeping it in memory.
//!
//! Costs count instructions for each element.

use hlo_ops::ir::{Op, Value, ValueId};
use rustc_hash::FxHashMap;

use crate::analysis::Role;
use crate::analysis::contraction::is_large_contraction;
use crate::analysis::shape::len_of;

/// Reading an element that may have left the first-level cache.
const LOAD: f64 = 4.0;
/// Writing one, which also reads its cache line first.
const STORE: f64 = 8.0;
/// The bounds test and the selection of a `pad`, `concatenate` or `gather`.
const CHOICE: f64 = 3.0;
/// Starting one more kernel.
const LAUNCH: f64 = 2000.0;
/// No more work than this is ever copied, which bounds the size of the generated code.
const MAX_COPIED_WORK: f64 = 24.0;

/// What one element of a value costs, together with the producers that only it uses.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cost {
    work: f64,
    /// The buffers read, each weighted by its size relative to the value.
    loads: f64,
    /// Whether the value could be computed by the epilogue of a contraction.
    pub follows_contraction: bool,
}

impl Cost {
    const OF_A_BUFFER: Self = Self { work: 0.0, loads: 1.0, follows_contraction: false };

    /// Whether a kernel of its own costs less than computing `size` elements without vectors.
    pub(super) fn is_worth_vectors(self, size: usize) -> bool {
        size as f64 * (self.work - STORE) > LAUNCH
    }

    /// Whether `evaluations` of a value's `size` elements cost less than storing them once.
    pub(super) fn is_worth_repeating(self, size: usize, evaluations: f64) -> bool {
        let each = self.work + LOAD * self.loads;
        let stored = LAUNCH + size as f64 * (each + STORE) + evaluations * LOAD;
        self.work <= MAX_COPIED_WORK && !self.follows_contraction && evaluations * each < stored
    }
}

/// The costs of the values of one block.
#[derive(Default)]
pub(super) struct Costs(FxHashMap<ValueId, Cost>);

impl Costs {
    /// Adds the result of `op`, whose producers have been added.
    pub(super) fn add(&mut self, op: Op<'_>, role: Option<Role>) {
        let Some(result) = op.single_result() else { return };
        let work = match role {
            Some(Role::Index) => 0.0,
            Some(Role::Choice) => CHOICE,
            Some(Role::Elementwise { cost }) => cost.into(),
            _ if is_large_contraction(op) => {
                self.0.insert(result.id(), Cost { follows_contraction: true, ..Cost::OF_A_BUFFER });
                return;
            }
            _ => return,
        };
        let mut total = Cost { work, ..Cost::default() };
        for operand in op.operands().iter() {
            let is_private = operand.uses().len() == 1;
            let mut cost = self.of(operand);
            if !is_private && cost.work > 0.0 {
                cost = Cost::OF_A_BUFFER;
            }
            // What is broadcast stays in cache, and gets a decision of its own.
            let share = (len_of(operand) as f64 / len_of(result).max(1) as f64).min(1.0);
            total.work += cost.work * share;
            total.loads += cost.loads * share;
            total.follows_contraction |=
                cost.follows_contraction && is_private && len_of(operand) == len_of(result);
        }
        self.0.insert(result.id(), total);
    }

    pub(super) fn of(&self, value: Value<'_>) -> Cost {
        self.0.get(&value.id()).copied().unwrap_or(Cost::OF_A_BUFFER)
    }
}
