//! Tridiagonal systems, by elimination with partial pivoting.
//!
//! The bands are `below`, `diagonal` and `above`. The first of `below` and the last of `above` are
//! outside the matrix.

use crate::factorization::matrix::Matrix;
use crate::factorization::scalar::Scalar;

/// A system on its way to three upper bands. Each eliminated element of `below` makes room for
/// one of the second band above the diagonal.
struct System<'a, 'b, T> {
    below: &'a mut [T],
    diagonal: &'a mut [T],
    above: &'a mut [T],
    b: &'a mut Matrix<'b, T>,
}

impl<'a, 'b, T: Scalar> System<'a, 'b, T> {
    /// `None` if there are no equations.
    fn new([below, diagonal, above]: [&'a mut [T]; 3], b: &'a mut Matrix<'b, T>) -> Option<Self> {
        let last = diagonal.len().checked_sub(1)?;
        Some(Self { below: &mut below[1..], diagonal, above: &mut above[..last], b })
    }

    /// Clears the element under diagonal element `i`, after exchanging the two rows if asked to.
    fn eliminate(&mut self, i: usize, exchange: bool) {
        let Self { below, diagonal, above, b } = self;
        let mut eliminated = std::mem::replace(&mut below[i], T::ZERO);
        if exchange {
            std::mem::swap(&mut diagonal[i], &mut eliminated);
            std::mem::swap(&mut above[i], &mut diagonal[i + 1]);
            if let Some(next) = above.get_mut(i + 1) {
                std::mem::swap(&mut below[i], next);
            }
            b.swap_rows(i, i + 1);
        }
        let multiplier = eliminated.over(diagonal[i]);
        diagonal[i + 1] -= multiplier * above[i];
        if let Some(next) = above.get_mut(i + 1).filter(|_| exchange) {
            *next = -(multiplier * below[i]);
        }
        (0..b.columns).for_each(|j| b[(i + 1, j)] = b[(i + 1, j)] - multiplier * b[(i, j)]);
    }

    /// Solves from the last row up. `adjust` may change each pivot, given what it is to divide.
    fn substitute(self, adjust: impl Fn(T, &[T]) -> T) {
        let Self { below, diagonal, above, b } = self;
        let mut rests = Vec::with_capacity(b.columns);
        for i in (0..b.rows).rev() {
            rests.extend((0..b.columns).map(|j| {
                let known = [(&*above, i + 1), (&*below, i + 2)].into_iter();
                let known = known.filter(|&(_, k)| k < b.rows);
                known.fold(b[(i, j)], |rest, (band, k)| rest - band[i] * b[(k, j)])
            }));
            let pivot = adjust(diagonal[i], &rests);
            rests.drain(..).enumerate().for_each(|(j, rest)| b[(i, j)] = rest.over(pivot));
        }
    }

    /// The magnitudes of the elements in row `i` from the diagonal to the band above it.
    fn pair(&self, i: usize) -> [f64; 2] {
        [self.diagonal[i].magnitude(), self.above.get(i).map_or(0.0, |x| x.magnitude())]
    }
}

/// Turns `b` into the solution. Returns the first row, counted from one, whose pivot is zero, or 0.
pub fn solve<T: Scalar>(bands: [&mut [T]; 3], b: &mut Matrix<'_, T>) -> usize {
    let Some(mut system) = System::new(bands, b) else { return 0 };
    for i in 0..system.diagonal.len() {
        let (pivot, under) = (system.diagonal[i], system.below.get(i).copied());
        let exchange = under.is_some_and(|under| under.size() > pivot.size());
        if pivot == T::ZERO && !exchange {
            return i + 1;
        }
        if under.is_some() {
            system.eliminate(i, exchange);
        }
    }
    system.substitute(|pivot, _| pivot);
    0
}

/// Turns `b` into a finite solution even if the matrix is singular, as inverse iteration needs.
///
/// As in LAPACK's `lagtf` and `lagts`, a pivot is judged beside the rest of its row, and is changed
/// only if dividing by it would overflow.
pub fn solve_perturbed<T: Scalar>(bands: [&mut [T]; 3], b: &mut Matrix<'_, T>) {
    let Some(mut system) = System::new(bands, b) else { return };
    let last = system.below.len();
    let [first, second] = system.pair(0);
    let (mut row_size, mut most) = (first + second, first.max(second));
    for i in 0..last {
        let (pivot, under) = (system.diagonal[i].magnitude(), system.below[i].magnitude());
        let next_size = under + system.pair(i + 1).iter().sum::<f64>();
        let exchange = under != 0.0 && (pivot == 0.0 || under / next_size > pivot / row_size);
        if under != 0.0 {
            system.eliminate(i, exchange);
        }
        row_size = if exchange { system.pair(i + 1).iter().sum() } else { next_size };
        // jaxlib leaves out the row before the last.
        if i + 1 < last {
            most = system.pair(i).into_iter().fold(most, f64::max).max(system.below[i].magnitude());
        }
    }
    let least_step = (T::EPSILON * most.max(system.pair(last)[0])).max(T::MIN_NORMAL);
    system.substitute(|mut pivot, rests| {
        let largest = rests.iter().fold(0.0, |most, rest| rest.magnitude().max(most));
        let mut step = least_step.copysign(pivot.re());
        while pivot == T::ZERO || pivot.magnitude() < (largest * T::MIN_NORMAL).min(1.0) {
            pivot += T::of(step);
            step *= 2.0;
        }
        pivot
    });
}
