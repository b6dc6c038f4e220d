//! The pure operations. `scalar` defines what they compute.

use super::Type;

/// An operation on one value that keeps its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Neg,
    Abs,
    /// Of booleans and integers.
    Not,
    Popcount,
    LeadingZeros,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    RoundEven,
}

impl Unary {
    pub(crate) fn accepts(self, ty: Type) -> bool {
        match self {
            Unary::Neg | Unary::Abs => ty != Type::Bool,
            Unary::Not => !ty.is_float(),
            Unary::Popcount | Unary::LeadingZeros => ty.is_integer(),
            _ => ty.is_float(),
        }
    }
}

/// A change of type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cast {
    /// By value, integers being signed. Floats saturate to integers, and NaN gives 0.
    Signed,
    /// By value, integers being unsigned.
    Unsigned,
    Bits,
    /// From the IEEE half in the low bits of an `I32` to `F32`.
    FromHalf,
    ToHalf,
}

/// An operation on two values of one type. Integers wrap, and are signed without the `U`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// The upper half of the unsigned product.
    MulHighU,
    /// For integers, `x / 0` is -1 and `MIN / -1` is `MIN`.
    Div,
    DivU,
    /// Of integers only: `x % 0` is `x` and `MIN % -1` is 0.
    Rem,
    RemU,
    /// For floats, propagates NaN and orders -0 before +0.
    Min,
    Max,
    MinU,
    MaxU,
    /// The bitwise operations take every type, floats too.
    And,
    Or,
    Xor,
    /// Shift amounts are unsigned, and one beyond the width shifts everything out.
    Shl,
    Shr,
    ShrU,
    /// By an amount modulo the width.
    RotateLeft,
    /// `a * 2^b` for the math functions: `a` is NaN or near 1, and `b` is a whole float below twice
    /// the largest exponent. Below `Type::least_exponent` it is zero whatever `a` is, and without
    /// the processor's slow handling of underflow.
    Scale,
}

impl Binary {
    pub(crate) fn is_commutative(self) -> bool {
        use Binary::*;
        matches!(self, Add | Mul | MulHighU | Min | Max | MinU | MaxU | And | Or | Xor)
    }

    pub(crate) fn accepts(self, ty: Type) -> bool {
        use Binary::*;
        match self {
            And | Or | Xor => true,
            Add | Sub | Mul | Div | Min | Max => ty != Type::Bool,
            Scale => ty.is_float(),
            _ => ty.is_integer(),
        }
    }

    /// The value that leaves the other operand as it is, if the operation can reduce.
    pub(crate) fn identity(self, ty: Type) -> Option<u64> {
        Some(match (self, ty.is_float()) {
            (Binary::Add, true) => ty.sign_bit(),
            (Binary::Mul, true) => ty.float_bits(1.0),
            (Binary::Min, true) => ty.float_bits(f64::INFINITY),
            (Binary::Max, true) => ty.float_bits(f64::NEG_INFINITY),
            (Binary::Add | Binary::Or | Binary::Xor | Binary::MaxU, _) => 0,
            (Binary::Mul, _) => 1,
            (Binary::Min, _) => ty.sign_bit() - 1,
            (Binary::Max, _) => ty.sign_bit(),
            (Binary::And | Binary::MinU, _) => ty.ones(),
            _ => return None,
        })
    }
}

/// A comparison; swap the operands for "greater". Only `Ne` holds for NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    LtU,
    LeU,
}

/// A function that is called lane by lane, and works in `F64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Libm {
    Sin,
    Cos,
    Tan,
    Fmod,
}

/// The terms of a fused multiply-add that are negated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Negate {
    pub product: bool,
    pub addend: bool,
}
