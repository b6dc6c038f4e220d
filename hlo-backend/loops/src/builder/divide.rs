//! Integer division by a constant, as multiplications and shifts.

use super::Builder;
use crate::ir::{Binary, Comparison, Type, Unary, Value};

impl Builder {
    /// `a op divisor` for the four divisions and remainders.
    pub(super) fn divide(&mut self, op: Binary, a: Value, divisor: i64) -> Value {
        let (ty, range) = (self.ty(a), self.range(a));
        let wants_quotient = matches!(op, Binary::Div | Binary::DivU);
        if divisor == 0 {
            return if wants_quotient { self.int(ty, -1) } else { a };
        }
        if range.low >= 0 && divisor > 0 {
            let (whole, rest) = self.split_multiples(a, divisor);
            return match wants_quotient {
                true => {
                    let quotient = self.natural_quotient(rest, divisor);
                    self.add(whole, quotient)
                }
                false => self.natural_remainder(rest, divisor),
            };
        }
        let quotient = match op {
            Binary::Div | Binary::Rem => self.signed_quotient(a, divisor),
            _ => self.unsigned_quotient(a, divisor as u64 & ty.ones()),
        };
        if wants_quotient {
            return quotient;
        }
        let multiple = self.binary_int(Binary::Mul, quotient, divisor);
        let remainder = self.sub(a, multiple);
        if op == Binary::RemU && divisor > 0 {
            self.refine(remainder, 0, divisor - 1);
        }
        remainder
    }

    fn natural_quotient(&mut self, a: Value, divisor: i64) -> Value {
        let (ty, range) = (self.ty(a), self.range(a));
        let (low, high) = (range.low / divisor, range.high / divisor);
        if low == high {
            return self.int(ty, low);
        }
        let narrows = range.fits(Type::I32) && divisor.count_ones() > 1;
        let dividend = if narrows { self.convert(a, Type::I32) } else { a };
        let quotient = self.unsigned_quotient(dividend, divisor as u64);
        self.refine(quotient, low, high);
        self.convert(quotient, ty)
    }

    fn natural_remainder(&mut self, a: Value, divisor: i64) -> Value {
        let quotient = self.natural_quotient(a, divisor);
        if divisor.count_ones() == 1 && self.as_constant(quotient).is_none() {
            return self.binary_int(Binary::And, a, divisor - 1);
        }
        let multiple = self.binary_int(Binary::Mul, quotient, divisor);
        let remainder = self.sub(a, multiple);
        self.refine(remainder, 0, divisor - 1);
        remainder
    }

    fn signed_quotient(&mut self, a: Value, divisor: i64) -> Value {
        let magnitude = self.unary(Unary::Abs, a);
        let quotient = self.unsigned_quotient(magnitude, divisor.unsigned_abs());
        let sign = self.binary_int(Binary::Shr, a, (self.ty(a).bits() - 1).into());
        let sign = if divisor < 0 { self.not(sign) } else { sign };
        let flipped = self.xor(quotient, sign);
        self.sub(flipped, sign)
    }

    /// The upper half of the unsigned product, which for 64 bits takes four products of halves.
    fn high_product(&mut self, a: Value, factor: i64) -> Value {
        const LOW: i64 = u32::MAX as i64;
        if self.ty(a) == Type::I32 {
            return self.binary_int(Binary::MulHighU, a, factor);
        }
        let halves = |this: &mut Self, x| {
            [(Binary::And, LOW), (Binary::ShrU, 32)].map(|(op, by)| this.binary_int(op, x, by))
        };
        let product_plus = |this: &mut Self, x, factor: i64, addend| {
            let product = this.binary_int(Binary::Mul, x, factor & LOW);
            this.add(product, addend)
        };
        let [low, high] = halves(self, a);
        let lowest = self.binary_int(Binary::Mul, low, factor & LOW);
        let carried = self.binary_int(Binary::ShrU, lowest, 32);
        let first = product_plus(self, high, factor, carried);
        let [first_low, first_high] = halves(self, first);
        let second = product_plus(self, low, factor >> 32, first_low);
        let second_high = self.binary_int(Binary::ShrU, second, 32);
        let carried = self.add(first_high, second_high);
        product_plus(self, high, factor >> 32, carried)
    }

    /// Multiplies by the reciprocal, rounded up to one bit more than the dividend has.
    fn unsigned_quotient(&mut self, a: Value, divisor: u64) -> Value {
        let ty = self.ty(a);
        let floor_log = divisor.ilog2();
        if divisor.is_power_of_two() {
            return self.binary_int(Binary::ShrU, a, floor_log.into());
        }
        if divisor > ty.sign_bit() {
            let divisor = self.constant(ty, divisor);
            let fits_once = self.compare(Comparison::LeU, divisor, a);
            return self.convert(fits_once, ty);
        }
        let reciprocal = |shift: u32| (1u128 << (ty.bits() + shift)).div_ceil(divisor.into());
        let high = if self.range(a).low >= 0 {
            self.high_product(a, reciprocal(floor_log) as i64)
        } else {
            // The reciprocal's top bit is beyond the type: add `a` for it, halving to make room.
            let high = self.high_product(a, reciprocal(floor_log + 1) as i64);
            let difference = self.sub(a, high);
            let half = self.binary_int(Binary::ShrU, difference, 1);
            self.add(half, high)
        };
        self.binary_int(Binary::ShrU, high, floor_log.into())
    }
}
