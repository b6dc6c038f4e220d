//! The C interface. Entry points have the names that they have in `pjrt_c_api.h`.

#[allow(unsafe_code)]
mod abi;
mod buffer;
mod client;
mod device;
mod event;
mod executable;
#[allow(unsafe_code)]
mod ffi;
#[allow(unsafe_code)]
mod layout;
mod loaded;
#[allow(unsafe_code)]
mod table;
#[allow(unsafe_code)]
mod transfer;
mod values;

#[cfg(feature = "python")]
pub(crate) use table::{pjrt_api, struct_sizes};
