//! The entry points that ask about a buffer, or end it.

use super::abi::{In, Out, Owned, Span, entry_points};
use crate::buffer::Buffer;
use crate::device::Address;
use crate::element::BufferType;
use crate::event::Event;

entry_points! {
    fn Buffer_Destroy(buffer: Owned<Buffer>) {
        buffer.destroy();
    }

    fn Buffer_ElementType(buffer: In<Buffer>, ty: Out<BufferType>) {
        ty.set(buffer.get()?.spec.ty);
    }

    fn Buffer_Dimensions(buffer: In<Buffer>, shape: Out<Span>) {
        shape.lend(&buffer.get()?.spec.shape);
    }

    /// A result of bounded size has the shape that it turned out to have.
    fn Buffer_DynamicDimensionIndices(_buffer: Address, axes: Out<Span>) {
        axes.lend::<usize>(&[]);
    }

    fn Buffer_OnDeviceSizeInBytes(buffer: In<Buffer>, size: Out<usize>) {
        size.set(buffer.get()?.spec.bytes());
    }

    fn Buffer_Device(buffer: In<Buffer>, device: Out<Address>) {
        device.lend(&*buffer.get()?.device);
    }

    fn Buffer_Memory(buffer: In<Buffer>, memory: Out<Address>) {
        let buffer = buffer.get()?;
        memory.lend(buffer.device.memory(buffer.spec.memory));
    }

    fn Buffer_Delete(buffer: In<Buffer>) {
        buffer.get()?.delete();
    }

    fn Buffer_IsDeleted(buffer: In<Buffer>, is_deleted: Out<bool>) {
        is_deleted.set(buffer.get()?.is_deleted());
    }

    fn Buffer_IsOnCpu(_buffer: Address, is_on_cpu: Out<bool>) {
        is_on_cpu.set(true);
    }

    fn Buffer_ReadyEvent(buffer: In<Buffer>, event: Out<Box<Event>>) {
        event.give(Event::Ready(buffer.get()?.array().map(drop)));
    }

    fn Buffer_OpaqueDeviceMemoryDataPointer(buffer: In<Buffer>, address: Out<Address>) {
        address.set(Address::of(buffer.get()?.address()?));
    }

    fn Buffer_IncreaseExternalReferenceCount(buffer: In<Buffer>) {
        buffer.get()?.add_external_reference()?;
    }

    fn Buffer_DecreaseExternalReferenceCount(buffer: In<Buffer>) {
        buffer.get()?.remove_external_reference()?;
    }
}

pub(super) use {
    Buffer_Dimensions as Buffer_UnpaddedDimensions,
    Buffer_OpaqueDeviceMemoryDataPointer as Buffer_UnsafePointer,
};
