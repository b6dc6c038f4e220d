//! Parts of column-major matrices.
//!
//! They hold pointers rather than slices, since the rows above a split lie between those below it.

use std::marker::PhantomData;
use std::ops::{Bound, Index, IndexMut, Range, RangeBounds};
use std::slice;

use super::scalar::Scalar;

/// A matrix to read, whose columns or whose rows are contiguous.
#[derive(Clone, Copy)]
pub struct View<'a, T> {
    start: *const T,
    sizes: [usize; 2],
    /// The elements from one row to the next, and from one column to the next.
    strides: [usize; 2],
    /// It stands for the conjugates of what is stored.
    pub is_conjugated: bool,
    borrow: PhantomData<&'a [T]>,
}

// SAFETY: it is a shared borrow of its elements.
unsafe impl<T: Sync> Send for View<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for View<'_, T> {}

impl<'a, T: Scalar> View<'a, T> {
    #[inline(always)]
    pub fn new(data: &'a [T], rows: usize, columns: usize) -> Self {
        Self::strided(data, rows, columns, rows)
    }

    /// Each column starts `stride` elements after the last.
    #[inline(always)]
    pub fn strided(data: &'a [T], rows: usize, columns: usize, stride: usize) -> Self {
        assert_fits(data.len(), [rows, columns], stride);
        let (sizes, strides) = ([rows, columns], [1, stride]);
        Self { start: data.as_ptr(), sizes, strides, is_conjugated: false, borrow: PhantomData }
    }

    pub fn rows(&self) -> usize {
        self.sizes[0]
    }

    pub fn columns(&self) -> usize {
        self.sizes[1]
    }

    pub fn strides(&self) -> [usize; 2] {
        self.strides
    }

    /// Where the parts of its first element are.
    pub fn start(&self) -> *const T::Part {
        self.start.cast()
    }

    #[inline(always)]
    pub fn at(&self, i: usize, j: usize) -> T {
        assert!(i < self.rows() && j < self.columns());
        // SAFETY: that is one of its elements.
        let stored = unsafe { *self.start.add(i * self.strides[0] + j * self.strides[1]) };
        if self.is_conjugated { stored.conjugate() } else { stored }
    }

    /// What is stored in a column, which must be contiguous.
    #[inline(always)]
    pub fn column(&self, j: usize) -> &'a [T] {
        assert!(j < self.columns() && self.strides[0] == 1);
        // SAFETY: these are its elements, or none.
        unsafe { slice::from_raw_parts(self.start.wrapping_add(j * self.strides[1]), self.rows()) }
    }

    #[inline(always)]
    pub fn part(self, rows: impl RangeBounds<usize>, columns: impl RangeBounds<usize>) -> Self {
        let (rows, columns) = (within(rows, self.rows()), within(columns, self.columns()));
        let offset = rows.start * self.strides[0] + columns.start * self.strides[1];
        Self { start: self.start.wrapping_add(offset), sizes: [rows.len(), columns.len()], ..self }
    }

    pub fn transposed(self) -> Self {
        let ([rows, columns], [down, across]) = (self.sizes, self.strides);
        Self { sizes: [columns, rows], strides: [across, down], ..self }
    }

    pub fn conjugated(self) -> Self {
        Self { is_conjugated: T::PARTS > 1 && !self.is_conjugated, ..self }
    }

    pub fn adjoint(self) -> Self {
        self.transposed().conjugated()
    }
}

/// A matrix to change, each of whose columns is contiguous.
pub struct ViewMut<'a, T> {
    start: *mut T,
    sizes: [usize; 2],
    /// The elements from one column to the next.
    stride: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: it is the only borrow of its elements.
unsafe impl<T: Send> Send for ViewMut<'_, T> {}

impl<'a, T: Scalar> ViewMut<'a, T> {
    #[inline(always)]
    pub fn new(data: &'a mut [T], rows: usize, columns: usize) -> Self {
        Self::strided(data, rows, columns, rows)
    }

    /// Each column starts `stride` elements after the last.
    #[inline(always)]
    pub fn strided(data: &'a mut [T], rows: usize, columns: usize, stride: usize) -> Self {
        assert_fits(data.len(), [rows, columns], stride);
        Self { start: data.as_mut_ptr(), sizes: [rows, columns], stride, borrow: PhantomData }
    }

    pub fn rows(&self) -> usize {
        self.sizes[0]
    }

    pub fn columns(&self) -> usize {
        self.sizes[1]
    }

    pub fn stride(&self) -> usize {
        self.stride
    }

    /// Where the parts of its first element are.
    pub fn start(&mut self) -> *mut T::Part {
        self.start.cast()
    }

    pub fn view(&self) -> View<'_, T> {
        Self { ..*self }.into_view()
    }

    pub fn into_view(self) -> View<'a, T> {
        let (start, sizes, strides) = (self.start.cast_const(), self.sizes, [1, self.stride]);
        View { start, sizes, strides, is_conjugated: false, borrow: PhantomData }
    }

    pub fn reborrow(&mut self) -> ViewMut<'_, T> {
        Self { ..*self }
    }

    #[inline(always)]
    pub fn part(
        &mut self,
        rows: impl RangeBounds<usize>,
        columns: impl RangeBounds<usize>,
    ) -> ViewMut<'_, T> {
        self.alias(within(rows, self.rows()), within(columns, self.columns()))
    }

    /// The columns before `j`, and those from it on.
    #[inline(always)]
    pub fn split(self, j: usize) -> [Self; 2] {
        assert!(j <= self.columns());
        [self.alias(0..self.rows(), 0..j), self.alias(0..self.rows(), j..self.columns())]
    }

    /// The rows before `i`, and those from it on.
    #[inline(always)]
    pub fn split_rows(self, i: usize) -> [Self; 2] {
        assert!(i <= self.rows());
        [self.alias(0..i, 0..self.columns()), self.alias(i..self.rows(), 0..self.columns())]
    }

    /// Runs of at most so many columns, each with the number of its first.
    pub fn column_pieces(self, most: usize) -> impl Iterator<Item = (usize, Self)> {
        pieces(self.columns(), most).map(move |it| (it.start, self.alias(0..self.rows(), it)))
    }

    /// The same for rows.
    pub fn row_pieces(self, most: usize) -> impl Iterator<Item = (usize, Self)> {
        pieces(self.rows(), most).map(move |it| (it.start, self.alias(it, 0..self.columns())))
    }

    /// A part that borrows nothing, so callers keep it apart from others.
    #[inline(always)]
    fn alias(&self, rows: Range<usize>, columns: Range<usize>) -> Self {
        let start = self.start.wrapping_add(rows.start + columns.start * self.stride);
        Self { start, sizes: [rows.len(), columns.len()], ..*self }
    }

    #[inline(always)]
    pub fn column_mut(&mut self, j: usize) -> &mut [T] {
        self.reborrow().into_column(j)
    }

    #[inline(always)]
    pub fn into_column(self, j: usize) -> &'a mut [T] {
        assert!(j < self.columns());
        // SAFETY: these are its elements, or none.
        unsafe { slice::from_raw_parts_mut(self.start.wrapping_add(j * self.stride), self.rows()) }
    }

    /// Two different columns.
    #[inline(always)]
    pub fn two_columns(&mut self, a: usize, b: usize) -> [&mut [T]; 2] {
        assert!(a != b);
        [Self { ..*self }.into_column(a), Self { ..*self }.into_column(b)]
    }

    /// About how many columns stay in the L1 cache, as a power of two and at least four.
    pub fn cached_columns(&self) -> usize {
        /// This decides roundings, so it does not follow the machine.
        const BYTES: usize = 32 << 10;
        1 << (BYTES / size_of::<T>() / self.rows().max(1)).max(4).ilog2()
    }

    pub fn set_identity(&mut self) {
        for j in 0..self.columns() {
            let column = self.column_mut(j);
            column.fill(T::ZERO);
            column.get_mut(j).into_iter().for_each(|x| *x = T::ONE);
        }
    }
}

impl<T: Scalar> Index<(usize, usize)> for ViewMut<'_, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, (i, j): (usize, usize)) -> &T {
        &self.view().column(j)[i]
    }
}

impl<T: Scalar> IndexMut<(usize, usize)> for ViewMut<'_, T> {
    #[inline(always)]
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut T {
        &mut self.column_mut(j)[i]
    }
}

/// `0..len` cut into ranges of `most`, the last of which may be shorter.
#[inline(always)]
pub fn pieces(len: usize, most: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
    (0..len).step_by(most).map(move |start| start..len.min(start.saturating_add(most)))
}

#[inline(always)]
fn assert_fits(len: usize, [rows, columns]: [usize; 2], stride: usize) {
    let before_last = columns.saturating_sub(1).saturating_mul(stride);
    assert!(rows <= stride && (columns == 0 || before_last.saturating_add(rows) <= len));
}

#[inline(always)]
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
