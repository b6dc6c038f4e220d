//! A program without Shardy's ops, for `as_text()`: XLA cannot turn those into HLO.

use std::iter::zip;

use hlo_ops::dialects::sdy;
use hlo_ops::dialects::stablehlo::{Constant, CustomCall};
use hlo_ops::ir::{Builder, Diagnostic, InsertPoint, Module, Op, OpId, OpState, Type, ValueId};

use super::annotation::{TO_SHARD, TO_WHOLE};

/// Drops annotations, and writes manual computations between the custom calls that XLA has for them.
/// `None` if there are neither.
pub(crate) fn text_without_shardy(module: &mut Module) -> Result<Option<String>, Diagnostic> {
    let mut is_changed = false;
    for id in Vec::from_iter(module.walk().map(Op::id)) {
        let op = module.op(id);
        let values = if op.has_trait(sdy::traits::ANNOTATION) {
            op.operands().ids()[..op.results().len()].to_vec()
        } else if let Some(constant) = op.cast::<sdy::Constant>() {
            let constant = Constant::build(constant.value().clone());
            Builder::before(module, id).values(constant)?
        } else if op.is::<sdy::ManualComputation>() || op.is::<sdy::NamedComputation>() {
            inline(module, id)?
        } else {
            continue;
        };
        module.replace_op(id, &values);
        is_changed = true;
    }
    Ok(is_changed.then(|| module.to_string()))
}

fn inline(module: &mut Module, id: OpId) -> Result<Vec<ValueId>, Diagnostic> {
    let op = module.op(id);
    let body = op.regions().next().expect("it has a body");
    let entries =
        Vec::from_iter(zip(op.operands().ids().to_vec(), body.arguments().ids().to_vec()));
    let (results, mut ops) = (op.results().ids().to_vec(), Vec::from_iter(body.ops().map(Op::id)));
    let end = ops.pop().expect("it has a terminator");
    let cross = |module: &mut Module, target: &str, from: ValueId, like: ValueId| {
        let ty = module.value(like).ty().clone();
        if ty == Type::Token {
            return Ok(from);
        }
        let call = OpState::new(CustomCall::def()).attribute("call_target_name", target);
        Builder::before(module, id).value(call.operands([from]).result_types([ty]))
    };
    for (whole, argument) in entries {
        let tile = cross(module, TO_SHARD, whole, argument)?;
        module.replace_all_uses(argument, tile);
    }
    ops.into_iter().for_each(|op| module.move_op(op, InsertPoint::Before(id)));
    let tiles = module.op(end).operands().ids().to_vec();
    zip(tiles, results).map(|(tile, result)| cross(module, TO_WHOLE, tile, result)).collect()
}
