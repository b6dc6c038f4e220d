//! The compiler's driver: takes a function through every stage to a plan, and links that.

use std::sync::Arc;

use hlo_ops::ir::{Diagnostic, Module, OpId, Region, TensorType};

use super::{Port, Signature, Stage};
use crate::analysis::donation;
use crate::host::{
    CalleeTable, Extensions, Feeds, Process, SubroutineId, UserKernel, UserKernelId,
};
use crate::import::decompose;
use crate::lower::{Parameter, lower};
use crate::passes::{factorizations, hoist_weights};
use crate::plan::Plan;
use crate::runtime::{Callable, Device, Interpreting, link};
use crate::tensor::Weight;

pub(crate) struct Compiler<'m> {
    /// The module as it was given, with all its functions.
    source: &'m Module,
    extensions: &'m Extensions,
    device: Arc<Device>,
    interpreting: Interpreting,
    /// The functions whose compilation waits for this one.
    callers: Vec<String>,
}

impl<'m> Compiler<'m> {
    pub(crate) fn new(
        source: &'m Module,
        extensions: &'m Extensions,
        device: Arc<Device>,
        interpreting: Interpreting,
    ) -> Self {
        Self { source, extensions, device, interpreting, callers: Vec::new() }
    }

    /// Parameters beyond those in `parameters` are given by each call, and not donated.
    pub(crate) fn compile(
        &self,
        module: Module,
        entry: &str,
        parameters: Vec<Parameter>,
    ) -> Result<Callable, Diagnostic> {
        let mut user_kernels = Vec::new();
        let plan = self.plan(module, entry, parameters, &mut user_kernels)?;
        link(
            plan,
            user_kernels.into(),
            self.device.clone(),
            &self.extensions.limits,
            self.interpreting,
        )
    }

    /// Adds to `user_kernels` those that the plan and its subroutines name.
    pub(crate) fn plan(
        &self,
        mut module: Module,
        entry: &str,
        mut parameters: Vec<Parameter>,
        user_kernels: &mut Vec<UserKernel>,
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
        factorizations::run(&mut module, self.extensions)?;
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
        let mut callees = PlannedCallees { compiler: self, subroutines: Vec::new(), user_kernels };
        let plan =
            lower(module.op(find(&module)), &parameters, [arguments, results], &mut callees)?;
        Ok(Plan { subroutines: callees.subroutines, ..plan })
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

/// The code that the host ops of one plan refer to.
struct PlannedCallees<'a> {
    compiler: &'a Compiler<'a>,
    subroutines: Vec<Plan>,
    user_kernels: &'a mut Vec<UserKernel>,
}

impl PlannedCallees<'_> {
    fn add(&mut self, plan: Plan) -> SubroutineId {
        self.subroutines.push(plan);
        SubroutineId(self.subroutines.len() - 1)
    }
}

impl CalleeTable for PlannedCallees<'_> {
    fn source(&self) -> &Module {
        self.compiler.source
    }

    fn extensions(&self) -> &Extensions {
        self.compiler.extensions
    }

    fn add_function(&mut self, name: &str) -> Result<SubroutineId, Diagnostic> {
        let Compiler { source, device, callers, .. } = self.compiler;
        if callers.iter().any(|caller| caller == name) {
            let function = source.symbols().get(name).unwrap_or(source.root());
            let message = format!("cannot run @{name}: it is recursive");
            return Err(Diagnostic::new(function.location().clone(), message));
        }
        let callers = callers.iter().cloned().chain([name.to_owned()]).collect();
        let nested = Compiler { device: device.clone(), callers, ..*self.compiler };
        let plan = nested.plan(Module::clone(source), name, Vec::new(), self.user_kernels)?;
        Ok(self.add(plan))
    }

    fn add_combiner(
        &mut self,
        region: Region<'_>,
        ty: &TensorType,
    ) -> Result<SubroutineId, Diagnostic> {
        let module = decompose::combiner_module(region, ty)?;
        let plan = self.compiler.plan(module, "main", Vec::new(), self.user_kernels)?;
        Ok(self.add(plan))
    }

    fn add_kernel(&mut self, kernel: UserKernel) -> UserKernelId {
        self.user_kernels.push(kernel);
        UserKernelId(self.user_kernels.len() - 1)
    }
}
