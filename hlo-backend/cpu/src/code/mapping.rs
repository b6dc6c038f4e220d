//! Pages that are filled once, and can then be run but not written.

pub(super) use system::Mapping;

/// Pages that are mapped as writable, and then changed to executable.
#[cfg(not(target_os = "macos"))]
mod system {
    use std::io;

    use memmap2::{Mmap, MmapMut};

    #[derive(Debug)]
    pub(in crate::code) struct Mapping(Mmap);

    impl Mapping {
        /// So many bytes, which `fill` writes.
        pub fn new(len: usize, fill: &dyn Fn(&mut [u8])) -> io::Result<Self> {
            let mut memory = MmapMut::map_anon(len)?;
            fill(&mut memory);
            memory.make_exec().map(Self)
        }

        #[inline]
        pub fn bytes(&self) -> &[u8] {
            &self.0
        }
    }
}

/// Apple's pages for generated code. No others are tried if these are refused: the hardened runtime
/// lets a process make ordinary pages executable, and then kills it as it enters them.
#[cfg(target_os = "macos")]
mod system {
    use std::{io, ptr, slice};

    use libc::{MAP_ANON, MAP_JIT, MAP_PRIVATE, PROT_EXEC, PROT_READ, PROT_WRITE};

    #[derive(Debug)]
    pub(in crate::code) struct Mapping {
        start: *mut u8,
        len: usize,
    }

    // SAFETY: the value owns its pages, which are only read once it has been made.
    unsafe impl Send for Mapping {}
    // SAFETY: as above.
    unsafe impl Sync for Mapping {}

    impl Mapping {
        /// So many bytes, which `fill` writes.
        pub fn new(len: usize, fill: &dyn Fn(&mut [u8])) -> io::Result<Self> {
            let (rights, flags) =
                (PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON | MAP_JIT);
            // SAFETY: a new anonymous mapping disturbs no other.
            let start = unsafe { libc::mmap(ptr::null_mut(), len, rights, flags, -1, 0) };
            if start == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            let mapping = Self { start: start.cast(), len };
            #[cfg(target_arch = "aarch64")]
            let _writing = Writing::start();
            // SAFETY: the bytes are mapped, zero and writable, and nothing else refers to them.
            fill(unsafe { slice::from_raw_parts_mut(mapping.start, len) });
            // Intel's processors have no rights by thread.
            #[cfg(not(target_arch = "aarch64"))]
            // SAFETY: this is our own mapping, which is never written again.
            if unsafe { libc::mprotect(start, len, PROT_READ | PROT_EXEC) } != 0 {
                return Err(io::Error::last_os_error());
            }
            Ok(mapping)
        }

        #[inline]
        pub fn bytes(&self) -> &[u8] {
            // SAFETY: the bytes stay mapped and unchanged as long as `self` lives.
            unsafe { slice::from_raw_parts(self.start, self.len) }
        }
    }

    impl Drop for Mapping {
        fn drop(&mut self) {
            // SAFETY: this is the mapping that `new` made, and nothing borrows it any more.
            unsafe { libc::munmap(self.start.cast(), self.len) };
        }
    }

    /// While it lives, this thread can write such pages and cannot run them.
    #[cfg(target_arch = "aarch64")]
    struct Writing;

    #[cfg(target_arch = "aarch64")]
    impl Writing {
        fn start() -> Self {
            // SAFETY: it changes only this thread's rights, and no generated code runs meanwhile.
            unsafe { libc::pthread_jit_write_protect_np(0) };
            Writing
        }
    }

    #[cfg(target_arch = "aarch64")]
    impl Drop for Writing {
        fn drop(&mut self) {
            // SAFETY: it gives the thread its usual rights back.
            unsafe { libc::pthread_jit_write_protect_np(1) };
        }
    }
}
