//! `reduce` and `reduce_window` as reduction loops.

use hlo_ops::dialects::stablehlo;
use hlo_ops::ir::{Region, Value, Values};

use super::indexing::index_map;
use super::trace::Site;
use super::{Affine, Combiner, Id, Node, ReductionLoop, Tracer, Variable, mask_of};
use crate::analysis::kind::{ROUNDED, commutative_operation};
use crate::analysis::shape::element_of;
use crate::analysis::window::Window;
use crate::scalar::{Arithmetic, Element, Function, Operation};

impl Window {
    /// Where the element at `offset` of window number `number` is, in the spaced operand.
    pub fn position(&self, number: &Affine, offset: &Affine) -> Affine {
        Affine::from(self.padding.0.wrapping_neg())
            .plus(number, self.stride)
            .plus(offset, self.dilation)
    }
}

impl<'m> Tracer<'_, 'm> {
    pub(super) fn reduce(&mut self, op: stablehlo::Reduce<'m>, site: &Site) -> Vec<Id> {
        let (map, taken, mut variables) = (index_map(*op, 0), self.taken(site), Vec::new());
        let run = |dim: usize| self.graph.run(map.operand_shape[dim], taken, &mut variables);
        let reduced: Vec<Affine> = map.reduced_dims().map(run).collect();
        let inputs = (0..op.inputs().len()).map(|k| self.operand_element(*op, k, site, &reduced));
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
        // Lanes would part the large factors of alternating data from the small, and overflow.
        let combiner = match commutative_operation(body).filter(|it| !it.is_rounded_product()) {
            Some(operation) => {
                // Only sums of floats would differ for being wrapped or rounded once.
                let rounds = matches!(operation.to, Element::Float(_))
                    && operation.function == Function::Arithmetic(Arithmetic::Add);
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
        self.reduction_loop(
            ReductionLoop {
                contracts,
                ..ReductionLoop::new(variables, initial, inputs, elements, combiner)
            },
            &results,
        )
    }

    /// The last state of `reduction`, converted to the types `results`.
    pub fn reduction_loop(&mut self, reduction: ReductionLoop<'m>, results: &[Element]) -> Vec<Id> {
        let (elements, mut state) = (reduction.elements.clone(), reduction.initial.clone());
        if self.graph.count(mask_of(&reduction.variables)) > 0 {
            let id = self.graph.add_reduction(reduction);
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
