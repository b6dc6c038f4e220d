//! Finding or making a value that an op can take.

use hlo_ops::dialect::OpDef;
use hlo_ops::dialects::stablehlo::{
    BroadcastInDim, Clamp, Compare, ComparisonDirection, Constant, Convert, Floor, Pad, Reshape,
    Return, Select,
};
use hlo_ops::ir::{
    DenseElements, ElementType, Location, OpState, RegionId, TensorType, Type, ValueId,
};

use super::data::{self, SMALL};
use super::{Facts, Generator};
use crate::program::Fidelity;

impl Generator {
    /// A new argument of the function, or now and then a constant.
    pub(super) fn input(&mut self, shape: &[usize], element: &ElementType) -> ValueId {
        let ty = TensorType::new(shape, element.clone());
        let (constant, bound) = data::constant(&mut self.random, ty, self.specials);
        let facts = Facts { fidelity: Fidelity::Bits, bound };
        if self.in_callee || self.random.usize(..5) == 0 {
            return self.helper(Constant::build(constant), facts).expect("it is valid");
        }
        self.argument(constant, facts)
    }

    pub(super) fn argument(&mut self, elements: DenseElements, facts: Facts) -> ValueId {
        let ty = elements.ty().clone().into();
        let argument = self.module.add_argument(self.entry, ty, Location::unknown());
        self.arguments.push(elements);
        self.record(argument, facts);
        argument
    }

    pub(super) fn scalar(&mut self, value: f64, element: &ElementType) -> Option<ValueId> {
        let constant = DenseElements::from_floats(TensorType::new(&[], element.clone()), [value]);
        let facts = Facts { fidelity: Fidelity::Bits, bound: value.abs() };
        self.helper(Constant::build(constant.ok()?), facts)
    }

    /// A value of at least this fidelity, most often a recent one.
    pub(super) fn pick(&mut self, fidelity: Fidelity) -> ValueId {
        let suitable = self.scope.iter().rev().filter(|id| self.facts[id].fidelity >= fidelity);
        let reach = if self.random.usize(..4) == 0 { usize::MAX } else { 2 };
        let suitable: Vec<ValueId> = suitable.copied().take(reach).collect();
        if !suitable.is_empty() && self.random.usize(..12) > 0 {
            return self.choose(&suitable);
        }
        let (shape, element) = (self.any_shape(), self.any_element());
        let input = self.input(&shape, &element);
        self.scope.push(input);
        input
    }

    /// The same, but not quantized.
    pub(super) fn pick_plain(&mut self, fidelity: Fidelity) -> Option<ValueId> {
        Some(self.pick(fidelity)).filter(|&id| self.element_of(id).as_quantized().is_none())
    }

    /// A value of this type: one in scope, another made to fit, or a new input.
    pub(super) fn fit(
        &mut self,
        shape: &[usize],
        element: &ElementType,
        fidelity: Fidelity,
    ) -> Option<ValueId> {
        let ty = Type::tensor(shape, element.clone());
        let mut fitting = self.scope.clone();
        fitting.retain(|&id| {
            *self.module.value(id).ty() == ty && self.facts[&id].fidelity >= fidelity
        });
        if !fitting.is_empty() && self.random.usize(..4) > 0 {
            return Some(self.choose(&fitting));
        }
        if element.as_quantized().is_some() || !self.has_room_for(shape) {
            return None;
        }
        let adapted = self.random.bool().then(|| self.adapt(shape, element, fidelity)).flatten();
        Some(adapted.unwrap_or_else(|| self.input(shape, element)))
    }

    fn adapt(
        &mut self,
        shape: &[usize],
        element: &ElementType,
        fidelity: Fidelity,
    ) -> Option<ValueId> {
        let mut value = self.pick_plain(fidelity.max(Fidelity::Equal))?;
        if self.element_of(value) != *element {
            let facts = self.converted(value, element);
            (facts.fidelity >= fidelity).then_some(())?;
            value = self.helper(Convert::build(value).result_element(element.clone()), facts)?;
        }
        let (from, facts) = (self.shape(value), self.facts[&value]);
        if from == shape {
            Some(value)
        } else if from.iter().product::<usize>() == shape.iter().product::<usize>() {
            self.helper(Reshape::build(value).result_shape(shape), facts)
        } else if from.len() == shape.len() {
            let (filler, none) = (self.input(&[], element), vec![0; shape.len()]);
            let high: Vec<i64> =
                shape.iter().zip(from).map(|(&to, from)| to as i64 - from as i64).collect();
            self.helper(Pad::build(value, filler, &none, &high, &none), self.join(&[value, filler]))
        } else {
            let place =
                |&size: &usize| shape.iter().rposition(|&to| to == size).map(|at| at as i64);
            let positions = from.iter().map(place).collect::<Option<Vec<_>>>()?;
            self.helper(BroadcastInDim::build(value, &positions).result_shape(shape), facts)
        }
    }

    /// What holds for `value` once it is converted, which rounds in just one way.
    pub(super) fn converted(&self, value: ValueId, to: &ElementType) -> Facts {
        let facts = self.facts[&value].at_most(Fidelity::Identical);
        let stays_whole = facts.bound <= data::whole_number_limit(to);
        Facts { bound: if stays_whole { facts.bound } else { f64::INFINITY }, ..facts }
    }

    /// `value` with its floats made whole numbers of at most `bound`, or of [`SMALL`].
    pub(super) fn tame(&mut self, mut value: ValueId, bound: f64) -> Option<ValueId> {
        let (element, facts) = (self.element_of(value), self.facts[&value]);
        match element {
            _ if facts.fidelity == Fidelity::Rounded || element.as_quantized().is_some() => {
                return None;
            }
            _ if data::format(&element).is_none() || facts.bound <= bound.max(SMALL) => {
                return Some(value);
            }
            ElementType::Float(format) if format.is_signed() => {}
            _ => return None,
        }
        let facts = facts.at_most(Fidelity::Identical);
        if facts.bound.is_infinite() {
            value = self.helper(Floor::build(value), facts)?;
            if !self.specials {
                // A remainder by zero is NaN, which a sort without a total order must not meet.
                let test = Compare::build(value, value, ComparisonDirection::Eq);
                let is_number = self.helper(test, facts)?;
                let zeros = Convert::build(is_number).result_element(element.clone());
                let zeros = self.helper(zeros, facts)?;
                value = self.helper(Select::build(is_number, value, zeros), facts)?;
            }
        }
        let (low, high) = (self.scalar(-SMALL, &element)?, self.scalar(SMALL, &element)?);
        self.helper(Clamp::build(low, value, high), Facts { bound: SMALL, ..facts })
    }

    /// A region that returns what `body` makes of arguments with these types and facts.
    pub(super) fn region(
        &mut self,
        parameters: &[(Type, Facts)],
        body: impl FnOnce(&mut Self, &[ValueId]) -> Option<Vec<ValueId>>,
    ) -> Option<RegionId> {
        self.region_ending_in(Return::def(), parameters, body)
    }

    pub(super) fn region_ending_in(
        &mut self,
        terminator: &'static OpDef,
        parameters: &[(Type, Facts)],
        body: impl FnOnce(&mut Self, &[ValueId]) -> Option<Vec<ValueId>>,
    ) -> Option<RegionId> {
        let region = self.module.create_region();
        let (outer, visible) = (self.block, self.scope.clone());
        self.block = self.module.create_block(region);
        let mut arguments = Vec::new();
        for (ty, facts) in parameters {
            arguments.push(self.module.add_argument(self.block, ty.clone(), Location::unknown()));
            self.record(arguments[arguments.len() - 1], *facts);
        }
        let ended = body(self, &arguments)
            .and_then(|values| self.insert(OpState::new(terminator).operands(values)));
        (self.block, self.scope) = (outer, visible);
        ended.map(|_| region)
    }

    /// The type and the facts of one element of `value`.
    pub(super) fn scalar_parameter(&self, value: ValueId) -> (Type, Facts) {
        (Type::tensor(&[], self.element_of(value)), self.facts[&value])
    }
}
