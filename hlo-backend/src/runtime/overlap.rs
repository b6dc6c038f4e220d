//! Decides whether the launches of an overlap run side by side, by trying it.
//!
//! That depends on how long they take, on how much data would move between the cores, and on whether
//! the workers are awake. All three are easier to measure than to predict, and the results are the
//! same either way. Calls at the same time may spoil a measurement, which costs only speed.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use crate::plan::{ALIGNMENT, Overlap};

/// The first runs time each launch. The very first finds the caches cold.
const MEASURED_RUNS: u64 = 2;
/// A trial has enough runs in stages for sleeping workers to turn up, and then a few in order.
const STAGED_RUNS: u64 = 16;
const TRIAL_RUNS: u64 = STAGED_RUNS + 4;
/// Trials are repeated, since the machine's other work comes and goes.
const RUNS_PER_TRIAL: u64 = 4096;
/// A stage that would save less is not worth a job.
const MIN_SAVED_NANOSECONDS: u64 = 1500;
/// Stages must save one part in this many, since later kernels pay for the data that has moved.
const MIN_SAVED_PART: u64 = 8;
/// The count of runs of an overlap that has no stage worth sharing.
const NEVER: u64 = u64::MAX;

pub(super) struct LinkedOverlap {
    pub stages: Vec<Stage>,
    runs: AtomicU64,
    /// The least nanoseconds that each launch has taken.
    launches: Vec<AtomicU64>,
    /// The same for all together in the latest trial: in order, and in stages.
    totals: [AtomicU64; 2],
}

pub(super) struct Stage {
    /// One for each strand, unless scratch memory is lacking.
    pub tasks: usize,
    pub task_bytes: usize,
    is_shared: AtomicBool,
}

/// How to run an overlap this time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Turn {
    /// In order, with a clock on each launch.
    Measure,
    Run {
        is_staged: bool,
        is_trial: bool,
    },
}

impl LinkedOverlap {
    /// `need` gives the scratch memory of a launch. Those that run at once have `budget` together.
    pub(super) fn new(
        overlap: &Overlap,
        need: &dyn Fn(usize) -> usize,
        budget: usize,
        threads: usize,
    ) -> Self {
        let stages = overlap.stages.iter().map(|strands| {
            let most = strands.iter().flatten().map(|&launch| need(launch)).max();
            let task_bytes = most.unwrap_or(0).next_multiple_of(ALIGNMENT);
            let fitting = budget.checked_div(task_bytes).filter(|&count| count < threads);
            let tasks = strands.len().min(fitting.unwrap_or(usize::MAX)).max(1);
            Stage { tasks, task_bytes, is_shared: AtomicBool::new(false) }
        });
        let stages = Vec::from_iter(stages);
        let may_pay = threads > 1 && stages.iter().any(|stage| stage.tasks > 1);
        Self {
            stages,
            runs: AtomicU64::new(if may_pay { 0 } else { NEVER }),
            launches: overlap.launches.clone().map(|_| AtomicU64::new(u64::MAX)).collect(),
            totals: Default::default(),
        }
    }

    pub(super) fn scratch_bytes(&self, threads: usize) -> usize {
        let shared = self.stages.iter().filter(|stage| stage.tasks.min(threads) > 1);
        shared.map(|stage| stage.task_bytes * stage.tasks.min(threads)).max().unwrap_or(0)
    }

    pub(super) fn turn(&self, overlap: &Overlap, threads: usize) -> Turn {
        const IN_ORDER: Turn = Turn::Run { is_staged: false, is_trial: false };
        let runs = self.runs.load(Relaxed);
        if runs == NEVER {
            return IN_ORDER;
        }
        if runs == MEASURED_RUNS && !self.choose_stages(overlap, threads) {
            self.runs.store(NEVER, Relaxed);
            return IN_ORDER;
        }
        self.runs.store(runs + 1, Relaxed);
        let Some(run) = runs.checked_sub(MEASURED_RUNS).map(|it| it % RUNS_PER_TRIAL) else {
            return Turn::Measure;
        };
        if run == 0 {
            self.totals.iter().for_each(|total| total.store(u64::MAX, Relaxed));
        }
        if run < TRIAL_RUNS {
            return Turn::Run { is_staged: run < STAGED_RUNS, is_trial: true };
        }
        let [in_order, staged] = self.totals.each_ref().map(|total| total.load(Relaxed));
        Turn::Run { is_staged: staged < in_order - in_order / MIN_SAVED_PART, is_trial: false }
    }

    /// Records the time of the launch with this `position` in the overlap.
    pub(super) fn record_launch(&self, position: usize, time: Duration) {
        self.launches[position].fetch_min(time.as_nanos() as u64, Relaxed);
    }

    pub(super) fn record_trial(&self, is_staged: bool, time: Duration) {
        self.totals[usize::from(is_staged)].fetch_min(time.as_nanos() as u64, Relaxed);
    }

    /// Marks the stages that are worth sharing, and says whether they could save enough together.
    fn choose_stages(&self, overlap: &Overlap, threads: usize) -> bool {
        // A launch has no time if every run so far has failed before it.
        let time = |&launch: &usize| {
            let time = self.launches[launch - overlap.launches.start].load(Relaxed);
            if time == u64::MAX { 0 } else { time }
        };
        let (mut total, mut saved) = (0, 0);
        for (stage, strands) in self.stages.iter().zip(&overlap.stages) {
            let times = || strands.iter().map(|strand| strand.iter().map(time).sum::<u64>());
            let all: u64 = times().sum();
            let saving = all - times().fold(all / stage.tasks.min(threads) as u64, u64::max);
            stage.is_shared.store(saving >= MIN_SAVED_NANOSECONDS, Relaxed);
            total += all;
            saved += if stage.is_shared() { saving } else { 0 };
        }
        saved > total / MIN_SAVED_PART
    }
}

impl Stage {
    pub(super) fn is_shared(&self) -> bool {
        self.is_shared.load(Relaxed)
    }

    /// Which of so many `strands` a task runs.
    pub(super) fn strands_of(&self, task: usize, strands: usize) -> Range<usize> {
        task * strands / self.tasks..(task + 1) * strands / self.tasks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The turn that follows the first trial, given the nanoseconds of a launch and of a staged run.
    fn verdict(launch: u64, staged: u64) -> Turn {
        let overlap = Overlap { launches: 3..5, stages: vec![vec![vec![3], vec![4]]] };
        let linked = LinkedOverlap::new(&overlap, &|_| 0, 0, 2);
        for _ in 0..MEASURED_RUNS + TRIAL_RUNS {
            match linked.turn(&overlap, 2) {
                Turn::Measure => {
                    (0..2).for_each(|it| linked.record_launch(it, Duration::from_nanos(launch)))
                }
                Turn::Run { is_staged, .. } => {
                    let time = if is_staged { staged } else { 2 * launch };
                    linked.record_trial(is_staged, Duration::from_nanos(time));
                }
            }
        }
        linked.turn(&overlap, 2)
    }

    #[test]
    fn stages_are_kept_only_where_they_have_paid() {
        let turn = |is_staged| Turn::Run { is_staged, is_trial: false };
        assert_eq!(verdict(10_000, 12_000), turn(true));
        assert_eq!(verdict(10_000, 19_000), turn(false));
        assert_eq!(verdict(100, 1), turn(false));
    }

    #[test]
    fn strands_share_tasks_to_stay_within_the_scratch_memory() {
        let overlap = Overlap { launches: 0..9, stages: vec![(0..9).map(|it| vec![it]).collect()] };
        let linked = LinkedOverlap::new(&overlap, &|_| 1024, 3500, 8);
        assert_eq!((linked.stages[0].tasks, linked.scratch_bytes(8)), (3, 3072));
    }
}
