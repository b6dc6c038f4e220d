//! Matrices that break methods which random ones pass.

use hlo_linalg::Element;
use num_complex::Complex64;

use crate::dense::Dense;
use crate::support::{Case, ELEMENTS};

/// A number in `(-1, 1)` that depends only on the arguments.
fn noise(i: usize, j: usize, seed: usize) -> f64 {
    let mut x = ((i as u64) << 40 ^ (j as u64) << 20 ^ seed as u64).wrapping_add(1);
    for _ in 0..3 {
        x = (x ^ x >> 31).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }
    x as i64 as f64 / i64::MAX as f64
}

pub fn random(element: Element, rows: usize, columns: usize, seed: usize) -> Dense {
    let case = Case::new(element, "");
    case.round(&Dense::new(rows, columns, |i, j| {
        Complex64::new(noise(i, j, 2 * seed), noise(i, j, 2 * seed + 1))
    }))
}

/// Calls `check` on each structure, in each type and each of `shapes`.
pub fn for_each(shapes: &[(usize, usize)], check: impl Fn(&Case, &Dense)) {
    for element in ELEMENTS {
        for &(m, n) in shapes {
            for (name, matrix) in structures(element, m, n) {
                let case = Case::new(element, &format!("{name}, {m} by {n}"));
                check(&case, &case.round(&matrix));
            }
        }
    }
}

pub fn squares(sizes: &[usize]) -> Vec<(usize, usize)> {
    sizes.iter().map(|&n| (n, n)).collect()
}

fn structures(element: Element, m: usize, n: usize) -> Vec<(&'static str, Dense)> {
    let r = random(element, m.max(n).max(5), m.max(n).max(5), m + n);
    let of = |element: &dyn Fn(usize, usize) -> Complex64| Dense::new(m, n, element);
    let real = |element: &dyn Fn(usize, usize) -> f64| Dense::new(m, n, element);
    let decades = if Case::new(element, "").is_single() { 33.0 } else { 290.0 };
    let fall = |k: usize, len: usize, decades: f64| 10f64.powf(-decades * k as f64 / len as f64);
    let group = |k: usize| (noise(k, 0, 7).abs() * 5.0) as usize;
    let band = |i: usize, j: usize| f64::from(i.abs_diff(j) == 1);
    // Wilkinson's matrix has pairs of values that agree to many digits, and copies of it clusters.
    let wilkinson = |i: usize, j: usize| match i.abs_diff(j) {
        0 => (i % 21).abs_diff(10) as f64,
        _ => band(i, j) * if i.max(j).is_multiple_of(21) { 1e-7 } else { 1.0 },
    };
    let mirror = |i: usize, j: usize| f64::from(i == j) - 2.0 / m.max(n) as f64;
    vec![
        ("random", r.corner(m, n)),
        ("zeros", real(&|_, _| 0.0)),
        ("identity", Dense::identity(m, n)),
        ("ones", real(&|_, _| 1.0)),
        ("rank one", of(&|i, j| r[(i, 0)] * r[(j, 0)].conj())),
        ("rank three", &r.corner(m, 3) * &r.corner(n, 3).adjoint()),
        ("repeated rows", of(&|i, j| r[(group(i), j)])),
        ("repeated columns", of(&|i, j| r[(i, group(j))])),
        ("blocks", of(&|i, j| r[(4 * i / m, 4 * j / n)])),
        ("masked", r.corner(m, n).only(|i, j| group(i) > 1 && group(j) > 1)),
        ("sparse", r.corner(m, n).only(|i, j| noise(i, j, 9).abs() * (n as f64) < 1.5)),
        ("diagonal with repeats", real(&|i, j| f64::from(i == j) * (group(i) as f64 - 2.0))),
        ("reflection", real(&mirror)),
        ("near the identity", of(&|i, j| r[(i, j)] * 1e-6 + f64::from(i == j))),
        ("cycle", real(&|i, j| f64::from((i + 1) % m == j))),
        ("shift", real(&|i, j| f64::from(i + 1 == j))),
        ("Laplacian", real(&|i, j| 2.0 * f64::from(i == j) - band(i, j))),
        ("Wilkinson", real(&wilkinson)),
        ("Hilbert", real(&|i, j| ((i + j + 1) as f64).recip())),
        ("graded rows", of(&|i, j| r[(i, j)] * fall(i, m, decades))),
        ("graded upward", of(&|i, j| r[(i, j)] * fall(m + n - i - j, m + n, decades))),
        ("graded valley", real(&|i, j| band(i, j) * fall((i + j).min(m + n - i - j), m, decades))),
        ("huge", of(&|i, j| r[(i, j)] * 10f64.powf(decades))),
        ("tiny", of(&|i, j| r[(group(i), j)] * 10f64.powf(-decades))),
    ]
}
