//! The entry points for custom calls into the host: execute contexts, and the FFI extension.

use super::abi::{
    EntryPoint, Extension, Header, HostError, In, List, Out, Owned, enter, entry_points,
};
use crate::device::Address;
use crate::error::{Error, Result};
use crate::ffi::registry::{self, Target};
use crate::ffi::{Bundle, Deleter, ExecuteContext, Handler};

const FFI_EXTENSION: i32 = 5;

entry_points! {
    fn ExecuteContext_Create(context: Out<Box<ExecuteContext>>) {
        context.give(ExecuteContext::default());
    }

    fn ExecuteContext_Destroy(context: Owned<ExecuteContext>) {
        context.destroy();
    }

    /// The deleter is the first field of a `PJRT_FFI_Type_Info`.
    fn FFI_Type_Register(name: List<u8>, id: i64, info: In<Option<Deleter>>) {
        *id = registry::add_type(text(name)?, *id, info.optional().copied().flatten())?;
    }

    fn FFI_UserData_Add(context: In<ExecuteContext>, type_id: i64, data: Address) {
        context.get()?.add(*type_id, *data)?;
    }
}

fn text(name: &List<u8>) -> Result<&str> {
    str::from_utf8(name.items()).map_err(|_| Error::invalid("the name is not UTF-8"))
}

/// Alone among PJRT's structs, it has no list of extensions. Its last field, the traits, matters
/// only on a GPU.
#[repr(C)]
struct HandlerRegistration {
    struct_size: usize,
    name: List<u8>,
    handler: Option<Handler>,
    platform: List<u8>,
}

unsafe extern "C" fn register_handler(arguments: *mut Header) -> *mut HostError {
    fn run(
        HandlerRegistration { name, handler, platform, .. }: &mut HandlerRegistration,
    ) -> Result<()> {
        if !registry::is_our_platform(platform.items()) {
            let platform = text(platform)?;
            return Err(Error::invalid(format_args!("hlo runs no handlers for `{platform}`")));
        }
        // SAFETY: the host promises that it is a handler.
        let bundle = unsafe { Bundle::new(None, *handler) }?;
        registry::add_target(text(name)?, Target::Typed(bundle))
    }
    // SAFETY: the host passes the struct of this entry point, and zeros are a valid one.
    unsafe { enter(arguments, run) }
}

/// Puts the FFI extension in front of the extension at `next`. It lasts as long as the process.
pub(super) fn extension(next: Address) -> Address {
    let register_handler =
        EntryPoint { function: register_handler, struct_size: size_of::<HandlerRegistration>() };
    let all = [FFI_Type_Register, FFI_UserData_Add, register_handler];
    Address::of(Box::leak(Box::new(Extension::new(FFI_EXTENSION, all, next))))
}
