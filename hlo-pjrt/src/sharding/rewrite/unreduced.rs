//! Unreduced values, of which each device holds one part: a term of their sum.
//!
//! Every value is still computed whole. Beside it, its parts are followed from where they arise
//! through linear ops, and the compiler drops whichever of the two nothing needs. Where they are
//! lost, as in a loop, the first part is the whole and the others are zero.

use std::iter::zip;

use hlo_ops::dialects::sdy::Reduction;
use hlo_ops::dialects::stablehlo::AnyOp;
use hlo_ops::ir::{Attribute, ElementType, FunctionType, Module, Op, OpId, Type, ValueId};

use super::emit::{Emit, combiner};
use super::{Result, Rewriter};
use crate::sharding::annotation::Annotation;
use crate::sharding::cut::Cut;
use crate::sharding::propagation::{Kind, Rule, is_annotation};

#[derive(Clone)]
pub(super) struct Parts {
    pub cut: Cut,
    pub reduction: Reduction,
    pub values: Vec<ValueId>,
}

impl Parts {
    pub fn new(annotation: &Annotation, values: Vec<ValueId>) -> Self {
        Self { cut: annotation.parts.clone(), reduction: annotation.reduction, values }
    }
}

impl Rewriter<'_> {
    /// Gives each unreduced argument of `main` a leading axis for its parts.
    pub(super) fn unstack_arguments(&mut self, module: &mut Module, main: OpId) -> Result {
        let body = module.op(main).regions().next().expect("a function has a region");
        let (arguments, first) =
            (body.arguments().ids().to_vec(), body.ops().next().expect("it has a body").id());
        for (argument, annotation) in zip(arguments, self.shardings.parameters.clone()) {
            let value = module.value(argument);
            let (Some(shape), Some(element), false) =
                (value.ty().static_shape(), value.ty().element(), annotation.parts.is_whole())
            else {
                continue;
            };
            let stacked =
                Type::tensor(&[&[annotation.parts.count()], shape].concat(), element.clone());
            let uses = Vec::from_iter(value.uses().map(|it| (it.user.id(), it.position)));
            module.set_type(argument, stacked);
            let mut emit = Emit::before(module, first);
            let parts = emit.unstack(argument)?;
            let whole = emit.reduce(&parts, annotation.reduction)?;
            uses.into_iter().for_each(|(user, position)| module.set_operand(user, position, whole));
            self.shardings.rename(argument, whole);
            self.parts.insert(whole, Parts::new(&annotation, parts));
        }
        Ok(())
    }

    /// Does the same for the results, and brings the signature up to date.
    pub(super) fn stack_results(&mut self, module: &mut Module, main: OpId) -> Result {
        let body = module.op(main).regions().next().expect("a function has a region");
        let (body, end) = (body.id(), body.ops().last().expect("it has a body").id());
        for (position, annotation) in
            self.shardings.results.iter().enumerate().filter(|it| !it.1.parts.is_whole())
        {
            let value = module.op(end).operands().ids()[position];
            let mut emit = Emit::before(module, end);
            let parts = self.parts_of(&mut emit, value, &annotation.parts, annotation.reduction)?;
            let stacked = emit.stack(&parts)?;
            module.set_operand(end, position, stacked);
        }
        let body = module.region(body);
        let [inputs, results] =
            [body.arguments(), body.yielded()].map(|it| Vec::from_iter(it.types().cloned()));
        if let Some(Attribute::Array(all)) = module.op(main).attribute("arg_attrs") {
            let mut all = all.to_vec();
            for (attributes, ty) in zip(&mut all, &inputs) {
                const ALIAS: &str = "tf.aliasing_output";
                if let Attribute::Dictionary(attributes) = attributes
                    && let Some(result) =
                        attributes.get(ALIAS).and_then(|it| results.get(it.as_i64()? as usize))
                    && result.dims() != ty.dims()
                {
                    attributes.remove(ALIAS);
                    attributes.insert("jax.buffer_donor", true);
                }
            }
            module.set_attribute(main, "arg_attrs", Attribute::Array(all.into()))?;
        }
        module.set_attribute(main, "function_type", Type::from(FunctionType::new(inputs, results)))
    }

    /// Finds the parts of the result of `id`, if it has any.
    pub(super) fn follow_parts(&mut self, module: &mut Module, id: OpId) -> Result {
        let op = module.op(id);
        let (Some(result), Some(&first)) =
            (op.single_result().map(ValueId::from), op.operands().ids().first())
        else {
            return Ok(());
        };
        let parts = if is_annotation(op) {
            match self.reader.of_results(op)?.first() {
                Some(stated) if stated.parts.is_whole() => None,
                Some(stated) => {
                    let mut emit = Emit::before(module, id);
                    Some(Parts::new(
                        stated,
                        self.parts_of(&mut emit, first, &stated.parts, stated.reduction)?,
                    ))
                }
                None => self.parts.get(&first).cloned(),
            }
        } else {
            self.through_linear_op(module, id)?
        };
        self.parts.extend(parts.map(|parts| (result, parts)));
        Ok(())
    }

    fn through_linear_op(&self, module: &mut Module, id: OpId) -> Result<Option<Parts>> {
        let (op, operands) = (module.op(id), module.op(id).operands().ids().to_vec());
        let Some(first) = operands.iter().position(|operand| self.parts.contains_key(operand))
        else {
            return Ok(None);
        };
        let Parts { cut, reduction, .. } = self.parts[&operands[first]].clone();
        let Some(terms) =
            linear_operands(op, first, reduction).filter(|terms| terms.contains(&first))
        else {
            return Ok(None);
        };
        let (mut emit, mut all) = (Emit::before(module, id), vec![operands.clone(); cut.count()]);
        for position in terms {
            let parts = self.parts_of(&mut emit, operands[position], &cut, reduction)?;
            zip(&mut all, parts).for_each(|(own, part)| own[position] = part);
        }
        let values = all.iter().map(|own| Ok(emit.copy(id, own)?[0])).collect::<Result<_>>()?;
        Ok(Some(Parts { cut, reduction, values }))
    }

    /// The parts of `value` along `cut`. Each gets what its first device has had of the value.
    pub(super) fn parts_of(
        &self,
        emit: &mut Emit<'_>,
        value: ValueId,
        cut: &Cut,
        reduction: Reduction,
    ) -> Result<Vec<ValueId>> {
        let known = match self.parts.get(&value).filter(|known| known.reduction == reduction) {
            _ if cut.is_whole() => return Ok(vec![value]),
            Some(known) if known.cut == *cut => return Ok(known.values.clone()),
            Some(known) => known.clone(),
            None => match self.partial_results(emit, value, cut, reduction)? {
                Some(known) => known,
                None => Parts { cut: Cut::WHOLE, reduction, values: vec![value] },
            },
        };
        let mut cuts = self.shardings.cuts(emit.0.module().value(value));
        if !known.cut.then(&Cut::joint(&cuts)).is_balanced() {
            cuts.fill(Cut::WHOLE);
        }
        let (tiles, devices) = (Cut::joint(&cuts), 0..self.reader.devices);
        let pieces = known.cut.then(&tiles);
        let part = |part| {
            let mut terms = Vec::new();
            for (number, &term) in known.values.iter().enumerate() {
                if reduction != Reduction::Sum {
                    // A maximum may count a term any number of times.
                    let meets = devices
                        .clone()
                        .any(|it| (known.cut.tile(it), cut.tile(it)) == (number, part));
                    terms.extend(meets.then_some(term));
                    continue;
                }
                let is_own = |tile| cut.tile(pieces.holder(number * tiles.count() + tile)) == part;
                let kept = Vec::from_iter((0..tiles.count()).map(is_own));
                match (kept.contains(&true), kept.contains(&false)) {
                    (true, true) => terms.push(emit.mask(term, &cuts, &kept)?),
                    (is_kept, _) => terms.extend(is_kept.then_some(term)),
                }
            }
            if terms.is_empty() { emit.zeros_like(value) } else { emit.reduce(&terms, reduction) }
        };
        (0..cut.count()).map(part).collect()
    }

    /// What devices find from their own tiles, if `value` is a sum over dimensions that `cut` cuts.
    fn partial_results(
        &self,
        emit: &mut Emit<'_>,
        value: ValueId,
        cut: &Cut,
        reduction: Reduction,
    ) -> Result<Option<Parts>> {
        let Some(op) = emit.0.module().value(value).defining_op() else { return Ok(None) };
        let start = match op.cast() {
            Some(AnyOp::DotGeneral(_)) if reduction == Reduction::Sum => None,
            Some(AnyOp::Reduce(_)) if combines_by(op, reduction) => Some(1),
            Some(AnyOp::Scatter(_)) if combines_by(op, reduction) => Some(0),
            _ => return Ok(None),
        };
        let Some(rule) = Rule::of(op) else { return Ok(None) };
        let mut summed = vec![Cut::WHOLE; rule.factors.len()];
        for (operand, dimensions) in zip(op.operands(), &rule.tensors) {
            for (own, factors) in zip(self.shardings.cuts(operand), dimensions) {
                if let [factor] = factors[..]
                    && rule.factors[factor].kind == Kind::Reduced
                    && !cut.then(&own).is_balanced()
                {
                    summed[factor] = own;
                }
            }
        }
        let tiles = Cut::joint(&summed);
        if tiles.is_whole() || !tiles.is_balanced() {
            return Ok(None);
        }
        let (id, operands, mut values) = (op.id(), op.operands().ids().to_vec(), Vec::new());
        for tile in 0..tiles.count() {
            let slice = |(&operand, dimensions): (_, &Vec<Vec<usize>>)| {
                let cuts = dimensions
                    .iter()
                    .map(|factors| Cut::joint(factors.iter().map(|&it| &summed[it])));
                emit.tile(operand, &Vec::from_iter(cuts), tiles.holder(tile))
            };
            let mut own = zip(&operands, &rule.tensors).map(slice).collect::<Result<Vec<_>>>()?;
            if let Some(start) = start.filter(|_| tile > 0 && reduction == Reduction::Sum) {
                own[start] = emit.zeros_like(own[start])?;
            }
            values.push(emit.copy(id, &own)?[0]);
        }
        Ok(Some(Parts { cut: tiles, reduction, values }))
    }
}

/// The operands in which `op` is linear together, given that number `first` has parts.
fn linear_operands(op: Op<'_>, first: usize, reduction: Reduction) -> Option<Vec<usize>> {
    let is_inexact =
        |ty: &Type| matches!(ty.element(), Some(ElementType::Float(_) | ElementType::Complex(_)));
    Some(match op.cast()? {
        AnyOp::Reshape(_)
        | AnyOp::Transpose(_)
        | AnyOp::BroadcastInDim(_)
        | AnyOp::Reverse(_)
        | AnyOp::Slice(_)
        | AnyOp::DynamicSlice(_)
        | AnyOp::Gather(_) => vec![0],
        AnyOp::Concatenate(_) | AnyOp::Pad(_) => (0..op.operands().len()).collect(),
        AnyOp::DynamicUpdateSlice(_) => vec![0, 1],
        AnyOp::Select(_) => vec![1, 2],
        AnyOp::Reduce(_) if combines_by(op, reduction) => vec![0, 1],
        AnyOp::Scatter(_) if combines_by(op, reduction) => vec![0, 2],
        _ if reduction != Reduction::Sum => return None,
        AnyOp::Add(_) | AnyOp::Subtract(_) => vec![0, 1],
        AnyOp::Multiply(_) | AnyOp::DotGeneral(_) => vec![first],
        AnyOp::Negate(_) => vec![0],
        AnyOp::Divide(_) | AnyOp::Convert(_) if op.results().types().all(is_inexact) => vec![0],
        _ => return None,
    })
}

/// Whether the region of `op` only applies `reduction` to its two arguments.
fn combines_by(op: Op<'_>, reduction: Reduction) -> bool {
    op.regions().all(|body| {
        let step = body.yielded().single().and_then(|total| total.defining_op());
        step.is_some_and(|step| {
            step.name() == combiner(reduction).name()
                && step.operands().ids() == body.arguments().ids()
        })
    })
}
