"""Reductions, sorts, gathers and scatters over large arrays."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.scipy.ndimage import map_coordinates

from inputs import Inputs
from workload import Program, Workload


def _roughness(volume: Array) -> Array | int:
    return sum(jnp.mean(jnp.diff(volume, axis=axis) ** 2) for axis in range(3))


def volume_roughness() -> Program:
    """Squared neighbour differences of a 128^3 volume."""
    return _roughness, (Inputs(105).normal(128, 128, 128),)


def volume_roughness_grad() -> Program:
    """The gradient of `volume_roughness`."""
    return jax.grad(_roughness), (Inputs(106).normal(128, 128, 128),)


def fft_volume() -> Program:
    """A complex FFT of a 100^3 volume."""

    def transform(real: Array, imaginary: Array) -> tuple[Array, Array]:
        spectrum = jnp.fft.fftn(lax.complex(real, imaginary))
        return spectrum.real, spectrum.imag

    make = Inputs(109)
    return transform, (make.normal(100, 100, 100), make.normal(100, 100, 100))


def _warp_arguments() -> tuple[Any, ...]:
    make = Inputs(111)
    grid = np.indices((512, 512), np.float32) / 2
    return make.normal(256, 256), grid + make.normal(2, 512, 512)


def image_warp() -> Program:
    """Bilinear resampling of an image at 512^2 points."""
    return lambda image, where: map_coordinates(image, where, order=1), _warp_arguments()


def argsort_columns() -> Program:
    """Sorts 4000 columns of 100 along the leading axis."""
    return lambda x: jnp.argsort(x, axis=0), (Inputs(113).normal(100, 4000),)


def top_k_long() -> Program:
    """The 100 largest of four million."""
    return lambda x: lax.top_k(x, 100), (Inputs(114).normal(4_000_000),)


def _segment_sums(dtype: Any) -> Program:
    make = Inputs(119)

    def total(rows: Array, segments: Array) -> Array:
        def one(row: Array) -> Array:
            return jax.ops.segment_sum(row, segments, 1000, indices_are_sorted=True)

        return jax.vmap(one)(rows.astype(dtype)).astype(jnp.float32)

    rows = (make.integers(32, 50_000, below=3) - 1).astype(np.float32)  # sums stay exact
    return total, (rows, np.sort(make.integers(50_000, below=1000)))


def segment_sums_f32() -> Program:
    """Sorted segment sums of 32 rows."""
    return _segment_sums(jnp.float32)


def fill_triangles() -> Program:
    """Scatters 500 vectors into lower-triangular 64x64 matrices."""

    def unpack(packed: Array) -> Array:
        rows, columns = np.tril_indices(64)
        return jnp.zeros((500, 64, 64)).at[:, rows, columns].add(packed)

    return unpack, (Inputs(127).normal(500, 2080),)


def large_constant_reduce() -> Program:
    """Sums a large tensor that is known at compile time."""

    def weigh(x: Array) -> Array:
        table = jnp.sqrt(jnp.arange(2_000_000.0)).reshape(20_000, 10, 10)
        return table.sum(-1) * x

    return weigh, (Inputs(132).normal(20_000, 10),)


WORKLOADS = [
    Workload(volume_roughness, tolerance=1e-4),
    Workload(volume_roughness_grad, tolerance=1e-5),
    Workload(fft_volume, tolerance=1e-5),
    Workload(image_warp, tolerance=1e-5),
    Workload(argsort_columns, tolerance=0),
    Workload(top_k_long, tolerance=0),
    Workload(segment_sums_f32, tolerance=0),
    Workload(fill_triangles, tolerance=0),
    Workload(large_constant_reduce, tolerance=1e-5),
]
