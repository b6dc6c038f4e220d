//! Parts of column-major matrices, and matrices that own their memory.

use std::ops::{Bound, Index, IndexMut, Range, RangeBounds};

use super::scalar::Scalar;

/// A matrix to read, with any strides.
#[derive(Clone, Copy)]
pub struct View<'a, T> {
    /// Starts at the first element.
    pub data: &'a [T],
    pub rows: usize,
    pub columns: usize,
    /// The elements from one row to the next, and from one column to the next.
    pub strides: [usize; 2],
    /// It stands for the conjugates of what is stored.
    pub is_conjugated: bool,
}

impl<'a, T: Scalar> View<'a, T> {
    #[inline(always)]
    pub fn at(&self, i: usize, j: usize) -> T {
        let stored = self.data[i * self.strides[0] + j * self.strides[1]];
        if self.is_conjugated { stored.conjugate() } else { stored }
    }

    pub fn part(self, rows: impl RangeBounds<usize>, columns: impl RangeBounds<usize>) -> Self {
        let (rows, columns) = (within(rows, self.rows), within(columns, self.columns));
        let start = rows.start * self.strides[0] + columns.start * self.strides[1];
        let data = &self.data[start.min(self.data.len())..];
        Self { data, rows: rows.len(), columns: columns.len(), ..self }
    }

    pub fn transposed(self) -> Self {
        let [down, across] = self.strides;
        Self { rows: self.columns, columns: self.rows, strides: [across, down], ..self }
    }

    pub fn conjugated(self) -> Self {
        Self { is_conjugated: !self.is_conjugated, ..self }
    }

    pub fn adjoint(self) -> Self {
        self.transposed().conjugated()
    }

    pub fn to_dense(self) -> Dense<T> {
        let mut dense = Dense::zeros(self.rows, self.columns);
        dense.view_mut().copy_from(self);
        dense
    }
}

/// A matrix to change, each of whose columns is contiguous.
pub struct ViewMut<'a, T> {
    data: &'a mut [T],
    pub rows: usize,
    pub columns: usize,
    /// The elements from one column to the next.
    stride: usize,
}

impl<'a, T: Scalar> ViewMut<'a, T> {
    pub fn new(data: &'a mut [T], rows: usize, columns: usize) -> Self {
        Self { data, rows, columns, stride: rows }
    }

    pub fn view(&self) -> View<'_, T> {
        let Self { rows, columns, stride, .. } = *self;
        View { data: self.data, rows, columns, strides: [1, stride], is_conjugated: false }
    }

    pub fn reborrow(&mut self) -> ViewMut<'_, T> {
        self.part(.., ..)
    }

    pub fn part(
        &mut self,
        rows: impl RangeBounds<usize>,
        columns: impl RangeBounds<usize>,
    ) -> ViewMut<'_, T> {
        let (rows, columns) = (within(rows, self.rows), within(columns, self.columns));
        let start = (rows.start + columns.start * self.stride).min(self.data.len());
        let data = &mut self.data[start..];
        ViewMut { data, rows: rows.len(), columns: columns.len(), stride: self.stride }
    }

    /// The columns before `j`, and those from it on.
    pub fn split(&mut self, j: usize) -> [ViewMut<'_, T>; 2] {
        let Self { rows, columns, stride, .. } = *self;
        let (left, right) = self.data.split_at_mut((j * stride).min(self.data.len()));
        [(left, j), (right, columns - j)].map(|(data, columns)| ViewMut {
            data,
            rows,
            columns,
            stride,
        })
    }

    #[inline(always)]
    pub fn column_mut(&mut self, j: usize) -> &mut [T] {
        &mut self.data[j * self.stride..][..self.rows]
    }

    /// Two different columns.
    #[inline(always)]
    pub fn two_columns(&mut self, a: usize, b: usize) -> [&mut [T]; 2] {
        let ranges = [a, b].map(|j| j * self.stride..j * self.stride + self.rows);
        self.data.get_disjoint_mut(ranges).expect("the columns exist and differ")
    }

    pub fn copy_from(&mut self, source: View<'_, T>) {
        /// So many rows of a transposed source stay in cache while their columns are visited.
        const BAND: usize = 16;
        if self.rows > 0 && source.strides[0] == 1 && !source.is_conjugated {
            for j in 0..self.columns {
                self.column_mut(j)
                    .copy_from_slice(&source.data[j * source.strides[1]..][..source.rows]);
            }
            return;
        }
        for first in (0..self.rows).step_by(BAND) {
            for j in 0..self.columns {
                for (x, i) in self.column_mut(j)[first..].iter_mut().zip(first..first + BAND) {
                    *x = source.at(i, j);
                }
            }
        }
    }
}

impl<T> Index<(usize, usize)> for ViewMut<'_, T> {
    type Output = T;

    fn index(&self, (i, j): (usize, usize)) -> &T {
        &self.data[j * self.stride + i]
    }
}

impl<T> IndexMut<(usize, usize)> for ViewMut<'_, T> {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut T {
        &mut self.data[j * self.stride + i]
    }
}

/// A column-major matrix that owns its memory.
#[derive(Clone)]
pub struct Dense<T> {
    data: Vec<T>,
    pub rows: usize,
    pub columns: usize,
}

impl<T: Scalar> Dense<T> {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { data: bytemuck::zeroed_vec(rows * columns), rows, columns }
    }

    pub fn identity(n: usize) -> Self {
        let mut identity = Self::zeros(n, n);
        (0..n).for_each(|k| identity[(k, k)] = T::ONE);
        identity
    }

    pub fn from_fn(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> T) -> Self {
        let mut data = Vec::with_capacity(rows * columns);
        (0..columns).for_each(|j| data.extend((0..rows).map(|i| entry(i, j))));
        Self { data, rows, columns }
    }

    pub fn column(&self, j: usize) -> &[T] {
        &self.data[j * self.rows..][..self.rows]
    }

    pub fn column_mut(&mut self, j: usize) -> &mut [T] {
        &mut self.data[j * self.rows..][..self.rows]
    }

    pub fn view(&self) -> View<'_, T> {
        let Self { ref data, rows, columns } = *self;
        View { data, rows, columns, strides: [1, rows], is_conjugated: false }
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut::new(&mut self.data, self.rows, self.columns)
    }
}

impl<T> Index<(usize, usize)> for Dense<T> {
    type Output = T;

    fn index(&self, (i, j): (usize, usize)) -> &T {
        &self.data[j * self.rows + i]
    }
}

impl<T> IndexMut<(usize, usize)> for Dense<T> {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut T {
        &mut self.data[j * self.rows + i]
    }
}

/// `0..len` cut into ranges of `most`, the last of which may be shorter.
pub fn pieces(len: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(most).map(move |start| start..len.min(start + most))
}

fn within(range: impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&before) => before + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => last + 1,
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    assert!(start <= end && end <= len, "a part lies within its matrix");
    start..end
}
