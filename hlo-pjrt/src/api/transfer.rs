//! The entry points that move data between the host and buffers.

use std::any::Any;
use std::sync::Arc;

use super::abi::{In, List, Out, entry_points};
use super::layout::MemoryLayout;
use crate::array::{Array, HostArray, Loan};
use crate::buffer::{Buffer, BufferSpec};
use crate::device::{Address, Device, Memory, MemoryKind};
use crate::element::BufferType;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::layout::Layout;

/// The `PJRT_HostBufferSemantics` from this one on let us keep the host's memory.
const ZERO_COPY: i32 = 2;

/// Hosts name a memory, or else a device.
fn place(device: &In<Device>, memory: &In<Memory>) -> Result<(Arc<Device>, MemoryKind)> {
    Ok(match memory.optional() {
        Some(memory) => (memory.device(), memory.kind),
        None => (device.get()?.shared(), MemoryKind::default()),
    })
}

/// # Safety
/// `first` is the first element of an array that lies as `host` says, until `lender` is dropped.
unsafe fn read(
    host: HostArray,
    first: *const u8,
    may_share: bool,
    lender: impl Any + Send + Sync,
) -> Result<Array> {
    if first.is_null() && host.extent > 0 {
        return Err(Error::invalid("the pointer to the array's data is null"));
    }
    // SAFETY: these are the bytes from the array's lowest element to its highest.
    let memory = unsafe { Loan::new(first.wrapping_sub(host.origin), host.extent, lender) };
    host.read(memory, may_share)
}

/// Tells the host that its memory is no longer in use, when dropped.
struct Release {
    callback: Option<extern "C" fn(Address, Address)>,
    arguments: [Address; 2],
}

impl Drop for Release {
    fn drop(&mut self) {
        if let Some(callback) = self.callback {
            callback(self.arguments[0], self.arguments[1]);
        }
    }
}

entry_points! {
    fn Client_BufferFromHostBuffer(
        _client: Address,
        data: *const u8,
        ty: BufferType,
        shape: List<usize>,
        strides: List<isize>,
        semantics: i32,
        device: In<Device>,
        memory: In<Memory>,
        layout: In<MemoryLayout>,
        done_with_data: Out<Box<Event>>,
        buffer: Out<Box<Buffer>>,
    ) {
        let (shape, element) = (shape.items(), ty.element()?);
        let (device, memory) = place(device, memory)?;
        let layout = layout.layout(shape.len())?;
        let host = match strides.items() {
            _ if *ty == BufferType::TOKEN => HostArray::dense(element, &[0], &Layout::row_major(1)),
            [] => HostArray::dense(element, shape, &Layout::row_major(shape.len())),
            strides => HostArray::strided(element, shape, strides),
        };
        let (event, trigger) = Event::pending();
        // SAFETY: the host keeps the array until the event, or if it may not be shared, this call.
        let array = unsafe { read(host?, *data, *semantics >= ZERO_COPY, trigger) }?;
        let spec = BufferSpec { ty: *ty, shape: shape.into(), layout, memory };
        done_with_data.give(event);
        buffer.give(Buffer::new(spec, device, Ok(array)));
    }

    /// Copies what cannot be shared, since jaxlib has no way to ask a plugin for that.
    fn Client_CreateViewOfDeviceBuffer(
        _client: Address,
        data: *const u8,
        shape: List<usize>,
        ty: BufferType,
        layout: In<MemoryLayout>,
        device: In<Device>,
        on_delete: Option<extern "C" fn(Address, Address)>,
        on_delete_argument: Address,
        _stream: isize,
        buffer: Out<Box<Buffer>>,
        memory: In<Memory>,
    ) {
        let (shape, (device, memory)) = (shape.items(), place(device, memory)?);
        let layout = layout.layout(shape.len())?;
        let host = HostArray::dense(ty.element()?, shape, &layout)?;
        // After an error the memory is still the host's, so it is told only of a success.
        let release = Arc::new(std::sync::OnceLock::new());
        // SAFETY: the host keeps the array until it is told otherwise.
        let array = unsafe { read(host, *data, true, release.clone()) }?;
        let arguments = [Address::of(*data), *on_delete_argument];
        release.get_or_init(|| Release { callback: *on_delete, arguments });
        let spec = BufferSpec { ty: *ty, shape: shape.into(), layout, memory };
        buffer.give(Buffer::new(spec, device, Ok(array)));
    }

    /// Without a destination, says how large one must be.
    fn Buffer_ToHostBuffer(
        buffer: In<Buffer>,
        layout: In<MemoryLayout>,
        destination: *mut u8,
        size: usize,
        event: Out<Box<Event>>,
    ) {
        let (buffer, room) = (buffer.get()?, *size);
        let array = buffer.array()?;
        let len = array.bytes().len();
        if destination.is_null() {
            *size = len;
            return Ok(());
        }
        if room < len {
            Err(Error::invalid(format_args!("the buffer has {len} bytes, but there is room for {room}")))?;
        }
        if len > 0 {
            let layout = match layout.optional() {
                Some(_) => layout.layout(array.shape().len())?,
                None => buffer.spec.layout.clone(),
            };
            // SAFETY: the host has given room for that many bytes.
            array.write(&layout, unsafe { std::slice::from_raw_parts_mut(*destination, len) });
        }
        event.give(Event::DONE);
    }

    fn Buffer_CopyToDevice(buffer: In<Buffer>, device: In<Device>, copy: Out<Box<Buffer>>) {
        copy.give(buffer.get()?.copy_to(device.get()?.shared(), MemoryKind::default())?);
    }

    fn Buffer_CopyToMemory(buffer: In<Buffer>, memory: In<Memory>, copy: Out<Box<Buffer>>) {
        copy.give(buffer.get()?.copy_to(memory.get()?.device(), memory.get()?.kind)?);
    }
}
