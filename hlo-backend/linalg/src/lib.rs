//! Batched matrix factorisations and Fourier transforms, each behind a cargo feature.
//!
//! **This is an implementation detail of `hlo-backend`, with no stable API**: any release may change
//! all of it. It is a crate of its own, with no generic item, so that its numerical code is compiled
//! once and beside the rest. The types exist without the features too, and `new` then fails.
//!
//! ```
//! use hlo_linalg::{Array, Element, Factorization, Routine};
//!
//! let matrix = vec![Array::new(Element::F32, &[2, 2])];
//! let cholesky = Factorization::new(Routine::CholeskyOrNan { lower: true }, matrix.clone(), matrix)?;
//! let (square, mut root) = ([4f32, 2.0, 2.0, 10.0], [0f32; 4]);
//! cholesky.run(None, &[bytemuck::cast_slice(&square)], &mut [bytemuck::cast_slice_mut(&mut root)])?;
//! assert_eq!(root, [2.0, 0.0, 1.0, 3.0]);
//! # Ok::<(), String>(())
//! ```

#![deny(unsafe_code)]

#[cfg_attr(not(feature = "factorizations"), path = "no_factorization.rs")]
mod factorization;
mod fft;
mod routine;
#[cfg(any(feature = "factorizations", feature = "fft"))]
#[allow(unsafe_code)]
mod simd;

#[doc(hidden)]
pub use factorization::Factorization;
#[doc(hidden)]
pub use fft::{Fft, FftKernel, FftKind};
#[doc(hidden)]
pub use routine::{Array, Element, Routine};

/// Whether the allocator has room now, for code in which a failed allocation would abort.
#[cfg(any(feature = "factorizations", feature = "fft"))]
fn can_allocate(bytes: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    let has_room = trial.try_reserve_exact(bytes).is_ok();
    std::hint::black_box(trial);
    has_room
}
