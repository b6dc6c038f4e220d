//! Proves, from a plan alone, that running it is safe.
//!
//! - Each buffer lies within its place.
//! - Each kernel stays within its buffers and writes none of its inputs ([`kernels`]).
//! - Each launch gives its kernel buffers of the sizes that it was made for, writes no argument,
//!   constant or weight, and shares an output only with an input that the kernel allows.
//! - The same holds for each call that a loop program makes of another kernel ([`calls`]).
//! - No launch reads a buffer before another has written it, or after one has overwritten it
//!   ([`lifetimes`]).
//! - Launches that may run at once or change places write nothing that the other touches
//!   ([`overlaps`]).
//!
//! It takes a kernel's word on five things: which outputs may share an input, that its tasks and
//! lanes write different bytes, that it writes the whole of each output, that it writes its own
//! temporaries and outputs before it reads them, and that it reads a fixed constant only as that
//! operand.

mod calls;
mod kernels;
mod lifetimes;
mod overlaps;

use hlo_ops::ir::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ALIGNMENT, Buffer, BufferId, Kernel, Launch, Place, Plan, Work, tensor_bytes};

/// What is wrong, as a sentence.
type Proof<T = ()> = Result<T, String>;

/// Fails with the message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}
use require;

impl Plan {
    /// A failure is a fault of the compiler, never of the program.
    pub fn check(&self) -> Result<(), Diagnostic> {
        self.prove().map_err(|fault| {
            self.error(format_args!("was compiled to an unsafe plan: {fault}"))
                .with_note("this is a bug in the compiler")
        })
    }

    fn prove(&self) -> Proof {
        self.check_buffers()?;
        for (number, kernel) in self.kernels.iter().enumerate() {
            kernels::check(kernel)
                .and_then(|()| calls::check(kernel, &self.kernels[..number]))
                .map_err(|fault| format!("in kernel {number}, {fault}"))?;
        }
        let mut uses: FxHashMap<BufferId, usize> = FxHashMap::default();
        for &id in self.launches.iter().flat_map(|launch| &launch.buffers) {
            *uses.entry(id).or_default() += 1;
        }
        for (number, launch) in self.launches.iter().enumerate() {
            self.check_launch(launch, &uses)
                .map_err(|fault| format!("in launch {number}, {fault}"))?;
        }
        lifetimes::check(self)
    }

    fn check_buffers(&self) -> Proof {
        let mut taken = FxHashSet::default();
        for (id, &Buffer { place, bytes }) in self.buffers.iter().enumerate() {
            let room = match place {
                Place::Argument(at) => self.arguments.get(at).and_then(tensor_bytes),
                Place::Result(at) => self.results.get(at).and_then(tensor_bytes),
                Place::Constant(at) => self.constants.get(at).map(|it| it.as_bytes().len()),
                Place::Weight(at) => self.weights.get(at).map(|it| it.as_bytes().len()),
                Place::Verdict(at) => (at < self.loops).then_some(1),
                Place::Arena { offset } => {
                    require!(offset % ALIGNMENT == 0, "%{id} is not aligned");
                    self.arena_bytes.checked_sub(offset).map(|room| room.min(bytes))
                }
            };
            require!(room == Some(bytes), "the {bytes} bytes of %{id} do not fit {place}");
            let is_shared = matches!(place, Place::Arena { .. });
            require!(is_shared || taken.insert(place), "%{id} is a second buffer in {place}");
        }
        require!(self.donations.len() == self.arguments.len(), "an argument has no donation entry");
        let mut donated = FxHashSet::default();
        for (argument, result) in self.arguments.iter().zip(&self.donations) {
            let Some(result) = *result else { continue };
            let fits = self.results.get(result).map(tensor_bytes) == Some(tensor_bytes(argument));
            require!(fits && donated.insert(result), "result {result} does not suit its donor");
        }
        Ok(())
    }

    fn buffer(&self, id: BufferId) -> Proof<Buffer> {
        self.buffers.get(id).copied().ok_or_else(|| format!("there is no buffer %{id}"))
    }

    fn check_launch(&self, launch: &Launch, uses: &FxHashMap<BufferId, usize>) -> Proof {
        let kernel = self.kernels.get(launch.kernel).ok_or("there is no such kernel")?;
        require!(launch.buffers.len() == kernel.sizes.len(), "the kernel takes other buffers");
        // A donated argument counts as its result, which it may be.
        let mut outputs: FxHashMap<Result<Place, BufferId>, usize> = FxHashMap::default();
        for (number, (&id, &size)) in launch.buffers.iter().zip(&kernel.sizes).enumerate().rev() {
            let Buffer { place, bytes } = self.buffer(id)?;
            require!(bytes == size, "%{id} has {bytes} bytes where the kernel takes {size}");
            let memory = match place {
                Place::Argument(at) => Ok(self.donations[at].map_or(place, Place::Result)),
                Place::Arena { .. } => Err(id),
                _ => Ok(place),
            };
            if number >= kernel.inputs {
                let is_writable =
                    matches!(place, Place::Result(_) | Place::Arena { .. } | Place::Verdict(_));
                require!(is_writable || bytes == 0, "{place} is written");
                require!(
                    outputs.insert(memory, number).is_none() || bytes == 0,
                    "%{id} is two outputs"
                );
            } else if let Some(&output) = outputs.get(&memory).filter(|_| bytes > 0) {
                require!(kernel.may_share(output, number), "%{id} is overwritten while it is read");
            }
        }
        let is_weight =
            |at: usize| matches!(self.buffers[launch.buffers[at]].place, Place::Weight(_));
        // Linking frees a constant that it packs.
        let is_own_constant =
            |id: BufferId| matches!(self.buffers[id].place, Place::Constant(_)) && uses[&id] == 1;
        check_fixed(kernel, &|at| is_weight(at) || is_own_constant(launch.buffers[at]))?;
        kernel.call_sites().iter().enumerate().try_for_each(|(number, callee)| {
            let is_weight = |at: usize| kernel.passed(number)[at].is_some_and(is_weight);
            check_fixed(&self.kernels[callee.kernel], &is_weight)
        })
    }
}

/// An operand that `kernel` packs only once is in a buffer that never changes, and does not move.
fn check_fixed(kernel: &Kernel, is_weight: &dyn Fn(usize) -> bool) -> Proof {
    let Work::Contraction(contraction) = &kernel.work else { return Ok(()) };
    for (operand, _) in contraction.operands.iter().zip(contraction.is_fixed).filter(|it| it.1) {
        let is_fixed = is_weight(operand.buffer) && operand.shifts.is_empty();
        require!(is_fixed, "the operand in b{} is taken to be fixed", operand.buffer);
    }
    Ok(())
}
