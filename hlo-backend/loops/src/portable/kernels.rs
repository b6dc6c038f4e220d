//! Pure operations: the scalar definitions, each compiled on its own for words and for chunks.

use std::sync::atomic::{Ordering, compiler_fence};

use fearless_simd::{Level, dispatch};

use super::registers::{CHUNK, Place, Registers};
use crate::ir::{Binary, Cast, Comparison, Negate, Type, Unary};
use crate::scalar::{Function, Kind, Scalar};

type Kernel = fn(&Instruction, Registers<'_>, usize);

/// A pure operation on values at known places.
#[derive(Clone, Copy)]
pub(super) struct Instruction {
    kernel: Kernel,
    level: Level,
    function: Function,
    pub operands: [Place; 3],
    pub result: Place,
}

impl Instruction {
    pub(super) fn new(
        function: Function,
        varying: bool,
        level: Level,
        operands: [Place; 3],
        result: Place,
    ) -> Self {
        let kernel = specialised(function).unwrap_or([any_word, any_lanes])[usize::from(varying)];
        Instruction { kernel, level, function, operands, result }
    }

    #[inline(always)]
    pub(super) fn run(&self, registers: Registers<'_>, lanes: usize) {
        (self.kernel)(self, registers, lanes);
    }

    #[inline(always)]
    fn on_words(&self, registers: Registers<'_>, apply: impl FnOnce([u64; 3]) -> u64) {
        let [a, b, c] = self.operands;
        let operands = [registers.get(a.offset), registers.get(b.offset), registers.get(c.offset)];
        registers.set(self.result.offset, apply(operands));
    }

    /// `A` is the type of the first operand, `T` of the others, and `R` of the result.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn on_chunks<A: Scalar, T: Scalar, R: Scalar>(
        &self,
        function: Function,
        registers: Registers<'_>,
        lanes: usize,
    ) {
        let Instruction { operands: [a, b, c], result, .. } = *self;
        for chunk in 0..lanes.div_ceil(CHUNK) {
            // Keeps the compiler from vectorising across chunks, with gathers.
            compiler_fence(Ordering::SeqCst);
            let a: [A; CHUNK] = registers.get(a.chunk(chunk));
            let b: [T; CHUNK] = registers.get(b.chunk(chunk));
            let c: [T; CHUNK] = registers.get(c.chunk(chunk));
            let mut results = [R::zeroed(); CHUNK];
            for lane in 0..CHUNK {
                let operands = [a[lane].to_word(), b[lane].to_word(), c[lane].to_word()];
                results[lane] = R::from_word(function.apply_as::<T>(operands));
            }
            registers.set(result.chunk(chunk), results);
        }
    }
}

pub(super) fn get_lane(registers: Registers<'_>, place: Place, ty: Type, lane: usize) -> u64 {
    match ty.bits() {
        64 => registers.get(place.lane::<u64>(lane)),
        _ => registers.get::<u32>(place.lane::<u32>(lane)).into(),
    }
}

pub(super) fn set_lane(registers: Registers<'_>, place: Place, ty: Type, lane: usize, bits: u64) {
    match ty.bits() {
        64 => registers.set(place.lane::<u64>(lane), bits),
        _ => registers.set(place.lane::<u32>(lane), bits as u32),
    }
}

fn any_word(it: &Instruction, registers: Registers<'_>, _lanes: usize) {
    it.on_words(registers, |operands| it.function.apply(operands));
}

fn any_lanes(it: &Instruction, registers: Registers<'_>, lanes: usize) {
    let Instruction { function, operands: [a, b, c], result, .. } = *it;
    let first = if function.kind == Kind::Select { Type::Bool } else { function.from };
    for lane in 0..lanes {
        let get = |place, ty| get_lane(registers, place, ty, lane);
        let bits = function.apply([get(a, first), get(b, function.from), get(c, function.from)]);
        set_lane(registers, result, function.to, lane, bits);
    }
}

/// The kernels for words and for chunks, if `function` is common enough to have its own.
fn specialised(function: Function) -> Option<[Kernel; 2]> {
    use {Binary::*, Cast::*, Comparison::*, Unary::*};
    const FMADD: Negate = Negate { product: false, addend: false };
    const FMSUB: Negate = Negate { product: false, addend: true };
    const FNMADD: Negate = Negate { product: true, addend: false };
    macro_rules! specialise {
        ($($from:ident -> $to:ident <$a:ty, $t:ty, $r:ty>: $($kind:ident $(($op:ident))?)*;)*) => {
            match (function.from, function.to, function.kind) {
                $($((Type::$from, Type::$to, Kind::$kind $(($op))?) => {
                    const IT: Function =
                        Function { kind: Kind::$kind $(($op))?, from: Type::$from, to: Type::$to };
                    Some([
                        |it, registers, _| specialise!(@word $kind, it, registers, $t),
                        |it, registers, lanes| {
                            dispatch!(it.level, _ => it.on_chunks::<$a, $t, $r>(IT, registers, lanes))
                        },
                    ])
                })*)*
                _ => None,
            }
        };
        // Without the extension, this one would be a library call.
        (@word Fma, $it:ident, $registers:ident, $t:ty) => {
            dispatch!($it.level, _ => specialise!(@word Other, $it, $registers, $t))
        };
        (@word $kind:ident, $it:ident, $registers:ident, $t:ty) => {
            $it.on_words($registers, #[inline(always)] |operands| IT.apply_as::<$t>(operands))
        };
    }
    specialise! {
        Bool -> Bool <u32, u32, u32>: Binary(And) Binary(Or) Binary(Xor);
        I32 -> I32 <u32, u32, u32>:
            Unary(Neg) Unary(Abs) Binary(Add) Binary(Sub) Binary(Mul) Binary(MulHighU) Binary(Min)
            Binary(Max) Binary(MinU) Binary(MaxU) Binary(And) Binary(Or) Binary(Xor) Binary(Shl)
            Binary(Shr) Binary(ShrU) Binary(RotateLeft) Select;
        I64 -> I64 <u64, u64, u64>:
            Binary(Add) Binary(Sub) Binary(Mul) Binary(Min) Binary(Max) Binary(And) Binary(Or)
            Binary(Xor) Binary(Shl) Binary(Shr) Binary(ShrU);
        F32 -> F32 <f32, f32, f32>:
            Unary(Neg) Unary(Abs) Unary(Sqrt) Unary(Floor) Unary(RoundEven) Binary(Add) Binary(Sub)
            Binary(Mul) Binary(Div) Binary(Min) Binary(Max) Binary(And) Binary(Or) Binary(Xor)
            Binary(Scale) Fma(FMADD) Fma(FMSUB) Fma(FNMADD);
        F64 -> F64 <f64, f64, f64>:
            Unary(Neg) Unary(Abs) Unary(Sqrt) Unary(Floor) Unary(Trunc) Unary(RoundEven)
            Binary(Add) Binary(Sub) Binary(Mul) Binary(Div) Binary(Min) Binary(Max) Binary(And)
            Binary(Or) Binary(Xor) Binary(Scale) Fma(FMADD) Fma(FMSUB) Fma(FNMADD);
        F32 -> F32 <u32, u32, u32>: Select;
        I64 -> I64 <u32, u64, u64>: Select;
        F64 -> F64 <u32, u64, u64>: Select;
        I32 -> Bool <u32, u32, u32>:
            Compare(Eq) Compare(Ne) Compare(Lt) Compare(Le) Compare(LtU) Compare(LeU);
        I64 -> Bool <u64, u64, u32>:
            Compare(Eq) Compare(Ne) Compare(Lt) Compare(Le) Compare(LeU);
        F32 -> Bool <f32, f32, u32>: Compare(Eq) Compare(Ne) Compare(Lt) Compare(Le);
        F64 -> Bool <f64, f64, u32>: Compare(Eq) Compare(Ne) Compare(Lt) Compare(Le);
        I32 -> I64 <u32, u32, u64>: Cast(Signed) Cast(Unsigned);
        I32 -> F32 <u32, u32, f32>: Cast(Signed) Cast(Bits);
        I32 -> F64 <u32, u32, f64>: Cast(Signed);
        I64 -> I32 <u64, u64, u32>: Cast(Signed);
        I64 -> F64 <u64, u64, f64>: Cast(Bits);
        F32 -> I32 <f32, f32, u32>: Cast(Signed) Cast(Bits);
        F32 -> F64 <f32, f32, f64>: Cast(Signed);
        F64 -> I64 <f64, f64, u64>: Cast(Bits);
        F64 -> F32 <f64, f64, f32>: Cast(Signed);
    }
}
