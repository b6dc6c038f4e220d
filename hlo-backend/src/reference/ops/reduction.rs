//! Ops that apply a region to elements: maps, reductions and sorts.

use std::iter::zip;
use std::sync::Arc;

use hlo_ops::ir::ElementType;
use num_complex::Complex64;

use super::window::Window;
use super::{Body, Tensors, pairwise};
use crate::analysis::accumulator::{
    MAX_ROUNDED_STEPS, UNDEFINED_TENSOR_BODY, for_product, spanned_dimensions,
};
use crate::analysis::running::Running;
use crate::host::Result;
use crate::reference::index::{
    at, bytes_at, indices, others, pick, place, position, rearrange, scalar_at, set_bytes_at,
    tabulate, zeros,
};
use crate::reference::scalar::arithmetic::{add, multiply, total_order};
use crate::reference::scalar::convert::convert;
use crate::tensor::{Number, Tensor};

/// The element of each tensor at `index`.
pub fn scalars_at<'t>(
    tensors: impl IntoIterator<Item = &'t Tensor>,
    index: &[usize],
) -> Result<Tensors> {
    tensors.into_iter().map(|tensor| scalar_at(tensor, index).map(Arc::new)).collect()
}

fn each(tensors: &Tensors) -> impl Iterator<Item = &Tensor> {
    tensors.iter().map(Arc::as_ref)
}

pub fn set_scalars_at(tensors: &mut [Tensor], index: &[usize], scalars: &Tensors) {
    zip(tensors, scalars)
        .for_each(|(tensor, scalar)| set_bytes_at(tensor, index, scalar.as_bytes()));
}

fn holds(verdict: &Tensors) -> bool {
    verdict[0].get(0).integer() != 0
}

pub fn map(inputs: &Tensors, element: &ElementType, body: &mut Body) -> Result<Tensor> {
    let mut result = zeros(element, inputs[0].shape())?;
    for index in indices(inputs[0].shape()) {
        set_bytes_at(&mut result, &index, body(scalars_at(each(inputs), &index)?)?[0].as_bytes());
    }
    Ok(result)
}

/// The body of a reduction.
pub struct Reducer<'a, 'b> {
    pub body: &'a mut Body<'b>,
    /// For each result, whether the body only adds or multiplies the two floats that belong to it.
    pub totals: Vec<Option<Total>>,
    /// Whether the body adds floats at all, so that its errors would grow with the length.
    pub adds: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Total {
    Sum,
    Product,
}

impl Reducer<'_, '_> {
    /// Only sums are regrouped. A later part of a product may overflow where the whole is zero.
    fn combine(
        &mut self,
        first: Tensors,
        mut items: impl Iterator<Item = Result<Tensors>>,
    ) -> Result<Tensors> {
        let mut join = |a, b| (self.body)([a, b].concat());
        match self.adds {
            true => pairwise::combine(first, items, join),
            false => items.try_fold(first, |total, item| join(total, item?)),
        }
    }
}

/// One more step of a long product, which is kept in `f32` at least.
fn times(element: &ElementType, total: Number, factor: Number) -> Number {
    let wide = for_product([element], element);
    convert(multiply(&wide, total, factor), &wide)
}

/// The totals of `array` along a dimension, starting from `carry`, and the last of them.
pub fn running(array: &Tensor, carry: &Tensor, running: Running) -> Result<Vec<Tensor>> {
    let (Running { dimension, is_reverse, is_product }, element) = (running, array.element());
    let (mut totals, mut last) = (array.clone(), carry.clone());
    let length = array.shape()[dimension];
    for line in indices(carry.shape()) {
        // A sum is kept in blocks, as the finished ones and the current one.
        let (mut finished, mut current) = (at(carry, &line), None);
        for step in 0..length {
            let coordinate = if is_reverse { length - 1 - step } else { step };
            let index = [&line[..dimension], &[coordinate], &line[dimension..]].concat();
            let term = at(array, &index);
            let block = current.map_or(term, |block| add(element, block, term));
            let total = match is_product {
                true => times(element, finished, term),
                false => add(element, finished, block),
            };
            let ends_block = is_product || (step + 1) % length.isqrt() == 0;
            (finished, current) = if ends_block { (total, None) } else { (finished, Some(block)) };
            totals.set(position(array.shape(), &index), convert(total, element));
            last.set(position(carry.shape(), &line), convert(total, element));
        }
    }
    Ok(vec![totals, last])
}

/// The index of the inputs for an index of the results and an offset.
type Source<'a> = dyn Fn(&[usize], &[usize]) -> Option<Vec<usize>> + 'a;

/// For each index of `shape`, reduces the inputs at `source(index, offset)` over all offsets of
/// `extent`. Where there is no source, the initial values stand in. Plain sums take the offsets
/// from the last to the first if `backwards`.
fn reduce_over(
    [inputs, initial]: [&Tensors; 2],
    [shape, extent]: [&[usize]; 2],
    (source, backwards): (&Source, bool),
    mut reducer: Reducer,
) -> Result<Vec<Tensor>> {
    let results = initial.iter().map(|value| zeros(value.element(), shape));
    let mut results = results.collect::<Result<Vec<_>>>()?;
    if indices(extent).nth(MAX_ROUNDED_STEPS).is_none() {
        reducer.totals.fill(None);
    }
    let mirrored =
        |offset: Vec<usize>| zip(extent, offset).map(|(size, at)| size - 1 - at).collect();
    for index in indices(shape) {
        let sources = |backwards: bool| {
            let offsets = indices(extent).map(move |it| if backwards { mirrored(it) } else { it });
            offsets.map(|offset| source(&index, &offset))
        };
        if reducer.totals.contains(&None) {
            let items = sources(false).map(|source| match source {
                Some(source) => scalars_at(each(inputs), &source),
                None => Ok(initial.clone()),
            });
            set_scalars_at(&mut results, &index, &reducer.combine(initial.clone(), items)?);
        }
        // A long total is rounded to its type once.
        for (k, total) in reducer.totals.iter().enumerate() {
            let (element, first) = (initial[k].element(), initial[k].get(0));
            let term = |source: Option<Vec<usize>>| source.map_or(first, |it| at(&inputs[k], &it));
            let total = match total {
                None => continue,
                Some(Total::Product) => {
                    sources(false).map(term).fold(first, |total, it| times(element, total, it))
                }
                Some(Total::Sum) => {
                    // Without their padding, all windows of a running sum are cut at the same terms.
                    let pads = first.complex() != Complex64::ZERO;
                    let terms = sources(backwards).filter(|it| pads || it.is_some()).map(term);
                    let total: Result<_> =
                        pairwise::combine(first, terms.map(Ok), |a, b| Ok(add(element, a, b)));
                    total?
                }
            };
            results[k].set(position(shape, &index), convert(total, element));
        }
    }
    Ok(results)
}

pub fn reduce(
    inputs: &Tensors,
    initial: &Tensors,
    dimensions: &[usize],
    reducer: Reducer,
) -> Result<Vec<Tensor>> {
    let shape = inputs[0].shape();
    let kept = others(shape.len(), &[dimensions]);
    let reduced = others(shape.len(), &[&kept]);
    let source = |index: &[usize], offset: &[usize]| {
        let mut source = vec![0; shape.len()];
        place(&mut source, &kept, index);
        place(&mut source, &reduced, offset);
        source
    };
    let shapes = [&pick(shape, &kept)[..], &pick(shape, &reduced)];
    if initial.iter().all(|value| value.shape().is_empty()) {
        reduce_over(
            [inputs, initial],
            shapes,
            (&|index, offset| Some(source(index, offset)), false),
            reducer,
        )
    } else {
        reduce_slices_over([inputs, initial], shapes, &source, reducer)
    }
}

/// As [`reduce_over`], for a body that takes slices of the shape that the initial values have.
fn reduce_slices_over(
    [inputs, initial]: [&Tensors; 2],
    [shape, extent]: [&[usize]; 2],
    source: &impl Fn(&[usize], &[usize]) -> Vec<usize>,
    mut reducer: Reducer,
) -> Result<Vec<Tensor>> {
    let slice = initial[0].shape();
    let spanned = spanned_dimensions(shape, slice)
        .filter(|_| initial.iter().all(|value| value.shape() == slice))
        .ok_or(UNDEFINED_TENSOR_BODY)?;
    let results = initial.iter().map(|value| zeros(value.element(), shape));
    let mut results = results.collect::<Result<Vec<_>>>()?;
    for corner in indices(shape).filter(|index| spanned.iter().all(|&d| index[d] == 0)) {
        let index = |within: &[usize]| {
            let mut index = corner.clone();
            place(&mut index, &spanned, within);
            index
        };
        let slices = |offset: Vec<usize>| {
            let at = |within: &[usize]| source(&index(within), &offset);
            each(inputs).map(|input| rearrange(input, slice, &at).map(Arc::new)).collect()
        };
        let items = indices(extent).map(slices);
        let totals = reducer.combine(initial.clone(), items)?;
        for within in indices(slice) {
            set_scalars_at(&mut results, &index(&within), &scalars_at(each(&totals), &within)?);
        }
    }
    Ok(results)
}

pub fn reduce_window(
    inputs: &Tensors,
    initial: &Tensors,
    window: &Window,
    reducer: Reducer,
) -> Result<Vec<Tensor>> {
    if initial.iter().any(|value| !value.shape().is_empty()) {
        return Err(UNDEFINED_TENSOR_BODY.into());
    }
    let source = |place: &[usize], offset: &[usize]| window.source(place, offset);
    reduce_over(
        [inputs, initial],
        [&window.places()?, &window.sizes()],
        (&source, window.pads_only_ends()),
        reducer,
    )
}

/// For each window, the index that `select` prefers; `None` where the window is all padding.
pub fn select_in_windows(
    operand: &Tensor,
    window: &Window,
    select: &mut Body,
) -> Result<Vec<Option<Vec<usize>>>> {
    let (places, sizes) = (window.places()?, window.sizes());
    let scalar = |index: &[usize]| scalar_at(operand, index).map(Arc::new);
    let choose = |place: Vec<usize>| {
        let mut chosen: Option<Vec<usize>> = None;
        for candidate in indices(&sizes).filter_map(|offset| window.source(&place, &offset)) {
            match &chosen {
                Some(best) if holds(&select(vec![scalar(best)?, scalar(&candidate)?])?) => {}
                _ => chosen = Some(candidate),
            }
        }
        Ok(chosen)
    };
    indices(&places).map(choose).collect()
}

/// Combines each element of `source` into `result`, at its index in `targets`.
pub fn scatter_to_selected(
    mut result: Tensor,
    source: &Tensor,
    targets: &[Option<Vec<usize>>],
    scatter: &mut Body,
) -> Result<Tensor> {
    for (index, target) in zip(indices(source.shape()), targets) {
        let Some(target) = target else { continue };
        let arguments = [scalars_at([&result], target)?, scalars_at([source], &index)?].concat();
        set_bytes_at(&mut result, target, scatter(arguments)?[0].as_bytes());
    }
    Ok(result)
}

/// A stable merge sort that ends with some permutation even if `less` is no strict weak order.
fn merge_sort(
    items: &[usize],
    less: &mut dyn FnMut(usize, usize) -> Result<bool>,
) -> Result<Vec<usize>> {
    if items.len() < 2 {
        return Ok(items.to_vec());
    }
    let (left, right) = items.split_at(items.len() / 2);
    let (left, right) = (merge_sort(left, less)?, merge_sort(right, less)?);
    let (mut left, mut right, mut merged) = (&left[..], &right[..], Vec::new());
    while let ([first, ..], [second, ..]) = (left, right) {
        let side = if less(*second, *first)? { &mut right } else { &mut left };
        merged.extend(side.split_off_first());
    }
    Ok([&merged, left, right].concat())
}

pub fn sort(inputs: &Tensors, dimension: usize, comparator: &mut Body) -> Result<Vec<Tensor>> {
    let mut results: Vec<Tensor> = each(inputs).cloned().collect();
    if inputs[0].is_empty() {
        return Ok(results);
    }
    let mut lines = inputs[0].shape().to_vec();
    let unsorted: Vec<_> = (0..std::mem::replace(&mut lines[dimension], 1)).collect();
    for line in indices(&lines) {
        let index = |k: usize| [&line[..dimension], &[k], &line[dimension + 1..]].concat();
        let order = merge_sort(&unsorted, &mut |a, b| {
            let pairs =
                zip(scalars_at(each(inputs), &index(a))?, scalars_at(each(inputs), &index(b))?);
            Ok(holds(&comparator(pairs.flat_map(<[_; 2]>::from).collect())?))
        })?;
        for (result, input) in zip(&mut results, inputs) {
            for (to, &from) in order.iter().enumerate() {
                set_bytes_at(result, &index(to), bytes_at(input, &index(from)));
            }
        }
    }
    Ok(results)
}

/// The `k` largest elements along the last dimension, and where they were.
pub fn top_k(operand: &Tensor, k: usize, index_element: &ElementType) -> Result<Vec<Tensor>> {
    let Some((&size, rows)) = operand.shape().split_last().filter(|(size, _)| k <= **size) else {
        return Err(format!("cannot take {k} elements from each row of a {}", operand.ty()).into());
    };
    let shape = [rows, &[k]].concat();
    // Complex numbers have no `TOTALORDER`, so their zeros tie.
    let key = |value| match value {
        Number::Complex(z) => Number::Complex(z + Complex64::ZERO),
        _ => value,
    };
    let ranking = |row: Vec<usize>| {
        let value = |column: usize| at(operand, &[&row[..], &[column]].concat());
        let mut order: Vec<_> = (0..size).collect();
        order.sort_by(|&a, &b| total_order(key(value(b)), key(value(a))));
        order
    };
    let rankings: Vec<_> = indices(rows).take_while(|_| k > 0).map(ranking).collect();
    let column = |index: &[usize]| rankings[position(rows, index)][index[rows.len()]];
    Ok(vec![
        rearrange(operand, &shape, &|index| [&index[..rows.len()], &[column(index)]].concat())?,
        tabulate(index_element, &shape, &mut |index| Number::Integer(column(index) as i128))?,
    ])
}
