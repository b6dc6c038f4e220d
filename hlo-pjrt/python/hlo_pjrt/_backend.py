"""Puts the plugin in the place of JAX's `cpu` backend.

JAX has its lowerings of linear algebra, callbacks, donation and DLPack only for platforms that it
knows by name, so a platform of our own would lack them. The functions used here are private to JAX.
"""

import os
import re
import threading
import warnings
from typing import Any

NAME = "hlo"
OLDEST_JAX = "0.10.2"
NEWEST_JAX = "0.12.2"


def initialize() -> None:
    """JAX calls this as it starts. It does nothing unless `JAX_PLATFORMS` names `hlo`."""
    import jax
    from jax._src import xla_bridge

    # The variable counts even if the program has since asked for `cpu`, as many do.
    settings = jax.config.values["jax_platforms"], os.environ.get("JAX_PLATFORMS")
    if not any(NAME in (platforms or "").split(",") for platforms in settings):
        return
    # JAX only logs what is raised here, so all that can fail is left to the factory.
    xla_bridge.register_backend_factory("cpu", _make_client, priority=0, fail_quietly=False)
    xla_bridge._alias_to_platforms[NAME] = ["cpu"]


def _make_client() -> Any:
    import jax

    if _numbers(jax.__version__) < _numbers(OLDEST_JAX):
        raise RuntimeError(f"hlo needs JAX {OLDEST_JAX} or later, but this is {jax.__version__}")
    if _numbers(jax.__version__) > _numbers(NEWEST_JAX):
        warnings.warn(
            f"hlo has been tested with JAX {OLDEST_JAX} to {NEWEST_JAX}, but this is "
            f"{jax.__version__}. If anything fails, update hlo-pjrt or install jax=={NEWEST_JAX}.",
            stacklevel=1,
        )

    from jax._src import distributed
    from jaxlib import xla_client

    from . import _calls, _jaxlib, _native, _shardings

    if (distributed.global_state.num_processes or 1) > 1:
        raise RuntimeError("hlo runs in one process, and cannot be used with jax.distributed")
    if not xla_client.pjrt_plugin_loaded(NAME):
        # XLA cannot open a plugin by its path on Windows.
        xla_client.load_pjrt_plugin_with_c_api(NAME, _native.pjrt_api())
        xla_client.initialize_pjrt_plugin(NAME)
        _native.allow_interrupts(threading.main_thread().ident or 0)
        _calls.install()
        _shardings.install()
        _jaxlib.install()
    return xla_client.make_c_api_client(NAME, _options())


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def _options() -> dict[str, Any]:
    import jax

    options = {}
    flags = os.environ.get("XLA_FLAGS", "")
    if (devices := jax.config.values["jax_num_cpu_devices"]) >= 0:
        options["cpu_device_count"] = devices
    elif counts := re.findall(r"--xla_force_host_platform_device_count[= ](\d+)", flags):
        options["cpu_device_count"] = int(counts[-1])
    if threads := os.environ.get("HLO_THREADS"):
        if not threads.isdecimal() or int(threads) < 1:
            raise ValueError(f"HLO_THREADS must be a positive integer, not {threads!r}")
        options["threads"] = int(threads)
    return options
