//! Ops with regions: binds each region to the function that applies it.

use std::sync::Arc;

use hlo_ops::dialects::{chlo, stablehlo};
use hlo_ops::ir::{DenseElements, Dim, ElementType, Region, Value};

use super::datum::{self, Datum};
use super::index::{natural, naturals, scalar_at, zeros};
use super::operation::{Operation, Outcome};
use super::ops::gather::{self, Slicing};
use super::ops::reduction::{Reducer, Total};
use super::ops::window::{Window, WindowAttributes};
use super::ops::{Body, Tensors, movement, reduction};
use crate::analysis::running::Running;
use crate::host::Result;
use crate::tensor::Tensor;

/// The amounts in a `padding` attribute.
pub fn padding_amounts(padding: Option<&DenseElements>) -> Option<Vec<i64>> {
    Some(padding?.integers()?.map(|amount| amount as i64).collect())
}

/// For each result of a reduction's `body`, whether it is the sum or product of its own two floats.
fn plain_totals(body: Region<'_>) -> Vec<Option<Total>> {
    let (arguments, count) = (body.arguments().ids(), body.yielded().len());
    let total = |(k, result): (usize, Value<'_>)| {
        let (total, term) = (arguments[k], arguments[count + k]);
        let op = result.defining_op().filter(|_| is_float(result))?;
        [[total, term], [term, total]].iter().find(|&pair| pair == op.operands().ids())?;
        match op.cast()? {
            stablehlo::AnyOp::Add(_) => Some(Total::Sum),
            stablehlo::AnyOp::Multiply(_) => Some(Total::Product),
            _ => None,
        }
    };
    body.yielded().iter().enumerate().map(total).collect()
}

fn is_float(value: Value<'_>) -> bool {
    matches!(value.ty().element(), Some(ElementType::Float(_) | ElementType::Complex(_)))
}

fn reducer<'a, 'b>(body: Region<'_>, apply: &'a mut Body<'b>) -> Reducer<'a, 'b> {
    let mut sums = body.ops().filter_map(|op| op.cast::<stablehlo::Add>());
    Reducer { body: apply, totals: plain_totals(body), adds: sums.any(|it| is_float(it.result())) }
}

impl Operation<'_, '_> {
    pub fn branch(&mut self, region: Region<'_>) -> Outcome {
        self.scope.run(region, Vec::new())
    }

    pub fn case(&mut self, op: stablehlo::Case<'_>) -> Outcome {
        let branches = op.branches();
        let index = usize::try_from(self.scalar(op.index())).unwrap_or(usize::MAX);
        self.branch(branches[index.min(branches.len() - 1)])
    }

    pub fn repeat(&mut self, op: stablehlo::While<'_>) -> Outcome {
        let mut state = self.operands.to_vec();
        while datum::flatten(&self.scope.run(op.cond(), state.clone())?)[0].get(0).integer() != 0 {
            state = self.scope.run(op.body(), state)?;
        }
        Ok(state)
    }

    pub fn map(&mut self, op: stablehlo::Map<'_>) -> Outcome {
        let (body, element) = (op.computation(), self.declared_element(0)?);
        let inputs = self.promoted(op.inputs().iter(), body.arguments().iter())?;
        let result =
            reduction::map(&inputs, element, &mut |scalars| self.scope.apply(body, scalars))?;
        self.result(result)
    }

    pub fn reduce(&mut self, op: stablehlo::Reduce<'_>) -> Outcome {
        let (body, dimensions) = (op.body(), naturals(op.dimensions())?);
        let inputs = self.promoted(op.inputs().iter(), body.arguments().iter())?;
        let initial = self.promoted(op.init_values().iter(), body.arguments().iter())?;
        let apply = &mut |scalars| self.scope.apply(body, scalars);
        let results = reduction::reduce(&inputs, &initial, &dimensions, reducer(body, apply))?;
        self.results(results)
    }

    pub fn reduce_window(&mut self, op: stablehlo::ReduceWindow<'_>) -> Outcome {
        let body = op.body();
        let inputs = self.promoted(op.inputs().iter(), body.arguments().iter())?;
        let initial = self.promoted(op.init_values().iter(), body.arguments().iter())?;
        let attributes = WindowAttributes {
            strides: op.window_strides(),
            padding: padding_amounts(op.padding()),
            base_dilations: op.base_dilations(),
            window_dilations: op.window_dilations(),
        };
        let window =
            Window::new(inputs[0].shape(), &naturals(op.window_dimensions())?, &attributes)?;
        let apply = &mut |scalars| self.scope.apply(body, scalars);
        let results = reduction::reduce_window(&inputs, &initial, &window, reducer(body, apply))?;
        self.results(results)
    }

    pub fn select_and_scatter(&mut self, op: stablehlo::SelectAndScatter<'_>) -> Outcome {
        let operand = self.tensor(op.operand());
        let promoted =
            self.promoted([op.source(), op.init_value()], op.scatter().arguments().iter())?;
        let padding = padding_amounts(op.padding());
        let attributes =
            WindowAttributes { strides: op.window_strides(), padding, ..Default::default() };
        let sizes = naturals(op.window_dimensions().unwrap_or_default())?;
        let window = Window::new(operand.shape(), &sizes, &attributes)?;
        let select = &mut |scalars| self.scope.apply(op.select(), scalars);
        let targets = reduction::select_in_windows(&operand, &window, select)?;
        let initial =
            movement::broadcast_in_dim(&scalar_at(&promoted[1], &[])?, operand.shape(), &[])?;
        let scatter = &mut |scalars| self.scope.apply(op.scatter(), scalars);
        let result = reduction::scatter_to_selected(initial, &promoted[0], &targets, scatter)?;
        self.result(result)
    }

    pub fn scatter(&mut self, op: stablehlo::Scatter<'_>) -> Outcome {
        let (body, numbers) = (op.update_computation(), op.scatter_dimension_numbers());
        let slicing = Slicing {
            window: naturals(numbers.update_window_dims())?,
            collapsed: naturals(numbers.inserted_window_dims())?,
            operand_batching: naturals(numbers.input_batching_dims())?,
            indices_batching: naturals(numbers.scatter_indices_batching_dims())?,
            index_map: naturals(numbers.scatter_dims_to_operand_dims())?,
            index_vector: natural(numbers.index_vector_dim().into())?,
        };
        let inputs = self.promoted(op.inputs().iter(), body.arguments().iter())?;
        let inputs = inputs.into_iter().map(Arc::unwrap_or_clone).collect();
        let updates = self.promoted(op.updates().iter(), body.arguments().iter())?;
        let starts = self.tensor(op.scatter_indices());
        let apply = &mut |scalars| self.scope.apply(body, scalars);
        let results = gather::scatter(inputs, &starts, &updates, &slicing, apply)?;
        self.results(results)
    }

    pub fn sort(&mut self, op: stablehlo::Sort<'_>) -> Outcome {
        let inputs = self.tensors(op.inputs().iter());
        let dimension = op.dimension().rem_euclid(inputs[0].shape().len().max(1) as i64) as usize;
        let apply = &mut |scalars| self.scope.apply(op.comparator(), scalars);
        let results = reduction::sort(&inputs, dimension, apply)?;
        self.results(results)
    }

    /// A collective whose data is first converted to the element type of `computation`.
    pub fn reducing_collective(&self, computation: Region<'_>) -> Outcome {
        let count = self.op.results().len();
        let parameters = computation.arguments().iter().take(1).cycle();
        let mut operands = self.promoted(self.op.operands().iter().take(count), parameters)?;
        operands.extend(self.tensors(self.op.operands().iter().skip(count)));
        self.scope.on_host(self.op, &operands)
    }

    fn running(&mut self, running: Running) -> Outcome {
        let operands = self.tensors(self.op.operands().iter());
        let results = reduction::running(&operands[0], &operands[1], running)?;
        self.results(results)
    }

    pub fn scan(&mut self, op: chlo::Scan<'_>) -> Outcome {
        if let Some(running) = Running::of(*op) {
            return self.running(running);
        }
        let (inputs, dimension) = (self.tensors(op.inputs().iter()), op.dimension() as usize);
        let declared = || op.outputs().get(0)?.ty().dims()?.get(dimension)?.as_static();
        let length = inputs.first().map(|input| input.shape()[dimension]);
        let length = length.or(op.scan_dim_size().map(|size| size as usize)).or_else(declared);
        let length = length.ok_or("does not say how many steps it takes")?;
        let mut carries = self.tensors(op.inits().iter());
        let mut pieces = vec![Tensors::new(); op.outputs().len()];
        for step in 0..length {
            let coordinate = if op.is_reverse() { length - 1 - step } else { step };
            let slice = |input: &Arc<Tensor>| {
                movement::cross_section(input, dimension, coordinate).map(Arc::new)
            };
            let slices = inputs.iter().map(slice).collect::<Result<Tensors>>()?;
            let mut yielded = self.scope.apply(op.body(), [slices, carries].concat())?;
            carries = yielded.split_off(pieces.len());
            pieces.iter_mut().zip(yielded).for_each(|(pieces, piece)| pieces.push(piece));
        }
        let mut results = Vec::new();
        for (position, mut pieces) in pieces.into_iter().enumerate() {
            if op.is_reverse() {
                pieces.reverse();
            }
            results.push(Datum::from(if pieces.is_empty() {
                let dims = op.outputs().at(position).ty().dims().unwrap_or(&[Dim::Dynamic]);
                let shape: Vec<_> = dims.iter().map(|size| size.as_static().unwrap_or(0)).collect();
                zeros(self.declared_element(position)?, &shape)?
            } else {
                movement::stack(&pieces, dimension)?
            }));
        }
        Ok(results.into_iter().chain(carries.into_iter().map(Datum::Tensor)).collect())
    }
}
