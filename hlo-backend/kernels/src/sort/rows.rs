//! Rows of row-major arrays, and outputs whose rows different threads write.

use std::marker::PhantomData;
use std::ptr;

use crate::layout::product;
use crate::memory::Scratch;

/// Where a row's elements are, as indices into an array.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub first: usize,
    pub stride: usize,
}

impl Row {
    /// The element at the position in the low half of `entry`.
    pub(super) fn index(self, entry: u64) -> usize {
        self.first + entry as u32 as usize * self.stride
    }
}

pub(super) struct Outputs<'a> {
    /// Zero for an output that is left out. Kept in scratch memory, so that a call allocates nothing.
    addresses: &'a [usize],
    widths: &'a [usize],
    elements: usize,
    borrow: PhantomData<&'a mut [u8]>,
}

impl<'a> Outputs<'a> {
    pub(super) fn table_bytes(outputs: usize) -> usize {
        outputs * size_of::<usize>()
    }

    pub(super) fn new(
        outputs: &'a mut [&mut [u8]],
        widths: &'a [usize],
        sizes: [usize; 2],
        scratch: &mut Scratch<'a>,
    ) -> Self {
        let (addresses, elements) = (scratch.take(widths.len()), product(sizes));
        for (operand, address) in addresses.iter_mut().enumerate() {
            *address = match &mut *outputs[operand] {
                [] => 0,
                output => {
                    output[..product([elements, widths[operand]])].as_mut_ptr().expose_provenance()
                }
            };
        }
        Self { addresses, widths, elements, borrow: PhantomData }
    }

    /// Writes `bytes` to an output from the element `first` on.
    ///
    /// # Safety
    /// No other thread is writing those elements.
    pub(super) unsafe fn write(&self, operand: usize, first: usize, bytes: &[u8]) {
        let (output, width) = (self.start(operand), self.widths[operand]);
        assert!(first + bytes.len().div_ceil(width) <= self.elements);
        if !output.is_null() {
            // SAFETY: the elements are within the output, as just checked, and are the caller's.
            unsafe {
                output.add(first * width).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len())
            };
        }
    }

    fn start(&self, operand: usize) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.addresses[operand])
    }

    /// Fills the row `to` of an output from the row `from` of `input`, in the order of `entries`.
    ///
    /// # Safety
    /// No other thread is writing the row.
    pub(super) unsafe fn gather(
        &self,
        operand: usize,
        to: Row,
        input: &[u8],
        from: Row,
        entries: &[u64],
    ) {
        let output = self.start(operand);
        if output.is_null() || entries.is_empty() {
            return;
        }
        assert!(to.first + (entries.len() - 1) * to.stride < self.elements);
        let width = self.widths[operand];
        // SAFETY: the row is within the output, as just checked, and is the caller's.
        unsafe {
            match width {
                1 => gather(output, to, input, from, entries, 1),
                2 => gather(output, to, input, from, entries, 2),
                4 => gather(output, to, input, from, entries, 4),
                8 => gather(output, to, input, from, entries, 8),
                _ => gather(output, to, input, from, entries, width),
            }
        }
    }
}

/// Inlined, so that a constant width makes each copy one move.
#[inline(always)]
unsafe fn gather(output: *mut u8, to: Row, input: &[u8], from: Row, entries: &[u64], width: usize) {
    for (position, &entry) in entries.iter().enumerate() {
        let element = &input[from.index(entry) * width..][..width];
        // SAFETY: passed on to the caller.
        unsafe {
            output
                .add((to.first + position * to.stride) * width)
                .copy_from_nonoverlapping(element.as_ptr(), width)
        };
    }
}
