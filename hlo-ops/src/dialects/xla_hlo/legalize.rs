//! Upgrading `xla_hlo` to StableHLO: by the patterns of `spec/patterns/xla_hlo.toml`, and in Rust.

use std::iter::zip;

use super::callee::{Functions, leaf_types, pack, unpack};
use super::{EveryOp, Gather, traits};
use crate::dialect::def::Attempt;
use crate::dialects::stablehlo::extent::{Extent, tensor_type};
use crate::dialects::stablehlo::{self, GatherDimensionNumbers};
use crate::ir::{Attribute, Builder, DenseElements, Diagnostic, Module, Op, OpId, Type};
use crate::rewrite::Rewriter;

mod patterns {
    hlo_macros::builtin_dialect!("patterns/xla_hlo");
}

pub(crate) fn run(module: &mut Module) -> Result<(), Diagnostic> {
    let ops: Vec<OpId> = module.walk().filter(|op| op.is::<EveryOp>()).map(Op::id).collect();
    if ops.is_empty() {
        return Ok(());
    }
    for &op in &ops {
        check_list_lengths(module.op(op))?;
        if module.op(op).has_trait(traits::BROADCASTING) {
            broadcast_operands(module, op)?;
        }
    }
    let functions = Functions::of(module);
    let rewriter = Rewriter::new().keep_unused().patterns(patterns::PATTERNS);
    rewriter
        .function("legalize_xla_hlo", |op, builder| upgrade(op, builder, &functions))
        .apply(module)?;
    match module.walk().find(|op| op.is::<EveryOp>()) {
        Some(op) => Err(op.error("has types or attributes that no StableHLO op fits")),
        None => Ok(()),
    }
}

/// A splat could claim any length, and no list of dimensions is long.
fn check_list_lengths(op: Op<'_>) -> Result<(), Diagnostic> {
    const MAX_LENGTH: usize = 1 << 16;
    let declared =
        op.def().filter(|_| !op.is::<super::Constant>()).map_or(&[][..], |def| def.attributes);
    declared.iter().try_for_each(|def| match op.attribute(def.name) {
        Some(Attribute::Elements(list)) if list.len() > MAX_LENGTH => {
            Err(op.error(format_args!("has {} items in `{}`", list.len(), def.name)))
        }
        _ => Ok(()),
    })
}

fn dims(list: &DenseElements) -> Vec<i64> {
    let items = list.integers().into_iter().flatten();
    items.map(|item| item.try_into().unwrap_or(i64::MAX)).collect()
}

/// Gives both operands the result's shape.
fn broadcast_operands(module: &mut Module, id: OpId) -> Result<(), Diagnostic> {
    let op = module.op(id);
    let rank_of = |ty: &Type| ty.dims().map_or(0, <[_]>::len) as i64;
    let (result, rank) = (op.results().at(0).id(), rank_of(op.results().at(0).ty()));
    if let Some(Attribute::Elements(positions)) = op.attribute("broadcast_dimensions")
        && op.operands().types().all(|ty| rank_of(ty) == rank)
        && ![Vec::new(), Vec::from_iter(0..rank)].contains(&dims(positions))
    {
        return Err(op.error(
            "has operands of equal rank, so `broadcast_dimensions` must be empty or the identity",
        ));
    }
    let placements = op.operands().types().map(|ty| match op.attribute("broadcast_dimensions") {
        _ if rank_of(ty) == 0 || rank_of(ty) == rank => Ok((0..rank_of(ty)).collect()),
        Some(Attribute::Elements(positions)) => Ok(dims(positions)),
        _ => Err(op.error(format_args!(
            "needs `broadcast_dimensions` to say how {ty} fills a result of rank {rank}"
        ))),
    });
    let placements: Vec<Vec<i64>> = placements.collect::<Result<_, _>>()?;
    let (operands, name) = (op.operands().ids().to_vec(), op.name().to_owned());
    let mut builder = Builder::before(module, id);
    let extent = Extent::fixed(tensor_type(&builder, result));
    let operands = zip(operands, placements)
        .map(|(operand, positions)| extent.broadcast(&mut builder, operand, &positions))
        .collect::<Result<Vec<_>, _>>()
        .map_err(|error| error.with_note(format!("while broadcasting an operand of `{name}`")))?;
    module.set_operands(id, &operands)
}

fn upgrade(id: OpId, builder: &mut Builder<'_>, functions: &Functions) -> Attempt {
    let op = builder.module().op(id);
    let operands = op.operands().ids().to_vec();
    let types: Vec<Type> = op.results().types().cloned().collect();
    let results = match op.cast::<EveryOp>() {
        Some(EveryOp::Conv(_)) => {
            return Err(op.error(
                "cannot be upgraded or run: it has no attributes to say which convolution it is",
            ));
        }
        Some(EveryOp::Gather(gather)) => {
            let gather = upgrade_gather(gather).result_types(types);
            builder.values(gather)
        }
        Some(EveryOp::While(repeat)) => {
            let carried = leaf_types(&types);
            let cond = functions.callee(op, repeat.cond(), &carried)?;
            let body = functions.callee(op, repeat.body(), &carried)?;
            let (cond, body) = (cond.region(builder)?, body.region(builder)?);
            let start = unpack(builder, &operands)?;
            let end = builder.values(stablehlo::While::build(&start, cond, body))?;
            pack(builder, &types, &mut end.into_iter())
        }
        Some(EveryOp::Reduce(reduce)) => {
            let given = leaf_types(op.operands().types());
            if given.len() != 2 * types.len() {
                return Err(op.error("needs an input and an initial value for each result"));
            }
            let scalars = [&given[types.len()..]; 2].concat();
            let computation = functions.callee(op, reduce.computation(), &scalars)?;
            let dimensions = dims(reduce.dimensions());
            let (operands, body) = (unpack(builder, &operands)?, computation.region(builder)?);
            let (inputs, initial) = operands.split_at(types.len());
            let reduce = stablehlo::Reduce::build(inputs, initial, &dimensions, body);
            builder.values(reduce.result_types(types))
        }
        _ => return Ok(None),
    };
    results.map(Some)
}

fn upgrade_gather(op: Gather<'_>) -> stablehlo::GatherBuilder {
    let numbers = GatherDimensionNumbers::new()
        .with_offset_dims(&dims(op.offset_dims()))
        .with_collapsed_slice_dims(&dims(op.collapsed_slice_dims()))
        .with_start_index_map(&dims(op.start_index_map()))
        .with_index_vector_dim(op.index_vector_dim());
    let (operand, indices) = (op.operand().id(), op.start_indices().id());
    stablehlo::Gather::build(operand, indices, numbers, &dims(op.slice_sizes()))
}
