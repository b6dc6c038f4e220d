//! Ops that combine or compare elements, from which the padding must be kept.

use std::iter::zip;

use hlo_ops::dialects::stablehlo::{
    And, AnyOp, Compare, ComparisonDirection, Constant, Not, Or, Reduce, Select, Sort,
};
use hlo_ops::ir::{
    Attribute, Builder, DenseElements, ElementType, RegionId, TensorType, Type, ValueId,
};

use super::padded::{Axis, Padded, values};
use super::{Outcome, Padder, Result, Size};
use crate::edit::dims;

/// How a window slides along one dimension.
#[derive(Clone, Copy)]
pub(super) struct Window {
    /// From its first element to its last.
    pub span: i64,
    pub stride: i64,
    /// Between the elements of the operand.
    pub spacing: i64,
    pub edges: [Size; 2],
}

impl Padder<'_> {
    /// The op's windows of `lengths`. `names` are the attributes that space the operand and them.
    pub(super) fn windows(&self, lengths: &[usize], names: [&str; 2]) -> Vec<Window> {
        let [strides, spacings, dilations] =
            ["window_strides", names[0], names[1]].map(|name| self.list(name, lengths.len()));
        let amounts: Vec<i128> = match self.emit.op().attribute("padding") {
            Some(Attribute::Elements(amounts)) => {
                amounts.integers().into_iter().flatten().collect()
            }
            _ => vec![0; 2 * lengths.len()],
        };
        let window = |(d, &length): (usize, &usize)| Window {
            span: (length as i64 - 1).saturating_mul(dilations[d]).saturating_add(1),
            stride: strides[d],
            spacing: spacings[d],
            edges: [0, 1].map(|side| Size::from(amounts[2 * d + side] as i64)),
        };
        lengths.iter().enumerate().map(window).collect()
    }

    /// How many places `window` takes along a dimension of `size`.
    pub(super) fn places(&mut self, size: Size, window: Window) -> Result<Size> {
        let before = self.subtract(window.edges[0], window.span - 1)?;
        let starts = self.dilated(size, window.spacing.into(), [before, window.edges[1]])?;
        let starts = self.max(starts, 0)?;
        self.strided(starts, window.stride.into())
    }

    /// The axis of those places, for a window with constant edges.
    pub(super) fn slide(&mut self, axis: Axis, window: Window) -> Result<Axis> {
        let extent = Axis::holding(self.places(Size::of(axis.extent), window)?).extent;
        Ok(Axis { size: self.places(axis.size, window)?, extent })
    }

    /// A scalar that leaves result `position` of a reducing `body` as it is, if the body is that simple.
    fn neutral(
        &mut self,
        body: RegionId,
        position: usize,
        init: ValueId,
    ) -> Result<Option<ValueId>> {
        let body = self.emit.builder.module().region(body);
        let (arguments, element) = (body.arguments().ids(), self.emit.element(init));
        let [a, b] = [position, position + body.yielded().len()].map(|at| arguments[at]);
        let op = body.yielded().at(position).defining_op();
        let op = op.filter(|op| op.operands().ids() == [a, b] || op.operands().ids() == [b, a]);
        let is_scalar = self.emit.shape(init)?.is_empty();
        let neutral = match (op.filter(|_| is_scalar).and_then(|op| op.cast()), &element) {
            (_, element) if element.as_quantized().is_some() => return Ok(None),
            (Some(AnyOp::Maximum(_) | AnyOp::Minimum(_) | AnyOp::And(_) | AnyOp::Or(_)), _) => init,
            // Some of the narrowest formats have no zero.
            (_, ElementType::Float(format)) if format.bit_width() < 16 => return Ok(None),
            (Some(AnyOp::Add(_)), ElementType::Float(_)) => {
                let zero = DenseElements::from_floats(TensorType::new(&[], element), [-0.0])?;
                self.emit.value(Constant::build(zero))?
            }
            (Some(AnyOp::Add(_) | AnyOp::Xor(_)), _) => self.emit.integer(element, &[], 0)?,
            (Some(AnyOp::Multiply(_)), ElementType::Float(_) | ElementType::Integer(_)) => {
                self.emit.integer(element, &[], 1)?
            }
            _ => return Ok(None),
        };
        Ok(Some(neutral))
    }

    /// Gives a reducing `body` one more pair of arguments, which say whether each side is real. A
    /// side that is not leaves the other as it is.
    pub(super) fn guard(&mut self, body: RegionId) -> Result<()> {
        let (location, module) =
            (self.emit.op().location().clone(), self.emit.builder.module_mut());
        let block = module.region(body).entry().expect("the op was verified");
        let (old, end) =
            (block.arguments().ids().to_vec(), block.last().expect("so was this").id());
        let (block, mut sides, mut flags) = (block.id(), Vec::new(), Vec::new());
        for side in old.chunks(old.len() / 2) {
            for &argument in side {
                let new = module.add_argument(
                    block,
                    module.value(argument).ty().clone(),
                    location.clone(),
                );
                module.replace_all_uses(argument, new);
                sides.push(new);
            }
            flags.push(module.add_argument(
                block,
                Type::tensor(&[], ElementType::I1),
                location.clone(),
            ));
        }
        module.retain_arguments(block, |position| position >= old.len());
        let (mut results, (lhs, rhs)) =
            (module.op(end).operands().ids().to_vec(), sides.split_at(old.len() / 2));
        let mut builder = Builder::before(module, end);
        for (result, (&lhs, &rhs)) in zip(&mut results, zip(lhs, rhs)) {
            let with_rhs = builder.value(Select::build(flags[0], *result, rhs))?;
            *result = builder.value(Select::build(flags[1], with_rhs, lhs))?;
        }
        results.push(builder.value(Or::build(flags[0], flags[1]))?);
        module.set_operands(end, &results)
    }

    /// The inputs of a reduction with one shape, and its initial values, as its body takes them.
    fn reduced(&mut self, mut operands: Vec<Padded>) -> Result<(Vec<Padded>, Vec<ValueId>)> {
        let mut inits = values(&operands.split_off(operands.len() / 2));
        self.unify(&mut operands)?;
        for (position, (input, init)) in zip(&mut operands, &mut inits).enumerate() {
            let element = self.emit.element(self.emit.result(position));
            if element.as_quantized().is_none() {
                input.value = self.emit.convert(input.value, &element)?;
                *init = self.emit.convert(*init, &element)?;
            }
        }
        Ok((operands, inits))
    }

    pub(super) fn reduce(&mut self, operands: Vec<Padded>) -> Outcome {
        let ((inputs, mut inits), dimensions) =
            (self.reduced(operands)?, self.dimensions("dimensions"));
        let kept = inputs[0].dimensions().filter(|d| !dimensions.contains(d));
        let axes: Vec<Axis> = kept.map(|d| inputs[0].axes[d]).collect();
        let (body, mut masked) = (self.copy_region(0), values(&inputs));
        let neutrals = inits.iter().enumerate().map(|(at, &init)| self.neutral(body, at, init));
        if let Some(neutrals) = neutrals.collect::<Result<Option<Vec<_>>>>()? {
            for (value, (input, neutral)) in zip(&mut masked, zip(&inputs, neutrals)) {
                *value = self.fill(input, dimensions.iter().copied(), neutral)?;
            }
        } else if let Some(mask) = self.mask(&inputs[0].axes, dimensions.iter().copied())? {
            self.guard(body)?;
            masked.push(mask);
            inits.push(self.emit.integer(ElementType::I1, &[], 1)?);
        }
        let results =
            self.emit.builder.values(Reduce::build(&masked, &inits, &dims(dimensions), body))?;
        Ok(results.into_iter().map(|value| Padded::new(value, axes.clone())).collect())
    }

    /// The op itself pads with the initial values, so they are right for the padding too.
    pub(super) fn reduce_window(&mut self, operands: Vec<Padded>) -> Outcome {
        let (inputs, inits) = self.reduced(operands)?;
        let lengths = self.dimensions("window_dimensions");
        let windows = self.windows(&lengths, ["base_dilations", "window_dilations"]);
        let axes = zip(&inputs[0].axes, &windows).map(|(&axis, &window)| self.slide(axis, window));
        let axes = axes.collect::<Result<_>>()?;
        let overhanging = inputs[0].dimensions().filter(|&d| windows[d].edges[1].max > 0);
        let masked =
            zip(&inputs, &inits).map(|(it, &init)| self.fill(it, overhanging.clone(), init));
        let masked = masked.collect::<Result<Vec<_>>>()?;
        self.rebuild([masked, inits].concat(), axes)
    }

    pub(super) fn select_and_scatter(&mut self, operands: Vec<Padded>) -> Outcome {
        let (operand, mut source, init) = (&operands[0], operands[1].clone(), operands[2].value);
        let windows = self.windows(&self.dimensions("window_dimensions"), ["", ""]);
        let mut overlapping = Vec::new();
        for (d, (&axis, &window)) in zip(&operand.axes, &windows).enumerate() {
            if axis.is_padded() && window.edges[1].max > 0 {
                return Err(self.unsupported_in("a dimension whose end it pads"));
            }
            let places = self.slide(axis, window)?;
            let size = self.meet(places, source.axes[d])?.size;
            self.set_axis(&mut source, d, Axis { size, ..places })?;
            let is_apart = window.span == 1 && window.edges[1].is(0);
            overlapping.extend((source.axes[d].is_padded() && !is_apart).then_some(d));
        }
        if !overlapping.is_empty() {
            let body = self.emit.op().regions().last().expect("the op was verified").id();
            let element = self.emit.element(self.emit.result(0));
            let start = self.emit.convert(init, &element)?;
            let neutral = self.neutral(body, 0, start)?.ok_or_else(|| self.unsupported())?;
            source.value = self.emit.convert(source.value, &element)?;
            source.value = self.fill(&source, overlapping, neutral)?;
        }
        self.rebuild(vec![operand.value, source.value, init], operand.axes.clone())
    }

    /// One more key, compared first, keeps the padding at the end.
    pub(super) fn sort(&mut self, mut inputs: Vec<Padded>) -> Outcome {
        let axes = self.unify(&mut inputs)?;
        let along = self.emit.view::<Sort>().dimension().rem_euclid(axes.len() as i64) as usize;
        let Some(is_real) = self.mask(&axes, [along])? else {
            return self.rebuild(values(&inputs), axes);
        };
        let is_padding = self.emit.apply(Not::def(), [is_real])?;
        let (key, comparator) =
            (self.emit.convert(is_padding, &ElementType::U8)?, self.copy_region(0));
        let (location, module) =
            (self.emit.op().location().clone(), self.emit.builder.module_mut());
        let block = module.region(comparator).entry().expect("the op was verified");
        let (block, end) = (block.id(), block.last().expect("so was this").id());
        let ty = Type::tensor(&[], ElementType::U8);
        let [a, b] = [(); 2].map(|()| module.add_argument(block, ty.clone(), location.clone()));
        let verdict = module.op(end).operands().ids()[0];
        let mut builder = Builder::before(module, end);
        let before = builder.value(Compare::build(a, b, ComparisonDirection::Lt))?;
        let tie = builder.value(Compare::build(a, b, ComparisonDirection::Eq))?;
        let then = builder.value(And::build(tie, verdict))?;
        let verdict = builder.value(Or::build(before, then))?;
        module.set_operand(end, 0, verdict);
        let state = self.emit.op().to_state().operands(values(&inputs)).operands([key]);
        let results = self.emit.builder.values(state.regions([comparator]))?;
        Ok(results.into_iter().map(|value| Padded::new(value, axes.clone())).collect())
    }
}
