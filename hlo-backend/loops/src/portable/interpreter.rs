//! Walks a program's statements, a tile of lanes at a time.

use super::kernels::{Instruction, get_lane, set_lane};
use super::memory::{Addresses, Buffers, Spread};
use super::registers::{CHUNK, Place, Registers};
use super::{Portable, TILE};
use crate::ir::{
    Access, Block, If, Lanes, Lanewise, Loop, Merge, Op, Program, Reduction, Repeat, Statement,
    Store, Type, Value,
};
use crate::scalar::{Function, Kind};
use crate::tile::lane_bytes;
use crate::{Callee, Fault};

/// The state of one run.
pub(super) struct Interpreter<'a> {
    pub code: &'a Portable,
    pub program: &'a Program,
    pub buffers: Buffers<'a>,
    pub arguments: &'a [i64],
    pub callee: &'a mut Callee<'a>,
    pub registers: Registers<'a>,
    /// The number of the current tile's first lane, and how many it has.
    pub first_lane: i64,
    pub lanes: usize,
    /// Whether a poll has ended the run, which is no fault.
    pub has_left: bool,
}

impl Interpreter<'_> {
    pub(super) fn run(&mut self, block: &Block) -> Result<(), Fault> {
        let (instructions, registers) = (&self.code.instructions[..], self.registers);
        for statement in block {
            match statement {
                Statement::Define(value) => match &instructions[value.index()] {
                    Some(instruction) => instruction.run(registers, self.lanes),
                    None => self.fetch(*value)?,
                },
                Statement::Store(it) => self.store(it)?,
                Statement::Loop(it) => self.sequential_loop(it)?,
                Statement::If(it) => self.conditional(it)?,
                Statement::Lanes(it) => self.lane_loop(it)?,
                Statement::Call(number) => self.buffers.call(*number as usize, self.callee)?,
                Statement::Poll(flag) if self.buffers.is_set(*flag)? => {
                    self.has_left = true;
                    return Err(Fault::Ended);
                }
                Statement::Poll(_) | Statement::Probe(_) => {}
            }
        }
        Ok(())
    }

    fn place(&self, value: Value) -> Place {
        self.code.allocation.places[value.index()]
    }

    fn word(&self, value: Value) -> i64 {
        self.registers.get(self.place(value).offset)
    }

    fn splat(&self, place: Place, ty: Type, bits: u64) {
        match ty.bits() {
            64 => self.registers.set(place.offset, [bits; CHUNK]),
            _ => self.registers.set(place.offset, [bits as u32; CHUNK]),
        }
    }

    /// Defines a value that is no function of its operands.
    #[inline(always)]
    fn fetch(&mut self, value: Value) -> Result<(), Fault> {
        let (node, place, registers) = (&self.program[value], self.place(value), self.registers);
        match &node.op {
            Op::Argument(number) => registers.set(place.offset, self.arguments[*number as usize]),
            // Pointers are offsets from the start of their buffer.
            Op::Base(_) => registers.set(place.offset, 0_u64),
            Op::Splat(uniform) if matches!(self.program[*uniform].op, Op::Constant(_)) => {}
            Op::Splat(uniform) => self.splat(place, node.ty, self.word(*uniform) as u64),
            Op::Lane => self.number_lanes(place, node.ty),
            Op::Load(access) if node.varying => {
                self.buffers.load_tile(access, &self.addresses(access), place)?;
            }
            Op::Load(access) => {
                registers.set(place.offset, self.buffers.load(access, self.address(access))?);
            }
            op => unreachable!("{op:?} is a function, or has no statement"),
        }
        Ok(())
    }

    fn number_lanes(&self, place: Place, ty: Type) {
        for chunk in 0..self.lanes.div_ceil(CHUNK) {
            let first = self.first_lane as u64 + (chunk * CHUNK) as u64;
            let numbers: [u64; CHUNK] = std::array::from_fn(|lane| first + lane as u64);
            match ty.bits() {
                64 => self.registers.set(place.chunk(chunk), numbers),
                _ => self.registers.set(place.chunk(chunk), numbers.map(|it| it as u32)),
            }
        }
    }

    fn store(&mut self, Store { access, value }: &Store) -> Result<(), Fault> {
        if access.lanewise == Lanewise::Uniform {
            return self.buffers.store(access, self.address(access), self.word(*value) as u64);
        }
        self.buffers.store_tile(access, &self.addresses(access), self.place(*value))
    }

    fn address(&self, access: &Access) -> i64 {
        self.word(access.pointer).wrapping_add(access.offset.into())
    }

    #[inline(always)]
    fn addresses(&self, access: &Access) -> Addresses<'_> {
        let (spread, stride) = match access.lanewise {
            Lanewise::Uniform => (Spread::Stride(0), 0),
            Lanewise::Stride(stride) => (Spread::Stride(stride.into()), i64::from(stride)),
            Lanewise::Indexed(by) | Lanewise::Lookup(by, _) => {
                (Spread::Indexed(self.place(by), self.program[by].ty), 0)
            }
        };
        let skipped = stride.wrapping_mul(self.first_lane * access.memory.bytes() as i64);
        Addresses {
            registers: self.registers,
            first: self.address(access).wrapping_add(skipped),
            spread,
            mask: access.mask.map(|mask| self.place(mask)),
            lanes: self.lanes,
        }
    }

    fn holds(&self, condition: Value) -> bool {
        if !self.program[condition].varying {
            return self.word(condition) != 0;
        }
        let (place, whole) = (self.place(condition), self.lanes / CHUNK);
        let chunk = |number| self.registers.get::<[u32; CHUNK]>(place.chunk(number));
        (0..whole).any(|number| chunk(number).iter().fold(0, |any, lane| any | lane) != 0)
            || (whole * CHUNK..self.lanes)
                .any(|lane| get_lane(self.registers, place, Type::Bool, lane) != 0)
    }

    /// Copies between two places of the kind that `like` has.
    #[inline(always)]
    fn copy(&self, like: Value, from: Place, to: Place) {
        let (node, registers) = (&self.program[like], self.registers);
        let chunks = 0..self.lanes.div_ceil(CHUNK);
        match (node.varying, node.ty.bits()) {
            (false, _) => registers.set::<u64>(to.offset, registers.get(from.offset)),
            (true, 64) => chunks.for_each(|it| {
                registers.set::<[u64; CHUNK]>(to.chunk(it), registers.get(from.chunk(it)));
            }),
            (true, _) => chunks.for_each(|it| {
                registers.set::<[u32; CHUNK]>(to.chunk(it), registers.get(from.chunk(it)));
            }),
        }
    }

    fn assign(&self, merges: &[Merge], source: impl Fn(&Merge) -> Value) {
        for merge in merges {
            self.copy(merge.variable, self.place(source(merge)), self.place(merge.variable));
        }
    }

    /// Gives the carried variables their next values, all at once.
    fn advance(&self, carried: &[Merge]) {
        let program = self.program;
        if carried.iter().all(|merge| !matches!(program[merge.second].op, Op::Variable)) {
            return self.assign(carried, |merge| merge.second);
        }
        let spare = |number, merge: &Merge| {
            let node = &program[merge.variable];
            self.code.allocation.spare(number, node.ty, node.varying)
        };
        for (number, merge) in carried.iter().enumerate() {
            self.copy(merge.variable, self.place(merge.second), spare(number, merge));
        }
        for (number, merge) in carried.iter().enumerate() {
            self.copy(merge.variable, spare(number, merge), self.place(merge.variable));
        }
    }

    #[inline(never)]
    fn sequential_loop(&mut self, it: &Loop) -> Result<(), Fault> {
        self.assign(&it.carried, |merge| merge.first);
        match &it.repeat {
            &Repeat::For { index, start, end, step } => {
                for current in (self.word(start)..self.word(end)).step_by(step as usize) {
                    self.registers.set(self.place(index).offset, current);
                    self.run(&it.body)?;
                    self.advance(&it.carried);
                }
            }
            Repeat::While { head, condition } => loop {
                self.run(head)?;
                if !self.holds(*condition) {
                    break;
                }
                self.run(&it.body)?;
                self.advance(&it.carried);
            },
        }
        Ok(())
    }

    #[inline(never)]
    fn conditional(&mut self, it: &If) -> Result<(), Fault> {
        let taken = self.holds(it.condition);
        self.run(&it.branches[usize::from(!taken)])?;
        self.assign(&it.results, |merge| if taken { merge.first } else { merge.second });
        Ok(())
    }

    #[inline(never)]
    fn lane_loop(&mut self, it: &Lanes) -> Result<(), Fault> {
        let (count, allocation, program) =
            (self.word(it.count), &self.code.allocation, self.program);
        let totals =
            || it.reductions.iter().enumerate().map(|(n, it)| (it, allocation.accumulator(n)));
        self.lanes = (count as usize).min(TILE);
        self.run(&it.prologue)?;
        for (reduction, total) in totals() {
            self.splat(total, program[reduction.result].ty, reduction.identity(program));
        }
        for first_lane in (0..count).step_by(TILE) {
            (self.first_lane, self.lanes) = (first_lane, ((count - first_lane) as usize).min(TILE));
            self.run(&it.body)?;
            totals().for_each(|(reduction, total)| self.accumulate(reduction, total));
        }
        for (reduction, total) in totals() {
            let ty = program[reduction.result].ty;
            let mut combine = self.combination(reduction, total, total);
            for half in (0..CHUNK.ilog2()).rev().map(|log| 1 << log) {
                combine.operands[1].offset = total.offset + half * lane_bytes(ty);
                combine.run(self.registers, half);
            }
            let result = get_lane(self.registers, total, ty, 0);
            self.registers.set(self.place(reduction.result).offset, result);
        }
        Ok(())
    }

    /// Combines each chunk of `terms` in turn with the chunk `total`.
    fn combination(&self, reduction: &Reduction, total: Place, terms: Place) -> Instruction {
        let ty = self.program[reduction.result].ty;
        let function = Function { kind: Kind::Binary(reduction.op), from: ty, to: ty };
        Instruction::new(function, true, self.code.level, [total, terms, total], total)
    }

    fn accumulate(&self, reduction: &Reduction, total: Place) {
        let (ty, terms) = (self.program[reduction.result].ty, self.place(reduction.value));
        let (whole, left) = (self.lanes - self.lanes % CHUNK, self.lanes % CHUNK);
        let mut combine = self.combination(reduction, total, terms);
        combine.run(self.registers, whole);
        if left > 0 {
            let last = self.code.allocation.spare(0, ty, true);
            self.splat(last, ty, reduction.identity(self.program));
            for lane in 0..left {
                let bits = get_lane(self.registers, terms, ty, whole + lane);
                set_lane(self.registers, last, ty, lane, bits);
            }
            combine.operands[1] = last;
            combine.run(self.registers, CHUNK);
        }
    }
}
