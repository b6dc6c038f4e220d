//! Holds the direction in which the folders of the backend's crates depend on each other.

mod sources;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use self::sources::{Dependency, Sources};
use crate::workspace;

/// Each top folder of `hlo-backend/src` may use those of the earlier rows only.
const BACKEND_LAYERS: &[&[&str]] = &[
    &["error"],
    &["scalar", "tensor"],
    &["analysis"],
    &["edit", "host"],
    &["import", "reference"],
    &["passes"],
    &["plan"],
    &["lower"],
    &["runtime"],
    &["api"],
];

/// The dependencies between top modules that do not lead to an earlier one of `layers`.
fn against_order(sources: &Sources, layers: &[&[&str]]) -> BTreeSet<String> {
    let layer = |name: &str| layers.iter().position(|row| row.contains(&name));
    let tops = sources.modules.iter().filter_map(|module| module.first());
    let unplaced = tops.filter(|top| layer(top).is_none()).map(|top| format!("{top} has no layer"));
    let upward = sources.dependencies().filter_map(|Dependency { from, to, file }| {
        let (from, to) = (from.first()?, to.first()?);
        (from != to && layer(from)? <= layer(to)?)
            .then(|| format!("{} uses {to}, which is not below {from}", file.display()))
    });
    unplaced.chain(upward).collect()
}

/// The dependencies by which one folder leads to a sibling folder that leads back to it, directly
/// or through the files beside them.
fn circles(sources: &Sources) -> BTreeSet<String> {
    let mut edges = BTreeMap::new();
    for Dependency { from, to, file } in sources.dependencies() {
        if let Some(fork) = from.iter().zip(&to).position(|(ours, theirs)| ours != theirs) {
            edges.entry((from[..=fork].to_vec(), to[..=fork].to_vec())).or_insert(file);
        }
    }
    let reachable = |start| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(at) = pending.pop() {
            let next = edges.keys().filter(|(from, _)| from == at).map(|(_, to)| to);
            pending.extend(next.filter(|&to| seen.insert(to)));
        }
        seen
    };
    let reached: BTreeMap<_, _> = sources.modules.iter().map(|it| (it, reachable(it))).collect();
    let mut faults = BTreeSet::new();
    for ((from, to), file) in &edges {
        let circle = reached[from].iter().filter(|&&other| reached[other].contains(from));
        let folders = circle.filter(|&&other| sources.folders.contains(other));
        if reached[to].contains(from) && folders.count() > 1 {
            let (file, from, to) = (file.display(), from.join("::"), to.join("::"));
            faults.insert(format!("{file} uses {to}, which leads back to {from}"));
        }
    }
    faults
}

#[test]
fn the_backend_uses_only_its_lower_layers() {
    let sources = Sources::read(&workspace::root().join("hlo-backend/src")).unwrap();
    let faults = against_order(&sources, BACKEND_LAYERS);
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_backend_crate_has_a_circle_of_folders() {
    let backend = workspace::root().join("hlo-backend");
    let nested = fs::read_dir(&backend).unwrap().map(|entry| entry.unwrap().path());
    let crates = nested.chain([backend.clone()]).filter(|it| it.join("Cargo.toml").exists());
    let mut faults = BTreeMap::new();
    for folder in crates {
        faults.insert(folder.clone(), circles(&Sources::read(&folder.join("src")).unwrap()));
    }
    assert!(faults.len() > 1, "the backend's crates have moved");
    assert!(faults.values().all(BTreeSet::is_empty), "{faults:#?}");
}

/// A crate in which `high` uses `low`, and `low::b` uses `low::a`, with `text` in `low/a/file.rs`.
fn sample(text: &str) -> Sources {
    let src = tempfile::tempdir().unwrap();
    let write = |file: &str, text: &str| {
        let path = src.path().join(Path::new(file));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    write("lib.rs", "mod high; mod low; pub use high::Top;");
    write("high.rs", "use crate::low::a; pub struct Top;");
    write("low/mod.rs", "pub mod a; mod b; mod between; use self::b::Beside as Renamed;");
    write("low/between.rs", "use super::b::Beside;");
    write("low/a/mod.rs", "mod file;");
    write("low/a/file.rs", text);
    write("low/a/moved.rs", "use crate::high;");
    write("low/b/mod.rs", "mod file; pub struct Beside;");
    write("low/b/file.rs", "use crate::low::a::Thing;");
    Sources::read(src.path()).unwrap()
}

const SAMPLE_LAYERS: &[&[&str]] = &[&["low"], &["high"]];

#[test]
fn a_use_of_a_higher_layer_is_found_however_it_is_spelled() {
    for text in [
        "use crate::high::Top;",
        "use crate::{low::{self}, high::*};",
        "use crate::Top;",
        "fn f() { assert!(super::super::super::high::g::<u8>()); }",
        "#[cfg(test)] mod tests; mod inner { use crate::high; }",
    ] {
        let faults = against_order(&sample(text), SAMPLE_LAYERS);
        let file = Path::new("low").join("a").join("file.rs");
        let expected = format!("{} uses high, which is not below low", file.display());
        assert_eq!(Vec::from_iter(faults), [expected], "{text}");
    }
    assert_eq!(Vec::from_iter(against_order(&sample(""), &[&["low"]])), ["high has no layer"]);
}

#[test]
fn a_module_is_read_from_the_file_that_its_attribute_names() {
    for attribute in ["path = \"moved.rs\"", "cfg_attr(unix, path = \"moved.rs\")"] {
        let faults = against_order(&sample(&format!("#[{attribute}] mod other;")), SAMPLE_LAYERS);
        assert!(faults.iter().any(|it| it.contains("moved.rs uses high")), "{faults:?}");
    }
}

#[test]
fn a_circle_of_folders_is_found_at_any_depth() {
    for text in [
        "use crate::low::b::Beside;",
        "use super::super::Renamed;",
        "use crate::low::between;",
        "use crate::low; fn f(_: low::b::Beside) {}",
    ] {
        let faults = circles(&sample(text));
        assert!(faults.iter().any(|it| it.ends_with("leads back to low::a")), "{text}: {faults:?}");
    }
}

#[test]
fn tests_and_comments_may_name_anything() {
    let sources = sample(
        "/// See [`crate::high::Top`].
         pub(crate) fn f() {}
         #[cfg(test)]
         mod tests { use crate::{high::Top, low::b::Beside}; }",
    );
    assert_eq!(against_order(&sources, SAMPLE_LAYERS), BTreeSet::new());
    assert_eq!(circles(&sources), BTreeSet::new());
}
