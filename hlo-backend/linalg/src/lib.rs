//! Batched matrix factorisations with LAPACK's conventions: its pivots, reflectors and `info`.
//!
//! **This is an implementation detail of `hlo-backend`, with no stable API**: any release may change
//! all of it. It is a crate of its own, with no generic item, so that `faer` is compiled once and
//! beside the rest.
//!
//! ```
//! use hlo_linalg::{Array, Element, Plan, Routine};
//!
//! let matrix = Array::new(Element::F32, &[2, 2]);
//! let plan = Plan::new(Routine::CholeskyOrNan { lower: true }, vec![matrix.clone()], vec![matrix])?;
//! let (square, mut root) = ([4f32, 2.0, 2.0, 10.0], [0f32; 4]);
//! plan.run(&[bytemuck::cast_slice(&square)], &mut [bytemuck::cast_slice_mut(&mut root)])?;
//! assert_eq!(root, [2.0, 0.0, 1.0, 3.0]);
//! # Ok::<(), String>(())
//! ```

#![forbid(unsafe_code)]

mod array;
mod matrix;
mod memory;
mod plan;
mod routines;
mod scalar;
mod signature;
mod vector;

#[doc(hidden)]
pub use array::{Array, Element};
#[doc(hidden)]
pub use plan::Plan;
#[doc(hidden)]
pub use signature::Routine;
