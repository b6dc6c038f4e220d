"""Products and convolutions in odd sizes, other layouts and other types."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from inputs import Inputs
from workload import Program, Workload

NHWC, NCHW = ("NHWC", "HWIO", "NHWC"), ("NCHW", "OIHW", "NCHW")


def matmul_odd() -> Program:
    make = Inputs(101)
    return jnp.matmul, (make.normal(769, 517), make.normal(517, 1021))


def matmul_transposed() -> Program:
    make = Inputs(102)
    return lambda a, b: (a.T @ b, a @ b.T), (make.normal(640, 640), make.normal(640, 640))


def matmul_f64() -> Program:
    make = Inputs(103, np.float64)
    return jnp.matmul, (make.normal(600, 700), make.normal(700, 500))


def matmul_bf16() -> Program:
    make = Inputs(104, jnp.bfloat16)

    def product(a: Array, b: Array) -> Array:
        return jnp.matmul(a, b, preferred_element_type=jnp.float32)

    return product, (make.normal(768, 768), make.normal(768, 768))


def matmul_i8() -> Program:
    make = Inputs(105, np.int8)

    def product(a: Array, b: Array) -> Array:
        return jnp.matmul(a, b, preferred_element_type=jnp.int32)

    return product, (make.normal(512, 768, scale=25), make.normal(768, 512, scale=25))


def matmul_i32() -> Program:
    make = Inputs(106)
    return jnp.matmul, (make.integers(256, 256, below=99), make.integers(256, 256, below=99))


def matmul_complex() -> Program:
    make = Inputs(107)

    def product(a: Array, b: Array) -> Array:
        return jnp.abs(lax.complex(a, b) @ lax.complex(b, a))

    return product, (make.normal(256, 256), make.normal(256, 256))


def matmul_skinny() -> Program:
    make = Inputs(108)
    return lambda a, w: (a @ w, a.T @ a), (make.normal(50000, 24), make.normal(24, 10))


def matvec() -> Program:
    make = Inputs(109)
    return lambda a, v: (a @ v, v @ a), (make.normal(2001, 2001), make.normal(2001))


def batched_tiny() -> Program:
    make = Inputs(110)
    return jnp.matmul, (make.normal(20000, 4, 4), make.normal(20000, 4, 4))


def batched_small() -> Program:
    make = Inputs(111)
    return lambda a, b: a @ b.mT, (make.normal(512, 17, 33), make.normal(512, 19, 33))


def _gradients(**options: Any) -> Callable[..., Any]:
    """A convolution's result and both of its gradients."""

    def layer(x: Array, w: Array) -> Any:
        y, backward = jax.vjp(lambda x, w: lax.conv_general_dilated(x, w, **options), x, w)
        return y, backward(y)

    return layer


def conv_nchw() -> Program:
    make = Inputs(112)
    layer = _gradients(window_strides=(1, 1), padding="SAME", dimension_numbers=NCHW)
    return layer, (make.normal(4, 24, 29, 29), make.normal(40, 24, 3, 3, scale=0.1))


def conv_strided() -> Program:
    make = Inputs(113)
    layer = _gradients(window_strides=(2, 2), padding="SAME", dimension_numbers=NHWC)
    return layer, (make.normal(8, 65, 65, 3), make.weight(5, 5, 3, 32))


def conv_dilated_1d() -> Program:
    make = Inputs(114)
    layer = _gradients(window_strides=(1,), padding=[(8, 0)], rhs_dilation=(4,))
    return layer, (make.normal(4, 48, 1000), make.normal(48, 48, 3, scale=0.1))


def conv_grouped() -> Program:
    make = Inputs(115)
    layer = _gradients(
        window_strides=(1, 1), padding="SAME", dimension_numbers=NHWC, feature_group_count=8
    )
    return layer, (make.normal(2, 28, 28, 64), make.weight(3, 3, 8, 64))


def conv_depthwise_nchw() -> Program:
    make = Inputs(116)
    layer = _gradients(window_strides=(1, 1), padding="SAME", feature_group_count=32)
    return layer, (make.normal(2, 32, 40, 40), make.normal(32, 1, 3, 3))


def conv_3d_f64() -> Program:
    make = Inputs(117, np.float64)
    layer = _gradients(window_strides=(1, 1, 1), padding="VALID")
    return layer, (make.normal(1, 8, 18, 18, 18), make.normal(12, 8, 3, 3, 3))


def image_filter() -> Program:
    make = Inputs(118)

    def blur(image: Array, taps: Array) -> Array:
        return jax.scipy.signal.convolve2d(image, taps, mode="same")

    return blur, (make.normal(500, 700), make.normal(7, 7))


WORKLOADS = [
    *(
        Workload(build, tolerance=1e-4)
        for build in (
            *(matmul_odd, matmul_transposed, matmul_bf16, matmul_i8, matmul_i32, matmul_complex),
            *(matmul_skinny, matvec, batched_tiny, batched_small, conv_nchw, conv_strided),
            *(conv_dilated_1d, conv_grouped, conv_depthwise_nchw, image_filter),
        )
    ),
    *(Workload(build, tolerance=1e-11, x64=True) for build in (matmul_f64, conv_3d_f64)),
]
