"""Elementwise maths in jax.numpy, on edge values and in every kind of dtype."""

import jax.numpy as jnp
from jax import Array, lax

from jax_programs.case import Group
from jax_programs.inputs import awkward, bits, fixed, index, ints, normal, uniform

case = Group()

# Elementwise maths
case(
    "rounding",
    lambda x: (
        jnp.round(x),
        lax.round(x),
        jnp.floor(x),
        jnp.ceil(x),
        jnp.trunc(x),
        jnp.sign(x),
        abs(x),
        -x,
    ),
    awkward(35),
    tol=0,
)
case(
    "classify_compare",
    lambda x: (
        jnp.isnan(x),
        jnp.isinf(x),
        jnp.signbit(x),
        jnp.nan_to_num(x),
        x[:, None] < x,
        x[:, None] != x,
        x[:, None] >= x,
    ),
    awkward(17),
    tol=0,
)
case(
    "min_max_awkward",
    lambda x: (
        jnp.maximum(x[:, None], x),
        jnp.minimum(x[:, None], x),
        jnp.fmax(x[:, None], x),
        jnp.clip(x, -1, 1),
    ),
    awkward(17),
    floor=0,
)
case(
    "exp_log_awkward",
    lambda x: [
        f(x)
        for f in (
            jnp.exp,
            jnp.expm1,
            jnp.log,
            jnp.log1p,
            jnp.sqrt,
            lax.rsqrt,
            jnp.cbrt,
            jnp.tanh,
            jnp.reciprocal,
        )
    ],
    awkward(67),
    floor=0,
)
case(
    "tiny_arguments",
    lambda x: [f(x) for f in (jnp.expm1, jnp.log1p, jnp.tanh, jnp.sin, jnp.sinh, jnp.arcsinh)],
    fixed([1e-15, -1e-12, 1e-8, -3e-6, 1e-4, -2e-3, 0.03]),
    floor=0,
)
case(
    "exp_full_range",
    lambda x: (jnp.exp(x), jnp.cosh(x), jnp.tanh(x)),
    fixed([-200, -87, -40.5, -9, 9, 40.5, 88.5, 90, 200]),
    floor=0,
)
case(
    "trig_large",
    lambda x: (jnp.sin(x), jnp.cos(x), jnp.tan(x)),
    fixed([3.1415927, 100, -1e3, 12345.678, 1e6, -3e9, 1e20]),
    floor=0,
)
case(
    "inverse_trig",
    lambda x: [
        f(x)
        for f in (
            jnp.arcsin,
            jnp.arccos,
            jnp.arctan,
            jnp.arcsinh,
            jnp.arccosh,
            jnp.arctanh,
            jnp.sinh,
            jnp.cosh,
        )
    ],
    awkward(35),
    floor=0,
)
case(
    "binary_awkward",
    lambda x: [
        f(x[:, None], x)
        for f in (jnp.power, jnp.arctan2, jnp.hypot, jnp.logaddexp, jnp.copysign, jnp.divide)
    ],
    awkward(15),
    floor=0.1,
)
case(
    "float_remainders",
    lambda a, b: (a % b, jnp.fmod(a, b), a // b),
    normal(33, scale=20),
    normal(33),
)
case(
    "float_bits",
    lambda x, y: (
        *jnp.frexp(x),
        jnp.nextafter(x, y),
        x.view("int32"),
        x.view("uint8"),
        lax.reduce_precision(x, 5, 7),
    ),
    normal(19),
    normal(19),
    tol=0,
)

# Integers, complex numbers and narrow floats
case(
    "int_division",
    lambda a, b: (a // b, a % b, lax.div(a, b), lax.rem(a, b), a // 7, jnp.gcd(a, b), b**3),
    ints(-999, 999, 9, 1),
    index([[-7, -2, -1, 1, 3, 16]]),
)
case(
    "bit_operations",
    lambda x, s: (
        x << s,
        x >> s,
        lax.shift_right_logical(x, s),
        lax.clz(x),
        lax.population_count(x),
        jnp.packbits(x > 0),
    ),
    bits(35, dtype="int32"),
    ints(0, 32, 35),
)
case(
    "unsigned_64",
    lambda a, b: (a < b, a // (b >> 40 | 1), a.max(), a >> 33, a.astype("float64"), jnp.sort(a)),
    bits(19, dtype="uint64"),
    bits(19, dtype="uint64"),
    x64=True,
)
case(
    "conversions",
    lambda x, u: (
        *(x.astype(t) for t in ("int8", "int32", "bool", "float16", "bfloat16", "complex64")),
        u.astype("float32"),
    ),
    uniform(-120, 120, 35),
    bits(35),
    tol=0,
)
case(
    "int4_weights",
    lambda w, x: x @ w.astype(jnp.int4).astype("float32"),
    ints(-8, 8, 9, 5, dtype="int8"),
    normal(3, 9),
)
case(
    "complex_arithmetic",
    lambda a, b: (a * b, a / b, abs(a), jnp.angle(a), a.conj(), jnp.sign(a), a @ b.T, a.prod(0)),
    normal(3, 11, dtype="complex64"),
    normal(3, 11, dtype="complex64"),
)
case(
    "complex_functions",
    lambda z: [
        f(z)
        for f in (
            jnp.exp,
            jnp.log,
            jnp.sqrt,
            jnp.sin,
            jnp.tanh,
            jnp.log1p,
            jnp.arcsin,
            jnp.square,
            lambda z: z**z,
        )
    ],
    normal(19, dtype="complex64"),
)
case(
    "bf16_arithmetic",
    lambda a, b: (a * b + a, jnp.exp(a), a.sum(1), a @ b.T, jnp.sort(a), a.argmax(1)),
    normal(5, 35, dtype=jnp.bfloat16),
    normal(5, 35, dtype=jnp.bfloat16),
)
case(
    "f16_arithmetic",
    lambda a, b: (
        a / b,
        jnp.tanh(a),
        a.mean(0),
        jnp.matmul(a, b.T, preferred_element_type="float32"),
        a * 60000,
    ),
    normal(5, 35, dtype="float16"),
    normal(5, 35, dtype="float16"),
)
case(
    "f8_conversions",
    lambda x, q: (x.astype(jnp.float8_e4m3fn), x.astype(jnp.float8_e5m2), q.astype("float32"), -q),
    normal(67, scale=20),
    normal(35, dtype=jnp.float8_e5m2),
    tol=0,
)
case(
    "f8_matmul",
    lambda a, b: jnp.matmul(a, b, preferred_element_type="float32"),
    normal(5, 19, dtype=jnp.float8_e4m3fn),
    normal(19, 7, dtype=jnp.float8_e4m3fn),
)


def compensated_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """The second result is the rounding error of the first; reassociating floats turns it into zero."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


case("compensated_sum", compensated_sum, normal(35, scale=1e4), normal(35), tol=0)
