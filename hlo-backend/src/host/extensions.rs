//! Kernels that the user supplies, for custom calls and for ops of other dialects.

use std::fmt;
use std::sync::Arc;

use hlo_cpu::Subnormals;
use hlo_ops::dialects::stablehlo::CustomCall;
use hlo_ops::ir::{Attribute, Op};
use hlo_ops::{Diagnostic, Limits};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::outputs::{Outputs, zeros};
use super::{KernelContext, Process, Result};
use crate::tensor::{Tensor, TensorView, TensorViewMut};

/// Any error that a registered kernel returns.
pub type KernelError = Box<dyn std::error::Error + Send + Sync>;

type KernelFn = dyn Fn(Process<'_>, &[TensorView<'_>], Outputs<'_>) -> Result<()> + Send + Sync;

/// The code that a registration has made for one op.
#[derive(Clone)]
pub(crate) struct UserKernel(Arc<KernelFn>);

impl UserKernel {
    /// From code that overwrites results of the op's static types.
    fn in_place<F>(run: F) -> Self
    where
        F: Fn(Process<'_>, &[TensorView<'_>], &mut [TensorViewMut<'_>]) -> Result<()>,
        F: Send + Sync + 'static,
    {
        Self(Arc::new(move |process, operands, outputs| {
            run(process, operands, &mut views(outputs)?)
        }))
    }

    pub(super) fn run(
        &self,
        process: Process<'_>,
        operands: &[TensorView<'_>],
        outputs: Outputs<'_>,
    ) -> Result<()> {
        (self.0)(process, operands, outputs)
    }
}

fn views(outputs: Outputs<'_>) -> Result<SmallVec<[TensorViewMut<'_>; 4]>> {
    let results = outputs.declared.iter().zip(outputs.declared_buffers()?).map(|(ty, bytes)| {
        let shape = ty.static_shape().unwrap_or_default();
        TensorViewMut::from_bytes(ty.element().clone(), shape, bytes)
    });
    Ok(results.collect::<Result<_, _>>()?)
}

type Fallback = Arc<dyn Fn(CustomCall<'_>) -> Result<Option<UserKernel>, Diagnostic> + Send + Sync>;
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
    fallback: Option<Fallback>,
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
            Ok(UserKernel(Arc::new(move |process, operands, outputs| {
                let mut results = outputs.declared.iter().map(zeros).collect::<Result<Vec<_>>>()?;
                KernelContext::enter(process, |_| kernel(operands, &mut results))?;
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
        let kernel = UserKernel::in_place(move |process, operands, results| {
            Ok(run(process, operands, results)?)
        });
        self.factories.insert(key, Arc::new(move |_| Ok(kernel.clone())));
    }

    pub fn set_fallback<P, K>(&mut self, make: P)
    where
        P: Fn(CustomCall<'_>) -> Result<Option<K>, Diagnostic> + Send + Sync + 'static,
        K: Fn(
            KernelContext<'_>,
            &[TensorView<'_>],
            &mut [TensorViewMut<'_>],
        ) -> Result<(), KernelError>,
        K: Send + Sync + 'static,
    {
        self.fallback = Some(Arc::new(move |op| {
            let Some(kernel) = make(op)? else { return Ok(None) };
            Ok(Some(UserKernel::in_place(move |process, operands, results| {
                KernelContext::enter(process, |context| kernel(context, operands, results))
            })))
        }));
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

    /// Whether the user has a kernel for this target by name, which goes before one that is built in.
    pub fn has_custom_call(&self, target: &str) -> bool {
        self.factories.contains_key(&KernelKey::CustomCall(target.to_owned()))
    }

    /// `None` unless the call's target is registered.
    pub(super) fn kernel_for_custom_call(&self, op: CustomCall<'_>) -> Result<Option<UserKernel>> {
        let key = KernelKey::CustomCall(op.call_target_name().to_owned());
        Ok(self.factories.get(&key).map(|make| make(*op)).transpose()?)
    }

    /// `None` unless there is a fallback, and it takes the call.
    pub(super) fn fallback_kernel(&self, op: CustomCall<'_>) -> Result<Option<UserKernel>> {
        Ok(self.fallback.as_ref().map_or(Ok(None), |make| make(op))?)
    }
}

impl fmt::Debug for Extensions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.factories.keys()).finish()
    }
}
