//! Ops that a group of processes runs together.
//!
//! Every member receives the operands of all and computes its own results from them in the
//! group's order, so that equal results have equal bits. Only a large total is found by one for all.

use std::fmt;
use std::sync::Arc;

use hlo_ops::dialects::stablehlo::{
    AllGather, AllReduce, AllToAll, CollectiveBroadcast, CollectivePermute, CollectiveReduce,
    CrossReplicaSum, ReduceScatter,
};
use hlo_ops::ir::{Attribute, Op, Region, TensorType};

use super::groups::{Groups, Numbering, Pairs};
use super::outputs::{Outputs, zeros};
use super::parts::{Part, copy_part, joined_shape, part_shape};
use super::transport::{Message, Route};
use super::{CalleeTable, Callees, Process, Result, SubroutineId, tensor_types};
use crate::tensor::{Number, Tensor, TensorView, TensorViewMut};

/// From this size on, waiting for a total costs less than finding it again.
const SHARED_TOTAL_BYTES: usize = 1 << 16;

/// A collective among the members of `replica_groups`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Collective {
    groups: Groups,
    purpose: String,
    root: Root,
    pattern: Pattern,
    /// For each result, if the op has a region.
    combiners: Vec<SubroutineId>,
}

/// How each result follows from the members' operands at its position.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Pattern {
    AllGather {
        dimension: usize,
    },
    AllToAll {
        split: usize,
        concat: usize,
    },
    Broadcast,
    Sum,
    AllReduce,
    /// Only the root gets the total. The others get zeros.
    Reduce,
    ReduceScatter {
        dimension: usize,
    },
}

/// Names the op and the settings on which all members must agree.
fn purpose(op: Op<'_>) -> String {
    let declared = op.attributes().iter().filter(|(name, _)| !name.contains('.'));
    let settings = declared.filter_map(|(name, value)| match value {
        Attribute::Integer(integer) => Some(format!(" with {name} {}", integer.value())),
        Attribute::Struct(channel) => {
            Some(format!(" on channel {}", channel.field("handle")?.as_i64()?))
        }
        _ => None,
    });
    format!("`{}`{}", op.name(), settings.collect::<String>())
}

/// Whether a collective singles out one member of each group.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Root {
    None,
    First,
    /// The last operand holds a place in the group for each of the others.
    Dynamic,
}

impl Root {
    fn new(has_dynamic_root: bool) -> Self {
        if has_dynamic_root { Self::Dynamic } else { Self::First }
    }

    fn place(self, messages: &[Arc<Message>], operand: usize) -> Result<usize> {
        let Some(roots) = messages[0].tensors.last().filter(|_| self == Self::Dynamic) else {
            return Ok(0);
        };
        if messages.iter().any(|message| message.tensors.last() != Some(roots)) {
            return Err("is mismatched: the processes name different roots".into());
        }
        let root =
            (operand < roots.len()).then(|| usize::try_from(roots.get(operand).integer()).ok());
        let (root, size) = (root.flatten(), messages.len());
        root.filter(|&root| root < size)
            .ok_or_else(|| format!("has roots {roots} in a group of {size}").into())
    }
}

impl Collective {
    fn new(op: Op<'_>, numbering: Numbering, root: Root, pattern: Pattern) -> Result<Self> {
        let groups = Groups::new(op, numbering)?;
        Ok(Self { groups, purpose: purpose(op), root, pattern, combiners: Vec::new() })
    }

    /// Adds the combiners, each of which works on tensors of a result's shape.
    fn combining(
        mut self,
        op: Op<'_>,
        region: Region<'_>,
        table: &mut dyn CalleeTable,
    ) -> Result<Self> {
        let operands = tensor_types(op.operands().types());
        for (result, operand) in tensor_types(op.results().types()).iter().zip(operands) {
            let ty = result.with_element(operand.element().clone());
            self.combiners.push(table.add_combiner(region, &ty)?);
        }
        Ok(self)
    }

    pub fn all_gather(op: AllGather<'_>) -> Result<Self> {
        let numbering = Numbering::of_global(op.channel_handle(), op.use_global_device_ids());
        let dimension = op.all_gather_dim() as usize;
        Self::new(*op, numbering, Root::None, Pattern::AllGather { dimension })
    }

    pub fn all_to_all(op: AllToAll<'_>) -> Result<Self> {
        let (split, concat) = (op.split_dimension() as usize, op.concat_dimension() as usize);
        let numbering = Numbering::of_local(op.channel_handle());
        Self::new(*op, numbering, Root::None, Pattern::AllToAll { split, concat })
    }

    pub fn broadcast(op: CollectiveBroadcast<'_>) -> Result<Self> {
        let numbering = Numbering::of_local(op.channel_handle());
        Self::new(*op, numbering, Root::new(op.has_dynamic_root()), Pattern::Broadcast)
    }

    pub fn sum(op: CrossReplicaSum<'_>) -> Result<Self> {
        Self::new(*op, Numbering::Replicas, Root::None, Pattern::Sum)
    }

    pub fn all_reduce(op: AllReduce<'_>, table: &mut dyn CalleeTable) -> Result<Self> {
        let numbering = Numbering::of_global(op.channel_handle(), op.use_global_device_ids());
        let collective = Self::new(*op, numbering, Root::None, Pattern::AllReduce)?;
        collective.combining(*op, op.computation(), table)
    }

    pub fn reduce(op: CollectiveReduce<'_>, table: &mut dyn CalleeTable) -> Result<Self> {
        let numbering = Numbering::of_global(op.channel_handle(), op.use_global_device_ids());
        let root = Root::new(op.has_dynamic_root());
        Self::new(*op, numbering, root, Pattern::Reduce)?.combining(*op, op.computation(), table)
    }

    pub fn reduce_scatter(op: ReduceScatter<'_>, table: &mut dyn CalleeTable) -> Result<Self> {
        let numbering = Numbering::of_global(op.channel_handle(), op.use_global_device_ids());
        let pattern = Pattern::ReduceScatter { dimension: op.scatter_dimension() as usize };
        Self::new(*op, numbering, Root::None, pattern)?.combining(*op, op.computation(), table)
    }

    pub fn run(
        &self,
        process: Process<'_>,
        callees: &dyn Callees,
        operands: &[TensorView<'_>],
        outputs: Outputs<'_>,
    ) -> Result<()> {
        let (members, data) = (self.groups.members(process)?, &operands[..outputs.declared.len()]);
        let Some(rank) = members.iter().position(|&member| member == process.id) else {
            if self.root == Root::None {
                return Err(format!("has no group for process {}", process.id).into());
            }
            return outputs.zeros(&Vec::from_iter(data.iter().map(TensorView::ty)));
        };
        let purpose = format!("{} among {members:?}", self.purpose);
        let messages = process.exchange(&members, &purpose, operands)?;
        let types = data.iter().map(|operand| self.pattern.result_type(operand, members.len()));
        let types = types.collect::<Result<Vec<_>>>()?;
        for (position, result) in outputs.buffers(&types)?.into_iter().enumerate() {
            let contributions = Contributions {
                process,
                callees,
                members: &members,
                rank,
                root: self.root.place(&messages, position)?,
                combiner: self.combiners.get(position).copied(),
                tensors: messages.iter().map(|message| &message.tensors[position]).collect(),
            };
            contributions.write(self.pattern, &types[position], result)?;
        }
        Ok(())
    }
}

impl fmt::Display for Collective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "among {}", self.groups)?;
        self.combiners.iter().try_for_each(|combiner| write!(f, ", subroutine {}", combiner.0))
    }
}

impl Pattern {
    /// The type of the result for `operand`, in a group of `count`.
    fn result_type(self, operand: &TensorView<'_>, count: usize) -> Result<TensorType> {
        let own = operand.shape();
        let shape = match self {
            Self::AllGather { dimension } => joined_shape(own, dimension, count),
            Self::AllToAll { split, concat } => {
                joined_shape(&part_shape(own, split, count)?, concat, count)
            }
            Self::ReduceScatter { dimension } => part_shape(own, dimension, count)?,
            Self::Broadcast | Self::Sum | Self::AllReduce | Self::Reduce => own.to_vec(),
        };
        Ok(TensorType::new(&shape, operand.element().clone()))
    }
}

/// One operand of a collective, from every member of the group.
struct Contributions<'a> {
    process: Process<'a>,
    callees: &'a dyn Callees,
    members: &'a [usize],
    /// The process's own place in the group.
    rank: usize,
    /// The place in the group of the member that sends or receives for all.
    root: usize,
    combiner: Option<SubroutineId>,
    tensors: Vec<&'a Tensor>,
}

impl Contributions<'_> {
    /// Overwrites `result`, which has type `ty`.
    fn write(&self, pattern: Pattern, ty: &TensorType, result: &mut [u8]) -> Result<()> {
        let (first, count) = (self.tensors[0], self.tensors.len());
        let part = |shape: &[usize], dimension, which| {
            Part::new(shape, first.element().byte_size(), dimension, which, count)
        };
        let each = self.tensors.iter().map(|tensor| tensor.as_bytes()).enumerate();
        match pattern {
            Pattern::AllGather { dimension } => each.for_each(|(member, bytes)| {
                copy_part(bytes, Part::WHOLE, result, part(first.shape(), dimension, member));
            }),
            Pattern::AllToAll { split, concat } => {
                let shape = part_shape(first.shape(), split, count)?;
                let own = part(&shape, split, self.rank);
                each.for_each(|(member, bytes)| {
                    copy_part(bytes, own, result, part(&shape, concat, member));
                });
            }
            Pattern::Broadcast => result.copy_from_slice(self.tensors[self.root].as_bytes()),
            Pattern::Sum => self.sum(result),
            Pattern::Reduce if self.rank != self.root => result.fill(0),
            Pattern::AllReduce => self.all_reduce(ty, result)?,
            Pattern::Reduce => self.combine(&self.tensors, result)?,
            Pattern::ReduceScatter { dimension } => {
                let share = |(_, bytes)| {
                    let mut share = zeros(ty)?;
                    let own = part(share.shape(), dimension, self.rank);
                    copy_part(bytes, own, share.as_bytes_mut(), Part::WHOLE);
                    Ok(share)
                };
                let shares = each.map(share).collect::<Result<Vec<_>>>()?;
                self.combine(&Vec::from_iter(&shares), result)?;
            }
        }
        Ok(())
    }

    /// Processes compete for cores and memory, so the first member sends a large total to the others.
    fn all_reduce(&self, ty: &TensorType, result: &mut [u8]) -> Result<()> {
        let is_shared = self.members.len() > 2 && result.len() >= SHARED_TOTAL_BYTES;
        let Some(transport) = self.process.transport.filter(|_| is_shared) else {
            return self.combine(&self.tensors, result);
        };
        let from = self.members[0];
        if self.rank > 0 {
            let total = transport.receive(Route::Collective { from, to: self.process.id });
            let total =
                total.ok_or_else(|| format!("waits for process {from}, which has failed"))?;
            result.copy_from_slice(total.tensors[0].as_bytes());
            return Ok(());
        }
        let mut total = zeros(ty)?;
        self.combine(&self.tensors, total.as_bytes_mut())?;
        let total = Arc::new(Message { purpose: String::new(), tensors: vec![total] });
        for &to in &self.members[1..] {
            transport.send(Route::Collective { from, to }, total.clone())?;
        }
        result.copy_from_slice(total.tensors[0].as_bytes());
        Ok(())
    }

    fn sum(&self, result: &mut [u8]) {
        let first = self.tensors[0];
        for position in 0..first.len() {
            let terms = self.tensors.iter().map(|tensor| tensor.get(position));
            let sum = match first.get(position) {
                Number::Integer(_) => Number::Integer(terms.map(Number::integer).sum()),
                _ => Number::Complex(terms.map(Number::complex).sum()),
            };
            sum.store(first.element(), result, position);
        }
    }

    /// Combines one or more `terms` from left to right.
    fn combine(&self, terms: &[&Tensor], result: &mut [u8]) -> Result<()> {
        let combiner = self.combiner.ok_or("has no region to combine with")?;
        let (first, rest) = (terms[0], &terms[1..]);
        if rest.is_empty() {
            result.copy_from_slice(first.as_bytes());
            return Ok(());
        }
        // A combiner may not write what it reads, so the totals alternate between the result and a
        // spare tensor. They start where that leaves the last one in the result.
        let spare_shape = if rest.len() > 1 { first.shape() } else { &[0] };
        let mut spare = zeros(&TensorType::new(spare_shape, first.element().clone()))?;
        let result = TensorViewMut::from_bytes(first.element().clone(), first.shape(), result)?;
        let (mut next, mut last) = match rest.len() % 2 {
            1 => (result, spare.view_mut()),
            _ => (spare.view_mut(), result),
        };
        for (step, term) in rest.iter().enumerate() {
            let total = if step == 0 { first.view() } else { last.view() };
            self.callees.combine(combiner, self.process, &[total, term.view()], &mut next)?;
            std::mem::swap(&mut next, &mut last);
        }
        Ok(())
    }
}

/// A `collective_permute`. A process that is no target of its pairs gets zeros.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Permute {
    pairs: Pairs,
    purpose: String,
}

impl Permute {
    pub fn of(op: CollectivePermute<'_>) -> Self {
        let numbering = Numbering::of_local(op.channel_handle());
        Self { pairs: Pairs::new(Some(op.source_target_pairs()), numbering), purpose: purpose(*op) }
    }

    pub fn run(
        &self,
        process: Process<'_>,
        operands: &[TensorView<'_>],
        outputs: Outputs<'_>,
    ) -> Result<()> {
        let [source, target] = self.pairs.source_and_target(process)?;
        // Hearing from the target too shows that it runs the same op.
        let mut peers: Vec<_> = source.into_iter().chain(target).collect();
        peers.dedup();
        let messages = process.exchange(&peers, &self.purpose, operands)?;
        match source {
            Some(_) => outputs.copy(&messages[0].tensors),
            None => outputs.zeros(&[operands[0].ty()]),
        }
    }
}
