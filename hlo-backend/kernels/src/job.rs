//! What one run of a product or convolution works on.

use super::Epilogue;
use super::memory::Scratch;

/// The memory of one run. A kernel panics if a slice is too short for it.
pub struct Job<'a> {
    pub(super) operands: [&'a [u8]; 2],
    pub(super) out: &'a mut [u8],
    pub(super) scratch: Scratch<'a>,
    pub(super) epilogue: Option<&'a Epilogue<'a>>,
    pub(super) companions: &'a [Companion],
}

/// An array with the shape of the result, which the epilogue reads or writes. A kernel may fetch its
/// tiles while it computes, but never touches them.
#[derive(Clone, Copy)]
pub struct Companion {
    pub address: usize,
    pub width: usize,
}

impl<'a> Job<'a> {
    pub fn new(
        operands: [&'a [u8]; 2],
        out: &'a mut [u8],
        scratch: &'a mut [u8],
        epilogue: Option<&'a Epilogue<'a>>,
    ) -> Self {
        Self { operands, out, scratch: Scratch::new(scratch), epilogue, companions: &[] }
    }

    pub fn with_companions(self, companions: &'a [Companion]) -> Self {
        Self { companions, ..self }
    }

    /// The same job, which may be changed and run before this one is used again.
    pub(super) fn reborrow(&mut self) -> Job<'_> {
        let (operands, epilogue) = (self.operands, self.epilogue.map(|it| it as _));
        Job::new(operands, self.out, self.scratch.rest(), epilogue).with_companions(self.companions)
    }
}
