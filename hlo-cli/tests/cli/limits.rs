//! What is too large, too deep or too slow is refused soon, briefly and by name.

use std::time::Duration;

use hlo_backend::{Cancellation, Engine, Executable, Options};

use crate::support::{Folder, assert_contains, identity};

const ENGINES: [&str; 2] = ["--engine compiled", "--engine reference"];

#[track_caller]
fn assert_beyond(folder: &Folder, arguments: &str, limit: &str) {
    let errors = folder.refuses(arguments);
    assert_contains(&errors, &format!("(the limit `{limit}`)"));
    assert!(errors.len() < 1000, "{errors}");
}

/// The public `@f0` and `length` private functions, each with `body` of the name of the next.
fn chain(length: usize, body: impl Fn(&str) -> String) -> String {
    let function = |index: usize| {
        let body = if index < length { body(&format!("@f{}", index + 1)) } else { String::new() };
        let visibility = if index == 0 { "" } else { "private" };
        format!("func.func {visibility} @f{index}(%c: tensor<i32>) {{\n{body}\nreturn }}\n")
    };
    (0..=length).map(function).collect()
}

fn call(callee: &str) -> String {
    format!("func.call {callee}(%c) : (tensor<i32>) -> ()\n")
}

const INLINERS: [&str; 5] = [
    "opt p.mlir --inline",
    "opt p.mlir --hlo-prepare",
    "run p.mlir --entry f0 -i i32=0",
    "run p.mlir --entry f0 -i i32=0 --engine reference",
    "bench p.mlir --entry f0 -i i32=0",
];

#[test]
fn calls_cannot_hide_depth_or_size_from_any_command() {
    let branch = |callee: &str| {
        format!(
            "\"stablehlo.case\"(%c) ({{ {} stablehlo.return }}) : (tensor<i32>) -> ()",
            call(callee)
        )
    };
    let composite = |callee: &str| {
        format!(
            "stablehlo.composite \"a.b\" %c {{decomposition = {callee}}} : (tensor<i32>) -> ()\n"
        )
    };
    let caller =
        |index| format!("func.func @g{index}(%c: tensor<i32>) {{ {} return }}", call("@f0"));
    let doubling = |length| chain(length, |callee| call(callee).repeat(2));
    let wide = format!(
        "\"stablehlo.tuple\"({}) : ({1}) -> tuple<{1}>\n",
        ["%c"; 999].join(","),
        ["tensor<i32>"; 999].join(",")
    );
    let siblings = format!("module {{ {} }}", doubling(15)).repeat(100);
    for (text, limit) in [
        (chain(15, |callee| call(callee).repeat(2) + &wide), "inlined_ops"),
        (chain(0, call) + &siblings, "inlined_ops"),
        (chain(200, branch), "nesting"),
        (chain(1001, call), "call_depth"),
        (doubling(100), "inlined_ops"),
        (chain(100, |callee| composite(callee).repeat(2)), "inlined_ops"),
        (doubling(15) + &(0..100).map(caller).collect::<String>(), "inlined_ops"),
    ] {
        let folder = Folder::with_program(text);
        INLINERS.iter().for_each(|command| assert_beyond(&folder, command, limit));
    }
    let nested = Folder::with_program(format!("module {{ module {{ {} }} }}", chain(200, branch)));
    assert_beyond(&nested, "opt p.mlir --inline", "nesting");
}

#[test]
fn the_metadata_of_locations_cannot_hide_depth_or_size() {
    let aliases = |length, next: fn(String) -> String| {
        let define = |index| format!("#a{} = loc({})\n", index + 1, next(format!("#a{index}")));
        let aliases: String = (0..length).map(define).collect();
        Folder::with_program(format!("#a0 = loc(unknown)\n{aliases}module {{}} loc(#a{length})"))
    };
    let print = "opt p.mlir --mlir-print-debuginfo";
    assert_beyond(&aliases(50, |a| format!("fused<{a}>[{a}]")), print, "alias_expansion");
    assert_beyond(&aliases(10_000, |a| format!("fused<{a}>[]")), print, "nesting");
    assert_contains(&aliases(3, |a| format!("fused<{a}>[{a}]")).succeeds(print), "fused<");
}

#[test]
fn inputs_are_held_to_the_limits_before_they_are_made() {
    let folder = Folder::with_program(identity("?x?xf32"));
    for shape in ["99999999999x99999", "0x99999999999999", "4294967296x4294967296"] {
        assert_beyond(&folder, &format!("run p.mlir -i {shape}xf32=1"), "elements");
    }
    assert_beyond(&folder, &format!("run p.mlir -i {}f32=1", "1x".repeat(200)), "rank");
    if cfg!(target_os = "linux") {
        assert_beyond(&folder, "run p.mlir -i 1048576x1048576xf32=1", "memory");
        let buffer = "func.func @main(%x: memref<1099511627776xf64>) { return }";
        assert_beyond(&Folder::with_program(buffer), "run p.mlir", "memory");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_transform_larger_than_memory_is_not_planned() {
    let folder = Folder::with_program(
        "!all = tensor<549755813888xcomplex<f32>>
        func.func @main() -> tensor<1xcomplex<f32>> {
          %0 = stablehlo.iota dim = 0 : !all
          %1 = stablehlo.fft %0, type = FFT, length = [549755813888] : (!all) -> !all
          %2 = stablehlo.slice %1 [0:1] : (!all) -> tensor<1xcomplex<f32>>
          return %2 : tensor<1xcomplex<f32>>
        }",
    );
    ENGINES.iter().for_each(|it| assert_beyond(&folder, &format!("run p.mlir {it}"), "memory"));
}

#[test]
fn a_long_window_over_no_features_takes_no_time() {
    let folder = Folder::with_program(
        "!input = tensor<1x99999999999x0xf32>
        !kernel = tensor<99999999999x0x1xf32>
        func.func @main() -> tensor<1x1x1xf32> {
          %0 = stablehlo.constant dense<> : !input
          %1 = stablehlo.constant dense<> : !kernel
          %2 = stablehlo.convolution(%0, %1) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {}
            {batch_group_count = 1, feature_group_count = 1} : (!input, !kernel) -> tensor<1x1x1xf32>
          return %2 : tensor<1x1x1xf32>
        }",
    );
    for engine in ENGINES {
        assert_eq!(folder.succeeds(&format!("run p.mlir {engine}")), "out0 = [[[0.0]]]\n");
    }
}

#[test]
fn a_timeout_ends_even_a_single_kernel() {
    let folder = Folder::with_program(
        "!all = tensor<1099511627776xf32>
        func.func @main(%zero: tensor<f32>) -> tensor<f32> {
          %0 = stablehlo.iota dim = 0 : !all
          %1 = stablehlo.sine %0 : !all
          %2 = stablehlo.reduce(%1 init: %zero) applies stablehlo.add across dimensions = [0]
            : (!all, tensor<f32>) -> tensor<f32>
          return %2 : tensor<f32>
        }",
    );
    folder.write("out.npy", "old");
    for command in ["run -o out.npy", "bench --simd portable"] {
        let errors =
            folder.refuses(&format!("{command} p.mlir -i f32=0 --threads 1 --timeout 0.05"));
        assert_contains(&errors, "error: the call ran out of time");
    }
    assert_eq!(folder.read("out.npy"), b"old");
}

/// Each of these would take many minutes.
#[test]
fn the_reference_engine_stops_inside_a_long_op() {
    for (ty, op) in [
        ("4x131072xcomplex<f32>", "fft %0, type = FFT, length = [131072] : (!t) -> !t"),
        ("1024x1024xf32", "dot %0, %0 : (!t, !t) -> !t"),
    ] {
        let text = format!(
            "!t = tensor<{ty}>
            func.func @main(%0: !t) -> !t {{ %1 = stablehlo.{op} return %1 : !t }}"
        );
        let module = hlo_ops::text::parse("p.mlir", &text).unwrap();
        let options = Options::new().engine(Engine::Reference);
        let program = Executable::compile(&module, &options).unwrap();
        let port = &program.parameters()[0];
        let zeros = hlo_backend::Tensor::zeros(port.element().clone(), port.shape().unwrap());
        let deadline = Cancellation::with_timeout(Duration::from_millis(100)).unwrap();
        let outcome = program.with_cancellation(&deadline).call(&[zeros.unwrap().view()]);
        assert!(outcome.unwrap_err().is_cancelled());
    }
}

#[test]
fn an_enormous_argument_gets_a_short_refusal() {
    let (folder, long) = (Folder::with_program(identity("f32")), "9".repeat(30_000));
    for arguments in [
        format!("run p.mlir -i f32=z{long}"),
        format!("run p.mlir -i f32={long}"),
        format!("run p.mlir -i i8={long}"),
        format!("run p.mlir -i z{long}=1"),
        format!("run p.mlir -i {long}"),
        format!("run p.mlir --entry {long}"),
        format!("ops {long}"),
    ] {
        assert!(folder.refuses(&arguments).len() < 2000, "{arguments:.20}");
    }
}

#[test]
fn aliases_nest_as_deeply_as_what_they_stand_for() {
    let tuples = |depth| {
        let define = |index| format!("!t{} = tuple<!t{index}>\n", index + 1);
        let aliases: String = (0..depth).map(define).collect();
        Folder::with_program(format!("!t0 = i1\n{aliases}func.func private @f(!t{depth})"))
    };
    tuples(120).succeeds("opt p.mlir");
    assert_beyond(&tuples(129), "opt p.mlir", "nesting");
}
