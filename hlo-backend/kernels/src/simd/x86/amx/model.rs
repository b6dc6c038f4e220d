//! AMX in software. Tests run the microkernel on it, and the processor is checked against it.

use super::{BF16, ROW_BYTES, SIDE, SIGNED_SIGNED, SIGNED_UNSIGNED, TileUnit, UNSIGNED_SIGNED};

type Word = [u8; 4];

pub(in crate::simd) struct Model([[[Word; SIDE]; SIDE]; 8]);

impl TileUnit for Model {
    unsafe fn start() -> Self {
        Self([[[[0; 4]; SIDE]; SIDE]; 8])
    }

    fn zero<const TILE: usize>(&mut self) {
        self.0[TILE] = [[[0; 4]; SIDE]; SIDE];
    }

    unsafe fn load<const TILE: usize, const IS_STREAMED: bool>(
        &mut self,
        from: *const u8,
        step: isize,
    ) {
        for (index, row) in self.0[TILE].iter_mut().enumerate() {
            // SAFETY: passed on to the caller.
            unsafe {
                from.offset(index as isize * step).copy_to(row.as_mut_ptr().cast(), ROW_BYTES)
            };
        }
    }

    unsafe fn store<const TILE: usize>(&mut self, to: *mut u8, step: isize) {
        for (index, row) in self.0[TILE].iter().enumerate() {
            // SAFETY: passed on to the caller.
            unsafe { to.offset(index as isize * step).copy_from(row.as_ptr().cast(), ROW_BYTES) };
        }
    }

    fn multiply<const KIND: u8, const SUMS: usize, const LHS: usize, const RHS: usize>(&mut self) {
        self.add_products(KIND, [SUMS, LHS, RHS]);
    }
}

impl Model {
    #[inline(never)]
    fn add_products(&mut self, kind: u8, [sums, lhs, rhs]: [usize; 3]) {
        let (lhs, rhs) = (self.0[lhs], self.0[rhs]);
        for (sums, lefts) in self.0[sums].iter_mut().zip(lhs) {
            for (left, rights) in lefts.into_iter().zip(&rhs) {
                for (sum, &right) in sums.iter_mut().zip(rights) {
                    *sum = match kind {
                        BF16 => add_pairs(*sum, left, right),
                        _ => add_quads(kind, *sum, left, right),
                    };
                }
            }
        }
    }
}

/// The processor may add the products of one instruction in another order.
fn add_pairs(sum: Word, left: Word, right: Word) -> Word {
    let flushed = |value: f32| if value.is_subnormal() { 0_f32.copysign(value) } else { value };
    let half = |word: Word, at: usize| flushed(f32::from_le_bytes([0, 0, word[at], word[at + 1]]));
    let add = |sum: f32, at: usize| flushed(sum + half(left, at) * half(right, at));
    [0, 2].into_iter().fold(f32::from_le_bytes(sum), add).to_le_bytes()
}

fn add_quads(kind: u8, sum: Word, left: Word, right: Word) -> Word {
    let widen = |byte: u8, is_signed| if is_signed { i32::from(byte as i8) } else { byte.into() };
    let product = |at: usize| {
        widen(left[at], matches!(kind, SIGNED_SIGNED | SIGNED_UNSIGNED))
            * widen(right[at], matches!(kind, SIGNED_SIGNED | UNSIGNED_SIGNED))
    };
    (0..4).map(product).fold(i32::from_le_bytes(sum), i32::wrapping_add).to_le_bytes()
}
