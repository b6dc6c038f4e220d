//! The microkernel for AMX, whose instructions multiply matrices of 16 rows of 64 bytes.
//!
//! It is written over [`TileUnit`], so that the same code runs on the processor and on a model.

mod hardware;
mod model;

pub(super) use hardware::{Hardware, is_usable};
#[cfg(test)]
pub(super) use model::Model;

use crate::simd::prefetch::{PREFETCH_BYTES, prefetch_lines};
use crate::simd::stored::Stored;
use crate::simd::tile::Panel;
use crate::simd::vector::Vector;

/// The rows of a tile register, and the words in each.
pub(super) const SIDE: usize = 16;
const ROW_BYTES: usize = 64;

/// The microkernel keeps a square of this many by this many registers of sums.
pub(super) const TILES: usize = 2;

// The kinds of factors. The first sign is that of the left operand.
pub(super) const BF16: u8 = 0;
pub(super) const SIGNED_SIGNED: u8 = 1;
pub(super) const SIGNED_UNSIGNED: u8 = 2;
pub(super) const UNSIGNED_SIGNED: u8 = 3;
pub(super) const UNSIGNED_UNSIGNED: u8 = 4;

/// Eight registers of `SIDE` rows of `ROW_BYTES`. The constants are their numbers.
pub(super) trait TileUnit {
    /// # Safety
    /// The CPU has the unit, and the thread has no other value of this type.
    unsafe fn start() -> Self;
    fn zero<const TILE: usize>(&mut self);
    /// `IS_STREAMED` says that the rows will not be read again soon.
    ///
    /// # Safety
    /// All the rows, which are `step` bytes apart, are valid.
    unsafe fn load<const TILE: usize, const IS_STREAMED: bool>(
        &mut self,
        from: *const u8,
        step: isize,
    );
    /// # Safety
    /// As for [`load`](Self::load).
    unsafe fn store<const TILE: usize>(&mut self, to: *mut u8, step: isize);
    /// `sums[row, column] += lhs[row, word] . rhs[word, column]` for each word, in three registers.
    fn multiply<const KIND: u8, const SUMS: usize, const LHS: usize, const RHS: usize>(&mut self);
}

#[repr(align(64))]
struct Sums([[u32; TILES * SIDE]; TILES * SIDE]);

/// # Safety
/// The CPU has `U` and `V`, and every address that `panel` describes is valid. The rows of its left
/// operand are evenly spaced and contiguous, and can be read up to a multiple of `SIDE`. Its depth
/// is a multiple of `SIDE` words.
pub(super) unsafe fn multiply<U: TileUnit, V: Vector, const KIND: u8>(panel: &Panel<'_>) {
    // SAFETY: passed on to the caller.
    unsafe {
        V::enable(
            #[inline(always)]
            move || {
                let (mut unit, mut sums) = (U::start(), Sums([[0; TILES * SIDE]; TILES * SIDE]));
                let row_step = panel.lhs_rows.get(1).map_or(0, |second| second - panel.lhs_rows[0]);
                let strips = panel.lhs_rows.len().div_ceil(TILES * SIDE);
                let steps = strips * panel.lhs_depth.len() / SIDE;
                let burst = panel.prefetches.len().div_ceil(steps.max(1)).max(1);
                let mut bursts = panel.prefetches.chunks(burst);
                let rows = panel.lhs_rows.chunks(TILES * SIDE);
                for (lhs_rows, out_rows) in rows.zip(panel.out_rows.chunks(TILES * SIDE)) {
                    for &row in out_rows {
                        prefetch_lines::<2>(panel.out.wrapping_offset(row), TILES * ROW_BYTES);
                    }
                    let lhs = (panel.lhs.wrapping_offset(lhs_rows[0]), row_step);
                    let is_large = [lhs_rows.len() > SIDE, panel.columns > SIDE];
                    strip::<U, KIND>(&mut unit, panel, lhs, is_large, &mut bursts, &mut sums);
                    write::<V>(panel, out_rows, &sums);
                }
            },
        );
    }
}

/// Computes the sums of one or two registers of rows by one or two of columns.
#[inline(always)]
unsafe fn strip<U: TileUnit, const KIND: u8>(
    unit: &mut U,
    panel: &Panel<'_>,
    (lhs, row_step): (*const u8, isize),
    [is_tall, is_wide]: [bool; 2],
    bursts: &mut std::slice::Chunks<'_, usize>,
    sums: &mut Sums,
) {
    // Registers 0 to 3 hold the sums, 4 and 5 the left operand, and 6 and 7 the right.
    unit.zero::<0>();
    unit.zero::<1>();
    unit.zero::<2>();
    unit.zero::<3>();
    // SAFETY: passed on to the caller; `sums` has room for four registers.
    unsafe {
        for word in (0..panel.lhs_depth.len()).step_by(SIDE) {
            let left = lhs.offset(panel.lhs_depth[word]);
            let right = panel.rhs.offset(word as isize * panel.rhs_step);
            // The panel stays in the L1 cache while the rows stream past it.
            unit.load::<4, true>(left, row_step);
            unit.load::<6, false>(right, panel.rhs_step);
            unit.multiply::<KIND, 0, 4, 6>();
            if is_wide {
                unit.load::<7, false>(right.add(ROW_BYTES), panel.rhs_step);
                unit.multiply::<KIND, 1, 4, 7>();
            }
            if is_tall {
                unit.load::<5, true>(left.offset(SIDE as isize * row_step), row_step);
                unit.multiply::<KIND, 2, 5, 6>();
                if is_wide {
                    unit.multiply::<KIND, 3, 5, 7>();
                }
            }
            for &address in bursts.next().unwrap_or_default() {
                prefetch_lines::<2>(std::ptr::without_provenance(address), 2 * PREFETCH_BYTES);
            }
        }
        let (upper, step) = (sums.0.as_mut_ptr().cast::<u8>(), (TILES * ROW_BYTES) as isize);
        let lower = upper.add(SIDE * TILES * ROW_BYTES);
        unit.store::<0>(upper, step);
        if is_wide {
            unit.store::<1>(upper.add(ROW_BYTES), step);
        }
        if is_tall {
            unit.store::<2>(lower, step);
            if is_wide {
                unit.store::<3>(lower.add(ROW_BYTES), step);
            }
        }
    }
}

/// Vectors write the results, since their rows may lie anywhere and end within a register.
#[inline(always)]
unsafe fn write<V: Vector>(panel: &Panel<'_>, rows: &[isize], sums: &Sums) {
    for (&row, sums) in rows.iter().zip(&sums.0) {
        in_vectors!(panel.columns.min(TILES * SIDE), V::LANES, |column, lanes| {
            // SAFETY: passed on to the caller.
            unsafe {
                let to = panel.out.offset(row).add(column * size_of::<u32>());
                let mut sum = V::load(sums.as_ptr().add(column).cast());
                if panel.accumulate {
                    sum = sum.add(V::Lane::load(to, lanes));
                }
                V::Lane::store(sum, to, lanes);
            }
        });
    }
}
