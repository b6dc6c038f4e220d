//! Running functions and regions op by op.

use std::iter::zip;

use hlo_ops::dialects::stablehlo::AnyOp;
use hlo_ops::dialects::{chlo, func, fusion, sdy, stablehlo};
use hlo_ops::ir::{Module, Op, Region, SymbolTable, Value, ValueId};
use rustc_hash::FxHashMap;

use super::callees::HostCallees;
use super::datum::{self, Datum};
use super::dynamic::{HiddenElements, ShapeChecker};
use super::operation::Operation;
use super::ops::{Stop, Tensors};
use super::{max_depth, room};
use crate::analysis::shape::bytes_of;
use crate::host::{Extensions, HostCall, HostOp, Process, Result};

/// What all scopes of one evaluation share.
pub struct Evaluation<'m> {
    pub module: &'m Module,
    pub extensions: &'m Extensions,
    symbols: SymbolTable<'m>,
    shapes: ShapeChecker,
    hidden: HiddenElements,
}

impl<'m> Evaluation<'m> {
    pub fn new(module: &'m Module, extensions: &'m Extensions) -> Self {
        let (shapes, hidden) = Default::default();
        Self { module, extensions, symbols: module.symbols(), shapes, hidden }
    }

    pub fn function(&self, name: &str) -> Result<Op<'m>> {
        self.symbols.get(name).ok_or_else(|| format!("cannot find function `@{name}`").into())
    }
}

/// One call of a function, with the values that it has defined so far.
#[derive(Clone)]
pub struct Scope<'a> {
    pub evaluation: &'a Evaluation<'a>,
    process: Process<'a>,
    depth: usize,
    /// The bytes of the results that this call and those that wait for it hold.
    held: usize,
    values: FxHashMap<ValueId, Datum>,
}

impl<'a> Scope<'a> {
    pub fn new(evaluation: &'a Evaluation<'a>, process: Process<'a>) -> Self {
        Self { evaluation, process, depth: 0, held: 0, values: FxHashMap::default() }
    }

    pub fn call(&self, name: &str, arguments: Vec<Datum>) -> Result<Vec<Datum>> {
        self.invoke(self.evaluation.function(name)?, arguments)
    }

    pub fn invoke(&self, function: Op<'_>, arguments: Vec<Datum>) -> Result<Vec<Datum>> {
        let Some(body) = function.regions().find(|body| body.entry().is_some()) else {
            let name = function.symbol_name().unwrap_or_default();
            return Err(format!("needs `@{name}`, which is only declared").into());
        };
        Self { values: FxHashMap::default(), ..*self }.run(body, arguments)
    }

    /// Runs a region, which sees the values defined so far, and returns what it yields.
    pub fn run(&mut self, region: Region<'_>, arguments: Vec<Datum>) -> Result<Vec<Datum>> {
        let limits = &self.evaluation.extensions.limits;
        if self.depth == max_depth(limits) {
            let limit = limits.call_depth;
            return Err(
                format!("nests calls more than {limit} deep (the limit `call_depth`)").into()
            );
        }
        datum::expect_types(&arguments, region.arguments().types())?;
        self.values.extend(zip(region.arguments().ids().iter().copied(), arguments));
        self.depth += 1;
        let mut yielded = Vec::new();
        for op in region.ops() {
            self.process.go_on(op.location())?;
            yielded = self.step(op).map_err(|fault| fault.at(op))?;
        }
        self.depth -= 1;
        Ok(yielded)
    }

    /// Runs a region that takes and yields only tensors.
    pub fn apply(&mut self, region: Region<'_>, arguments: Tensors) -> Result<Tensors> {
        Ok(datum::flatten(&self.run(region, arguments.into_iter().map(Datum::Tensor).collect())?))
    }

    pub fn stop(&self) -> Stop<'a> {
        Stop(self.process.stop_flag())
    }

    pub fn hidden(&self) -> &HiddenElements {
        &self.evaluation.hidden
    }

    pub fn get(&self, value: Value<'_>) -> &Datum {
        &self.values[&value.id()]
    }

    /// Runs `op`, and returns its operands, which a terminator yields.
    fn step(&mut self, op: Op<'_>) -> Result<Vec<Datum>> {
        // A loop's body replaces the values of its last trip.
        let is_new = op.results().ids().first().is_some_and(|id| !self.values.contains_key(id));
        room::set(self.evaluation.extensions.limits, self.held);
        if is_new {
            room::check(op.results().iter().map(bytes_of).fold(0, usize::saturating_add))?;
        }
        let operands: Vec<_> = op.operands().iter().map(|value| self.get(value).clone()).collect();
        let results = if let Some(known) = op.cast::<stablehlo::EveryOp>() {
            self.check_shapes(op, &operands)?;
            Operation::new(self, op, &operands).stablehlo(known)?
        } else if let Some(known) = op.cast::<chlo::EveryOp>() {
            self.check_shapes(op, &operands)?;
            Operation::new(self, op, &operands).chlo(known)?
        } else if let Some(call) = op.cast::<func::Call>() {
            self.call(call.callee(), operands.clone())?
        } else if op.is::<sdy::ShardingConstraint>() || op.is::<fusion::KeepBounds>() {
            operands.clone()
        } else if let Some(group) = op.cast::<fusion::Group>() {
            self.run(group.body(), operands.clone())?
        } else if op.is::<func::Return>() || op.is::<fusion::Yield>() {
            Vec::new()
        } else {
            self.on_host(op, &datum::flatten(&operands))?
        };
        datum::expect_types(&results, op.results().types())?;
        if is_new {
            self.held +=
                datum::flatten(&results).iter().map(|it| it.as_bytes().len()).sum::<usize>();
        }
        self.values.extend(zip(op.results().ids().iter().copied(), results));
        Ok(operands)
    }

    fn check_shapes(&self, op: Op<'_>, operands: &[Datum]) -> Result<()> {
        // A loop's values may change shape, a terminator's belong to its parent, and the rule of
        // `set_dimension_size` would take the actual size for the bound.
        if matches!(
            op.cast(),
            Some(AnyOp::While(_) | AnyOp::Return(_) | AnyOp::SetDimensionSize(_))
        ) {
            return Ok(());
        }
        self.evaluation.shapes.check(op, operands)
    }

    pub fn on_host(&self, op: Op<'_>, operands: &Tensors) -> Result<Vec<Datum>> {
        let views: Vec<_> = operands.iter().map(|tensor| tensor.view()).collect();
        let mut callees = HostCallees::new(self);
        let described = HostOp::describe(op, &mut callees)?.ok_or("does not run on the host")?;
        let results = HostCall::link(described)?.call(self.process, &callees, &views)?;
        datum::unflatten(op.results().types(), results)
    }
}
