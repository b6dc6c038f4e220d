//! Arithmetic on positions, simplified by what their ranges allow.

use super::{Affine, Graph, Id, Mask, Node, Variable, bit};
use crate::lower::codegen::places::DimOrder;
use crate::scalar::{Arithmetic, Element, Function, Operation};

impl Graph<'_> {
    /// The least and greatest values of a term.
    pub(crate) fn term_range(&self, term: Id) -> (i64, i64) {
        match self[term] {
            Node::Variable(variable) => (0, self.size(variable) - 1),
            Node::Quotient(ref dividend, divisor) => (0, self.range(dividend).1 / divisor),
            Node::Remainder(_, divisor) => (0, divisor - 1),
            Node::Clamped { low, high, .. } => (low, high),
            _ => (i64::MIN, i64::MAX),
        }
    }

    fn range(&self, position: &Affine) -> (i64, i64) {
        position.range(|term| self.term_range(term))
    }

    pub(crate) fn is_below(&self, position: &Affine, size: usize) -> bool {
        let (low, high) = self.range(position);
        low >= 0 && high < size as i64
    }

    pub(crate) fn position_mask(&self, position: &Affine) -> Mask {
        position.terms.iter().fold(0, |mask, &(term, _)| mask | self.mask(term))
    }

    /// How far `position` moves with each step of `variable`, if that is constant.
    pub(crate) fn stride(&self, position: &Affine, variable: Variable) -> Option<i64> {
        let own = self.term(variable);
        let is_regular =
            |&(term, _): &(Id, i64)| term == own || self.mask(term) & bit(variable) == 0;
        position.terms.iter().all(is_regular).then(|| position.factor(own))
    }

    /// A position that runs through `0..size`, by a variable that is added to `variables`.
    pub(crate) fn run(
        &mut self,
        size: usize,
        taken: Mask,
        variables: &mut Vec<Variable>,
    ) -> Affine {
        if size == 1 {
            return Affine::default();
        }
        let variable = self.variable(size as i64, taken | super::mask_of(variables));
        variables.push(variable);
        self.term(variable).into()
    }

    /// The quotient, rounded down, and the remainder.
    pub(crate) fn divide(&mut self, dividend: &Affine, divisor: i64) -> (Affine, Affine) {
        let (mut whole, mut rest) = (Affine::default(), Affine::from(dividend.constant));
        for &(term, factor) in &dividend.terms {
            match factor % divisor {
                0 => whole.terms.push((term, factor / divisor)),
                _ => rest.terms.push((term, factor)),
            }
        }
        let carried = self.range(&rest).0.div_euclid(divisor);
        let (whole, rest) = (whole.offset(carried), rest.offset(carried.wrapping_mul(-divisor)));
        if self.range(&rest).1 < divisor {
            return (whole, rest);
        }
        let quotient = self.add(Node::Quotient(rest.clone(), divisor));
        (whole.with_term(quotient, 1), self.add(Node::Remainder(rest, divisor)).into())
    }

    /// The place of an element in memory.
    pub(crate) fn flatten(&self, index: &[Affine], shape: &[usize], layout: DimOrder) -> Affine {
        let (mut flat, mut stride) = (Affine::default(), 1);
        for dim in layout.order(shape.len()).rev() {
            flat = flat.plus(&index[dim], stride);
            stride *= shape[dim] as i64;
        }
        while let Some(joined) = flat.terms.iter().find_map(|&(term, _)| self.rejoin(&flat, term)) {
            flat = joined;
        }
        flat
    }

    /// Turns a remainder and its quotient back into their dividend.
    fn rejoin(&self, sum: &Affine, remainder: Id) -> Option<Affine> {
        let Node::Remainder(dividend, divisor) = &self[remainder] else { return None };
        let factor = sum.factor(remainder);
        let is_partner = |&&(term, own): &&(Id, i64)| {
            matches!(&self[term], Node::Quotient(other, by) if other == dividend && by == divisor)
                && Some(own) == factor.checked_mul(*divisor)
        };
        let &(quotient, own) = sum.terms.iter().find(is_partner)?;
        Some(
            sum.clone()
                .with_term(quotient, -own)
                .with_term(remainder, -factor)
                .plus(dividend, factor),
        )
    }

    /// The index of the element at a row-major position in a shape that is not empty.
    pub(crate) fn unflatten(&mut self, mut flat: Affine, shape: &[usize]) -> Vec<Affine> {
        let mut index = vec![Affine::default(); shape.len()];
        let Some(first) = shape.iter().position(|&size| size > 1) else { return index };
        for dim in (first + 1..shape.len()).rev() {
            (flat, index[dim]) = self.divide(&flat, shape[dim] as i64);
        }
        index[first] = flat;
        index
    }

    /// Whether `position` is in `0..size`; `None` if it always is.
    pub(crate) fn within(&mut self, position: &Affine, size: usize) -> Option<Id> {
        let (low, high) = self.range(position);
        if self.is_below(position, size) {
            return None;
        }
        if high < 0 || low >= size as i64 || size == 0 {
            return Some(self.constant(Element::Bool, 0));
        }
        let low = position.constant.saturating_neg();
        let position = Affine { constant: 0, ..position.clone() };
        Some(self.add(Node::Within { position, low, high: low.saturating_add(size as i64 - 1) }))
    }

    pub(crate) fn both(&mut self, x: Option<Id>, y: Option<Id>) -> Option<Id> {
        let and = Operation::arithmetic(Arithmetic::And, Element::Bool);
        x.zip(y).map(|(x, y)| self.apply(and, &[x, y])).or(x).or(y)
    }

    /// `x` where `condition` holds or is absent, and otherwise `y`.
    pub(crate) fn select(&mut self, condition: Option<Id>, x: Id, y: Id, element: Element) -> Id {
        let select = Operation { function: Function::Select, from: Element::Bool, to: element };
        condition.map_or(x, |condition| self.apply(select, &[condition, x, y]))
    }

    /// An integer element as a position in `low..=high`.
    pub(crate) fn clamp(&mut self, value: Id, element: Element, low: i64, high: i64) -> Affine {
        let is_signed = matches!(element, Element::Integer(integer) if integer.is_signed());
        match (&self[value], element) {
            _ if low == high => low.into(),
            (Node::Constant(_, bytes), Element::Integer(integer)) => {
                let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | i128::from(byte));
                (integer.wrap(bits).clamp(low.into(), high.into()) as i64).into()
            }
            _ => self.add(Node::Clamped { value, is_signed, low, high }).into(),
        }
    }
}
