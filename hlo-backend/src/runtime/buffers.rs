//! The buffers of one launch, as the slices that hand-written kernels take.

use crate::plan::Input;

/// The start and the size of each buffer: the inputs, and then the outputs.
#[derive(Clone, Copy)]
pub(super) struct Buffers<'a> {
    starts: &'a [*mut u8],
    sizes: &'a [usize],
}

// SAFETY: a pointer is followed only by `unsafe` code, which answers for other threads.
unsafe impl Sync for Buffers<'_> {}

impl<'a> Buffers<'a> {
    /// # Safety
    /// Each of `starts` is valid for the bytes of its buffer, for as long as `'a`.
    pub(super) unsafe fn new(starts: &'a [*mut u8], sizes: &'a [usize]) -> Self {
        Self { starts, sizes }
    }

    pub(super) fn starts(self) -> &'a [*mut u8] {
        self.starts
    }

    /// # Safety
    /// The buffer is not written while the slice lives.
    pub(super) unsafe fn read(self, buffer: usize) -> &'a [u8] {
        // SAFETY: `new` vouches for the size, and the caller for the rest.
        unsafe { std::slice::from_raw_parts(self.starts[buffer], self.sizes[buffer]) }
    }

    /// # Safety
    /// The buffer is an output, and nothing else touches it while the slice lives.
    pub(super) unsafe fn write(self, buffer: usize) -> &'a mut [u8] {
        // SAFETY: `new` vouches for the size, and the caller for the rest.
        unsafe { std::slice::from_raw_parts_mut(self.starts[buffer], self.sizes[buffer]) }
    }

    /// # Safety
    /// The buffers that `input` names are not written while the slice lives.
    pub(super) unsafe fn read_from(self, input: &Input) -> &'a [u8] {
        let distances = input.shifts.iter().map(|shift| {
            // SAFETY: as the caller promises.
            let bytes = unsafe { self.read(shift.buffer) };
            let index: i64 = match shift.is_wide {
                true => bytemuck::pod_read_unaligned(bytes),
                false => bytemuck::pod_read_unaligned::<i32>(bytes).into(),
            };
            usize::try_from(index).unwrap_or(0).min(shift.limit) * shift.stride
        });
        // SAFETY: as the caller promises.
        let whole = unsafe { self.read(input.buffer) };
        &whole[input.offset + distances.sum::<usize>()..]
    }
}
