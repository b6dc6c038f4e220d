//! Sharing a routine's work. No result depends on how many threads there are.

use std::iter::once;
use std::sync::{Mutex, PoisonError};

use hlo_cpu::Cpu;

use super::scalar::Scalar;
use crate::simd::Level;

/// The threads that a step may use. Its tasks in turn use [`ONE`](Self::ONE).
#[derive(Clone, Copy)]
pub struct Threads<'a>(Option<&'a Cpu>);

impl<'a> Threads<'a> {
    pub const ONE: Self = Self(None);

    pub fn of(cpu: Option<&'a Cpu>) -> Self {
        Self(cpu.filter(|cpu| cpu.threads() > 1))
    }

    pub fn count(self) -> usize {
        self.0.map_or(1, Cpu::threads)
    }

    /// One, unless work of about so many cycles repays moving its data to other cores.
    pub fn for_cycles(self, cycles: usize) -> Self {
        Self(self.0.filter(|cpu| cycles / 8 >= cpu.target().sharing_cycles))
    }

    /// The same for a matrix product of these sizes.
    pub fn for_product<T: Scalar>(self, sizes: [usize; 3]) -> Self {
        /// About how many bytes of products a core forms in a cycle.
        const BYTES_PER_CYCLE: usize = 96;
        let bytes = sizes.into_iter().fold(size_of::<T>() * T::PARTS, usize::saturating_mul);
        self.for_cycles(bytes / BYTES_PER_CYCLE)
    }

    /// A length of pieces that shares `len` evenly: a multiple of `unit`, and at most about `most`.
    pub fn piece(self, len: usize, unit: usize, most: usize) -> usize {
        let count = len.div_ceil(most).max(1).next_multiple_of(self.count());
        len.div_ceil(count).max(1).next_multiple_of(unit)
    }

    pub fn for_each<P: Send>(self, parts: impl Iterator<Item = P>, task: impl Fn(P) + Sync) {
        let task: &(dyn Fn(P) + Sync) = &task;
        let Some(cpu) = self.0 else { return parts.for_each(task) };
        let parts = Vec::from_iter(parts.map(|part| Mutex::new(Some(part))));
        cpu.pool()
            .run(parts.len(), &|index, _| Level::of(cpu).during(|| task(take(&parts[index]))));
    }

    /// As [`for_each`](Self::for_each), while one thread starts with `other`.
    pub fn for_each_beside<P: Send>(
        self,
        other: impl FnOnce() + Send,
        parts: impl Iterator<Item = P>,
        task: impl Fn(P) + Sync,
    ) {
        let other = Mutex::new(Some(other));
        self.for_each(once(None).chain(parts.map(Some)), |part| match part {
            Some(part) => task(part),
            None => take(&other)(),
        });
    }
}

fn take<P>(part: &Mutex<Option<P>>) -> P {
    part.lock().unwrap_or_else(PoisonError::into_inner).take().expect("each task runs once")
}
