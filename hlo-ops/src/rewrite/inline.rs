//! Replacing calls by the bodies of their functions.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dialects::func::{Call, Func};
use crate::ir::{Attribute, Diagnostic, InsertPoint, Module, Op, OpId, Region, ValueMap};
use crate::{Limits, traits};

/// Inlines every call that leads to no recursion, and removes the private functions that nothing
/// refers to afterwards.
///
/// # Errors
/// If the result would be beyond the default [`Limits`]. The module is then as it was.
///
/// ```
/// let text = "func.func @f() {
///     call @helper() : () -> ()
///     return
/// }
/// func.func private @helper() { return }";
/// let mut module = hlo_ops::text::parse("f.mlir", text)?;
/// hlo_ops::rewrite::inline(&mut module)?;
/// assert!(!module.to_string().contains("@helper"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn inline(module: &mut Module) -> Result<(), Diagnostic> {
    inline_within(module, &Limits::default())
}

/// [`inline`], with other limits.
///
/// # Errors
/// As [`Limits::check_calls`].
///
/// ```
/// let text = "func.func @f() { call @g() : () -> () return }
///             func.func private @g() { return }";
/// let mut module = hlo_ops::text::parse("f.mlir", text)?;
/// let mut limits = hlo_ops::Limits::default();
/// limits.inlined_ops = 0;
/// assert!(hlo_ops::rewrite::inline_within(&mut module, &limits).is_err());
/// # Ok::<(), hlo_ops::Diagnostics>(())
/// ```
pub fn inline_within(module: &mut Module, limits: &Limits) -> Result<(), Diagnostic> {
    limits.check_calls(module).map(|()| inline_without_limits(module))
}

/// For a module that has passed [`Limits::check_calls`].
pub fn inline_without_limits(module: &mut Module) {
    let tables: Vec<_> =
        module.walk().filter(|op| op.has_trait(traits::SYMBOL_TABLE)).map(Op::id).collect();
    tables.into_iter().for_each(|table| inline_in(module, table));
}

/// Replaces an op that has the trait `inlinable` by the ops of its region.
pub fn inline_region(module: &mut Module, id: OpId) {
    let op = module.op(id);
    let body = op.regions().next().expect("the trait is for ops with a region");
    let given = op.operands().ids().iter().rev();
    let bound: Vec<_> = body.arguments().ids().iter().rev().copied().zip(given.copied()).collect();
    let mut ops: Vec<_> = body.ops().map(Op::id).collect();
    let terminator = ops.pop().expect("a block ends in a terminator");
    bound.into_iter().for_each(|(argument, operand)| module.replace_all_uses(argument, operand));
    ops.into_iter().for_each(|op| module.move_op(op, InsertPoint::Before(id)));
    let results = module.op(terminator).operands().ids().to_vec();
    module.replace_op(id, &results);
}

fn inline_in(module: &mut Module, table: OpId) {
    let children = || {
        module
            .op(table)
            .regions()
            .flat_map(Region::ops)
            .filter(|op| !op.has_trait(traits::SYMBOL_TABLE))
    };
    let functions: Vec<Func<'_>> = children().filter_map(Op::cast).collect();
    let inlinable = inlinable(&functions);
    // With no public function, any might be the one that is run.
    let has_public = functions.iter().any(|function| function.is_public());
    let is_removable =
        |op: &Op<'_>| has_public && op.cast::<Func>().is_some_and(|function| !function.is_public());
    let mut live: Vec<_> = children().filter(|op| !is_removable(op)).map(Op::id).collect();
    let mut unreferenced: FxHashMap<String, OpId> = children()
        .filter(is_removable)
        .filter_map(|op| Some((op.symbol_name()?.to_owned(), op.id())))
        .collect();

    while let Some(op) = live.pop() {
        inline_calls(module, op, &inlinable);
        let mut attributes: Vec<_> = module
            .op(op)
            .walk()
            .flat_map(|op| op.attributes().iter())
            .map(|(_, value)| value)
            .collect();
        while let Some(attribute) = attributes.pop() {
            match attribute {
                Attribute::Symbol(symbol) => live.extend(unreferenced.remove(symbol.root())),
                Attribute::Array(items) => attributes.extend(items.iter()),
                Attribute::Dictionary(entries) => {
                    attributes.extend(entries.iter().map(|(_, value)| value))
                }
                Attribute::Struct(value) => attributes.extend(value.fields.iter().flatten()),
                _ => {}
            }
        }
    }
    unreferenced.into_values().for_each(|function| module.erase_op(function));
}

/// The functions with a body from which no call leads to recursion, found callees first.
fn inlinable(functions: &[Func<'_>]) -> FxHashMap<String, OpId> {
    let defined: FxHashSet<&str> = functions.iter().map(|function| function.sym_name()).collect();
    let mut callers: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    let mut open_calls = vec![0usize; functions.len()];
    for (index, function) in functions.iter().enumerate() {
        for call in function
            .walk()
            .filter_map(Op::cast::<Call>)
            .filter(|call| defined.contains(call.callee()))
        {
            callers.entry(call.callee()).or_default().push(index);
            open_calls[index] += 1;
        }
    }
    let mut ready: Vec<_> = (0..functions.len()).filter(|&index| open_calls[index] == 0).collect();
    let mut inlinable = FxHashMap::default();
    while let Some(index) = ready.pop() {
        let function = functions[index];
        for caller in callers.remove(function.sym_name()).unwrap_or_default() {
            open_calls[caller] -= 1;
            ready.extend((open_calls[caller] == 0).then_some(caller));
        }
        // What an unregistered op at the end gives back is not known.
        if function.body().ops().last().is_some_and(|end| end.has_trait(traits::TERMINATOR)) {
            inlinable.insert(function.sym_name().to_owned(), function.id());
        }
    }
    inlinable
}

fn inline_calls(module: &mut Module, within: OpId, inlinable: &FxHashMap<String, OpId>) {
    let calls_in = |op: Op<'_>| -> Vec<(OpId, OpId)> {
        let calls = op.walk().filter_map(Op::cast::<Call>);
        calls.filter_map(|call| Some((call.id(), *inlinable.get(call.callee())?))).collect()
    };
    let mut pending = calls_in(module.op(within));
    while let Some((call, callee)) = pending.pop() {
        let Some(body) = module.op(callee).regions().next() else { continue };
        let mut map = ValueMap::new();
        map.insert_all(body.arguments().ids(), module.op(call).operands().ids());
        let returned = body.yielded().ids().to_vec();
        for op in body.ops().filter(|op| op.next().is_some()).map(Op::id).collect::<Vec<_>>() {
            let copy = module.clone_op(op, InsertPoint::Before(call), &mut map);
            pending.extend(calls_in(module.op(copy)));
        }
        module.replace_op(
            call,
            &returned.into_iter().map(|value| map.get(value)).collect::<Vec<_>>(),
        );
    }
}
