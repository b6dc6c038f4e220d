"""Indexing, updates, sorting and searching in jax.numpy."""

import jax
import jax.numpy as jnp
from jax import lax

from jax_programs.case import Group
from jax_programs.inputs import (
    ascending,
    awkward,
    bits,
    bools,
    distinct,
    holes,
    index,
    ints,
    normal,
    uniform,
)

case = Group()
OUTSIDE = index([0, 6, 7, 100, -1, -7, -8, -100, 3])

# Indexing
case(
    "strided_slices",
    lambda x: (x[::-2, 1::3], x[None, ..., -1], x[5:1:-1, ::-1]),
    normal(9, 11),
    tol=0,
)
case("gather_rows", lambda x, i: x[i], normal(13, 17), ints(-13, 13, 3, 5), tol=0)
case(
    "gather_split_axes",
    lambda x, i, j: x[i, 1:4, j],
    normal(5, 6, 7),
    ints(0, 5, 3, 1),
    ints(0, 7, 4),
    tol=0,
)
case(
    "gather_outside",
    lambda x, i: (x[i], *(jnp.take(x, i, 0, mode=m) for m in ("fill", "clip", "wrap"))),
    normal(7, 3),
    OUTSIDE,
    tol=0,
)
case(
    "gather_narrow_indices",
    lambda x, i, j: (x[i], x[j]),
    normal(256),
    bits(19, dtype="uint8"),
    bits(19, dtype="uint16"),
    tol=0,
)
case(
    "take_along_axis",
    lambda x, i: jnp.take_along_axis(x, i, 1),
    normal(3, 9, 5),
    ints(0, 9, 3, 4, 5),
    tol=0,
)
case(
    "dynamic_slice_clamped",
    lambda x, u, i: (lax.dynamic_slice(x, i, (3, 4)), lax.dynamic_update_slice(x, u, i)),
    normal(7, 9),
    normal(3, 4),
    index([6, -30]),
    tol=0,
)
case(
    "vmap_dynamic_slice",
    jax.vmap(lambda x, i: lax.dynamic_slice_in_dim(x, i, 3)),
    normal(5, 11, 2),
    index([0, 8, 10, 4, -2]),
    tol=0,
)
case(
    "nonzero_compress",
    lambda m, x: (*jnp.nonzero(m, size=25, fill_value=-1), jnp.compress(m[0], x, size=7)),
    bools(5, 7),
    normal(7),
    tol=0,
)

# Updates
case(
    "set_rows", lambda x, i, u: x.at[i].set(u), normal(11, 5), distinct(11, 4), normal(4, 5), tol=0
)
case("add_duplicates", lambda x, i, u: x.at[i].add(u), normal(5, 9), ints(0, 5, 37), normal(37, 9))
case(
    "min_max_mul_updates",
    lambda x, i, u: (x.at[i].min(u), x.at[i].max(u), x.at[i].mul(u)),
    normal(7),
    ints(0, 7, 19),
    normal(19),
    floor=0,
)
case(
    "update_outside",
    lambda x, i, u: (x.at[i].add(u), x.at[i].add(u, mode="clip")),
    ints(0, 9, 7, 3),
    OUTSIDE,
    ints(1, 9, 9, 3),
)
case(
    "update_strided",
    lambda x, u: x.at[1::2, ::-3].set(u).at[0].divide(2),
    normal(7, 8),
    normal(3, 3),
    tol=0,
)
case(
    "vmap_scatter",
    jax.vmap(lambda x, i, u: x.at[i].add(u)),
    normal(3, 7, 2),
    ints(0, 7, 3, 5),
    normal(3, 5, 2),
)
case(
    "segment_reductions",
    lambda x, s: (jax.ops.segment_sum(x, s, 8), jax.ops.segment_max(x, s, 8)),
    normal(29, 3),
    ints(0, 6, 29),
)
case(
    "bincount",
    lambda i, w: (jnp.bincount(i, length=9), jnp.bincount(i, w, length=9)),
    ints(0, 11, 101),
    uniform(0, 1, 101),
)

# Sorting and searching
case("sort_awkward", lambda x: (jnp.sort(x), jnp.argsort(x)), awkward(37), tol=0)
case(
    "argsort_ties",
    lambda x: (jnp.argsort(x, 0), jnp.argsort(x, 1, descending=True)),
    ints(0, 4, 23, 35),
)
case("lexsort", lambda a, b: jnp.lexsort((a, b)), ints(0, 5, 41, dtype="float32"), ints(0, 3, 41))
case("sort_complex", jnp.sort, normal(21, dtype="complex64"), tol=0)
case("top_k_ties", lambda x: lax.top_k(x, 5), ints(1, 9, 3, 33, dtype="float32"), tol=0)
case(
    "searchsorted",
    lambda a, v: [
        jnp.searchsorted(a, v, s, method=m)
        for s, m in (("left", "scan"), ("right", "sort"), ("left", "compare_all"))
    ],
    ascending(33),
    awkward(19),
)
case(
    "unique_sized",
    lambda x: jnp.unique(x, True, True, True, size=12, fill_value=-1),
    ints(0, 9, 31),
)
case(
    "set_operations",
    lambda a, b: (jnp.isin(a, b), jnp.union1d(a, b, size=20), jnp.setdiff1d(a, b, size=9)),
    ints(0, 20, 15),
    ints(0, 20, 9),
)
case(
    "argmax_ties_nan",
    lambda x, y: (x.argmax(0), x.argmin(1), y.argmax(1), jnp.nanargmin(y, 1)),
    ints(0, 3, 17, 19, dtype="float32"),
    holes(9, 7),
)
