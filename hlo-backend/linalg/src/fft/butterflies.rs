//! The transform of one line in each lane of a vector, in place and by decimation in frequency.
//!
//! Real and imaginary parts have vectors of their own, so that nothing moves between lanes.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use crate::simd::{Real, Vector};

/// A step costs as much for each point as its radix is large. Beyond this, Rader's method wins.
const MAX_RADIX: usize = 127;
/// So many points stay in the L1 cache while they go through all their remaining steps.
const BLOCK_POINTS: usize = 256;

/// The real and imaginary parts of one element of each line.
pub type Point<V> = [V; 2];

/// Splits each block of `len` points into `radix` blocks.
struct Step<R> {
    radix: usize,
    len: usize,
    /// For each butterfly but the first, the factors of its results but the first.
    twiddles: Vec<[R; 2]>,
    /// For an odd radix, the roots of unity that each pair of results takes of each pair of points.
    roots: Vec<[R; 2]>,
}

/// The forward transform of one length.
pub struct Butterflies<R> {
    pub len: usize,
    steps: Vec<Step<R>>,
}

/// `exp(-2πi k / n)`, which is exact on the axes.
pub fn root<R: Real>(k: usize, n: usize) -> [R; 2] {
    let quarters = (4 * k + n / 2) / n;
    let (sin, cos) = (FRAC_PI_2 * ((4 * k) as f64 - (quarters * n) as f64) / n as f64).sin_cos();
    [[cos, -sin], [-sin, -cos], [-cos, sin], [sin, cos]][quarters % 4].map(R::nearest)
}

/// `None` if `len` has too large a prime factor.
fn radices(len: usize) -> Option<Vec<usize>> {
    let twos = len.trailing_zeros() as usize;
    let (mut radices, mut rest) = (Vec::new(), len >> twos);
    let fours = [0, 2, 1][twos % 3];
    match twos.checked_sub(2 * fours) {
        Some(others) => radices.extend([vec![4; fours], vec![8; others / 3]].concat()),
        None => radices.push(2),
    }
    for prime in (3..=MAX_RADIX).step_by(2) {
        while rest.is_multiple_of(prime) {
            radices.push(prime);
            rest /= prime;
        }
    }
    (rest == 1).then_some(radices)
}

impl<R: Real> Butterflies<R> {
    /// `None` if `len` has too large a prime factor.
    pub fn new(len: usize) -> Option<Self> {
        let mut rest = len;
        let steps = radices(len)?.into_iter().map(|radix| {
            let (len, half) = (rest, if radix % 2 == 1 { radix / 2 } else { 0 });
            rest /= radix;
            let twiddles = (1..rest).flat_map(|j| (1..radix).map(move |k| root(j * k, len)));
            let roots = (1..=half).flat_map(|k| (1..=half).map(move |j| root(j * k, radix)));
            Step { radix, len, twiddles: twiddles.collect(), roots: roots.collect() }
        });
        Some(Self { len, steps: steps.collect() })
    }

    /// Where a frequency lies after the transform.
    pub fn position(&self, mut frequency: usize) -> usize {
        let mut position = 0;
        for step in &self.steps {
            position += frequency % step.radix * (step.len / step.radix);
            frequency /= step.radix;
        }
        position
    }

    /// How many points a run needs after those that it transforms.
    pub fn spare_points(&self) -> usize {
        self.steps.iter().map(|step| step.radix).max().unwrap_or(0)
    }

    #[inline(always)]
    pub fn run<V: Vector<Lane = R>>(&self, points: &mut [Point<V>]) {
        let (points, spare) = points.split_at_mut(self.len);
        let (long, short) =
            self.steps.split_at(self.steps.partition_point(|step| step.len > BLOCK_POINTS));
        for steps in [long, short] {
            let Some(first) = steps.first() else { continue };
            for block in points.chunks_exact_mut(first.len) {
                for step in steps {
                    match step.radix {
                        2 => step.even::<V, 2>(block),
                        4 => step.even::<V, 4>(block),
                        8 => step.even::<V, 8>(block),
                        3 => step.odd(block, &mut [[V::zeroed(); 2]; 2]),
                        5 => step.odd(block, &mut [[V::zeroed(); 2]; 4]),
                        7 => step.odd(block, &mut [[V::zeroed(); 2]; 6]),
                        radix => step.odd(block, &mut spare[..radix - 1]),
                    }
                }
            }
        }
    }
}

impl<R: Real> Step<R> {
    #[inline(always)]
    fn even<V: Vector<Lane = R>, const RADIX: usize>(&self, points: &mut [Point<V>]) {
        let (gap, mut start) = (self.len / RADIX, 0);
        while let Some(block) = points.get_mut(start..start + self.len) {
            start += self.len;
            for j in 0..gap {
                let mut x = [[V::zeroed(); 2]; 8];
                for k in 0..RADIX {
                    x[k] = block[j + k * gap];
                }
                match RADIX {
                    2 => [x[0], x[1]] = two(x[0], x[1]),
                    4 => [x[0], x[1], x[2], x[3]] = four([x[0], x[1], x[2], x[3]]),
                    _ => x = eight(x),
                }
                if j > 0 {
                    let twiddles = &self.twiddles[(j - 1) * (RADIX - 1)..][..RADIX - 1];
                    for k in 1..RADIX {
                        x[k] = times(x[k], twiddles[k - 1]);
                    }
                }
                for k in 0..RADIX {
                    block[j + k * gap] = x[k];
                }
            }
        }
    }

    /// `pairs` is one shorter than the radix. It takes the sums and differences of opposite points,
    /// which halve the products.
    #[inline(always)]
    fn odd<V: Vector<Lane = R>>(&self, points: &mut [Point<V>], pairs: &mut [Point<V>]) {
        let (radix, half) = (pairs.len() + 1, pairs.len() / 2);
        let (gap, roots, mut start) = (self.len / radix, &self.roots[..half * half], 0);
        let pairs = &mut pairs.as_chunks_mut::<2>().0[..half];
        while let Some(block) = points.get_mut(start..start + self.len) {
            start += self.len;
            for j in 0..gap {
                let (first, mut total) = (block[j], block[j]);
                for (k, pair) in pairs.iter_mut().enumerate() {
                    *pair = two(block[j + (k + 1) * gap], block[j + (radix - 1 - k) * gap]);
                    total = two(total, pair[0])[0];
                }
                block[j] = total;
                for k in 0..half {
                    let (mut even, mut odd) = (first, [V::zeroed(); 2]);
                    for (&[sum, difference], &[cos, sin]) in
                        pairs.iter().zip(&roots[k * half..][..half])
                    {
                        for part in 0..2 {
                            even[part] = even[part].add_product(sum[part], V::splat(cos));
                            odd[part] = odd[part].add_product(difference[part], V::splat(sin));
                        }
                    }
                    let [mut high, mut low] = two_turned(even, odd);
                    if j > 0 {
                        let twiddles = &self.twiddles[(j - 1) * (radix - 1)..][..radix - 1];
                        (low, high) =
                            (times(low, twiddles[k]), times(high, twiddles[radix - 2 - k]));
                    }
                    (block[j + (k + 1) * gap], block[j + (radix - 1 - k) * gap]) = (low, high);
                }
            }
        }
    }
}

#[inline(always)]
pub fn times<V: Vector>([re, im]: Point<V>, [cos, sin]: [V::Lane; 2]) -> Point<V> {
    let (cos, sin) = (V::splat(cos), V::splat(sin));
    [(re * cos).sub_product(im, sin), (im * cos).add_product(re, sin)]
}

/// `a + b` and `a - b`.
#[inline(always)]
fn two<V: Vector>(a: Point<V>, b: Point<V>) -> [Point<V>; 2] {
    [[a[0] + b[0], a[1] + b[1]], [a[0] - b[0], a[1] - b[1]]]
}

/// `a - ib` and `a + ib`.
#[inline(always)]
fn two_turned<V: Vector>(a: Point<V>, b: Point<V>) -> [Point<V>; 2] {
    [[a[0] + b[1], a[1] - b[0]], [a[0] - b[1], a[1] + b[0]]]
}

#[inline(always)]
fn four<V: Vector>(x: [Point<V>; 4]) -> [Point<V>; 4] {
    let ([a, b], [c, d]) = (two(x[0], x[2]), two(x[1], x[3]));
    let ([y0, y2], [y1, y3]) = (two(a, c), two_turned(b, d));
    [y0, y1, y2, y3]
}

#[inline(always)]
fn eight<V: Vector>(x: [Point<V>; 8]) -> [Point<V>; 8] {
    let (even, odd) = (four([x[0], x[2], x[4], x[6]]), four([x[1], x[3], x[5], x[7]]));
    let ([y0, y4], [y2, y6]) = (two(even[0], odd[0]), two_turned(even[2], odd[2]));
    let [y1, y5] = two(even[1], turned_an_eighth(odd[1]));
    let [y3, y7] = two_turned(even[3], turned_an_eighth(odd[3]));
    [y0, y1, y2, y3, y4, y5, y6, y7]
}

#[inline(always)]
fn turned_an_eighth<V: Vector>([re, im]: Point<V>) -> Point<V> {
    [(re + im) * V::of(FRAC_1_SQRT_2), (im - re) * V::of(FRAC_1_SQRT_2)]
}
