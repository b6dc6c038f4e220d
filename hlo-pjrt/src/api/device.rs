//! The entry points for devices and memories.

use std::sync::PoisonError;

use super::abi::{In, Out, Span, entry_points};
use super::values::Attribute;
use crate::device::{Address, Device, Memory, MemoryKind, UserData};

/// A `PJRT_Memory_FunctionTable`.
#[repr(C)]
pub(super) struct MemoryFunctions {
    struct_size: usize,
    extensions: usize,
    instance_size: usize,
    user_data: extern "C" fn(&Memory, Address) -> Address,
    set_user_data: extern "C" fn(&Memory, Address, Address, Option<extern "C" fn(Address)>),
}

pub(super) static MEMORY_FUNCTIONS: MemoryFunctions = MemoryFunctions {
    struct_size: size_of::<MemoryFunctions>(),
    extensions: 0,
    instance_size: size_of::<Address>(),
    user_data,
    set_user_data,
};

extern "C" fn user_data(memory: &Memory, key: Address) -> Address {
    let all = memory.user_data.lock().unwrap_or_else(PoisonError::into_inner);
    all.get(&key).map(|it| it.data).unwrap_or_default()
}

extern "C" fn set_user_data(
    memory: &Memory,
    key: Address,
    data: Address,
    destructor: Option<extern "C" fn(Address)>,
) {
    let mut all = memory.user_data.lock().unwrap_or_else(PoisonError::into_inner);
    let replaced = all.insert(key, UserData { data, destructor });
    drop((all, replaced));
}

extern "C" fn free_nothing(_: Address) {}

entry_points! {
    fn Device_GetDescription(device: In<Device>, description: Out<Address>) {
        description.lend(device.get()?);
    }

    fn DeviceDescription_Id(device: In<Device>, id: Out<i32>) {
        id.set(device.get()?.id as i32);
    }

    fn DeviceDescription_Attributes(_device: Address, count: Out<usize>, start: Out<Address>) {
        count.set(0);
        start.set(Address::default());
    }

    fn DeviceDescription_DebugString(device: In<Device>, text: Out<Span>) {
        text.lend_text(&device.get()?.debug_string);
    }

    fn DeviceDescription_ToString(device: In<Device>, text: Out<Span>) {
        text.lend_text(&device.get()?.display_string);
    }

    fn Device_GetAttributes(
        _device: Address,
        attributes: Out<Span>,
        owner: Out<Address>,
        free: Out<extern "C" fn(Address)>,
    ) {
        attributes.lend::<Attribute>(&[]);
        owner.set(Address::default());
        free.set(free_nothing);
    }

    fn Device_IsAddressable(_device: Address, is_addressable: Out<bool>) {
        is_addressable.set(true);
    }

    fn Device_AddressableMemories(device: In<Device>, memories: Out<Span>) {
        memories.lend(&device.get()?.memory_list);
    }

    fn Device_DefaultMemory(device: In<Device>, memory: Out<Address>) {
        memory.lend(device.get()?.memory(MemoryKind::default()));
    }

    fn Memory_Id(memory: In<Memory>, id: Out<i32>) {
        let memory = memory.get()?;
        id.set((memory.device().id * MemoryKind::ALL.len() + memory.kind as usize) as i32);
    }

    fn Memory_Kind(memory: In<Memory>, kind: Out<Span>) {
        kind.lend_text(memory.get()?.kind.name());
    }

    fn Memory_Kind_Id(memory: In<Memory>, id: Out<i32>) {
        id.set(memory.get()?.kind as i32);
    }

    fn Memory_ToString(memory: In<Memory>, text: Out<Span>) {
        text.lend_text(&memory.get()?.display_string);
    }

    fn Memory_AddressableByDevices(memory: In<Memory>, devices: Out<Span>) {
        devices.lend(&memory.get()?.device_list);
    }
}

pub(super) use {
    DeviceDescription_Id as Device_LocalHardwareId, Memory_ToString as Memory_DebugString,
};
