"""Long loops and unrolled steps."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from inputs import Inputs
from workload import Program, Workload

Tree = Any


def first_passage() -> Program:
    """A scalar while loop reads 200,000 table entries until one is large."""

    def search(table: Array, limit: Array) -> Array | int:
        def advance(state: Tree) -> Tree:
            position, record = state
            return position + 1, jnp.maximum(record, table[position])

        return lax.while_loop(lambda state: state[1] < limit, advance, (0, table[0]))[0]

    return search, (np.arange(200_000, dtype=np.int32), np.int32(199_999))


def chain_inertia() -> Program:
    """Joint-space inertia of a 30-link chain, built by unrolled updates."""
    make, links = Inputs(101, np.float64), 30

    def hat(v: Array) -> Array:
        return jnp.array([[0.0, -v[2], v[1]], [v[2], 0.0, -v[0]], [-v[1], v[0], 0.0]])

    def inertia(angles: Array, axes: Array, offsets: Array, mass: Array) -> Array:
        poses, pose = jnp.zeros((links, 4, 4)), jnp.eye(4)
        for i in range(links):
            k = hat(axes[i])
            turn = jnp.eye(3) + jnp.sin(angles[i]) * k + (1 - jnp.cos(angles[i])) * k @ k
            pose = pose @ jnp.eye(4).at[:3, :3].set(turn).at[:3, 3].set(offsets[i])
            poses = poses.at[i].set(pose)
        spin, origin = jnp.einsum("nij,nj->ni", poses[:, :3, :3], axes), poses[:, :3, 3]
        moves = jnp.tril(jnp.ones((links, links)))[..., None]
        jacobian = moves * jnp.cross(spin[None], origin[:, None] - origin[None])
        return jnp.einsum("b,bic,bjc->ij", mass, jacobian, jacobian)

    def trajectory(path: Array, *model: Array) -> Array:
        return lax.map(lambda angles: inertia(angles, *model), path)

    axes = make.normal(links, 3)
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    model = axes, make.normal(links, 3, scale=0.1), make.uniform(links, low=0.5)
    return trajectory, (make.normal(20, links), *model)


def _cable(leak: Array, stimulus: Array) -> Array:
    """A 16-compartment excitable cable, stepped implicitly with a tridiagonal sweep."""
    dt, coupling = 0.025, 0.3

    def solve(diagonal: Array, rhs: Array) -> Array:
        def down(last: Tree, row: Tree) -> Tree:
            pivot = row[0] + coupling * last[0]
            last = -coupling / pivot, (row[1] + coupling * last[1]) / pivot
            return last, last

        def up(after: Array | float, row: Tree) -> Tree:
            value = row[1] - row[0] * after
            return value, value

        return lax.scan(up, 0.0, lax.scan(down, (0.0, 0.0), (diagonal, rhs))[1], reverse=True)[1]

    def step(state: Tree, current: Array) -> Tree:
        v, gates = state
        target = jax.nn.sigmoid((v - jnp.array([[-40.0], [-62.0], [-53.0]])) / slopes)
        rate = 0.2 + jnp.exp(-(((v + 50) / 30) ** 2)) * jnp.array([[3.0], [0.1], [0.1]])
        m, h, n = gates = target + (gates - target) * jnp.exp(-dt * rate)
        sodium, potassium = 20 * m**3 * h, 9 * n**4
        drive = (50 * sodium - 77 * potassium - 60 * leak).at[0].add(current)
        diagonal = (1 + dt * (sodium + potassium + leak) + 2 * coupling).at[::15].add(-coupling)
        v = solve(diagonal, v + dt * drive)
        return (v, gates), v[-1]

    slopes = jnp.array([[9.0], [-7.0], [15.0]])
    return lax.scan(step, (jnp.full(16, -65.0), jnp.full((3, 16), 0.3)), stimulus)[1]


def neuron_cable() -> Program:
    """4000 steps of a compartmental neuron in f64."""
    make = Inputs(102, np.float64)
    return _cable, (make.uniform(16, low=0.2, high=0.4), make.uniform(4000, high=20))


def scalar_leaves_grad() -> Program:
    """The gradient through 600 steps of 64 coupled scalars in a dictionary."""
    make = Inputs(107)

    def loss(gain: Array, forcing: Array) -> Array:
        def step(old: dict[int, Array], push: Array) -> Tree:
            new = {
                i: 0.9 * old[i] + 0.1 * jnp.tanh(gain[i % 4] * old[(i + 1) % 64] + push)
                for i in old
            }
            return new, new[0]

        start = {i: jnp.float32(i / 64) for i in range(64)}
        return jnp.mean(lax.scan(step, start, forcing)[1] ** 2)

    return jax.value_and_grad(loss), (make.uniform(4, high=0.8), make.normal(600))


def kepler_orbits_grad() -> Program:
    """The gradient through 1500 drift-kick steps of three planets."""
    dt = 0.05

    def drift(x: Array, v: Array) -> tuple[Array, Array]:
        r = jnp.linalg.norm(x, axis=1)
        a = 1 / (2 / r - (v * v).sum(1))
        n = a**-1.5
        c, s = 1 - r / a, (x * v).sum(1) / (n * a * a)

        def newton(_: Array, e: Array) -> Array:
            miss = e - c * jnp.sin(e) + s * (1 - jnp.cos(e)) - n * dt
            return e - miss / (1 - c * jnp.cos(e) + s * jnp.sin(e))

        e = lax.fori_loop(0, 3, newton, n * dt)
        f, g = 1 - a / r * (1 - jnp.cos(e)), dt + (jnp.sin(e) - e) / n
        moved = f[:, None] * x + g[:, None] * v
        far = jnp.linalg.norm(moved, axis=1)
        df, dg = -a * a * n * jnp.sin(e) / (r * far), 1 - a / far * (1 - jnp.cos(e))
        return moved, df[:, None] * x + dg[:, None] * v

    def misfit(mass: Array, x: Array, v: Array) -> Array:
        def step(state: Tree, _: None) -> Tree:
            x, v = drift(*state)
            apart = x[None] - x[:, None]
            pull = mass * ((apart * apart).sum(-1) + jnp.eye(3)) ** -1.5
            return (x, v + dt * (pull[..., None] * apart).sum(1)), x[:, 0]

        return jnp.mean(lax.scan(step, (x, v), length=1500)[1] ** 2)

    radius = np.array([1.0, 1.7, 2.9])
    x, v = np.outer(radius, [1, 0, 0.01]), np.outer(radius**-0.5, [0.02, 1.02, 0])
    return jax.value_and_grad(misfit, (0, 1, 2)), (np.full(3, 2e-5), x, v)


def gamma_samples() -> Program:
    """The mean of 20,000 gamma variates, drawn by rejection."""

    def draw(seed: Array, shape: Array) -> Array:
        return jax.random.gamma(jax.random.key(seed), shape).mean()

    return draw, (np.int32(5), Inputs(112).uniform(20_000, low=0.3, high=4))


def fill_by_recurrence() -> Program:
    """Writes 200,000 elements of an array, each from the one before."""

    def fill(start: Array, rate: Array) -> Array:
        def step(t: Array, path: Array) -> Array:
            return path.at[t + 1].set(rate * path[t] * (1 - path[t]))

        return lax.fori_loop(0, 200_000, step, jnp.zeros(200_001).at[0].set(start))

    return fill, (np.float32(0.1), np.float32(2.8))


def queue_pops() -> Program:
    """Removes 1000 elements from a long array by shifting a short window."""
    make = Inputs(125)

    def pop(queue: Array, at: Array) -> tuple[Array, Array]:
        rest = lax.dynamic_slice(queue, (at + 1,), (32,))
        return lax.dynamic_update_slice(queue, rest, (at,)), queue[at]

    arguments = make.normal(50_000), make.integers(1000, below=49_000)
    return lambda queue, places: lax.scan(pop, queue, places), arguments


def tiny_dots_grad() -> Program:
    """Per-example gradients through 50 dots of length two."""

    def total(x: Array) -> Array | int:
        return sum(jnp.sin(x @ jnp.array([0.1 * i, 1.0])) * x[0] for i in range(50))

    return jax.vmap(jax.grad(total)), (Inputs(130).normal(2000, 2),)


def unrolled_stencil() -> Program:
    """20 unrolled diffusion steps, each of which reads the last one five times.

    With 100 steps XLA compiles for minutes.
    """

    def diffuse(u: Array) -> Array:
        for _ in range(20):
            around = sum(jnp.roll(u, by, axis) for by in (1, -1) for axis in (0, 1))
            u = 0.6 * u + 0.1 * around
        return u

    return diffuse, (Inputs(131).normal(96, 96),)


WORKLOADS = [
    Workload(first_passage, tolerance=0),
    Workload(chain_inertia, tolerance=1e-11, x64=True),
    Workload(neuron_cable, tolerance=1e-9, x64=True),
    Workload(scalar_leaves_grad, tolerance=1e-4),
    Workload(kepler_orbits_grad, tolerance=1e-8, x64=True),
    Workload(gamma_samples, tolerance=1e-3),
    Workload(fill_by_recurrence, tolerance=1e-5),
    Workload(queue_pops, tolerance=0),
    Workload(tiny_dots_grad, tolerance=1e-4),
    Workload(unrolled_stencil, tolerance=1e-4),
]
