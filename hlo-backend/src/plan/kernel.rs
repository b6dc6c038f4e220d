//! What one launch computes. A kernel numbers its buffers: first the inputs, then the outputs.

use std::sync::Arc;

use hlo_kernels::{Sort, Strided, TopK};
use hlo_linalg::Fft;
use hlo_loops::Program;

use super::{Description, Host};
use crate::analysis::contraction::Problem;

pub(crate) struct Kernel {
    /// The bytes of each buffer.
    pub sizes: Vec<usize>,
    /// How many of them are inputs.
    pub inputs: usize,
    pub work: Work,
}

pub(crate) enum Work {
    Loops(Loops),
    Contraction(Box<Contraction>),
    Sort(Sorting),
    /// From the only input to the only output, which may be the same buffer.
    Copy,
    /// Gathers the elements of a strided walk, of `width` bytes each, in the only output.
    Transpose {
        source: Input,
        layout: Strided,
        width: usize,
    },
    /// From the only input to the only output.
    Fft(Fft),
    Host(Box<Host>),
}

/// The part of an input from some byte on.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub buffer: usize,
    pub offset: usize,
    pub shifts: Vec<Shift>,
}

/// A distance of `stride` bytes times the integer in an input, clamped to `0..=limit`.
#[derive(Clone, Debug)]
pub(crate) struct Shift {
    pub buffer: usize,
    /// The integer is an `i64` rather than an `i32`.
    pub is_wide: bool,
    pub limit: usize,
    pub stride: usize,
}

/// Generated code, in phases that run one after the other.
pub(crate) struct Loops {
    pub phases: Vec<Phase>,
    /// Whether the calling thread runs every phase, so that the last finds the output in its cache.
    pub stays_on_thread: bool,
    /// The bytes of the buffers that only the phases see, which are numbered after the outputs.
    pub temporaries: Vec<usize>,
    /// The temporary that stands for the caller's stop flag, if there is a `while` to stop.
    pub stop: Option<usize>,
    /// For each output, the inputs whose buffer it may have.
    pub in_place: Vec<Vec<usize>>,
    /// What each call runs. Only one program makes calls, and it is one task.
    pub call_sites: Vec<CallSite>,
    /// The inner loops and branches that a profile times. Number `k` has the probes `2k` and `2k + 1`.
    pub sections: Vec<Description>,
}

/// A loop program's call of a kernel, on buffers of that program.
pub(crate) struct CallSite {
    /// A position in [`Plan::kernels`](super::Plan::kernels), of one that makes no calls itself.
    pub kernel: usize,
    pub description: Description,
}

pub(crate) enum Phase {
    /// Skipped if the two are the same buffer.
    Copy { from: usize, to: usize, bytes: usize },
    /// A program that takes the first few buffers and the number of a task.
    Loops { program: Arc<Program>, tasks: usize },
}

/// A product or convolution on the hand-written kernels, with the rest of its fusion as epilogue.
pub(crate) struct Contraction {
    pub problem: Problem,
    pub operands: [Input; 2],
    /// Which operands are the same bytes of a weight in every call, and so may be packed once.
    pub is_fixed: [bool; 2],
    /// Whether the precision is below `HIGHEST`, so that the products may flush subnormals.
    pub may_flush: bool,
    /// The output that takes the sums, or `None` for scratch memory.
    pub sums: Option<usize>,
    pub epilogue: Option<Epilogue>,
    /// The other buffers with an element for each sum, and the width of those elements.
    pub companions: Vec<(usize, usize)>,
}

/// A program that takes the start and end of the rows and of the columns of a finished tile.
pub(crate) struct Epilogue {
    pub program: Arc<Program>,
    /// The kernel's buffer for each of the program's, or `None` for the one with the sums.
    pub buffers: Vec<Option<usize>>,
}

/// A `sort` or a `top_k`.
pub(crate) struct Sorting {
    pub order: Order,
    /// The buffers of the operands, then of what the comparator captures.
    pub inputs: Vec<usize>,
    /// The buffer of each result that is wanted.
    pub outputs: Vec<Option<usize>>,
}

pub(crate) enum Order {
    Keys(Sort),
    /// The program takes the sorting's inputs and a byte for its verdict, and two positions.
    Comparator(Sort, Arc<Program>),
    TopK(TopK),
}

impl Input {
    pub fn whole(buffer: usize) -> Self {
        Self { buffer, offset: 0, shifts: Vec::new() }
    }
}

impl Kernel {
    /// The kind of kernel, as profiles name it.
    pub fn name(&self) -> &'static str {
        match &self.work {
            Work::Loops(_) => "loops",
            Work::Contraction(contraction) => match contraction.problem {
                Problem::Dot(_) => "dot",
                Problem::Conv(_) => "conv",
            },
            Work::Sort(_) => "sort",
            Work::Copy | Work::Transpose { .. } => "copy",
            Work::Fft(_) => "fft",
            Work::Host(_) => "host",
        }
    }

    /// Its loop programs, in order.
    pub fn programs(&self) -> Vec<&Arc<Program>> {
        match &self.work {
            Work::Loops(loops) => Vec::from_iter(loops.phases.iter().filter_map(|it| match it {
                Phase::Loops { program, .. } => Some(program),
                Phase::Copy { .. } => None,
            })),
            Work::Contraction(it) => it.epilogue.iter().map(|it| &it.program).collect(),
            Work::Sort(Sorting { order: Order::Comparator(_, program), .. }) => vec![program],
            _ => Vec::new(),
        }
    }

    /// The kernels that it calls, by the numbers of the calls.
    pub fn call_sites(&self) -> &[CallSite] {
        if let Work::Loops(loops) = &self.work { &loops.call_sites } else { &[] }
    }

    /// The parts of it that a profile times.
    pub fn sections(&self) -> &[Description] {
        if let Work::Loops(loops) = &self.work { &loops.sections } else { &[] }
    }

    /// For each of the buffers of call `number`, which of the kernel's own it is, if any.
    pub fn passed(&self, number: usize) -> Vec<Option<usize>> {
        let passed = self.programs().into_iter().find_map(|program| {
            let buffers = program.calls().get(number)?.buffers();
            let own = |buffer| program.entry(buffer).filter(|&entry| entry < self.sizes.len());
            Some(buffers.map(own).collect())
        });
        passed.unwrap_or_default()
    }

    /// Whether the buffer with the number `output` may be the one with the number `input`.
    pub fn may_share(&self, output: usize, input: usize) -> bool {
        match &self.work {
            Work::Loops(loops) => {
                loops.in_place.get(output - self.inputs).is_some_and(|it| it.contains(&input))
            }
            Work::Copy => true,
            _ => false,
        }
    }
}
