//! The depthwise convolution with up to 3 x 3 taps, whose weights stay in registers while the window
//! slides along a line. It adds the taps in the same order as the tiles of [`Lanewise`] do.

use std::ops::Range;

use super::lanewise::Lanewise;
use super::prefetch::prefetch;
use super::vector::Vector;

/// The taps in each row of a window.
pub(super) const TAPS: usize = 3;

/// # Safety
/// As for [`lanewise::multiply`](super::lanewise::multiply), and `job` has small windows.
pub(super) unsafe fn multiply<V: Vector>(job: &Lanewise<'_>, is_strided: bool) {
    // SAFETY: passed on to the caller.
    unsafe {
        V::enable(
            #[inline(always)]
            move || {
                for channel in (0..job.channels).step_by(V::LANES) {
                    // The last vector steps back over the one before.
                    let offset = channel.min(job.channels - V::LANES) * size_of::<V::Lane>();
                    match job.tap_rows.len() {
                        1 => line::<V, 1>(job, offset, is_strided),
                        2 => line::<V, 2>(job, offset, is_strided),
                        _ => line::<V, 3>(job, offset, is_strided),
                    }
                }
            },
        );
    }
}

/// All the pixels, for the vector of channels that is `offset` bytes into each.
#[inline(always)]
unsafe fn line<V: Vector, const ROWS: usize>(job: &Lanewise<'_>, offset: usize, is_strided: bool) {
    let Lanewise { tap_steps: [step, weight_step], pixel_steps: [_, out_step], .. } = *job;
    let (mut out, [next_input, next_output]) = (job.out.wrapping_add(offset), job.prefetch_offsets);
    let rows: [isize; ROWS] = std::array::from_fn(|row| job.tap_rows[row][0]);
    // SAFETY: passed on to the caller; what is clipped is not loaded.
    unsafe {
        let mut weights = [[V::zero(); TAPS]; ROWS];
        for (weights, row) in weights.iter_mut().zip(job.tap_rows) {
            for (tap, weight) in weights.iter_mut().enumerate() {
                *weight = V::load(
                    job.rhs
                        .wrapping_offset(row[1] + tap as isize * weight_step)
                        .wrapping_add(offset),
                );
            }
        }
        let (mut window, mut input) = ([[V::zero(); TAPS]; ROWS], job.lhs.wrapping_add(offset));
        // Moves the window by one input.
        macro_rules! advance {
            () => {
                for (values, &row) in window.iter_mut().zip(&rows) {
                    *values = [values[1], values[2], V::load(input.wrapping_offset(row))];
                }
                prefetch::<2>(input.wrapping_offset(next_input));
                input = input.wrapping_offset(step);
            };
        }
        macro_rules! store {
            ($taps:expr, $shift:expr) => {
                sum(&weights, &window, $taps, $shift).store(out);
                prefetch::<2>(out.wrapping_offset(next_output));
                out = out.wrapping_offset(out_step);
            };
        }

        if job.clips[0] {
            input = input.wrapping_offset(step);
        } else {
            advance!();
        }
        advance!();
        advance!();
        if job.clips[0] {
            store!(1..TAPS, 0);
        } else {
            store!(0..TAPS, 0);
        }
        let whole = job.pixels - 1 - usize::from(job.clips[1]);
        if is_strided {
            for _ in 0..whole {
                advance!();
                advance!();
                store!(0..TAPS, 0);
            }
        } else {
            for _ in 0..whole {
                advance!();
                store!(0..TAPS, 0);
            }
        }
        if job.clips[1] {
            if is_strided {
                advance!();
            }
            store!(0..TAPS - 1, 1);
        }
        let _ = (input, out);
    }
}

/// The sum of these `taps` of each row, for a window that is `shift` inputs short of its place.
#[inline(always)]
unsafe fn sum<V: Vector, const ROWS: usize>(
    weights: &[[V; TAPS]; ROWS],
    window: &[[V; TAPS]; ROWS],
    taps: Range<usize>,
    shift: usize,
) -> V {
    // SAFETY: passed on to the caller.
    let mut sum = unsafe { V::zero() };
    for (weights, values) in weights.iter().zip(window) {
        for tap in taps.clone() {
            sum = weights[tap].mul_add(values[tap + shift], sum);
        }
    }
    sum
}
