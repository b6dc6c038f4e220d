"""Moving data in and out: NumPy, DLPack, layouts and donation."""

import gc
import weakref

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental.layout import Format, Layout


def aligned(values, offset=0):
    """A copy that starts `offset` bytes after a cache line."""
    memory = np.zeros(values.nbytes + 128, np.uint8)
    start = -memory.ctypes.data % 64 + offset
    copy = memory[start : start + values.nbytes].view(values.dtype).reshape(values.shape)
    copy[...] = values
    return copy


@pytest.mark.parametrize(
    "dtype",
    ["bool", "int2", "int4", "uint4", "int8", "uint16", "int32", "float4_e2m1fn", "float8_e4m3fn"]
    + ["bfloat16", "float16", "float32", "complex64"],
)
def test_every_type_and_any_strides_come_back_and_compute(dtype):
    whole = (np.arange(4 * 50 * 70).reshape(4, 50, 70) % 4 - 2).astype(jnp.dtype(dtype))
    repeated = np.broadcast_to(whole[0, 0], (3, 70))
    for x in [
        aligned(whole),
        whole.T,
        whole[::-1, 3::2, ::-3],
        repeated,
        whole[:0],
        whole[1, 1, 1],
    ]:
        there = jax.device_put(x)
        assert np.asarray(there).tobytes() == x.tobytes()
        np.testing.assert_array_equal(there.astype("complex64"), x.astype("complex64"))


def test_a_boolean_is_any_byte_but_zero():
    odd = aligned(np.array([0, 1, 2, 255], np.uint8)).view(bool)
    assert jnp.logical_not(odd).tolist() == [True, False, False, False]


def test_numpy_memory_is_shared_while_it_is_needed_and_never_written():
    x = aligned(np.arange(1000, dtype="float32"))
    there, memory = jax.device_put(x), weakref.ref(x.base)
    assert there.unsafe_buffer_pointer() == x.ctypes.data
    doubled = jax.jit(lambda x: 2 * x, donate_argnums=0)(there)
    assert (x[7], doubled[7]) == (7, 14)
    del x, there
    jax.device_put(0.0)
    gc.collect()
    assert memory() is None


def test_results_are_seen_by_numpy_without_a_copy_even_after_deletion():
    x = jnp.arange(100_000.0) + 1
    view = np.asarray(x)
    assert view.ctypes.data == x.unsafe_buffer_pointer()
    x.delete()
    assert [(jnp.zeros(100_000) - 1).sum() for _ in range(3)] == [-100_000] * 3
    np.testing.assert_array_equal(view, np.arange(100_000.0) + 1)


@pytest.mark.parametrize("copy", [None, True])
@pytest.mark.parametrize("offset", [0, 4])
@pytest.mark.parametrize("transposed", [False, True])
def test_dlpack_both_ways(copy, offset, transposed):
    x = aligned(np.arange(24, dtype="float32").reshape(4, 6), offset)
    x = x.T if transposed else x
    there = jnp.from_dlpack(x, copy=copy)
    np.testing.assert_array_equal(there + 1, x + 1)
    np.testing.assert_array_equal(np.from_dlpack(there), x)
    is_shared = there.unsafe_buffer_pointer() == x.ctypes.data
    assert is_shared == (not copy and not offset and not transposed)


def test_a_donated_buffer_is_reused_and_deleted():
    step = jax.jit(lambda x: x + 1, donate_argnums=0)
    x = jnp.zeros(1000) + 1
    address = x.unsafe_buffer_pointer()
    y = step(x)
    assert x.is_deleted() and y.unsafe_buffer_pointer() == address and y[0] == 2


def test_a_donated_buffer_that_numpy_sees_is_spared():
    x = jnp.zeros(1000) + 1
    view = np.asarray(x)
    y = jax.jit(lambda x: x + 1, donate_argnums=0)(x)
    assert (view[0], y[0]) == (1, 2)


def test_a_column_major_result_is_column_major_to_other_libraries():
    x = np.arange(6, dtype="float32").reshape(2, 3)
    wanted = Format(Layout(major_to_minor=(1, 0)), jax.device_put(x).sharding)
    y = jax.jit(lambda x: x + 1, out_shardings=wanted)(x)
    assert y.format.layout.major_to_minor == (1, 0)
    assert np.from_dlpack(y).flags.f_contiguous
    for seen in [np.from_dlpack(y), np.asarray(y), y * 1]:
        np.testing.assert_array_equal(seen, x + 1)


@pytest.mark.skipif(jax.__version_info__ >= (0, 11), reason="newer JAX deletes it on XLA too")
@pytest.mark.filterwarnings("ignore:Some donated buffers")
def test_a_donor_that_no_result_can_take_is_spared():
    mesh = jax.sharding.Mesh(jax.devices()[:2], "x")
    x = jax.device_put(np.ones((8, 2), "float32"), jax.NamedSharding(mesh, jax.P("x")))
    assert jax.jit(lambda x: x @ x.T, donate_argnums=0)(x).sum() == 128
    assert not x.is_deleted()


def test_a_donated_buffer_that_is_passed_twice_is_refused_and_kept():
    x = jnp.zeros(10) + 1
    with pytest.raises(jax.errors.JaxRuntimeError, match="passed twice"):
        jax.jit(lambda x, y: x + y, donate_argnums=0)(x, x)
    assert x[0] == 1
