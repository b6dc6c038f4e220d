//! Each operation, on every consumer, against its scalar definition.

use super::{TYPES, is_same};
use crate::compiled::Consumer;
use crate::testing::{Random, each_consumer, elementwise};
use crate::{Binary, Builder, Comparison, Type, Unary, Value};

pub(super) const BINARY: [Binary; 19] = {
    use Binary::*;
    [
        Add, Sub, Mul, MulHighU, Div, DivU, Rem, RemU, Min, Max, MinU, MaxU, And, Or, Xor, Shl,
        Shr, ShrU, RotateLeft,
    ]
};

pub(super) fn unary_ops(ty: Type) -> &'static [Unary] {
    use Unary::*;
    match ty {
        Type::Bool => &[Not],
        Type::I32 | Type::I64 => &[Neg, Abs, Not, Popcount, LeadingZeros],
        Type::F32 | Type::F64 => &[Neg, Abs, Sqrt, Floor, Ceil, Trunc, RoundEven],
    }
}

pub(super) fn comparisons(ty: Type) -> &'static [Comparison] {
    use Comparison::*;
    if ty.is_float() { &[Eq, Ne, Lt, Le] } else { &[Eq, Ne, Lt, Le, LtU, LeU] }
}

type Build<'a> = &'a dyn Fn(&mut Builder, &[Value]) -> Value;

/// The result on constants, which the builder folds by the scalar definitions.
fn folded(ty: Type, operands: &[u64], build: Build<'_>) -> (Type, u64) {
    let mut b = Builder::new();
    let operands: Vec<_> = operands.iter().map(|&bits| b.constant(ty, bits)).collect();
    let result = build(&mut b, &operands);
    (b.ty(result), b.as_constant(result).unwrap())
}

fn check_on(
    consumers: &[Consumer],
    name: &str,
    ty: Type,
    xs: &[u64],
    ys: &[u64],
    build: Build<'_>,
) {
    let expected: Vec<_> = xs.iter().zip(ys).map(|(&x, &y)| folded(ty, &[x, y], build)).collect();
    for (consumer, in_lanes) in consumers.iter().flat_map(|&it| [(it, true), (it, false)]) {
        let results = elementwise(consumer, in_lanes, &[(ty, xs), (ty, ys)], build);
        for (i, (&result, &(to, expected))) in results.iter().zip(&expected).enumerate() {
            assert!(
                is_same(to, result, expected),
                "{name} of {ty:?} {:#x}, {:#x} is {expected:#x}, not {result:#x} ({consumer:?}, lanes: {in_lanes})",
                xs[i],
                ys[i]
            );
        }
    }
}

fn values(ty: Type) -> Vec<u64> {
    let (mut random, mut values) = (Random::new(1), Random::specials(ty));
    values.extend((0..3).map(|_| random.bits(ty)));
    values
}

fn check_unary(name: &str, ty: Type, build: &dyn Fn(&mut Builder, Value) -> Value) {
    check_on(&each_consumer(), name, ty, &values(ty), &values(ty), &|b, it| build(b, it[0]));
}

/// Tries all pairs of values, then each as a constant, which takes other paths through the
/// builder and the emitter.
fn check_binary(name: &str, ty: Type, build: &dyn Fn(&mut Builder, Value, Value) -> Value) {
    let values = values(ty);
    let (xs, ys): (Vec<_>, Vec<_>) =
        values.iter().flat_map(|&x| values.iter().map(move |&y| (x, y))).unzip();
    let consumers = each_consumer();
    check_on(&consumers, name, ty, &xs, &ys, &|b, it| build(b, it[0], it[1]));
    for &constant in &values {
        check_on(
            &consumers[consumers.len() - 2..],
            name,
            ty,
            &values,
            &vec![constant; values.len()],
            &|b, it| {
                let constant = b.constant(ty, constant);
                build(b, it[0], constant)
            },
        );
    }
}

#[test]
fn unary_operations() {
    for ty in TYPES {
        for &op in unary_ops(ty) {
            check_unary(&format!("{op:?}"), ty, &|b, x| b.unary(op, x));
        }
    }
}

#[test]
fn binary_operations() {
    for ty in TYPES {
        for op in BINARY.into_iter().filter(|op| op.accepts(ty)) {
            check_binary(&format!("{op:?}"), ty, &|b, x, y| b.binary(op, x, y));
        }
    }
}

#[test]
fn division_of_naturals_by_constants() {
    for (ty, op) in [(Type::I32, Binary::Div), (Type::I64, Binary::Div), (Type::I64, Binary::Rem)] {
        check_binary("natural division", ty, &|b, x, y| {
            let natural = b.binary_int(Binary::ShrU, x, 1);
            b.binary(op, natural, y)
        });
    }
}

#[test]
fn comparisons_and_selections() {
    for ty in TYPES {
        for &op in comparisons(ty) {
            check_binary(&format!("{op:?}"), ty, &|b, x, y| b.compare(op, x, y));
        }
        check_binary("select", ty, &|b, x, y| {
            let is_less = b.lt(x, y);
            b.select(is_less, y, x)
        });
    }
}

#[test]
fn conversions() {
    for (from, to) in TYPES.into_iter().flat_map(|from| TYPES.map(|to| (from, to))) {
        check_unary(&format!("convert to {to:?}"), from, &|b, x| b.convert(x, to));
        check_unary(&format!("unsigned to {to:?}"), from, &|b, x| b.convert_unsigned(x, to));
        if from.bits() == to.bits() {
            check_unary("bitcast", from, &|b, x| b.bitcast(x, to));
        }
    }
    check_unary("from half", Type::I32, &|b, x| b.half_to_f32(x));
    check_unary("to half", Type::F32, &|b, x| b.f32_to_half(x));
}

#[test]
fn the_definitions_are_total() {
    let integer = |op, x: i32, y: i32| {
        folded(Type::I32, &[x as u64, y as u64], &|b, it| b.binary(op, it[0], it[1])).1 as i32
    };
    assert_eq!([integer(Binary::Div, 7, 0), integer(Binary::DivU, 7, 0)], [-1, -1]);
    assert_eq!([integer(Binary::Rem, 7, 0), integer(Binary::RemU, -7, 0)], [7, -7]);
    assert_eq!(
        [integer(Binary::Div, i32::MIN, -1), integer(Binary::Rem, i32::MIN, -1)],
        [i32::MIN, 0]
    );
    assert_eq!([Binary::Shl, Binary::Shr, Binary::ShrU].map(|op| integer(op, -8, 32)), [0, -1, 0]);

    let bits = |x| Type::F32.float_bits(x);
    let float =
        |op, x, y| folded(Type::F32, &[bits(x), bits(y)], &|b, it| b.binary(op, it[0], it[1])).1;
    assert_eq!([float(Binary::Min, 0.0, -0.0), float(Binary::Max, -0.0, 0.0)], [bits(-0.0), 0]);
    assert_eq!(
        [float(Binary::Min, f64::NAN, 1.0), float(Binary::Max, 1.0, f64::NAN)],
        [bits(f64::NAN); 2]
    );
    let convert = |x| folded(Type::F32, &[bits(x)], &|b, it| b.convert(it[0], Type::I32)).1 as i32;
    assert_eq!([f64::NAN, 1e10, -1e10, -2.9].map(convert), [0, i32::MAX, i32::MIN, -2]);
}
