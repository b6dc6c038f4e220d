//! Programs and specs as people save them, and as they misspell them.

use crate::support::{Folder, SUBTRACT, assert_contains};

/// `text`, whose comments start with `comment`, in each form that an editor or a shell gives it.
fn saved_forms(text: &str, comment: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |unit: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(unit).collect();
    vec![
        text.replace('\n', "\r\n").into(),
        format!("\u{feff}{text}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        [text.as_bytes(), comment.as_bytes(), b" caf\xe9 \0\x1a\x7f\xff ML\xefR\n"].concat(),
    ]
}

#[test]
fn every_form_of_a_program_gives_the_same_pieces() {
    let text = format!(
        "// -----\n// A comment.{SUBTRACT}\n// -----\nmodule attributes {{a.b = #a.b<1,\n2>}} {{}}\n"
    );
    let print = |bytes| Folder::with_program(bytes).succeeds("opt p.mlir --split-input-file");
    let expected = print(text.clone().into_bytes());
    assert_eq!(expected.matches("module").count(), 3);
    saved_forms(&text, "//").into_iter().for_each(|form| assert_eq!(print(form), expected));
    assert_eq!(print(text.replace('\n', "\r").into()).replace('\r', "\n"), expected);
}

#[test]
fn every_form_of_a_program_has_its_error_in_the_same_place() {
    for (text, place) in [("x\n", "p.mlir:1:1:"), ("// -----\n\n  x\n", "p.mlir:3:3:")] {
        for form in saved_forms(text, "//") {
            let errors = Folder::with_program(form).refuses("opt p.mlir --split-input-file");
            assert!(errors.starts_with(place), "{errors}");
        }
    }
}

#[test]
fn other_formats_are_named_with_the_python_that_gives_text() {
    let folder = Folder::with_program("HloModule jit_f, entry_computation_layout={}");
    let errors = folder.refuses("run p.mlir");
    assert_contains(&errors, "`HloModule` text");
    assert_contains(&errors, ".mlir_module()");
}

#[test]
fn a_misspelt_op_gets_a_suggestion() {
    for (wrong, right) in [
        ("stablehlo.ad", "stablehlo.add"),
        ("stablhlo.add", "stablehlo.add"),
        ("StableHLO.ADD", "stablehlo.add"),
        ("stablehlo_add", "stablehlo.add"),
        ("add", "stablehlo.add"),
        ("stablehlo.max", "stablehlo.maximum"),
        ("stablehlo.sin", "stablehlo.sine"),
        ("stablehlo.dynamic-slice", "stablehlo.dynamic_slice"),
        ("stablehlo.top_k", "chlo.top_k"),
        ("retrun", "stablehlo.return"),
        ("modul", "builtin.module"),
    ] {
        let errors = Folder::with_program(format!("{wrong} %a")).refuses("opt p.mlir");
        assert_contains(&errors, &format!("unknown op `{wrong}`; did you mean `{right}`?"));
    }
    let errors = Folder::with_program(r#""a\1b\0Ab"() : () -> ()"#).refuses("opt p.mlir");
    assert_contains(&errors, "unknown op `a  b`");
}

const SPEC: &str = r#"format = 1
[dialect]
name = "demo"
[op.twice]
summary = """Déjà vu,
twice."""
extends = "unary<Int | Float>"
"#;

#[test]
fn every_form_of_a_spec_gives_the_same_ops() {
    let folder = Folder::with_program("");
    let page = |bytes: Vec<u8>| {
        folder.write("demo.TOML", bytes);
        let spec = hlo_spec::load(folder.path("demo.TOML")).unwrap();
        hlo_spec::pages::op_reference(&spec, "demo.twice").unwrap()
    };
    let expected = page(SPEC.into());
    assert_contains(&expected, "Déjà vu");
    saved_forms(SPEC, "#").into_iter().for_each(|form| assert_eq!(page(form), expected));
    folder.write("latin1.toml", SPEC.chars().map(|letter| letter as u8).collect::<Vec<_>>());
    let errors = hlo_spec::load(folder.path("latin1.toml")).err().unwrap().to_string();
    assert_contains(&errors, "latin1.toml:5:14: this is not valid UTF-8");
}

#[test]
fn a_spec_that_is_too_deep_or_too_wrong_is_refused_briefly() {
    let folder = Folder::with_program("");
    let refusal = |text: String| {
        folder.write("demo.toml", text);
        hlo_spec::load(folder.path("demo.toml")).err().unwrap().to_string()
    };
    let wrong_keys: String = (0..5000).map(|index| format!("key{index} = 1\n")).collect();
    assert!(refusal(format!("{SPEC}{wrong_keys}")).len() < 50_000);
    for index in 0..40 {
        let text = format!("format = 1\ninclude = [\"{}.toml\"]", index + 1);
        folder.write(&format!("{index}.toml"), text);
    }
    let errors = refusal(format!("include = [\"0.toml\"]\n{SPEC}"));
    assert_contains(&errors, "includes are nested more than 32 deep");
}
