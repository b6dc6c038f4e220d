//! Files as people save them.

use hlo_ops::ir::SourceFile;
use hlo_ops::text::{Chunk, ParseOptions, decode};

fn read(bytes: &[u8]) -> Result<String, hlo_ops::Diagnostics> {
    let source = decode("f", bytes.to_vec())?;
    Ok(ParseOptions::new().parse_chunk(&Chunk::whole(&source))?.to_string())
}

fn refusal(bytes: &[u8]) -> String {
    read(bytes).unwrap_err().to_string()
}

#[test]
fn bytecode_is_named() {
    assert!(refusal(b"ML\xefR\x0dStableHLO").starts_with("f:1:1: error: this is MLIR bytecode"));
    assert!(refusal(b"\x20\0\0\0ML\xefR\x0d").contains("a serialized `jax.export`"));
}

#[test]
fn an_hlo_proto_is_named() {
    let module = b"\x0a\x05jit_f\x12\x04main\x1a\x06\x0a\x04main";
    assert!(refusal(module).contains("this is an HLO proto (`HloModuleProto`)"));
    assert!(refusal(&[&[0x0a, module.len() as u8], &module[..]].concat()).contains("`HloProto`"));
    let errors = hlo_ops::text::parse("f", "name: \"jit_f\"\ncomputations {\n}").unwrap_err();
    assert!(errors.to_string().contains("an HLO proto in the text format"));
    assert!(decode("f", b"\n\n  module {}".to_vec()).is_ok());
}

#[test]
fn a_bad_byte_is_located() {
    for (bytes, place) in [
        (&b"module {\n  \xff }"[..], "2:3"),
        (b"\x93NUMPY", "1:1"),
        (b"module @caf\xe9 {}", "1:12"),
        (b"module @\"caf\xe9\" {}", "1:13"),
        (b"module attributes {a.b = #a.b<caf\xe9>} {}", "1:34"),
        (b"module attributes {a.b = dense<[1, \xe9]> : tensor<2xi8>} {}", "1:36"),
        (b"// \xe9\nmodule {} loc(\"\\\"//\xe9\")", "2:20"),
    ] {
        let errors = refusal(bytes);
        let start = format!("f:{place}: error: this is not MLIR text: it is not valid UTF-8");
        assert!(errors.starts_with(&start), "{errors}");
    }
    assert!(
        refusal(b"\xff\xfe\"\0\0\xd8\"\0")
            .contains("1:2: error: this is not MLIR text: it is not valid UTF-16LE")
    );
}

#[test]
fn comments_may_hold_bad_bytes_and_strings_a_replacement_character() {
    assert!(read(b"module { // caf\xe9 \" ML\xefR\n}").is_ok());
    assert!(read("module @\"\u{fffd}\" {}".as_bytes()).is_ok());
}

#[test]
fn utf16_is_read_in_both_byte_orders() {
    for bytes in [b"\xff\xfeo\0k\0", b"\xfe\xff\0o\0k"] {
        assert_eq!(decode("f", bytes.to_vec()).unwrap().text(), "ok");
    }
}

#[test]
fn chunks_know_their_lines() {
    let chunks = Chunk::split(&SourceFile::new("f", "a\n// -----\r\nb\nc\n// -----"));
    assert_eq!(Vec::from_iter(chunks.iter().map(Chunk::text)), ["a\n", "b\nc\n", ""]);
    let errors = ParseOptions::new().parse_chunk(&chunks[1]).unwrap_err();
    assert!(errors.to_string().starts_with("f:3:1: error:"), "{errors}");
}

#[test]
fn every_way_to_save_a_program_gives_the_same_module() {
    let clean = "// A comment.
func.func @main(%x: tensor<2x?xcomplex<f32>>) -> tensor<2x?xcomplex<f32>> {
  return %x : tensor<2x?xcomplex<f32>>
}
";
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}").replace('\n', "\r\n").encode_utf16().flat_map(unit).collect()
    };
    let forms: [Vec<u8>; 8] = [
        clean.replace('\n', "\r\n").into(),
        format!("\u{feff}{clean}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        [b"// caf\xe9 \0\xff\n", clean.as_bytes()].concat(),
        clean.replace("<2x?xcomplex<f32>>", " < 2 x ? x complex< f32 > >").into(),
        format!("module {{\n{clean}}}").into(),
        clean.replace("  ", "\t").trim_end().into(),
    ];
    for form in forms {
        assert_eq!(read(&form).unwrap(), read(clean.as_bytes()).unwrap());
    }
}
