"""Decide whether the arrays `hlo run` wrote match the expected ones."""

from dataclasses import dataclass

import numpy as np

from jax_programs.arrays import dtype_named, stored_dtype

# Relative error allowed at `tol=1`. Types not listed (integers, bool, f8) must match exactly.
BASE_ERROR = {
    "float64": 1e-12,
    "complex128": 1e-12,
    "float32": 1e-5,
    "complex64": 1e-5,
    "float16": 2e-3,
    "bfloat16": 1.6e-2,
}


@dataclass(frozen=True)
class Tolerance:
    """An element may be off by `BASE_ERROR * tol * (|expected| + floor)`.

    `floor` defaults to the mean magnitude of the finite expected values of that output.
    `tol=0` demands equal values and equal signs of zero.
    """

    tol: float = 1.0
    floor: float | None = None


def first_difference(
    got: dict[str, np.ndarray], want: dict[str, np.ndarray], dtypes: list[str], tolerance: Tolerance
) -> str | None:
    """Describe the first output that differs, or return None if all match."""
    if got.keys() != want.keys():
        return f"outputs are {sorted(got)}, expected {sorted(want)}"
    for index, dtype in enumerate(dtypes):
        key = f"out{index}"
        if problem := _difference(got[key], want[key], dtype_named(dtype), tolerance):
            return f"{key}: {problem}"
    return None


def _difference(
    got: np.ndarray, want: np.ndarray, dtype: np.dtype, tolerance: Tolerance
) -> str | None:
    if got.dtype != stored_dtype(dtype):
        return f"dtype is {got.dtype}, expected {stored_dtype(dtype)}"
    if got.shape != want.shape:
        return f"shape is {got.shape}, expected {want.shape}"
    got, want = got.view(dtype), want.view(dtype)
    wrong = got != want if dtype.kind in "biu" else _wrong_floats(got, want, tolerance)
    if not wrong.any():
        return None
    first = tuple(np.argwhere(wrong)[0].tolist())
    return f"{wrong.sum()} of {wrong.size} differ; at {list(first)} got {got[first]!s}, expected {want[first]!s}"


def _wrong_floats(got: np.ndarray, want: np.ndarray, tolerance: Tolerance) -> np.ndarray:
    relative = BASE_ERROR.get(want.dtype.name, 0.0) * tolerance.tol
    wide = np.complex128 if want.dtype.kind == "c" else np.float64
    with np.errstate(all="ignore"):
        got, want = got.astype(wide), want.astype(wide)
        both_nan = np.isnan(got) & np.isnan(want)
        same = got == want
        if relative == 0:
            same &= (np.signbit(got.real) == np.signbit(want.real)) & (
                np.signbit(got.imag) == np.signbit(want.imag)
            )
            return ~(same | both_nan)
        finite = np.isfinite(want)
        floor = tolerance.floor
        if floor is None:
            floor = float(np.abs(want[finite]).mean()) if finite.any() else 0.0
        close = finite & (np.abs(got - want) <= relative * (np.abs(want) + floor))
        return ~(same | both_nan | close)
