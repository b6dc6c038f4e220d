//! Reads a comparator as a list of keys, so that a sort need not call it for each pair.

use hlo_kernels::{KeyKind, SortKey};
use hlo_ops::dialects::stablehlo::{
    And, Compare, ComparisonDirection, ComparisonType, Imag, Or, Real, Select,
};
use hlo_ops::ir::{ElementType, FloatFormat, Op, OpView, Region, Value};

/// The keys of a comparator of the form `a < b or (a == b and ...)`.
pub(crate) fn sort_keys(comparator: Region<'_>) -> Option<Vec<SortKey>> {
    let (mut rest, mut keys) = (comparator.yielded().single()?, Vec::new());
    while let Some((before, tied)) = rest.defined_by::<Or>().and_then(|or| split::<Compare>(*or)) {
        let is_tie = |test: Compare<'_>| {
            test.comparison_direction() == ComparisonDirection::Eq
                && test.compare_type() == before.compare_type()
                && test.operands().ids() == before.operands().ids()
        };
        let both = tied.defined_by::<And>()?;
        let tie = both.operands().iter().position(|side| side.defined_by().is_some_and(is_tie))?;
        keys.push(key(before, comparator)?);
        rest = both.operands().at(1 - tie);
    }
    keys.push(key(rest.defined_by()?, comparator)?);
    Some(keys)
}

/// The operand of a binary op that a `T` defines, and the other one.
fn split<'m, T: OpView<'m>>(op: Op<'m>) -> Option<(T, Value<'m>)> {
    (0..2).find_map(|side| Some((op.operands().at(side).defined_by()?, op.operands().at(1 - side))))
}

fn key(test: Compare<'_>, comparator: Region<'_>) -> Option<SortKey> {
    let is_greater = match test.comparison_direction() {
        ComparisonDirection::Lt => false,
        ComparisonDirection::Gt => true,
        _ => return None,
    };
    let mut is_total = test.compare_type() == Some(ComparisonType::Totalorder);
    let mut sides = [test.lhs(), test.rhs()];
    if let (true, [Some(lhs), Some(rhs)]) = (is_total, sides.map(before_normalising)) {
        (sides, is_total) = ([lhs, rhs], false);
    }
    let [(lhs, half), (rhs, other_half)] = sides.map(before_halving);
    let [lhs, rhs] =
        [lhs, rhs].map(|side| comparator.arguments().iter().position(|argument| argument == side));
    let (lhs, rhs) = lhs.zip(rhs).filter(|(lhs, rhs)| lhs ^ rhs == 1 && half == other_half)?;
    let kind = key_kind(sides[0].ty().element()?, is_total)?;
    Some(SortKey { operand: lhs / 2, half, kind, descending: is_greater == (lhs < rhs) })
}

/// The complex number that `value` is a half of, and which half; or else `value` itself.
fn before_halving(value: Value<'_>) -> (Value<'_>, Option<usize>) {
    let is_complex =
        |value: Value<'_>| matches!(value.ty().element(), Some(ElementType::Complex(_)));
    match value.defining_op().filter(|op| op.operands().single().is_some_and(is_complex)) {
        Some(op) if op.is::<Real>() => (op.operands().at(0), Some(0)),
        Some(op) if op.is::<Imag>() => (op.operands().at(0), Some(1)),
        _ => (value, None),
    }
}

/// `x`, if `value` is `x` with every zero and every NaN made positive.
fn before_normalising(value: Value<'_>) -> Option<Value<'_>> {
    let number = |value: Value<'_>| value.as_constant()?.floats()?.next();
    let is_positive = |value: Value<'_>| {
        let sign = value.as_constant().and_then(|constant| constant.raw_bytes().last());
        sign.is_some_and(|byte| byte & 0x80 == 0)
    };
    let test = |select: Select<'_>, direction, x| {
        let test = select.pred().defined_by::<Compare>()?;
        let is_plain = !matches!(
            test.compare_type(),
            Some(ComparisonType::Totalorder | ComparisonType::Weakorder)
        );
        (is_plain && test.comparison_direction() == direction && test.lhs().id() == x)
            .then(|| test.rhs().id())
    };
    let nans = value.defined_by::<Select>()?;
    let zeros = nans.on_false().defined_by::<Select>()?;
    let (x, module) = (zeros.on_false(), nans.module());
    let matches = test(nans, ComparisonDirection::Ne, x.id())? == x.id()
        && number(module.value(test(zeros, ComparisonDirection::Eq, x.id())?))? == 0.0
        && number(nans.on_true())?.is_nan()
        && number(zeros.on_true())? == 0.0
        && is_positive(nans.on_true())
        && is_positive(zeros.on_true());
    matches.then_some(x)
}

/// How to order elements of this type, if the kernels can.
pub(crate) fn key_kind(element: &ElementType, is_total: bool) -> Option<KeyKind> {
    let &ElementType::Float(format) = element else {
        let integer = element.stored_integer().filter(|integer| integer.width() <= 64)?;
        return Some(if integer.is_signed() { KeyKind::Signed } else { KeyKind::Unsigned });
    };
    let is_ieee =
        [FloatFormat::BF16, FloatFormat::F16, FloatFormat::F32, FloatFormat::F64].contains(&format);
    let bits = format.bit_width();
    is_ieee.then(|| match is_total {
        true => KeyKind::TotalFloat { bits },
        false => KeyKind::Float { bits, largest: format.encode(f64::INFINITY) },
    })
}
