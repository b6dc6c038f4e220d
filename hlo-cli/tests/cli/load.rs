//! `--load`, on the specs of `examples/dialect`.

use std::fs;

use crate::support::{Folder, assert_contains, fails, in_package};

const PROGRAM: &str = "func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = nn.relu %x : tensor<3xf32>
  %1 = nn.relu %0 : tensor<3xf32>
  return %1 : tensor<3xf32>
}";

fn spec(name: &str) -> String {
    fs::read_to_string(in_package("../examples/dialect/src").join(name)).unwrap().replace('\r', "")
}

fn folder() -> Folder {
    let folder = Folder::with_program(PROGRAM);
    ["nn.toml", "lowering.toml"].into_iter().for_each(|name| folder.write(name, spec(name)));
    folder
}

#[test]
fn a_loaded_dialect_is_parsed_verified_and_canonicalized() {
    let folder = folder();
    assert_contains(&folder.refuses("opt p.mlir"), "nn.relu");
    for flag in ["--load nn.toml", "--load=nn.toml", "--load nn.toml --load lowering.toml"] {
        let printed = folder.succeeds(&format!("opt --canonicalize p.mlir {flag}"));
        assert_eq!(printed.matches("nn.relu").count(), 1, "{printed}");
    }
    folder.write("p.mlir", PROGRAM.replace("f32", "i1"));
    assert_contains(&folder.refuses("opt p.mlir --load nn.toml"), "p.mlir:2:");
}

#[test]
fn a_loaded_set_of_patterns_is_a_pass() {
    let folder = folder();
    folder.write("named.toml", spec("lowering.toml").replace("\"lowering\"", "\"lower_nn\""));
    let maxima = |flags: &str| {
        let printed = folder.succeeds(&format!("opt p.mlir {flags} --load named.toml"));
        printed.matches("stablehlo.maximum").count()
    };
    assert_eq!(maxima(""), 0);
    assert_eq!(maxima("--lower-nn"), 2);
    assert_eq!(maxima("--lower_nn=max-num-rewrites=1"), 1);
    assert_eq!(maxima("-p canonicalize,lower_nn"), 1);
    assert_contains(&folder.succeeds("opt --help --load named.toml"), "--lower-nn");
}

#[test]
fn a_set_of_patterns_cannot_take_the_name_of_a_pass_or_a_flag() {
    let folder = folder();
    for (name, error) in [("cse", "so is a pass"), ("output", "`--output` has"), ("help", "has")] {
        folder.write("named.toml", spec("lowering.toml").replace("lowering", name));
        assert_contains(&folder.refuses("opt p.mlir --load named.toml"), error);
    }
}

#[test]
fn a_loaded_dialect_runs_through_its_patterns() {
    let folder = folder();
    let own = "[pattern.lower]\nmatch = 'relu(x)'\nreplace = 'maximum(x, 0)'";
    folder.write("both.toml", format!("include = ['stablehlo']\n{}{own}", spec("nn.toml")));
    for flags in ["lowering.toml", "lowering.toml --engine reference", "both.toml"] {
        let printed = folder.succeeds(&format!("run p.mlir -i 3xf32=-1,0.5,2 --load {flags}"));
        assert_eq!(printed, "out0 = [0.0, 0.5, 2.0]\n");
    }
    let bench = "bench p.mlir -i 3xf32=1 --iterations 1 --load lowering.toml";
    assert_contains(&folder.succeeds(bench), "median of 1");
    let error = folder.refuses("run p.mlir -i 3xf32=1 --load nn.toml");
    assert_contains(&error, "p.mlir:2:8: error: `nn.relu` cannot run");
}

#[test]
fn mistakes_are_located_however_the_file_was_saved() {
    let folder = folder();
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let lower = "opt p.mlir --load lowering.toml --lowering";
    let expected = folder.succeeds(lower);
    for name in ["nn.toml", "lowering.toml"] {
        folder.write(name, windows(&spec(name)));
    }
    assert_eq!(folder.succeeds(lower), expected);

    let broken = spec("nn.toml").replace("\"pure\"", "\"puer\"").replace("<Float>", "<Flaot>");
    folder.write("nn.toml", &broken);
    let errors = folder.refuses("ops --load nn.toml");
    assert_contains(&errors, "error: nn.toml:24:14: unknown trait `puer`\n 24 | traits");
    assert_contains(&errors, "error: nn.toml:13:18: unknown type constraint `Flaot`");
    folder.write("nn.toml", windows(&broken));
    assert_eq!(folder.refuses("ops --load nn.toml"), errors);

    assert_contains(&folder.refuses("opt p.mlir --load none.toml"), "cannot read none.toml");
    assert_contains(&fails(&mut folder.command("opt p.mlir --load"), 2), "--load <SPEC>");
}

#[test]
fn loaded_ops_are_listed_and_have_pages() {
    let folder = folder();
    assert_eq!(folder.succeeds("ops nn --load nn.toml").lines().count(), 3);
    assert_contains(&folder.succeeds("ops nn.median --load lowering.toml"), "each row needs");

    folder.write("nn.toml", spec("nn.toml").replace("[op.swish]", "[op.swish]\nhooks = ['fold']"));
    assert_contains(&folder.refuses("ops --load nn.toml"), "`fold` is written in Rust");
    folder.succeeds("ops --load lowering.toml --write-reference docs/ops");
    let page = |name: &str| String::from_utf8(folder.read(&format!("docs/ops/{name}.md"))).unwrap();
    assert_contains(&page("nn"), "Hooks in Rust: `fold`");
    assert_contains(&page("lowering"), "`swish`");
    assert_contains(&page("index"), "(nn.md)");
}

#[test]
fn a_loaded_call_runs_as_its_function() {
    let folder = Folder::with_program(
        "func.func @main(%x: tensor<f32>) -> tensor<f32> {
            %y = my.invoke @twice(%x) : (tensor<f32>) -> tensor<f32>
            return %y : tensor<f32>
        }
        func.func private @twice(%x: tensor<f32>) -> tensor<f32> {
            %y = stablehlo.add %x, %x : tensor<f32>
            return %y : tensor<f32>
        }",
    );
    folder.write("my.toml", "format = 1\n[dialect]\nname = 'my'\n[op.invoke]\nextends = 'call'");
    assert_contains(&folder.succeeds("run p.mlir --load my.toml --input f32=3"), "6.0");
}

fn with_dialect(program: &str, items: &str) -> Folder {
    let folder = Folder::with_program(program);
    let header = "format = 1\ninclude = ['stablehlo']\n[dialect]\nname = 'my'";
    folder.write("my.toml", format!("{header}\n{items}"));
    folder
}

#[test]
fn a_pattern_never_truncates_a_number() {
    let program = "func.func @f(%x: tensor<i8>) -> tensor<i8> {
        %y = \"my.scale\"(%x) : (tensor<i8>) -> tensor<i8>
        return %y : tensor<i8>
    }";
    let scaled = |by: &str| {
        let op = "[op.scale]\noperands = ['x: any']\nresults = ['y: any']\ntraits = ['pure']";
        with_dialect(
            program,
            &format!("{op}\n[pattern.p]\nmatch = 'scale(x)'\nreplace = 'x * {by}'"),
        )
    };
    let command = "opt p.mlir --load my.toml --canonicalize";
    assert_contains(&scaled("3.0").succeeds(command), "dense<3>");
    for by in ["0.5", "300"] {
        assert_contains(&scaled(by).refuses(command), &format!("{by}, which `i8` cannot hold"));
    }
}

#[test]
fn inlining_keeps_tail_calls_and_launches() {
    let ops = "[op.tail]\nextends = 'call'\ntraits = ['terminator']
        [op.launch]\nattrs = ['callee: symbol']\ntraits = ['not_inlined']";
    let command = "opt p.mlir --load my.toml --inline";
    let tail = "func.func @f() { call @g() : () -> () return }
        func.func private @g() { my.tail @effect() : () -> () }
        func.func private @effect()";
    assert_contains(&with_dialect(tail, ops).refuses(command), "the function ends with a call");
    let launch = "func.func @f() { \"my.launch\"() {callee = @g} : () -> () return }
        func.func private @g() { return }";
    assert_contains(&with_dialect(launch, ops).succeeds(command), "func.func private @g");
}

#[test]
fn blocks_after_a_call_that_never_returns_stay_valid() {
    let program = "func.func @f(%x: f32) -> f32 {
        call @abort() : () -> ()
        cf.br ^define
    ^use: return %y : f32
    ^define: %y = arith.addf %x, %x : f32
        cf.br ^use
    }
    func.func private @abort() { \"my.trap\"() : () -> () }";
    let folder = with_dialect(program, "[op.trap]\ntraits = ['never_returns']");
    assert!(!folder.succeeds("opt p.mlir --load my.toml --inline").contains("@abort"));
}

#[test]
fn what_a_format_prints_is_read_back() {
    let items = "[op.dict]\nattrs = ['a: dictionary?']\nsyntax = '($a^)? attr-dict'
        [typedef.List]\nfields = ['xs: dims', 'n: i64']\nsyntax = '`<` params `>`'
        [enum.Set]\nspelling = 'i32'\nbits = true\ncases = ['a', 'b']
        [op.flags]\nattrs = ['set: Set']\nsyntax = '$set attr-dict'
        [op.make]\nresults = ['list: List']";
    let program = r#""my.dict"() {x = 1} : () -> ()
        "my.flags"() {set = 0 : i32} : () -> ()
        %0 = "my.make"() : () -> !my.list<array<i64: 2, 3>, 1>"#;
    let folder = with_dialect(program, items);
    let generic = "opt p.mlir --load my.toml --mlir-print-op-generic";
    let before = folder.succeeds(generic);
    folder.write("p.mlir", folder.succeeds("opt p.mlir --load my.toml"));
    assert_eq!(folder.succeeds(generic), before);
}

#[test]
fn a_loop_is_not_refined_to_its_first_trip() {
    let folder = Folder::with_program(
        "func.func @main(%x: tensor<2xf32>, %again: tensor<i1>) {
            %0 = \"stablehlo.abs\"(%x) : (tensor<2xf32>) -> tensor<?xf32>
            %r = stablehlo.while(%a = %0) : tensor<?xf32> cond {
                stablehlo.return %again : tensor<i1>
            } do {
                %1 = stablehlo.concatenate %a, %a, dim = 0
                    : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
                stablehlo.return %1 : tensor<?xf32>
            }
            %n = stablehlo.get_dimension_size %r, dim = 0 : (tensor<?xf32>) -> tensor<i32>
            return
        }",
    );
    let printed = folder.succeeds("opt p.mlir --infer-types");
    assert_contains(&printed, "dim = 0 : (tensor<?xf32>) -> tensor<i32>");
}

#[test]
fn a_pattern_that_cannot_work_is_refused() {
    let ops = "[op.jump]\nsuccessors = ['to']\ntraits = ['terminator']
        [op.stop]\ntraits = ['terminator']
        [op.pair]\noperands = ['x: any', 'y: any']\nresults = ['z: any']\ntraits = ['pure']";
    for (pattern, error) in [
        ("match = 'pair(x, 9007199254740993)'\nreplace = 'x'", "too many digits"),
        ("match = 'stop()'\nreplace = 'jump()'", "cannot build the successors"),
    ] {
        let folder = with_dialect("", &format!("{ops}\n[pattern.p]\n{pattern}"));
        assert_contains(&folder.refuses("ops --load my.toml"), error);
    }
}
