use super::markdown::{Page, code};
use super::*;
use crate::Spec;

const DEMO: &str = r#"
format = 1

[dialect]
name = "demo"
summary = "For tests."

[type]
Real = "f32 | f64"

[class.unary]
elements = { E = "Real" }
operands = ["x: tensor<E>"]
results = ["y: tensor<E>"]
traits = ["pure"]

[op.scale]
summary = "Multiplies by a *factor*."
extends = "unary"
attrs = ["factor: i64"]
require.C1 = { that = "factor > 0", says = "it is <positive>" }
"#;

fn load(text: &str) -> Spec {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("demo.toml");
    std::fs::write(&path, text).unwrap();
    crate::load(path).unwrap()
}

fn breakage(from: &str, to: &str) -> Vec<String> {
    let (old, new) = (signatures(&load(DEMO)), signatures(&load(&DEMO.replace(from, to))));
    assert_ne!(old, new, "the edit shows as a diff");
    breaking_changes(&old, &new)
}

#[test]
fn an_ops_page_has_its_resolved_signature_and_rules() {
    let spec = load(DEMO);
    assert_eq!(
        op_reference(&spec, "demo.scale").unwrap(),
        r"# `demo.scale`

Multiplies by a \*factor\*.

- Operands: `x: tensor<E>`
- Attributes: `factor: i64`
- Results: `y: tensor<E>`
- Elements: `E: Real`
- Traits: `pure`

Rules:

- `C1`: `factor > 0` (it is \<positive\>)
"
    );
    assert_eq!(op_reference(&spec, "demo.absent"), None);
    assert!(reference(&spec).contains("[`scale`](#demoscale)\n\n## `demo.scale`\n"));
    assert!(index([&spec]).ends_with("| [`demo`](demo.md) | 1 | 1 | 0 | For tests. |\n"));
}

#[test]
fn code_may_hold_backquotes() {
    assert_eq!(code("`,` $x"), "`` `,` $x ``");
    let mut page = Page::default();
    page.fenced("mlir", "```");
    assert_eq!(page.finish(), "````mlir\n```\n````\n");
}

#[test]
fn edits_that_break_users_are_called_out() {
    assert_eq!(breakage("op.scale", "op.stretch"), ["op demo.scale is removed"]);
    assert_eq!(breakage("f32 | f64", "f32"), ["type Real loses `allows f64`"]);
    assert_eq!(breakage("> 0", "> 1"), ["op demo.scale gains `require C1: factor > 1`"]);
    assert_eq!(
        breakage("i64\"", "i64\", \"bias: i64\""),
        ["op demo.scale gains `attribute 1 bias: i64`"]
    );
    assert_eq!(
        breakage("\"x:", "\"input:"),
        [
            "op demo.scale loses `operand 0 x: tensor<E>`",
            "op demo.scale gains `operand 0 input: tensor<E>`"
        ]
    );
}

#[test]
fn edits_that_only_allow_more_are_not() {
    for (from, to) in [
        ("f32 | f64", "f16 | f32 | f64"),
        ("E = \"Real\"", "E = \"Real | i32\""),
        ("i64\"", "i64\", \"bias: i64 = 0\""),
        ("require.C1", "# require.C1"),
        ("[op.scale]", "[op.copy]\nsummary = \"Copies.\"\nextends = \"unary\"\n[op.scale]"),
    ] {
        assert_eq!(breakage(from, to), [""; 0]);
    }
}

#[cfg(feature = "schema")]
#[test]
fn the_schema_has_each_key_with_its_help_and_allows_no_other() {
    let schema: serde_json::Value = json_schema().parse().unwrap();
    let op = &schema["definitions"]["Op"];
    assert_eq!(op["additionalProperties"], false);
    assert_eq!(op["properties"]["let"]["description"], "Named expressions.");
    let forms = &op["properties"]["extends"]["anyOf"];
    assert_eq!([&forms[0]["type"], &forms[1]["type"]], ["string", "array"]);
}

#[test]
fn every_way_to_save_a_spec_gives_the_same_pages() {
    let clean = include_str!("../../dialects/func.toml").replace("\r\n", "\n");
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let forms: [Vec<u8>; 4] = [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
        [b"# caf\xe9 \xff\n", clean.as_bytes()].concat(),
    ];
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("root.toml"),
        "format = 1\ninclude = ['part.TOML']\n[patterns]\nname = 'p'",
    )
    .unwrap();
    let expected = super::reference(&crate::load_builtin("func").unwrap());
    for form in forms {
        let path = folder.path().join("part.TOML");
        std::fs::write(&path, form).unwrap();
        assert_eq!(super::reference(&crate::load(path).unwrap()), expected);
        assert_eq!(crate::load(folder.path().join("root.toml")).unwrap().files().len(), 2);
    }
}
