//! Assertions about tensors, which fail the call that breaks them.
//!
//! ```
//! use hlo_ops::dialects::check::ExpectEq;
//!
//! let text = "func.func @f(%x: tensor<f32>) {
//!     check.expect_eq %x, %x : tensor<f32>
//!     return
//! }";
//! let module = hlo_ops::text::parse("f.mlir", text)?;
//! let op = module.walk().find_map(|op| op.cast::<ExpectEq>()).unwrap();
//! assert!(!op.is_pure());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

hlo_macros::builtin_dialect!("check");
