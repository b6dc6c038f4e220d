use hlo_ops::dialect::Registry;
use hlo_ops::text::{ParseOptions, PrintOptions};

#[allow(dead_code, reason = "a private dialect uses only some of what is generated")]
mod dialect {
    hlo_ops::dialect!("formats.toml");
}

/// What `body` prints as, having checked that this reads back as the same module.
fn printed(body: &str) -> String {
    let options = ParseOptions::new().registry(Registry::standard().with(&dialect::DIALECT));
    let text = format!("func.func @f(%x: tensor<2xf32>) {{\n{body}\nreturn }}");
    let module = options.parse("in.mlir", &text).unwrap();
    let again = options.parse("out.mlir", &module.to_string()).unwrap();
    let generic = PrintOptions::new().generic(true);
    assert_eq!(generic.print(&again), generic.print(&module));
    module.to_string()
}

#[test]
fn an_optional_region_reads_back() {
    assert!(!printed("formats.either {}").contains("else"));
    assert!(printed("formats.either {} else {}").contains("} else {"));
    assert!(printed("formats.maybe").contains("formats.maybe\n"));
    printed(r#""formats.maybe"() ({}) {note} : () -> ()"#);
}

#[test]
fn a_result_keeps_a_type_that_is_not_the_inferred_one() {
    assert!(printed("%0 = formats.same %x").contains("formats.same %arg0"));
    printed(r#"%0 = "formats.same"(%x) : (tensor<2xf32>) -> tensor<?xf32>"#);
}

#[test]
fn nothing_is_lost_with_a_group_that_is_left_out() {
    assert!(printed("formats.pair").contains("formats.pair\n"));
    let sizes = |second| format!("<{{operandSegmentSizes = array<i32: 0, {second}>}}>");
    printed(&format!(r#""formats.pair"(%x) {} : (tensor<2xf32>) -> ()"#, sizes(1)));
    printed(&format!(r#"%0 = "formats.pair"() {} : () -> tensor<f32>"#, sizes(0)));
}

#[test]
fn an_empty_list_does_not_take_the_next_result_for_an_operand() {
    printed("\"formats.list\"() : () -> ()\n%0 = formats.same %x");
}
