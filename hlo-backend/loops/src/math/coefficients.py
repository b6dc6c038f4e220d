"""Derives the minimax polynomials in coefficients.rs, with the Remez exchange. Needs mpmath.

python coefficients.py | rustfmt > coefficients.rs
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath as mp  # type: ignore[import-untyped, import-not-found, unused-ignore]

Real = Any
GRID = 500
mp.mp.dps = 60


@dataclass
class Fit:
    """Minimises `weight * |polynomial - target|` over `low..high`."""

    name: str
    meaning: str
    degrees: dict[str, int]
    low: float
    high: float
    target: Callable[[Real], Real]
    weight: Callable[[Real], Real] = lambda _: 1


def extrema(errors: list[Real], count: int) -> list[int]:
    """The positions of `count` peaks of alternating sign."""
    peaks = [0]
    for i, error in enumerate(errors):
        if error * errors[peaks[-1]] < 0:
            peaks.append(i)
        elif abs(error) > abs(errors[peaks[-1]]):
            peaks[-1] = i
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def remez(fit: Fit, degree: int) -> tuple[list[Real], Real]:
    """The coefficients, lowest first, and the largest weighted error."""
    middle, radius = (fit.low + fit.high) / 2, (fit.high - fit.low) / 2
    xs = [middle - radius * mp.cospi((i + mp.mpf(0.5)) / GRID) for i in range(GRID)]
    ys, weights = [fit.target(x) for x in xs], [fit.weight(x) for x in xs]
    points = [int((i + 0.45) * GRID / (degree + 2)) for i in range(degree + 2)]
    for _ in range(12):
        rows = [
            [*(xs[i] ** k for k in range(degree + 1)), (-1) ** n / mp.mpf(weights[i])]
            for n, i in enumerate(points)
        ]
        solution = mp.lu_solve(mp.matrix(rows), mp.matrix([ys[i] for i in points]))
        coefficients = [solution[k] for k in range(degree + 1)]
        errors = [
            weight * (mp.fsum(c * x**k for k, c in enumerate(coefficients)) - y)
            for x, y, weight in zip(xs, ys, weights, strict=True)
        ]
        points, previous = extrema(errors, degree + 2), points
        if points == previous:
            break
    return coefficients, max(map(abs, errors))


def scaled_erfc_exponent(v: Real) -> Real:
    u = v + 0.5
    x = 1.5 * u / (1 - u)
    return (mp.log((1 + 2 * x) * mp.erfc(x)) + x * x) / u


def erf_inv_fit(name: str, degrees: dict[str, int], span: tuple[float, float], power: int) -> Fit:
    """Fits erf_inv(x) / x around the middle of a span of the `power`th root of -log(1 - x²)."""
    middle, radius = sum(span) / 2, (span[1] - span[0]) / 2

    def ratio(v: Real) -> Real:
        x = mp.sqrt(-mp.expm1(-((v + middle) ** power)))
        return mp.erfinv(x) / x

    variable = "w" if power == 1 else "√w"
    meaning = f"erf_inv(x) / x in {variable} - {middle}, where w = -log(1 - x²)"
    return Fit(name, meaning, degrees, -radius, radius, ratio, lambda v: 1 / ratio(v))


def stirling_rest(x: Real) -> Real:
    return mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2


DIGAMMA_ZERO = mp.findroot(mp.digamma, 1.5)

FITS = [
    Fit(
        "EXP",
        "(exp(r) - 1 - r) / r²",
        {"F32": 4, "F64": 10},
        -0.3468,
        0.3468,
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r: r**2 / abs(mp.expm1(r)),
    ),
    Fit(
        "LOG",
        "(log(1 + f) - f) / f²",
        {"F32": 7},
        -0.293,
        0.4143,
        lambda f: (mp.log1p(f) - f) / f**2,
        lambda f: f**2 / abs(mp.log1p(f)),
    ),
    Fit(
        "ATANH",
        "(2 atanh(s) - 2s) / s³ in s²",
        {"F64": 6},
        0,
        0.02945,
        lambda z: 2 * (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z / 2,
    ),
    Fit(
        "ATANH_REST",
        "(2 atanh(s) - 2s - 2s³/3) / s⁵ in s²",
        {"F64": 7},
        0,
        0.02945,
        lambda z: 2 * (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1 - z / 3) / z**2,
        lambda z: z**2 / 2,
    ),
    Fit(
        "SIN",
        "(sin(r) - r) / r³ in r²",
        {"F32": 2, "F64": 5},
        0,
        0.62,
        lambda z: (mp.sinc(mp.sqrt(z)) - 1) / z,
        lambda z: z,
    ),
    Fit(
        "COS",
        "(cos(r) - 1) / r² in r²",
        {"F32": 3, "F64": 6},
        0,
        0.62,
        lambda z: (mp.cos(mp.sqrt(z)) - 1) / z,
        lambda z: z,
    ),
    Fit(
        "ATAN",
        "(atan(t) - t) / t³ in t²",
        {"F32": 7, "F64": 19},
        0,
        1,
        lambda z: (mp.atan(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z,
    ),
    Fit(
        "ERF_NEAR",
        "erf(x) / x - 1 in x², below 1",
        {"F32": 6, "F64": 12},
        0,
        1,
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
    ),
    Fit(
        "ERF_FAR",
        "log(erfc(x)) in x - 1, from 1 to 4",
        {"F32": 6},
        0,
        3,
        lambda v: mp.log(mp.erfc(v + 1)),
        lambda v: mp.erfc(v + 1),
    ),
    Fit(
        "ERFC",
        "(log((1 + 2x) erfc(x)) + x²) / u in u - ½, where u = x / (x + 1.5)",
        {"F32": 10},
        -0.5,
        0.372,
        scaled_erfc_exponent,
        lambda v: v + 0.5,
    ),
    Fit(
        "ERFC",
        "(log((1 + 2x) erfc(x)) + x²) / u in u - ½, where u = x / (x + 1.5)",
        {"F64": 27},
        -0.5,
        0.449,
        scaled_erfc_exponent,
        lambda v: v + 0.5,
    ),
    erf_inv_fit("ERF_INV_CENTRE", {"F32": 10, "F64": 24}, (0, 6.25), 1),
    erf_inv_fit("ERF_INV_TAIL", {"F32": 8, "F64": 20}, (2.5, 4), 2),
    erf_inv_fit("ERF_INV_FAR_TAIL", {"F64": 17}, (4, 6.125), 2),
    Fit(
        "LGAMMA",
        "lgamma(2 + t) / (t (1 + t))",
        {"F64": 28},
        -1,
        1,
        lambda t: mp.loggamma(2 + t) / (t * (1 + t)),
    ),
    Fit(
        "LGAMMA_TAIL",
        "x (lgamma(x) - (x - ½) log(x) + x - log(2π) / 2) in 1 / x², from 10",
        {"F64": 5},
        0,
        0.01,
        lambda z: stirling_rest(1 / mp.sqrt(z)) / mp.sqrt(z),
    ),
    Fit(
        "DIGAMMA",
        "digamma(2 + t) / (2 + t - x₀), where x₀ is its positive zero",
        {"F64": 29},
        -1,
        1,
        lambda t: mp.digamma(2 + t) / (2 + t - DIGAMMA_ZERO),
    ),
    Fit(
        "DIGAMMA_TAIL",
        "x² (log(x) - 1 / 2x - digamma(x)) in 1 / x², from 10",
        {"F64": 5},
        0,
        0.01,
        lambda z: (-mp.log(z) / 2 - mp.sqrt(z) / 2 - mp.digamma(1 / mp.sqrt(z))) / z,
    ),
]


def main() -> None:
    print("//! Minimax polynomials, lowest degree first. Generated by `coefficients.py`.")
    for fit in FITS:
        for precision, degree in fit.degrees.items():
            coefficients, error = remez(fit, degree)
            digits = ".9e" if precision == "F32" else ""
            values = ", ".join(format(float(c), digits) for c in coefficients)
            print(f"\n/// `{fit.meaning}`; weighted error {float(error):.1e}.")
            print(f"pub(super) const {fit.name}_{precision}: &[f64] = &[{values}];")


if __name__ == "__main__":
    main()
