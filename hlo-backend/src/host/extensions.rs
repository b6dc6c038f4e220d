//! Kernels that the user supplies, for custom calls and for ops of other dialects.

use std::fmt;
use std::sync::Arc;

use hlo_cpu::Subnormals;
use hlo_ops::dialects::stablehlo::CustomCall;
use hlo_ops::ir::{Attribute, Op};
use hlo_ops::{Diagnostic, Limits};
use rustc_hash::FxHashMap;

use super::parts::zeros;
use super::{Action, Result, Subroutine, tensor_types};
use crate::tensor::{Tensor, TensorView};

/// Any error that a registered kernel returns.
pub type KernelError = Box<dyn std::error::Error + Send + Sync>;

type Plan = Arc<dyn Fn(Op<'_>) -> Result<Action<'static>> + Send + Sync>;

/// What a kernel is registered for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Op(String),
    CustomCall(String),
}

/// What the user has set up for both engines.
#[derive(Clone, Default)]
pub(crate) struct Extensions {
    plans: FxHashMap<Target, Plan>,
    pub limits: Limits,
    pub subnormals: Subnormals,
}

impl Extensions {
    pub fn register<P, K>(&mut self, target: Target, plan: P)
    where
        P: Fn(Op<'_>) -> Result<K, Diagnostic> + Send + Sync + 'static,
        K: Fn(&[TensorView<'_>], &mut [Tensor]) -> Result<(), KernelError> + Send + Sync + 'static,
    {
        let plan: Plan = Arc::new(move |op| {
            let (kernel, types) = (plan(op)?, tensor_types(op.results().types()));
            Ok(Box::new(move |_, operands| {
                let mut results = types.iter().map(zeros).collect::<Result<Vec<_>>>()?;
                kernel(operands, &mut results).map_err(|message| format!("failed: {message}"))?;
                Ok(results)
            }))
        });
        self.plans.insert(target, plan);
    }

    /// Registers code that locates its own errors.
    pub fn register_subroutine(&mut self, target: Target, subroutine: Subroutine<'static>) {
        let subroutine = Arc::new(subroutine);
        let plan: Plan = Arc::new(move |_| {
            let subroutine = subroutine.clone();
            Ok(Box::new(move |process, operands| Ok(subroutine(process, operands)?)))
        });
        self.plans.insert(target, plan);
    }

    pub(super) fn plan_op(&self, op: Op<'_>) -> Result<Action<'static>> {
        let is_elided = |value: &Attribute| matches!(value, Attribute::Opaque(text) if text.starts_with("dense_resource"));
        let advice = if op.attributes().iter().any(|(_, value)| is_elided(value)) {
            "has its data left out of the file: save the program again without eliding large constants"
        } else {
            "has no kernel: lower it to StableHLO, or register one with `Options::kernel`"
        };
        self.plans.get(&Target::Op(op.name().to_owned())).ok_or(advice)?(op)
    }

    /// `None` unless the target is registered.
    pub(super) fn plan_custom_call(&self, op: CustomCall<'_>) -> Option<Result<Action<'static>>> {
        self.plans.get(&Target::CustomCall(op.call_target_name().to_owned())).map(|plan| plan(*op))
    }
}

impl fmt::Debug for Extensions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.plans.keys()).finish()
    }
}
