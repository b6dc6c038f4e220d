//! What a handler can learn about the call that it runs in.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use smallvec::SmallVec;

use super::abi::Deleter;
use crate::device::{Address, Device};
use crate::error::{Code, Error, Result};

/// Objects of the host's, each with the number of its type. JAX gives one: its callbacks.
type UserData = SmallVec<[(i64, Address); 1]>;

/// A `PJRT_ExecuteContext`.
#[derive(Default)]
pub(crate) struct ExecuteContext(Mutex<UserData>);

impl ExecuteContext {
    pub fn add(&self, type_id: i64, data: Address) -> Result<()> {
        let mut entries = self.entries();
        if entries.iter().any(|entry| entry.0 == type_id) {
            return Err(Error::invalid(format_args!(
                "the context already has user data with type id {type_id}"
            )));
        }
        entries.push((type_id, data));
        Ok(())
    }

    fn entries(&self) -> MutexGuard<'_, UserData> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One call of a program, on all its devices.
#[derive(Default)]
pub(crate) struct Execution {
    user_data: UserData,
    /// Replica by replica.
    device_ids: SmallVec<[usize; 8]>,
    /// Is drawn when a handler first asks.
    id: OnceLock<i64>,
}

impl Execution {
    pub fn new(context: Option<&ExecuteContext>, devices: &[Arc<Device>]) -> Self {
        Self {
            user_data: context.map(|context| context.entries().clone()).unwrap_or_default(),
            device_ids: devices.iter().map(|device| device.id).collect(),
            id: OnceLock::new(),
        }
    }

    /// The same devices, with only this user data.
    #[cfg(feature = "python")]
    pub fn with_only(&self, type_id: i64, data: Address) -> Self {
        let user_data = UserData::from_buf([(type_id, data)]);
        Self { user_data, device_ids: self.device_ids.clone(), id: OnceLock::new() }
    }

    pub fn user_data(&self, type_id: i64) -> Result<Address> {
        let found = self.user_data.iter().find(|entry| entry.0 == type_id);
        found.map(|entry| entry.1).ok_or_else(|| {
            Error::new(
                Code::NOT_FOUND,
                format_args!("the call has no user data with type id {type_id}"),
            )
        })
    }

    pub(super) fn device_id(&self, process: usize) -> usize {
        self.device_ids.get(process).copied().unwrap_or(process)
    }

    pub(super) fn id(&self) -> i64 {
        static NEXT: AtomicI64 = AtomicI64::new(1);
        *self.id.get_or_init(|| NEXT.fetch_add(1, Relaxed))
    }
}

/// What a handler has made for one op in its instantiate stage. It ends with the executable.
pub(super) struct State {
    pub type_id: i64,
    pub object: Address,
    pub deleter: Option<Deleter>,
}

impl Drop for State {
    fn drop(&mut self) {
        if let Some(deleter) = self.deleter {
            deleter(self.object);
        }
    }
}

/// An `XLA_FFI_InvokeContext`, which is opaque to handlers.
pub(super) struct Invocation<'a> {
    pub state: &'a OnceLock<State>,
    pub threads: usize,
    /// `None` in the instantiate stage.
    pub running: Option<Running<'a>>,
}

pub(super) struct Running<'a> {
    pub execution: &'a Execution,
    /// Each is a number and a count.
    pub replica: (usize, usize),
    pub partition: (usize, usize),
}

impl Invocation<'_> {
    pub fn running(&self) -> Result<&Running<'_>> {
        let message = "a handler that is being instantiated has no call to ask about";
        self.running.as_ref().ok_or_else(|| Error::new(Code::FAILED_PRECONDITION, message))
    }
}
