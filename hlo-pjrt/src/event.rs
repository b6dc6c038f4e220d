//! Telling a host that something has finished.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use crate::error::Result;

type Listener = Box<dyn FnOnce() + Send>;

pub(crate) enum Event {
    Ready(Result<()>),
    /// Becomes ready, without an error, when its [`Trigger`] is dropped.
    Pending(Listeners),
}

/// Those who wait, or `None` once there is nothing to wait for.
#[derive(Clone)]
pub(crate) struct Listeners(Arc<Mutex<Option<Vec<Listener>>>>);

impl Listeners {
    fn lock(&self) -> MutexGuard<'_, Option<Vec<Listener>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) struct Trigger(Listeners);

impl Drop for Trigger {
    fn drop(&mut self) {
        let listeners = self.0.lock().take();
        listeners.into_iter().flatten().for_each(|listener| listener());
    }
}

impl Event {
    pub const DONE: Self = Self::Ready(Ok(()));

    pub fn pending() -> (Self, Trigger) {
        let listeners = Listeners(Arc::new(Mutex::new(Some(Vec::new()))));
        (Self::Pending(listeners.clone()), Trigger(listeners))
    }

    pub fn is_ready(&self) -> bool {
        match self {
            Self::Ready(_) => true,
            Self::Pending(listeners) => listeners.lock().is_none(),
        }
    }

    /// Calls `listener` with the outcome: now, or on the thread that makes the event ready.
    pub fn on_ready(&self, listener: impl FnOnce(Result<()>) + Send + 'static) {
        let listeners = match self {
            Self::Ready(outcome) => return listener(outcome.clone()),
            Self::Pending(listeners) => listeners,
        };
        if let Some(waiting) = &mut *listeners.lock() {
            return waiting.push(Box::new(move || listener(Ok(()))));
        }
        listener(Ok(()));
    }

    pub fn wait(&self) -> Result<()> {
        if let Self::Ready(outcome) = self {
            return outcome.clone();
        }
        let (sender, receiver) = mpsc::channel();
        self.on_ready(move |outcome| drop(sender.send(outcome)));
        receiver.recv().expect("a trigger calls every listener")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn listeners_hear_once_whether_they_come_early_or_late() {
        let ((event, trigger), (sender, heard)) = (Event::pending(), mpsc::channel());
        let early = sender.clone();
        event.on_ready(move |_| early.send("early").unwrap());
        assert!(!event.is_ready() && heard.try_recv().is_err());
        std::thread::spawn(move || drop(trigger));
        assert_eq!(event.wait(), Ok(()));
        event.on_ready(move |_| sender.send("late").unwrap());
        assert_eq!(Vec::from_iter(heard), ["early", "late"]);
    }
}
