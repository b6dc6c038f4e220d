"""Compares the size of each struct of arguments with the one that jaxlib passes."""

import json

# Puts a recorder in front of every function of the plugin's table, and then uses JAX.
SCRIPT = """
    import ctypes, json, os, jax, numpy as np
    from jax.experimental import serialize_executable
    from hlo_pjrt import _native

    get_api = ctypes.CDLL(_native.__file__).GetPjrtApi
    get_api.restype = ctypes.c_void_p
    ours = _native.struct_sizes()
    table = (ctypes.c_void_p * len(ours)).from_address(get_api() + 40)
    Function = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.POINTER(ctypes.c_size_t))
    sizes, recorders = {}, []

    def recorder(name, size, function):
        def record(arguments):
            sizes[name] = size, arguments[0]
            return function(arguments)
        return Function(record)

    for index, (name, size) in enumerate(ours):
        recorders.append(recorder(name, size, Function(table[index])))
        table[index] = ctypes.cast(recorders[-1], ctypes.c_void_p)

    compiled = jax.jit(lambda x: x + 1).lower(np.ones(16, "float32")).compile()
    x = compiled(np.ones(16, "float32"))
    compiled.as_text(), compiled.cost_analysis(), compiled.memory_analysis()
    stored = serialize_executable.serialize(compiled)
    serialize_executable.deserialize_and_load(*stored, execution_devices=jax.devices()[:1])
    jax.numpy.from_dlpack(np.from_dlpack(x).copy()), x.astype("int4").tolist(), str(x.device)
    jax.device_put(x, jax.devices()[1]).delete(), x.unsafe_buffer_pointer()
    jax.pure_callback(np.sin, x, x), x.device.memory_stats(), x.on_device_size_in_bytes()
    print(json.dumps(sizes), flush=True)
    # jaxlib keeps some of the recorders, and would call them while Python shuts down.
    os._exit(0)
"""


def test_the_structs_have_the_sizes_that_jaxlib_gives_them(run_script):
    sizes = {name: pair for name, pair in json.loads(run_script(SCRIPT)).items() if pair[0]}
    assert len(sizes) >= 60 and "LoadedExecutable_Execute" in sizes
    longer = {name: theirs - ours for name, (ours, theirs) in sizes.items() if ours != theirs}
    # The newest jaxlib has added a flag, after the version of the interface that we declare.
    assert longer in [{}, {"Client_CreateViewOfDeviceBuffer": 1}]
