//! The memory that a routine allocates as it runs, where a failure would abort the process.

use std::cell::Cell;

use super::signature::Signature;
use crate::{Element, Routine};

/// A process that cannot have this much is lost anyway.
const NEGLIGIBLE: usize = 1 << 16;

/// A bound on what a routine takes beside the copies of its arguments.
pub struct Workspace {
    bytes: usize,
    has_products: bool,
}

impl Workspace {
    pub fn of(routine: Routine, signature: &Signature) -> Self {
        let width = match signature.element {
            Element::F32 => 4.0,
            Element::C128 => 16.0,
            _ => 8.0,
        };
        // Sizes are floats here, so that they cannot overflow.
        let sides = |position: usize| {
            let shape = &signature.arguments[position].shape;
            [0, 1].map(|d| shape.get(d).map_or(1.0, |&size| size as f64))
        };
        let area = |position| sides(position).iter().product::<f64>() * width;
        let [m, n] = sides(0);
        let (short, long) = (m.min(n), m.max(n));
        let matrices = match routine {
            Routine::FormQ | Routine::ApplyQ { left: false, .. } => area(0),
            Routine::HermitianEigen { vectors: false, .. } | Routine::Svd { vectors: false } => {
                2.0 * area(0)
            }
            Routine::HermitianEigen { .. } => area(0) + 32.0 * n * n,
            Routine::Svd { .. } => area(0) + area(3) + (48.0 + 2.0 * width) * short * short,
            Routine::Eigen { left, right } if left || right => 80.0 * n * n,
            _ => 0.0,
        };
        // A block of reflectors with its products, and a few vectors.
        let vectors = 4.0 + if short < 16.0 { 0.0 } else { 3.0 * short.min(32.0) };
        let bytes = matrices + vectors * long * width + 256.0 * short;
        Self { bytes: bytes as usize, has_products: long > 16.0 && short > 1.0 }
    }

    /// Fails unless the allocator has room now.
    pub fn check(&self) -> Result<(), String> {
        thread_local!(static HAS_PACKED: Cell<bool> = const { Cell::new(false) });
        let must_pack = self.has_products && !HAS_PACKED.get();
        let bytes = self.bytes.saturating_add(if must_pack { packing_bytes() } else { 0 });
        if bytes > NEGLIGIBLE && !crate::can_allocate(bytes) {
            return Err(format!("cannot allocate {bytes} bytes to work in"));
        }
        if must_pack {
            // This product is just large enough for `faer` to take its buffers while they fit.
            let side = faer::Mat::<f64>::zeros(17, 17);
            let (lhs, mut product) = ((side.as_ref(), faer::Conj::No), side.clone());
            super::matrix::add_product(product.as_mut(), 1.0, lhs, side.as_ref());
            HAS_PACKED.set(true);
        }
        Ok(())
    }
}

/// What `faer` reserves, on each thread's first large product, to pack operands in: twice all
/// the last-level caches, taken to be one for every eight threads.
fn packing_bytes() -> usize {
    let caches = std::thread::available_parallelism().map_or(1, |it| it.get().div_ceil(8));
    2 * caches * gemm_common::cache::CACHE_INFO[2].cache_bytes + NEGLIGIBLE
}
