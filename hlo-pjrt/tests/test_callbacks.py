"""Python callbacks. With `--noconftest` these judge XLA:CPU, which passes all but `only_hlo`."""

import gc
import logging
import signal
import threading
import tracemalloc
import weakref
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental import buffer_callback, io_callback

# Which of them JAX raises depends on the route that the call takes.
FAILURE = (jax.errors.JaxRuntimeError, ValueError)
TYPES = """bool int2 int4 uint2 uint4 int8 uint16 int32 float16 bfloat16 float32 complex64
    float4_e2m1fn float8_e4m3fn float8_e4m3b11fnuz float8_e5m2""".split()  # noqa: SIM905

only_hlo = pytest.mark.skipif(
    not jax.devices()[0].client.platform_version.startswith("hlo"), reason="XLA:CPU differs"
)


@pytest.fixture(autouse=True)
def quiet() -> Iterator[None]:
    """JAX logs each exception of a callback, and pytest would keep the record."""
    logging.disable()
    yield
    logging.disable(logging.NOTSET)


def through_buffers(function: Any, result: Any, x: Any) -> Any:
    def callback(_: Any, out: Any, operand: Any) -> None:
        np.asarray(out)[...] = function(np.asarray(operand))

    return buffer_callback.buffer_callback(callback, jax.ShapeDtypeStruct.like(result))(x)


each_kind = pytest.mark.parametrize(
    "call",
    [jax.pure_callback, io_callback, partial(io_callback, ordered=True), through_buffers],
    ids=["pure", "io", "ordered", "buffer"],
)


def on_each_device(function: Any) -> Any:
    mesh = jax.sharding.Mesh(np.array(jax.devices()[:4]), "i")
    specs: Any = {"in_specs": jax.P("i"), "out_specs": jax.P("i")}
    return jax.jit(jax.shard_map(function, mesh=mesh, check_vma=False, **specs))


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("call", [jax.pure_callback, pytest.param(through_buffers, marks=only_hlo)])
def test_every_type_goes_there_and_back(call: Any, dtype: str) -> None:
    x = np.array([[-2, -1, 0], [1, 1, 0]]).astype(dtype)

    def transpose(given: Any) -> Any:
        given = np.asarray(given)
        assert given.dtype == x.dtype and given.tobytes() == x.tobytes()
        return given.T

    result = jax.jit(lambda x: call(transpose, x.T, x).astype(np.complex64))(x)
    np.testing.assert_array_equal(result, x.T.astype(np.complex64))


@each_kind
@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (300, 500)])
def test_shapes(call: Any, shape: tuple[int, ...]) -> None:
    x = np.random.default_rng(0).random(shape, np.float32)
    np.testing.assert_array_equal(jax.jit(lambda x: call(np.flip, x, 2 * x))(x), np.flip(2 * x))


def test_debug_print(capsys: pytest.CaptureFixture[str]) -> None:
    def step(i: jax.Array, total: jax.Array) -> jax.Array:
        jax.debug.print("{} {total}", i, total=total, ordered=True)
        return total + i

    jax.lax.fori_loop(1, 4, step, 10)
    jax.effects_barrier()
    assert capsys.readouterr().out == "1 10\n2 11\n3 13\n"


def test_effects_happen_as_often_as_they_are_reached_and_in_order() -> None:
    seen: list[int] = []

    def note(x: Any) -> Any:
        seen.append(int(x))
        return np.int32(0)

    @jax.jit
    def program(x: jax.Array) -> None:
        effect = partial(io_callback, note, x, ordered=True)
        effect(jnp.sum(jnp.arange(3, dtype=np.int32) * x))
        effect(x)
        effect(x)
        jax.lax.cond(x > 5, lambda: effect(x + 100), lambda: effect(x + 200))
        jax.lax.fori_loop(0, x, lambda *_: effect(np.int32(7)), x)
        jax.lax.fori_loop(0, x - 2, lambda *_: effect(np.int32(8)), x)

    program(np.int32(2))
    jax.effects_barrier()
    assert seen == [6, 2, 2, 202, 7, 7]


@only_hlo
def test_a_pure_callback_that_is_not_reached_does_not_run() -> None:
    def fail(x: Any) -> Any:
        raise AssertionError

    @jax.jit
    def program(x: jax.Array) -> jax.Array:
        jax.pure_callback(fail, x, x)
        y = jax.lax.fori_loop(0, x, lambda _, y: y + jax.pure_callback(fail, x, x), x)
        return jax.lax.cond(x > 0, lambda: jax.pure_callback(fail, x, x), lambda: y + 1)

    assert program(np.int32(0)) == 1


def test_a_callback_may_keep_its_arguments() -> None:
    kept: list[Any] = []

    def step(x: jax.Array, _: None) -> tuple[jax.Array, None]:
        jax.debug.callback(kept.append, x, ordered=True)
        return x + 1, None

    jax.lax.scan(step, jnp.zeros(1000), length=5)
    jax.effects_barrier()
    jax.clear_caches()
    assert [float(x.sum()) for x in kept] == [0, 1000, 2000, 3000, 4000]


@only_hlo
def test_a_callback_may_call_its_own_program() -> None:
    @jax.jit
    def factorial(n: jax.Array) -> jax.Array:
        rest = partial(jax.pure_callback, lambda n: compiled(jnp.subtract(n, 1)), n, n)
        return jax.lax.cond(n > 1, lambda: n * rest(), lambda: n)

    # `jit` refuses to be called during its own first call.
    compiled = factorial.lower(np.int32(0)).compile()
    assert compiled(np.int32(6)) == 720


@only_hlo
@each_kind
def test_a_callback_keeps_subnormals(call: Any) -> None:
    def halve(x: Any) -> Any:
        return (np.asarray(x) / 2).view(np.int32)

    x = np.finfo(np.float32).tiny
    assert jax.jit(lambda x: call(halve, np.int32(0), x))(x) == 1 << 22


@each_kind
def test_an_exception_arrives_whole(call: Any) -> None:
    def check(x: Any) -> Any:
        if x < 0:
            raise KeyError("long " * 500 + "end")
        return x

    program = jax.jit(lambda x: call(check, x, x))
    for _ in range(2):
        with pytest.raises(FAILURE, match="(?s)INTERNAL.*in check.*KeyError: '(long ){500}end'"):
            program(-1.0).block_until_ready()
        jax._src.dispatch.runtime_tokens.clear()
        assert program(1.0) == 1


@only_hlo
@each_kind
@pytest.mark.parametrize("is_signal", [False, True])
def test_an_interrupt_stays_one(call: Any, is_signal: bool) -> None:
    def interrupt(x: Any) -> Any:
        if is_signal:
            signal.raise_signal(signal.SIGINT)
        raise KeyboardInterrupt

    def step(_: Any, x: Any) -> Any:
        return call(interrupt, x, x)

    for program in [jax.jit(partial(step, 0)), jax.jit(partial(jax.lax.fori_loop, 0, 9, step))]:
        for _ in range(2):
            with pytest.raises(KeyboardInterrupt):
                program(1.0)
            assert jnp.add(1, 2) == 3
    jax.effects_barrier()


def test_partitions_call_back_side_by_side() -> None:
    all_inside = threading.Barrier(4, timeout=60)

    def double(x: Any) -> Any:
        all_inside.wait()
        return 2 * np.asarray(x)

    program = on_each_device(lambda x: jax.lax.psum(jax.pure_callback(double, x, x), "i") + x)
    assert program(jnp.arange(4)).tolist() == [12, 13, 14, 15]


@only_hlo
def test_a_partition_may_run_jax_and_may_fail_alone() -> None:
    def check(x: Any) -> Any:
        if jnp.all(x == 6):
            raise KeyError("six")
        return jnp.negative(x)

    program = on_each_device(lambda x: jax.lax.psum(jax.pure_callback(check, x, x), "i"))
    with pytest.raises(FAILURE, match="KeyError: 'six'"):
        program(jnp.arange(4, 8))
    assert program(jnp.arange(4)).tolist() == [-6] * 4


def test_threads_share_a_program() -> None:
    program = jax.jit(lambda x: jax.pure_callback(np.negative, x, x + 1))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda x: int(program(x)), range(200))) == list(range(-1, -201, -1))


def test_the_context_of_a_buffer_callback() -> None:
    def callback(context: Any, out: Any, x: Any) -> None:
        assert isinstance(context, buffer_callback.ExecutionContext)
        assert context.stage == buffer_callback.ExecutionStage.EXECUTE
        with pytest.raises(jax.errors.JaxRuntimeError):
            _ = context.stream
        assert np.from_dlpack(x).ctypes.data == np.asarray(out).ctypes.data
        np.asarray(out)[0] = 9

    x = jnp.arange(3)
    call = buffer_callback.buffer_callback(callback, x, input_output_aliases={0: 0})
    assert call(x).tolist() == [9, 1, 2]


@each_kind
def test_nothing_leaks(call: Any) -> None:
    class Check:
        def __call__(self, x: Any) -> Any:
            if np.asarray(x)[0] < 0:
                raise KeyError
            return x

    def run(program: Any, times: int) -> int:
        for _ in range(times):
            program(np.ones(1000, np.float32)).block_until_ready()
        for _ in range(times // 10):
            with pytest.raises(FAILURE):
                program(-np.ones(1000, np.float32)).block_until_ready()
            jax._src.dispatch.runtime_tokens.clear()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    check = Check()
    program = jax.jit(partial(lambda check, x: call(check, x, x), check))
    run(program, 20)
    tracemalloc.start()
    try:
        before = run(program, 20)
        # JAX's caches grow a little. One array lost in each failure would be twice this.
        assert run(program, 500) - before < 100_000
    finally:
        tracemalloc.stop()
    alive = weakref.ref(check)
    del check, program
    jax.clear_caches()
    jnp.add(1, 2)
    gc.collect()
    assert alive() is None


def test_equinox_shows_its_own_message() -> None:
    equinox = pytest.importorskip("equinox")
    program = equinox.filter_jit(lambda x: equinox.error_if(x, x < 0, "x is negative"))
    for _ in range(2):
        assert program(jnp.array(1.0)) == 1
        with pytest.raises(equinox.EquinoxRuntimeError, match="x is negative"):
            program(jnp.array(-1.0))


def test_diffrax_solves_and_reports_a_failure() -> None:
    diffrax = pytest.importorskip("diffrax")
    term = diffrax.ODETerm(lambda t, y, _: -y)
    solve = partial(diffrax.diffeqsolve, term, diffrax.Tsit5(), 0, 1, 0.1, 1.0)
    np.testing.assert_allclose(solve().ys, np.exp(-1), rtol=1e-5)
    with pytest.raises(RuntimeError, match="maximum number of solver steps") as caught:
        solve(max_steps=3)
    assert caught.type.__name__ == "EquinoxRuntimeError"
