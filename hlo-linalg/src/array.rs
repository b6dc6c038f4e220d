//! The caller's arrays, and the working copy of one matrix of each.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::matrix::Matrix;
use crate::scalar::Scalar;

/// The type of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// `i32`.
    I32,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// Pairs of `f32`.
    C64,
    /// Pairs of `f64`.
    C128,
}

impl Element {
    pub(crate) fn real(self) -> Self {
        match self {
            Self::C64 => Self::F32,
            Self::C128 => Self::F64,
            other => other,
        }
    }

    pub(crate) fn complex(self) -> Self {
        if self.real() == Self::F32 { Self::C64 } else { Self::C128 }
    }

    pub(crate) fn is_complex(self) -> bool {
        self != self.real()
    }
}

/// The type of an operand or result: a row-major batch of matrices, vectors or numbers.
#[derive(Clone, Debug)]
pub struct Array {
    pub(crate) element: Element,
    pub(crate) shape: Vec<usize>,
    is_read_by_columns: bool,
}

impl Array {
    /// An array whose last two dimensions, if it holds matrices, are their rows and columns.
    pub fn new(element: Element, shape: &[usize]) -> Self {
        Self { element, shape: shape.to_vec(), is_read_by_columns: false }
    }

    /// Hands each matrix's memory to the routine as it is, to be taken for one column after another.
    #[must_use]
    pub fn read_by_columns(self) -> Self {
        Self { is_read_by_columns: true, ..self }
    }
}

/// One matrix, vector or number, as the columns of `f64` or of pairs of them.
pub struct Slot {
    pub values: Box<[f64]>,
    rows: usize,
    columns: usize,
}

impl Slot {
    pub fn new(element: Element, shape: &[usize]) -> Option<Self> {
        let [rows, columns] = [0, 1].map(|d| shape.get(d).copied().unwrap_or(1));
        let len = rows.checked_mul(columns)?.checked_mul(1 + usize::from(element.is_complex()))?;
        Some(Self { values: bytemuck::try_zeroed_slice_box(len).ok()?, rows, columns })
    }

    pub fn vector<T: Scalar>(&mut self) -> &mut [T] {
        cast_slice_mut(&mut self.values)
    }

    pub fn matrix<T: Scalar>(&mut self) -> Matrix<'_, T> {
        Matrix::new(cast_slice_mut(&mut self.values), self.rows, self.columns)
    }

    /// Reads entry `item` of the batch in `bytes`.
    pub fn load(&mut self, array: &Array, bytes: &[u8], item: usize) {
        match array.element.real() {
            Element::I32 => self.read::<i32>(array, bytes, item),
            Element::F32 => self.read::<f32>(array, bytes, item),
            _ => self.read::<f64>(array, bytes, item),
        }
    }

    /// Rounds and writes entry `item` of the batch in `bytes`.
    pub fn store(&self, array: &Array, bytes: &mut [u8], item: usize) {
        match array.element.real() {
            Element::I32 => self.write(array, bytes, item, |value| value as i32),
            Element::F32 => self.write(array, bytes, item, |value| value as f32),
            _ => self.write(array, bytes, item, |value| value),
        }
    }

    fn read<P: Pod + Into<f64>>(&mut self, array: &Array, bytes: &[u8], item: usize) {
        let stored: &[P] = &cast_slice(bytes)[item * self.values.len()..];
        self.places(array).visit(|own, theirs| self.values[own] = stored[theirs].into());
    }

    fn write<P: Pod>(
        &self,
        array: &Array,
        bytes: &mut [u8],
        item: usize,
        round: impl Fn(f64) -> P,
    ) {
        let stored: &mut [P] = &mut cast_slice_mut(bytes)[item * self.values.len()..];
        self.places(array).visit(|own, theirs| stored[theirs] = round(self.values[own]));
    }

    fn places(&self, array: &Array) -> Places {
        let is_complex = array.element.is_complex();
        match array.is_read_by_columns {
            true => Places { rows: self.rows * self.columns, columns: 1, is_complex },
            false => Places { rows: self.rows, columns: self.columns, is_complex },
        }
    }
}

/// Where each part of a matrix lies when it is stored by columns, and where by rows.
struct Places {
    rows: usize,
    columns: usize,
    is_complex: bool,
}

impl Places {
    fn visit(self, mut pair: impl FnMut(usize, usize)) {
        /// So many rows stay in cache while their columns are visited.
        const BAND: usize = 16;
        for first in (0..self.rows).step_by(BAND) {
            for j in 0..self.columns {
                for i in first..self.rows.min(first + BAND) {
                    let (by_columns, by_rows) = (j * self.rows + i, i * self.columns + j);
                    if self.is_complex {
                        (0..2).for_each(|part| pair(2 * by_columns + part, 2 * by_rows + part));
                    } else {
                        pair(by_columns, by_rows);
                    }
                }
            }
        }
    }
}
