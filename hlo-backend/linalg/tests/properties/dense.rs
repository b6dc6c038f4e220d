//! Plain matrices in the widest type, to judge results by.

use std::ops::{Index, Mul};

use num_complex::Complex64;

/// Row after row. A vector is one column.
#[derive(Clone, Debug, PartialEq)]
pub struct Dense {
    pub rows: usize,
    pub columns: usize,
    pub data: Vec<Complex64>,
}

impl Dense {
    pub fn new<T: Into<Complex64>>(
        rows: usize,
        columns: usize,
        mut element: impl FnMut(usize, usize) -> T,
    ) -> Self {
        let data = (0..rows * columns).map(|at| element(at / columns, at % columns).into());
        Self { rows, columns, data: data.collect() }
    }

    pub fn of<const N: usize>(rows: &[[f64; N]]) -> Self {
        Self::new(rows.len(), N, |i, j| rows[i][j])
    }

    pub fn identity(rows: usize, columns: usize) -> Self {
        Self::new(rows, columns, |i, j| f64::from(i == j))
    }

    /// The elements of the vector `self` on the diagonal of a matrix.
    pub fn diagonal(&self, rows: usize, columns: usize) -> Self {
        Self::new(rows, columns, |i, j| if i == j { self.data[i] } else { Complex64::ZERO })
    }

    pub fn map(&self, change: impl Fn(Complex64) -> Complex64) -> Self {
        Self::new(self.rows, self.columns, |i, j| change(self[(i, j)]))
    }

    pub fn transpose(&self) -> Self {
        Self::new(self.columns, self.rows, |i, j| self[(j, i)])
    }

    pub fn adjoint(&self) -> Self {
        self.transpose().map(|x| x.conj())
    }

    /// Zeros where `keeps` does not hold for the row and the column.
    pub fn only(&self, keeps: impl Fn(usize, usize) -> bool) -> Self {
        let element = |i, j| if keeps(i, j) { self[(i, j)] } else { Complex64::ZERO };
        Self::new(self.rows, self.columns, element)
    }

    pub fn with_diagonal(&self, value: f64) -> Self {
        Self::new(self.rows, self.columns, |i, j| if i == j { value.into() } else { self[(i, j)] })
    }

    pub fn corner(&self, rows: usize, columns: usize) -> Self {
        Self::new(rows, columns, |i, j| self[(i, j)])
    }

    /// The Hermitian matrix with the same lower triangle.
    pub fn hermitian(&self) -> Self {
        Self::new(self.rows, self.rows, |i, j| match i.cmp(&j) {
            std::cmp::Ordering::Less => self[(j, i)].conj(),
            std::cmp::Ordering::Equal => self[(i, i)].re.into(),
            std::cmp::Ordering::Greater => self[(i, j)],
        })
    }

    pub fn reals(&self) -> Vec<f64> {
        self.data.iter().map(|x| x.re).collect()
    }

    /// The Frobenius norm.
    pub fn norm(&self) -> f64 {
        let most = self.data.iter().fold(1e-300, |most, x| x.l1_norm().max(most));
        self.data.iter().map(|x| x.unscale(most).norm_sqr()).sum::<f64>().sqrt() * most
    }

    pub fn distance(&self, other: &Self) -> f64 {
        assert_eq!((self.rows, self.columns), (other.rows, other.columns));
        Self::new(self.rows, self.columns, |i, j| self[(i, j)] - other[(i, j)]).norm()
    }
}

impl Index<(usize, usize)> for Dense {
    type Output = Complex64;

    fn index(&self, (i, j): (usize, usize)) -> &Complex64 {
        &self.data[i * self.columns + j]
    }
}

impl Mul for &Dense {
    type Output = Dense;

    fn mul(self, other: Self) -> Dense {
        assert_eq!(self.columns, other.rows);
        // Long sums are halved, so that their own rounding does not hide what they judge.
        if self.columns > 140 {
            let [a, b] = [0..self.columns / 2, self.columns / 2..self.columns].map(|part| {
                let lhs = Dense::new(self.rows, part.len(), |i, k| self[(i, part.start + k)]);
                &lhs * &Dense::new(part.len(), other.columns, |k, j| other[(part.start + k, j)])
            });
            return Dense::new(a.rows, a.columns, |i, j| a[(i, j)] + b[(i, j)]);
        }
        let (mut product, width) =
            (Dense::new(self.rows, other.columns, |_, _| 0.0), other.columns);
        for (at, &weight) in self.data.iter().enumerate().filter(|it| *it.1 != Complex64::ZERO) {
            let sums = &mut product.data[at / self.columns * width..][..width];
            for (sum, &x) in sums.iter_mut().zip(&other.data[at % self.columns * width..]) {
                *sum += weight * x;
            }
        }
        product
    }
}
