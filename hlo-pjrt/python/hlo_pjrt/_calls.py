"""Python callbacks and the handlers of `jax.ffi`. The plugin calls the helpers at the end."""

import re
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

import jax
import ml_dtypes  # noqa: F401 (teaches NumPy the names of its types)
import numpy as np
from jax._src.lib import ffi
from jaxlib import _jax, xla_client

from . import _native


def install() -> None:
    """Takes the targets and types that have been registered for the CPU, and all later ones."""
    _native.serve_callbacks()
    if buffers := xla_client.custom_call_targets("cpu").get("xla_buffer_python_cpu_callback"):
        _native.register_handler("hlo.buffer_callback", buffers["execute"], None)
    # A handler with state refuses to be registered before its type.
    xla_client.register_custom_type_handler("cpu", _register_type)
    xla_client.register_custom_call_handler("cpu", _register_target)


# Both tell XLA first. It checks the arguments, and a client of its own may yet be made.
def _register_type(name: str, registration: Any) -> None:
    _jax.register_custom_type(name, registration)
    _native.register_type(name, registration["type_id"], registration.get("type_info"))


def _register_target(
    name: str | bytes, target: Any, platform: str, api_version: int = 0, traits: Any = 0
) -> None:
    _jax.register_custom_call_target(name, target, platform, api_version, traits)
    name = name.decode() if isinstance(name, bytes) else name
    if api_version == 0:
        _native.register_untyped(name, target)
    elif isinstance(target, dict):
        _native.register_handler(name, target["execute"], target.get("instantiate"))
    else:
        _native.register_handler(name, target, None)


def dtype(element: str) -> np.dtype[Any]:
    """The type that MLIR calls `element`."""
    special = {"i1": "bool", "complex<f32>": "complex64", "complex<f64>": "complex128"}
    if parts := re.fullmatch(r"(i|ui|f|bf)(\d+)(\w*)", special.get(element, element)):
        kind = {"i": "int", "ui": "uint", "f": "float", "bf": "bfloat"}[parts[1]]
        return np.dtype(f"{kind}{parts[2]}_{parts[3].lower()}".rstrip("_"))
    return np.dtype(special.get(element, element))


def describe(exception: BaseException) -> str:
    text = "".join(traceback.format_exception(exception)).rstrip("\n")
    return text.encode(errors="backslashreplace").decode()


class _ExecutionContext:
    """Stands in for jaxlib's, whose `stream` would take the plugin's error for one of XLA's."""

    stage = ffi.ExecutionStage.EXECUTE

    @property
    def stream(self) -> NoReturn:
        raise jax.errors.JaxRuntimeError("UNIMPLEMENTED: XLA FFI GPU context is not available")

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return ffi.ExecutionContext


_CONTEXT = _ExecutionContext()


class BufferCall:
    """One call of a `buffer_callback`, which keeps its exception for the plugin to report."""

    __slots__ = ("callback", "exception")

    def __init__(self, callback: Callable[..., object]) -> None:
        self.callback = callback
        self.exception: BaseException | None = None

    def __call__(self, _: object, *buffers: object) -> None:
        try:
            self.callback(_CONTEXT, *buffers)
        except BaseException as exception:  # noqa: BLE001
            self.exception = exception
