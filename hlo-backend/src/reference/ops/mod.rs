//! The ops, as functions from tensors to tensors.

pub(super) mod batch_norm;
pub(super) mod contraction;
pub(super) mod elementwise;
pub(super) mod fft;
pub(super) mod gather;
pub(super) mod linalg;
pub(super) mod movement;
mod pairwise;
pub(super) mod random_bits;
pub(super) mod reduction;
pub(super) mod window;

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use crate::host::Result;
use crate::tensor::Tensor;

pub(super) type Tensors = Vec<Arc<Tensor>>;

/// Evaluates an op's region.
pub(super) type Body<'a> = dyn FnMut(Tensors) -> Result<Tensors> + 'a;

/// Lets an op that does far more work than it has elements give up once the call is cancelled. Its
/// result is never used then, since the flag is looked at again before the next op.
#[derive(Clone, Copy)]
pub struct Stop<'a>(pub &'a AtomicU8);

impl Stop<'_> {
    /// `items`, until the call is cancelled.
    fn cuts<T>(self, items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        items.take_while(move |_| self.0.load(Ordering::Relaxed) == 0)
    }
}
