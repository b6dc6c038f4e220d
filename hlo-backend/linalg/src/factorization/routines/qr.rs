//! QR factorisations, and products with their `Q`.

use super::householder::{BLOCK, Block, Reflectors, generate_above};
use crate::factorization::dense::Dense;
use crate::factorization::kernels::{copy, reflect_columns};
use crate::factorization::matrix::Matrix;
use crate::factorization::scalar::Scalar;
use crate::factorization::threads::Threads;
use crate::factorization::vector::{largest, norm};
use crate::factorization::view::{View, ViewMut, pieces};

/// Clears the first column below row `k`, reflects the others alike, and returns `tau`.
fn step<T: Scalar>(a: ViewMut<'_, T>, k: usize, floor: f64) -> T {
    let [first, rest] = a.split(1);
    let x = &mut first.into_column(0)[k..];
    let tau = generate_above(floor, x);
    reflect_columns(rest, k, &x[1..], tau.conjugate());
    tau
}

/// Factors a `panel` from row `top` down, for so many columns after it.
fn factor_panel<'a, T: Scalar>(
    mut panel: ViewMut<'a, T>,
    (top, taus): (usize, &'a mut [T]),
    columns: usize,
    floor: f64,
) -> Block<'a, T> {
    // A few columns stay in cache while all the reflectors before them pass.
    for group in pieces(taus.len(), panel.cached_columns()) {
        let [done, mut own] = panel.part(.., ..group.end).split(group.start);
        let earlier = Reflectors { columns: done.view(), top, taus: &taus[..group.start] };
        earlier.apply_plainly(own.reborrow(), true);
        for (j, k) in group.enumerate() {
            taus[k] = step(own.part(.., j..), top + k, floor);
        }
    }
    Block::new(Reflectors { columns: panel.into_view(), top, taus }, columns)
}

/// What remains of a column counts as zero if it is shorter than `floor`.
pub fn factor<T: Scalar>(threads: Threads<'_>, a: ViewMut<'_, T>, taus: &mut [T], floor: f64) {
    let mut steps = (0..).step_by(BLOCK).zip(taus.chunks_mut(BLOCK));
    let Some(first) = steps.next() else { return };
    let [panel, mut rest] = a.split(first.1.len());
    let mut block = factor_panel(panel, first, rest.columns(), floor);
    // One thread goes ahead to the next panel, while the others update the rest.
    for step in steps {
        let [panel, mut others] = rest.split(step.1.len());
        let (columns, mut ahead, mut next) = (others.columns(), Some((panel, step)), None);
        block.apply_beside(threads, others.reborrow(), true, &mut || {
            next = ahead.take().map(|(mut panel, step)| {
                block.apply(panel.reborrow(), true);
                factor_panel(panel, step, columns, floor)
            });
        });
        (block, rest) = (next.expect("the panel has been factored"), others);
    }
    if rest.columns() > 0 {
        block.apply_beside(threads, rest, true, &mut || {});
    }
}

/// Takes first the columns whose entries in `order` are not zero, and then always the longest.
/// Leaves in `order` where each column came from, counted from one.
pub fn factor_pivoted<T: Scalar>(a: &mut Matrix<'_, T>, order: &mut [f64], taus: &mut [T]) {
    let mut fixed = 0;
    for j in 0..a.columns {
        if std::mem::replace(&mut order[j], (j + 1) as f64) != 0.0 {
            a.swap_columns(fixed, j);
            order.swap(fixed, j);
            fixed += 1;
        }
    }
    for (k, tau) in taus.iter_mut().enumerate() {
        if k >= fixed {
            let longest = k + largest((k..a.columns).map(|j| norm(&a.column(j)[k..])));
            a.swap_columns(k, longest);
            order.swap(k, longest);
        }
        *tau = step(a.view_mut().part(.., k..), k, 0.0);
    }
}

/// Replaces the reflectors by the first columns of `Q`.
pub fn form<T: Scalar>(threads: Threads<'_>, a: ViewMut<'_, T>, taus: &[T]) {
    let stored = Dense::copy_of(a.view().part(.., ..taus.len()));
    Reflectors { columns: stored.view(), top: 0, taus }.form(threads, a);
}

pub fn apply<T: Scalar>(
    threads: Threads<'_>,
    (a, taus): (View<'_, T>, &[T]),
    c: ViewMut<'_, T>,
    left: bool,
    adjoint: bool,
) {
    let q = Reflectors { columns: a, top: 0, taus };
    if left {
        return q.apply(threads, c, adjoint);
    }
    let mut turned = Dense::copy_of(c.view().adjoint());
    q.apply(threads, turned.view_mut(), !adjoint);
    copy(c, turned.view().adjoint());
}
