//! Which processes take part in a collective together.

use std::fmt;

use hlo_ops::dialects::stablehlo::{self, ChannelHandle};
use hlo_ops::ir::{DenseElements, Op};

use super::{Process, Result};

/// What the numbers in a collective's groups stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Numbering {
    /// Replicas, within each partition.
    Replicas,
    /// Partitions, within each replica.
    Partitions,
    /// Replicas, each with all its partitions.
    WholeReplicas,
    /// Processes.
    Global,
}

fn has_channel(channel: Option<ChannelHandle>) -> bool {
    channel.is_some_and(|channel| channel.handle() > 0)
}

impl Numbering {
    /// For an op that has no `use_global_device_ids`.
    pub fn of_local(channel: Option<ChannelHandle>) -> Self {
        if has_channel(channel) { Self::Partitions } else { Self::Replicas }
    }

    pub fn of_global(channel: Option<ChannelHandle>, use_global_device_ids: bool) -> Self {
        match (use_global_device_ids, has_channel(channel)) {
            (true, _) => Self::Global,
            (false, true) => Self::WholeReplicas,
            (false, false) => Self::Replicas,
        }
    }

    /// The number of `process`, how many numbers there are, and what they are called.
    fn scale(self, process: Process<'_>) -> (usize, usize, &'static str) {
        match self {
            Self::Replicas | Self::WholeReplicas => {
                (process.replica(), process.grid.replicas, "replica")
            }
            Self::Partitions => (process.partition(), process.grid.partitions, "partition"),
            Self::Global => (process.id, process.grid.len(), "process"),
        }
    }

    /// The processes that `numbers` stand for, as seen from `process`.
    fn processes(self, process: Process<'_>, numbers: &[usize]) -> Result<Vec<usize>> {
        let (_, count, noun) = self.scale(process);
        if let Some(beyond) = numbers.iter().find(|&&number| number >= count) {
            return Err(format!("names {noun} {beyond}, but the {noun} count is {count}").into());
        }
        let partitions = process.grid.partitions;
        let replicas =
            |partition| numbers.iter().map(move |replica| replica * partitions + partition);
        Ok(match self {
            Self::Replicas => replicas(process.partition()).collect(),
            Self::Partitions => {
                numbers.iter().map(|own| process.replica() * partitions + own).collect()
            }
            Self::WholeReplicas => (0..partitions).flat_map(replicas).collect(),
            Self::Global => numbers.to_vec(),
        })
    }
}

/// The `replica_groups` of an op. Without any, all processes form one group.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Groups {
    numbering: Numbering,
    groups: Vec<Vec<usize>>,
}

impl Groups {
    pub fn new(op: Op<'_>, numbering: Numbering) -> Result<Self> {
        let mut groups = stablehlo::replica_groups(op)?;
        groups.retain(|group| !group.is_empty());
        Ok(Self { numbering, groups })
    }

    /// The members of the group that `process` is in; none if it is in no group.
    pub fn members(&self, process: Process<'_>) -> Result<Vec<usize>> {
        let (own, count, _) = self.numbering.scale(process);
        if self.groups.is_empty() {
            return self.numbering.processes(process, &Vec::from_iter(0..count));
        }
        let group = self.groups.iter().find(|group| group.contains(&own));
        self.numbering.processes(process, group.map_or(&[], Vec::as_slice))
    }
}

impl fmt::Display for Groups {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let members = match self.numbering {
            Numbering::Replicas => "replicas",
            Numbering::Partitions => "partitions",
            Numbering::WholeReplicas => "whole replicas",
            Numbering::Global => "processes",
        };
        match &self.groups[..] {
            [] => write!(f, "all {members}"),
            groups => write!(f, "{members} {groups:?}"),
        }
    }
}

/// The `source_target_pairs` of an op.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Pairs {
    numbering: Numbering,
    /// Sources and targets in turn.
    numbers: Vec<usize>,
}

impl Pairs {
    pub fn new(pairs: Option<&DenseElements>, numbering: Numbering) -> Self {
        let numbers = pairs.and_then(DenseElements::integers).into_iter().flatten();
        Self { numbering, numbers: numbers.map(|number| number as usize).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    /// The process that sends to `process`, and the one that it sends to.
    pub fn source_and_target(&self, process: Process<'_>) -> Result<[Option<usize>; 2]> {
        let processes = self.numbering.processes(process, &self.numbers)?;
        let pairs = processes.as_chunks::<2>().0;
        Ok([0, 1].map(|side| {
            pairs.iter().find(|pair| pair[1 - side] == process.id).map(|pair| pair[side])
        }))
    }
}
