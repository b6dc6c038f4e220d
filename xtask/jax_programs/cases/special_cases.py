"""jax.scipy: special functions, distributions and signal processing."""

import jax
import jax.numpy as jnp
from jax.scipy import fft, ndimage, signal, special, stats

from jax_programs.case import Group
from jax_programs.inputs import awkward, fixed, ints, normal, uniform

case = Group()
POSITIVE = uniform(0.2, 9, 35)
UNIT = uniform(0.01, 0.99, 35)

case(
    "erf_awkward",
    lambda x: (special.erf(x), special.erfc(x), special.erfinv(x)),
    awkward(35),
    floor=0,
)
case("erfc_tail", special.erfc, uniform(1, 9, 35), tol=3, floor=0)
case(
    "erf_f64",
    lambda x: (special.erf(3 * x), special.erfc(9 * x), special.erfinv(x)),
    uniform(-1, 1, 35, dtype="float64"),
    x64=True,
    floor=0,
)
case(
    "gammaln",
    lambda x, y: (special.gammaln(x), special.gammaln(y), special.gamma(y)),
    uniform(0.01, 200, 35),
    fixed([-3.5, -1.25, -0.5, 0, 0.5, 1, 2, 6]),
    tol=3,
    floor=1,
)
case(
    "digamma",
    lambda x, y: (special.digamma(x), special.digamma(y)),
    POSITIVE,
    fixed([-2.5, -0.3, -1, 1e-3, 1e4]),
    tol=3,
    floor=1,
)
case(
    "gamma_f64",
    lambda x: (special.gammaln(x), special.digamma(x), special.polygamma(2, x)),
    uniform(0.1, 30, 19, dtype="float64"),
    x64=True,
    tol=10,
    floor=1,
)
case(
    "polygamma_zeta",
    lambda n, x: (special.polygamma(n, x), special.zeta(x + 1.5, x)),
    ints(1, 4, 35),
    POSITIVE,
    tol=5,
    floor=0,
)
case(
    "incomplete_gamma",
    lambda a, x: (special.gammainc(a, x), special.gammaincc(a, x)),
    POSITIVE,
    POSITIVE,
    tol=5,
)
case(
    "incomplete_gamma_grad",
    jax.vmap(jax.grad(special.gammainc, (0, 1))),
    POSITIVE,
    POSITIVE,
    tol=10,
)
case(
    "beta",
    lambda a, b, x: (special.betaln(a, b), special.betainc(a, b, x)),
    POSITIVE,
    POSITIVE,
    UNIT,
    tol=10,
)
case(
    "bessel_i",
    lambda x: (special.i0(x), special.i0e(x), special.i1(x), special.i1e(x)),
    uniform(-15, 15, 35),
    floor=0,
)
case(
    "normal_cdf",
    lambda x, p: (special.ndtr(x), special.log_ndtr(4 * x), special.ndtri(p)),
    normal(35, scale=2),
    UNIT,
    floor=0.1,
)
case("logit_expit", lambda x, p: (special.expit(x), special.logit(p)), normal(35, scale=10), UNIT)
case(
    "logsumexp",
    lambda x, b, m: (special.logsumexp(x, 1), special.logsumexp(x, 0, b), special.logsumexp(m, 1)),
    normal(5, 19, scale=60),
    uniform(0.1, 2, 5, 19),
    fixed([[-jnp.inf, -jnp.inf], [1, -jnp.inf], [jnp.inf, 0]]),
)
case(
    "entropies",
    lambda p, q: (
        special.entr(p),
        special.xlogy(p, q),
        special.rel_entr(p, q),
        special.xlog1py(p, q),
    ),
    fixed([0, 0, 0.3, 1, 2.5, -1]),
    fixed([0, 1, 0.6, 0, 4, 2]),
)
case(
    "exponential_integrals",
    lambda x: (special.exp1(x), special.spence(x)),
    uniform(0.2, 4, 9),
    tol=5,
)
case(
    "hypergeometric",
    special.hyp1f1,
    uniform(0.5, 3, 9),
    uniform(1, 4, 9),
    uniform(0.1, 5, 9),
    tol=3,
)
case(
    "stats_location_scale",
    lambda x, s: [
        d.logpdf(x, 0.5, s)
        for d in (
            stats.norm,
            stats.cauchy,
            stats.laplace,
            stats.logistic,
            stats.expon,
            stats.uniform,
        )
    ],
    normal(35),
    POSITIVE,
)
case(
    "stats_shaped",
    lambda x, a: (
        stats.gamma.logpdf(x, a),
        stats.t.logpdf(x, a),
        stats.chi2.cdf(x, a),
        stats.beta.logpdf(x, a, 2.5),
    ),
    UNIT,
    POSITIVE,
    tol=5,
)
case(
    "stats_discrete",
    lambda k, p: (
        stats.poisson.logpmf(k, 9 * p),
        stats.binom.logpmf(k, 12, p),
        stats.geom.logpmf(k, p),
    ),
    ints(0, 12, 35),
    UNIT,
    tol=5,
)
case(
    "stats_truncnorm_vonmises",
    lambda x, k: (stats.truncnorm.logpdf(x, -1, 2), stats.vonmises.logpdf(x, k)),
    normal(35),
    POSITIVE,
)
case(
    "stats_rank_mode",
    lambda x: (stats.rankdata(x[0]), *stats.mode(x, 1), stats.sem(x, 1)),
    ints(0, 6, 3, 21, dtype="float32"),
)
case(
    "stats_kde",
    lambda data, x: stats.gaussian_kde(data).logpdf(x),
    normal(2, 41),
    normal(2, 9),
    tol=3,
)
case(
    "signal_convolve",
    lambda a, k: (signal.convolve2d(a, k, "same"), signal.fftconvolve(a, k)),
    normal(11, 13),
    normal(3, 4),
)
case(
    "signal_spectra",
    lambda x: (signal.stft(x, nperseg=32)[2], signal.welch(x, nperseg=32)[1], fft.dct(x)),
    normal(150),
)
case(
    "map_coordinates",
    lambda a, c: ndimage.map_coordinates(a, list(c), 1, "mirror"),
    normal(7, 9),
    uniform(-3, 11, 2, 35),
)
