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

/// Bytes that make many ties, zeros of both signs, infinities and NaNs.
fn elements(random: &mut Random, bytes: usize) -> Vec<u8> {
    (0..bytes).map(|_| random.pick(&[0, 0, 0, 0x80, 0x80, 0x7f, 0xff, 0x31])).collect()
}

/// The outputs of `run`, which must not depend on the threads.
fn outputs(sizes: &[usize], run: impl Fn(&Cpu, &mut [&mut [u8]])) -> Vec<Vec<u8>> {
    let [serial, threaded, shrunk] = CPUS[0].each_ref().map(|cpu| {
        let mut outputs: Vec<_> = sizes.iter().map(|&bytes| dirty(bytes)).collect();
        run(cpu, &mut outputs.iter_mut().map(Vec::as_mut_slice).collect::<Vec<_>>());
        outputs
    });
    assert!(serial == threaded && serial == shrunk);
    serial
}

#[test]
fn keys_and_comparators_sort_stably() {
    let mut random = Random(8);
    for _ in 0..100 {
        let sizes = vec![
            random.pick(&[0, 1, 3, 3]),
            random.pick(&[0, 1, 2, 7, 100, 300]),
            random.pick(&[1, 2]),
        ];
        let kinds: Vec<_> = (0..1 + random.below(2)).map(|_| random.pick(&KINDS)).collect();
        let widths: Vec<_> =
            kinds.iter().map(|kind| kind.1).chain([random.pick(&[1, 4, 16])]).collect();
        let key =
            |(operand, &(kind, _))| SortKey { operand, kind, descending: random.below(2) == 0 };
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
                compare(key.kind, key.descending, element(key.operand, a), element(key.operand, b))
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
                let kernel = SortKernel::new(&sort, cpu);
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
        for (rows, length, k) in
            [(0, 4, 2), (2, 0, 0), (2, 5, 0), (3, 1, 1), (2, 70, 70), (5, 900, 1), (5, 900, 40)]
        {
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
