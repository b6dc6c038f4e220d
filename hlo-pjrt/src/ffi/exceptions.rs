//! Turning a C++ exception that leaves a handler into an error, as XLA does.
//!
//! Rust has no `catch` for one, and aborts the process. So the handler is called from a frame
//! written in assembly, whose personality routine stops the unwinder there (Itanium C++ ABI, level 1).

use crate::error::Result;

/// `call` must not panic.
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
pub(super) fn catch<T>(call: impl FnOnce() -> T) -> Result<T> {
    let (mut call, mut value) = (Some(call), None);
    itanium::catch(&mut || value = call.take().map(|call| call()))?;
    Ok(value.expect("the call has returned"))
}

#[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
pub(super) fn catch<T>(call: impl FnOnce() -> T) -> Result<T> {
    Ok(call())
}

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod itanium {
    use std::arch::naked_asm;
    use std::ffi::{CStr, c_char, c_int, c_void};
    use std::mem::transmute_copy;

    use crate::error::{Code, Error, Result};

    const SEARCH_PHASE: c_int = 1;
    const FORCE_UNWIND: c_int = 8;
    const HANDLER_FOUND: c_int = 6;
    const INSTALL_CONTEXT: c_int = 7;
    const CONTINUE_UNWIND: c_int = 8;
    /// The class of an object that libstdc++ has thrown, which then follows its [`Exception`].
    const GNU_CLASS: u64 = u64::from_be_bytes(*b"GNUCC++\0");

    /// An `_Unwind_Exception`.
    #[repr(C)]
    struct Exception {
        class: u64,
        rest: [usize; 3],
    }

    unsafe extern "C" {
        fn _Unwind_GetLanguageSpecificData(context: *mut c_void) -> usize;
        fn _Unwind_SetGR(context: *mut c_void, register: c_int, value: usize);
        fn _Unwind_SetIP(context: *mut c_void, address: usize);
        fn _Unwind_DeleteException(exception: *mut Exception);
    }

    type Call<'a> = &'a mut dyn FnMut();

    pub(super) fn catch(mut call: Call<'_>) -> Result<()> {
        let exception = try_call(&mut call);
        if exception.is_null() {
            return Ok(());
        }
        // SAFETY: it has just been caught, and is freed once, by one or the other.
        let text = unsafe {
            take_message(exception).unwrap_or_else(|| {
                _Unwind_DeleteException(exception);
                None
            })
        };
        let text = text.as_deref().unwrap_or("the handler threw an exception");
        Err(Error::new(Code::UNKNOWN, format_args!("XLA FFI call failed: {text}")))
    }

    extern "C-unwind" fn run(call: &mut Call<'_>) {
        call();
    }

    /// Returns null, or what was thrown. The frame's language-specific data is its landing pad.
    // SAFETY: it keeps to the C ABI, and the directives describe its frame.
    #[unsafe(naked)]
    #[allow(named_asm_labels, reason = "it is emitted once, which Rust 1.89 overlooks")]
    extern "C-unwind" fn try_call(call: &mut Call<'_>) -> *mut Exception {
        naked_asm!(
            ".cfi_startproc",
            // 0x1b is an offset of 32 bits from the place where it is stored.
            ".cfi_personality 0x1b, {personality}",
            ".cfi_lsda 0x1b, .Lhlo_landing_pad",
            "push rax",
            ".cfi_adjust_cfa_offset 8",
            "call {run}",
            "xor eax, eax",
            ".Lhlo_landing_pad:",
            "pop rcx",
            ".cfi_adjust_cfa_offset -8",
            "ret",
            ".cfi_endproc",
            personality = sym personality,
            run = sym run,
        )
    }

    unsafe extern "C" fn personality(
        _version: c_int,
        actions: c_int,
        _class: u64,
        exception: *mut Exception,
        context: *mut c_void,
    ) -> c_int {
        if actions & FORCE_UNWIND != 0 {
            return CONTINUE_UNWIND;
        }
        if actions & SEARCH_PHASE != 0 {
            return HANDLER_FOUND;
        }
        // SAFETY: the unwinder passes the context of `try_call`. Register 0 is `rax`.
        unsafe {
            _Unwind_SetGR(context, 0, exception.expose_provenance());
            _Unwind_SetIP(context, _Unwind_GetLanguageSpecificData(context));
        }
        INSTALL_CONTEXT
    }

    /// Does what `catch (std::exception& e) { return e.what(); } catch (...) {}` does, which frees the
    /// exception. `None` if libstdc++ has not thrown it.
    ///
    /// # Safety
    /// `exception` has just been caught.
    unsafe fn take_message(exception: *mut Exception) -> Option<Option<String>> {
        type Object = *const *const extern "C" fn(*const c_void) -> *const c_char;
        type TypeInfo = *const c_void;
        /// `what` follows the two destructors in the virtual table.
        const WHAT: usize = 2;

        // SAFETY: each symbol is given the type that it has in libstdc++, which stays loaded.
        unsafe {
            // A rethrown `exception_ptr` differs in the last byte, and its object lies elsewhere.
            if (*exception).class >> 8 != GNU_CLASS >> 8 {
                return None;
            }
            let library =
                libc::dlopen(c"libstdc++.so.6".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
            let begin: extern "C" fn(*mut Exception) = symbol(library, c"__cxa_begin_catch")?;
            let end: extern "C" fn() = symbol(library, c"__cxa_end_catch")?;
            let thrown: extern "C" fn() -> TypeInfo =
                symbol(library, c"__cxa_current_exception_type")?;
            let wanted: TypeInfo = symbol(library, c"_ZTISt9exception")?;
            let upcast: extern "C" fn(TypeInfo, TypeInfo, &mut Object, u32) -> bool = symbol(
                library,
                c"_ZNK10__cxxabiv117__class_type_info10__do_catchEPKSt9type_infoPPvj",
            )?;

            begin(exception);
            let mut object: Object = exception.add(1).cast();
            let is_standard =
                (*exception).class == GNU_CLASS && upcast(wanted, thrown(), &mut object, 1);
            let text = is_standard.then(|| CStr::from_ptr((*(*object).add(WHAT))(object.cast())));
            let text = text.map(|text| text.to_string_lossy().into_owned());
            end();
            Some(text)
        }
    }

    /// # Safety
    /// `library` is null or open, and the symbol's address is a `T`.
    unsafe fn symbol<T>(library: *mut c_void, name: &CStr) -> Option<T> {
        // SAFETY: promised by the caller.
        unsafe {
            let address = (!library.is_null()).then(|| libc::dlsym(library, name.as_ptr()))?;
            (!address.is_null()).then(|| transmute_copy(&address))
        }
    }
}
