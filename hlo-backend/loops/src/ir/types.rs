//! The types of values and of elements in memory.

/// The type of a value. Integers carry no sign: the operation does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    I32,
    I64,
    F32,
    F64,
}

impl Type {
    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Type::I32 | Type::I64)
    }

    pub fn bits(self) -> u32 {
        match self {
            Type::Bool => 1,
            Type::I32 | Type::F32 => 32,
            Type::I64 | Type::F64 => 64,
        }
    }

    /// The value with every bit set.
    pub(crate) fn ones(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub(crate) fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The stored bits of a float's significand.
    pub(crate) fn mantissa_bits(self) -> u32 {
        if self == Type::F32 { 23 } else { 52 }
    }

    pub(crate) fn exponent_bias(self) -> i64 {
        if self == Type::F32 { 127 } else { 1023 }
    }

    /// Half the smallest subnormal is two to this power.
    pub(crate) fn least_exponent(self) -> f64 {
        -(self.exponent_bias() + i64::from(self.mantissa_bits())) as f64
    }

    /// The float that, added to a small one, leaves the nearest integer in the low bits.
    pub(crate) fn rounding_shift(self) -> f64 {
        1.5 * (1u64 << self.mantissa_bits()) as f64
    }

    /// Reads the bits of an integer as signed.
    pub(crate) fn signed(self, bits: u64) -> i64 {
        if self == Type::I32 { i64::from(bits as i32) } else { bits as i64 }
    }

    /// Reads the bits of a float.
    pub(crate) fn float(self, bits: u64) -> f64 {
        if self == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
    }

    /// The bits of the float of this type that is nearest to `value`.
    pub(crate) fn float_bits(self, value: f64) -> u64 {
        if self == Type::F32 { (value as f32).to_bits().into() } else { value.to_bits() }
    }
}

/// The type of an element in a buffer. Narrow integers load as `I32` and store truncated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    /// One byte: stored as 0 or 1, loaded as whether it is non-zero.
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    I64,
    F32,
    F64,
}

impl Memory {
    pub fn bytes(self) -> usize {
        match self {
            Memory::Bool | Memory::I8 | Memory::U8 => 1,
            Memory::I16 | Memory::U16 => 2,
            Memory::I32 | Memory::F32 => 4,
            Memory::I64 | Memory::F64 => 8,
        }
    }

    /// The type of a loaded element.
    pub fn ty(self) -> Type {
        match self {
            Memory::Bool => Type::Bool,
            Memory::I8 | Memory::U8 | Memory::I16 | Memory::U16 | Memory::I32 => Type::I32,
            Memory::I64 => Type::I64,
            Memory::F32 => Type::F32,
            Memory::F64 => Type::F64,
        }
    }
}

impl From<Type> for Memory {
    fn from(ty: Type) -> Self {
        match ty {
            Type::Bool => Memory::Bool,
            Type::I32 => Memory::I32,
            Type::I64 => Memory::I64,
            Type::F32 => Memory::F32,
            Type::F64 => Memory::F64,
        }
    }
}
