//! A convolution as loops over bytes, with its groups made explicit and its input dilation gone.

use std::ops::Range;

use super::{Conv, WindowDim};
use crate::contraction::Axis;
use crate::layout::product;
use crate::{Element, Strided};

/// The dimension that [`grouped`] puts in front of each array.
pub(super) const GROUP: usize = 0;

/// More phases than this come only from a dilation that no kernel here would serve well.
const MAX_PHASES: usize = 4096;

/// Positions up to this far from the input leave room in an `isize` for all that is done with them.
const MAX_REACH: usize = 1 << 32;

/// Why a [`Geometry`] exists: no padding or staging of the arrays changes whether it does.
pub(super) const SUPPORTED: &str = "the convolution is supported";

/// `lhs`, `rhs` and the result, each with the groups split off as a dimension in front.
pub(super) fn grouped(conv: &Conv) -> [Strided; 3] {
    let out = &Strided::row_major(&conv.result_sizes).permuted(&conv.result_dims);
    let groups = conv.feature_groups * conv.batch_groups;
    let split = |array: &Strided, dim: usize| {
        let mut array = array.clone();
        array.sizes[dim] /= groups;
        array.strides.insert(GROUP, array.strides[dim].saturating_mul(array.sizes[dim]));
        array.sizes.insert(GROUP, groups);
        array
    };
    let last = conv.window.len() + 1;
    let lhs_dim = if conv.batch_groups > 1 { 0 } else { last };
    [split(&conv.lhs, lhs_dim), split(&conv.rhs, last), split(out, last)]
}

/// The outputs along one dimension that meet the same taps.
///
/// Dilating the input puts holes in it. Outputs that are a whole number of inputs apart find the
/// holes under the same taps, and form a convolution without any by leaving those taps out.
#[derive(Clone, Copy, Debug)]
pub(super) struct Phase {
    pub first_output: usize,
    pub outputs: usize,
    pub taps: usize,
    /// The offset in `rhs` of the first tap.
    pub first_tap: isize,
    /// The input under the first tap of the first output; negative in the padding.
    pub first_input: isize,
}

/// One spatial dimension.
#[derive(Clone, Debug)]
pub(super) struct Spatial {
    pub inputs: usize,
    pub outputs: usize,
    /// Output `i` is in phase `i % phases.len()`.
    pub phases: Vec<Phase>,
    /// The inputs between neighbouring outputs of a phase, and between its neighbouring taps.
    pub stride: usize,
    pub dilation: usize,
    /// The bytes between inputs, between the taps of a phase, and between outputs.
    pub lhs_step: isize,
    pub tap_step: isize,
    pub out_step: isize,
}

impl Spatial {
    fn new(
        window: &WindowDim,
        [inputs, taps, outputs]: [usize; 3],
        [lhs_step, rhs_step, out_step]: [isize; 3],
    ) -> Option<Self> {
        // Distances that are never stepped may be arbitrarily large.
        let stride = if outputs > 1 { window.stride } else { window.lhs_dilation };
        let dilation = if taps > 1 { window.rhs_dilation } else { window.lhs_dilation };
        let spacing = window.lhs_dilation;
        let reach = product([outputs, stride])
            .max(product([taps, dilation]))
            .max(window.padding_low.unsigned_abs() as usize);
        let (output_period, tap_period) =
            (spacing / gcd(stride, spacing), spacing / gcd(dilation, spacing));
        if reach.max(spacing) > MAX_REACH || output_period.max(tap_period) > MAX_PHASES {
            return None;
        }
        let (rhs_start, rhs_step) = match window.reversed {
            true => (rhs_step.wrapping_mul(taps as isize - 1), -rhs_step),
            false => (0, rhs_step),
        };
        let phase = |first_output: usize| {
            let position = |tap: usize| {
                (first_output * stride + tap * dilation) as isize - window.padding_low as isize
            };
            let tap = (0..taps.min(tap_period)).find(|&tap| position(tap) % spacing as isize == 0);
            Phase {
                first_output,
                outputs: (outputs - first_output).div_ceil(output_period),
                taps: tap.map_or(0, |tap| (taps - tap).div_ceil(tap_period)),
                first_tap: tap
                    .map_or(0, |tap| rhs_start.wrapping_add(rhs_step.wrapping_mul(tap as isize))),
                first_input: tap.map_or(0, |tap| position(tap) / spacing as isize),
            }
        };
        Some(Self {
            inputs,
            outputs,
            phases: (0..output_period.min(outputs)).map(phase).collect(),
            stride: stride * output_period / spacing,
            dilation: dilation * tap_period / spacing,
            lhs_step,
            tap_step: rhs_step.wrapping_mul(tap_period as isize),
            out_step,
        })
    }

    /// The inputs, those of the padding included, that some tap meets.
    pub(super) fn reach(&self) -> Option<Range<isize>> {
        let reach = |phase: &Phase| {
            let length = (phase.outputs - 1) * self.stride + (phase.taps - 1) * self.dilation + 1;
            phase.first_input..phase.first_input + length as isize
        };
        let used = self.phases.iter().filter(|phase| phase.taps > 0);
        used.map(reach).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    }

    /// The taps of output `index` of `phase` that meet the input itself, as a loop with no output
    /// step, and the offsets of the first in `lhs` and `rhs`.
    pub(super) fn inner_taps(&self, phase: &Phase, index: usize) -> (Axis, [isize; 2]) {
        let input = phase.first_input + (index * self.stride) as isize;
        let taps_before = |bound: isize| match (bound - input).max(0) as usize {
            distance if self.dilation == 1 => distance.min(phase.taps),
            distance => distance.div_ceil(self.dilation).min(phase.taps),
        };
        let (first, end) = (taps_before(0) as isize, taps_before(self.inputs as isize));
        let taps = self.taps(end - first as usize);
        let lhs = input.wrapping_mul(self.lhs_step).wrapping_add(first.wrapping_mul(taps.lhs));
        (taps, [lhs, phase.first_tap.wrapping_add(first.wrapping_mul(taps.rhs))])
    }

    /// A loop over `size` taps of a phase.
    pub(super) fn taps(&self, size: usize) -> Axis {
        Axis {
            size,
            lhs: self.lhs_step.wrapping_mul(self.dilation as isize),
            rhs: self.tap_step,
            out: 0,
        }
    }

    /// A loop over the outputs of `phase`.
    pub(super) fn outputs_of(&self, phase: &Phase) -> Axis {
        let out = self.out_step.wrapping_mul(self.phases.len() as isize);
        Axis {
            size: phase.outputs,
            lhs: self.lhs_step.wrapping_mul(self.stride as isize),
            rhs: 0,
            out,
        }
    }
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The loops of a convolution.
#[derive(Clone, Debug)]
pub(super) struct Geometry {
    pub group: Axis,
    pub batch: Axis,
    /// The features of one group.
    pub in_features: Axis,
    pub out_features: Axis,
    pub spatial: Vec<Spatial>,
    /// The bytes that `lhs`, `rhs` and the result must have.
    pub extents: [usize; 3],
}

impl Geometry {
    /// Takes arrays from [`grouped`], and their types.
    pub(super) fn new(
        window: &[WindowDim],
        arrays: &[Strided; 3],
        types: [Element; 3],
    ) -> Option<Self> {
        let widths = types.map(Element::bytes);
        let step = |array: usize, dim: usize| arrays[array].step(dim, widths[array]);
        let (last, [lhs, rhs, out]) = (window.len() + 2, arrays);
        let spatial = |(dim, window)| {
            let sizes = [lhs.sizes[dim + 2], rhs.sizes[dim + 1], out.sizes[dim + 2]];
            Spatial::new(window, sizes, [step(0, dim + 2), step(1, dim + 1), step(2, dim + 2)])
        };
        let spatial: Vec<_> = window.iter().enumerate().map(spatial).collect::<Option<_>>()?;
        let extent = |array: usize| arrays[array].extent(widths[array]);
        assert!(
            lhs.sizes[1] == out.sizes[1]
                && lhs.sizes[last] == rhs.sizes[last - 1]
                && rhs.sizes[last] == out.sizes[last]
        );
        (product(spatial.iter().map(|dim| dim.phases.len())) <= MAX_PHASES).then(|| Self {
            group: Axis {
                size: out.sizes[GROUP],
                lhs: step(0, GROUP),
                rhs: step(1, GROUP),
                out: step(2, GROUP),
            },
            batch: Axis { size: out.sizes[1], lhs: step(0, 1), rhs: 0, out: step(2, 1) },
            in_features: Axis {
                size: lhs.sizes[last],
                lhs: step(0, last),
                rhs: step(1, last - 1),
                out: 0,
            },
            out_features: Axis {
                size: out.sizes[last],
                lhs: 0,
                rhs: step(1, last),
                out: step(2, last),
            },
            spatial,
            extents: [0, 1, 2].map(extent),
        })
    }

    /// The last spatial dimension, and the others.
    pub(super) fn split(&self) -> (&Spatial, &[Spatial]) {
        self.spatial.split_last().expect("a regular convolution has a spatial dimension")
    }

    /// Whether there is a spatial dimension, and no array is empty.
    pub(super) fn is_regular(&self) -> bool {
        !self.spatial.is_empty() && !self.extents.contains(&0)
    }
}
