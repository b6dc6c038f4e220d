"""Runs the programs that JAX keeps to test its compatibility with old exports.

Each case for the CPU in this JAX's `export_back_compat_test_data` is run from its serialized form,
on both engines, and compared with the results that were recorded with it.
"""

import argparse
import importlib
import pkgutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax._src.internal_test_util import export_back_compat_test_data as package

Array = np.ndarray[Any, Any]
# Errors are measured against a result's largest element, in units of its type's epsilon.
TOLERANCE = 200


def adjoint(a: Array) -> Array:
    return np.conj(np.swapaxes(a, -1, -2))


def eig(w: Array, left: Array, right: Array) -> list[Array]:
    lengths = np.linalg.norm([left, right], axis=-2)
    a, a_adjoint = (right * w) @ np.linalg.inv(right), (left * np.conj(w)) @ np.linalg.inv(left)
    return [np.sort(w.real), np.sort(abs(w)), a, a_adjoint, lengths]


def eigh(v: Array, w: Array) -> list[Array]:
    return [w, (v * w) @ adjoint(v), adjoint(v) @ v]


def qr(q: Array, r: Array) -> list[Array]:
    return [abs(r), q @ r, adjoint(q) @ q]


def schur(t: Array, z: Array) -> list[Array]:
    return [np.sort(np.diag(t).real), z @ np.triu(t, -1) @ adjoint(z), adjoint(z) @ z]


def svd(u: Array, s: Array, vh: Array) -> list[Array]:
    return [s, (u * s[..., None, :]) @ vh, adjoint(u) @ u, vh @ adjoint(vh)]


# These factorisations are not unique, so what is compared is what all right answers share.
INVARIANTS: dict[str, Callable[..., list[Array]]] = {
    "cpu_eig_lapack_geev": eig,
    "cpu_eigh_lapack_syev": eigh,
    "cpu_qr_lapack_geqrf": qr,
    "cpu_schur_lapack_gees": schur,
    "cpu_svd_lapack_gesdd": svd,
}


def records(name: str, value: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """The cases in a variable of a data module, which may be nested in dictionaries."""
    if isinstance(value, dict) and "mlir_module_serialized" in value:
        yield name, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from records(f"{name}.{key}", inner)


def cases() -> Iterator[tuple[str, dict[str, Any]]]:
    for found in pkgutil.iter_modules(package.__path__):
        variables = vars(importlib.import_module(f"{package.__name__}.{found.name}"))
        public = {key: value for key, value in variables.items() if not key.startswith("_")}
        yield from (case for case in records(found.name, public) if case[1]["platform"] == "cpu")


def fault(hlo: Path, engine: str, name: str, case: dict[str, Any], folder: Path) -> str | None:
    """What is wrong with the results of one case."""
    program, inputs, results = folder / "case.mlirbc", folder / "in.npz", folder / "out.npz"
    program.write_bytes(case["mlir_module_serialized"])
    np.savez(inputs, *case["inputs"])
    command: list[str | Path] = [hlo, "run", program, "--engine", engine, "-o", results]
    command += ["-i", inputs] if case["inputs"] else []
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        return done.stderr.strip()
    with np.load(results) as saved:
        got, expected = list(saved.values()), [np.asarray(it) for it in case["expected_outputs"]]
    if [(it.shape, it.dtype) for it in got] != [(it.shape, it.dtype) for it in expected]:
        return "the results have other types"
    if invariants := INVARIANTS.get(name.partition(".")[0]):
        got, expected = invariants(*got), invariants(*expected)
    for index, (ours, theirs) in enumerate(zip(got, expected, strict=True)):
        slack = 0.0
        if theirs.dtype.kind in "fc":
            largest = np.max(abs(theirs), initial=0, where=np.isfinite(theirs))
            slack = TOLERANCE * float(np.finfo(theirs.dtype).eps * largest)
        if not np.allclose(ours, theirs, rtol=0, atol=slack, equal_nan=True):
            return f"value {index} is\n{ours}\nbut should be\n{theirs}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hlo", type=Path, required=True, help="the command to test")
    hlo = parser.parse_args().hlo
    outcomes = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, case in cases():
            faults = {
                it: fault(hlo, it, name, case, Path(scratch)) for it in ("compiled", "reference")
            }
            for engine in filter(faults.get, faults):
                print(f"{name}, {engine}: {faults[engine]}")
            outcomes.append(not any(faults.values()))
    print(f"{sum(outcomes)} of {len(outcomes)} cases of JAX {jax.__version__} pass on both engines")
    sys.exit(not outcomes or not all(outcomes))


if __name__ == "__main__":
    main()
