"""Matrix products and convolutions."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from sweep.case import TYPES, Case, Function, M, Shape, label, on, uniform


def products() -> Iterator[Case]:
    for dtype in ("f32", "f64", "bf16", "f16", "i8", "u8", "i16", "i32", "i64", "c64", "c128"):
        yield on("matmul/square", jnp.matmul, dtype, (384, 384), (384, 384))
    for dtype in ("f32", "f64", "bf16", "i32", "c64"):
        yield on("matmul/matvec", jnp.matmul, dtype, (1024, 1024), (1024,))
        yield on("matmul/vecmat", jnp.matmul, dtype, (1024,), (1024, 1024))
        yield on("matmul/inner", jnp.matmul, dtype, (M // 2,), (M // 2,))
    yield on("matmul/square", jnp.matmul, "bool", (256, 256), (256, 256))
    for dtype, result in (("i8", "i32"), ("u8", "i32"), ("bf16", "f32")):
        function = partial(jnp.matmul, preferred_element_type=TYPES[result])
        yield on(f"matmul/to {result}", function, dtype, (512, 1024), (1024, 512))
    for dtype in ("f32", "bf16"):
        yield on("matmul/square", jnp.matmul, dtype, (1024, 1024), (1024, 1024))
    skinny = [(M // 4, 3, 3), (3, M // 4, 3), (3, 3, M // 4), (1024, 1, 1024), (1024, 8, 1024)]
    for m, k, n in [*skinny, (16, 1024, 1024), (1024, 1024, 4), (32768, 32, 1), (32, 32768, 32)]:
        yield on("matmul/skinny", jnp.matmul, "f32", (m, k), (k, n))
    for dtypes, batch, n in (("f32 f64 c64", 16384, 4), ("f32 c64", 4096, 6), ("f32", 1024, 16)):
        for dtype in dtypes.split():
            yield on("matmul/batched", jnp.matmul, dtype, (batch, n, n), (batch, n, n))
    yield on("matmul/batched", jnp.matmul, "f32", (4096, 16, 16), (4096, 16, 1))
    yield on("matmul/gram", lambda x: x.T @ x, "f32", (M // 8, 8))


def convolutions() -> Iterator[Case]:
    def convolve(x: Any, w: Any, stride: int = 1, holes: int = 1, dilation: int = 1) -> Any:
        rank = x.ndim - 2
        space = "DHW"[-rank:]
        padding = [(size // 2, size // 2) for size in w.shape[:rank]]
        layout = (f"N{space}C", f"{space}IO", f"N{space}C")
        steps = [(step,) * rank for step in (stride, holes, dilation)]
        groups = x.shape[-1] // w.shape[-2]
        return lax.conv_general_dilated(x, w, steps[0], padding, steps[1], steps[2], layout, groups)

    image, kernel = (2, 32, 32, 32), (3, 3, 32, 32)
    table: list[tuple[str, str, Function, Shape, Shape]] = [
        ("1d", "f32", convolve, (4, 2048, 32), (5, 32, 32)),
        ("1d dilated", "f32", partial(convolve, dilation=16), (4, 2048, 32), (3, 32, 32)),
        ("1d strided", "f32", partial(convolve, stride=160), (1, 160000, 1), (400, 1, 80)),
        ("1d depthwise", "f32", convolve, (2, 1024, 128), (4, 1, 128)),
        ("2d", "f32 f64 bf16 f16 i8 i32 c64", convolve, image, kernel),
        ("2d stem", "f32", partial(convolve, stride=2), (1, 224, 224, 3), (7, 7, 3, 64)),
        ("2d patches", "f32", partial(convolve, stride=16), (1, 224, 224, 3), (16, 16, 3, 192)),
        ("2d one output", "f32", convolve, (1, 128, 128, 32), (3, 3, 32, 1)),
        ("2d one channel", "f32", convolve, (1, 512, 512, 1), (5, 5, 1, 1)),
        ("2d grouped", "f32", convolve, (2, 32, 32, 64), (3, 3, 8, 64)),
        ("2d depthwise", "f32", convolve, (2, 32, 32, 64), (7, 7, 1, 64)),
        ("2d depthwise rgb", "f32", convolve, (1, 256, 256, 3), (5, 5, 1, 3)),
        ("2d dilated", "f32", partial(convolve, dilation=4), image, kernel),
        ("2d transposed", "f32", partial(convolve, holes=2), image, (4, 4, 32, 32)),
        ("2d transposed rgb", "f32", partial(convolve, holes=2), (2, 64, 64, 32), (4, 4, 32, 3)),
        ("2d grad", "f32", jax.grad(lambda *a: jnp.sum(convolve(*a) ** 2), (0, 1)), image, kernel),
        ("2d NCHW", "f32", lambda x, w: lax.conv(x, w, (1, 1), "SAME"), image, (32, 32, 3, 3)),
        ("3d", "f32", convolve, (1, 16, 16, 16, 16), (3, 3, 3, 16, 16)),
        ("3d one channel", "f32", convolve, (1, 48, 48, 48, 1), (3, 3, 3, 1, 1)),
        ("convolve", "f32 f64", jnp.convolve, (M // 8,), (65,)),
        ("correlate", "f32", partial(jnp.correlate, mode="full"), (4096,), (4096,)),
    ]
    for name, dtypes, function, x, w in table:
        for dtype in dtypes.split():
            if dtype == "i8":  # XLA saturates where hlo wraps
                inputs = [uniform(dtype, -1.2, 1.2, *shape) for shape in (x, w)]
                yield Case(f"conv/{name} {dtype} {label(x)},{label(w)}", function, inputs)
            else:
                yield on(f"conv/{name}", function, dtype, x, w)
