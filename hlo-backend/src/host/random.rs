//! `rng`, whose hidden state is a sequence of seeds for each process.

use std::f64::consts::TAU;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use hlo_ops::dialects::stablehlo::{Rng, RngDistribution};
use hlo_ops::ir::{Attribute, ElementType, TensorType};

use super::outputs::Outputs;
use super::{Process, Result};
use crate::tensor::{Number, TensorView};

/// On an `rng` from a manual computation, the number of the shard that each partition works on.
pub(crate) const SHARDS: &str = "hlo.shards";

/// Output number `position` of SplitMix64.
fn split_mix(seed: u64, position: u64) -> u64 {
    let mut x = seed.wrapping_add(position.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    x = (x ^ x >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    x = (x ^ x >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ x >> 31
}

/// Gives a seed to each `rng` that a process runs, and to each grid that it starts.
pub(crate) struct Seeds {
    origin: u64,
    taken: AtomicU64,
    /// Shards may draw more or less often than each other, which must not put partitions out of step.
    taken_by_shard: AtomicU64,
}

impl Seeds {
    pub(super) const fn new(origin: u64) -> Self {
        Self { origin, taken: AtomicU64::new(0), taken_by_shard: AtomicU64::new(0) }
    }

    /// Those of all calls, which go on from one to the next.
    pub(super) fn of_caller() -> &'static Self {
        static SEEDS: Seeds = Seeds::new(0);
        &SEEDS
    }

    /// Those of one process of the grid that was given `seed`. The partitions of a replica repeat
    /// each other's ops and so draw alike, unless each runs a program of its own.
    pub(super) fn in_grid(seed: u64, process: Process<'_>) -> Self {
        let number = if process.simulation.is_some() { process.id } else { process.replica() };
        Self::new(split_mix(seed, number as u64))
    }

    pub(super) fn next(&self) -> u64 {
        split_mix(self.origin, self.taken.fetch_add(1, Ordering::Relaxed))
    }

    fn next_of_shard(&self, shard: u64) -> u64 {
        let origin = split_mix(!self.origin, shard);
        split_mix(origin, self.taken_by_shard.fetch_add(1, Ordering::Relaxed))
    }
}

/// The numbers of one run of an op.
struct Stream {
    seed: u64,
    drawn: u64,
}

impl Stream {
    fn bits(&mut self) -> u64 {
        self.drawn += 1;
        split_mix(self.seed, self.drawn)
    }

    /// A number in `[0, 1)`.
    fn fraction(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// A number in `[low, high)`, or `low` if there is none.
fn uniform(stream: &mut Stream, element: &ElementType, low: Number, high: Number) -> Number {
    let &ElementType::Float(format) = element else {
        let span = (high.integer() - low.integer()).max(0) as u128;
        return Number::Integer(low.integer() + ((u128::from(stream.bits()) * span) >> 64) as i128);
    };
    let (low, high, share) = (low.real(), high.real(), stream.fraction());
    // What rounds up to `high` goes to `low`, which rounding leaves short by as much.
    let value = format.round(low * (1.0 - share) + high * share);
    Number::Float(if (low..high).contains(&value) { value } else { low })
}

fn normal(stream: &mut Stream, _: &ElementType, mean: Number, deviation: Number) -> Number {
    let radius = (-2.0 * libm::log1p(-stream.fraction())).sqrt();
    Number::Float(mean.real() + deviation.real() * radius * libm::cos(TAU * stream.fraction()))
}

/// An `rng`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Random {
    is_uniform: bool,
    /// As [`SHARDS`] gives them.
    shards: Vec<i64>,
}

impl Random {
    pub fn of(op: Rng<'_>) -> Self {
        let shards = match op.attribute(SHARDS) {
            Some(Attribute::Dims(shards)) => shards.to_vec(),
            _ => Vec::new(),
        };
        Self { is_uniform: op.rng_distribution() == RngDistribution::Uniform, shards }
    }

    pub fn run(
        &self,
        process: Process<'_>,
        operands: &[TensorView<'_>],
        outputs: Outputs<'_>,
    ) -> Result<()> {
        let (element, sizes) = (operands[0].element(), &operands[2]);
        let shape = (0..sizes.len()).map(|d| usize::try_from(sizes.get(d).integer()));
        let shape = shape
            .collect::<Result<Vec<_>, _>>()
            .map_err(|_| format!("cannot have shape {sizes}"))?;
        let result = outputs.buffer(TensorType::new(&shape, element.clone()))?;
        let seed = match self.shards.get(process.partition()) {
            Some(&shard) => process.seeds.next_of_shard(shard as u64),
            None => process.seeds.next(),
        };
        let (mut stream, a, b) =
            (Stream { seed, drawn: 0 }, operands[0].get(0), operands[1].get(0));
        let draw = if self.is_uniform { uniform } else { normal };
        for at in 0..result.len() / element.byte_size() {
            draw(&mut stream, element, a, b).store(element, result, at);
        }
        Ok(())
    }
}

impl fmt::Display for Random {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_uniform { "uniform" } else { "normal" })
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Feeds, Processes};
    use super::*;
    use crate::tensor::Tensor;

    /// The first two seeds of each process, in a call that takes its own from `seeds`.
    fn call(processes: Processes, seeds: &Seeds) -> Vec<u64> {
        let feeds = Feeds::new();
        let draw = |process: Process<'_>, _: &[TensorView<'_>]| {
            Ok(vec![Tensor::from_slice(&[2], &[process.seeds.next(), process.seeds.next()])?])
        };
        let results = processes.run(Process { seeds, ..Process::alone(&feeds) }, &[], &draw);
        results.unwrap()[0].as_slice().unwrap().to_vec()
    }

    #[test]
    fn replicas_ops_and_calls_differ_but_runs_do_not() {
        let run = || {
            let seeds = Seeds::new(0);
            let calls = [Processes::Replicas(8), Processes::One, Processes::Replicas(8)];
            calls.map(|processes| call(processes, &seeds)).concat()
        };
        assert_eq!(std::collections::BTreeSet::from_iter(run()).len(), 34);
        assert_eq!(run(), run());
    }
}
