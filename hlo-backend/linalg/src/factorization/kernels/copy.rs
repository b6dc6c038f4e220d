//! Copies of matrices, which may be transposed or conjugated.

use crate::factorization::scalar::Scalar;
use crate::factorization::threads::Threads;
use crate::factorization::view::{View, ViewMut, pieces};
use crate::simd::{Level, MAX_LANES, Vector, prefetch, with_vectors};

/// Up to so many elements are copied one by one.
const MAX_PLAIN: usize = 24;
/// So many rows of a transposed source stay in cache while their columns are visited.
const BAND: usize = 64;
/// About what one core gets through.
const BYTES_PER_CYCLE: usize = 8;

/// A copy in units of `R`. Strides are between the contiguous lines of each side.
struct Move<R> {
    to: *mut R,
    from: *const R,
    strides: [usize; 2],
    rows: usize,
    columns: usize,
    is_transposed: bool,
}

pub fn copy<T: Scalar>(mut target: ViewMut<'_, T>, source: View<'_, T>) {
    let (rows, columns, [down, across]) = (target.rows(), target.columns(), source.strides());
    assert!([source.rows(), source.columns()] == [rows, columns]);
    let is_transposed = down != 1;
    if rows * columns <= MAX_PLAIN || (is_transposed && size_of::<T>() > size_of::<f64>()) {
        for band in pieces(rows, BAND) {
            for j in 0..columns {
                let column = &mut target.column_mut(j)[band.clone()];
                column.iter_mut().zip(band.clone()).for_each(|(x, i)| *x = source.at(i, j));
            }
        }
        return;
    }
    let units = size_of::<T>().div_ceil(size_of::<f64>());
    let strides = [target.stride(), if is_transposed { down } else { across }].map(|it| it * units);
    let (to, from, rows) = (target.start(), source.start(), rows * units);
    if size_of::<T>() == size_of::<f32>() {
        let it = Move { to: to.cast(), from: from.cast(), strides, rows, columns, is_transposed };
        // SAFETY: both views have these sizes and strides.
        unsafe { move_singles(&it) }
    } else {
        let it = Move { to: to.cast(), from: from.cast(), strides, rows, columns, is_transposed };
        // SAFETY: as above.
        unsafe { move_doubles(&it) }
    }
    if source.is_conjugated {
        (0..columns).for_each(|j| target.column_mut(j).iter_mut().for_each(|x| *x = x.conjugate()));
    }
}

pub fn copy_shared<T: Scalar>(threads: Threads<'_>, target: ViewMut<'_, T>, source: View<'_, T>) {
    let (rows, columns) = (target.rows(), target.columns());
    let threads = threads.for_cycles(rows * columns * size_of::<T>() / BYTES_PER_CYCLE);
    if threads.count() == 1 {
        return copy(target, source);
    }
    let width = threads.piece(columns, MAX_LANES, columns);
    threads.for_each(target.column_pieces(width), |(first, piece)| {
        let source = source.part(.., first..first + piece.columns());
        copy(piece, source);
    });
}

/// # Safety
/// As for [`run`].
unsafe fn move_singles(it: &Move<f32>) {
    // SAFETY: passed on to the caller.
    unsafe { with_vectors!(Level::current(), f32, run(it)) }
}

/// # Safety
/// As for [`run`].
unsafe fn move_doubles(it: &Move<f64>) {
    // SAFETY: passed on to the caller.
    unsafe { with_vectors!(Level::current(), f64, run(it)) }
}

/// # Safety
/// Both matrices exist, though they need not be aligned.
#[inline(always)]
unsafe fn run<V: Vector>(it: &Move<V::Lane>) {
    let Move { to, from, strides: [to_stride, from_stride], rows, columns, is_transposed } = *it;
    if !is_transposed {
        for j in 0..columns {
            super::arithmetic::for_vectors!(V, 0..rows, |at, count| {
                // SAFETY: the lanes are within column `j` of both.
                unsafe {
                    let x = V::read_first(from.add(j * from_stride + at), count);
                    x.write_first(to.add(j * to_stride + at), count);
                }
            });
        }
        return;
    }
    let line = hlo_cpu::ALIGNMENT / size_of::<V::Lane>();
    for band in pieces(rows, BAND) {
        for across in pieces(columns, V::LANES) {
            for first in band.clone().step_by(V::LANES) {
                let (mut square, height) = ([V::zeroed(); MAX_LANES], V::LANES.min(rows - first));
                let mut row = from.wrapping_add(first * from_stride + across.start);
                for (i, vector) in square[..V::LANES].iter_mut().enumerate() {
                    // SAFETY: the lanes are within a row of the source. The last one is repeated.
                    *vector = unsafe { V::read_first(row, across.len()) };
                    prefetch(row.wrapping_add(2 * line));
                    row = row.wrapping_add(if i + 1 < height { from_stride } else { 0 });
                }
                V::transpose(&mut square);
                for (j, vector) in square[..V::LANES].iter().enumerate() {
                    if j < across.len() {
                        prefetch(
                            to.wrapping_add((across.start + j + V::LANES) * to_stride + first),
                        );
                        // SAFETY: the lanes are within a column of the target.
                        unsafe {
                            vector
                                .write_first(to.add((across.start + j) * to_stride + first), height)
                        }
                    }
                }
            }
        }
    }
}
