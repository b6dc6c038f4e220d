"""Gathers, scatters and changes of layout."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from sweep.case import Case, Function, M, Shape, indices, label, normal, on


def indexing() -> Iterator[Case]:
    takes: list[tuple[str, Shape, int, int]] = [
        ("f32 i8 f64 c64", (M,), 0, M // 2),
        ("f32 bf16 i8", (1024, 1024), 0, 1024),
        ("f32 bf16 i8", (1024, 1024), 1, 1024),
        ("f32", (M // 4, 3), 0, M // 4),
        ("f32", (M // 8, 8), 1, 3),
        ("f32", (64, 512, 16), 1, 512),
    ]
    for dtypes, shape, axis, count in takes:
        for dtype in dtypes.split():
            inputs = [normal(dtype, *shape), indices(shape[axis], count)]
            name = f"index/take axis={axis} {dtype} {label(shape)}"
            yield Case(name, partial(jnp.take, axis=axis), inputs)
    for axis in (0, 1):
        inputs = [normal("f32", 1024, 1024), indices(1024, 1024, 1024)]
        function = partial(jnp.take_along_axis, axis=axis)
        yield Case(f"index/take_along_axis axis={axis}", function, inputs)

    def scatter(x: Any, at: Any, updates: Any, op: str, axis: int) -> Any:
        return getattr(x.at[(slice(None),) * axis + (at,)], op)(updates)

    scatters: list[tuple[str, str, Shape, int, int]] = [
        ("add", "f32 i32 f64 c64", (1000,), 0, M // 2),
        ("add", "f32", (M,), 0, M // 2),
        ("add", "f32 bf16", (4096, 128), 0, 4096),
        ("add", "f32", (128, 4096), 1, 4096),
        ("add", "f32", (65536, 3), 0, M // 8),
        ("max", "f32", (1000,), 0, M // 2),
        ("set", "f32 i8", (4096, 128), 0, 4096),
    ]
    for op, dtypes, shape, axis, count in scatters:
        updates = (*shape[:axis], count, *shape[axis + 1 :])
        for dtype in dtypes.split():
            inputs = [normal(dtype, *shape), indices(shape[axis], count), normal(dtype, *updates)]
            name = f"index/scatter-{op} axis={axis} {dtype} {label(shape)}"
            yield Case(name, partial(scatter, op=op, axis=axis), inputs)
    yield on("index/bincount", partial(jnp.bincount, length=100), "i32", (M // 2,))
    yield on("index/nonzero", partial(jnp.nonzero, size=M // 8), "bool", (M // 4,))
    yield on("index/one_hot", partial(jax.nn.one_hot, num_classes=100), "i32", (8192,))


def movement() -> Iterator[Case]:
    transposes: list[tuple[str, Shape, Shape]] = [
        ("f32 f64 bf16 i8 c64 c128", (1024, 1024), (1, 0)),
        ("f32", (1000, 1001), (1, 0)),
        ("f32 u8", (512, 512, 3), (2, 0, 1)),
        ("f32 u8", (3, 512, 512), (1, 2, 0)),
        ("f32 bf16", (8, 128, 16, 64), (0, 2, 1, 3)),
        ("f32", (M // 16, 4, 4), (0, 2, 1)),
        ("f32", (4,) * 10, tuple(range(9, -1, -1))),
    ]
    for dtypes, shape, order in transposes:
        for dtype in dtypes.split():
            name = f"move/transpose {''.join(map(str, order))}"
            yield on(name, partial(jnp.transpose, axes=order), dtype, shape)
    table: dict[str, Function] = {
        "flip": lambda x: x[:, ::-1],
        "roll": lambda x: jnp.roll(x, 7, 1),
        "roll dynamic": lambda x: jnp.roll(x, (x[0, 0] > 0) + 7, 1),
        "stride 2": lambda x: x[:, ::2],
        "pad": lambda x: jnp.pad(x, 3),
        "pad reflect": lambda x: jnp.pad(x, 3, "reflect"),
        "pad interior": lambda x: lax.pad(x, x.dtype.type(0), [(0, 0, 0), (0, 0, 1)]),
        "stack last": lambda x: jnp.stack([x, x + 1, x + 2], -1),
        "concatenate": lambda x: jnp.concatenate([x, x], 1),
        "repeat": lambda x: jnp.repeat(x, 3, 1),
        "tril": jnp.tril,
    }
    for name, function in table.items():
        for dtype in ("f32", "u8"):
            yield on(f"move/{name}", function, dtype, (512, 1024))
    for count in (16, 63, 64, 256):
        parts = [normal("f32", 2000)] * count
        yield Case(f"move/concatenate {count} of f32 2000", lambda *x: jnp.concatenate(x), parts)
    yield Case("move/stack 256 of f32 2000", lambda *x: jnp.stack(x), [normal("f32", 2000)] * 256)
