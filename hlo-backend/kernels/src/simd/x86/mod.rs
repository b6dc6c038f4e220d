//! The vectors of x86-64, and its list of microkernels for narrow types.

mod amx;
mod dot_products;
mod vectors;

pub(super) use vectors::{F32x8, F32x16, F64x4, F64x8, I32x8, I32x16};

use super::Microkernel;
use super::tile::Product;
use super::vector::Vector;
use super::words::{WORD, WordPacker};
use super::{Request, Routines};
use crate::Element::{self, Bf16, I8, I16, U8};
use amx::TileUnit;
use dot_products::{Bf16Pairs, Integers, Pairs, Quads};
use hlo_cpu::{Features, Isa, Target};

/// A shorter sum fills too little of an AMX register to repay storing its results twice.
const MIN_AMX_TERMS: usize = 24;

#[cfg(test)]
thread_local! {
    /// Whether the kernels that this thread makes for AVX-512 run on the model of AMX.
    pub(crate) static MODELS_AMX: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// The best microkernel that multiplies these operands without widening them, if there is one.
pub(super) fn narrow_microkernel(target: &Target, request: Request) -> Option<Microkernel> {
    let (types, has) = (request.operands.types, |features| target.features.contains(features));
    let sums_integers = Routines::working_type(request.result) == Element::I32;
    let all = |allowed: &[Element]| sums_integers && types.iter().all(|it| allowed.contains(it));
    let (are_bytes, are_short) = (all(&[I8, U8]), all(&[I8, U8, I16]));
    let are_halves = types == [Bf16; 2] && request.operands.may_flush;
    let suits_amx = (are_bytes || are_halves) && request.terms >= MIN_AMX_TERMS;
    Some(match target.isa {
        #[cfg(test)]
        Isa::Avx512 if suits_amx && MODELS_AMX.get() => matrices::<amx::Model>(types),
        Isa::Avx512 if suits_amx && has(Features::AMX) && amx::is_usable() => {
            matrices::<amx::Hardware>(types)
        }
        // Processors with AMX run this instruction more slowly than two multiply-adds.
        Isa::Avx512 if are_halves && has(Features::AVX512_BF16) && !has(Features::AMX) => {
            grouped::<Bf16Pairs>("AVX-512 BF16", 2, types.map(packer::<F32x16>))
        }
        Isa::Avx512 if are_bytes && has(Features::AVX512_VNNI) => quads::<I32x16, F32x16>(types),
        Isa::Avx2 if are_bytes && has(Features::AVX_VNNI) => quads::<I32x8, F32x8>(types),
        Isa::Avx512 if are_short => pairs::<I32x16, F32x16>(types),
        Isa::Avx2 if are_short => pairs::<I32x8, F32x8>(types),
        _ => return None,
    })
}

fn grouped<P: Product>(name: &'static str, group: usize, packers: [WordPacker; 2]) -> Microkernel {
    let (depth_multiple, speed, packers) = (group, group, Some(packers));
    Microkernel { group, packers, depth_multiple, speed, ..Microkernel::of::<P>(name) }
}

/// Keeps the bits of each element.
fn packer<V: Vector<Lane = f32>>(element: Element) -> WordPacker {
    match element.bytes() {
        1 => WordPacker::new::<V, u8, u8>(),
        _ => WordPacker::new::<V, u16, u16>(),
    }
}

fn pairs<V: Integers, F: Vector<Lane = f32>>(types: [Element; 2]) -> Microkernel {
    let packers = types.map(|element| match element {
        I8 => WordPacker::new::<F, i8, i16>(),
        U8 => WordPacker::new::<F, u8, u16>(),
        _ => packer::<F>(element),
    });
    grouped::<Pairs<V>>("pairs of i16", 2, packers)
}

fn quads<V: Integers, F: Vector<Lane = f32>>(types: [Element; 2]) -> Microkernel {
    let make = match types {
        [I8, I8] => grouped::<Quads<V, true, true>>,
        [I8, _] => grouped::<Quads<V, true, false>>,
        [_, I8] => grouped::<Quads<V, false, true>>,
        _ => grouped::<Quads<V, false, false>>,
    };
    make("VNNI", 4, types.map(packer::<F>))
}

fn matrices<U: TileUnit>(types: [Element; 2]) -> Microkernel {
    let group = WORD / types[0].bytes();
    Microkernel {
        name: "AMX",
        multiply: match types {
            [Bf16, _] => amx::multiply::<U, F32x16, { amx::BF16 }>,
            [I8, I8] => amx::multiply::<U, I32x16, { amx::SIGNED_SIGNED }>,
            [I8, _] => amx::multiply::<U, I32x16, { amx::SIGNED_UNSIGNED }>,
            [_, I8] => amx::multiply::<U, I32x16, { amx::UNSIGNED_SIGNED }>,
            _ => amx::multiply::<U, I32x16, { amx::UNSIGNED_UNSIGNED }>,
        },
        panel_vectors: amx::TILES,
        group,
        packers: Some(types.map(packer::<F32x16>)),
        depth_multiple: amx::SIDE * group,
        rows_at_once: amx::SIDE,
        row_multiple: amx::TILES * amx::SIDE,
        // Half of its peak, since it waits for the L2 cache.
        speed: 4 * group,
    }
}
