"""Writes spirals.mlir: a program that trains a small network to tell three spirals apart.

Run it with JAX installed: `python examples/spirals.py`. It also prints what XLA computes.
"""

from pathlib import Path

import jax
import jax.numpy as jnp
from jax import Array

CLASSES, POINTS, HIDDEN = 3, 192, 32
STEPS, REPORT_EVERY = 200, 25
LEARNING_RATE, MOMENTUM = 0.1, 0.9

Layers = list[tuple[Array, Array]]
State = tuple[Layers, Layers]  # the parameters and their velocities


def spirals(key: Array) -> tuple[Array, Array]:
    """Noisy points on interleaved arms, and the arm of each as a one-hot row."""
    radius_key, noise_key = jax.random.split(key)
    arm = jnp.repeat(jnp.arange(CLASSES), POINTS // CLASSES)
    radius = jax.random.uniform(radius_key, (POINTS,), minval=0.1)
    angle = 2 * jnp.pi * arm / CLASSES + 5 * radius + 0.25 * jax.random.normal(noise_key, (POINTS,))
    points = 2 * radius[:, None] * jnp.stack([jnp.cos(angle), jnp.sin(angle)], axis=1)
    return points, jax.nn.one_hot(arm, CLASSES)


def initial_layers(key: Array) -> Layers:
    shapes = [(2, HIDDEN), (HIDDEN, HIDDEN), (HIDDEN, CLASSES)]
    return [
        (jax.random.normal(layer_key, shape) / shape[0] ** 0.5, jnp.zeros(shape[1]))
        for layer_key, shape in zip(jax.random.split(key, len(shapes)), shapes, strict=True)
    ]


def logits(layers: Layers, x: Array) -> Array:
    for weights, bias in layers[:-1]:
        x = jnp.tanh(x @ weights + bias)
    weights, bias = layers[-1]
    return x @ weights + bias


def loss(layers: Layers, points: Array, labels: Array) -> Array:
    return -jnp.sum(labels * jax.nn.log_softmax(logits(layers, points))) / POINTS


def train() -> dict[str, Array]:
    training_key, test_key, layers_key = jax.random.split(jax.random.key(0), 3)
    data = spirals(training_key)

    def step(state: State, _: None) -> tuple[State, Array]:
        layers, velocities = state
        value, gradients = jax.value_and_grad(loss)(layers, *data)
        velocities = jax.tree.map(lambda v, g: MOMENTUM * v + g, velocities, gradients)
        layers = jax.tree.map(lambda p, v: p - LEARNING_RATE * v, layers, velocities)
        return (layers, velocities), value

    layers = initial_layers(layers_key)
    at_rest = jax.tree.map(jnp.zeros_like, layers)
    (layers, _), losses = jax.lax.scan(step, (layers, at_rest), length=STEPS)

    points, labels = spirals(test_key)
    correct = jnp.argmax(logits(layers, points), axis=1) == jnp.argmax(labels, axis=1)
    return {"loss": losses[::REPORT_EVERY], "test_accuracy": jnp.mean(correct)}


if __name__ == "__main__":
    jax.config.update("jax_traceback_in_locations_limit", 0)  # no paths in the file
    exported = jax.export.export(jax.jit(train), platforms=["cpu"])()
    Path(__file__).with_suffix(".mlir").write_text(exported.mlir_module())
    for name, value in jax.jit(train)().items():
        print(name, value)
