//! Complex arithmetic. All but sums and products is done in `F64`, without spurious overflow.

use std::cell::RefCell;
use std::f64::consts::LN_2;

use hlo_loops::{Builder, Type, Unary, Value, math};

use super::Arithmetic::{self, *};
use super::Scalar;
use super::formula::Term;
use super::twofold::two_sum;

/// The power of two by which very large and very small numbers are scaled.
const SCALE_EXPONENT: i32 = 600;
const LARGE: f64 = 1e150;
const SMALL: f64 = 1e-150;

#[derive(Clone, Copy)]
pub(super) struct Complex<'a, 'b> {
    re: Term<'a, 'b>,
    im: Term<'a, 'b>,
}

type Formula = for<'a, 'b> fn(Complex<'a, 'b>, Complex<'a, 'b>) -> Complex<'a, 'b>;

pub(super) fn function(op: Arithmetic) -> Option<Formula> {
    Some(match op {
        Add => |z, w| z.add(w),
        Subtract => |z, w| z.add(w.negate()),
        Multiply => |z, w| z.multiply(w),
        Negate => |z, _| z.negate(),
        Minimum => |z, w| w.unless(z.is_below(w), z),
        Maximum => |z, w| w.unless(w.is_below(z), z),
        Divide => |z, w| z.divide(w),
        Power => |z, w| z.power(w),
        Atan2 => |y, x| {
            let radius = x.multiply(x).add(y.multiply(y)).sqrt();
            x.add(y.times_i()).divide(radius).log().over_i()
        },
        Abs => |z, _| Complex { re: z.abs(), ..z },
        Sign => |z, _| z.sign(),
        Sqrt => |z, _| z.sqrt(),
        Rsqrt => |z, _| z.real(1.0).divide(z.sqrt()),
        Cbrt => |z, _| polar(z.abs().map(math::cbrt), z.angle() / 3.0),
        Exp2 => |z, _| Complex { im: z.im * LN_2, ..z }.exp_by(math::exp2),
        Exponential => |z, _| z.exp(),
        ExponentialMinusOne => |z, _| z.expm1(),
        Log => |z, _| z.log(),
        Log2 => |z, _| z.log2(),
        LogPlusOne => |z, _| z.log1p(),
        Logistic => |z, _| z.real(1.0).divide(z.real(1.0).add(z.negate().exp())),
        Sine => |z, _| z.sin(),
        Cosine => |z, _| z.cos(),
        Tan => |z, _| z.times_i().tanh().over_i(),
        Tanh => |z, _| z.tanh(),
        _ => return None,
    })
}

pub(super) fn apply(b: &mut Builder, op: Arithmetic, x: Scalar, y: Scalar) -> Option<Scalar> {
    let ty = b.ty(x.re);
    let is_plain = matches!(op, Add | Subtract | Multiply | Negate | Minimum | Maximum);
    let working = if is_plain { ty } else { Type::F64 };
    let builder = RefCell::new(b);
    let widen = |value| Term { builder: &builder, value }.map(|b, it| b.convert(it, working));
    let [z, w] = [x, y].map(|it| Some(Complex { re: widen(it.re), im: widen(it.im?) }));
    let result = match op {
        // The square of an `F32` needs no scaling.
        Abs if ty == Type::F32 => Complex { re: z?.length(), ..z? },
        _ => function(op)?(z?, w?),
    };
    let [re, im] = [result.re, result.im].map(|part| part.map(|b, it| b.convert(it, ty)).value);
    Some(if op == Abs { re.into() } else { Scalar::complex(re, im) })
}

fn polar<'a, 'b>(radius: Term<'a, 'b>, angle: Term<'a, 'b>) -> Complex<'a, 'b> {
    Complex { re: radius * angle.map(math::cos), im: radius * angle.map(math::sin) }
}

/// `factor * cosh(x)` and `other * sinh(x)`, which may be finite where those functions are not.
fn hyperbolic<'a, 'b>(
    x: Term<'a, 'b>,
    factor: Term<'a, 'b>,
    other: Term<'a, 'b>,
) -> (Term<'a, 'b>, Term<'a, 'b>) {
    let (is_large, root) = (x.abs().is_above(700.0), (x.abs() * 0.5).map(math::exp));
    let grown = x.abs().map(math::expm1);
    let cosh = (grown * (grown / (grown + 1.0))) * 0.5 + 1.0;
    let sinh = ((grown + grown / (grown + 1.0)) * 0.5).copysign(x);
    let even = (factor * cosh).unless(is_large, factor * root * 0.5 * root);
    let odd = (other * sinh).unless(is_large, other * root.copysign(x) * 0.5 * root);
    let signed_zero = other * x.constant(1.0).copysign(x);
    (even.unless(factor.equals(0.0), factor), odd.unless(other.equals(0.0), signed_zero))
}

impl<'a, 'b> Complex<'a, 'b> {
    fn real(self, number: f64) -> Self {
        Complex { re: self.re.constant(number), im: self.re.constant(0.0) }
    }

    fn each(self, function: impl Fn(Term<'a, 'b>) -> Term<'a, 'b>) -> Self {
        Complex { re: function(self.re), im: function(self.im) }
    }

    fn unless(self, condition: Term<'a, 'b>, other: Self) -> Self {
        Complex { re: self.re.unless(condition, other.re), im: self.im.unless(condition, other.im) }
    }

    fn is_zero(self) -> Term<'a, 'b> {
        self.re.equals(0.0) & self.im.equals(0.0)
    }

    fn is_infinite(self) -> Term<'a, 'b> {
        self.re.is_infinite() | self.im.is_infinite()
    }

    fn is_finite(self) -> Term<'a, 'b> {
        self.re.is_finite() & self.im.is_finite()
    }

    fn is_below(self, other: Self) -> Term<'a, 'b> {
        self.re.is_below(other.re) | self.re.equals(other.re) & self.im.is_below(other.im)
    }

    fn negate(self) -> Self {
        self.each(|part| -part)
    }

    fn times_i(self) -> Self {
        Complex { re: -self.im, im: self.re }
    }

    fn over_i(self) -> Self {
        Complex { re: self.im, im: -self.re }
    }

    fn add(self, other: Self) -> Self {
        Complex { re: self.re + other.re, im: self.im + other.im }
    }

    fn multiply(self, other: Self) -> Self {
        let re = self.re * other.re - self.im * other.im;
        Complex { re, im: self.re * other.im + self.im * other.re }
    }

    /// Smith's method, with C's results for zeros and infinities.
    fn divide(self, divisor: Self) -> Self {
        let is_steep = divisor.re.abs().is_below(divisor.im.abs());
        let [z, w] = [self, divisor].map(|it| it.unless(is_steep, it.over_i()));
        let ratio = w.im / w.re;
        let quotient = Complex { re: z.re + z.im * ratio, im: z.im - z.re * ratio };
        let norm = w.re + w.im * ratio;
        let quotient = quotient.each(|part| part / norm);

        let is_lost = quotient.re.is_nan() & quotient.im.is_nan();
        let direction = |z: Self| {
            z.each(|part| part.constant(0.0).unless(part.is_infinite(), 1.0).copysign(part))
        };
        let conjugate = |z: Self| Complex { im: -z.im, ..z };
        let infinity = divisor.re.constant(f64::INFINITY).copysign(divisor.re);
        let huge = direction(self).multiply(conjugate(divisor)).each(|part| part * f64::INFINITY);
        let tiny = self.multiply(conjugate(direction(divisor))).each(|part| part * 0.0);
        quotient
            .unless(is_lost & self.is_finite() & divisor.is_infinite(), tiny)
            .unless(is_lost & self.is_infinite() & divisor.is_finite(), huge)
            .unless(is_lost & divisor.is_zero(), self.each(|part| part * infinity))
    }

    /// The number times a power of two that makes its square safe, and that power.
    fn scaled(self) -> (Self, Term<'a, 'b>) {
        let size = self.re.abs().zip(self.im.abs(), Builder::max);
        let scale = (size.constant(1.0))
            .unless(size.is_above(LARGE), 2f64.powi(-SCALE_EXPONENT))
            .unless(size.is_below(SMALL), 2f64.powi(SCALE_EXPONENT));
        (self.each(|part| part * scale), scale)
    }

    /// The magnitude of a number that has been scaled.
    fn length(self) -> Term<'a, 'b> {
        let length = self.re.mul_add(self.re, self.im * self.im).sqrt();
        length.unless(self.is_infinite(), f64::INFINITY)
    }

    fn abs(self) -> Term<'a, 'b> {
        let (z, scale) = self.scaled();
        z.length() / scale
    }

    fn angle(self) -> Term<'a, 'b> {
        self.im.zip(self.re, math::atan2)
    }

    fn sign(self) -> Self {
        let z = self.scaled().0;
        z.each(|part| part / z.length()).unless(self.is_zero(), self)
    }

    fn sqrt(self) -> Self {
        let (z, scale) = self.scaled();
        let major = ((z.re.abs() + z.length()) * 0.5).sqrt() / scale.sqrt();
        let minor = (self.im.abs() / (major * 2.0)).unless(self.is_zero(), 0.0);
        let root = Complex { re: major, im: minor };
        let root = root.unless(self.re.is_below(0.0), Complex { re: minor, im: major });
        let root = root.each(|part| part.unless(self.im.is_infinite(), f64::INFINITY));
        Complex { im: root.im.copysign(self.im), ..root }
    }

    fn exp(self) -> Self {
        self.exp_by(math::exp)
    }

    /// The number whose length is `exp` of the real part, and whose angle is the imaginary part.
    fn exp_by(self, exp: fn(&mut Builder, Value) -> Value) -> Self {
        let is_large = self.re.is_above(700.0);
        // A whole number, so that the powers of two stay exact.
        let part = (self.re * 0.5).map(|b, it| b.unary(Unary::Floor, it));
        let part = part.constant(0.0).unless(is_large & self.re.is_finite(), part);
        let (first, second) = ((self.re - part).map(exp), part.map(exp));
        let result = polar(first, self.im).each(|part| part * second);
        Complex { im: result.im.unless(self.im.equals(0.0), self.im), ..result }
    }

    fn expm1(self) -> Self {
        let (exp, half_sine) = (self.exp(), (self.im * 0.5).map(math::sin));
        let near = self.re.map(math::expm1) * self.im.map(math::cos) - half_sine * half_sine * 2.0;
        Complex { re: near.unless(self.re.abs().is_above(1.0), exp.re - 1.0), ..exp }
    }

    /// `re² + im² + addend`, right even where the terms cancel.
    fn norm_plus(self, addend: Term<'a, 'b>) -> Term<'a, 'b> {
        let [(x, x_low), (y, y_low)] = [self.re, self.im].map(|part| {
            let square = part * part;
            (square, part.mul_add(part, -square))
        });
        let mut terms = [x_low, y_low, x, y, addend];
        // Each pass moves the sum into the last term and leaves its errors in the others.
        for _ in 0..2 {
            for next in 1..terms.len() {
                (terms[next], terms[next - 1]) = two_sum(terms[next - 1], terms[next]);
            }
        }
        terms[0] + terms[1] + terms[2] + terms[3] + terms[4]
    }

    /// The logarithm, given `|z|² - 1` for where that is small.
    fn log_with(self, excess: Term<'a, 'b>) -> Self {
        let (z, scale) = self.scaled();
        let shift = f64::from(SCALE_EXPONENT) * LN_2;
        let shift = scale
            .constant(0.0)
            .unless(scale.is_below(1.0), shift)
            .unless(scale.is_above(1.0), -shift);
        let is_near = excess.is_above(-0.75) & excess.is_below(LARGE);
        let far = z.length().map(math::log) + shift;
        Complex { re: far.unless(is_near, excess.map(math::log1p) * 0.5), im: self.angle() }
    }

    fn log(self) -> Self {
        self.log_with(self.norm_plus(self.re.constant(-1.0)))
    }

    fn log2(self) -> Self {
        let log = self.log().each(|part| part / LN_2);
        Complex { re: log.re.unless(self.im.equals(0.0), self.re.abs().map(math::log2)), ..log }
    }

    fn log1p(self) -> Self {
        Complex { re: self.re + 1.0, ..self }.log_with(self.norm_plus(self.re * 2.0))
    }

    fn power(self, exponent: Self) -> Self {
        let (radius, angle) = (self.abs(), self.angle());
        let length = radius.zip(exponent.re, math::pow) * (-exponent.im * angle).map(math::exp);
        let twist = (exponent.im * self.log().re).unless(exponent.im.equals(0.0), 0.0);
        let turn = exponent.re * angle + twist;
        let result = polar(length, turn);
        Complex { im: result.im.unless(turn.equals(0.0), turn), ..result }
            .unless(self.is_zero() & exponent.re.is_above(0.0), self.real(0.0))
            .unless(exponent.is_zero() | self.re.equals(1.0) & self.im.equals(0.0), self.real(1.0))
    }

    fn sin(self) -> Self {
        let (re, im) = hyperbolic(self.im, self.re.map(math::sin), self.re.map(math::cos));
        Complex { re, im }
    }

    fn cos(self) -> Self {
        let (re, im) = hyperbolic(self.im, self.re.map(math::cos), -self.re.map(math::sin));
        Complex { re, im }
    }

    /// `(sinh x cosh x + i sin y cos y) / (sinh² x + cos² y)`, in which nothing cancels. Both sides
    /// of the quotient are multiplied by `4 exp(2|x|)`.
    fn tanh(self) -> Self {
        let (sin, cos) = (self.im.map(math::sin), self.im.map(math::cos));
        let grown = self.re.abs().map(math::expm1);
        let (exp, twice_grown) = (grown + 1.0, grown * (grown + 2.0));
        let weight = (twice_grown + 1.0) * 4.0 * cos;
        let norm = twice_grown.mul_add(twice_grown, weight * cos);
        let re = (twice_grown * (twice_grown + 2.0) / norm).copysign(self.re);
        // An angle that is not finite leaves the result undefined, but for its limit at infinity.
        let is_far = (self.re.abs().is_above(22.0) & self.im.is_finite()) | self.re.is_infinite();
        let im = (weight * sin).unless(is_far, sin * cos * 4.0 / exp) / norm.unless(is_far, exp);
        let re = re.unless(is_far, re.constant(1.0).copysign(self.re));
        Complex { re, im: im.unless(self.re.is_infinite(), 0.0) }
    }
}
