//! Random types and constants.

use fastrand::Rng;
use hlo_ops::ir::{DenseElements, ElementType, FloatFormat, QuantizedType, TensorType};

use super::{Generator, structure};

/// The magnitude of the whole numbers that floats start as.
pub(super) const SMALL: f64 = 3.0;

/// The sizes of a program's dimensions, and the most elements of a tensor. A few programs are large
/// enough for threads and for blocked kernels, or have a long axis.
pub(super) fn sizes(random: &mut Rng) -> (Vec<usize>, usize) {
    let (largest, capacity) = match random.usize(..200) {
        0 => (400, 200_000),
        1 => return (vec![random.usize(1..4), random.usize(10_000..70_000)], 200_000),
        2..30 => (70, 6000),
        _ => (9, 600),
    };
    let mut sizes = vec![random.usize(1..4), random.usize(2..=largest), random.usize(1..=largest)];
    sizes.extend((random.usize(..15) == 0).then_some(0));
    sizes.extend(random.bool().then(|| random.usize(1..=largest).next_power_of_two()));
    (sizes, capacity)
}

pub fn element(random: &mut Rng) -> ElementType {
    let width = 2 << random.u32(..6);
    match random.usize(..20) {
        0..6 => ElementType::F32,
        6..8 => ElementType::I32,
        8..10 => ElementType::F64,
        10 => ElementType::BF16,
        11 => ElementType::F16,
        12 => ElementType::I1,
        13..15 => ElementType::signless(width),
        15..17 => ElementType::unsigned(width),
        17 => [ElementType::C64, ElementType::C128][random.usize(..2)].clone(),
        _ => {
            let narrow = FloatFormat::ALL.iter().filter(|format| format.bit_width() <= 8);
            ElementType::Float(*random.choice(narrow.collect::<Vec<_>>()).expect("there are some"))
        }
    }
}

/// The scale is a power of two, so that dividing by it is exact.
pub(super) fn quantized(random: &mut Rng, expressed: FloatFormat) -> ElementType {
    let storage = ElementType::I8.stored_integer().expect("it is an integer");
    let (scale, zero_point) =
        (2f64.powi(random.i32(-2..2)).max(expressed.decode(1)), random.i64(-3..4));
    ElementType::Quantized(QuantizedType::per_tensor(storage, expressed, scale, zero_point).into())
}

pub(super) fn format(element: &ElementType) -> Option<FloatFormat> {
    match *element {
        ElementType::Float(format) | ElementType::Complex(format) => Some(format),
        _ => None,
    }
}

/// Every whole number up to this magnitude is a value of the type. Integers wrap exactly.
pub(super) fn whole_number_limit(element: &ElementType) -> f64 {
    format(element).map_or(f64::INFINITY, |format| match format.bit_width() {
        ..16 => 0.0,
        _ => 2f64.powi(format.mantissa_bits() as i32),
    })
}

impl Generator {
    pub(super) fn any_element(&mut self) -> ElementType {
        let is_other = !self.is_uniform && self.random.usize(..4) == 0;
        if is_other { element(&mut self.random) } else { self.element.clone() }
    }

    pub(super) fn any_size(&mut self) -> usize {
        self.sizes[self.random.usize(..self.sizes.len())]
    }

    pub(super) fn any_shape(&mut self) -> Vec<usize> {
        loop {
            let rank = self.choose(&[0, 1, 1, 2, 2, 2, 2, 3, 3, 4]);
            let shape: Vec<usize> = (0..rank).map(|_| self.any_size()).collect();
            if self.has_room_for(&shape) {
                return shape;
            }
        }
    }
}

/// Any elements of a static type, and a [bound](super::Facts::bound) on them. With `specials`, floats
/// may be NaN or infinite.
pub fn constant(random: &mut Rng, ty: TensorType, specials: bool) -> (DenseElements, f64) {
    let shape = ty.static_shape().expect("it is static").to_vec();
    let is_wild = random.usize(..4) == 0;
    // Without a sign there is no zero either, and what stands for it is not whole.
    let is_whole = !is_wild && format(ty.element()).is_none_or(FloatFormat::is_signed);
    let constant = match *ty.element() {
        ElementType::Float(format) => {
            let mask = if format.exponent_bits() < 8 { -1e4 } else { -1e9 };
            let blank = if is_wild && format.bit_width() > 8 && random.bool() { mask } else { 0.0 };
            let draw = |random: &mut Rng| [float(random, is_wild, specials), 0.0];
            floats(ty, elements(random, &shape, [blank, 0.0], draw))
        }
        ElementType::Complex(_) => {
            let draw = |random: &mut Rng| [(); 2].map(|()| float(random, is_wild, false));
            floats(ty, elements(random, &shape, [0.0; 2], draw))
        }
        _ => {
            let range = ty.element().stored_integer().expect("it is an integer").range();
            let is_bool = *ty.element() == ElementType::I1;
            let draw = |random: &mut Rng| match random.usize(..if is_wild { 6 } else { 40 }) {
                _ if is_bool => random.i128(0..2),
                0 => *range.start(),
                1 => *range.end(),
                2..5 if is_wild => random.i128(range.clone()),
                _ => random.i128(-2..9),
            };
            let values = elements(random, &shape, 0, draw);
            DenseElements::from_integers(ty, values).expect("it has its elements")
        }
    };
    (constant, if is_whole { SMALL } else { f64::INFINITY })
}

/// Independent draws show best where an element came from, so half of all tensors have them.
fn elements<T: Copy>(
    random: &mut Rng,
    shape: &[usize],
    blank: T,
    mut draw: impl FnMut(&mut Rng) -> T,
) -> Vec<T> {
    match random.bool() {
        true => structure::arrange(random, shape, blank, draw),
        false => (0..shape.iter().product()).map(|_| draw(random)).collect(),
    }
}

/// A constant from real and imaginary parts, of which a real type takes the first.
pub(super) fn floats(ty: TensorType, values: impl IntoIterator<Item = [f64; 2]>) -> DenseElements {
    let format = format(ty.element()).expect("it has floats");
    let (size, mut bytes) = (format.byte_size(), Vec::new());
    let parts = ty.element().byte_size() / size;
    for value in values {
        for &part in &value[..parts] {
            bytes.extend_from_slice(&format.encode(part).to_le_bytes()[..size]);
        }
    }
    DenseElements::from_bytes(ty, bytes).expect("it has its elements")
}

fn float(random: &mut Rng, is_wild: bool, specials: bool) -> f64 {
    match random.usize(..30) {
        0 if specials => [f64::NAN, f64::INFINITY, f64::NEG_INFINITY][random.usize(..3)],
        1 => -0.0,
        2 if is_wild => 0.1,
        3 if is_wild => (random.f64() - 0.5) * 2f64.powi(random.i32(-12..12)),
        _ if is_wild => (random.f64() - 0.5) * 2f64.powi(random.i32(-3..5)),
        _ => random.i32(-SMALL as i32..=SMALL as i32).into(),
    }
}
