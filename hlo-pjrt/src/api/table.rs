//! `PJRT_Api`: every entry point of `pjrt_c_api.h`, in its order, and the extensions.

use std::sync::LazyLock;

use super::abi::{EntryPoint, Extension, Function, Header, HostError};
use super::{buffer, client, device, event, executable, ffi, layout, loaded, transfer};
use crate::device::Address;
use crate::error::Error;

/// The version of the header whose facts these are.
const VERSION: [i32; 2] = [0, 114];
const LAYOUTS_EXTENSION: i32 = 4;
const SHARDINGS_EXTENSION: i32 = 19;

macro_rules! table {
    (@entry unimplemented::$name:ident) => {{
        extern "C" fn function(_: *mut Header) -> *mut HostError {
            HostError::of(Err(Error::unimplemented(concat!("hlo has no PJRT_", stringify!($name)))))
        }
        EntryPoint { function, struct_size: 0 }
    }};
    (@entry $module:ident::$name:ident) => { $module::$name };
    ($($module:ident::$name:ident,)*) => { [$((stringify!($name), table!(@entry $module::$name)),)*] };
}

const ENTRY_COUNT: usize = 138;

static ENTRY_POINTS: [(&str, EntryPoint); ENTRY_COUNT] = table![
    event::Error_Destroy,
    event::Error_Message,
    event::Error_GetCode,
    client::Plugin_Initialize,
    client::Plugin_Attributes,
    event::Event_Destroy,
    event::Event_IsReady,
    event::Event_Error,
    event::Event_Await,
    event::Event_OnReady,
    client::Client_Create,
    client::Client_Destroy,
    client::Client_PlatformName,
    client::Client_ProcessIndex,
    client::Client_PlatformVersion,
    client::Client_Devices,
    client::Client_AddressableDevices,
    client::Client_LookupDevice,
    client::Client_LookupAddressableDevice,
    client::Client_AddressableMemories,
    loaded::Client_Compile,
    client::Client_DefaultDeviceAssignment,
    transfer::Client_BufferFromHostBuffer,
    device::DeviceDescription_Id,
    client::DeviceDescription_ProcessIndex,
    device::DeviceDescription_Attributes,
    client::DeviceDescription_Kind,
    device::DeviceDescription_DebugString,
    device::DeviceDescription_ToString,
    device::Device_GetDescription,
    device::Device_IsAddressable,
    device::Device_LocalHardwareId,
    device::Device_AddressableMemories,
    device::Device_DefaultMemory,
    unimplemented::Device_MemoryStats,
    device::Memory_Id,
    device::Memory_Kind,
    device::Memory_DebugString,
    device::Memory_ToString,
    device::Memory_AddressableByDevices,
    executable::Executable_Destroy,
    executable::Executable_Name,
    executable::Executable_NumReplicas,
    executable::Executable_NumPartitions,
    executable::Executable_NumOutputs,
    executable::Executable_SizeOfGeneratedCodeInBytes,
    executable::Executable_GetCostAnalysis,
    executable::Executable_OutputMemoryKinds,
    executable::Executable_OptimizedProgram,
    executable::Executable_Serialize,
    loaded::LoadedExecutable_Destroy,
    loaded::LoadedExecutable_GetExecutable,
    loaded::LoadedExecutable_AddressableDevices,
    loaded::LoadedExecutable_Delete,
    loaded::LoadedExecutable_IsDeleted,
    loaded::LoadedExecutable_Execute,
    loaded::Executable_DeserializeAndLoad,
    loaded::LoadedExecutable_Fingerprint,
    buffer::Buffer_Destroy,
    buffer::Buffer_ElementType,
    buffer::Buffer_Dimensions,
    buffer::Buffer_UnpaddedDimensions,
    buffer::Buffer_DynamicDimensionIndices,
    unimplemented::Buffer_GetMemoryLayout,
    buffer::Buffer_OnDeviceSizeInBytes,
    buffer::Buffer_Device,
    buffer::Buffer_Memory,
    buffer::Buffer_Delete,
    buffer::Buffer_IsDeleted,
    transfer::Buffer_CopyToDevice,
    transfer::Buffer_ToHostBuffer,
    buffer::Buffer_IsOnCpu,
    buffer::Buffer_ReadyEvent,
    buffer::Buffer_UnsafePointer,
    buffer::Buffer_IncreaseExternalReferenceCount,
    buffer::Buffer_DecreaseExternalReferenceCount,
    buffer::Buffer_OpaqueDeviceMemoryDataPointer,
    unimplemented::CopyToDeviceStream_Destroy,
    unimplemented::CopyToDeviceStream_AddChunk,
    unimplemented::CopyToDeviceStream_TotalBytes,
    unimplemented::CopyToDeviceStream_GranuleSize,
    unimplemented::CopyToDeviceStream_CurrentBytes,
    unimplemented::TopologyDescription_Create,
    unimplemented::TopologyDescription_Destroy,
    client::TopologyDescription_PlatformName,
    client::TopologyDescription_PlatformVersion,
    client::TopologyDescription_GetDeviceDescriptions,
    client::TopologyDescription_Serialize,
    client::TopologyDescription_Attributes,
    loaded::Compile,
    executable::Executable_OutputElementTypes,
    executable::Executable_OutputDimensions,
    transfer::Buffer_CopyToMemory,
    transfer::Client_CreateViewOfDeviceBuffer,
    executable::Executable_Fingerprint,
    client::Client_TopologyDescription,
    executable::Executable_GetCompiledMemoryStats,
    device::Memory_Kind_Id,
    ffi::ExecuteContext_Create,
    ffi::ExecuteContext_Destroy,
    unimplemented::Buffer_CopyRawToHost,
    unimplemented::AsyncHostToDeviceTransferManager_Destroy,
    unimplemented::AsyncHostToDeviceTransferManager_TransferData,
    unimplemented::Client_CreateBuffersForAsyncHostToDevice,
    unimplemented::AsyncHostToDeviceTransferManager_RetrieveBuffer,
    unimplemented::AsyncHostToDeviceTransferManager_Device,
    unimplemented::AsyncHostToDeviceTransferManager_BufferCount,
    unimplemented::AsyncHostToDeviceTransferManager_BufferSize,
    unimplemented::AsyncHostToDeviceTransferManager_SetBufferError,
    unimplemented::AsyncHostToDeviceTransferManager_AddMetadata,
    unimplemented::Client_DmaMap,
    unimplemented::Client_DmaUnmap,
    unimplemented::Client_CreateUninitializedBuffer,
    unimplemented::Client_UpdateGlobalProcessInfo,
    unimplemented::TopologyDescription_Deserialize,
    unimplemented::Client_CreateAliasBuffer,
    unimplemented::Client_FulfillAliasBuffer,
    loaded::LoadedExecutable_GetDeviceAssignment,
    unimplemented::Client_CreateErrorBuffer,
    unimplemented::AsyncHostToDeviceTransferManager_TransferLiteral,
    unimplemented::Buffer_CopyRawToHostFuture,
    unimplemented::Device_PoisonExecution,
    unimplemented::Device_CreateAsyncTrackingEvent,
    unimplemented::AsyncTrackingEvent_Destroy,
    executable::Executable_GetCompileOptions,
    unimplemented::Buffer_DonateWithControlDependency,
    unimplemented::Event_Create,
    unimplemented::Event_Set,
    device::Device_GetAttributes,
    loaded::Client_Load,
    loaded::LoadedExecutable_AddressableDeviceLogicalIds,
    unimplemented::Buffer_Bitcast,
    event::Error_ForEachPayload,
    client::TopologyDescription_Fingerprint,
    executable::Executable_ParameterMemoryKinds,
    unimplemented::Device_ClearMemoryStats,
    unimplemented::TopologyDescription_MakeCanonicalShapeForMemorySpace,
    unimplemented::TopologyDescription_GetMemorySpaceKindIds,
];

#[repr(C)]
struct Api {
    struct_size: usize,
    extensions: Address,
    version: Version,
    functions: [Function; ENTRY_COUNT],
}

#[repr(C)]
struct Version {
    struct_size: usize,
    extensions: Address,
    numbers: [i32; 2],
}

static SHARDINGS: LazyLock<Extension<2>> = LazyLock::new(|| {
    let all = [executable::Shardings_ParameterShardings, executable::Shardings_OutputShardings];
    Extension::new(SHARDINGS_EXTENSION, all, Address::default())
});

static LAYOUTS: LazyLock<Extension<7>> = LazyLock::new(|| {
    let all = [
        layout::Layouts_MemoryLayout_Destroy,
        layout::Layouts_MemoryLayout_Serialize,
        layout::Layouts_GetDefaultLayout,
        layout::Layouts_Buffer_MemoryLayout,
        // That of a topology, which is the client.
        layout::Layouts_GetDefaultLayout,
        executable::Layouts_OutputLayouts,
        executable::Layouts_ParameterLayouts,
    ];
    Extension::new(LAYOUTS_EXTENSION, all, Address::of(&*SHARDINGS))
});

static API: LazyLock<Api> = LazyLock::new(|| Api {
    struct_size: size_of::<Api>(),
    extensions: ffi::extension(Address::of(&*LAYOUTS)),
    version: Version {
        struct_size: size_of::<Version>(),
        extensions: Address::default(),
        numbers: VERSION,
    },
    functions: ENTRY_POINTS.map(|(_, entry_point)| entry_point.function),
});

/// The one symbol that a host looks for.
#[unsafe(no_mangle)]
extern "C" fn GetPjrtApi() -> &'static Api {
    &API
}

/// The same table in the capsule that jaxlib takes.
#[cfg(feature = "python")]
#[pyo3::pyfunction]
pub(crate) fn pjrt_api(
    py: pyo3::Python<'_>,
) -> pyo3::PyResult<pyo3::Bound<'_, pyo3::types::PyCapsule>> {
    let api = std::ptr::NonNull::from(GetPjrtApi()).cast();
    // SAFETY: the table is static, and a host only reads it.
    unsafe { pyo3::types::PyCapsule::new_with_pointer(py, api, c"pjrt_c_api") }
}

/// The name of each entry point and the size of its arguments, for comparison with a host's.
#[cfg(feature = "python")]
pub(crate) fn struct_sizes() -> Vec<(&'static str, usize)> {
    ENTRY_POINTS.iter().map(|(name, entry_point)| (*name, entry_point.struct_size)).collect()
}
