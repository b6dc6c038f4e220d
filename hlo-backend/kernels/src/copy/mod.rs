//! Copies between any two strided layouts: transposes, slices, broadcasts and plain large copies.

#[cfg(target_arch = "x86_64")]
mod shuffle;
#[cfg(target_arch = "x86_64")]
mod staged;
mod tiles;

use std::cmp::Reverse;

use super::Strided;
use super::layout::extent;
use super::memory::SharedBytes;
use super::simd::Mover;
use hlo_cpu::Cpu;

/// The widest element that has a routine of its own.
const MAX_UNIT: usize = 16;

/// A loop of a copy, with its steps in bytes.
#[derive(Clone, Copy, Debug)]
struct Dim {
    size: usize,
    from: isize,
    to: isize,
}

/// A copy, ready to run.
#[derive(Debug)]
pub struct CopyKernel {
    method: Method,
    extents: [usize; 2],
}

#[derive(Debug)]
enum Method {
    Tiles(tiles::Tiles),
    #[cfg(target_arch = "x86_64")]
    Staged(staged::Staged),
    #[cfg(target_arch = "x86_64")]
    Shuffle(shuffle::Shuffle),
}

impl Method {
    /// For elements that do not change. `dims` are merged.
    fn of_width(dims: Vec<Dim>, width: usize, cpu: &Cpu) -> Self {
        #[cfg(target_arch = "x86_64")]
        if cpu.target().features.contains(hlo_cpu::Features::AVX2)
            && dims.iter().all(|dim| dim.size > 0 && dim.from > 0)
            && dims.last().is_some_and(|dim| dim.from != dim.to || dim.size * width < MAX_UNIT)
            && !staged::is_needless(&dims, width)
        {
            let shuffled =
                |windows| shuffle::Shuffle::new(&dims, width, windows, cpu).map(Self::Shuffle);
            let wide =
                (cpu.isa() == hlo_cpu::Isa::Avx512).then_some(shuffle::WIDE).and_then(shuffled);
            let staged = || staged::Staged::new(&dims, width, cpu).map(Self::Staged);
            if let Some(method) = wide.or_else(staged).or_else(|| shuffled(shuffle::NARROW)) {
                return method;
            }
        }
        Self::Tiles(tiles::Tiles::new(dims, Mover::of_width(cpu, width), cpu))
    }
}

impl CopyKernel {
    /// Copies `from`, with elements of `width` bytes, to a row-major array of the same sizes.
    pub fn new(from: &Strided, width: usize, cpu: &Cpu) -> Self {
        let mut dims = merged(dims(from, &Strided::row_major(&from.sizes), [width; 2]));
        // Neighbours that stay together move as one larger element, or as several of a known width.
        let mut bytes = width;
        if let Some(inner) = dims.pop_if(|inner| inner.from == inner.to && inner.size > 0) {
            bytes = bytes.saturating_mul(inner.size);
        }
        let unit = 1 << bytes.trailing_zeros().min(MAX_UNIT.ilog2());
        dims.push(Dim { size: bytes / unit, from: unit as isize, to: unit as isize });
        Self {
            extents: extents(&dims, [unit; 2]),
            method: Method::of_width(merged(dims), unit, cpu),
        }
    }

    /// Copies `from` to `to`, which is dense in some order, converting each element.
    pub(super) fn converting(from: &Strided, to: &Strided, mover: Mover, cpu: &Cpu) -> Self {
        let dims = dims(from, to, mover.widths);
        let mut step = mover.widths[1] as isize;
        for dim in dims.iter().rev().filter(|dim| dim.size > 1 && from.count() > 0) {
            assert_eq!(dim.to, step, "the destination of a copy is not dense");
            step = step.saturating_mul(dim.size as isize);
        }
        let extents = extents(&dims, mover.widths);
        Self { extents, method: Method::Tiles(tiles::Tiles::new(merged(dims), mover, cpu)) }
    }

    /// # Panics
    /// If a slice is too short.
    pub fn run(&self, cpu: &Cpu, from: &[u8], to: &mut [u8]) {
        let (from, to) = (&from[..self.extents[0]], SharedBytes::new(&mut to[..self.extents[1]]));
        // SAFETY: the arrays have just been cut to the extents.
        unsafe {
            match &self.method {
                Method::Tiles(tiles) => tiles.run(cpu, from, to),
                #[cfg(target_arch = "x86_64")]
                Method::Staged(staged) => staged.run(cpu, from, to),
                #[cfg(target_arch = "x86_64")]
                Method::Shuffle(shuffle) => shuffle.run(cpu, from, to),
            }
        }
    }
}

/// The bytes that a copy reaches in its source and in its destination.
fn extents(dims: &[Dim], [from_width, to_width]: [usize; 2]) -> [usize; 2] {
    [
        extent(0, dims.iter().map(|dim| (dim.size, dim.from)), from_width),
        extent(0, dims.iter().map(|dim| (dim.size, dim.to)), to_width),
    ]
}

/// The dimensions in the order of the destination, outermost first.
fn dims(from: &Strided, to: &Strided, [from_width, to_width]: [usize; 2]) -> Vec<Dim> {
    let dim =
        |(dim, &size)| Dim { size, from: from.step(dim, from_width), to: to.step(dim, to_width) };
    let mut dims: Vec<_> = from.sizes.iter().enumerate().map(dim).collect();
    dims.sort_by_key(|dim| Reverse(dim.to));
    dims
}

/// Drops dimensions of size one, and joins those that are adjacent in both arrays.
fn merged(mut dims: Vec<Dim>) -> Vec<Dim> {
    dims.retain(|dim| dim.size != 1);
    dims.dedup_by(|inner, outer| {
        let whole = |step: isize| step.checked_mul(inner.size as isize);
        let adjacent = whole(inner.from) == Some(outer.from) && whole(inner.to) == Some(outer.to);
        if adjacent {
            *outer = Dim { size: outer.size.saturating_mul(inner.size), ..*inner };
        }
        adjacent
    });
    dims
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{CPUS, Random, indices, position};

    fn check(from: &Strided, width: usize) {
        let positions: Vec<_> =
            indices(&from.sizes).iter().map(|index| position(from, index) * width).collect();
        let mut random = Random(3);
        let bytes = positions.iter().max().map_or(0, |last| last + width);
        let source: Vec<u8> = (0..=bytes).map(|_| random.bits() as u8).collect();
        let expected: Vec<u8> =
            positions.iter().flat_map(|&at| &source[1..][at..at + width]).copied().collect();
        for cpu in CPUS.iter().flatten() {
            let mut out = vec![7; expected.len() + 2];
            CopyKernel::new(from, width, cpu).run(cpu, &source[1..], &mut out[1..]);
            assert!(out == [&[7][..], &expected, &[7]].concat(), "{from:?} of width {width}");
        }
    }

    #[test]
    fn any_layout_and_width() {
        let mut random = Random(4);
        for _ in 0..200 {
            let sizes: Vec<_> =
                (0..random.below(4)).map(|_| random.pick(&[0, 1, 2, 3, 3, 8, 17, 17])).collect();
            let mut from = random.layout(&sizes);
            if !sizes.is_empty() && random.below(5) == 0 {
                from.strides[random.below(sizes.len())] = 0;
            }
            check(&from, random.pick(&[1, 2, 3, 4, 4, 8, 16, 24]));
        }
    }

    #[test]
    fn short_axes_and_many_axes() {
        let cases: [(&[usize], &[usize]); 11] = [
            (&[33, 8, 8], &[0, 2, 1]),
            (&[5, 67, 3], &[2, 0, 1]),
            (&[3, 5, 67], &[1, 2, 0]),
            (&[2, 333, 7], &[0, 2, 1]),
            (&[2, 9, 333], &[0, 2, 1]),
            (&[101, 4, 4], &[0, 2, 1]),
            (&[101, 3, 3], &[0, 2, 1]),
            (&[101, 2, 2], &[0, 2, 1]),
            (&[4; 7], &[6, 5, 4, 3, 2, 1, 0]),
            (&[3, 5, 7, 2, 5, 6], &[4, 2, 5, 0, 3, 1]),
            (&[128, 289], &[1, 0]),
        ];
        for (sizes, order) in cases {
            for width in [1, 2, 4, 8, 16] {
                check(&Strided::row_major(sizes).permuted(order), width);
                check(
                    &Strided::row_major(&Vec::from_iter(order.iter().map(|&it| sizes[it])))
                        .permuted(order),
                    width,
                );
            }
        }
    }

    #[test]
    fn several_tiles_and_threads() {
        for width in [1, 2, 4, 8] {
            check(&Strided::row_major(&[2, 131, 150]).permuted(&[0, 2, 1]), width);
            check(&Strided::row_major(&[70_001]), width);
        }
    }
}
