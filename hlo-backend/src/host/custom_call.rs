//! The custom calls that are built in, and what to tell the user about those that are not.

use hlo_ops::dialects::stablehlo::CustomCall;
use hlo_ops::dialects::{func, lmhlo, stablehlo};
use hlo_ops::ir::{Attribute, Module, Op};

use super::callback::{self, Callback};
use super::check::Check;
use super::lapack::LapackCall;
use super::op::Action;
use super::{CalleeTable, Result, sparse, tensor_types};

/// How the targets start that JAX emits only for GPUs and TPUs.
const FOREIGN_PREFIXES: [&str; 10] = [
    "cu_",
    "cusolver",
    "cusparse",
    "cuhybrid",
    "cublas",
    "__cudnn",
    "hip",
    "__gpu",
    "mosaic_gpu",
    "tpu_",
];
const TPU_TARGETS: [&str; 4] =
    ["Eigh", "Qr", "LuDecomposition", "ProductOfElementaryHouseholderReflectors"];

/// A kernel that the user has registered goes before one that is built in, and the fallback after.
pub(super) fn describe(op: CustomCall<'_>, table: &mut dyn CalleeTable) -> Result<Action> {
    let name = op.call_target_name();
    if let Some(kernel) = table.extensions().kernel_for_custom_call(op)? {
        return Ok(Action::User(table.add_kernel(kernel)));
    }
    let built_in = built_in(op);
    if !matches!(built_in, Ok(Some(_)))
        && let Some(kernel) = table.extensions().fallback_kernel(op)?
    {
        return Ok(Action::User(table.add_kernel(kernel)));
    }
    if let Some(action) = built_in? {
        return Ok(action);
    }
    if callback::is_target(name) {
        return Callback::describe(op).map(Action::Callback);
    }
    let refusal = format!("calls `{name}`, {}", advice(name));
    let is_branch = |op: Op<'_>| op.is::<stablehlo::Case>() || op.is::<lmhlo::Case>();
    if op.ancestors().any(is_branch) && has_platform_index(table.source()) {
        // The branch may be another platform's, and never be taken.
        return Ok(Action::Fail(refusal));
    }
    Err(refusal.into())
}

fn advice(target: &str) -> &'static str {
    if FOREIGN_PREFIXES.iter().any(|prefix| target.starts_with(prefix))
        || TPU_TARGETS.contains(&target)
    {
        "which is for a GPU or TPU: export with `platforms=[\"cpu\"]`, or pass the index of `cpu` \
         as the first argument of an export for several platforms"
    } else if target.starts_with("lapack_") && !target.ends_with("_ffi") {
        "which only old versions of JAX emit: export again with a current one"
    } else {
        "which is not a known target: register it with `Options::custom_call`, or under the plugin \
         with `jax.ffi.register_ffi_target`"
    }
}

/// Fails if the target is built in, but not in this form.
fn built_in(op: CustomCall<'_>) -> Result<Option<Action>> {
    if let Some(check) = Check::of_custom_call(op) {
        return Ok(Some(Action::Check(check)));
    }
    match op.call_target_name() {
        sparse::TARGET if tensor_types(op.results().types()).len() != 1 => {
            Err("needs one result for a sparse product".into())
        }
        sparse::TARGET => Ok(Some(Action::SparseProduct)),
        // Its only purpose is to have its operand computed.
        "dce_sink" if op.results().is_empty() => Ok(Some(Action::Nothing)),
        "dce_sink" => Err("calls `dce_sink`, which gives no results".into()),
        _ => Ok(LapackCall::of_custom_call(op)?.map(Action::Lapack)),
    }
}

/// Whether the module is an export for several platforms.
fn has_platform_index(module: &Module) -> bool {
    let functions = module.body().ops().filter_map(Op::cast::<func::Func>);
    functions.filter_map(|function| function.arg_attrs()).flatten().any(|attributes| {
        attributes.get("jax.global_constant").and_then(Attribute::as_str) == Some("_platform_index")
    })
}

/// An entry of the call's configuration, which JAX puts in `mhlo.backend_config`.
pub(crate) fn backend_option<'m>(op: CustomCall<'m>, name: &str) -> Option<&'m Attribute> {
    let mut configs = [op.attribute("mhlo.backend_config"), op.backend_config()].into_iter();
    configs.find_map(|config| match config? {
        Attribute::Dictionary(entries) => entries.get(name),
        _ => None,
    })
}
