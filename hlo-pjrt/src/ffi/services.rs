//! `XLA_FFI_Api`: the functions that a handler may call. They have the header's order.

use std::ffi::{CStr, c_char};
use std::sync::{Arc, LazyLock, OnceLock};
use std::{ptr, slice};

use super::abi::{
    AttributeList, ByteSpan, Deleter, Handler, HandlerError, Header, Stage, Status, Version,
};
use super::context::{Invocation, State};
use super::registry::{self, Target};
use super::{Bundle, pool};
use crate::device::Address;
use crate::error::{Code, Error, Result};

/// An `XLA_FFI_Future`, which is opaque to handlers. Its setter and its waiter each own it.
pub(super) type Future = OnceLock<Result<()>>;

/// Defines the table, and a function for each entry. Its parameters are the fields of the C struct
/// after its header, and its body gets each by mutable reference and may use `?`. It must not panic.
/// A field after the semicolon is one that older handlers lack, and is `None` for those.
macro_rules! services {
    ($($(#[$doc:meta])* fn $name:ident($($field:ident: $ty:ty),* $(; $new:ident: $new_ty:ty)?) $body:block)*) => {
        $($(#[$doc])* mod $name {
            use super::*;

            #[repr(C)]
            pub(super) struct Arguments {
                header: Header,
                $($field: $ty,)*
            }

            #[allow(unreachable_code)]
            pub(super) unsafe extern "C" fn function(arguments: *mut Arguments) -> Status {
                // SAFETY: the handler passes the struct of this function, which is as long as it says.
                $(let $new = unsafe {
                    let len = size_of::<Arguments>() + size_of::<$new_ty>();
                    ((*arguments).header.struct_size >= len).then(|| &mut *arguments.add(1).cast::<$new_ty>())
                };)?
                let run = |Arguments { $($field,)* .. }: &mut Arguments| -> Result<()> {
                    $body;
                    Ok(())
                };
                // SAFETY: as above.
                run(unsafe { &mut *arguments }).err().map(Into::into)
            }
        })*

        #[repr(C)]
        struct Api {
            header: Header,
            version: Version,
            /// Only for handlers that are linked with XLA itself.
            internal_api: Address,
            $($name: unsafe extern "C" fn(*mut $name::Arguments) -> Status,)*
        }

        static API: LazyLock<Api> = LazyLock::new(|| Api {
            header: Header::of::<Api>(),
            version: Version::new(Version::NEWEST),
            internal_api: Address::default(),
            $($name: $name::function,)*
        });
    };
}

pub(super) fn api() -> Address {
    Address::of(&*API)
}

/// The `ctx` of a call frame, as a handler passes it back.
#[repr(transparent)]
struct Context(*const Invocation<'static>);

impl Context {
    fn get(&self) -> Result<&Invocation<'_>> {
        // SAFETY: it is null or has come from a frame, and lives until the handler has finished.
        unsafe { self.0.as_ref() }.ok_or_else(|| Error::invalid("the FFI context is null"))
    }
}

#[repr(C)]
struct TypeInfo {
    header: Header,
    deleter: Option<Deleter>,
}

/// # Safety
/// `span` has come from a handler, which keeps its bytes during the call.
unsafe fn text(span: &ByteSpan) -> String {
    if span.len == 0 {
        return String::new();
    }
    // SAFETY: promised by the caller.
    String::from_utf8_lossy(unsafe { slice::from_raw_parts(span.start.as_ptr(), span.len) }).into()
}

/// # Safety
/// `future` has come from `future_create`, and has not been set.
unsafe fn complete(future: *const Future, outcome: Result<()>) {
    // SAFETY: this is the setter's share.
    unsafe { Arc::from_raw(future) }.get_or_init(|| outcome);
}

fn not_a_gpu() -> Error {
    Error::unimplemented("XLA FFI GPU context is not available")
}

fn expect_instantiate(stage: Stage) -> Result<()> {
    match stage {
        Stage::INSTANTIATE => Ok(()),
        _ => Err(Error::unimplemented("on a CPU, only the instantiate stage has state")),
    }
}

services! {
    /// The error that it makes is the one that it returns.
    fn error_create(message: *const c_char, code: Code) {
        // SAFETY: the handler passes a C string.
        let text = if message.is_null() { c"" } else { unsafe { CStr::from_ptr(*message) } };
        return Err(Error::new(*code, text.to_string_lossy()));
    }

    fn error_get_details(error: &'static HandlerError, message: *const c_char; code: Code) {
        *message = error.message.as_ptr();
        if let Some(code) = code {
            *code = error.code;
        }
    }

    fn error_destroy(error: Status) {
        *error = None;
    }

    /// Later versions have one more stage, and all have traits, which matter only on a GPU.
    fn handler_register(name: ByteSpan, platform: ByteSpan, stages: [Option<Handler>; 4]) {
        let [instantiate, _prepare, _initialize, execute] = *stages;
        // SAFETY: all have come from the handler.
        unsafe {
            if registry::is_our_platform(text(platform).as_bytes()) {
                registry::add_target(&text(name), Target::Typed(Bundle::new(instantiate, execute)?))?;
            }
        }
    }

    fn stream_get() {
        return Err(not_a_gpu());
    }

    fn type_register(name: ByteSpan, id: &'static mut i64, info: Option<&'static TypeInfo>) {
        // SAFETY: it has come from the handler.
        let name = unsafe { text(name) };
        **id = registry::add_type(&name, **id, info.and_then(|info| info.deleter))?;
    }

    fn user_data_get(context: Context, id: &'static i64, data: Address) {
        *data = context.get()?.running()?.execution.user_data(**id)?;
    }

    fn state_set(context: Context, stage: Stage, id: &'static i64, object: Address) {
        expect_instantiate(*stage)?;
        let state = State { type_id: **id, object: *object, deleter: registry::deleter(**id)? };
        if context.get()?.state.set(state).is_err() {
            return Err(Error::new(Code::FAILED_PRECONDITION, "the handler's state is already set"));
        }
    }

    fn state_get(context: Context, stage: Stage, id: &'static i64, object: Address) {
        expect_instantiate(*stage)?;
        let state = context.get()?.state.get().filter(|state| state.type_id == **id);
        *object = state.map(|state| state.object).ok_or_else(|| {
            Error::new(Code::NOT_FOUND, format_args!("the handler has no state with type id {id}"))
        })?;
    }

    fn device_memory_allocate() {
        return Err(not_a_gpu());
    }

    fn device_memory_free() {
        return Err(not_a_gpu());
    }

    fn thread_pool_schedule(context: Context, task: extern "C" fn(Address), data: Address) {
        let (task, data) = (*task, *data);
        pool::schedule(context.get()?.threads, Box::new(move || task(data)));
    }

    fn thread_pool_size(context: Context, threads: &'static mut usize) {
        **threads = context.get()?.threads;
    }

    fn future_create(future: *const Future) {
        let new = Arc::new(Future::new());
        std::mem::forget(new.clone());
        *future = Arc::into_raw(new);
    }

    fn future_set_available(future: *const Future) {
        // SAFETY: the handler sets each future once.
        unsafe { complete(*future, Ok(())) };
    }

    fn future_set_error(future: *const Future, error: Status) {
        let error = error.take().ok_or_else(|| Error::invalid("the future's error is null"))?;
        // SAFETY: the handler sets each future once.
        unsafe { complete(*future, Err(error.into())) };
    }

    fn run_id_get(context: Context, id: i64) {
        *id = context.get()?.running()?.execution.id();
    }

    fn device_ordinal_get(context: Context, ordinal: i32) {
        *ordinal = context.get()?.running.as_ref().map_or(0, |running| {
            let process = running.replica.0 * running.partition.1 + running.partition.0;
            running.execution.device_id(process) as i32
        });
    }

    /// The extensions that exist are for GPUs.
    fn find_extension(_context: Context, _kind: i64, extension: *const u8) {
        *extension = ptr::null();
    }

    /// PJRT has no way to pass any.
    fn custom_options_get(_context: Context, options: Address) {
        static NONE: LazyLock<AttributeList> = LazyLock::new(AttributeList::empty);
        *options = Address::of(&*NONE);
    }

    fn logical_device_get(context: Context, numbers: [i32; 2], counts: [i32; 2]) {
        let running = context.get()?.running()?;
        *numbers = [running.replica.0 as i32, running.partition.0 as i32];
        *counts = [running.replica.1 as i32, running.partition.1 as i32];
    }
}
