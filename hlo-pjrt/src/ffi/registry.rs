//! The targets and the types that have been registered in this process.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hlo_ops::dialects::stablehlo::CustomCall;

use super::untyped::Untyped;
use super::{Bundle, Deleter, Kernel};
use crate::error::{Error, Result};

/// What a custom call's name stands for.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "python"), expect(dead_code))]
pub(crate) enum Target {
    Typed(Bundle),
    Untyped(Untyped),
    /// A typed target that the plugin implements.
    Own(fn(CustomCall<'_>) -> Result<Box<dyn Kernel>>),
}

impl Target {
    fn is_typed(&self) -> bool {
        !matches!(self, Self::Untyped(_))
    }

    fn addresses(&self) -> [usize; 2] {
        match *self {
            Self::Typed(bundle) => bundle.addresses(),
            Self::Untyped(function) => [function.address(), 0],
            Self::Own(plan) => [plan as usize, 0],
        }
    }
}

struct Registry {
    /// The untyped ones and then the typed ones. One name may be in both.
    targets: [BTreeMap<String, Target>; 2],
    types: BTreeMap<String, (i64, Option<Deleter>)>,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
        targets: [BTreeMap::new(), BTreeMap::new()],
        types: BTreeMap::new(),
    });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether hosts mean this plugin by `platform`.
pub(crate) fn is_our_platform(platform: &[u8]) -> bool {
    ["cpu", "host", "hlo"].iter().any(|name| platform.eq_ignore_ascii_case(name.as_bytes()))
}

/// A library may be loaded twice, so registering the same functions again is no error.
pub(crate) fn add_target(name: &str, target: Target) -> Result<()> {
    let targets = &mut registry().targets[usize::from(target.is_typed())];
    if targets.entry(name.to_owned()).or_insert(target).addresses() == target.addresses() {
        return Ok(());
    }
    Err(Error::invalid(format_args!("another handler is already registered for `{name}`")))
}

pub(crate) fn target(name: &str, is_typed: bool) -> Option<Target> {
    registry().targets[usize::from(is_typed)].get(name).copied()
}

/// Returns the type's number, which is `id` unless that is zero.
pub(crate) fn add_type(name: &str, id: i64, deleter: Option<Deleter>) -> Result<i64> {
    let types = &mut registry().types;
    let is_free = |id: &i64| types.values().all(|other| other.0 != *id);
    let id = match types.get(name) {
        Some(&(known, _)) if known == id => return Ok(id),
        Some((known, _)) => {
            return Err(Error::invalid(format_args!(
                "the type `{name}` is already registered, with type id {known}"
            )));
        }
        None if id == 0 => (1..=i64::MAX).find(is_free).unwrap_or_default(),
        None => id,
    };
    types.insert(name.to_owned(), (id, deleter));
    Ok(id)
}

pub(super) fn deleter(id: i64) -> Result<Option<Deleter>> {
    let found = registry().types.values().find(|known| known.0 == id).map(|known| known.1);
    found.ok_or_else(|| Error::invalid(format_args!("no type is registered with type id {id}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_keeps_its_number_or_gets_a_free_one() {
        assert_eq!(add_type("first", 1, None), Ok(1));
        assert_eq!(add_type("first", 1, None), Ok(1));
        assert!(add_type("second", 0, None).unwrap() > 1);
        assert!(add_type("first", 0, None).is_err() && add_type("first", 9, None).is_err());
    }
}
