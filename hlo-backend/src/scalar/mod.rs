//! What each elementwise op does to one element, in the five register types of the loop IR.
//!
//! A narrow integer is held sign- or zero-extended, and a narrow float as the `F32` of equal value.

mod bits;
mod complex;
mod convert;
mod element;
mod float;
mod formula;
mod gamma;
mod integer;
mod narrow;
#[cfg(test)]
mod tests;
mod twofold;

use hlo_ops::dialects::stablehlo::ComparisonDirection;
use hlo_ops::ir::FloatFormat;

pub(crate) use self::element::{Element, Scalar};
use hlo_loops::{Binary, Builder, Value};

/// An operation whose operands and result are of one kind of element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Arithmetic {
    Abs,
    Add,
    And,
    Atan2,
    Cbrt,
    Ceil,
    Cosine,
    CountLeadingZeros,
    Digamma,
    Divide,
    Erf,
    ErfInv,
    Erfc,
    Exp2,
    Exponential,
    ExponentialMinusOne,
    Floor,
    Lgamma,
    Log,
    Log2,
    LogPlusOne,
    Logistic,
    Maximum,
    Minimum,
    Multiply,
    Negate,
    Not,
    Or,
    Popcnt,
    Power,
    Remainder,
    RoundNearestAfz,
    RoundNearestEven,
    Rsqrt,
    ShiftLeft,
    ShiftRightSigned,
    ShiftRightLogical,
    Sign,
    Sine,
    Sqrt,
    Subtract,
    Tan,
    Tanh,
    Xor,
}

/// A function of elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Function {
    Arithmetic(Arithmetic),
    Compare {
        direction: ComparisonDirection,
        total_order: bool,
    },
    /// A comparison in which the zeros are equal, and all NaNs are equal and come last.
    CompareWeakly(ComparisonDirection),
    /// `a * b + c` with one rounding.
    Fma,
    Clamp,
    Select,
    Convert,
    Complex,
    Real,
    Imag,
    IsFinite,
    ReducePrecision {
        exponent_bits: u32,
        mantissa_bits: u32,
    },
    /// The element whose bits are those of the operands, the first one lowest.
    JoinBits,
    /// The piece of the first operand's bits that the second one numbers.
    SplitBits,
}

/// A function with the types of its first operand and its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Operation {
    pub function: Function,
    pub from: Element,
    pub to: Element,
}

impl Operation {
    pub(crate) fn arithmetic(op: Arithmetic, element: Element) -> Self {
        Operation { function: Function::Arithmetic(op), from: element, to: element }
    }

    pub(crate) fn convert(from: Element, to: Element) -> Self {
        Operation { function: Function::Convert, from, to }
    }

    /// Whether [`Self::apply`] has a meaning for these types.
    pub(crate) fn is_defined(self) -> bool {
        let Function::Arithmetic(op) = self.function else { return true };
        match self.from {
            Element::Bool => integer::boolean(op).is_some(),
            Element::Integer(_) => integer::is_defined(op),
            Element::Float(_) => float::function(op).is_some(),
            Element::Complex(_) => complex::function(op).is_some(),
        }
    }

    pub(crate) fn apply(self, b: &mut Builder, operands: &[Scalar]) -> Scalar {
        let Operation { function, from, to } = self;
        let (x, y) = (operands[0], operands[operands.len() - 1]);
        match function {
            Function::Arithmetic(op) => {
                arithmetic(b, op, from, x, y).expect("only defined operations are compiled")
            }
            Function::Compare { direction, total_order } => {
                compare(b, direction, total_order, from, x, y).into()
            }
            Function::CompareWeakly(direction) => {
                let is_float = matches!(from, Element::Float(_));
                let [x, y] =
                    [x, y].map(|it| if is_float { float::canonical(b, it.re).into() } else { it });
                compare(b, direction, true, from, x, y).into()
            }
            Function::Fma => match to {
                Element::Float(format) => {
                    narrow::fma(b, [x.re, operands[1].re, y.re], format).into()
                }
                _ => unreachable!("only floats have an `fma`"),
            },
            Function::Clamp => {
                let raised = Self::arithmetic(Arithmetic::Maximum, to).apply(b, &[operands[1], x]);
                Self::arithmetic(Arithmetic::Minimum, to).apply(b, &[raised, y])
            }
            Function::Select => Scalar::select(b, x.re, operands[1], y),
            Function::Convert => convert::convert(b, x, from, to),
            Function::Complex => Scalar::complex(x.re, y.re),
            Function::Real => x.re.into(),
            Function::Imag => match (x.im, to) {
                (Some(im), _) => im.into(),
                // Not every format has a zero.
                (None, Element::Float(format)) => {
                    to.constant(b, &format.encode(0.0).to_le_bytes()[..to.bytes()])
                }
                (None, _) => b.constant(to.ty(), 0).into(),
            },
            Function::IsFinite => float::is_finite(b, x.re).into(),
            Function::ReducePrecision { exponent_bits, mantissa_bits } => match from {
                Element::Float(format) => {
                    narrow::reduce_precision(b, x.re, format, exponent_bits, mantissa_bits).into()
                }
                _ => x,
            },
            Function::JoinBits => bits::join(b, operands, from, to),
            Function::SplitBits => bits::split(b, x, y.re, from, to),
        }
    }

    /// Roughly how many instructions the operation takes.
    pub(crate) fn cost(self) -> u32 {
        use Arithmetic::*;
        let base = match self.function {
            Function::Arithmetic(op) => match op {
                Lgamma | Digamma => 160,
                Power | Atan2 | Remainder | Tan | Cbrt | Erfc | ErfInv => 40,
                Cosine | Sine | Erf | Log | Log2 | LogPlusOne | Logistic | Tanh => 24,
                Exp2 | Exponential | ExponentialMinusOne => 16,
                Abs if matches!(self.from, Element::Complex(_)) => 24,
                Divide | Sqrt | Rsqrt => 10,
                Popcnt | CountLeadingZeros | RoundNearestAfz | Sign => 4,
                _ => 1,
            },
            Function::ReducePrecision { .. } => 8,
            _ => 1,
        };
        match self.to {
            Element::Complex(_) => base * 4,
            Element::Float(format) if format.bit_width() < 32 => base + 3,
            _ => base,
        }
    }

    /// Whether the operation adds or subtracts floats, so that a long chain of it drifts.
    pub(crate) fn is_rounded_sum(self) -> bool {
        matches!(self.function, Function::Arithmetic(Arithmetic::Add | Arithmetic::Subtract))
            && matches!(self.to.real(), Element::Float(_))
    }

    /// Whether the operation multiplies floats, so that it may overflow in another order.
    pub(crate) fn is_rounded_product(self) -> bool {
        self.function == Function::Arithmetic(Arithmetic::Multiply)
            && matches!(self.to.real(), Element::Float(_))
    }

    /// Whether applying the operation to the element stored as `bytes` once or many times is the same.
    pub(crate) fn is_unmoved_by(self, bytes: &[u8]) -> bool {
        use Arithmetic::*;
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        let is_one = match self.to.real() {
            Element::Float(format) => bits == format.encode(1.0).into(),
            _ => bits == 1,
        };
        match self.function {
            Function::Arithmetic(Minimum | Maximum | And | Or) => true,
            Function::Arithmetic(Add | Xor) => {
                bits == 0 && self.to != Element::Float(FloatFormat::F8E8M0FNU)
            }
            Function::Arithmetic(Multiply) => is_one,
            _ => false,
        }
    }

    /// The instruction that reduces by this operation in any order, with its identity. Both apply
    /// to each part of a complex number.
    pub(crate) fn monoid(self) -> Option<(Binary, u64)> {
        use Arithmetic::*;
        let Function::Arithmetic(op) = self.function else { return None };
        let (element, ones) = (self.from, u64::MAX >> (64 - self.from.ty().bits()));
        if element != element.widened() {
            return None;
        }
        Some(match (element, op) {
            (Element::Bool, _) => integer::boolean(op)
                .filter(|_| op != Not)
                .map(|binary| (binary, u64::from(binary == Binary::And)))?,
            (Element::Float(format) | Element::Complex(format), Add) => {
                (Binary::Add, format.encode(-0.0))
            }
            (Element::Float(format), Multiply) => (Binary::Mul, format.encode(1.0)),
            (Element::Float(format), Minimum) => (Binary::Min, format.encode(f64::INFINITY)),
            (Element::Float(format), Maximum) => (Binary::Max, format.encode(-f64::INFINITY)),
            (Element::Integer(integer), _) => match (op, integer.is_signed()) {
                (Add, _) => (Binary::Add, 0),
                (Multiply, _) => (Binary::Mul, 1),
                (And, _) => (Binary::And, ones),
                (Or, _) => (Binary::Or, 0),
                (Xor, _) => (Binary::Xor, 0),
                (Minimum, true) => (Binary::Min, ones >> 1),
                (Maximum, true) => (Binary::Max, ones ^ ones >> 1),
                (Minimum, false) => (Binary::MinU, ones),
                (Maximum, false) => (Binary::MaxU, 0),
                _ => return None,
            },
            _ => return None,
        })
    }
}

/// Operations of one operand ignore `y`.
fn arithmetic(
    b: &mut Builder,
    op: Arithmetic,
    element: Element,
    x: Scalar,
    y: Scalar,
) -> Option<Scalar> {
    Some(match element {
        Element::Bool if op == Arithmetic::Not => b.not(x.re).into(),
        Element::Bool => b.binary(integer::boolean(op)?, x.re, y.re).into(),
        Element::Integer(integer) => integer::apply(b, op, integer, x.re, y.re)?.into(),
        Element::Float(format) => {
            let result = float::function(op)?(b, x.re, y.re);
            use Arithmetic::{Add, Divide, Multiply, Subtract};
            match op {
                _ if float::is_exact(op) && format.has_negative_zero() => result,
                Add | Subtract | Multiply | Divide => narrow::round_result(b, result, format),
                _ => narrow::round(b, result, format),
            }
            .into()
        }
        Element::Complex(format) => {
            complex::apply(b, op, x, y)?.map(|part| narrow::round(b, part, format))
        }
    })
}

fn compare(
    b: &mut Builder,
    direction: ComparisonDirection,
    total_order: bool,
    element: Element,
    x: Scalar,
    y: Scalar,
) -> Value {
    use hlo_loops::Comparison::*;
    let is_unsigned = matches!(element, Element::Integer(integer) if !integer.is_signed());
    let (less, at_most) = if is_unsigned { (LtU, LeU) } else { (Lt, Le) };
    let (op, x, y) = match direction {
        ComparisonDirection::Eq => (Eq, x, y),
        ComparisonDirection::Ne => (Ne, x, y),
        ComparisonDirection::Lt => (less, x, y),
        ComparisonDirection::Le => (at_most, x, y),
        ComparisonDirection::Gt => (less, y, x),
        _ => (at_most, y, x),
    };
    if total_order && matches!(element, Element::Float(_)) {
        let (x, y) = (float::total_order_key(b, x.re), float::total_order_key(b, y.re));
        return b.compare(op, x, y);
    }
    let (Some(x_im), Some(y_im)) = (x.im, y.im) else { return b.compare(op, x.re, y.re) };
    // Complex numbers are ordered by their real parts first.
    let tie = b.eq(x.re, y.re);
    let (by_im, by_re) = (b.compare(op, x_im, y_im), b.compare(op, x.re, y.re));
    b.select(tie, by_im, by_re)
}
