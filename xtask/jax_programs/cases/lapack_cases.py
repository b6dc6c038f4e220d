"""LAPACK's own conventions (pivots, reflectors, signs), its rarer routines, and hard matrices."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import jax.scipy.linalg as sla
import numpy as np
from jax import Array, lax
from jax._src.lax import linalg as raw
from jax.numpy import linalg as la

from jax_programs.case import Group
from jax_programs.inputs import fixed, index, matrix, normal, positive_definite, uniform

case = Group()
add = partial(case, tol=20, x64=True)


def is_small(error: Array) -> Array:
    return abs(error).max() < 1000 * np.finfo(error.dtype).eps


def is_unitary(q: Array) -> Array:
    return is_small(q.conj().mT @ q - jnp.eye(q.shape[-1], dtype=q.dtype))


def eig_holds(a: Array) -> list[Array]:
    values, left, right = lax.linalg.eig(a)
    size, row = abs(a).max() + 1e-300, values[..., None, :]
    errors = (a @ right - right * row) / size, (a.conj().mT @ left - left * row.conj()) / size
    lengths = [la.norm(vectors, axis=-2) - 1 for vectors in (left, right)]
    return [is_small(error) for error in (*errors, *lengths)]


def schur_holds(a: Array) -> list[Array]:
    t, z = lax.linalg.schur(a)
    below = jnp.diagonal(t, -1, -2, -1)
    is_split = (jnp.tril(t, -2) == 0).all() & (below[..., 1:] * below[..., :-1] == 0).all()
    return [is_small((z @ t @ z.conj().mT - a) / (abs(a).max() + 1e-300)), is_unitary(z), is_split]


def svd_holds(a: Array, **options: Any) -> list[Array]:
    u, s, vh = lax.linalg.svd(a, **options)
    k = s.shape[-1]
    error = (u[..., :k] * s[..., None, :]) @ vh[..., :k, :] - a
    return [s, is_small(error / (s.max() + 1e-300)), is_unitary(u), is_unitary(vh.mT)]


def eigh_holds(a: Array, lower: bool = True) -> list[Array]:
    vectors, values = lax.linalg.eigh(a, lower=lower, symmetrize_input=False)
    error = (a @ vectors - vectors * values[..., None, :]) / (abs(a).max() + 1e-300)
    return [values, is_small(error), is_unitary(vectors)]


def products_with_q(a: Array, c: Array) -> list[Array]:
    reflectors, taus = raw.geqrf(a)
    return [
        raw.ormqr(reflectors, taus, c if left else c.mT, left=left, transpose=transpose)
        for left in (True, False)
        for transpose in (True, False)
    ]


def triangular_solves(a: Array, b: Array) -> list[Array]:
    solve = partial(lax.linalg.triangular_solve, a / 9 + jnp.eye(a.shape[-1]))
    return [
        solve(
            b if left else b.mT,
            left_side=left,
            lower=lower,
            transpose_a=t > 0,
            conjugate_a=t > 1,
            unit_diagonal=t == 1,
        )
        for left in (True, False)
        for lower in (True, False)
        for t in range(3)
    ]


def factorisations(a: Array) -> list[Any]:
    return [lax.linalg.lu(a), raw.geqrf(a), la.qr(a, "complete"), sla.qr(a, pivoting=True)]


def reductions(a: Array) -> list[Any]:
    bands = [lax.linalg.tridiagonal(a, lower=lower) for lower in (True, False)]
    return [lax.linalg.hessenberg(a), sla.hessenberg(a, calc_q=True), bands]


def kalman_step(covariance: Array, noise: Array) -> tuple[Array, Array]:
    gain = la.solve(covariance + noise, covariance)
    return covariance - covariance @ gain + jnp.eye(3), la.cholesky(covariance)


for suffix, dtype in {
    "f32": "float32",
    "f64": "float64",
    "c64": "complex64",
    "c128": "complex128",
}.items():
    dense = partial(matrix, dtype=dtype)
    add(
        f"factors_{suffix}",
        lambda a, b: [*map(factorisations, (a, b))],
        dense(2, 7, 4),
        dense(3, 6),
    )
    add(f"reductions_{suffix}", reductions, dense(2, 6, 6), tol=100)
    add(f"ormqr_{suffix}", products_with_q, dense(2, 6, 4), dense(2, 6, 3))
    add(f"general_{suffix}", lambda a: (eig_holds(a), schur_holds(a)), dense(3, 9, 9))

for suffix, dtype in {"f64": "float64", "c128": "complex128"}.items():
    dense, definite = partial(matrix, dtype=dtype), partial(positive_definite, dtype=dtype)
    add(
        f"blocked_{suffix}",
        lambda a, b: (factorisations(a), factorisations(b)[:2]),
        dense(90, 70),
        dense(35, 60),
    )
    add(f"triangular_{suffix}", triangular_solves, definite(2, 21, 21), dense(2, 21, 3))
    add(
        f"hermitian_{suffix}",
        lambda a: (eigh_holds(a, False), la.cholesky(a, upper=True)),
        definite(70, 70),
    )
    add(
        f"svd_qr_{suffix}",
        partial(svd_holds, algorithm=lax.linalg.SvdAlgorithm.QR),
        dense(2, 30, 5),
    )
    add(
        f"tridiagonal_pivoting_{suffix}",
        lambda lo, d, up, b: lax.linalg.tridiagonal_solve(
            lo.at[:, 0].set(0), d, up.at[:, -1].set(0), b
        ),
        *[normal(2, 8, dtype=dtype)] * 3,
        normal(2, 8, 3, dtype=dtype),
        tol=100,
    )

HARD = [
    np.zeros((6, 6)),
    np.ones((6, 6)),
    np.eye(6),
    np.roll(np.eye(6), 1, 0),
    np.eye(6, k=-1) + 2 * np.eye(6),
    np.eye(6, k=1) - np.eye(6, k=-1),
    np.kron(np.eye(3), [[0, 1], [-1, 0]]),
    np.outer(np.arange(6), np.arange(6) - 2),
]
add("hard_general", jax.vmap(lambda a: (eig_holds(a), schur_holds(a))), fixed(HARD, "float64"))
add(
    "hard_spectral", jax.vmap(lambda a: (svd_holds(a), eigh_holds(a + a.T))), fixed(HARD, "float64")
)
add("hard_factors", lambda a: (lax.linalg.lu(a), la.slogdet(a)), fixed(HARD[:7], "float64"))
add(
    "low_rank_large",
    lambda a: (svd_holds(a @ a.T), eigh_holds(a @ a.T)),
    normal(140, 3, dtype="float64"),
)
add("general_large", lambda a: (eig_holds(a), schur_holds(a)), normal(40, 40, dtype="float64"))
add(
    "extreme_scales",
    lambda a: [
        (la.svdvals(a * s) / s, la.qr(a * s)[0], abs(la.eigvals(a * s) / s).max())
        for s in (1e130, 1e-130)
    ],
    matrix(5, 5, dtype="float64"),
)
add(
    "unbalanced",
    lambda a: jnp.sort(abs(la.eigvals(a * 1e4 ** (jnp.arange(5) - jnp.arange(5)[:, None])))),
    matrix(5, 5, dtype="float64"),
)
add(
    "not_finite",
    lambda a: [la.svdvals(a), la.eigvals(a), jnp.diagonal(la.cholesky(a), 0, 1, 2), la.inv(a)],
    fixed([np.full((3, 3), np.nan), 2 * np.eye(3)]),
)
add(
    "singular_tridiagonal",
    lambda d: lax.linalg.tridiagonal_solve(d * 0, d, d * 0, d[:, None]),
    fixed([1, 0, 2]),
)
add(
    "one_by_one",
    lambda a: (factorisations(a), la.eig(a), la.eigh(a), la.svdvals(a), sla.schur(a)),
    normal(2, 1, 1),
)
add(
    "empty",
    lambda a, b: (la.inv(a), la.eigh(a), la.qr(b), la.cholesky(a), lax.linalg.lu(b)),
    normal(0, 3, 3),
    normal(3, 0),
)
add("fixed_columns", lambda a, first: raw.geqp3(a, first), matrix(5, 4), index([0, 0, 1, 0]))
add(
    "eigh_tridiagonal",
    lambda d, e: jax.tree.map(abs, sla.eigh_tridiagonal(d, e, key=jax.random.key(0))),
    uniform(-3, 3, 6, dtype="float64"),
    uniform(1, 2, 5, dtype="float64"),
)
add(
    "matrix_functions",
    lambda a: (
        sla.funm(a, jnp.sin),
        sla.polar(a, method="svd"),
        sla.polar(a),
        la.matrix_power(a, -2),
    ),
    matrix(5, 5),
    x64=False,
)
add(
    "sylvester",
    lambda a, b, c: sla.solve_sylvester(a + 9 * jnp.eye(4), b, c),
    matrix(4, 4),
    matrix(3, 3),
    normal(4, 3),
)
add(
    "roots_polyfit",
    lambda p, x: (jnp.sort(abs(jnp.roots(p, strip_zeros=False))), jnp.polyfit(x, x**3, 2)),
    normal(6),
    normal(9),
)
add(
    "gradients",
    jax.grad(
        lambda a: (
            la.svdvals(a)[0]
            + la.qr(a)[0][0, 1]
            + la.det(a)
            + abs(la.eigvals(a)).sum()
            + la.pinv(a)[1, 2]
        )
    ),
    matrix(4, 4),
)
add(
    "kalman_filter",
    lambda noise: lax.scan(kalman_step, jnp.eye(3, dtype="float32"), noise),
    positive_definite(20, 3, 3),
    x64=False,
)
