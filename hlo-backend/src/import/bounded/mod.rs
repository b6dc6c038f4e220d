//! Pads each tensor whose sizes are known only at run time to its bounds, and carries the sizes
//! beside it as scalars.
//!
//! The padding may hold anything, so an op that would read it masks it first. The rules of an op
//! that the verifier could not decide become run-time checks.

mod control;
mod declared;
mod indexing;
mod movement;
mod padded;
mod products;
mod reduction;
mod size;

use std::iter::zip;

use hlo_ops::dialects::stablehlo::{self, AnyOp};
use hlo_ops::dialects::{check, fusion};
use hlo_ops::ir::{BlockId, Diagnostic, Module, Op, OpId, Type, ValueId};
use hlo_ops::support::passes::legalize_chlo_except;
use hlo_ops::traits;
use rustc_hash::FxHashMap;

pub(crate) use self::declared::{has_bounds, keep_bounds};
use self::padded::Padded;
use self::size::Size;
use crate::analysis::structure::{entry_blocks, is_control_flow, is_terminator, op_ids};
use crate::edit::Replacer;
use crate::import::{aggregates, specialize};

type Result<T> = std::result::Result<T, Diagnostic>;

/// The padded results of an op.
type Outcome = Result<Vec<Padded>>;

/// Pads `entry`, or else every function, of a module whose calls are inlined.
///
/// A function that returns a bounded tensor then returns the shape of each result too, after all
/// the results. One that takes a bounded tensor takes each unknown size, after all the arguments.
pub(crate) fn run(module: &mut Module, entry: Option<&str>) -> Result<()> {
    if functions(module, entry).is_empty() {
        return Ok(());
    }
    legalize_chlo_except(module, |op| op.has_trait(traits::ELEMENTWISE) || !is_dynamic(op))?;
    specialize::refine(module, entry)?;
    let functions = functions(module, entry);
    if !functions.is_empty() {
        aggregates::flatten(module)?;
    }
    functions.into_iter().try_for_each(|function| control::function(module, function))
}

fn functions(module: &Module, entry: Option<&str>) -> Vec<OpId> {
    let is_wanted = |op: &Op<'_>| entry.is_none_or(|name| op.symbol_name() == Some(name));
    let has_work = |op: &Op<'_>| op.walk().any(is_dynamic);
    module.body().ops().filter(is_wanted).filter(has_work).map(Op::id).collect()
}

fn is_open(ty: &Type) -> bool {
    match ty {
        Type::Tuple(members) => members.iter().any(is_open),
        _ => ty.as_tensor().is_some_and(|tensor| tensor.static_shape().is_none()),
    }
}

/// Whether `op` has a size that is unknown or given by an operand.
fn is_dynamic(op: Op<'_>) -> bool {
    use AnyOp::*;

    let arguments = op.regions().flat_map(|region| region.arguments().types());
    op.operands().types().chain(op.results().types()).chain(arguments).any(is_open)
        || matches!(
            op.cast(),
            Some(
                SetDimensionSize(_)
                    | DynamicIota(_)
                    | DynamicReshape(_)
                    | DynamicBroadcastInDim(_)
                    | RealDynamicSlice(_)
                    | DynamicPad(_)
                    | DynamicGather(_)
                    | DynamicConv(_)
            )
        )
}

/// What is known of one function.
#[derive(Default)]
struct Function {
    /// What stands for each value whose type is not static.
    values: FxHashMap<ValueId, Padded>,
    /// The size that each former result of `get_dimension_size` holds.
    sizes: FxHashMap<ValueId, Size>,
    /// Whether some op sets a size that is already dynamic, and so may uncover padding.
    regrows: bool,
}

impl Function {
    /// Replaces the dynamic ops of `block`. The terminator is left to the block's parent.
    fn block(&mut self, module: &mut Module, block: BlockId) -> Result<()> {
        for id in op_ids(module, block) {
            let op = module.op(id);
            let is_replaced = is_dynamic(op) && !is_terminator(op);
            if !(is_replaced && (is_control_flow(op) || op.is::<fusion::Group>())) {
                entry_blocks(op).into_iter().try_for_each(|nested| self.block(module, nested))?;
            }
            if is_replaced {
                Padder { emit: Replacer::new(module, id), function: self }.replace()?;
                module.erase_op(id);
            }
        }
        Ok(())
    }
}

/// Builds the static ops that replace one op.
struct Padder<'a> {
    emit: Replacer<'a>,
    function: &'a mut Function,
}

impl Padder<'_> {
    fn replace(&mut self) -> Result<()> {
        let operands = self.emit.operands().into_iter().map(|operand| self.padded(operand));
        let results = self.apply(operands.collect::<Result<_>>()?)?;
        let old = self.emit.op().results().ids().to_vec();
        zip(old, results).try_for_each(|(old, new)| self.bind(old, new))
    }

    fn apply(&mut self, operands: Vec<Padded>) -> Outcome {
        let op = self.emit.op();
        if op.has_trait(traits::ELEMENTWISE) {
            return self.elementwise(operands);
        }
        let is_check =
            |call: stablehlo::CustomCall<'_>| call.call_target_name().starts_with("check.");
        if op.is::<check::EveryOp>() || op.cast().is_some_and(is_check) {
            return self.check(operands);
        }
        if op.is::<fusion::KeepBounds>() {
            return Ok(operands);
        }
        let Some(kind) = op.cast() else { return Err(self.unsupported()) };
        match kind {
            AnyOp::Map(_) => self.elementwise(operands),
            AnyOp::BitcastConvert(_) => self.bitcast(operands),
            AnyOp::GetDimensionSize(_) => self.get_size(operands),
            AnyOp::SetDimensionSize(_) => self.set_size(operands),
            AnyOp::DynamicIota(_) => self.iota(operands),
            AnyOp::Rng(_) => self.rng(operands),
            AnyOp::Transpose(_) => self.transpose(operands),
            AnyOp::Reshape(_) | AnyOp::DynamicReshape(_) => self.reshape(operands),
            AnyOp::Broadcast(_) | AnyOp::BroadcastInDim(_) | AnyOp::DynamicBroadcastInDim(_) => {
                self.broadcast(operands)
            }
            AnyOp::Reverse(_) => self.reverse(operands),
            AnyOp::Concatenate(_) => self.concatenate(operands),
            AnyOp::Pad(_) => self.pad(operands),
            AnyOp::DynamicPad(_) => self.dynamic_pad(operands),
            AnyOp::Slice(_) | AnyOp::RealDynamicSlice(_) => self.slice(operands),
            AnyOp::DynamicSlice(_) => self.dynamic_slice(operands),
            AnyOp::DynamicUpdateSlice(_) => self.update_slice(operands),
            AnyOp::Gather(_) | AnyOp::DynamicGather(_) => self.gather(operands),
            AnyOp::Scatter(_) => self.scatter(operands),
            AnyOp::Reduce(_) => self.reduce(operands),
            AnyOp::ReduceWindow(_) => self.reduce_window(operands),
            AnyOp::SelectAndScatter(_) => self.select_and_scatter(operands),
            AnyOp::Sort(_) => self.sort(operands),
            AnyOp::Dot(_) | AnyOp::DotGeneral(_) => self.dot(operands),
            AnyOp::Convolution(_) | AnyOp::DynamicConv(_) => self.convolution(operands),
            AnyOp::Cholesky(_) | AnyOp::TriangularSolve(_) => self.batched(operands, 2),
            AnyOp::Fft(fft) => self.batched(operands, fft.fft_length().len()),
            AnyOp::BatchNormInference(_) => self.batch_norm(operands),
            AnyOp::While(_) => self.repeat(operands),
            AnyOp::If(_) | AnyOp::Case(_) => self.branch(operands),
            AnyOp::OptimizationBarrier(_) => self.barrier(operands),
            _ => Err(self.unsupported()),
        }
    }

    fn unsupported(&self) -> Diagnostic {
        let op = self.emit.op();
        let group = op.cast::<fusion::Group>();
        let op = group.map_or(op, |group| aggregates::called_op(group.body().ops()));
        op.error("cannot be compiled with sizes that are known only at run time")
            .with_note("the reference engine runs it")
    }

    /// Refuses a size that is known only at run time in `place`.
    fn unsupported_in(&self, place: &str) -> Diagnostic {
        let fault = format!("cannot be compiled: a size of {place} is known only at run time");
        self.emit.op().error(fault).with_note("the reference engine runs it")
    }

    /// Refuses a value that there is no size to pad to.
    fn unbounded(&self, ty: &Type) -> Diagnostic {
        self.emit.op().error(format_args!(
            "has a value of type {ty} that cannot be compiled: its shape is not known at compile \
             time, and has no bound"
        ))
    }
}
