"""Writes data_parallel.mlir: the training of spirals.py, with the points split over two devices.

Run it with JAX installed: `python examples/data_parallel.py`. It also prints what XLA computes.
"""

from pathlib import Path

import jax
from jax import Array
from jax.sharding import PartitionSpec
from spirals import LEARNING_RATE, REPORT_EVERY, STEPS, Layers, initial_layers, loss, spirals

DEVICES = 2


def descend(layers: Layers, points: Array, labels: Array) -> Array:
    """What one device does with its share of the points. Returns the loss of each step."""

    def step(layers: Layers, _: None) -> tuple[Layers, Array]:
        value, gradients = jax.lax.psum(jax.value_and_grad(loss)(layers, points, labels), "data")
        return jax.tree.map(lambda p, g: p - LEARNING_RATE * g, layers, gradients), value

    return jax.lax.scan(step, layers, length=STEPS)[1]


def train() -> dict[str, Array]:
    data_key, layers_key = jax.random.split(jax.random.key(0))
    whole, split = PartitionSpec(), PartitionSpec("data")
    parallel = jax.shard_map(
        descend,
        mesh=jax.sharding.Mesh(jax.devices(), "data"),
        in_specs=(whole, split, split),
        out_specs=whole,
        check_vma=False,
    )
    losses = parallel(initial_layers(layers_key), *spirals(data_key))
    return {"loss": losses[::REPORT_EVERY]}


if __name__ == "__main__":
    jax.config.update("jax_num_cpu_devices", DEVICES)
    jax.config.update("jax_traceback_in_locations_limit", 0)  # no paths in the file
    exported = jax.export.export(jax.jit(train), platforms=["cpu"])()
    Path(__file__).with_suffix(".mlir").write_text(exported.mlir_module())
    print(jax.jit(train)())
