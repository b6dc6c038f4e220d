//! The large arenas of a device, which its executables take turns to use.
//!
//! JAX keeps every function that it has compiled. If each kept an arena, their sizes would add up.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::tensor::Tensor;

/// Those that no call is using. There are no more than calls have run at once.
#[derive(Default)]
pub(super) struct Arenas(Mutex<Vec<Tensor>>);

impl Arenas {
    fn idle(&self) -> MutexGuard<'_, Vec<Tensor>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The smallest with at least `bytes`. If there is none, the caller's new one replaces another.
    pub fn take(&self, bytes: usize) -> Option<Tensor> {
        let mut idle = self.idle();
        let large_enough = (0..idle.len()).filter(|&at| idle[at].len() >= bytes);
        let best = large_enough.min_by_key(|&at| idle[at].len());
        let taken = best.map(|at| idle.swap_remove(at)).or_else(|| idle.pop());
        drop(idle);
        taken.filter(|arena| arena.len() >= bytes)
    }

    pub fn give_back(&self, arena: Tensor) {
        self.idle().push(arena);
    }

    /// Frees those that were made for an executable of this need, which is going away.
    pub fn release(&self, bytes: usize) {
        self.idle().retain(|arena| arena.len() != bytes);
    }
}

#[cfg(test)]
mod tests {
    use hlo_ops::ir::ElementType;

    use super::*;

    #[test]
    fn calls_in_turn_keep_only_the_largest_arena() {
        let arenas = Arenas::default();
        let sizes = || Vec::from_iter(arenas.idle().iter().map(Tensor::len));
        for bytes in [10, 30, 20, 40, 10] {
            let new = || Tensor::zeros(ElementType::U8, &[bytes]).unwrap();
            let arena = arenas.take(bytes).unwrap_or_else(new);
            assert!(arena.len() >= bytes && sizes().is_empty());
            arenas.give_back(arena);
        }
        arenas.release(30);
        assert_eq!(sizes(), [40]);
        arenas.release(40);
        assert!(sizes().is_empty());
    }
}
