//! `dense_resource`: a constant whose bytes are kept apart from the attributes.

use super::Result;
use super::cursor::Cursor;
use super::elements::{elements, no_constant};
use super::entries::Entries;
use crate::ir::{Attribute, ConstantSpelling, Diagnostic, Type};

impl Entries<'_> {
    pub fn resource(&mut self, cursor: &mut Cursor<'_>) -> Result<Attribute> {
        let (ty, resources) = (self.ty(cursor)?, &self.file.resources);
        let Type::Tensor(ty) = ty else { return Err(no_constant(&ty)) };
        let (name, mut contents) = resources[cursor.index(resources.len(), "resource")?];
        if contents.is_empty() {
            let message = format!("the data of the resource `{name}` is not in the file");
            return Err(Diagnostic::unlocated(message));
        }
        let (alignment, length) =
            (contents.index(u32::MAX as usize, "alignment")?, contents.number()?);
        contents.align(alignment as u64)?;
        let bytes = contents.take(length)?.rest();
        // A blob is never a splat, though it may be as long as one.
        let wanted =
            ty.element_count().and_then(|count| count.checked_mul(ty.element().byte_size()));
        if wanted != Some(bytes.len()) {
            let message =
                format!("the resource `{name}` has {length} bytes, which do not fit {ty}");
            return Err(Diagnostic::unlocated(message));
        }
        self.charge_copy(bytes.len())?;
        let spelling =
            ConstantSpelling::Resource { name: name.into(), alignment: alignment as u32 };
        Ok(elements(ty, bytes.to_vec())?.with_spelling(spelling).into())
    }
}
