//! Making a failing program as small as it can be while it still fails.

use hlo_backend::Tensor;
use hlo_ops::dialects::{func, stablehlo};
use hlo_ops::ir::{DenseElements, Op, OpId, Region, ValueId};

use crate::program::Program;

#[derive(Clone, Copy)]
enum Step {
    ReturnOnly(ValueId),
    DropResult(usize),
    /// Gives the value as an argument instead of computing it.
    Cut(ValueId),
    /// Gives the users of an op in a region one of its operands instead.
    Bypass(OpId, ValueId),
    /// Removes an unused call or function.
    Erase(OpId),
    /// Repeats the first element of an argument that is not zero, which prints in a few characters.
    Flatten(usize),
}

/// Gives the results of a program, if it has any.
pub type Evaluate = fn(&Program) -> Option<Vec<Tensor>>;

/// The smallest program with a fault that `attempts` runs of `fault_of` find.
pub fn shrink(
    mut program: Program,
    mut fault: String,
    mut attempts: usize,
    evaluate: Evaluate,
    mut fault_of: impl FnMut(&Program) -> Option<String>,
) -> (Program, String) {
    let size = |program: &Program| {
        let varied = program.arguments.iter().filter(|it| !it.is_splat()).count();
        (program.module.walk().count() + program.results().len(), varied)
    };
    let mut start = 0;
    loop {
        // Steps that have just failed are likely to fail again, so they come last.
        let steps = steps(&program);
        let order = (0..steps.len()).map(|at| (start + at) % steps.len());
        let candidates = order.filter_map(|at| Some((at, apply(&program, steps[at], evaluate)?)));
        let smaller = candidates.filter(|(_, candidate)| size(candidate) < size(&program));
        let mut tried = smaller.take(attempts).inspect(|_| attempts -= 1);
        match tried.find_map(|(at, it)| fault_of(&it).map(|fault| (at, it, fault))) {
            Some(next) => (start, program, fault) = next,
            None => return (program, fault),
        }
    }
}

fn steps(program: &Program) -> Vec<Step> {
    let values = program.body().ops().flat_map(|op| op.results().ids());
    let values: Vec<_> = values.copied().filter(|id| program.fidelity.contains_key(id)).collect();
    let nested = program.body().ops().flat_map(|op| op.regions()).flat_map(Region::ops);
    let bypasses = nested.flat_map(Op::walk).flat_map(|op| {
        let fits = move |operand: &hlo_ops::ir::Value<'_>| {
            op.single_result().is_some_and(|result| {
                // Skipping the step of a counter or a clamp could hang or add rounding.
                result.ty() == operand.ty()
                    && result.ty().static_shape() != Some(&[])
                    && !op.is::<stablehlo::Clamp>()
                    && program.fidelity.get(&operand.id()) >= program.fidelity.get(&result.id())
            })
        };
        op.operands().iter().filter(fits).map(move |operand| Step::Bypass(op.id(), operand.id()))
    });
    let calls = || program.module.walk().filter_map(|op| op.cast::<func::Call>());
    let idle_calls =
        calls().map(|call| *call).filter(|op| !op.results().iter().any(|it| it.is_used()));
    let is_idle =
        |function: &Op<'_>| !calls().any(|it| function.symbol_name() == Some(it.callee()));
    let idle = idle_calls.chain(program.module.body().ops().skip(1).filter(is_idle));
    let results = program.results().len();
    // As an argument, the start of a sum would no longer be known to be zero.
    let is_start = |&id: &ValueId| {
        let value = program.module.value(id);
        let is_constant = value.defined_by::<stablehlo::Constant>().is_some();
        is_constant && value.uses().any(|it| it.user.regions().len() > 0)
    };
    let returned = program.results().into_iter().filter(|id| program.fidelity.contains_key(id));
    (returned.chain(values.iter().copied()).map(Step::ReturnOnly))
        .chain((0..results).filter(|_| results > 1).map(Step::DropResult))
        .chain(values.iter().rev().filter(|id| !is_start(id)).map(|&value| Step::Cut(value)))
        .chain(idle.map(|op| Step::Erase(op.id())))
        .chain(bypasses)
        .chain((0..program.arguments.len()).map(Step::Flatten))
        .collect()
}

fn apply(original: &Program, step: Step, evaluate: Evaluate) -> Option<Program> {
    let mut program = original.clone();
    match step {
        Step::ReturnOnly(value) => program.set_results(&[value]),
        Step::DropResult(position) => {
            let mut results = program.results();
            results.remove(position);
            program.set_results(&results);
        }
        Step::Cut(value) => {
            let tensor = evaluate(&apply(original, Step::ReturnOnly(value), evaluate)?)?.pop()?;
            let ty = original.module.value(value).ty().as_tensor()?;
            (*ty == tensor.ty() && ty.element().as_quantized().is_none()).then_some(())?;
            let elements = DenseElements::from_bytes(tensor.ty(), tensor.as_bytes().into()).ok()?;
            let argument = program.add_argument(elements, original.fidelity[&value]);
            program.module.replace_all_uses(value, argument);
        }
        Step::Flatten(position) => {
            let argument = &original.arguments[position];
            let first = argument.iter_bytes().find(|bytes| bytes.iter().any(|&byte| byte != 0))?;
            let splat = DenseElements::from_bytes(argument.ty().clone(), first.into());
            program.arguments[position] = splat.ok()?;
        }
        Step::Erase(op) => program.module.erase_op(op),
        Step::Bypass(op, operand) => program.module.replace_op(op, &[operand]),
    }
    program.remove_unused().ok()?;
    Some(program)
}
