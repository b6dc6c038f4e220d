//! Sorts a row of bytes by counting them.

use super::rows::Row;
use super::scheme::Operands;

/// Equal bytes in a row would wait for each other's counts, so neighbours have separate tables.
const TABLES: usize = 4;

/// The only operand is the only key, and no two of its values have the same key.
///
/// # Safety
/// No other thread is writing the row.
pub(super) unsafe fn sort(operands: Operands<'_>, row: Row, length: usize) {
    let (input, mut counts) = (&operands.inputs[0][row.firsts[0]..], [[0_u32; TABLES]; 256]);
    for position in 0..length {
        counts[usize::from(input[position * row.stride])][position % TABLES] += 1;
    }
    let mut written = 0;
    for key in 0..256_u32 {
        let byte = operands.keys[0].encoding.element(key) as u8;
        let count = counts[usize::from(byte)].iter().sum::<u32>() as usize;
        // SAFETY: passed on to the caller.
        unsafe { operands.outputs.fill(0, row.from(written), count, byte) };
        written += count;
    }
}
