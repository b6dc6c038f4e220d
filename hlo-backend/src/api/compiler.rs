//! The compiler's driver: takes a function through every stage to a plan, and links that.

use std::sync::Arc;

use hlo_ops::ir::{Diagnostic, Module, OpId, Region, TensorType};

use super::{Port, Signature, Stage};
use crate::analysis::donation;
use crate::host::{Extensions, Feeds, Process, Subroutine, Subroutines};
use crate::import::decompose;
use crate::lower::{Parameter, lower};
use crate::passes::hoist_weights;
use crate::plan::Plan;
use crate::runtime::{Callable, Device, Interpreting, link};
use crate::tensor::Weight;

pub(super) struct Compiler<'m> {
    /// The module as it was given, with all its functions.
    source: &'m Module,
    extensions: &'m Extensions,
    device: Arc<Device>,
    interpreting: Interpreting,
    /// The functions whose compilation waits for this one.
    callers: Vec<String>,
}

impl<'m> Compiler<'m> {
    pub(super) fn new(
        source: &'m Module,
        extensions: &'m Extensions,
        device: Arc<Device>,
        interpreting: Interpreting,
    ) -> Self {
        Self { source, extensions, device, interpreting, callers: Vec::new() }
    }

    /// Parameters beyond those in `parameters` are given by each call, and not donated.
    pub(super) fn compile(
        &self,
        module: Module,
        entry: &str,
        parameters: Vec<Parameter>,
    ) -> Result<Callable, Diagnostic> {
        let plan = self.plan(module, entry, parameters)?;
        link(plan, self.device.clone(), &self.extensions.limits, self.interpreting)
    }

    pub(super) fn plan(
        &self,
        mut module: Module,
        entry: &str,
        mut parameters: Vec<Parameter>,
    ) -> Result<Plan, Diagnostic> {
        let function = module.symbols().get(entry).ok_or_else(|| {
            Diagnostic::new(
                module.root().location().clone(),
                format!("there is no function @{entry}"),
            )
        })?;
        let signature = Signature::new(function)?;
        parameters.resize(signature.parameters().len(), Parameter::Given { donated_to: None });
        let find = |module: &Module| module.symbols().get(entry).expect("stages keep it").id();

        Stage::Simplify.run_on(&mut module, Some(entry))?;
        let function = find(&module);
        self.hoist_weights(&mut module, function, &mut parameters)?;
        let wanted: Vec<_> = parameters.iter().map(Parameter::donated_to).collect();
        donation::declare(&mut module, function, &wanted)?;
        // Calls may share only the buffers that bufferization will know to be shared.
        if donation::donations(module.op(function)) != wanted {
            return Err(module.op(function).error("has changed its signature in compilation"));
        }
        Stage::AssignBuffers.run_after_simplify(&mut module)?;
        let given =
            signature.parameters().iter().zip(&parameters).filter(|it| it.1.weight().is_none());
        let arguments = given.map(|(port, _)| port.ty().clone()).collect();
        let results = signature.results().iter().map(Port::ty).cloned().collect();
        lower(module.op(find(&module)), &parameters, [arguments, results], self)
    }

    /// Computes what depends only on weights, and makes each such value one more bound parameter.
    fn hoist_weights(
        &self,
        module: &mut Module,
        function: OpId,
        parameters: &mut Vec<Parameter>,
    ) -> Result<(), Diagnostic> {
        let is_weight: Vec<bool> = parameters.iter().map(|it| it.weight().is_some()).collect();
        if !is_weight.contains(&true) {
            return Ok(());
        }
        let Some(setup) = hoist_weights::run(module, function, &is_weight)? else { return Ok(()) };
        let weights: Vec<_> =
            parameters.iter().filter_map(Parameter::weight).map(Weight::view).collect();
        let setup =
            self.compile(setup, module.op(function).symbol_name().unwrap_or_default(), Vec::new())?;
        let derived = setup.call(Process::alone(&Feeds::new()), &weights)?;
        parameters.extend(derived.into_iter().map(|tensor| Parameter::Bound(tensor.into())));
        Ok(())
    }
}

fn subroutine(callable: Callable) -> Subroutine<'static> {
    Box::new(move |process, arguments| callable.call(process, arguments))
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
        let nested = Compiler { device: self.device.clone(), callers, ..*self };
        nested.compile(self.source.clone(), name, Vec::new()).map(subroutine)
    }

    fn combiner(
        &self,
        region: Region<'_>,
        ty: &TensorType,
    ) -> Result<Subroutine<'static>, Diagnostic> {
        self.compile(decompose::combiner_module(region, ty)?, "main", Vec::new()).map(subroutine)
    }
}
