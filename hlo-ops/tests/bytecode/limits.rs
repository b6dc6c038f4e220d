//! The reader has the limits of the parser.

use hlo_ops::Limits;
use hlo_ops::text::ParseOptions;

use super::*;

fn with_limits(change: fn(&mut Limits)) -> ParseOptions {
    let mut limits = Limits::default();
    change(&mut limits);
    ParseOptions::new().limits(limits)
}

#[test]
fn rank() {
    let bytes = written(&parse("func.func private @f(tensor<1x1x1xf32>)"));
    let mut limits = Limits::default();
    limits.rank = 3;
    assert!(bytecode::read_with_limits("f", &bytes, limits).is_ok());
    limits.rank = 2;
    let errors = bytecode::read_with_limits("f", &bytes, limits).unwrap_err();
    assert!(errors.to_string().contains("(the limit `rank`)"));
}

/// A test's thread has the 2 MiB of stack that the default is meant for.
#[test]
fn nesting() {
    let programs: [fn(usize) -> String; 4] = [
        |depth| "module {".repeat(depth) + &"}".repeat(depth),
        |depth| {
            format!("module attributes {{a.b = {}{}}} {{}}", "[".repeat(depth), "]".repeat(depth))
        },
        |depth| {
            let (open, close) = ("{a = ".repeat(depth), "}".repeat(depth));
            format!("func.func private @f() attributes {{a.b = {open}1{close}}}")
        },
        |depth| format!("func.func private @f({}{})", "tuple<".repeat(depth), ">".repeat(depth)),
    ];
    let generous = with_limits(|limits| limits.nesting = 140);
    for program in programs {
        let bytes = |depth| written(&generous.parse("f", &program(depth)).unwrap());
        assert!(bytecode::read("f", &bytes(120)).is_ok());
        assert!(refusal(&bytes(130)).contains("(the limit `nesting`)"));
        assert!(generous.read("f", &bytes(130)).is_ok());
    }
}

#[test]
fn an_attribute_that_doubles_at_each_level() {
    let mut text = String::from("#a0 = \"laugh\"\n");
    (1..16).for_each(|n| text += &format!("#a{n} = [#a{0}, #a{0}]\n", n - 1));
    let bytes = written(&parse(&(text + "module attributes {a.b = #a15} {}")));
    assert!(bytes.len() < 300 && bytecode::read("f", &bytes).is_ok());
    let errors = with_limits(|limits| limits.alias_expansion = 1).read("f", &bytes).unwrap_err();
    assert!(errors.to_string().contains("(the limit `alias_expansion`)"));
}

#[test]
fn a_constant_may_be_used_any_number_of_times() {
    let items = Vec::from_iter((0..4096).map(|item| item.to_string())).join(", ");
    let uses = "stablehlo.constant #c\n".repeat(100);
    let text =
        format!("#c = dense<[{items}]> : tensor<4096xi32>\nfunc.func @f() {{ {uses} return }}");
    let strict = with_limits(|limits| limits.alias_expansion = 1);
    assert!(strict.read("f", &written(&parse(&text))).is_ok());
}

#[test]
fn a_call_stack_may_be_deeper_than_the_nesting() {
    let mut text = String::from("#l0 = loc(\"f.py\":1:2)\n");
    (1..2000).for_each(|n| text += &format!("#l{n} = loc(callsite(#l{0} at #l{0}))\n", n - 1));
    let module = bytecode::read("f", &written(&parse(&(text + "module {} loc(#l1999)")))).unwrap();
    assert_eq!(module.root().location().position().unwrap().to_string(), "f.py:1:2");
}
