//! Hyperbolic functions, and the inverse functions that need care at extreme arguments.

use std::f64::consts::{FRAC_PI_2, LN_2};

use super::formula::{Operand, Term};

/// `exp(x) / 2` for `x >= 0`, which is finite for a while after `exp(x)` overflows.
fn half_exp(x: Term<'_>) -> Term<'_> {
    // Shifting the argument gives XLA's results, but the shift's rounding error grows with `x`.
    let is_far = x.gt(16.0);
    let power = is_far.select(x * 0.5, x - LN_2).exp();
    is_far.select(power * 0.5 * power, power)
}

pub(super) fn cosh(x: Term<'_>) -> Term<'_> {
    let half = half_exp(x.abs());
    half + 0.25 / half
}

pub(super) fn sinh(x: Term<'_>) -> Term<'_> {
    let (size, excess) = (x.abs(), x.exp_m1());
    let near_zero = 0.5 * (excess + excess / (excess + 1.0));
    let half = half_exp(size);
    size.lt(1.0).select(near_zero, x.sign() * (half - 0.25 / half))
}

pub(super) fn asinh(x: Term<'_>) -> Term<'_> {
    let (size, square) = (x.abs(), x * x);
    let moderate = (size + square / (1.0 + (1.0 + square).sqrt())).ln_1p();
    x.sign() * size.ge(x.huge()).select(size.ln() + LN_2, moderate)
}

pub(super) fn acosh(x: Term<'_>) -> Term<'_> {
    let root = (x - 1.0).sqrt();
    x.ge(x.huge()).select(x.ln() + LN_2, (root * ((x + 1.0).sqrt() + root)).ln_1p())
}

/// The method of Hull, Fairgrieve and Tang, which rearranges every difference that could cancel.
pub(super) fn asin_acos_kernel(z: Term<'_>) -> Term<'_> {
    let (x, y) = (z.real().abs(), z.imag().abs());
    let (above, below, y_squared) = (x + 1.0, x - 1.0, y * y);
    // The distances from -1 and 1, whose mean is the semi-major axis of an ellipse through `z`.
    let (far, near) = (above.hypot(y), below.hypot(y));
    let axis = 0.5 * (far + near);
    let (far_sum, near_sum) = (far + above, near + below.abs());
    let far_excess = y_squared / far_sum;
    let is_inside = x.lt(1.0);

    let mean = 0.5 * (axis + x);
    let outer_cosine = y * (mean / far_sum + mean / near_sum).sqrt();
    let cosine = x.le(1.0).select((mean * (far_excess + near_sum)).sqrt(), outer_cosine);

    let close_excess = 0.5 * (far_excess + is_inside.select(y_squared / near_sum, near_sum));
    let excess = axis.le(1.5).select(close_excess, axis - 1.0);
    let height = (excess + (excess * (axis + 1.0)).sqrt()).ln_1p();
    let height = (is_inside & y.lt(z.tiny())).select(y / (above * -below).sqrt(), height);

    let larger = x.max(y);
    let ratio = larger.eq(f64::INFINITY).select(0.0, x.min(y) / larger);
    let distant_height = LN_2 + larger.ln() + 0.5 * (ratio * ratio).ln_1p();
    let is_distant = larger.ge(z.huge());
    is_distant.select(y, cosine).with_imag(is_distant.select(distant_height, height))
}

pub(super) fn complex_atanh(z: Term<'_>) -> Term<'_> {
    let (x, y) = (z.real().abs(), z.imag());
    let (gap, y_squared) = (1.0 - x, y * y);
    let real = 0.25 * (4.0 * (x / (gap * gap + y_squared))).ln_1p();
    let imag = 0.5 * (y + y).atan2(gap * (1.0 + x) - y_squared);
    let is_at_pole = x.eq(1.0) & y.abs().lt(z.tiny());
    let real = is_at_pole.select(0.5 * (LN_2 - y.abs().ln()), real);

    // Far from the origin the function is `1 / z` plus a quarter turn.
    let larger = x.max(y.abs());
    let ratio = x.min(y.abs()) / larger;
    let inverse = x / larger / (1.0 + ratio * ratio) / larger;
    let is_distant = larger.ge(z.huge());
    let real = is_distant.select(larger.eq(f64::INFINITY).select(0.0, inverse), real);
    let imag = is_distant.select(y.lt(0.0).select(-FRAC_PI_2, FRAC_PI_2.like(y)), imag);
    z.real().lt(0.0).select(-real, real).with_imag(imag)
}
