//! The other ways in which JAX writes a collective: over axes of a mesh, or as a pair of calls.

use hlo_ops::dialect::OpDef;
use hlo_ops::dialects::stablehlo::{
    self, AllGather, AllReduce, AllToAll, ChannelHandle, CollectivePermute, CustomCall,
    ReduceScatter,
};
use hlo_ops::ir::{Attribute, DenseElements, ElementType, Op, OpState, TensorType};

use super::{annotation, called_region, expect_counts};
use crate::edit::{Replacement, Replacer, Rule};

const GROUPS: &str = "replica_groups";
const CONFIG: &str = "async_collective_config";

pub(super) fn mesh_rule(op: Op<'_>) -> Option<Rule> {
    matches!(op.attribute(GROUPS)?, Attribute::Struct(_)).then_some(listed_groups)
}

/// Lists the ids in groups that are given as axes of a mesh, since a named mesh does not last.
fn listed_groups(emit: &mut Replacer<'_>) -> Replacement {
    let id = emit.op().id();
    let groups = stablehlo::replica_groups(emit.op())?;
    let ty = TensorType::new(&[groups.len(), groups[0].len()], ElementType::I64);
    let ids = DenseElements::from_integers(ty, groups.into_iter().flatten().map(|id| id as i128))?;
    emit.builder.module_mut().set_attribute(id, GROUPS, ids)?;
    emit.op().verify().map(|()| None)
}

/// A collective runs to its end where it starts, as on XLA:CPU.
pub(super) fn rule(target: &str) -> Option<Rule> {
    let stage = target.rsplit_once('-')?.1;
    collective(target)?;
    match stage {
        "start" => Some(start),
        "done" => Some(annotation),
        _ => None,
    }
}

/// The op behind a target such as `all-gather-start`.
fn collective(target: &str) -> Option<&'static OpDef> {
    Some(match target.rsplit_once('-')?.0 {
        "all-gather" => AllGather::def(),
        "all-reduce" => AllReduce::def(),
        "all-to-all" => AllToAll::def(),
        "collective-permute" => CollectivePermute::def(),
        "reduce-scatter" => ReduceScatter::def(),
        _ => return None,
    })
}

fn start(emit: &mut Replacer<'_>) -> Replacement {
    expect_counts(emit, 1, 1)?;
    let call: CustomCall = emit.view();
    let op = collective(call.call_target_name()).expect("the rule is chosen by the target");
    let state = OpState::new(op).operands(emit.operands());
    let state = configured(state.result_types(call.results().types().cloned()), call);
    let mut state = state.ok_or_else(|| {
        call.error(format_args!("needs the settings of its collective, as JSON in `{CONFIG}`"))
    })?;
    if !call.called_computations().is_empty() {
        state = state.regions([called_region(emit)?]);
    }
    emit.builder.values(state).map(Some)
}

/// `op` with the attributes that the call's settings stand for.
fn configured(mut op: OpState, call: CustomCall<'_>) -> Option<OpState> {
    let Attribute::Dictionary(entries) = call.attribute("mhlo.frontend_attributes")? else {
        return None;
    };
    // JSON of numbers, booleans and lists is an attribute, but for its colons.
    let text = entries.get(CONFIG)?.as_str()?.replace(':', "=");
    let Attribute::Dictionary(settings) = text.parse().ok()? else { return None };
    for (name, value) in settings.iter() {
        op = match (name, value) {
            ("tiled", _) | (_, Attribute::Bool(false)) => op,
            ("all_gather_dimension", _) => op.attribute("all_gather_dim", value.clone()),
            ("channel_id", _) => {
                op.attribute("channel_handle", ChannelHandle::new(value.as_i64()?, 1))
            }
            ("permutation", _) => op.attribute("source_target_pairs", matrix(value, 2)?),
            (GROUPS, _) => op.attribute(GROUPS, matrix(value, 0)?),
            (_, Attribute::Bool(true)) => op.attribute(name, Attribute::Unit),
            _ => op.attribute(name, value.clone()),
        };
    }
    Some(op)
}

/// Lists of ids as rows of at least `width`, with -1 to pad the short ones.
fn matrix(lists: &Attribute, width: usize) -> Option<DenseElements> {
    fn items(list: &Attribute) -> Option<&[Attribute]> {
        if let Attribute::Array(items) = list { Some(items) } else { None }
    }
    let rows = items(lists)?.iter().map(items).collect::<Option<Vec<_>>>()?;
    let width = rows.iter().map(|row| row.len()).fold(width, usize::max);
    let ids = rows.iter().flat_map(|row| (0..width).map(|at| row.get(at)));
    let ids = ids.map(|id| id.map_or(Some(-1), Attribute::as_i64).map(i128::from));
    let ty = TensorType::new(&[rows.len(), width], ElementType::I64);
    DenseElements::from_integers(ty, ids.collect::<Option<Vec<_>>>()?).ok()
}
