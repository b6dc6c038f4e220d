//! Running a program in `f64`, op by op, with bounds on what its own types may give.
//!
//! Elementwise ops are computed here. An engine runs each of the others alone, in `f64`, on the ends
//! of the intervals, so neither fusion nor a kernel for narrow or complex numbers has a part in it.

use std::collections::HashMap;
use std::error::Error;

use hlo_backend::{Engine, Executable, Options, Tensor};
use hlo_ops::dialects::func;
use hlo_ops::dialects::stablehlo::{self, AnyOp};
use hlo_ops::ir::{
    Attribute, Builder, DenseElements, ElementType, FunctionType, InsertPoint, Location, Module,
    Op, TensorType, Type, Value, ValueId,
};

use super::interval::{Interval, UNIT};
use crate::compare;
use crate::program::Program;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The real parts of a tensor, then the imaginary parts if it has any.
pub type Parts = Vec<Vec<Interval>>;

/// The roundings by which a function such as `exp` may be off.
const FUNCTION_UNITS: f64 = 8.0;
/// Whole numbers add exactly in `f32` up to here, in both halves of a complex product.
const WHOLE_LIMIT: f64 = (1 << 23) as f64;
/// What flushing the subnormal terms of a long product may lose.
const FLUSHED: f64 = 1e-31;
/// A sum of up to this many narrow floats may round after each step, as XLA's does.
const ROUNDED_STEPS: usize = 32;
/// Up to this much [work](super::work), the reference engine is quicker than the compiler.
const SMALL: usize = 100;

/// The bounds on each result, if a sum of any length may be off by `units` roundings of the sum of
/// its terms' magnitudes.
pub fn bounds(program: &Program, units: f64) -> Result<Vec<Parts>> {
    let arguments = program.body().arguments().ids().iter().zip(&program.arguments);
    let values = arguments.map(|(&id, elements)| (id, points(elements))).collect();
    let mut oracle = Oracle { units, values };
    for op in program.body().ops().filter(|op| !op.is::<func::Return>()) {
        for (result, mut parts) in op.results().iter().zip(oracle.evaluate(op)?) {
            // One value has one rounding, so only a product with one user may go without.
            let round = match result.uses().len() {
                1 if op.is::<stablehlo::Multiply>() => Interval::perhaps_round,
                1 if is_move(op) => |interval, _: &_| interval,
                _ => Interval::round,
            };
            parts.iter_mut().flatten().for_each(|it| *it = round(*it, element(result)));
            oracle.values.insert(result.id(), parts);
        }
    }
    Ok(program.results().iter().map(|id| oracle.values[id].clone()).collect())
}

/// The numbers in `bytes`, laid out like [`Parts`].
pub fn numbers(bytes: &[u8], element: &ElementType) -> Vec<Vec<f64>> {
    match *element {
        ElementType::Float(format) => vec![compare::parts(bytes, format)],
        ElementType::Complex(format) => {
            let both = compare::parts(bytes, format);
            (0..2).map(|at| both.iter().skip(at).step_by(2).copied().collect()).collect()
        }
        _ => {
            assert_eq!(*element, ElementType::I32, "layers have no other integers");
            vec![bytes.as_chunks().0.iter().map(|&it| i32::from_le_bytes(it).into()).collect()]
        }
    }
}

fn points(elements: &DenseElements) -> Parts {
    let part = |numbers: Vec<f64>| match numbers[..] {
        [splat] => vec![Interval::point(splat); elements.len()],
        _ => numbers.into_iter().map(Interval::point).collect(),
    };
    numbers(elements.raw_bytes(), elements.element()).into_iter().map(part).collect()
}

fn element(value: Value<'_>) -> &ElementType {
    value.ty().element().expect("values are tensors")
}

fn is_move(op: Op<'_>) -> bool {
    matches!(op.cast(), Some(AnyOp::Reshape(_) | AnyOp::Transpose(_) | AnyOp::BroadcastInDim(_)))
}

fn zip(
    a: &[Interval],
    b: &[Interval],
    f: impl Fn(Interval, Interval) -> Interval,
) -> Vec<Interval> {
    a.iter().zip(b).map(|(&a, &b)| f(a, b)).collect()
}

/// A real or complex product, from `multiply` on real parts.
fn product(
    [a, b]: [&Parts; 2],
    multiply: impl Fn(&[Interval], &[Interval]) -> Result<Vec<Interval>>,
) -> Result<Parts> {
    let ([a, i], [b, j]) = (&a[..], &b[..]) else { return Ok(vec![multiply(&a[0], &b[0])?]) };
    Ok(vec![
        zip(&multiply(a, b)?, &multiply(i, j)?, |x, y| x.zip(y, |x, y| x - y)),
        zip(&multiply(a, j)?, &multiply(i, b)?, |x, y| x.zip(y, |x, y| x + y)),
    ])
}

/// The most terms that a reduction, a window or a scatter adds to one element.
fn steps(op: Op<'_>) -> usize {
    let shape = |at| op.operands().at(at).ty().static_shape().unwrap_or_default();
    match op.cast() {
        Some(AnyOp::Reduce(op)) => {
            op.dimensions().iter().map(|&at| shape(0)[at as usize]).product()
        }
        Some(AnyOp::ReduceWindow(op)) => op.window_dimensions().iter().product::<i64>() as usize,
        _ => shape(1).iter().product(),
    }
}

fn is_whole(intervals: &[Interval]) -> bool {
    intervals.iter().all(|it| it.is_point() && it.low == it.low.trunc())
}

struct Oracle {
    units: f64,
    values: HashMap<ValueId, Parts>,
}

impl Oracle {
    /// The results of `op` before they are rounded.
    fn evaluate(&self, op: Op<'_>) -> Result<Vec<Parts>> {
        let operands = Vec::from_iter(op.operands().ids().iter().map(|id| &self.values[id]));
        let binary = |f: &dyn Fn(Interval, Interval) -> Interval| {
            operands[0].iter().zip(operands[1]).map(|(a, b)| zip(a, b, f)).collect()
        };
        let function = |f: fn(f64) -> f64| {
            vec![operands[0][0].iter().map(|x| x.map(f).widen(FUNCTION_UNITS)).collect()]
        };
        Ok(vec![match op.cast().ok_or("only StableHLO ops have bounds")? {
            AnyOp::Constant(constant) => points(constant.value()),
            AnyOp::Convert(_) | AnyOp::Reshape(_) => operands[0].clone(),
            AnyOp::Add(_) => binary(&|a, b| a.zip(b, |a, b| a + b)),
            AnyOp::Subtract(_) => binary(&|a, b| a.zip(b, |a, b| a - b)),
            AnyOp::Maximum(_) => {
                binary(&|a, b| a.zip(b, |a, b| if a > b || a.is_nan() { a } else { b }))
            }
            AnyOp::Divide(_) => binary(&|a, b| match b.contains(0.0) && !b.is_point() {
                true => Interval::unknown(a.exact / b.exact),
                false => a.zip(b, |a, b| a / b).widen(FUNCTION_UNITS),
            }),
            AnyOp::Multiply(_) => {
                let element = element(op.results().at(0));
                product([operands[0], operands[1]], |a, b| {
                    let is_square = std::ptr::eq(a, b);
                    Ok(zip(a, b, |a, b| {
                        let mut product = a.zip(b, |a, b| a * b);
                        if is_square && product.low.is_finite() {
                            product.low = product.low.max(0.0);
                        }
                        product.perhaps_round(element)
                    }))
                })?
            }
            AnyOp::Exponential(_) => function(f64::exp),
            AnyOp::Log(_) => function(f64::ln),
            AnyOp::Tanh(_) => function(f64::tanh),
            AnyOp::Sqrt(_) => function(f64::sqrt),
            AnyOp::Rsqrt(_) => function(|x| 1.0 / x.sqrt()),
            AnyOp::DotGeneral(_) | AnyOp::Convolution(_) => {
                let algorithm = op.cast::<stablehlo::DotGeneral>().and_then(|dot| dot.algorithm());
                let alone = Alone::new(op)?;
                let narrow = algorithm.and_then(|it| it.lhs_precision_type().element().cloned());
                product([operands[0], operands[1]], |a, b| self.contract(&alone, [a, b], &narrow))?
            }
            AnyOp::Reduce(_) | AnyOp::ReduceWindow(_) | AnyOp::Scatter(_) => {
                return self.monotonic(op, &operands);
            }
            _ if is_move(op) => return self.monotonic(op, &operands),
            _ => return Err(format!("`{}` has no bounds", op.name()).into()),
        }])
    }

    /// For an op that moves or adds its operands' elements, or takes their maximum.
    fn monotonic(&self, op: Op<'_>, operands: &[&Parts]) -> Result<Vec<Parts>> {
        let alone = Alone::new(op)?;
        let adds = op.walk().any(|op| op.is::<stablehlo::Add>());
        let count = |value| if matches!(element(value), ElementType::Complex(_)) { 2 } else { 1 };
        let mut results = vec![Parts::new(); op.results().len()];
        for part in 0..op.results().iter().map(count).max().unwrap_or(0) {
            let terms = op.operands().iter().zip(operands).map(|(value, parts)| {
                let terms = &parts[part.min(parts.len() - 1)];
                let is_index = element(value).stored_integer().is_some();
                if adds && !is_index { self.terms_of_sum(op, value, terms) } else { terms.clone() }
            });
            let terms: Vec<_> = terms.collect();
            let run = |end: fn(&Interval) -> f64| {
                alone.run(terms.iter().map(|terms| terms.iter().map(end).collect()))
            };
            let (low, exact, high) = (run(|it| it.low)?, run(|it| it.exact)?, run(|it| it.high)?);
            for (at, _) in op.results().iter().enumerate().filter(|&(_, it)| part < count(it)) {
                let bounds = |i: usize| Interval::new(low[at][i], exact[at][i], high[at][i]);
                results[at].push((0..exact[at].len()).map(bounds).collect());
            }
        }
        Ok(results)
    }

    /// The `terms` that `op` takes from `operand`, with the error of adding them.
    fn terms_of_sum(&self, op: Op<'_>, operand: Value<'_>, terms: &[Interval]) -> Vec<Interval> {
        // A scatter rounds after each update, as the specification and XLA do.
        if let &ElementType::Float(format) = element(operand)
            && format.bit_width() < 32
            && (steps(op) <= ROUNDED_STEPS || op.is::<stablehlo::Scatter>())
        {
            let steps = (steps(op) + 2) as f64;
            let units = steps * f64::from(f32::MANTISSA_DIGITS - 1 - format.mantissa_bits()).exp2();
            let may_overflow = |it: &Interval| format.round(steps * it.magnitude()).is_infinite();
            let term = |it: &Interval| match may_overflow(it) {
                true => Interval::unknown(it.exact),
                false => it.widen(units),
            };
            return terms.iter().map(term).collect();
        }
        let total: f64 = terms.iter().map(|it| it.magnitude()).filter(|it| it.is_finite()).sum();
        if total <= WHOLE_LIMIT && is_whole(terms) {
            return terms.to_vec();
        }
        // Whether a partial sum of huge terms overflows depends on their order.
        let huge = if total > f64::from(f32::MAX) / 2.0 { 1e30 } else { f64::INFINITY };
        let term = |it: &Interval| match it.magnitude() > huge {
            true => Interval::unknown(it.exact),
            false => it.widen(self.units),
        };
        terms.iter().map(term).collect()
    }

    /// For a dot or a convolution, whose algorithm may round the factors to a `narrow` type.
    fn contract(
        &self,
        alone: &Alone,
        given: [&[Interval]; 2],
        narrow: &Option<ElementType>,
    ) -> Result<Vec<Interval>> {
        let factor = |&it: &Interval| {
            let it = narrow.as_ref().map_or(it, |narrow| it.round(narrow));
            // A subnormal may be read as zero.
            let is_subnormal = |x: f64| x.abs() < f32::MIN_POSITIVE.into();
            let low = if is_subnormal(it.low) { it.low.min(0.0) } else { it.low };
            let high = if is_subnormal(it.high) { it.high.max(0.0) } else { it.high };
            Interval { low, high, ..it }
        };
        let factors = given.map(|it| Vec::from_iter(it.iter().map(factor)));
        let run = |of: fn(&Interval) -> f64| -> Result<_> {
            Ok(alone.run(factors.iter().map(|it| it.iter().map(of).collect()))?.remove(0))
        };
        let all = |holds: fn(&Interval) -> bool| factors.iter().flatten().all(holds);
        let (are_points, are_whole) =
            (all(|it| it.is_point()), factors.iter().all(|it| is_whole(it)));
        let floor = if all(|it| it.low >= 0.0) { 0.0 } else { f64::NEG_INFINITY };

        let (exact, most) = (run(|it| it.exact)?, run(|it| it.magnitude())?);
        let is_centred = all(|it| it.low == it.exact && it.high == it.exact);
        let centre = if is_centred { exact.clone() } else { run(|it| (it.low + it.high) / 2.0)? };
        let size =
            if are_points { most.clone() } else { run(|it| (it.low + it.high).abs() / 2.0)? };
        let bounds = |at: usize| {
            let (centre, most) = (centre[at], most[at]);
            if most == 0.0 || are_whole && most <= WHOLE_LIMIT || are_points && centre.is_nan() {
                return Interval::new(centre, exact[at], centre);
            }
            if !most.is_finite() || most > f32::MAX.into() {
                return Interval::unknown(exact[at]);
            }
            let radius = most - size[at] + self.units * UNIT * most + FLUSHED;
            Interval::new((centre - radius).max(floor), exact[at], centre + radius)
        };
        Ok((0..exact.len()).map(bounds).collect())
    }
}

/// One op as a function of its operands, with `f64` in place of every float, complex and result type.
struct Alone(Executable);

impl Alone {
    fn new(op: Op<'_>) -> Result<Self> {
        let in_f64 = |value: Value<'_>| {
            Type::tensor(value.ty().static_shape().unwrap_or_default(), ElementType::F64)
        };
        let mut module = Module::new();
        let body = module.create_region();
        let block = module.create_block(body);
        let inputs = op.operands().iter().map(|it| match element(it).stored_integer() {
            Some(_) => it.ty().clone(),
            None => in_f64(it),
        });
        let (inputs, outputs) =
            (Vec::from_iter(inputs), Vec::from_iter(op.results().iter().map(in_f64)));
        let operands =
            inputs.iter().map(|ty| module.add_argument(block, ty.clone(), Location::unknown()));
        let mut attributes = op.attributes().clone();
        if op.is::<stablehlo::DotGeneral>() || op.is::<stablehlo::Convolution>() {
            let highest = [stablehlo::Precision::Highest; 2].map(Attribute::from);
            attributes.insert("precision_config", Attribute::Array(highest.into()));
            attributes.remove("algorithm");
        }
        let mut operands = Vec::from_iter(operands);
        let mut builder = Builder::new(&mut module, InsertPoint::End(block));
        // A running sum takes linear time only if it is known to start from zero.
        for (operand, value) in operands.iter_mut().zip(op.operands().iter()) {
            let is_zero =
                value.as_constant().is_some_and(|it| it.raw_bytes().iter().all(|&it| it == 0));
            if op.is::<stablehlo::ReduceWindow>()
                && is_zero
                && value.ty().static_shape() == Some(&[])
            {
                let zero =
                    DenseElements::from_floats(TensorType::new(&[], ElementType::F64), [0.0])?;
                *operand = builder.value(stablehlo::Constant::build(zero))?;
            }
        }
        let mut state = op.to_state().attributes(attributes).operands(operands);
        if let Some(combiner) = op.regions().flat_map(|it| it.ops()).next() {
            let scalars = vec![Type::tensor(&[], ElementType::F64); 2 * outputs.len()];
            state = state.regions([builder.region(scalars, |builder, arguments| {
                let pairs = arguments.iter().zip(&arguments[outputs.len()..]);
                let values =
                    pairs.map(|(&a, &b)| builder.value(combiner.to_state().operands([a, b])));
                let values = values.collect::<std::result::Result<Vec<_>, _>>()?;
                builder.insert(stablehlo::Return::build(&values)).map(drop)
            })?]);
        }
        let results = builder.values(state.result_types(outputs.clone()))?;
        builder.insert(func::Return::build(&results))?;
        builder.set_point(InsertPoint::End(builder.module().body().id()));
        builder.insert(func::Func::build(
            "main",
            FunctionType::new(inputs, outputs).into(),
            body,
        ))?;
        let engine = if super::work(op) <= SMALL { Engine::Reference } else { Engine::Compiled };
        Ok(Self(Executable::compile(&module, &Options::new().engine(engine).threads(1))?))
    }

    fn run(&self, operands: impl Iterator<Item = Vec<f64>>) -> Result<Vec<Vec<f64>>> {
        let tensors = self.0.parameters().iter().zip(operands).map(|(port, numbers)| {
            let shape = port.shape().unwrap_or_default();
            match *port.element() {
                ElementType::F64 => Tensor::from_slice(shape, &numbers),
                _ => {
                    Tensor::from_slice(shape, &Vec::from_iter(numbers.iter().map(|&it| it as i32)))
                }
            }
        });
        let tensors = tensors.collect::<std::result::Result<Vec<_>, _>>()?;
        let results = self.0.call(&Vec::from_iter(tensors.iter().map(Tensor::view)))?;
        results.iter().map(|it| Ok(it.as_slice::<f64>()?.to_vec())).collect()
    }
}
