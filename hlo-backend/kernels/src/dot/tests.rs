use std::collections::BTreeMap;

use super::*;
use crate::Companion;
use crate::testing::{CPUS, Random, Sum, TYPES, assert_sums, dirty, indices, position};
use crate::testing::{Types, narrow_types};

/// Checks a product of operands with dimensions `[batch, free, contracting]` of the given ranks.
fn check(types: Types, lhs: Strided, rhs: Strided, ranks: [usize; 2], order: Option<Vec<usize>>) {
    check_with(types, [lhs, rhs], ranks, order, false);
}

/// As [`check`], with prepacking if the operands are `fixed`. Returns the product.
fn check_with(
    types: Types,
    [lhs, rhs]: [Strided; 2],
    [batch, depth]: [usize; 2],
    order: Option<Vec<usize>>,
    fixed: bool,
) -> Dot {
    let (lhs_kept, rhs_kept) = (lhs.sizes.len() - depth, rhs.sizes.len() - depth);
    let mut random = Random(1);
    let (left, right) =
        (random.values(types.0.types[0], &lhs), random.values(types.0.types[1], &rhs));
    let sizes = [&lhs.sizes[..lhs_kept], &rhs.sizes[batch..rhs_kept]].concat();
    let step = |index: &Vec<usize>| {
        [(&lhs, lhs_kept), (&rhs, rhs_kept)]
            .map(|(array, kept)| position(array, &[&vec![0; kept][..], index].concat()))
    };
    let steps: Vec<_> = indices(&lhs.sizes[lhs_kept..]).iter().map(step).collect();
    let stored_order = order.clone().unwrap_or_else(|| (0..sizes.len()).collect());
    let stored = Strided::row_major(&Strided::row_major(&sizes).permuted(&stored_order).sizes);
    let mut expected = vec![Sum::default(); stored.count()];
    for index in indices(&sizes) {
        let l = position(&lhs, &index[..lhs_kept]);
        let r = position(&rhs, &[&index[..batch], &index[lhs_kept..]].concat());
        let stored_index: Vec<_> = stored_order.iter().map(|&dim| index[dim]).collect();
        let sum = &mut expected[position(&stored, &stored_index)];
        steps
            .iter()
            .for_each(|step| sum.add(left.numbers[l + step[0]] * right.numbers[r + step[1]]));
    }

    let columns = match order {
        Some(_) => stored.sizes.last().copied().unwrap_or(1),
        None => sizes[lhs_kept..].iter().product(),
    };
    let dot = Dot {
        operands: types.0,
        result: types.1,
        lhs,
        rhs,
        batch: (0..batch).map(|dim| (dim, dim)).collect(),
        contracting: (0..depth).map(|dim| (lhs_kept + dim, rhs_kept + dim)).collect(),
        result_order: order,
    };
    assert_sums(&dot, (dot.result, columns), &expected, |cpu, out, epilogue| {
        let mut kernel = DotKernel::new(&dot, cpu);
        let (mut operands, mut packed) = ([left.bytes(), right.bytes()], Vec::new());
        assert_eq!(dot.extents(), [operands[0].len(), operands[1].len(), out.len()]);
        if let Some(Packing { side, bytes, .. }) = kernel.prepack([fixed; 2]) {
            packed.resize(bytes, 0);
            kernel.pack(cpu, operands[side], &mut packed);
            operands[side] = &packed;
        }
        let companions = [Companion { address: out.as_ptr().addr(), width: dot.result.bytes() }];
        let scratch = &mut dirty(kernel.scratch_bytes());
        let job = Job::new(operands, out, scratch, Some(epilogue));
        kernel.run(cpu, job.with_companions(&companions));
    });
    dot
}

fn layouts(free: usize, depth: usize) -> [Strided; 2] {
    [Strided::row_major(&[free, depth]), Strided::row_major(&[depth, free]).permuted(&[1, 0])]
}

fn check_matrices(types: Types, [rows, columns, depth]: [usize; 3]) {
    for lhs in layouts(rows, depth) {
        for rhs in layouts(columns, depth) {
            check(types, lhs.clone(), rhs, [0, 1], None);
        }
    }
}

#[test]
fn every_edge_of_a_tile() {
    for (rows, columns) in (1..=17).zip([1, 7, 16, 23, 32, 41, 48, 57, 64, 70].into_iter().cycle())
    {
        check_matrices(TYPES[rows % 2], [rows, columns, 5]);
        check_matrices(TYPES[0], [rows, 64, 3]);
    }
}

#[test]
fn several_blocks_chunks_and_parts() {
    for sizes in
        [[51, 17, 270], [3, 1100, 40], [130, 132, 5], [5, 9, 2100], [8, 96, 70], [250, 20, 9]]
    {
        check_matrices(TYPES[0], sizes);
    }
}

#[test]
fn a_large_fixed_matrix_is_packed_for_five_rows_or_more() {
    for rows in [4, 5, 8] {
        let operands = [layouts(rows, 520)[0].clone(), layouts(530, 520)[1].clone()];
        let dot = check_with(TYPES[0], operands, [0, 1], None, true);
        for [cpu, ..] in &*CPUS {
            let mut kernel = DotKernel::new(&dot, cpu);
            // With the narrowest vectors, the matrix may become the left operand.
            let is_exchanged = kernel.0.paths().contains(&("exchanged operands", true));
            assert_eq!(kernel.prepack([false, true]).is_some(), rows > 4 && !is_exchanged);
        }
    }
}

#[test]
fn small_products_take_every_path_on_a_shrunk_target() {
    let mut taken = BTreeMap::new();
    for (types, [rows, columns, depth], [lhs, rhs], fixed) in [
        (TYPES[0], [200, 80, 6], [0, 1], false),
        (TYPES[0], [250, 140, 3], [0, 1], false),
        (TYPES[0], [60, 70, 9], [0, 0], true),
        (TYPES[0], [40, 3, 20], [1, 1], false),
        (TYPES[0], [9, 16, 300], [0, 1], false),
        (TYPES[0], [29, 4, 201], [0, 1], false),
        (TYPES[0], [1, 150, 4], [0, 1], false),
        (TYPES[0], [3, 4, 64], [0, 0], false),
        (TYPES[2], [400, 16, 40], [0, 1], false),
        (TYPES[2], [30, 40, 5], [0, 1], false),
        (TYPES[2], [9, 16, 3000], [0, 0], true),
    ] {
        let operands = [layouts(rows, depth)[lhs].clone(), layouts(columns, depth)[rhs].clone()];
        let dot = check_with(types, operands, [0, 1], None, fixed);
        for [_, _, shrunk] in &*CPUS {
            let mut kernel = DotKernel::new(&dot, shrunk);
            kernel.prepack([fixed; 2]);
            for (path, is_taken) in kernel.0.paths() {
                *taken.entry((shrunk.isa(), path)).or_insert(false) |= is_taken;
            }
        }
    }
    // Only narrow vectors prefetch the left operand.
    taken.remove(&(hlo_cpu::Isa::Avx512, "prefetched lhs"));
    taken.retain(|_, is_taken| !*is_taken);
    assert!(taken.is_empty(), "no product takes {:?}", taken.keys());
}

#[test]
fn batches_of_many_parts() {
    let (lhs, rhs) = (Strided::row_major(&[2, 1, 41_000]), Strided::row_major(&[2, 41_000, 3]));
    check(TYPES[0], lhs, rhs.permuted(&[0, 2, 1]), [1, 1], None);
}

#[test]
fn vectors_in_every_type() {
    for types in TYPES {
        check_matrices(types, [1, 37, 45]);
        check_matrices(types, [37, 1, 45]);
    }
    for sizes in [[1, 130, 700], [1, 4200, 17], [1, 1, 100_003], [2, 11, 4200]] {
        check_matrices(TYPES[0], sizes);
    }
}

#[test]
fn random_dimensions_and_strides() {
    let mut random = Random(2);
    for _ in 0..150 {
        let mut sizes = |most_dims: usize, choices: &[usize]| -> Vec<usize> {
            (0..random.below(most_dims + 1)).map(|_| random.pick(choices)).collect()
        };
        let (batch, depth) = (sizes(2, &[1, 2, 3]), sizes(2, &[1, 2, 5, 18]));
        let [rows, columns] = [(); 2].map(|()| sizes(2, &[1, 2, 3, 4, 19]));
        let rank = batch.len() + rows.len() + columns.len();
        let [lhs, rhs] =
            [rows, columns].map(|free| random.layout(&[&batch[..], &free, &depth].concat()));
        let order = (random.below(3) == 0).then(|| random.permutation(rank));
        check(random.pick(&TYPES), lhs, rhs, [batch.len(), depth.len()], order);
    }
}

#[test]
fn narrow_types_at_every_edge_of_a_word_and_a_tile() {
    for (&types, extra) in narrow_types().iter().zip(0..) {
        for sizes in [[9, 5, 3], [17, 33, 24], [33, 16, 65], [49, 70, 130], [300, 20, 32]] {
            check_matrices(types, sizes.map(|size| size + extra % 4));
        }
    }
}

#[test]
fn narrow_types_in_several_blocks_and_parts() {
    for (&types, fixed) in narrow_types().iter().zip([false, true].into_iter().cycle()) {
        for [rows, columns, depth] in [[35, 37, 1101], [10, 18, 4500]] {
            let operands = [layouts(rows, depth)[0].clone(), layouts(columns, depth)[1].clone()];
            check_with(types, operands, [0, 1], None, fixed);
        }
    }
}

/// The first result of a product of 16 rows and columns that all hold the bytes of one `element`.
fn first_of_uniform(
    operands: Operands,
    result: Element,
    element: &[u8],
    depth: usize,
    cpu: &Cpu,
) -> [u8; 4] {
    let (lhs, rhs) = (Strided::row_major(&[16, depth]), Strided::row_major(&[16, depth]));
    let (batch, contracting) = (vec![], vec![(1, 1)]);
    let dot = Dot { operands, result, lhs, rhs, batch, contracting, result_order: None };
    let (bytes, mut out, kernel) =
        (element.repeat(16 * depth), [0; 1024], DotKernel::new(&dot, cpu));
    kernel.run(cpu, Job::new([&bytes; 2], &mut out, &mut dirty(kernel.scratch_bytes()), None));
    out.as_chunks().0[0]
}

#[test]
fn the_largest_products_wrap_and_never_saturate() {
    let depth = 140_000;
    for [cpu, ..] in &*CPUS {
        for (element, bytes, square) in [
            (Element::I8, &[0x80][..], 1 << 14),
            (Element::U8, &[0xff], 255 * 255),
            (Element::I16, &[0, 0x80], 1 << 30),
        ] {
            let sum = first_of_uniform(element.into(), Element::I32, bytes, depth + 1, cpu);
            assert_eq!(i32::from_le_bytes(sum), (depth as i32 + 1).wrapping_mul(square));
        }
    }
}

#[test]
fn subnormal_sums_of_bf16_are_kept_unless_they_may_be_flushed() {
    let tiny = (127_u16 - 70) << 7;
    for [cpu, ..] in &*CPUS {
        let sum =
            first_of_uniform(Element::Bf16.into(), Element::F32, &tiny.to_le_bytes(), 64, cpu);
        assert_eq!(f64::from(f32::from_le_bytes(sum)), 64.0 * 0.5_f64.powi(140));
    }
}

#[test]
fn many_small_matrices() {
    for [rows, columns, depth] in [[3, 3, 3], [1, 5, 2], [4, 1, 16]] {
        let (lhs, rhs) =
            (Strided::row_major(&[301, rows, depth]), Strided::row_major(&[301, depth, columns]));
        for types in [TYPES[0], TYPES[2]] {
            check(types, lhs.clone(), rhs.permuted(&[0, 2, 1]), [1, 1], None);
        }
    }
}

#[test]
fn transposed_results() {
    for [rows, columns] in [[70, 50], [3, 90], [90, 3], [20, 20]] {
        let [lhs, rhs] =
            [rows, columns].map(|free| Strided::row_major(&[2, 9, free]).permuted(&[0, 2, 1]));
        check(TYPES[0], lhs, rhs, [1, 1], Some(vec![0, 2, 1]));
    }
}

#[test]
fn empty_operands() {
    for sizes in [[0, 3, 3], [3, 0, 3], [3, 3, 0], [1, 20, 0], [0, 0, 0]] {
        TYPES.into_iter().for_each(|types| check_matrices(types, sizes));
    }
}

#[test]
#[should_panic(expected = "out of range")]
fn a_short_operand_is_refused() {
    let (operands, result) = TYPES[0];
    let (lhs, rhs) = (Strided::row_major(&[4]), Strided::row_major(&[4]));
    let dot = Dot {
        operands,
        result,
        lhs,
        rhs,
        batch: vec![],
        contracting: vec![(0, 0)],
        result_order: None,
    };
    let cpu = &CPUS[0][0];
    let kernel = DotKernel::new(&dot, cpu);
    kernel.run(
        cpu,
        Job::new([&[0; 16], &[0; 15]], &mut [0; 4], &mut dirty(kernel.scratch_bytes()), None),
    );
}
