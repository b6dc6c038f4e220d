"""Run cases inside JAX on the installed plugin, and compare with the cached results of XLA:CPU."""

import runpy
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from jax_programs import arrays
from jax_programs.cache import Program
from jax_programs.compare import first_difference
from jax_programs.runner import Failure


@cache
def _cases(module: Path) -> dict[str, Any]:
    import jax

    from jax_programs import exporter  # noqa: F401 - it configures JAX as it was for the exports.

    jax.config.update("jax_platforms", "hlo")
    if not (version := jax.devices()[0].client.platform_version).startswith("hlo"):
        raise RuntimeError(f"JAX is running on {version}")
    return runpy.run_path(str(module))["case"]


def run(program: Program, module: Path) -> Failure | None:
    """Call this only in a process where JAX has not started on XLA."""
    import jax

    from jax_programs.exporter import draw_inputs, flatten

    case = _cases(module)[program.name]
    try:
        with jax.enable_x64(case.x64):
            outputs = flatten(jax.jit(case.fn, **case.jit)(*draw_inputs(program.name, case)))
    except jax.errors.JaxRuntimeError as error:
        return Failure("refused", " ".join(str(error).split())[:240])
    with tempfile.TemporaryDirectory() as scratch:
        arrays.save(Path(scratch) / "out.npz", "out", outputs)
        got = arrays.load(Path(scratch) / "out.npz")
    want = arrays.load(program.folder / "expected.npz")
    difference = first_difference(got, want, program.dtypes, program.tolerance)
    return Failure("wrong", difference) if difference else None
