//! Matrix products, on one thread: large ones by `hlo-kernels`, and small ones by a plain loop.

use std::cell::RefCell;
use std::iter::zip;
use std::sync::LazyLock;

use bytemuck::{cast_slice, cast_slice_mut};
use hlo_cpu::{Cpu, SimdLevel};
use hlo_kernels::{Dot, DotKernel, Element, Job, Strided};

use super::dispatch::dispatch;
use super::scalar::Scalar;
use super::view::{Dense, View, ViewMut, pieces};

/// So many rows of a small product are summed at once, and then so many of those that are left.
const STRIPS: [usize; 2] = [16, 4];
/// Up to so many steps of the plain loop take no longer than preparing a kernel.
const MAX_PLAIN_STEPS: usize = 1024;
/// The real rows and columns that a kernel computes at once. They stay in the L2 cache until they
/// are added to the target, and are enough to repay packing the left operand.
const TILE: [usize; 2] = [256, 192];
/// A bound on a tile and on the scratch memory of its kernel.
pub const BUFFER_BYTES: usize = 4 << 20;

static CPU: LazyLock<Cpu> = LazyLock::new(|| Cpu::new(SimdLevel::Native, 1));

thread_local!(static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });

/// Takes this thread's memory for products, and says whether there was room.
pub fn reserve_buffer() -> bool {
    BUFFER.with_borrow_mut(|it| it.try_reserve_exact(BUFFER_BYTES.saturating_sub(it.len())).is_ok())
}

pub fn product<T: Scalar>(lhs: View<'_, T>, rhs: View<'_, T>) -> Dense<T> {
    let mut product = Dense::zeros(lhs.rows, rhs.columns);
    add_product(product.view_mut(), 1.0, lhs, rhs);
    product
}

/// Adds a product to `target` if `sign` is one, and subtracts it if that is minus one.
pub fn add_product<T: Scalar>(
    mut target: ViewMut<'_, T>,
    sign: f64,
    lhs: View<'_, T>,
    rhs: View<'_, T>,
) {
    let (rows, columns, depth) = (target.rows, target.columns, lhs.columns);
    assert_eq!([lhs.rows, rhs.columns, rhs.rows], [rows, columns, depth]);
    if rows == 0 || columns == 0 || depth == 0 {
        return;
    }
    let [long, short] = STRIPS;
    let has_strips = lhs.strides[0] == 1 && !lhs.is_conjugated;
    let strips = if has_strips { rows / long + rows % long / short + rows % short } else { rows };
    let sign = T::Part::of(sign);
    if strips * columns * depth * T::PARTS * T::PARTS <= MAX_PLAIN_STEPS {
        return add_plain(target, sign, lhs, rhs, has_strips);
    }
    // The tiles of a thin product are longer, for the same area.
    let [height, width] = TILE.map(|side| side / T::PARTS);
    let area = height * width;
    let height = height.max(area / columns).min(rows);
    for across in pieces(columns, area / height) {
        for down in pieces(rows, height) {
            let (lhs, rhs) = (lhs.part(down.clone(), ..), rhs.part(.., across.clone()));
            add_tile(target.part(down, across.clone()), sign, lhs, rhs);
        }
    }
}

fn add_plain<T: Scalar>(
    mut target: ViewMut<'_, T>,
    sign: T::Part,
    lhs: View<'_, T>,
    rhs: View<'_, T>,
    has_strips: bool,
) {
    /// Does as many strips of `N` rows as fit from row `first` on, and returns the row after them.
    #[inline(always)]
    fn add_strips<T: Scalar, const N: usize>(
        column: &mut [T],
        mut first: usize,
        sign: T::Part,
        (lhs, rhs, j): (View<'_, T>, View<'_, T>, usize),
    ) -> usize {
        for strip in column[first..].as_chunks_mut::<N>().0 {
            let mut sums = [T::ZERO; N];
            for k in 0..lhs.columns {
                let (x, weight) = (&lhs.data[first + k * lhs.strides[1]..][..N], rhs.at(k, j));
                for i in 0..N {
                    sums[i] = x[i].fused(weight, sums[i]);
                }
            }
            for (y, &sum) in zip(cast_slice_mut::<_, T::Part>(strip), cast_slice(&sums)) {
                *y += sign * sum;
            }
            first += N;
        }
        first
    }

    dispatch(
        #[inline(always)]
        move || {
            for j in 0..target.columns {
                let (column, mut done) = (target.column_mut(j), 0);
                if has_strips {
                    done = add_strips::<T, { STRIPS[0] }>(column, done, sign, (lhs, rhs, j));
                    done = add_strips::<T, { STRIPS[1] }>(column, done, sign, (lhs, rhs, j));
                }
                for (i, y) in column.iter_mut().enumerate().skip(done) {
                    let mut sum = T::ZERO;
                    for k in 0..lhs.columns {
                        sum = lhs.at(i, k).fused(rhs.at(k, j), sum);
                    }
                    *y += sum.times(sign.re());
                }
            }
        },
    );
}

/// The parts of a complex number are one more dimension of each operand, so that one real product
/// gives the sums of all four products of parts.
fn add_tile<T: Scalar>(
    mut target: ViewMut<'_, T>,
    sign: T::Part,
    lhs: View<'_, T>,
    rhs: View<'_, T>,
) {
    let element =
        if size_of::<T::Part>() == size_of::<f32>() { Element::F32 } else { Element::F64 };
    // A column-major product is the row-major product of the transposes, in the other order.
    let operands = [rhs.transposed(), lhs];
    let [first, second] = operands.map(|it| Strided {
        sizes: vec![it.rows, T::PARTS, it.columns],
        strides: vec![it.strides[0] * T::PARTS, 1, it.strides[1] * T::PARTS],
    });
    let dot = Dot {
        operands: element,
        result: element,
        lhs: first,
        rhs: second,
        batch: Vec::new(),
        contracting: vec![(2, 2)],
        result_order: None,
    };
    let kernel = DotKernel::new(&dot, &CPU);
    let (line, bytes) =
        (CPU.target().caches.line, target.rows * target.columns * T::PARTS * size_of::<T>());
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(buffer.len().max(line + bytes + kernel.scratch_bytes()), 0);
        let padding = buffer.as_ptr().addr().wrapping_neg() % line;
        let (sums, scratch) = buffer[padding..].split_at_mut(bytes);
        kernel.run(&CPU, Job::new(operands.map(|it| cast_slice(it.data)), sums, scratch, None));
        let [of_lhs, of_rhs] = [lhs, rhs].map(|it| if it.is_conjugated { -sign } else { sign });
        let (of_both, height) = (of_lhs * of_rhs * sign, target.rows * T::PARTS);
        let sums = cast_slice::<_, T::Part>(sums).chunks_exact(height * T::PARTS);
        dispatch(
            #[inline(always)]
            move || {
                for (j, sums) in sums.enumerate() {
                    let column = cast_slice_mut::<_, T::Part>(target.column_mut(j));
                    if T::PARTS == 1 {
                        for (y, &sum) in zip(column, sums) {
                            *y += sign * sum;
                        }
                        continue;
                    }
                    // The column's sums with the real parts of `rhs`, and with the imaginary ones.
                    let (by_re, by_im) = sums.as_chunks::<2>().0.split_at(height / 2);
                    for ([re, im], (a, b)) in zip(column.as_chunks_mut().0, zip(by_re, by_im)) {
                        *re += sign * a[0] - of_both * b[1];
                        *im += of_lhs * a[1] + of_rhs * b[0];
                    }
                }
            },
        );
    });
}

#[cfg(test)]
mod tests {
    use num_complex::{Complex32, Complex64};

    use super::*;

    /// Small integers, whose sums are exact.
    fn integers<T: Scalar>(rows: usize, columns: usize) -> Dense<T> {
        let part = |k: usize| (k * k % 7) as f64 - 3.0;
        Dense::from_fn(rows, columns, |i, j| {
            T::narrow(Complex64::new(part(i + 3 * j), part(2 * i + j + 1)))
        })
    }

    fn check<T: Scalar>([m, n, k]: [usize; 3]) {
        let side = m.max(n).max(k) + 2;
        let (source, before) = (integers::<T>(side, side), integers::<T>(m + 2, n + 1));
        let view = source.view();
        let forms = [view, view.transposed(), view.conjugated(), view.adjoint()];
        for (case, sign) in zip(0..16, [1.0, -1.0, -1.0].into_iter().cycle()) {
            let (lhs, rhs) =
                (forms[case / 4].part(2..m + 2, ..k), forms[case % 4].part(1..k + 1, ..n));
            let mut after = before.clone();
            add_product(after.view_mut().part(1..m + 1, 1..), sign, lhs, rhs);
            for (i, j) in (0..m + 2).flat_map(|i| (0..n + 1).map(move |j| (i, j))) {
                let terms = if (1..=m).contains(&i) && j > 0 { k } else { 0 };
                let sum =
                    (0..terms).fold(T::ZERO, |sum, l| sum + lhs.at(i - 1, l) * rhs.at(l, j - 1));
                assert!(
                    after[(i, j)] == before[(i, j)] + sum.times(sign),
                    "{m} {n} {k}, form {case}"
                );
            }
        }
        assert!(BUFFER.with_borrow(Vec::len) <= BUFFER_BYTES);
    }

    #[test]
    fn products_of_any_views_are_added_to_their_target_alone() {
        for sizes in [
            [0, 3, 2],
            [3, 2, 0],
            [23, 3, 5],
            [1, 70, 90],
            [70, 1, 90],
            [33, 35, 37],
            [259, 195, 3],
        ] {
            check::<f32>(sizes);
            check::<f64>(sizes);
            check::<Complex32>(sizes);
            check::<Complex64>(sizes);
        }
    }
}
