//! Sorts short rows side by side, one in each lane of a vector, with Batcher's odd-even merges.

use hlo_cpu::{Cpu, Isa, Target};

use super::word::{Word, in_vectors};

pub(super) const LANES: usize = 16;

/// The pairs of positions that are put in order, one pair after another.
#[derive(Debug)]
pub(super) struct Network(Vec<[u16; 2]>);

impl Network {
    /// `length` fits 16 bits.
    pub(super) fn new(length: usize) -> Self {
        let mut network = Self(Vec::new());
        network.sort_part(0, length.next_power_of_two(), length);
        network
    }

    /// Halves come first, so that most of the work stays within a small part of the rows.
    fn sort_part(&mut self, start: usize, size: usize, length: usize) {
        if size < 2 || start >= length {
            return;
        }
        let (half, end) = (size / 2, length.min(start + size));
        self.sort_part(start, half, length);
        self.sort_part(start + half, half, length);
        // The positions beyond the length count as infinite, and so never move.
        for distance in
            (0..size.ilog2()).rev().map(|power| 1 << power).filter(|_| start + half < length)
        {
            let is_low = |low: &usize| ((low - start) & distance == 0) == (distance == half);
            let lows = (start..end.saturating_sub(distance)).filter(is_low);
            self.0.extend(lows.map(|low| [low as u16, (low + distance) as u16]));
        }
    }

    /// The longest rows for which a network beats sorting them one by one. It does more for each
    /// element the longer they are, and more in narrow vectors.
    pub(super) fn longest(target: &Target, word_bytes: usize) -> usize {
        match (target.isa, word_bytes) {
            (Isa::Avx512, _) => 512,
            (Isa::Avx2, 4) => 256,
            (Isa::Avx2, _) | (_, 4) => 64,
            _ => 16,
        }
    }

    pub(super) fn sort<W: Word>(&self, cpu: &Cpu, words: &mut [[W; LANES]]) {
        // The compiler leaves the minimum of 64-bit words in general registers.
        #[cfg(target_arch = "x86_64")]
        if size_of::<W>() == size_of::<u64>() && cpu.isa() != Isa::Baseline {
            let sort = if cpu.isa() == Isa::Avx512 { x86::sort_avx512 } else { x86::sort_avx2 };
            // SAFETY: a `Cpu` proves that the machine has its instructions.
            return unsafe { sort(self, bytemuck::cast_slice_mut(words)) };
        }
        in_vectors(
            cpu,
            #[inline(always)]
            || self.apply(words, |a: W, b: W| (a.min(b), a.max(b))),
        );
    }

    /// `order` gives the lesser and the greater of each lane.
    #[inline(always)]
    fn apply<T: Copy, const COUNT: usize>(
        &self,
        rows: &mut [[T; COUNT]],
        order: impl Fn(T, T) -> (T, T),
    ) {
        for pair in &self.0 {
            let [low, high] = pair.map(usize::from);
            let (mut lows, mut highs) = (rows[low], rows[high]);
            for (a, b) in lows.iter_mut().zip(&mut highs) {
                (*a, *b) = order(*a, *b);
            }
            (rows[low], rows[high]) = (lows, highs);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use bytemuck::cast_slice_mut;

    use super::{LANES, Network};

    #[target_feature(enable = "avx512f")]
    pub(super) fn sort_avx512(network: &Network, words: &mut [[u64; LANES]]) {
        // SAFETY: a vector is any bits of its size.
        network.apply::<[u64; 8], 2>(cast_slice_mut(words), |a, b| unsafe {
            let [a, b] = transmute::<[[u64; 8]; 2], [__m512i; 2]>([a, b]);
            transmute::<[__m512i; 2], [[u64; 8]; 2]>([
                _mm512_min_epu64(a, b),
                _mm512_max_epu64(a, b),
            ])
            .into()
        });
    }

    #[target_feature(enable = "avx2")]
    pub(super) fn sort_avx2(network: &Network, words: &mut [[u64; LANES]]) {
        // SAFETY: a vector is any bits of its size.
        network.apply::<[u64; 4], 4>(cast_slice_mut(words), |a, b| unsafe {
            let [a, b] = transmute::<[[u64; 4]; 2], [__m256i; 2]>([a, b]);
            let sign = _mm256_set1_epi64x(i64::MIN);
            let is_greater =
                _mm256_cmpgt_epi64(_mm256_xor_si256(a, sign), _mm256_xor_si256(b, sign));
            let change = _mm256_and_si256(_mm256_xor_si256(a, b), is_greater);
            transmute::<[__m256i; 2], [[u64; 4]; 2]>([
                _mm256_xor_si256(a, change),
                _mm256_xor_si256(b, change),
            ])
            .into()
        });
    }
}
