//! Reading and writing at indices that a tensor holds.

use std::sync::Arc;

use super::reduction::{scalars_at, set_scalars_at};
use super::{Body, Tensors};
use crate::host::Result;
use crate::reference::index::{at, indices, others, pick, place, rearrange};
use crate::reference::ops::movement::clamp_start;
use crate::tensor::Tensor;

/// The dimension numbers of a gather, or their counterparts in a scatter.
pub struct Slicing {
    /// The dimensions of the result, or of the updates, that lie within a slice.
    pub window: Vec<usize>,
    /// The operand's dimensions of which a slice has just one coordinate.
    pub collapsed: Vec<usize>,
    pub operand_batching: Vec<usize>,
    pub indices_batching: Vec<usize>,
    /// The operand's dimension for each item of an index vector.
    pub index_map: Vec<usize>,
    pub index_vector: usize,
}

impl Slicing {
    /// The operand's dimensions that `window` runs along.
    fn sliced(&self, rank: usize) -> Vec<usize> {
        others(rank, &[&self.collapsed, &self.operand_batching])
    }

    /// For `index` of the result or the updates: where its slice starts in an operand of `rank`,
    /// and how far from there it lies.
    fn locate(&self, starts: &Tensor, rank: usize, index: &[usize]) -> (Vec<i128>, Vec<usize>) {
        let mut which = pick(index, &others(index.len(), &[&self.window]));
        which.insert(self.index_vector, 0);
        let (mut start, mut offset) = (vec![0; rank], vec![0; rank]);
        for (item, &dimension) in self.index_map.iter().enumerate() {
            which[self.index_vector] = item;
            start[dimension] = at(starts, &which).integer();
        }
        place(&mut offset, &self.operand_batching, &pick(&which, &self.indices_batching));
        place(&mut offset, &self.sliced(rank), &pick(index, &self.window));
        (start, offset)
    }
}

pub fn gather(
    operand: &Tensor,
    starts: &Tensor,
    slicing: &Slicing,
    sizes: &[usize],
) -> Result<Tensor> {
    let (whole, rank) = (operand.shape(), operand.shape().len());
    clamp_start(whole, &vec![0; rank], sizes)?;
    let batch = pick(starts.shape(), &others(starts.shape().len(), &[&[slicing.index_vector]]));
    let mut shape = vec![0; batch.len() + slicing.window.len()];
    let batch_dimensions = others(shape.len(), &[&slicing.window]);
    place(&mut shape, &batch_dimensions, &batch);
    place(&mut shape, &slicing.window, &pick(sizes, &slicing.sliced(rank)));
    if operand.is_empty() && !shape.contains(&0) {
        return Err("cannot take elements from an empty tensor".into());
    }
    rearrange(operand, &shape, &|index| {
        let (start, offset) = slicing.locate(starts, rank, index);
        let last_start = |d: usize| (whole[d] - sizes[d].max(1)) as i128;
        (0..rank).map(|d| start[d].clamp(0, last_start(d)) as usize + offset[d]).collect()
    })
}

/// A window that does not lie wholly within the results is left out, as in XLA.
pub fn scatter(
    mut results: Vec<Tensor>,
    starts: &Tensor,
    updates: &Tensors,
    slicing: &Slicing,
    body: &mut Body,
) -> Result<Vec<Tensor>> {
    let shape = results[0].shape().to_vec();
    let mut window = vec![1; shape.len()];
    place(&mut window, &slicing.sliced(shape.len()), &pick(updates[0].shape(), &slicing.window));
    for index in indices(updates[0].shape()) {
        let (start, offset) = slicing.locate(starts, shape.len(), &index);
        let coordinate = |d: usize| {
            let fits = start[d] >= 0 && start[d] + window[d] as i128 <= shape[d] as i128;
            fits.then(|| start[d] as usize + offset[d])
        };
        let target: Option<Vec<_>> = (0..shape.len()).map(coordinate).collect();
        let Some(target) = target else { continue };
        let mut arguments = scalars_at(&results, &target)?;
        arguments.extend(scalars_at(updates.iter().map(Arc::as_ref), &index)?);
        set_scalars_at(&mut results, &target, &body(arguments)?);
    }
    Ok(results)
}

/// Replaces `dimension` by the dimensions of `selection` after the first `batch`, which both share.
pub fn index_select(
    operand: &Tensor,
    selection: &Tensor,
    dimension: usize,
    batch: usize,
) -> Result<Tensor> {
    let (whole, chosen) = (operand.shape(), selection.shape());
    let fits = batch <= dimension && whole.get(dimension).is_some_and(|&size| size > 0);
    if !fits || chosen.get(..batch) != Some(&whole[..batch]) {
        return Err(
            format!("cannot select from shape {whole:?} with indices of shape {chosen:?}").into()
        );
    }
    let shape = [&whole[..dimension], &chosen[batch..], &whole[dimension + 1..]].concat();
    rearrange(operand, &shape, &|index| {
        let (inner, after) = index[dimension..].split_at(chosen.len() - batch);
        let coordinate = at(selection, &[&index[..batch], inner].concat()).integer();
        let coordinate = coordinate.clamp(0, whole[dimension] as i128 - 1) as usize;
        [&index[..dimension], &[coordinate], after].concat()
    })
}
