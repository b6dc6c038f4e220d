//! The entry points for errors and events.

use super::abi::{In, Out, Owned, Span, entry_points};
use crate::device::Address;
use crate::error::{Code, Error};
use crate::event::Event;

entry_points! {
    fn Error_Destroy(error: Owned<HostError>) {
        error.destroy();
    }

    fn Error_Message(error: In<HostError>, message: Out<Span>) {
        message.lend_text(error.optional().map_or("", |it| &it.error.message));
    }

    fn Error_GetCode(error: In<HostError>, code: Out<Code>) {
        code.set(error.get()?.error.code);
    }

    /// Our errors have no payloads.
    fn Error_ForEachPayload(_error: Address, _visitor: Address, _argument: Address) {}

    fn Event_Destroy(event: Owned<Event>) {
        event.destroy();
    }

    fn Event_IsReady(event: In<Event>, is_ready: Out<bool>) {
        is_ready.set(event.get()?.is_ready());
    }

    fn Event_Await(event: In<Event>) {
        event.get()?.wait()?;
    }

    fn Event_OnReady(
        event: In<Event>,
        callback: Option<extern "C" fn(*mut HostError, Address)>,
        argument: Address,
    ) {
        let callback = callback.ok_or_else(|| Error::invalid("the callback is null"))?;
        let argument = *argument;
        event.get()?.on_ready(move |outcome| callback(HostError::of(outcome), argument));
    }
}

/// The two differ only in that this one may not be called before the event is ready.
pub(super) use Event_Await as Event_Error;
