//! Triangular and tridiagonal systems. Substitution is blocked above 8 rows, and halved above 32.

use hlo_linalg::Routine;
use num_complex::Complex64;

use crate::dense::Dense;
use crate::structures::{for_each, random, squares};
use crate::support::{Case, ELEMENTS, INFO, run};

#[test]
fn triangular_systems() {
    let sizes = [(1, 5), (8, 5), (8, 20), (9, 5), (21, 1), (70, 3), (70, 75)];
    for element in ELEMENTS {
        for ((n, systems), options) in
            sizes.into_iter().flat_map(|size| (0..32).map(move |it| (size, it)))
        {
            let [left, lower, transpose, conjugate, unit] =
                [1, 2, 4, 8, 16].map(|it| options & it != 0);
            let routine = Routine::TriangularSolve { left, lower, transpose, conjugate, unit };
            let case = Case::new(element, &format!("{routine:?} of {n} rows"));
            let shape = if left { [n, systems] } else { [systems, n] };
            let b = random(element, shape[0], shape[1], 1);
            let given = random(element, n, n, 2).with_diagonal(3.0);
            let [x] = case.run(routine, &[&given, &b], [(element, &shape)]);

            let a = given.only(|i, j| i == j || (i > j) == lower);
            let a = if unit { a.with_diagonal(1.0) } else { a };
            let a = if transpose { a.transpose() } else { a };
            let a = a.map(|x| if conjugate { x.conj() } else { x });
            let product = if left { &a * &x } else { &x * &a };
            case.assert_near("A X", &product, &b, a.norm() * x.norm());
        }
    }
}

#[test]
fn a_zero_pivot_gives_an_infinity() {
    let (case, mut a) = (Case::new(ELEMENTS[0], "singular"), Dense::identity(20, 20));
    a.data[399] = Complex64::ZERO;
    let routine = Routine::TriangularSolve {
        left: true,
        lower: true,
        transpose: false,
        conjugate: false,
        unit: false,
    };
    let [x] = case.run(routine, &[&a, &Dense::new(20, 1, |_, _| 1.0)], [(case.element, &[20, 1])]);
    assert_eq!(x.reals()[18..], [1.0, f64::INFINITY]);
}

/// The solution for the three bands of `a`, and `info` unless pivots are `perturbed`.
fn solve(case: &Case, a: &Dense, b: &Dense, perturbed: bool) -> (Dense, Option<Dense>) {
    let n = a.rows;
    let bands = [0, 1, 2].map(|band| {
        let column = |i: usize| (i + band).checked_sub(1).filter(|&j| j < n);
        Dense::new(n, 1, |i, _| column(i).map_or(Complex64::ZERO, |j| a[(i, j)]))
    });
    let (vector, whole) = ((case.element, &[n][..]), (case.element, &[n, b.columns][..]));
    let operands = [(vector, &bands[0]), (vector, &bands[1]), (vector, &bands[2]), (whole, b)];
    if perturbed {
        let [x] = run(Routine::PerturbedTridiagonalSolve, &operands, [whole]);
        return (x, None);
    }
    let [.., x, info] =
        run(Routine::TridiagonalSolve, &operands, [vector, vector, vector, whole, INFO]);
    (x, Some(info))
}

#[test]
fn tridiagonal_systems() {
    for_each(&squares(&[1, 2, 3, 30]), |case, given| {
        // A small diagonal makes rows change places.
        let shift = given.norm().max(1e-30) / 64.0 / (given.rows as f64).sqrt();
        let a = case.round(&given.only(|i, j| i.abs_diff(j) == 1).hermitian().with_diagonal(shift));
        let b = case.round(&(&a * &random(case.element, a.rows, 2, 1)));
        for perturbed in [false, true] {
            let (x, info) = solve(case, &a, &b, perturbed);
            info.inspect(|info| case.assert_info(info, 0));
            case.assert_near("A X", &(&a * &x), &b, a.norm() * x.norm());
        }
    });
}

#[test]
fn only_a_pivot_that_would_overflow_is_perturbed() {
    for element in ELEMENTS {
        let (case, ones) = (Case::new(element, "pivots"), Dense::new(3, 1, |_, _| 1.0));
        let large = 2f64.powi(60);
        let healthy = Dense::of(&[[large], [1.0], [2.0]]).diagonal(3, 3);
        assert_eq!(solve(&case, &healthy, &ones, true).0.reals(), [large.recip(), 1.0, 0.5]);

        let singular = Dense::of(&[[4.0], [0.0], [2.0]]).diagonal(3, 3);
        let expected = [0.25, 0.25 / case.epsilon(), 0.5];
        assert_eq!(solve(&case, &singular, &ones, true).0.reals(), expected);
        case.assert_info(&solve(&case, &singular, &ones, false).1.unwrap(), 2);
    }
}
