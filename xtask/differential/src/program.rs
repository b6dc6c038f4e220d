//! A generated program with its arguments.

use std::collections::HashMap;
use std::ops::Range;

use hlo_backend::{Engine, Error, Executable, Options, Tensor};
use hlo_ops::dialects::func::Func;
use hlo_ops::dialects::stablehlo::{Constant, OptimizationBarrier};
use hlo_ops::ir::{
    Block, Builder, DenseElements, FunctionType, InsertPoint, Location, Module, Op, Type, ValueId,
};
use hlo_ops::{Diagnostic, rewrite};

use crate::guard::{Edge, Guarded};

/// The numbers of threads that are compared with one.
pub const THREADS: Range<usize> = 2..6;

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
    /// One of [`THREADS`].
    pub threads: usize,
}

impl Program {
    pub fn function(&self) -> Op<'_> {
        self.module.body().first().expect("the entry comes first")
    }

    pub fn body(&self) -> Block<'_> {
        self.function().regions().find_map(|body| body.entry()).expect("it has a body")
    }

    pub fn results(&self) -> Vec<ValueId> {
        self.body().region().yielded().ids().to_vec()
    }

    pub fn declared_results(&self) -> &[Type] {
        self.function().cast::<Func>().expect("the entry is a function").result_types()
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

    /// Removes the ops and the arguments that no result depends on.
    pub fn remove_unused(&mut self) -> Result<(), Diagnostic> {
        rewrite::eliminate_dead_code(&mut self.module)?;
        let used: Vec<bool> = self.body().arguments().iter().map(|value| value.is_used()).collect();
        self.module.retain_arguments(self.body().id(), |position| used[position]);
        let mut flags = used.iter();
        self.arguments.retain(|_| flags.next() == Some(&true));
        self.update_signature();
        Ok(())
    }

    pub fn add_argument(&mut self, elements: DenseElements, fidelity: Fidelity) -> ValueId {
        let (block, ty) = (self.body().id(), elements.ty().clone().into());
        let argument = self.module.add_argument(block, ty, Location::unknown());
        self.arguments.push(elements);
        self.fidelity.insert(argument, fidelity);
        argument
    }

    /// The most elements that any value has.
    pub fn largest_tensor(&self) -> usize {
        let values = self.module.walk().flat_map(|op| op.operands().types());
        values.filter_map(|ty| ty.as_tensor()?.element_count()).max().unwrap_or(0)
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

    /// The compiled engine's results, which must be like `expected`, with every argument and result
    /// beside an inaccessible page.
    pub fn run_guarded(
        &self,
        options: &Options,
        expected: &[Tensor],
        edge: Edge,
    ) -> Result<Vec<Tensor>, Error> {
        let (arguments, stale) = (self.tensors(), Vec::from_iter(expected.iter().map(spoiled)));
        let [arguments, mut results] = [&arguments, &stale]
            .map(|tensors| Vec::from_iter(tensors.iter().map(|it| Guarded::copy_of(it, edge))));
        Executable::compile(&self.module, options)?.call_into(
            &Vec::from_iter(arguments.iter().map(Guarded::view)),
            &mut Vec::from_iter(results.iter_mut().map(Guarded::view_mut)),
        )?;
        results.iter().map(|result| Ok(result.view().to_tensor()?)).collect()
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
        // A mutant's fault may be that it does not return what it declares.
        let ty = Type::from(FunctionType::new([], self.declared_results()));
        copy.module.set_attribute(self.function().id(), "function_type", ty).expect("it is a type");
        copy.module.to_string()
    }
}

/// `tensor` with bits that would show if a result were left unwritten, or read.
pub fn spoiled(tensor: &Tensor) -> Tensor {
    let mut copy = tensor.clone();
    copy.as_bytes_mut().iter_mut().for_each(|byte| *byte ^= 1);
    copy
}
