//! `reduce` and `reduce_window` as folds.

use hlo_ops::dialects::stablehlo;
use hlo_ops::ir::{DenseElements, Region, Value, Values};

use super::trace::Site;
use super::{Affine, Combiner, Fold, Id, Node, Tracer, Variable, mask_of};
use crate::codegen::kind::{ROUNDED, commutative_operation};
use crate::codegen::scalar::{Arithmetic, Element, Function, Operation};
use crate::codegen::tensor::{element_of, shape_of};

/// How a window slides along one dimension.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::codegen) struct Window {
    pub size: usize,
    pub stride: i64,
    pub padding: (i64, i64),
    /// Between the elements of the operand.
    pub spacing: i64,
    /// Between the elements of the window.
    pub dilation: i64,
}

impl Window {
    /// The window that takes each element alone.
    pub const SINGLE: Self =
        Window { size: 1, stride: 1, padding: (0, 0), spacing: 1, dilation: 1 };

    /// Where the element at `offset` of window number `number` is, in the spaced operand.
    pub fn position(&self, number: &Affine, offset: &Affine) -> Affine {
        Affine::from(self.padding.0.wrapping_neg())
            .plus(number, self.stride)
            .plus(offset, self.dilation)
    }

    pub fn of_reduction(op: stablehlo::ReduceWindow) -> Vec<Self> {
        let sizes = op.window_dimensions().iter().map(|&size| size as usize);
        let steps = [op.window_strides(), op.base_dilations(), op.window_dilations()];
        window_axes(sizes, steps, op.padding())
    }
}

/// The windows with these sizes, and with strides, spacings and dilations in `steps`.
pub(in crate::codegen) fn window_axes(
    sizes: impl Iterator<Item = usize>,
    steps: [Option<&[i64]>; 3],
    padding: Option<&DenseElements>,
) -> Vec<Window> {
    let mut amounts = padding.and_then(DenseElements::integers).into_iter().flatten();
    let mut amount = || amounts.next().unwrap_or(0) as i64;
    let window = |(dim, size): (usize, usize)| {
        let [stride, spacing, dilation] =
            steps.map(|it| it.and_then(|it| it.get(dim)).map_or(1, |&it| it));
        Window { size, stride, padding: (amount(), amount()), spacing, dilation }
    };
    sizes.enumerate().map(window).collect()
}

impl<'m> Tracer<'_, 'm> {
    pub(super) fn reduce(&mut self, op: stablehlo::Reduce<'m>, site: &Site) -> Vec<Id> {
        let (taken, mut variables, mut kept) = (self.taken(site), Vec::new(), site.index.iter());
        let position = |(dim, &size): (i64, &usize)| match op.dimensions().contains(&dim) {
            true => self.graph.run(size, taken, &mut variables),
            false => kept.next().cloned().unwrap_or_default(),
        };
        let index: Vec<Affine> = (0..).zip(shape_of(op.inputs().at(0))).map(position).collect();
        let inputs = op.inputs().iter().map(|input| self.element(input, index.clone(), site.guard));
        let inputs = inputs.collect();
        let contracts = op.inputs().iter().all(is_private_product);
        self.reduction(op.body(), op.init_values(), variables, inputs, contracts)
    }

    pub(super) fn reduce_window(
        &mut self,
        op: stablehlo::ReduceWindow<'m>,
        site: &Site,
    ) -> Vec<Id> {
        let (windows, taken, mut variables) =
            (Window::of_reduction(op), self.taken(site), Vec::new());
        let position = |(window, number): (&Window, &Affine)| {
            window.position(number, &self.graph.run(window.size, taken, &mut variables))
        };
        let index: Vec<Affine> = windows.iter().zip(&site.index).map(position).collect();
        let element = |(input, init)| {
            let padding = self.scalar(init);
            self.padded(input, index.clone(), &|dim| windows[dim].spacing, site.guard, padding)
        };
        let inputs = op.inputs().iter().zip(op.init_values().iter()).map(element).collect();
        self.reduction(op.body(), op.init_values(), variables, inputs, false)
    }

    fn reduction(
        &mut self,
        body: Region<'m>,
        inits: Values<'m>,
        variables: Vec<Variable>,
        mut inputs: Vec<Id>,
        contracts: bool,
    ) -> Vec<Id> {
        let results: Vec<Element> = body.yielded().iter().map(element_of).collect();
        let mut elements = results.clone();
        let combiner = match commutative_operation(body) {
            Some(operation) => {
                // Only sums and products of floats would differ for being wrapped or rounded once.
                let rounds = matches!(operation.to, Element::Float(_))
                    && matches!(
                        operation.function,
                        Function::Arithmetic(Arithmetic::Add | Arithmetic::Multiply)
                    );
                if !rounds {
                    elements[0] = operation.to.widened();
                }
                Combiner::Operation(Operation { from: elements[0], to: elements[0], ..operation })
            }
            None => {
                self.admit(body);
                Combiner::Region(body)
            }
        };
        let mut initial = Vec::new();
        for (k, init) in inits.iter().enumerate() {
            let start = self.scalar(init);
            initial.push(self.graph.convert(start, element_of(init), elements[k]));
            inputs[k] = self.graph.convert(inputs[k], element_of(init), elements[k]);
        }
        self.fold(
            Fold { contracts, ..Fold::new(variables, initial, inputs, elements, combiner) },
            &results,
        )
    }

    /// The last state of `fold`, converted to the types `results`.
    pub fn fold(&mut self, fold: Fold<'m>, results: &[Element]) -> Vec<Id> {
        let (elements, mut state) = (fold.elements.clone(), fold.initial.clone());
        if self.graph.count(mask_of(&fold.variables)) > 0 {
            let id = self.graph.add_fold(fold);
            state = (0..state.len()).map(|k| self.graph.add(Node::Result(id, k))).collect();
        }
        (0..results.len()).map(|k| self.graph.convert(state[k], elements[k], results[k])).collect()
    }
}

/// Whether `value` is a product that has one user in the whole program.
fn is_private_product(value: Value) -> bool {
    let product = value.defined_by::<stablehlo::Multiply>();
    value.uses().len() == 1 && product.is_some_and(|it| it.attribute(ROUNDED).is_none())
}
