//! Chooses the shape of the blocks.

use std::ops::Range;

use hlo_ops::dialects::stablehlo::DotGeneral;
use hlo_ops::ir::Module;
use rustc_hash::FxHashSet;

use super::chain::{Axis, Freedom, Labels};
use super::graph::{Graph, Node};
use crate::analysis::shape::{bytes_of, len_of};

/// What a block's largest tensor may take, so that it stays in a typical second-level cache.
///
/// This does not come from the `Target`. It sets the shapes of the products and reductions in the
/// loop, and shapes decide in which order a sum is taken. Results would depend on the caches.
const BLOCK_BYTES: usize = 1 << 20;
/// A tensor of no more than two blocks gains less from the cache than the loop costs.
pub(super) const MAX_UNCUT_BYTES: usize = 2 * BLOCK_BYTES;
/// The tensors between the products must be this much larger than what each block reads again.
const MIN_GAIN: usize = 4;
/// Fewer rows would not repay packing a product's other operand again.
const MIN_ROWS: usize = 64;

/// A box of indices, in equal blocks.
#[derive(Clone)]
pub(super) struct Tile {
    /// For each axis, the indices and how many of them a block has.
    pub ranges: Vec<Range<usize>>,
    pub steps: Vec<usize>,
    /// The axes that have a loop, outermost first.
    pub looped: Vec<usize>,
}

/// The labels of a tensor, and its bytes for one index along each of them.
type Footprint = (Labels, usize);

pub(super) struct Tiler<'a> {
    axes: &'a [Axis],
    largest: Footprint,
    /// The operands and results of the products.
    factors: Vec<Footprint>,
}

impl<'a> Tiler<'a> {
    pub fn new(module: &Module, axes: &'a [Axis], graphs: &[Graph]) -> Self {
        let footprint = |node: &Node| {
            let indices: usize =
                node.labels.iter().flatten().map(|&axis| axes[axis].length).product();
            (node.labels.clone(), bytes_of(module.value(node.value)) / indices)
        };
        let members = graphs.iter().flat_map(|graph| &graph.nodes).filter(|node| node.is_member);
        let largest = members.max_by_key(|node| {
            (len_of(module.value(node.value)), bytes_of(module.value(node.value)))
        });
        let (mut factors, mut seen) = (Vec::new(), FxHashSet::default());
        for Graph { nodes, .. } in graphs {
            for product in nodes
                .iter()
                .filter(|it| module.value(it.value).defined_by::<DotGeneral>().is_some())
            {
                let Some(operands) = &product.operands else { continue };
                let all = operands.iter().map(|&it| &nodes[it]).chain([product]);
                factors.extend(all.filter(|it| seen.insert((it.value, &it.labels))).map(footprint));
            }
        }
        Self { axes, largest: footprint(largest.expect("a chain has a first product")), factors }
    }

    pub fn whole(&self) -> Vec<Range<usize>> {
        self.axes.iter().map(|axis| 0..axis.length).collect()
    }

    /// Whether some product has a tensor without `axis`, which is then not a batch.
    pub fn is_repeating(&self, axis: usize) -> bool {
        self.factors.iter().any(|it| !it.0.contains(&Some(axis)))
    }

    /// Covers a box with one tile, or with two if no good step divides it.
    pub fn tiles(&self, ranges: &[Range<usize>]) -> Vec<Tile> {
        let mut steps = Vec::from_iter(ranges.iter().map(Range::len));
        let mut order = Vec::from_iter(
            (0..steps.len())
                .filter(|&it| steps[it] > 1 && self.axes[it].freedom == Freedom::Cuttable),
        );
        order.sort_by_key(|&axis| self.repeated_bytes(axis, &steps));
        let mut looped = Vec::new();
        for axis in order {
            let (bytes, repeated) =
                (block_bytes(&self.largest, &steps), self.repeated_bytes(axis, &steps));
            let least = if repeated == 0 { BLOCK_BYTES } else { MAX_UNCUT_BYTES };
            if bytes <= least || bytes / MIN_GAIN < repeated {
                break;
            }
            // A block grows with what it reads again, and so with the length but not with its square.
            let length = steps[axis];
            let fewest = if repeated > 0 && length > MIN_ROWS { MIN_ROWS } else { 1 };
            let most = (BLOCK_BYTES.max(repeated / 2) / (bytes / length)).max(fewest);
            let candidates = (most.div_ceil(2).max(fewest * 3 / 4)..=most).rev();
            steps[axis] =
                candidates.into_iter().find(|&step| length.is_multiple_of(step)).unwrap_or(most);
            looped.push(axis);
            if steps[axis] > 1 {
                break;
            }
        }
        let mut tiles = vec![Tile { ranges: ranges.to_vec(), steps, looped }];
        if let Some(&axis) = tiles[0].looped.last()
            && let rest @ 1.. = ranges[axis].len() % tiles[0].steps[axis]
        {
            let mut tail = tiles[0].clone();
            tiles[0].ranges[axis].end -= rest;
            (tail.ranges[axis].start, tail.steps[axis]) = (ranges[axis].end - rest, rest);
            tail.looped.pop();
            tiles.push(tail);
        }
        tiles
    }

    /// What every block along `axis` would read or write whole.
    fn repeated_bytes(&self, axis: usize, steps: &[usize]) -> usize {
        let repeated = self.factors.iter().filter(|it| !it.0.contains(&Some(axis)));
        repeated.map(|it| block_bytes(it, steps)).fold(0, usize::saturating_add)
    }
}

fn block_bytes((labels, bytes): &Footprint, steps: &[usize]) -> usize {
    labels.iter().flatten().fold(*bytes, |bytes, &axis| bytes * steps[axis])
}
