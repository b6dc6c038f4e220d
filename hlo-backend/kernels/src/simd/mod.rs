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

#[cfg(target_arch = "aarch64")]
mod aarch64;
mod lanewise;
mod matrix_copy;
mod matrix_vector;
mod microkernel;
mod prefetch;
mod small_windows;
mod stored;
mod tile;
mod vector;
#[cfg_attr(
    not(any(target_arch = "x86_64", target_arch = "aarch64")),
    allow(dead_code, reason = "no microkernel packs words")
)]
mod words;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(super) use lanewise::{Lanewise, TILE_PIXELS};
pub(super) use matrix_copy::MatrixCopy;
pub(super) use matrix_vector::VectorMatrix;
pub(super) use microkernel::Microkernel;
pub(super) use prefetch::{PREFETCH_BYTES, PrefetchList};
use stored::{Bf16, F16, Stored};
use tile::Product;
pub(super) use tile::{Panel, ROW_MULTIPLE};
use vector::{Int, Vector};
#[cfg(all(test, target_arch = "x86_64"))]
pub(super) use x86::MODELS_AMX;

use super::{Element, Operands};
use hlo_cpu::Cpu;
#[cfg(target_arch = "x86_64")]
use hlo_cpu::Isa;

/// The inner loop of a copy, and the widths of the elements that it reads and writes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mover {
    pub copy: unsafe fn(&MatrixCopy),
    pub widths: [usize; 2],
}

impl Mover {
    /// Moves elements of 1, 2, 4, 8 or 16 bytes unchanged.
    pub(super) fn of_width(cpu: &Cpu, width: usize) -> Self {
        let as_float = |float| Routines::new(cpu, Operands::from(float), float, 0).write.copy;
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

/// What routines are chosen for.
#[derive(Clone, Copy, Debug)]
struct Request {
    operands: Operands,
    result: Element,
    /// How many products each sum has.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "only AMX depends on it"))]
    terms: usize,
}

/// The inner loops for one instruction set and the types of two operands and a result.
///
/// Sums are kept in a *working* type: `f32`, `f64` or `i32`. The instructions are known to be
/// supported, so a caller answers only for the addresses that it passes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Routines {
    request: Request,
    pub operands: [Element; 2],
    pub working: Element,
    pub result: Element,
    pub lanes: usize,
    pub microkernel: Microkernel,
    /// These two take a matrix of the right operand's type.
    pub combine_lines: unsafe fn(&VectorMatrix<'_>),
    pub dot_lines: unsafe fn(&VectorMatrix<'_>),
    /// As `combine_lines`, on a matrix of the working type.
    pub combine_working_lines: unsafe fn(&VectorMatrix<'_>),
    pub multiply_lanes: unsafe fn(&Lanewise<'_>),
    /// Copies from each operand's type to the working type.
    pub read: [Mover; 2],
    /// Copies from the working type to the result type.
    pub write: Mover,
}

/// The inner loops that read one type of operand.
struct Reader {
    copy: Mover,
    combine_lines: unsafe fn(&VectorMatrix<'_>),
    dot_lines: unsafe fn(&VectorMatrix<'_>),
}

impl Reader {
    fn new<V: Vector, S: Stored<V::Lane>>() -> Self {
        Self {
            copy: Mover::converting::<V, S, V::Lane>(),
            combine_lines: matrix_vector::combine_lines::<V, S>,
            dot_lines: matrix_vector::dot_lines::<V, S>,
        }
    }
}

impl Routines {
    pub(super) fn exist(operands: Operands, result: Element) -> bool {
        Self::baseline(Request { operands, result, terms: 0 }).is_some()
    }

    /// For sums of `terms` products. Panics unless the routines [`exist`](Self::exist).
    pub(super) fn new(cpu: &Cpu, operands: Operands, result: Element, terms: usize) -> Self {
        let request = Request { operands, result, terms };
        let routines = Self::widening(cpu, request);
        #[cfg(target_arch = "x86_64")]
        if let Some(microkernel) = x86::narrow_microkernel(cpu.target(), request) {
            return Self { microkernel, ..routines };
        }
        #[cfg(target_arch = "aarch64")]
        if let Some(microkernel) = aarch64::narrow_microkernel(cpu.target(), request) {
            return Self { microkernel, ..routines };
        }
        routines
    }

    /// The routines for the operands in each other's roles.
    pub(super) fn swapped(&self, cpu: &Cpu) -> Self {
        let mut operands = self.request.operands;
        operands.types.reverse();
        Self::new(cpu, operands, self.result, self.request.terms)
    }

    /// The same routines, with the microkernel that takes operands of the working type.
    pub(super) fn widened(&self, cpu: &Cpu) -> Self {
        Self::widening(cpu, self.request)
    }

    /// The most columns of a [`Panel`].
    pub(super) fn panel_columns(&self) -> usize {
        self.microkernel.panel_vectors * self.lanes
    }

    /// How many vectors `elements` take.
    pub(super) fn vectors(&self, elements: usize) -> usize {
        (elements + self.lanes - 1) >> self.lanes.trailing_zeros()
    }

    fn working_type(result: Element) -> Element {
        match result {
            Element::F64 => Element::F64,
            Element::F32 | Element::Bf16 | Element::F16 => Element::F32,
            Element::I8 | Element::U8 | Element::I16 | Element::I32 => Element::I32,
        }
    }

    fn widening(cpu: &Cpu, request: Request) -> Self {
        let routines = match cpu.isa() {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 => Self::for_vectors::<x86::F32x16, x86::F64x8, x86::I32x16>(request),
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2 => Self::for_vectors::<x86::F32x8, x86::F64x4, x86::I32x8>(request),
            _ => Self::baseline(request),
        };
        routines.expect("the kernels support these types")
    }

    /// With the vectors that the compilation target always has.
    #[cfg(target_arch = "aarch64")]
    fn baseline(request: Request) -> Option<Self> {
        use aarch64::{ByLane, F32x4, F64x2, I32x4};
        Self::for_products::<ByLane<F32x4>, ByLane<F64x2>, ByLane<I32x4>>(request)
    }

    #[cfg(not(target_arch = "aarch64"))]
    fn baseline(request: Request) -> Option<Self> {
        use vector::Portable;
        Self::for_vectors::<Portable<f32, 4>, Portable<f64, 2>, Portable<Int, 4>>(request)
    }

    #[cfg(not(target_arch = "aarch64"))]
    fn for_vectors<S: Vector<Lane = f32>, D: Vector<Lane = f64>, I: Vector<Lane = Int>>(
        request: Request,
    ) -> Option<Self> {
        Self::for_products::<tile::Plain<S>, tile::Plain<D>, tile::Plain<I>>(request)
    }

    fn for_products<S, D, I>(request: Request) -> Option<Self>
    where
        S: Product<V: Vector<Lane = f32>>,
        D: Product<V: Vector<Lane = f64>>,
        I: Product<V: Vector<Lane = Int>>,
    {
        use Element as E;
        let working = Self::working_type(request.result);
        let [lhs, rhs] = request.operands.types.map(|operand| {
            Some(match (working, operand) {
                (E::F64, E::F64) => Reader::new::<D::V, f64>(),
                (E::F32, E::F32) => Reader::new::<S::V, f32>(),
                (E::F32, E::Bf16) => Reader::new::<S::V, Bf16>(),
                (E::F32, E::F16) => Reader::new::<S::V, F16>(),
                (E::F32, E::I8) => Reader::new::<S::V, i8>(),
                (E::F32, E::U8) => Reader::new::<S::V, u8>(),
                (E::I32, E::I8) => Reader::new::<I::V, i8>(),
                (E::I32, E::U8) => Reader::new::<I::V, u8>(),
                (E::I32, E::I16) => Reader::new::<I::V, i16>(),
                (E::I32, E::I32) => Reader::new::<I::V, Int>(),
                _ => return None,
            })
        });
        let for_result = match request.result {
            E::F64 => Self::for_result::<D, _, f64>,
            E::F32 => Self::for_result::<S, _, f32>,
            E::Bf16 => Self::for_result::<S, _, Bf16>,
            E::F16 => Self::for_result::<S, _, F16>,
            E::I8 | E::U8 => Self::for_result::<I, _, i8>,
            E::I16 => Self::for_result::<I, _, i16>,
            E::I32 => Self::for_result::<I, _, Int>,
        };
        Some(for_result(request, [lhs?, rhs?]))
    }

    fn for_result<P: Product<V = V>, V: Vector, Result: Stored<V::Lane>>(
        request: Request,
        [lhs, rhs]: [Reader; 2],
    ) -> Self {
        Self {
            request,
            operands: request.operands.types,
            working: Self::working_type(request.result),
            result: request.result,
            lanes: V::LANES,
            microkernel: Microkernel::of::<P>("plain"),
            combine_lines: rhs.combine_lines,
            dot_lines: rhs.dot_lines,
            combine_working_lines: matrix_vector::combine_lines::<V, V::Lane>,
            multiply_lanes: lanewise::multiply::<V>,
            read: [lhs.copy, rhs.copy],
            write: Mover::converting::<V, V::Lane, Result>(),
        }
    }
}
