//! The zeros of padding and dilation that a method leaves out of its sums.
//!
//! They matter only under a weight that is not finite, where the product is NaN. So each run looks
//! at the weights that can meet one, and mends its results in that rare case.

use std::cmp::Reverse;
use std::ops::Range;

use super::WindowDim;
use crate::finite::{all_finite, exponent_mask};
use crate::layout::{Walk, product};
use crate::{Element, Strided};

#[derive(Debug)]
pub(super) struct SkippedZeros {
    window: Vec<WindowDim>,
    inputs: Vec<usize>,
    /// With dimensions `[group, spatial.., input feature, output feature]`.
    rhs: Strided,
    /// With dimensions `[group, batch, spatial.., feature]`.
    out: Strided,
    types: [Element; 2],
    /// Parts of `rhs`, from their first bytes, that hold every weight that meets a zero.
    suspects: Vec<(usize, Walk)>,
}

impl SkippedZeros {
    /// Takes grouped arrays, and the types of `rhs` and `out`. `None` if no weight meets a zero.
    pub(super) fn new(
        window: &[WindowDim],
        [lhs, rhs, out]: [&Strided; 3],
        types: [Element; 2],
    ) -> Option<Self> {
        exponent_mask(types[0]).and(exponent_mask(types[1])).filter(|_| out.count() > 0)?;
        let mut this = Self {
            window: window.to_vec(),
            inputs: lhs.sizes[2..][..window.len()].to_vec(),
            rhs: rhs.clone(),
            out: out.clone(),
            types,
            suspects: Vec::new(),
        };
        let edges =
            (0..window.len()).flat_map(|dim| this.edge_taps(dim).map(|taps| (dim + 1, taps)));
        let slabs: Vec<_> = edges.filter(|(_, taps)| !taps.is_empty()).collect();
        // Beyond a quarter of the taps, one contiguous look at them all is faster than the slabs.
        let is_mostly_edge = slabs.iter().any(|(dim, taps)| 4 * taps.len() > rhs.sizes[*dim]);
        this.suspects = match is_mostly_edge {
            true => vec![this.slab(0, 0..rhs.sizes[0])],
            false => slabs.into_iter().map(|(dim, taps)| this.slab(dim, taps)).collect(),
        };
        (!this.suspects.is_empty()).then_some(this)
    }

    fn meets_zero(&self, dim: usize, output: usize, tap: usize) -> bool {
        let window = self.window[dim];
        let tap = if window.reversed { self.rhs.sizes[dim + 1] - 1 - tap } else { tap };
        let dilated = output as i128 * window.stride as i128
            + tap as i128 * window.rhs_dilation as i128
            - i128::from(window.padding_low);
        let spacing = window.lhs_dilation as i128;
        dilated < 0 || dilated % spacing != 0 || dilated / spacing >= self.inputs[dim] as i128
    }

    /// The first and the last taps along `dim`, as far as they can meet a zero.
    fn edge_taps(&self, dim: usize) -> [Range<usize>; 2] {
        let (taps, last) = (self.rhs.sizes[dim + 1], self.out.sizes[dim + 2] - 1);
        let is_safe = |&tap: &usize| {
            self.window[dim].lhs_dilation == 1
                && !self.meets_zero(dim, 0, tap)
                && !self.meets_zero(dim, last, tap)
        };
        let start = (0..taps).find(is_safe).unwrap_or(taps);
        [0..start, (start..taps).rfind(is_safe).map_or(taps, |tap| tap + 1)..taps]
    }

    /// The weights whose index along `dim` is in `range`, in the order that they have in memory.
    fn slab(&self, dim: usize, range: Range<usize>) -> (usize, Walk) {
        let width = self.types[0].bytes();
        let mut dims: Vec<_> = (0..self.rhs.sizes.len())
            .map(|it| (self.rhs.sizes[it], self.rhs.step(it, width)))
            .collect();
        dims[dim].0 = range.len();
        dims.sort_by_key(|&(_, step)| Reverse(step));
        (product([range.start, self.rhs.strides[dim], width]), Walk::new(dims.into_iter()))
    }

    /// Whether the results need [mending](Self::mend).
    pub(super) fn matter(&self, rhs: &[u8]) -> bool {
        self.suspects.iter().any(|(start, walk)| {
            walk.runs(0..walk.count()).any(|run| {
                let weights = &rhs[start + run.offset as usize..];
                !all_finite(self.types[0], weights, run.length, walk.step() as usize)
            })
        })
    }

    /// Writes NaN to each result in whose window a zero meets a weight that is not finite.
    pub(super) fn mend(&self, rhs: &[u8], out: &mut [u8]) {
        let (rank, [weight, result]) = (self.window.len(), self.types.map(Element::bytes));
        let (taps, pixels) = (&self.rhs.sizes[1..=rank], &self.out.sizes[1..=rank + 1]);
        let (groups, depth, features) =
            (self.rhs.sizes[0], self.rhs.sizes[rank + 1], self.rhs.sizes[rank + 2]);
        let channels = (0..groups).flat_map(|group| (0..features).map(move |it| (group, it)));
        for (group, feature) in channels.filter(|_| depth > 0) {
            let weights = group * self.rhs.strides[0] + feature * self.rhs.strides[rank + 2];
            let results = group * self.out.strides[0] + feature * self.out.strides[rank + 2];
            for tap in 0..product(taps.iter().copied()) {
                let first = weight * (weights + position(taps, &self.rhs.strides[1..], tap));
                let step = weight * self.rhs.strides[rank + 1];
                if all_finite(self.types[0], &rhs[first..], depth, step) {
                    continue;
                }
                for pixel in 0..product(pixels.iter().copied()) {
                    let mut pairs = coordinates(taps, tap).zip(coordinates(pixels, pixel));
                    if pairs.any(|((dim, tap), (_, output))| self.meets_zero(dim, output, tap)) {
                        let at = results + position(pixels, &self.out.strides[1..], pixel);
                        // All bits but the sign make a NaN in every format.
                        let nan = (u64::MAX >> (65 - 8 * result)).to_le_bytes();
                        out[at * result..][..result].copy_from_slice(&nan[..result]);
                    }
                }
            }
        }
    }
}

/// Each dimension, last first, with the coordinate of the row-major `index` along it.
fn coordinates(sizes: &[usize], mut index: usize) -> impl Iterator<Item = (usize, usize)> {
    sizes.iter().enumerate().rev().map(move |(dim, size)| {
        let coordinate = index % size;
        index /= size;
        (dim, coordinate)
    })
}

fn position(sizes: &[usize], strides: &[usize], index: usize) -> usize {
    coordinates(sizes, index).map(|(dim, coordinate)| coordinate * strides[dim]).sum()
}
