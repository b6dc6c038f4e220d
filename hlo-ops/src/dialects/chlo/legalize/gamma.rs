//! The gamma function's logarithm and its derivatives, and Hurwitz's zeta function.

use std::f64::consts::{PI, TAU};

use super::formula::{Operand, Term};
use crate::dialects::chlo::{Digamma, Lgamma};

/// The parameter `g + 1/2` of Lanczos's approximation, with Godfrey's nine coefficients for it.
const SHIFT: f64 = 7.5;
const LANCZOS_BASE: f64 = 0.9999999999998099;
const LANCZOS_WEIGHTS: [f64; 8] = [
    676.5203681218851,
    -1259.1392167224028,
    771.3234287776531,
    -176.6150291621406,
    12.507343278686905,
    -0.13857109526572012,
    9.984369578019572e-6,
    1.5056327351493116e-7,
];

/// The parts of `gamma(z + 1) = sqrt(2 pi) * t^(z + 1/2) * exp(-t) * series`.
struct Lanczos<'f> {
    /// Whether `z + 1` is `1 - x` rather than `x`.
    is_reflected: Term<'f>,
    z: Term<'f>,
    t: Term<'f>,
    ln_t: Term<'f>,
    series: Term<'f>,
}

impl<'f> Lanczos<'f> {
    fn at(x: Term<'f>) -> Self {
        let is_reflected = x.lt(0.5);
        let z = is_reflected.select(-x, x - 1.0);
        let series = Self::poles(z).fold(LANCZOS_BASE.like(z), |sum, (w, pole)| sum + w / pole);
        Self { is_reflected, z, t: z + SHIFT, ln_t: SHIFT.ln() + (z / SHIFT).ln_1p(), series }
    }

    /// The numerator and denominator of each fraction in the series.
    fn poles(z: Term<'f>) -> impl Iterator<Item = (f64, Term<'f>)> {
        LANCZOS_WEIGHTS.into_iter().zip(1..).map(move |(weight, k)| (weight, z + f64::from(k)))
    }
}

/// `pi * x`, less whole half turns, so that its sine is accurate near the poles.
fn reduced_angle(x: Term<'_>) -> Term<'_> {
    let whole = x.abs().floor();
    let fraction = x.abs() - whole;
    PI * x.sign() * fraction.gt(0.5).select(fraction - 1.0, fraction)
}

pub(super) fn lgamma(x: Term<'_>) -> Term<'_> {
    let Lanczos { is_reflected, z, t, ln_t, series } = Lanczos::at(x);
    // With `ln_t` factored out, nothing overflows before the result does.
    let direct = 0.5 * TAU.ln() + (z + 0.5 - t / ln_t) * ln_t + series.ln();
    let ln_sine = reduced_angle(x).sin().abs().ln();
    let reflected = ln_sine.is_finite().select(PI.ln() - ln_sine - direct, -ln_sine);
    x.abs().eq(f64::INFINITY).select(f64::INFINITY, is_reflected.select(reflected, direct))
}

pub(super) fn digamma(x: Term<'_>) -> Term<'_> {
    let Lanczos { is_reflected, z, t, ln_t, series } = Lanczos::at(x);
    let slope = Lanczos::poles(z).fold(0.0.like(z), |sum, (w, pole)| sum - w / (pole * pole));
    let direct = ln_t + slope / series - (SHIFT - 0.5) / t;
    let angle = reduced_angle(x);
    let reflected = direct - PI * angle.cos() / angle.sin();
    (x.le(0.0) & x.is_integer()).select(f64::NAN, is_reflected.select(reflected, direct))
}

pub(super) fn polygamma<'f>(n: Term<'f>, x: Term<'f>) -> Term<'f> {
    let sign = 2.0 * (n % 2.0) - 1.0;
    let derivative = sign * factorial(n) * zeta(n + 1.0, x);
    // As an op, which an engine may compute better than its decomposition does.
    let digamma = x.apply(Digamma::def(), &[]);
    (n.is_integer() & n.ge(0.0)).select(n.eq(0.0).select(digamma, derivative), f64::NAN.like(x))
}

/// `exp` magnifies the error of `lgamma`, so the factorials that `f32` holds are looked up.
fn factorial(n: Term<'_>) -> Term<'_> {
    let large = match n.is_double() {
        true => (n + 1.0).apply(Lgamma::def(), &[]).exp(),
        false => f64::INFINITY.like(n),
    };
    (1..=34u8).fold(large, |others, k| {
        let product: u128 = (1..=k.into()).product();
        n.eq(f64::from(k)).select(product as f64, others)
    })
}

/// The Bernoulli numbers `B(2k) / (2k)!`, for `k` from 12 down to 1.
const BERNOULLI: [f64; 12] = [
    -1.3954464685812522e-19,
    5.5090028283602295e-18,
    -2.174868698558062e-16,
    8.586062056277845e-15,
    -3.3896802963225827e-13,
    1.3382536530684679e-11,
    -5.284190138687493e-10,
    2.08767569878681e-8,
    -1.0 / 1209600.0,
    1.0 / 30240.0,
    -1.0 / 720.0,
    1.0 / 12.0,
];

/// Ten terms of the sum, and the Euler-Maclaurin formula for the rest. `q` must be positive.
fn zeta_of_positive<'f>(x: Term<'f>, q: Term<'f>) -> Term<'f> {
    let exponent = -x;
    let head = (1..10).fold(q.pow(exponent), |sum, k| sum + (q + f64::from(k)).pow(exponent));
    let start = q + 10.0;
    let (first, step) = (start.pow(exponent), 1.0 / (start * start));
    let degrees = (1..BERNOULLI.len()).rev().map(|k| 2.0 * k as f64);
    let correction = BERNOULLI[1..]
        .iter()
        .zip(degrees)
        .fold(BERNOULLI[0].like(x), |sum, (&b, k)| b + (x + (k - 1.0)) * (x + k) * step * sum);
    let integral = start.pow(1.0 - x) / (x - 1.0);
    // Where the terms underflow, the correction may overflow.
    head + integral + first.eq(0.0).select(0.0, first * (0.5 + x / start * correction))
}

pub(super) fn zeta<'f>(x: Term<'f>, q: Term<'f>) -> Term<'f> {
    let (is_positive, is_even) = (q.gt(0.0), (x % 2.0).eq(0.0));
    let fraction = q - q.floor();
    let positive_terms = zeta_of_positive(x, is_positive.select(q, fraction));
    // The terms with a negative base, by size, are the start of another such sum.
    let negative_terms = zeta_of_positive(x, 1.0 - fraction) - zeta_of_positive(x, 1.0 - q);
    let both = positive_terms + is_even.select(negative_terms, -negative_terms);

    let nan = f64::NAN.like(x);
    let both = q.is_integer().select(is_even.select(f64::INFINITY, nan), both);
    let sum = is_positive.select(positive_terms, x.is_integer().select(both, nan));
    x.eq(1.0).select(f64::INFINITY, x.lt(1.0).select(nan, sum))
}
