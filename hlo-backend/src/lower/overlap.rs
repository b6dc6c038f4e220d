//! Finds the launches that are too small to keep all threads busy, and could run side by side.

use std::ops::Range;

use crate::plan::{Description, Kernel, Overlap, Phase, Plan, Step, Strand, Work};

/// Kernels beyond these sizes have work enough for the threads by themselves.
const MAX_TASKS: usize = 4;
const MAX_FLOPS: f64 = 4e6;
const MAX_BYTES: f64 = 512.0 * 1024.0;

/// Puts each run of narrow launches among `steps` into an overlap, if any two are independent.
pub(super) fn find(plan: &Plan, steps: Vec<Step>) -> Vec<Step> {
    let (mut found, mut run) = (Vec::new(), 0..0);
    let end = |found: &mut Vec<Step>, run: Range<usize>| match stages(plan, run.clone()) {
        Some(stages) => found.push(Step::Overlap(Overlap { launches: run, stages })),
        None => found.extend(run.map(Step::Launch)),
    };
    for step in steps {
        match step {
            Step::Launch(launch) if may_overlap(plan, launch) => {
                if run.end != launch {
                    end(&mut found, std::mem::replace(&mut run, launch..launch));
                }
                run.end += 1;
            }
            _ => {
                end(&mut found, std::mem::take(&mut run));
                found.push(step);
            }
        }
    }
    end(&mut found, run);
    found
}

fn may_overlap(plan: &Plan, launch: usize) -> bool {
    let launch = &plan.launches[launch];
    let kernel = &plan.kernels[launch.kernel];
    plan.is_self_contained(kernel) && is_narrow(plan, kernel, &launch.description)
}

fn is_narrow(plan: &Plan, kernel: &Kernel, description: &Description) -> bool {
    let Work::Loops(loops) = &kernel.work else {
        return description.flops <= MAX_FLOPS && description.bytes <= MAX_BYTES;
    };
    let has_few_tasks = |phase: &Phase| match *phase {
        Phase::Loops { tasks, .. } => tasks <= MAX_TASKS,
        Phase::Copy { bytes, .. } => bytes as f64 <= MAX_BYTES,
    };
    loops.phases.iter().all(has_few_tasks)
        && loops
            .call_sites
            .iter()
            .all(|it| is_narrow(plan, &plan.kernels[it.kernel], &it.description))
}

/// Puts each launch into the earliest stage that it can be in. `None` if no stage has two strands.
fn stages(plan: &Plan, launches: Range<usize>) -> Option<Vec<Vec<Strand>>> {
    let first = Some(launches.start).filter(|_| launches.len() > 1)?;
    let dependencies = plan.dependencies(launches.clone());
    let mut followers = vec![0; launches.len()];
    dependencies.iter().flatten().for_each(|&earlier| followers[earlier - first] += 1);
    // The stage and the strand of each launch so far.
    let (mut stages, mut homes) = (Vec::<Vec<Strand>>::new(), Vec::<(usize, usize)>::new());
    for (launch, earlier) in launches.zip(&dependencies) {
        let home = |other: usize| homes[other - first];
        let latest = earlier.iter().copied().max_by_key(|&other| home(other).0);
        // Only a sole follower stays in the strand, since several could run side by side.
        let continued = latest.filter(|&last| {
            let is_done =
                |&other: &usize| home(other).0 < home(last).0 || home(other) == home(last);
            followers[last - first] == 1 && earlier.iter().all(is_done)
        });
        let (stage, strand) = continued.map(home).unwrap_or_else(|| {
            let stage = latest.map_or(0, |last| home(last).0 + 1);
            stages.resize_with(stages.len().max(stage + 1), Vec::new);
            stages[stage].push(Strand::new());
            (stage, stages[stage].len() - 1)
        });
        stages[stage][strand].push(launch);
        homes.push((stage, strand));
    }
    stages.iter().any(|strands| strands.len() > 1).then_some(stages)
}
