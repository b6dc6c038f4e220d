//! How arguments cross from C: the types of their fields, and the macro that makes an entry point.
//!
//! Rust code cannot make an [`In`], [`Owned`] or [`List`] of its own. One that it holds has come from
//! a host, which keeps the promises of `pjrt_c_api.h`, so following it is safe.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ptr, slice};

use crate::device::Address;
use crate::error::{Code, Error, Result};

/// How every struct of arguments starts.
#[repr(C)]
pub(super) struct Header {
    struct_size: usize,
    extensions: *const c_void,
}

pub(super) type Function = unsafe extern "C" fn(*mut Header) -> *mut HostError;

#[derive(Clone, Copy)]
pub(super) struct EntryPoint {
    pub function: Function,
    /// Of its arguments, up to the end of the last field; zero if it is not implemented.
    #[cfg_attr(not(any(test, feature = "python")), expect(dead_code))]
    pub struct_size: usize,
}

/// Defines an [`EntryPoint`] for each function. Its parameters are the fields of the C struct, in
/// order, and its body gets each by mutable reference and may use `?`. Every field must be valid
/// when it is all zeros.
macro_rules! entry_points {
    ($($(#[$doc:meta])* fn $name:ident($($field:ident: $ty:ty),* $(,)?) $body:block)*) => {$(
        $(#[$doc])*
        #[allow(non_upper_case_globals, unsafe_code, unused_assignments, unused_mut)]
        pub(super) const $name: $crate::api::abi::EntryPoint = {
            use $crate::api::abi::{EntryPoint, Header, HostError, enter};
            #[repr(C)]
            struct Arguments {
                header: Header,
                $($field: $ty,)*
            }
            fn run(Arguments { $($field,)* .. }: &mut Arguments) -> $crate::error::Result<()> {
                $body
                Ok(())
            }
            unsafe extern "C" fn function(arguments: *mut Header) -> *mut HostError {
                // SAFETY: the host passes the struct of this entry point, whose fields these are.
                unsafe { enter(arguments, run) }
            }
            let mut struct_size = size_of::<Header>();
            $(struct_size = std::mem::offset_of!(Arguments, $field) + size_of::<$ty>();)*
            EntryPoint { function, struct_size }
        };
    )*};
}
pub(super) use entry_points;

/// Runs `body` on a copy of the host's struct, and copies it back. The struct of an older host is
/// shorter, and the fields that it lacks read as zeros.
///
/// # Safety
/// `arguments` points to a struct that agrees with `T` as far as both go, and zeros are a valid `T`.
pub(super) unsafe fn enter<T>(
    arguments: *mut Header,
    body: fn(&mut T) -> Result<()>,
) -> *mut HostError {
    let mut copy = MaybeUninit::<T>::zeroed();
    // SAFETY: the host's struct has as many bytes as it says.
    unsafe {
        let len = (*arguments).struct_size.min(size_of::<T>());
        ptr::copy_nonoverlapping(arguments.cast::<u8>(), copy.as_mut_ptr().cast(), len);
        let outcome = guard(&mut || body(copy.assume_init_mut()));
        ptr::copy_nonoverlapping(copy.as_ptr().cast(), arguments.cast::<u8>(), len);
        outcome
    }
}

fn guard(body: &mut dyn FnMut() -> Result<()>) -> *mut HostError {
    let outcome = catch_unwind(AssertUnwindSafe(body));
    HostError::of(outcome.unwrap_or_else(|payload| Err(Error::from_panic(&*payload))))
}

fn missing<T>() -> Error {
    let name = std::any::type_name::<T>();
    Error::invalid(format_args!(
        "the pointer to a {} is null",
        name.rsplit("::").next().unwrap_or(name)
    ))
}

/// A pointer to something that lives through the call.
#[repr(transparent)]
pub(super) struct In<T>(*const T);

impl<T> In<T> {
    pub fn optional(&self) -> Option<&T> {
        // SAFETY: it has come from the host.
        unsafe { self.0.as_ref() }
    }

    pub fn get(&self) -> Result<&T> {
        self.optional().ok_or_else(missing::<T>)
    }

    /// A struct that an older host may have shorter, or leave out. What it lacks reads as zeros.
    ///
    /// # Safety
    /// `T` starts with a [`Header`], owns nothing, and is valid when it is all zeros.
    pub unsafe fn copy(&self) -> T {
        let mut copy = MaybeUninit::<T>::zeroed();
        // SAFETY: the host's struct has as many bytes as it says.
        unsafe {
            if let Some(header) = self.0.cast::<Header>().as_ref() {
                let len = header.struct_size.min(size_of::<T>());
                ptr::copy_nonoverlapping(self.0.cast::<u8>(), copy.as_mut_ptr().cast(), len);
            }
            copy.assume_init()
        }
    }
}

/// A pointer that [`Out::give`] has given to the host, and that the host now gives back.
#[repr(transparent)]
pub(super) struct Owned<T>(*mut T);

impl<T> Owned<T> {
    pub fn destroy(&mut self) {
        if !self.0.is_null() {
            // SAFETY: it was a box, and the host will not use it again.
            drop(unsafe { Box::from_raw(std::mem::replace(&mut self.0, ptr::null_mut())) });
        }
    }
}

/// A pointer and, in the next field, a count. The items live through the call.
#[repr(C)]
pub(super) struct List<T> {
    start: *const T,
    len: usize,
}

impl<T> List<T> {
    pub fn items(&self) -> &[T] {
        // SAFETY: it has come from the host.
        unsafe { items(self.start, self.len) }
    }

    /// The count, even if the pointer is null.
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_null(&self) -> bool {
        self.start.is_null()
    }
}

/// # Safety
/// Unless `start` is null, it points to `len` items that outlive the slice.
pub(super) unsafe fn items<'a, T>(start: *const T, len: usize) -> &'a [T] {
    // SAFETY: promised by the caller.
    if start.is_null() || len == 0 { &[] } else { unsafe { slice::from_raw_parts(start, len) } }
}

/// A field that the plugin fills in.
#[repr(transparent)]
pub(super) struct Out<T>(MaybeUninit<T>);

impl<T> Out<T> {
    pub fn set(&mut self, value: T) {
        self.0.write(value);
    }
}

impl<T> Out<Box<T>> {
    /// The host now owns `value`.
    pub fn give(&mut self, value: T) {
        self.set(Box::new(value));
    }
}

impl Out<Address> {
    /// `value` must live as long as the header says.
    pub fn lend<T>(&mut self, value: &T) {
        self.set(Address::of(value));
    }
}

/// A pointer and a count that only the host follows.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Span {
    pub start: Address,
    pub len: usize,
}

impl Span {
    pub fn of<T>(items: &[T]) -> Self {
        Self { start: Address::of(items.as_ptr()), len: items.len() }
    }
}

impl Out<Span> {
    /// `items` must live as long as the header says.
    pub fn lend<T>(&mut self, items: &(impl AsRef<[T]> + ?Sized)) {
        self.set(Span::of(items.as_ref()));
    }

    pub fn lend_text(&mut self, text: &str) {
        self.lend(text.as_bytes());
    }
}

/// Bytes, their owner, and the function with which the host frees them: four fields in C.
#[repr(C)]
pub(super) struct Serialized {
    bytes: Span,
    owner: Box<Box<[u8]>>,
    free: extern "C" fn(Box<Box<[u8]>>),
}

impl From<Vec<u8>> for Serialized {
    fn from(bytes: Vec<u8>) -> Self {
        extern "C" fn free(_: Box<Box<[u8]>>) {}
        let owner = Box::new(bytes.into_boxed_slice());
        Self { bytes: Span::of(&owner), owner, free }
    }
}

/// A `PJRT_Error`. Newer hosts call through the table that it starts with.
#[repr(C)]
pub(super) struct HostError {
    functions: &'static ErrorFunctions,
    pub error: Error,
}

#[repr(C)]
struct ErrorFunctions {
    struct_size: usize,
    instance_size: usize,
    extensions: usize,
    destroy: extern "C" fn(Option<Box<HostError>>),
    message: extern "C" fn(&HostError, &mut Out<Address>, &mut Out<usize>),
    code: extern "C" fn(&HostError) -> Code,
    for_each_payload: extern "C" fn(&HostError, Address, Address),
}

impl HostError {
    /// Null if there is no error.
    pub fn of(outcome: Result<()>) -> *mut Self {
        extern "C" fn destroy(_: Option<Box<HostError>>) {}
        extern "C" fn message(it: &HostError, start: &mut Out<Address>, len: &mut Out<usize>) {
            start.set(Address::of(it.error.message.as_ptr()));
            len.set(it.error.message.len());
        }
        extern "C" fn code(it: &HostError) -> Code {
            it.error.code
        }
        extern "C" fn for_each_payload(_: &HostError, _visitor: Address, _argument: Address) {}
        static FUNCTIONS: ErrorFunctions = ErrorFunctions {
            struct_size: size_of::<ErrorFunctions>(),
            instance_size: size_of::<Address>(),
            extensions: 0,
            destroy,
            message,
            code,
            for_each_payload,
        };
        outcome.err().map_or(ptr::null_mut(), |error| {
            Box::into_raw(Box::new(Self { functions: &FUNCTIONS, error }))
        })
    }
}

/// A `PJRT_Extension_Base`, followed by the extension's functions.
#[repr(C)]
pub(super) struct Extension<const N: usize> {
    struct_size: usize,
    kind: i32,
    next: Address,
    functions: [Function; N],
}

impl<const N: usize> Extension<N> {
    pub fn new(kind: i32, entry_points: [EntryPoint; N], next: Address) -> Self {
        let functions = entry_points.map(|it| it.function);
        Self { struct_size: size_of::<Self>(), kind, next, functions }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    entry_points! {
        fn Halve(number: usize, half: Out<usize>, rest: Out<usize>) {
            assert_ne!(*number, 0, "no number");
            half.set(*number / 2);
            rest.set(*number % 2);
        }
    }

    fn call(fields: &mut [usize; 5]) -> Option<Error> {
        // SAFETY: the fields are those of `Halve`, and an error is a box that we now own.
        unsafe {
            let error = (Halve.function)(fields.as_mut_ptr().cast());
            (!error.is_null()).then(|| Box::from_raw(error).error)
        }
    }

    #[test]
    fn a_shorter_struct_is_not_overrun_and_a_panic_is_an_error() {
        let (mut whole, mut older) = ([Halve.struct_size, 0, 7, 9, 9], [32, 0, 7, 9, 9]);
        assert_eq!((call(&mut whole), call(&mut older)), (None, None));
        assert_eq!((whole, older), ([40, 0, 7, 3, 1], [32, 0, 7, 3, 9]));

        let error = call(&mut [16, 0, 7, 9, 9]).unwrap();
        assert!(error.code == Code::INTERNAL && error.message.contains("no number"), "{error}");
    }
}
