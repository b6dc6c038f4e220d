//! Launches that may run at the same time, because they touch different memory.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{BufferId, Kernel, Place, Plan, Work};

/// Consecutive launches, which give the same results in their own order and in stages.
pub(crate) struct Overlap {
    pub launches: Range<usize>,
    /// The stages run one after another, and the strands of each at the same time.
    pub stages: Vec<Vec<Strand>>,
}

/// Launches that one thread runs in order.
pub(crate) type Strand = Vec<usize>;

/// Who has last written some bytes, and who has read them since.
#[derive(Clone, Default)]
struct Users {
    writer: Option<usize>,
    readers: Vec<usize>,
}

impl Overlap {
    /// Each launch with its stage, its strand and its position in that.
    pub fn positions(&self) -> impl Iterator<Item = (usize, [usize; 3])> {
        self.stages.iter().enumerate().flat_map(|(stage, strands)| {
            strands.iter().enumerate().flat_map(move |(strand, launches)| {
                launches.iter().zip(0..).map(move |(&launch, at)| (launch, [stage, strand, at]))
            })
        })
    }
}

impl Plan {
    /// Whether `kernel` does nothing but write its outputs, and may do so on any thread.
    pub fn is_self_contained(&self, kernel: &Kernel) -> bool {
        match &kernel.work {
            Work::Host(host) => host.op.is_library_call(),
            _ => kernel
                .call_sites()
                .iter()
                .all(|it| self.is_self_contained(&self.kernels[it.kernel])),
        }
    }

    /// For each of `launches`, the earlier ones that it must directly follow, in ascending order:
    /// those that write bytes which it touches, or read bytes which it writes.
    pub fn dependencies(&self, launches: Range<usize>) -> Vec<Vec<usize>> {
        // Each entry holds from its address up to that of the next.
        let mut memory = BTreeMap::from([(0, Users::default())]);
        let dependencies = launches.map(|number| {
            let (launch, mut earlier) = (&self.launches[number], Vec::new());
            for (position, &buffer) in launch.buffers.iter().enumerate() {
                let Some(bytes) = self.addresses(buffer) else { continue };
                for edge in [bytes.start, bytes.end] {
                    if let Some((_, users)) =
                        memory.range(..=edge).next_back().filter(|it| *it.0 < edge)
                    {
                        memory.insert(edge, users.clone());
                    }
                }
                if position < self.kernels[launch.kernel].inputs {
                    for (_, users) in memory.range_mut(bytes) {
                        earlier.extend(users.writer);
                        users.readers.push(number);
                    }
                    continue;
                }
                while let Some((&edge, users)) = memory.range(bytes.clone()).next() {
                    earlier.extend(users.writer.iter().chain(&users.readers));
                    memory.remove(&edge);
                }
                memory.insert(bytes.start, Users { writer: Some(number), readers: Vec::new() });
            }
            earlier.sort_unstable();
            earlier.dedup();
            earlier.pop_if(|last| *last == number);
            earlier
        });
        dependencies.collect()
    }

    /// Where a buffer lies, unless nothing can write it. Each result and verdict has one address
    /// beyond the arena, and a donated argument has that of its result.
    fn addresses(&self, id: BufferId) -> Option<Range<usize>> {
        let buffer = Some(self.buffers[id]).filter(|it| it.bytes > 0)?;
        let beyond = match buffer.place {
            Place::Arena { offset } => return Some(offset..offset + buffer.bytes),
            Place::Argument(at) => self.donations[at]?,
            Place::Result(at) => at,
            Place::Verdict(at) => self.results.len() + at,
            Place::Constant(_) | Place::Weight(_) => return None,
        };
        Some(self.arena_bytes + beyond..self.arena_bytes + beyond + 1)
    }
}
