//! Rewrites ops that no kernel runs as ops that one does.

mod batch_norm;
mod combiner;
mod einsum;
mod legacy;
mod products;
mod promotion;
mod quantized;
mod random_bits;
pub(crate) mod running;
mod tensor_reduction;
mod wide_reduction;

use hlo_ops::dialects::stablehlo::AnyOp;
use hlo_ops::ir::{Diagnostic, Module, Op};

pub(crate) use combiner::combiner_module;

use crate::edit::{Rule, sweep};

type Result<T> = std::result::Result<T, Diagnostic>;

/// Leaves no quantized type.
pub(crate) fn run(module: &mut Module) -> Result<()> {
    sweep(module, promotion::rule)?;
    sweep(module, products::algorithm_rule)?;
    quantized::run(module)?;
    sweep(module, rule)?;
    sweep(module, |op| products::accumulator_rule(op).or_else(|| wide_reduction::rule(op)))?;
    sweep(module, tensor_reduction::rule).map(drop)
}

fn rule(op: Op<'_>) -> Option<Rule> {
    Some(match op.cast()? {
        AnyOp::BatchNormInference(_) => batch_norm::inference,
        AnyOp::BatchNormTraining(_) => batch_norm::training,
        AnyOp::BatchNormGrad(_) => batch_norm::gradient,
        AnyOp::Einsum(_) | AnyOp::UnaryEinsum(_) => einsum::einsum,
        AnyOp::Dot(_) => legacy::dot,
        AnyOp::Broadcast(_) => legacy::broadcast,
        AnyOp::TorchIndexSelect(_) => legacy::index_select,
        AnyOp::AsyncStart(_) => legacy::async_start,
        AnyOp::AsyncDone(_) => legacy::async_done,
        AnyOp::RngBitGenerator(_) => random_bits::generate,
        AnyOp::Cholesky(_) | AnyOp::Fft(_) | AnyOp::TriangularSolve(_) => promotion::widen,
        _ => return None,
    })
}
