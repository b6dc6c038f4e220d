//! Compiles a function, and those that its host calls run in turn.

use std::sync::Arc;

use hlo_cpu::Cpu;
use hlo_ops::ir::{Diagnostic, Module, Region, TensorType};

use super::{Parameter, Program, lower, weights};
use crate::Stage;
use crate::analysis::donation;
use crate::host::{Extensions, Subroutine, Subroutines};
use crate::import::decompose;

pub(super) struct Compiler<'m> {
    /// The module as it was given, with all its functions.
    source: &'m Module,
    pub extensions: &'m Extensions,
    pub cpu: Arc<Cpu>,
    /// The functions whose compilation waits for this one.
    callers: Vec<String>,
}

impl<'m> Compiler<'m> {
    pub(super) fn new(source: &'m Module, extensions: &'m Extensions, cpu: Arc<Cpu>) -> Self {
        Self { source, extensions, cpu, callers: Vec::new() }
    }

    /// Compiles a function whose calls give every argument, and donate none.
    pub(super) fn program(&self, module: Module, entry: &str) -> Result<Program, Diagnostic> {
        self.bound_program(module, entry, Vec::new())
    }

    /// Parameters beyond those in `parameters` are given by each call.
    pub(super) fn bound_program(
        &self,
        mut module: Module,
        entry: &str,
        mut parameters: Vec<Parameter>,
    ) -> Result<Program, Diagnostic> {
        let function = module.symbols().get(entry).ok_or_else(|| {
            Diagnostic::new(
                module.root().location().clone(),
                format!("there is no function @{entry}"),
            )
        })?;
        let signature = crate::Signature::new(function)?;
        parameters.resize(signature.parameters().len(), Parameter::Given { donated_to: None });
        let find = |module: &Module| module.symbols().get(entry).expect("stages keep it").id();

        Stage::Simplify.run_on(&mut module, Some(entry))?;
        let function = find(&module);
        weights::fold(self, &mut module, function, &mut parameters)?;
        let wanted: Vec<_> = parameters.iter().map(Parameter::donated_to).collect();
        donation::declare(&mut module, function, &wanted)?;
        // Calls may share only the buffers that bufferization will know to be shared.
        if donation::donations(module.op(function)) != wanted {
            return Err(module.op(function).error("has changed its signature in compilation"));
        }
        Stage::AssignBuffers.run_after_simplify(&mut module)?;
        lower::lower(module.op(find(&module)), &signature, &parameters, self)
    }
}

fn subroutine(program: Program) -> Subroutine<'static> {
    Box::new(move |process, arguments| program.call(process, arguments))
}

impl Subroutines<'static> for Compiler<'_> {
    fn source(&self) -> &Module {
        self.source
    }

    fn extensions(&self) -> &Extensions {
        self.extensions
    }

    fn function(&self, name: &str) -> Result<Subroutine<'static>, Diagnostic> {
        if self.callers.iter().any(|caller| caller == name) {
            let function = self.source.symbols().get(name).unwrap_or(self.source.root());
            let message = format!("cannot run @{name}: it is recursive");
            return Err(Diagnostic::new(function.location().clone(), message));
        }
        let callers = self.callers.iter().cloned().chain([name.to_owned()]).collect();
        let nested = Compiler { cpu: self.cpu.clone(), callers, ..*self };
        nested.program(self.source.clone(), name).map(subroutine)
    }

    fn combiner(
        &self,
        region: Region<'_>,
        ty: &TensorType,
    ) -> Result<Subroutine<'static>, Diagnostic> {
        self.program(decompose::combiner_module(region, ty)?, "main").map(subroutine)
    }
}
