//! A function compiled for one set of shapes, on either engine.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use hlo_cpu::SimdLevel;
use hlo_ops::Limits;
use hlo_ops::ir::{Diagnostic, Module, OpId};

use super::compiler::Compiler;
use super::signature::entry;
use super::{Engine, Options, Signature, binding, padding};
use crate::host::{Extensions, Process, Processes, check_memory};
use crate::import::bounded;
use crate::import::specialize::partition_count;
use crate::lower::Parameter;
use crate::reference;
use crate::runtime::{Arguments, Callable, Device, Interpreting, Profile};
use crate::tensor::{Tensor, TensorView, TensorViewMut};

pub(super) struct Instance {
    /// As callers see it. Every shape is static, but for bounded results.
    pub signature: Signature,
    processes: Processes,
    limits: Limits,
    runner: Runner,
}

#[allow(clippy::large_enum_variant, reason = "made once and kept behind a pointer")]
enum Runner {
    Compiled(Callable),
    Reference { module: Module, entry: OpId, extensions: Extensions, parameters: Vec<Parameter> },
}

impl Instance {
    /// Compiles `function`, whose parameters are static, from a verified module of tensor ops.
    pub fn compile(
        mut module: Cow<'_, Module>,
        function: &Signature,
        options: &Options,
    ) -> Result<Self, Diagnostic> {
        let (signature, mut parameters) = binding::apply(function, options)?;
        let (level, threads) = (options.simd_level()?, options.thread_count()?);
        let processes = match (options.replica_count()?, partition_count(&module)?) {
            (None, 1) => Processes::One,
            (Some(count), 1) => Processes::Replicas(count),
            (None, count) => Processes::Partitions(count),
            (Some(_), count) => {
                let message = format!("a program with {count} partitions cannot have replicas too");
                return Err(Diagnostic::new(function.location().clone(), message));
            }
        };
        let (name, extensions) = (function.name(), &options.extensions);
        let runner = match options.engine {
            Engine::Compiled => {
                if has_bounded_results(function) {
                    bounded::run(module.to_mut(), Some(name))?;
                    // The caller's memory has no room for padding, so results are copied into it.
                    for parameter in parameters.iter_mut().filter(|it| it.weight().is_none()) {
                        *parameter = Parameter::Given { donated_to: None };
                    }
                }
                let device = Device::shared(level.unwrap_or_default(), threads);
                let interpreting = match level {
                    Some(SimdLevel::Native) => Interpreting::Refused,
                    _ => Interpreting::Allowed,
                };
                let compiler = Compiler::new(&module, extensions, device, interpreting);
                Runner::Compiled(compiler.compile(Module::clone(&module), name, parameters)?)
            }
            Engine::Reference => Runner::Reference {
                entry: entry(&module, Some(name))?.id(),
                module: module.into_owned(),
                extensions: extensions.clone(),
                parameters,
            },
        };
        Ok(Self { signature, processes, limits: extensions.limits, runner })
    }

    pub fn callable(&self) -> Option<&Callable> {
        if let Runner::Compiled(callable) = &self.runner { Some(callable) } else { None }
    }

    /// The compiled function, if it works straight on the caller's memory.
    fn direct_callable(&self, host: Process<'_>) -> Option<&Callable> {
        self.callable()
            .filter(|_| self.processes.is_alone(host) && !has_bounded_results(&self.signature))
    }

    /// Fails unless the processes of a call fit the memory together.
    fn check_memory(&self, host: Process<'_>) -> Result<(), Diagnostic> {
        if let (Some(callable), count @ 2..) = (self.callable(), self.processes.local_count(host)) {
            check_memory(&self.limits, callable.call_bytes().saturating_mul(count)).map_err(
                |fault| {
                    let message = format!("a call of {count} processes {fault}");
                    Diagnostic::new(self.signature.location().clone(), message)
                },
            )?;
        }
        Ok(())
    }

    /// Runs on arguments that have been checked.
    pub fn call(
        &self,
        host: Process<'_>,
        arguments: &[TensorView<'_>],
    ) -> Result<Vec<Tensor>, Diagnostic> {
        self.check_memory(host)?;
        let run = |process: Process<'_>, arguments: &[TensorView<'_>]| match &self.runner {
            Runner::Compiled(callable) => {
                padding::remove(callable.call(process, arguments)?, self.signature.results().len())
            }
            Runner::Reference { module, entry, extensions, parameters } => {
                let mut given = arguments.iter().cloned();
                let all = parameters.iter().filter_map(|parameter| match parameter.weight() {
                    Some(weight) => Some(weight.view()),
                    None => given.next(),
                });
                let all: Vec<_> = all.collect();
                reference::evaluate(module.op(*entry), extensions, process, &all)
            }
        };
        self.processes.run(host, arguments, &run)
    }

    /// Runs on arguments and results that have been checked.
    pub fn call_into(
        &self,
        host: Process<'_>,
        arguments: Arguments<'_>,
        results: &mut [TensorViewMut<'_>],
    ) -> Result<(), Diagnostic> {
        if let Some(callable) = self.direct_callable(host) {
            return callable.run(host, arguments, results, None);
        }
        let all: Vec<_> = self.signature.arguments(arguments, results).collect();
        for (new, old) in self.call(host, &all)?.iter().zip(results) {
            if new.shape() != old.view().shape() {
                let message = format!("the call gives a {} for a {}", new.ty(), old.view().ty());
                return Err(self.signature.refuse(message));
            }
            old.as_bytes_mut().copy_from_slice(new.as_bytes());
        }
        Ok(())
    }

    pub fn profile(
        &self,
        host: Process<'_>,
        arguments: &[TensorView<'_>],
    ) -> Result<Profile, Diagnostic> {
        let message = "only the compiled engine has kernels to profile";
        let callable = self.callable().ok_or_else(|| Diagnostic::unlocated(message))?;
        self.check_memory(host)?;
        let total = Mutex::new(Profile::new(callable.blank_profile()));
        self.processes.run(host, arguments, &|process, arguments| {
            let (mut results, mut kernels) =
                (callable.call(process, arguments)?, callable.blank_profile());
            let mut views: Vec<_> = results.iter_mut().map(Tensor::view_mut).collect();
            callable.run(process, Arguments::All(arguments), &mut views, Some(&mut kernels))?;
            total.lock().unwrap_or_else(PoisonError::into_inner).add(&kernels);
            drop(views);
            padding::remove(results, self.signature.results().len())
        })?;
        Ok(total.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// What `call_into` would take if each thread had a core. Processes have threads of their own,
    /// which the model does not cover.
    pub fn modelled_time(
        &self,
        host: Process<'_>,
        arguments: Arguments<'_>,
        results: &mut [TensorViewMut<'_>],
    ) -> Result<Option<Duration>, Diagnostic> {
        let Some(callable) = self.direct_callable(host) else { return Ok(None) };
        let (outcome, time) =
            hlo_cpu::modelled_time(|| callable.run(host, arguments, results, None));
        outcome.map(|()| Some(time))
    }
}

fn has_bounded_results(function: &Signature) -> bool {
    function.results().iter().any(|port| port.shape().is_none())
}
