//! A generated program with its arguments.

use std::collections::HashMap;

use hlo_backend::{Engine, Error, Executable, Options, Tensor};
use hlo_ops::dialects::stablehlo::{Constant, OptimizationBarrier};
use hlo_ops::ir::{
    Block, Builder, DenseElements, FunctionType, InsertPoint, Module, Op, Type, ValueId,
};

/// How far two correct runs must agree on a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fidelity {
    /// Within the rounding of one op.
    Rounded,
    /// Equal as numbers: a sum in another order may change the sign of a zero.
    Equal,
    /// In all but the bits of a NaN.
    Identical,
    /// In every bit.
    Bits,
}

#[derive(Clone)]
pub struct Program {
    pub module: Module,
    pub arguments: Vec<DenseElements>,
    pub fidelity: HashMap<ValueId, Fidelity>,
}

impl Program {
    pub fn function(&self) -> Op<'_> {
        self.module.body().first().expect("a program is one function")
    }

    pub fn body(&self) -> Block<'_> {
        self.function().regions().find_map(|body| body.entry()).expect("it has a body")
    }

    pub fn results(&self) -> Vec<ValueId> {
        self.body().region().yielded().ids().to_vec()
    }

    pub fn set_results(&mut self, results: &[ValueId]) {
        let end = self.body().last().expect("the body is terminated").id();
        self.module.set_operands(end, results).expect("a return takes any values");
        self.update_signature();
    }

    pub fn update_signature(&mut self) {
        let body = self.body().region();
        let [inputs, results] = [body.arguments(), body.yielded()]
            .map(|values| values.types().cloned().collect::<Vec<_>>());
        let (function, ty) = (self.function().id(), Type::from(FunctionType::new(inputs, results)));
        self.module.set_attribute(function, "function_type", ty).expect("it is a type");
    }

    pub fn tensors(&self) -> Vec<Tensor> {
        let tensor = |argument| Tensor::from_constant(argument).expect("arguments are small");
        self.arguments.iter().map(tensor).collect()
    }

    /// The results of `module`, which takes this program's arguments.
    pub fn run(&self, module: &Module, options: &Options) -> Result<Vec<Tensor>, Error> {
        let (executable, mut tensors) = (Executable::compile(module, options)?, self.tensors());
        // Bufferization turns the results into further parameters.
        for port in executable.parameters().iter().skip(tensors.len()) {
            tensors.push(Tensor::zeros(port.element().clone(), port.shape().unwrap_or_default())?);
        }
        executable.call(&tensors.iter().map(Tensor::view).collect::<Vec<_>>())
    }

    pub fn expected(&self) -> Result<Vec<Tensor>, Error> {
        self.run(&self.module, &Options::new().engine(Engine::Reference))
    }

    /// Text that `hlo run` takes with no inputs: the arguments are constants behind a barrier.
    pub fn standalone(&self) -> String {
        let mut copy = self.clone();
        let (block, parameters) = (self.body().id(), self.body().arguments().ids());
        for (&parameter, value) in parameters.iter().zip(&self.arguments).rev() {
            let mut builder = Builder::new(&mut copy.module, InsertPoint::Start(block));
            let hidden = builder
                .value(Constant::build(value.clone()))
                .and_then(|constant| builder.value(OptimizationBarrier::build(&[constant])));
            copy.module.replace_all_uses(parameter, hidden.expect("any tensor can be hidden"));
        }
        copy.module.retain_arguments(block, |_| false);
        copy.update_signature();
        copy.module.to_string()
    }
}
