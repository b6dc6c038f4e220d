//! The code that one host op refers to, which is evaluated when the op calls it.

use std::sync::Arc;

use hlo_ops::Diagnostic;
use hlo_ops::ir::{Module, Op, Region, RegionId, TensorType};

use super::evaluate;
use super::ops::reduction;
use super::scope::Scope;
use crate::host::{
    CalleeTable, Callees, Extensions, Process, SubroutineId, UserKernel, UserKernelId,
};
use crate::tensor::{Tensor, TensorView, TensorViewMut};

/// Functions and combiners are numbered apart.
pub struct HostCallees<'s, 'a> {
    /// That of the op, whose values a combiner may use.
    scope: &'s Scope<'a>,
    functions: Vec<Op<'a>>,
    combiners: Vec<RegionId>,
    kernels: Vec<UserKernel>,
}

impl<'s, 'a> HostCallees<'s, 'a> {
    pub fn new(scope: &'s Scope<'a>) -> Self {
        Self { scope, functions: Vec::new(), combiners: Vec::new(), kernels: Vec::new() }
    }
}

impl CalleeTable for HostCallees<'_, '_> {
    fn source(&self) -> &Module {
        self.scope.evaluation.module
    }

    fn extensions(&self) -> &Extensions {
        self.scope.evaluation.extensions
    }

    fn add_function(&mut self, name: &str) -> Result<SubroutineId, Diagnostic> {
        let function = self.scope.evaluation.function(name);
        let function = function.map_err(|fault| fault.at(self.source().root()))?;
        self.functions.push(function);
        Ok(SubroutineId(self.functions.len() - 1))
    }

    fn add_combiner(
        &mut self,
        region: Region<'_>,
        _: &TensorType,
    ) -> Result<SubroutineId, Diagnostic> {
        self.combiners.push(region.id());
        Ok(SubroutineId(self.combiners.len() - 1))
    }

    fn add_kernel(&mut self, kernel: UserKernel) -> UserKernelId {
        self.kernels.push(kernel);
        UserKernelId(self.kernels.len() - 1)
    }
}

impl Callees for HostCallees<'_, '_> {
    fn call(
        &self,
        function: SubroutineId,
        process: Process<'_>,
        arguments: &[TensorView<'_>],
    ) -> Result<Vec<Tensor>, Diagnostic> {
        evaluate(self.functions[function.0], self.extensions(), process, arguments)
    }

    fn combine(
        &self,
        combiner: SubroutineId,
        _: Process<'_>,
        pair: &[TensorView<'_>; 2],
        total: &mut TensorViewMut<'_>,
    ) -> Result<(), Diagnostic> {
        let (mut scope, region) =
            (self.scope.clone(), self.source().region(self.combiners[combiner.0]));
        let operands = pair.iter().map(|view| view.to_tensor().map(Arc::new));
        let operands = operands.collect::<Result<Vec<_>, _>>()?;
        let apply = &mut |scalars| scope.apply(region, scalars);
        let combined = reduction::map(&operands, pair[0].element(), apply)
            .map_err(|fault| fault.at(region.parent().unwrap_or(self.source().root())))?;
        total.as_bytes_mut().copy_from_slice(combined.as_bytes());
        Ok(())
    }

    fn kernel(&self, kernel: UserKernelId) -> &UserKernel {
        &self.kernels[kernel.0]
    }
}
