"""Fourier transforms and factorisations."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax.scipy import linalg

from sweep.case import Case, Function, M, Shape, definite, label, on


def transforms() -> Iterator[Case]:
    table: list[tuple[Function, str, list[Shape]]] = [
        (jnp.fft.fft, "c64", [(M // 4,), (65537,), (32768, 8)]),
        (jnp.fft.fft, "c64", [(256, 1024), (256, 1000), (256, 1009)]),
        (jnp.fft.fft, "c128", [(256, 1024)]),
        (jnp.fft.rfft, "f32", [(M // 4,), (1024, 400), (256, 1001), (32768, 8)]),
        (jnp.fft.irfft, "c64", [(256, 513)]),
        (jnp.fft.fft2, "c64", [(512, 512), (1024, 16, 16)]),
        (jnp.fft.rfftn, "f32", [(64, 64, 64)]),
    ]
    for function, dtype, shapes in table:
        for shape in shapes:
            yield on(f"fft/{function.__name__}", function, dtype, shape)
    yield on("fft/fft axis=0", partial(jnp.fft.fft, axis=0), "c64", (1024, 256))


def factorisations() -> Iterator[Case]:
    def eigh(a: Any) -> Any:
        values, vectors = jnp.linalg.eigh(a)
        return values, jnp.sum(jnp.abs(vectors) ** 2, -1)

    def svd(a: Any) -> Any:
        u, values, v = jnp.linalg.svd(a, full_matrices=False)
        return values, jnp.sum(jnp.abs(u) ** 2, -1), jnp.sum(jnp.abs(v) ** 2, -1)

    table: dict[str, Function] = {
        "solve": lambda a: jnp.linalg.solve(a, a[..., :1] + 1),
        "inv": jnp.linalg.inv,
        "cholesky": jnp.linalg.cholesky,
        "triangular solve": lambda a: linalg.solve_triangular(a, a + 1, lower=True),
        "triangular solve vector": lambda a: linalg.solve_triangular(a, a[..., :1] + 1, lower=True),
        "qr": jnp.linalg.qr,
        "eigh": eigh,
        "svd": svd,
    }
    sizes: list[tuple[str, Shape]] = [
        ("f32", (2048, 4, 4)),
        ("f32", (64, 64)),
        ("f32", (512, 512)),
        ("f64", (512, 512)),
        ("c64", (64, 64)),
    ]
    for name, function in table.items():
        for dtype, shape in sizes:
            yield Case(f"linalg/{name} {dtype} {label(shape)}", function, [definite(dtype, *shape)])
    yield on("linalg/qr", jnp.linalg.qr, "f32", (8192, 32))
    yield on("linalg/svd", svd, "f32", (8192, 32))
    yield on("linalg/svdvals", jnp.linalg.svdvals, "f32", (256, 256))
    inputs = [definite("f32", 128, 128)]
    yield Case("linalg/eigvals f32 128x128", jnp.linalg.eigvals, inputs, np.sort)
    yield Case("linalg/slogdet f32 256x16x16", jnp.linalg.slogdet, [definite("f32", 256, 16, 16)])
    yield Case("linalg/expm f32 64x64", linalg.expm, [definite("f32", 64, 64)])
