//! Turns a program for several devices into one for a single process.

mod emit;
mod inspect;
mod manual;
mod unreduced;

use hlo_ops::dialects::stablehlo::CollectivePermute;
use hlo_ops::ir::{Attribute, Diagnostic, Module, Op, OpId, Region, ValueId};
use rustc_hash::FxHashMap;

use self::emit::Emit;
use self::unreduced::Parts;
use super::annotation::Reader;
use super::calls;
use super::propagation::Shardings;

type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// A callback that each device makes with its own shards.
const PARTITIONED_CALLBACK: &str = "xla_ffi_partitioned_python_cpu_callback";
const CUSTOM_PARTITIONING: &str = "CustomSPMDPartitioning";

/// Inlines calls, since each may have other shardings.
pub(super) fn prepare(module: &mut Module) -> Result {
    manual::enclose_calls(module)?;
    hlo_ops::rewrite::inline(module)
}

struct Rewriter<'a> {
    reader: &'a mut Reader,
    shardings: &'a mut Shardings,
    replicas: usize,
    /// Those of each unreduced value, as far as they are known.
    parts: FxHashMap<ValueId, Parts>,
    idle: Option<Attribute>,
}

pub(super) fn run(
    module: &mut Module,
    main: OpId,
    reader: &mut Reader,
    shardings: &mut Shardings,
    replicas: usize,
) -> Result {
    inspect::run(module, shardings, reader.devices)?;
    if let Some(op) = module.walk().find(|&op| calls(op, CUSTOM_PARTITIONING)) {
        return Err(op.error(
            "is a function with `custom_partitioning`, whose body is not in the program: lower it \
             for one device, or put it inside a `shard_map`",
        ));
    }
    // The backend lowers nested manual computations for this many partitions.
    module.set_attribute(module.root().id(), "mhlo.num_partitions", reader.devices as i32)?;
    let mut rewriter =
        Rewriter { reader, shardings, replicas, parts: FxHashMap::default(), idle: None };
    let ops = outer_ops(module.root());
    rewriter.unstack_arguments(module, main)?;
    for op in ops {
        if !module.op(op).is_erased() {
            rewriter.rewrite(module, op)?;
        }
    }
    rewriter.stack_results(module, main)
}

/// The ops in `root` that are in no manual computation, in order.
fn outer_ops(root: Op<'_>) -> Vec<OpId> {
    let within = |op: Op<'_>| if manual::is_manual(op) { Vec::new() } else { outer_ops(op) };
    root.regions()
        .flat_map(Region::ops)
        .flat_map(|op| within(op).into_iter().chain([op.id()]))
        .collect()
}

impl Rewriter<'_> {
    fn rewrite(&mut self, module: &mut Module, id: OpId) -> Result {
        let op = module.op(id);
        if manual::is_manual(op) && self.replicas > 1 {
            Err(op.error("cannot run in a program that has replicas too"))
        } else if manual::is_manual(op) {
            self.outline(module, id)
        } else if calls(op, PARTITIONED_CALLBACK) {
            self.call_for_each_device(module, id)
        } else if permutes_nothing(op) {
            let operands = op.operands().ids().to_vec();
            module.replace_op(id, &operands);
            Ok(())
        } else {
            self.follow_parts(module, id)
        }
    }

    fn call_for_each_device(&self, module: &mut Module, id: OpId) -> Result {
        let operands = Vec::from_iter(
            module.op(id).operands().iter().map(|it| (it.id(), self.shardings.cuts(it))),
        );
        let (mut emit, mut results) = (Emit::before(module, id), Vec::new());
        for device in 0..self.reader.devices {
            let tiles = operands.iter().map(|(whole, cuts)| emit.tile(*whole, cuts, device));
            let tiles = tiles.collect::<Result<Vec<_>>>()?;
            results = emit.copy(id, &tiles)?;
        }
        module.replace_op(id, &results);
        Ok(())
    }
}

/// Whether each partition sends to itself, as in a `shard_map` over axes of size one. JAX makes no
/// manual computation of that, so the op would name partitions that do not run.
fn permutes_nothing(op: Op<'_>) -> bool {
    let permute = op.cast::<CollectivePermute>().filter(|it| it.channel_handle().is_some());
    permute.and_then(|it| it.source_target_pairs().integers()).is_some_and(|ids| {
        let ids = Vec::from_iter(ids);
        !ids.is_empty() && ids.chunks(2).all(|pair| pair.first() == pair.last())
    })
}
