//! The entry points for the plugin and the client, which is also its own topology.

use std::sync::LazyLock;

use hlo_ops::bytecode::Version;

use super::abi::{In, List, Out, Owned, Serialized, Span, entry_points};
use super::device::MEMORY_FUNCTIONS;
use super::values::{Attribute, Setting};
use crate::device::{Address, Client, PLATFORM, PLATFORM_VERSION};
use crate::error::Error;

static VERSIONS: LazyLock<[[i64; 3]; 2]> = LazyLock::new(|| {
    let numbers = |it: Version| [it.major(), it.minor(), it.patch()].map(i64::from);
    [Version::CURRENT, Version::MINIMUM].map(numbers)
});

/// Hosts write their programs in the newest version that both sides know.
static ATTRIBUTES: LazyLock<[Attribute; 2]> = LazyLock::new(|| {
    [
        Attribute::integers("stablehlo_current_version", &VERSIONS[0]),
        Attribute::integers("stablehlo_minimum_version", &VERSIONS[1]),
    ]
});

entry_points! {
    fn Plugin_Initialize() {}

    fn Plugin_Attributes(attributes: Out<Span>) {
        attributes.lend(&*ATTRIBUTES);
    }

    fn Client_Create(
        settings: List<Setting>,
        _key_value_store: [Address; 4],
        client: Out<Box<Client>>,
        _key_value_polling: [Address; 2],
    ) {
        let (mut devices, mut threads) = (1, None);
        for setting in settings.items() {
            match setting.name.items() {
                b"cpu_device_count" => devices = setting.count()?,
                b"threads" => threads = Some(setting.count()?),
                name => Err(Error::invalid(format_args!(
                    "hlo has no option `{}`, only `cpu_device_count` and `threads`",
                    String::from_utf8_lossy(name)
                )))?,
            }
        }
        client.give(Client::new(devices, threads, Address::of(&MEMORY_FUNCTIONS))?);
    }

    fn Client_Destroy(client: Owned<Client>) {
        client.destroy();
    }

    fn Client_PlatformName(_client: Address, name: Out<Span>) {
        name.lend_text(PLATFORM);
    }

    fn Client_PlatformVersion(_client: Address, version: Out<Span>) {
        version.lend_text(PLATFORM_VERSION);
    }

    fn Client_ProcessIndex(_client: Address, index: Out<i32>) {
        index.set(0);
    }

    fn Client_Devices(client: In<Client>, devices: Out<Span>) {
        devices.lend(&client.get()?.device_list);
    }

    fn Client_LookupDevice(client: In<Client>, id: i32, device: Out<Address>) {
        device.lend(&**client.get()?.device((*id).into())?);
    }

    fn Client_AddressableMemories(client: In<Client>, memories: Out<Span>) {
        memories.lend(&client.get()?.memory_list);
    }

    fn Client_TopologyDescription(client: In<Client>, topology: Out<Address>) {
        topology.lend(client.get()?);
    }

    fn TopologyDescription_Attributes(_topology: Address, attributes: Out<Span>) {
        attributes.lend::<Attribute>(&[]);
    }

    fn TopologyDescription_Serialize(topology: In<Client>, bytes: Out<Serialized>) {
        bytes.set(format!("{} devices", topology.get()?.devices.len()).into_bytes().into());
    }

    /// Topologies differ only in their number of devices.
    fn TopologyDescription_Fingerprint(topology: In<Client>, fingerprint: Out<u64>) {
        fingerprint.set(topology.get()?.devices.len() as u64);
    }

    fn Client_DefaultDeviceAssignment(
        client: In<Client>,
        replicas: i32,
        partitions: i32,
        capacity: usize,
        assignment: *mut i32,
    ) {
        let count = i64::from(*replicas) * i64::from(*partitions);
        client.get()?.device(count - 1)?;
        if assignment.is_null() || *capacity < count as usize {
            Err(Error::invalid(format_args!("the assignment has no room for {count} devices")))?;
        }
        for id in 0..count as usize {
            // SAFETY: the host has given room for `capacity` ids.
            unsafe { assignment.add(id).write(id as i32) };
        }
    }
}

// One process has every device, and a device is its own description.
pub(super) use {
    Client_Devices as Client_AddressableDevices,
    Client_Devices as TopologyDescription_GetDeviceDescriptions,
    Client_LookupDevice as Client_LookupAddressableDevice,
    Client_PlatformName as DeviceDescription_Kind,
    Client_PlatformName as TopologyDescription_PlatformName,
    Client_PlatformVersion as TopologyDescription_PlatformVersion,
    Client_ProcessIndex as DeviceDescription_ProcessIndex,
};
