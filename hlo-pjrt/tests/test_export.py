"""Saves functions with `hlo_pjrt.save`, and runs them with the command that HLO_COMMAND names."""

import functools
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hlo_pjrt.export import save

ENGINES = ["compiled", "reference"]
RNG = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("HLO_COMMAND", os.path.abspath(os.environ["HLO_COMMAND"]))
    monkeypatch.chdir(tmp_path)


def hlo(arguments: str, status: int = 0) -> str:
    command = [os.environ["HLO_COMMAND"], *arguments.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def run(arguments: str = "") -> dict[str, Any]:
    """The results of the function that is saved as `f`."""
    hlo(f"run f --output results.npz {arguments}")
    with np.load("results.npz") as results:
        return dict(results)


def assert_same(results: dict[str, Any], expected: Any) -> None:
    for got, leaf in zip(results.values(), jax.tree.leaves(expected), strict=True):
        is_key = jnp.issubdtype(leaf.dtype, jax.dtypes.prng_key)
        wanted = np.asarray(jax.random.key_data(leaf) if is_key else leaf)
        if got.dtype.kind == "V":
            np.testing.assert_array_equal(got.view(wanted.dtype), wanted, strict=True)
        else:
            tolerance = 2e-5 if got.dtype.kind in "fc" else 0
            np.testing.assert_allclose(got, wanted, rtol=tolerance, atol=tolerance, strict=True)


def contents(folder: str) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


@pytest.mark.parametrize("engine", ENGINES)
def test_awkward_arguments(engine: str) -> None:
    def f(params: Any, unused: Any, scale: float, *rest: Any, path: Any, function: Any) -> Any:
        y = scale * function(params["w"]) + params["b"][0][rest[0]]
        noise = jnp.where(rest[1], jax.random.uniform(path, (5,)), 0)
        return {"y": y, "noise": [noise, None], "key": jax.random.split(path)}

    params = {"w": RNG.standard_normal((3, 4)).T, "b": [jnp.arange(4.0)], "none": None}
    args = (params, np.ones((0, 7), np.float32), 0.5, 2, True)
    kwargs: dict[str, Any] = {"path": jax.random.key(1), "function": jnp.tanh}
    save("f", f, *args, **kwargs)
    results = run(f"--engine {engine}")
    assert list(results) == ["key", "noise.0", "y"]
    assert_same(results, f(*args, **kwargs))
    results = run(f"--engine {engine} -i scale=f32=3 -i rest.0=i32=1")
    assert_same(results, f(params, None, 3.0, 1, True, **kwargs))


def test_a_key_keeps_its_kind() -> None:
    def f(key: Any) -> Any:
        return jax.random.key_data(jax.random.fold_in(key[1], 7))

    keys = jax.random.split(jax.random.key(3, impl="rbg"))
    save("f", f, keys)
    assert_same(run(), f(keys))


def test_a_python_scalar_does_not_widen_an_array() -> None:
    save("f", lambda x, scale: x * scale, jnp.ones(2, jnp.float16), 0.5)
    assert_same(run(), jnp.full(2, 0.5, jnp.float16))


def test_what_jit_keeps_static_stays_so() -> None:
    @functools.partial(jax.jit, static_argnums=1, static_argnames="axis")
    def f(x: Any, shape: tuple[int, ...], *, axis: int) -> Any:
        return x.reshape(shape).sum(axis)

    save("f", f, jnp.arange(6), (2, 3), axis=1)
    assert_same(run(), jnp.array([3, 12]))


def test_names_that_collide_are_told_apart() -> None:
    tree = {"a": {"b": 1}, "a.b": 2}
    save("f", lambda constant0, x: (x, constant0 + jnp.asarray(np.arange(300))), 3, tree)
    assert_same(run(), (jax.tree.map(jnp.int32, tree), jnp.arange(3, 303)))


@pytest.mark.parametrize("engine", ENGINES)
def test_closed_over_arrays_stay_out_of_the_text(engine: str) -> None:
    table, offsets = RNG.standard_normal((64, 64), np.float32) / 8, jnp.arange(40_000.0)
    mask = RNG.random(50_000) < 0.5
    layer = jax.jit(lambda x: jnp.tanh(x @ table))

    def f(x: Any, index: Any) -> Any:
        def step(x: Any, _: None) -> Any:
            return jax.lax.cond(index > 0, layer, lambda x: x + offsets[index], x), None

        return layer(jax.lax.scan(step, x, length=3)[0]), jnp.asarray(mask)[index + jnp.arange(64)]

    save("f", f, np.ones(64, np.float32), 900)
    sizes = {name: len(data) for name, data in contents("f").items()}
    assert sizes["program.mlir"] < 30_000
    assert 0 < sizes["constants.safetensors"] - table.nbytes - offsets.nbytes - mask.nbytes < 1000
    assert_same(run(f"--engine {engine}"), f(jnp.ones(64), 900))
    assert_same(run(f"--engine {engine} -i index=i32=0"), f(jnp.ones(64), 0))


TYPES = "bool int4 uint4 uint16 float4_e2m1fn float8_e4m3fn float8_e5m2 float8_e3m4 bfloat16"


@pytest.mark.parametrize("name", [*TYPES.split(), "float16", "complex64", "complex128", "int64"])
def test_element_types(name: str) -> None:
    with jax.enable_x64(True):
        low = 0 if name.startswith(("u", "b")) else -2
        x, closed = (RNG.integers(low, 3, (20, 20)).astype(getattr(jnp, name)).T for _ in range(2))

        def f(x: Any, scalar: Any) -> Any:
            return jnp.concatenate([x, closed]), scalar

        save("f", f, x, np.asarray(x[0, 0]))
        assert any(name.startswith("constants") for name in contents("f"))
        assert_same(run(), f(x, np.asarray(x[0, 0])))


class Chain(NamedTuple):
    position: Any
    key: Any


def sample(state: Chain) -> Chain:
    key, now = jax.random.split(state.key)
    return Chain(state.position + jax.random.normal(now, (3,)), key)


def train(params: Any, moments: Any, rate: float, batch: Any) -> Any:
    loss, grads = jax.value_and_grad(lambda p: jnp.mean((batch @ p["w"] - p["b"]) ** 2))(params)
    moments = jax.tree.map(lambda m, g: 0.9 * m + g, moments, grads)
    params = jax.tree.map(lambda p, m: p - rate * m, params, moments)
    return {"params": params, "moments": moments, "loss": loss}


PARAMS = {"w": jnp.ones(3), "b": jnp.float32(0.5)}
BATCH = RNG.standard_normal((8, 3), np.float32)


@pytest.mark.parametrize("file", ["state.npz", "state.safetensors"])
def test_a_training_step_takes_its_results_back(file: str) -> None:
    state = {"params": PARAMS, "moments": jax.tree.map(jnp.zeros_like, PARAMS)}
    save("f", train, state["params"], state["moments"], 0.1, BATCH)
    hlo(f"run f -o {file}")
    hlo(f"run f -i {file} -o {file}")
    np.save("batch.npy", -BATCH + 1)
    for batch in (BATCH, BATCH, -BATCH + 1):
        state = train(state["params"], state["moments"], 0.1, batch)
    assert_same(run(f"-i {file} -i batch=batch.npy"), state)


def test_a_sampler_takes_its_state_back() -> None:
    state = Chain(jnp.zeros(3), jax.random.key(0))
    save("f", sample, state)
    run()
    run("-i results.npz")
    assert_same(run("-i results.npz"), sample(sample(sample(state))))


def test_results_without_names_are_not_guessed_at() -> None:
    save("f", lambda x, rate: (x * rate, x.sum()), jnp.ones(2), 0.5)
    assert list(run()) == ["result.0", "result.1"]
    assert "none of these results has the name" in hlo("run f -i results.npz", status=1)


def test_a_donated_argument_becomes_the_result_of_its_name() -> None:
    state = {"params": PARAMS, "moments": jax.tree.map(jnp.zeros_like, PARAMS)}
    step = jax.jit(train, donate_argnames=("params", "moments"))
    save("f", step, state["params"], state["moments"], 0.1, BATCH)
    text = Path("f/program.mlir").read_text()
    for name, result in {"moments.b": 1, "moments.w": 2, "params.b": 3, "params.w": 4}.items():
        assert f'{{tf.aliasing_output = {result} : i32}} loc("{name}")' in text
    assert text.count("tf.aliasing_output") == 4
    assert_same(run(), train(state["params"], state["moments"], 0.1, BATCH))


@pytest.mark.skipif("jax.device_count() < 2")
def test_a_shard_map_with_sharded_arguments() -> None:
    mesh, rows = jax.make_mesh((2,), ("data",)), jax.P("data")
    table = RNG.standard_normal((3, 100), np.float32)
    f = jax.shard_map(
        lambda part: jax.lax.psum(part @ table, "data"), mesh=mesh, in_specs=rows, out_specs=jax.P()
    )
    save("f", f, jax.device_put(BATCH, jax.NamedSharding(mesh, rows)))
    assert_same(run(), (BATCH[:4] + BATCH[4:]) @ table)


def test_a_symbolic_argument_is_given_later() -> None:
    table = RNG.standard_normal((3, 100), np.float32)

    def f(scale: float, x: Any) -> Any:
        return jax.lax.erf(scale * x @ table)

    save("f", f, 0.5, jax.ShapeDtypeStruct(jax.export.symbolic_shape("batch, 3"), np.float32))
    assert "no input for arg1" in hlo("run f", status=1)
    np.save("x.npy", BATCH)
    assert_same(run("-i x.npy"), f(0.5, BATCH))


@pytest.mark.parametrize("engine", ENGINES)
def test_a_callback_fails_only_when_reached(engine: str) -> None:
    def f(x: Any) -> Any:
        jax.lax.cond(x > 9, lambda: jax.debug.print("{}", x, ordered=True), lambda: None)
        return jax.lax.cond(x < 0, lambda: jax.pure_callback(np.abs, x, x), lambda: x)

    save("f", f, np.float32(2))
    assert_same(run(f"--engine {engine}"), jnp.float32(2))
    for x in (-1, 10):
        error = hlo(f"run f --engine {engine} -i x=f32={x}", status=1)
        assert "a Python callback" in error and f"called from {__file__}:" in error


@pytest.mark.parametrize("engine", ENGINES)
def test_a_failed_solve_says_why(engine: str) -> None:
    diffrax = pytest.importorskip("diffrax")

    def solve(y0: Any, end: float) -> Any:
        term, solver = diffrax.ODETerm(lambda t, y, _: -y), diffrax.Heun()
        return diffrax.diffeqsolve(term, solver, 0, end, 0.1, y0, max_steps=16).ys

    save("f", solve, jnp.ones(2), 1.0)
    # Each step of Heun's method multiplies by 1 - h + h²/2.
    assert_same(run(f"--engine {engine}"), np.full((1, 2), 0.905**10, np.float32))
    error = hlo(f"run f --engine {engine} -i end=f32=50", status=1)
    assert "a check failed: The maximum number of solver steps was reached" in error


def test_equinox_modules() -> None:
    eqx = pytest.importorskip("equinox")
    key, x = jax.random.key(0), jnp.ones(20)
    model = eqx.nn.Sequential([eqx.nn.MLP(20, 20, 20, 1, key=key), eqx.nn.Dropout(0.5)])
    save("f", model, x, key=key)
    assert_same(run(), model(x, key=key))

    def step(model: Any, x: Any, count: int) -> Any:
        for _ in range(count):
            grads = eqx.filter_grad(lambda model: model(x, key=key).sum())(model)
            model = eqx.apply_updates(model, jax.tree.map(lambda it: -0.01 * it, grads))
        return model

    save("f", eqx.filter_jit(step), model, x, 2)
    assert "layers.0.layers.1.weight" in run()
    assert_same(run("-i results.npz"), eqx.filter(step(model, x, 4), eqx.is_array))


def test_flax_modules() -> None:
    nnx = pytest.importorskip("flax.nnx", exc_type=ImportError)
    rngs, x = nnx.Rngs(0), jnp.ones(4)
    model = nnx.Sequential(nnx.Linear(4, 8, rngs=rngs), nnx.Dropout(0.5, rngs=rngs))
    save("f", lambda model, x: {"y": model(x), "model": model}, model, x)
    assert_same({"y": run()["y"]}, model(x))
    assert_same({"y": run("-i results.npz")["y"]}, model(x))


def test_saving_again_replaces_only_what_was_saved() -> None:
    table = np.arange(1000, dtype=np.float32)
    save("f", lambda x: x + table, 1.0)
    Path("f/notes.txt").write_text("mine")
    save("f", lambda: jnp.int32(7))
    assert sorted(contents("f")) == ["notes.txt", "program.mlir"]
    assert_same(run(), jnp.int32(7))


@pytest.mark.parametrize("name", ["f", "f/program.mlir", "f/inputs.npz"])
def test_a_file_of_the_user_is_not_overwritten(name: str) -> None:
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("mine")
    with pytest.raises(FileExistsError):
        save("f", jnp.sin, 1.0)
    assert Path(name).read_text() == "mine"


def failing_at(count: int, function: Callable[..., Any]) -> Callable[..., Any]:
    calls = iter(range(100))

    def stand_in(*args: Any) -> Any:
        if next(calls) == count:
            raise KeyboardInterrupt
        return function(*args)

    return stand_in


@pytest.mark.parametrize("count", range(4))
def test_an_interrupted_save_changes_nothing(count: int, monkeypatch: pytest.MonkeyPatch) -> None:
    save("f", jnp.sin, 1.0)
    before, replace = contents("f"), os.replace
    for folder, at in (("f", count), ("new", count % 2)):
        monkeypatch.setattr(os, "replace", failing_at(at, replace))
        with pytest.raises(KeyboardInterrupt):
            save(folder, jnp.cos, 2.0)
    assert contents("f") == before and os.listdir() == ["f"]


def test_bound_arguments_shift_the_numbers_that_jit_was_given() -> None:
    class Model:
        @functools.partial(jax.jit, static_argnums=(0, 2))
        def apply(self, x: Any, times: int, y: Any) -> Any:
            return jnp.tile(x, times) + y

    for function in [Model().apply, functools.partial(Model.apply, Model())]:
        save("f", function, jnp.ones(1), 2, jnp.ones(2))
        assert run("--input x=1xf32=5")["result"].tolist() == [6, 6]
