//! Where the bytes of an array lie: in memory of ours, or in memory that the host has lent.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::Mutex;

use hlo_backend::Tensor;
use hlo_ops::ir::ElementType;

use crate::error::{Code, Error, Result};

/// New memory costs a page fault for every page, or has to be zeroed, which takes as long as an
/// elementwise op. Below this size the allocator does as well as we could.
const MIN_SPARE_BYTES: usize = 64 << 10;
/// The most freed memory that is kept for later results.
const MAX_SPARE_BYTES: usize = 256 << 20;
/// Bounds the search among them.
const MAX_SPARES: usize = 256;

/// Freed allocations, oldest first. Nobody waits for the lock, so a forked child cannot hang on it.
static SPARES: Mutex<Spares> = Mutex::new(Spares::NONE);

pub(super) enum Storage {
    /// Is `None` only while it is dropped.
    Owned(Option<Tensor>),
    Lent(Loan),
}

/// Memory of the host's.
pub(crate) struct Loan {
    start: *const u8,
    len: usize,
    _lender: Box<dyn Any + Send + Sync>,
}

// SAFETY: the bytes are only read, and `Loan::new` is promised that any thread may do so.
unsafe impl Send for Loan {}
// SAFETY: as for `Send`.
unsafe impl Sync for Loan {}

impl Loan {
    /// # Safety
    /// Unless `len` is zero, any thread may read `len` bytes at `start` until `lender` is dropped,
    /// and nothing writes them while they are being read. PJRT asks that of a host that shares memory.
    pub unsafe fn new(start: *const u8, len: usize, lender: impl Any + Send + Sync) -> Self {
        Self { start, len, _lender: Box::new(lender) }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        if self.len == 0 {
            return &[];
        }
        // SAFETY: promised to `new`, and the lender lives as long as `self`.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }
}

impl Storage {
    /// Memory that holds anything.
    pub fn allocate(len: usize) -> Result<Self> {
        let spares = (len >= MIN_SPARE_BYTES).then(|| SPARES.try_lock().ok()).flatten();
        let spare = spares.and_then(|mut spares| spares.take(len));
        let tensor = spare.map_or_else(|| Tensor::zeros(ElementType::U8, &[len]), Ok);
        tensor.map(Self::from).map_err(|_| {
            Error::new(
                Code::RESOURCE_EXHAUSTED,
                format_args!("Out of memory allocating {len} bytes"),
            )
        })
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Owned(tensor) => tensor.as_ref().map_or(&[], Tensor::as_bytes),
            Self::Lent(loan) => loan.bytes(),
        }
    }

    pub fn bytes_mut(&mut self) -> Option<&mut [u8]> {
        match self {
            Self::Owned(tensor) => tensor.as_mut().map(Tensor::as_bytes_mut),
            Self::Lent(_) => None,
        }
    }
}

impl From<Tensor> for Storage {
    fn from(tensor: Tensor) -> Self {
        Self::Owned(Some(tensor))
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if (MIN_SPARE_BYTES..=MAX_SPARE_BYTES).contains(&self.bytes().len())
            && let Self::Owned(tensor) = self
            && let Ok(mut spares) = SPARES.try_lock()
            && let Some(tensor) = tensor.take()
        {
            spares.keep(tensor);
        }
    }
}

struct Spares {
    tensors: VecDeque<Tensor>,
    bytes: usize,
}

impl Spares {
    const NONE: Self = Self { tensors: VecDeque::new(), bytes: 0 };

    /// If none has this size, frees as much as the caller is about to allocate, so that spares do
    /// not raise the peak of the arrays' memory.
    fn take(&mut self, len: usize) -> Option<Tensor> {
        let Some(newest) = self.tensors.iter().rposition(|it| it.as_bytes().len() == len) else {
            self.shrink_to(self.bytes.saturating_sub(len), MAX_SPARES);
            return None;
        };
        self.bytes -= len;
        self.tensors.remove(newest)
    }

    fn keep(&mut self, tensor: Tensor) {
        self.bytes += tensor.as_bytes().len();
        self.tensors.push_back(tensor);
        self.shrink_to(MAX_SPARE_BYTES, MAX_SPARES);
    }

    fn shrink_to(&mut self, bytes: usize, count: usize) {
        while (self.bytes > bytes || self.tensors.len() > count)
            && let Some(oldest) = self.tensors.pop_front()
        {
            self.bytes -= oldest.as_bytes().len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spares_are_reused_bounded_and_given_up_for_other_sizes() {
        let (mut spares, zeros) = (Spares::NONE, |len| Tensor::zeros(ElementType::U8, &[len]));
        let first = zeros(100).unwrap();
        let start = first.as_bytes().as_ptr();
        spares.keep(first);
        assert_eq!(spares.take(100).unwrap().as_bytes().as_ptr(), start);

        (0..2 * MAX_SPARES).for_each(|_| spares.keep(zeros(10).unwrap()));
        assert_eq!(spares.bytes, 10 * MAX_SPARES);
        assert!(spares.take(25).is_none());
        assert_eq!(spares.bytes, 10 * (MAX_SPARES - 3));
    }
}
