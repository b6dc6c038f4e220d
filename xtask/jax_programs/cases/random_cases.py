"""jax.random with threefry. Integer results are exact, so unsigned addition has to wrap."""

import jax
import jax.numpy as jnp
from jax import Array, random

from jax_programs.case import Group
from jax_programs.inputs import bits, index, normal, positive_definite, uniform

case = Group()
KEY = bits(2)

case(
    "seed_split_fold",
    lambda s: (random.split(random.key(s), 5), random.fold_in(random.key(s), 77)),
    index(-12345),
)
case("constant_seed", lambda: random.bits(random.key(42), (9,)))
case(
    "bits_widths",
    lambda k: [random.bits(k, (3, 11), t) for t in ("uint8", "uint16", "uint32")],
    KEY,
)
case(
    "bits_64",
    lambda k: (random.bits(k, (19,), "uint64"), random.uniform(k, (19,), "float64")),
    KEY,
    x64=True,
    tol=0,
)
case(
    "uniform",
    lambda k: [random.uniform(k, (7, 19), t) for t in ("float32", "float16", "bfloat16")],
    KEY,
    tol=0,
)
case("normal", lambda k: random.normal(k, (1031,)), KEY, tol=2)
case(
    "normal_f64_complex",
    lambda k: (random.normal(k, (35,), "float64"), random.normal(k, (9,), "complex64")),
    KEY,
    x64=True,
)
case("truncated_normal", lambda k: random.truncated_normal(k, -2, 2, (5, 13)), KEY)
case(
    "randint",
    lambda k, n: (random.randint(k, (67,), -5, n), random.randint(k, (9,), 0, 200, "uint8")),
    KEY,
    index(1_000_003),
)
case(
    "bernoulli_rademacher",
    lambda k, p: (random.bernoulli(k, p), random.rademacher(k, (19,))),
    KEY,
    uniform(0, 1, 67),
)
case("categorical", lambda k, x: random.categorical(k, x, shape=(9, 5)), KEY, normal(5, 33))
case(
    "permutation",
    lambda k, x: (random.permutation(k, 101), random.permutation(k, x, 1, independent=True)),
    KEY,
    normal(3, 9),
    tol=0,
)
case(
    "choice",
    lambda k, p: (random.choice(k, 19, (11,), p=p), random.choice(k, 19, (7,), replace=False, p=p)),
    KEY,
    uniform(0.1, 1, 19),
)
case(
    "inverse_cdf_family",
    lambda k: [
        f(k, (35,)) for f in (random.exponential, random.gumbel, random.laplace, random.logistic)
    ],
    KEY,
)
case(
    "gamma",
    lambda k, a: (random.gamma(k, a), random.loggamma(k, a)),
    KEY,
    uniform(0.3, 6, 19),
    tol=3,
)
case("gamma_grad", jax.grad(lambda a, k: random.gamma(k, a).sum()), uniform(0.5, 5, 7), KEY, tol=10)
case(
    "beta_dirichlet",
    lambda k, a: (random.beta(k, a, 2.0), random.dirichlet(k, a, (3,))),
    KEY,
    uniform(0.5, 4, 5),
    tol=3,
)
case("student_t", lambda k, d: random.t(k, d, (11,)), KEY, uniform(3, 9, 11), tol=3)
case("poisson", random.poisson, KEY, uniform(0.5, 25, 19))
case("binomial", lambda k, p: random.binomial(k, 40, p), KEY, uniform(0.05, 0.95, 11), tol=0)
case(
    "multivariate_normal",
    lambda k, m, c: random.multivariate_normal(k, m, c, (9,)),
    KEY,
    normal(4),
    positive_definite(4, 4),
)
case(
    "vmap_over_keys",
    jax.vmap(lambda k: random.uniform(random.split(k)[1], (5,))),
    bits(7, 2),
    tol=0,
)
case(
    "initializers",
    lambda k: [
        f()(k, (9, 5))
        for f in (
            jax.nn.initializers.he_normal,
            jax.nn.initializers.glorot_uniform,
            jax.nn.initializers.orthogonal,
        )
    ],
    KEY,
    tol=3,
)


def dropout(key: Array, x: Array) -> Array:
    return jnp.where(random.bernoulli(key, 0.8, x.shape), x / 0.8, 0)


case(
    "dropout_grad", jax.value_and_grad(lambda x, k: (dropout(k, x) ** 2).sum()), normal(5, 19), KEY
)
