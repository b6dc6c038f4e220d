//! Column-major matrices in borrowed memory.

use std::ops::{Index, IndexMut};

use super::scalar::Scalar;
use super::view::{View, ViewMut};

pub struct Matrix<'a, T> {
    pub data: &'a mut [T],
    pub rows: usize,
    pub columns: usize,
}

impl<'a, T: Scalar> Matrix<'a, T> {
    pub fn new(data: &'a mut [T], rows: usize, columns: usize) -> Self {
        debug_assert_eq!(data.len(), rows * columns);
        Self { data, rows, columns }
    }

    pub fn column(&self, j: usize) -> &[T] {
        &self.data[j * self.rows..][..self.rows]
    }

    pub fn column_mut(&mut self, j: usize) -> &mut [T] {
        &mut self.data[j * self.rows..][..self.rows]
    }

    /// The columns before `j`, and those from it on.
    pub fn split(&mut self, j: usize) -> (Matrix<'_, T>, Matrix<'_, T>) {
        let (left, right) = self.data.split_at_mut(j * self.rows);
        (Matrix::new(left, self.rows, j), Matrix::new(right, self.rows, self.columns - j))
    }

    pub fn swap_rows(&mut self, a: usize, b: usize) {
        if a != b {
            (0..self.columns).for_each(|j| self.column_mut(j).swap(a, b));
        }
    }

    pub fn swap_columns(&mut self, a: usize, b: usize) {
        (0..self.rows).for_each(|i| self.data.swap(a * self.rows + i, b * self.rows + i));
    }

    pub fn view(&self) -> View<'_, T> {
        View::new(self.data, self.rows, self.columns)
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut::new(self.data, self.rows, self.columns)
    }
}

impl<T> Index<(usize, usize)> for Matrix<'_, T> {
    type Output = T;

    fn index(&self, (i, j): (usize, usize)) -> &T {
        &self.data[j * self.rows + i]
    }
}

impl<T> IndexMut<(usize, usize)> for Matrix<'_, T> {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut T {
        &mut self.data[j * self.rows + i]
    }
}
