"""Programs for four devices: `shard_map`, `pmap`, collectives and annotations."""

from functools import partial
from importlib import import_module
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.experimental.layout import Layout, with_layout_constraint
from jax.sharding import AxisType, Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

from jax_programs.case import Group
from jax_programs.forms import Saved, exported, generic, lowered, polymorphic
from jax_programs.inputs import matrix, normal

case = Group()
MESH = Mesh(np.array(jax.devices()).reshape(2, 2), ("a", "b"))
EXPLICIT = Mesh(MESH.devices, ("a", "b"), axis_types=(AxisType.Explicit,) * 2)
mapped: Any = partial(jax.shard_map, mesh=MESH)


@partial(mapped, in_specs=P("a", "b"), out_specs=(P(None, "b"), P(("b", "a")), *[P("a", "b")] * 3))
def collectives(x: Array) -> tuple[Array, ...]:
    return (
        lax.pmax(x, "a"),
        lax.all_gather(x, "b", tiled=True) + lax.axis_index("b"),
        lax.ppermute(x, "a", [(0, 1)]),
        lax.all_to_all(x, "a", 0, 1, tiled=True),
        lax.psum_scatter(x, "b", tiled=True),
    )


@partial(mapped, in_specs=(P(), P(("a", "b"))), out_specs=P())
def loss(w: Array, x: Array) -> Array:
    return lax.pmean((jnp.tanh(x @ w) ** 2).mean(), ("a", "b"))


def train(w: Array, batches: Array) -> Any:
    return lax.scan(lambda w, x: (w - jax.grad(loss)(w, x), loss(w, x)), w, batches)


@partial(mapped, in_specs=P("a"), out_specs=P("a"), axis_names={"a"})
def nested(x: Array) -> Array:
    inner = partial(jax.shard_map, in_specs=P(None, "b"), out_specs=P(None, "b"), axis_names={"b"})
    return inner(lambda y: lax.psum(y, "b") + lax.axis_index("b"))(lax.psum(x, "a") + x)


def annotated(x: Array) -> Any:
    y = lax.with_sharding_constraint(x @ x.T, NamedSharding(MESH, P("b", "a")))
    return y, with_layout_constraint(x, Layout((1, 0))) * 2


def alike(x: Array) -> Any:
    y = lax.with_sharding_constraint(x, NamedSharding(MESH, P("b", "a")))
    return import_module("jax.experimental.shard_alike").shard_alike(y, y + 1)


def without_shardy(jitted: Any, args: Any) -> Saved:
    jax.config.update("jax_use_shardy_partitioner", False)
    try:
        return lowered(jitted, args)
    finally:
        jax.config.update("jax_use_shardy_partitioner", True)


for suffix, form in {"lowered": lowered, "exported": exported, "generic": generic}.items():
    case(f"collectives_{suffix}", collectives, normal(8, 4), form=form)
case("collectives_symbolic", collectives, normal(8, 4), form=polymorphic("4*n, 4"))
case("training", train, normal(3, 2), normal(3, 8, 3), tol=5)
case(
    "training_symbolic",
    jax.grad(loss),
    normal(3, 2),
    normal(8, 3),
    form=polymorphic(None, "4*n, 3"),
    tol=5,
)
case("nested", nested, normal(4, 6))
case("pmap", jax.pmap(lambda x: x / lax.psum(abs(x), "i"), "i"), normal(4, 3))
case(
    "solve_on_shards",
    mapped(jnp.linalg.inv, in_specs=P("b"), out_specs=P("b")),
    matrix(4, 3, 3),
    tol=5,
)
case("annotations", annotated, normal(4, 6), jit={"in_shardings": NamedSharding(MESH, P("a"))})
case(
    "explicit",
    lambda x: jax.reshard(x * 2, NamedSharding(EXPLICIT, P("b"))).sum(0),
    normal(4, 6),
    jit={"in_shardings": NamedSharding(EXPLICIT, P("a", "b"))},
)

# JAX 0.12 always uses Shardy, and has no `shard_alike`.
if jax.__version_info__ < (0, 12):
    case("collectives_gspmd", collectives, normal(8, 4), form=without_shardy)
    case("alike", alike, normal(4, 6))
