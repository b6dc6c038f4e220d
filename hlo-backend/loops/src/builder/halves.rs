//! Keeps 16-bit floats that are only moved or chosen from being widened and narrowed again.

use super::Builder;
use crate::ir::{Binary, Cast, Op, Type, Value};

/// How many selections are looked through, which keeps building linear.
const MAX_DEPTH: u32 = 3;

/// How 16 bits stand for an `F32`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Half {
    Ieee,
    /// As its upper half, like `bf16`.
    Upper,
}

impl Builder {
    /// The 16 bits of `value` without a conversion, if it was made from such bits.
    pub(super) fn half_bits(&mut self, value: Value, half: Half) -> Option<Value> {
        self.as_constant(value).is_none().then(|| self.half_bits_within(value, half, MAX_DEPTH))?
    }

    fn half_bits_within(&mut self, value: Value, half: Half, depth: u32) -> Option<Value> {
        let bits = match (self.op(value), half) {
            (Op::Constant(bits), Half::Upper) => self.constant(Type::I32, bits >> 16),
            (Op::Constant(_), Half::Ieee) => self.f32_to_half(value),
            (Op::Cast(Cast::FromHalf, bits), Half::Ieee) => bits,
            (Op::Binary(Binary::Shl, bits, by), Half::Upper) if self.as_int(by) == Some(16) => bits,
            (Op::Cast(Cast::Bits, inner), Half::Upper) => {
                return self.half_bits_within(inner, half, depth);
            }
            (Op::Select(test, a, b), _) if depth > 0 => {
                let a = self.half_bits_within(a, half, depth - 1)?;
                let b = self.half_bits_within(b, half, depth - 1)?;
                return Some(self.select(test, a, b));
            }
            _ => return None,
        };
        self.range(bits).within(0, u16::MAX.into()).then_some(bits)
    }
}
