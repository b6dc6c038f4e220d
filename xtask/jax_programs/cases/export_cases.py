"""The forms in which programs get saved: locations, constants, symbolic shapes, annotations."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax, random
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from jax_programs.case import Group
from jax_programs.forms import exported, generic, multi_platform, polymorphic, with_locations
from jax_programs.inputs import bits, bools, index, ints, matrix, normal, positive_definite

case = Group()
RNG = np.random.default_rng(0)
PARAMS = {
    "hidden": {"w": normal(7, 13, scale=0.4), "b": normal(13)},
    'out "π"': [normal(13, 3, scale=0.4)],
}
WEIGHTS = normal(300, 257, scale=0.1)(RNG)
TABLES = [
    bools(131)(RNG),
    bits(131, dtype="int8")(RNG),
    normal(131, dtype=jnp.bfloat16)(RNG),
    normal(131, dtype="float16")(RNG),
    normal(131, dtype="complex64")(RNG),
    normal(131, dtype=jnp.float8_e4m3fn)(RNG),
]
LITERALS = [
    np.array([np.nan, np.inf, -np.inf, -0.0, 1.1754944e-38, 3.4028235e38, 0.1], "float32"),
    np.array([np.pi, -np.inf, 1e-300], "float64"),
    np.array([-(2**63), 2**63 - 1], "int64"),
    np.array([2**64 - 1, 0], "uint64"),
    np.array([1 - 2j, complex(np.inf, -0.0)], "complex64"),
    np.array([[True, False], [False, False]]),
    np.zeros((0, 2), "float32"),
]
MESH = Mesh(np.array(jax.devices()[:1]).reshape(1, 1), ("data", "model"))
ROWS = NamedSharding(MESH, PartitionSpec("data", None))
COLUMNS = NamedSharding(MESH, PartitionSpec(None, "model"))


def classifier(params: Any, x: Array) -> dict[str, Array]:
    with jax.named_scope("hidden layer"):
        hidden = jax.nn.gelu(x @ params["hidden"]["w"] + params["hidden"]["b"], approximate=False)
    logits = hidden @ params['out "π"'][0]
    return {"probs": jax.nn.softmax(logits), "label": logits.argmax(-1)}


def many_regions(x: Array, i: Array) -> tuple[Array, ...]:
    looped = lax.scan(
        lambda c, row: (lax.cond(row[0] > 0, jnp.add, jnp.subtract, c, row), c), x[0], x
    )[1]
    return (
        looped,
        jnp.sort(x),
        x.at[i].add(1),
        x[i],
        jnp.cumsum(x, 1),
        lax.top_k(x, 2)[1],
        jnp.convolve(x[0], x[1]),
    )


def chlo_functions(x: Array) -> list[Array]:
    return [
        f(x)
        for f in (
            lax.erf,
            lax.erfc,
            lax.erf_inv,
            lax.asin,
            lax.acos,
            lax.sinh,
            lax.atanh,
            lax.lgamma,
        )
    ]


def small_cnn(x: Array, kernel: Array) -> Array:
    x = jax.nn.relu(
        lax.conv_general_dilated(
            x, kernel, (2, 2), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
        )
    )
    return lax.reduce_window(x, -jnp.inf, lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID").reshape(
        x.shape[0], -1
    )


def sequence_ops(x: Array) -> tuple[Array, ...]:
    rows = x.shape[0]
    return (
        x[1:],
        x[::2],
        x[-1],
        jnp.pad(x, ((1, rows), (0, 0))),
        jnp.arange(rows),
        x.sum(0) / rows,
        jnp.tril(x @ x.T),
    )


def length_dependent(x: Array, kernel: Array) -> tuple[Array, ...]:
    """The convolution's padding and the `k` of `top_k` both follow the length of `x`."""
    return (
        lax.conv(x, kernel, (2,), "SAME"),
        *lax.top_k(x, x.shape[-1] - 2),
        jax.nn.gelu(x, approximate=False),
    )


@partial(lax.composite, name="example.scaled_norm", version=2)
def scaled_norm(x: Array, *, epsilon: float, axis: int, label: str) -> Array:
    return x * lax.rsqrt((x * x).mean(axis, keepdims=True) + epsilon)


def typed_key(rng: np.random.Generator) -> Any:
    return random.wrap_key_data(jnp.asarray(bits(2)(rng)))


for suffix, form in {"locations": with_locations, "exported": exported, "generic": generic}.items():
    case(f"classifier_{suffix}", classifier, PARAMS, normal(5, 7), form=form)
    case(f"regions_{suffix}", many_regions, normal(5, 7), ints(0, 5, 3), form=form)
case("classifier_lowered", classifier, PARAMS, normal(5, 7))
case("chlo_exported", lambda x: chlo_functions(jnp.tanh(x) * 0.9), normal(19), form=exported, tol=2)
case(
    "lapack_exported",
    lambda a, b: (jnp.linalg.solve(a, b), jnp.linalg.eigvalsh(a)),
    positive_definite(5, 5),
    normal(5),
    form=exported,
    tol=5,
)
case("large_constant", lambda x: x @ WEIGHTS, normal(2, 300), tol=2)
case(
    "constant_tables",
    lambda i: [jnp.asarray(table)[i] for table in TABLES],
    ints(0, 131, 67),
    form=exported,
    tol=0,
)
case("constant_literals", lambda: LITERALS, x64=True, tol=0)
case(
    "passthrough_unused",
    lambda x, unused, y: (y, x, x, 3),
    normal(3),
    normal(2, 2),
    bools(5),
    tol=0,
)
case(
    "donated",
    lambda x, y, i: (x.at[i].set(y[0]), y + x.T),
    normal(5, 5),
    normal(5, 5),
    index(3),
    jit={"donate_argnums": (0, 1)},
)
case("donated_reshaped", lambda x: x.T.reshape(-1), normal(3, 5), jit={"donate_argnums": 0}, tol=0)
case(
    "sharded",
    lambda x, w: lax.with_sharding_constraint(x @ w, COLUMNS) + 1,
    normal(4, 6),
    normal(6, 2),
    jit={"in_shardings": (ROWS, COLUMNS), "out_shardings": ROWS},
)
case(
    "sharded_exported",
    lambda x: lax.with_sharding_constraint(x * 2, COLUMNS),
    normal(4, 6),
    jit={"in_shardings": ROWS},
    form=exported,
)
case(
    "shard_map_psum",
    jax.shard_map(
        lambda x: lax.psum(x * x, "data"), mesh=MESH, in_specs=ROWS.spec, out_specs=PartitionSpec()
    ),
    normal(4, 6),
)
case("composite", lambda x: scaled_norm(x, epsilon=1e-5, axis=1, label="rms") + 1, normal(3, 9))
case("typed_key", lambda k: (random.split(k)[0], random.uniform(k, (7,))), typed_key, tol=0)
case(
    "typed_key_exported",
    lambda k, x: (random.fold_in(k, 1), x + random.normal(k, x.shape)),
    typed_key,
    normal(3, 5),
    form=exported,
)
case(
    "platforms_cpu_first",
    classifier,
    PARAMS,
    normal(5, 7),
    form=multi_platform("cpu", "cuda", "tpu"),
)
case(
    "platforms_branching",
    lambda x: lax.platform_dependent(x, cpu=jnp.sin, default=jnp.cos) + jnp.cumsum(x),
    normal(9),
    form=multi_platform("tpu", "cpu"),
)
case(
    "platforms_foreign_calls",
    jnp.linalg.inv,
    matrix(5, 5),
    form=multi_platform("cuda", "cpu"),
    tol=5,
)

# Each pair shares one program text and differs only in the size of its inputs.
for n in (1, 6):
    case(
        f"symbolic_classifier_{n}", classifier, PARAMS, normal(n, 7), form=polymorphic(None, "b, 7")
    )
    case(
        f"symbolic_cnn_{n}",
        small_cnn,
        normal(n, 8, 8, 3),
        normal(3, 3, 3, 5),
        form=polymorphic("b, ...", None),
    )
    case(f"symbolic_sequence_{n}", sequence_ops, normal(n, 3), form=polymorphic("t, 3"))
    case(
        f"symbolic_regions_{n}",
        lambda x, i: (
            jnp.cumsum(x, 0),
            jnp.sort(x, 0),
            x[:, i],
            lax.scan(lambda c, r: (c + r, c), x[0], x)[1],
        ),
        normal(n, 5),
        ints(0, 5, n + 1),
        form=polymorphic("t, 5", "k"),
    )
    case(
        f"symbolic_random_{n}",
        lambda k, x: x + random.uniform(k, x.shape),
        typed_key,
        normal(n, 3),
        form=polymorphic(None, "b, 3"),
    )
    case(
        f"symbolic_solve_{n}",
        jnp.linalg.solve,
        matrix(n, 4, 4),
        normal(n, 4, 2),
        form=polymorphic("b, 4, 4", "b, 4, 2"),
        tol=5,
    )
    case(
        f"symbolic_length_{n}",
        length_dependent,
        normal(1, 2, n + 4),
        normal(3, 2, 3),
        form=polymorphic("1, 2, t", None, constraints=["t >= 4"]),
    )
case(
    "symbolic_not_divisible",
    lambda x: x.reshape(-1, 2).sum(1),
    normal(7),
    form=polymorphic("2*b"),
    must_refuse=True,
)
case(
    "symbolic_below_bound",
    lambda x: x * 2,
    normal(3),
    form=polymorphic("b", constraints=["b >= 4"]),
    must_refuse=True,
)
