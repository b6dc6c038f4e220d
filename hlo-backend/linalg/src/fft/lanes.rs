//! Transforms many lines at once, one in each lane of a vector.
//!
//! No line meets another, so each keeps its own NaNs and its own rounding errors.

use bytemuck::{cast_slice, cast_slice_mut};
use hlo_cpu::{ALIGNMENT, Cpu};

use super::FftKind;
use super::butterflies::{Butterflies, Point, root, times};
use super::pass::{Axis, Pass, TASK_ELEMENTS, Tasks};
use super::strips::{Arrays, Strip};
use crate::simd::{Level, MAX_LANES, Real, Vector, with_vectors};

/// The points of longer lines would not stay in the L2 cache.
const MAX_POINTS: usize = 4096;

pub struct InLanes<R> {
    axis: Axis,
    level: Level,
    /// A real signal of even length is taken for a complex one of half that length.
    butterflies: Butterflies<R>,
    /// What then tells the spectra of its even and odd elements apart.
    twiddles: Vec<[R; 2]>,
    /// For each real number of a line of the result, the vector in which it ends up.
    order: Vec<u32>,
    strips: usize,
    tasks: Tasks,
}

impl<R: Real> InLanes<R> {
    /// `None` if the lines are too few or too long, or their length has a large prime factor.
    pub fn new(axis: Axis, cpu: &Cpu) -> Option<Self> {
        let (level, n) = (Level::of(cpu), axis.len);
        let lanes = level.vector_bytes() / size_of::<R>();
        let is_halved = axis.kind.is_real() && n.is_multiple_of(2);
        let len = if is_halved { n / 2 } else { n };
        let (side_by_side, strips) = match axis.after {
            1 => (axis.before, axis.before.div_ceil(lanes)),
            after => (2 * after, axis.before * after.div_ceil(lanes)),
        };
        if len > MAX_POINTS || side_by_side < lanes {
            return None;
        }
        let butterflies = Butterflies::new(len)?;
        // The inverse transform is the forward one with its results in reverse order.
        let source = |k: usize| match axis.kind {
            FftKind::Inverse | FftKind::ToReal => butterflies.position((len - k) % len),
            _ if k == len => len,
            _ => butterflies.position(k),
        };
        let order = (0..axis.parts()[1]).map(|at| match axis.kind {
            FftKind::ToReal if !is_halved => 2 * source(at) as u32,
            _ => (2 * source(at / 2) + at % 2) as u32,
        });
        let twiddles = (0..=len / 2).filter(|_| is_halved).map(|k| root(k, n)).collect();
        let points = len + 1 + butterflies.spare_points().max(MAX_LANES / 2);
        let count = (strips * lanes * len / TASK_ELEMENTS).clamp(1, strips);
        let tasks =
            Tasks::new(cpu, count, (2 * points * level.vector_bytes()).next_multiple_of(ALIGNMENT));
        Some(Self { axis, level, order: order.collect(), butterflies, twiddles, strips, tasks })
    }

    /// Turns the first `len + 1` frequencies of a real signal into the spectrum that is transformed.
    #[inline(always)]
    fn fold<V: Vector<Lane = R>>(&self, points: &mut [Point<V>]) {
        let len = self.butterflies.len;
        // These frequencies are their own mirror images, so a real signal has no imaginary parts there.
        if self.twiddles.is_empty() {
            points[0][1] = V::zeroed();
            for k in 1..=len / 2 {
                points[len - k] = [points[k][0], V::zeroed() - points[k][1]];
            }
            return;
        }
        let (first, last) = (points[0][0], points[len][0]);
        points[0] = [first + last, first - last];
        for (k, &[cos, sin]) in self.twiddles.iter().enumerate().skip(1) {
            [points[k], points[len - k]] = mirror(points[k], points[len - k], [sin, cos]);
        }
    }

    /// Turns the spectrum of the halved signal into that of the real one, where its frequencies lie.
    #[inline(always)]
    fn unfold<V: Vector<Lane = R>>(&self, points: &mut [Point<V>]) {
        let (len, [re, im], half) = (self.butterflies.len, points[0], V::of(0.5));
        (points[0], points[len]) = ([re + im, V::zeroed()], [re - im, V::zeroed()]);
        for (k, &[cos, sin]) in self.twiddles.iter().enumerate().skip(1) {
            let (low, high) =
                (self.order[2 * k] as usize / 2, self.order[2 * (len - k)] as usize / 2);
            let [a, b] = mirror(points[low], points[high], [sin, -cos]);
            (points[low], points[high]) = ([a[0] * half, a[1] * half], [b[0] * half, b[1] * half]);
        }
    }
}

/// With `s = a + conj(b)` and `d = (a - conj(b)) * factor`, gives `s + d` and `conj(s - d)`.
#[inline(always)]
fn mirror<V: Vector>(a: Point<V>, b: Point<V>, factor: [V::Lane; 2]) -> [Point<V>; 2] {
    let (s, d) = ([a[0] + b[0], a[1] - b[1]], times([a[0] - b[0], a[1] + b[1]], factor));
    [[s[0] + d[0], s[1] + d[1]], [s[0] - d[0], d[1] - s[1]]]
}

#[inline(always)]
fn transform<V: Vector>(
    pass: &InLanes<V::Lane>,
    strips: &mut dyn Iterator<Item = Strip<'_, V::Lane>>,
    work: &mut [u8],
) {
    let vectors: &mut [V] = cast_slice_mut(work);
    let (Axis { kind, len, scale, .. }, is_halved) = (pass.axis, !pass.twiddles.is_empty());
    for mut strip in strips {
        strip.read(vectors);
        if kind == FftKind::OfReal && !is_halved {
            for k in (0..len).rev() {
                (vectors[2 * k], vectors[2 * k + 1]) = (vectors[k], V::zeroed());
            }
        }
        let points = vectors.as_chunks_mut().0;
        if kind == FftKind::ToReal {
            pass.fold(points);
        }
        pass.butterflies.run(points);
        if kind == FftKind::OfReal && is_halved {
            pass.unfold(points);
        }
        strip.write(vectors, &pass.order, V::of(scale));
    }
}

impl<R: Real> Pass for InLanes<R> {
    fn scratch_bytes(&self) -> usize {
        self.tasks.scratch_bytes()
    }

    fn run(&self, cpu: &Cpu, input: Option<&[u8]>, output: &mut [u8], scratch: &mut [u8]) {
        let lanes = self.level.vector_bytes() / size_of::<R>();
        let arrays =
            Arrays::<R>::new(self.axis, lanes, input.map(cast_slice), cast_slice_mut(output));
        arrays.share(cpu, self.tasks, self.strips, scratch, &|strips, work| {
            with_vectors!(self.level, R, transform(self, strips, work));
        });
    }
}
