"""Decides whether a case's output agrees with XLA's."""

import numpy as np

from sweep.case import Array, Case

# The error allowed, relative to an element's size plus the mean size. Integers must be equal.
TOLERANCES = {"bfloat16": 6e-2, "float16": 1e-2, "float32": 2e-3, "complex64": 2e-3}
DOUBLE_TOLERANCE = 1e-8


def difference(case: Case, got: Array, want: Array) -> str | None:
    """Describes how `got` is wrong, if it is."""
    if got.shape != want.shape:
        return f"shape {got.shape}, not {want.shape}"
    got = got.view(want.dtype)  # bf16 is saved as raw bytes
    if got.tobytes() == want.tobytes():
        return None
    tolerance = TOLERANCES.get(want.dtype.name, DOUBLE_TOLERANCE)
    if want.dtype.kind in "biu":
        wrong = got != want
    else:
        wide = np.complex128 if want.dtype.kind == "c" else np.float64
        got, want = (case.canonical(array.astype(wide)) for array in (got, want))
        scale = np.abs(want[np.isfinite(want)]).mean()
        wrong = ~np.isclose(got, want, tolerance, tolerance * scale, equal_nan=True)
    if wrong.mean() <= case.outliers:
        return None
    first = wrong.argmax()
    return f"{wrong.sum()} of {wrong.size} differ: {got.flat[first]}, not {want.flat[first]}"
