//! Each engine must refuse a mutant with a located error, or agree with the other.

use std::collections::{HashMap, HashSet};
use std::error::Error;
use std::time::Duration;

use hlo_backend::{Cancellation, Engine, Executable, Options, Tensor, stored_as};
use hlo_ops::Limits;
use hlo_ops::dialects::func;
use hlo_ops::dialects::stablehlo::{AnyOp, ComparisonDirection, ComparisonType};
use hlo_ops::ir::{ElementType, Op, Region, Value, ValueId};

use crate::check::{self, Outcome, catching};
use crate::compare;
use crate::guard::{Edge, Guarded};
use crate::program::{Fidelity, Program};

/// A mutant may loop for ever, or ask for any amount of memory.
const PATIENCE: Duration = Duration::from_secs(1);
const MEMORY: u64 = 1 << 24;

pub fn judge(program: &Program) -> Outcome {
    check::round_trip(&program.module)?;
    let Some([compiled, reference]) = run_both(program)? else { return Ok(()) };
    if compiled.len() != reference.len() {
        return Err(
            format!("the engines give {} and {} results", compiled.len(), reference.len()).into()
        );
    }
    if agrees_op_by_op(program)? {
        for (position, (a, b)) in compiled.iter().zip(&reference).enumerate() {
            compare::tensors(a, b, Fidelity::Rounded)
                .map_err(|it| format!("result {position} {it}"))?;
        }
    }
    Ok(())
}

pub fn reference_results(program: &Program) -> Option<Vec<Tensor>> {
    catching(|| Ok(run(program, Engine::Reference)?)).ok()
}

fn run(program: &Program, engine: Engine) -> Result<Vec<Tensor>, hlo_backend::Error> {
    let mut limits = Limits::default();
    limits.memory = Some(MEMORY);
    let options = Options::new().engine(engine).threads(1).limits(limits);
    let (executable, tensors) =
        (Executable::compile(&program.module, &options)?, program.tensors());
    let arguments = Vec::from_iter(tensors.iter().map(|it| Guarded::copy_of(it, Edge::End)));
    let cancellation = Cancellation::with_timeout(PATIENCE).expect("a thread can be started");
    let caller = executable.with_cancellation(&cancellation);
    caller.call(&Vec::from_iter(arguments.iter().map(Guarded::view)))
}

/// The results of the compiled and of the reference engine, unless either refuses as it should.
fn run_both(program: &Program) -> Result<Option<[Vec<Tensor>; 2]>, Box<dyn Error>> {
    let [compiled, reference] = [Engine::Compiled, Engine::Reference].map(|engine| {
        let outcome = catching(|| match run(program, engine) {
            Ok(results) => {
                // Tuples are flattened, which moves the results after them.
                let types = program.declared_results().iter().map_while(|ty| ty.as_tensor());
                for (result, ty) in results.iter().zip(types) {
                    if ty.static_shape().is_some_and(|shape| shape != result.shape())
                        || stored_as(ty.element()) != stored_as(result.element())
                    {
                        return Err(format!("a {} is given for a {ty}", result.ty()).into());
                    }
                }
                Ok(Some(results))
            }
            Err(error) if error.diagnostic().location().position().is_some() => Ok(None),
            Err(error) => Err(format!("this has no location: {error}").into()),
        });
        outcome.map_err(|fault| format!("on the {engine} engine, {fault}"))
    });
    Ok(compiled?.zip(reference?).map(Into::into))
}

/// Nothing is known about how a mutant rounds, so this returns every value, and compares the results
/// of each op to which both engines give the same bits. Says whether all ops are such.
fn agrees_op_by_op(program: &Program) -> Result<bool, Box<dyn Error>> {
    let body = program.body();
    let values = body.arguments().iter().chain(body.ops().flat_map(|op| op.results().iter()));
    let is_static =
        |value: &Value<'_>| value.ty().as_tensor().is_some_and(|it| it.static_shape().is_some());
    let values: Vec<ValueId> = values.filter(is_static).map(Value::id).collect();
    let mut exposed = program.clone();
    exposed.set_results(&values);
    let Some([compiled, reference]) = run_both(&exposed)? else { return Ok(false) };
    let seen: HashMap<_, _> = values.iter().zip(compiled.iter().zip(&reference)).collect();

    let mut differing = HashSet::new();
    for op in body.ops() {
        let reads = || op.walk().flat_map(|it| it.operands().ids());
        let has_nan = reads().filter_map(|id| seen.get(id)).any(|(_, it)| has_nan(it));
        let is_settled = !reads().any(|id| differing.contains(id)) && !is_open(op, has_nan);
        for result in op.results().ids() {
            let pair = seen.get(result);
            if let (Some((a, b)), true) = (pair, is_settled) {
                compare::tensors(a, b, Fidelity::Rounded)
                    .map_err(|fault| format!("a compiled `{}` {fault}", op.name()))?;
            }
            if !pair.map_or(is_settled, |(a, b)| a.as_bytes() == b.as_bytes() && is_settled) {
                differing.insert(*result);
            }
        }
    }
    Ok(differing.is_empty())
}

fn has_nan(tensor: &Tensor) -> bool {
    let ElementType::Float(format) = *tensor.element() else { return false };
    compare::parts(tensor.as_bytes(), format).iter().any(|x| x.is_nan())
}

/// Whether the specification lets `op`, or something that it runs, have several results.
fn is_open(op: Op<'_>, has_nan: bool) -> bool {
    let callees =
        op.module().body().ops().skip(1).filter(|_| op.walk().any(|it| it.is::<func::Call>()));
    op.walk().chain(callees.flat_map(Op::walk)).any(|op| match original_name(op) {
        "rng" => true,
        "reduce" | "reduce_window" | "scatter" | "select_and_scatter" => {
            !op.regions().last().is_some_and(is_unordered)
        }
        "sort" => !op.regions().all(|comparator| is_order(comparator, has_nan)),
        _ => false,
    })
}

/// An op's name without its dialect, as MHLO and StableHLO share it.
fn original_name<'m>(op: Op<'m>) -> &'m str {
    op.name().split_once('.').map_or(op.name(), |(_, name)| name)
}

/// Whether a body combines each pair of arguments with an op for which their order does not matter.
fn is_unordered(body: Region<'_>) -> bool {
    let (arguments, results) = (body.arguments().ids(), body.yielded());
    results.iter().enumerate().all(|(at, result)| {
        let Some(op) = result.defining_op() else { return false };
        let pair = [at, at + results.len()].map(|at| arguments.get(at));
        matches!(
            original_name(op),
            "add" | "multiply" | "maximum" | "minimum" | "and" | "or" | "xor"
        ) && pair.iter().all(|it| it.is_some_and(|it| op.operands().ids().contains(it)))
    })
}

/// Whether a comparator is a strict weak order on the first input.
fn is_order(comparator: Region<'_>, has_nan: bool) -> bool {
    let test = comparator.yielded().single().and_then(|it| it.defining_op()?.cast());
    let Some(AnyOp::Compare(test)) = test else { return false };
    matches!(test.comparison_direction(), ComparisonDirection::Lt | ComparisonDirection::Gt)
        && comparator.arguments().ids().starts_with(test.operands().ids())
        && (!has_nan || test.compare_type() == Some(ComparisonType::Totalorder))
}
