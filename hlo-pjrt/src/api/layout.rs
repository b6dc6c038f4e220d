//! `PJRT_Buffer_MemoryLayout`, and the extension that reports layouts.

use super::abi::{Header, In, List, Out, Owned, Serialized, entry_points, items};
use crate::buffer::Buffer;
use crate::device::Address;
use crate::element::BufferType;
use crate::error::{Error, Result};
use crate::layout::Layout;

const TILED: i32 = 0;

/// Of the union in the middle, these are the fields of the tiled form.
#[repr(C)]
pub(super) struct MemoryLayout {
    header: Header,
    tiled_header: Header,
    minor_to_major: *const usize,
    rank: usize,
    tiles: [Address; 2],
    tile_count: usize,
    kind: i32,
}

impl In<MemoryLayout> {
    /// Row-major if the host gives none.
    pub fn layout(&self, rank: usize) -> Result<Layout> {
        let Some(given) = self.optional() else { return Ok(Layout::row_major(rank)) };
        if given.kind != TILED || given.tile_count != 0 {
            return Err(Error::unimplemented("hlo takes a layout only as an order of the axes"));
        }
        // SAFETY: the host has filled in the tiled form.
        Layout::new(unsafe { items(given.minor_to_major, given.rank) }, rank)
    }
}

entry_points! {
    fn Layouts_MemoryLayout_Destroy(layout: Owned<Layout>) {
        layout.destroy();
    }

    fn Layouts_MemoryLayout_Serialize(layout: In<Layout>, text: Out<Serialized>) {
        text.set(layout.get()?.to_string().into_bytes().into());
    }

    fn Layouts_GetDefaultLayout(
        _client: Address,
        _ty: BufferType,
        shape: List<usize>,
        layout: Out<Box<Layout>>,
    ) {
        layout.give(Layout::row_major(shape.items().len()));
    }

    fn Layouts_Buffer_MemoryLayout(buffer: In<Buffer>, layout: Out<Box<Layout>>) {
        layout.give(buffer.get()?.spec.layout.clone());
    }
}
