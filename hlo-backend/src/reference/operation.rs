//! One op about to run: its operands in the forms that ops want, and its results as declared.

use std::iter::zip;
use std::sync::Arc;

use hlo_ops::ir::{DenseElements, ElementType, Op, Type, Value};
use num_complex::Complex64;

use super::datum::{self, Datum};
use super::index::{integers, naturals};
use super::ops::{Tensors, elementwise, movement};
use super::scope::Scope;
use crate::host::{Fault, Result};
use crate::tensor::{Number, Tensor};

pub type Outcome = Result<Vec<Datum>>;
pub type Unary = fn(&ElementType, Number) -> Number;
pub type Binary = fn(&ElementType, Number, Number) -> Number;

pub struct Operation<'o, 'a> {
    pub scope: &'o mut Scope<'a>,
    pub op: Op<'o>,
    pub operands: &'o [Datum],
}

/// The type in which arithmetic on `element` is done.
fn expressed(element: &ElementType) -> ElementType {
    element.as_quantized().map_or_else(|| element.clone(), |ty| ElementType::Float(ty.expressed()))
}

pub fn converted(tensor: Arc<Tensor>, element: &ElementType) -> Result<Arc<Tensor>> {
    if tensor.element() == element {
        Ok(tensor)
    } else {
        elementwise::convert(&tensor, element).map(Arc::new)
    }
}

fn is_per_axis(element: &ElementType) -> bool {
    element.as_quantized().is_some_and(|ty| ty.dimension().is_some())
}

impl<'o, 'a> Operation<'o, 'a> {
    pub fn new(scope: &'o mut Scope<'a>, op: Op<'o>, operands: &'o [Datum]) -> Self {
        Self { scope, op, operands }
    }

    /// The tensor that `value` holds, as it is stored.
    pub fn tensor(&self, value: Value<'_>) -> Arc<Tensor> {
        match self.scope.get(value) {
            Datum::Tensor(tensor) => tensor.clone(),
            _ => unreachable!("values are checked against their types, and those by the verifier"),
        }
    }

    pub fn tensors<'v>(&self, values: impl IntoIterator<Item = Value<'v>>) -> Tensors {
        values.into_iter().map(|value| self.tensor(value)).collect()
    }

    /// The tensor that `value` holds, dequantized if it is quantized.
    pub fn real(&self, value: Value<'_>) -> Result<Arc<Tensor>> {
        let tensor = self.tensor(value);
        let element = expressed(tensor.element());
        converted(tensor, &element)
    }

    /// Every operand, dequantized.
    pub fn reals(&self) -> Result<Tensors> {
        self.op.operands().iter().map(|value| self.real(value)).collect()
    }

    /// The tensor that `value` holds, stored as the result will be, so that elements can be copied.
    pub fn movable(&self, value: Value<'_>) -> Result<Arc<Tensor>> {
        let (tensor, element) = (self.tensor(value), self.declared_element(0)?);
        if is_per_axis(tensor.element()) { Ok(tensor) } else { converted(tensor, element) }
    }

    pub fn integers(&self, value: Value<'_>) -> Vec<i64> {
        integers(&self.tensor(value))
    }

    pub fn sizes(&self, value: Value<'_>) -> Result<Vec<usize>> {
        naturals(&self.integers(value))
    }

    /// The sizes in `value`, if the result may have them. Wrong ones could take very long to fill.
    pub fn result_sizes(&self, value: Value<'_>) -> Result<Vec<usize>> {
        let (sizes, declared) = (self.sizes(value)?, self.op.results().at(0).ty());
        let given = Type::tensor(&sizes, self.declared_element(0)?.clone());
        if !given.is_compatible_with(declared) {
            return Err(format!("has a {given} where a {declared} is declared").into());
        }
        Ok(sizes)
    }

    /// The integer in a tensor of one element.
    pub fn scalar(&self, value: Value<'_>) -> i128 {
        self.tensor(value).get(0).integer()
    }

    pub fn declared_element(&self, result: usize) -> Result<&'o ElementType> {
        let element = self.op.results().get(result).and_then(|value| value.ty().element());
        element.ok_or_else(|| "must have a tensor as its result".into())
    }

    /// The element type in which the first result is computed.
    pub fn element(&self) -> Result<ElementType> {
        self.declared_element(0).map(expressed)
    }

    pub fn static_shape(&self, result: Value<'o>) -> Result<&'o [usize]> {
        result.ty().static_shape().ok_or_else(|| "must have a result of static shape".into())
    }

    /// Gives the tensors the declared element types, quantizing where those are quantized.
    pub fn results(&self, tensors: Vec<Tensor>) -> Outcome {
        let declare = |(position, tensor): (usize, Tensor)| {
            let element = self.declared_element(position)?;
            if is_per_axis(element) && is_per_axis(tensor.element()) {
                // The elements were moved, and their scales with them.
                let moved = Tensor::from_bytes(element.clone(), tensor.shape(), tensor.as_bytes());
                return Ok(moved.map_err(Fault::unplaced)?.into());
            }
            converted(Arc::new(tensor), element).map(Datum::Tensor)
        };
        tensors.into_iter().enumerate().map(declare).collect()
    }

    pub fn result(&self, tensor: Tensor) -> Outcome {
        self.results(vec![tensor])
    }

    pub fn constant(&self, value: &DenseElements) -> Outcome {
        let tensor = Tensor::from_constant(value).map_err(Fault::unplaced)?;
        let element = self.declared_element(0)?;
        // The value of a quantized constant is given as it is stored.
        if element.as_quantized().is_some() && tensor.element().stored_integer().is_some() {
            return Ok(vec![elementwise::unary(&tensor, element, &|stored| stored)?.into()]);
        }
        self.result(tensor)
    }

    pub fn unary(&self, function: Unary) -> Outcome {
        self.each(&function)
    }

    pub fn each(&self, function: &dyn Fn(&ElementType, Number) -> Number) -> Outcome {
        let operand = self.real(self.op.operands().at(0))?;
        let apply = |value| function(operand.element(), value);
        self.result(elementwise::unary(&operand, &self.element()?, &apply)?)
    }

    /// A function of real numbers only.
    pub fn float(&self, function: fn(f64) -> f64) -> Outcome {
        self.expect_real()?;
        self.each(&|_, value| Number::Float(function(value.real())))
    }

    pub fn expect_real(&self) -> Result<()> {
        let is_complex = |tensor: &Arc<Tensor>| matches!(tensor.element(), ElementType::Complex(_));
        if datum::flatten(self.operands).iter().any(is_complex) {
            return Err("is not defined for complex numbers".into());
        }
        Ok(())
    }

    /// A function of real and of complex numbers.
    pub fn analytic(&self, real: fn(f64) -> f64, complex: fn(Complex64) -> Complex64) -> Outcome {
        self.each(&|_, value| match value {
            Number::Complex(z) => Number::Complex(complex(z)),
            _ => Number::Float(real(value.real())),
        })
    }

    pub fn binary(&self, function: Binary) -> Outcome {
        self.pairwise(&self.reals()?, &function)
    }

    pub fn pairwise(
        &self,
        operands: &Tensors,
        function: &dyn Fn(&ElementType, Number, Number) -> Number,
    ) -> Outcome {
        let (lhs, rhs) = (&operands[0], &operands[1]);
        let apply = |a, b| function(lhs.element(), a, b);
        self.result(elementwise::binary(lhs, rhs, &self.element()?, &apply)?)
    }

    /// Every operand, dequantized and broadcast to one shape.
    pub fn broadcast_operands(&self, dimensions: Option<&[i64]>) -> Result<Tensors> {
        let dimensions = dimensions.map(naturals).transpose()?;
        let operands = movement::broadcast_together(&self.reals()?, dimensions.as_deref())?;
        Ok(operands.into_iter().map(Arc::new).collect())
    }

    /// The tensors of `values`, converted to the element types of `parameters`.
    pub fn promoted<'v>(
        &self,
        values: impl IntoIterator<Item = Value<'v>>,
        parameters: impl IntoIterator<Item = Value<'v>>,
    ) -> Result<Tensors> {
        let promote = |(value, parameter): (Value<'_>, Value<'_>)| match parameter.ty().element() {
            Some(element) => converted(self.tensor(value), element),
            None => Err("must have a region that takes tensors".into()),
        };
        zip(values, parameters).map(promote).collect()
    }
}
