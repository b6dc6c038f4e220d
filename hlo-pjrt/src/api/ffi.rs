//! The entry points for custom calls into the host.

use super::abi::{Out, Owned, entry_points};
use crate::device::Address;
use crate::ffi::ExecuteContext;

entry_points! {
    fn ExecuteContext_Create(context: Out<Box<ExecuteContext>>) {
        context.give(ExecuteContext);
    }

    fn ExecuteContext_Destroy(context: Owned<ExecuteContext>) {
        context.destroy();
    }
}

/// Puts the FFI extension in front of the extension at `next`. It lasts as long as the process.
pub(super) fn extension(next: Address) -> Address {
    next
}
