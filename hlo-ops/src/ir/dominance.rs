use rustc_hash::{FxHashMap, FxHashSet};

use super::{Block, BlockId, Region};

/// Which blocks of a region lie on every path from its entry to another.
///
/// ```
/// use hlo_ops::ir::Dominance;
///
/// let text = "func.func @f(%c: i1) {
///     cf.cond_br %c, ^left, ^join
/// ^left:
///     cf.br ^join
/// ^join:
///     return
/// }";
/// let module = hlo_ops::text::parse("f.mlir", text)?;
/// let body = module.symbols().get("f").unwrap().regions().next().unwrap();
/// let blocks: Vec<_> = body.blocks().map(|block| block.id()).collect();
/// let dominance = Dominance::new(body);
/// assert!(dominance.dominates(blocks[0], blocks[2]) && !dominance.dominates(blocks[1], blocks[2]));
/// assert_eq!(dominance.immediate_dominator(blocks[2]), Some(blocks[0]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dominance {
    /// The blocks that can be reached, in reverse postorder.
    blocks: Vec<BlockId>,
    positions: FxHashMap<BlockId, usize>,
    /// The position of each block's immediate dominator, which is less than its own; the entry has 0.
    parents: Vec<usize>,
}

/// The blocks that `root` reaches without leaving its region, but for those that were `seen` before.
pub(crate) fn reverse_postorder<'m>(
    root: Block<'m>,
    seen: &mut FxHashSet<BlockId>,
) -> Vec<Block<'m>> {
    // Each block is met twice: before its successors, and after them.
    let (mut pending, mut order) = (vec![(root, false)], Vec::new());
    while let Some((block, is_finished)) = pending.pop() {
        if is_finished {
            order.push(block);
        } else if block.region() == root.region() && seen.insert(block.id()) {
            pending.push((block, true));
            pending.extend(block.successors().map(|next| (next, false)));
        }
    }
    order.reverse();
    order
}

impl Dominance {
    /// Analyses `region` as it is now, by the method of Cooper, Harvey and Kennedy.
    pub fn new(region: Region<'_>) -> Self {
        let reached =
            region.entry().map(|entry| reverse_postorder(entry, &mut FxHashSet::default()));
        let order = reached.unwrap_or_default();
        let blocks: Vec<_> = order.iter().map(|block| block.id()).collect();
        let positions: FxHashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (from, block) in order.iter().enumerate() {
            let targets = block.successors().filter_map(|next| positions.get(&next.id()));
            targets.for_each(|&to: &usize| predecessors[to].push(from));
        }
        const UNSET: usize = usize::MAX;
        let mut parents =
            Vec::from_iter((0..blocks.len()).map(|at| if at == 0 { 0 } else { UNSET }));
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for block in 1..blocks.len() {
                let known = predecessors[block].iter().copied().filter(|&it| parents[it] != UNSET);
                let common = known.reduce(|mut a, mut b| {
                    while a != b {
                        if a > b { a = parents[a] } else { b = parents[b] }
                    }
                    a
                });
                let common = common.expect("the block that it was found from comes earlier");
                changed |= std::mem::replace(&mut parents[block], common) != common;
            }
        }
        Self { blocks, positions, parents }
    }

    /// Whether some path from the entry leads to `block`.
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.positions.contains_key(&block)
    }

    /// The nearest other block that dominates `block`; none for the entry and unreachable blocks.
    pub fn immediate_dominator(&self, block: BlockId) -> Option<BlockId> {
        let position = self.positions.get(&block).filter(|&&position| position > 0)?;
        Some(self.blocks[self.parents[*position]])
    }

    /// Whether every path from the entry to `block` goes through `dominator`, which may be itself.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let mut above = std::iter::successors(Some(block), |&it| self.immediate_dominator(it));
        !self.is_reachable(block) || above.any(|it| it == dominator)
    }

    /// The reachable blocks, each with its number of dominators and just before those it dominates.
    pub(crate) fn preorder(&self) -> Vec<(BlockId, usize)> {
        let mut children = vec![Vec::new(); self.blocks.len()];
        (1..self.blocks.len()).rev().for_each(|block| children[self.parents[block]].push(block));
        let (mut order, mut pending) =
            (Vec::new(), Vec::from_iter(self.blocks.first().map(|_| (0, 0))));
        while let Some((block, depth)) = pending.pop() {
            order.push((self.blocks[block], depth));
            pending.extend(children[block].iter().map(|&child| (child, depth + 1)));
        }
        order
    }
}
