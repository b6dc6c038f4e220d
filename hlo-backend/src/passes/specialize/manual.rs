//! Shardings. Annotations go, and what `shard_map` makes becomes a program that all partitions run.
//!
//! Outside a manual computation every partition holds whole tensors. On the way in it slices out
//! its own tile, and on the way out the tiles are gathered.

use std::iter::zip;

use hlo_ops::dialects::sdy::{self, ManualComputation};
use hlo_ops::dialects::stablehlo::{
    AllGather, ChannelHandle, Constant, CustomCall, DynamicSlice, PartitionId,
};
use hlo_ops::ir::{
    Attribute, DenseElements, ElementType, InsertPoint, Module, Op, OpId, OpState, TensorType,
    Type, ValueId,
};
use rustc_hash::FxHashMap;

use super::Result;
use super::custom_calls::expect_counts;
use super::refine::narrow;
use super::tiling::{self, MAX_PARTITIONS, Mesh, Tiling};
use crate::passes::decompose::{Emitter, dims};
use crate::passes::graph::{entry_blocks, op_ids};

/// The attribute of a module whose manual computations have become ordinary ops.
const PARTITIONS: &str = "hlo.partitions";
/// The custom calls around a manual computation in exports made without Shardy.
const TO_SHARD: &str = "SPMDFullToShardShape";
const TO_WHOLE: &str = "SPMDShardToFullShape";
const XLA_SHARDING: &str = "mhlo.sharding";

fn calls(op: Op<'_>, target: &str) -> bool {
    op.cast::<CustomCall>().is_some_and(|call| call.call_target_name() == target)
}

fn is_boundary(op: Op<'_>) -> bool {
    op.is::<ManualComputation>() || calls(op, TO_SHARD) || calls(op, TO_WHOLE)
}

pub(super) fn handles(op: Op<'_>) -> bool {
    is_boundary(op) || op.has_trait(sdy::traits::ANNOTATION)
}

/// How many partitions have to run the module together, each on the same arguments.
pub(crate) fn partition_count(module: &Module) -> Result<usize> {
    let stated = |name| usize::try_from(module.root().attribute(name)?.as_i64()?).ok();
    let count = stated(PARTITIONS).or_else(|| {
        module.walk().find(|&op| is_boundary(op))?;
        let meshes = module.body().ops().filter_map(Op::cast::<sdy::Mesh>);
        let sizes = meshes.filter_map(|op| Some(Mesh::read(tiling::opaque(op.mesh())?)?.devices()));
        sizes.chain(stated("mhlo.num_partitions")).max()
    });
    match count.unwrap_or(1).max(1) {
        count @ ..=MAX_PARTITIONS => Ok(count),
        count => Err(module
            .root()
            .error(format_args!("has {count} partitions, but at most {MAX_PARTITIONS} can run"))),
    }
}

/// Notes the partition count in the module, which will soon not show it otherwise.
pub(super) fn record_partitions(module: &mut Module) -> Result<()> {
    match partition_count(module)? {
        1 => Ok(()),
        count => module.set_attribute(module.root().id(), PARTITIONS, count as i64),
    }
}

/// Without Shardy, the annotation before a manual computation says how its operand is cut.
pub(super) fn hand_sharding_on(emit: &mut Emitter<'_>) -> Result<()> {
    let Some(sharding) = emit.op().attribute(XLA_SHARDING).cloned() else { return Ok(()) };
    let uses = emit.op().results().iter().flat_map(|result| result.uses());
    let users = uses.map(|it| it.user).filter(|&user| calls(user, TO_SHARD));
    for user in users.map(Op::id).collect::<Vec<_>>() {
        emit.builder.module_mut().set_attribute(user, XLA_SHARDING, sharding.clone())?;
    }
    Ok(())
}

/// The tensors that have been gathered, so that the next manual computation can take their tiles.
#[derive(Default)]
pub(super) struct Shards {
    tiles: FxHashMap<ValueId, (Tiling, ValueId)>,
    gathers: Vec<ValueId>,
}

impl Shards {
    /// Makes the body of a manual computation work on this partition's tiles of its operands.
    pub fn enter(&self, module: &mut Module, id: OpId) -> Result<()> {
        let body = entry_blocks(module.op(id))[0];
        let parameters = module.block(body).arguments().ids().to_vec();
        let mut emit = Emitter::new(module, id);
        let op: ManualComputation = emit.view();
        let tilings = tilings(op, op.in_shardings(), parameters.len())?;
        for ((parameter, whole), tiling) in zip(zip(parameters, emit.operands()), tilings) {
            let tile = self.slice(&mut emit, whole, &tiling)?;
            let (ty, module): (Type, _) =
                (emit.builder.ty(tile).clone(), emit.builder.module_mut());
            narrow(module, id, parameter, &ty)?;
            module.replace_all_uses(parameter, tile);
        }
        Ok(())
    }

    /// The values that replace the results of an op that [`handles`] accepts.
    pub fn replace(&mut self, emit: &mut Emitter<'_>) -> Result<Vec<ValueId>> {
        let op = emit.op();
        if let Some(manual) = op.cast::<ManualComputation>() {
            let tilings = tilings(manual, manual.out_shardings(), op.results().len())?;
            let (id, tiles) = (op.id(), manual.body().yielded().ids().to_vec());
            let (body, module) = (entry_blocks(op)[0], emit.builder.module_mut());
            let mut ops = op_ids(module, body);
            ops.pop();
            ops.into_iter().for_each(|op| module.move_op(op, InsertPoint::Before(id)));
            return zip(tiles, tilings).map(|(tile, it)| self.gather(emit, tile, it)).collect();
        }
        if !is_boundary(op) {
            return Ok(op.operands().ids()[..op.results().len()].to_vec());
        }
        expect_counts(emit, 1, 1)?;
        let (operand, sharding) = (emit.operands()[0], op.attribute(XLA_SHARDING));
        let rank = emit.shape(operand)?.len();
        let tiling = sharding.and_then(|sharding| Tiling::of_xla(sharding.as_str()?, rank));
        let tiling = tiling.ok_or_else(|| op.error("has no sharding that cuts it into tiles"))?;
        Ok(vec![match calls(op, TO_SHARD) {
            true => self.slice(emit, operand, &tiling)?,
            false => self.gather(emit, operand, tiling)?,
        }])
    }

    /// Collectives count as effects, so dead code elimination would keep these.
    pub fn drop_unused_gathers(self, module: &mut Module) {
        for gather in self.gathers.into_iter().rev() {
            let gather = module.value(gather);
            if let Some(op) = gather.defining_op().filter(|op| !op.is_used() && !op.is_erased()) {
                module.erase_op(op.id());
            }
        }
    }

    fn slice(&self, emit: &mut Emitter<'_>, whole: ValueId, tiling: &Tiling) -> Result<ValueId> {
        if let Some((_, tile)) = self.tiles.get(&whole).filter(|(known, _)| known == tiling) {
            return Ok(*tile);
        }
        let Some(mut shape) = shape_to_change(emit, whole, tiling)? else { return Ok(whole) };
        let id_type = Type::tensor(&[], ElementType::U32);
        let partition = emit.value(OpState::new(PartitionId::def()).result_types([id_type]))?;
        let mut starts = Vec::new();
        for (dimension, (size, &count)) in zip(&mut shape, &tiling.counts).enumerate() {
            if !size.is_multiple_of(count) {
                let fault =
                    format!("cannot share a dimension of size {size} among {count} partitions");
                return Err(emit.op().error(fault));
            }
            *size /= count;
            let offsets = tiling.coordinates(dimension).into_iter().map(|tile| tile * *size);
            let offsets =
                emit.value(Constant::build(table(&[tiling.partitions.len()], offsets)?))?;
            let own = emit.value(DynamicSlice::build(offsets, &[partition], &[1]))?;
            starts.push(emit.reshape(own, &[])?);
        }
        emit.value(DynamicSlice::build(whole, &starts, &dims(shape)))
    }

    fn gather(&mut self, emit: &mut Emitter<'_>, tile: ValueId, tiling: Tiling) -> Result<ValueId> {
        let Some(mut shape) = shape_to_change(emit, tile, &tiling)? else { return Ok(tile) };
        let mut whole = tile;
        for (dimension, &count) in tiling.counts.iter().enumerate().filter(|(_, n)| **n > 1) {
            shape[dimension] = shape[dimension].saturating_mul(count);
            if shape.contains(&0) {
                whole = emit.reshape(whole, &shape)?;
                continue;
            }
            let groups =
                table(&[tiling.partitions.len() / count, count], tiling.groups(dimension))?;
            let gather = OpState::new(AllGather::def())
                .operands([whole])
                .attribute("all_gather_dim", dimension as i64)
                .attribute("replica_groups", groups)
                .attribute("channel_handle", ChannelHandle::new(1, 1))
                .attribute("use_global_device_ids", Attribute::Unit);
            whole = emit.typed(gather, &shape, emit.element(tile))?;
            self.gathers.push(whole);
        }
        self.tiles.insert(whole, (tiling, tile));
        Ok(whole)
    }
}

/// The tilings of the `count` values that `shardings` describes.
fn tilings(op: ManualComputation<'_>, shardings: &Attribute, count: usize) -> Result<Vec<Tiling>> {
    let lists = tiling::list(op.manual_axes()).zip(tiling::list(shardings));
    let (manual, shardings) = lists
        .filter(|(_, shardings)| shardings.len() == count)
        .ok_or_else(|| op.error("needs its manual axes, and a sharding for each value"))?;
    let read = |text| {
        Tiling::of_shardy(text, &manual, op.module()).ok_or_else(|| {
            op.error(format_args!("has the sharding {text}, which is no tiling of a known mesh"))
                .with_note("`unreduced` axes and sub-axes are not supported")
        })
    };
    shardings.into_iter().map(read).collect()
}

/// The shape of `value`, unless `tiling` leaves it whole.
fn shape_to_change(
    emit: &Emitter<'_>,
    value: ValueId,
    tiling: &Tiling,
) -> Result<Option<Vec<usize>>> {
    if tiling.counts.iter().all(|&count| count == 1) {
        return Ok(None);
    }
    let (shape, op) = (emit.shape(value)?, emit.op());
    let (needed, count) = (tiling.partitions.len(), partition_count(op.module())?);
    if needed != count {
        return Err(op.error(format_args!("needs {needed} partitions, but the module has {count}")));
    }
    if shape.len() != tiling.counts.len() {
        let (rank, ty) = (tiling.counts.len(), emit.builder.ty(value));
        return Err(op.error(format_args!("has a sharding of {rank} dimensions for a {ty}")));
    }
    Ok(Some(shape))
}

fn table(shape: &[usize], numbers: impl Iterator<Item = usize>) -> Result<DenseElements> {
    let ty = TensorType::new(shape, ElementType::I64);
    DenseElements::from_integers(ty, numbers.map(|number| number as i128))
}
