//! How processes reach each other.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::Result;
use crate::tensor::Tensor;

/// A first-in, first-out line of messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Route {
    /// What one process contributes to its collectives with another.
    Collective { from: usize, to: usize },
    /// A channel of `send` and `recv`: to one process, or to whichever asks first.
    Channel { handle: i64, to: Option<usize> },
}

pub(super) struct Message {
    /// What the sender is doing, which must be what the receiver does.
    pub purpose: String,
    pub tensors: Vec<Tensor>,
}

/// Carries messages between the processes of a grid. Everything else is built on these two.
pub(super) trait Transport: Sync {
    /// Sends without waiting for the receiver.
    fn send(&self, route: Route, message: Arc<Message>) -> Result<()>;

    /// Waits for the next message on `route`. `None` if none can ever come.
    fn receive(&self, route: Route) -> Option<Arc<Message>>;
}

/// The transport between threads. It sees every process, so it can tell a deadlock from a delay.
pub(super) struct Mailboxes {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    queues: FxHashMap<Route, VecDeque<Arc<Message>>>,
    /// The route of each process that is waiting.
    awaited: Vec<Route>,
    unfinished: usize,
}

impl State {
    fn is_stalled(&self) -> bool {
        let is_empty = |route| self.queues.get(route).is_none_or(VecDeque::is_empty);
        self.awaited.len() >= self.unfinished && self.awaited.iter().all(is_empty)
    }
}

impl Mailboxes {
    pub fn new(processes: usize) -> Self {
        let state =
            State { queues: FxHashMap::default(), awaited: Vec::new(), unfinished: processes };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    /// Notes that one process will send nothing more.
    pub fn finish(&self) {
        self.lock().unfinished -= 1;
        self.changed.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Transport for Mailboxes {
    fn send(&self, route: Route, message: Arc<Message>) -> Result<()> {
        self.lock().queues.entry(route).or_default().push_back(message);
        self.changed.notify_all();
        Ok(())
    }

    fn receive(&self, route: Route) -> Option<Arc<Message>> {
        let mut state = self.lock();
        state.awaited.push(route);
        let message = loop {
            let message = state.queues.get_mut(&route).and_then(VecDeque::pop_front);
            if message.is_some() || state.is_stalled() {
                break message;
            }
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        };
        let own = state.awaited.iter().position(|&other| other == route)?;
        state.awaited.swap_remove(own);
        message
    }
}
