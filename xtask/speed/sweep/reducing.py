"""Reductions, running reductions and windows."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.scipy import special

from sweep.case import Case, Function, M, Shape, label, on


def reductions() -> Iterator[Case]:
    square, tall, wide, cube = (1024, 1024), (M // 4, 4), (4, M // 4), (128, 64, 128)
    assorted: list[tuple[Shape, Any]]
    assorted = [((M,), 0), (square, 0), (square, 1), (tall, 0), (tall, 1), (wide, 0)]
    table: list[tuple[Function, str, list[tuple[Shape, Any]]]] = [
        (jnp.sum, "f32", [(s, a) for s in (square, tall, wide) for a in (0, 1)]),
        (jnp.sum, "f32", [((M,), 0), (cube, 1), (cube, (0, 2)), ((M // 9, 3, 3), 1)]),
        (jnp.sum, "f64 bf16 f16 i8 i64 c64", [(square, 0), (square, 1)]),
        (jnp.max, "f32 i8", [(square, 0), (square, 1), (tall, 1)]),
        (jnp.max, "f64 bf16 i64", [(square, 1)]),
        (jnp.prod, "i32 i64", [(square, 1)]),
        (jnp.any, "bool", [(square, 0), (square, 1), (tall, 1)]),
        (jnp.var, "f32", [(square, 0), (tall, 0), (tall, 1)]),
        (special.logsumexp, "f32", [(square, 0), (tall, 1)]),
        (jax.nn.softmax, "f32", [(square, 0), (tall, 1), (wide, 1)]),
        (jnp.argmax, "f32", assorted),
        (jnp.argmax, "f64 bf16 i8", [(square, 1)]),
        (jnp.cumsum, "f32", assorted),
        (jnp.cumsum, "f64 i32 i64 c64", [((M,), 0)]),
        (jnp.cumsum, "bf16 f16", [((M // 32, 32), 1)]),
        (lax.cummax, "f32", [((M,), 0), (square, 1)]),
        (lax.cumlogsumexp, "f32", [((M // 16,), 0), ((256, 1024), 1)]),
    ]
    for function, dtypes, layouts in table:
        for dtype in dtypes.split():
            for shape, axis in layouts:
                name = f"reduce/{function.__name__} axis={axis}".replace(", ", ",")
                yield on(name, partial(function, axis=axis), dtype, shape)


def windows() -> Iterator[Case]:
    def pool(x: Any, is_max: bool, window: Shape, strides: Shape) -> Any:
        init, op = (-np.inf, lax.max) if is_max else (0.0, lax.add)
        return lax.reduce_window(x, init, op, window, strides, "SAME")

    table: list[tuple[Shape, Shape, Shape]] = [
        ((8, 56, 56, 32), (1, 3, 3, 1), (1, 2, 2, 1)),
        ((8, 32, 56, 56), (1, 1, 3, 3), (1, 1, 2, 2)),
        ((M // 8,), (101,), (1,)),
    ]
    for shape, window, strides in table:
        for kind in ("max", "sum"):
            function = partial(pool, is_max=kind == "max", window=window, strides=strides)
            gradient = jax.grad(lambda x, f=function: jnp.sum(f(x) ** 2))
            yield on(f"window/{kind} {label(window)}", function, "f32", shape)
            yield on(f"window/{kind} grad {label(window)}", gradient, "f32", shape)
