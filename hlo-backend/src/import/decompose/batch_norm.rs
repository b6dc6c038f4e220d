//! Batch normalization as reductions and elementwise ops.

use hlo_ops::dialects::stablehlo::{Add, Divide, Multiply, Rsqrt, Subtract};
use hlo_ops::ir::{Attribute, ValueId};

use super::Result;
use crate::edit::{Replacement, Replacer};

/// The operands and attributes that the three ops share.
struct Batch {
    operands: Vec<ValueId>,
    feature: [usize; 1],
    epsilon: f64,
    other_dimensions: Vec<usize>,
    samples: f64,
}

impl Batch {
    fn new(emit: &mut Replacer<'_>) -> Result<Self> {
        let (Some(Attribute::Float(epsilon)), Some(feature)) = (
            emit.op().attribute("epsilon"),
            emit.op().attribute("feature_index").and_then(Attribute::as_i64),
        ) else {
            unreachable!("the spec of every batch norm op requires both");
        };
        let (epsilon, feature) = (epsilon.value(), feature as usize);
        let operands = emit.wide_operands()?;
        let shape = emit.shape(operands[0])?;
        let other_dimensions: Vec<_> = (0..shape.len()).filter(|&d| d != feature).collect();
        let samples = other_dimensions.iter().map(|&d| shape[d] as f64).product();
        Ok(Self { operands, feature: [feature], epsilon, other_dimensions, samples })
    }

    fn sum(&self, emit: &mut Replacer<'_>, value: ValueId) -> Result<ValueId> {
        emit.sum(value, self.other_dimensions.iter().copied())
    }

    fn mean(&self, emit: &mut Replacer<'_>, value: ValueId) -> Result<ValueId> {
        let sum = self.sum(emit, value)?;
        emit.with_float(Divide::def(), sum, self.samples)
    }

    fn centered(&self, emit: &mut Replacer<'_>, mean: ValueId) -> Result<ValueId> {
        emit.with_spread(Subtract::def(), self.operands[0], mean, &self.feature)
    }

    fn inverse_deviation(&self, emit: &mut Replacer<'_>, variance: ValueId) -> Result<ValueId> {
        let padded = emit.with_float(Add::def(), variance, self.epsilon)?;
        emit.apply(Rsqrt::def(), [padded])
    }

    /// Multiplies by the scale operand and by `inverse_deviation`.
    fn scaled(
        &self,
        emit: &mut Replacer<'_>,
        value: ValueId,
        inverse_deviation: ValueId,
    ) -> Result<ValueId> {
        let factor = emit.apply(Multiply::def(), [self.operands[1], inverse_deviation])?;
        emit.with_spread(Multiply::def(), value, factor, &self.feature)
    }

    fn normalize(
        &self,
        emit: &mut Replacer<'_>,
        centered: ValueId,
        variance: ValueId,
    ) -> Result<ValueId> {
        let inverse_deviation = self.inverse_deviation(emit, variance)?;
        let scaled = self.scaled(emit, centered, inverse_deviation)?;
        emit.with_spread(Add::def(), scaled, self.operands[2], &self.feature)
    }
}

pub fn inference(emit: &mut Replacer<'_>) -> Replacement {
    let batch = Batch::new(emit)?;
    let (mean, variance) = (batch.operands[3], batch.operands[4]);
    let centered = batch.centered(emit, mean)?;
    let output = batch.normalize(emit, centered, variance)?;
    emit.finish([output])
}

pub fn training(emit: &mut Replacer<'_>) -> Replacement {
    let batch = Batch::new(emit)?;
    let mean = batch.mean(emit, batch.operands[0])?;
    let centered = batch.centered(emit, mean)?;
    let squares = emit.apply(Multiply::def(), [centered, centered])?;
    let variance = batch.mean(emit, squares)?;
    let output = batch.normalize(emit, centered, variance)?;
    emit.finish([output, mean, variance])
}

pub fn gradient(emit: &mut Replacer<'_>) -> Replacement {
    let batch = Batch::new(emit)?;
    let (mean, variance, incoming) = (batch.operands[2], batch.operands[3], batch.operands[4]);
    let inverse_deviation = batch.inverse_deviation(emit, variance)?;
    let centered = batch.centered(emit, mean)?;
    let standardized =
        emit.with_spread(Multiply::def(), centered, inverse_deviation, &batch.feature)?;
    let weighted = emit.apply(Multiply::def(), [incoming, standardized])?;
    let (of_scale, of_offset) = (batch.sum(emit, weighted)?, batch.sum(emit, incoming)?);
    let through_variance =
        emit.with_spread(Multiply::def(), standardized, of_scale, &batch.feature)?;
    let through_both = emit.with_spread(Add::def(), through_variance, of_offset, &batch.feature)?;
    let shared = emit.with_float(Divide::def(), through_both, batch.samples)?;
    let own = emit.apply(Subtract::def(), [incoming, shared])?;
    let of_operand = batch.scaled(emit, own, inverse_deviation)?;
    emit.finish([of_operand, of_scale, of_offset])
}
