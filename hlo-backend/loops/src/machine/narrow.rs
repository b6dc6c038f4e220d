//! Finds the lane loops that can keep bytes, booleans and 16-bit elements in lanes of their own size.
//!
//! Such a lane holds the low bits of an integer. That is enough to add, mask or store it. To compare
//! it, the integer must be *exact*: equal to the extension of those bits.

use rustc_hash::FxHashSet;

use crate::ir::{
    Access, Binary, Cast, Lanes, Lanewise, Memory, Merge, Op, Program, Reduction, Repeat,
    Statement, Type, Unary, Value, walk,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Narrow {
    /// Of a lane: 1 or 2.
    pub bytes: usize,
    /// How the lanes of exact integers are extended.
    pub is_signed: bool,
}

impl Narrow {
    pub fn of(program: &Program, it: &Lanes) -> Option<Self> {
        let (mut statements, mut bytes) = (Vec::new(), 0);
        for block in [&it.prologue, &it.body] {
            walk(block, &mut |statement| statements.push(statement));
        }
        for access in statements.iter().filter_map(|it| varying_access(program, it)) {
            let is_reversed_load = access.lanewise == Lanewise::Stride(-1);
            let is_contiguous = access.lanewise == Lanewise::Stride(1) || is_reversed_load;
            (is_contiguous && access.mask.is_none() && access.memory.bytes() <= 2).then_some(())?;
            bytes = bytes.max(access.memory.bytes());
        }
        let fits = |&narrow: &Narrow| {
            let mut survey = Survey { program, narrow, inexact: FxHashSet::default() };
            survey.settle(&statements).is_some()
                && it.reductions.iter().all(|it| survey.reduces(it))
        };
        let choices = [false, true].map(|is_signed| Narrow { bytes, is_signed });
        choices.into_iter().filter(|_| bytes > 0).find(fits)
    }

    pub fn bits(self) -> u64 {
        8 * self.bytes as u64
    }

    /// The integer whose low bits `value` extends by their sign, if that is all it does.
    pub fn sign_extended(self, program: &Program, value: Value) -> Option<Value> {
        let Op::Binary(Binary::Shr, raised, down) = program[value].op else { return None };
        let Op::Binary(Binary::Shl, source, up) = program[raised].op else { return None };
        let spare = Some(u64::from(program[value].ty.bits()) - self.bits());
        (program.constant(up) == spare && program.constant(down) == spare).then_some(source)
    }

    fn holds(self, low: i64, high: i64) -> bool {
        let least = if self.is_signed { -1 << (self.bits() - 1) } else { 0 };
        least <= low && high < least + (1 << self.bits())
    }
}

fn varying_access(program: &Program, statement: &Statement) -> Option<Access> {
    let access = match statement {
        Statement::Store(it) => it.access,
        Statement::Define(value) => match program[*value].op {
            Op::Load(access) => access,
            _ => return None,
        },
        _ => return None,
    };
    (access.lanewise != Lanewise::Uniform).then_some(access)
}

struct Survey<'a> {
    program: &'a Program,
    narrow: Narrow,
    inexact: FxHashSet<Value>,
}

impl Survey<'_> {
    /// Carried values count as exact until a pass shows that they are not.
    fn settle(&mut self, statements: &[&Statement]) -> Option<()> {
        loop {
            let known = self.inexact.len();
            statements.iter().try_for_each(|statement| self.statement(statement))?;
            if self.inexact.len() == known {
                return Some(());
            }
        }
    }

    fn statement(&mut self, statement: &Statement) -> Option<()> {
        let merges: &[Merge] = match statement {
            Statement::Define(value) if self.program[*value].varying => {
                let is_exact = self.definition(*value)?;
                self.inexact.extend((!is_exact).then_some(*value));
                &[]
            }
            Statement::Define(_) => &[],
            Statement::Store(it) if it.access.lanewise == Lanewise::Stride(1) => &[],
            Statement::Loop(it) if matches!(it.repeat, Repeat::For { .. }) => &it.carried,
            Statement::If(it) if !self.program[it.condition].varying => &it.results,
            _ => return None,
        };
        for merge in merges {
            let is_exact = self.is_exact(merge.first) && self.is_exact(merge.second);
            self.inexact.extend((!is_exact).then_some(merge.variable));
        }
        Some(())
    }

    fn is_exact(&self, value: Value) -> bool {
        !self.inexact.contains(&value)
    }

    /// Whether `value` is exact, or `None` if narrow lanes cannot compute it.
    fn definition(&self, value: Value) -> Option<bool> {
        use Binary::*;
        let (program, narrow) = (self.program, self.narrow);
        let (ty, exact) = (program[value].ty, |it| self.is_exact(it));
        let is_natural = |it| exact(it) && !narrow.is_signed;
        Some(match program[program.unsplat(value)].op {
            _ if ty.is_float() => return None,
            Op::Constant(bits) => narrow.holds(ty.signed(bits), ty.signed(bits)),
            Op::Load(access) => match access.memory {
                Memory::Bool => true,
                Memory::U8 => narrow.holds(0, u8::MAX.into()),
                Memory::I8 => narrow.holds(i8::MIN.into(), i8::MAX.into()),
                Memory::U16 => narrow.holds(0, u16::MAX.into()),
                Memory::I16 => narrow.holds(i16::MIN.into(), i16::MAX.into()),
                _ => false,
            },
            _ if program.unsplat(value) != value => ty == Type::Bool,
            _ if narrow.sign_extended(program, value).is_some() => narrow.is_signed,
            Op::Cast(Cast::Signed, a) => exact(a),
            Op::Cast(Cast::Unsigned, a) => is_natural(a),
            Op::Unary(Unary::Neg, _) | Op::Binary(Add | Sub | Mul, ..) => false,
            Op::Unary(Unary::Popcount, a) if is_natural(a) && narrow.bytes == 1 => true,
            Op::Binary(And, a, b) => exact(a) && exact(b) || is_natural(a) || is_natural(b),
            Op::Binary(Or | Xor, a, b) | Op::Select(_, a, b) => exact(a) && exact(b),
            Op::Binary(Shl, _, b) if program.constant(b).is_some() => false,
            Op::Binary(ShrU, a, b) if program.constant(b).is_some() && is_natural(a) => true,
            Op::Binary(Min | Max | MinU | MaxU, a, b) | Op::Compare(_, a, b) => {
                (exact(a) && exact(b)).then_some(true)?
            }
            _ => return None,
        })
    }

    fn reduces(&self, it: &Reduction) -> bool {
        let can_combine = match it.op {
            Binary::Add => self.narrow.bytes == 1,
            op => op != Binary::Mul,
        };
        can_combine && self.is_exact(it.value)
    }
}
