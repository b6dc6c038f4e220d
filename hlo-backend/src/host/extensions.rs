//! Kernels that the user supplies, for custom calls and for ops of other dialects.

use std::fmt;
use std::sync::Arc;

use hlo_cpu::Subnormals;
use hlo_ops::dialects::stablehlo::CustomCall;
use hlo_ops::ir::{Attribute, Op};
use hlo_ops::{Diagnostic, Limits};
use rustc_hash::FxHashMap;

use super::outputs::{Outputs, zeros};
use super::{Process, Result};
use crate::tensor::{Tensor, TensorView, TensorViewMut};

/// Any error that a registered kernel returns.
pub type KernelError = Box<dyn std::error::Error + Send + Sync>;

type KernelFn = dyn Fn(Process<'_>, &[TensorView<'_>], Outputs<'_>) -> Result<()> + Send + Sync;

/// The code that a registration has made for one op.
#[derive(Clone)]
pub(crate) struct UserKernel(Arc<KernelFn>);

impl UserKernel {
    pub(super) fn run(
        &self,
        process: Process<'_>,
        operands: &[TensorView<'_>],
        outputs: Outputs<'_>,
    ) -> Result<()> {
        (self.0)(process, operands, outputs)
    }
}

type KernelFactory = Arc<dyn Fn(Op<'_>) -> Result<UserKernel, Diagnostic> + Send + Sync>;

/// What a kernel is registered for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum KernelKey {
    Op(String),
    CustomCall(String),
}

/// What the user has set up for both engines.
#[derive(Clone, Default)]
pub(crate) struct Extensions {
    factories: FxHashMap<KernelKey, KernelFactory>,
    pub limits: Limits,
    pub subnormals: Subnormals,
}

impl Extensions {
    pub fn register<P, K>(&mut self, key: KernelKey, make: P)
    where
        P: Fn(Op<'_>) -> Result<K, Diagnostic> + Send + Sync + 'static,
        K: Fn(&[TensorView<'_>], &mut [Tensor]) -> Result<(), KernelError> + Send + Sync + 'static,
    {
        let factory: KernelFactory = Arc::new(move |op| {
            let kernel = make(op)?;
            // The kernel is promised tensors that it may replace, so it cannot write in place.
            Ok(UserKernel(Arc::new(move |_, operands, outputs| {
                let mut results = outputs.declared.iter().map(zeros).collect::<Result<Vec<_>>>()?;
                kernel(operands, &mut results).map_err(|message| format!("failed: {message}"))?;
                outputs.adopt(results)
            })))
        });
        self.factories.insert(key, factory);
    }

    /// Registers code that overwrites results of the op's static types, and locates its own errors.
    pub fn register_in_place<F>(&mut self, key: KernelKey, run: F)
    where
        F: Fn(Process<'_>, &[TensorView<'_>], &mut [TensorViewMut<'_>]) -> Result<(), Diagnostic>,
        F: Send + Sync + 'static,
    {
        let kernel = UserKernel(Arc::new(move |process, operands, outputs| {
            let results =
                outputs.declared.iter().zip(outputs.declared_buffers()?).map(|(ty, bytes)| {
                    let shape = ty.static_shape().unwrap_or_default();
                    TensorViewMut::from_bytes(ty.element().clone(), shape, bytes)
                });
            Ok(run(process, operands, &mut results.collect::<Result<Vec<_>, _>>()?)?)
        }));
        self.factories.insert(key, Arc::new(move |_| Ok(kernel.clone())));
    }

    pub(super) fn kernel_for_op(&self, op: Op<'_>) -> Result<UserKernel> {
        let is_elided = |value: &Attribute| matches!(value, Attribute::Opaque(text) if text.starts_with("dense_resource"));
        let advice = if op.attributes().iter().any(|(_, value)| is_elided(value)) {
            "has its data left out of the file: save the program again without eliding large constants"
        } else {
            "has no kernel: lower it to StableHLO, or register one with `Options::kernel`"
        };
        Ok(self.factories.get(&KernelKey::Op(op.name().to_owned())).ok_or(advice)?(op)?)
    }

    /// `None` unless the call's target is registered.
    pub(super) fn kernel_for_custom_call(&self, op: CustomCall<'_>) -> Result<Option<UserKernel>> {
        let key = KernelKey::CustomCall(op.call_target_name().to_owned());
        Ok(self.factories.get(&key).map(|make| make(*op)).transpose()?)
    }
}

impl fmt::Debug for Extensions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.factories.keys()).finish()
    }
}
