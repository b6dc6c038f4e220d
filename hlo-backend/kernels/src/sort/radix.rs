//! Sorts words by as few of their leading bytes as nearly tell them apart, and mends the rest.

use std::mem;

use hlo_cpu::Cpu;

use super::passes::Buffers;
use super::word::{Word, in_vectors};

/// Below this length, clearing and summing the counts costs more than comparing.
const MIN_LENGTH: usize = 40;
const MAX_DIGITS: usize = 4;
/// Another digit is taken while more words than this are expected to share all those so far.
const MAX_CROWD: f64 = 0.5;

/// The least and the greatest of some words, and whether they are in order.
pub(super) fn survey<W: Word>(cpu: &Cpu, words: &[W]) -> (W, W, bool) {
    in_vectors(
        cpu,
        #[inline(always)]
        || {
            let (mut least, mut most, mut descents) = (words[0], words[0], W::of(0));
            for (&before, &word) in words.iter().zip(&words[1..]) {
                (least, most) = (least.min(word), most.max(word));
                descents = descents | (before ^ before.min(word));
            }
            (least, most, descents == W::of(0))
        },
    )
}

/// How many bits the distances from `least` up to `most` have.
pub(super) fn bits_between<W: Word>(least: W, most: W) -> u32 {
    u64::BITS - u64::leading_zeros((most - least).into())
}

/// `spare` is at least as long as `words`.
pub(super) fn sort<W: Word>(cpu: &Cpu, words: &mut [W], spare: &mut [W]) {
    if words.len() < MIN_LENGTH {
        return words.sort_unstable();
    }
    let (least, most, false) = survey(cpu, words) else { return };
    let digit = |word: W, shift: u32| usize::from(Into::<u64>::into((word - least) >> shift) as u8);
    let (mut digits, mut used) = ([(0, [0_u32; 256]); MAX_DIGITS], 0);
    let (mut shift, mut crowd) = (bits_between(least, most), words.len() as f64);
    while shift > 0 && crowd > MAX_CROWD && used < MAX_DIGITS {
        shift = shift.saturating_sub(8);
        let counts = &mut digits[used].1;
        words.iter().for_each(|&word| counts[digit(word, shift)] += 1);
        let (_, fullest) = counts.iter_mut().fold((0, 0), |(start, fullest), count| {
            let count = mem::replace(count, start);
            (start + count, count.max(fullest))
        });
        // Such a digit lies between a key and a position, whose ties are in order already.
        if fullest as usize == words.len() {
            break;
        }
        crowd *= f64::from(fullest) / words.len() as f64;
        (digits[used].0, used) = (shift, used + 1);
    }
    let mut buffers = Buffers::new(words, spare);
    for &mut (shift, ref mut starts) in digits[..used].iter_mut().rev() {
        buffers.pass(|from, to| {
            for &word in from {
                let start = &mut starts[digit(word, shift)];
                to[*start as usize] = word;
                *start += 1;
            }
        });
    }
    buffers.finish();

    // What is still out of order is within a run of words with the same digits.
    let mut done = if shift == 0 { words.len() } else { 0 };
    while let Some(offset) = words[done..].windows(2).position(|pair| pair[0] > pair[1]) {
        let (at, prefix) = (done + offset, |word: W| (word - least) >> shift);
        let is_in_run = |word: &&W| prefix(**word) == prefix(words[at]);
        let start = at - words[done..at].iter().rev().take_while(is_in_run).count();
        done = at + words[at..].iter().take_while(is_in_run).count();
        match &mut words[start..done] {
            [first, second] => mem::swap(first, second),
            run => sort(cpu, run, spare),
        }
    }
}
