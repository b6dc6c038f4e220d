//! The HLO dialect of 2019, which [`legalize_hlo`](crate::rewrite::legalize_hlo) upgrades.
//!
//! ```
//! use hlo_ops::dialects::xla_hlo::Add;
//!
//! let text = r#"func.func @f(%x: tensor<f32>) {
//!     %y = "xla_hlo.add"(%x, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32>
//!     return
//! }"#;
//! let module = hlo_ops::text::parse("f.mlir", text)?;
//! let op = module.walk().find_map(|op| op.cast::<Add>()).unwrap();
//! assert_eq!(op.lhs(), op.rhs());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod callee;
mod fold;
pub(crate) mod legalize;

hlo_macros::builtin_dialect!("xla_hlo");
