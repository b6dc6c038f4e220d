//! Executable memory.

mod instruction_cache;
mod mapping;

use std::io;
use std::ops::{Deref, Range};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use self::instruction_cache::Flush;
use self::mapping::Mapping;

/// Executable memory that is never writable and executable at once.
///
/// The programs of one [`load`](Self::load) share pages and system calls. Those of different loads
/// do not, since a page that another thread may be running cannot be made writable again.
#[derive(Debug, Default)]
pub struct CodeArena {
    bytes: Arc<AtomicUsize>,
}

/// One program's bytes in executable memory. They outlive the arena if need be.
#[derive(Debug)]
pub struct LoadedCode {
    pages: Arc<Pages>,
    range: Range<usize>,
}

/// One mapping, which is given back when its last program is dropped.
#[derive(Debug)]
struct Pages {
    memory: Mapping,
    flush: Flush,
    arena_bytes: Arc<AtomicUsize>,
}

impl CodeArena {
    /// Every program starts on a multiple of this: a cache line, and the widest vector.
    pub const ALIGNMENT: usize = 64;

    /// Makes position-independent `programs` executable, with one mapping and one change of
    /// protection. It fails if the system refuses either.
    pub fn load(&self, programs: &[&[u8]]) -> io::Result<Vec<LoadedCode>> {
        if programs.is_empty() {
            return Ok(Vec::new());
        }
        let mut end = 0usize;
        let ranges = Vec::from_iter(programs.iter().map(|program| {
            let start = end.next_multiple_of(Self::ALIGNMENT);
            end = start + program.len();
            start..end
        }));
        let memory = Mapping::new(end, &|memory| {
            for (range, program) in ranges.iter().zip(programs) {
                memory[range.clone()].copy_from_slice(program);
            }
        })?;
        let flush = Flush::of(memory.bytes());
        self.bytes.fetch_add(end, Ordering::Relaxed);
        let pages = Arc::new(Pages { memory, flush, arena_bytes: Arc::clone(&self.bytes) });
        Ok(ranges.into_iter().map(|range| LoadedCode { pages: pages.clone(), range }).collect())
    }

    /// How much code is mapped, without the padding to whole pages.
    pub fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }
}

impl LoadedCode {
    /// Has this thread fetch the code afresh if it must. A thread calls this before it runs any.
    #[inline]
    pub fn synchronize(&self) {
        self.pages.flush.synchronize();
    }
}

impl Deref for LoadedCode {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.pages.memory.bytes()[self.range.clone()]
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        self.arena_bytes.fetch_sub(self.memory.bytes().len(), Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn programs_share_pages_until_the_last_is_dropped() {
        let arena = CodeArena::default();
        assert!(arena.load(&[]).unwrap().is_empty());
        let mut loaded = arena.load(&[&[1; 65], &[2; 3]]).unwrap();
        assert_eq!((&*loaded[0], &*loaded[1]), (&[1; 65][..], &[2; 3][..]));
        assert_eq!(loaded[0].as_ptr().addr() % CodeArena::ALIGNMENT, 0);
        assert_eq!(loaded[1].as_ptr().addr() - loaded[0].as_ptr().addr(), 128);
        loaded.swap_remove(0);
        assert_eq!((arena.bytes(), &*loaded[0]), (131, &[2; 3][..]));
        loaded.clear();
        assert_eq!(arena.bytes(), 0);
    }
}
