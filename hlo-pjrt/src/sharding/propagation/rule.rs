//! Which dimensions of an op's operands and results are sharded together.
//!
//! As in Shardy, a rule is like an einsum: each dimension is a product of factors, and the tensors
//! that have a factor tend to cut it alike.

use std::iter::zip;

use hlo_ops::dialects::stablehlo::{AnyOp, Convolution, DotGeneral, Gather, Scatter};
use hlo_ops::dialects::{chlo, sdy};
use hlo_ops::ir::{Attribute, Op};
use hlo_ops::traits;

use crate::sharding::annotation::{TO_SHARD, TO_WHOLE};
use crate::sharding::cut::gcd;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// Each device can work on its own tiles.
    Parallel,
    /// It is summed over, so each device would find a part of the result.
    Reduced,
    /// Devices would have to exchange elements.
    Mixed,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Factor {
    pub size: usize,
    pub kind: Kind,
}

pub(crate) struct Rule {
    pub factors: Vec<Factor>,
    /// For each operand and then each result, the factors of each dimension, major first.
    pub tensors: Vec<Vec<Vec<usize>>>,
    shapes: Vec<Vec<usize>>,
}

impl Rule {
    fn new(shapes: Vec<Vec<usize>>) -> Self {
        let tensors = shapes.iter().map(|shape| vec![Vec::new(); shape.len()]).collect();
        Self { factors: Vec::new(), tensors, shapes }
    }

    /// For `count` tensors that are one value.
    pub(super) fn identity(shape: &[usize], count: usize) -> Self {
        let mut rule = Self::new(vec![shape.to_vec(); count]);
        rule.pointwise(|_, _| Some(Kind::Parallel));
        rule
    }

    /// Between a whole tensor and the tile that a manual computation has of it, in either order.
    pub(super) fn boundary(shapes: [&[usize]; 2]) -> Self {
        let mut rule = Self::new(shapes.map(<[_]>::to_vec).to_vec());
        for (dimension, (&from, &to)) in zip(shapes[0], shapes[1]).enumerate() {
            let (tile, whole) = (from.min(to), usize::from(to > from));
            if let Some(count) = from.max(to).checked_div(tile) {
                rule.add_sized(count, Kind::Parallel, [(whole, dimension)]);
                rule.add_sized(tile, Kind::Parallel, [(0, dimension), (1, dimension)]);
            }
        }
        rule
    }

    /// `None` if nothing passes through `op`.
    pub fn of(op: Op<'_>) -> Option<Self> {
        use Kind::{Mixed, Parallel, Reduced};

        let types = op.operands().types().chain(op.results().types());
        let shapes = types.map(|ty| ty.static_shape().map(<[_]>::to_vec));
        let mut rule = Self::new(shapes.collect::<Option<_>>()?);
        let (result, count) = (op.operands().len(), op.results().len());
        let unless_resized = |_, is_resized: bool| (!is_resized).then_some(Parallel);
        if result == 0 || count == 0 {
            return None;
        } else if let Some(stated) = op.attribute("sdy.sharding_rule") {
            return rule.read(&stated.to_string()).map(|()| rule);
        } else if is_elementwise(op) || op.is::<chlo::TopK>() || is_chlo_composite(op) {
            rule.pointwise(unless_resized);
            return Some(rule);
        }
        match op.cast()? {
            AnyOp::BroadcastInDim(op) => {
                for (own, &dimension) in op.broadcast_dimensions().iter().enumerate() {
                    if rule.shapes[0][own] == rule.shapes[1][dimension as usize] {
                        rule.add(Parallel, [(0, own), (1, dimension as usize)]);
                    }
                }
            }
            AnyOp::Transpose(op) => {
                for (dimension, &own) in op.permutation().iter().enumerate() {
                    rule.add(Parallel, [(0, own as usize), (1, dimension)]);
                }
            }
            AnyOp::Reshape(_) => rule.reshape(),
            AnyOp::DotGeneral(op) => rule.dot(op),
            AnyOp::Convolution(op) => rule.convolution(op),
            AnyOp::Gather(op) => rule.gather(op),
            AnyOp::Scatter(op) => rule.scatter(op),
            AnyOp::Reduce(op) => {
                let mut kept = 0..;
                for dimension in 0..rule.shapes[0].len() {
                    let inputs = (0..count).map(|input| (input, dimension));
                    if op.dimensions().contains(&(dimension as i64)) {
                        rule.add(Reduced, inputs);
                    } else {
                        let own = kept.next()?;
                        rule.add(
                            Parallel,
                            inputs.chain((result..result + count).map(|it| (it, own))),
                        );
                    }
                }
            }
            AnyOp::Slice(_) | AnyOp::Pad(_) | AnyOp::Concatenate(_) | AnyOp::ReduceWindow(_) => {
                rule.pointwise(|_, is_resized| Some(if is_resized { Mixed } else { Parallel }));
            }
            AnyOp::Reverse(op) => {
                let is_reversed = |dimension| op.dimensions().contains(&(dimension as i64));
                rule.pointwise(|dimension, _| {
                    Some(if is_reversed(dimension) { Mixed } else { Parallel })
                });
            }
            AnyOp::Sort(op) => {
                let shape = rule.shapes[0].clone();
                let sorted = op.dimension().rem_euclid(shape.len().max(1) as i64) as usize;
                let has_rows = shape.iter().enumerate().any(|(at, &size)| at != sorted && size > 1);
                rule.pointwise(|at, _| {
                    if at == sorted { has_rows.then_some(Mixed) } else { Some(Parallel) }
                });
            }
            AnyOp::DynamicUpdateSlice(_) | AnyOp::SelectAndScatter(_) => {
                for dimension in 0..rule.shapes[0].len() {
                    let is_full = rule.shapes[1][dimension] == rule.shapes[0][dimension];
                    let tensors = [0, result].into_iter().chain(is_full.then_some(1));
                    rule.add(Parallel, tensors.map(|tensor| (tensor, dimension)));
                }
            }
            AnyOp::CustomCall(call) => match call.call_target_name() {
                TO_SHARD | TO_WHOLE => {
                    return Some(Self::boundary([&rule.shapes[0], &rule.shapes[result]]));
                }
                "ApproxTopK" | "mhlo.topk" | "mhlo.erf" => rule.pointwise(unless_resized),
                _ => {
                    let batch = batch_rank(op)?;
                    rule.pointwise(|at, is_resized| unless_resized(at, is_resized || at >= batch));
                }
            },
            AnyOp::DynamicSlice(_)
            | AnyOp::BitcastConvert(_)
            | AnyOp::Fft(_)
            | AnyOp::Cholesky(_)
            | AnyOp::TriangularSolve(_)
            | AnyOp::AllReduce(_)
            | AnyOp::AllGather(_)
            | AnyOp::AllToAll(_)
            | AnyOp::ReduceScatter(_)
            | AnyOp::CollectivePermute(_)
            | AnyOp::CollectiveBroadcast(_) => rule.pointwise(unless_resized),
            _ => return None,
        }
        Some(rule)
    }

    pub(super) fn elements(&self, tensor: usize) -> usize {
        self.shapes[tensor].iter().fold(1, |count, &size| count.saturating_mul(size))
    }

    /// Adds a factor that is the whole of each of `places`: a tensor and one of its dimensions.
    fn add(&mut self, kind: Kind, places: impl IntoIterator<Item = (usize, usize)>) {
        let places = Vec::from_iter(places);
        let size = places.iter().map(|&(tensor, dimension)| self.shapes[tensor][dimension]).max();
        self.add_sized(size.unwrap_or(1), kind, places);
    }

    fn add_sized(
        &mut self,
        size: usize,
        kind: Kind,
        places: impl IntoIterator<Item = (usize, usize)>,
    ) {
        for (tensor, dimension) in places {
            self.tensors[tensor][dimension].push(self.factors.len());
        }
        self.factors.push(Factor { size, kind });
    }

    /// Ties the dimensions with one number. `kind` is told that, and whether their sizes differ.
    fn pointwise(&mut self, kind: impl Fn(usize, bool) -> Option<Kind>) {
        for dimension in 0..self.shapes.iter().map(Vec::len).max().unwrap_or(0) {
            let tensors = Vec::from_iter(
                (0..self.shapes.len()).filter(|&it| dimension < self.shapes[it].len()),
            );
            let size = |tensor: usize| self.shapes[tensor][dimension];
            if let Some(kind) =
                kind(dimension, tensors.iter().any(|&it| size(it) != size(tensors[0])))
            {
                self.add(kind, tensors.into_iter().map(|tensor| (tensor, dimension)));
            }
        }
    }

    /// Two dimensions that start at the same row-major position share their major factor.
    fn reshape(&mut self) {
        if self.shapes[0].contains(&0) {
            return;
        }
        let mut left = self.shapes.clone();
        let mut done = [1usize; 2];
        let next = |sizes: &[usize]| sizes.iter().position(|&size| size > 1);
        while let (Some(from), Some(to)) = (next(&left[0]), next(&left[1])) {
            let common = gcd(left[0][from], left[1][to]);
            let places = [(0, from), (1, to)];
            let behind = usize::from(done[1] < done[0]);
            let (size, places) = if done[0] == done[1] && common > 1 {
                (common, &places[..])
            } else {
                // The side that is behind goes on alone, to where the other is if it can stop there.
                let (own, gap) = (left[behind][places[behind].1], done[1 - behind] / done[behind]);
                let meets =
                    gap > 1 && done[behind] * gap == done[1 - behind] && own.is_multiple_of(gap);
                (if meets { gap } else { own }, &places[behind..=behind])
            };
            for &(side, dimension) in places {
                left[side][dimension] /= size;
                done[side] *= size;
            }
            self.add_sized(size, Kind::Parallel, places.iter().copied());
        }
        // What is left on one side is minor to the factors that its dimension already has.
        for (side, sizes) in left.iter().enumerate() {
            for (dimension, &size) in sizes.iter().enumerate().filter(|it| *it.1 > 1) {
                self.add_sized(size, Kind::Parallel, [(side, dimension)]);
            }
        }
    }

    fn dot(&mut self, op: DotGeneral<'_>) {
        let numbers = op.dot_dimension_numbers();
        let batch = [numbers.lhs_batching_dimensions(), numbers.rhs_batching_dimensions()];
        let summed = [numbers.lhs_contracting_dimensions(), numbers.rhs_contracting_dimensions()];
        for (dimension, (&lhs, &rhs)) in zip(batch[0], batch[1]).enumerate() {
            self.add(Kind::Parallel, [(0, lhs as usize), (1, rhs as usize), (2, dimension)]);
        }
        let free = [0, 1].map(|side| others(self.shapes[side].len(), &[batch[side], summed[side]]));
        let free =
            [0, 1].into_iter().flat_map(|side| free[side].iter().map(move |&own| (side, own)));
        for (dimension, place) in zip(batch[0].len().., free) {
            self.add(Kind::Parallel, [place, (2, dimension)]);
        }
        for (&lhs, &rhs) in zip(summed[0], summed[1]) {
            self.add(Kind::Reduced, [(0, lhs as usize), (1, rhs as usize)]);
        }
    }

    fn convolution(&mut self, op: Convolution<'_>) {
        let numbers = op.dimension_numbers();
        let at = |tensor: usize, dimension: i64| (tensor, dimension as usize);
        let (batch, features) =
            (at(0, numbers.input_batch_dimension()), at(0, numbers.input_feature_dimension()));
        let outputs = [
            at(1, numbers.kernel_output_feature_dimension()),
            at(2, numbers.output_feature_dimension()),
        ];
        let mut per_group = self.shapes[2][outputs[1].1];
        for (groups, grouped) in
            [(op.batch_group_count(), batch), (op.feature_group_count(), features)]
        {
            if groups > 1 {
                self.add_sized(groups as usize, Kind::Parallel, [grouped, outputs[0], outputs[1]]);
                per_group /= groups as usize;
            }
        }
        self.add_sized(per_group, Kind::Parallel, outputs);
        let examples = at(2, numbers.output_batch_dimension());
        self.add_sized(self.shapes[2][examples.1], Kind::Parallel, [batch, examples]);
        for (&from, &to) in
            zip(numbers.input_spatial_dimensions(), numbers.output_spatial_dimensions())
        {
            if self.shapes[2][to as usize] > 1 {
                self.add(Kind::Mixed, [at(0, from), at(2, to)]);
            }
        }
        // With groups this is only a part of a dimension, so it is not offered for slicing.
        let inputs = at(1, numbers.kernel_input_feature_dimension());
        self.add_sized(self.shapes[1][inputs.1], Kind::Mixed, [features, inputs]);
    }

    fn gather(&mut self, op: Gather<'_>) {
        let numbers = op.dimension_numbers();
        let indexing = Indexing {
            window: numbers.offset_dims(),
            collapsed: numbers.collapsed_slice_dims(),
            batch: [numbers.operand_batching_dims(), numbers.start_indices_batching_dims()],
            index_vector: numbers.index_vector_dim() as usize,
        };
        self.indexed(&indexing, [&[0], &[1], &[2]], Kind::Parallel);
    }

    fn scatter(&mut self, op: Scatter<'_>) {
        let (numbers, count) = (op.scatter_dimension_numbers(), op.results().len());
        let indexing = Indexing {
            window: numbers.update_window_dims(),
            collapsed: numbers.inserted_window_dims(),
            batch: [numbers.input_batching_dims(), numbers.scatter_indices_batching_dims()],
            index_vector: numbers.index_vector_dim() as usize,
        };
        let arrays = Vec::from_iter((0..count).chain(2 * count + 1..3 * count + 1));
        self.indexed(
            &indexing,
            [&arrays, &[count], &Vec::from_iter(count + 1..=2 * count)],
            Kind::Reduced,
        );
        for dimension in 0..self.shapes[0].len() {
            if self.tensors[0][dimension].is_empty() {
                self.add(Kind::Parallel, arrays.iter().map(|&array| (array, dimension)));
            }
        }
    }

    /// Takes the tensors that are indexed, the indices, and those that hold the slices. `listed` is
    /// the kind of the dimensions along which indices are only listed.
    fn indexed(
        &mut self,
        indexing: &Indexing<'_>,
        [arrays, indices, slices]: [&[usize]; 3],
        listed: Kind,
    ) {
        let all = |tensors: &[usize], dimension| {
            Vec::from_iter(tensors.iter().map(|&it| (it, dimension)))
        };
        let (array, slice) = (self.shapes[arrays[0]].clone(), self.shapes[slices[0]].clone());
        for (own, &dimension) in
            zip(others(array.len(), &[indexing.collapsed, indexing.batch[0]]), indexing.window)
        {
            if array[own] == slice[dimension as usize] {
                self.add(
                    Kind::Parallel,
                    [all(arrays, own), all(slices, dimension as usize)].concat(),
                );
            }
        }
        for (number, dimension) in others(slice.len(), &[indexing.window]).into_iter().enumerate() {
            let own = number + usize::from(number >= indexing.index_vector);
            let places = [all(indices, own), all(slices, dimension)].concat();
            match zip(indexing.batch[0], indexing.batch[1]).find(|pair| *pair.1 == own as i64) {
                Some((&batch, _)) => {
                    self.add(Kind::Parallel, [places, all(arrays, batch as usize)].concat())
                }
                None => self.add(listed, places),
            }
        }
    }

    /// Reads `#sdy.op_sharding_rule<([i, jk], [j])->([i]) {i=8, j=2, k=2} ...>`.
    fn read(&mut self, text: &str) -> Option<()> {
        let (mappings, rest) = text.split_once('{')?;
        let sizes =
            rest.split_once('}')?.0.split_terminator(',').map(|entry| entry.trim().split_once('='));
        let (names, sizes): (Vec<_>, Vec<_>) =
            sizes.collect::<Option<Vec<_>>>()?.into_iter().unzip();
        for size in sizes {
            self.factors.push(Factor { size: size.parse().ok()?, kind: Kind::Parallel });
        }
        for (tensor, mapping) in zip(&mut self.tensors, mappings.split('[').skip(1)) {
            for (factors, mut letters) in
                zip(tensor, mapping.split_once(']')?.0.split(',').map(str::trim))
            {
                // A name is one letter, or beyond the alphabet `z_1` and so on.
                while !letters.is_empty() {
                    let rest =
                        letters.get(1..)?.trim_start_matches(|it: char| !it.is_ascii_alphabetic());
                    factors.push(
                        names
                            .iter()
                            .position(|name| *name == &letters[..letters.len() - rest.len()])?,
                    );
                    letters = rest;
                }
            }
        }
        Some(())
    }
}

/// The dimension numbers of a `gather` or a `scatter`.
struct Indexing<'a> {
    window: &'a [i64],
    collapsed: &'a [i64],
    /// Those of the array and those of the indices.
    batch: [&'a [i64]; 2],
    index_vector: usize,
}

/// How many leading dimensions a custom call maps over, which JAX notes when it has no Shardy.
fn batch_rank(op: Op<'_>) -> Option<usize> {
    let Attribute::Dictionary(notes) = op.attribute("mhlo.frontend_attributes")? else {
        return None;
    };
    notes.get("num_batch_dims")?.as_str()?.parse().ok()
}

/// The dimensions below `rank` that are in none of `lists`.
fn others(rank: usize, lists: &[&[i64]]) -> Vec<usize> {
    (0..rank).filter(|&it| !lists.iter().any(|list| list.contains(&(it as i64)))).collect()
}

/// Whether `op` gives back its operand, with a sharding, a layout or a kind of memory.
pub(crate) fn is_annotation(op: Op<'_>) -> bool {
    const TARGETS: [&str; 4] =
        ["Sharding", "LayoutConstraint", "annotate_device_placement", "xla.sdy.FuncResultSharding"];
    op.has_trait(sdy::traits::ANNOTATION)
        || TARGETS.iter().any(|target| crate::sharding::calls(op, target))
}

pub(super) fn is_elementwise(op: Op<'_>) -> bool {
    op.has_trait(traits::ELEMENTWISE) || is_annotation(op)
}

/// Whether `op` stands for an op of CHLO, which keeps the dimensions of its operands in their places.
fn is_chlo_composite(op: Op<'_>) -> bool {
    let name = op
        .cast::<hlo_ops::dialects::stablehlo::Composite>()
        .and_then(|_| op.attribute("name")?.as_str());
    let mut ranks = op.operands().types().chain(op.results().types()).map(crate::sharding::rank);
    let first = ranks.next();
    name.is_some_and(|name| name.starts_with("chlo.")) && ranks.all(|rank| Some(rank) == first)
}
