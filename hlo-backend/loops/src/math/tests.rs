//! Holds each function to its error bound, against `libm` in double precision.

use crate::testing::{Random, each_consumer, elementwise};
use crate::{Builder, Type, Value};

/// The samples for each function. `HLO_MATH_SAMPLES` asks for a longer search.
fn samples() -> usize {
    std::env::var("HLO_MATH_SAMPLES").map_or(3000, |count| count.parse().expect("a count"))
}

/// Special values, then random bits, values of moderate size, and values next to delicate points.
fn inputs(ty: Type, random: &mut Random) -> Vec<u64> {
    let mut inputs = Vec::new();
    while inputs.len() < samples() {
        let spread = [0.5, 1.0, 4.0, 11.0, 110.0, 750.0, 1e5, 1e13][random.below(8)];
        let moderate = (2.0 * random.unit() - 1.0) * spread;
        let delicate = [1.0, -1.0, moderate.round() * std::f64::consts::FRAC_PI_2][random.below(3)];
        let distance = random.word() >> (63 - random.below(ty.mantissa_bits() as usize - 6));
        inputs.extend([
            random.bits(ty),
            ty.float_bits(moderate),
            ty.float_bits(moderate.round()),
            ty.float_bits(delicate).wrapping_sub(distance) & ty.ones(),
        ]);
    }
    inputs
}

/// The distance in units of the last place; infinite for a wrong NaN, infinity or sign.
fn error(ty: Type, actual: f64, exact: f64) -> f64 {
    let rounded = ty.float(ty.float_bits(exact));
    if rounded.is_nan() || actual.is_nan() {
        return if rounded.is_nan() == actual.is_nan() { 0.0 } else { f64::INFINITY };
    }
    if rounded.is_infinite() || actual.is_sign_negative() != rounded.is_sign_negative() {
        return if actual.to_bits() == rounded.to_bits() { 0.0 } else { f64::INFINITY };
    }
    let magnitude = ty.float_bits(rounded.abs());
    (actual - exact).abs() / (ty.float(magnitude ^ 1) - ty.float(magnitude)).abs()
}

fn check(
    bounds: [f64; 2],
    build: &dyn Fn(&mut Builder, &[Value]) -> Value,
    exact: &dyn Fn(f64, f64) -> f64,
) {
    for (ty, bound) in [Type::F32, Type::F64].into_iter().zip(bounds) {
        let random = &mut Random::new(7);
        let (mut xs, mut ys) = (inputs(ty, random), inputs(ty, random));
        ys.rotate_left(1);
        ys[..xs.len() / 2].reverse();
        let specials = Random::specials(ty);
        xs.extend(specials.iter().flat_map(|&x| specials.iter().map(move |_| x)));
        ys.extend(specials.iter().flat_map(|_| &specials));
        for consumer in each_consumer() {
            let results = elementwise(consumer, true, &[(ty, &xs), (ty, &ys)], build);
            let errors = results.iter().zip(xs.iter().zip(&ys)).map(|(&result, (&x, &y))| {
                let (result, x, y) = (ty.float(result), ty.float(x), ty.float(y));
                (error(ty, result, exact(x, y)), x, y, result)
            });
            let (worst, x, y, result) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
            println!("{ty:?} {consumer:?}: {worst:.2} ULP at {x:e}");
            assert!(
                worst <= bound,
                "{ty:?} {consumer:?}: {x:e}, {y:e} gave {result:e}: {worst} ULP"
            );
        }
    }
}

/// Newton's method, on whichever of `erf` and `erfc` keeps the precision.
fn exact_erf_inv(x: f64) -> f64 {
    let a = x.abs();
    if a >= 1.0 || a.is_nan() {
        return if a == 1.0 { x * f64::INFINITY } else { f64::NAN };
    }
    let mut y = if a < 0.5 { a } else { (-(1.0 - a).ln() - 0.6).sqrt() * 0.9 };
    for _ in 0..30 {
        let excess = if a < 0.5 { libm::erf(y) - a } else { (1.0 - a) - libm::erfc(y) };
        y -= excess * (y * y).exp() / std::f64::consts::FRAC_2_SQRT_PI;
    }
    y.copysign(x)
}

/// The `F64` bounds include the error of the reference.
macro_rules! bounds {
    ($($name:ident($x:ident $(, $y:ident)?) within $bounds:tt of $exact:expr;)*) => {$(
        #[test]
        fn $name() {
            let build = |b: &mut Builder, operands: &[Value]| {
                let [$x, $($y,)? ..] = *operands else { unreachable!() };
                super::$name(b, $x $(, $y)?)
            };
            check($bounds, &build, &|$x, _y| { $(let $y = _y;)? $exact });
        }
    )*};
}

bounds! {
    exp(x) within [1.5, 2.0] of libm::exp(x);
    exp2(x) within [1.5, 2.0] of libm::exp2(x);
    expm1(x) within [2.0, 3.0] of libm::expm1(x);
    log(x) within [1.5, 2.0] of libm::log(x);
    log2(x) within [2.0, 2.0] of libm::log2(x);
    log1p(x) within [2.0, 2.0] of libm::log1p(x);
    tanh(x) within [3.0, 5.0] of libm::tanh(x);
    logistic(x) within [3.0, 5.0] of libm::exp(x.min(0.0)) / (1.0 + libm::exp(-x.abs()));
    sin(x) within [2.5, 3.0] of libm::sin(x);
    cos(x) within [2.5, 3.0] of libm::cos(x);
    tan(x) within [0.51, 4.0] of libm::tan(x);
    cbrt(x) within [0.51, 1.5] of libm::cbrt(x);
    rsqrt(x) within [1.5, 0.0] of 1.0 / x.sqrt();
    erf(x) within [2.0, 2.0] of libm::erf(x);
    erfc(x) within [3.0, 5.0] of libm::erfc(x);
    erf_inv(x) within [3.0, 6.0] of exact_erf_inv(x);
    round_away(x) within [0.0, 0.0] of x.round();
    pow(x, y) within [0.51, 1.0] of libm::pow(x, y);
    atan2(x, y) within [2.5, 2.0] of libm::atan2(x, y);
    rem(x, y) within [0.0, 0.0] of libm::fmod(x, y);
}
