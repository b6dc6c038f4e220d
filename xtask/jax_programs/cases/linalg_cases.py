"""Dense linear algebra. Results do not depend on the signs, phases or order a LAPACK picks."""

from functools import partial

import jax
import jax.numpy as jnp
import jax.scipy.linalg as sla
from jax import Array, lax
from jax.numpy import linalg as la

from jax_programs.case import Group
from jax_programs.inputs import fixed, matrix, normal, positive_definite, uniform

case = Group()
add = partial(case, tol=5)


def qr_invariants(a: Array, mode: str = "reduced") -> tuple[Array, ...]:
    q, r = la.qr(a, mode)
    return q @ r, q.conj().mT @ q, abs(r)


def eigh_invariants(a: Array) -> tuple[Array, ...]:
    values, vectors = la.eigh(a)
    return values, (vectors * jnp.sqrt(values)[..., None, :]) @ vectors.conj().mT


def svd_invariants(a: Array, full_matrices: bool = False) -> tuple[Array, ...]:
    u, s, vh = la.svd(a, full_matrices)
    rank = s.shape[-1]
    return s, u[..., :rank] @ vh[..., :rank, :], u.conj().mT @ u, vh @ vh.conj().mT


def lu_invariants(a: Array) -> tuple[Array, ...]:
    p, lower, upper = sla.lu(a)
    return p @ lower @ upper, (abs(lower) <= 1.5).all()


def eig_invariants(a: Array) -> tuple[Array, ...]:
    values, vectors = la.eig(a)
    return jnp.sort(values.real), jnp.sort(values.imag), (vectors * values) @ la.inv(vectors)


def gaussian_process_loss(length: Array, x: Array, y: Array) -> Array:
    factor = la.cholesky(jnp.exp(-(((x[:, None] - x) / length) ** 2)) + 0.5 * jnp.eye(x.size))
    return y @ sla.cho_solve((factor, True), y) / 2 + jnp.log(jnp.diag(factor)).sum()


for suffix, dtype in {"f32": "float32", "f64": "float64", "c64": "complex64"}.items():
    typed = partial(add, x64=dtype == "float64")
    typed(f"solve_{suffix}", la.solve, matrix(9, 9, dtype=dtype), normal(9, 3, dtype=dtype))
    typed(f"cholesky_{suffix}", la.cholesky, positive_definite(2, 7, 7, dtype=dtype))
    typed(f"qr_{suffix}", qr_invariants, matrix(9, 5, dtype=dtype))
    typed(f"eigh_{suffix}", eigh_invariants, positive_definite(2, 7, 7, dtype=dtype))
    typed(f"svd_{suffix}", svd_invariants, matrix(2, 8, 5, dtype=dtype))

add("inv_batched", la.inv, matrix(2, 3, 5, 5))
add("inv_c128", la.inv, matrix(6, 6, dtype="complex128"), x64=True)
add("solve_large", la.solve, matrix(67, 67), normal(67))
add(
    "solve_grad",
    jax.grad(lambda a, b: (la.solve(a, b) ** 2).sum(), (0, 1)),
    matrix(6, 6),
    normal(6),
)
add("det", lambda a, b: (la.det(a), *la.slogdet(a), la.det(b)), matrix(4, 6, 6), matrix(3, 3))
add("det_singular", la.slogdet, fixed([[1, 2, 0, 4], [2, 1, 0, 3], [5, 1, 0, 2], [3, 7, 0, 1]]))
add("lu_rectangular", lambda a, b: (lu_invariants(a), lu_invariants(b)), matrix(7, 4), matrix(4, 7))
add("cholesky_indefinite", la.cholesky, fixed([[[4, 1], [1, 3]], [[1, 2], [2, 1]]]))
add(
    "qr_complete",
    lambda a, b: (qr_invariants(a, "complete"), qr_invariants(b)),
    matrix(2, 7, 4),
    matrix(3, 6),
)
add("eigh_repeated", eigh_invariants, fixed([[2, 1, 1], [1, 2, 1], [1, 1, 2]]))
add(
    "eigh_one_triangle",
    lambda a: [la.eigh(a, side, symmetrize_input=False)[0] for side in "LU"],
    normal(6, 6),
)
add("eigh_grad", jax.grad(lambda a: eigh_invariants(a)[1][0].sum()), positive_definite(5, 5))
add("eig_general", eig_invariants, matrix(6, 6), tol=20)
add("svd_full_wide", lambda a: svd_invariants(a, True), matrix(4, 7))
add(
    "norms_rank",
    lambda a: (la.norm(a, 2), la.norm(a, "nuc"), la.cond(a), la.matrix_rank(a)),
    matrix(7, 5),
)
add("lstsq_pinv", lambda a, b: (*la.lstsq(a, b), la.pinv(a)), matrix(13, 5), normal(13, 2))
add("expm", sla.expm, normal(6, 6), tol=10)
add("sqrtm", sla.sqrtm, positive_definite(5, 5))
add(
    "triangular_variants",
    lambda a, b: [
        sla.solve_triangular(a, b, t, low, unit)
        for t, low, unit in ((0, True, False), (1, False, False), (0, False, True))
    ],
    positive_definite(7, 7),
    normal(7, 3),
)
add(
    "triangular_right_adjoint",
    partial(
        lax.linalg.triangular_solve, left_side=False, lower=True, transpose_a=True, conjugate_a=True
    ),
    positive_definite(2, 5, 5, dtype="complex64"),
    normal(2, 3, 5, dtype="complex64"),
)
add(
    "tridiagonal_solve",
    lambda lo, d, up, b: lax.linalg.tridiagonal_solve(lo.at[0].set(0), d, up.at[-1].set(0), b),
    uniform(-1, 1, 11),
    uniform(3, 4, 11),
    uniform(-1, 1, 11),
    normal(11, 2),
)
add(
    "gaussian_process",
    jax.value_and_grad(gaussian_process_loss),
    fixed(0.7),
    normal(15),
    normal(15),
    floor=1,
)
