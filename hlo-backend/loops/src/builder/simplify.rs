//! Local rewrites. None changes a result, but for the payload of a NaN.

use super::Builder;
use super::halves::Half;
use crate::ir::{Binary, Comparison, Op, Type, Unary, Value};

impl Builder {
    /// A constant operand of a commutative operation is the second one.
    pub(super) fn simplify_binary(&mut self, op: Binary, a: Value, b: Value) -> Option<Value> {
        use Binary::*;
        let (ty, constant) = (self.ty(a), self.as_constant(b));
        if constant.is_some() && self.as_constant(a).is_some() {
            return None;
        }
        match op {
            _ if constant.is_some() && constant == op.identity(ty) => Some(a),
            And | Or | Min | Max | MinU | MaxU if a == b => Some(a),
            And if constant == Some(0) => Some(b),
            Or if constant == Some(ty.ones()) => Some(b),
            _ if ty.is_float() => self.simplify_float(op, a, b),
            Xor | Sub if a == b => Some(self.constant(ty, 0)),
            _ if ty == Type::Bool => self.merge_constants(op, a, b),
            _ => self.merge_constants(op, a, b).or_else(|| self.simplify_integer(op, a, b)),
        }
    }

    /// `(x op first) op b` as `x op (first op b)`, where only `x` is no constant.
    fn merge_constants(&mut self, op: Binary, a: Value, b: Value) -> Option<Value> {
        use Binary::*;
        let Op::Binary(inner_op @ (Add | Mul | And | Or | Xor), x, first) = self.op(a) else {
            return None;
        };
        let constants = [x, first, b].map(|value| self.as_constant(value).is_some());
        (inner_op == op && constants == [false, true, true]).then(|| {
            let merged = self.binary(op, first, b);
            self.binary(op, x, merged)
        })
    }

    fn simplify_float(&mut self, op: Binary, a: Value, b: Value) -> Option<Value> {
        let ty = self.ty(a);
        let constant = self.as_constant(b).map(|bits| ty.float(bits));
        match (op, constant, self.op(a), self.op(b)) {
            (Binary::Mul, Some(-1.0), ..) => Some(self.unary(Unary::Neg, a)),
            (Binary::Sub, Some(constant), ..) => {
                let negated = self.float(ty, -constant);
                Some(self.add(a, negated))
            }
            (Binary::Div, Some(divisor), ..) if has_exact_reciprocal(divisor, ty) => {
                let reciprocal = self.float(ty, divisor.recip());
                Some(self.mul(a, reciprocal))
            }
            (Binary::Add, _, _, Op::Unary(Unary::Neg, b)) => Some(self.sub(a, b)),
            (Binary::Add, None, Op::Unary(Unary::Neg, a), _) => Some(self.sub(b, a)),
            (Binary::Sub, _, _, Op::Unary(Unary::Neg, b)) => Some(self.add(a, b)),
            _ => None,
        }
    }

    fn simplify_integer(&mut self, op: Binary, a: Value, b: Value) -> Option<Value> {
        use Binary::*;
        let (ty, x, y) = (self.ty(a), self.range(a), self.range(b));
        let width = i64::from(ty.bits());
        let natural = x.low >= 0 && y.low >= 0;
        if (op, ty, self.as_int(b)) == (ShrU, Type::I32, Some(16))
            && let Some(bits) = self.half_bits(a, Half::Upper)
        {
            return Some(bits);
        }
        Some(match (op, self.as_int(b)) {
            (Sub, Some(constant)) => self.binary_int(Add, a, constant.wrapping_neg()),
            (Shl | Shr | ShrU | RotateLeft, Some(0)) => a,
            (Shl | ShrU, Some(amount)) if !(0..width).contains(&amount) => self.int(ty, 0),
            (Shr, Some(amount)) if !(0..width).contains(&amount) => {
                self.binary_int(Shr, a, width - 1)
            }
            (ShrU, Some(amount)) if x.low >= 0 => {
                let shifted = self.pure(Op::Binary(ShrU, a, b), ty);
                self.refine(shifted, x.low >> amount, x.high >> amount);
                if x.high >> amount == 0 { self.int(ty, 0) } else { shifted }
            }
            (Shr, _) if x.low >= 0 => self.binary(ShrU, a, b),
            (And, Some(mask)) if mask & mask.wrapping_add(1) == 0 && x.within(0, mask) => a,
            (Div | DivU | Rem | RemU, Some(divisor)) => self.divide(op, a, divisor),
            (MinU, _) if natural => self.min(a, b),
            (MaxU, _) if natural => self.max(a, b),
            (Min, _) if x.high <= y.low => a,
            (Min, _) if y.high <= x.low => b,
            (Max, _) if x.high <= y.low => b,
            (Max, _) if y.high <= x.low => a,
            (Or, _) => self.rotation(a, b).or_else(|| self.rotation(b, a))?,
            _ => return None,
        })
    }

    /// Recognises `x << n | x >> (width - n)`.
    fn rotation(&mut self, left: Value, right: Value) -> Option<Value> {
        let (Op::Binary(Binary::Shl, x, up), Op::Binary(Binary::ShrU, y, down)) =
            (self.op(left), self.op(right))
        else {
            return None;
        };
        let total = self.as_int(up)? + self.as_int(down)?;
        (x == y && total == i64::from(self.ty(x).bits()))
            .then(|| self.binary(Binary::RotateLeft, x, up))
    }

    pub(super) fn simplify_compare(&mut self, op: Comparison, a: Value, b: Value) -> Option<Value> {
        use Comparison::*;
        let ty = self.ty(a);
        if ty == Type::Bool {
            let not_a = self.not(a);
            return Some(match op {
                Eq => self.xor(not_a, b),
                Ne => self.xor(a, b),
                Lt | LtU => self.and(not_a, b),
                Le | LeU => self.or(not_a, b),
            });
        }
        if ty.is_float() {
            return None;
        }
        let (x, y) = (self.range(a), self.range(b));
        let natural = x.low >= 0 && y.low >= 0;
        Some(match op {
            _ if a == b => self.bool(matches!(op, Eq | Le | LeU)),
            LtU if natural => self.lt(a, b),
            LeU if natural => self.le(a, b),
            Eq | Ne if x.high < y.low || y.high < x.low => self.bool(op == Ne),
            Lt if x.high < y.low || y.high <= x.low => self.bool(x.high < y.low),
            Le if x.high <= y.low || y.high < x.low => self.bool(x.high <= y.low),
            // Twice as many lanes fit in a vector.
            _ if ty == Type::I64
                && (self.is_varying(a) || self.is_varying(b))
                && x.fits(Type::I32)
                && y.fits(Type::I32) =>
            {
                let (a, b) = (self.narrow(a), self.narrow(b));
                self.compare(op, a, b)
            }
            _ => return None,
        })
    }

    pub(super) fn simplify_select(&mut self, test: Value, a: Value, b: Value) -> Option<Value> {
        if let Some(constant) = self.as_constant(test) {
            return Some(if constant != 0 { a } else { b });
        }
        let is_masked_load = matches!(self.op(a), Op::Load(access) if access.mask == Some(test));
        Some(match self.op(test) {
            _ if a == b || is_masked_load && self.as_constant(b) == Some(0) => a,
            Op::Binary(Binary::Xor, inner, one) if self.as_constant(one) == Some(1) => {
                self.select(inner, b, a)
            }
            _ if self.ty(a) == Type::Bool => {
                let otherwise = self.not(test);
                let (a, b) = (self.and(test, a), self.and(otherwise, b));
                self.or(a, b)
            }
            _ => return None,
        })
    }
}

fn has_exact_reciprocal(value: f64, ty: Type) -> bool {
    let is_power_of_two = value.is_normal() && value.to_bits() << 12 == 0;
    is_power_of_two && ty.float(ty.float_bits(value.recip())) == value.recip()
}
