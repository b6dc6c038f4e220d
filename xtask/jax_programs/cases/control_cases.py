"""Loops, branches, higher-order derivatives and iterative solvers."""

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.experimental.ode import odeint
from jax.scipy.optimize import minimize
from jax.scipy.sparse.linalg import bicgstab, cg, gmres

from jax_programs.case import Group
from jax_programs.inputs import (
    bools,
    fixed,
    index,
    ints,
    matrix,
    normal,
    positive_definite,
    uniform,
)

case = Group()


def rnn(weights: Array, xs: Array) -> Array:
    return lax.scan(lambda h, x: (jnp.tanh(weights @ h + x), h), jnp.zeros(xs.shape[1]), xs)[1]


def collatz_steps(start: Array) -> Array:
    def step(state: tuple[Array, Array]) -> tuple[Array, Array]:
        n, count = state
        return jnp.where(n % 2 == 0, n // 2, 3 * n + 1), count + 1

    return lax.while_loop(lambda state: state[0] != 1, step, (start, jnp.array(0)))[1]


def three_ways(which: Array, x: Array) -> Array:
    return lax.switch(which, [jnp.sin, lambda x: x[::-1], lambda x: x * x.sum()], x)


def bowl(x: Array) -> Array:
    return (
        jnp.cosh(x - 0.5) + 0.3 * (x - jnp.roll(x, 1)) ** 2 + 0.1 * jnp.arange(x.size) * x
    ).sum()


def pendulum(state: Array, times: Array, damping: Array) -> Array:
    return odeint(
        lambda s, _, d: jnp.stack([s[1], -jnp.sin(s[0]) - d * s[1]]), state, times, damping
    )


def viterbi(transitions: Array, emissions: Array) -> Array:
    def forward(best: Array, emission: Array) -> tuple[Array, Array]:
        scores = best[:, None] + transitions
        return scores.max(0) + emission, scores.argmax(0)

    best, pointers = lax.scan(forward, emissions[0], emissions[1:])
    return lax.scan(
        lambda state, row: (row[state], row[state]), best.argmax(), pointers, reverse=True
    )[1]


def heat(grid: Array) -> Array:
    def step(_: Array, u: Array) -> Array:
        return u.at[1:-1, 1:-1].set((u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4)

    return lax.fori_loop(0, 20, step, grid)


TIMES = fixed([0, 0.5, 1.3, 3], "float64")
SYSTEM = (positive_definite(9, 9), normal(9))

case("scan_rnn", rnn, normal(7, 7, scale=0.3), normal(19, 7))
case(
    "scan_grad",
    jax.grad(lambda w, xs: (rnn(w, xs) ** 2).sum(), (0, 1)),
    normal(7, 7, scale=0.3),
    normal(19, 7),
    tol=2,
)
case(
    "scan_reverse_unrolled",
    lambda xs: lax.scan(lambda c, x: (c / 2 + x, c), xs[0], xs, reverse=True, unroll=4),
    normal(11, 3),
)
case(
    "scan_nested",
    lambda xs: lax.scan(lambda c, row: lax.scan(lambda d, x: (d + x, d * x), c, row), 0, xs),
    ints(-9, 9, 5, 7),
)
case(
    "scan_empty",
    lambda c, xs: lax.scan(lambda c, x: (c + x, c), c, xs),
    normal(3),
    normal(0, 3),
    tol=0,
)
case("scan_viterbi", viterbi, normal(5, 5), normal(21, 5))
case("while_collatz", collatz_steps, index(27))
case(
    "while_never_entered",
    lambda x, n: lax.fori_loop(5, n, lambda i, x: x + i, x),
    normal(7),
    index(2),
    tol=0,
)
case(
    "while_many_trips",
    lambda n: lax.fori_loop(0, n, lambda i, s: (s * 31 + i) % 65521, 1),
    index(20_000),
)
case(
    "while_rotating_carry",
    lambda a, b, c, n: lax.fori_loop(0, n, lambda _, s: (s[1], s[2], s[0].T), (a, b, c)),
    *[normal(5, 5)] * 3,
    index(7),
    tol=0,
)
case(
    "while_input_still_live",
    lambda x: (lax.fori_loop(1, 9, lambda i, y: y.at[i].set(y[i - 1] + x[i - 1]), x), x),
    ints(0, 99, 9),
)
case("while_stencil", heat, normal(13, 17))
case("vmap_while", jax.vmap(collatz_steps), ints(1, 60, 19))
case(
    "cond_both_ways",
    lambda p, x: [lax.cond(q, lambda: (x @ x, 1), lambda: (x.T, 2)) for q in (p, ~p)],
    bools(),
    normal(5, 5),
)
case(
    "cond_in_scan_grad",
    jax.grad(
        lambda xs: lax.scan(
            lambda c, x: (lax.cond(x > 0, lambda: c + jnp.sqrt(x), lambda: c * jnp.cos(x)), None),
            1.0,
            xs,
        )[0]
    ),
    normal(13),
)
case(
    "switch_clamped",
    lambda which, x: lax.map(lambda i: three_ways(i, x), which),
    index([0, 1, 2, -4, 9]),
    normal(7),
)
case("vmap_switch", jax.vmap(three_ways), ints(0, 3, 9), normal(9, 5))
case(
    "checkpoint_grad",
    jax.grad(lambda w, x: jax.checkpoint(lambda x: jnp.sin(w @ jnp.sin(w @ x)))(x).sum(), (0, 1)),
    normal(7, 7, scale=0.4),
    normal(7),
)
case(
    "associative_scan",
    lambda a, b: lax.associative_scan(lambda p, q: (p[0] * q[0], q[0] * p[1] + q[1]), (a, b)),
    uniform(0.5, 1, 37, 3),
    normal(37, 3),
)
case(
    "custom_reducer",
    lambda x, y: lax.reduce(
        (x, y), (0, -99), lambda p, q: (p[0] ^ q[0], lax.max(p[1], q[1])), (0, 2)
    ),
    ints(0, 999, 3, 5, 7),
    ints(-50, 50, 3, 5, 7),
)
case("hessian", jax.hessian(bowl), normal(7))
case(
    "jacobians",
    lambda x: [d(lambda x: jnp.cumprod(jnp.tanh(x) + 1.5))(x) for d in (jax.jacfwd, jax.jacrev)],
    normal(6),
)
case(
    "odeint", pendulum, normal(2, dtype="float64"), TIMES, fixed(0.2, "float64"), x64=True, tol=1e5
)
case(
    "odeint_grad",
    jax.grad(lambda s, t, d: pendulum(s, t, d)[-1, 0], (0, 2)),
    normal(2, dtype="float64"),
    TIMES,
    fixed(0.2, "float64"),
    x64=True,
    tol=1e5,
)
case(
    "bfgs",
    lambda x: minimize(bowl, x, method="BFGS").x,
    normal(5, dtype="float64"),
    x64=True,
    tol=1e7,
)
case("conjugate_gradient", lambda a, b: cg(a, b, tol=1e-6)[0], *SYSTEM, tol=10)
case("bicgstab", lambda a, b: bicgstab(a, b, tol=1e-6)[0], *SYSTEM, tol=10)
case(
    "gmres",
    lambda a, b: gmres(a, b, tol=1e-9)[0],
    matrix(7, 7, dtype="float64"),
    normal(7, dtype="float64"),
    x64=True,
    tol=1e4,
)
