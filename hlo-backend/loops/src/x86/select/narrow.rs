//! Operations on [`Narrow`] lanes. A boolean is a lane of all ones or all zeros.

use super::mask::predicate;
use super::{Selector, Shape};
use crate::ir::{Access, Binary, Comparison, Lanewise, Memory, Op, Store, Type, Unary, Value};
use crate::machine::{Address, Emitter, Kind, MAX_PARTS, Narrow, Reg};
use crate::x86::instruction::Inst;
use crate::x86::opcodes::*;

/// The word that has the low bits of `bits` in each lane.
pub(super) fn repeated(narrow: Narrow, bits: u64) -> u64 {
    let ones = (1 << narrow.bits()) - 1;
    (bits & ones) * (Type::I32.ones() / ones)
}

impl Selector<'_> {
    /// A whole vector, as words of 32 bits.
    pub(super) fn words(&self) -> Shape {
        Shape { ty: Type::I32, lanes: self.emitter.vector_bytes() / 4 }
    }

    pub(super) fn define_narrow(&mut self, narrow: Narrow, value: Value) {
        if let Op::Splat(uniform) = self.program[value].op {
            self.values[value.index()] = [self.splat_narrow(narrow, uniform); MAX_PARTS];
            return;
        }
        for part in 0..self.group.parts {
            self.values[value.index()][part] = self.compute_narrow(narrow, value, part);
        }
    }

    fn splat_narrow(&mut self, narrow: Narrow, uniform: Value) -> Reg {
        let words = self.words();
        let one = if self.program[uniform].ty == Type::Bool { u64::MAX } else { 1 };
        if let Some(bits) = self.program.constant(uniform) {
            return self.constant(words, repeated(narrow, bits.wrapping_mul(one)));
        }
        let scalar = self.uniform(uniform);
        let low = self.general_with(Binary::And, Type::I32, scalar, (1 << narrow.bits()) - 1);
        let word = self.general_with(Binary::Mul, Type::I32, low, repeated(narrow, one));
        self.broadcast(words, word)
    }

    fn compute_narrow(&mut self, narrow: Narrow, value: Value, part: usize) -> Reg {
        let (program, words) = (self.program, self.words());
        if let Some(source) = narrow.sign_extended(program, value) {
            return self.varying(source, part);
        }
        let reg = |value| self.varying(value, part);
        match program[value].op {
            Op::Load(access) => self.load_narrow(narrow, &access, part),
            Op::Cast(_, a) => reg(a),
            Op::Unary(Unary::Popcount, a) => self.popcount_bytes(words, reg(a)),
            Op::Unary(_, a) => {
                let (a, zero) = (reg(a), self.constant(words, 0));
                self.narrow_binary(narrow, Binary::Sub, words, zero, a)
            }
            Op::Binary(op @ (Binary::Shl | Binary::ShrU), a, amount) => {
                let amount = program.constant(amount).expect("the amounts are constant");
                self.shift_narrow(narrow, op, reg(a), amount.min(narrow.bits()))
            }
            Op::Binary(op, a, b) => self.narrow_binary(narrow, op, words, reg(a), reg(b)),
            Op::Compare(op, a, b) => self.compare_narrow(narrow, op, reg(a), reg(b)),
            Op::Select(mask, a, b) => {
                let [mask, a, b] = [mask, a, b].map(reg);
                let difference = self.basic(Binary::Xor, words, a, b);
                let change = self.basic(Binary::And, words, difference, mask);
                self.basic(Binary::Xor, words, change, b)
            }
            op => unreachable!("{op:?} keeps a loop from having narrow lanes"),
        }
    }

    pub(super) fn narrow_binary(
        &mut self,
        narrow: Narrow,
        op: Binary,
        words: Shape,
        a: Reg,
        b: Reg,
    ) -> Reg {
        use Binary::*;
        let by_size = match op {
            Add => [VPADDB, VPADDW],
            Sub => [VPSUBB, VPSUBW],
            Min if narrow.is_signed => [VPMINSB, VPMINSW],
            Max if narrow.is_signed => [VPMAXSB, VPMAXSW],
            Min | MinU => [VPMINUB, VPMINUW],
            Max | MaxU => [VPMAXUB, VPMAXUW],
            Mul if narrow.bytes == 1 => return self.multiply_bytes(words, a, b),
            Mul => [VPMULLW; 2],
            And if self.known(b) == Some(u64::MAX) => return a,
            _ => return self.basic(op, words, a, b),
        };
        self.vector(by_size[narrow.bytes - 1], words, a, b)
    }

    /// Multiplies the even and the odd bytes apart, as 16-bit lanes.
    fn multiply_bytes(&mut self, words: Shape, a: Reg, b: Reg) -> Reg {
        let even = self.vector(VPMULLW, words, a, b);
        let even = self.with_constant(Binary::And, words, even, 0x00ff_00ff);
        let odd_a = self.define(words.kind(), Inst::new(VPSRLW, words.width()).rm(a).immediate(8));
        let odd_b = self.with_constant(Binary::And, words, b, 0xff00_ff00);
        let odd = self.vector(VPMULLW, words, odd_a, odd_b);
        self.basic(Binary::Or, words, even, odd)
    }

    fn shift_narrow(&mut self, narrow: Narrow, op: Binary, a: Reg, amount: u64) -> Reg {
        let words = self.words();
        let (opcode, kept) =
            if op == Binary::Shl { (VPSLLW, 0xff << amount) } else { (VPSRLW, 0xff >> amount) };
        let inst = Inst::new(opcode, words.width()).rm(a).immediate(amount as i32);
        let shifted = self.define(words.kind(), inst);
        match narrow.bytes {
            1 => self.with_constant(Binary::And, words, shifted, repeated(narrow, kept)),
            _ => shifted,
        }
    }

    fn compare_narrow(&mut self, narrow: Narrow, op: Comparison, a: Reg, b: Reg) -> Reg {
        use Comparison::*;
        let (words, is_wide) = (self.words(), narrow.bytes == 2);
        let is_signed = narrow.is_signed && matches!(op, Lt | Le);
        if self.has_avx512() {
            // The mask has more bits than its kind says, but it dies before it could be spilled.
            let opcode = if is_signed { VPCMPB } else { VPCMPUB }.wide(is_wide);
            let inst = Inst::new(opcode, words.width()).a(a).rm(b).immediate(predicate(op));
            let mask = self.define(Kind::MASK, inst);
            let lanes = Inst::new(VPMOVM2B.wide(is_wide), words.width()).rm(mask);
            return self.define(words.kind(), lanes);
        }
        // `a <= b` where `a` is the minimum, and `a < b` where `b` is not.
        let (a, b) = match op {
            Eq | Ne => (a, b),
            _ => {
                let least = if is_signed { Binary::Min } else { Binary::MinU };
                let least = self.narrow_binary(narrow, least, words, a, b);
                (least, if matches!(op, Le | LeU) { a } else { b })
            }
        };
        let equal = self.vector(if is_wide { VPCMPEQW } else { VPCMPEQB }, words, a, b);
        match op {
            Eq | Le | LeU => equal,
            _ => self.with_constant(Binary::Xor, words, equal, u64::MAX),
        }
    }

    /// The lowest address of one part of an access.
    fn narrow_address(&mut self, access: &Access, part: usize) -> Address {
        let (pointer, bytes) = (self.pointer(access.pointer), access.memory.bytes() as i32);
        let (step, back) = match access.lanewise {
            Lanewise::Stride(1) => (bytes, 0),
            _ => (-bytes, (self.group.lanes as i32 - 1) * bytes),
        };
        self.strided_address(pointer.plus(access.offset - back), step.into(), part)
    }

    fn load_narrow(&mut self, narrow: Narrow, access: &Access, part: usize) -> Reg {
        let (words, address) = (self.words(), self.narrow_address(access, part));
        let load = match access.memory {
            memory if memory.bytes() == narrow.bytes => Inst::load(words.kind(), address),
            Memory::I8 => Inst::new(VPMOVSXBW, words.width()).rm(address),
            _ => Inst::new(VPMOVZXBW, words.width()).rm(address),
        };
        let mut lanes = self.define(words.kind(), load);
        if access.lanewise != Lanewise::Stride(1) {
            let within_word = if narrow.bytes == 1 { 0x0001_0203 } else { 0x0100_0302 };
            let order =
                self.lane_constant(words, |word| within_word + word as u64 % 4 * 0x0404_0404);
            let turned = self.vector(VPSHUFB, words, lanes, order);
            let reverse = self.permutation(words.width(), turned, |word| !word % words.lanes);
            lanes = self.define(words.kind(), reverse);
        }
        if access.memory != Memory::Bool {
            return lanes;
        }
        let zero = self.constant(words, 0);
        self.compare_narrow(narrow, Comparison::Ne, zero, lanes)
    }

    pub(super) fn store_narrow(
        &mut self,
        narrow: Narrow,
        Store { access, value }: &Store,
        part: usize,
    ) {
        let (mut words, mut value) = (self.words(), self.varying(*value, part));
        if access.memory == Memory::Bool {
            value = self.with_constant(Binary::And, words, value, repeated(narrow, 1));
        }
        if access.memory.bytes() < narrow.bytes {
            // The shuffle works within each 16 bytes.
            let order = self.lane_constant(words, |word| [0x0604_0200, 0x0e0c_0a08][word % 2]);
            let packed = self.vector(VPSHUFB, words, value, order);
            let join = self.permutation(words.width(), packed, |word| word / 2 * 4 + word % 2);
            words.lanes /= 2;
            value = self.define(words.kind(), join);
        }
        let address = self.narrow_address(access, part);
        self.emit(Inst::store(words.kind(), address, value));
    }
}
