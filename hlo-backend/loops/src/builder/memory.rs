//! Buffers, loads and stores.
//!
//! An index counts elements of the access's [`Memory`] type and may be any integer value. The
//! builder finds out whether it is uniform, a constant stride from lane to lane, or a gather.

use super::Builder;
use super::index::{Linear, Terms};
use crate::ALIGNMENT;
use crate::ir::{
    Access, Binary, Buffer, BufferInfo, Call, Lanewise, MAX_OFFSET, MAX_STRIDE, Memory, Node, Op,
    Statement, Storage, Store, Type, Value,
};

const MAX_LOOKUP_LEN: i64 = 128;

impl Builder {
    /// Declares the next entry of the pointer table, which the program only reads. Loads from it are
    /// merged and hoisted; if it aliases an output, load each element before storing over it.
    pub fn input(&mut self, bytes: usize) -> Buffer {
        self.parameter(bytes, false)
    }

    /// Declares the next entry of the pointer table, which the program may read and write.
    pub fn output(&mut self, bytes: usize) -> Buffer {
        self.parameter(bytes, true)
    }

    /// Reserves memory that is private to one run and starts with arbitrary contents.
    pub fn scratch(&mut self, bytes: usize) -> Buffer {
        let offset =
            self.gaps.take(bytes.next_multiple_of(ALIGNMENT), &mut self.program.scratch_bytes);
        self.buffer(Storage::Scratch(offset), bytes, true)
    }

    /// Lets later scratch buffers have the memory of this one, which no later statement may access.
    pub fn release(&mut self, buffer: Buffer) {
        let BufferInfo { storage: Storage::Scratch(offset), bytes, .. } = self.program[buffer]
        else {
            panic!("only scratch memory can be released");
        };
        self.gaps.give_back(offset, bytes.next_multiple_of(ALIGNMENT));
    }

    /// Embeds constant data in the program.
    pub fn table(&mut self, data: &[u8]) -> Buffer {
        let offset = self.program.tables.len().next_multiple_of(ALIGNMENT);
        self.program.tables.resize(offset, 0);
        self.program.tables.extend_from_slice(data);
        self.buffer(Storage::Table(offset), data.len(), false)
    }

    fn parameter(&mut self, bytes: usize, writable: bool) -> Buffer {
        self.program.parameters += 1;
        self.buffer(Storage::Parameter(self.program.parameters - 1), bytes, writable)
    }

    fn buffer(&mut self, storage: Storage, bytes: usize, writable: bool) -> Buffer {
        self.program.buffers.push(BufferInfo { storage, bytes, writable });
        Buffer(self.program.buffers.len() as u32 - 1)
    }

    pub fn load(&mut self, buffer: Buffer, memory: Memory, index: Value) -> Value {
        self.load_lanes(buffer, memory, index, None)
    }

    /// Loads where `mask` holds and gives zero elsewhere, where `index` may be out of bounds.
    pub fn load_masked(
        &mut self,
        buffer: Buffer,
        memory: Memory,
        index: Value,
        mask: Value,
    ) -> Value {
        let zero = self.constant(memory.ty(), 0);
        if self.as_constant(mask).is_none() && self.is_in_bounds(buffer, memory, index) {
            // Another task may be writing the elements that are masked off.
            if !self.program[buffer].writable {
                let loaded = self.load(buffer, memory, index);
                return self.select(mask, loaded, zero);
            }
        }
        // Narrow lanes have no masks, so such a load had better be in a branch.
        let is_masked = self.is_varying(mask) || self.is_varying(index) && memory.bytes() >= 4;
        if self.as_constant(mask).is_none() && is_masked {
            return self.load_lanes(buffer, memory, index, Some(mask));
        }
        self.if_else(mask, |b| vec![b.load(buffer, memory, index)], |_| vec![zero])[0]
    }

    /// If several lanes store to one element, the last one's value stays.
    pub fn store(&mut self, buffer: Buffer, memory: Memory, index: Value, value: Value) {
        self.store_lanes(buffer, memory, index, value, None);
    }

    /// Stores where `mask` holds; elsewhere `index` may be out of bounds.
    pub fn store_masked(
        &mut self,
        buffer: Buffer,
        memory: Memory,
        index: Value,
        value: Value,
        mask: Value,
    ) {
        if self.is_varying(mask) {
            return self.store_lanes(buffer, memory, index, value, Some(mask));
        }
        self.if_usual(mask, |b| b.store(buffer, memory, index, value));
    }

    /// Has the run's [`Callee`](crate::Callee) read `inputs` and write `outputs`. Calls are numbered
    /// in the order in which they are built. None may be in a lane loop, or pass a table.
    pub fn call_out(&mut self, inputs: Vec<Buffer>, outputs: Vec<Buffer>) {
        assert!(!self.in_lanes(), "a call in a lane loop");
        self.append(Statement::Call(self.program.calls.len() as u32));
        self.program.calls.push(Call { inputs, outputs });
        self.forget_loads();
    }

    fn load_lanes(
        &mut self,
        buffer: Buffer,
        memory: Memory,
        index: Value,
        mask: Option<Value>,
    ) -> Value {
        let (ty, info) = (memory.ty(), self.program[buffer]);
        let in_bounds = self.is_in_bounds(buffer, memory, index);
        if let (Storage::Table(start), Some(index), true) =
            (info.storage, self.as_int(index), in_bounds)
        {
            let element = &self.program.tables[start + index as usize * memory.bytes()..];
            return self.constant(ty, memory.read(element));
        }
        let lookup = in_bounds.then(|| self.lookup(buffer, memory, index, mask)).flatten();
        let access =
            lookup.unwrap_or_else(|| self.access(buffer, memory, index, mask, mask.is_some()));
        let node = Node { op: Op::Load(access), ty, varying: access.lanewise != Lanewise::Uniform };
        if !info.writable {
            let scope = self.scope();
            let limit = if in_bounds { scope.branch_depth } else { scope.optional_depth };
            let lane_body = self.lane_depth.filter(|_| node.varying).map_or(0, |depth| depth + 1);
            return self.intern(node, limit.max(lane_body));
        }
        if let Some(&loaded) = self.fresh_loads.get(&node) {
            return loaded;
        }
        let loaded = self.define(node, self.scopes.len() - 1);
        self.fresh_loads.insert(node, loaded);
        loaded
    }

    fn store_lanes(
        &mut self,
        buffer: Buffer,
        memory: Memory,
        index: Value,
        value: Value,
        mask: Option<Value>,
    ) {
        assert!(self.program[buffer].writable, "a store to a read-only buffer");
        assert_eq!(self.ty(value), memory.ty(), "the type of stored {value}");
        let access = self.access(buffer, memory, index, mask, self.in_lanes());
        let value = self.as_operand(value, self.in_lanes());
        self.append(Statement::Store(Box::new(Store { access, value })));
        self.forget_loads();
    }

    fn is_in_bounds(&self, buffer: Buffer, memory: Memory, index: Value) -> bool {
        self.range(index).within(0, (self.program[buffer].bytes / memory.bytes()) as i64 - 1)
    }

    /// The access, if the lanes choose among so few elements that registers may hold them all.
    fn lookup(
        &mut self,
        buffer: Buffer,
        memory: Memory,
        index: Value,
        mask: Option<Value>,
    ) -> Option<Access> {
        let Linear { terms, constant } = self.is_varying(index).then(|| self.linear(index))?;
        let (varying, uniform): (Terms, Terms) =
            terms.into_iter().partition(|it| self.is_varying(it.0));
        let is_gather = varying.iter().any(|&(term, _)| self.op(term) != Op::Lane);
        let (choices, starts) = (self.sum_range(0, &varying)?, self.sum_range(constant, &uniform)?);
        let len = choices.high.checked_sub(choices.low)?.saturating_add(1);
        let last = (self.program[buffer].bytes / memory.bytes()) as i64 - 1;
        (is_gather && len <= MAX_LOOKUP_LEN && starts.add(choices)?.within(0, last))
            .then_some(())?;
        let [first, back] = [constant + choices.low, -choices.low].map(|it| self.index(it));
        let (first, choice) = (self.sum(first, uniform), self.sum(back, varying));
        let choice = self.convert(choice, Type::I32);
        let lanewise = Lanewise::Lookup(self.splat(choice), len as u8);
        Some(Access { lanewise, ..self.access(buffer, memory, first, mask, true) })
    }

    fn access(
        &mut self,
        buffer: Buffer,
        memory: Memory,
        index: Value,
        mask: Option<Value>,
        per_lane: bool,
    ) -> Access {
        assert!(self.ty(index).is_integer() && self.is_visible(index), "the index {index}");
        let mask = mask.map(|mask| self.as_operand(mask, true));
        let base = self.intern(Node { op: Op::Base(buffer), ty: Type::I64, varying: false }, 0);
        let Linear { mut terms, constant } = self.linear(index);
        let lane = terms.iter().position(|&(term, _)| self.op(term) == Op::Lane);
        let stride = lane.map(|position| terms.remove(position).1);
        let is_far = stride.is_some_and(|stride| stride.unsigned_abs() > MAX_STRIDE);
        if is_far || terms.iter().any(|&(term, _)| self.is_varying(term)) {
            let is_small = i32::try_from(self.program[buffer].bytes / memory.bytes()).is_ok();
            let index = self.convert(index, if is_small { Type::I32 } else { Type::I64 });
            let lanewise = Lanewise::Indexed(self.splat(index));
            return Access { buffer, memory, pointer: base, offset: 0, lanewise, mask };
        }
        let size = memory.bytes() as i64;
        terms.iter_mut().for_each(|(_, factor)| *factor = factor.wrapping_mul(size));
        let (pointer, offset) = (self.sum(base, terms), constant.wrapping_mul(size));
        let (pointer, offset) = match offset.unsigned_abs() < MAX_OFFSET {
            true => (pointer, offset as i32),
            false => (self.binary_int(Binary::Add, pointer, offset), 0),
        };
        let lanewise = stride
            .map(|it| it as i32)
            .or(per_lane.then_some(0))
            .map_or(Lanewise::Uniform, Lanewise::Stride);
        Access { buffer, memory, pointer, offset, lanewise, mask }
    }
}
