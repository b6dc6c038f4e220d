"""Handlers of `jax.ffi`, built from handlers.cc.

With `--noconftest` these judge XLA:CPU, which passes all but `only_hlo`.
"""

import ctypes
import gc
import subprocess
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax._src import core

TYPED = """add_in_place append_digit copy_memory fail logical_place need_user_data place
    show_attributes show_buffers square_later""".split()  # noqa: SIM905
INTEGER = jax.ShapeDtypeStruct((), np.int32)
TEXT = jax.ShapeDtypeStruct((200,), np.uint8)
# Which of them JAX raises depends on the route that the call takes.
FAILURE = (jax.errors.JaxRuntimeError, ValueError)

only_hlo = pytest.mark.skipif(
    not jax.devices()[0].client.platform_version.startswith("hlo"), reason="XLA:CPU differs"
)


@pytest.fixture(scope="module", autouse=True)
def library(tmp_path_factory: pytest.TempPathFactory) -> ctypes.CDLL:
    path = tmp_path_factory.mktemp("ffi") / "handlers.so"
    source = Path(__file__).with_name("handlers.cc")
    flags = ["-std=c++17", "-shared", "-fPIC", "-w", "-I", jax.ffi.include_dir()]
    subprocess.run(["c++", *flags, source, "-o", path], check=True)
    library = ctypes.CDLL(str(path))
    capsule: Any = jax.ffi.pycapsule
    for name in TYPED:
        if hasattr(library, name):
            jax.ffi.register_ffi_target(name, capsule(getattr(library, name)))
    for name in ["subtract", "measure"]:
        jax.ffi.register_ffi_target(name, capsule(getattr(library, name)), api_version=0)
    library.counter_id.restype = library.counter_info.restype = ctypes.c_void_p
    jax.ffi.register_ffi_type(
        "counter",
        {"type_id": capsule(library.counter_id()), "type_info": capsule(library.counter_info())},
    )
    stages = {"instantiate": capsule(library.new_counter), "execute": capsule(library.count)}
    jax.ffi.register_ffi_target("count", stages)
    return library


def text(array: jax.Array) -> str:
    return np.asarray(array).tobytes().rstrip(b"\0").decode().strip()


def copy_memory(x: Any, shape: tuple[int, ...], dtype: Any, size: int, **options: Any) -> Any:
    result = jax.ShapeDtypeStruct(shape, dtype)
    return jax.ffi.ffi_call("copy_memory", result, **options)(x, bytes=size)


def on_each_device(name: str, size: int) -> Any:
    call = jax.ffi.ffi_call(name, jax.ShapeDtypeStruct((1, size), np.int32), has_side_effect=True)
    mesh = jax.sharding.Mesh(np.array(jax.devices()[1:3]), "i")
    return jax.jit(
        jax.shard_map(call, mesh=mesh, in_specs=(), out_specs=jax.P("i"), check_vma=False)
    )


def test_attributes_of_every_kind() -> None:
    attributes = {
        "flag": True,
        "i8": np.int8(-3),
        "u16": np.uint16(65535),
        "i64": -(2**40),
        "u64": np.uint64(2**63 - 1),
        "f32": np.float32(0.5),
        "f64": 1e100,
        "text": "naïve",
        "empty": np.zeros(0, np.int32),
        "integers": np.array([4, -5], np.int64),
        "splat": np.full(3, 1.5, np.float32),
        "outer": {"inner": 9},
    }
    shown = text(jax.ffi.ffi_call("show_attributes", TEXT)(**attributes))
    assert shown == f"1 -3 65535 {-(2**40)} {2**63 - 1} 0.5 1e+100 naïve 0 4 -5 1.5 1.5 1.5 9"


def test_buffers_have_their_types_and_shapes() -> None:
    types = [bool, np.int8, np.uint32, np.float16, jnp.bfloat16, np.complex64, jnp.float8_e4m3fn]
    operands = [*(np.zeros((), dtype) for dtype in types), np.zeros((2, 0, 3), np.float32)]
    shown = text(jax.ffi.ffi_call("show_buffers", TEXT)(*operands))
    assert shown == "1 2 8 10 16 15 20 11x2x0x3"


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
@pytest.mark.parametrize("dtype", [np.int8, np.float32, np.complex64])
def test_layouts(order: tuple[int, ...], dtype: Any) -> None:
    x = np.arange(24).astype(dtype).reshape(2, 3, 4)
    memory = copy_memory(x, (24,), dtype, x.nbytes, input_layouts=[order])
    np.testing.assert_array_equal(memory, x.transpose(order).ravel())
    back = copy_memory(memory, x.shape, dtype, x.nbytes, output_layouts=order)
    np.testing.assert_array_equal(back, x)


@pytest.mark.parametrize(
    ("dtype", "values", "packed"),
    [
        (jnp.int4, [1, -2, 7, -8], [0xE1, 0x87]),
        (jnp.uint2, [1, 2, 3, 0, 2, 0, 0, 1], [0x39, 0x42]),
        (jnp.float4_e2m1fn, [0.5, -6], [0xF1]),
    ],
)
def test_narrow_elements_are_packed(dtype: Any, values: list[float], packed: list[int]) -> None:
    x = np.array(values, dtype)
    memory = copy_memory(x, (len(packed),), np.uint8, len(packed))
    assert memory.tolist() == packed
    assert copy_memory(memory, x.shape, dtype, len(packed)).astype(float).tolist() == values


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_an_aliased_result_starts_as_its_operand(order: tuple[int, int]) -> None:
    x = jnp.arange(6.0, dtype=np.float32).reshape(2, 3)
    add = jax.ffi.ffi_call(
        "add_in_place",
        (INTEGER, x),
        input_output_aliases={1: 1},
        input_layouts=[None, order],
        output_layouts=[None, order],
    )
    assert add(np.float32(10), x)[1].tolist() == [[10, 1, 2], [3, 4, 5]]
    assert x[0, 0] == 0


@pytest.mark.skipif(jax.__version_info__ < (0, 11), reason="its ffi_call fails on tokens")
@pytest.mark.parametrize("has_side_effect", [True, False])
def test_tokens_order_calls(library: ctypes.CDLL, has_side_effect: bool) -> None:
    append = jax.ffi.ffi_call("append_digit", core.abstract_token, has_side_effect=has_side_effect)

    @jax.jit
    def program(token: Any, x: jax.Array) -> Any:
        token = append(append(token, x * x), np.int32(7))
        return jax.lax.fori_loop(np.int32(1), np.int32(4), lambda i, it: append(it, i), token)

    digits = ctypes.c_int64.in_dll(library, "digits")
    digits.value = 0
    program(jax.lax.create_token(), np.int32(3)).block_until_ready()
    assert digits.value == 97123


def test_state_belongs_to_an_op_and_ends_with_it(library: ctypes.CDLL) -> None:
    count = jax.ffi.ffi_call("count", INTEGER, has_side_effect=True)
    program = jax.jit(lambda: (count(start=10), count(start=20)))
    assert np.array([program(), program()]).tolist() == [[10, 20], [11, 21]]
    live = ctypes.c_int64.in_dll(library, "live_counters")
    assert live.value == 2
    del program
    jax.clear_caches()
    gc.collect()
    assert live.value == 0
    with pytest.raises(FAILURE, match="a negative start"):
        count(start=-1)


def test_futures_and_the_thread_pool() -> None:
    x = np.arange(100, dtype=np.float32)
    square = jax.jit(jax.ffi.ffi_call("square_later", x))
    for _ in range(20):
        np.testing.assert_array_equal(square(x), x * x)
    with pytest.raises(FAILURE, match="OUT_OF_RANGE: a negative element"):
        square(x - 1).block_until_ready()


def test_a_handler_knows_its_device_and_its_call() -> None:
    with jax.default_device(jax.devices()[2]):
        assert jax.ffi.ffi_call("place", jax.ShapeDtypeStruct((2,), np.int32))()[0] == 2
    program = on_each_device("place", 2)
    first, second = np.asarray(program()), np.asarray(program())
    assert first[:, 0].tolist() == [1, 2]
    assert first[0, 1] == first[1, 1] != second[0, 1]


def test_a_handler_knows_its_partition(library: ctypes.CDLL) -> None:
    if not hasattr(library, "logical_place"):
        pytest.skip("this FFI is older than 0.6")
    assert on_each_device("logical_place", 5)().tolist() == [[0, 0, 1, 2, 0], [0, 1, 1, 2, 0]]


@pytest.mark.parametrize(
    ("name", "attributes", "message"),
    [
        ("fail", {"how": "x" * 5000}, "DATA_LOSS: x{5000}"),
        pytest.param("fail", {"how": "throw"}, "UNKNOWN: .*thrown on purpose", marks=only_hlo),
        pytest.param("fail", {"how": "throw_integer"}, "threw an exception", marks=only_hlo),
        ("fail", {"how": 1}, "INVALID_ARGUMENT.*Failed to decode"),
        ("fail", {"how": ("a", "b")}, "attribute.*how"),
        ("need_user_data", {}, "(?s)Failed to decode.*type id"),
        ("unregistered", {}, "unregistered"),
        ("subtract", {}, "subtract"),
    ],
    ids=range(8),
)
def test_errors(name: str, attributes: dict[str, Any], message: str) -> None:
    for _ in range(2):
        with pytest.raises(FAILURE, match=message):
            jax.ffi.ffi_call(name, INTEGER)(**attributes).block_until_ready()


def test_a_name_takes_only_one_handler(library: ctypes.CDLL) -> None:
    jax.ffi.register_ffi_target("fail", jax.ffi.pycapsule(library.fail))
    with pytest.raises(FAILURE, match="Duplicate"):
        jax.ffi.register_ffi_target("fail", jax.ffi.pycapsule(library.place))


@only_hlo
def test_the_untyped_abi() -> None:
    x = np.float32(5)
    assert jax.ffi.ffi_call("subtract", x, custom_call_api_version=1)(x, np.float32(3)) == 2
    message = "longer than a string holds inline"
    measure = jax.ffi.ffi_call(
        "measure", (INTEGER, INTEGER), custom_call_api_version=3, legacy_backend_config=message
    )
    assert np.array(measure(np.int32(4))).tolist() == [4, len(message)]
    with pytest.raises(FAILURE, match=message):
        jax.block_until_ready(measure(np.int32(-1)))


@only_hlo
def test_lapack_stays_built_in_but_for_forms_that_it_lacks() -> None:
    x = np.array([[[4, 1], [2, 3]], [[1, 5], [2, 1]]], np.float32)
    wanted = jax.lax.linalg.lu(x)[0]
    results = (x, jax.ShapeDtypeStruct((2, 2), np.int32), jax.ShapeDtypeStruct((2,), np.int32))

    def factor(x: Any, order: tuple[int, ...]) -> Any:
        options: Any = {"input_layouts": [order], "output_layouts": [order, None, None]}
        return jax.ffi.ffi_call("lapack_sgetrf_ffi", results, **options)(x)[0]

    np.testing.assert_array_equal(factor(x, (0, 2, 1)), wanted)
    # jaxlib's handler takes the same memory, whichever axis the layout calls the batch.
    np.testing.assert_allclose(factor(x.transpose(2, 1, 0), (2, 0, 1)).transpose(2, 1, 0), wanted)


@only_hlo
def test_another_host_registers_through_pjrt(library: ctypes.CDLL) -> None:
    from hlo_pjrt import _native

    def word(address: int, index: int) -> int:
        return ctypes.c_size_t.from_address(address + 8 * index).value

    def call(index: int, *fields: Any) -> tuple[bool, list[int]]:
        words = [ctypes.cast(field, ctypes.c_void_p).value or 0 for field in fields]
        arguments = (ctypes.c_size_t * (1 + len(words)))(8 * (1 + len(words)), *words)
        function = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)(word(extension, 3 + index))
        return function(arguments) is None, list(arguments)

    get_api = ctypes.CDLL(_native.__file__).GetPjrtApi
    get_api.restype = ctypes.c_size_t
    extension = word(get_api(), 1)
    while ctypes.c_int.from_address(extension + 8).value != 5:
        extension = word(extension, 2)

    assert call(2, b"by_pjrt", 7, library.copy_memory, b"Host", 4, 0)[0]
    assert jax.ffi.ffi_call("by_pjrt", INTEGER)(np.int32(6), bytes=4) == 6
    assert not call(2, b"by_pjrt", 7, library.fail, b"Host", 4, 0)[0]
    assert not call(2, b"for_a_gpu", 9, library.fail, b"CUDA", 4, 0)[0]
    assert not call(2, b"null", 4, 0, b"Host", 4, 0)[0]

    is_done, (*_, type_id, _) = call(0, 0, b"a_type", 6, 0, 0)
    assert is_done and type_id not in [0, word(library.counter_id(), 0)]
    assert not call(0, 0, b"a_type", 6, type_id + 1, 0)[0]
