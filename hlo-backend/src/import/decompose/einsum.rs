//! Einsums as sums, one dot and a transpose.

use hlo_ops::dialects::stablehlo::{
    ComparisonDirection, DotDimensionNumbers, DotGeneral, Select, Transpose,
};
use hlo_ops::ir::{Attribute, ElementType, ValueId};

use super::Result;
use crate::analysis::accumulator;
use crate::analysis::einsum::Subscripts;
use crate::edit::{Replacement, Replacer, dims};

/// A tensor with a label for each dimension.
struct Term {
    value: ValueId,
    labels: Vec<usize>,
}

impl Term {
    fn dimension(&self, label: usize) -> Option<usize> {
        self.labels.iter().position(|&own| own == label)
    }

    fn dimensions(&self, labels: &[usize]) -> Vec<i64> {
        dims(labels.iter().filter_map(|&label| self.dimension(label)))
    }

    /// Leaves one dimension for each label that is `needed`: takes diagonals, and sums the rest.
    fn simplify(
        mut self,
        emit: &mut Replacer<'_>,
        sizes: &[usize],
        needed: &dyn Fn(usize) -> bool,
    ) -> Result<Self> {
        let shape: Vec<_> = self.labels.iter().map(|&label| sizes[label]).collect();
        self.value = emit.broadcast(self.value, &shape, &Vec::from_iter(0..shape.len()))?;
        let (mut summed, mut labels) = (Vec::new(), Vec::new());
        for (dimension, &label) in self.labels.iter().enumerate() {
            let earlier = self.dimension(label).filter(|&first| first < dimension);
            if let Some(first) = earlier {
                let rows = emit.iota(ElementType::I64, &shape, first)?;
                let columns = emit.iota(ElementType::I64, &shape, dimension)?;
                let diagonal = emit.compare(rows, ComparisonDirection::Eq, columns)?;
                let zero = emit.integer_like(self.value, 0)?;
                self.value = emit.apply(Select::def(), [diagonal, self.value, zero])?;
            }
            if earlier.is_none() && needed(label) {
                labels.push(label)
            } else {
                summed.push(dimension)
            }
        }
        Ok(Self { value: emit.sum(self.value, summed)?, labels })
    }

    fn dot(
        self,
        other: Self,
        emit: &mut Replacer<'_>,
        sizes: &[usize],
        output_rank: usize,
    ) -> Result<Self> {
        let shared = self.labels.iter().filter(|label| other.labels.contains(label));
        let (batch, summed): (Vec<usize>, Vec<usize>) =
            shared.partition(|&&label| label < output_rank);
        let numbers = DotDimensionNumbers::new()
            .with_lhs_batching_dimensions(&self.dimensions(&batch))
            .with_rhs_batching_dimensions(&other.dimensions(&batch))
            .with_lhs_contracting_dimensions(&self.dimensions(&summed))
            .with_rhs_contracting_dimensions(&other.dimensions(&summed));
        let free = self.labels.iter().chain(&other.labels);
        let free = free.filter(|label| !batch.contains(label) && !summed.contains(label));
        let labels: Vec<_> = batch.iter().chain(free).copied().collect();
        let shape: Vec<_> = labels.iter().map(|&label| sizes[label]).collect();
        let dot = DotGeneral::build(self.value, other.value, numbers);
        Ok(Self { value: emit.typed(dot, &shape, emit.element(self.value))?, labels })
    }
}

pub fn einsum(emit: &mut Replacer<'_>) -> Replacement {
    let operands = emit.operands();
    let shapes = operands.iter().map(|&value| emit.shape(value)).collect::<Result<Vec<_>>>()?;
    let shapes: Vec<_> = shapes.iter().map(Vec::as_slice).collect();
    let equation =
        emit.op().attribute("einsum_config").and_then(Attribute::as_str).unwrap_or_default();
    let refuse = |message| emit.op().error(message);
    let subscripts =
        Subscripts::parse(equation, &Vec::from_iter(shapes.iter().map(|shape| shape.len())));
    let subscripts = subscripts.map_err(refuse)?;
    let (sizes, rank) = (subscripts.sizes(&shapes).map_err(refuse)?, subscripts.output_rank);
    if emit.shape(emit.result(0))? != sizes[..rank] {
        return Err(refuse(format!(
            "gives shape {:?}, which is not that of its result",
            &sizes[..rank]
        )));
    }
    let types: Vec<_> = operands.iter().map(|&operand| emit.element(operand)).collect();
    let element = accumulator::for_product(&types, &emit.element(emit.result(0)));
    let uses = |label| subscripts.inputs.iter().filter(|labels| labels.contains(&label)).count();
    let term = |emit: &mut Replacer<'_>, position: usize| {
        let (value, labels) =
            (emit.convert(operands[position], &element)?, subscripts.inputs[position].clone());
        Term { value, labels }.simplify(emit, &sizes, &|label| label < rank || uses(label) > 1)
    };
    let mut product = term(emit, 0)?;
    if operands.len() == 2 {
        product = product.dot(term(emit, 1)?, emit, &sizes, rank)?;
    }
    let result =
        emit.value(Transpose::build(product.value, &product.dimensions(&Vec::from_iter(0..rank))))?;
    emit.finish([result])
}
