//! HLO on buffers: each op reads some of its operands and writes the others.
//!
//! ```
//! use hlo_ops::dialects::lmhlo::Add;
//!
//! let text = r#"func.func @f(%x: memref<f32>, %y: memref<f32>) {
//!     "lmhlo.add"(%x, %x, %y) : (memref<f32>, memref<f32>, memref<f32>) -> ()
//!     return
//! }"#;
//! let module = hlo_ops::text::parse("f.mlir", text)?;
//! let op = module.walk().find_map(|op| op.cast::<Add>()).unwrap();
//! assert_eq!((op.lhs().position(), op.out().position()), (0, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::dialect::Effect;
use crate::dialect::hooks::{Canonicalize, Verify};
use crate::interfaces::ViewLike;
use crate::ir::{Builder, Diagnostic, MemRefType, OpId, Value, ValueId};

hlo_macros::builtin_dialect!("lmhlo");

/// The search for a reader gives up after this many uses, so that it takes constant time.
const MAX_USES: usize = 64;

impl Canonicalize for Constant<'_> {
    fn canonicalize(
        op: OpId,
        builder: &mut Builder<'_>,
    ) -> Result<Option<Vec<ValueId>>, Diagnostic> {
        Ok(is_never_read(builder.module().op(op).operands().at(0)).then(Vec::new))
    }
}

/// Whether `buffer` shows a local allocation that is only ever written, viewed and freed.
fn is_never_read(buffer: Value<'_>) -> bool {
    let sources = std::iter::successors(Some(buffer), |view| {
        view.defined_by::<ViewLike>().map(|op| op.source())
    });
    let is_allocated = |value: &Value<'_>| {
        value.defining_op().is_some_and(|op| op.effects().contains(&Effect::Allocate(*value)))
    };
    let Some(allocation) = sources.take(MAX_USES).last().filter(is_allocated) else { return false };
    let (mut names, mut uses) = (vec![allocation], 0);
    while let Some(name) = names.pop() {
        for user in name.uses().map(|each| each.user) {
            uses += 1;
            // A region may read an output under the name of an argument.
            if uses > MAX_USES || user.regions().len() > 0 {
                return false;
            }
            let effects = user.effects();
            let has = |effect| effects.contains(&effect);
            let view = user.cast::<ViewLike>().filter(|view| view.source() == name);
            let is_blind = view.is_some() || has(Effect::Write(name)) || has(Effect::Free(name));
            if !is_blind || has(Effect::Read(name)) {
                return false;
            }
            names.extend(view.map(|view| view.view()));
        }
    }
    true
}

/// Whether the type has no layout, or one that only spells out the default.
fn is_dense(ty: &MemRefType) -> bool {
    let Some((layout, dims)) = ty.layout().zip(ty.dims()) else { return true };
    let mut due = Some(1);
    layout.offset() == Some(0)
        && layout.strides().iter().zip(dims).rev().all(|(&stride, dim)| {
            let size = dim.as_static().and_then(|size| i64::try_from(size).ok());
            let next = due.zip(size).and_then(|(due, size)| size.checked_mul(due));
            stride.is_some() && stride == std::mem::replace(&mut due, next)
        })
}

impl Verify for ReshapeMemrefCast<'_> {
    fn verify(self) -> Result<(), Diagnostic> {
        for (name, ty) in [("operand", self.operand().ty()), ("result", self.result().ty())] {
            if ty.as_memref().is_some_and(|ty| !is_dense(ty)) {
                let needed = "to be dense and row-major";
                return Err(self.error(format_args!("needs `{name}` {needed}, but it is {ty}")));
            }
        }
        Ok(())
    }
}
