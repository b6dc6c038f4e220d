//! The product of a few vectors with a matrix that is read once, in its memory order.

use super::prefetch::{prefetch, prefetch_lines};
use super::stored::Stored;
use super::vector::{MAX_LANES, Vector};

/// Lines that are read side by side, so that many cache misses overlap. They are taken from far
/// apart, which makes each one part of a long run for the hardware to prefetch.
const STREAMS: usize = 8;

/// `out[row, column] (+)= sum of lhs[row, depth] * matrix[depth, column]`.
///
/// The rows of `lhs` and `out` are contiguous, at the given offsets.
#[derive(Clone, Copy)]
pub(crate) struct VectorMatrix<'a> {
    pub lhs: *const u8,
    pub lhs_rows: &'a [isize],
    pub matrix: *const u8,
    /// The bytes between the matrix's contiguous lines.
    pub line_step: isize,
    pub depth: usize,
    pub columns: usize,
    pub out: *mut u8,
    pub out_rows: &'a [isize],
    pub accumulate: bool,
}

impl VectorMatrix<'_> {
    #[inline(always)]
    fn rows(&self) -> impl Iterator<Item = (*const u8, *mut u8)> {
        let row = |(&lhs, &out)| (self.lhs.wrapping_offset(lhs), self.out.wrapping_offset(out));
        self.lhs_rows.iter().zip(self.out_rows).map(row)
    }

    /// The starts of `LINES` lines, `apart` from each other.
    #[inline(always)]
    fn lines<const LINES: usize>(&self, [first, apart]: [usize; 2]) -> [*const u8; LINES] {
        std::array::from_fn(|line| {
            self.matrix.wrapping_offset((first + line * apart) as isize * self.line_step)
        })
    }
}

/// For a matrix whose lines run along the columns: adds up multiples of them.
///
/// # Safety
/// The CPU has `V`, and every address that `job` describes is valid.
pub(super) unsafe fn combine_lines<V: Vector, S: Stored<V::Lane>>(job: &VectorMatrix<'_>) {
    // SAFETY: passed on to the caller.
    unsafe {
        V::enable(
            #[inline(always)]
            || {
                let (job, apart) = (*job, job.depth / STREAMS);
                for line in 0..apart {
                    add_lines::<V, S, STREAMS>(&job, [line, apart]);
                }
                // The rows of a convolution's window are short, and mostly threes.
                let threes = job.depth - job.depth % STREAMS % 3;
                for line in (apart * STREAMS..threes).step_by(3) {
                    add_lines::<V, S, 3>(&job, [line, 1]);
                }
                for line in threes..job.depth {
                    add_lines::<V, S, 1>(&job, [line, 1]);
                }
            },
        );
    }
}

#[inline(always)]
unsafe fn add_lines<V: Vector, S: Stored<V::Lane>, const LINES: usize>(
    job: &VectorMatrix<'_>,
    [first, apart]: [usize; 2],
) {
    let (accumulate, width) = (job.accumulate || first > 0, size_of::<V::Lane>());
    let lines = job.lines::<LINES>([first, apart]);
    // SAFETY: passed on to the caller.
    unsafe {
        if let ([lhs], [out]) = (job.lhs_rows, job.out_rows) {
            // One row is the usual case, and its factors stay in registers.
            let (factors, out) = (
                broadcasts::<V, LINES>(job.lhs.wrapping_offset(*lhs).add(first * width), apart),
                job.out.offset(*out),
            );
            in_vectors!(job.columns, V::LANES, |column, lanes| {
                let vectors = loads::<V, S, LINES>(&lines, column, lanes);
                add_products(factors, vectors, out.add(column * width), lanes, accumulate);
            });
        } else {
            // Two vectors share each broadcast, where the registers have room for them.
            let pairs = if const { V::REGISTERS >= 32 && LINES == STREAMS } {
                job.columns / V::LANES / 2
            } else {
                0
            };
            for column in (0..pairs).map(|pair| 2 * pair * V::LANES) {
                let left = loads::<V, S, LINES>(&lines, column, V::LANES);
                let right = loads::<V, S, LINES>(&lines, column + V::LANES, V::LANES);
                for line in lines {
                    let next =
                        line.wrapping_offset(job.line_step).wrapping_add(column * size_of::<S>());
                    prefetch_lines::<2>(next, 2 * V::LANES * size_of::<S>());
                }
                for (lhs, out) in job.rows() {
                    let (factors, to) =
                        (broadcasts(lhs.add(first * width), apart), out.add(column * width));
                    add_products(factors, left, to, V::LANES, accumulate);
                    add_products(factors, right, to.add(V::BYTES), V::LANES, accumulate);
                }
            }
            let done = 2 * pairs * V::LANES;
            in_vectors!(job.columns - done, V::LANES, |column, lanes| {
                let column = done + column;
                let vectors = loads::<V, S, LINES>(&lines, column, lanes);
                // Here the arithmetic takes long enough to hide the fetching of the next lines.
                for line in lines {
                    prefetch::<2>(
                        line.wrapping_offset(job.line_step).wrapping_add(column * size_of::<S>()),
                    );
                }
                for (lhs, out) in job.rows() {
                    add_products(
                        broadcasts(lhs.add(first * width), apart),
                        vectors,
                        out.add(column * width),
                        lanes,
                        accumulate,
                    );
                }
            });
        }
    }
}

#[inline(always)]
unsafe fn broadcasts<V: Vector, const LINES: usize>(first: *const u8, apart: usize) -> [V; LINES] {
    // SAFETY: passed on to the caller.
    unsafe {
        let mut vectors = [V::zero(); LINES];
        for (line, vector) in vectors.iter_mut().enumerate() {
            *vector = V::broadcast(first.add(line * apart * size_of::<V::Lane>()));
        }
        vectors
    }
}

#[inline(always)]
unsafe fn loads<V: Vector, S: Stored<V::Lane>, const LINES: usize>(
    lines: &[*const u8; LINES],
    element: usize,
    lanes: usize,
) -> [V; LINES] {
    // SAFETY: passed on to the caller.
    unsafe {
        let mut vectors = [V::zero(); LINES];
        for (vector, line) in vectors.iter_mut().zip(lines) {
            *vector = S::load(line.add(element * size_of::<S>()), lanes);
        }
        vectors
    }
}

#[inline(always)]
unsafe fn add_products<V: Vector, const LINES: usize>(
    factors: [V; LINES],
    vectors: [V; LINES],
    to: *mut u8,
    lanes: usize,
    accumulate: bool,
) {
    // SAFETY: passed on to the caller.
    unsafe {
        let mut sum = V::zero();
        for line in 0..LINES {
            sum = factors[line].mul_add(vectors[line], sum);
        }
        if accumulate {
            sum = sum.add(V::Lane::load(to, lanes));
        }
        V::Lane::store(sum, to, lanes);
    }
}

/// For a matrix whose lines run along the depth: takes the dot product with each.
///
/// # Safety
/// The CPU has `V`, and every address that `job` describes is valid.
pub(super) unsafe fn dot_lines<V: Vector, S: Stored<V::Lane>>(job: &VectorMatrix<'_>) {
    // SAFETY: passed on to the caller.
    unsafe {
        V::enable(
            #[inline(always)]
            || {
                let (job, apart) = (*job, job.columns / STREAMS);
                for line in 0..apart {
                    dots::<V, S, STREAMS>(&job, [line, apart]);
                }
                for line in apart * STREAMS..job.columns {
                    dots::<V, S, 1>(&job, [line, 1]);
                }
            },
        );
    }
}

#[inline(always)]
unsafe fn dots<V: Vector, S: Stored<V::Lane>, const LINES: usize>(
    job: &VectorMatrix<'_>,
    [first, apart]: [usize; 2],
) {
    let (lines, together) = (job.lines::<LINES>([first, apart]), LINES.min(V::LANES));
    for (lhs, out) in job.rows() {
        // SAFETY: passed on to the caller.
        unsafe {
            let mut sums = [V::zero(); LINES];
            in_vectors!(job.depth, V::LANES, |depth, lanes| {
                let factor: V = V::Lane::load(lhs.add(depth * size_of::<V::Lane>()), lanes);
                let vectors = loads::<V, S, LINES>(&lines, depth, lanes);
                for line in 0..LINES {
                    sums[line] = factor.mul_add(vectors[line], sums[line]);
                }
            });
            for (group, sums) in sums.chunks_exact_mut(together).enumerate() {
                for (line, &total) in totals(sums)[..together].iter().enumerate() {
                    let to = out.cast::<V::Lane>().add(first + (group * together + line) * apart);
                    to.write_unaligned(if job.accumulate {
                        total + to.read_unaligned()
                    } else {
                        total
                    });
                }
            }
        }
    }
}

/// The sum of each vector's lanes, at the front of an array.
///
/// Each round adds the upper half of what is left of a vector to the lower, so a sum's rounding
/// does not depend on how many are taken together.
#[inline(always)]
fn totals<V: Vector>(vectors: &mut [V]) -> [V::Lane; MAX_LANES] {
    let mut count = vectors.len();
    let together = count;
    while count > 1 {
        count /= 2;
        for index in 0..count {
            let [low, high] = vectors[index].interleave(vectors[index + count]);
            vectors[index] = low.add(high);
        }
    }
    // Lane `i` now belongs to vector `i % together`.
    let mut lanes = vectors[0].lanes();
    let mut left = V::LANES;
    while left > together {
        left /= 2;
        for lane in 0..left {
            lanes[lane] = lanes[lane] + lanes[lane + left];
        }
    }
    lanes
}
