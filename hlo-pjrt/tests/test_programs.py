"""Compiling and running: errors, threads, and what JAX can ask about a compiled program."""

from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental import serialize_executable


def layer(x, w):
    return jnp.tanh(x @ w)


ARGUMENTS = np.ones((8, 16), "float32"), np.full((16, 4), 0.125, "float32")


def test_the_devices_say_what_they_are():
    assert [repr(it) for it in jax.devices()] == [f"CpuDevice(id={id})" for id in range(8)]
    assert jax.devices()[0].client.platform_version.startswith("hlo ")
    assert jax.default_backend() == "cpu"


def test_a_program_runs_on_the_device_of_its_arguments():
    device = jax.devices()[5]
    assert jnp.sin(jax.device_put(1.0, device)).devices() == {device}


def test_a_refusal_and_a_lack_of_memory_are_exceptions():
    with pytest.raises(jax.errors.JaxRuntimeError, match="no_such_target"):
        jax.ffi.ffi_call("no_such_target", jax.ShapeDtypeStruct((), "float32"))(1.0)
    with pytest.raises(jax.errors.JaxRuntimeError, match="RESOURCE_EXHAUSTED"):
        jnp.ones((1 << 20, 1 << 19))
    assert jnp.ones(3).sum() == 3


def test_threads_compile_and_call_at_once():
    shared = jax.jit(lambda x: (x @ x).sum())

    def work(size):
        own = jax.jit(lambda x: jax.lax.fori_loop(0, size, lambda _, x: x + 1, x))
        return [(float(shared(jnp.full((128, 128), 1.0))), int(own(trip))) for trip in range(50)]

    with ThreadPoolExecutor(6) as pool:
        for size, results in enumerate(pool.map(work, range(12))):
            assert results == [(128**3, size + trip) for trip in range(50)]


def test_text_cost_and_memory():
    compiled = jax.jit(layer).lower(*ARGUMENTS).compile()
    assert "tanh" in compiled.as_text()
    cost, memory = compiled.cost_analysis(), compiled.memory_analysis()
    assert cost["flops"] == 2 * 8 * 16 * 4 + 8 * 4
    assert jax.jit(layer).lower(*ARGUMENTS).cost_analysis() == cost
    assert cost["bytes accessed"] >= 4 * (8 * 16 + 16 * 4 + 8 * 4)
    assert (memory.argument_size_in_bytes, memory.output_size_in_bytes) == (768, 128)


def test_a_serialized_executable_runs():
    stored = serialize_executable.serialize(jax.jit(layer).lower(*ARGUMENTS).compile())
    loaded = serialize_executable.deserialize_and_load(*stored, execution_devices=jax.devices()[:1])
    np.testing.assert_allclose(loaded(*ARGUMENTS), np.full((8, 4), np.tanh(2)), rtol=1e-6)


def test_options_of_xla_are_ignored_and_others_refused():
    assert jax.jit(jnp.abs, compiler_options={"xla_cpu_enable_fast_math": False})(-1) == 1
    with pytest.raises(jax.errors.JaxRuntimeError, match="No such compile option: 'fast'"):
        jax.jit(jnp.abs, compiler_options={"fast": True})(-1)
