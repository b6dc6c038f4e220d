//! What each CHLO op does, without its decomposition.

use hlo_ops::dialects::chlo::{self, EveryOp as Is};
use hlo_ops::ir::{Attribute, ElementType};

use super::index::{natural, naturals, tabulate};
use super::operation::{Binary, Operation, Outcome};
use super::ops::contraction::{self, DotDimensions};
use super::ops::{elementwise, reduction};
use super::scalar::convert::convert;
use super::scalar::{arithmetic, bits, complex, special};
use super::stablehlo::dot_dimensions;
use crate::host::Result;
use crate::tensor::{Number, Tensor};

fn polygamma(_: &ElementType, n: Number, x: Number) -> Number {
    Number::Float(special::polygamma(n.real(), x.real()))
}

fn zeta(_: &ElementType, x: Number, q: Number) -> Number {
    Number::Float(special::zeta(x.real(), q.real()))
}

impl<'o> Operation<'o, '_> {
    pub fn chlo(&mut self, op: Is<'o>) -> Outcome {
        self.expect_broadcast_element(op)?;
        match op {
            Is::Tan(_) => self.analytic(libm::tan, complex::tan),
            Is::Asin(_) => self.analytic(libm::asin, complex::asin),
            Is::Acos(_) => self.analytic(libm::acos, complex::acos),
            Is::Atan(_) => self.analytic(libm::atan, complex::atan),
            Is::Sinh(_) => self.analytic(libm::sinh, complex::sinh),
            Is::Cosh(_) => self.analytic(libm::cosh, complex::cosh),
            Is::Asinh(_) => self.analytic(libm::asinh, complex::asinh),
            Is::Acosh(_) => self.analytic(special::acosh, complex::acosh),
            Is::Atanh(_) => self.analytic(libm::atanh, complex::atanh),
            Is::AsinAcosKernel(_) => {
                self.unary(|_, z| Number::Complex(complex::asin_acos_kernel(z.complex())))
            }
            Is::Erf(_) => self.float(libm::erf),
            Is::Erfc(_) => self.float(libm::erfc),
            Is::ErfInv(_) => self.float(special::erf_inv),
            Is::Lgamma(_) => self.float(libm::lgamma),
            Is::Digamma(_) => self.float(special::digamma),
            Is::BesselI1e(_) => self.float(special::bessel_i1e),
            Is::Square(_) => self.unary(arithmetic::square),
            Is::Conj(_) => self.unary(arithmetic::conjugate),
            Is::IsInf(_) => self.unary(|_, x| x.real().is_infinite().into()),
            Is::IsPosInf(_) => self.unary(|_, x| (x.real() == f64::INFINITY).into()),
            Is::IsNegInf(_) => self.unary(|_, x| (x.real() == f64::NEG_INFINITY).into()),
            Is::Polygamma(_) => self.binary(polygamma),
            Is::Zeta(_) => self.binary(zeta),
            Is::NextAfter(_) => self.binary(bits::next_after),
            Is::Mulhi(_) => self.binary(bits::multiply_high),

            Is::BroadcastAdd(op) => self.broadcasting(op.broadcast_dimensions(), arithmetic::add),
            Is::BroadcastSubtract(op) => {
                self.broadcasting(op.broadcast_dimensions(), arithmetic::subtract)
            }
            Is::BroadcastMultiply(op) => {
                self.broadcasting(op.broadcast_dimensions(), arithmetic::multiply)
            }
            Is::BroadcastDivide(op) => {
                self.broadcasting(op.broadcast_dimensions(), arithmetic::divide)
            }
            Is::BroadcastRemainder(op) => {
                self.expect_real()?;
                self.broadcasting(op.broadcast_dimensions(), arithmetic::remainder)
            }
            Is::BroadcastPower(op) => {
                self.broadcasting(op.broadcast_dimensions(), arithmetic::power)
            }
            Is::BroadcastAtan2(op) => {
                self.broadcasting(op.broadcast_dimensions(), arithmetic::atan2)
            }
            Is::BroadcastMaximum(op) => {
                self.broadcasting(op.broadcast_dimensions(), arithmetic::maximum)
            }
            Is::BroadcastMinimum(op) => {
                self.broadcasting(op.broadcast_dimensions(), arithmetic::minimum)
            }
            Is::BroadcastComplex(op) => {
                self.broadcasting(op.broadcast_dimensions(), arithmetic::make_complex)
            }
            Is::BroadcastAnd(op) => self.broadcasting(op.broadcast_dimensions(), bits::and),
            Is::BroadcastOr(op) => self.broadcasting(op.broadcast_dimensions(), bits::or),
            Is::BroadcastXor(op) => self.broadcasting(op.broadcast_dimensions(), bits::xor),
            Is::BroadcastShiftLeft(op) => {
                self.broadcasting(op.broadcast_dimensions(), bits::shift_left)
            }
            Is::BroadcastShiftRightArithmetic(op) => {
                self.broadcasting(op.broadcast_dimensions(), bits::shift_right_arithmetic)
            }
            Is::BroadcastShiftRightLogical(op) => {
                self.broadcasting(op.broadcast_dimensions(), bits::shift_right_logical)
            }
            Is::BroadcastNextAfter(op) => {
                self.broadcasting(op.broadcast_dimensions(), bits::next_after)
            }
            Is::BroadcastPolygamma(op) => self.broadcasting(op.broadcast_dimensions(), polygamma),
            Is::BroadcastZeta(op) => self.broadcasting(op.broadcast_dimensions(), zeta),
            Is::BroadcastCompare(op) => {
                self.compare(&self.broadcast_operands(op.broadcast_dimensions())?)
            }
            Is::BroadcastSelect(_) => {
                let operands = self.broadcast_operands(None)?;
                self.result(elementwise::select(&operands[0], &operands[1], &operands[2])?)
            }

            Is::Constant(op) => self.constant(op.value()),
            Is::ConstantLike(op) => self.constant_like(op),
            Is::TopK(op) => {
                let (operand, k) = (self.real(op.operand())?, natural(op.k().into())?);
                self.results(reduction::top_k(&operand, k, self.declared_element(1)?)?)
            }
            Is::Scan(op) => self.scan(op),
            Is::RaggedDot(op) => self.ragged_dot(op),
        }
    }

    /// As in MLIR, these ops verify on any elements, though only some give them a meaning.
    fn expect_broadcast_element(&self, op: Is<'o>) -> Result<()> {
        use ElementType::{Complex, Float, Integer};
        let is_defined: fn(&ElementType) -> bool = match op {
            Is::BroadcastShiftLeft(_)
            | Is::BroadcastShiftRightArithmetic(_)
            | Is::BroadcastShiftRightLogical(_) => |it| matches!(it, Integer(ty) if !ty.is_bool()),
            Is::BroadcastNextAfter(_) | Is::BroadcastPolygamma(_) => |it| matches!(it, Float(_)),
            Is::BroadcastAtan2(_) => |it| matches!(it, Float(_) | Complex(_)),
            Is::BroadcastSubtract(_)
            | Is::BroadcastDivide(_)
            | Is::BroadcastRemainder(_)
            | Is::BroadcastPower(_) => |it| *it != ElementType::I1,
            _ => return Ok(()),
        };
        match self.element()? {
            element if is_defined(&element) => Ok(()),
            element => Err(format!("is not defined for {element}").into()),
        }
    }

    fn broadcasting(&self, dimensions: Option<&[i64]>, function: Binary) -> Outcome {
        self.pairwise(&self.broadcast_operands(dimensions)?, &function)
    }

    fn constant_like(&self, op: chlo::ConstantLike<'_>) -> Outcome {
        let value = match op.value() {
            Attribute::Bool(value) => Number::from(*value),
            Attribute::Integer(integer) => Number::Integer(integer.value()),
            Attribute::Float(float) => Number::Float(float.value()),
            Attribute::Elements(elements) if elements.len() == 1 => {
                Tensor::from_constant(elements)?.get(0)
            }
            _ => return Err("needs one number as its value".into()),
        };
        let element = self.element()?;
        self.result(tabulate(&element, self.tensor(op.operand()).shape(), &mut |_| {
            convert(value, &element)
        })?)
    }

    fn ragged_dot(&self, op: chlo::RaggedDot<'_>) -> Outcome {
        let (operands, numbers) = (self.reals()?, op.ragged_dot_dimension_numbers());
        let ragged = naturals(numbers.lhs_ragged_dimensions())?[0];
        let group = naturals(numbers.rhs_group_dimensions())?.first().copied();
        let operands = [0, 1, 2].map(|position| &*operands[position]);
        self.result(contraction::ragged_dot(
            operands,
            &dot_dimensions!(numbers),
            ragged,
            group,
            &self.element()?,
            self.scope.stop(),
        )?)
    }
}
