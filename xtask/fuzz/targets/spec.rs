//! Any bytes give a spec, whose pages can be written, or errors.

#![no_main]

use std::sync::LazyLock;

use hlo_spec::pages;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = FOLDER.path().join("input.toml");
    std::fs::write(&path, bytes).unwrap();
    match hlo_spec::load(&path) {
        Ok(spec) => {
            assert!(pages::reference(&spec).contains(spec.name()));
            let signatures = pages::signatures(&spec);
            assert!(pages::breaking_changes(&signatures, &signatures).is_empty());
        }
        Err(errors) => assert!(errors.iter().next().is_some()),
    }
});
