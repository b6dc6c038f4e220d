//! The working copy of one matrix of an array.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::matrix::Matrix;
use super::scalar::Scalar;
use super::signature::Argument;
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
        let memory = bytemuck::try_zeroed_slice_box(parts.div_ceil(1 + usize::from(is_single)));
        Some(Self { memory: memory.ok()?, parts, is_single, rows, columns })
    }

    pub fn is_empty(&self) -> bool {
        self.parts == 0
    }

    pub fn fill(&mut self, value: f64) {
        if self.is_single { self.vector().fill(value as f32) } else { self.memory.fill(value) }
    }

    pub fn vector<T: Scalar>(&mut self) -> &mut [T] {
        let bytes = self.parts * if self.is_single { 4 } else { 8 };
        cast_slice_mut(&mut cast_slice_mut::<f64, u8>(&mut self.memory)[..bytes])
    }

    pub fn matrix<T: Scalar>(&mut self) -> Matrix<'_, T> {
        let (rows, columns) = (self.rows, self.columns);
        Matrix::new(self.vector(), rows, columns)
    }

    /// Reads entry `item` of the batch in `bytes`.
    pub fn load(&mut self, array: &Array, bytes: &[u8], item: usize) {
        match array.element.real() {
            _ if self.is_single => self.read::<f32, f32>(array, bytes, item),
            Element::I32 => self.read::<i32, f64>(array, bytes, item),
            Element::F32 => self.read::<f32, f64>(array, bytes, item),
            _ => self.read::<f64, f64>(array, bytes, item),
        }
    }

    /// Rounds and writes entry `item` of the batch in `bytes`.
    pub fn store(&self, array: &Array, bytes: &mut [u8], item: usize) {
        match array.element.real() {
            _ if self.is_single => self.write(array, bytes, item, |value: f32| value),
            Element::I32 => self.write(array, bytes, item, |value: f64| value as i32),
            Element::F32 => self.write(array, bytes, item, |value: f64| value as f32),
            _ => self.write(array, bytes, item, |value: f64| value),
        }
    }

    fn read<P: Pod + Into<Own>, Own: Pod>(&mut self, array: &Array, bytes: &[u8], item: usize) {
        let stored: &[P] = &cast_slice(bytes)[item * self.parts..];
        let (places, values) = (self.places(array), cast_slice_mut::<_, Own>(&mut self.memory));
        places.visit(|own, theirs| values[own] = stored[theirs].into());
    }

    fn write<P: Pod, Own: Pod>(
        &self,
        array: &Array,
        bytes: &mut [u8],
        item: usize,
        round: impl Fn(Own) -> P,
    ) {
        let stored: &mut [P] = &mut cast_slice_mut(bytes)[item * self.parts..];
        let values: &[Own] = cast_slice(&self.memory);
        self.places(array).visit(|own, theirs| stored[theirs] = round(values[own]));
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
