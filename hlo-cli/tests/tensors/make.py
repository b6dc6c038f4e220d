"""Writes the files in this folder with NumPy, safetensors and JAX themselves."""

import zipfile
from pathlib import Path
from typing import Any

import jax
import ml_dtypes
import numpy as np
from numpy.lib.format import write_array
from safetensors.numpy import save_file  # type: ignore[import-not-found, unused-ignore]

HERE = Path(__file__).parent


def save(name: str, array: Any, version: int = 1) -> None:
    with (HERE / f"{name}.npy").open("wb") as file:
        write_array(file, array, (version, 0))


cube = np.arange(12, dtype=np.int32).reshape(2, 3, 2)
for version in (1, 2, 3):
    save(f"cube_v{version}", cube, version)
save("cube_fortran", np.asfortranarray(cube))
save("cube_big_endian", cube.astype(">i4"))
save("complex_big_endian", np.array([1 + 2j, -3 + 0.5j], ">c8"))
save("bf16", np.array([1.5, -2], ml_dtypes.bfloat16))
save("f8e5m2", np.array([1.5, -2], ml_dtypes.float8_e5m2))
save("i4", np.array([7, -2], ml_dtypes.int4))
save("strings", np.array(["a", "b"]))

x, w = np.array([10, 20], np.int32), np.array([1, 2], np.int32)
np.savez(HERE / "unnamed.npz", x, w)
np.savez(HERE / "numbered.npz", arg1=w, arg0=x)
named: dict[str, Any] = {"params['dense']['w']": w, "x": x}
np.savez_compressed(HERE / "named_deflated.npz", **named)
zipfile.ZIP64_LIMIT = 0  # type: ignore[misc, unused-ignore]
np.savez(HERE / "zip64.npz", x, w)
save_file({"dense.w": w, "unused": np.ones(3)}, HERE / "checkpoint.safetensors")

# Without Python's stack in it, the export is the same on every machine.
jax.config.update("jax_traceback_in_locations_limit", 0)
double = jax.export.export(jax.jit(lambda x: 2 * x), platforms=["cpu"])(1.0)
(HERE / "double.export").write_bytes(double.serialize())
