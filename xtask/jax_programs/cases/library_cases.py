"""The corners of JAX's library: other generators, checkify, references, optimisers, rare types."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax, random
from jax.example_libraries import optimizers
from jax.experimental import checkify, compute_on, sparse
from jax.experimental.xla_metadata import set_xla_metadata
from jax.scipy.spatial.transform import Rotation

from jax_programs.case import Group
from jax_programs.forms import exported
from jax_programs.inputs import bits, index, ints, normal, uniform

case = Group()


def draws(data: Array, impl: str) -> list[Array]:
    key = random.fold_in(random.wrap_key_data(data, impl=impl), 3)
    keys = random.split(key, 3)
    raw = [random.bits(key, (5,), dtype) for dtype in ("uint8", "uint16", "uint32")]
    return [
        *raw,
        jax.vmap(random.uniform)(keys),
        random.normal(key, (3, 3)),
        random.permutation(key, 7),
    ]


def checked(x: Array, i: Array) -> Any:
    def body() -> Array:
        checkify.check(i >= 0, "negative")
        return jnp.log(x[i]) / i

    error, value = checkify.checkify(body, checkify.all_checks)()
    return jnp.stack(list(error._pred.values())).sum(), value


def with_references(x: Array) -> Array:
    total = jax.new_ref(jnp.zeros_like(x))

    def add(i: Array, _: None) -> None:
        total[i] += x[i - 1]

    lax.fori_loop(0, len(x), add, None)
    return total[...]


def optimised(w: Array, x: Array) -> list[Array]:
    def descend(optimiser: Any) -> Array:
        start, update, read = optimiser
        gradient = jax.grad(lambda w: jax.nn.softplus(x @ w).mean())
        return read(
            lax.fori_loop(0, 5, lambda i, state: update(i, gradient(read(state)), state), start(w))
        )

    rate = optimizers.exponential_decay(0.1, 2, 0.5)
    return [
        descend(make(rate)) for make in (optimizers.adam, optimizers.rmsprop, optimizers.adagrad)
    ]


def with_hints(x: Array) -> Array:
    with set_xla_metadata(note="fast"):
        y = lax.optimization_barrier(jnp.sin(x))
    # JAX 0.10 calls it `compute_on2`.
    placed = getattr(compute_on, "compute_on2", compute_on.compute_on)
    z = placed(jnp.cos, compute_type="device", out_memory_spaces=jax.memory.Space.Device)(y)
    return jax.device_put(z, jax.memory.Space.Device) + lax.reduce_precision(x, 5, 2)


def sparse_products(a: Array, x: Array) -> list[Array]:
    m: Any = sparse.BCOO.fromdense(jnp.where(a > 0.5, a, 0), nse=20)
    return [m @ x, (m.T @ m).todense(), m.sum(0).todense()]


for impl in ("rbg", "unsafe_rbg"):
    case(impl, lambda k, impl=impl: draws(k, impl), bits(4))
case(
    "matrix_samplers",
    lambda seed: [f(random.key(seed), 4) for f in (random.orthogonal, random.ball)],
    index(5),
    tol=10,
)
case(
    "multivariate_normal_svd",
    lambda seed: abs(
        random.multivariate_normal(
            random.key(seed), jnp.zeros(2), jnp.diag(jnp.array([3.0, 1.0])), method="svd"
        )
    ),
    index(5),
)
case("checkify", checked, normal(4), index(7))
case("references", with_references, normal(4, 2))
case("optimisers", optimised, normal(3, 2), normal(5, 3), tol=10)
case("hints", with_hints, normal(5))
case(
    "approximate_top_k",
    lambda x: (lax.approx_max_k(x, 3, 0), lax.approx_min_k(x, 2, aggregate_to_topk=False)),
    normal(5, 300),
)
case("approximate_top_k_exported", lambda x: lax.approx_max_k(x, 3), normal(2, 40), form=exported)
case("sparse", sparse_products, normal(5, 6), normal(6))
case("rotations", lambda v: Rotation.from_rotvec(v).as_euler("xyz"), normal(4, 3), tol=10)
case("cosine_transform", lambda x: jax.scipy.fft.idctn(jax.scipy.fft.dct(x)), normal(4, 6), tol=5)
case("ragged_dot", lax.ragged_dot, normal(6, 3), normal(2, 3, 4), index([2, 4]), form=exported)
case(
    "complex_gradient",
    jax.grad(lambda z: abs(jnp.exp(z) @ jnp.fft.fft(z))),
    normal(5, dtype="complex64"),
    tol=5,
)
case(
    "half_solve",
    lambda a, b: lax.linalg.triangular_solve(a + 4 * jnp.eye(3, dtype=a.dtype), b),
    normal(3, 3, dtype="float16"),
    normal(2, 3, dtype="float16"),
    tol=2,
)
case(
    "cholesky_update",
    lambda a, v: lax.linalg.cholesky_update(jnp.triu(a), v),
    uniform(1, 2, 4, 4),
    normal(4),
    tol=5,
)
case(
    "packed_bits",
    lambda x: (jnp.packbits(x > 4), lax.population_count(x), lax.clz(x), x.view("int8")),
    ints(0, 9, 12),
)
case("tokens", lambda x: (lax.after_all(lax.create_token()), x + 1)[1], normal(3), form=exported)
