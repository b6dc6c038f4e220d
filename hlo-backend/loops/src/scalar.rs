//! What each operation computes on one element: for constant folding, the portable consumer's
//! kernels, and the operations that emitted code calls out for.

use super::ir::{Binary, Cast, Comparison, Libm, Memory, Negate, Op, Program, Type, Unary, Value};

/// The Rust type of an IR type's values. Operations that the type lacks return their operand.
pub(super) trait Scalar: bytemuck::Pod {
    fn from_word(bits: u64) -> Self;
    fn to_word(self) -> u64;
    fn unary(self, op: Unary) -> Self;
    fn binary(self, op: Binary, other: Self) -> Self;
    fn compare(self, op: Comparison, other: Self) -> bool;
    fn cast(self, cast: Cast, to: Type) -> u64;
    fn fma(self, _negate: Negate, _factor: Self, _addend: Self) -> Self {
        self
    }
}

macro_rules! integer {
    ($unsigned:ty, $signed:ty, $double:ty) => {
        impl Scalar for $unsigned {
            #[inline(always)]
            fn from_word(bits: u64) -> Self {
                bits as Self
            }

            #[inline(always)]
            fn to_word(self) -> u64 {
                self.into()
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn unary(self, op: Unary) -> Self {
                match op {
                    Unary::Neg => self.wrapping_neg(),
                    Unary::Abs => (self as $signed).unsigned_abs(),
                    Unary::Not => !self,
                    Unary::Popcount => self.count_ones() as Self,
                    Unary::LeadingZeros => self.leading_zeros() as Self,
                    _ => self,
                }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn binary(self, op: Binary, other: Self) -> Self {
                let (a, b) = (self as $signed, other as $signed);
                let last = Self::BITS as Self - 1;
                match op {
                    Binary::Add => self.wrapping_add(other),
                    Binary::Sub => self.wrapping_sub(other),
                    Binary::Mul => self.wrapping_mul(other),
                    Binary::MulHighU => {
                        ((self as $double * other as $double) >> Self::BITS) as Self
                    }
                    Binary::Div | Binary::DivU if other == 0 => Self::MAX,
                    Binary::Rem | Binary::RemU if other == 0 => self,
                    Binary::Div => a.wrapping_div(b) as Self,
                    Binary::DivU => self / other,
                    Binary::Rem => a.wrapping_rem(b) as Self,
                    Binary::RemU => self % other,
                    Binary::Min => a.min(b) as Self,
                    Binary::Max => a.max(b) as Self,
                    Binary::MinU => self.min(other),
                    Binary::MaxU => self.max(other),
                    Binary::And => self & other,
                    Binary::Or => self | other,
                    Binary::Xor => self ^ other,
                    Binary::Shl | Binary::ShrU if other > last => 0,
                    Binary::Shl => self << other,
                    Binary::ShrU => self >> other,
                    Binary::Shr => (a >> other.min(last)) as Self,
                    Binary::RotateLeft => self.rotate_left(other as u32),
                    Binary::Scale => self,
                }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn compare(self, op: Comparison, other: Self) -> bool {
                match op {
                    Comparison::Eq => self == other,
                    Comparison::Ne => self != other,
                    Comparison::Lt => (self as $signed) < other as $signed,
                    Comparison::Le => self as $signed <= other as $signed,
                    Comparison::LtU => self < other,
                    Comparison::LeU => self <= other,
                }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn cast(self, cast: Cast, to: Type) -> u64 {
                match (cast, to) {
                    (Cast::Signed, Type::F32) => (self as $signed as f32).to_word(),
                    (Cast::Signed, Type::F64) => (self as $signed as f64).to_word(),
                    (Cast::Signed, _) => self as $signed as u64 & to.ones(),
                    (Cast::Unsigned, Type::F32) => (self as f32).to_word(),
                    (Cast::Unsigned, Type::F64) => (self as f64).to_word(),
                    (Cast::FromHalf, _) => half::f16::from_bits(self as u16).to_f32().to_word(),
                    _ => self.to_word() & to.ones(),
                }
            }
        }
    };
}

integer!(u32, i32, u64);
integer!(u64, i64, u128);

macro_rules! float {
    ($float:ty, $bits:ty, $ty:expr) => {
        impl Scalar for $float {
            #[inline(always)]
            fn from_word(bits: u64) -> Self {
                Self::from_bits(bits as $bits)
            }

            #[inline(always)]
            fn to_word(self) -> u64 {
                self.to_bits().into()
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn unary(self, op: Unary) -> Self {
                match op {
                    Unary::Neg => -self,
                    Unary::Abs => self.abs(),
                    Unary::Sqrt => self.sqrt(),
                    Unary::Floor => self.floor(),
                    Unary::Ceil => self.ceil(),
                    Unary::Trunc => self.trunc(),
                    Unary::RoundEven => self.round_ties_even(),
                    _ => self,
                }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn binary(self, op: Binary, other: Self) -> Self {
                let bitwise = |op| Self::from_bits(self.to_bits().binary(op, other.to_bits()));
                match op {
                    Binary::Add => self + other,
                    Binary::Sub => self - other,
                    Binary::Mul => self * other,
                    Binary::Div => self / other,
                    // Without branches, so that they vectorise.
                    Binary::Min | Binary::Max => {
                        let is_min = op == Binary::Min;
                        let wins = if is_min { self < other } else { self > other };
                        let picked = if wins | self.is_nan() { self } else { other };
                        let of_equals = bitwise(if is_min { Binary::Or } else { Binary::And });
                        if self == other { of_equals } else { picked }
                    }
                    Binary::Scale => {
                        let vanishes = other < $ty.least_exponent() as Self;
                        let (factor, other) = if vanishes { (0.0, 0.0) } else { (self, other) };
                        // In two halves, each of which is a normal power of two.
                        let exponent = (other + $ty.rounding_shift() as Self).to_bits();
                        let power = |exponent: $bits| {
                            let biased = exponent.wrapping_add($ty.exponent_bias() as $bits);
                            Self::from_bits(biased << $ty.mantissa_bits())
                        };
                        factor * power(exponent >> 1) * power(exponent - (exponent >> 1))
                    }
                    _ => bitwise(op),
                }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn compare(self, op: Comparison, other: Self) -> bool {
                match op {
                    Comparison::Eq => self == other,
                    Comparison::Ne => self != other,
                    Comparison::Lt | Comparison::LtU => self < other,
                    Comparison::Le | Comparison::LeU => self <= other,
                }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn cast(self, cast: Cast, to: Type) -> u64 {
                match (cast, to) {
                    (Cast::Bits, _) => self.to_word(),
                    (Cast::ToHalf, _) => half::f16::from_f32(self as f32).to_bits().into(),
                    (_, Type::F32) => (self as f32).to_word(),
                    (_, Type::F64) => (self as f64).to_word(),
                    (Cast::Signed, Type::I32) => (self as i32 as u32).into(),
                    (Cast::Signed, _) => self as i64 as u64,
                    (_, Type::I32) => (self as u32).into(),
                    _ => self as u64,
                }
            }

            #[inline(always)]
            fn fma(self, negate: Negate, factor: Self, addend: Self) -> Self {
                let first = if negate.product { -self } else { self };
                first.mul_add(factor, if negate.addend { -addend } else { addend })
            }
        }
    };
}

float!(f32, u32, Type::F32);
float!(f64, u64, Type::F64);

impl Libm {
    pub(super) fn call(self, a: f64, b: f64) -> f64 {
        match self {
            Libm::Sin => libm::sin(a),
            Libm::Cos => libm::cos(a),
            Libm::Tan => libm::tan(a),
            Libm::Fmod => libm::fmod(a, b),
        }
    }
}

/// A pure operation with its types, apart from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Function {
    pub kind: Kind,
    /// The type of the last operand.
    pub from: Type,
    pub to: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Unary(Unary),
    Cast(Cast),
    Binary(Binary),
    Compare(Comparison),
    Select,
    Fma(Negate),
    Call(Libm),
}

impl Function {
    /// Splits a pure operation from its operands, the last of which is repeated to make three.
    pub(super) fn of(program: &Program, op: Op, to: Type) -> Option<(Self, [Value; 3])> {
        let (kind, operands) = match op {
            Op::Unary(op, a) => (Kind::Unary(op), [a, a, a]),
            Op::Cast(cast, a) => (Kind::Cast(cast), [a, a, a]),
            Op::Binary(op, a, b) => (Kind::Binary(op), [a, b, b]),
            Op::Compare(op, a, b) => (Kind::Compare(op), [a, b, b]),
            Op::Call(function, a, b) => (Kind::Call(function), [a, b, b]),
            Op::Select(a, b, c) => (Kind::Select, [a, b, c]),
            Op::Fma(negate, a, b, c) => (Kind::Fma(negate), [a, b, c]),
            _ => return None,
        };
        Some((Function { kind, from: program[operands[2]].ty, to }, operands))
    }

    /// Applies the function to zero-extended bits.
    #[inline]
    pub(super) fn apply(self, operands: [u64; 3]) -> u64 {
        match self.from {
            Type::Bool | Type::I32 => self.apply_as::<u32>(operands),
            Type::I64 => self.apply_as::<u64>(operands),
            Type::F32 => self.apply_as::<f32>(operands),
            Type::F64 => self.apply_as::<f64>(operands),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn apply_as<T: Scalar>(self, [x, y, z]: [u64; 3]) -> u64 {
        let (a, b, c) = (T::from_word(x), T::from_word(y), T::from_word(z));
        match self.kind {
            Kind::Unary(op) => a.unary(op).to_word(),
            Kind::Cast(cast) => a.cast(cast, self.to),
            Kind::Binary(op) => a.binary(op, b).to_word(),
            Kind::Compare(op) => a.compare(op, b).into(),
            Kind::Select if x != 0 => y,
            Kind::Select => z,
            Kind::Fma(negate) => a.fma(negate, b, c).to_word(),
            Kind::Call(function) => {
                self.to.float_bits(function.call(self.to.float(x), self.to.float(y)))
            }
        }
    }
}

impl Memory {
    /// The bits of the value that the element at the start of `bytes` loads as.
    #[inline]
    pub(super) fn read(self, bytes: &[u8]) -> u64 {
        use bytemuck::pod_read_unaligned as read;
        match self {
            Memory::Bool => (bytes[0] != 0).into(),
            Memory::I8 => (bytes[0] as i8 as u32).into(),
            Memory::U8 => bytes[0].into(),
            Memory::I16 => (read::<i16>(&bytes[..2]) as u32).into(),
            Memory::U16 => read::<u16>(&bytes[..2]).into(),
            Memory::I32 | Memory::F32 => read::<u32>(&bytes[..4]).into(),
            Memory::I64 | Memory::F64 => read(&bytes[..8]),
        }
    }
}
