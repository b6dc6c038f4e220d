//! Nothing is read before it is written, or after something else has overwritten it.
//!
//! The steps are numbered in the order in which they stand. A buffer lives from the first step that
//! touches it to the last, and to the end of each loop that it enters alive.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::FxHashMap;

use super::{Proof, require};
use crate::plan::{Buffer, BufferId, Place, Plan, Step, Work};

#[derive(Clone, Copy, Default)]
struct Lifetime {
    /// The first and the last step. What exists before the call starts at step 0.
    span: Option<(usize, usize)>,
    /// The last loop that it entered alive.
    outlives: Option<usize>,
    /// The first step that changes it.
    changed: Option<usize>,
    /// Whether it has been written on every path to the current step.
    is_written: bool,
}

struct Walk<'a> {
    plan: &'a Plan,
    time: usize,
    lifetimes: Vec<Lifetime>,
    /// The buffers whose `is_written` has been set, in order.
    trail: Vec<BufferId>,
    /// The last step of each loop so far, and the first step and number of each that is open.
    loop_ends: Vec<usize>,
    open_loops: Vec<(usize, usize)>,
}

pub(super) fn check(plan: &Plan) -> Proof {
    let start = |buffer: &Buffer| match buffer.place {
        Place::Argument(_) | Place::Constant(_) | Place::Weight(_) => {
            Lifetime { span: Some((0, 0)), is_written: true, ..Lifetime::default() }
        }
        _ => Lifetime { is_written: buffer.bytes == 0, ..Lifetime::default() },
    };
    let mut walk = Walk {
        plan,
        time: 0,
        lifetimes: plan.buffers.iter().map(start).collect(),
        trail: Vec::new(),
        loop_ends: Vec::new(),
        open_loops: Vec::new(),
    };
    walk.steps(&plan.steps)?;
    walk.check_results()?;
    walk.check_arena()
}

impl Walk<'_> {
    fn steps(&mut self, steps: &[Step]) -> Proof {
        for step in steps {
            self.time += 1;
            match step {
                Step::Launch(launch) => self.launch(*launch)?,
                Step::Overlap(overlap) => {
                    for launch in overlap.launches.clone() {
                        self.time += 1;
                        self.launch(launch)?;
                    }
                    super::overlaps::check(self.plan, overlap)?;
                }
                Step::While { condition, verdict, body } => {
                    let number = self.loop_ends.len();
                    self.loop_ends.push(0);
                    self.open_loops.push((self.time, number));
                    self.steps(condition)?;
                    self.read_scalar(*verdict, size_of::<bool>())?;
                    self.perhaps(body)?;
                    self.open_loops.pop();
                    self.loop_ends[number] = self.time;
                }
                Step::Case { index, branches } => {
                    self.read_scalar(*index, size_of::<i32>())?;
                    let mut counts: FxHashMap<BufferId, usize> = FxHashMap::default();
                    for branch in branches {
                        for id in self.perhaps(branch)? {
                            *counts.entry(id).or_default() += 1;
                        }
                    }
                    counts.retain(|_, count| *count == branches.len());
                    counts.into_keys().for_each(|id| self.mark_written(id));
                }
            }
        }
        Ok(())
    }

    /// Walks steps that may not run, and gives the buffers that only they write.
    fn perhaps(&mut self, steps: &[Step]) -> Proof<Vec<BufferId>> {
        let mark = self.trail.len();
        self.steps(steps)?;
        let written = self.trail.split_off(mark);
        written.iter().for_each(|&id| self.lifetimes[id].is_written = false);
        Ok(written)
    }

    fn launch(&mut self, number: usize) -> Proof {
        let plan = self.plan;
        let launch = plan.launches.get(number).ok_or("a step has no launch")?;
        let kernel = &plan.kernels[launch.kernel];
        let (inputs, outputs) = launch.buffers.split_at(kernel.inputs);
        inputs.iter().try_for_each(|&id| self.read(id))?;
        for &id in outputs {
            // A copy of a donated argument to its result leaves both as they are.
            let changes = !matches!(kernel.work, Work::Copy)
                || self.donated_to(inputs[0]) != Some(plan.buffers[id].place);
            if changes {
                self.lifetimes[id].changed.get_or_insert(self.time);
            }
            self.touch(id);
            self.mark_written(id);
        }
        Ok(())
    }

    fn donated_to(&self, id: BufferId) -> Option<Place> {
        let Place::Argument(at) = self.plan.buffers[id].place else { return None };
        self.plan.donations[at].map(Place::Result)
    }

    fn read_scalar(&mut self, id: BufferId, bytes: usize) -> Proof {
        require!(self.plan.buffer(id)?.bytes == bytes, "%{id} cannot steer a step");
        self.time += 1;
        self.read(id)
    }

    fn read(&mut self, id: BufferId) -> Proof {
        require!(self.lifetimes[id].is_written, "%{id} may be read before it is written");
        self.touch(id);
        Ok(())
    }

    fn mark_written(&mut self, id: BufferId) {
        if !std::mem::replace(&mut self.lifetimes[id].is_written, true) {
            self.trail.push(id);
        }
    }

    fn touch(&mut self, id: BufferId) {
        let lifetime = &mut self.lifetimes[id];
        let first = lifetime.span.map_or(self.time, |span| span.0);
        lifetime.span = Some((first, self.time));
        let outermost = self.open_loops.partition_point(|&(start, _)| start <= first);
        lifetime.outlives = self.open_loops.get(outermost).map(|it| it.1).or(lifetime.outlives);
    }

    /// The first and last step at which a buffer holds something that is needed.
    fn span(&self, id: BufferId) -> Option<(usize, usize)> {
        let Lifetime { span, outlives, .. } = self.lifetimes[id];
        let (first, last) = span.filter(|_| self.plan.buffers[id].bytes > 0)?;
        // Just after the loop, since its last step may be followed by its first.
        Some((2 * first, outlives.map_or(0, |it| 2 * self.loop_ends[it] + 1).max(2 * last)))
    }

    /// Each result is written, but not while the argument that is donated to it is still needed.
    fn check_results(&self) -> Proof {
        let mut results = vec![None; self.plan.results.len()];
        for (buffer, lifetime) in self.plan.buffers.iter().zip(&self.lifetimes) {
            if let Place::Result(at) = buffer.place {
                results[at] = Some(lifetime).filter(|it| it.is_written);
            }
        }
        if let Some(at) = results.iter().position(Option::is_none) {
            return Err(format!("result {at} may not be written"));
        }
        for id in 0..self.plan.buffers.len() {
            let Some(Place::Result(at)) = self.donated_to(id) else { continue };
            let changed = results[at].and_then(|result| result.changed);
            // Within one launch, the kernel decides.
            let is_spared = self.span(id).zip(changed).is_none_or(|(span, it)| span.1 <= 2 * it);
            require!(is_spared, "%{id} is read after result {at} has taken its memory");
        }
        Ok(())
    }

    /// Buffers that live at the same time do not overlap.
    fn check_arena(&self) -> Proof {
        let in_arena = self.plan.buffers.iter().enumerate().filter_map(|(id, buffer)| {
            let Place::Arena { offset } = buffer.place else { return None };
            Some((self.span(id)?, offset, offset + buffer.bytes, id))
        });
        let mut births: Vec<_> = in_arena.collect();
        births.sort_unstable();
        let (mut living, mut deaths) = (BTreeMap::new(), BinaryHeap::new());
        for ((first, last), start, end, id) in births {
            while let Some(&Reverse((death, offset))) = deaths.peek()
                && death < first
            {
                deaths.pop();
                living.remove(&offset);
            }
            if let Some((_, &(other_end, other))) = living.range(..end).next_back() {
                require!(other_end <= start, "%{other} and %{id} overlap while both live");
            }
            living.insert(start, (end, id));
            deaths.push(Reverse((last, start)));
        }
        Ok(())
    }
}
