//! A plan as text, for people.

use std::fmt::{self, Display, Formatter};

use hlo_loops::Program;

use super::{Input, Kernel, Order, Phase, Place, Plan, Step, Work};
use crate::analysis::contraction::Problem;

impl Display for Plan {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "plan @{}, with an arena of {} bytes", self.name, self.arena_bytes)?;
        for (id, buffer) in self.buffers.iter().enumerate() {
            write!(f, "buffer %{id}: {} bytes in {}", buffer.bytes, buffer.place)?;
            if let Place::Argument(at) = buffer.place
                && let Some(Some(result)) = self.donations.get(at)
            {
                write!(f, ", donated to result {result}")?;
            }
            writeln!(f)?;
        }
        for (number, kernel) in self.kernels.iter().enumerate() {
            write!(f, "kernel {number}: {kernel}")?;
        }
        self.write_steps(f, &self.steps, 0)
    }
}

impl Plan {
    fn write_launch(&self, f: &mut Formatter<'_>, launch: usize) -> fmt::Result {
        let launch = &self.launches[launch];
        let names: Vec<_> = launch.buffers.iter().map(|id| format!("%{id}")).collect();
        let (inputs, outputs) = names.split_at(self.kernels[launch.kernel].inputs);
        let (inputs, outputs) = (inputs.join(", "), outputs.join(", "));
        let (kernel, source) = (launch.kernel, launch.description.source());
        let line = format!("launch kernel {kernel}({inputs}) -> ({outputs})  ; {source}");
        writeln!(f, "{}", line.trim_end_matches([' ', ';']))
    }

    fn write_steps(&self, f: &mut Formatter<'_>, steps: &[Step], indent: usize) -> fmt::Result {
        for step in steps {
            write!(f, "{:indent$}", "")?;
            match step {
                Step::Launch(launch) => self.write_launch(f, *launch)?,
                Step::Overlap(overlap) => {
                    writeln!(f, "in this order, or by stages and strands")?;
                    let mut positions = Vec::from_iter(overlap.positions());
                    positions.sort_unstable();
                    for (launch, [stage, strand, _]) in positions {
                        write!(f, "{:indent$}  {stage}.{strand}: ", "")?;
                        self.write_launch(f, launch)?;
                    }
                }
                Step::While { condition, verdict, body } => {
                    writeln!(f, "while %{verdict}, after")?;
                    self.write_steps(f, condition, indent + 2)?;
                    writeln!(f, "{:indent$}do", "")?;
                    self.write_steps(f, body, indent + 2)?;
                }
                Step::Case { index, branches } => {
                    writeln!(f, "case %{index}")?;
                    for (number, branch) in branches.iter().enumerate() {
                        writeln!(f, "{:indent$}branch {number}", "")?;
                        self.write_steps(f, branch, indent + 2)?;
                    }
                }
            }
        }
        Ok(())
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Argument(at) => write!(f, "argument {at}"),
            Self::Result(at) => write!(f, "result {at}"),
            Self::Constant(at) => write!(f, "constant {at}"),
            Self::Weight(at) => write!(f, "weight {at}"),
            Self::Arena { offset } => write!(f, "the arena at {offset}"),
            Self::Verdict(at) => write!(f, "the verdict of loop {at}"),
        }
    }
}

impl Display for Input {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "b{} + {}", self.buffer, self.offset)?;
        self.shifts.iter().try_for_each(|shift| {
            write!(f, " + {} * clamp(b{}, 0, {})", shift.stride, shift.buffer, shift.limit)
        })
    }
}

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (inputs, outputs) = self.sizes.split_at(self.inputs);
        writeln!(f, "{} on bytes {inputs:?} -> {outputs:?}", self.name())?;
        match &self.work {
            Work::Loops(loops) => {
                if !loops.temporaries.is_empty() {
                    writeln!(f, "  temporaries {:?}", loops.temporaries)?;
                }
                if loops.stays_on_thread {
                    writeln!(f, "  on one thread")?;
                }
                for phase in &loops.phases {
                    match phase {
                        Phase::Copy { from, to, bytes } => {
                            writeln!(f, "  copy {bytes} bytes from b{from} to b{to}")?;
                        }
                        Phase::Loops { program, tasks } => {
                            writeln!(f, "  tasks: {tasks}")?;
                            write_program(f, program)?;
                        }
                    }
                }
                loops.call_sites.iter().enumerate().try_for_each(|(number, callee)| {
                    let (kernel, source) = (callee.kernel, callee.description.source());
                    writeln!(f, "  call {number} is of kernel {kernel}  ; {source}")
                })
            }
            Work::Contraction(contraction) => {
                match &contraction.problem {
                    Problem::Dot(dot) => writeln!(f, "  {dot:?}")?,
                    Problem::Conv(conv) => writeln!(f, "  {conv:?}")?,
                }
                let name = |at: &Option<usize>| at.map_or("sums".into(), |at| format!("b{at}"));
                let [lhs, rhs] = &contraction.operands;
                let sums = contraction.sums.map_or("scratch memory".into(), |at| format!("b{at}"));
                writeln!(f, "  of {lhs} and {rhs}, with the sums in {sums}")?;
                contraction.epilogue.iter().try_for_each(|epilogue| {
                    let buffers: Vec<String> = epilogue.buffers.iter().map(name).collect();
                    writeln!(f, "  epilogue on {}", buffers.join(", "))?;
                    write_program(f, &epilogue.program)
                })
            }
            Work::Sort(sorting) => match &sorting.order {
                Order::Keys(sort) => writeln!(f, "  {sort:?}"),
                Order::Comparator(sort, program) => {
                    writeln!(f, "  {sort:?}\n  comparator")?;
                    write_program(f, program)
                }
                Order::TopK(top_k) => writeln!(f, "  {top_k:?}"),
            },
            Work::Transpose { source, layout, width } => {
                writeln!(f, "  {layout:?} of {width} bytes each, from {source}")
            }
            Work::Fft(fft) => writeln!(f, "  {fft:?}"),
            Work::Host(host) => writeln!(f, "  {}", host.op),
            Work::Copy => Ok(()),
        }
    }
}

fn write_program(f: &mut Formatter<'_>, program: &Program) -> fmt::Result {
    if program.is_guarded() {
        writeln!(f, "    (guarded)")?;
    }
    program.to_string().lines().try_for_each(|line| writeln!(f, "    {line}"))
}
