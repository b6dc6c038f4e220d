//! The pure operations.

use super::Builder;
use super::halves::Half;
use crate::ir::{Binary, Cast, Comparison, Libm, Negate, Op, Type, Unary, Value};

macro_rules! shorthands {
    ($method:ident, $kind:ident: $($name:ident = $op:ident),*) => {$(
        pub fn $name(&mut self, a: Value, b: Value) -> Value {
            self.$method($kind::$op, a, b)
        }
    )*};
}

impl Builder {
    shorthands!(binary, Binary: add = Add, sub = Sub, mul = Mul, div = Div, min = Min, max = Max);
    shorthands!(binary, Binary: and = And, or = Or, xor = Xor);
    shorthands!(compare, Comparison: eq = Eq, ne = Ne, lt = Lt, le = Le);

    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        let ty = self.ty(a);
        assert!(op.accepts(ty), "{op:?} of {ty:?}");
        match (op, self.op(a)) {
            (Unary::Not, _) => self.binary_int(Binary::Xor, a, -1),
            (Unary::Neg, Op::Unary(Unary::Neg, inner)) => inner,
            (Unary::Abs, Op::Unary(Unary::Abs, _)) => a,
            (Unary::Abs, _) if ty.is_integer() && self.range(a).low >= 0 => a,
            _ => self.pure(Op::Unary(op, a), ty),
        }
    }

    pub fn not(&mut self, a: Value) -> Value {
        self.unary(Unary::Not, a)
    }

    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let ty = self.common_type(a, b);
        assert!(op.accepts(ty), "{op:?} of {ty:?}");
        let order = |value| (self.as_constant(value).is_some(), value);
        let (a, b) = if op.is_commutative() && order(a) > order(b) { (b, a) } else { (a, b) };
        self.simplify_binary(op, a, b).unwrap_or_else(|| self.pure(Op::Binary(op, a, b), ty))
    }

    /// A binary operation whose second operand is an integer constant.
    pub fn binary_int(&mut self, op: Binary, a: Value, b: i64) -> Value {
        let b = self.int(self.ty(a), b);
        self.binary(op, a, b)
    }

    /// Booleans compare as 0 and 1.
    pub fn compare(&mut self, op: Comparison, a: Value, b: Value) -> Value {
        let ty = self.common_type(a, b);
        assert!(!ty.is_float() || !matches!(op, Comparison::LtU | Comparison::LeU), "{op:?}");
        self.simplify_compare(op, a, b)
            .unwrap_or_else(|| self.pure(Op::Compare(op, a, b), Type::Bool))
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        assert_eq!(self.ty(condition), Type::Bool);
        let ty = self.common_type(a, b);
        self.simplify_select(condition, a, b)
            .unwrap_or_else(|| self.pure(Op::Select(condition, a, b), ty))
    }

    /// `a * b + c` with one rounding. A plain product and sum are never contracted into this.
    pub fn fma(&mut self, a: Value, b: Value, c: Value) -> Value {
        let ty = self.common_type(a, b);
        assert!(ty.is_float() && self.ty(c) == ty);
        let mut negate = Negate::default();
        let strip = |value, flag: &mut bool| match self.op(value) {
            Op::Unary(Unary::Neg, inner) => {
                *flag ^= true;
                inner
            }
            _ => value,
        };
        let (a, b) = (strip(a, &mut negate.product), strip(b, &mut negate.product));
        let c = strip(c, &mut negate.addend);
        self.pure(Op::Fma(negate, a, b, c), ty)
    }

    /// Converts by value, integers being signed. Floats are truncated and saturate, with NaN giving
    /// 0; integers wrap; booleans are 0 and 1, and anything but zero is true.
    pub fn convert(&mut self, a: Value, to: Type) -> Value {
        self.cast_value(Cast::Signed, a, to)
    }

    /// As [`Self::convert`], integers being unsigned.
    pub fn convert_unsigned(&mut self, a: Value, to: Type) -> Value {
        self.cast_value(Cast::Unsigned, a, to)
    }

    pub fn bitcast(&mut self, a: Value, to: Type) -> Value {
        assert_eq!(self.ty(a).bits(), to.bits());
        match self.op(a) {
            _ if self.ty(a) == to => a,
            Op::Cast(Cast::Bits, inner) => inner,
            _ => self.pure(Op::Cast(Cast::Bits, a), to),
        }
    }

    /// The `F32` equal to the IEEE half in the low bits of an `I32`.
    pub fn half_to_f32(&mut self, bits: Value) -> Value {
        assert_eq!(self.ty(bits), Type::I32);
        self.pure(Op::Cast(Cast::FromHalf, bits), Type::F32)
    }

    /// The bits of the IEEE half nearest to an `F32`, as an `I32`.
    pub fn f32_to_half(&mut self, a: Value) -> Value {
        assert_eq!(self.ty(a), Type::F32);
        self.half_bits(a, Half::Ieee)
            .unwrap_or_else(|| self.pure(Op::Cast(Cast::ToHalf, a), Type::I32))
    }

    /// Calls a scalar function in double precision.
    pub(crate) fn call(&mut self, function: Libm, a: Value, b: Value) -> Value {
        let ty = self.common_type(a, b);
        self.pure(Op::Call(function, a, b), ty)
    }

    fn cast_value(&mut self, cast: Cast, a: Value, to: Type) -> Value {
        let from = self.ty(a);
        match (from, to) {
            _ if from == to => a,
            (Type::Bool, _) => {
                let one = if to.is_float() { to.float_bits(1.0) } else { 1 };
                let (one, zero) = (self.constant(to, one), self.constant(to, 0));
                self.select(a, one, zero)
            }
            (_, Type::Bool) => {
                let zero = self.constant(from, 0);
                self.ne(a, zero)
            }
            (Type::I64, Type::I32) => self.narrow(a),
            (Type::I32 | Type::I64, _) => {
                let range = self.range(a);
                let cast = if range.low >= 0 { Cast::Signed } else { cast };
                let narrows = from == Type::I64 && cast == Cast::Signed && range.fits(Type::I32);
                let a = if narrows { self.narrow(a) } else { a };
                self.pure(Op::Cast(cast, a), to)
            }
            _ => self.pure(Op::Cast(if to.is_float() { Cast::Signed } else { cast }, a), to),
        }
    }

    fn common_type(&self, a: Value, b: Value) -> Type {
        assert_eq!(self.ty(a), self.ty(b), "the types of {a} and {b}");
        self.ty(a)
    }
}
