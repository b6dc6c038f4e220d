"""Products, convolutions and linear algebra in awkward shapes."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from inputs import Inputs
from workload import Program, Workload

NHWC = ("NHWC", "HWIO", "NHWC")


def baked_weights() -> Program:
    """An MLP whose 3 million weights are constants in the text."""
    make = Inputs(108)
    layers = [make.linear(1024, 1024) for _ in range(3)]

    def predict(x: Array) -> Array:
        for weight, bias in layers:
            x = jnp.tanh(x @ weight + bias)
        return x

    return predict, (make.normal(8, 1024),)


def depthwise_conv() -> Program:
    """A 3x3 depthwise convolution of 256 channels."""
    make = Inputs(115)

    def convolve(x: Array, kernel: Array) -> Array:
        return lax.conv_general_dilated(
            x, kernel, (1, 1), "SAME", dimension_numbers=NHWC, feature_group_count=256
        )

    return convolve, (make.normal(1, 60, 60, 256), make.weight(3, 3, 1, 256))


def overlap_add_conv() -> Program:
    """A 1-D transposed convolution with a long kernel and stride."""
    make = Inputs(116)

    def synthesise(frames: Array, basis: Array) -> Array:
        return lax.conv_transpose(frames, basis, (32,), "VALID")

    return synthesise, (make.normal(1, 200, 64), make.weight(128, 64, 1))


def grouped_conv_grad() -> Program:
    """Both gradients of a strided convolution in three groups."""
    make = Inputs(117)

    def energy(x: Array, kernel: Array) -> Array:
        y = lax.conv_general_dilated(
            x, kernel, (2, 2), "SAME", dimension_numbers=NHWC, feature_group_count=3
        )
        return (y * y).sum()

    return jax.grad(energy, (0, 1)), (make.normal(2, 24, 16, 48), make.weight(3, 3, 16, 48))


def half_gram() -> Program:
    """A Gram matrix in f16."""

    def gram(x: Array) -> Array:
        half = x.astype(jnp.float16)
        return (half @ half.T).astype(jnp.float32)

    return gram, (Inputs(118).normal(768, 768),)


def pixel_kernel_einsum() -> Program:
    """Contracts three channels for each pixel and pair of images."""
    make = Inputs(120)
    images = make.normal(64, 20, 20, 3), make.normal(128, 20, 20, 3)
    return lambda a, b: jnp.einsum("ahwc,bhwc->abhw", a, b), images


def rotate_points() -> Program:
    """A million points times one 3x3 matrix."""
    make = Inputs(121)
    return jnp.matmul, (make.normal(1_000_000, 3), make.normal(3, 3))


def weight_first_dot() -> Program:
    """A dense layer written with the weight on the left, then transposed."""
    make = Inputs(122)

    def layer(weight: Array, x: Array) -> Array:
        return jnp.moveaxis(lax.dot_general(weight, x, (((1,), (2,)), ((), ()))), 0, -1)

    return layer, (make.normal(600, 811, scale=0.03), make.normal(16, 100, 811))


def complex_inner_products() -> Program:
    """4096 inner products of complex f64 vectors of 128."""
    make = Inputs(123, np.float64)

    def overlap(a: Array, b: Array) -> tuple[Array, Array]:
        left, right = lax.complex(a[0], a[1]), lax.complex(b[0], b[1])
        products = jnp.einsum("ck,ck->c", left.conj(), right)
        return products.real, products.imag

    return overlap, (make.normal(2, 4096, 128), make.normal(2, 4096, 128))


def int4_matvec() -> Program:
    """A vector times 2048x2048 weights packed eight to a word."""
    make = Inputs(129)

    def project(words: Array, scale: Array, zero: Array, x: Array) -> Array:
        nibbles = (words[..., None] >> 4 * jnp.arange(8, dtype=jnp.uint32)) & 15
        weight = (nibbles.reshape(2048, 32, 64).astype(jnp.float32) - zero) * scale
        return weight.reshape(2048, 2048) @ x

    words = make.rng.integers(0, 2**32, (2048, 256), np.uint32)
    groups = make.uniform(2048, 32, 1, high=0.01), make.uniform(2048, 32, 1, low=7, high=8)
    return project, (words, *groups, make.normal(2048))


def subnormal_gaussian_kernel() -> Program:
    """A narrow Gaussian kernel, some of it subnormal, times a matrix."""

    def smooth(points: Array, values: Array) -> Array:
        return jnp.exp(-((points[:, None] - points) ** 2)) @ values

    make = Inputs(134)
    return smooth, (make.uniform(1024, high=30), make.normal(1024, 64))


def batched_small_solves() -> Program:
    """20,000 linear systems of three unknowns."""
    make = Inputs(136)
    matrices = make.normal(20_000, 3, 3, scale=0.2) + 2 * np.eye(3, dtype=np.float32)
    return jnp.linalg.solve, (matrices, make.normal(20_000, 3, 1))


def pseudo_inverse() -> Program:
    """The pseudo-inverse of a 400x100 matrix."""
    return jnp.linalg.pinv, (Inputs(137).normal(400, 100),)


WORKLOADS = [
    Workload(baked_weights, tolerance=3e-5),
    Workload(depthwise_conv, tolerance=1e-5),
    Workload(overlap_add_conv, tolerance=3e-5),
    Workload(grouped_conv_grad, tolerance=3e-5),
    Workload(half_gram, tolerance=2e-3),
    Workload(pixel_kernel_einsum, tolerance=1e-5),
    Workload(rotate_points, tolerance=1e-5),
    Workload(weight_first_dot, tolerance=3e-5),
    Workload(complex_inner_products, tolerance=1e-12, x64=True),
    Workload(int4_matvec, tolerance=3e-5),
    Workload(subnormal_gaussian_kernel, tolerance=3e-5),
    Workload(batched_small_solves, tolerance=1e-5),
    Workload(pseudo_inverse, tolerance=1e-4),
]
