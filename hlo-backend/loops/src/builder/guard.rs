//! Run-time guards, for what the checker cannot prove.
//!
//! A guard clamps the final index into the buffer. To keep a stride, it masks off the lanes outside
//! instead. Neither changes a correct program. So that no fault of the compiler is hidden, the
//! program also keeps its form without guards, for a consumer that checks each access itself.

use std::iter::Peekable;
use std::sync::Arc;
use std::vec::IntoIter;

use crate::ALIGNMENT;
use crate::check::{Unproved, unproved};
use crate::ir::{
    Access, Binary, Block, Buffer, BufferInfo, Cast, Comparison, Lanewise, Node, Op, Program,
    Statement, Storage, Type, Value,
};

/// Twice this fits the 32-bit indices that a guard's mask is made from.
const MAX_MASKED_REACH: i128 = (1 << 30) - 1;

/// Makes a well-formed program pass the checker.
pub(super) fn guard(mut program: Program) -> Program {
    // Guards change where the checker's budgets run out, so it looks again. It proves a clamp
    // without any search, and later rounds only clamp, so each leaves fewer that could fail.
    loop {
        let unproved = unproved(&program);
        if unproved.is_empty() {
            return program;
        }
        let may_mask = program.unguarded.is_none();
        if may_mask {
            program.unguarded = Some(Arc::new(program.clone()));
        }
        let (mut body, unproved) = (std::mem::take(&mut program.body), unproved.into_iter());
        let (unproved, added) = (unproved.peekable(), Block::new());
        Guards { program: &mut program, unproved, statements: 0, added, may_mask }.block(&mut body);
        program.body = body;
    }
}

struct Guards<'a> {
    program: &'a mut Program,
    unproved: Peekable<IntoIter<Unproved>>,
    statements: usize,
    /// The definitions that go before the current statement.
    added: Block,
    may_mask: bool,
}

impl Guards<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut statement in std::mem::take(block) {
            if let Some(it) = self.unproved.next_if(|it| it.statement == self.statements) {
                let access = it.access.map(|access| self.access(access, it.lanes));
                match (&mut statement, access) {
                    (Statement::Define(value), Some(access)) => {
                        self.program.nodes[value.index()].op = Op::Load(access);
                    }
                    (Statement::Store(it), Some(access)) => it.access = access,
                    (Statement::Lanes(it), _) => it.count = self.with(Binary::Max, it.count, 0),
                    _ => unreachable!("the checker numbers statements in this order"),
                }
                block.append(&mut self.added);
            }
            self.statements += 1;
            statement.for_each_block_mut(|inner| self.block(inner));
            block.push(statement);
        }
    }

    fn access(&mut self, access: Access, lanes: i128) -> Access {
        let size = access.memory.bytes() as i64;
        let length = self.program[access.buffer].bytes as i64 / size;
        if length == 0 {
            return self.diverted(access);
        }
        let base = self.define(Op::Base(access.buffer), Type::I64, false);
        let guarded = |pointer, lanewise| Access { pointer, offset: 0, lanewise, ..access };
        let index = match access.lanewise {
            Lanewise::Uniform | Lanewise::Stride(0) => {
                let first = self.first_index(&access, base);
                let first = self.with(Binary::MinU, first, length - 1);
                return guarded(self.pointer(base, first, size), access.lanewise);
            }
            Lanewise::Stride(stride) => {
                let first = self.first_index(&access, base);
                let reach = i128::from(length) + lanes * i128::from(stride.abs());
                if self.may_mask && reach <= MAX_MASKED_REACH {
                    // From further away, no lane would be in the buffer either.
                    let first = self.with(Binary::Max, first, -reach as i64);
                    let first = self.with(Binary::Min, first, reach as i64);
                    let index = self.lane_indices(first, stride, Type::I32);
                    let last = self.constant_like(index, length - 1);
                    let is_inside = Op::Compare(Comparison::LeU, index, last);
                    let is_inside = self.define(is_inside, Type::Bool, true);
                    let both = access.mask.map(|mask| self.binary(Binary::And, mask, is_inside));
                    let (pointer, mask) =
                        (self.pointer(base, first, size), both.or(Some(is_inside)));
                    return Access { mask, ..guarded(pointer, access.lanewise) };
                }
                let is_small = i32::try_from(length).is_ok();
                self.lane_indices(first, stride, if is_small { Type::I32 } else { Type::I64 })
            }
            // The builder counts such an index from the base.
            Lanewise::Indexed(index) => index,
            Lanewise::Lookup(index, _) => {
                let first = self.first_index(&access, base);
                let first = self.define(Op::Splat(first), Type::I64, true);
                let index = self.define(Op::Cast(Cast::Signed, index), Type::I64, true);
                self.binary(Binary::Add, first, index)
            }
        };
        let greatest = self.program[index].ty.sign_bit() - 1;
        let index = self.with(Binary::MinU, index, (length - 1).min(greatest as i64));
        guarded(base, Lanewise::Indexed(index))
    }

    /// The element of the first lane.
    fn first_index(&mut self, access: &Access, base: Value) -> Value {
        let distance = self.binary(Binary::Sub, access.pointer, base);
        let address = self.with(Binary::Add, distance, access.offset.into());
        self.with(Binary::Shr, address, access.memory.bytes().ilog2().into())
    }

    fn lane_indices(&mut self, mut first: Value, stride: i32, ty: Type) -> Value {
        if ty != Type::I64 {
            first = self.define(Op::Cast(Cast::Signed, first), ty, false);
        }
        let (first, lane) =
            (self.define(Op::Splat(first), ty, true), self.define(Op::Lane, ty, true));
        let steps = self.with(Binary::Mul, lane, stride.into());
        self.binary(Binary::Add, first, steps)
    }

    fn pointer(&mut self, base: Value, index: Value, size: i64) -> Value {
        let distance = self.with(Binary::Mul, index, size);
        self.binary(Binary::Add, base, distance)
    }

    /// No index is within an empty buffer, so the access goes to spare scratch memory.
    fn diverted(&mut self, access: Access) -> Access {
        let buffer = Buffer(self.program.buffers.len() as u32);
        let storage = Storage::Scratch(self.program.scratch_bytes);
        self.program.buffers.push(BufferInfo { storage, bytes: ALIGNMENT, writable: true });
        self.program.scratch_bytes += ALIGNMENT;
        let pointer = self.define(Op::Base(buffer), Type::I64, false);
        let is_uniform = access.lanewise == Lanewise::Uniform;
        let lanewise = if is_uniform { Lanewise::Uniform } else { Lanewise::Stride(0) };
        Access { buffer, pointer, offset: 0, lanewise, ..access }
    }

    fn allocate(&mut self, node: Node) -> Value {
        self.program.nodes.push(node);
        Value::new(self.program.nodes.len() - 1)
    }

    fn define(&mut self, op: Op, ty: Type, varying: bool) -> Value {
        let value = self.allocate(Node { op, ty, varying });
        self.added.push(Statement::Define(value));
        value
    }

    fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let Node { ty, varying, .. } = self.program[a];
        self.define(Op::Binary(op, a, b), ty, varying)
    }

    /// A binary operation whose second operand is a constant.
    fn with(&mut self, op: Binary, a: Value, constant: i64) -> Value {
        let b = self.constant_like(a, constant);
        self.binary(op, a, b)
    }

    fn constant_like(&mut self, other: Value, constant: i64) -> Value {
        let Node { ty, varying, .. } = self.program[other];
        let op = Op::Constant(constant as u64 & ty.ones());
        let uniform = self.allocate(Node { op, ty, varying: false });
        if varying { self.define(Op::Splat(uniform), ty, true) } else { uniform }
    }
}
