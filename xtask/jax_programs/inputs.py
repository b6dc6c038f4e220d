"""Recipes for seeded inputs. A recipe turns a random generator into an array."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

Recipe = Callable[[np.random.Generator], np.ndarray]


def fixed(values: Any, dtype: DTypeLike = "float32") -> Recipe:
    return lambda _: np.array(values, dtype)


def index(values: Any) -> Recipe:
    return fixed(values, "int32")


def normal(*shape: int, dtype: DTypeLike = "float32", scale: float = 1.0) -> Recipe:
    def draw(rng: np.random.Generator) -> np.ndarray:
        real, imag = scale * rng.standard_normal((2, *shape))
        return np.asarray(real + 1j * imag if np.dtype(dtype).kind == "c" else real).astype(dtype)

    return draw


def uniform(low: float, high: float, *shape: int, dtype: DTypeLike = "float32") -> Recipe:
    return lambda rng: rng.uniform(low, high, shape).astype(dtype)


def ints(low: int, high: int, *shape: int, dtype: DTypeLike = "int32") -> Recipe:
    """Whole numbers in [low, high). With a float dtype they make ties and exact sums."""
    return lambda rng: rng.integers(low, high, shape).astype(dtype)


def bits(*shape: int, dtype: DTypeLike = "uint32") -> Recipe:
    """Integers over the whole range of the type."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return lambda rng: np.frombuffer(rng.bytes(size), dtype).reshape(shape)


def bools(*shape: int) -> Recipe:
    return lambda rng: rng.random(shape) < 0.5


def distinct(limit: int, count: int) -> Recipe:
    """`count` different indices below `limit`."""
    return lambda rng: rng.permutation(limit)[:count].astype("int32")


def ascending(count: int, dtype: DTypeLike = "float32") -> Recipe:
    """Strictly increasing values that span roughly [-2, 2]."""
    return lambda rng: (np.cumsum(rng.uniform(0.5, 1.5, count)) * 4 / count - 2).astype(dtype)


def awkward(count: int, dtype: DTypeLike = "float32") -> Recipe:
    """Normal values shuffled together with NaN, both infinities, both zeros and rounding ties."""
    edges = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.5, -1.5]
    return lambda rng: rng.permutation([*edges, *rng.standard_normal(count - len(edges))]).astype(
        dtype
    )


def holes(*shape: int) -> Recipe:
    """Normal values, about a fifth of them NaN."""
    return lambda rng: np.where(rng.random(shape) < 0.2, np.nan, rng.standard_normal(shape)).astype(
        "float32"
    )


def matrix(*shape: int, dtype: DTypeLike = "float32") -> Recipe:
    """Dense matrices with singular values evenly spread over [1, 3]."""

    def draw(rng: np.random.Generator) -> np.ndarray:
        left, values, right = np.linalg.svd(normal(*shape, dtype=dtype)(rng), full_matrices=False)
        return ((left * np.linspace(1, 3, values.shape[-1])) @ right).astype(dtype)

    return draw


def positive_definite(*shape: int, dtype: DTypeLike = "float32") -> Recipe:
    """Hermitian matrices with distinct eigenvalues in [1, 9]."""

    def draw(rng: np.random.Generator) -> np.ndarray:
        root = matrix(*shape, dtype=dtype)(rng)
        product = root @ root.conj().mT
        return ((product + product.conj().mT) / 2).astype(dtype)

    return draw
