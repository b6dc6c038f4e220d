//! Letting Ctrl-C stop a call.
//!
//! Python's handler of `SIGINT` only sets a flag, which nothing reads until the call returns. So
//! for the length of a call that may take long, a handler that also cancels it goes in front.

use std::sync::OnceLock;

use hlo_backend::Cancellation;

/// Whether Ctrl-C would now end what this thread is doing. Only the host can know, and without its
/// word the plugin leaves signals alone.
pub(crate) static INTERRUPTS_THIS_THREAD: OnceLock<Box<dyn Fn() -> bool + Send + Sync>> =
    OnceLock::new();

/// Runs `call` with what Ctrl-C cancels, if that is to stop it.
pub(crate) fn watch<T>(call: impl FnOnce(Option<&Cancellation>) -> T) -> T {
    #[cfg(unix)]
    if INTERRUPTS_THIS_THREAD.get().is_some_and(|interrupts| interrupts())
        && let Some(watch) = unix::Watch::start()
    {
        return call(Some(watch.cancellation));
    }
    call(None)
}

#[cfg(unix)]
mod unix {
    use std::ffi::c_int;
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::atomic::{AtomicPtr, AtomicUsize};
    use std::{mem, ptr};

    use hlo_backend::Cancellation;
    use libc::{SA_SIGINFO, SIG_DFL, SIG_IGN, SIGINT, sigaction};

    /// Null, or leaked: the handler may be reading it on another thread. One is lost per interrupt.
    static CANCELLATION: AtomicPtr<Cancellation> = AtomicPtr::new(ptr::null_mut());
    /// The host's handler, which takes only the signal's number.
    static NEXT_HANDLER: AtomicUsize = AtomicUsize::new(0);

    fn cancellation() -> Option<&'static Cancellation> {
        // SAFETY: it is null or leaked.
        unsafe { CANCELLATION.load(SeqCst).as_ref() }
    }

    extern "C" fn handle(signal: c_int) {
        if let Some(cancellation) = cancellation() {
            cancellation.cancel();
        }
        // SAFETY: `Watch::start` has stored a handler of this type before it installed this one.
        let next: extern "C" fn(c_int) = unsafe { mem::transmute(NEXT_HANDLER.load(SeqCst)) };
        next(signal);
    }

    fn own_handler() -> usize {
        handle as extern "C" fn(c_int) as usize
    }

    /// Installs `new`, if there is one, and returns what was installed before.
    fn exchange(new: Option<&sigaction>) -> sigaction {
        // SAFETY: zeros are a valid `sigaction`. `new` is the host's action, with its handler or ours.
        unsafe {
            let mut old = mem::zeroed();
            sigaction(SIGINT, new.map_or(ptr::null(), ptr::from_ref), &mut old);
            old
        }
    }

    pub(super) struct Watch {
        pub cancellation: &'static Cancellation,
        /// `None` in a call that a callback makes, since the outer call is watching.
        replaced: Option<sigaction>,
    }

    impl Watch {
        pub fn start() -> Option<Self> {
            let host = exchange(None);
            if host.sa_sigaction == own_handler() {
                return Some(Self { cancellation: cancellation()?, replaced: None });
            }
            if [SIG_DFL, SIG_IGN].contains(&host.sa_sigaction) || host.sa_flags & SA_SIGINFO != 0 {
                return None;
            }
            if cancellation().is_none_or(Cancellation::is_cancelled) {
                CANCELLATION.store(Box::into_raw(Box::default()), SeqCst);
            }
            NEXT_HANDLER.store(host.sa_sigaction, SeqCst);
            exchange(Some(&sigaction { sa_sigaction: own_handler(), ..host }));
            Some(Self { cancellation: cancellation()?, replaced: Some(host) })
        }
    }

    impl Drop for Watch {
        fn drop(&mut self) {
            let Some(host) = &self.replaced else { return };
            let current = exchange(Some(host));
            if current.sa_sigaction != own_handler() {
                // A callback has installed another meanwhile.
                exchange(Some(&current));
            }
            if self.cancellation.is_cancelled() {
                // A callback may have used up the host's flag.
                // SAFETY: `raise` has no requirements.
                unsafe { libc::raise(SIGINT) };
            }
        }
    }
}
