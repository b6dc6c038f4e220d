//! Complex functions that stay accurate in each part, over the whole range of `f64`.

use std::f64::consts::{FRAC_PI_2, LN_2};

use libm::hypot;
use num_complex::Complex64 as Complex;

/// Squares of numbers up to this do not overflow, and adding one to larger ones changes nothing.
const HUGE: f64 = 1e150;

fn times_i(z: Complex) -> Complex {
    Complex::new(-z.im, z.re)
}

fn over_i(z: Complex) -> Complex {
    Complex::new(z.im, -z.re)
}

fn largest_part(z: Complex) -> f64 {
    z.re.abs().max(z.im.abs())
}

/// `a * b`, where an exact zero in `b` wins over an overflow in `a`.
fn scaled(a: f64, b: f64) -> f64 {
    if b == 0.0 && a.is_infinite() { a.signum() * b } else { a * b }
}

/// `first + x² + y²`, as if computed in twice the precision.
fn sum_with_squares(first: f64, z: Complex) -> f64 {
    let (mut sum, mut error) = (first, 0.0);
    for part in [z.re, z.im] {
        let square = part * part;
        let next = sum + square;
        let taken = next - sum;
        error += (sum - (next - taken)) + (square - taken) + libm::fma(part, part, -square);
        sum = next;
    }
    sum + error
}

pub fn divide(a: Complex, b: Complex) -> Complex {
    if b == Complex::ZERO {
        return a * f64::INFINITY.copysign(b.re);
    }
    let direction = |x: f64| f64::from(u8::from(x.is_infinite())).copysign(x);
    let unit = |z: Complex| Complex::new(direction(z.re), direction(z.im));
    if a.is_finite() && largest_part(b).is_infinite() {
        return a * unit(b).conj() * 0.0;
    }
    if b.is_finite() && largest_part(a).is_infinite() {
        return unit(a) * b.conj() * f64::INFINITY;
    }
    let exponent = |z: Complex| libm::frexp(largest_part(z)).1;
    let shift = |z: Complex, by| Complex::new(libm::scalbn(z.re, by), libm::scalbn(z.im, by));
    shift(shift(a, -exponent(a)) / shift(b, -exponent(b)), exponent(a) - exponent(b))
}

pub fn square(z: Complex) -> Complex {
    let cancels = z.re.is_finite() && z.re.abs() == z.im.abs();
    Complex::new(if cancels { 0.0 } else { (z.re - z.im) * (z.re + z.im) }, 2.0 * (z.re * z.im))
}

pub fn sqrt(z: Complex) -> Complex {
    if z.im.is_infinite() {
        return Complex::new(f64::INFINITY, z.im);
    }
    if z == Complex::ZERO {
        return Complex::new(0.0, z.im);
    }
    let half_shift = match largest_part(z) {
        size if size > HUGE => -1,
        size if size < 1.0 / HUGE => 100,
        _ => 0,
    };
    let [x, y] = [z.re.abs(), z.im].map(|part| libm::scalbn(part, 2 * half_shift));
    let larger = libm::scalbn(((x + hypot(x, y)) / 2.0).sqrt(), -half_shift);
    let smaller = z.im.abs() / (2.0 * larger);
    let (re, im) = if z.re >= 0.0 { (larger, smaller) } else { (smaller, larger) };
    Complex::new(re, im.copysign(z.im))
}

pub fn rsqrt(z: Complex) -> Complex {
    divide(Complex::ONE, sqrt(z))
}

pub fn cbrt(z: Complex) -> Complex {
    Complex::from_polar(libm::cbrt(hypot(z.re, z.im)), z.arg() / 3.0)
}

pub fn exp(z: Complex) -> Complex {
    exp_by(libm::exp, z)
}

pub fn exp2(z: Complex) -> Complex {
    exp_by(libm::exp2, Complex::new(z.re, z.im * LN_2))
}

/// The number whose length is `exp(z.re)`, and whose angle is `z.im`.
fn exp_by(exp: fn(f64) -> f64, z: Complex) -> Complex {
    let (sin, cos) = libm::sincos(z.im);
    let radius = exp(z.re);
    if radius.is_finite() {
        return Complex::new(radius * cos, radius * sin);
    }
    let root = exp(z.re / 2.0);
    Complex::new(root * cos * root, if z.im == 0.0 { z.im } else { root * sin * root })
}

pub fn expm1(z: Complex) -> Complex {
    let power = exp(z);
    if z.re.abs() > 1.0 {
        return power - 1.0;
    }
    let re = libm::expm1(z.re) * libm::cos(z.im) - 2.0 * libm::sin(z.im / 2.0).powi(2);
    Complex::new(re, power.im)
}

pub fn logistic(z: Complex) -> Complex {
    divide(Complex::ONE, exp(-z) + 1.0)
}

pub fn log(z: Complex) -> Complex {
    let re = match largest_part(z) {
        0.5..2.0 => libm::log1p(sum_with_squares(-1.0, z)) / 2.0,
        size if size > HUGE => libm::log(hypot(z.re / 2.0, z.im / 2.0)) + LN_2,
        size if size < 1.0 / HUGE => {
            libm::log(hypot(libm::scalbn(z.re, 64), libm::scalbn(z.im, 64))) - 64.0 * LN_2
        }
        _ => libm::log(hypot(z.re, z.im)),
    };
    Complex::new(re, libm::atan2(z.im, z.re))
}

pub fn log2(z: Complex) -> Complex {
    let log = log(z) / LN_2;
    Complex::new(if z.im == 0.0 { libm::log2(z.re.abs()) } else { log.re }, log.im)
}

pub fn log1p(z: Complex) -> Complex {
    let plain = log(z + 1.0);
    if largest_part(z) < 4.0 && hypot(z.re + 1.0, z.im) > 0.5 {
        return Complex::new(libm::log1p(sum_with_squares(2.0 * z.re, z)) / 2.0, plain.im);
    }
    plain
}

pub fn power(base: Complex, exponent: Complex) -> Complex {
    if exponent == Complex::ZERO || base == Complex::ONE {
        Complex::ONE
    } else if base == Complex::ZERO && exponent.re > 0.0 {
        Complex::ZERO
    } else {
        exp(exponent * log(base))
    }
}

pub fn atan2(y: Complex, x: Complex) -> Complex {
    over_i(log(divide(x + times_i(y), sqrt(x * x + y * y))))
}

pub fn sinh(z: Complex) -> Complex {
    let (sin, cos) = libm::sincos(z.im);
    Complex::new(libm::sinh(z.re) * cos, scaled(libm::cosh(z.re), sin))
}

pub fn cosh(z: Complex) -> Complex {
    let (sin, cos) = libm::sincos(z.im);
    Complex::new(libm::cosh(z.re) * cos, scaled(libm::sinh(z.re), sin))
}

pub fn tanh(z: Complex) -> Complex {
    if z.re.is_infinite() && !z.im.is_finite() {
        return Complex::new(z.re.signum(), 0.0);
    }
    let (sin, cos) = libm::sincos(z.im);
    if z.re.abs() > 20.0 && z.im.is_finite() {
        return Complex::new(z.re.signum(), 4.0 * sin * cos * libm::exp(-2.0 * z.re.abs()));
    }
    let sinh = libm::sinh(z.re);
    Complex::new(sinh * libm::cosh(z.re), sin * cos) / (sinh * sinh + cos * cos)
}

pub fn sin(z: Complex) -> Complex {
    over_i(sinh(times_i(z)))
}

pub fn cos(z: Complex) -> Complex {
    cosh(times_i(z))
}

pub fn tan(z: Complex) -> Complex {
    over_i(tanh(times_i(z)))
}

/// The real part of `sqrt(1 - z²)`, and the size of the imaginary part of `asin(z)`.
pub fn asin_acos_kernel(z: Complex) -> Complex {
    let z = Complex::new(z.re.abs(), z.im.abs());
    if largest_part(z) > HUGE {
        return Complex::new(z.im, log(z).re + LN_2);
    }
    let (below, above) = (sqrt(Complex::new(1.0 - z.re, -z.im)), sqrt(z + 1.0));
    // Each square root would lose what little a subnormal imaginary part has.
    let sinh = if z.im < 1.0 / HUGE && z.re < 1.0 {
        z.im / (below.re * above.re)
    } else {
        (below.conj() * above).im
    };
    Complex::new((below * above).re, libm::asinh(sinh))
}

/// `magnitude`, negated below the real axis. As in XLA, a zero of either sign is above a branch cut.
fn on_side_of(magnitude: f64, z: Complex) -> f64 {
    if z.im < 0.0 { -magnitude } else { magnitude }
}

pub fn asin(z: Complex) -> Complex {
    let kernel = asin_acos_kernel(z);
    Complex::new(libm::atan2(z.re, kernel.re), on_side_of(kernel.im, z))
}

pub fn acos(z: Complex) -> Complex {
    let kernel = asin_acos_kernel(z);
    Complex::new(libm::atan2(kernel.re, z.re), -on_side_of(kernel.im, z))
}

pub fn asinh(z: Complex) -> Complex {
    over_i(asin(times_i(z)))
}

pub fn acosh(z: Complex) -> Complex {
    let angle = acos(z);
    Complex::new(angle.im.abs(), on_side_of(angle.re, z))
}

pub fn atanh(z: Complex) -> Complex {
    let (x, y) = (z.re.abs(), z.im.abs());
    let (re, im) = if x.is_infinite() || y.is_infinite() {
        (0.0, FRAC_PI_2)
    } else if largest_part(z) > HUGE {
        let half_radius = hypot(x / 2.0, y / 2.0);
        (x / half_radius / 4.0 / half_radius, FRAC_PI_2)
    } else if x == 1.0 && y < 1.0 / HUGE {
        ((LN_2 - libm::log(y)) / 2.0, libm::atan2(y, 0.0) / 2.0)
    } else {
        let re = libm::log1p(4.0 * x / ((1.0 - x).powi(2) + y * y)) / 4.0;
        (re, libm::atan2(2.0 * y, 0.0 - sum_with_squares(-1.0, z)) / 2.0)
    };
    Complex::new(re.copysign(z.re), im.copysign(z.im))
}

pub fn atan(z: Complex) -> Complex {
    over_i(atanh(times_i(z)))
}
