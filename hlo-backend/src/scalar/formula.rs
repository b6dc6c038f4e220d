//! Loop IR values with operators, so that long formulas read as they are written in books.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Sub};

use hlo_loops::{Builder, Unary, Value};

use super::float::with_sign;

/// A float or a condition, with the builder that it belongs to.
#[derive(Clone, Copy)]
pub(super) struct Term<'a, 'b> {
    pub builder: &'a RefCell<&'b mut Builder>,
    pub value: Value,
}

/// A term, or a number that takes the type of the term beside it.
pub(super) trait Operand: Copy {
    fn beside(self, other: Term) -> Value;
}

impl Operand for Term<'_, '_> {
    fn beside(self, _: Term) -> Value {
        self.value
    }
}

impl Operand for f64 {
    fn beside(self, other: Term) -> Value {
        other.map(|b, value| b.float(b.ty(value), self)).value
    }
}

impl Term<'_, '_> {
    pub fn map(self, function: impl FnOnce(&mut Builder, Value) -> Value) -> Self {
        Term { value: function(&mut self.builder.borrow_mut(), self.value), ..self }
    }

    pub fn zip(
        self,
        other: impl Operand,
        function: fn(&mut Builder, Value, Value) -> Value,
    ) -> Self {
        let other = other.beside(self);
        self.map(|b, value| function(b, value, other))
    }

    /// A number of this term's type.
    pub fn constant(self, number: f64) -> Self {
        Term { value: number.beside(self), ..self }
    }

    pub fn abs(self) -> Self {
        self.map(|b, x| b.unary(Unary::Abs, x))
    }

    pub fn sqrt(self) -> Self {
        self.map(|b, x| b.unary(Unary::Sqrt, x))
    }

    pub fn copysign(self, sign: Self) -> Self {
        self.abs().zip(sign, with_sign)
    }

    /// `self * factor + addend`, rounded once.
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        self.map(|b, x| b.fma(x, factor.value, addend.value))
    }

    pub fn equals(self, other: impl Operand) -> Self {
        self.zip(other, Builder::eq)
    }

    pub fn is_below(self, other: impl Operand) -> Self {
        self.zip(other, Builder::lt)
    }

    pub fn is_above(self, other: impl Operand) -> Self {
        self.zip(other, |b, x, y| b.lt(y, x))
    }

    pub fn is_nan(self) -> Self {
        self.zip(self, Builder::ne)
    }

    pub fn is_infinite(self) -> Self {
        self.abs().equals(f64::INFINITY)
    }

    pub fn is_finite(self) -> Self {
        self.abs().is_below(f64::INFINITY)
    }

    /// `self`, but `other` where `condition` holds.
    pub fn unless(self, condition: Self, other: impl Operand) -> Self {
        let other = other.beside(self);
        self.map(|b, value| b.select(condition.value, other, value))
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $build:ident),*) => {$(
        impl<Other: Operand> $operator<Other> for Term<'_, '_> {
            type Output = Self;

            fn $method(self, other: Other) -> Self {
                self.zip(other, Builder::$build)
            }
        }
    )*};
}

operators!(Add add add, Sub sub sub, Mul mul mul, Div div div, BitAnd bitand and, BitOr bitor or);

impl Neg for Term<'_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(|b, x| b.unary(Unary::Neg, x))
    }
}
