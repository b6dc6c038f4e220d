"""Mends what jaxlib does for XLA:CPU but not for a plugin, or gets wrong for both."""

import os
from typing import Any, NoReturn

import jax
from jax._src.interpreters import pxla
from jaxlib import _jax

# Before this version, jaxlib compiles on threads of its own.
COMPILES_ON_THE_CALLING_THREAD = (0, 11)


def install() -> None:
    _show_own_version(_jax.Client)
    _copy_dlpack_on_request(_jax)
    _estimate_costs_by_compiling(pxla.MeshComputation)
    if jax.__version_info__ < COMPILES_ON_THE_CALLING_THREAD and hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: _refuse_to_compile(_jax.Client))


def _show_own_version(client: Any) -> None:
    """jaxlib puts a line of its own before the version of every plugin."""
    inner = client.platform_version.__get__
    client.platform_version = property(lambda self: inner(self).replace("PJRT C API\nhlo", "hlo"))


def _copy_dlpack_on_request(module: Any) -> None:
    """jaxlib asks for the copy in a way that it cannot pass on to a plugin."""
    view = module.dlpack_managed_tensor_to_buffer

    def to_buffer(capsule: Any, device: Any, stream: Any, copy: bool | None, *rest: Any) -> Any:
        if not copy or device.platform != "cpu":
            return view(capsule, device, stream, copy, *rest)
        with jax.enable_x64():
            return jax.device_put(view(capsule, device, stream, None, *rest), may_alias=False)

    module.dlpack_managed_tensor_to_buffer = to_buffer


def _estimate_costs_by_compiling(lowering: Any) -> None:
    """jaxlib cannot ask a plugin for the cost of a program that is only lowered."""
    estimate = lowering.cost_analysis

    def cost_analysis(self: Any) -> Any:
        is_ours = self.compile_args["backend"].platform == "cpu"
        return self.compile().cost_analysis() if is_ours else estimate(self)

    lowering.cost_analysis = cost_analysis


def _refuse_to_compile(client: Any) -> None:
    """A forked child has none of jaxlib's threads, and would wait for them for ever."""

    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise RuntimeError(
            f"JAX {jax.__version__} cannot compile in a process that was forked after it started: "
            "use JAX 0.11 or later, or the start method 'spawn'"
        )

    client.compile_and_load = client.deserialize_executable = refuse
