//! JAX's SVD declares full matrices of vectors even where it asks for none. Those of a tall matrix
//! would take the square of its height.

use hlo_ops::dialects::stablehlo::CustomCall;
use hlo_ops::ir::{Attribute, Type};

use crate::edit::{Replacement, Replacer};
use crate::host::backend_option;

/// The results that hold `U` and `Vᴴ`.
const VECTORS: [usize; 2] = [2, 3];

/// Whether `call` is an SVD that declares vectors which it does not compute and nothing uses.
pub(crate) fn has_idle_vectors(call: CustomCall<'_>) -> bool {
    let name = call.call_target_name().strip_prefix("lapack_").and_then(|name| name.get(1..));
    let has_room = |&position: &usize| {
        let result = call.results().at(position);
        let shape = result.ty().static_shape().filter(|_| !result.is_used());
        shape.is_some_and(|shape| shape.len() >= 2 && !shape.contains(&0))
    };
    matches!(name, Some("gesdd_ffi" | "gesvd_ffi"))
        && backend_option(call, "mode").and_then(Attribute::as_i64) == Some(b'N'.into())
        && call.results().len() == 5
        && VECTORS.iter().all(has_room)
}

/// Makes the same call with empty matrices of vectors.
pub(super) fn drop_vectors(emit: &mut Replacer<'_>) -> Replacement {
    let mut types = Vec::from_iter(emit.op().results().types().cloned());
    for position in VECTORS {
        let mut shape = emit.shape(emit.result(position))?;
        shape.iter_mut().rev().take(2).for_each(|size| *size = 0);
        types[position] = Type::tensor(&shape, emit.element(emit.result(position)));
    }
    let call = emit.op().to_state().operands(emit.operands()).result_types(types);
    let mut results = emit.builder.values(call)?;
    for position in VECTORS {
        results[position] = emit.integer_like(emit.result(position), 0)?;
    }
    Ok(Some(results))
}
