//! `rng_bit_generator` as integer arithmetic, which fuses with its users. The bits are XLA's.

use hlo_ops::dialects::stablehlo::{
    Add, BitcastConvert, ComparisonDirection, Concatenate, Multiply, Or, RngAlgorithm,
    RngBitGenerator, ShiftLeft, ShiftRightLogical, Xor,
};
use hlo_ops::ir::{ElementType, ValueId};

use super::Result;
use crate::edit::{Replacement, Replacer};

const U32: ElementType = ElementType::U32;
const U64: ElementType = ElementType::U64;

/// The low and the high 32 bits.
fn split(emit: &mut Replacer<'_>, word: ValueId) -> Result<[ValueId; 2]> {
    let high = emit.with_integer(ShiftRightLogical::def(), word, 32)?;
    Ok([emit.convert(word, &U32)?, emit.convert(high, &U32)?])
}

fn join(emit: &mut Replacer<'_>, pair: &[ValueId]) -> Result<ValueId> {
    let (low, high) = (emit.convert(pair[0], &U64)?, emit.convert(pair[1], &U64)?);
    let high = emit.with_integer(ShiftLeft::def(), high, 32)?;
    emit.apply(Or::def(), [low, high])
}

fn threefry(emit: &mut Replacer<'_>, key: ValueId, counters: ValueId) -> Result<Vec<ValueId>> {
    const ROTATIONS: [[i128; 4]; 2] = [[13, 15, 26, 6], [17, 29, 16, 24]];
    let ([first, second], [mut x, mut y]) = (split(emit, key)?, split(emit, counters)?);
    let both = emit.apply(Xor::def(), [first, second])?;
    let schedule = [first, second, emit.with_integer(Xor::def(), both, 0x1BD1_1BDA)?];
    for injection in 0..6 {
        for &distance in if injection == 0 { &[][..] } else { &ROTATIONS[(injection - 1) % 2] } {
            x = emit.apply(Add::def(), [x, y])?;
            let upper = emit.with_integer(ShiftLeft::def(), y, distance)?;
            let lower = emit.with_integer(ShiftRightLogical::def(), y, 32 - distance)?;
            let rotated = emit.apply(Or::def(), [upper, lower])?;
            y = emit.apply(Xor::def(), [rotated, x])?;
        }
        let tweaked =
            emit.with_integer(Add::def(), schedule[(injection + 1) % 3], injection as i128)?;
        x = emit.with_spread(Add::def(), x, schedule[injection % 3], &[])?;
        y = emit.with_spread(Add::def(), y, tweaked, &[])?;
    }
    Ok(vec![x, y])
}

fn philox(
    emit: &mut Replacer<'_>,
    key: ValueId,
    [low, high]: [ValueId; 2],
) -> Result<Vec<ValueId>> {
    let (key, mut words) = (split(emit, key)?, [split(emit, low)?, split(emit, high)?]);
    for round in 0..10 {
        let mut half = |own: usize, multiplier: i128, key_step: i128| -> Result<[ValueId; 2]> {
            let wide = emit.convert(words[1 - own][0], &U64)?;
            let product = emit.with_integer(Multiply::def(), wide, multiplier)?;
            let [low, high] = split(emit, product)?;
            let mixed = emit.apply(Xor::def(), [high, words[own][1]])?;
            let round_key = emit.with_integer(Add::def(), key[own], round * key_step)?;
            Ok([emit.with_spread(Xor::def(), mixed, round_key, &[])?, low])
        };
        words = [half(0, 0xCD9E_8D57, 0x9E37_79B9)?, half(1, 0xD251_1F53, 0xBB67_AE85)?];
    }
    Ok(words.concat())
}

/// Adds `amounts` to the 128-bit number in `low` and `high`.
fn advance(
    emit: &mut Replacer<'_>,
    [low, high]: [ValueId; 2],
    amounts: ValueId,
) -> Result<[ValueId; 2]> {
    let sums = emit.with_spread(Add::def(), amounts, low, &[])?;
    let wrapped = emit.compare(sums, ComparisonDirection::Lt, amounts)?;
    let carries = emit.convert(wrapped, &U64)?;
    Ok([sums, emit.with_spread(Add::def(), carries, high, &[])?])
}

/// Reshapes each of `parts` to `shape`, and concatenates them along its second dimension.
fn interleave(emit: &mut Replacer<'_>, parts: &[ValueId], shape: &[usize]) -> Result<ValueId> {
    let parts = parts.iter().map(|&part| emit.reshape(part, shape)).collect::<Result<Vec<_>>>()?;
    emit.value(Concatenate::build(&parts, 1))
}

/// Reads the bits of `value` as `shape` of `element`.
fn repack(
    emit: &mut Replacer<'_>,
    value: ValueId,
    shape: &[usize],
    element: ElementType,
) -> Result<ValueId> {
    let (from, to) = (emit.element(value).bit_width() as usize, element.bit_width() as usize);
    let words = shape.iter().product::<usize>() * to / 64;
    let grouped = |width: usize| if width == 64 { vec![words] } else { vec![words, 64 / width] };
    let rows = emit.reshape(value, &grouped(from))?;
    let cast = emit.typed(BitcastConvert::build(rows), &grouped(to), element)?;
    emit.reshape(cast, shape)
}

pub fn generate(emit: &mut Replacer<'_>) -> Replacement {
    let op: RngBitGenerator = emit.view();
    let (is_threefry, state) =
        (op.rng_algorithm() == RngAlgorithm::ThreeFry, op.initial_state().id());
    let (shape, element) = (emit.shape(op.output().id())?, emit.element(op.output().id()));
    let (state_shape, state_element) = (emit.shape(state)?, emit.element(state));
    let state_bits = state_shape.iter().product::<usize>() * state_element.bit_width() as usize;
    if state_bits != 128 && state_bits != 192 {
        return Err(op.error(format_args!("needs a state of 128 or 192 bits, not {state_bits}")));
    }
    let packed = repack(emit, state, &[state_bits / 64], U64)?;
    let mut words = (0..state_bits / 64)
        .map(|position| emit.item(packed, position))
        .collect::<Result<Vec<_>>>()?;

    // The values of one block are neighbours along the middle of these three dimensions.
    let is_wide = element.bit_width() == 64;
    let longest = || shape.iter().position(|size| Some(size) == shape.iter().max());
    let [outer, middle, inner] = match shape.iter().position(|size| size % 2 == 0).or_else(longest)
    {
        Some(d) if is_threefry => {
            [&shape[..d], &shape[d..=d], &shape[d + 1..]].map(|sizes| sizes.iter().product())
        }
        _ => [1, shape.iter().product::<usize>(), 1],
    };
    let per_block = (if is_threefry { 2 } else { 4 }) / (if is_wide { 2 } else { 1 });
    let rows = outer * middle.div_ceil(per_block);

    let counter = [words[1], *words.get(2).unwrap_or(&words[0])];
    let offsets = emit.iota(U64, &[rows * inner], 0)?;
    let counters = advance(emit, counter, offsets)?;
    let mut parts = if is_threefry {
        threefry(emit, words[0], counters[0])
    } else {
        philox(emit, words[0], counters)
    }?;
    if is_wide {
        parts = parts.chunks(2).map(|pair| join(emit, pair)).collect::<Result<_>>()?;
    }
    let bits = interleave(emit, &parts, &[rows, 1, inner])?;
    let bits = emit.reshape(bits, &[outer, middle.next_multiple_of(per_block), inner])?;
    let bits = emit.narrow(bits, 1, 0..middle)?;
    let bits = emit.reshape(bits, &shape)?;
    let bits = emit.convert(bits, &ElementType::unsigned(element.bit_width()))?;

    let used = emit.integer(U64, &[], (rows * inner) as i128)?;
    let advanced = advance(emit, counter, used)?.into_iter().take(if is_threefry { 1 } else { 2 });
    words[1..].iter_mut().zip(advanced).for_each(|(word, advanced)| *word = advanced);
    let packed = interleave(emit, &words, &[1, 1])?;
    Ok(Some(vec![
        repack(emit, packed, &state_shape, state_element)?,
        emit.bitcast(bits, &element)?,
    ]))
}
