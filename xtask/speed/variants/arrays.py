"""Reductions, windows, sorts and data movement along every axis."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from inputs import Inputs
from layers import layer_norm, max_pool
from workload import Program, Workload


def sums() -> Program:
    return lambda x: [x.sum(axis) for axis in (0, 1, 2, (0, 2))], (Inputs(201).normal(97, 131, 77),)


def short_rows() -> Program:
    def normalise(x: Array, y: Array) -> tuple[Array, Array]:
        return x / jnp.linalg.norm(x, axis=1, keepdims=True), jax.nn.softmax(y)

    return normalise, (Inputs(202).normal(200000, 3), Inputs(203).normal(50000, 10))


def argmax() -> Program:
    return lambda x: (x.argmax(0), x.argmax(1), x.argmin()), (Inputs(204).normal(1001, 1003),)


def softmax_columns() -> Program:
    return lambda x: jax.nn.softmax(x, axis=0), (Inputs(205).normal(1000, 1111),)


def norms_bf16() -> Program:
    make = Inputs(206, jnp.bfloat16)

    def rows(x: Array, scale: Array, shift: Array) -> Array:
        return jax.nn.softmax(layer_norm(x, (scale, shift))).astype(jnp.float32)

    return rows, (make.normal(1500, 777), *make.norm(777))


def gelu_f16() -> Program:
    make = Inputs(207, np.float16)
    return lambda x, y: jax.nn.gelu(x) * y + x, (make.normal(1023, 1025), make.normal(1025))


def functions_f64() -> Program:
    def mix(x: Array) -> Array:
        return jnp.tanh(x) * jnp.exp(-x) + jnp.log(x) * jnp.sin(x)

    return mix, (Inputs(208, np.float64).uniform(300001, low=0.1, high=9),)


def special_f64() -> Program:
    def mix(x: Array) -> tuple[Array, ...]:
        return jax.nn.gelu(x, approximate=False), lax.erf(x), x**1.7, jnp.arctan2(x, 1 - x)

    return mix, (Inputs(209, np.float64).uniform(100001, low=0.1, high=4),)


def batch_norm_gradient() -> Program:
    make = Inputs(210)

    def loss(x: Array, scale: Array, target: Array) -> Array:
        y = (x - x.mean((0, 2, 3), keepdims=True)) * lax.rsqrt(x.var((0, 2, 3), keepdims=True))
        return (jnp.tanh(y * scale) * target).sum()

    shape = (16, 48, 27, 27)
    return jax.grad(loss, (0, 1)), (make.normal(*shape), make.normal(48, 1, 1), make.normal(*shape))


def max_pool_gradient() -> Program:
    gradient = jax.grad(lambda x: (max_pool(x, 3, 2) ** 2).sum())
    return gradient, (Inputs(211).normal(4, 57, 57, 48),)


def pools_nchw() -> Program:
    def loss(x: Array) -> Array:
        mean = lax.reduce_window(x, 0.0, lax.add, (1, 1, 3, 3), (1, 1, 2, 2), "SAME") / 9
        largest = lax.reduce_window(x, -jnp.inf, lax.max, (1, 1, 2, 2), (1, 1, 2, 2), "VALID")
        return (mean * largest).sum()

    return jax.grad(loss), (Inputs(212).normal(8, 32, 56, 56),)


def cumulative() -> Program:
    def scans(x: Array) -> tuple[Array, ...]:
        return x.cumsum(0), x.cumsum(1), lax.cummax(x, 1, reverse=True), x.ravel().cumsum()

    return scans, (Inputs(213).uniform(500, 601),)


def cumulative_logsumexp() -> Program:
    return lambda x: lax.cumlogsumexp(x, 1), (Inputs(214).normal(32, 2000),)


def associative_scan() -> Program:
    make = Inputs(215)

    def recurrence(a: Array, b: Array) -> Array:
        states: Array = lax.associative_scan(
            lambda p, q: (p[0] * q[0], q[0] * p[1] + q[1]), (a, b)
        )[1]
        return states

    return recurrence, (make.uniform(2000, 128), make.normal(2000, 128))


def sorts() -> Program:
    make = Inputs(216)

    def order(long: Array, wide: Array) -> tuple[Array, ...]:
        return jnp.sort(long), jnp.argsort(wide, axis=0), jnp.sort(wide), *lax.top_k(wide.T, 5)

    return order, (make.normal(50001), make.normal(3000, 9))


def histogram() -> Program:
    make = Inputs(217)

    def count(x: Array, edges: Array) -> Array:
        return jnp.bincount(jnp.searchsorted(edges, x), length=258)

    return count, (make.normal(200000), np.sort(make.normal(257)))


def embedding_gradient() -> Program:
    make = Inputs(218)
    gradient = jax.grad(lambda table, ids: jnp.tanh(table[ids].mean(1)).sum())
    return gradient, (make.normal(5000, 100), make.integers(512, 20, below=5000))


def gather_columns() -> Program:
    make = Inputs(219)

    def pick(x: Array, columns: Array, each: Array) -> tuple[Array, ...]:
        return x[:, columns], jnp.take_along_axis(x, each, 1), x.at[:, columns].add(1.0)

    return pick, (
        make.normal(700, 900),
        make.integers(500, below=900),
        make.integers(700, 300, below=900),
    )


def transposes() -> Program:
    make = Inputs(220)

    def move(x: Array, y: Array) -> tuple[Array, ...]:
        return x + x.T, y.transpose(0, 3, 1, 2), y.transpose(2, 1, 0, 3)

    return move, (make.normal(1001, 1001), make.normal(8, 150, 150, 3))


def bytes_to_planes() -> Program:
    def prepare(images: Array) -> tuple[Array, Array]:
        planes = images.transpose(0, 3, 1, 2)
        return planes, planes[..., ::-1].astype(jnp.float32) / 255 - 0.5

    return prepare, (Inputs(221, np.uint8).uniform(8, 224, 224, 3, high=255),)


def rotary() -> Program:
    make = Inputs(222)

    def rotate(x: Array, angle: Array) -> Array:
        even, odd, cos, sin = x[..., ::2], x[..., 1::2], jnp.cos(angle), jnp.sin(angle)
        return jnp.stack([even * cos - odd * sin, even * sin + odd * cos], -1).reshape(x.shape)

    return rotate, (make.normal(24, 500, 80), make.normal(500, 40))


def distances() -> Program:
    make = Inputs(223)

    def nearest(x: Array, centres: Array) -> Array:
        return ((x[:, None] - centres) ** 2).sum(-1).min(1)

    return nearest, (make.normal(4000, 20), make.normal(100, 20))


def dropout() -> Program:
    def drop(key: Array, x: Array) -> tuple[Array, Array]:
        first, second = jax.random.split(jax.random.wrap_key_data(key))
        kept = jax.random.bernoulli(first, 0.9, x.shape)
        return jnp.where(kept, x / 0.9, 0), jax.random.randint(second, (100001,), 0, 1000)

    return drop, (np.array([1, 2], np.uint32), Inputs(224).normal(333, 1001))


def spectrum() -> Program:
    def smooth(x: Array) -> Array:
        return jnp.fft.irfft2(jnp.fft.rfft2(x) * 0.5)

    return smooth, (Inputs(225).normal(4, 256, 256),)


WORKLOADS = [
    *(
        Workload(build, tolerance=1e-4)
        for build in (
            *(sums, short_rows, argmax, softmax_columns, batch_norm_gradient, max_pool_gradient),
            *(pools_nchw, cumulative, cumulative_logsumexp, associative_scan, sorts, histogram),
            *(embedding_gradient, gather_columns, transposes, bytes_to_planes, rotary, distances),
            *(dropout, spectrum),
        )
    ),
    *(Workload(build, tolerance=5e-2) for build in (norms_bf16, gelu_f16)),
    *(Workload(build, tolerance=1e-12, x64=True) for build in (functions_f64, special_f64)),
]
