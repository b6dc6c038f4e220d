//! A function compiled for one set of shapes, on either engine.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use hlo_cpu::{Cpu, SimdLevel};
use hlo_ops::Limits;
use hlo_ops::ir::{Diagnostic, Module, OpId};

use super::signature::entry;
use super::{Engine, Options, Profile, Signature, binding, padding};
use crate::host::{Extensions, Process, Processes, check_memory};
use crate::import::bounded;
use crate::import::specialize::partition_count;
use crate::reference;
use crate::runtime::{Arguments, Parameter, Program};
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
    Compiled(Program),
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
                let cpu = shared_cpu(level, threads);
                Runner::Compiled(Program::compile(&module, name, parameters, extensions, cpu)?)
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

    pub fn program(&self) -> Option<&Program> {
        if let Runner::Compiled(program) = &self.runner { Some(program) } else { None }
    }

    /// The program, if it works straight on the caller's memory.
    fn direct_program(&self, host: Process<'_>) -> Option<&Program> {
        self.program()
            .filter(|_| self.processes.is_alone(host) && !has_bounded_results(&self.signature))
    }

    /// Runs on arguments that have been checked.
    pub fn call(
        &self,
        host: Process<'_>,
        arguments: &[TensorView<'_>],
    ) -> Result<Vec<Tensor>, Diagnostic> {
        if let (Some(program), count @ 2..) = (self.program(), self.processes.local_count(host)) {
            check_memory(&self.limits, program.call_bytes().saturating_mul(count)).map_err(
                |fault| {
                    let message = format!("a call of {count} processes {fault}");
                    Diagnostic::new(self.signature.location().clone(), message)
                },
            )?;
        }
        let run = |process: Process<'_>, arguments: &[TensorView<'_>]| match &self.runner {
            Runner::Compiled(program) => {
                padding::remove(program.call(process, arguments)?, self.signature.results().len())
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
        if let Some(program) = self.direct_program(host) {
            return program.run(host, arguments, results, None);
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
        let message =
            "only the compiled engine, without replicas or partitions, has kernels to profile";
        let program = self.program().filter(|_| self.processes.is_alone(host));
        let program = program.ok_or_else(|| Diagnostic::unlocated(message))?;
        let (mut results, mut kernels) = (program.call(host, arguments)?, program.blank_profile());
        let mut results: Vec<_> = results.iter_mut().map(Tensor::view_mut).collect();
        program.run(host, Arguments::All(arguments), &mut results, Some(&mut kernels))?;
        Ok(Profile::new(kernels))
    }
}

fn has_bounded_results(function: &Signature) -> bool {
    function.results().iter().any(|port| port.shape().is_none())
}

/// Executables that ask for the same threads share them, for as long as one of them lives.
fn shared_cpu(level: SimdLevel, threads: usize) -> Arc<Cpu> {
    type Entry = ((SimdLevel, usize), Weak<Cpu>);
    static IN_USE: Mutex<Vec<Entry>> = Mutex::new(Vec::new());
    let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
    in_use.retain(|(_, cpu)| cpu.strong_count() > 0);
    let mut alike = in_use.iter().filter(|(key, _)| *key == (level, threads));
    alike.find_map(|(_, cpu)| cpu.upgrade()).unwrap_or_else(|| {
        let cpu = Arc::new(Cpu::new(level, threads));
        in_use.push(((level, threads), Arc::downgrade(&cpu)));
        cpu
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_are_shared_and_end_with_their_last_user() {
        let [first, second, other] =
            [7, 7, 6].map(|threads| shared_cpu(SimdLevel::Native, threads));
        assert!(Arc::ptr_eq(&first, &second));
        assert_eq!((first.threads(), other.threads()), (7, 6));
        let pool = Arc::downgrade(&first);
        drop((first, second));
        assert!(pool.upgrade().is_none());
    }
}
