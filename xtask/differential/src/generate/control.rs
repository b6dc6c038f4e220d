//! Loops, branches, calls and maps, whose regions are random programs in turn.

use hlo_ops::dialects::func::{self, Call, Func};
use hlo_ops::dialects::stablehlo::{
    Add, Case, Compare, ComparisonDirection, GetTupleElement, If, Map, Maximum, Remainder,
    Subtract, Tuple, While,
};
use hlo_ops::ir::{ElementType, FunctionType, InsertPoint, Type, ValueId};

use super::data::SMALL;
use super::{Facts, Generator};
use crate::program::Fidelity;

const MAX_DEPTH: usize = 2;

/// What holds for every value that enters or leaves a loop or a branch.
pub(super) const CARRIED: Facts = Facts { fidelity: Fidelity::Equal, bound: SMALL };

fn carried(this: &mut Generator) -> Option<Vec<ValueId>> {
    (this.depth < MAX_DEPTH).then_some(())?;
    let one = |_| this.pick_plain(Fidelity::Equal).and_then(|value| this.tame(value, SMALL));
    (0..3).map(one).collect::<Option<Vec<_>>>().map(|mut values| {
        values.truncate(this.random.usize(1..4));
        values
    })
}

/// Adds some ops, and gives values with the types of `like`.
pub(super) fn block(this: &mut Generator, like: &[ValueId]) -> Option<Vec<ValueId>> {
    let (count, outside) = (this.random.usize(..7), this.scope.len());
    this.depth += 1;
    this.grow(count);
    this.depth -= 1;
    let result = |&like: &ValueId| {
        let ty = this.module.value(like).ty();
        let fits = |id: &&ValueId| {
            this.module.value(**id).ty() == ty && this.facts[id].fidelity >= Fidelity::Equal
        };
        let latest =
            this.scope[outside..].iter().rfind(fits).copied().filter(|_| this.random.bool());
        let value = latest
            .or_else(|| this.fit(&this.shape(like), &this.element_of(like), Fidelity::Equal))?;
        this.tame(value, SMALL)
    };
    like.iter().map(result).collect()
}

pub(super) fn while_loop(this: &mut Generator) -> Option<()> {
    let values = carried(this)?;
    loop_over(this, values)
}

/// A loop that carries `values`, which are small whole numbers.
pub(super) fn loop_over(this: &mut Generator, values: Vec<ValueId>) -> Option<()> {
    counted_loop(this, values, &|this, _, values| block(this, values)).map(drop)
}

/// Makes the values of the next trip from the number of this one and its values.
type Trip<'a> = &'a dyn Fn(&mut Generator, ValueId, &[ValueId]) -> Option<Vec<ValueId>>;

/// A loop of a few trips. Gives the last of `values`.
pub(super) fn counted_loop(
    this: &mut Generator,
    values: Vec<ValueId>,
    trip: Trip<'_>,
) -> Option<Vec<ValueId>> {
    let start = [vec![this.scalar(0.0, &ElementType::I32)?], values].concat();
    let (step, trips) = (this.scalar(1.0, &ElementType::I32)?, this.random.u8(..6));
    let mut limit = this.scalar(trips.into(), &ElementType::I32)?;
    if trips > 0 && this.random.bool() {
        let unknown = this.input(&[], &ElementType::I32);
        limit = this.helper(Remainder::build(unknown, limit), CARRIED)?;
    }
    let parameter = |&value: &ValueId| (this.module.value(value).ty().clone(), CARRIED);
    let parameters: Vec<(Type, Facts)> = start.iter().map(parameter).collect();
    let cond = this.region(&parameters, |this, arguments| {
        this.insert(Compare::build(arguments[0], limit, ComparisonDirection::Lt))
    })?;
    let body = this.region(&parameters, |this, arguments| {
        this.scope.extend(arguments);
        let next = this.helper(Add::build(arguments[0], step), CARRIED)?;
        Some([vec![next], trip(this, arguments[0], &arguments[1..])?].concat())
    })?;
    Some(this.emit(While::build(&start, cond, body), &[CARRIED])?.split_off(1))
}

pub(super) fn case(this: &mut Generator) -> Option<()> {
    let like = carried(this)?;
    let index = this.fit(&[], &ElementType::I32, Fidelity::Bits)?;
    let count = this.random.usize(1..4);
    let branches = (0..count).map(|_| this.region(&[], |this, _| block(this, &like)));
    let branches = branches.collect::<Option<Vec<_>>>()?;
    this.emit(Case::build(index, &branches), &[CARRIED]).map(drop)
}

pub(super) fn if_else(this: &mut Generator) -> Option<()> {
    let like = carried(this)?;
    let test = this.fit(&[], &ElementType::I1, Fidelity::Bits)?;
    let [then, otherwise] = [(); 2].map(|()| this.region(&[], |this, _| block(this, &like)));
    this.emit(If::build(test, then?, otherwise?), &[CARRIED]).map(drop)
}

/// A new function, called once or twice.
pub(super) fn call(this: &mut Generator) -> Option<()> {
    let mut values = carried(this)?;
    let types: Vec<Type> = values.iter().map(|&id| this.module.value(id).ty().clone()).collect();
    let parameters: Vec<_> = types.iter().map(|ty| (ty.clone(), CARRIED)).collect();
    let was_in_callee = std::mem::replace(&mut this.in_callee, true);
    let body = this.region_ending_in(func::Return::def(), &parameters, |this, arguments| {
        this.scope = arguments.to_vec();
        block(this, arguments)
    });
    this.in_callee = was_in_callee;
    let name = format!("f{}", this.module.body().ops().count());
    let ty = FunctionType::new(types.clone(), types.clone()).into();
    let function = this.module.create_op(Func::build(&name, ty, body?).sym_visibility("private"));
    this.module.move_op(function.ok()?, InsertPoint::End(this.module.body().id()));
    for _ in 0..this.random.usize(1..3) {
        values = this.emit(Call::build(&values, &name).result_types(types.clone()), &[CARRIED])?;
    }
    Some(())
}

/// A value that has been in a tuple inside another.
pub(super) fn tuple(this: &mut Generator) -> Option<()> {
    let members = [(); 2].map(|()| this.pick(Fidelity::Rounded));
    let inner = this.insert(Tuple::build(&members))?[0];
    let outer = this.insert(Tuple::build(&[members[1], inner]))?[0];
    let (inner, at) = (this.insert(GetTupleElement::build(outer, 1))?[0], this.random.usize(..2));
    this.emit(GetTupleElement::build(inner, at as i32), &[this.facts[&members[at]]]).map(drop)
}

pub(super) fn map(this: &mut Generator) -> Option<()> {
    let first = this.pick_plain(Fidelity::Equal)?;
    let (shape, element) = (this.shape(first), this.element_of(first));
    let second = this.fit(&shape, &element, Fidelity::Equal)?;
    let inputs = [this.tame(first, SMALL)?, this.tame(second, SMALL)?];
    let facts = this.join(&inputs).computed(2.0 * SMALL, &element);
    let body =
        this.region(&inputs.map(|input| this.scalar_parameter(input)), |this, arguments| {
            let larger = this.helper(Maximum::build(arguments[0], arguments[1]), facts)?;
            this.insert(Subtract::build(larger, arguments[1]))
        })?;
    let dimensions: Vec<i64> = (0..shape.len() as i64).collect();
    this.emit(Map::build(&inputs, &dimensions, body), &[facts]).map(drop)
}
