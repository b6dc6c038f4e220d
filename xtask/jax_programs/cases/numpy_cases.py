"""Whole arrays in jax.numpy: reductions, contractions, signals and shapes."""

import jax.numpy as jnp
from jax import lax

from jax_programs.case import Group
from jax_programs.inputs import ascending, bits, bools, fixed, holes, index, ints, normal, uniform

case = Group()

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
