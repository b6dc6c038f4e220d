//! Windows that slide over a padded and dilated tensor.

use std::iter::zip;

use super::movement::Padding;
use crate::host::Result;
use crate::reference::index::{natural, naturals};

/// The optional attributes that describe a window. An absent one changes nothing.
#[derive(Default)]
pub struct WindowAttributes<'a> {
    pub strides: Option<&'a [i64]>,
    /// The low then the high amount for each dimension.
    pub padding: Option<Vec<i64>>,
    pub base_dilations: Option<&'a [i64]>,
    pub window_dilations: Option<&'a [i64]>,
}

struct Axis {
    base_size: usize,
    window_size: usize,
    stride: usize,
    dilation: usize,
    padding: Padding,
}

pub struct Window(Vec<Axis>);

impl Window {
    pub fn new(base: &[usize], sizes: &[usize], attributes: &WindowAttributes) -> Result<Self> {
        let list = |list: Option<&[i64]>| naturals(list.unwrap_or_default());
        let item = |list: &[usize], d: usize| list.get(d).copied().unwrap_or(1).max(1);
        let (strides, dilations) = (list(attributes.strides)?, list(attributes.window_dilations)?);
        let base_dilations = list(attributes.base_dilations)?;
        let amounts = attributes.padding.as_deref().unwrap_or_default();
        let amount = |i: usize| amounts.get(i).copied().unwrap_or(0);
        let axis = |d: usize| Axis {
            base_size: base[d],
            window_size: sizes.get(d).copied().unwrap_or(1),
            stride: item(&strides, d),
            dilation: item(&dilations, d),
            padding: Padding {
                low: amount(2 * d),
                high: amount(2 * d + 1),
                interior: item(&base_dilations, d) - 1,
            },
        };
        Ok(Self((0..base.len()).map(axis).collect()))
    }

    /// The shape of one window.
    pub fn sizes(&self) -> Vec<usize> {
        self.0.iter().map(|axis| axis.window_size).collect()
    }

    /// Whether there is padding, and all of it is after the elements, as in a reversed running sum.
    pub fn pads_only_ends(&self) -> bool {
        self.0.iter().all(|axis| axis.padding.low == 0)
            && self.0.iter().any(|it| it.padding.high > 0)
    }

    /// How many places the window takes along each dimension.
    pub fn places(&self) -> Result<Vec<usize>> {
        let count = |axis: &Axis| {
            let span = ((axis.window_size as i128 - 1) * axis.dilation as i128 + 1).max(0);
            let padded = axis.padding.padded_size(axis.base_size);
            let fits = padded > 0 && padded >= span;
            natural(if fits { (padded - span) / axis.stride as i128 + 1 } else { 0 })
        };
        self.0.iter().map(count).collect()
    }

    /// The index that lies under `offset` of the window at `place`, unless that is padding.
    pub fn source(&self, place: &[usize], offset: &[usize]) -> Option<Vec<usize>> {
        let source = |(axis, (&place, &offset)): (&Axis, (&usize, &usize))| {
            let coordinate =
                place as i128 * axis.stride as i128 + offset as i128 * axis.dilation as i128;
            axis.padding.source(axis.base_size, coordinate)
        };
        zip(&self.0, zip(place, offset)).map(source).collect()
    }
}
