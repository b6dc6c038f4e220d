"""The two parts of JAX's sharding API that call back into Python during compilation."""

import weakref
from collections.abc import Callable
from typing import Any

# JAX keeps each callback alive for as long as its program.
_inspectors: weakref.WeakValueDictionary[bytes, Callable[[Any], None]] = (
    weakref.WeakValueDictionary()
)


def install() -> None:
    """Makes `inspect_array_sharding` and `custom_partitioning` work without XLA's partitioner."""
    from jax._src import core, custom_partitioning
    from jax._src.interpreters import mlir
    from jaxlib import xla_client

    encode = xla_client.encode_inspect_sharding_callback

    def remember(callback: Callable[[Any], None]) -> bytes:
        key: bytes = encode(callback)
        _inspectors[key] = callback
        return key

    def whole(context: Any, *operands: Any, call: Any, **_: Any) -> Any:
        # As on one device: the function itself, which its partitioned form must agree with.
        return mlir.lower_fun(core.jaxpr_as_fun(call), multiple_results=True)(context, *operands)

    xla_client.encode_inspect_sharding_callback = remember
    mlir.register_lowering(custom_partitioning.custom_partitioning_p, whole, platform="cpu")


def report(key: bytes, sharding: bytes) -> None:
    """Gives a serialised `OpSharding` to a callback, unless that belonged to another process."""
    from jaxlib import xla_client

    if callback := _inspectors.get(key):
        proto = xla_client.OpSharding()
        proto.ParseFromString(sharding)
        callback(xla_client.HloSharding.from_proto(proto))
