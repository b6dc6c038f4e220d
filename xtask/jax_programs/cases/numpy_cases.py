"""Everyday jax.numpy: indexing, sorting, reductions, dtypes and edge values."""

import jax
import jax.numpy as jnp
from jax import Array, lax

from jax_programs.case import Group
from jax_programs.inputs import (
    ascending,
    awkward,
    bits,
    bools,
    distinct,
    fixed,
    holes,
    index,
    ints,
    normal,
    uniform,
)

case = Group()
OUTSIDE = index([0, 6, 7, 100, -1, -7, -8, -100, 3])

# Indexing
case(
    "strided_slices",
    lambda x: (x[::-2, 1::3], x[None, ..., -1], x[5:1:-1, ::-1]),
    normal(9, 11),
    tol=0,
)
case("gather_rows", lambda x, i: x[i], normal(13, 17), ints(-13, 13, 3, 5), tol=0)
case(
    "gather_split_axes",
    lambda x, i, j: x[i, 1:4, j],
    normal(5, 6, 7),
    ints(0, 5, 3, 1),
    ints(0, 7, 4),
    tol=0,
)
case(
    "gather_outside",
    lambda x, i: (x[i], *(jnp.take(x, i, 0, mode=m) for m in ("fill", "clip", "wrap"))),
    normal(7, 3),
    OUTSIDE,
    tol=0,
)
case(
    "gather_narrow_indices",
    lambda x, i, j: (x[i], x[j]),
    normal(256),
    bits(19, dtype="uint8"),
    bits(19, dtype="uint16"),
    tol=0,
)
case(
    "take_along_axis",
    lambda x, i: jnp.take_along_axis(x, i, 1),
    normal(3, 9, 5),
    ints(0, 9, 3, 4, 5),
    tol=0,
)
case(
    "dynamic_slice_clamped",
    lambda x, u, i: (lax.dynamic_slice(x, i, (3, 4)), lax.dynamic_update_slice(x, u, i)),
    normal(7, 9),
    normal(3, 4),
    index([6, -30]),
    tol=0,
)
case(
    "vmap_dynamic_slice",
    jax.vmap(lambda x, i: lax.dynamic_slice_in_dim(x, i, 3)),
    normal(5, 11, 2),
    index([0, 8, 10, 4, -2]),
    tol=0,
)
case(
    "nonzero_compress",
    lambda m, x: (*jnp.nonzero(m, size=25, fill_value=-1), jnp.compress(m[0], x, size=7)),
    bools(5, 7),
    normal(7),
    tol=0,
)

# Updates
case(
    "set_rows", lambda x, i, u: x.at[i].set(u), normal(11, 5), distinct(11, 4), normal(4, 5), tol=0
)
case("add_duplicates", lambda x, i, u: x.at[i].add(u), normal(5, 9), ints(0, 5, 37), normal(37, 9))
case(
    "min_max_mul_updates",
    lambda x, i, u: (x.at[i].min(u), x.at[i].max(u), x.at[i].mul(u)),
    normal(7),
    ints(0, 7, 19),
    normal(19),
    floor=0,
)
case(
    "update_outside",
    lambda x, i, u: (x.at[i].add(u), x.at[i].add(u, mode="clip")),
    ints(0, 9, 7, 3),
    OUTSIDE,
    ints(1, 9, 9, 3),
)
case(
    "update_strided",
    lambda x, u: x.at[1::2, ::-3].set(u).at[0].divide(2),
    normal(7, 8),
    normal(3, 3),
    tol=0,
)
case(
    "vmap_scatter",
    jax.vmap(lambda x, i, u: x.at[i].add(u)),
    normal(3, 7, 2),
    ints(0, 7, 3, 5),
    normal(3, 5, 2),
)
case(
    "segment_reductions",
    lambda x, s: (jax.ops.segment_sum(x, s, 8), jax.ops.segment_max(x, s, 8)),
    normal(29, 3),
    ints(0, 6, 29),
)
case(
    "bincount",
    lambda i, w: (jnp.bincount(i, length=9), jnp.bincount(i, w, length=9)),
    ints(0, 11, 101),
    uniform(0, 1, 101),
)

# Sorting and searching
case("sort_awkward", lambda x: (jnp.sort(x), jnp.argsort(x)), awkward(37), tol=0)
case(
    "argsort_ties",
    lambda x: (jnp.argsort(x, 0), jnp.argsort(x, 1, descending=True)),
    ints(0, 4, 23, 35),
)
case("lexsort", lambda a, b: jnp.lexsort((a, b)), ints(0, 5, 41, dtype="float32"), ints(0, 3, 41))
case("sort_complex", jnp.sort, normal(21, dtype="complex64"), tol=0)
case("top_k_ties", lambda x: lax.top_k(x, 5), ints(1, 9, 3, 33, dtype="float32"), tol=0)
case(
    "searchsorted",
    lambda a, v: [
        jnp.searchsorted(a, v, s, method=m)
        for s, m in (("left", "scan"), ("right", "sort"), ("left", "compare_all"))
    ],
    ascending(33),
    awkward(19),
)
case(
    "unique_sized",
    lambda x: jnp.unique(x, True, True, True, size=12, fill_value=-1),
    ints(0, 9, 31),
)
case(
    "set_operations",
    lambda a, b: (jnp.isin(a, b), jnp.union1d(a, b, size=20), jnp.setdiff1d(a, b, size=9)),
    ints(0, 20, 15),
    ints(0, 20, 9),
)
case(
    "argmax_ties_nan",
    lambda x, y: (x.argmax(0), x.argmin(1), y.argmax(1), jnp.nanargmin(y, 1)),
    ints(0, 3, 17, 19, dtype="float32"),
    holes(9, 7),
)

# Reductions and statistics
case(
    "sum_axes",
    lambda x: (x.sum(0), x.sum((0, 2)), x.sum(-1, keepdims=True), x.sum()),
    uniform(-1, 2, 5, 7, 33),
)
case("sum_long", lambda x: (x.sum(), x.var()), uniform(0, 1, 100_003), tol=10)
case("max_min_nan", lambda x: (x.max(1), x.min(0), jnp.nanmax(x, 1)), holes(17, 5), tol=0)
case(
    "cumulative",
    lambda x: (
        jnp.cumsum(x, 1),
        jnp.cumprod(x, 0),
        lax.cummax(x, 1),
        lax.cummin(x, 0, reverse=True),
    ),
    normal(7, 35),
)
case("cumsum_long", jnp.cumsum, ints(-9, 9, 2051))
case("cumlogsumexp", lambda x: lax.cumlogsumexp(x, 1), normal(3, 21, scale=5))
case(
    "moments",
    lambda x, w: (x.mean(0), x.std(1, ddof=1), jnp.average(x, 1, w), jnp.ptp(x, 0)),
    normal(9, 17),
    uniform(0.1, 1, 17),
)
case(
    "nan_statistics",
    lambda x: (jnp.nansum(x, 0), jnp.nanstd(x, 1), jnp.nanmedian(x, 1), jnp.nancumsum(x, 1)),
    holes(7, 15),
)
case(
    "quantiles",
    lambda x, q: (jnp.median(x, 0), jnp.quantile(x, q, 1)),
    normal(6, 23),
    fixed([0, 0.1, 0.77, 1]),
)
case("cov_corrcoef", lambda x: (jnp.cov(x), jnp.corrcoef(x)), normal(5, 41))
case(
    "histograms",
    lambda x, y: (*jnp.histogram(x, 8, (-2, 2)), jnp.histogram2d(x, y, 4, [[-2, 2], [-2, 2]])[0]),
    normal(203),
    normal(203),
)
case(
    "bool_logic",
    lambda a, b: (a.all(0), a.any(1), a ^ b, ~a & b, a.sum(), a > b, a @ b.T),
    bools(3, 19),
    bools(3, 19),
)

# Contractions and signals
case(
    "matmul_odd", lambda a, b, v: (a @ b, a @ v, v @ b), normal(37, 67), normal(67, 19), normal(67)
)
case(
    "einsum_batched",
    lambda a, b: jnp.einsum("ibkl,lbjk->jbi", a, b),
    normal(5, 3, 7, 2),
    normal(2, 3, 9, 7),
)
case(
    "einsum_chain_diagonal",
    lambda a, b, c: (jnp.einsum("ij,jk,kl->li", a, b, c), jnp.einsum("ii->i", b)),
    normal(3, 7),
    normal(7, 7),
    normal(7, 5),
)
case(
    "matmul_int8",
    lambda a, b: jnp.matmul(a, b, preferred_element_type="int32"),
    bits(9, 67, dtype="int8"),
    bits(67, 5, dtype="int8"),
)
case(
    "matmul_precisions",
    lambda a, b: [jnp.dot(a, b, precision=p) for p in ("highest", "F32_F32_F32")],
    normal(5, 9),
    normal(9, 3),
)
case(
    "kron_outer_cross",
    lambda a, b: (jnp.kron(a, b), jnp.outer(a, b), jnp.cross(a, b)),
    normal(4, 3),
    normal(4, 3),
)
case(
    "fft_sizes",
    lambda a, b, c: (jnp.fft.fft(a), jnp.fft.ifft(b), jnp.fft.fft(c)),
    normal(3, 64, dtype="complex64"),
    normal(60, dtype="complex64"),
    normal(97),
)
case(
    "rfft_odd", lambda x: (jnp.fft.rfft(x), jnp.fft.irfft(jnp.fft.rfft(x) ** 2, 45)), normal(2, 45)
)
case(
    "fft_nd_f64",
    lambda x: (jnp.fft.fftshift(jnp.fft.fftn(x)), jnp.fft.irfft2(jnp.fft.rfft2(x))),
    normal(3, 5, 8, dtype="float64"),
    x64=True,
)
case(
    "convolve_modes",
    lambda a, v: (*(jnp.convolve(a, v, m) for m in ("full", "same")), jnp.correlate(a, v)),
    normal(37),
    normal(6),
)
case(
    "interp",
    lambda x, xp, fp: (jnp.interp(x, xp, fp), jnp.interp(x, xp, fp, left=-9, right=9)),
    normal(35, scale=2),
    ascending(11),
    normal(11),
)
case(
    "calculus",
    lambda x, p: (jnp.diff(x, 2), jnp.gradient(x), jnp.trapezoid(x * x), jnp.polyval(p, x)),
    normal(27),
    normal(5),
)

# Shapes
case(
    "pad_copying",
    lambda x: [
        jnp.pad(x, ((2, 7), (3, 0)), m)
        for m in ("constant", "edge", "reflect", "symmetric", "wrap")
    ],
    normal(4, 5),
    tol=0,
)
case(
    "pad_computed",
    lambda x: [jnp.pad(x, 2, m) for m in ("mean", "median", "maximum", "linear_ramp")],
    normal(4, 5),
)
case(
    "pad_negative_interior",
    lambda x, v: lax.pad(x, v, ((-1, 2, 1), (3, -4, 2))),
    normal(4, 5),
    normal(),
    tol=0,
)
case(
    "rearrange",
    lambda x, s: (
        x.transpose(2, 0, 3, 1).reshape(15, -1),
        jnp.roll(x, s, 2),
        jnp.rot90(x),
        jnp.tile(x, (2, 1)),
    ),
    normal(3, 2, 5, 7),
    index(-8),
    tol=0,
)
case(
    "repeat_split_block",
    lambda x, r: (
        jnp.repeat(x, r, 0, total_repeat_length=9),
        *jnp.split(x, [1, 3], 1),
        jnp.block([[x, x], [x, -x]]),
    ),
    normal(4, 5),
    index([2, 0, 4, 3]),
    tol=0,
)
case(
    "no_arguments",
    lambda: (
        jnp.eye(3, 5, 1),
        jnp.tri(4, dtype=bool),
        jnp.linspace(-1, 2, 7),
        jnp.arange(3, 20, 4),
        jnp.hanning(9),
    ),
)
case(
    "empty_arrays",
    lambda e, x: (
        e + 1,
        e.sum(0),
        e.prod(),
        e.T @ e,
        jnp.concatenate([e, x]),
        jnp.sort(e, 0),
        e.max(0, initial=-7),
        jnp.cumsum(e, 0),
    ),
    normal(0, 3),
    normal(2, 3),
)
case(
    "empty_indices",
    lambda x, i: (x[i], x.at[i].add(1), (i > 0).all()),
    normal(4, 3),
    ints(0, 4, 0),
    tol=0,
)
case(
    "size_one",
    lambda s, x: (s * x, x @ x, jnp.sort(x), x.argmax(), jnp.cumsum(x), jnp.fft.fft(x), s),
    normal(),
    normal(1, 1),
)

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
