"""Exports with symbolic shapes, each through other ops."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax, random
from jax.numpy import linalg as la

from jax_programs.case import Group
from jax_programs.forms import Saved, polymorphic
from jax_programs.inputs import bits, index, ints, matrix, normal, positive_definite

case = Group()


def encoder(tokens: Array, table: Array, w: Array) -> Array:
    x = table[tokens] + table[: tokens.shape[1]]
    heads = (x @ w).reshape(*tokens.shape, 2, 4)
    mixed = jax.nn.dot_product_attention(heads, heads, heads, is_causal=True).reshape(x.shape)
    return jax.nn.standardize(mixed + x).mean(1)


def recurrent_loss(w: Array, xs: Array) -> Array:
    last, _ = lax.scan(lambda h, x: (jnp.tanh(h @ w + x), None), jnp.zeros_like(xs[0]), xs)
    return (last**2).mean()


def pooled_loss(x: Array, kernel: Array) -> Array:
    y = lax.conv(x, kernel, (2, 1), "SAME")
    return lax.reduce_window(y, -jnp.inf, lax.max, (1, 1, 2, 2), (1, 1, 2, 2), "VALID").sum()


def windows(x: Array, i: Array) -> list[Array]:
    half = x.shape[0] // 2
    part = lax.dynamic_slice_in_dim(x, i, half)
    return [
        part,
        lax.dynamic_update_slice_in_dim(x, -part, i - 1, 0),
        x[half:],
        x[::-2],
        jnp.roll(x, i, 0),
    ]


def rearranged(x: Array) -> list[Array]:
    rows = x.shape[0]
    bytes_ = lax.bitcast_convert_type(x, jnp.uint8)
    spread = lax.pad(x, 0.0, ((rows, -1, 1), (0, 0, rows)))
    return [
        jnp.tile(x, (2, rows)),
        jnp.repeat(x, 2, 0),
        jnp.eye(rows),
        jnp.diff(x, axis=0),
        bytes_,
        spread,
    ]


def samples(key: Array, x: Array, impl: str) -> list[Array]:
    key = random.wrap_key_data(key, impl=impl)
    keys = random.key_data(random.split(key, x.shape[0]))
    return [
        keys,
        random.normal(key, x.shape),
        random.categorical(key, x),
        random.bernoulli(key, 0.5, x.shape),
    ]


def spectra(a: Array) -> list[Any]:
    return [la.cholesky(a), la.eigvalsh(a), la.svdvals(a), la.qr(a), la.slogdet(a), la.inv(a)]


def called_from_static(x: Array) -> Array:
    spec = jax.ShapeDtypeStruct(jax.export.symbolic_shape("n, 3"), x.dtype)
    inner = jax.export.export(jax.jit(lambda y: jnp.cumsum(y, 0) / y.shape[0]))(spec)
    return jnp.concatenate([inner.call(x), inner.call(x[:2])])


def on_platforms(jitted: Any, args: Any) -> Saved:
    specs = jax.export.symbolic_args_specs(tuple(args), "b, n, n")
    text = jax.export.export(jitted, platforms=("tpu", "cuda", "cpu"))(*specs).mlir_module()
    return Saved(text, (jax.device_get(jnp.int32(2)),))


case(
    "encoder",
    encoder,
    ints(0, 16, 3, 5),
    normal(16, 8),
    normal(8, 8, scale=0.3),
    form=polymorphic("b, t", None, None, constraints=["t <= 16"]),
    tol=5,
)
case(
    "scan_grad",
    jax.grad(recurrent_loss),
    normal(3, 3),
    normal(4, 2, 3),
    form=polymorphic(None, "t, b, 3"),
    tol=5,
)
case(
    "conv_grad",
    jax.grad(pooled_loss, (0, 1)),
    normal(3, 2, 8, 6),
    normal(4, 2, 3, 3),
    form=polymorphic("b, 2, 4*h, 6", None),
)
case(
    "windows",
    windows,
    normal(7, 2),
    index(2),
    form=polymorphic("n, 2", None, constraints=["n >= 4"]),
)
case("rearranged", rearranged, normal(3, 2), form=polymorphic("n, 2"), tol=0)
case(
    "threefry",
    lambda k, x: samples(k, x, "threefry2x32"),
    bits(2),
    normal(5, 3),
    form=polymorphic(None, "b, c"),
)
case(
    "rbg", lambda k, x: samples(k, x, "rbg"), bits(4), normal(5, 3), form=polymorphic(None, "b, c")
)
case("spectra", spectra, positive_definite(2, 4, 4), form=polymorphic("b, n, n"), tol=20)
case("platforms", la.cholesky, positive_definite(2, 4, 4), form=on_platforms, tol=5)
case("lu", lax.linalg.lu, matrix(5, 3), form=polymorphic("m, n"), tol=5)
case(
    "top_k",
    lambda x: (
        lax.approx_max_k(x, 2),
        lax.approx_min_k(x, x.shape[0]),
        jnp.argsort(x),
        x.argmax(1),
    ),
    normal(3, 9),
    form=polymorphic("b, n", constraints=["n >= b", "n >= 2"]),
)
case(
    "scatter",
    lambda x, i: (
        x.at[i].add(1),
        jax.ops.segment_sum(i, i, x.shape[0]),
        jax.nn.one_hot(i, x.shape[0]),
    ),
    normal(6, 2),
    ints(0, 6, 4),
    form=polymorphic("n, 2", "k"),
)
case(
    "control",
    lambda x: (
        lax.cond(x.sum() > 0, lambda: x[1:], lambda: -x[:-1]),
        lax.while_loop(lambda y: abs(y).sum() < 99, lambda y: 2 * y, x),
        lax.map(jnp.sin, x),
        lax.cummax(x),
    ),
    normal(5, 2),
    form=polymorphic("n, m"),
)
case("fft", lambda x: (jnp.fft.rfft(x), jnp.fft.ifft(x)), normal(3, 8), form=polymorphic("b, 8"))
case(
    "special",
    lambda x: (
        lax.erf_inv(jnp.tanh(x) / 2),
        lax.lgamma(x),
        lax.asinh(x),
        lax.nextafter(x, -x),
        x.astype("bfloat16") * 2,
    ),
    normal(4, 3),
    form=polymorphic("a, b"),
    tol=5,
)
case(
    "resize",
    lambda x: jax.image.resize(x, (2 * x.shape[0], 4), "linear"),
    normal(3, 2),
    form=polymorphic("h, 2"),
)
case("called_from_static", called_from_static, normal(4, 3))
case("unequal", jnp.add, normal(3), normal(4), form=polymorphic("n", "n"), must_refuse=True)
case("empty_batch", jnp.sin, normal(0, 3), form=polymorphic("b, 3"), must_refuse=True)
