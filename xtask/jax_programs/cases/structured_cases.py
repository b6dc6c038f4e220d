"""Inputs with the structure of real data: zeros, repeats, masks and long runs."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.experimental import sparse
from jax.numpy import linalg as la

from jax_programs.case import Group
from jax_programs.inputs import Recipe, fixed, index, ints, normal

case = Group()


def repeated_rows(size: int, distinct: int) -> Recipe:
    return lambda rng: rng.standard_normal((distinct, size))[
        rng.integers(0, distinct, size)
    ].astype("float32")


def blocks(size: int, count: int) -> Recipe:
    return lambda rng: np.kron(rng.random((count, count)), np.ones((size // count,) * 2)).astype(
        "float32"
    )


def half_zero(*shape: int) -> Recipe:
    """An image whose right part is blank."""
    return lambda rng: (rng.standard_normal(shape) * (np.arange(shape[2]) < 15)[:, None]).astype(
        "float32"
    )


def low_rank(a: Array) -> tuple[Array, ...]:
    u, s, vh = la.svd(a, full_matrices=False)
    return s, (u[:, :5] * s[:5]) @ vh[:5]


def convolve(x: Array, w: Array) -> Array:
    return lax.conv_general_dilated(
        x, w, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
    )


def bias_gradient(x: Array, w: Array) -> Array:
    return jax.grad(lambda bias: jax.nn.relu(convolve(x, w) + bias).sum())(jnp.zeros(w.shape[-1]))


def causal(x: Array, w: Array) -> Array:
    """The second result holds only steps that cannot see the masked ones."""
    x = x.at[:, 303:].set(-1e9)
    y = lax.conv_general_dilated(x, w, (1,), [(2, 0)], dimension_numbers=("NWC", "WIO", "NWC"))
    return y[:, :303]


def filled_gather_gradient(x: Array, start: Array) -> Array:
    numbers = lax.GatherDimensionNumbers((0,), (), (0,))
    return jax.grad(lambda x: lax.gather(x, start, numbers, (3,), mode="fill", fill_value=0).sum())(
        x
    )


def stacked_sparse_product(dense: Array, x: Array) -> Any:
    return sparse.bcsr_concatenate([sparse.BCSR.fromdense(dense, nse=5)] * 2, dimension=0) @ x


def sunk(x: Array) -> Array:
    lax.dce_sink(2 * x, prevent_mlir_dce=True)
    return x + 1


case("svd_repeated_rows", low_rank, repeated_rows(128, 5), tol=30)
case("svd_repeated_rows_large", low_rank, repeated_rows(256, 5), tol=30)
case("svd_blocks", low_rank, blocks(160, 4), tol=30)
case(
    "tridiagonal_healthy_pivots",
    lambda d, b: lax.linalg.tridiagonal_solve(0 * d, d, 0 * d, b, perturb_singular=True),
    fixed([1e9, 1, 2]),
    fixed([[1], [1], [1]]),
)

case(
    "convolved_energy",
    lambda x, w: jnp.sqrt(convolve(x * x, abs(w))),
    half_zero(1, 32, 32, 32),
    normal(3, 3, 32, 32),
)
case("convolved_blank_gradient", bias_gradient, half_zero(1, 32, 32, 32), normal(3, 3, 32, 32))
case("convolved_causal_mask", causal, normal(1, 512, 64), normal(3, 64, 64, scale=0.1), tol=3)
case(
    "convolved_counts",
    convolve,
    ints(0, 2, 1, 32, 32, 32, dtype="float32"),
    ints(1, 2, 3, 3, 32, 32, dtype="float32"),
    tol=0,
)

case("running_sum_bf16", lambda x: jnp.cumsum(x)[-1], ints(1, 2, 1024, dtype=jnp.bfloat16))
case("running_sum_f16", lambda x: jnp.cumsum(x)[-1], ints(1, 2, 8192, dtype="float16"))
case(
    "running_sum_long",
    lambda x: jnp.cumsum(0.1 * x)[::1000],
    ints(1, 2, 1_000_000, dtype="float32"),
)

case("dropped_window", lambda x, at: x.at[jax.ds(at, 3)].add(1, mode="drop"), normal(5), index(3))
case("filled_gather_gradient", filled_gather_gradient, normal(5), index([3]))
case(
    "float_product_to_integer",
    lambda a, b: jnp.matmul(a, b, preferred_element_type="int32"),
    fixed([0.5] * 4),
    fixed([2.5] * 4),
)
case(
    "padded_sparse_rows",
    stacked_sparse_product,
    fixed([[1, 0, 2], [0, 0, 0], [0, 3, 0]]),
    normal(3),
)
case("dce_sink", sunk, normal(4))
case(
    "new_elementwise_ops",
    lambda x: (jnp.exp2(x), jnp.log2(abs(x)), jnp.polyval(x[:5], x)),
    normal(67),
)
