//! Reading the bits of elements as elements of another type, and perhaps width.

use hlo_loops::{Binary, Builder, Type, Value};

use super::integer::extend;
use super::{Element, Scalar, narrow};

/// The element whose bits are those of `pieces`, the first one lowest.
pub(super) fn join(b: &mut Builder, pieces: &[Scalar], from: Element, to: Element) -> Scalar {
    let (piece_bits, part_bits) = (from.real().bits(), to.real().bits());
    let ty = if piece_bits.max(part_bits) > 32 { Type::I64 } else { Type::I32 };
    let words = Scalar::flatten(pieces);
    to.assemble(|part| {
        let start = part as u32 * part_bits;
        let mut bits = b.int(ty, 0);
        for word in start / piece_bits..(start + part_bits).div_ceil(piece_bits) {
            let piece = to_bits(b, words[word as usize], from.real());
            let piece = b.convert_unsigned(piece, ty);
            let shift = i64::from(word * piece_bits) - i64::from(start);
            let direction = if shift < 0 { Binary::ShrU } else { Binary::Shl };
            let placed = b.binary_int(direction, piece, shift.abs());
            bits = b.or(bits, placed);
        }
        from_bits(b, bits, to.real())
    })
}

/// The piece of `x` with the `I64` number `piece`, counted from the lowest bits.
pub(super) fn split(
    b: &mut Builder,
    x: Scalar,
    piece: Value,
    from: Element,
    to: Element,
) -> Scalar {
    let (word_bits, part_bits) = (i64::from(from.real().bits()), i64::from(to.real().bits()));
    let words = x.map(|word| to_bits(b, word, from.real()));
    let first = b.binary_int(Binary::Mul, piece, to.bits().into());
    to.assemble(|part| {
        let start = b.binary_int(Binary::Add, first, part as i64 * part_bits);
        let boundary = b.index(word_bits);
        let is_first = b.lt(start, boundary);
        let word = b.select(is_first, words.re, words.im.unwrap_or(words.re));
        let shift = b.binary_int(Binary::RemU, start, word_bits);
        let shift = b.convert(shift, b.ty(word));
        let bits = b.binary(Binary::ShrU, word, shift);
        from_bits(b, bits, to.real())
    })
}

/// The bits of a real element, zero-extended.
fn to_bits(b: &mut Builder, x: Value, element: Element) -> Value {
    match element {
        Element::Bool => b.convert(x, Type::I32),
        Element::Integer(integer) => extend(b, x, integer.width(), false),
        Element::Float(format) | Element::Complex(format) => narrow::encode(b, x, format),
    }
}

/// The real element with the low bits of `bits`.
fn from_bits(b: &mut Builder, bits: Value, element: Element) -> Value {
    let bits = b.convert_unsigned(bits, super::float::bits_type(element.ty()));
    let is_signed = matches!(element, Element::Integer(integer) if integer.is_signed());
    let bits = extend(b, bits, element.bits(), is_signed);
    match element {
        Element::Bool => b.convert(bits, Type::Bool),
        Element::Integer(_) => bits,
        Element::Float(format) | Element::Complex(format) => narrow::decode(b, bits, format),
    }
}
