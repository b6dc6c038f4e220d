//! Programs beyond their limits are refused by name, on both engines.

use hlo_backend::{Engine, Executable, Options, TensorView};
use hlo_ops::Limits;

use super::support::parse;

fn outcomes(text: &str, limits: Limits) -> [Result<(), String>; 2] {
    [Engine::Compiled, Engine::Reference].map(|engine| {
        let compiled =
            Executable::compile(&parse(text), &Options::new().engine(engine).limits(limits));
        compiled.and_then(|it| it.call(&[])).map(drop).map_err(|error| error.to_string())
    })
}

#[track_caller]
fn assert_refused(text: &str, limits: Limits, name: &str) {
    for outcome in outcomes(text, limits) {
        let message = outcome.unwrap_err();
        assert!(
            message.starts_with("test.mlir:") && message.contains(&format!("(the limit `{name}`)")),
            "{message}"
        );
    }
}

#[test]
fn a_lack_of_memory_is_told_from_other_errors() {
    let is_out_of_memory = |memory, elements| {
        let mut limits = Limits::default();
        (limits.memory, limits.elements) = (Some(memory), elements);
        let compiled = Executable::compile(&parse(&iota("1001")), &Options::new().limits(limits));
        compiled.map(drop).unwrap_err().is_out_of_memory()
    };
    assert!(is_out_of_memory(4000, 2000) && !is_out_of_memory(8000, 1000));
}

fn iota(shape: &str) -> String {
    let ty = format!("tensor<{shape}xf32>");
    format!("func.func @main() -> {ty} {{ %0 = stablehlo.iota dim = 0 : {ty} return %0 : {ty} }}")
}

/// `@main` and `length` more functions, each of which does `step` with a call of the next.
fn chain(length: usize, step: fn(String) -> String) -> String {
    let name = |index| if index == 0 { "@main".into() } else { format!("@f{index}") };
    let function = |index: usize| {
        let body = if index < length {
            step(format!("func.call {}() : () -> ()", name(index + 1)))
        } else {
            String::new()
        };
        format!(
            "func.func {} {}() {{ {body}\nreturn }}\n",
            if index == 0 { "" } else { "private" },
            name(index)
        )
    };
    (0..=length).map(function).collect()
}

#[test]
fn sizes_that_overflow_or_exceed_memory_are_errors() {
    let mut limits = Limits::default();
    assert_refused(&iota("4294967296x4294967296x4"), limits, "elements");
    assert_refused(&iota("0x4294967296x4294967296"), limits, "elements");
    limits.memory = Some(4000);
    assert_refused(&iota("1001"), limits, "memory");
    assert_eq!(outcomes(&iota("500"), limits), [Ok(()), Ok(())]);
    limits.rank = 1;
    assert_refused(&iota("1x1"), limits, "rank");
}

#[test]
#[cfg(target_os = "linux")]
fn the_machine_limits_memory_by_default() {
    assert_refused(&iota("1048576x1048576"), Limits::default(), "memory");
}

#[test]
fn calls_nest_up_to_their_limit() {
    assert_eq!(outcomes(&chain(1000, |call| call), Limits::default()), [Ok(()), Ok(())]);
    assert_refused(&chain(1001, |call| call), Limits::default(), "call_depth");
}

#[test]
fn calls_cannot_hide_how_deeply_regions_nest() {
    let in_a_branch = |call| {
        format!(
            "%0 = stablehlo.constant dense<0> : tensor<i32>
            %1 = stablehlo.optimization_barrier %0 : tensor<i32>
            \"stablehlo.case\"(%1) ({{
                {call}
                check.expect_eq %0, %1 : tensor<i32>
                stablehlo.return
            }}, {{ stablehlo.return }}) : (tensor<i32>) -> ()"
        )
    };
    assert_eq!(outcomes(&chain(128, in_a_branch), Limits::default()), [Ok(()), Ok(())]);
    assert_refused(&chain(129, in_a_branch), Limits::default(), "nesting");
}

#[test]
fn endless_recursion_is_an_error() {
    let text = "func.func @main() { call @main() : () -> () return }";
    let [compiled, reference] = outcomes(text, Limits::default()).map(Result::unwrap_err);
    assert!(
        compiled.contains("recursive") && reference.contains("`call_depth`"),
        "{compiled}\n{reference}"
    );
}

#[test]
fn sizes_known_only_at_run_time_count_too() {
    let text = "func.func @main() -> tensor<?xf32> {
        %n = stablehlo.constant dense<[2000]> : tensor<1xi32>
        %0 = stablehlo.dynamic_iota %n, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
        return %0 : tensor<?xf32>
    }";
    let mut limits = Limits::default();
    limits.memory = Some(4000);
    assert_refused(text, limits, "memory");

    let text = "func.func @main(%n: tensor<1xi32>) {
        %x = stablehlo.constant dense<1.0> : tensor<1xf32>
        %v = stablehlo.constant dense<0.0> : tensor<f32>
        %0 = stablehlo.dynamic_pad %x, %v, %n, %n, %n
            : (tensor<1xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
        check.expect_eq %0, %0 : tensor<?xf32>
        return
    }";
    let options = Options::new().engine(Engine::Reference).limits(limits);
    let pad = Executable::compile(&parse(text), &options).unwrap();
    let call = |amount: i32| pad.call(&[TensorView::new(&[1], &[amount])?]);
    call(100).unwrap();
    assert!(call(1000).unwrap_err().to_string().contains("`memory`"));

    let text = "func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> { return %x : tensor<?xf32> }";
    limits.elements = 10;
    let any = Executable::compile(&parse(text), &Options::new().limits(limits)).unwrap();
    assert!(any.specialize(&[&[10]]).is_ok());
    assert!(any.specialize(&[&[11]]).unwrap_err().to_string().contains("`elements`"));
}

#[test]
fn replicas_share_the_memory() {
    let mut limits = Limits::default();
    limits.memory = Some(10_000);
    let call = |replicas| {
        let options = Options::new().limits(limits).replicas(replicas);
        Executable::compile(&parse(&iota("1000")), &options).unwrap().call(&[])
    };
    assert!(call(2).is_ok());
    assert!(call(3).unwrap_err().to_string().contains("`memory`"));
}

#[test]
fn a_stated_partition_count_is_bounded() {
    let text = format!("module attributes {{hlo.partitions = 1000000}} {{ {} }}", iota("1"));
    for outcome in outcomes(&text, Limits::default()) {
        assert!(outcome.unwrap_err().contains("at most 4096"));
    }
}
