use super::format::{FloatFormat, Specials};

const F64_MANTISSA_BITS: u32 = 52;

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << F64_MANTISSA_BITS)
}

impl FloatFormat {
    /// The exact value of `bits`, as they are stored in memory.
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::F64 => f64::from_bits(bits),
            Self::F32 => f64::from(f32::from_bits(bits as u32)),
            _ => self.decode_narrow(bits >> self.storage_shift()),
        }
    }

    /// The stored bits of the nearest value, ties to even.
    ///
    /// A value that is too large becomes infinity, else NaN, else the largest number: the first of
    /// these that the format has.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Self::F64 => value.to_bits(),
            Self::F32 => u64::from((value as f32).to_bits()),
            _ => self.encode_narrow(value) << self.storage_shift(),
        }
    }

    /// As [`encode`](Self::encode), but a format with no zero reads one as its smallest number, as
    /// MLIR does with a literal.
    pub(crate) fn encode_literal(self, value: f64) -> u64 {
        if value == 0.0 && !self.has_zero() { 0 } else { self.encode(value) }
    }

    /// The nearest value that the format holds.
    pub fn round(self, value: f64) -> f64 {
        self.decode(self.encode(value))
    }

    fn magnitude_mask(self) -> u64 {
        (1 << (self.exponent_bits() + self.mantissa_bits())) - 1
    }

    fn infinity_bits(self) -> u64 {
        self.magnitude_mask() >> self.mantissa_bits() << self.mantissa_bits()
    }

    fn decode_narrow(self, bits: u64) -> f64 {
        let (mantissa_bits, mask) = (self.mantissa_bits(), self.magnitude_mask());
        let negative = self.is_signed() && bits & (mask + 1) != 0;
        let magnitude = bits & mask;
        let exponent = (magnitude >> mantissa_bits) as i32;
        let fraction = magnitude & ((1 << mantissa_bits) - 1);
        let scale = |exponent: i32| power_of_two(exponent - self.bias() - mantissa_bits as i32);
        let value = match self.layout().specials {
            Specials::Ieee if magnitude == self.infinity_bits() => f64::INFINITY,
            Specials::Ieee if magnitude > self.infinity_bits() => f64::NAN,
            Specials::NanIsAllOnes if magnitude == mask => f64::NAN,
            Specials::NanIsNegativeZero if negative && magnitude == 0 => f64::NAN,
            _ if exponent == 0 && self.has_zero() => fraction as f64 * scale(1),
            _ => (fraction | 1 << mantissa_bits) as f64 * scale(exponent),
        };
        if negative { -value } else { value }
    }

    fn encode_narrow(self, value: f64) -> u64 {
        let mask = self.magnitude_mask();
        let sign = if self.is_signed() && value.is_sign_negative() { mask + 1 } else { 0 };
        let infinity = self.infinity_bits();
        let (largest, overflow, nan) = match self.layout().specials {
            Specials::Ieee => {
                (infinity - 1, sign | infinity, sign | infinity | 1 << (self.mantissa_bits() - 1))
            }
            Specials::NanIsAllOnes => (mask - 1, sign | mask, sign | mask),
            Specials::NanIsNegativeZero => (mask, mask + 1, mask + 1),
            Specials::None => (mask, sign | mask, mask + 1),
        };
        if value.is_nan()
            || (!self.is_signed() && value < 0.0)
            || (!self.has_zero() && value == 0.0)
        {
            return nan;
        }
        match self.round_magnitude(value.abs()) {
            magnitude if magnitude > largest => overflow,
            0 if !self.has_negative_zero() => 0,
            magnitude => sign | magnitude,
        }
    }

    /// The exponent and mantissa fields of `magnitude`, as if the exponent had no upper limit.
    fn round_magnitude(self, magnitude: f64) -> u64 {
        if magnitude.is_infinite() {
            return u64::MAX;
        }
        let mantissa_bits = self.mantissa_bits();
        let lowest_field = i32::from(self.has_zero());
        let exponent = (magnitude.to_bits() >> F64_MANTISSA_BITS) as i32 - 1023;
        let exponent = exponent.max(lowest_field - self.bias());
        let unit = power_of_two(exponent - mantissa_bits as i32);
        // The leading bit of `units` carries into the exponent field.
        let units = (magnitude / unit).round_ties_even() as u64;
        ((((exponent + self.bias()) as u64) << mantissa_bits) + units)
            .saturating_sub(1 << mantissa_bits)
    }
}
