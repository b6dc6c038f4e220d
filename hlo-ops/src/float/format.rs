/// How a format spells the values that are not finite.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Specials {
    /// The largest exponent holds the infinities and the NaNs.
    Ieee,
    /// No infinity; the largest magnitude is NaN.
    NanIsAllOnes,
    /// No infinity; the bits of negative zero are NaN.
    NanIsNegativeZero,
    /// Every bit pattern is a finite number.
    None,
}

pub(super) struct Layout {
    name: &'static str,
    pub exponent_bits: u32,
    pub mantissa_bits: u32,
    pub bias: i32,
    pub specials: Specials,
}

macro_rules! formats {
    ($($variant:ident $name:literal $exponent:literal $mantissa:literal $bias:literal $specials:ident,)*) => {
        /// A binary floating-point format.
        ///
        /// ```
        /// use hlo_ops::ir::FloatFormat;
        ///
        /// assert_eq!(FloatFormat::BF16.round(257.0), 256.0);
        /// assert_eq!(FloatFormat::F16.encode(1.0), 0x3c00);
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum FloatFormat {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl FloatFormat {
            /// Every format, narrowest first.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub(super) const fn layout(self) -> Layout {
                match self {
                    $(Self::$variant => Layout {
                        name: $name,
                        exponent_bits: $exponent,
                        mantissa_bits: $mantissa,
                        bias: $bias,
                        specials: Specials::$specials,
                    },)*
                }
            }
        }
    };
}

formats! {
    F4E2M1FN "f4E2M1FN" 2 1 1 None,
    F6E2M3FN "f6E2M3FN" 2 3 1 None,
    F6E3M2FN "f6E3M2FN" 3 2 3 None,
    F8E3M4 "f8E3M4" 3 4 3 Ieee,
    F8E4M3 "f8E4M3" 4 3 7 Ieee,
    F8E4M3FN "f8E4M3FN" 4 3 7 NanIsAllOnes,
    F8E4M3FNUZ "f8E4M3FNUZ" 4 3 8 NanIsNegativeZero,
    F8E4M3B11FNUZ "f8E4M3B11FNUZ" 4 3 11 NanIsNegativeZero,
    F8E5M2 "f8E5M2" 5 2 15 Ieee,
    F8E5M2FNUZ "f8E5M2FNUZ" 5 2 16 NanIsNegativeZero,
    F8E5M3FNU "f8E5M3FNU" 5 3 15 NanIsAllOnes,
    F8E8M0FNU "f8E8M0FNU" 8 0 127 NanIsAllOnes,
    BF16 "bf16" 8 7 127 Ieee,
    F16 "f16" 5 10 15 Ieee,
    TF32 "tf32" 8 10 127 Ieee,
    F32 "f32" 8 23 127 Ieee,
    F64 "f64" 11 52 1023 Ieee,
}

impl FloatFormat {
    /// The format that MLIR calls `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().rev().copied().find(|format| format.name() == name)
    }

    /// The name in MLIR text, such as `bf16`.
    pub const fn name(self) -> &'static str {
        self.layout().name
    }

    /// The width of the exponent field.
    pub const fn exponent_bits(self) -> u32 {
        self.layout().exponent_bits
    }

    /// The width of the mantissa field, without the implicit leading bit.
    pub const fn mantissa_bits(self) -> u32 {
        self.layout().mantissa_bits
    }

    /// What is subtracted from the exponent field.
    pub const fn bias(self) -> i32 {
        self.layout().bias
    }

    /// Whether there is a sign bit.
    pub const fn is_signed(self) -> bool {
        !matches!(self, Self::F8E5M3FNU | Self::F8E8M0FNU)
    }

    /// Whether the format has a zero, and subnormals above it.
    pub const fn has_zero(self) -> bool {
        !matches!(self, Self::F8E8M0FNU)
    }

    /// Whether the format has infinities.
    pub const fn has_infinity(self) -> bool {
        matches!(self.layout().specials, Specials::Ieee)
    }

    /// Whether the format has a NaN.
    pub const fn has_nan(self) -> bool {
        !matches!(self.layout().specials, Specials::None)
    }

    /// Whether `-0.0` differs from `0.0`.
    pub const fn has_negative_zero(self) -> bool {
        self.is_signed() && !matches!(self.layout().specials, Specials::NanIsNegativeZero)
    }

    /// The number of significant bits.
    pub const fn bit_width(self) -> u32 {
        self.is_signed() as u32 + self.exponent_bits() + self.mantissa_bits()
    }

    /// The bytes that one value takes in memory.
    pub const fn byte_size(self) -> usize {
        self.bit_width().div_ceil(8).next_power_of_two() as usize
    }

    /// `tf32` is stored as an `f32` whose low bits are zero.
    pub(crate) const fn storage_shift(self) -> u32 {
        if matches!(self, Self::TF32) { 32 - self.bit_width() } else { 0 }
    }
}
