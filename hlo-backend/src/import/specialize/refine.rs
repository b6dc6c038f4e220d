//! The sweep: each op in turn gets the types that follow from its operands, or is replaced.

use std::iter::zip;

use hlo_ops::dialects::stablehlo::{self, AnyOp};
use hlo_ops::dialects::{func, sdy};
use hlo_ops::ir::{
    BlockId, Builder, FunctionType, Module, Op, OpId, TensorType, Type, Value, ValueId, ValueMap,
};

use super::{Result, custom_calls, dynamic, fold, manual};
use crate::analysis::shape::shape_of;
use crate::analysis::structure::{entry_blocks, op_ids};
use crate::edit::Replacer;

/// Whether `ty` leaves a size unknown.
pub(super) fn is_open(ty: &Type) -> bool {
    match ty {
        Type::Tuple(members) | Type::Future(members) => members.iter().any(is_open),
        _ => ty.as_tensor().is_some_and(|tensor| tensor.static_shape().is_none()),
    }
}

/// Whether `op` has a size that is unknown or given by an operand.
pub(super) fn is_unsettled(op: Op<'_>) -> bool {
    op.results().types().any(is_open)
        || dynamic::rule(op).is_some()
        || op.cast().is_some_and(has_open_signature)
}

pub(super) fn has_open_signature(function: func::Func<'_>) -> bool {
    function.argument_types().iter().chain(function.result_types()).any(is_open)
}

pub(super) fn function(module: &mut Module, function: OpId) -> Result<()> {
    let [body] = entry_blocks(module.op(function))[..] else { return Ok(()) };
    let mut sweep = Sweep::default();
    sweep.block(module, body)?;
    sweep.shards.drop_unused_gathers(module);
    let body = module.block(body).region();
    let [inputs, results] = [body.arguments(), body.yielded()]
        .map(|values| values.types().cloned().collect::<Vec<_>>());
    module.set_attribute(function, "function_type", Type::from(FunctionType::new(inputs, results)))
}

#[derive(Default)]
pub(super) struct Sweep {
    shards: manual::Shards,
}

impl Sweep {
    pub(super) fn block(&mut self, module: &mut Module, block: BlockId) -> Result<()> {
        op_ids(module, block).into_iter().try_for_each(|op| self.op(module, op))
    }

    fn op(&mut self, module: &mut Module, id: OpId) -> Result<()> {
        if module.op(id).is::<sdy::ManualComputation>() {
            self.shards.enter(module, id)?;
        } else if module.op(id).is::<stablehlo::While>() {
            enter_loop(module, id);
        }
        for block in entry_blocks(module.op(id)) {
            self.block(module, block)?;
        }
        custom_calls::apply_shape_operands(module, id)?;
        infer_results(module, id)?;
        let op = module.op(id);
        let replacement = if let Some(constant) = fold::evaluate(op) {
            Some(vec![Builder::before(module, id).value(stablehlo::Constant::build(constant))?])
        } else if manual::handles(op) {
            Some(self.shards.replace(&mut Replacer::new(module, id))?)
        } else if let Some(rule) = dynamic::rule(op).or_else(|| custom_calls::rule(op)) {
            rule(&mut Replacer::new(module, id))?
        } else {
            tuple_member(op).map(|member| vec![member])
        };
        if let Some(values) = replacement {
            for (result, &value) in zip(module.op(id).results().iter(), &values) {
                merge(module.op(id), result.ty(), module.value(value).ty())?;
            }
            module.replace_op(id, &values);
        }
        Ok(())
    }
}

fn tuple_member(op: Op<'_>) -> Option<ValueId> {
    let get = op.cast::<stablehlo::GetTupleElement>()?;
    Some(get.operand().defined_by::<stablehlo::Tuple>()?.operands().ids()[get.index() as usize])
}

/// Gives a loop's regions the types that it starts with, and the constants that it never changes.
/// That the body keeps those types is checked with the loop's other rules.
fn enter_loop(module: &mut Module, id: OpId) {
    let op = module.op(id);
    let [cond, body] = entry_blocks(op)[..] else { return };
    for (position, start) in op.operands().ids().to_vec().into_iter().enumerate() {
        let variables = [cond, body].map(|block| module.block(block).arguments().ids()[position]);
        let is_constant = module.block(body).region().yielded().ids()[position] == variables[1]
            && fold::integers(module.value(start)).is_some();
        for variable in variables.into_iter().chain([module.op(id).results().ids()[position]]) {
            if is_open(module.value(variable).ty()) {
                module.set_type(variable, module.value(start).ty().clone());
            }
            if is_constant {
                module.replace_all_uses(variable, start);
            }
        }
    }
}

/// Checks the op's rules with what is known now, and gives its results the sizes that follow.
fn infer_results(module: &mut Module, id: OpId) -> Result<()> {
    let op = module.op(id);
    let note = "with the sizes that follow from the arguments and constants";
    if (op.operands().is_empty() && op.regions().len() == 0) || op.is::<sdy::ManualComputation>() {
        return Ok(());
    }
    op.verify().map_err(|error| error.with_note(note))?;
    if !op.results().types().any(is_open) {
        return Ok(());
    }
    let results = op.results().ids().to_vec();
    let types = match stated_by_rules(op) {
        Some(types) => types,
        None => inferred(module, id),
    };
    zip(results, types).try_for_each(|(result, ty)| narrow(module, id, result, &ty))
}

/// The types that the spec infers; none if it does not.
fn inferred(module: &mut Module, id: OpId) -> Vec<Type> {
    let op = module.op(id);
    let mut state = op.to_state().operands(op.operands().ids().iter().copied());
    if let Some(element) = op.single_result().and_then(|result| result.ty().element()) {
        state = state.result_element(element.clone());
    }
    for region in op.regions().map(|region| region.id()).collect::<Vec<_>>() {
        state = state.regions([module.clone_region(region, &mut ValueMap::new())]);
    }
    let Ok(copy) = module.create_op(state) else { return Vec::new() };
    let types = module.op(copy).results().types().cloned().collect();
    module.erase_op(copy);
    types
}

/// The result types of the ops whose specs constrain them without inferring them.
fn stated_by_rules(op: Op<'_>) -> Option<Vec<Type>> {
    let each = |change: &dyn Fn(Value<'_>, &mut Vec<usize>) -> Option<()>| {
        let pairs = zip(op.operands().iter(), op.results().iter());
        let types = pairs.map(|(operand, result)| {
            let mut sizes = operand.ty().static_shape()?.to_vec();
            change(result, &mut sizes)?;
            Some(Type::tensor(&sizes, result.ty().element()?.clone()))
        });
        types.collect()
    };
    let group_size = || stablehlo::replica_groups(op).ok()?.first().map(Vec::len);
    match op.cast()? {
        AnyOp::While(_) => Some(Vec::new()),
        AnyOp::BitcastConvert(cast) => each(&|result, sizes| {
            let [from, to] = [cast.operand(), result].map(|value| value.ty().element());
            let (from, to) = (from?.bit_width() as usize, to?.bit_width() as usize);
            sizes.truncate(shape_of(cast.operand()).len().checked_sub((from < to).into())?);
            sizes.extend((from > to).then(|| from / to));
            Some(())
        }),
        AnyOp::AllGather(gather) => each(&|_, sizes| {
            let size = &mut sizes[gather.all_gather_dim() as usize];
            size.checked_mul(group_size()?).map(|whole| *size = whole)
        }),
        AnyOp::ReduceScatter(scatter) => each(&|_, sizes| {
            let size = &mut sizes[scatter.scatter_dimension() as usize];
            size.checked_div(group_size()?).map(|part| *size = part)
        }),
        _ => None,
    }
}

/// Adds what `found` says to the type of `value`, which belongs to the op `id`.
pub(super) fn narrow(module: &mut Module, id: OpId, value: ValueId, found: &Type) -> Result<()> {
    let ty = merge(module.op(id), module.value(value).ty(), found)?;
    module.set_type(value, ty);
    Ok(())
}

/// The `declared` type with the sizes that only `found` knows.
fn merge(op: Op<'_>, declared: &Type, found: &Type) -> Result<Type> {
    let conflict = || op.error(format_args!("gives a {found} where a {declared} is declared"));
    let members = |ours: &[Type], theirs: &[Type]| {
        zip(ours, theirs).map(|(ours, theirs)| merge(op, ours, theirs)).collect::<Result<_>>()
    };
    match (declared, found) {
        _ if !declared.is_compatible_with(found) => Err(conflict()),
        (Type::Tuple(ours), Type::Tuple(theirs)) => members(ours, theirs).map(Type::Tuple),
        (Type::Future(ours), Type::Future(theirs)) => members(ours, theirs).map(Type::Future),
        (Type::Tensor(ours), Type::Tensor(theirs)) if is_open(declared) => {
            let dims = match (ours.dims(), theirs.dims()) {
                (_, None) => return Ok(declared.clone()),
                (None, Some(dims)) => Some(dims.to_vec()),
                (Some(ours), Some(theirs)) => zip(ours, theirs).map(|(a, &b)| a.merge(b)).collect(),
            };
            let merged = TensorType::ranked(dims.ok_or_else(conflict)?, ours.element().clone());
            // Bounds are written in the encoding, so a type that stays open keeps its own.
            let is_better = merged.static_shape().is_some() || ours.encoding().is_none();
            Ok(if is_better { merged.into() } else { declared.clone() })
        }
        _ => Ok(declared.clone()),
    }
}
