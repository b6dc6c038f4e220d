//! The inner loops, written once over [`Vector`] and gathered in a table for the CPU at hand.
//!
//! Everything outside this module is untyped: it computes addresses in bytes and calls through
//! [`Routines`], so it is compiled once whatever the element types and instruction sets.

/// Runs a block for each vector of `0..$count`. The whole vectors get their own copy of the block,
/// in which the number of lanes is a constant.
macro_rules! in_vectors {
    ($count:expr, $width:expr, |$start:ident, $lanes:ident| $body:block) => {{
        let (count, mut $start) = ($count, 0);
        while $start + $width <= count {
            let $lanes = $width;
            $body
            $start += $width;
        }
        if $start < count {
            let $lanes = count - $start;
            $body
        }
    }};
}

mod lanewise;
mod matrix_copy;
mod matrix_vector;
mod prefetch;
mod stored;
mod tile;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(super) use lanewise::{Lanewise, TILE_PIXELS};
pub(super) use matrix_copy::MatrixCopy;
pub(super) use matrix_vector::VectorMatrix;
pub(super) use prefetch::{PREFETCH_BYTES, PrefetchList};
use stored::{Bf16, F16, Stored};
pub(super) use tile::{Panel, ROW_MULTIPLE};
use vector::{Portable, Vector};

use super::Element;
use hlo_cpu::Cpu;
#[cfg(target_arch = "x86_64")]
use hlo_cpu::Isa;

/// The most products of bytes whose sum is exact in `f32`, and so takes half the time.
pub const SHORT_BYTE_SUM: usize = 1 << (f32::MANTISSA_DIGITS - 14);

/// The inner loop of a copy, and the widths of the elements that it reads and writes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mover {
    pub copy: unsafe fn(&MatrixCopy),
    pub widths: [usize; 2],
}

impl Mover {
    /// Moves elements of 1, 2, 4, 8 or 16 bytes unchanged.
    pub(super) fn of_width(cpu: &Cpu, width: usize) -> Self {
        let as_float = |float| Routines::new(cpu, float, float, 0).read.copy;
        let copy = match width {
            1 => matrix_copy::copy_bytes::<1>,
            2 => matrix_copy::copy_bytes::<2>,
            4 => as_float(Element::F32),
            8 => as_float(Element::F64),
            16 => matrix_copy::copy_bytes::<16>,
            _ => unreachable!("no element has {width} bytes"),
        };
        Self { copy, widths: [width; 2] }
    }

    fn converting<V: Vector, From: Stored<V::Lane>, To: Stored<V::Lane>>() -> Self {
        Self {
            copy: matrix_copy::copy::<V, From, To>,
            widths: [size_of::<From>(), size_of::<To>()],
        }
    }
}

/// The inner loops for one instruction set and one pair of operand and result types.
///
/// Sums are kept in a *working* type, `f32` or `f64`. The instructions are known to be supported,
/// so a caller answers only for the addresses that it passes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Routines {
    pub operand: Element,
    pub working: Element,
    pub result: Element,
    pub lanes: usize,
    /// The most vectors across a [`Panel`].
    pub panel_vectors: usize,
    pub multiply_panel: unsafe fn(&Panel<'_>),
    pub combine_lines: unsafe fn(&VectorMatrix<'_>),
    pub dot_lines: unsafe fn(&VectorMatrix<'_>),
    /// As `combine_lines`, on a matrix of the working type.
    pub combine_working_lines: unsafe fn(&VectorMatrix<'_>),
    pub multiply_lanes: unsafe fn(&Lanewise<'_>),
    /// Copies from the operand type to the working type.
    pub read: Mover,
    /// Copies from the working type to the result type.
    pub write: Mover,
}

impl Routines {
    /// Whether the types are equal floats, 16-bit floats to `f32`, or `i8` to `i8` or `i32`.
    pub(super) fn exist(operand: Element, result: Element) -> bool {
        Self::for_vectors::<Portable<f32, 4>, Portable<f64, 2>>(operand, result, 0).is_some()
    }

    /// For sums of `terms` products. Panics unless the routines [`exist`](Self::exist).
    pub(super) fn new(cpu: &Cpu, operand: Element, result: Element, terms: usize) -> Self {
        let routines = match cpu.isa() {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 => Self::for_vectors::<x86::F32x16, x86::F64x8>(operand, result, terms),
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2 => Self::for_vectors::<x86::F32x8, x86::F64x4>(operand, result, terms),
            _ => Self::for_vectors::<Portable<f32, 4>, Portable<f64, 2>>(operand, result, terms),
        };
        routines.expect("the kernels support this pair of types")
    }

    /// The most columns of a [`Panel`].
    pub(super) fn panel_columns(&self) -> usize {
        self.panel_vectors * self.lanes
    }

    /// How many vectors `elements` take.
    pub(super) fn vectors(&self, elements: usize) -> usize {
        (elements + self.lanes - 1) >> self.lanes.trailing_zeros()
    }

    fn for_vectors<Single: Vector<Lane = f32>, Double: Vector<Lane = f64>>(
        operand: Element,
        result: Element,
        terms: usize,
    ) -> Option<Self> {
        let is_short = terms <= SHORT_BYTE_SUM;
        let for_types = match (operand, result) {
            (Element::I8, Element::I32) if is_short => Self::for_types::<Single, i8, i32>,
            (Element::F32, Element::F32) => Self::for_types::<Single, f32, f32>,
            (Element::F64, Element::F64) => Self::for_types::<Double, f64, f64>,
            (Element::Bf16, Element::Bf16) => Self::for_types::<Single, Bf16, Bf16>,
            (Element::Bf16, Element::F32) => Self::for_types::<Single, Bf16, f32>,
            (Element::F16, Element::F16) => Self::for_types::<Single, F16, F16>,
            (Element::F16, Element::F32) => Self::for_types::<Single, F16, f32>,
            (Element::I8, Element::I8) => Self::for_types::<Double, i8, i8>,
            (Element::I8, Element::I32) => Self::for_types::<Double, i8, i32>,
            _ => return None,
        };
        Some(for_types(operand, result))
    }

    fn for_types<V: Vector, Operand: Stored<V::Lane>, Result: Stored<V::Lane>>(
        operand: Element,
        result: Element,
    ) -> Self {
        Self {
            operand,
            working: if size_of::<V::Lane>() == 4 { Element::F32 } else { Element::F64 },
            result,
            lanes: V::LANES,
            panel_vectors: tile::widest::<V>(),
            multiply_panel: tile::multiply::<V>,
            combine_lines: matrix_vector::combine_lines::<V, Operand>,
            dot_lines: matrix_vector::dot_lines::<V, Operand>,
            combine_working_lines: matrix_vector::combine_lines::<V, V::Lane>,
            multiply_lanes: lanewise::multiply::<V>,
            read: Mover::converting::<V, Operand, V::Lane>(),
            write: Mover::converting::<V, V::Lane, Result>(),
        }
    }
}
