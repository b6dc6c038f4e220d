//! Accesses at a constant stride, without the gather and scatter instructions, which are slow on
//! many processors.

use super::cast::packed_kind;
use super::memory::Elements;
use super::shared::Shared;
use super::{Selector, Shape};
use crate::ir::{Access, Binary, Memory, Store, Type};
use crate::machine::{Address, Class, Kind, Reg};
use crate::x86::instruction::Inst;
use crate::x86::opcodes::*;

/// Without shuffles of two vectors, each of an odd number of fields takes a shuffle and a blend for
/// every stored vector. Beyond this many, storing lane by lane is faster.
const MAX_BLENDED_FIELDS: usize = 7;

/// The first `count` lanes of one part of a load whose elements are `stride` apart.
pub(super) struct Strided<'a> {
    pub access: &'a Access,
    pub part: usize,
    pub elements: Elements,
    pub stride: i32,
    pub count: usize,
    /// The first and last elements of each record that the block loads, from this one.
    pub fields: [i32; 2],
}

impl Selector<'_> {
    pub(super) fn load_strided(&mut self, it: &Strided) -> Reg {
        let Strided { elements: Elements { shape, .. }, stride, fields, .. } = *it;
        let (lanes, last) = (shape.lanes as i32, stride * (it.count as i32 - 1));
        let low = fields[0] + last.min(0);
        let span = fields[1] + last.max(0) + 1 - low;
        let most_windows = if fields == [0, 0] { lanes / 2 } else { lanes };
        if span < lanes || span > lanes * most_windows {
            let step = stride * it.elements.memory.bytes() as i32;
            let address = |_: &mut Self, lane: usize| it.elements.address.plus(lane as i32 * step);
            return self.insert_each(&it.elements, it.count, address);
        }
        let record_bytes = stride * it.elements.memory.bytes() as i32;
        if span == stride * lanes && matches!(record_bytes, 2 | 4) {
            return self.unpack_field(it, record_bytes);
        }
        // Whole vectors cover the span; the last one overlaps, so as not to read beyond it.
        let mut starts = Vec::from_iter((0..span).step_by(shape.lanes));
        starts.iter_mut().for_each(|start| *start = (*start).min(span - lanes));
        let mut windows = Vec::from_iter(starts.iter().map(|start| self.window(it, low + start)));
        // Halving whole records takes fewer shuffles for all fields than picking out each does.
        let (mut first, mut stride) = (-low, stride);
        while stride % 2 == 0 && span == it.stride * lanes {
            windows = windows.chunks(2).map(|two| self.half(shape, two, first % 2)).collect();
            (first, stride) = (first / 2, stride / 2);
        }
        if stride == 1 {
            return windows[0];
        }
        let source = |lane: usize| {
            let position = first + lane.min(it.count - 1) as i32 * stride;
            let window = (position / lanes) as usize;
            (windows[window], (position - starts[window]) as usize)
        };
        let sources = Vec::from_iter((0..shape.lanes).map(source));
        self.pick(shape, &sources)
    }

    /// Loads records that fit in a lane each, and takes one field out of them.
    fn unpack_field(&mut self, it: &Strided, record_bytes: i32) -> Reg {
        let (Elements { shape, memory, .. }, bits) =
            (it.elements, 8 * it.elements.memory.bytes() as u64);
        let offset = it.fields[0] * memory.bytes() as i32;
        let whole = if record_bytes == 2 { Memory::U16 } else { Memory::I32 };
        let access = Access { memory: whole, offset: it.access.offset + offset, ..*it.access };
        let load =
            Elements { memory: whole, ..it.elements }.load().rm(it.elements.address.plus(offset));
        let records =
            self.share(Shared::Window(access, it.part), |this| this.define(shape.kind(), load));
        let below = 8 * u64::from(offset.unsigned_abs());
        if memory == Memory::Bool {
            // Only whether it is zero counts.
            return self.with_constant(Binary::And, shape, records, 0xff << below);
        }
        let raised = self.with_constant(Binary::Shl, shape, records, 32 - bits - below);
        let down =
            if matches!(memory, Memory::I8 | Memory::I16) { Binary::Shr } else { Binary::ShrU };
        self.with_constant(down, shape, raised, 32 - bits)
    }

    /// The contiguous elements from `start`.
    fn window(&mut self, it: &Strided, start: i32) -> Reg {
        let offset = start * it.elements.memory.bytes() as i32;
        let name =
            Shared::Window(Access { offset: it.access.offset + offset, ..*it.access }, it.part);
        let load = it.elements.load().rm(it.elements.address.plus(offset));
        self.share(name, |this| this.define(it.elements.shape.kind(), load))
    }

    fn half(&mut self, shape: Shape, two: &[Reg], parity: i32) -> Reg {
        let positions = (parity as usize..2 * shape.lanes).step_by(2);
        let sources = Vec::from_iter(positions.map(|it| (two[it / shape.lanes], it % shape.lanes)));
        self.share(Shared::Half([two[0], two[1]], parity), |this| this.pick(shape, &sources))
    }

    /// Makes one part of `stores`, which are all the fields of their records in order.
    pub(super) fn store_records(&mut self, stores: &[&Store], part: usize) {
        let odd_fields = stores.len() >> stores.len().trailing_zeros();
        let repays = self.has_avx512() || odd_fields <= MAX_BLENDED_FIELDS;
        let Some(count) = self.group.active_lanes(part).filter(|_| repays) else {
            return stores.iter().for_each(|store| self.store_varying(store, part));
        };
        let first = self.elements(&stores[0].access, part);
        let fields = Vec::from_iter(stores.iter().map(|it| self.stored(&first, it.value, part)));
        let (lanes, total) = (first.shape.lanes, count * stores.len());
        for (start, vector) in (0..total).step_by(lanes).zip(self.interleave(first.shape, &fields))
        {
            let address = first.address.plus((start * first.memory.bytes()) as i32);
            let active = (total - start < lanes).then(|| self.leading_lanes(total - start));
            self.store_elements(&Elements { address, indices: None, active, ..first }, vector);
        }
    }

    /// The vectors that hold the first lane of each of `fields`, then the second, and so on.
    fn interleave(&mut self, shape: Shape, fields: &[Reg]) -> Vec<Reg> {
        if fields.len() > 2 && fields.len().is_multiple_of(2) {
            let [even, odd] = [0, 1].map(|parity| {
                self.interleave(shape, &Vec::from_iter(fields[parity..].iter().step_by(2).copied()))
            });
            let pairs = even.into_iter().zip(odd);
            return pairs.flat_map(|(even, odd)| self.interleave(shape, &[even, odd])).collect();
        }
        let sources = (0..shape.lanes).flat_map(|lane| fields.iter().map(move |&it| (it, lane)));
        Vec::from_iter(sources).chunks(shape.lanes).map(|it| self.pick(shape, it)).collect()
    }

    /// The vector whose lanes are those that `sources` name, each by a register and a lane of that.
    fn pick(&mut self, shape: Shape, sources: &[(Reg, usize)]) -> Reg {
        let mut registers = Vec::new();
        for &(reg, _) in sources {
            if !registers.contains(&reg) {
                registers.push(reg);
            }
        }
        // Shuffles move words of 32 bits.
        let words = Shape { ty: Type::I32, lanes: usize::from(shape.width()) / 4 };
        let each = words.lanes / shape.lanes;
        let lane = |word: usize| sources[word / each % shape.lanes];
        let (reg, source) = (|word| lane(word).0, |word| lane(word).1 * each + word % each);
        let (first, rest) = match registers[..] {
            [a, b, ..] if self.has_avx512() => {
                let index =
                    |word| (source(word) + usize::from(reg(word) == b) * words.lanes) as u64;
                let order = self.lane_constant(words, index);
                (Inst::new(VPERMT2D, shape.width()).tied(a).a(order).rm(b), &registers[2..])
            }
            _ => (self.shuffle(words, registers[0], source), &registers[1..]),
        };
        let mut result = self.define(shape.kind(), first);
        for &next in rest {
            let shuffle = self.shuffle(words, next, source);
            let chosen: u64 = (0..words.lanes).map(|it| u64::from(reg(it) == next) << it).sum();
            let inst = if self.has_avx512() {
                shuffle.tied(result).mask(self.pooled(Kind::MASK, [chosen; 8]))
            } else {
                let shuffled = self.define(shape.kind(), shuffle);
                Inst::new(VPBLENDD, shape.width()).a(result).rm(shuffled).immediate(chosen as i32)
            };
            result = self.define(shape.kind(), inst);
        }
        result
    }

    /// The instruction that gives each word the word of `a` that `source` names.
    fn shuffle(&mut self, words: Shape, a: Reg, source: impl Fn(usize) -> usize) -> Inst {
        match words.width() {
            16 => Inst::scalar(VPSHUFD)
                .rm(a)
                .immediate((0..4).map(|it| (source(it) << (2 * it)) as i32).sum()),
            width => self.permutation(width, a, source),
        }
    }

    /// Loads the first `count` lanes one by one, each from its `address`.
    pub(super) fn insert_each(
        &mut self,
        elements: &Elements,
        count: usize,
        mut address: impl FnMut(&mut Self, usize) -> Address,
    ) -> Reg {
        let (shape, bytes) = (elements.shape, elements.memory.bytes());
        let op = match bytes {
            1 => VPINSRB,
            2 => VPINSRW,
            _ => VPINSRD.wide(bytes == 8),
        };
        let kind = |bytes| Kind { class: Class::Vector, bytes };
        let (zero, per_piece) = (self.pooled(kind(16), [0; 8]), 16 / bytes);
        let mut pieces = vec![zero; shape.lanes.div_ceil(per_piece)];
        for lane in 0..count {
            let (piece, place) = (&mut pieces[lane / per_piece], lane % per_piece);
            let element = address(self, lane);
            let inst = match place {
                0 if bytes >= 4 => Inst::load(kind(bytes as u8), element),
                _ => Inst::scalar(op).a(*piece).rm(element).immediate(place as i32),
            };
            *piece = self.define(kind(16), inst);
        }
        for (op, width) in [(VINSERTI_128, 32), (VINSERTI_256, 64)] {
            if width <= packed_kind(shape, bytes).bytes {
                let join = |pair: &[Reg]| {
                    self.define(
                        kind(width),
                        Inst::new(op, width).a(pair[0]).rm(pair[1]).immediate(1),
                    )
                };
                pieces = pieces.chunks(2).map(join).collect();
            }
        }
        if bytes < 4 { self.define(shape.kind(), elements.load().rm(pieces[0])) } else { pieces[0] }
    }
}
