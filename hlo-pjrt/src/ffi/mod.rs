//! Custom calls into the host: Python callbacks and the handlers of XLA's FFI.

mod abi;
mod attributes;
mod buffers;
mod context;
#[allow(unsafe_code)]
mod exceptions;
mod pool;
pub(crate) mod registry;
#[allow(unsafe_code)]
mod services;
#[allow(unsafe_code)]
mod typed;
#[allow(unsafe_code)]
mod untyped;

use hlo_backend::{KernelContext, KernelError, Options, TensorView, TensorViewMut};
use hlo_ops::Diagnostic;
use hlo_ops::dialects::stablehlo::CustomCall;

pub(crate) use self::abi::{Deleter, Handler};
pub(crate) use self::buffers::Packing;
pub(crate) use self::context::{ExecuteContext, Execution};
use self::registry::Target;
pub(crate) use self::typed::Bundle;
#[cfg(feature = "python")]
pub(crate) use self::{attributes::config, typed::TypedCall, untyped::Untyped};
use crate::error::{Error, Result};

/// Runs one custom call of a program. Tuples are flattened and tokens left out.
pub(crate) trait Kernel: Send + Sync {
    fn run(
        &self,
        context: KernelContext<'_>,
        operands: &[TensorView<'_>],
        results: &mut [TensorViewMut<'_>],
    ) -> Result<()>;
}

/// Serves the custom calls that the backend cannot. Handlers may use `threads` threads.
pub(crate) fn register(options: Options, threads: Option<usize>) -> Options {
    options.custom_call_fallback(move |op| {
        let kernel = plan(op, threads).map_err(|error| refusal(op, &error))?;
        Ok(kernel.map(|kernel| {
            move |context: KernelContext<'_>,
                  operands: &[TensorView<'_>],
                  results: &mut [TensorViewMut<'_>]| {
                kernel.run(context, operands, results).map_err(KernelError::from)
            }
        }))
    })
}

fn plan(op: CustomCall<'_>, threads: Option<usize>) -> Result<Option<Box<dyn Kernel>>> {
    let (name, config) = (op.call_target_name(), attributes::config(op));
    let is_typed = config.is_some();
    Ok(Some(match registry::target(name, is_typed) {
        Some(Target::Typed(bundle)) => {
            let (config, threads) =
                (config.unwrap_or_default(), threads.unwrap_or_else(hlo_cpu::cores));
            Box::new(typed::TypedCall::new(op, bundle, &config, Packing::Packed, threads)?)
        }
        Some(Target::Untyped(function)) => Box::new(untyped::UntypedCall::new(op, function)?),
        Some(Target::Own(plan)) => plan(op)?,
        None if registry::target(name, !is_typed).is_some() => {
            let kinds = ["the untyped custom-call ABI", "the typed FFI"];
            let [called, registered] = [is_typed, !is_typed].map(|it| kinds[usize::from(it)]);
            return Err(Error::invalid(format_args!(
                "it uses {called}, and the target is registered for {registered}"
            )));
        }
        None => return Ok(None),
    }))
}

fn refusal(op: CustomCall<'_>, error: &Error) -> Diagnostic {
    op.error(format_args!("cannot call `{}`: {error}", op.call_target_name()))
}

/// The error with which a callback or a handler has ended a call, with its own code and all its text.
pub(crate) fn failure(error: &hlo_backend::Error) -> Option<Error> {
    let Error { code, message } = error.kernel_error()?.downcast_ref()?;
    Some(match error.diagnostic().location().position() {
        Some(place) => {
            Error::new(*code, format_args!("{message}\n  in the custom call at {place}"))
        }
        None => Error::new(*code, message),
    })
}
