//! The Schur form, by Francis's QR iteration with two shifts at a time.
//!
//! A real matrix keeps a 2 by 2 block, with equal diagonal elements, for each complex pair.

use num_complex::Complex64;

use super::balance::Balance;
use super::bulge::Chase;
use super::householder::Reflectors;
use super::{Failure, reduction};
use crate::factorization::matrix::Matrix;
use crate::factorization::scalar::Double;
use crate::factorization::threads::Threads;
use crate::factorization::vector::{norm, normalize, scale};

/// In a matrix whose largest element is near one, this is as good as zero.
const TINY: f64 = 1e-280;
/// After so many sweeps without an eigenvalue, one is made with arbitrary shifts.
const PATIENCE: usize = 10;

/// Replaces `a` by `T`, and finds the unitary `Z` with `A = Z T Zᴴ`.
pub fn decompose<T: Double>(
    a: &mut Matrix<'_, T>,
    z: Option<Matrix<'_, T>>,
) -> Result<(), Failure> {
    let factor = normalize(a.data).ok_or(Failure)?;
    let balance = Balance::permute(a);
    let mut form = Form { t: Matrix::new(a.data, a.rows, a.columns), z };
    form.triangularize(true)?;
    scale(form.t.data, factor);
    form.z.iter_mut().for_each(|z| balance.restore(z, false));
    Ok(())
}

/// The eigenvalues on the diagonal of a Schur form. Of a pair, that above the axis comes first.
pub fn eigenvalues<T: Double>(t: &Matrix<'_, T>) -> Vec<Complex64> {
    let mut values = Vec::from_iter((0..t.rows).map(|k| t[(k, k)].widen()));
    for k in (1..t.rows).filter(|&k| t[(k, k - 1)] != T::ZERO) {
        let im = t[(k, k - 1)].size().sqrt() * t[(k - 1, k)].size().sqrt();
        (values[k - 1].im, values[k].im) = (im, -im);
    }
    values
}

/// A matrix on its way to its Schur form, and the product of the steps so far if that is wanted.
pub struct Form<'t, 'z, T> {
    pub t: Matrix<'t, T>,
    pub z: Option<Matrix<'z, T>>,
}

/// The `x` for which `d + x` is the eigenvalue of a block that is further from `d`, if `T` has it.
fn far_offset<T: Double>([a, b, c, d]: [T; 4]) -> Option<T> {
    let half = (a - d).times(0.5);
    let size = half.size().max(b.size()).max(c.size()).max(TINY);
    let [p, b, c] = [half, b, c].map(|x| x.times(size.recip()));
    let root = (p * p + b * c).root()?;
    Some(half + root.times(if (p.conjugate() * root).re() < 0.0 { -size } else { size }))
}

impl<T: Double> Form<'_, '_, T> {
    /// The elements of `t` must be finite, and the largest near one. Unless all of it `is_wanted`,
    /// only the blocks on its diagonal are right.
    pub fn triangularize(&mut self, is_wanted: bool) -> Result<(), Failure> {
        let n = self.t.rows;
        let mut taus = vec![T::ZERO; n.saturating_sub(1)];
        reduction::hessenberg(self.t.view_mut(), 0..n, &mut taus);
        if let Some(z) = &mut self.z {
            Reflectors { columns: self.t.view(), top: 1, taus: &taus }
                .form(Threads::ONE, z.view_mut());
        }
        (2..n).for_each(|k| self.t.column_mut(k - 2)[k..].fill(T::ZERO));
        let (mut end, mut sweeps, mut chase) = (n, 0, Chase::new(n, is_wanted));
        while end > 0 {
            // A bulge can underflow on its way through elements far smaller than their neighbours.
            let floor = if sweeps < 3 * PATIENCE { TINY } else { f64::EPSILON.powi(2) };
            let start = (1..end).rfind(|&k| self.is_negligible(k, floor)).unwrap_or(0);
            if start > 0 {
                self.t[(start, start - 1)] = T::ZERO;
            }
            if end - start <= 2 {
                if end - start == 2 {
                    self.standardize(start);
                }
                (end, sweeps) = (start, 0);
            } else if sweeps < 3 * PATIENCE * n.max(10) {
                sweeps += 1;
                let bulge = self.bulge(start, self.shifts(end, sweeps % PATIENCE == 0));
                chase.run(
                    self.t.view_mut(),
                    self.z.as_mut().map(Matrix::view_mut),
                    start..end,
                    bulge,
                );
            } else {
                return Err(Failure);
            }
        }
        Ok(())
    }

    fn block(&self, k: usize) -> [T; 4] {
        [(k, k), (k, k + 1), (k + 1, k), (k + 1, k + 1)].map(|place| self.t[place])
    }

    /// Whether the element left of the diagonal in row `k` is lost beside its neighbours.
    fn is_negligible(&self, k: usize, floor: f64) -> bool {
        let below =
            |k: usize| if (1..self.t.rows).contains(&k) { self.t[(k, k - 1)].size() } else { 0.0 };
        let diagonal = self.t[(k - 1, k - 1)].size() + self.t[(k, k)].size();
        let around = if diagonal > 0.0 { diagonal } else { below(k - 1) + below(k + 1) };
        below(k) <= (f64::EPSILON * around).max(floor)
    }

    /// A block whose eigenvalues are the shifts for a sweep of the rows before `end`.
    fn shifts(&self, end: usize, is_stuck: bool) -> [T; 4] {
        let last @ [_, b, c, d] = self.block(end - 2);
        if is_stuck {
            let size = c.size() + self.t[(end - 2, end - 3)].size();
            let centre = d + T::from(0.75 * size);
            return [centre, (-0.4375 * size).into(), size.into(), centre];
        }
        far_offset(last).map_or(last, |far| {
            let near = if far == T::ZERO { d } else { d - b.over(far) * c };
            [near, T::ZERO, T::ZERO, near]
        })
    }

    /// The column that starts a sweep in row `start`, with the eigenvalues of a block as its shifts.
    fn bulge(&self, start: usize, [a, b, c, d]: [T; 4]) -> [T; 3] {
        let [p, q, r, s] = self.block(start);
        let first = (p - a).over(r) * (p - d) - b.over(r) * c + q;
        [first, (s - p) - (a - p) - (d - p), self.t[(start + 2, start + 1)]]
    }

    /// Makes the isolated block at `k` triangular or, if `T` cannot, its diagonal elements equal.
    pub fn standardize(&mut self, k: usize) {
        let [a, b, c, d] = self.block(k);
        if a != d && far_offset([a, b, c, d]).is_none() {
            let (sum, difference) = ((b + c).re(), (a - d).re());
            let angle = -0.5 * (difference * sum.signum()).atan2(sum.abs());
            self.rotate(k, [angle.cos().into(), angle.sin().into()]);
            let mean = (a + d).times(0.5);
            (self.t[(k, k)], self.t[(k + 1, k + 1)]) = (mean, mean);
        }
        let block @ [_, _, c, _] = self.block(k);
        if let Some(far) = far_offset(block).filter(|_| c != T::ZERO) {
            let length = T::from(norm(&[far, c]));
            self.rotate(k, [far.over(length), c.over(length)]);
            self.t[(k + 1, k)] = T::ZERO;
        }
    }

    /// The similarity by the rotation of coordinates `k` and `k + 1` whose first column is given.
    fn rotate(&mut self, k: usize, [cos, sin]: [T; 2]) {
        let turn = |m: &mut Matrix<'_, T>, places: [(usize, usize); 2], [cos, sin]: [T; 2]| {
            let [x, y] = places.map(|place| m[place]);
            m[places[0]] = x * cos + y * sin;
            m[places[1]] = y * cos.conjugate() - x * sin.conjugate();
        };
        for j in k..self.t.columns {
            turn(&mut self.t, [(k, j), (k + 1, j)], [cos.conjugate(), sin.conjugate()]);
        }
        (0..k + 2).for_each(|i| turn(&mut self.t, [(i, k), (i, k + 1)], [cos, sin]));
        if let Some(z) = &mut self.z {
            (0..z.rows).for_each(|i| turn(z, [(i, k), (i, k + 1)], [cos, sin]));
        }
    }
}
