use std::cmp::Ordering;

use super::*;
use crate::testing::{CPUS, Random, dirty};

const F32: KeyKind = KeyKind::Float { bits: 32, largest: 0x7f80_0000 };
const KINDS: [(KeyKind, usize); 7] = [
    (KeyKind::Unsigned, 1),
    (KeyKind::Unsigned, 8),
    (KeyKind::Signed, 2),
    (KeyKind::Signed, 4),
    (KeyKind::TotalFloat { bits: 32 }, 4),
    (KeyKind::TotalFloat { bits: 64 }, 8),
    (F32, 4),
];

fn compare(kind: KeyKind, descending: bool, a: &[u8], b: &[u8]) -> Ordering {
    use bytemuck::pod_read_unaligned as read;
    let order = match (kind, a.len()) {
        (KeyKind::Unsigned, _) => a.iter().rev().cmp(b.iter().rev()),
        (KeyKind::Signed, 2) => read::<i16>(a).cmp(&read(b)),
        (KeyKind::Signed, _) => read::<i32>(a).cmp(&read(b)),
        (KeyKind::TotalFloat { .. }, 4) => read::<f32>(a).total_cmp(&read(b)),
        (KeyKind::TotalFloat { .. }, _) => read::<f64>(a).total_cmp(&read(b)),
        (KeyKind::Float { .. }, _) => {
            let (a, b) = (read::<f32>(a), read::<f32>(b));
            a.partial_cmp(&b).unwrap_or(a.is_nan().cmp(&b.is_nan()))
        }
    };
    if descending { order.reverse() } else { order }
}

/// Any bytes, or small rising ones, or those that make many ties, signed zeros, infinities and NaNs.
fn elements(random: &mut Random, bytes: usize) -> Vec<u8> {
    let few = [0, 0, 0, 0x80, 0x80, 0x7f, 0xff, 0x31];
    match random.below(6) {
        0 | 1 => (0..bytes).map(|_| random.bits() as u8).collect(),
        2 => (0..bytes).map(|at| if at % 8 == 0 { (at * 100 / bytes) as u8 } else { 0 }).collect(),
        _ => (0..bytes).map(|_| random.pick(&few)).collect(),
    }
}

/// The outputs of `run`, which must not depend on the CPU.
fn outputs(sizes: &[usize], run: impl Fn(&Cpu, &mut [&mut [u8]])) -> Vec<Vec<u8>> {
    let mut each = CPUS.iter().flatten().map(|cpu| {
        let mut outputs: Vec<_> = sizes.iter().map(|&bytes| dirty(bytes)).collect();
        run(cpu, &mut outputs.iter_mut().map(Vec::as_mut_slice).collect::<Vec<_>>());
        outputs
    });
    let first = each.next().unwrap();
    assert!(each.all(|other| other == first));
    first
}

#[test]
fn keys_and_comparators_sort_stably() {
    let mut random = Random(8);
    for _ in 0..150 {
        let sizes = vec![
            random.pick(&[0, 1, 1, 3, 7]),
            random.pick(&[0, 1, 2, 7, 33, 100, 300, 1100]),
            random.pick(&[1, 1, 3]),
        ];
        let kinds: Vec<_> = (0..1 + random.below(2)).map(|_| random.pick(&KINDS)).collect();
        let half = random.pick(&[None, None, None, Some(0), Some(1)]);
        let key_widths = kinds.iter().map(|kind| kind.1 << usize::from(half.is_some()));
        let widths = key_widths
            .chain(random.pick(&[None, None, None, Some(1), Some(4), Some(16)]))
            .collect();
        let key = |(operand, &(kind, _))| SortKey {
            operand,
            half,
            kind,
            descending: random.below(2) == 0,
        };
        let sort =
            Sort { keys: kinds.iter().enumerate().map(key).collect(), sizes, dimension: 1, widths };
        let bytes: Vec<_> =
            sort.widths.iter().map(|width| width * product(sort.sizes.clone())).collect();
        let inputs: Vec<_> = bytes.iter().map(|&bytes| elements(&mut random, bytes)).collect();
        let inputs: Vec<_> = inputs.iter().map(Vec::as_slice).collect();
        let element = |operand: usize, index: usize| {
            &inputs[operand][index * sort.widths[operand]..][..sort.widths[operand]]
        };
        let order = |a: usize, b: usize| {
            let by = |key: &SortKey| {
                let width = kinds[key.operand].1;
                let [a, b] = [a, b]
                    .map(|it| &element(key.operand, it)[half.unwrap_or(0) * width..][..width]);
                compare(key.kind, key.descending, a, b)
            };
            sort.keys.iter().map(by).fold(Ordering::Equal, Ordering::then)
        };

        let mut expected: Vec<_> = bytes.iter().map(|&bytes| vec![0; bytes]).collect();
        let [outer, length, inner] = sort.sizes[..] else { unreachable!() };
        for first in (0..outer * inner).map(|row| row / inner * inner * length + row % inner) {
            let row: Vec<_> = (0..length).map(|position| first + position * inner).collect();
            let mut sorted = row.clone();
            sorted.sort_by(|&a, &b| order(a, b));
            for (operand, &width) in sort.widths.iter().enumerate() {
                for (&to, &from) in row.iter().zip(&sorted) {
                    expected[operand][to * width..][..width]
                        .copy_from_slice(element(operand, from));
                }
            }
        }
        for by_keys in [true, false] {
            let actual = outputs(&bytes, |cpu, outputs| {
                let keys = if by_keys { sort.keys.clone() } else { Vec::new() };
                let kernel = SortKernel::new(&Sort { keys, ..sort.clone() }, cpu);
                let scratch = &mut dirty(kernel.scratch_bytes());
                if by_keys {
                    kernel.run(cpu, &inputs, outputs, scratch);
                } else {
                    kernel.run_by(cpu, &inputs, outputs, scratch, &|a, b, _| order(a, b).is_lt());
                }
            });
            assert!(actual == expected, "{sort:?}");
        }
    }
}

#[test]
fn a_long_row_of_floats_is_sorted_on_several_threads() {
    let mut random = Random(10);
    let mut values =
        Vec::from_iter((0..70_001).map(|_| (random.bits() as i32 as f32 / 1e7).powi(3)));
    let input = bytemuck::cast_slice(&values).to_vec();
    values.sort_by(f32::total_cmp);
    let keys = vec![SortKey { operand: 0, half: None, kind: F32, descending: false }];
    let sort = Sort { sizes: vec![values.len()], dimension: 0, widths: vec![4], keys };
    let sorted: &[u8] = bytemuck::cast_slice(&values);
    // The last has only one element out of order.
    for input in [&input, sorted, &[&sorted[4..], &sorted[..4]].concat()] {
        let actual = outputs(&[input.len()], |cpu, outputs| {
            let kernel = SortKernel::new(&sort, cpu);
            kernel.run(cpu, &[input], outputs, &mut dirty(kernel.scratch_bytes()));
        });
        assert!(actual[0] == sorted);
    }
}

#[test]
fn long_rows_of_bytes_are_counted() {
    let input = elements(&mut Random(11), 2 * 999);
    for (stride, descending) in [(1, false), (2, true)] {
        let keys = vec![SortKey { operand: 0, half: None, kind: KeyKind::Signed, descending }];
        let sort =
            Sort { sizes: vec![input.len() / stride, stride], dimension: 0, widths: vec![1], keys };
        let actual = outputs(&[input.len()], |cpu, outputs| {
            let kernel = SortKernel::new(&sort, cpu);
            kernel.run(cpu, &[&input], outputs, &mut dirty(kernel.scratch_bytes()));
        });
        for column in 0..stride {
            let row = |bytes: &[u8]| {
                Vec::from_iter(bytes[column..].iter().step_by(stride).map(|&it| it as i8))
            };
            let mut expected = row(&input);
            expected.sort_by_key(|&it| if descending { !it } else { it });
            assert_eq!(row(&actual[0]), expected);
        }
    }
}

#[test]
fn a_comparator_that_is_no_order_still_permutes() {
    let sort = Sort { sizes: vec![200], dimension: 0, widths: vec![1, 1], keys: vec![] };
    let input: Vec<u8> = (0..200).collect();
    let comparators: [fn(usize, usize, usize) -> bool; 2] =
        [|_, _, _| true, |a, b, _| (a * 7 + b * 13) % 3 == 0];
    for less in comparators {
        let mut sorted = outputs(&[200, 0], |cpu, outputs| {
            let kernel = SortKernel::new(&sort, cpu);
            kernel.run_by(
                cpu,
                &[&input, &input],
                outputs,
                &mut dirty(kernel.scratch_bytes()),
                &less,
            );
        });
        sorted[0].sort_unstable();
        assert_eq!(sorted[0], input);
    }
}

#[test]
fn top_k_is_the_start_of_a_stable_sort() {
    let mut random = Random(9);
    for (kind, width) in KINDS {
        for (rows, length, k) in [
            (0, 4, 2),
            (2, 0, 0),
            (2, 5, 0),
            (3, 1, 1),
            (2, 70, 70),
            (5, 900, 1),
            (5, 900, 40),
            (19, 8, 2),
            (1, 9001, 7),
            (2, 3000, 700),
        ] {
            let problem = TopK { rows, length, k, width, kind, largest: random.below(4) > 0 };
            let input = elements(&mut random, rows * length * width);
            let mut expected = [Vec::new(), Vec::new()];
            for row in 0..rows {
                let element =
                    |position: usize| &input[(row * length + position) * width..][..width];
                let mut positions: Vec<_> = (0..length).collect();
                positions.sort_by(|&a, &b| compare(kind, problem.largest, element(a), element(b)));
                for &position in &positions[..k] {
                    expected[0].extend(element(position));
                    expected[1].extend((position as i32).to_le_bytes());
                }
            }
            let actual = outputs(&[rows * k * width, rows * k * 4], |cpu, outputs| {
                let ([values, indices], kernel) = (outputs, TopKKernel::new(&problem, cpu)) else {
                    unreachable!()
                };
                kernel.run(cpu, &input, values, indices, &mut dirty(kernel.scratch_bytes()));
            });
            assert!(actual == expected, "{problem:?}");
        }
    }
}
