//! Constant tensors and dense arrays, whose bytes are copied once.

use super::Result;
use super::cursor::Cursor;
use crate::ir::{
    Attribute, ConstantSpelling, DenseArray, DenseElements, Diagnostic, ElementType, TensorType,
    Type,
};

pub(super) fn tensor(ty: Type, cursor: &mut Cursor<'_>) -> Result<Attribute> {
    let Type::Tensor(ty) = ty else { return Err(no_constant(&ty)) };
    let (stored, count) = (cursor.blob()?.rest(), ty.element_count().unwrap_or(0));
    // Booleans are packed eight to a byte, but some writers give each its own.
    let is_packed = *ty.element() == ElementType::I1 && stored.len() == count.div_ceil(8);
    let bytes = match is_packed {
        true => (0..count).map(|index| stored[index / 8] >> (index % 8) & 1).collect(),
        false => stored.to_vec(),
    };
    elements(ty, bytes).map(Attribute::Elements)
}

pub(super) fn array(ty: Type, cursor: &mut Cursor<'_>) -> Result<Attribute> {
    let Type::Scalar(element) = ty else { return Err(no_constant(&ty)) };
    let (count, stored) = (cursor.count()?, cursor.blob()?.rest());
    if count.checked_mul(element.byte_size()) != Some(stored.len()) {
        return Err(cursor.damaged("an array has the wrong length"));
    }
    Ok(match element {
        ElementType::I1 => Attribute::Bools(stored.iter().map(|&byte| byte != 0).collect()),
        ElementType::I64 => {
            Attribute::Dims(stored.as_chunks().0.iter().map(|&it| i64::from_le_bytes(it)).collect())
        }
        _ => {
            let ty = TensorType::new(&[count], element);
            Attribute::DenseArray(DenseArray::new(elements(ty, stored.to_vec())?))
        }
    })
}

pub(super) fn no_constant(ty: &Type) -> Diagnostic {
    Diagnostic::unlocated(format!("a constant cannot have type {ty}"))
}

pub(super) fn elements(ty: TensorType, mut bytes: Vec<u8>) -> Result<DenseElements> {
    let element = ty.element();
    let (width, is_signed) = match *element {
        ElementType::Float(format) | ElementType::Complex(format) => (format.bit_width(), false),
        ElementType::Integer(integer) => (integer.width(), integer.is_signed()),
        ElementType::Index => (64, true),
        _ => return Err(no_constant(&ty.into())),
    };
    match width {
        // MLIR leaves the spare bits of a byte clear, and the IR extends the sign into them.
        1..8 if is_signed => {
            bytes.iter_mut().for_each(|it| *it = ((*it << (8 - width)) as i8 >> (8 - width)) as u8)
        }
        1..8 => bytes.iter_mut().for_each(|it| *it &= (1 << width) - 1),
        8 | 16 | 32 | 64 => {}
        _ => {
            let message = format!("a constant of type {ty} cannot be read from bytecode");
            return Err(Diagnostic::unlocated(message));
        }
    }
    let is_empty_splat = ty.element_count() == Some(0) && !bytes.is_empty();
    let spelling = is_empty_splat.then(|| ConstantSpelling::EmptySplat(bytes.clone()));
    let elements = DenseElements::from_bytes(ty, bytes)?;
    Ok(spelling.into_iter().fold(elements, DenseElements::with_spelling))
}
