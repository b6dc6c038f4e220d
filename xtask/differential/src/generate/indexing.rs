//! Gathers and scatters, with indices that are often out of range.

use hlo_ops::dialects::stablehlo::{
    Gather, GatherDimensionNumbers, Scatter, ScatterDimensionNumbers,
};
use hlo_ops::ir::{ElementType, ValueId};

use super::{Generator, reduction};
use crate::program::Fidelity;

/// Slices of an operand at a grid of positions, and how they are laid out in one tensor.
struct Slices {
    indices: ValueId,
    index_vector_dim: i64,
    /// The operand's dimensions that an index vector gives starts for.
    indexed: Vec<i64>,
    /// A dimension of the operand that runs in step with one of the indices.
    batching: Vec<i64>,
    indices_batching: Vec<i64>,
    collapsed: Vec<i64>,
    sizes: Vec<i64>,
    /// The shape of all the slices, and its dimensions that run within one.
    shape: Vec<usize>,
    window_dims: Vec<i64>,
    count: usize,
}

fn slices(this: &mut Generator, operand: &[usize]) -> Option<Slices> {
    // A slice of an empty tensor has no start that fits.
    (!operand.contains(&0)).then_some(())?;
    let mut order = this.permutation(operand.len());
    let batching: Vec<i64> =
        (this.random.usize(..4) == 0).then(|| order.pop()).flatten().into_iter().collect();
    order.truncate(this.choose(&[1, 1, 2, 3, 0]));
    let mut grid: Vec<usize> = (0..this.random.usize(..3)).map(|_| this.any_size()).collect();
    let batch_at = this.random.usize(..=grid.len());
    batching.iter().for_each(|&dim| grid.insert(batch_at, operand[dim as usize]));

    let (mut sizes, mut collapsed, mut window) = (Vec::new(), Vec::new(), Vec::new());
    for (dim, &size) in (0..).zip(operand) {
        let whole = if order.contains(&dim) { 1 } else { size };
        let part = this.random.usize(1..=size);
        let size = if batching.contains(&dim) { 1 } else { this.choose(&[whole, whole, part]) };
        sizes.push(size as i64);
        match size {
            _ if batching.contains(&dim) => {}
            1 if this.random.usize(..4) > 0 => collapsed.push(dim),
            _ => window.push(size),
        }
    }
    let mut window_dims = this.permutation(grid.len() + window.len());
    window_dims.truncate(window.len());
    window_dims.sort_unstable();
    let mut shape = grid.clone();
    window_dims.iter().zip(window).for_each(|(&at, size)| shape.insert(at as usize, size));

    let (count, vector_at) = (grid.iter().product(), this.random.usize(..=grid.len()));
    if order.len() != 1 || vector_at < grid.len() || this.random.bool() {
        grid.insert(vector_at, order.len());
    }
    let element = this.choose(&[
        ElementType::I32,
        ElementType::I32,
        ElementType::I64,
        ElementType::U32,
        ElementType::I8,
    ]);
    Some(Slices {
        indices: this.fit(&grid, &element, Fidelity::Bits)?,
        index_vector_dim: vector_at as i64,
        indexed: order,
        indices_batching: batching
            .iter()
            .map(|_| (batch_at + usize::from(vector_at <= batch_at)) as i64)
            .collect(),
        batching,
        collapsed,
        sizes,
        shape,
        window_dims,
        count,
    })
}

pub(super) fn gather(this: &mut Generator) -> Option<()> {
    let operand = this.pick(Fidelity::Rounded);
    let slices = slices(this, &this.shape(operand))?;
    let numbers = GatherDimensionNumbers::new()
        .with_offset_dims(&slices.window_dims)
        .with_collapsed_slice_dims(&slices.collapsed)
        .with_operand_batching_dims(&slices.batching)
        .with_start_indices_batching_dims(&slices.indices_batching)
        .with_start_index_map(&slices.indexed)
        .with_index_vector_dim(slices.index_vector_dim);
    let op = Gather::build(operand, slices.indices, numbers, &slices.sizes);
    this.emit(op, &[this.facts[&operand]]).map(drop)
}

pub(super) fn scatter(this: &mut Generator) -> Option<()> {
    let operand = this.pick_plain(Fidelity::Equal)?;
    let slices = slices(this, &this.shape(operand))?;
    let updates = this.fit(&slices.shape, &this.element_of(operand), Fidelity::Equal)?;
    let numbers = ScatterDimensionNumbers::new()
        .with_update_window_dims(&slices.window_dims)
        .with_inserted_window_dims(&slices.collapsed)
        .with_input_batching_dims(&slices.batching)
        .with_scatter_indices_batching_dims(&slices.indices_batching)
        .with_scatter_dims_to_operand_dims(&slices.indexed)
        .with_index_vector_dim(slices.index_vector_dim);
    // Which of two updates to one element stays is left open, so only a single slice overwrites.
    if slices.count <= 1 {
        let pair = [operand, updates].map(|value| this.scalar_parameter(value));
        let body = this.region(&pair, |_, arguments| Some(vec![arguments[1]]))?;
        let op = Scatter::build(&[operand], slices.indices, &[updates], numbers, body);
        return this.emit(op, &[this.join(&[operand, updates])]).map(drop);
    }
    let operand = this.tame(operand, 0.0)?;
    let combiner = reduction::combiner(this, updates, slices.count)?;
    let mut facts = combiner.facts.at_most(this.facts[&operand].fidelity);
    facts.bound = facts.bound.max(this.facts[&operand].bound);
    let body = reduction::body(this, &[combiner])?;
    let op = Scatter::build(&[operand], slices.indices, &[combiner.input], numbers, body);
    this.emit(op, &[facts]).map(drop)
}
