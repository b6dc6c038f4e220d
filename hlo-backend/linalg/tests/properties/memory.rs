//! What routines allocate.

use bytemuck::{cast_slice, cast_slice_mut};
use hlo_linalg::{Element, Routine};

use crate::structures::random;
use crate::support::{INFO, Type, encode, plan, words};

const F32: Element = Element::F32;

/// The most bytes that a run on one matrix holds, beside the buffers that a thread keeps.
fn peak(routine: Routine, [m, n]: [usize; 2], results: &[Type<'_>]) -> u64 {
    let input = encode(F32, &random(F32, m, n, 1));
    let mut outputs = Vec::from_iter(results.iter().map(|&ty| vec![0u32; words(ty)]));
    let mut outputs = Vec::from_iter(outputs.iter_mut().map(|it| cast_slice_mut(it)));
    let mut run = || {
        plan(routine, &[(F32, &[m, n])], results)
            .run(None, &[cast_slice(&input)], &mut outputs)
            .unwrap()
    };
    run();
    allocation_counter::measure(run).bytes_max
}

#[test]
fn no_routine_takes_the_square_of_the_long_side() {
    for [m, n] in [[3000, 4], [4, 3000], [3000, 40]] {
        let (whole, k) = ((F32, &[m, n][..]), m.min(n));
        let (vector, list) = ((F32, &[k][..]), (Element::I32, &[k][..]));
        // JAX declares full vectors even where it asks for none.
        let peaks = [
            peak(
                Routine::Svd { vectors: false },
                [m, n],
                &[whole, vector, (F32, &[m, m]), (F32, &[n, n]), INFO],
            ),
            peak(
                Routine::Svd { vectors: true },
                [m, n],
                &[whole, vector, (F32, &[m, k]), (F32, &[k, n]), INFO],
            ),
            peak(Routine::Qr, [m, n], &[whole, vector]),
            peak(Routine::Lu, [m, n], &[whole, list, INFO]),
        ];
        assert!(
            peaks.iter().all(|&bytes| bytes < 10 * (4 * m * n) as u64),
            "{m} by {n}: {peaks:?}"
        );
    }
}
