//! The Hermitian eigenproblem and the SVD: a reduction to real bands, their decomposition, and the
//! way back.

use std::iter::zip;

use bytemuck::cast_slice;

use super::householder::Reflectors;
use super::{Failure, banded, qr, reduction};
use crate::factorization::dense::Dense;
use crate::factorization::kernels::{copy, copy_shared, greatest_part};
use crate::factorization::scalar::{Scalar, power_of_two};
use crate::factorization::threads::Threads;
use crate::factorization::vector::scale;
use crate::factorization::view::ViewMut;

/// The largest element is brought near this, which leaves more room below it than one would.
const LEVEL: f64 = (1u64 << 32) as f64;

/// A column this short is far beneath the rounding of the rest, but its products are still normal.
fn floor<T: Scalar>() -> f64 {
    T::MIN_NORMAL / T::EPSILON.powi(2)
}

/// Brings the largest element near [`LEVEL`] by a power of two, and returns the factor that undoes this.
fn normalize<T: Scalar>(a: &mut ViewMut<'_, T>) -> Result<f64, Failure> {
    let mut parts =
        (0..a.columns()).map(|j| greatest_part::<T::Part>(cast_slice(a.view().column(j))));
    let most = parts.try_fold(0.0, |most, part| Some(part?.max(most))).ok_or(Failure)?;
    let power = power_of_two(most / LEVEL);
    (0..a.columns()).for_each(|j| scale(a.column_mut(j), power.recip()));
    Ok(power)
}

/// Writes the columns of `corner`, in this `order`, over the top left of the identity.
fn embed<T: Scalar>(corner: &Dense<T::Part>, order: &[usize], target: &mut ViewMut<'_, T>) {
    let n = order.len();
    target.part(n.., n..).set_identity();
    for j in 0..target.columns() {
        let (own, below) = target.column_mut(j).split_at_mut(n);
        let Some(&source) = order.get(j) else {
            own.fill(T::ZERO);
            continue;
        };
        zip(own, corner.column(source))
            .for_each(|(x, &real)| *x = T::from_parts([real, T::Part::ZERO]));
        below.fill(T::ZERO);
    }
}

/// Finds the eigenvalues in ascending order, and with `vectors` replaces `a` by those.
pub fn eigen<T: Scalar>(
    threads: Threads<'_>,
    mut a: ViewMut<'_, T>,
    lower: bool,
    values: &mut [f64],
    vectors: bool,
) -> Result<(), Failure> {
    let n = a.rows();
    let Some(last) = n.checked_sub(1) else { return Ok(()) };
    let mut half = reduction::lower_half(if lower { a.view() } else { a.view().adjoint() });
    let factor = normalize(&mut half.view_mut())?;
    let (mut beside, mut taus) = (vec![0.0; last], vec![T::ZERO; last]);
    reduction::tridiagonal(
        threads,
        half.view_mut(),
        [values, &mut beside],
        &mut taus,
        floor::<T>(),
    );
    if let Some((z, order)) = banded::eigen::<T::Part>(threads, values, &mut beside, vectors)? {
        embed(&z, &order, &mut a);
        drop(z);
        Reflectors { columns: half.view().part(..n, ..), top: 1, taus: &taus }
            .apply(threads, a, false);
    }
    scale(values, factor);
    Ok(())
}

/// Finds the singular values in descending order, and `U` and `Vᴴ` if there is room for them.
pub fn svd<T: Scalar>(
    threads: Threads<'_>,
    a: ViewMut<'_, T>,
    values: &mut [f64],
    vectors: Option<[ViewMut<'_, T>; 2]>,
) -> Result<(), Failure> {
    if values.is_empty() {
        vectors.into_iter().flatten().for_each(|mut side| side.set_identity());
        return Ok(());
    }
    let (is_wide, mut a) = (a.rows() < a.columns(), a);
    let mut adjoint = is_wide.then(|| Dense::copy_of(a.view().adjoint()));
    let mut tall = adjoint.as_mut().map_or_else(|| a.reborrow(), Dense::view_mut);
    let factor = normalize(&mut tall)?;
    match vectors {
        None => svd_of_tall(threads, tall, values, None)?,
        Some([mut u, vh]) => {
            let mut v = Dense::zeros(vh.columns(), vh.rows());
            let sides =
                if is_wide { [v.view_mut(), u.reborrow()] } else { [u.reborrow(), v.view_mut()] };
            svd_of_tall(threads, tall, values, Some(sides))?;
            copy_shared(threads, vh, v.view().adjoint());
        }
    }
    scale(values, factor);
    Ok(())
}

/// `U` and `V`.
type Sides<'a, T> = Option<[ViewMut<'a, T>; 2]>;

/// Takes a much taller matrix to its triangular factor first, which is done in matrix products.
fn svd_of_tall<T: Scalar>(
    threads: Threads<'_>,
    mut a: ViewMut<'_, T>,
    values: &mut [f64],
    sides: Sides<'_, T>,
) -> Result<(), Failure> {
    let (m, n) = (a.rows(), a.columns());
    if m < 2 * n && m.is_multiple_of(T::LINE) {
        return svd_by_bands(threads, a, values, sides);
    }
    if m < 2 * n {
        let mut padded = Dense::zeros(m.next_multiple_of(T::LINE), n);
        copy(padded.view_mut().part(..m, ..), a.view());
        return svd_by_bands(threads, padded.view_mut(), values, sides);
    }
    let (mut taus, mut r) = (vec![T::ZERO; n], Dense::zeros(n.next_multiple_of(T::LINE), n));
    qr::factor(threads, a.reborrow(), &mut taus, floor::<T>());
    (0..n).for_each(|j| r.column_mut(j)[..=j].copy_from_slice(&a.column_mut(j)[..=j]));
    let Some([mut u, mut v]) = sides else {
        return svd_by_bands(threads, r.view_mut(), values, None);
    };
    u.set_identity();
    svd_by_bands(threads, r.view_mut(), values, Some([u.part(..n, ..n), v.reborrow()]))?;
    Reflectors { columns: a.view(), top: 0, taus: &taus }.apply(threads, u, false);
    Ok(())
}

/// The columns of `a` are padded with zeros to whole cache lines.
fn svd_by_bands<T: Scalar>(
    threads: Threads<'_>,
    mut a: ViewMut<'_, T>,
    values: &mut [f64],
    sides: Sides<'_, T>,
) -> Result<(), Failure> {
    let n = a.columns();
    let (mut above, mut right) =
        (vec![0.0; n - 1], Dense::zeros(n, if sides.is_some() { n } else { 0 }));
    let (mut left_taus, mut right_taus) = (vec![T::ZERO; n], vec![T::ZERO; n - 1]);
    reduction::bidiagonal(
        threads,
        [a.reborrow(), right.view_mut()],
        [values, &mut above],
        [&mut left_taus, &mut right_taus],
        floor::<T>(),
    );
    let Some([u, v]) = sides else {
        return banded::singular_values(threads, values, &mut above, T::EPSILON);
    };
    let (corners, order) = banded::svd::<T::Part>(threads, values, &mut above)?;
    let of_left = Reflectors { columns: a.view().part(..u.rows(), ..), top: 0, taus: &left_taus };
    let of_right = Reflectors { columns: right.view(), top: 1, taus: &right_taus };
    // Two threads take a side each, and so need not meet.
    let is_pair = threads.count() == 2 && u.rows() == n;
    let [outer, inner] = if is_pair {
        [threads.for_product::<T>([n; 3]), Threads::ONE]
    } else {
        [Threads::ONE, threads]
    };
    outer.for_each(
        zip(zip([u, v], corners), [of_left, of_right]),
        |((mut side, corner), reflectors)| {
            embed(&corner, &order, &mut side);
            reflectors.apply(inner, side, false);
        },
    );
    Ok(())
}
