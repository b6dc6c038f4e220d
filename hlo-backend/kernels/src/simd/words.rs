//! Packs neighbouring steps of depth into 32-bit *words*, for instructions that multiply several
//! narrow elements in each lane.

use super::matrix_copy::{self, MatrixCopy};
use super::vector::Vector;
use crate::layout::pieces;

pub(crate) const WORD: usize = 4;

/// The words and the lines of a piece that is transposed by way of the stack.
const PIECE: [usize; 2] = [16, 64];

/// The inner loops that pack one type of operand.
///
/// Each takes a [`MatrixCopy`] whose rows are steps of depth, and whose columns are *lines*: the
/// rows of a left operand, or the columns of a right one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WordPacker {
    /// The bytes of an element in the operand and in a word.
    widths: [usize; 2],
    /// Moves elements one by one.
    elements: unsafe fn(&MatrixCopy),
    /// Makes a row of words from each group of contiguous rows. Its sizes count groups.
    interleave: unsafe fn(&MatrixCopy),
    /// Moves whole words.
    words: unsafe fn(&MatrixCopy),
}

impl WordPacker {
    pub(super) fn new<V: Vector<Lane = f32>, From: Copy + Into<To>, To: Copy + Into<i32>>() -> Self
    {
        Self {
            widths: [size_of::<From>(), size_of::<To>()],
            elements: elements::<V, From, To>,
            interleave: interleave::<V, From, To>,
            words: matrix_copy::copy::<V, f32, f32>,
        }
    }

    /// Whether the elements go into words unchanged.
    pub(crate) fn keeps_width(&self) -> bool {
        self.widths[0] == self.widths[1]
    }

    /// Packs a matrix whose `to_steps` are those between words, and whose first step of depth goes
    /// to element `place` of its word.
    ///
    /// # Safety
    /// The CPU has the packer's vectors, and the source and the words are valid and apart.
    pub(crate) unsafe fn pack(&self, job: &MatrixCopy, place: usize) {
        let ([depth, lines], [word_step, line_step]) = (job.sizes, job.to_steps);
        let (width, group) = (self.widths[1], WORD / self.widths[1]);
        let from = |step: usize| job.from.wrapping_offset(step as isize * job.from_steps[0]);
        let to = |step: usize| {
            let word = ((place + step) / group) as isize;
            job.to.wrapping_offset(word * word_step).wrapping_add((place + step) % group * width)
        };
        let head = ((group - place) % group).min(depth);
        let tail = depth - (depth - head) % group;
        let to_steps = [width as isize, line_step];
        // SAFETY: passed on to the caller; the three parts make up the matrix.
        unsafe {
            for part in [0..head, tail..depth].into_iter().filter(|part| !part.is_empty()) {
                let (from, to) = (from(part.start), to(part.start));
                (self.elements)(&MatrixCopy {
                    sizes: [part.len(), lines],
                    from,
                    to,
                    to_steps,
                    ..*job
                });
            }
            let sizes = [(tail - head) / group, lines];
            self.pack_whole(&MatrixCopy { sizes, from: from(head), to: to(head), ..*job });
        }
    }

    /// As [`pack`](Self::pack), for sizes that count whole words.
    unsafe fn pack_whole(&self, job: &MatrixCopy) {
        let ([from_width, to_width], group) = (self.widths, WORD / self.widths[1]);
        let [along_depth, along_lines] = job.from_steps.map(|step| step == from_width as isize);
        // The order of words that needs no transposition, as the steps of a piece.
        let steps = if along_lines { [PIECE[1] * WORD, WORD] } else { [WORD, PIECE[0] * WORD] };
        let steps = steps.map(|step| step as isize);
        // SAFETY: passed on to the caller. A piece fits the buffer in either order.
        unsafe {
            let in_order = |job: &MatrixCopy| {
                if along_lines {
                    return (self.interleave)(job);
                }
                let (sizes, to_steps) =
                    ([job.sizes[0] * group, job.sizes[1]], [to_width as isize, job.to_steps[1]]);
                (self.elements)(&MatrixCopy { sizes, to_steps, ..*job });
            };
            if along_depth && self.keeps_width() {
                let from_steps = [WORD as isize, job.from_steps[1]];
                return (self.words)(&MatrixCopy { from_steps, ..*job });
            }
            if job.to_steps[usize::from(along_lines)] == WORD as isize {
                return in_order(job);
            }
            let mut buffer = std::mem::MaybeUninit::<[[u32; PIECE[0]]; PIECE[1]]>::uninit();
            let buffer: *mut u8 = buffer.as_mut_ptr().cast();
            for lines in pieces(0..job.sizes[1], PIECE[1]) {
                for words in pieces(0..job.sizes[0], PIECE[0]) {
                    let sizes = [words.len(), lines.len()];
                    let (from, _) = job.addresses(words.start * group, lines.start);
                    let (_, to) = job.addresses(words.start, lines.start);
                    in_order(&MatrixCopy { sizes, from, to: buffer, to_steps: steps, ..*job });
                    (self.words)(&MatrixCopy {
                        sizes,
                        from: buffer,
                        from_steps: steps,
                        to,
                        ..*job
                    });
                }
            }
        }
    }
}

/// For a destination whose steps of depth are contiguous.
unsafe fn elements<V: Vector, From: Copy + Into<To>, To>(job: &MatrixCopy) {
    let job @ MatrixCopy { sizes: [depth, lines], .. } = *job;
    // SAFETY: passed on to the caller; every access is within the sizes.
    unsafe {
        V::enable(
            #[inline(always)]
            move || {
                for line in 0..lines {
                    let (from, to) = job.addresses(0, line);
                    // The compiler makes a copy of this loop for a contiguous source.
                    let is_contiguous = job.from_steps[0] == size_of::<From>() as isize;
                    for step in 0..depth {
                        let from = match is_contiguous {
                            true => from.cast::<From>().add(step),
                            false => from.offset(step as isize * job.from_steps[0]).cast(),
                        };
                        to.cast::<To>().add(step).write_unaligned(from.read_unaligned().into());
                    }
                }
            },
        );
    }
}

unsafe fn interleave<V: Vector, From: Copy + Into<To>, To: Copy + Into<i32>>(job: &MatrixCopy) {
    let job @ MatrixCopy { sizes: [words, lines], .. } = *job;
    let (group, bits) = (WORD / size_of::<To>(), 8 * size_of::<To>());
    // SAFETY: passed on to the caller; every access is within the sizes.
    unsafe {
        V::enable(
            #[inline(always)]
            move || {
                for word in 0..words {
                    let (from, to) = (job.addresses(word * group, 0).0, job.addresses(word, 0).1);
                    in_vectors!(lines, V::LANES, |first, lanes| {
                        // Keeps the compiler from vectorising across iterations, with gathers.
                        std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
                        let mut vector = [0_u32; super::vector::MAX_LANES];
                        for place in 0..group {
                            let row =
                                from.offset(place as isize * job.from_steps[0]).cast::<From>();
                            for (lane, word) in vector[..lanes].iter_mut().enumerate() {
                                let element: To = row.add(first + lane).read_unaligned().into();
                                let low = Into::<i32>::into(element) as u32 & ((1 << bits) - 1);
                                *word |= low << (place * bits);
                            }
                        }
                        V::load(vector.as_ptr().cast()).store_first(to.add(first * WORD), lanes);
                    });
                }
            },
        );
    }
}
