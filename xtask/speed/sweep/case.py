"""What a case is, and the seeded inputs that cases take."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]
Function = Callable[..., Any]
Input = Callable[[np.random.Generator], Array]

TYPES: dict[str, Any] = {
    "bool": np.bool_,
    "i8": np.int8,
    "u8": np.uint8,
    "i16": np.int16,
    "i32": np.int32,
    "u32": np.uint32,
    "i64": np.int64,
    "bf16": jnp.bfloat16,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
    "c64": np.complex64,
    "c128": np.complex128,
}
M = 1 << 20


@dataclass(frozen=True)
class Case:
    name: str
    function: Function
    inputs: Sequence[Input]
    # Removes what may rightly differ between the engines, such as the signs of eigenvectors.
    canonical: Callable[[Array], Array] = np.asarray
    # The share of the elements that may differ, where rounding decides a branch.
    outliers: float = 0.0


def normal(dtype: str, *shape: int) -> Input:
    """Standard normal floats, fair booleans, or integers from 0 to 99."""

    def make(rng: np.random.Generator) -> Array:
        if dtype[0] in "iu":
            return rng.integers(0, 100, shape, TYPES[dtype])
        values = rng.standard_normal(shape, np.float32)
        if dtype[0] == "c":
            return (values + 1j * rng.standard_normal(shape, np.float32)).astype(TYPES[dtype])
        return values > 0 if dtype == "bool" else values.astype(TYPES[dtype])

    return make


def uniform(dtype: str, low: float, high: float, *shape: int) -> Input:
    return lambda rng: rng.uniform(low, high, shape).astype(TYPES[dtype])


def indices(bound: int, *shape: int) -> Input:
    return uniform("i32", 0, bound, *shape)


def keys(dtype: str, *shape: int) -> Input:
    """Numbers that use most of their type's bits."""
    if dtype[0] not in "iu":
        return normal(dtype, *shape)
    return lambda rng: rng.integers(0, np.iinfo(TYPES[dtype]).max, shape, TYPES[dtype])


def ascending(source: Input) -> Input:
    return lambda rng: np.sort(source(rng))


def definite(dtype: str, *shape: int) -> Input:
    """Well-conditioned positive definite matrices."""

    def make(rng: np.random.Generator) -> Array:
        a, n = normal(dtype, *shape)(rng), shape[-1]
        return (a @ a.conj().swapaxes(-1, -2) / n + np.eye(n)).astype(TYPES[dtype])

    return make


def label(shape: Shape) -> str:
    return "x".join(map(str, shape))


def on(name: str, function: Function, dtype: str, *shapes: Shape) -> Case:
    """A function of normal arrays of one type."""
    title = f"{name} {dtype} {','.join(map(label, shapes))}"
    return Case(title, function, [normal(dtype, *shape) for shape in shapes])
