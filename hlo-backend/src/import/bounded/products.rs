//! Sums of products, in which padding must be zero on both sides, and other numerical ops.

use std::iter::zip;

use hlo_ops::dialects::stablehlo::{Convolution, DotGeneral, DynamicConv, Fft, UniformQuantize};
use hlo_ops::ir::{Attribute, ElementType, OpState, ValueId};

use super::padded::{Axis, Padded, values};
use super::{Outcome, Padder, Result, Size};
use crate::analysis::shape::unsigned;

impl Padder<'_> {
    /// A scalar of the element type of `value` that stands for zero.
    fn real_zero(&mut self, value: ValueId) -> Result<ValueId> {
        let element = self.emit.element(value);
        let Some(quantized) = element.as_quantized() else { return self.zero_like(value) };
        let zero = self.emit.integer(ElementType::Float(quantized.expressed()), &[], 0)?;
        self.emit.retype(UniformQuantize::def(), zero, &element)
    }

    /// `tensor` with zeros in the padding of `dimensions`.
    fn zeroed(&mut self, tensor: &Padded, dimensions: &[usize]) -> Result<ValueId> {
        if !dimensions.iter().any(|&d| tensor.axes[d].is_padded()) {
            return Ok(tensor.value);
        }
        let zero = self.real_zero(tensor.value)?;
        self.fill(tensor, dimensions.iter().copied(), zero)
    }

    pub(super) fn dot(&mut self, operands: Vec<Padded>) -> Outcome {
        let (mut lhs, mut rhs) = (operands[0].clone(), operands[1].clone());
        let [lhs_batch, lhs_summed, rhs_batch, rhs_summed] = match self.emit.op().cast() {
            Some::<DotGeneral>(dot) => {
                let numbers = dot.dot_dimension_numbers();
                [
                    numbers.lhs_batching_dimensions(),
                    numbers.lhs_contracting_dimensions(),
                    numbers.rhs_batching_dimensions(),
                    numbers.rhs_contracting_dimensions(),
                ]
                .map(unsigned)
            }
            None => [vec![], vec![lhs.axes.len() - 1], vec![], vec![0]],
        };
        let paired =
            [[&lhs_batch[..], &lhs_summed].concat(), [&rhs_batch[..], &rhs_summed].concat()];
        for (&i, &j) in zip(&paired[0], &paired[1]) {
            self.pair(&mut lhs, i, &mut rhs, j)?;
        }
        let mut axes: Vec<Axis> = lhs_batch.iter().map(|&d| lhs.axes[d]).collect();
        for (side, paired) in zip([&lhs, &rhs], paired) {
            axes.extend(side.dimensions().filter(|d| !paired.contains(d)).map(|d| side.axes[d]));
        }
        let factors = vec![self.zeroed(&lhs, &lhs_summed)?, self.zeroed(&rhs, &rhs_summed)?];
        self.rebuild(factors, axes)
    }

    pub(super) fn convolution(&mut self, operands: Vec<Padded>) -> Outcome {
        let (mut input, mut kernel) = (operands[0].clone(), operands[1].clone());
        let numbers = match operands.get(2) {
            Some(_) => self.emit.view::<DynamicConv>().dimension_numbers(),
            None => self.emit.view::<Convolution>().dimension_numbers(),
        };
        let [spatial, taps, places] = [
            numbers.input_spatial_dimensions(),
            numbers.kernel_spatial_dimensions(),
            numbers.output_spatial_dimensions(),
        ]
        .map(unsigned);
        let [batch, feature, kernel_in, kernel_out] = [
            numbers.input_batch_dimension(),
            numbers.input_feature_dimension(),
            numbers.kernel_input_feature_dimension(),
            numbers.kernel_output_feature_dimension(),
        ]
        .map(|d| d as usize);
        let groups = ["batch_group_count", "feature_group_count"].map(|name| self.number(name));
        if taps.iter().any(|&d| kernel.axes[d].is_padded()) {
            return Err(self.unsupported_in("its kernel's window"));
        }
        let features = [input.axes[feature], kernel.axes[kernel_in], kernel.axes[kernel_out]];
        if (groups[0] > 1 && input.axes[batch].is_padded())
            || (groups != [1, 1] && features.iter().any(|axis| axis.is_padded()))
        {
            return Err(self.unsupported_in("a dimension that it splits into groups"));
        }
        if groups[1] == 1 {
            self.pair(&mut input, feature, &mut kernel, kernel_in)?;
        }

        let lengths: Vec<usize> = taps.iter().map(|&d| kernel.axes[d].extent).collect();
        let mut windows = self.windows(&lengths, ["lhs_dilation", "rhs_dilation"]);
        let mut axes = vec![kernel.axes[kernel_out]; input.axes.len()];
        axes[numbers.output_batch_dimension() as usize] = match groups[0] {
            1 => input.axes[batch],
            count => Axis::full(input.axes[batch].extent / count),
        };
        let (mut attributes, mut summed) = (self.emit.op().attributes().clone(), vec![feature]);
        if let Some(padding) = operands.get(2) {
            let mut sizes: Vec<Size> = axes.iter().map(|axis| axis.size).collect();
            for (k, edges) in self.items(padding.value).chunks(2).enumerate() {
                windows[k].edges = [edges[0], edges[1]];
                sizes[places[k]] = self.places(input.axes[spatial[k]].size, windows[k])?;
            }
            let (declared, zero) = (self.result_axes(&sizes)?, self.real_zero(input.value)?);
            for (k, window) in windows.iter().enumerate() {
                axes[places[k]] = declared[places[k]];
                let last = axes[places[k]].extent as i64 - 1;
                let reach = last.saturating_mul(window.stride).saturating_add(window.span);
                let reach = Axis::full(if last < 0 { 0 } else { reach as usize });
                let layout = [window.edges[0], window.spacing.into()];
                self.spread(&mut input, zero, spatial[k], reach, layout)?;
            }
            attributes.remove("lhs_dilation");
            let strides: Vec<i64> = windows.iter().map(|window| window.stride).collect();
            attributes.insert("window_strides", Attribute::Dims(strides.into()));
        } else {
            for (k, &window) in windows.iter().enumerate() {
                axes[places[k]] = self.slide(input.axes[spatial[k]], window)?;
            }
            summed.extend(spatial);
        }
        let factors = [self.zeroed(&input, &summed)?, self.zeroed(&kernel, &[kernel_in])?];
        self.finish(OpState::new(Convolution::def()).operands(factors).attributes(attributes), axes)
    }

    /// An op that works on the last `rank` dimensions, for each index of the others apart.
    pub(super) fn batched(&mut self, mut operands: Vec<Padded>, rank: usize) -> Outcome {
        let batch_rank = operands[0].axes.len() - rank;
        if operands.iter().flat_map(|it| &it.axes[batch_rank..]).any(|axis| axis.is_padded()) {
            return Err(self.unsupported_in("a dimension other than its batch"));
        }
        if let [a, b] = &mut operands[..] {
            (0..batch_rank).try_for_each(|d| self.pair(a, d, b, d))?;
        }
        let mut axes = operands[operands.len() - 1].axes.clone();
        if self.emit.op().is::<Fft>() {
            let state = self.emit.op().to_state().operands(values(&operands));
            let result = self.emit.value(state)?;
            let shape = self.emit.shape(result)?;
            zip(&mut axes, shape).skip(batch_rank).for_each(|(axis, it)| *axis = Axis::full(it));
            return Ok(vec![Padded::new(result, axes)]);
        }
        self.rebuild(values(&operands), axes)
    }

    pub(super) fn batch_norm(&mut self, mut operands: Vec<Padded>) -> Outcome {
        let (d, mut operand) = (self.number("feature_index"), operands.remove(0));
        let features = self.unify(&mut operands)?[0];
        let features = self.meet(operand.axes[d], features)?;
        self.set_axis(&mut operand, d, features)?;
        operands.iter_mut().try_for_each(|vector| self.set_axis(vector, 0, features))?;
        self.rebuild([vec![operand.value], values(&operands)].concat(), operand.axes)
    }
}
