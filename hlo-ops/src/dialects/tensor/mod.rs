//! The sizes and single elements of tensors, with which programs compute shapes.
//!
//! ```
//! use hlo_ops::dialects::tensor::FromElements;
//!
//! let text = "func.func @f(%n: index) {
//!     %sizes = tensor.from_elements %n, %n : tensor<2xindex>
//!     return
//! }";
//! let module = hlo_ops::text::parse("f.mlir", text)?;
//! assert!(module.walk().any(|op| op.is::<FromElements>()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

hlo_macros::builtin_dialect!("tensor");
