//! Makes a processor fetch the instructions that have just been written.

pub(super) use architecture::Flush;

/// Windows asks for this on every processor, since an x86-64 one may be emulated.
#[cfg(windows)]
fn flush(code: &[u8]) {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetCurrentProcess() -> isize;
        fn FlushInstructionCache(process: isize, start: *const u8, len: usize) -> i32;
    }
    // SAFETY: the bytes are mapped, and the functions change none.
    unsafe { FlushInstructionCache(GetCurrentProcess(), code.as_ptr(), code.len()) };
}

/// x86-64 keeps its caches coherent, and no code is made for other processors.
#[cfg(not(target_arch = "aarch64"))]
mod architecture {
    #[derive(Debug)]
    pub(in crate::code) struct Flush;

    impl Flush {
        pub fn of(_code: &[u8]) -> Self {
            #[cfg(windows)]
            super::flush(_code);
            Flush
        }

        #[inline]
        pub fn synchronize(&self) {}
    }
}

#[cfg(target_arch = "aarch64")]
mod architecture {
    use std::arch::asm;
    use std::cell::Cell;
    use std::sync::atomic::{AtomicU64, Ordering};

    #[cfg(windows)]
    use super::flush;

    /// A finished flush of all cores' caches, by its place among the others.
    #[derive(Debug)]
    pub(in crate::code) struct Flush(u64);

    impl Flush {
        pub fn of(code: &[u8]) -> Self {
            static FLUSHES: AtomicU64 = AtomicU64::new(0);
            flush(code);
            Flush(FLUSHES.fetch_add(1, Ordering::SeqCst) + 1)
        }

        /// A core may have fetched instructions before the flush, and only it can discard them.
        #[inline]
        pub fn synchronize(&self) {
            thread_local!(static SEEN: Cell<u64> = const { Cell::new(0) });
            if SEEN.get() < self.0 {
                SEEN.set(self.0);
                // SAFETY: it is only a barrier.
                unsafe { asm!("isb", options(nostack, preserves_flags)) };
            }
        }
    }

    #[cfg(target_vendor = "apple")]
    fn flush(code: &[u8]) {
        unsafe extern "C" {
            fn sys_icache_invalidate(start: *const u8, len: usize);
        }
        // SAFETY: the bytes are mapped, and the function changes none.
        unsafe { sys_icache_invalidate(code.as_ptr(), code.len()) };
    }

    /// Cleans the data caches and then invalidates the instruction caches, line by line.
    #[cfg(not(any(target_vendor = "apple", windows)))]
    fn flush(code: &[u8]) {
        const DATA_IS_COHERENT: usize = 1 << 28;
        const INSTRUCTIONS_ARE_COHERENT: usize = 1 << 29;
        let code = code.as_ptr_range();
        let cache_type: usize;
        // SAFETY: these systems let a process read the register and maintain the lines of memory
        // that it can read, which changes no byte.
        unsafe {
            asm!("mrs {}, ctr_el0", out(reg) cache_type, options(nostack, preserves_flags));
            let lines = |field: usize| {
                let line = 4 << (cache_type >> field & 15);
                (code.start.addr() / line * line..code.end.addr()).step_by(line)
            };
            if cache_type & DATA_IS_COHERENT == 0 {
                for line in lines(16) {
                    asm!("dc cvau, {}", in(reg) line, options(nostack, preserves_flags));
                }
            }
            asm!("dsb ish", options(nostack, preserves_flags));
            if cache_type & INSTRUCTIONS_ARE_COHERENT == 0 {
                for line in lines(0) {
                    asm!("ic ivau, {}", in(reg) line, options(nostack, preserves_flags));
                }
                asm!("dsb ish", options(nostack, preserves_flags));
            }
        }
    }
}
