//! The FlatBuffer that `jax.export` serializes to, of which only the module is read.

use super::MAGIC;

/// The position of `mlir_module_serialized` among the fields of the root table.
const MODULE_FIELD: usize = 13;

fn load<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

fn offset(bytes: &[u8], at: usize) -> Option<usize> {
    u32::from_le_bytes(load(bytes, at)?).try_into().ok()
}

/// The bytecode in `bytes`, if they are an export.
pub(super) fn module(bytes: &[u8]) -> Option<&[u8]> {
    // The root comes early, so this offset has zero bytes, which text has not.
    let table = offset(bytes, 0).filter(|&table| table <= u16::MAX.into())?;
    let distance = i32::from_le_bytes(load(bytes, table)?);
    let vtable = table.checked_add_signed(isize::try_from(distance).ok()?.checked_neg()?)?;
    let slot =
        |index: usize| Some(usize::from(u16::from_le_bytes(load(bytes, vtable + 2 * index)?)));
    // The sizes of the vtable and of the table come before the positions of the fields.
    let fields = (slot(0)? / 2).checked_sub(2)?;
    let bytecode_in = |field: usize| {
        let at = table + slot(2 + field).filter(|&position| field < fields && position != 0)?;
        let vector = at.checked_add(offset(bytes, at)?)?;
        let length = offset(bytes, vector)?;
        bytes[vector + 4..].get(..length).filter(|data| data.starts_with(MAGIC))
    };
    // A schema replaces a field by appending another.
    bytecode_in(MODULE_FIELD).or_else(|| (MODULE_FIELD..fields).find_map(bytecode_in))
}
