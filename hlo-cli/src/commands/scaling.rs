//! The speed-up to expect on more cores, from a model of the thread pool.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::Result;
use hlo_backend::{Cancellation, Executable, TensorView};
use serde_json::{Value, json};

use super::program::{Loaded, Program};

const CORES: [usize; 4] = [1, 2, 16, 64];
/// Small kernels run side by side from the third call on.
const FEWEST_CALLS: usize = 3;
/// Calls go on for the first of these, and stop after the second however few they were.
const SPAN: [Duration; 2] = [Duration::from_millis(20), Duration::from_millis(500)];

/// The modelled time of a call on each number of [`CORES`].
pub(super) struct Scaling(Vec<Duration>);

impl Scaling {
    /// `None` for a program that the model does not cover.
    pub(super) fn of(
        program: &Program,
        loaded: &Loaded,
        cancellation: &Cancellation,
    ) -> Result<Option<Self>> {
        let mut times = Vec::new();
        for cores in CORES {
            let Some(executable) = program.compile_for(loaded, cores) else { return Ok(None) };
            let Some(time) = fastest(&executable, &loaded.arguments(), cancellation)? else {
                return Ok(None);
            };
            times.push(time);
        }
        Ok(Some(Self(times)))
    }

    /// Each number of cores with its milliseconds and its speed-up over one.
    fn rows(&self) -> impl Iterator<Item = (usize, f64, f64)> {
        let ms = |time: &Duration| time.as_nanos().max(1) as f64 / 1e6;
        CORES
            .into_iter()
            .zip(&self.0)
            .map(move |(cores, time)| (cores, ms(time), ms(&self.0[0]) / ms(time)))
    }

    pub(super) fn to_json(&self) -> Value {
        self.rows()
            .map(|(cores, ms, speedup)| json!({"cores": cores, "ms": ms, "speedup": speedup}))
            .collect()
    }
}

fn fastest(
    executable: &Executable,
    arguments: &[TensorView<'_>],
    cancellation: &Cancellation,
) -> Result<Option<Duration>> {
    let caller = executable.with_cancellation(cancellation);
    let mut results = caller.call(arguments)?;
    let (start, mut least, mut calls) = (Instant::now(), Duration::MAX, 1);
    while start.elapsed() < SPAN[usize::from(calls < FEWEST_CALLS)] {
        let Some(time) = caller.modelled_time(arguments, &mut results)? else { return Ok(None) };
        (least, calls) = (least.min(time), calls + 1);
    }
    Ok(Some(least))
}

impl fmt::Display for Scaling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "A model, from the time of each task on one core. It leaves out memory bandwidth."
        )?;
        write!(f, "       ms  cores  speed-up")?;
        self.rows()
            .try_for_each(|(cores, ms, speedup)| write!(f, "\n{ms:9.3} {cores:6} {speedup:9.1}"))
    }
}
