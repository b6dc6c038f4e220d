"""Sorts, top-k and searches."""

from collections.abc import Iterator
from functools import partial

import jax.numpy as jnp
from jax import lax

from sweep.case import Case, M, ascending, keys, label, normal, on


def sorting() -> Iterator[Case]:
    n = 1 << 16
    layouts = [((n,), 0), ((256, 256), 0), ((256, 256), 1), ((n // 4, 4), 1), ((n // 64, 64), 1)]
    for function in (jnp.sort, jnp.argsort):
        for shape, axis in layouts:
            name = f"sort/{function.__name__} axis={axis}"
            yield on(name, partial(function, axis=axis), "f32", shape)
    for dtype in ("f64", "bf16", "i8", "i32", "i64", "c64"):
        yield Case(f"sort/sort {dtype} {n}", jnp.sort, [keys(dtype, n)])
    for dtype, length in (("i32", 4), ("i32", 100), ("i64", 256)):
        shape = (n // length, length)
        yield Case(f"sort/sort {dtype} {label(shape)}", jnp.sort, [keys(dtype, *shape)])
    for dtype in ("f32", "i32"):
        yield Case(f"sort/sorted already {dtype} {n}", jnp.sort, [ascending(keys(dtype, n))])
        yield on("sort/lexsort", lambda *k: jnp.lexsort(k), dtype, (n,), (n,), (n,))
    for shape, k in (((M,), 10), ((32, 32000), 50), ((n, 8), 2), ((64, 1024), 512)):
        yield on(f"sort/top_k k={k}", partial(lax.top_k, k=k), "f32", shape)
    yield Case(f"sort/top_k ascending {M}", partial(lax.top_k, k=10), [ascending(keys("f32", M))])
    yield on("sort/approx_max_k", partial(lax.approx_max_k, k=10), "f32", (8, 32000))
    yield on("sort/median", partial(jnp.median, axis=1), "f32", (256, 255))
    yield on("sort/unique", partial(jnp.unique, size=100), "i32", (n,))
    for method, size in (("scan", n), ("scan", 100), ("sort", n), ("compare_all", 100)):
        inputs = [ascending(normal("f32", size)), normal("f32", n)]
        function = partial(jnp.searchsorted, method=method)
        yield Case(f"sort/searchsorted {method} {size},{n}", function, inputs)
