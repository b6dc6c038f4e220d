//! Common subexpression elimination.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::ir::{BlockId, Diagnostic, Module, Op, OpId, Region, ValueId, ValueMap};
use crate::traits;

/// The ops in scope, by the hash of what they compute.
type Available = FxHashMap<u64, SmallVec<[OpId; 1]>>;

/// Replaces each op that has no effects by an earlier one that computes the same, then removes
/// unused ops.
///
/// # Errors
/// None today; every pass has this signature.
///
/// ```
/// let text = "func.func @f(%x: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
///     %a = stablehlo.abs %x : tensor<f32>
///     %b = stablehlo.abs %x : tensor<f32>
///     return %a, %b : tensor<f32>, tensor<f32>
/// }";
/// let mut module = hlo_ops::text::parse("f.mlir", text)?;
/// hlo_ops::rewrite::cse(&mut module)?;
/// assert!(module.to_string().contains("return %0, %0"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn cse(module: &mut Module) -> Result<(), Diagnostic> {
    visit_regions(module, module.root().id(), &mut Available::default());
    super::eliminate_dead_code(module)
}

fn visit_regions(module: &mut Module, op: OpId, outer: &mut Available) {
    let blocks: Vec<_> =
        module.op(op).regions().flat_map(Region::blocks).map(|block| block.id()).collect();
    let mut fresh = Available::default();
    let available =
        if module.op(op).has_trait(traits::ISOLATED_FROM_ABOVE) { &mut fresh } else { outer };
    blocks.into_iter().for_each(|block| visit_block(module, block, available));
}

fn visit_block(module: &mut Module, block: BlockId, available: &mut Available) {
    let mut added = Vec::new();
    for id in module.block(block).ops().map(Op::id).collect::<Vec<_>>() {
        visit_regions(module, id, available);
        let op = module.op(id);
        if op.results().is_empty() || op.has_trait(traits::BARRIER) || !op.is_pure() {
            continue;
        }
        let hash = hash(op);
        let candidates = available.entry(hash).or_default();
        match candidates
            .iter()
            .map(|&other| module.op(other))
            .find(|&other| are_equal(op, other, &mut ValueMap::new()))
        {
            Some(earlier) => {
                let results = earlier.results().ids().to_vec();
                module.replace_op(id, &results);
            }
            None => {
                candidates.push(id);
                added.push(hash);
            }
        }
    }
    for hash in added {
        available.entry(hash).or_default().pop();
    }
}

fn operands(op: Op<'_>, map: &ValueMap) -> SmallVec<[ValueId; 3]> {
    let mut operands: SmallVec<_> =
        op.operands().ids().iter().map(|&value| map.get(value)).collect();
    if op.has_trait(traits::COMMUTATIVE) {
        operands.sort_unstable();
    }
    operands
}

fn hash(op: Op<'_>) -> u64 {
    let first_type = op.results().types().next();
    FxBuildHasher.hash_one((op.kind(), operands(op, &ValueMap::new()), op.attributes(), first_type))
}

/// Whether `a` computes what `b` does, given that `map` takes the values in `a` to those in `b`.
fn are_equal(a: Op<'_>, b: Op<'_>, map: &mut ValueMap) -> bool {
    let equal = a.kind() == b.kind()
        && operands(a, map) == operands(b, &ValueMap::new())
        && a.attributes() == b.attributes()
        && a.results().types().eq(b.results().types())
        && a.regions().len() == b.regions().len()
        && a.regions().zip(b.regions()).all(|(a, b)| regions_are_equal(a, b, map));
    map.insert_all(a.results().ids(), b.results().ids());
    equal
}

fn regions_are_equal(a: Region<'_>, b: Region<'_>, map: &mut ValueMap) -> bool {
    map.insert_all(a.arguments().ids(), b.arguments().ids());
    a.blocks().len() <= 1
        && b.blocks().len() <= 1
        && a.arguments().types().eq(b.arguments().types())
        && a.ops().count() == b.ops().count()
        && a.ops().zip(b.ops()).all(|(a, b)| are_equal(a, b, map))
}
