//! Shardy's ops, which say how tensors are divided among devices.
//!
//! ```
//! use hlo_ops::dialects::sdy::Mesh;
//!
//! let text = r#"sdy.mesh @mesh = <["x"=2]>"#;
//! let module = hlo_ops::text::parse("f.mlir", text)?;
//! let op = module.walk().find_map(|op| op.cast::<Mesh>()).unwrap();
//! assert_eq!(op.symbol_name(), Some("mesh"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[doc(hidden)]
pub mod sharding;
mod syntax;
mod verify;

use crate::dialect::hooks::{Fold, Folded};

hlo_macros::builtin_dialect!("sdy");

impl Fold for ShardingConstraint<'_> {
    fn fold(self) -> Option<Vec<Folded>> {
        (self.input().ty() == self.result().ty()).then(|| vec![Folded::Value(self.input().id())])
    }
}
