//! The custom calls that are built in, and what to tell the user about those that are not.

use hlo_ops::dialects::stablehlo::CustomCall;
use hlo_ops::dialects::{func, lmhlo, stablehlo};
use hlo_ops::ir::{Attribute, Module, Op};

use super::{Action, Result, check, lapack, sparse};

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

/// Plans a call to a target that the user has not registered.
pub(super) fn plan(op: CustomCall<'_>, source: &Module) -> Result<Action<'static>> {
    let name = op.call_target_name();
    if let Some(action) = check::plan_custom_call(op) {
        return Ok(action);
    }
    if let Some(planned) = lapack::plan_custom_call(op) {
        return planned;
    }
    if name == sparse::TARGET {
        return sparse::plan(op);
    }
    if name == "dce_sink" {
        // Its only purpose is to have its operand computed.
        if !op.results().is_empty() {
            return Err("calls `dce_sink`, which gives no results".into());
        }
        return Ok(Box::new(|_, _| Ok(Vec::new())));
    }
    if name == "shape_assertion" {
        let failure = shape_assertion_failure(op);
        return Ok(Box::new(move |_, operands| {
            let scalars = operands.iter().filter(|operand| !operand.is_empty());
            let values: Vec<_> = scalars.map(|scalar| scalar.get(0).integer()).collect();
            failure(&values).map_or(Ok(Vec::new()), |message| Err(message.into()))
        }));
    }
    let refusal = format!("calls `{name}`, {}", advice(name));
    let is_branch = |op: Op<'_>| op.is::<stablehlo::Case>() || op.is::<lmhlo::Case>();
    if op.ancestors().any(is_branch) && has_platform_index(source) {
        // The branch may be another platform's, and never be taken.
        return Ok(Box::new(move |_, _| Err(refusal.as_str().into())));
    }
    Err(refusal.into())
}

fn advice(target: &str) -> &'static str {
    if target.contains("python") && target.contains("callback") {
        "a Python callback, which cannot run outside Python: remove `jax.debug.print`, \
         `jax.pure_callback` or `io_callback` before exporting, or register a Rust function for \
         the target with `Options::custom_call`"
    } else if FOREIGN_PREFIXES.iter().any(|prefix| target.starts_with(prefix))
        || TPU_TARGETS.contains(&target)
    {
        "which is for a GPU or TPU: export with `platforms=[\"cpu\"]`, or pass the index of `cpu` \
         as the first argument of an export for several platforms"
    } else if target.starts_with("lapack_") && !target.ends_with("_ffi") {
        "which only old versions of JAX emit: export again with a current one"
    } else {
        "which is not a known target: register it with `Options::custom_call`"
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

/// What a `shape_assertion` says of the values of its operands: nothing if the first is true, and
/// otherwise its message with the others in the places of `{0}`, `{1}` and so on.
pub(crate) fn shape_assertion_failure(
    op: CustomCall<'_>,
) -> impl Fn(&[i128]) -> Option<String> + use<> {
    let template = op.attribute("error_message").and_then(Attribute::as_str);
    let template = format!("failed: {}", template.unwrap_or("a shape assertion does not hold"));
    move |values| {
        let (_, details) = values.split_first().filter(|(verdict, _)| **verdict == 0)?;
        Some(details.iter().enumerate().fold(template.clone(), |message, (place, value)| {
            message.replace(&format!("{{{place}}}"), &value.to_string())
        }))
    }
}
