"""Training steps, solvers and simulations."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from numpy.typing import DTypeLike

from inputs import Inputs
from layers import attention, dense, layer_norm, merge_heads, split_heads
from workload import Program, Workload


def _transformer(seed: int, dtype: DTypeLike) -> Program:
    make, width = Inputs(seed, dtype), 192

    def block(p: Any, x: Array) -> Array:
        q, k, v = jnp.split(dense(layer_norm(x, p[0]), p[1]), 3, -1)
        heads = [split_heads(part, 6) for part in (q, k, v)]
        x += dense(merge_heads(attention(heads[0], heads[1], heads[2])), p[2])
        x += dense(jax.nn.gelu(dense(layer_norm(x, p[3]), p[4])), p[5])
        return x.astype(jnp.float32)

    attend = [make.norm(width), make.linear(width, 3 * width), make.linear(width, width)]
    mix = [make.norm(width), make.linear(width, 4 * width), make.linear(4 * width, width)]
    return block, (attend + mix, make.normal(4, 99, width))


def transformer_bf16() -> Program:
    return _transformer(301, jnp.bfloat16)


def transformer_gradient() -> Program:
    block, arguments = _transformer(302, np.float32)
    return jax.grad(lambda p, x: (block(p, x) ** 2).mean()), arguments


def attention_long() -> Program:
    make = Inputs(303)
    return attention, tuple(make.normal(1, 1500, 48) for _ in "qkv")


def adam() -> Program:
    make = Inputs(304)

    def update(p: Array, g: Array, m: Array, v: Array) -> tuple[Array, ...]:
        g = g / jnp.maximum(1, jnp.linalg.norm(g))
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
        return p - 1e-3 * m / (jnp.sqrt(v) + 1e-8), m, v

    return update, (*(make.normal(777, 999) for _ in "pgm"), make.uniform(777, 999))


def _lstm(seed: int, batch: int, width: int, steps: int) -> Program:
    make = Inputs(seed)

    def last_state(p: Any, xs: Array) -> Array:
        def step(state: tuple[Array, Array], x: Array) -> tuple[tuple[Array, Array], None]:
            i, f, g, o = jnp.split(dense(jnp.concatenate([x, state[0]], -1), p), 4, -1)
            c = jax.nn.sigmoid(f) * state[1] + jax.nn.sigmoid(i) * jnp.tanh(g)
            return (jax.nn.sigmoid(o) * jnp.tanh(c), c), None

        return lax.scan(step, (xs[0], xs[0]), xs)[0][0].sum()

    return jax.grad(last_state), (
        make.linear(2 * width, 4 * width),
        make.normal(steps, batch, width),
    )


def lstm_gradient() -> Program:
    return _lstm(305, batch=16, width=100, steps=30)


def lstm_tiny_gradient() -> Program:
    return _lstm(306, batch=2, width=12, steps=500)


def heat_f64() -> Program:
    def evolve(u: Array) -> Array:
        def step(_: int, u: Array) -> Array:
            return 0.6 * u + 0.1 * sum(jnp.roll(u, by, axis) for by in (1, -1) for axis in (0, 1))

        final: Array = lax.fori_loop(0, 100, step, u)
        return final

    return evolve, (Inputs(307, np.float64).normal(130, 130),)


def jacobi() -> Program:
    def relax(u: Array) -> Array:
        def step(_: int, u: Array) -> Array:
            mean = (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]) / 4
            return u.at[1:-1, 1:-1].set(mean)

        final: Array = lax.fori_loop(0, 50, step, u)
        return final

    return relax, (Inputs(308).normal(301, 301),)


def conjugate_gradients() -> Program:
    make = Inputs(309, np.float64)
    root = make.weight(200, 200)

    def solve(a: Array, b: Array) -> Array:
        solution: Array = jax.scipy.sparse.linalg.cg(a, b, tol=0, maxiter=60)[0]
        return solution

    return solve, (root @ root.T + np.eye(200), make.normal(200))


def pendulums() -> Program:
    def swing(state: Array) -> Array:
        def step(s: Array, _: None) -> tuple[Array, Array]:
            speed = s[1] - 0.01 * (jnp.sin(s[0]) + 0.1 * s[1])
            return jnp.stack([s[0] + 0.01 * speed, speed]), speed

        return lax.scan(step, state, length=1000)[1]

    return jax.vmap(swing), (Inputs(310, np.float64).normal(50, 2, scale=0.5),)


def viterbi() -> Program:
    make = Inputs(311)

    def decode(moves: Array, evidence: Array) -> Array:
        def forward(score: Array, seen: Array) -> tuple[Array, Array]:
            paths = score[:, None] + moves
            return paths.max(0) + seen, paths.argmax(0)

        score, back = lax.scan(forward, evidence[0], evidence)
        return lax.scan(lambda at, came: (came[at], at), score.argmax(), back, reverse=True)[1]

    return decode, (make.normal(21, 21), make.normal(2000, 21))


def metropolis() -> Program:
    def chain(key: Array, start: Array) -> Array:
        def step(x: Array, key: Array) -> tuple[Array, Array]:
            move, accept = jax.random.split(key)
            y = x + 0.3 * jax.random.normal(move, x.shape)
            x = jnp.where(jnp.log(jax.random.uniform(accept)) < (x @ x - y @ y) / 2, y, x)
            return x, x

        return lax.scan(step, start, jax.random.split(jax.random.wrap_key_data(key), 1000))[1]

    return chain, (np.array([3, 4], np.uint32), Inputs(312).normal(10))


def matrix_chain() -> Program:
    make = Inputs(313)

    def multiply(start: Array, factors: Array) -> Array:
        return lax.scan(lambda m, f: (jnp.tanh(m @ f + start), None), start, factors)[0]

    return multiply, (make.normal(12, 12), make.normal(3000, 12, 12, scale=0.1))


def elimination() -> Program:
    def invert(a: Array) -> Array:
        def step(k: int, a: Array) -> Array:
            row = a[k] / a[k, k]
            return (a - jnp.outer(a[:, k], row)).at[k].set(row)

        reduced: Array = lax.fori_loop(0, len(a), step, jnp.hstack([a, jnp.eye(len(a))]))
        return reduced

    return invert, (Inputs(314, np.float64).weight(100, 100) + 4 * np.eye(100),)


def logistic_regression() -> Program:
    make = Inputs(315)

    def fit(x: Array, y: Array) -> Array:
        gradient = jax.grad(lambda w: jax.nn.softplus(-y * (x @ w)).mean())
        weights: Array = lax.fori_loop(0, 100, lambda _, w: w - gradient(w), jnp.zeros(30))
        return weights

    return fit, (make.normal(1000, 30), np.sign(make.normal(1000)))


def mandelbrot() -> Program:
    make = Inputs(316)

    def iterate(x: Array, y: Array) -> Array:
        c = lax.complex(x, y)
        return jnp.abs(
            lax.fori_loop(0, 50, lambda _, z: jnp.where(jnp.abs(z) < 2, z * z + c, z), c)
        )

    return iterate, tuple(make.uniform(150, 150, low=-0.15, high=0.15) for _ in "xy")


def message_passing() -> Program:
    make = Inputs(317)

    def layer(h: Array, p: Any, source: Array, target: Array) -> Array:
        messages = jax.nn.relu(dense(jnp.concatenate([h[source], h[target]], -1), p))
        return h + jax.ops.segment_sum(messages, target, len(h))

    edges = [make.integers(15000, below=2000) for _ in "st"]
    return layer, (make.normal(2000, 48), make.linear(96, 48), *edges)


WORKLOADS = [
    *(
        Workload(build, tolerance=2e-4)
        for build in (
            *(
                transformer_gradient,
                attention_long,
                adam,
                lstm_gradient,
                lstm_tiny_gradient,
                jacobi,
            ),
            *(viterbi, metropolis, matrix_chain, logistic_regression, mandelbrot, message_passing),
        )
    ),
    Workload(transformer_bf16, tolerance=8e-2),
    *(
        Workload(build, tolerance=1e-10, x64=True)
        for build in (heat_f64, conjugate_gradients, pendulums, elimination)
    ),
]
