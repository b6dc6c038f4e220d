//! Exact similarities that make the eigenvalues of a matrix easier to find.

use std::ops::Range;

use crate::factorization::matrix::Matrix;
use crate::factorization::scalar::Scalar;
use crate::factorization::vector::{norm, scale};

/// How the rows and columns of a matrix have been reordered and weighted.
pub struct Balance {
    /// Where each came from.
    order: Vec<usize>,
    weights: Vec<f64>,
    /// Outside these the matrix is upper triangular.
    active: Range<usize>,
}

impl Balance {
    /// Moves aside each row or column that shows an eigenvalue on its own.
    pub fn permute<T: Scalar>(a: &mut Matrix<'_, T>) -> Self {
        let (mut order, mut active) = (Vec::from_iter(0..a.rows), 0..a.rows);
        loop {
            let others = |k| active.clone().filter(move |&other| other != k);
            let row = active.clone().rfind(|&k| others(k).all(|j| a[(k, j)] == T::ZERO));
            let column = || active.clone().find(|&k| others(k).all(|i| a[(i, k)] == T::ZERO));
            let Some(from) = row.or_else(column) else {
                return Self { order, weights: vec![1.0; a.rows], active };
            };
            let to = if row.is_some() { active.next_back() } else { active.next() }.unwrap_or(from);
            a.swap_rows(from, to);
            a.swap_columns(from, to);
            order.swap(from, to);
        }
    }

    /// Makes each row about as long as its column, by powers of two.
    pub fn equalize<T: Scalar>(&mut self, a: &mut Matrix<'_, T>) {
        let (mut has_changed, mut row) = (true, Vec::new());
        while std::mem::take(&mut has_changed) {
            for k in self.active.clone() {
                row.clear();
                row.extend(self.active.clone().map(|j| a[(k, j)]));
                let (across, down) = (norm(&row), norm(&a.column(k)[self.active.clone()]));
                let weight = ((across / down).log2() / 2.0).round().exp2();
                let is_safe = (1e-100..1e100).contains(&(weight * self.weights[k]));
                if is_safe && down * weight + across / weight < 0.95 * (down + across) {
                    let diagonal = a[(k, k)];
                    scale(a.column_mut(k), weight);
                    (0..a.columns).for_each(|j| a[(k, j)] = a[(k, j)].times(weight.recip()));
                    (a[(k, k)], has_changed) = (diagonal, true);
                    self.weights[k] *= weight;
                }
            }
        }
    }

    /// Turns right or `left` vectors of the balanced matrix into those of the original.
    pub fn restore<T: Scalar>(&self, vectors: &mut Matrix<'_, T>, left: bool) {
        let mut balanced = vec![T::ZERO; vectors.rows];
        for j in 0..vectors.columns {
            balanced.copy_from_slice(vectors.column(j));
            for ((&x, &i), &weight) in balanced.iter().zip(&self.order).zip(&self.weights) {
                vectors[(i, j)] = x.times(if left { weight.recip() } else { weight });
            }
        }
    }
}
