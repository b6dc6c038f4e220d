//! Files that are damaged or too new give errors, and never a panic.

use super::*;

const SAMPLES: [&str; 4] =
    ["main-0.9.0.mlirbc", "mesh_axes-1.27.4.mlirbc", "shardy-1.27.4.mlirbc", "resource.mlirbc"];

#[test]
fn every_truncation_is_refused() {
    for bytes in SAMPLES.map(fixture) {
        for length in bytecode::MAGIC.len()..bytes.len() {
            let errors = refusal(&bytes[..length]);
            assert!(
                errors.starts_with("f.bc: error: the bytecode is damaged at byte "),
                "{errors}"
            );
        }
    }
    let export = fixture("scale.export");
    (0..export.len()).for_each(|length| _ = bytecode::find(&export[..length]));
}

#[test]
fn a_changed_byte_gives_an_error_or_a_valid_module() {
    for mut bytes in SAMPLES.map(fixture) {
        for at in 0..bytes.len() {
            // These change the length of a number, its value and its size.
            let change = [0x01, 0x02, 0x80][at % 3];
            bytes[at] ^= change;
            if let Ok(module) = bytecode::read("f", &bytes) {
                text::parse("printed", &generic(&module)).unwrap();
            }
            bytes[at] ^= change;
        }
    }
}

#[test]
fn what_is_newer_is_refused_by_name() {
    let (bytes, current) = (written(&case("main")), Version::CURRENT);
    assert_eq!(
        refusal(&replaced(&bytes, current.to_string().as_bytes(), b"2.0.0"))
            .lines()
            .next()
            .unwrap(),
        format!(
            "f.bc: error: this bytecode is of StableHLO 2.0.0, and the newest that can be read is {current}"
        )
    );
    assert!(refusal(&replaced(&bytes, b"R\x0d", b"R\x0f")).contains("version 7 of MLIR bytecode"));
    let errors = refusal(&replaced(&bytes, b"constant_v1", b"constant_v9"));
    assert_eq!(errors, "model.py:3:4: error: unknown op `vhlo.constant_v9`");
}
