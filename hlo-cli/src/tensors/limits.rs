//! Refusing inputs that are too large, from their headers alone.

use anyhow::{Result, ensure};
use hlo_ops::Limits;

/// Keeps the sum of the inputs that are held in memory.
#[derive(Default)]
pub(super) struct Budget {
    limits: Limits,
    held: u64,
}

impl Budget {
    /// Accounts for a tensor that holds `element_size` bytes for each element of `shape`.
    pub(super) fn admit(&mut self, shape: &[usize], element_size: usize) -> Result<()> {
        let Limits { rank, elements, .. } = self.limits;
        ensure!(shape.len() <= rank, "it has more than {rank} dimensions (the limit `rank`)");
        let count = shape.iter().map(|&size| size.max(1) as u64).fold(1, u64::saturating_mul);
        ensure!(count <= elements, "it has more than {elements} elements (the limit `elements`)");
        if !shape.contains(&0) {
            self.held = self.held.saturating_add(count.saturating_mul(element_size as u64));
        }
        let (held, memory) = (self.held, self.limits.memory_bytes());
        ensure!(
            held <= memory,
            "the inputs need {held} bytes, and may have {memory} (the limit `memory`)"
        );
        Ok(())
    }
}
