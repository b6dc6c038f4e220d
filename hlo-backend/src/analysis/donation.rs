//! Which arguments of a function may share their memory with a result.

use std::collections::VecDeque;

use hlo_ops::ir::{Attribute, Diagnostic, Dictionary, Module, Op, OpId, Type};
use rustc_hash::FxHashMap;

/// On an argument: the position of the result that takes over its memory.
const ALIASED_RESULT: &str = "tf.aliasing_output";
/// On an argument: any result of its type may take over its memory.
const DONOR: &str = "jax.buffer_donor";

/// For each argument, the result that it is donated to. That has its type, and no other donor.
pub(crate) fn donations(function: Op<'_>) -> Vec<Option<usize>> {
    let Some(body) = function.regions().next() else { return Vec::new() };
    let arguments: Vec<&Type> = body.arguments().types().collect();
    let mut donations = vec![None; arguments.len()];
    let Some(Attribute::Array(all)) = function.attribute("arg_attrs") else { return donations };
    let attribute = |position: usize, name| match all.get(position)? {
        Attribute::Dictionary(attributes) => attributes.get(name),
        _ => None,
    };
    let mut free: Vec<Option<&Type>> = body.yielded().types().map(Some).collect();
    for (position, &ty) in arguments.iter().enumerate() {
        let wanted = attribute(position, ALIASED_RESULT).and_then(Attribute::as_i64);
        let wanted = wanted.and_then(|result| usize::try_from(result).ok());
        if let Some(result) = wanted.filter(|&result| free.get(result) == Some(&Some(ty))) {
            (donations[position], free[result]) = (wanted, None);
        }
    }
    let mut by_type: FxHashMap<&Type, VecDeque<usize>> = FxHashMap::default();
    for (result, ty) in free.into_iter().enumerate().filter_map(|(at, ty)| Some((at, ty?))) {
        by_type.entry(ty).or_default().push_back(result);
    }
    for (position, (donation, ty)) in donations.iter_mut().zip(arguments).enumerate() {
        if donation.is_none() && attribute(position, DONOR) == Some(&Attribute::Bool(true)) {
            *donation = by_type.get_mut(ty).and_then(VecDeque::pop_front);
        }
    }
    donations
}

/// Makes `donations`, with one entry for each argument, the only attributes of the arguments.
pub(crate) fn declare(
    module: &mut Module,
    function: OpId,
    donations: &[Option<usize>],
) -> Result<(), Diagnostic> {
    let attributes = donations.iter().map(|donation| {
        let alias = donation.map(|result| (ALIASED_RESULT, Attribute::from(result as i64)));
        Attribute::Dictionary(Dictionary::from_iter(alias))
    });
    module.set_attribute(function, "arg_attrs", Attribute::Array(attributes.collect()))
}
