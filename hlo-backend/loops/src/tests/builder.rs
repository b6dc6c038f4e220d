//! What the builder makes of a program, and that its index arithmetic keeps the value.

use std::sync::Arc;

use fearless_simd::Level;

use crate::compiled::Consumer;
use crate::scalar::Scalar;
use crate::testing::{Random, each_consumer, run, to_bytes};
use crate::{Binary, Builder, Fault, Memory, Program, Type, Value};

/// The dump, with values numbered in order of appearance.
fn text(b: Builder) -> String {
    let (dump, mut names) = (b.finish().to_string(), Vec::new());
    let rename = |word: &str| {
        let name = word.trim_end_matches(|it: char| !it.is_alphanumeric());
        if name.strip_prefix('v').is_none_or(|it| it.parse::<u32>().is_err()) {
            return word.to_owned();
        }
        if !names.iter().any(|it| it == name) {
            names.push(name.to_owned());
        }
        format!("v{}{}", names.iter().position(|it| it == name).unwrap(), &word[name.len()..])
    };
    dump.split_inclusive(|it: char| !it.is_alphanumeric()).map(rename).collect()
}

#[test]
fn addresses_become_strides_and_invariants_leave_loops() {
    let mut b = Builder::new();
    let (x, scale, y) = (b.input(4 * 240), b.input(4 * 10), b.output(4 * 240));
    let [zero, rows, columns] = [0, 10, 24].map(|it| b.index(it));
    b.for_loop(zero, rows, 1, &[], |b, row, _| {
        b.lanes(zero, columns, |b, column| {
            let start = b.mul(row, columns);
            let index = b.add(start, column);
            let (row_again, is_inside) = (b.div(index, columns), b.lt(column, columns));
            let factor = b.load_masked(scale, Memory::F32, row_again, is_inside);
            let [first, second] = [(); 2].map(|()| b.load(x, Memory::F32, index));
            let (sum, _unused) = (b.fma(factor, first, second), b.div(first, factor));
            b.store(y, Memory::F32, index, sum);
        });
        Vec::new()
    });
    let expected = "\
input b0: 960 bytes
input b1: 40 bytes
output b2: 960 bytes
v0: i64 = base b1
v1: i64 = base b0
v2: i64 = base b2
for v3 in 0..10 by 1:
  v4: i64 = mul v3, 4
  v5: i64 = add v0, v4
  v6: f32 = load f32 b1[v5]
  v7: i64 = mul v3, 96
  v8: i64 = add v1, v7
  v9: i64 = add v7, v2
  v10: <f32> = splat v6
  lanes 24:
    v11: <f32> = load f32 b0[v8] stride 1
    v12: <f32> = fmadd v10, v11, v11
    store f32 b2[v9] stride 1 <- v12
";
    assert_eq!(text(b), expected);
}

#[test]
fn nothing_is_hoisted_out_of_a_branch_or_an_unsafe_load_out_of_a_loop() {
    let mut b = Builder::new();
    let (x, y) = (b.input(8), b.output(8));
    let (count, index, zero) = (b.argument(0..=9), b.argument(0..=9), b.index(0));
    let is_inside = b.eq(index, zero);
    let guarded = b.load_masked(x, Memory::I64, index, is_inside);
    let sum = b.for_loop(zero, count, 1, &[guarded], |b, _, sum| {
        let term = b.load(x, Memory::I64, index);
        vec![b.add(sum[0], term)]
    });
    b.store(y, Memory::I64, zero, sum[0]);
    let (program, portable) = (Arc::new(b.finish()), Consumer::Portable(Level::new()));
    let program = Program::clone(program.without_guards());
    let result = |arguments: &[i64]| {
        let mut buffers = [to_bytes(Memory::I64, &[5]), vec![1; 8]];
        run(program.clone(), portable, &mut buffers, arguments).map(|()| buffers[1][0])
    };
    assert_eq!(result(&[2, 0]), Ok(15));
    assert_eq!(result(&[0, 3]), Ok(0));
    assert_eq!(
        result(&[1, 3]),
        Err(Fault::OutOfBounds { buffer: 0, size: 8, address: 24, bytes: 8 })
    );
    assert_eq!(result(&[10, 0]), Err(Fault::Signature));
}

#[test]
fn scratch_and_tables_hold_their_contents() {
    let mut b = Builder::new();
    let (table, scratch, output) = (b.table(&[3, 1, 4, 1, 5]), b.scratch(20), b.output(8));
    let [zero, one, five] = [0, 1, 5].map(|it| b.index(it));
    b.lanes(zero, five, |b, lane| {
        let digit = b.load(table, Memory::U8, lane);
        b.store(scratch, Memory::I32, lane, digit);
    });
    let before = b.load(scratch, Memory::I32, zero);
    let nine = b.int(Type::I32, 9);
    b.store(scratch, Memory::I32, zero, nine);
    let product = b.reduce_lanes(zero, five, &[Binary::Mul], |b, lane| {
        vec![b.load(scratch, Memory::I32, lane)]
    });
    b.store(output, Memory::I32, zero, before);
    b.store(output, Memory::I32, one, product[0]);
    let program = b.finish();
    for consumer in each_consumer() {
        let mut buffers = [vec![0; 8]];
        run(program.clone(), consumer, &mut buffers, &[]).unwrap();
        assert_eq!(buffers[0], to_bytes(Memory::I32, &[3, 180]), "{consumer:?}");
    }
}

/// A random expression of the terms, with its value in each lane.
pub(super) fn expression(
    b: &mut Builder,
    random: &mut Random,
    terms: &[(Value, Vec<u64>)],
    depth: u32,
) -> (Value, Vec<u64>) {
    use Binary::*;
    if depth == 0 {
        return terms[random.below(terms.len())].clone();
    }
    let (x, xs) = expression(b, random, terms, depth - 1);
    let op =
        [Add, Add, Add, Sub, Mul, Mul, Div, Rem, DivU, RemU, Min, Max, And, Or, Shl, Shr, ShrU]
            [random.below(17)];
    let (y, ys) = if matches!(op, Add | Sub) && random.below(3) > 0 || random.below(8) == 0 {
        let depth = random.below(depth as usize) as u32;
        expression(b, random, terms, depth)
    } else {
        let constant = [2, 3, 4, 6, 12, 24, 7, 31, -1, -6, 1 << 30, 1 << 61][random.below(12)];
        (b.index(constant), vec![constant as u64; xs.len()])
    };
    let (mut value, mut values): (_, Vec<_>) =
        (b.binary(op, x, y), xs.iter().zip(ys).map(|(x, y)| x.binary(op, y)).collect());
    if random.below(8) == 0 {
        let narrow = b.convert(value, Type::I32);
        value = b.convert(narrow, Type::I64);
        values.iter_mut().for_each(|it| *it = *it as i32 as u64);
    }
    (value, values)
}

#[test]
fn index_arithmetic_keeps_its_value() {
    const LANES: usize = 12;
    for seed in 0..1500 {
        let (mut b, random) = (Builder::new(), &mut Random::new(seed));
        let identity = b.table(&(0..=255).collect::<Vec<u8>>());
        let (exact, looked_up, row) = (b.output(8 * LANES), b.output(LANES), b.argument(0..=20));
        let (actual_row, mut expected) = (random.below(21) as u64, Vec::new());
        let (start, end) = (b.index(0), b.index(LANES as i64));
        b.lanes(start, end, |b, lane| {
            let terms = [(lane, (0..LANES as u64).collect()), (row, vec![actual_row; LANES])];
            let value;
            (value, expected) = expression(b, random, &terms, 1 + seed as u32 % 5);
            b.store(exact, Memory::I64, lane, value);
            let length = b.index(256);
            let is_inside = b.compare(crate::Comparison::LtU, value, length);
            let element = b.load_masked(identity, Memory::U8, value, is_inside);
            b.store(looked_up, Memory::U8, lane, element);
        });
        let (program, mut buffers) = (b.finish(), [vec![0; 8 * LANES], vec![0; LANES]]);
        assert_eq!(crate::check(&program), Ok(()), "seed {seed}:\n{program}");
        let consumers = each_consumer();
        run(
            program.clone(),
            consumers[random.below(consumers.len())],
            &mut buffers,
            &[actual_row as i64],
        )
        .unwrap();
        let bytes = expected.iter().map(|&it| u8::try_from(it).unwrap_or(0)).collect();
        assert_eq!(buffers, [to_bytes(Memory::I64, &expected), bytes], "seed {seed}:\n{program}");
    }
}
