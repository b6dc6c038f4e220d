//! The logarithm of the gamma function, and its derivative.
//!
//! A positive `F64` is left to `hlo_loops::math`. For the rest, both reflect a negative argument, step a
//! small one up to where Stirling's series converges, and work in twice the precision, which the
//! cancellation near their zeros takes.

use std::cell::RefCell;
use std::f64::consts::PI;

use hlo_loops::{Builder, Type, Unary, Value, math};

use super::formula::Term;
use super::twofold::{Constant, Twofold, ratio};

const EXACT_PI: Constant = [PI, 1.2246467991473532e-16];
const HALF_LOG_TAU: Constant = [0.9189385332046728, -3.8782941580672414e-17];

/// Below this, the pole at zero is all that there is to either function.
const TINY: f64 = 1e-20;

/// The Bernoulli numbers B2, B4, ..., B30, as fractions.
const BERNOULLI: [(f64, f64); 15] = [
    (1.0, 6.0),
    (-1.0, 30.0),
    (1.0, 42.0),
    (-1.0, 30.0),
    (5.0, 66.0),
    (-691.0, 2730.0),
    (7.0, 6.0),
    (-3617.0, 510.0),
    (43867.0, 798.0),
    (-174611.0, 330.0),
    (854513.0, 138.0),
    (-236364091.0, 2730.0),
    (8553103.0, 6.0),
    (-23749461029.0, 870.0),
    (8615841276005.0, 14322.0),
];

/// A zero of a function, with the first three coefficients of the Taylor series there.
struct Zero {
    at: Constant,
    slope: Constant,
    rest: [f64; 2],
}

const LGAMMA_ZEROS: [Zero; 2] = [
    Zero {
        at: [1.0, 0.0],
        slope: [-0.5772156649015329, 4.942915152430645e-18],
        rest: [0.8224670334241132, -0.40068563438653143],
    },
    Zero {
        at: [2.0, 0.0],
        slope: [0.42278433509846713, 4.942915152430645e-18],
        rest: [0.3224670334241132, -0.0673523010531981],
    },
];
const DIGAMMA_ZERO: Zero = Zero {
    at: [1.4616321449683622, 9.549995429965697e-17],
    slope: [0.9676722454476212, -3.387874303038943e-17],
    rest: [-0.4427631689835921, 0.258499760955651],
};

impl Zero {
    /// `result`, but the series where `x` is very near.
    fn refine<'a, 'b>(&self, result: Term<'a, 'b>, x: Twofold<'a, 'b>) -> Term<'a, 'b> {
        let offset = x - x.constant(self.at);
        let series = [self.slope, [self.rest[0], 0.0], [self.rest[1], 0.0]];
        // Adding zero makes the result at the zero itself positive.
        let series = (offset * offset.polynomial(&series, 1)).high + 0.0;
        result.unless(offset.high.abs().is_below(x.by_precision(2e-4, 5e-7)), series)
    }
}

/// How `x` is taken to the large `z`: to `y = 1 - x` if it is negative, and then by whole steps.
struct Reduction<'a, 'b> {
    is_reflected: Term<'a, 'b>,
    z: Twofold<'a, 'b>,
    /// `y (y + 1) ... (z - 1)`.
    product: Twofold<'a, 'b>,
    /// The derivative of `product` in `y`.
    slope: Twofold<'a, 'b>,
}

impl<'a, 'b> Reduction<'a, 'b> {
    fn of(x: Twofold<'a, 'b>) -> Self {
        let is_reflected = x.high.is_below(0.0);
        let y = x.unless(is_reflected, -x + 1.0);
        let steps = x.by_precision(8, 16);
        let last = f64::from(steps - 1);
        let (zero, one) = (x.constant([0.0; 2]), x.constant([1.0, 0.0]));
        // The factors pair up: `(y + k) (y + last - k) = outer + k (last - k)`.
        let outer = y * (y + last);
        let (product, slope) = (1..steps / 2).map(f64::from).fold((outer, one), |so_far, k| {
            let factor = outer + k * (last - k);
            (so_far.0 * factor, so_far.1 * factor + so_far.0)
        });
        let is_small = y.high.is_below(f64::from(steps));
        Self {
            is_reflected,
            z: y.unless(is_small, y + f64::from(steps)),
            product: one.unless(is_small, product),
            slope: zero.unless(is_small, slope * (y + y + last)),
        }
    }
}

/// The sum of `B(n) / divisor(n) * inverse^(n - 2)` over the even `n`.
fn bernoulli_series<'a, 'b>(inverse: Twofold<'a, 'b>, divisor: fn(f64) -> f64) -> Twofold<'a, 'b> {
    let terms = BERNOULLI.iter().zip(1..).take(inverse.by_precision(8, 15));
    let terms = terms.map(|(&(top, bottom), k)| ratio(top, bottom * divisor(f64::from(2 * k))));
    (inverse * inverse).polynomial(&Vec::from_iter(terms), 6)
}

/// `x` less the nearest integer.
fn fraction<'a, 'b>(x: Twofold<'a, 'b>) -> Twofold<'a, 'b> {
    x.like(x.high - x.high.map(|b, x| b.unary(Unary::RoundEven, x)))
}

/// `sin(π d) / π` for `|d| <= ½`.
fn sine<'a, 'b>(d: Twofold<'a, 'b>) -> Twofold<'a, 'b> {
    let angle = d * d.constant(EXACT_PI);
    let square = angle * angle;
    let degrees = (1..d.by_precision(11, 17)).rev().map(|k| f64::from(2 * k));
    let one = d.constant([1.0, 0.0]);
    d * degrees.fold(one, |sum, n| square * d.constant(ratio(-1.0, n * (n + 1.0))) * sum + 1.0)
}

/// `rare` of `x` where `condition` holds and `usual` elsewhere. It is skipped while no lane needs it.
fn if_any<'a, 'b>(
    condition: Term<'a, 'b>,
    usual: Twofold<'a, 'b>,
    x: Term<'a, 'b>,
    rare: impl for<'c, 'd> FnOnce(Twofold<'c, 'd>) -> Twofold<'c, 'd>,
) -> Twofold<'a, 'b> {
    fn parts(it: Twofold<'_, '_>) -> Vec<Value> {
        [it.high].into_iter().chain(it.low).map(|part| part.value).collect()
    }
    let merged = x.builder.borrow_mut().if_any(condition.value, &parts(usual), |b| {
        parts(rare(Twofold::new(Term { builder: &RefCell::new(b), value: x.value })))
    });
    let part = |index| merged.get(index).map(|&value| Term { value, ..x });
    Twofold { high: part(0).expect("a first part"), low: part(1) }
}

type Function = fn(&mut Builder, Value) -> Value;

/// `of_any` for `x`, but the much shorter `of_positive` for an `F64` that it can take.
fn by_sign(b: &mut Builder, x: Value, of_positive: Function, of_any: Function) -> Value {
    if b.ty(x) != Type::F64 {
        return of_any(b, x);
    }
    let (usual, zero) = (of_positive(b, x), b.float(Type::F64, 0.0));
    let is_rare = b.le(x, zero);
    b.if_any(is_rare, &[usual], |b| vec![of_any(b, x)])[0]
}

pub(super) fn lgamma(b: &mut Builder, x: Value) -> Value {
    by_sign(b, x, math::lgamma_of_positive, lgamma_of_any)
}

/// NaN at every pole, zero included.
pub(super) fn digamma(b: &mut Builder, x: Value) -> Value {
    by_sign(b, x, math::digamma_of_positive, digamma_of_any)
}

fn lgamma_of_any(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value);
    let given = Term { builder: &RefCell::new(b), value };
    let x = Twofold::new(given);
    let Reduction { is_reflected, z, product, .. } = Reduction::of(x);
    let (log, one) = (z.log(), x.constant([1.0, 0.0]));
    let inverse = one / z;
    // In this order nothing overflows before the result does.
    let stirling = (z + -0.5) * (log + -1.0) + (x.constant(HALF_LOG_TAU) + -0.5);
    let stirling = stirling + inverse * bernoulli_series(inverse, |n| n * (n - 1.0));
    let pole = if_any(is_reflected, one, given, |x| {
        let fraction = fraction(x);
        x.constant([1.0, 0.0]) / sine(x.like(fraction.high.abs()))
    });
    let result = stirling - (product * pole).log();
    let result = result.unless(is_reflected, -result);
    let result = if_any(x.high.abs().is_below(TINY), result, given, |x| {
        x.like(-x.high.abs().map(math::log))
    });
    let result = LGAMMA_ZEROS.iter().fold(result.high, |result, zero| zero.refine(result, x));
    let is_pole = is_reflected & fraction(x).high.equals(0.0);
    let result = result.unless(is_pole | result.is_nan() | x.high.is_infinite(), f64::INFINITY);
    result.unless(x.high.is_nan(), x.high).map(|b, it| b.convert(it, ty)).value
}

fn digamma_of_any(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value);
    let given = Term { builder: &RefCell::new(b), value };
    let x = Twofold::new(given);
    let Reduction { is_reflected, z, product, slope } = Reduction::of(x);
    let inverse = x.constant([1.0, 0.0]) / z;
    let series = inverse * (inverse * bernoulli_series(inverse, |n| n) + 0.5);
    let cotangent = if_any(is_reflected, x.constant([0.0; 2]), given, |x| {
        let fraction = fraction(x);
        let complement = -x.like(fraction.high.abs()) + 0.5;
        x.constant(EXACT_PI) * sine(complement) / sine(fraction)
    });
    let result = z.log() - series - slope / product - cotangent;
    let result = DIGAMMA_ZERO.refine(result.high, x);
    let result = result.unless(x.high.abs().is_below(TINY), x.high.constant(-1.0) / x.high);
    let is_pole = x.high.is_below(0.5) & fraction(x).high.equals(0.0);
    let result = result.unless(is_pole, f64::NAN).unless(x.high.equals(f64::INFINITY), x.high);
    result.map(|b, it| b.convert(it, ty)).value
}
