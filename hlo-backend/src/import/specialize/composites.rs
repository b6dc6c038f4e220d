//! Replaces each composite by the CHLO op that it stands for, or else by a call of its decomposition.
//!
//! CHLO has no stable form, so XLA wraps its ops in composites before it serializes a program.

use hlo_ops::dialect::OpDef;
use hlo_ops::dialects::stablehlo::Composite;
use hlo_ops::dialects::{chlo, func};
use hlo_ops::ir::{Attribute, Builder, Dictionary, Module, Op, OpId, OpState, ValueId, ValueMap};
use hlo_ops::support::AttributeKind;

use super::Result;
use crate::analysis::structure::{captures, find_ops};

/// The only version that XLA writes. Another may mean something else by the same name.
const VERSION: i32 = 1;
/// A splat could claim any length, and no list of dimensions is this long.
const MAX_DIMS: usize = 1 << 16;
/// What divides the operands and results of an op into groups, which no spec lists.
const SEGMENT_SIZES: [&str; 2] = ["operandSegmentSizes", "resultSegmentSizes"];

/// The CHLO op that `op` is a composite for.
pub(super) fn named_op(op: Op<'_>) -> Option<&'static OpDef> {
    op.cast::<Composite>().filter(|composite| composite.version() == VERSION)?;
    let name = op.attribute("name")?.as_str()?;
    chlo::DIALECT.ops().iter().copied().find(|def| def.name() == name)
}

pub(super) fn replace_all(module: &mut Module) -> Result<()> {
    // Inner ones first, since the regions of an outer one are copied or dropped.
    for id in find_ops(module, |op| op.is::<Composite>()).into_iter().rev() {
        let results = match build_named_op(module, id) {
            Some(results) => results,
            None => call_decomposition(module, id)?,
        };
        module.replace_op(id, &results);
    }
    Ok(())
}

/// `None` unless the composite's parts make a valid op.
fn build_named_op(module: &mut Module, id: OpId) -> Option<Vec<ValueId>> {
    let op = module.op(id);
    // The regions of CHLO's ops are isolated from what is around them.
    let def = named_op(op).filter(|_| captures(op).is_empty())?;
    let attributes = match op.attribute("composite_attributes") {
        Some(Attribute::Dictionary(given)) => attributes(def, given)?,
        _ => Dictionary::new(),
    };
    let state = same_values(OpState::new(def), op).attributes(attributes);
    let regions: Vec<_> = op.regions().map(|region| region.id()).collect();
    let copy = |region| module.clone_region(region, &mut ValueMap::new());
    let state = state.regions(regions.into_iter().map(copy));
    Builder::before(module, id).values(state).ok()
}

fn call_decomposition(module: &mut Module, id: OpId) -> Result<Vec<ValueId>> {
    let op = module.op(id);
    let callee = op.attribute("decomposition").cloned().expect("the spec requires it");
    let call = same_values(OpState::new(func::Call::def()), op).attribute("callee", callee);
    Builder::before(module, id).values(call)
}

fn same_values(state: OpState, op: Op<'_>) -> OpState {
    state.operands(op.operands().ids().iter().copied()).result_types(op.results().types().cloned())
}

/// The op's attributes. `None` if one is unknown, and so may change what the op computes.
fn attributes(def: &OpDef, given: &Dictionary) -> Option<Dictionary> {
    let restore = |(name, value): (&str, &Attribute)| {
        let value = match def.attributes.iter().find(|known| known.name == name) {
            Some(known) => from_builtin(known.kind, value)?,
            // A name with a dialect is an annotation, such as `sdy.sharding`.
            None if name.contains('.') || SEGMENT_SIZES.contains(&name) => value.clone(),
            None => return None,
        };
        Some((name.to_owned(), value))
    };
    given.iter().map(restore).collect()
}

/// A composite can hold only builtin attributes: a list of dimensions is a tensor there, an enum
/// is the name of its case, and a struct is an array of its fields.
fn from_builtin(kind: AttributeKind, value: &Attribute) -> Option<Attribute> {
    Some(match (kind, value) {
        (AttributeKind::Dims, Attribute::Elements(list)) if list.len() <= MAX_DIMS => {
            let dims = list.integers()?.map(|dim| dim.try_into().ok());
            Attribute::Dims(dims.collect::<Option<_>>()?)
        }
        (AttributeKind::Enum(def), Attribute::String(_)) => {
            def.attribute(def.cases.iter().position(|&case| Some(case) == value.as_str())?)
        }
        (AttributeKind::List(kind), Attribute::Array(items)) => {
            let items = items.iter().map(|item| from_builtin(*kind, item));
            Attribute::Array(items.collect::<Option<_>>()?)
        }
        (AttributeKind::Struct(def), Attribute::Array(items))
            if items.len() == def.fields.len() =>
        {
            let fields = def.fields.iter().zip(items.iter());
            let fields = fields.map(|(field, item)| from_builtin(field.kind, item).map(Some));
            Attribute::Struct(def.assemble(fields.collect::<Option<_>>()?))
        }
        _ => value.clone(),
    })
}
