//! Loads at a constant stride, without the gather instructions, which are slow on many processors.

use super::cast::packed_kind;
use super::{Selector, Shape};
use crate::ir::Type;
use crate::machine::{Address, Class, Kind, Reg};
use crate::x86::instruction::Inst;
use crate::x86::opcodes::*;

/// The first `count` lanes of `shape`, from elements of `bytes` that are `stride` elements apart.
#[derive(Clone, Copy)]
pub(super) struct Strided {
    pub shape: Shape,
    pub first: Address,
    pub bytes: usize,
    pub stride: i32,
    pub count: usize,
}

impl Strided {
    fn element(&self, position: i32) -> Address {
        self.first.plus(position * self.bytes as i32)
    }
}

impl Selector<'_> {
    /// Gives the elements side by side, narrow ones not yet extended.
    pub(super) fn load_strided(&mut self, it: Strided) -> Reg {
        let (lanes, last) = (it.shape.lanes as i32, it.stride * (it.count as i32 - 1));
        let span = last.abs() + 1;
        if it.bytes < 4 || span < lanes || span > lanes * lanes / 2 {
            return self.insert_each(it);
        }
        // Whole vectors cover the span; the last one overlaps, so as not to read beyond it.
        let starts =
            (0..span).step_by(it.shape.lanes).map(|start| last.min(0) + start.min(span - lanes));
        let mut result = None;
        for start in starts {
            let position = |lane: usize| lane as i32 * it.stride - start;
            let window = self.copy(it.shape.kind(), it.element(start));
            let shuffle =
                self.shuffle(it.shape, window, |lane| position(lane).rem_euclid(lanes) as usize);
            let is_inside = |lane| (0..lanes).contains(&position(lane));
            result = Some(match result {
                None => self.define(it.shape.kind(), shuffle),
                Some(others) => self.merge(it.shape, shuffle, is_inside, others),
            });
        }
        result.expect("at least one window")
    }

    /// The instruction that gives each lane the lane of `a` that `source` names.
    fn shuffle(&mut self, shape: Shape, a: Reg, source: impl Fn(usize) -> usize) -> Inst {
        let words = if shape.is_wide() { 2 } else { 1 };
        let source = |word: usize| source(word / words) * words + word % words;
        match shape.width() {
            16 => Inst::scalar(VPSHUFD)
                .rm(a)
                .immediate((0..4).map(|it| (source(it) << (2 * it)) as i32).sum()),
            width => self.permutation(width, a, source),
        }
    }

    /// The result of `shuffle` in the chosen lanes, and `others` in the rest.
    fn merge(
        &mut self,
        shape: Shape,
        shuffle: Inst,
        is_chosen: impl Fn(usize) -> bool,
        others: Reg,
    ) -> Reg {
        let words = Shape { ty: Type::I32, lanes: usize::from(shape.width()) / 4 };
        let chosen = (0..words.lanes).filter(|word| is_chosen(word * shape.lanes / words.lanes));
        let bits: u64 = chosen.map(|word| 1 << word).sum();
        let inst = match self.has_avx512() {
            true => shuffle.tied(others).mask(self.pooled(Kind::MASK, [bits; 8])),
            false => {
                let shuffled = self.define(shape.kind(), shuffle);
                Inst::new(VPBLENDD, shape.width()).a(others).rm(shuffled).immediate(bits as i32)
            }
        };
        self.define(shape.kind(), inst)
    }

    fn insert_each(&mut self, it: Strided) -> Reg {
        let op = match it.bytes {
            1 => VPINSRB,
            2 => VPINSRW,
            bytes => VPINSRD.wide(bytes == 8),
        };
        let kind = |bytes| Kind { class: Class::Vector, bytes };
        let (zero, per_piece) = (self.pooled(kind(16), [0; 8]), 16 / it.bytes);
        let mut pieces = vec![zero; it.shape.lanes.div_ceil(per_piece)];
        for lane in 0..it.count {
            let (piece, place) = (&mut pieces[lane / per_piece], lane % per_piece);
            let element = it.element(lane as i32 * it.stride);
            *piece = match place {
                0 if it.bytes >= 4 => {
                    self.define(kind(16), Inst::load(kind(it.bytes as u8), element))
                }
                _ => self.define(
                    kind(16),
                    Inst::scalar(op).a(*piece).rm(element).immediate(place as i32),
                ),
            };
        }
        for (op, width) in [(VINSERTI_128, 32), (VINSERTI_256, 64)] {
            if width <= packed_kind(it.shape, it.bytes).bytes {
                let join = |pair: &[Reg]| {
                    self.define(
                        kind(width),
                        Inst::new(op, width).a(pair[0]).rm(pair[1]).immediate(1),
                    )
                };
                pieces = pieces.chunks(2).map(join).collect();
            }
        }
        pieces[0]
    }
}
