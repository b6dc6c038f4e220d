//! A batch of matrices as one tensor for each entry.

use std::ops::{Index, IndexMut};

use hlo_ops::dialects::stablehlo::{Concatenate, Constant, Fma, Subtract};
use hlo_ops::ir::{DenseElements, Diagnostic, ElementType, TensorType, ValueId};

use crate::edit::Replacer;

pub(super) type Result<T> = std::result::Result<T, Diagnostic>;

/// Each entry has the shape of a batch of matrices with one row and one column.
pub(super) struct Entries {
    pub rows: usize,
    pub columns: usize,
    values: Vec<ValueId>,
    pub zero: ValueId,
    pub one: ValueId,
}

impl Entries {
    pub(super) fn of(emit: &mut Replacer<'_>, matrices: ValueId) -> Result<Self> {
        let shape = emit.shape(matrices)?;
        let (last, mut values) = (shape.len() - 1, Vec::new());
        let (rows, columns) = (shape[last - 1], shape[last]);
        for i in 0..rows {
            let row = emit.narrow(matrices, last - 1, i..i + 1)?;
            for j in 0..columns {
                values.push(emit.narrow(row, last, j..j + 1)?);
            }
        }
        let (zero, one) = (float(emit, values[0], 0.0)?, float(emit, values[0], 1.0)?);
        Ok(Self { rows, columns, values, zero, one })
    }

    pub(super) fn transposed(self) -> Self {
        let (this, Self { rows, columns, .. }) = (&self, &self);
        let values = (0..*columns).flat_map(|j| (0..*rows).map(move |i| this[(i, j)])).collect();
        Self { rows: self.columns, columns: self.rows, values, ..self }
    }

    /// The matrices that have these entries.
    pub(super) fn assemble(&self, emit: &mut Replacer<'_>) -> Result<ValueId> {
        let last = emit.shape(self.zero)?.len() - 1;
        let rows = self.values.chunks(self.columns).map(|row| join(emit, row, last));
        let rows = rows.collect::<Result<Vec<_>>>()?;
        join(emit, &rows, last - 1)
    }

    /// Subtracts from an entry the sum of the products of pairs of others, rounded as the routines do.
    pub(super) fn subtract_sum(
        &mut self,
        emit: &mut Replacer<'_>,
        target: (usize, usize),
        pairs: impl Iterator<Item = [(usize, usize); 2]>,
    ) -> Result<()> {
        let mut sum = self.zero;
        for [x, y] in pairs {
            sum = emit.apply(Fma::def(), [self[x], self[y], sum])?;
        }
        self[target] = emit.apply(Subtract::def(), [self[target], sum])?;
        Ok(())
    }

    /// An `i32` with the shape of an entry.
    pub(super) fn integer(&self, emit: &mut Replacer<'_>, number: usize) -> Result<ValueId> {
        emit.integer(ElementType::I32, &emit.shape(self.zero)?, number as i128)
    }
}

impl Index<(usize, usize)> for Entries {
    type Output = ValueId;

    fn index(&self, (i, j): (usize, usize)) -> &ValueId {
        &self.values[i * self.columns + j]
    }
}

impl IndexMut<(usize, usize)> for Entries {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut ValueId {
        &mut self.values[i * self.columns + j]
    }
}

/// `number` everywhere, in the type of `like`.
pub(super) fn float(emit: &mut Replacer<'_>, like: ValueId, number: f64) -> Result<ValueId> {
    let ty = TensorType::new(&emit.shape(like)?, emit.element(like));
    emit.value(Constant::build(DenseElements::from_floats(ty, [number])?))
}

pub(super) fn join(
    emit: &mut Replacer<'_>,
    parts: &[ValueId],
    dimension: usize,
) -> Result<ValueId> {
    emit.value(Concatenate::build(parts, dimension as i64))
}

/// `value` in the shape of the op's result with this number.
pub(super) fn as_result(emit: &mut Replacer<'_>, value: ValueId, number: usize) -> Result<ValueId> {
    emit.reshape(value, &emit.shape(emit.result(number))?)
}
