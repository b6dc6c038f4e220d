//! Copying a strided matrix, with transposition and conversion on the way.

use std::sync::atomic::{Ordering, compiler_fence};

use super::stored::Stored;
use super::tile::widest;
use super::vector::{MAX_LANES, Vector};

/// Up to this many elements are moved one by one sooner than `memcpy` is called.
const SHORT_ROW: usize = 8;

/// A matrix to copy. Steps are in bytes, between rows and then between columns.
#[derive(Clone, Copy)]
pub(crate) struct MatrixCopy {
    pub sizes: [usize; 2],
    pub from: *const u8,
    pub from_steps: [isize; 2],
    pub to: *mut u8,
    pub to_steps: [isize; 2],
}

impl MatrixCopy {
    /// The copy in the other direction.
    pub(crate) fn reversed(self) -> Self {
        let (from, to) = (self.to.cast_const(), self.from.cast_mut());
        Self { sizes: self.sizes, from, from_steps: self.to_steps, to, to_steps: self.from_steps }
    }

    fn transposed(self) -> Self {
        fn swap<T>([a, b]: [T; 2]) -> [T; 2] {
            [b, a]
        }
        let (from_steps, to_steps) = (swap(self.from_steps), swap(self.to_steps));
        Self { sizes: swap(self.sizes), from_steps, to_steps, ..self }
    }

    #[inline(always)]
    pub(super) fn addresses(&self, row: usize, column: usize) -> (*const u8, *mut u8) {
        let offset = |steps: [isize; 2]| row as isize * steps[0] + column as isize * steps[1];
        (
            self.from.wrapping_offset(offset(self.from_steps)),
            self.to.wrapping_offset(offset(self.to_steps)),
        )
    }
}

/// Copies elements of `WIDTH` bytes.
///
/// # Safety
/// The source and destination are valid and apart.
pub(super) unsafe fn copy_bytes<const WIDTH: usize>(job: &MatrixCopy) {
    let job @ MatrixCopy { sizes: [rows, columns], .. } = *job;
    let is_contiguous = [job.from_steps[1], job.to_steps[1]] == [WIDTH as isize; 2];
    for row in 0..rows {
        // SAFETY: passed on to the caller; every access is within the sizes.
        unsafe {
            if is_contiguous && columns > SHORT_ROW {
                let (from, to) = job.addresses(row, 0);
                to.copy_from_nonoverlapping(from, columns * WIDTH);
                continue;
            }
            for column in 0..columns {
                let (from, to) = job.addresses(row, column);
                to.copy_from_nonoverlapping(from, WIDTH);
            }
        }
    }
}

/// Copies elements, converting each from one type to the other.
///
/// # Safety
/// The CPU has `V`, and the source and destination are valid and apart.
pub(super) unsafe fn copy<V: Vector, From: Stored<V::Lane>, To: Stored<V::Lane>>(job: &MatrixCopy) {
    let (from_width, to_width) = (size_of::<From>() as isize, size_of::<To>() as isize);
    let writes_columns = job.to_steps[0] == to_width && job.sizes[0] > 1;
    let job = if writes_columns || job.sizes[1] == 1 { job.transposed() } else { *job };
    let [rows, columns] = job.sizes;
    // SAFETY: passed on to the caller; every access is within the sizes.
    unsafe {
        V::enable(
            #[inline(always)]
            move || {
                let writes_rows = job.to_steps[1] == to_width;
                let reads_rows = job.from_steps[1] == from_width;
                if writes_rows && reads_rows && columns == widest::<V>() * V::LANES {
                    // Most copies pack a whole panel, whose rows are too short to loop over.
                    copy_rows::<V, From, To>(&job, widest::<V>() * V::LANES);
                } else if writes_rows && reads_rows {
                    copy_rows::<V, From, To>(&job, columns);
                } else if writes_rows && job.from_steps[0] == from_width && rows.min(columns) > 2 {
                    for column in (0..columns).step_by(V::LANES) {
                        for row in (0..rows).step_by(V::LANES) {
                            let is_whole = row + V::LANES <= rows && column + V::LANES <= columns;
                            if const { From::NATIVE && To::NATIVE } && is_whole {
                                transpose::<V, From, To>(&job, [row, column], [V::LANES; 2]);
                            } else {
                                let sizes =
                                    [V::LANES.min(rows - row), V::LANES.min(columns - column)];
                                transpose::<V, From, To>(&job, [row, column], sizes);
                            }
                        }
                    }
                } else {
                    for row in 0..rows {
                        for column in 0..columns {
                            let (from, to) = job.addresses(row, column);
                            let value = from.cast::<From>().read_unaligned().widen();
                            to.cast::<To>().write_unaligned(To::narrow(value));
                        }
                    }
                }
            },
        );
    }
}

#[inline(always)]
unsafe fn copy_rows<V: Vector, From: Stored<V::Lane>, To: Stored<V::Lane>>(
    job: &MatrixCopy,
    columns: usize,
) {
    for row in 0..job.sizes[0] {
        let (from, to) = job.addresses(row, 0);
        in_vectors!(columns, V::LANES, |column, lanes| {
            // SAFETY: passed on to the caller.
            unsafe {
                // Keeps the compiler from vectorising a conversion across iterations, with gathers.
                compiler_fence(Ordering::SeqCst);
                let vector: V = From::load(from.add(column * size_of::<From>()), lanes);
                To::store(vector, to.add(column * size_of::<To>()), lanes);
            }
        });
    }
}

/// Copies a square of at most one vector a side, read by columns and written by rows.
#[inline(always)]
unsafe fn transpose<V: Vector, From: Stored<V::Lane>, To: Stored<V::Lane>>(
    job: &MatrixCopy,
    [row, column]: [usize; 2],
    [rows, columns]: [usize; 2],
) {
    let (from, to) = job.addresses(row, column);
    // SAFETY: passed on to the caller.
    unsafe {
        let mut square = [V::zero(); MAX_LANES];
        for (index, vector) in square[..V::LANES].iter_mut().enumerate() {
            if index < columns {
                *vector = From::load(from.offset(index as isize * job.from_steps[1]), rows);
            }
        }
        for _ in 0..V::LANES.ilog2() {
            let before = square;
            for index in 0..V::LANES / 2 {
                [square[2 * index], square[2 * index + 1]] =
                    before[index].interleave(before[index + V::LANES / 2]);
            }
        }
        for (index, &vector) in square[..V::LANES].iter().enumerate() {
            if index < rows {
                To::store(vector, to.offset(index as isize * job.to_steps[0]), columns);
            }
        }
    }
}
