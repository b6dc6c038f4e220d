//! Shardings. Annotations go, and what `shard_map` makes becomes a program that all partitions run.
//!
//! Outside a manual computation every partition holds whole tensors. On the way in it slices out
//! its own tile, and on the way out the tiles are gathered.

use std::iter::zip;

use hlo_ops::dialect::OpDef;
use hlo_ops::dialects::interpreter::RunParallel;
use hlo_ops::dialects::sdy::sharding::{Axis, DeviceMesh, Sharding};
use hlo_ops::dialects::sdy::{self, ManualComputation, Reduction};
use hlo_ops::dialects::stablehlo::{
    Add, AllGather, AllReduce, ChannelHandle, ComparisonDirection, Constant, CustomCall,
    DynamicSlice, Maximum, Minimum, PartitionId, Return, Rng, Select,
};
use hlo_ops::ir::{
    Attribute, DenseElements, ElementType, InsertPoint, Module, Op, OpId, OpState, TensorType,
    Type, ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Result;
use super::custom_calls::expect_counts;
use super::refine::narrow;
use super::tiling::{MAX_PARTITIONS, Tiling};
use crate::analysis::structure::{entry_blocks, op_ids};
use crate::edit::{Replacer, dims};
use crate::host::SHARDS;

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
    is_boundary(op) || op.has_trait(sdy::traits::ANNOTATION) || op.is::<sdy::Constant>()
}

/// How many partitions have to run the module together, each on the same arguments.
pub(crate) fn partition_count(module: &Module) -> Result<usize> {
    // The functions of a grid are given their partitions by the op that starts it.
    let grids = module.walk().filter_map(Op::cast::<RunParallel>);
    let started = FxHashSet::from_iter(grids.flat_map(|op| op.programs()).flatten());
    let is_own = |op: &Op<'_>| op.symbol_name().is_none_or(|name| !started.contains(name));
    let has_boundary = module.body().ops().filter(is_own).flat_map(Op::walk).any(is_boundary);
    if has_boundary || module.root().attribute(PARTITIONS).is_some() {
        device_count(module)
    } else {
        Ok(1)
    }
}

/// The number of devices that the module's manual computations are for.
fn device_count(module: &Module) -> Result<usize> {
    let stated = |name| usize::try_from(module.root().attribute(name)?.as_i64()?).ok();
    let count = stated(PARTITIONS).or_else(|| {
        let meshes = module.body().ops().filter_map(Op::cast::<sdy::Mesh>);
        let sizes = meshes.filter_map(|op| Some(DeviceMesh::of(op.mesh()).ok()?.devices()));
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
pub(super) fn hand_sharding_on(emit: &mut Replacer<'_>) -> Result<()> {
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
        number_shards(module, id)?;
        let body = entry_blocks(module.op(id))[0];
        let parameters = module.block(body).arguments().ids().to_vec();
        let mut emit = Replacer::new(module, id);
        let op: ManualComputation = emit.view();
        let divisions = divisions(op, op.in_shardings())?;
        for ((parameter, whole), division) in zip(zip(parameters, emit.operands()), divisions) {
            let mut tile = self.slice(&mut emit, whole, &division.tiling)?;
            if let Some((parts, reduction)) = division.parts {
                tile = split(&mut emit, tile, &parts, reduction)?;
            }
            let (ty, module): (Type, _) =
                (emit.builder.ty(tile).clone(), emit.builder.module_mut());
            narrow(module, id, parameter, &ty)?;
            module.replace_all_uses(parameter, tile);
        }
        Ok(())
    }

    /// The values that replace the results of an op that [`handles`] accepts.
    pub fn replace(&mut self, emit: &mut Replacer<'_>) -> Result<Vec<ValueId>> {
        let op = emit.op();
        if let Some(manual) = op.cast::<ManualComputation>() {
            let divisions = divisions(manual, manual.out_shardings())?;
            let (id, tiles) = (op.id(), manual.body().yielded().ids().to_vec());
            let (body, module) = (entry_blocks(op)[0], emit.builder.module_mut());
            let mut ops = op_ids(module, body);
            ops.pop();
            ops.into_iter().for_each(|op| module.move_op(op, InsertPoint::Before(id)));
            let join = |(mut tile, division): (_, Division)| {
                if let Some((parts, reduction)) = division.parts {
                    tile = combine(emit, tile, &parts, reduction)?;
                }
                self.gather(emit, tile, division.tiling)
            };
            return zip(tiles, divisions).map(join).collect();
        }
        if let Some(constant) = op.cast::<sdy::Constant>() {
            let constant = Constant::build(constant.value().clone());
            return Ok(vec![emit.value(constant)?]);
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

    fn slice(&self, emit: &mut Replacer<'_>, whole: ValueId, tiling: &Tiling) -> Result<ValueId> {
        if let Some((_, tile)) = self.tiles.get(&whole).filter(|(known, _)| known == tiling) {
            return Ok(*tile);
        }
        let Some(mut shape) = shape_to_change(emit, whole, tiling)? else { return Ok(whole) };
        let mut starts = Vec::new();
        for (dimension, (size, &count)) in zip(&mut shape, &tiling.counts).enumerate() {
            if !size.is_multiple_of(count) {
                let fault =
                    format!("cannot share a dimension of size {size} among {count} partitions");
                return Err(emit.op().error(fault));
            }
            *size /= count;
            let offsets = tiling.coordinates(dimension).into_iter().map(|tile| tile * *size);
            starts.push(own_entry(emit, offsets.collect())?);
        }
        emit.value(DynamicSlice::build(whole, &starts, &dims(shape)))
    }

    fn gather(
        &mut self,
        emit: &mut Replacer<'_>,
        tile: ValueId,
        tiling: Tiling,
    ) -> Result<ValueId> {
        let Some(mut shape) = shape_to_change(emit, tile, &tiling)? else { return Ok(tile) };
        let mut whole = tile;
        for (dimension, &count) in tiling.counts.iter().enumerate().filter(|(_, n)| **n > 1) {
            shape[dimension] = shape[dimension].saturating_mul(count);
            if shape.contains(&0) {
                whole = emit.reshape(whole, &shape)?;
                continue;
            }
            let gather = collective(AllGather::def(), &tiling, dimension)?
                .operands([whole])
                .attribute("all_gather_dim", dimension as i64);
            whole = emit.typed(gather, &shape, emit.element(tile))?;
            self.gathers.push(whole);
        }
        self.tiles.insert(whole, (tiling, tile));
        Ok(whole)
    }
}

/// How one value crosses the boundary of a manual computation.
struct Division {
    tiling: Tiling,
    /// For an unreduced value, a tiling of one dimension whose groups hold its parts.
    parts: Option<(Tiling, Reduction)>,
}

/// Tells each `rng` in a manual computation which partitions work on the same shard, so that those
/// draw alike and the others apart.
fn number_shards(module: &mut Module, id: OpId) -> Result<()> {
    let op: ManualComputation = module.op(id).cast().expect("only those are entered");
    let draws = Vec::from_iter(op.walk().filter(|op| op.is::<Rng>()).map(Op::id));
    let shards = || {
        let mut shardings = [op.in_shardings(), op.out_shardings()].into_iter();
        let sharding = shardings.find_map(|list| Sharding::list(list).ok()?.pop())?;
        let mesh = sharding.mesh(&module.symbols()).ok()?;
        let manual = mesh.locate_all(&Axis::manual(op.manual_axes()).ok()?).ok()?;
        Tiling::of_shardy(&mesh, &[manual])
    };
    let Some(tiling) = draws.first().and_then(|_| shards()) else { return Ok(()) };
    for draw in draws {
        let mut shards = dims(tiling.coordinates(0));
        if let Some(Attribute::Dims(outer)) = module.op(draw).attribute(SHARDS) {
            let count = tiling.counts[0] as i64;
            zip(&mut shards, outer.iter())
                .for_each(|(own, outer)| *own = outer.wrapping_mul(count).wrapping_add(*own));
        }
        module.set_attribute(draw, SHARDS, Attribute::Dims(shards.into()))?;
    }
    Ok(())
}

/// What `shardings` say about the manual axes of a verified op.
fn divisions(op: ManualComputation<'_>, shardings: &Attribute) -> Result<Vec<Division>> {
    let symbols = op.module().symbols();
    let divide = |sharding: Sharding| {
        let mesh = sharding.mesh(&symbols)?;
        let manual = Axis::manual(op.manual_axes())?;
        let manual = Vec::from_iter(manual.iter().filter_map(|axis| mesh.locate(axis).ok()));
        let tiling = |dimensions: &[Vec<Axis>]| {
            let spans = dimensions.iter().map(|axes| {
                Ok(Vec::from_iter(
                    mesh.locate_all(axes)?.into_iter().filter(|it| it.is_within(&manual)),
                ))
            });
            Tiling::of_shardy(&mesh, &spans.collect::<std::result::Result<Vec<_>, String>>()?)
                .ok_or_else(|| format!("its mesh has more than {MAX_PARTITIONS} devices"))
        };
        let parts = Some(tiling(std::slice::from_ref(&sharding.unreduced))?);
        let parts = parts.filter(|parts| parts.counts != [1]).map(|it| (it, sharding.reduction));
        Ok(Division { tiling: tiling(&sharding.dimensions)?, parts })
    };
    Sharding::list(shardings)
        .and_then(|shardings| shardings.into_iter().map(divide).collect())
        .map_err(|fault: String| op.error(format_args!("cannot run: {fault}")))
}

/// This partition's entry of a table with one for each.
fn own_entry(emit: &mut Replacer<'_>, entries: Vec<usize>) -> Result<ValueId> {
    let id_type = Type::tensor(&[], ElementType::U32);
    let partition = emit.value(OpState::new(PartitionId::def()).result_types([id_type]))?;
    let entries = emit.value(Constant::build(table(&[entries.len()], entries.into_iter())?))?;
    let own = emit.value(DynamicSlice::build(entries, &[partition], &[1]))?;
    emit.reshape(own, &[])
}

/// A collective of the kind `def` among the partitions that differ only along `dimension`.
fn collective(def: &'static OpDef, tiling: &Tiling, dimension: usize) -> Result<OpState> {
    let count = tiling.counts[dimension];
    let groups = table(&[tiling.partitions.len() / count, count], tiling.groups(dimension))?;
    Ok(OpState::new(def)
        .attribute("replica_groups", groups)
        .attribute("channel_handle", ChannelHandle::new(1, 1))
        .attribute("use_global_device_ids", Attribute::Unit))
}

/// This partition's part of an unreduced `value`. Of a sum, the first partition holds all.
fn split(
    emit: &mut Replacer<'_>,
    value: ValueId,
    parts: &Tiling,
    by: Reduction,
) -> Result<ValueId> {
    check_partitions(emit.op(), parts)?;
    if by != Reduction::Sum {
        return Ok(value);
    }
    let coordinate = own_entry(emit, parts.coordinates(0))?;
    let first = emit.integer_like(coordinate, 0)?;
    let is_first = emit.compare(coordinate, ComparisonDirection::Eq, first)?;
    let nothing = emit.integer_like(value, 0)?;
    emit.apply(Select::def(), [is_first, value, nothing])
}

/// The value of which each partition holds a `part`.
fn combine(
    emit: &mut Replacer<'_>,
    part: ValueId,
    parts: &Tiling,
    by: Reduction,
) -> Result<ValueId> {
    check_partitions(emit.op(), parts)?;
    let def = match by {
        Reduction::Max => Maximum::def(),
        Reduction::Min => Minimum::def(),
        _ => Add::def(),
    };
    let (shape, element) = (emit.shape(part)?, emit.element(part));
    let scalar = Type::tensor(&[], element.clone());
    let body = emit.builder.region([scalar.clone(), scalar], |builder, pair| {
        let total = builder.value(OpState::new(def).operands(pair.iter().copied()))?;
        builder.insert(Return::build(&[total])).map(drop)
    })?;
    let reduce = collective(AllReduce::def(), parts, 0)?.operands([part]).regions([body]);
    emit.typed(reduce, &shape, element)
}

fn check_partitions(op: Op<'_>, tiling: &Tiling) -> Result<()> {
    let (needed, count) = (tiling.partitions.len(), device_count(op.module())?);
    if needed != count {
        return Err(op.error(format_args!("needs {needed} partitions, but the module has {count}")));
    }
    Ok(())
}

/// The shape of `value`, unless `tiling` leaves it whole.
fn shape_to_change(
    emit: &Replacer<'_>,
    value: ValueId,
    tiling: &Tiling,
) -> Result<Option<Vec<usize>>> {
    if tiling.counts.iter().all(|&count| count == 1) {
        return Ok(None);
    }
    let (shape, op) = (emit.shape(value)?, emit.op());
    check_partitions(op, tiling)?;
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
