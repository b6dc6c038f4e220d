//! Real functions that `libm` lacks, from their series.

use std::f64::consts::{FRAC_2_SQRT_PI, PI};

/// The Bernoulli numbers B2, B4, ..., B16.
const BERNOULLI: [f64; 8] = [
    1.0 / 6.0,
    -1.0 / 30.0,
    1.0 / 42.0,
    -1.0 / 30.0,
    5.0 / 66.0,
    -691.0 / 2730.0,
    7.0 / 6.0,
    -3617.0 / 510.0,
];

/// From here on, the asymptotic series with those numbers have converged.
const ASYMPTOTIC: f64 = 20.0;

/// The positive zero of `digamma`, as a sum.
const DIGAMMA_ZERO: [f64; 2] = [1.4616321449683622, 9.549995429965697e-17];

pub fn logistic(x: f64) -> f64 {
    let small = libm::exp(-x.abs());
    (if x < 0.0 { small } else { 1.0 }) / (1.0 + small)
}

pub fn erf_inv(y: f64) -> f64 {
    let size = y.abs();
    if size >= 1.0 {
        return if size == 1.0 { y * f64::INFINITY } else { f64::NAN };
    }
    // Newton's method. In the tail it solves for log(erfc), which is nearly a parabola.
    let tail = size > 0.5;
    let mut x = if tail { (-libm::log(1.0 - size)).sqrt() } else { size };
    for _ in 0..12 {
        let slope = FRAC_2_SQRT_PI * libm::exp(-x * x);
        let rest = libm::erfc(x);
        x += if tail { libm::log(rest / (1.0 - size)) * rest } else { size - libm::erf(x) } / slope;
    }
    x.copysign(y)
}

pub fn digamma(x: f64) -> f64 {
    if x <= 0.0 {
        let fraction = x - x.round();
        return if fraction == 0.0 {
            f64::NAN
        } else {
            digamma(1.0 - x) - PI / libm::tan(PI * fraction)
        };
    }
    if x == f64::INFINITY {
        return x;
    }
    // The difference from the value at the zero, term by term, so that nothing cancels.
    let [zero, zero_low] = DIGAMMA_ZERO;
    let offset = x - zero - zero_low;
    let steps = (0..ASYMPTOTIC as i32).rev().map(f64::from);
    let skipped: f64 = steps.map(|k| offset / (zero + k) / (x + k)).sum();
    let (end, zero_end) = (x + ASYMPTOTIC, zero + ASYMPTOTIC);
    let growth = libm::log1p(offset / zero_end);
    let gap = |power: i32| -libm::expm1(-f64::from(power) * growth) / zero_end.powi(power);
    let series: f64 = (1..).zip(BERNOULLI).map(|(k, b)| b / f64::from(2 * k) * gap(2 * k)).sum();
    series + 0.5 * offset / end / zero_end + growth + skipped
}

/// The sum of `(q + k)^-s` over all `k >= 0`.
pub fn zeta(s: f64, q: f64) -> f64 {
    if s <= 1.0 || s.is_nan() || q.is_nan() {
        return if s == 1.0 { f64::INFINITY } else { f64::NAN };
    }
    if q <= 0.0 {
        let even = s % 2.0 == 0.0;
        if q == q.floor() || s != s.floor() {
            return if even { f64::INFINITY } else { f64::NAN };
        }
        // The terms with a negative base are, up to sign, the start of another such sum.
        let positive = q - q.floor();
        let negative = zeta(s, 1.0 - positive) - zeta(s, 1.0 - q);
        return zeta(s, positive) + if even { negative } else { -negative };
    }
    let head: f64 = (0..ASYMPTOTIC as i32).rev().map(|k| libm::pow(q + f64::from(k), -s)).sum();
    let start = q + ASYMPTOTIC;
    let first = libm::pow(start, -s);
    let mut tail = libm::pow(start, 1.0 - s) / (s - 1.0) + first / 2.0;
    let mut derivative = first * s / start / 2.0;
    for (k, bernoulli) in (1..).map(|k| f64::from(2 * k)).zip(BERNOULLI).filter(|_| first > 0.0) {
        tail += bernoulli * derivative;
        derivative *= (s + k - 1.0) * (s + k) / (start * start * (k + 1.0) * (k + 2.0));
    }
    head + tail
}

pub fn polygamma(n: f64, x: f64) -> f64 {
    if n == 0.0 {
        digamma(x)
    } else if n < 0.0 || n != n.floor() {
        f64::NAN
    } else {
        (if n % 2.0 == 0.0 { -1.0 } else { 1.0 }) * libm::tgamma(n + 1.0) * zeta(n + 1.0, x)
    }
}

/// `exp(-|x|)` times the modified Bessel function of the first kind and order one.
pub fn bessel_i1e(x: f64) -> f64 {
    let size = x.abs();
    let series = |terms: i32, ratio: &dyn Fn(f64) -> f64| {
        (1..=terms).rev().fold(1.0, |rest, k| 1.0 + ratio(k.into()) * rest)
    };
    if size < ASYMPTOTIC {
        x / 2.0 * libm::exp(-size) * series(60, &|k| x * x / (4.0 * k * (k + 1.0)))
    } else {
        let sum = series(30, &|k| ((2.0 * k - 1.0).powi(2) - 4.0) / (8.0 * k * size));
        (sum / (2.0 * PI).sqrt() / size.sqrt()).copysign(x)
    }
}

pub fn acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}
