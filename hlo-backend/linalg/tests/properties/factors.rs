//! LU, Cholesky and QR factors. Matrix products start at 17 columns for LU and 33 for Cholesky, and
//! blocks of reflectors are 32 wide.

use hlo_linalg::{Element, Routine};
use num_complex::Complex64;

use crate::dense::Dense;
use crate::structures::{for_each, random, squares};
use crate::support::{Case, ELEMENTS, INFO, run};

const SHAPES: [(usize, usize); 13] = [
    (0, 2),
    (1, 1),
    (3, 3),
    (2, 7),
    (9, 4),
    (18, 18),
    (17, 17),
    (33, 70),
    (70, 33),
    (97, 97),
    (170, 100),
    (600, 21),
    (3000, 3),
];

fn lu(case: &Case, a: &Dense) -> [Dense; 3] {
    let shape = [a.rows, a.columns];
    let results = [(case.element, &shape[..]), (Element::I32, &[a.rows.min(a.columns)]), INFO];
    case.run(Routine::Lu, &[a], results)
}

#[test]
fn lu_factors() {
    for_each(&SHAPES, |case, a| {
        let ([both, pivots, info], k) = (lu(case, a), a.rows.min(a.columns));
        let l = both.corner(a.rows, k).only(|i, j| i > j).with_diagonal(1.0);
        let u = both.corner(k, a.columns).only(|i, j| i <= j);
        let mut order = Vec::from_iter(0..a.rows);
        pivots.reals().iter().enumerate().for_each(|(i, &row)| order.swap(i, row as usize - 1));
        let permuted = Dense::new(a.rows, a.columns, |i, j| a[(order[i], j)]);
        case.assert_near("L U", &(&l * &u), &permuted, a.norm().max(u.norm()));
        assert!(l.data.iter().all(|x| x.norm() < 1.5), "the multipliers of {case}");
        case.assert_info(
            &info,
            (0..k).find(|&i| u[(i, i)] == Complex64::ZERO).map_or(0, |i| i + 1),
        );
    });
}

#[test]
fn each_matrix_of_a_batch_is_factored_as_it_is_alone() {
    let (case, count, n) = (Case::new(Element::F32, "a batch"), 29, 10);
    let (all, ty) = (random(case.element, count * n, n, 1), (case.element, &[count, n, n][..]));
    let results = [ty, (Element::I32, &[count, n]), (Element::I32, &[count])];
    let [factors, pivots, _] = run(Routine::Lu, &[(ty, &all)], results);
    let routine = Routine::TriangularSolve {
        left: true,
        lower: true,
        transpose: false,
        conjugate: false,
        unit: true,
    };
    let [solutions] = run(routine, &[(ty, &factors), (ty, &all)], [ty]);
    for item in 0..count {
        let entry = |all: &Dense| Dense::new(n, n, |i, j| all[(item * n + i, j)]);
        let [alone, order, _] = lu(&case, &entry(&all));
        assert!(alone == entry(&factors) && order.data == pivots.data[item * n..][..n]);
        let [x] = case.run(routine, &[&alone, &entry(&all)], [(case.element, &[n, n])]);
        assert!(x == entry(&solutions));
    }
}

#[test]
fn single_precision_decides_what_is_singular() {
    let counting = Dense::of(&[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]);
    let close = Dense::of(&[[1.0, 1.0 + 1.0 / 8192.0], [1.0 - 1.0 / 8192.0, 1.0]]);
    for element in ELEMENTS {
        let case = Case::new(element, "singular after rounding");
        case.assert_info(&lu(&case, &close)[2], if case.is_single() { 2 } else { 0 });
        if element == Element::F32 {
            case.assert_info(&lu(&case, &counting)[2], 3);
        }
    }
}

fn cholesky(case: &Case, a: &Dense, lower: bool) -> [Dense; 2] {
    case.run(Routine::Cholesky { lower }, &[a], [(case.element, &[a.rows; 2]), INFO])
}

#[test]
fn cholesky_factors() {
    for_each(&squares(&[1, 3, 8, 9, 32, 33, 70, 140]), |case, given| {
        let (n, shift) = (given.rows, 2.0 * given.hermitian().norm().max(1e-30));
        let given = case.round(&given.with_diagonal(shift));
        let [found, info] = cholesky(case, &given, true);
        case.assert_info(&info, 0);
        let (l, a) = (found.only(|i, j| i >= j), given.hermitian());
        case.assert_near("L Lᴴ", &(&l * &l.adjoint()), &a, a.norm());
        assert!(found.only(|i, j| i < j) == given.only(|i, j| i < j), "the rest of {case}");
        let [upper, _] = cholesky(case, &given.adjoint(), false);
        case.assert_near("U", &upper.adjoint().only(|i, j| i >= j), &l, l.norm());

        let mut indefinite = given;
        indefinite.data[(n + 1) * (2 * n / 3)] = Complex64::ZERO;
        case.assert_info(&cholesky(case, &indefinite, true)[1], 2 * n / 3 + 1);
    });
}

#[test]
fn an_infinite_variance_stays_in_its_own_row() {
    for element in ELEMENTS {
        let (case, mut a) = (Case::new(element, "infinite"), Dense::identity(40, 40));
        a.data[41] = f64::INFINITY.into();
        let [l, info] = cholesky(&case, &a, true);
        case.assert_info(&info, 0);
        assert!(l == a, "{case}");
    }
}

#[test]
fn a_nan_spoils_only_the_later_columns_of_q() {
    let (case, mut a) = (Case::new(Element::F32, "NaN"), random(Element::F32, 70, 70, 1));
    a.data[50] = f64::NAN.into();
    let (whole, vector) = ((case.element, &[70, 70][..]), (case.element, &[70][..]));
    let [stored, taus] = case.run(Routine::Qr, &[&a], [whole, vector]);
    let [q] = run(Routine::FormQ, &[(whole, &stored), (vector, &taus)], [whole]);
    case.assert_orthonormal("Q", &q.corner(70, 50));
}

/// The first `columns` of the product of the reflectors in `stored`.
fn form(case: &Case, stored: &Dense, taus: &Dense, columns: usize) -> Dense {
    let (e, m) = (case.element, stored.rows);
    let padded =
        Dense::new(m, columns, |i, j| if j < taus.rows { stored[(i, j)] } else { 0.0.into() });
    let operands = [((e, &[m, columns][..]), &padded), ((e, &[taus.rows]), taus)];
    let [q] = run(Routine::FormQ, &operands, [(e, &[m, columns])]);
    case.assert_orthonormal("Q", &q);
    q
}

fn assert_qr(case: &Case, stored: &Dense, taus: &Dense, a: &Dense) {
    let r = stored.corner(taus.rows, a.columns).only(|i, j| i <= j);
    // In a block of reflectors, the roundings of equal elements add up, as they do in LAPACK.
    let scale = a.norm() * if a.rows >= 128 && a.columns > 32 { 4.0 } else { 1.0 };
    case.assert_near("Q R", &(&form(case, stored, taus, taus.rows) * &r), a, scale);
}

#[test]
fn qr_factors() {
    for_each(&SHAPES, |case, a| {
        let (e, m, n) = (case.element, a.rows, a.columns);
        let (whole, vector) = ((e, &[m, n][..]), (e, &[m.min(n)][..]));
        let [stored, taus] = case.run(Routine::Qr, &[a], [whole, vector]);
        assert_qr(case, &stored, &taus, a);

        let (list, free) = ((Element::I32, &[n][..]), Dense::new(n, 1, |_, _| 0.0));
        let [stored, order, taus] =
            run(Routine::PivotedQr, &[(whole, a), (list, &free)], [whole, list, vector]);
        let permuted = Dense::new(m, n, |i, j| a[(i, order.data[j].re as usize - 1)]);
        assert_qr(case, &stored, &taus, &permuted);
        let diagonal = (0..m.min(n)).map(|k| stored[(k, k)].norm());
        assert!(diagonal.is_sorted_by(|a, b| a * 1.001 + 1e-43 >= *b), "the order of {case}");
    });
}

#[test]
fn products_with_q() {
    for (element, (m, n)) in ELEMENTS.into_iter().flat_map(|it| [(it, (5, 3)), (it, (170, 45))]) {
        let (case, whole, vector) =
            (Case::new(element, "Q"), (element, &[m, n][..]), (element, &[n][..]));
        let [stored, taus] = case.run(Routine::Qr, &[&random(element, m, n, 1)], [whole, vector]);
        let q = form(&case, &stored, &taus, m);
        for (left, adjoint) in [(true, true), (true, false), (false, true), (false, false)] {
            let shape = if left { [m, 50] } else { [50, m] };
            let (c, ty) = (random(element, shape[0], shape[1], 2), (element, &shape[..]));
            let operands = [(whole, &stored), (vector, &taus), (ty, &c)];
            let [found] = run(Routine::ApplyQ { left, adjoint }, &operands, [ty]);
            let q = if adjoint { q.adjoint() } else { q.clone() };
            case.assert_near(
                "the product",
                &found,
                &if left { &q * &c } else { &c * &q },
                c.norm(),
            );
        }
    }
}

/// The product of reflectors that start in the second row.
fn form_shifted(case: &Case, stored: &Dense, taus: &Dense) -> Dense {
    let n = stored.rows;
    let q = form(case, &Dense::new(n - 1, n - 1, |i, j| stored[(i + 1, j)]), taus, n - 1);
    Dense::new(n, n, |i, j| if i * j == 0 { f64::from(i == j).into() } else { q[(i - 1, j - 1)] })
}

#[test]
fn hessenberg_and_tridiagonal_forms() {
    for_each(&squares(&[2, 3, 17, 40]), |case, a| {
        let (e, n) = (case.element, a.rows);
        let (square, vector) = ((e, &[n, n][..]), (e, &[n - 1][..]));
        let routine = Routine::Hessenberg { low: 1, high: n };
        let [stored, taus, _] = case.run(routine, &[a], [square, vector, INFO]);
        let (q, h) = (form_shifted(case, &stored, &taus), stored.only(|i, j| i <= j + 1));
        case.assert_near("Q H", &(&q * &h), &(a * &q), a.norm());

        let results = [square, (case.real(), &[n]), (case.real(), &[n - 1]), vector, INFO];
        let [stored, d, beside, taus, _] =
            case.run(Routine::Tridiagonal { lower: true }, &[a], results);
        let t = Dense::new(n, n, |i, j| match i.abs_diff(j) {
            0 => d.data[i],
            1 => beside.data[i.min(j)],
            _ => Complex64::ZERO,
        });
        let (q, a) = (form_shifted(case, &stored, &taus), a.hermitian());
        case.assert_near("Q T", &(&q * &t), &(&a * &q), a.norm());
    });
}

#[test]
fn the_error_of_a_length_does_not_grow_with_it() {
    let (case, m) = (Case::new(Element::F32, "a long column"), 4_000_000);
    let a = case.round(&Dense::new(m, 1, |_, _| 0.1));
    let [r, _] = case.run(Routine::Qr, &[&a], [(case.element, &[m, 1]), (case.element, &[1])]);
    assert!((r.data[0].re + 200.0).abs() < 200.0 * 8.0 * case.epsilon(), "{}", r.data[0]);
}
