//! Looks for the infinities and NaNs that make a product with zero NaN.

use crate::Element;

/// The exponent's bits among the highest 16 of a float.
pub(super) fn exponent_mask(element: Element) -> Option<u16> {
    match element {
        Element::F64 => Some(0x7ff0),
        Element::F32 | Element::Bf16 => Some(0x7f80),
        Element::F16 => Some(0x7c00),
        Element::I8 | Element::U8 | Element::I16 | Element::I32 => None,
    }
}

/// Looks at `count` elements that are `step` bytes apart.
pub(super) fn all_finite(element: Element, bytes: &[u8], count: usize, step: usize) -> bool {
    let (Some(mask), width) = (exponent_mask(element), element.bytes()) else { return true };
    if element == Element::F32 && step == width {
        // Without an early exit, the usual case is vectorised.
        let floats = bytes[..count * width].as_chunks().0.iter();
        return floats.fold(true, |all, &bits| all & f32::from_le_bytes(bits).is_finite());
    }
    let high_bits = |index: usize| [2, 1].map(|back| bytes[index * step + width - back]);
    (0..count).all(|index| u16::from_le_bytes(high_bits(index)) & mask != mask)
}
