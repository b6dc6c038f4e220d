//! Text that is too large, too odd or too broken to keep in a file.

use hlo_ops::ir::{Attribute, DenseElements, ElementType, FloatFormat, TensorType, Type};
use hlo_ops::text::{ParseOptions, PrintOptions, parse};

fn lenient() -> ParseOptions {
    ParseOptions::new().allow_unregistered(true)
}

fn refusal(text: &str) -> String {
    lenient().parse("f", text).expect_err("the text is refused").first().message().into()
}

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

fn with_attribute(attribute: &str) -> String {
    format!("\"a.b\"() {{x = {attribute}}} : () -> ()")
}

/// Test threads have a stack of 2 MiB.
#[test]
fn nesting_is_limited_before_the_stack_is() {
    let kinds: [fn(usize) -> String; 7] = [
        |depth| nest("module {", "", "}", depth),
        |depth| nest("\"a.b\"() ({", "", "}) : () -> ()", depth),
        |depth| {
            nest(
                "stablehlo.while() cond { %c = stablehlo.constant dense<true> : tensor<i1> stablehlo.return %c : tensor<i1> } do {",
                "",
                " stablehlo.return }",
                depth,
            )
        },
        |depth| with_attribute(&nest("[", "", "]", depth)),
        |depth| with_attribute(&nest("{x = ", "1", "}", depth)),
        |depth| with_attribute(&nest("tuple<", "", ">", depth)),
        |depth| format!("module {{}} loc({})", nest("\"n\"(", "unknown", ")", depth)),
    ];
    for kind in kinds {
        let module = lenient().parse("f", &kind(120)).unwrap();
        lenient().parse("f", &PrintOptions::new().debug_info(true).print(&module)).unwrap();
        assert_eq!(
            refusal(&kind(10_000)),
            "this is nested more than 128 deep (the limit `nesting`)"
        );
    }
}

fn alias_chain(first: &str, next: impl Fn(&str) -> String, length: usize) -> String {
    let later = (1..=length).map(|i| format!("#a{i} = {}\n", next(&format!("#a{}", i - 1))));
    format!("#a0 = {first}\n{}", later.collect::<String>())
}

#[test]
fn aliases_cannot_hide_depth_or_size() {
    assert!(refusal(&alias_chain("1", |a| format!("[{a}]"), 200)).contains("nested more than"));
    assert!(refusal(&alias_chain("1", |a| format!("[{a}, {a}]"), 100)).contains("aliases expand"));
    let opaque =
        alias_chain(&format!("\"{}\"", "x".repeat(999)), |a| format!("#x.y<{a}, {a}>"), 100);
    assert!(refusal(&opaque).contains("aliases expand"));
}

#[test]
fn locations_share_long_call_stacks() {
    let stack = |depth| {
        let aliases = alias_chain("loc(unknown)", |a| format!("loc(callsite({a} at {a}))"), depth);
        format!("module {{}} loc(#a{depth})\n{aliases}")
    };
    let printed = PrintOptions::new().debug_info(true).print(&parse("f", &stack(2000)).unwrap());
    assert_eq!(printed.matches("callsite").count(), 2000);
    assert_eq!(refusal(&stack(3000)), "this location is nested more than 2048 deep");
}

#[test]
fn floats_read_back_bit_for_bit() {
    for &format in FloatFormat::ALL {
        let (width, size) = (format.bit_width(), format.byte_size());
        // `tf32` keeps its bits at the top of an `f32`.
        let shift = if format == FloatFormat::TF32 { 13 } else { 0 };
        let scattered = (0..500u64).map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - width));
        for bits in scattered.chain([1, 1 << (width - 1), u64::MAX >> (64 - width)]) {
            let bytes = (bits << shift).to_le_bytes()[..size].to_vec();
            let ty = TensorType::new(&[], ElementType::Float(format));
            let constant = Attribute::from(DenseElements::from_bytes(ty, bytes).unwrap());
            assert_eq!(constant.to_string().parse::<Attribute>().unwrap(), constant, "{constant}");
        }
    }
}

#[test]
fn long_constants_are_hexadecimal() {
    let ty = TensorType::new(&[101], ElementType::I16);
    let constant = Attribute::from(DenseElements::from_integers(ty, -1..100).unwrap());
    assert!(constant.to_string().starts_with("dense<\"0xFFFF00000100"));
    assert_eq!(constant.to_string().parse::<Attribute>().unwrap(), constant);
}

#[test]
fn a_byte_order_mark_and_carriage_returns_are_skipped() {
    let module = parse("f", "\u{feff}// é\r\nmodule @m {\r\n}\r\n").unwrap();
    assert_eq!(module.to_string(), "module @m {\n}\n");
}

#[test]
fn a_type_is_all_of_its_text() {
    assert_eq!("tensor<2xf32>".parse::<Type>().unwrap(), Type::tensor(&[2], ElementType::F32));
    let error = "tensor<2xf32> x".parse::<Type>().unwrap_err();
    assert_eq!(error.message(), "expected nothing more, found `x`");
}

#[test]
fn an_op_alone_has_the_names_it_has_in_its_function() {
    let module =
        parse("f", include_str!("stablehlo_forms.mlir").split("// -----").next().unwrap()).unwrap();
    let whole = module.to_string();
    for op in module.walk().filter(|op| op.regions().len() == 0) {
        assert!(whole.contains(&op.to_string()), "{op}");
    }
}

/// Cutting a case short, or dropping one of its characters, gives a module or a located error.
#[test]
fn damaged_text_never_panics() {
    let files = [
        include_str!("attributes.mlir"),
        include_str!("types.mlir"),
        include_str!("locations.mlir"),
        include_str!("stablehlo_forms.mlir"),
    ];
    for case in files.into_iter().flat_map(|file| file.split("// -----")) {
        for (at, dropped) in case.char_indices().step_by(1 + case.len() / 60) {
            let (before, after) = (&case[..at], &case[at + dropped.len_utf8()..]);
            for text in [before.to_owned(), format!("{before}{after}"), format!("{before}é{after}")]
            {
                match lenient().parse("f", &text) {
                    Ok(module) => drop(lenient().parse("f", &module.to_string()).expect(&text)),
                    Err(errors) => assert!(errors.to_string().starts_with("f:"), "{errors}"),
                }
            }
        }
    }
}

#[test]
fn limits_can_be_moved_and_a_refusal_stays_short() {
    let wide = format!("func.func private @f(tensor<{}f32>)", "1x".repeat(100_000));
    let shown = parse("f", &wide).unwrap_err().to_string();
    assert!(shown.contains("more than 128 dimensions (the limit `rank`)") && shown.len() < 600);

    let mut limits = hlo_ops::Limits::default();
    (limits.rank, limits.nesting, limits.alias_expansion) = (100_000, 4, 0);
    let outcome =
        |text: &str| lenient().limits(limits).parse("f", text).map(drop).map_err(|e| e.to_string());
    assert_eq!(outcome(&wide), Ok(()));
    assert!(outcome(&with_attribute("[[[[1]]]]")).unwrap_err().contains("more than 4 deep"));
    assert!(outcome("#a = 1 #b = [#a]").unwrap_err().contains("`alias_expansion`"));
}
