//! The arithmetic in a program, for a host's cost analysis.

use hlo_ops::dialects::stablehlo::AnyOp;
use hlo_ops::ir::{Op, Value};
use hlo_ops::traits;

use super::{Program, with_deep_stack};
use crate::error::Result;

impl Program {
    /// The operations of one device, as the program is written. As in XLA's estimate, the body of a
    /// loop counts once.
    pub fn flops(&self) -> Result<f64> {
        with_deep_stack(|| {
            let mut module = self.source.module()?;
            hlo_ops::rewrite::inline(&mut module)?;
            Ok(flops(*crate::entry::main(&module)?) / self.partitions as f64)
        })
    }
}

fn shape(value: Value<'_>) -> &[usize] {
    value.ty().static_shape().unwrap_or_default()
}

fn len(value: Value<'_>) -> f64 {
    shape(value).iter().map(|&size| size as f64).product()
}

fn flops(op: Op<'_>) -> f64 {
    let inside: f64 = op.regions().flat_map(|region| region.ops()).map(flops).sum();
    let results = op.results().get(0).map_or(0.0, len);
    let size = |value, axis: i64| shape(value).get(axis as usize).map_or(1.0, |&size| size as f64);
    match op.cast() {
        Some(AnyOp::DotGeneral(dot)) => {
            let numbers = dot.dot_dimension_numbers();
            let axes = numbers.lhs_contracting_dimensions().iter();
            2.0 * results * axes.map(|&axis| size(dot.lhs(), axis)).product::<f64>()
        }
        Some(AnyOp::Convolution(it)) => {
            let features = size(it.rhs(), it.dimension_numbers().kernel_output_feature_dimension());
            2.0 * results * len(it.rhs()) / features.max(1.0)
        }
        Some(AnyOp::Reduce(_)) => inside * (len(op.operands().at(0)) - results).max(0.0),
        Some(AnyOp::ReduceWindow(it)) => {
            let window: f64 = it.window_dimensions().iter().map(|&size| size as f64).product();
            inside * results * (window - 1.0)
        }
        Some(AnyOp::Scatter(it)) => inside * it.updates().get(0).map_or(0.0, len),
        _ if op.def().is_some_and(|def| def.has_trait(traits::ELEMENTWISE)) => results,
        _ => inside,
    }
}
