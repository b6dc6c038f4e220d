//! Products and convolutions, in any layout.

use hlo_ops::dialects::stablehlo::{
    ConvDimensionNumbers, Convolution, DotDimensionNumbers, DotGeneral, Precision,
};
use hlo_ops::ir::{DenseElements, ElementType, TensorType, ValueId};

use super::{Facts, Generator, data, placed};
use crate::program::Fidelity;

/// Makes both factors small enough for a sum of `terms` products to be exact, and chooses the
/// result's element type.
fn factors(
    this: &mut Generator,
    [lhs, rhs]: [ValueId; 2],
    terms: usize,
) -> Option<([ValueId; 2], ElementType, Facts)> {
    let element = match this.element_of(lhs) {
        ElementType::Complex(_) if this.specials => return None,
        ElementType::Float(format) if format.bit_width() < 32 && this.random.bool() => {
            ElementType::F32
        }
        ElementType::I8 if this.random.bool() => ElementType::I32,
        element => element,
    };
    let room = (data::whole_number_limit(&element) / (2 * terms.max(1)) as f64).sqrt();
    let factors = [this.tame(lhs, room)?, this.tame(rhs, room)?];
    let given = this.join(&factors).at_most(Fidelity::Equal);
    let facts = given.computed(2.0 * terms as f64 * given.bound * given.bound, &element);
    let is_left_open = data::format(&element).is_some_and(|format| format.bit_width() < 16);
    (!is_left_open).then_some((factors, element, facts))
}

pub(super) fn dot_general(this: &mut Generator) -> Option<()> {
    let lhs = this.pick_plain(Fidelity::Equal)?;
    let shape = this.shape(lhs);
    let order = this.permutation(shape.len());
    let contracted = this.choose(&[1, 1, 1, 1, 2, 0]).min(shape.len());
    let batched = this.choose(&[0, 0, 1, 2]).min(shape.len() - contracted);
    let paired = &order[..contracted + batched];
    let mut sizes: Vec<usize> = paired.iter().map(|&dim| shape[dim as usize]).collect();
    let terms = sizes[..contracted].iter().product();
    sizes.extend((0..this.choose(&[1, 1, 1, 0, 2])).map(|_| this.any_size()));
    let other = this.permutation(sizes.len());
    let rhs = this.fit(&placed(&sizes, &other), &this.element_of(lhs), Fidelity::Equal)?;
    // The reference engine does each multiplication by itself.
    let free: usize = sizes[paired.len()..].iter().product();
    (free * shape.iter().product::<usize>() <= 20 * this.capacity).then_some(())?;
    let ([lhs, rhs], element, facts) = factors(this, [lhs, rhs], terms)?;
    let numbers = DotDimensionNumbers::new()
        .with_lhs_contracting_dimensions(&paired[..contracted])
        .with_rhs_contracting_dimensions(&other[..contracted])
        .with_lhs_batching_dimensions(&paired[contracted..])
        .with_rhs_batching_dimensions(&other[contracted..paired.len()]);
    this.emit(DotGeneral::build(lhs, rhs, numbers).result_element(element), &[facts]).map(drop)
}

/// Low and high amounts for each of `rank` dimensions.
pub(super) fn padding(this: &mut Generator, rank: usize) -> Option<DenseElements> {
    let usual = this.random.i64(0..2);
    let amounts = this.mostly(usual, -1..4, 2 * rank).into_iter().map(i128::from);
    DenseElements::from_integers(TensorType::new(&[rank, 2], ElementType::I64), amounts).ok()
}

pub(super) fn convolution(this: &mut Generator) -> Option<()> {
    let spatial = this.choose(&[2, 2, 2, 1, 1, 0, 3]);
    let groups = this.choose(&[1, 1, 1, 2, 3, 8]);
    let [by_feature, by_batch] =
        if this.random.usize(..3) == 0 { [1, groups] } else { [groups, 1] };
    let depth = if this.random.usize(..3) == 0 { 1 } else { this.any_size().max(1) };
    let mut image = vec![this.random.usize(1..3) * by_batch, depth * by_feature];
    let mut kernel = vec![this.any_size().div_ceil(groups).max(1) * groups, depth];
    image.extend((0..spatial).map(|_| this.random.usize(1..10)));
    let width = this.choose(&[3, 3, 1, 2]);
    kernel.extend(this.mostly(width, 1..5, spatial).into_iter().map(|size| size as usize));
    let terms: usize = kernel[1..].iter().product();
    let work = image.iter().product::<usize>() / image[1] * terms * kernel[0];
    (work <= 20 * this.capacity).then_some(())?;

    let channels_last: Vec<i64> =
        [0, spatial as i64 + 1].into_iter().chain(1..=spatial as i64).collect();
    let is_usual = this.random.bool();
    let [input, weights, output] = [true, false, true].map(|is_image| {
        if is_usual && is_image { channels_last.clone() } else { this.permutation(spatial + 2) }
    });
    let element = this.any_element();
    let lhs = this.fit(&placed(&image, &input), &element, Fidelity::Equal)?;
    let rhs = this.fit(&placed(&kernel, &weights), &element, Fidelity::Equal)?;
    let ([lhs, rhs], element, facts) = factors(this, [lhs, rhs], terms)?;
    let numbers = ConvDimensionNumbers::new(
        input[0],
        input[1],
        &input[2..],
        weights[1],
        weights[0],
        &weights[2..],
        output[0],
        output[1],
        &output[2..],
    );
    let reversal: Vec<bool> = (0..spatial).map(|_| this.random.usize(..5) == 0).collect();
    let op = Convolution::build(lhs, rhs, numbers, by_feature as i64, by_batch as i64)
        .window_strides(&this.mostly(1, 1..4, spatial))
        .lhs_dilation(&this.mostly(1, 1..3, spatial))
        .rhs_dilation(&this.mostly(1, 1..3, spatial))
        .window_reversal(&reversal)
        .padding(padding(this, spatial)?);
    let op = if this.random.bool() { op.precision_config(&[Precision::Highest; 2]) } else { op };
    this.emit(op.result_element(element), &[facts]).map(drop)
}
