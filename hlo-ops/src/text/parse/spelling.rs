//! Guessing what a misspelt name was meant to be.

use crate::dialect::{OpDef, Registry};

/// The dialect that most programs are in.
const USUAL_DIALECT: &str = "stablehlo";

/// The one of `names` that `wrong` is most likely a misspelling of.
pub(super) fn closest<'a>(
    wrong: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let limit = 1 + wrong.len().min(12) / 6;
    let near = names.into_iter().filter(|name| name.len().abs_diff(wrong.len()) <= limit);
    let scored = near.map(|name| (strsim::osa_distance(wrong, name), name));
    scored.min().filter(|&(distance, _)| distance <= limit).map(|(_, name)| name)
}

/// `; did you mean ...?`, or nothing.
pub(super) fn suggestion(name: Option<&str>) -> String {
    name.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// The full name of the op that `wrong` most likely stands for.
pub(super) fn closest_op(registry: &Registry, wrong: &str) -> Option<&'static str> {
    let wrong = wrong.to_ascii_lowercase().replace('-', "_");
    let all = || registry.dialects().iter().flat_map(|dialect| dialect.ops).copied();
    let (prefix, short) = wrong.split_once('.').unwrap_or((USUAL_DIALECT, &wrong));
    let Some(dialect) = registry.dialect(prefix) else {
        return closest(&wrong, all().map(OpDef::name));
    };
    let own = || dialect.ops.iter().copied();
    let is_called = |name: &str, op: &OpDef| op.short_name() == name;
    let abbreviated = || {
        let longer = own().filter(|op| short.len() >= 3 && op.short_name().starts_with(short));
        longer.min_by_key(|op| op.short_name().len())
    };
    let misspelt = || {
        let name = closest(short, own().map(OpDef::short_name))?;
        own().find(|op| is_called(name, op))
    };
    let elsewhere = || all().filter(|op| is_called(short, op)).min_by_key(|op| op.name());
    let bare = || {
        let name = closest(&wrong, all().map(OpDef::short_name))?;
        all().find(|op| is_called(name, op))
    };
    let found = abbreviated().or_else(misspelt).or_else(elsewhere).or_else(bare);
    found.map(OpDef::name).or_else(|| closest(&wrong, all().map(OpDef::name)))
}
