//! Building what a pattern that applies puts in an op's place.

use super::matching::{Group, Plan};
use crate::dialect::OpDef;
use crate::dialect::pattern::{Pattern, Source};
use crate::dialects::stablehlo::extent::{Number, filled};
use crate::ir::{Builder, DenseElements, Diagnostic, OpState, ValueId};
use crate::support;

pub(super) fn build(
    pattern: &Pattern,
    plan: Plan,
    builder: &mut Builder<'_>,
) -> Result<Vec<ValueId>, Diagnostic> {
    let mut values = Sources { locals: plan.locals, steps: Vec::new() };
    for (step, prepared) in pattern.steps.iter().zip(plan.steps) {
        let groups = step
            .operands
            .iter()
            .map(|sources| values.all(sources, step.op, builder))
            .collect::<Result<Vec<_>, _>>()?;
        let groups: Vec<_> = groups.iter().map(Vec::as_slice).collect();
        let OpState { operands, attributes: segments, .. } = support::start(step.op, &groups);
        let state = segments
            .iter()
            .fold(prepared, |state, (name, sizes)| state.attribute(name, sizes.clone()));
        values.steps.push(builder.values(state.operands(operands))?.into());
    }
    values.all(pattern.replacement, pattern.root.op, builder)
}

struct Sources {
    locals: Vec<Group>,
    steps: Vec<Group>,
}

impl Sources {
    /// A number becomes a constant in the dialect of `user`.
    fn all(
        &self,
        sources: &[Source],
        user: &OpDef,
        builder: &mut Builder<'_>,
    ) -> Result<Vec<ValueId>, Diagnostic> {
        let mut values = Vec::new();
        for source in sources {
            match *source {
                Source::Local(local) => values.extend(&self.locals[local]),
                Source::Step(step) => values.extend(&self.steps[step]),
                Source::Splat(number, like) => {
                    let like = self.all(std::slice::from_ref(like), user, builder)?;
                    let like = like.first().map(|&like| splat(builder, user, like, number));
                    values.extend(like.transpose()?);
                }
            }
        }
        Ok(values)
    }
}

fn splat(
    builder: &mut Builder<'_>,
    user: &OpDef,
    like: ValueId,
    number: f64,
) -> Result<ValueId, Diagnostic> {
    let ty = builder.ty(like).as_tensor();
    let plain =
        ty.filter(|ty| ty.static_shape().is_some() && ty.element().as_quantized().is_none());
    match plain.cloned().zip(user.constant_of_dialect()) {
        Some((ty, constant)) => {
            builder.value(constant.holding(DenseElements::from_floats(ty, [number])?))
        }
        // Only StableHLO can spread a number over a shape that is not static.
        None => filled(builder, like, Number::Float(number)),
    }
}
