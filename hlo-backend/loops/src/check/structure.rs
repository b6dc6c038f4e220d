//! Checks the buffers, the types and the scopes.

use super::Violation;
use crate::ALIGNMENT;
use crate::ir::{
    Access, Block, Call, Cast, Comparison, If, Lanes, Lanewise, Loop, MAX_OFFSET, MAX_STRIDE,
    Merge, Node, Op, Program, Repeat, Statement, Storage, Type, Value,
};

type Checked<T = ()> = Result<T, Violation>;

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(Violation(format!($($message)*)));
        }
    };
}

pub(super) fn check(program: &Program) -> Checked {
    buffers(program)?;
    program.calls.iter().try_for_each(|it| call(program, it))?;
    let states = vec![State::Unassigned; program.nodes.len()];
    let visible = Vec::with_capacity(states.len());
    Scopes { program, states, visible, position: Position::Outside }.block(&program.body)
}

fn buffers(program: &Program) -> Checked {
    let mut parameters = 0;
    for (number, buffer) in program.buffers.iter().enumerate() {
        let (start, area) = match buffer.storage {
            Storage::Parameter(entry) => {
                require!(entry == parameters, "b{number} is out of order in the pointer table");
                parameters += 1;
                (0, isize::MAX as usize)
            }
            Storage::Scratch(start) => (start, program.scratch_bytes.min(isize::MAX as usize)),
            Storage::Table(start) => {
                require!(!buffer.writable, "the table b{number} is writable");
                (start, program.tables.len())
            }
        };
        let is_inside = start.checked_add(buffer.bytes).is_some_and(|end| end <= area);
        require!(is_inside, "b{number} lies outside its area");
    }
    require!(parameters == program.parameters, "the pointer table has the wrong length");
    Ok(())
}

/// The callee may take its buffers to be aligned, and to be apart unless they have one name. Whether
/// entries of the pointer table are so is up to the caller.
fn call(program: &Program, it: &Call) -> Checked {
    let mut spans = Vec::new();
    for buffer in it.buffers() {
        let (number, info) = (buffer.0, program.buffers.get(buffer.0 as usize));
        let info = info.ok_or_else(|| Violation(format!("b{number} does not exist")))?;
        match info.storage {
            Storage::Parameter(_) => {}
            Storage::Scratch(start) => {
                require!(start % ALIGNMENT == 0, "a call passes b{number}, which is not aligned");
                spans.extend((info.bytes > 0).then_some((start, start + info.bytes, number)));
            }
            Storage::Table(_) => {
                return Err(Violation(format!("a call passes the table b{number}")));
            }
        }
    }
    for &output in &it.outputs {
        require!(program[output].writable, "a call writes the read-only b{}", output.0);
    }
    spans.sort_unstable();
    for pair in spans.windows(2) {
        let ((_, end, first), (start, _, second)) = (pair[0], pair[1]);
        require!(first == second || end <= start, "b{first} and b{second} overlap in a call");
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unassigned,
    Visible,
    OutOfScope,
}

/// Where a statement is with respect to a lane loop.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Outside,
    Prologue,
    Body,
}

struct Scopes<'a> {
    program: &'a Program,
    states: Vec<State>,
    /// In the order of their assignments.
    visible: Vec<Value>,
    position: Position,
}

impl<'a> Scopes<'a> {
    fn node(&self, value: Value) -> Checked<&'a Node> {
        let node = self.program.nodes.get(value.index());
        node.ok_or_else(|| Violation(format!("{value} does not exist")))
    }

    /// The type of an operand, which has to be in scope, and `varying` or not.
    fn operand(&self, value: Value, varying: bool) -> Checked<Type> {
        let node = self.node(value)?;
        let is_visible = match node.op {
            Op::Constant(bits) => bits <= node.ty.ones() && !node.varying,
            _ => self.states[value.index()] == State::Visible,
        };
        require!(is_visible, "{value} is used where it is not defined");
        require!(node.varying == varying, "{value} is used as both uniform and varying");
        Ok(node.ty)
    }

    fn typed(&self, value: Value, ty: Type, varying: bool) -> Checked {
        require!(self.operand(value, varying)? == ty, "{value} is used as {ty:?}");
        Ok(())
    }

    fn assign(&mut self, value: Value) -> Checked {
        require!(self.states[value.index()] == State::Unassigned, "{value} is assigned twice");
        let is_placed = !self.program[value].varying || self.position != Position::Outside;
        require!(is_placed, "{value} is varying outside a lane loop");
        self.states[value.index()] = State::Visible;
        self.visible.push(value);
        Ok(())
    }

    fn variable(&mut self, value: Value, ty: Type, varying: bool) -> Checked {
        let is_variable = *self.node(value)? == Node { op: Op::Variable, ty, varying };
        require!(is_variable, "{value} is not the variable that its statement assigns");
        self.assign(value)
    }

    /// Runs `check`, after which the values that it assigned are out of scope.
    fn scoped(&mut self, check: impl FnOnce(&mut Self) -> Checked) -> Checked {
        let outer = self.visible.len();
        check(self)?;
        self.visible.drain(outer..).for_each(|it| self.states[it.index()] = State::OutOfScope);
        Ok(())
    }

    fn block(&mut self, block: &Block) -> Checked {
        block.iter().try_for_each(|statement| match statement {
            Statement::Define(value) => self.define(*value),
            _ if self.position == Position::Prologue => {
                Err(Violation("a prologue does more than define values".into()))
            }
            Statement::Store(it) => {
                let (access, varying) = (&it.access, self.position == Position::Body);
                self.access(access, varying)?;
                let Access { buffer, memory, .. } = *access;
                require!(self.program[buffer].writable, "a store to the read-only b{}", buffer.0);
                self.typed(it.value, memory.ty(), varying)
            }
            Statement::Loop(it) => self.sequential_loop(it),
            Statement::If(it) => self.conditional(it),
            Statement::Lanes(it) => self.lanes(it),
            Statement::Call(_) | Statement::Probe(_) if self.position == Position::Body => {
                Err(Violation("a call or a probe is in a lane loop".into()))
            }
            Statement::Probe(_) => Ok(()),
            Statement::Poll(flag) => {
                let bytes = self.program.buffers.get(flag.0 as usize).map_or(0, |it| it.bytes);
                require!(bytes > 0, "b{} has no byte to poll", flag.0);
                Ok(())
            }
            Statement::Call(number) => {
                require!(
                    (*number as usize) < self.program.calls.len(),
                    "there is no call {number}"
                );
                Ok(())
            }
        })
    }

    fn define(&mut self, value: Value) -> Checked {
        let Node { op, ty, varying } = *self.node(value)?;
        let (program, operand) = (self.program, |it| self.operand(it, varying));
        let is_index = ty == Type::I64 && !varying;
        let is_valid = match op {
            Op::Constant(_) | Op::Variable => false,
            Op::Argument(number) => is_index && (number as usize) < program.arguments.len(),
            Op::Base(buffer) => is_index && (buffer.0 as usize) < program.buffers.len(),
            Op::Lane => ty.is_integer() && varying && self.position == Position::Body,
            Op::Splat(a) => varying && self.operand(a, false)? == ty,
            Op::Unary(op, a) => op.accepts(ty) && operand(a)? == ty,
            Op::Cast(cast, a) => match (cast, operand(a)?) {
                (_, from) if from == ty || from == Type::Bool || ty == Type::Bool => false,
                (Cast::Signed | Cast::Unsigned, _) => true,
                (Cast::Bits, from) => from.bits() == ty.bits(),
                (Cast::FromHalf, from) => (from, ty) == (Type::I32, Type::F32),
                (Cast::ToHalf, from) => (from, ty) == (Type::F32, Type::I32),
            },
            Op::Binary(op, a, b) => op.accepts(ty) && [operand(a)?, operand(b)?] == [ty; 2],
            Op::Compare(op, a, b) => {
                let (from, is_unsigned) =
                    (operand(a)?, matches!(op, Comparison::LtU | Comparison::LeU));
                let is_ordered = from.is_integer() || from.is_float() && !is_unsigned;
                ty == Type::Bool && operand(b)? == from && is_ordered
            }
            Op::Select(test, a, b) => {
                [operand(test)?, operand(a)?, operand(b)?] == [Type::Bool, ty, ty]
            }
            Op::Fma(_, a, b, c) => {
                ty.is_float() && [operand(a)?, operand(b)?, operand(c)?] == [ty; 3]
            }
            Op::Call(_, a, b) => ty.is_float() && [operand(a)?, operand(b)?] == [ty; 2],
            Op::Load(access) => {
                self.access(&access, varying)?;
                access.memory.ty() == ty
            }
        };
        require!(is_valid, "{value} is an ill-formed {op:?} of type {ty:?}");
        self.assign(value)
    }

    fn access(&self, access: &Access, varying: bool) -> Checked {
        let Access { buffer, pointer, offset, lanewise, mask, .. } = *access;
        self.typed(pointer, Type::I64, false)?;
        mask.map_or(Ok(()), |mask| self.typed(mask, Type::Bool, true))?;
        let is_per_lane = varying && self.position == Position::Body;
        let is_valid = match lanewise {
            Lanewise::Uniform => !varying && mask.is_none(),
            Lanewise::Stride(it) => is_per_lane && u64::from(it.unsigned_abs()) <= MAX_STRIDE,
            Lanewise::Indexed(index) => is_per_lane && self.operand(index, true)?.is_integer(),
            Lanewise::Lookup(index, _) => is_per_lane && self.operand(index, true)? == Type::I32,
        };
        let is_near = u64::from(offset.unsigned_abs()) < MAX_OFFSET;
        let exists = (buffer.0 as usize) < self.program.buffers.len();
        require!(is_valid && is_near && exists, "an access at {pointer} is ill-formed");
        Ok(())
    }

    /// Checks that one source of each merge is like its variable.
    fn sources(&self, merges: &[Merge], source: fn(&Merge) -> Value) -> Checked {
        merges.iter().try_for_each(|merge| {
            let variable = self.node(merge.variable)?;
            self.typed(source(merge), variable.ty, variable.varying)
        })
    }

    fn condition(&self, value: Value) -> Checked {
        self.typed(value, Type::Bool, self.node(value)?.varying)
    }

    fn sequential_loop(&mut self, it: &Loop) -> Checked {
        self.sources(&it.carried, |merge| merge.first)?;
        if let Repeat::For { index, start, end, step } = it.repeat {
            require!(step > 0, "{index} does not advance");
            self.typed(start, Type::I64, false)?;
            self.typed(end, Type::I64, false)?;
        }
        for &Merge { variable, .. } in &it.carried {
            self.variable(variable, self.program[variable].ty, self.position == Position::Body)?;
        }
        self.scoped(|this| {
            match &it.repeat {
                Repeat::For { index, .. } => this.variable(*index, Type::I64, false)?,
                Repeat::While { head, condition } => {
                    this.block(head)?;
                    this.condition(*condition)?;
                }
            }
            this.block(&it.body)?;
            this.sources(&it.carried, |merge| merge.second)
        })
    }

    fn conditional(&mut self, it: &If) -> Checked {
        self.condition(it.condition)?;
        let sources: [fn(&Merge) -> Value; 2] = [|merge| merge.first, |merge| merge.second];
        for (branch, source) in it.branches.iter().zip(sources) {
            self.scoped(|this| {
                this.block(branch)?;
                this.sources(&it.results, source)
            })?;
        }
        it.results.iter().try_for_each(|merge| {
            let Node { ty, varying, .. } = self.program[merge.variable];
            self.variable(merge.variable, ty, varying || self.program[it.condition].varying)
        })
    }

    fn lanes(&mut self, it: &Lanes) -> Checked {
        require!(self.position == Position::Outside, "lane loops are nested");
        self.typed(it.count, Type::I64, false)?;
        self.scoped(|this| {
            this.position = Position::Prologue;
            this.block(&it.prologue)?;
            this.position = Position::Body;
            this.block(&it.body)?;
            this.position = Position::Outside;
            it.reductions.iter().try_for_each(|it| this.operand(it.value, true).map(drop))
        })?;
        it.reductions.iter().try_for_each(|it| {
            let (op, ty) = (it.op, self.program[it.value].ty);
            require!(op.accepts(ty) && op.identity(ty).is_some(), "{op:?} cannot reduce {ty:?}");
            self.variable(it.result, ty, false)
        })
    }
}
