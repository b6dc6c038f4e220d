//! How a kernel reaches a value: which elements, and how often.

use std::hash::BuildHasher;

use hlo_ops::dialects::stablehlo::{AnyOp, DotGeneral};
use hlo_ops::ir::Op;
use rustc_hash::FxBuildHasher;

use crate::analysis::index_map::IndexMap;
use crate::analysis::shape::{len_of, shape_of};
use crate::analysis::{self, Role};

/// Names a function from a kernel's position to a row-major position in a value.
///
/// Accesses with equal maps share one evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Map {
    /// The position of the output element.
    Identity,
    /// The number of the output's row, so that the value is computed outside the inner loops.
    Row,
    /// A hash of the indexing ops on the way.
    Other(u64),
}

/// One way in which a group would evaluate a value if its op were a member.
#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    pub group: usize,
    pub map: Map,
    /// How many elements are computed in one run of the kernel.
    pub evaluations: f64,
    /// When the output and the value are both cut into this many equal runs, each run of the output
    /// needs only the same run of the value.
    pub rows: usize,
    /// The number of ops between the value and the output.
    pub depth: usize,
}

impl Access {
    /// The access of a group to its own output.
    pub(super) fn output(group: usize, size: usize) -> Self {
        Self { group, map: Map::Identity, evaluations: size as f64, rows: size.max(1), depth: 0 }
    }

    /// An access in no known order; `tag` tells it from the group's others.
    pub(super) fn scattered(group: usize, tag: usize, evaluations: f64) -> Self {
        Self { group, map: Map::Other(tag as u64), evaluations, rows: 1, depth: 1 }
    }

    /// The access to operand `position` that this access to the result of `op` brings.
    pub(super) fn through(self, op: Op<'_>, role: Role, position: usize) -> Self {
        let (operand, result) = (op.operands().at(position), op.results().at(0));
        let depth = self.depth + 1;
        let keeps_order = matches!(role, Role::Elementwise { .. })
            || matches!(op.cast(), Some(AnyOp::Reshape(_)));
        if keeps_order && len_of(operand) == len_of(result) {
            return Self { depth, ..self };
        }
        let indexing = (op.kind(), op.attributes(), shape_of(operand), shape_of(result));
        let offsets = &op.operands().ids()[1..];
        Self {
            group: self.group,
            map: Map::Other(FxBuildHasher.hash_one((self.map, indexing, offsets, position))),
            evaluations: self.evaluations * reads_per_element(op, position),
            rows: gcd(self.rows, kept_rows(op, position)),
            depth,
        }
    }
}

/// How many elements of operand `position` go into one element of the result, on average.
pub(super) fn reads_per_element(op: Op<'_>, position: usize) -> f64 {
    let operand = op.operands().at(position);
    let ratio = len_of(operand) as f64 / len_of(op.results().at(0)).max(1) as f64;
    match op.cast() {
        Some(AnyOp::Reduce(_) | AnyOp::Concatenate(_)) => ratio,
        // Each index serves a whole slice, and is computed outside the loops over it.
        Some(AnyOp::Gather(_)) if position == 1 => ratio,
        _ => analysis::steps(op),
    }
}

/// The number of elements in the leading dimensions that `op` carries over from an operand as is.
pub(super) fn kept_rows(op: Op<'_>, position: usize) -> usize {
    // The factors of a product are read again for each row or column, so its rows are not followed.
    let map = IndexMap::of(op, position).filter(|_| !op.is::<DotGeneral>());
    map.map_or(1, |map| map.kept_rows())
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Merges the accesses that share an evaluation.
pub(super) fn merge(accesses: &mut Vec<Access>) {
    accesses.sort_unstable_by_key(|access| (access.group, access.map));
    accesses.dedup_by(|next, kept| {
        let same = (next.group, next.map) == (kept.group, kept.map);
        if same {
            kept.depth = kept.depth.max(next.depth);
            kept.rows = gcd(kept.rows, next.rows);
        }
        same
    });
}
