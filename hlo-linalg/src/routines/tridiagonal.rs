//! Tridiagonal systems, by elimination with partial pivoting.

use crate::matrix::Matrix;
use crate::scalar::Scalar;

/// Turns `b` into the solution. The first of `below` and the last of `above` are outside the matrix.
///
/// Returns the first row, counted from one, whose pivot is zero, or 0. With an `epsilon` there is
/// none: no pivot is smaller than that share of the largest element, as inverse iteration needs.
pub fn solve<T: Scalar>(
    [below, diagonal, above]: [&mut [T]; 3],
    b: &mut Matrix<'_, T>,
    epsilon: Option<f64>,
) -> usize {
    let Some(last) = diagonal.len().checked_sub(1) else { return 0 };
    let (below, above) = (&mut below[1..], &mut above[..last]);
    let floor = epsilon.map_or(0.0, |epsilon| {
        let elements = below.iter().chain(&*diagonal).chain(&*above);
        let most = elements.fold(0.0, |most, x| x.size().max(most));
        epsilon * if most > 0.0 { most } else { 1.0 }
    });
    for i in 0..=last {
        // Each eliminated element makes room for one of the factor's second diagonal.
        let mut eliminated = below.get_mut(i).map_or(T::ZERO, |x| std::mem::replace(x, T::ZERO));
        if eliminated.size() > diagonal[i].size() {
            std::mem::swap(&mut diagonal[i], &mut eliminated);
            std::mem::swap(&mut above[i], &mut diagonal[i + 1]);
            if i + 1 < last {
                std::mem::swap(&mut below[i], &mut above[i + 1]);
            }
            b.swap_rows(i, i + 1);
        }
        if diagonal[i].size() < floor {
            diagonal[i] = floor.copysign(diagonal[i].re()).into();
        }
        if diagonal[i] == T::ZERO {
            return i + 1;
        }
        if i < last {
            let multiplier = eliminated.over(diagonal[i]);
            diagonal[i + 1] -= multiplier * above[i];
            if i + 1 < last {
                above[i + 1] -= multiplier * below[i];
            }
            (0..b.columns).for_each(|j| b[(i + 1, j)] = b[(i + 1, j)] - multiplier * b[(i, j)]);
        }
    }
    for j in 0..b.columns {
        let x = b.column_mut(j);
        for i in (0..=last).rev() {
            let known = [(&*above, i + 1), (&*below, i + 2)].into_iter().filter(|it| it.1 <= last);
            x[i] = known.fold(x[i], |rest, (band, k)| rest - band[i] * x[k]).over(diagonal[i]);
        }
    }
    0
}
