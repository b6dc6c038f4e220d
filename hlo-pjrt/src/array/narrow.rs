//! Elements narrower than a byte. We extend their sign, where hosts set only their low bits.

use hlo_ops::ir::ElementType;

/// From a host's form, whatever its high bits hold, to ours.
pub(crate) fn extend(element: &ElementType, bytes: &mut [u8]) {
    let width @ 1..8 = element.bit_width() else { return };
    let is_bool = *element == ElementType::I1;
    let is_signed = element.stored_integer().is_some_and(|it| it.is_signed());
    for byte in bytes {
        let high = *byte << (8 - width);
        *byte = match (is_bool, is_signed) {
            (true, _) => u8::from(*byte != 0),
            (_, true) => (high as i8 >> (8 - width)) as u8,
            _ => high >> (8 - width),
        };
    }
}

/// From our form to a host's.
pub(crate) fn mask(element: &ElementType, bytes: &mut [u8]) {
    if let width @ 1..8 = element.bit_width() {
        bytes.iter_mut().for_each(|byte| *byte &= (1 << width) - 1);
    }
}
