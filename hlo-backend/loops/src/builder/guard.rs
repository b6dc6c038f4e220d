//! Run-time guards, for what the checker cannot prove.
//!
//! A guard clamps the final index into the buffer, which changes nothing in a correct program.
//! So that it hides no fault of the compiler, the program also keeps its form without guards, for
//! a consumer that checks each access itself.

use std::iter::Peekable;
use std::sync::Arc;
use std::vec::IntoIter;

use crate::ALIGNMENT;
use crate::check::{Unproved, unproved};
use crate::ir::{
    Access, Binary, Block, Buffer, BufferInfo, Cast, Lanewise, Node, Op, Program, Statement,
    Storage, Type, Value,
};

/// Makes a well-formed program pass the checker.
pub(super) fn guard(mut program: Program) -> Program {
    // Guards change where the checker's budgets run out, so it looks again. It proves a guarded
    // statement from the guard alone, so each round leaves fewer that could fail.
    loop {
        let unproved = unproved(&program);
        if unproved.is_empty() {
            return program;
        }
        if program.unguarded.is_none() {
            program.unguarded = Some(Arc::new(program.clone()));
        }
        let (mut body, unproved) = (std::mem::take(&mut program.body), unproved.into_iter());
        let (unproved, added) = (unproved.peekable(), Block::new());
        Guards { program: &mut program, unproved, statements: 0, added }.block(&mut body);
        program.body = body;
    }
}

struct Guards<'a> {
    program: &'a mut Program,
    unproved: Peekable<IntoIter<Unproved>>,
    statements: usize,
    /// The definitions that go before the current statement.
    added: Block,
}

impl Guards<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut statement in std::mem::take(block) {
            if let Some(it) = self.unproved.next_if(|it| it.statement == self.statements) {
                let access = it.access.map(|access| self.access(access));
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

    fn access(&mut self, access: Access) -> Access {
        let Access { buffer, memory, pointer, offset, lanewise, .. } = access;
        let (bytes, size) = (self.program[buffer].bytes as i64, memory.bytes() as i64);
        if bytes < size {
            return self.diverted(access);
        }
        let base = self.define(Op::Base(buffer), Type::I64, false);
        let address = |this: &mut Self| {
            let distance = this.binary(Binary::Sub, pointer, base);
            this.with(Binary::Add, distance, offset.into())
        };
        let index = match lanewise {
            Lanewise::Uniform | Lanewise::Stride(0) => {
                let address = address(self);
                let clamped = self.with(Binary::MinU, address, bytes - size);
                let pointer = self.binary(Binary::Add, base, clamped);
                return Access { pointer, offset: 0, ..access };
            }
            Lanewise::Stride(stride) => {
                let address = address(self);
                let mut first = self.with(Binary::Shr, address, size.ilog2().into());
                if i32::try_from(bytes / size).is_ok() {
                    first = self.define(Op::Cast(Cast::Signed, first), Type::I32, false);
                }
                let ty = self.program[first].ty;
                let first = self.define(Op::Splat(first), ty, true);
                let lane = self.define(Op::Lane, ty, true);
                let steps = self.with(Binary::Mul, lane, stride.into());
                self.binary(Binary::Add, first, steps)
            }
            // The builder counts such an index from the base.
            Lanewise::Indexed(index) => index,
        };
        let greatest = self.program[index].ty.sign_bit() - 1;
        let index = self.with(Binary::MinU, index, (bytes / size - 1).min(greatest as i64));
        Access { pointer: base, offset: 0, lanewise: Lanewise::Indexed(index), ..access }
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
        let Node { ty, varying, .. } = self.program[a];
        let bits = constant as u64 & ty.ones();
        let b = self.allocate(Node { op: Op::Constant(bits), ty, varying: false });
        let b = if varying { self.define(Op::Splat(b), ty, true) } else { b };
        self.binary(op, a, b)
    }
}
