"""Export one case module: program text, inputs, and the results of XLA:CPU."""

import json
import runpy
import zlib
from pathlib import Path
from typing import Any

import jax
import numpy as np

from jax_programs import arrays
from jax_programs.case import Case

jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_num_cpu_devices", 4)
# Or `lower` turns large constants into arguments that no case supplies.
jax.config.update("jax_embedded_constants_max_bytes", 2**30)

# Round bf16 and f16 after every op, as the program text says.
COMPILER_OPTIONS: dict[str, str | bool] = {"xla_allow_excess_precision": False}


def export_group(module: Path, folder: Path) -> None:
    """Write one subfolder per case, and `cases.json` describing them all."""
    manifest = {}
    for name, case in runpy.run_path(str(module))["case"].items():
        (folder / name).mkdir()
        try:
            with jax.enable_x64(case.x64):
                dtypes = _export_case(case, draw_inputs(name, case), folder / name)
        except Exception as error:
            error.add_note(f"while exporting {name} from {module.name}")
            raise
        manifest[name] = {
            "dtypes": dtypes,
            "tol": case.tol,
            "floor": case.floor,
            "must_refuse": case.must_refuse,
        }
    (folder / "cases.json").write_text(json.dumps(manifest, indent=1))


def draw_inputs(name: str, case: Case) -> tuple[Any, ...]:
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    return jax.tree.map(lambda recipe: recipe(rng), case.inputs)


def _export_case(case: Case, args: tuple[Any, ...], folder: Path) -> list[str]:
    """Write the files of one case and return the dtype names of its outputs."""
    jitted = jax.jit(case.fn, keep_unused=True, **case.jit)
    saved = case.form(jitted, args)
    (folder / "program.mlir").write_text(saved.text)
    if inputs := [*saved.leading_args, *flatten(args)]:
        arrays.save(folder / "inputs.npz", "arg", inputs)
    if case.must_refuse:
        return []
    outputs = flatten(jitted.lower(*args).compile(COMPILER_OPTIONS)(*args))
    arrays.save(folder / "expected.npz", "out", outputs)
    return [output.dtype.name for output in outputs]


def flatten(tree: Any) -> list[np.ndarray]:
    """The leaves as `@main` sees them: a typed PRNG key is its uint32 data."""
    return [
        np.asarray(
            jax.random.key_data(leaf)
            if jax.numpy.issubdtype(leaf.dtype, jax.dtypes.prng_key)
            else leaf
        )
        for leaf in jax.tree.leaves(tree)
    ]
