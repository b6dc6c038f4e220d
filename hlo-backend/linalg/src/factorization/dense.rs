//! Matrices that own their memory.

use std::cell::RefCell;
use std::marker::PhantomData;

use bytemuck::{cast_slice, cast_slice_mut};
use hlo_cpu::ALIGNMENT;

use super::kernels::copy;
use super::scalar::Scalar;
use super::view::{View, ViewMut};

/// Columns that lie a multiple of this apart crowd into a few sets of the cache.
const CROWDED_BYTES: usize = 1024;
/// The size of the blocks that a thread keeps for small matrices, which cost less to factor than to
/// allocate.
const KEPT_WORDS: usize = 256;

thread_local!(static KEPT: RefCell<Vec<Vec<f64>>> = const { RefCell::new(Vec::new()) });

/// A column-major matrix whose columns, unless they are short, each start a cache line.
pub struct Dense<T> {
    words: Vec<f64>,
    first: usize,
    rows: usize,
    columns: usize,
    stride: usize,
    element: PhantomData<T>,
}

impl<T: Scalar> Dense<T> {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let mut stride = if rows < T::LINE { rows } else { rows.next_multiple_of(T::LINE) };
        if rows > 0 && (stride * size_of::<T>()).is_multiple_of(CROWDED_BYTES) {
            stride += T::LINE;
        }
        let len = ((stride * columns).div_ceil(T::LINE) + 1) * f64::LINE;
        let words = if len <= KEPT_WORDS {
            let mut words = KEPT.with_borrow_mut(Vec::pop).unwrap_or_else(|| vec![0.0; KEPT_WORDS]);
            words[..len].fill(0.0);
            words
        } else {
            vec![0.0; len]
        };
        let first = words.as_ptr().addr().wrapping_neg() % ALIGNMENT / size_of::<T>();
        Self { words, first, rows, columns, stride, element: PhantomData }
    }

    pub fn identity(n: usize) -> Self {
        let mut identity = Self::zeros(n, n);
        (0..n).for_each(|k| identity.column_mut(k)[k] = T::ONE);
        identity
    }

    pub fn copy_of(source: View<'_, T>) -> Self {
        let mut dense = Self::zeros(source.rows(), source.columns());
        copy(dense.view_mut(), source);
        dense
    }

    pub fn column(&self, j: usize) -> &[T] {
        &cast_slice(&self.words)[self.first + j * self.stride..][..self.rows]
    }

    pub fn column_mut(&mut self, j: usize) -> &mut [T] {
        &mut cast_slice_mut(&mut self.words)[self.first + j * self.stride..][..self.rows]
    }

    pub fn view(&self) -> View<'_, T> {
        View::strided(&cast_slice(&self.words)[self.first..], self.rows, self.columns, self.stride)
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut::strided(
            &mut cast_slice_mut(&mut self.words)[self.first..],
            self.rows,
            self.columns,
            self.stride,
        )
    }
}

impl<T> Drop for Dense<T> {
    fn drop(&mut self) {
        if self.words.len() == KEPT_WORDS {
            KEPT.with_borrow_mut(|kept| kept.push(std::mem::take(&mut self.words)));
        }
    }
}
