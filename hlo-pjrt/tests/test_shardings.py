"""Programs on several devices. Inferred shardings are Shardy's, in both notations."""

from collections.abc import Callable, Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.experimental import io_callback
from jax.experimental.custom_partitioning import custom_partitioning
from jax.sharding import AxisType, Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

X = np.arange(64, dtype=np.float32).reshape(8, 8)


def make_mesh(kind: AxisType) -> Mesh:
    return Mesh(np.array(jax.devices()[:4]).reshape(2, 2), ("x", "y"), axis_types=(kind, kind))


@pytest.fixture(params=["shardy", "gspmd"])
def mesh(request: pytest.FixtureRequest) -> Iterator[Mesh]:
    """A mesh of automatic axes, under each of JAX's two notations for shardings."""
    jax.config.update("jax_use_shardy_partitioner", request.param == "shardy")
    with jax.set_mesh(make_mesh(AxisType.Auto)):
        yield make_mesh(AxisType.Auto)
    jax.config.update("jax_use_shardy_partitioner", True)


@pytest.fixture
def explicit() -> Iterator[None]:
    with jax.set_mesh(make_mesh(AxisType.Explicit)):
        yield


def shards(array: jax.Array) -> list[Any]:
    return [shard.data.tolist() for shard in array.addressable_shards]


def check(array: jax.Array, expected: Any, sharding: NamedSharding) -> None:
    assert array.sharding.is_equivalent_to(sharding, array.ndim), array.sharding
    for shard in array.addressable_shards:
        np.testing.assert_allclose(shard.data, np.asarray(expected)[shard.index], rtol=1e-5)


SPECS = [P(), P("x"), P(None, "y"), P("y", "x"), P(("y", "x")), P(None, ("x", "y"))]


@pytest.mark.parametrize("source", SPECS, ids=str)
def test_any_sharding_becomes_any_other(mesh: Mesh, source: P) -> None:
    negate = jax.jit(lambda x: [-x] * len(SPECS), out_shardings=SPECS)
    for result, spec in zip(negate(jax.device_put(X, source)), SPECS, strict=True):
        check(result, -X, NamedSharding(mesh, spec))


INFERRED: dict[str, tuple[Callable[[Any], Any], P]] = {
    "elementwise": (lambda x: jnp.sqrt(x) + 1, P("x", "y")),
    "composite": (jax.scipy.special.erf, P("x", "y")),
    "transpose": (lambda x: x.T, P("y", "x")),
    "reduce": (lambda x: x.sum(0), P("y")),
    "broadcast": (lambda x: x[:, None] + jnp.ones((3, 1)), P("x", None, "y")),
    "split": (lambda x: x.reshape(4, 2, 8), P("x", None, "y")),
    "merge": (lambda x: x.reshape(64), P("x")),
    "dot": (lambda x: x @ jnp.ones((8, 3)), P("x")),
    "slice": (lambda x: x[:4], P("x", "y")),
    "uneven": (lambda x: x[:3], P(None, "y")),
    "gather": (lambda x: x[jnp.array([5, 1, 2])], P(None, "y")),
    "scatter": (lambda x: x.at[jnp.array([5, 1])].add(1), P("x", "y")),
    "loop": (lambda x: lax.fori_loop(0, 3, lambda _, it: it + x, jnp.zeros((8, 8))), P("x", "y")),
    "scan": (lambda x: lax.scan(lambda a, b: (a + b, a), x[0], x)[0], P("y")),
    "branch": (lambda x: lax.cond(x[0, 1] > 0, jnp.negative, jnp.sqrt, x), P("x", "y")),
    "batch": (lambda x: jnp.linalg.inv(x.reshape(4, 4, 4) + 99 * jnp.eye(4)), P("x")),
    "constant": (lambda x: jnp.ones((8, 8)) * x.sum(), P()),
}


@pytest.mark.parametrize("name", INFERRED)
def test_shardings_propagate_to_results(mesh: Mesh, name: str) -> None:
    function, spec = INFERRED[name]
    expected = jax.jit(function)(X)
    check(jax.jit(function)(jax.device_put(X, P("x", "y"))), expected, NamedSharding(mesh, spec))


def test_shardings_propagate_back_to_arguments(mesh: Mesh) -> None:
    add = jax.jit(lambda x, y: x + y.T).lower(jax.device_put(X, P("x", "y")), X).compile()
    assert add.input_shardings[0][1].is_equivalent_to(NamedSharding(mesh, P("y", "x")), 2)


def test_only_open_dimensions_are_inferred(mesh: Mesh) -> None:
    constrain = jax.jit(lambda x: lax.with_sharding_constraint(-x, P(None, P.UNCONSTRAINED)))
    check(constrain(jax.device_put(X, P("x", "y"))), -X, NamedSharding(mesh, P(None, "y")))


def test_shard_alike(mesh: Mesh) -> None:
    shard_alike = pytest.importorskip(
        "jax.experimental.shard_alike"
    ).shard_alike  # Not in JAX 0.12.
    _, ones = jax.jit(lambda x: shard_alike(x, jnp.ones((8, 8))))(jax.device_put(X, P("y")))
    check(ones, np.ones((8, 8)), NamedSharding(mesh, P("y")))


def test_shard_map_with_collectives_in_a_loop(mesh: Mesh) -> None:
    @jax.shard_map(in_specs=P("x", "y"), out_specs=(P("x", "y"), P("x")))
    def step(tile: jax.Array) -> tuple[jax.Array, jax.Array]:
        moved = lax.ppermute(tile, "x", [(0, 1), (1, 0)])
        return moved + lax.axis_index("y"), lax.psum(tile, "y")

    last, sums = jax.jit(lambda x: lax.scan(lambda it, _: step(it), x, length=3))(X)
    np.testing.assert_array_equal(last, np.roll(X, 4, 0) + np.repeat([0, 3], 4))
    np.testing.assert_array_equal(sums[0], X[:, :4] + X[:, 4:])


def test_a_partly_manual_region_passes_its_other_axes_on(mesh: Mesh) -> None:
    total = jax.shard_map(
        lambda tile: lax.psum(tile, "x"), in_specs=P("x"), out_specs=P(), axis_names={"x"}
    )
    result = jax.jit(total)(jax.device_put(X, P("x", "y")))
    check(result, X[:4] + X[4:], NamedSharding(mesh, P(None, "y")))


def test_nested_manual_regions(mesh: Mesh) -> None:
    inner: Any = jax.shard_map(
        lambda tile: tile[:, ::-1], in_specs=P(None, "y"), out_specs=P(None, "y"), axis_names={"y"}
    )
    outer = jax.shard_map(
        lambda tile: inner(tile[::-1]), in_specs=P("x"), out_specs=P("x"), axis_names={"x"}
    )
    expected = X.reshape(2, 4, 2, 4)[:, ::-1, :, ::-1].reshape(8, 8)
    np.testing.assert_array_equal(jax.jit(outer)(X), expected)


def test_a_permutation_along_an_axis_of_size_one() -> None:
    with jax.set_mesh(Mesh(np.array(jax.devices()[:2]).reshape(1, 2), ("x", "y"))):
        stay = jax.shard_map(
            lambda tile: lax.ppermute(tile, "x", [(0, 0)]),
            in_specs=P("x"),
            out_specs=P("x"),
            axis_names={"x"},
        )
        np.testing.assert_array_equal(jax.jit(stay)(jax.device_put(X, P("x", "y"))), X)


def test_pmap() -> None:
    np.testing.assert_array_equal(jax.pmap(lambda row: row * 2)(X[:4]), X[:4] * 2)
    centred = jax.pmap(lambda row: row - lax.pmean(row, "i"), "i")(X[:4])
    np.testing.assert_array_equal(centred, X[:4] - X[:4].mean(0))


def test_a_large_sum_over_all_devices() -> None:
    rows = np.arange(4 << 15, dtype=np.int32).reshape(4, -1)
    totals = jax.pmap(lambda row: lax.psum((row, -row), "i"), "i")(rows)
    np.testing.assert_array_equal(totals, [[rows.sum(0)] * 4, [-rows.sum(0)] * 4])


def test_shards_along_the_leading_axis_are_not_copied(mesh: Mesh) -> None:
    add = jax.jit(lambda x: x + 1, donate_argnums=0)
    once = add(jax.device_put(X, P(("x", "y"))))
    addresses = [shard.data.unsafe_buffer_pointer() for shard in once.addressable_shards]
    assert np.diff(addresses).tolist() == [X.nbytes // 4] * 3
    check(add(once), X + 2, NamedSharding(mesh, P(("x", "y"))))


def test_replicas_as_other_hosts_ask_for_them() -> None:
    from jax._src import compiler
    from jaxlib import xla_client

    text = """func.func @main(%x: tensor<1x8xf32>) -> (tensor<2x8xf32>, tensor<ui32>) {
      %0 = "stablehlo.all_gather"(%x) {all_gather_dim = 0, replica_groups = dense<[[1, 0]]>
        : tensor<1x2xi64>} : (tensor<1x8xf32>) -> tensor<2x8xf32>
      %1 = stablehlo.replica_id : tensor<ui32>
      return %0, %1 : tensor<2x8xf32>, tensor<ui32>
    }"""
    devices = jax.devices()[:2]
    options = compiler.get_compile_options(2, 1, np.array([[it.id] for it in devices]))
    client = devices[0].client
    program = client.compile_and_load(text, xla_client.DeviceList(tuple(devices)), options)
    rows = jax.device_put(X[:2], NamedSharding(Mesh(np.array(devices), "x"), P("x")))
    gathered, ids = program.execute_sharded([rows]).disassemble_into_single_device_arrays()
    np.testing.assert_array_equal(gathered, [X[[1, 0]]] * 2)
    assert ids == [0, 1]


def test_effects_happen_once_outside_a_manual_region_and_on_each_device_inside(mesh: Mesh) -> None:
    calls: list[float] = []

    @jax.shard_map(in_specs=P("x"), out_specs=P("x"))
    def inside(tile: jax.Array) -> jax.Array:
        jax.debug.callback(lambda it: calls.append(float(it)), tile[0, 0])
        return tile + 1

    @jax.jit
    def both(x: jax.Array) -> None:
        io_callback(lambda it: calls.append(float(it)), None, inside(x).sum())

    both(jax.device_put(X, P("x")))
    jax.effects_barrier()
    assert sorted(calls) == [0, 0, 32, 32, (X + 1).sum()]


def test_a_partitioned_callback_gets_each_shard(mesh: Mesh) -> None:
    corners: list[float] = []

    @jax.jit
    def show(x: jax.Array) -> None:
        jax.debug.callback(lambda it: corners.append(float(it[0, 0])), x + 1, partitioned=True)

    show(jax.device_put(X, P("x", "y")))
    jax.effects_barrier()
    assert sorted(corners) == [1, 5, 33, 37]


def test_inspect_array_sharding(mesh: Mesh) -> None:
    seen: list[Any] = []
    inspect = jax.jit(lambda x: jax.debug.inspect_array_sharding(x.T, callback=seen.append))
    inspect(jax.device_put(X, P("x")))
    assert [sharding.spec for sharding in seen] == [P(None, "x")]


def test_custom_partitioning(mesh: Mesh) -> None:
    def running_sum(x: jax.Array) -> jax.Array:
        return jnp.cumsum(x, 1)

    rows = NamedSharding(mesh, P("x"))
    partitioned: Any = custom_partitioning(running_sum)
    partitioned.def_partition(
        lambda *_: (mesh, running_sum, rows, (rows,)),
        infer_sharding_from_operands=lambda *_: rows,
        sharding_rule="i j -> i j",
    )
    check(jax.jit(partitioned)(jax.device_put(X, rows)), X.cumsum(1), rows)


@pytest.mark.usefixtures("explicit")
def test_each_device_holds_its_part_of_an_unreduced_product() -> None:
    a, b = jax.device_put(X[:2], P("x", "y")), jax.device_put(X[:, :2], P("y"))
    product = jnp.dot(a, b, out_sharding=P("x", unreduced={"y"}))
    halves = (slice(4), slice(4, 8))
    parts = [X[row : row + 1, half] @ X[half, :2] for row in (0, 1) for half in halves]
    assert shards(product) == [part.tolist() for part in parts]
    doubled = jax.jit(lambda it: (it + it).T)(product)
    assert shards(doubled) == [(2 * part.T).tolist() for part in parts]
    np.testing.assert_array_equal(jax.reshard(doubled, P()), 2 * (X[:2] @ X[:, :2]).T)


@pytest.mark.usefixtures("explicit")
def test_resharding_to_unreduced_and_back() -> None:
    parts = jax.reshard(jax.device_put(np.arange(1, 5), P("y")), P(unreduced={"x", "y"}))
    assert shards(parts) == [[1, 2, 0, 0], [0, 0, 3, 4], [0] * 4, [0] * 4]
    assert shards(jax.reshard(parts, P(unreduced={"x"}))) == [[1, 2, 3, 4]] * 2 + [[0] * 4] * 2


@pytest.mark.usefixtures("explicit")
def test_parts_enter_and_leave_a_manual_region() -> None:
    unreduced = P(unreduced={"x"})
    out = jax.shard_map(lambda it: it, in_specs=P("x"), out_specs=unreduced, check_vma=False)
    back = jax.shard_map(lambda it: it, in_specs=unreduced, out_specs=P("x"), check_vma=False)
    parts = jax.jit(out)(jax.device_put(np.arange(4), P("x")))
    assert shards(parts) == [[0, 1], [0, 1], [2, 3], [2, 3]]
    assert jax.jit(back)(parts).tolist() == [0, 1, 2, 3]


@pytest.mark.usefixtures("explicit")
def test_gradients_of_reduced_weights_add_up_through_a_loop() -> None:
    @jax.jit
    def gradient(weights: jax.Array, batches: jax.Array) -> jax.Array:
        def step(total: jax.Array, batch: jax.Array) -> tuple[jax.Array, None]:
            return total + jax.grad(lambda it: (batch @ it).sum())(weights), None

        return lax.scan(step, jnp.zeros((8, 2), out_sharding=P(unreduced={"x"})), batches)[0]

    weights = jax.device_put(X[:, :2], P(reduced={"x"}))
    parts = gradient(weights, jax.device_put(X.reshape(2, 4, 8), P(None, "x")))
    np.testing.assert_array_equal(jax.reshard(parts, P()), np.stack([X.sum(0)] * 2, 1))


@pytest.mark.usefixtures("explicit")
def test_a_sharded_program_has_text() -> None:
    total = jax.shard_map(lambda tile: lax.psum(tile, "x"), out_specs=P())
    compiled = jax.jit(lambda x: total(x * x)).lower(jax.device_put(X, P("x"))).compile()
    assert "all-reduce" in (compiled.as_text() or "")
