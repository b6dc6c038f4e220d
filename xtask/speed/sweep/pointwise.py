"""Random samples, elementwise functions and short chains of ops."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax, random
from jax.scipy import special

from sweep.case import TYPES, Case, Function, M, indices, keys, normal, on, uniform


def sampling() -> Iterator[Case]:
    f32, n = np.float32, 1 << 14
    table: dict[str, Function] = {
        "uniform f32": lambda key: random.uniform(key, (M // 2,), f32),
        "normal f64": lambda key: random.normal(key, (M // 4,), np.float64),
        "normal bf16": lambda key: random.normal(key, (M // 4,), jnp.bfloat16),
        "randint i32": lambda key: random.randint(key, (M // 4,), 0, 1000, np.int32),
        "randint i64": lambda key: random.randint(key, (M // 4,), 0, 1000, np.int64),
        "categorical": lambda key: random.categorical(key, jnp.zeros((256, 1000), f32)),
        "gamma": lambda key: random.gamma(key, f32(2.5), (n,), f32),
        "beta": lambda key: random.beta(key, f32(0.5), f32(2), (n,), f32),
        "poisson 3": lambda key: random.poisson(key, f32(3), (n,), np.int32),
        "poisson 100": lambda key: random.poisson(key, f32(100), (n,), np.int32),
        "binomial": lambda key: random.binomial(key, f32(50), f32(0.3), (n,), f32),
        "permutation": lambda key: random.permutation(key, 4 * n),
        "choice weighted": lambda key: random.choice(key, 1024, (n,), p=jnp.ones(1024, f32)),
    }
    for name, draw in table.items():
        seeded = partial(lambda seed, draw: draw(random.key(seed)), draw=draw)
        yield Case(f"random/{name}", seeded, [uniform("u32", 0, 1e9)], outliers=0.01)
    yield on("random/bits rbg", lambda s: random.bits(random.key(s, impl="rbg"), (M,)), "u32", ())


def elementwise() -> Iterator[Case]:
    n = M // 4
    binary: list[tuple[Function, str]] = [
        (jnp.add, "f32 bf16 f16 i8 i16 i64 c64"),
        (jnp.multiply, "i8 i64 c64 c128"),
        (jnp.divide, "f64 c64 c128"),
        (jnp.floor_divide, "f32 i8 i32 u32 i64"),
        (jnp.remainder, "f32 f64 i32 i64"),
        (jnp.power, "f32 f64 c64"),
        (jnp.arctan2, "f32 f64"),
        (jnp.logaddexp, "f32"),
        (jnp.less, "f32 i8"),
        (jnp.logical_and, "bool"),
        (jnp.gcd, "i32"),
    ]
    for function, dtypes in binary:
        for dtype in dtypes.split():
            source = normal(dtype, n) if dtype[0] in "bc" else uniform(dtype, 1, 9, n)
            yield Case(f"math/{function.__name__} {dtype}", function, [source] * 2, outliers=1e-4)
    yield Case("math/power i32", jnp.power, [indices(5, n)] * 2)
    yield Case("math/floor_divide by 7 i64", lambda x: x // 7, [keys("i64", n)])
    yield Case("math/remainder by 1000003 i64", lambda x: x % 1000003, [keys("i64", n)])
    yield Case("math/sin of 1e6 f32", jnp.sin, [uniform("f32", 0, 1e6, n)])
    yield Case("math/exp to subnormal f32", lambda x: jnp.exp(x) + 1, [uniform("f32", -110, 0, n)])
    yield Case("math/subnormal product f32", lambda x: x * x, [uniform("f32", 0, 1e-20, n)], np.exp)
    inputs = [uniform("f32", 0, 1e-39, 256, 256), normal("f32", 256, 256)]
    yield Case("math/subnormal matmul f32", lambda x, y: x @ y + 1, inputs)
    for dtype, target in (("f32", "bf16"), ("f32", "i8"), ("u8", "f32"), ("f64", "i64")):
        convert = partial(lax.convert_element_type, new_dtype=TYPES[target])
        yield on(f"math/convert to {target}", convert, dtype, (n,))
    yield on("math/through f8", lambda x: x.astype(jnp.float8_e4m3fn).astype(x.dtype), "f32", (n,))
    unary: list[tuple[Function, str]] = [
        (jnp.exp, "f32 f64 bf16 f16 c64 c128"),
        (jnp.log, "f32 f64 c64"),
        (jnp.sqrt, "f32 c64"),
        (jnp.abs, "c64 c128"),
        (jnp.sin, "f32 f64 c64"),
        (jnp.tanh, "f32 f64 c64"),
        (jnp.tan, "f32"),
        (jnp.arcsin, "f32"),
        (jnp.sinh, "f32"),
        (jnp.cbrt, "f32"),
        (jnp.bitwise_count, "u8 i64"),
        (special.erf, "f32 f64 bf16"),
        (special.erfinv, "f32 f64"),
        (special.gammaln, "f32 f64"),
        (special.digamma, "f32"),
        (special.i0e, "f32"),
        (special.ndtri, "f32"),
    ]
    for function, dtypes in unary:
        for dtype in dtypes.split():
            source = uniform(dtype, 0.05, 0.95, n) if "f" in dtype else normal(dtype, n)
            yield Case(f"math/{function.__name__} {dtype}", function, [source])
    wide, unit = uniform("f32", 1.5, 9, n // 16), uniform("f32", 0.05, 0.95, n // 16)
    yield Case("math/gammainc f32", special.gammainc, [wide, wide])
    yield Case("math/betainc f32", special.betainc, [wide, wide, unit])
    yield Case("math/zeta f32", special.zeta, [wide, wide])
    yield Case("math/polygamma f32", partial(special.polygamma, 1), [wide])


def chains() -> Iterator[Case]:
    """Short sequences, for the cliffs that no single operation shows."""

    def normalise(x: Any, times: int) -> Any:
        for _ in range(times):
            x = jnp.tanh(jax.nn.standardize(x))
        return x

    def attend(scores: Any, values: Any, scale: float) -> Any:
        return jax.nn.softmax(scores * scale) @ values

    for times in (1, 4, 16):
        yield on(f"chain/{times} layer norms", partial(normalise, times=times), "f32", (256, 512))
    for scale in (1, 20):  # large scores give subnormal weights
        function = partial(attend, scale=scale)
        yield on(f"chain/attention scores*{scale}", function, "f32", (512, 512), (512, 64))
    for fill in (-1e9, -np.inf):
        masked = partial(lambda x, fill: jax.nn.softmax(jnp.where(x > 0, x, fill)), fill=fill)
        yield on(f"chain/softmax masked by {fill:g}", masked, "f32", (512, 512))
