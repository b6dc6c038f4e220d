//! Singular values and eigenvalues. Divide and conquer starts above 25 rows, and reflectors are
//! applied in blocks from 128.

use hlo_linalg::{Element, Routine};
use num_complex::Complex64;

use crate::dense::Dense;
use crate::structures::{for_each, random, squares};
use crate::support::{Case, ELEMENTS, INFO};

/// `U`, the values, `Vᴴ` and `info`, with `kept` columns of `U` and rows of `Vᴴ`.
fn svd(case: &Case, a: &Dense, vectors: bool, kept: [usize; 2]) -> [Dense; 4] {
    let (e, m, n) = (case.element, a.rows, a.columns);
    let results = [
        (e, &[m, n][..]),
        (case.real(), &[m.min(n)]),
        (e, &[m, kept[0]]),
        (e, &[kept[1], n]),
        INFO,
    ];
    let [_, values, u, vh, info] = case.run(Routine::Svd { vectors }, &[a], results);
    [u, values, vh, info]
}

fn check_svd(case: &Case, a: &Dense, kept: [usize; 2]) {
    let [u, values, vh, info] = svd(case, a, true, kept);
    case.assert_info(&info, 0);
    assert!(values.reals().is_sorted_by(|a, b| a >= b), "the order of {case}");
    assert!(values.reals().iter().all(|it| it.is_sign_positive()), "the signs of {case}");
    case.assert_orthonormal("U", &u);
    case.assert_orthonormal("V", &vh.adjoint());
    case.assert_near("U S Vᴴ", &(&(&u * &values.diagonal(kept[0], kept[1])) * &vh), a, a.norm());
    let [_, alone, _, info] = svd(case, a, false, [0, 0]);
    case.assert_info(&info, 0);
    assert!(alone.reals().is_sorted_by(|a, b| a >= b), "the order of {case}");
    case.assert_near("S alone", &alone, &values, a.norm());
}

#[test]
fn thin_svd() {
    let oblong = [(7, 1), (2, 9), (59, 30), (60, 30), (27, 40), (17, 100), (3000, 4)];
    let shapes = [&squares(&[1, 2, 3, 8, 25, 26, 53, 130])[..], &oblong].concat();
    for_each(&shapes, |case, a| check_svd(case, a, [a.rows.min(a.columns); 2]));
}

#[test]
fn large_matrices_are_reduced_in_parts() {
    for (element, n) in [(Element::F64, 330), (Element::C128, 230)] {
        let (case, given) = (Case::new(element, "large"), random(element, n, n, 1));
        check_svd(&case, &given, [n; 2]);
        let ([z, values, _], a) = (eigh(&case, &given, true, true), given.hermitian());
        case.assert_near("A Z", &(&a * &z), &(&z * &values.diagonal(n, n)), a.norm());
    }
}

#[test]
fn full_svd() {
    let shapes = [(0, 3), (3, 0), (1, 4), (5, 3), (28, 33), (70, 20), (20, 70)];
    for_each(&shapes, |case, a| check_svd(case, a, [a.rows, a.columns]));
}

#[test]
fn small_singular_values_of_bands_keep_their_digits() {
    for element in ELEMENTS {
        let case = Case::new(element, "graded bands");
        for (n, vectors, kept) in [(20, false, 0), (20, true, 20), (30, false, 0)] {
            let a =
                Dense::new(n, n, |i, j| f64::from(i == j || i + 1 == j) * 0.125f64.powi(i as i32));
            // Their product is the determinant.
            let values = svd(&case, &a, vectors, [kept; 2])[1].reals();
            let ratio: f64 = values.iter().enumerate().map(|(k, it)| it / a[(k, k)].re).product();
            assert!((ratio - 1.0).abs() < 100.0 * case.epsilon(), "{ratio}: {case}");
        }
    }
}

fn eigh(case: &Case, a: &Dense, lower: bool, vectors: bool) -> [Dense; 3] {
    let results = [(case.element, &[a.rows; 2][..]), (case.real(), &[a.rows]), INFO];
    case.run(Routine::HermitianEigen { lower, vectors }, &[a], results)
}

#[test]
fn hermitian_eigenproblem() {
    for_each(&squares(&[0, 1, 2, 3, 8, 25, 26, 53, 130]), |case, given| {
        let (a, n) = (given.hermitian(), given.rows);
        let [z, values, info] = eigh(case, given, true, true);
        case.assert_info(&info, 0);
        assert!(values.reals().is_sorted(), "the order of {case}");
        case.assert_orthonormal("Z", &z);
        case.assert_near("A Z", &(&a * &z), &(&z * &values.diagonal(n, n)), a.norm());
        let [_, alone, info] = eigh(case, &given.adjoint(), false, false);
        case.assert_info(&info, 0);
        assert!(alone.reals().is_sorted(), "the order of {case}");
        case.assert_near("the values alone", &alone, &values, a.norm());
    });
}

/// `T`, `Z` and `info`.
fn schur(case: &Case, a: &Dense) -> [Dense; 3] {
    let (square, vector) = ((case.element, &[a.rows; 2][..]), (case.element, &[a.rows][..]));
    let routine = Routine::Schur { vectors: true };
    if case.is_complex() {
        let [t, z, _, _, info] = case.run(routine, &[a], [square, square, vector, INFO, INFO]);
        return [t, z, info];
    }
    let [t, z, .., info] = case.run(routine, &[a], [square, square, vector, vector, INFO, INFO]);
    [t, z, info]
}

#[test]
fn schur_form() {
    for_each(&squares(&[1, 2, 3, 8, 31, 66]), |case, a| {
        let [t, z, info] = schur(case, a);
        case.assert_info(&info, 0);
        case.assert_orthonormal("Z", &z);
        case.assert_near("A Z", &(a * &z), &(&z * &t), 4.0 * a.norm());
        let reach = usize::from(!case.is_complex());
        assert!(t == t.only(|i, j| i <= j + reach), "the form of {case}");
        let is_pair = |k: usize| t[(k, k - 1)] != Complex64::ZERO;
        assert!((2..a.rows).all(|k| !(is_pair(k) && is_pair(k - 1))), "the blocks of {case}");
    });
}

/// The values, the left and the right vectors, and `info`.
fn eig(case: &Case, a: &Dense, vectors: bool) -> [Dense; 4] {
    let (square, vector) = ((case.complex(), &[a.rows; 2][..]), (case.element, &[a.rows][..]));
    let routine = Routine::Eigen { left: vectors, right: vectors };
    if case.is_complex() {
        return case.run(routine, &[a], [vector, square, square, INFO]);
    }
    let [re, im, left, right, info] =
        case.run(routine, &[a], [vector, vector, square, square, INFO]);
    [Dense::new(a.rows, 1, |i, _| re.data[i] + im.data[i] * Complex64::I), left, right, info]
}

#[test]
fn general_eigenproblem() {
    for_each(&squares(&[1, 2, 3, 8, 31]), |case, a| {
        let ([values, left, right, info], n) = (eig(case, a, true), a.rows);
        case.assert_info(&info, 0);
        let lengths = |vectors: &Dense| (&vectors.adjoint() * vectors).only(|i, j| i == j);
        for vectors in [&left, &right] {
            case.assert_near("the lengths", &lengths(vectors), &Dense::identity(n, n), n as f64);
        }
        let (values, left, scale) = (values.diagonal(n, n), left.adjoint(), n as f64 * a.norm());
        case.assert_near("A V", &(a * &right), &(&right * &values), scale);
        case.assert_near("Uᴴ A", &(&left * a), &(&values * &left), scale);
        let [alone, ..] = eig(case, a, false);
        assert!(alone.diagonal(n, n) == values, "the values alone of {case}");
    });
}

#[test]
fn a_matrix_that_is_not_finite_has_no_spectrum() {
    for element in ELEMENTS {
        for odd in [f64::NAN, f64::INFINITY] {
            let (case, mut a) = (Case::new(element, "not finite"), random(element, 30, 30, 1));
            a.data[70].re = odd;
            let [_, singular, _, first] = svd(&case, &a, true, [30; 2]);
            let [_, real, second] = eigh(&case, &a, false, true);
            let ([t, _, third], [general, .., fourth]) = (schur(&case, &a), eig(&case, &a, true));
            [first, second, third, fourth].iter().for_each(|info| case.assert_info(info, 1));
            assert!(
                [singular, real, t, general].iter().flat_map(|it| &it.data).all(|x| x.is_nan())
            );
        }
    }
}
