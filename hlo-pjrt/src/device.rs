//! The client, its devices and their memories. They are names only: every device is the whole
//! CPU, and every memory is the process's.

use std::sync::{Arc, Mutex, Weak};

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};

/// JAX has lowerings, callbacks and zero-copy paths only for the platforms that it knows by name.
pub(crate) const PLATFORM: &str = "cpu";
pub(crate) const PLATFORM_VERSION: &str = concat!("hlo ", env!("CARGO_PKG_VERSION"));
/// As many as the backend has partitions.
const MAX_DEVICES: usize = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum MemoryKind {
    #[default]
    Device,
    PinnedHost,
    UnpinnedHost,
}

impl MemoryKind {
    pub const ALL: [Self; 3] = [Self::Device, Self::PinnedHost, Self::UnpinnedHost];

    pub fn name(self) -> &'static str {
        match self {
            Self::Device => "device",
            Self::PinnedHost => "pinned_host",
            Self::UnpinnedHost => "unpinned_host",
        }
    }

    pub fn named(name: &str) -> Result<Self> {
        let kind = Self::ALL.into_iter().find(|kind| kind.name() == name);
        kind.ok_or_else(|| Error::invalid(format_args!("there is no memory of the kind `{name}`")))
    }
}

pub(crate) struct Client {
    pub devices: Vec<Arc<Device>>,
    /// The most threads that a call uses; by default, one for each core.
    pub threads: Option<usize>,
    pub device_list: Vec<Address>,
    pub memory_list: Vec<Address>,
}

pub(crate) struct Device {
    pub id: usize,
    pub debug_string: String,
    pub display_string: String,
    /// In the order of [`MemoryKind::ALL`].
    pub memories: [Box<Memory>; 3],
    pub memory_list: [Address; 3],
}

/// Hosts read the first field.
#[repr(C)]
pub(crate) struct Memory {
    functions: Address,
    pub kind: MemoryKind,
    pub display_string: String,
    device: Weak<Device>,
    pub device_list: [Address; 1],
    /// What hosts have attached to it, by key.
    pub user_data: Mutex<FxHashMap<Address, UserData>>,
}

/// A pointer that is handed to the host or its handlers, which want lists of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct Address(usize);

impl Address {
    pub fn of<T>(pointer: *const T) -> Self {
        Self(pointer.expose_provenance())
    }

    pub fn as_ptr<T>(self) -> *const T {
        std::ptr::with_exposed_provenance(self.0)
    }
}

pub(crate) struct UserData {
    pub data: Address,
    pub destructor: Option<extern "C" fn(Address)>,
}

impl Drop for UserData {
    fn drop(&mut self) {
        if let Some(destructor) = self.destructor {
            destructor(self.data);
        }
    }
}

impl Client {
    /// `memory_functions` is the table that hosts expect at the start of each memory.
    pub fn new(count: usize, threads: Option<usize>, memory_functions: Address) -> Result<Self> {
        if !(1..=MAX_DEVICES).contains(&count) {
            return Err(Error::invalid(format_args!(
                "the number of devices must be from 1 to {MAX_DEVICES}, not {count}"
            )));
        }
        let devices: Vec<_> = (0..count).map(|id| Device::new(id, memory_functions)).collect();
        let device_list = devices.iter().map(|device| Address::of(Arc::as_ptr(device))).collect();
        let memory_list = devices.iter().flat_map(|device| device.memory_list).collect();
        Ok(Self { devices, threads, device_list, memory_list })
    }

    pub fn device(&self, id: i64) -> Result<&Arc<Device>> {
        usize::try_from(id).ok().and_then(|id| self.devices.get(id)).ok_or_else(|| {
            let count = self.devices.len();
            Error::invalid(format_args!("there is no device {id} among the client's {count}"))
        })
    }
}

impl Device {
    fn new(id: usize, functions: Address) -> Arc<Self> {
        Arc::new_cyclic(|device| {
            let memories = MemoryKind::ALL.map(|kind| {
                Box::new(Memory {
                    functions,
                    kind,
                    display_string: format!("CpuMemory(device={id}, kind={})", kind.name()),
                    device: device.clone(),
                    device_list: [Address::of(device.as_ptr())],
                    user_data: Mutex::default(),
                })
            });
            Self {
                id,
                // Programs print these, so they are XLA:CPU's.
                debug_string: format!("cpu:{id}"),
                display_string: format!("CpuDevice(id={id})"),
                memory_list: memories.each_ref().map(|memory| Address::of(&**memory)),
                memories,
            }
        })
    }

    pub fn memory(&self, kind: MemoryKind) -> &Memory {
        &self.memories[kind as usize]
    }

    pub fn shared(&self) -> Arc<Self> {
        self.memories[0].device()
    }
}

impl Memory {
    pub fn device(&self) -> Arc<Device> {
        self.device.upgrade().expect("a device owns its memories")
    }
}
