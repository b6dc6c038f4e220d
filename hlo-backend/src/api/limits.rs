//! Refusing a program that is beyond its [`Limits`], before any pass depends on its size.

use std::collections::hash_map::Entry;

use hlo_ops::Limits;
use hlo_ops::ir::{Attribute, Diagnostic, Module, Op, OpId, Region, SymbolTable, Type};
use rustc_hash::FxHashMap;

pub(super) fn check_sizes(module: &Module, limits: &Limits) -> Result<(), Diagnostic> {
    module.walk().try_for_each(|op| {
        let arguments = op.regions().flat_map(|region| region.arguments().types());
        let mut types = arguments.chain(op.results().types());
        types.try_for_each(|ty| check_type(ty, limits)).map_err(|fault| op.error(fault))
    })
}

fn check_type(ty: &Type, limits: &Limits) -> Result<(), String> {
    if let Type::Tuple(members) = ty {
        return members.iter().try_for_each(|member| check_type(member, limits));
    }
    let (dims, Limits { rank, elements, .. }) = (ty.dims().unwrap_or_default(), limits);
    if dims.len() > *rank {
        return Err(format!("has a value of more than {rank} dimensions (the limit `rank`)"));
    }
    // A size of zero counts as one, since strides are products of the other sizes.
    let sizes = dims.iter().filter_map(|dim| dim.as_static()).map(|size| size.max(1) as u64);
    if sizes.fold(1, u64::saturating_mul) > *elements {
        return Err(format!("has a {ty}, of more than {elements} elements (the limit `elements`)"));
    }
    Ok(())
}

/// How far below a function its calls and its regions reach, with the calls inlined.
#[derive(Clone, Copy, Default)]
struct Depth {
    calls: usize,
    regions: usize,
}

/// Recursion is left to the engines: one refuses it, and the other counts as it runs.
pub(super) fn check_depths(module: &Module, limits: &Limits) -> Result<(), Diagnostic> {
    let symbols = module.symbols();
    let mut depths: FxHashMap<OpId, Depth> = FxHashMap::default();
    // Each function is met twice: before its callees, and after them.
    let mut pending: Vec<(Op<'_>, bool)> = module.body().ops().map(|op| (op, false)).collect();
    while let Some((function, is_ready)) = pending.pop() {
        if is_ready {
            let depth = measure(function, &symbols, &depths, limits)?;
            depths.insert(function.id(), depth);
        } else if let Entry::Vacant(unseen) = depths.entry(function.id()) {
            unseen.insert(Depth::default());
            pending.push((function, true));
            pending
                .extend(function.walk().flat_map(|op| callees(op, &symbols)).map(|it| (it, false)));
        }
    }
    Ok(())
}

fn measure(
    function: Op<'_>,
    symbols: &SymbolTable<'_>,
    known: &FxHashMap<OpId, Depth>,
    Limits { call_depth, nesting, .. }: &Limits,
) -> Result<Depth, Diagnostic> {
    let mut deepest = Depth::default();
    let mut regions: Vec<(Region<'_>, usize)> = function.regions().map(|body| (body, 0)).collect();
    while let Some((region, level)) = regions.pop() {
        for op in region.blocks().flat_map(|block| block.ops()) {
            regions.extend(op.regions().map(|inner| (inner, level + 1)));
            deepest.regions = deepest.regions.max(level);
            for below in callees(op, symbols).map(|callee| known[&callee.id()]) {
                deepest.calls = deepest.calls.max(below.calls + 1);
                deepest.regions = deepest.regions.max(level + below.regions);
            }
            if deepest.calls > *call_depth {
                let fault =
                    format!("leads to calls more than {call_depth} deep (the limit `call_depth`)");
                return Err(op.error(fault));
            }
            if deepest.regions > *nesting {
                let fault =
                    format!("leads to regions more than {nesting} deep (the limit `nesting`)");
                return Err(op.error(fault));
            }
        }
    }
    Ok(deepest)
}

/// The symbols that `op` names, any of which it may call.
fn callees<'m>(op: Op<'m>, symbols: &SymbolTable<'m>) -> impl Iterator<Item = Op<'m>> {
    let items = op.attributes().iter().flat_map(|(_, value)| match value {
        Attribute::Array(items) => &items[..],
        single => std::slice::from_ref(single),
    });
    items.filter_map(|item| match item {
        Attribute::Symbol(symbol) => symbols.get(symbol.root()),
        _ => None,
    })
}
