//! Hundreds of operands or reductions at once, as the parameters of a model give.

use hlo_ops::dialects::stablehlo::{Add, Concatenate, Maximum, Reduce};
use hlo_ops::ir::{ElementType, OpState, ValueId};

use super::{Generator, control, data, reduction};
use crate::program::Fidelity;

pub(super) fn any(this: &mut Generator) -> Option<()> {
    let count = this.random.usize(100..400);
    let element = this.choose(&[ElementType::F32, ElementType::F64, ElementType::I32]);
    let form = this.random.usize(..6);
    // Ops on several tensors at once want one shape, and the others get many.
    let (size, is_ragged) = (this.any_size().min(20), form >= 3);
    let vector = |at| {
        let input = this.input(&[if is_ragged { at + 1 } else { size }], &element);
        this.tame(input, data::SMALL)
    };
    let vectors = (0..count).map(vector).collect::<Option<Vec<_>>>()?;
    match form {
        0 => total(this, &vectors),
        1 => reduce(this, &vectors).map(drop),
        2 => reduction::sort_by_first(this, &vectors),
        3 => this.emit(Concatenate::build(&vectors, 0), &[this.join(&vectors)]).map(drop),
        4 => control::loop_over(this, vectors),
        _ => {
            let each = vectors.iter().map(|&vector| Some(reduce(this, &[vector])?[0]));
            let statistics = each.collect::<Option<Vec<_>>>()?;
            total(this, &statistics)
        }
    }
}

/// One reduction of all of `vectors`, each with a combiner of its own.
fn reduce(this: &mut Generator, vectors: &[ValueId]) -> Option<Vec<ValueId>> {
    let terms = this.shape(vectors[0])[0];
    let combiners =
        vectors.iter().map(|&it| (0..9).find_map(|_| reduction::combiner(this, it, terms)));
    let combiners = combiners.collect::<Option<_>>()?;
    let parts = reduction::assemble(this, combiners)?;
    this.emit(Reduce::build(&parts.inputs, &parts.starts, &[0], parts.body), &parts.facts)
}

/// The sum or the maximum of `values`, which have one type.
fn total(this: &mut Generator, values: &[ValueId]) -> Option<()> {
    let def = this.choose(&[Add::def(), Add::def(), Maximum::def()]);
    let given = this.join(values).at_most(Fidelity::Equal);
    let facts = given.computed(values.len() as f64 * given.bound, &this.element_of(values[0]));
    let combine = |sum, &next| this.helper(OpState::new(def).operands([sum, next]), facts);
    let total = values[1..].iter().try_fold(values[0], combine)?;
    this.scope.push(total);
    Some(())
}
