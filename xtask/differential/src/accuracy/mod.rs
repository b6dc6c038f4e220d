//! Whether arithmetic that rounds stays close to a run of the same program in `f64`.

mod interval;
mod oracle;

use std::fmt;

use hlo_backend::{Engine, Options, SimdLevel, Tensor};
use hlo_ops::dialects::stablehlo::AnyOp;
use hlo_ops::ir::{Op, Value};

use self::interval::Interval;
use self::oracle::Parts;
use crate::check::{self, Outcome, catching};
use crate::program::Program;
use crate::xla;

/// The roundings to `f32` by which a sum of any length may be off. A block of a few hundred equal
/// terms, added in order, stays within them.
const SUM_UNITS: f64 = 256.0;
/// A sum that is off by no more roundings than this passes, however lucky XLA is.
const FEW_UNITS: f64 = 4.0;
/// How many times XLA's error ours may be.
const XLA_MULTIPLE: f64 = 4.0;
/// The most [`work`] that the reference engine is given.
const REFERENCE_WORK: usize = 150_000;

/// What runs a program.
#[derive(Clone, Copy, PartialEq)]
pub enum Runner {
    Compiled(SimdLevel),
    Reference,
}

impl fmt::Display for Runner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compiled(level) => write!(f, "--simd {level}"),
            Self::Reference => write!(f, "--engine reference"),
        }
    }
}

impl Runner {
    pub fn all() -> Vec<Self> {
        SimdLevel::ALL.iter().map(|&level| Self::Compiled(level)).chain([Self::Reference]).collect()
    }

    fn options(self) -> Options {
        match self {
            Self::Compiled(level) => Options::new().simd(level).threads(1),
            Self::Reference => Options::new().engine(Engine::Reference),
        }
    }
}

/// The first of `runners` whose results are not accurate, and how.
pub fn first_failure(
    program: &Program,
    runners: &[Runner],
    mut xla: Option<&mut xla::Server<'_>>,
) -> Option<(Runner, String)> {
    let bounds = match catching(|| oracle::bounds(program, SUM_UNITS)) {
        Ok(bounds) => bounds,
        Err(fault) => return Some((runners[0], format!("in f64, {fault}"))),
    };
    let is_light = program.body().ops().map(work).sum::<usize>() <= REFERENCE_WORK;
    let mut rival = None;
    let mut judge = |runner: Runner| -> Outcome {
        let results = program.run(&program.module, &runner.options())?;
        within(&results, &bounds)?;
        if runner == Runner::Compiled(SimdLevel::Native) {
            check::on_threads(program, SimdLevel::Native, &results)?;
        }
        if let Some(theirs) = xla.take().map(|it| it.run(program, &results)).transpose()?.flatten()
        {
            rival = Some((theirs, oracle::bounds(program, FEW_UNITS)?));
        }
        rival.as_ref().map_or(Ok(()), |(theirs, tight)| beside_xla(&results, theirs, tight))
    };
    let mut runners = runners.iter().filter(|&&runner| is_light || runner != Runner::Reference);
    runners.find_map(|&runner| Some((runner, catching(|| judge(runner)).err()?)))
}

/// Each real number of a result, with its element's position and its bounds.
fn numbers<'b>(
    result: &Tensor,
    bounds: &'b Parts,
) -> impl Iterator<Item = (usize, (f64, &'b Interval))> + use<'b> {
    let parts = oracle::numbers(result.as_bytes(), result.element()).into_iter().zip(bounds);
    parts.flat_map(|(numbers, bounds)| numbers.into_iter().zip(bounds).enumerate())
}

fn within(results: &[Tensor], bounds: &[Parts]) -> Outcome {
    for (position, (result, bounds)) in results.iter().zip(bounds).enumerate() {
        let outside = numbers(result, bounds).filter(|(_, (number, it))| !it.contains(*number));
        let miss = |(_, (number, it)): &(usize, (f64, &Interval))| (number - it.exact).abs();
        if let Some((index, (number, it))) = outside.max_by(|a, b| miss(a).total_cmp(&miss(b))) {
            let Interval { low, exact, high } = it;
            let fault = format!("result {position} has {number:?} at element {index}");
            return Err(format!(
                "{fault}; f64 gives {exact:?}, and {low:?} to {high:?} may be right"
            )
            .into());
        }
    }
    Ok(())
}

/// Compares the largest errors, each in units of what a few roundings do to its element.
fn beside_xla(ours: &[Tensor], theirs: &[Tensor], tight: &[Parts]) -> Outcome {
    for (position, bounds) in tight.iter().enumerate() {
        let worst = |results: &[Tensor]| {
            let errors = numbers(&results[position], bounds).map(|(index, (number, it))| {
                let unit = (it.high - it.exact).max(it.exact - it.low);
                // XLA flushes every subnormal, which is no standard to hold ours to.
                ((number - it.exact).abs() / (unit + f64::from(f32::MIN_POSITIVE)), index)
            });
            errors
                .filter(|it| it.0.is_finite())
                .fold((0.0, 0), |a, b| if b.0 > a.0 { b } else { a })
        };
        let ((error, index), (rival, _)) = (worst(ours), worst(theirs));
        if error > XLA_MULTIPLE * rival.max(1.0) {
            let fault = format!("result {position} is {error:.1} units off at element {index}");
            return Err(format!("{fault}, and XLA's is at most {rival:.1} off").into());
        }
    }
    Ok(())
}

/// About how many evaluations of a region the reference engine could do in the time that `op` takes.
fn work(op: Op<'_>) -> usize {
    let count =
        |value: Value<'_>| value.ty().as_tensor().and_then(|it| it.element_count()).unwrap_or(0);
    let [inputs, outputs] =
        [op.operands(), op.results()].map(|it| it.iter().map(count).sum::<usize>());
    match op.cast() {
        Some(AnyOp::ReduceWindow(op)) => {
            outputs * op.window_dimensions().iter().product::<i64>() as usize
        }
        Some(AnyOp::DotGeneral(op)) => {
            ((count(op.lhs()) * count(op.rhs())) as f64 * outputs as f64).sqrt() as usize / 4
        }
        Some(AnyOp::Convolution(op)) => {
            let features = op.dimension_numbers().kernel_output_feature_dimension() as usize;
            let features = op.rhs().ty().static_shape().map_or(1, |shape| shape[features]);
            outputs * (count(op.rhs()) / features) / 4
        }
        _ if op.regions().len() > 0 => inputs,
        _ => outputs / 8,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate;

    /// Intervals could grow until they admit anything, and nothing else would show it.
    #[test]
    fn most_results_have_bounds_that_a_small_error_breaks() {
        let is_tight = |seed| {
            let bounds = oracle::bounds(&generate::rounding_program(seed, 500..2000), SUM_UNITS);
            let mut all = bounds.unwrap().into_iter().flatten().flatten();
            all.any(|it| it.exact != 0.0 && !it.contains(1.05 * it.exact) && !it.contains(f64::NAN))
        };
        assert!((0..30).filter(|&seed| is_tight(seed)).count() >= 22);
    }

    #[test]
    fn an_error_may_be_a_few_times_that_of_xla() {
        let tight = [vec![vec![Interval::new(99.0, 100.0, 101.0)]]];
        let passes = |ours: f32, theirs: f32| {
            let [ours, theirs] = [ours, theirs].map(|x| [Tensor::from_slice(&[], &[x]).unwrap()]);
            beside_xla(&ours, &theirs, &tight).is_ok()
        };
        assert_eq!(
            [passes(103.0, 100.0), passes(110.0, 97.0), passes(110.0, 98.0)],
            [true, true, false]
        );
    }
}
