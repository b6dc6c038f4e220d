//! The working copy of one matrix of an array.

use std::iter::zip;

use bytemuck::{cast_slice, cast_slice_mut};
use hlo_cpu::ALIGNMENT;
use num_complex::Complex64;

use super::kernels::copy_shared;
use super::matrix::Matrix;
use super::scalar::Scalar;
use super::signature::Argument;
use super::threads::Threads;
use super::view::{View, ViewMut};
use crate::{Array, Element};

/// One matrix, vector or number, column after column.
pub struct Slot {
    memory: Box<[f64]>,
    /// How many real numbers it holds.
    parts: usize,
    /// Those are `f32` rather than `f64`.
    is_single: bool,
    rows: usize,
    columns: usize,
}

impl Slot {
    pub fn new(&Argument { element, ref shape, is_single, .. }: &Argument) -> Option<Self> {
        let [rows, columns] = [0, 1].map(|d| shape.get(d).copied().unwrap_or(1));
        let parts =
            rows.checked_mul(columns)?.checked_mul(1 + usize::from(element.is_complex()))?;
        let len = parts.div_ceil(1 + usize::from(is_single)).checked_add(f64::LINE)?;
        Some(Self {
            memory: bytemuck::try_zeroed_slice_box(len).ok()?,
            parts,
            is_single,
            rows,
            columns,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.parts == 0
    }

    pub fn fill(&mut self, value: f64) {
        if self.is_single { self.vector().fill(value as f32) } else { self.vector().fill(value) }
    }

    pub fn vector<T: Scalar>(&mut self) -> &mut [T] {
        let (padding, bytes) =
            (self.memory.as_ptr().addr().wrapping_neg() % ALIGNMENT, self.parts * self.width());
        cast_slice_mut(&mut cast_slice_mut::<f64, u8>(&mut self.memory)[padding..][..bytes])
    }

    pub fn matrix<T: Scalar>(&mut self) -> Matrix<'_, T> {
        let (rows, columns) = (self.rows, self.columns);
        Matrix::new(self.vector(), rows, columns)
    }

    pub fn view_mut<T: Scalar>(&mut self) -> ViewMut<'_, T> {
        let (rows, columns) = (self.rows, self.columns);
        ViewMut::new(self.vector(), rows, columns)
    }

    /// Reads entry `item` of the batch in `bytes`.
    pub fn load(&mut self, threads: Threads<'_>, array: &Array, bytes: &[u8], item: usize) {
        let entry = self.entry(array, item);
        match array.element.real() {
            Element::I32 => zip(self.vector(), cast_slice::<_, i32>(&bytes[entry]))
                .for_each(|(x, &it)| *x = f64::from(it)),
            Element::F32 if !self.is_single => {
                let stored = cast_slice::<_, f32>(&bytes[entry]);
                self.visit(array, |x, place| *x = stored[place].into());
            }
            _ => {
                let (sizes, from) = ([self.rows, self.columns], &bytes[entry]);
                transfer(threads, array, sizes, cast_slice_mut(self.words()), from);
            }
        }
    }

    /// Rounds and writes entry `item` of the batch in `bytes`.
    pub fn store(&mut self, threads: Threads<'_>, array: &Array, bytes: &mut [u8], item: usize) {
        let to = &mut bytes[self.entry(array, item)];
        match array.element.real() {
            Element::I32 => zip(cast_slice_mut(to), self.vector::<f64>())
                .for_each(|(it, x): (&mut i32, _)| *it = *x as i32),
            Element::F32 if !self.is_single => {
                let stored = cast_slice_mut(to);
                self.visit(array, |x, place| stored[place] = *x as f32);
            }
            _ => transfer(threads, array, [self.columns, self.rows], to, cast_slice(self.words())),
        }
    }

    fn width(&self) -> usize {
        if self.is_single { size_of::<f32>() } else { size_of::<f64>() }
    }

    fn words(&mut self) -> &mut [f32] {
        self.vector()
    }

    fn entry(&self, array: &Array, item: usize) -> std::ops::Range<usize> {
        let bytes = self.parts * if array.element.real() == Element::F64 { 8 } else { 4 };
        item * bytes..(item + 1) * bytes
    }

    /// Calls `pair` with each of its real numbers, and with where that lies in an entry of `array`.
    fn visit(&mut self, array: &Array, mut pair: impl FnMut(&mut f64, usize)) {
        let (rows, columns, parts) =
            (self.rows, self.columns, 1 + usize::from(array.element.is_complex()));
        let [down, across] = if array.is_read_by_columns { [1, rows] } else { [columns, 1] };
        for (j, column) in self.vector().chunks_mut(rows * parts).enumerate() {
            for (at, x) in column.iter_mut().enumerate() {
                let (i, part) = if parts == 1 { (at, 0) } else { (at / 2, at % 2) };
                pair(x, (i * down + j * across) * parts + part);
            }
        }
    }
}

/// Fills the columns of a matrix of these `sizes` from its rows, or from its columns if `array` is
/// read by those.
fn transfer(threads: Threads<'_>, array: &Array, sizes: [usize; 2], to: &mut [u8], from: &[u8]) {
    fn run<T: Scalar>(
        threads: Threads<'_>,
        [rows, columns]: [usize; 2],
        to: &mut [u8],
        from: &[u8],
    ) {
        let source = View::<T>::new(cast_slice(from), columns, rows).transposed();
        copy_shared(threads, ViewMut::new(cast_slice_mut(to), rows, columns), source);
    }
    match array.element {
        _ if array.is_read_by_columns || sizes.contains(&1) => to.copy_from_slice(from),
        Element::F32 => run::<f32>(threads, sizes, to, from),
        Element::C64 => run::<num_complex::Complex32>(threads, sizes, to, from),
        Element::C128 => run::<Complex64>(threads, sizes, to, from),
        _ => run::<f64>(threads, sizes, to, from),
    }
}
