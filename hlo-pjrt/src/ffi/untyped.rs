//! Calling a function of XLA's older custom-call ABI, which gets bare pointers.

use std::mem::transmute;
use std::slice;

use hlo_backend::{KernelContext, TensorView, TensorViewMut};
use hlo_ops::dialects::stablehlo::{CustomCall, CustomCallApiVersion as ApiVersion};
use hlo_ops::ir::{Attribute, Type};

use super::buffers::{Buffers, Packing};
use super::{Kernel, exceptions};
use crate::device::Address;
use crate::error::{Code, Error, Result};

type Original = unsafe extern "C-unwind" fn(Address, *const Address);
type WithStatus = unsafe extern "C-unwind" fn(Address, *const Address, *mut Status);
type Unified = unsafe extern "C-unwind" fn(Address, *const Address, *const u8, usize, *mut Status);

/// A function with one of the three signatures. Only the op that calls it says which.
#[derive(Clone, Copy)]
pub(crate) struct Untyped(Original);

impl Untyped {
    /// # Safety
    /// `function` has the signature, and takes the buffers, that the ops which name it imply. It may
    /// run on any thread, and stays loaded.
    #[cfg(feature = "python")]
    pub unsafe fn new(function: std::ptr::NonNull<std::ffi::c_void>) -> Self {
        // SAFETY: promised by the caller.
        Self(unsafe { transmute::<std::ptr::NonNull<_>, Original>(function) })
    }

    pub(super) fn address(self) -> usize {
        self.0 as usize
    }
}

/// An `XlaCustomCallStatus`. The function's own code writes it, as a `std::optional<std::string>`,
/// which is empty when it is all zeros.
#[derive(Default)]
#[repr(C)]
struct Status {
    start: Address,
    len: usize,
    /// In libc++ the string ends, and the flag lies, one word sooner than in libstdc++.
    rest: [usize; 2],
    is_set: usize,
}

impl Status {
    fn outcome(&self) -> Result<()> {
        if cfg!(target_env = "gnu") && self.is_set != 0 {
            // SAFETY: these are the fields of libstdc++'s string.
            let text = unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) };
            return Err(Error::new(Code::INTERNAL, String::from_utf8_lossy(text)));
        }
        match (self.rest[1], self.is_set) {
            (1, _) | (_, 1) => Err(Error::new(Code::INTERNAL, "a custom call has failed")),
            _ => Ok(()),
        }
    }
}

/// One op that calls such a function.
pub(super) struct UntypedCall {
    function: Untyped,
    version: ApiVersion,
    /// Ends with a zero, which is not counted.
    opaque: Vec<u8>,
    buffers: Buffers,
    has_lone_result: bool,
}

impl UntypedCall {
    pub fn new(op: CustomCall<'_>, function: Untyped) -> Result<Self> {
        let opaque = match op.backend_config() {
            Some(Attribute::String(text)) => text.as_bytes(),
            _ => &[],
        };
        Ok(Self {
            function,
            version: op.api_version(),
            opaque: [opaque, &[0]].concat(),
            buffers: Buffers::of(op, Packing::Packed)?,
            has_lone_result: op
                .single_result()
                .is_some_and(|it| !matches!(it.ty(), Type::Tuple(_))),
        })
    }
}

impl Kernel for UntypedCall {
    fn run(
        &self,
        _: KernelContext<'_>,
        operands: &[TensorView<'_>],
        results: &mut [TensorViewMut<'_>],
    ) -> Result<()> {
        self.buffers.lend(operands, results, |addresses| {
            let (operands, results) = addresses.split_at(self.buffers.operand_count());
            let output =
                if self.has_lone_result { results[0] } else { Address::of(results.as_ptr()) };
            let (function, inputs, mut status) =
                (self.function.0, operands.as_ptr(), Status::default());
            let (opaque, len) = (self.opaque.as_ptr(), self.opaque.len() - 1);
            // SAFETY: promised to `Untyped::new`, and the memory is lent.
            exceptions::catch(|| unsafe {
                match self.version {
                    ApiVersion::ApiVersionStatusReturning => {
                        transmute::<Original, WithStatus>(function)(output, inputs, &mut status)
                    }
                    ApiVersion::ApiVersionStatusReturningUnified => {
                        transmute::<Original, Unified>(function)(
                            output,
                            inputs,
                            opaque,
                            len,
                            &mut status,
                        )
                    }
                    _ => function(output, inputs),
                }
            })?;
            status.outcome()
        })
    }
}
