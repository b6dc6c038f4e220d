"""Bayesian inference and time series, with NumPyro, BlackJAX, dynamax and tinygp.

Samplers run in f64 and for few steps, so that rounding changes no accept/reject decision.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from inputs import Inputs
from workload import Program, Workload

Tree = Any

KEY = np.array([0, 42], np.uint32)


def numpyro_nuts() -> Program:
    """20 NUTS transitions on a regression with 85 varying intercepts and slopes, 919 rows."""
    import numpyro
    import numpyro.distributions as dist
    from numpyro.infer import NUTS, init_to_median

    make = Inputs(101, np.float64)
    groups, rows = 85, 919
    group, x = make.integers(rows, below=groups), make.normal(rows)
    y = 1 + make.normal(groups, scale=0.4)[group] - 0.6 * x + make.normal(rows, scale=0.7)

    def model(group: Array, x: Array, y: Array) -> None:
        mean = numpyro.sample("mean", dist.Normal(0, 5).expand([2]).to_event())
        spread = numpyro.sample("spread", dist.HalfCauchy(1).expand([2]).to_event())
        noise = numpyro.sample("noise", dist.Exponential(1))
        with numpyro.plate("groups", groups):
            a = mean[0] + spread[0] * numpyro.sample("a", dist.Normal())
            b = mean[1] + spread[1] * numpyro.sample("b", dist.Normal())
        with numpyro.plate("rows", rows):
            numpyro.sample("y", dist.Normal(a[group] + b[group] * x, noise), obs=y)

    kernel = NUTS(model, step_size=0.02, init_strategy=init_to_median)
    start = kernel.init(jnp.asarray(KEY), 0, model_args=(group, x, y), model_kwargs={})

    def sample(key: Array, *data: Array) -> Tree:
        def step(state: Tree, _: None) -> Tree:
            state = kernel.sample(state, data, {})
            return state, (state.z, state.num_steps)

        return lax.scan(step, start._replace(rng_key=key), length=20)[1]

    return sample, (KEY, group, x, y)


def numpyro_svi() -> Program:
    """One Adam step of SVI on a gamma-Poisson factorisation of 200 x 300 counts, rank 10."""
    import numpyro
    import numpyro.distributions as dist
    from numpyro.infer import SVI, Trace_ELBO

    make = Inputs(102, np.float64)
    shapes = {"users": (200, 10), "items": (10, 300)}
    counts = np.asarray(make.rng.poisson(make.uniform(200, 10) @ make.uniform(10, 300)), np.int32)

    def model(counts: Array) -> None:
        users, items = (
            numpyro.sample(name, dist.Gamma(0.5, 1.0).expand(shape).to_event())
            for name, shape in shapes.items()
        )
        numpyro.sample("counts", dist.Poisson(users @ items).to_event(), obs=counts)

    def guide(counts: Array) -> None:
        positive = dist.constraints.positive
        for name, shape in shapes.items():
            alpha = numpyro.param(f"{name}_alpha", jnp.full(shape, 2.0), constraint=positive)
            beta = numpyro.param(f"{name}_beta", jnp.full(shape, 3.0), constraint=positive)
            numpyro.sample(name, dist.Gamma(alpha, beta).to_event())

    svi = SVI(model, guide, numpyro.optim.Adam(0.05), Trace_ELBO())
    return svi.update, (svi.init(jnp.asarray(KEY), counts), counts)


def blackjax_hmc_chains() -> Program:
    """8 chains of HMC on a logistic regression, 2000 x 25: 10 transitions of 16 leapfrogs."""
    import blackjax

    make = Inputs(103, np.float64)
    x = make.normal(2000, 25)
    y = (make.rng.logistic(size=2000) < x @ make.normal(25, scale=0.4)).astype(np.float64)

    def sample(key: Array, starts: Array, x: Array, y: Array) -> Tree:
        def density(w: Array) -> Array:
            logits = x @ w
            return (y * logits - jax.nn.softplus(logits)).sum() - 0.5 * w @ w

        hmc = blackjax.hmc(density, 0.01, jnp.ones(25), num_integration_steps=16)

        def step(state: Tree, key: Array) -> Tree:
            state, info = hmc.step(key, state)
            return state, (state.position, info.acceptance_rate)

        def chain(key: Array, start: Array) -> Tree:
            return lax.scan(step, hmc.init(start), jax.random.split(key, 10))[1]

        return jax.vmap(chain)(jax.random.split(key, len(starts)), starts)

    return sample, (KEY, make.normal(8, 25, scale=0.1), x, y)


def dynamax_hmm() -> Program:
    """Forward-backward and Viterbi for 8 sequences of 1000 steps with 20 hidden states."""
    from dynamax.hidden_markov_model.inference import hmm_posterior_mode, hmm_smoother

    # Importing dynamax raises the precision of every later product in the process.
    jax.config.update("jax_default_matmul_precision", None)

    make = Inputs(106, np.float64)

    def decode(initial: Array, transitions: Array, scores: Array) -> Tree:
        posterior = hmm_smoother(initial, transitions, scores)
        path = hmm_posterior_mode(initial, transitions, scores)
        return posterior.marginal_loglik, posterior.smoothed_probs, posterior.trans_probs, path

    transitions = 0.8 * np.eye(20) + 0.2 * make.rng.dirichlet(np.ones(20), 20)
    arguments = np.full(20, 0.05), transitions, make.normal(8, 1000, 20)
    return jax.vmap(decode, (None, None, 0)), arguments


def tinygp_quasisep() -> Program:
    """The likelihood and gradient of a quasiseparable Gaussian process on 10,000 points."""
    from tinygp import GaussianProcess
    from tinygp.kernels import quasisep

    make = Inputs(107, np.float64)
    t = np.sort(make.uniform(10_000, high=500))

    def loss(log_params: Array, t: Array, y: Array) -> Array:
        scale, sigma, period, decay, noise = jnp.exp(log_params)
        kernel = quasisep.Matern32(scale, sigma) + quasisep.Cosine(period) * quasisep.Exp(decay)
        return -GaussianProcess(kernel, t, diag=noise, assume_sorted=True).log_probability(y)

    y = np.sin(t) + make.normal(10_000, scale=0.3)
    return jax.value_and_grad(loss), (np.log([3.0, 0.5, 6.0, 20.0, 0.1]), t, y)


WORKLOADS = [
    Workload(numpyro_nuts, tolerance=1e-6, x64=True),
    Workload(numpyro_svi, tolerance=1e-8, x64=True),
    Workload(blackjax_hmc_chains, tolerance=1e-8, x64=True),
    Workload(dynamax_hmm, tolerance=1e-10, x64=True),
    Workload(tinygp_quasisep, tolerance=1e-8, x64=True),
]
