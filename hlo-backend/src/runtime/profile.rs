use std::fmt;
use std::time::{Duration, Instant};

use crate::plan::Description;

/// Where the time of one call went. It displays as a table, slowest kernel first.
///
/// ```
/// use hlo_backend::{Executable, Options, TensorView};
///
/// # let text = "func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
/// #     %y = stablehlo.multiply %x, %x : tensor<3xf32>
/// #     return %y : tensor<3xf32>
/// # }";
/// # let module = hlo_ops::text::parse("square.mlir", text)?;
/// let square = Executable::compile(&module, &Options::new())?;
/// let profile = square.profile(&[TensorView::new(&[3], &[1f32, 2.0, 3.0])?])?;
/// let kernel = &profile.kernels()[0];
/// assert!(kernel.calls() == 1 && kernel.time() <= profile.total());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Profile {
    kernels: Vec<KernelProfile>,
}

/// The time that one kernel took.
#[derive(Clone, Debug)]
pub struct KernelProfile {
    name: String,
    source: String,
    calls: u64,
    time: Duration,
    flops_per_call: f64,
    bytes_per_call: f64,
}

impl Profile {
    pub(crate) fn new(kernels: Vec<KernelProfile>) -> Self {
        Self { kernels }
    }

    /// Adds the runs of another process.
    pub(crate) fn add(&mut self, others: &[KernelProfile]) {
        for (kernel, other) in self.kernels.iter_mut().zip(others) {
            kernel.calls += other.calls;
            kernel.time += other.time;
        }
    }

    /// The kernels, in the order of the program, and after them what is inside compiled loops: the
    /// kernels that they call, and their inner loops and branches.
    pub fn kernels(&self) -> &[KernelProfile] {
        &self.kernels
    }

    /// The time of all kernels together.
    pub fn total(&self) -> Duration {
        self.kernels.iter().map(KernelProfile::time).sum()
    }
}

impl KernelProfile {
    pub(super) fn blank(name: String, description: &Description) -> Self {
        Self {
            name,
            source: description.source(),
            calls: 0,
            time: Duration::ZERO,
            flops_per_call: description.flops,
            bytes_per_call: description.bytes,
        }
    }

    /// The kind of kernel and the type of its first result. If no machine code could be made for
    /// it, the name ends in `(interpreted: ` and the reason.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where its last op stands in the source, and the ops that it computes.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// How often it ran.
    pub fn calls(&self) -> u64 {
        self.calls
    }

    /// The time of all those runs, without that of the entries for what is inside it.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// The multiplications and additions of its contraction in all runs; zero if it has none.
    pub fn flops(&self) -> f64 {
        self.flops_per_call * self.calls as f64
    }

    /// The size of its inputs and outputs, times the number of runs.
    pub fn bytes(&self) -> f64 {
        self.bytes_per_call * self.calls as f64
    }
}

/// Fills in the entries of a profile, whose runs may lie one inside the other.
pub(super) struct Stopwatch<'a> {
    entries: &'a mut [KernelProfile],
    /// The entries that are running, innermost last. Only that one is charged.
    open: Vec<usize>,
    since: Instant,
}

impl<'a> Stopwatch<'a> {
    pub(super) fn new(entries: &'a mut [KernelProfile]) -> Self {
        Self { entries, open: Vec::new(), since: Instant::now() }
    }

    pub(super) fn start(&mut self, entry: usize) {
        self.charge();
        self.entries[entry].calls += 1;
        self.open.push(entry);
    }

    /// Ends the innermost run.
    pub(super) fn stop(&mut self) {
        self.charge();
        self.open.pop();
    }

    fn charge(&mut self) {
        let since = std::mem::replace(&mut self.since, Instant::now());
        if let Some(&entry) = self.open.last() {
            self.entries[entry].time += self.since - since;
        }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut kernels: Vec<&KernelProfile> =
            self.kernels.iter().filter(|k| k.calls > 0).collect();
        kernels.sort_by_key(|kernel| std::cmp::Reverse(kernel.time));
        let width = kernels.iter().map(|kernel| kernel.name.len()).max().unwrap_or(0);
        let seconds = |time: Duration| time.as_secs_f64().max(1e-9);
        write!(f, "       ms  share  calls           rate  {:width$}  source", "kernel")?;
        for kernel in kernels {
            let time = seconds(kernel.time);
            let (work, unit) = if kernel.flops() > 0.0 {
                (kernel.flops(), "GFLOP/s")
            } else {
                (kernel.bytes(), "GB/s")
            };
            let (share, rate) = (100.0 * time / seconds(self.total()), work / time / 1e9);
            write!(f, "\n{:9.3} {share:5.1}% {:6} {rate:6.1} {unit:7}", time * 1e3, kernel.calls)?;
            write!(f, "  {:width$}  {}", kernel.name, kernel.source)?;
        }
        Ok(())
    }
}
