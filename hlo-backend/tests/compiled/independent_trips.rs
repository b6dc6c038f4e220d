//! Loops like those of `lax.map`, whose trips run in the lanes of vectors and on several threads.

use hlo_backend::{Cancellation, Engine, Executable, Options, SimdLevel};

use super::support::{arguments, assert_close, assert_engines_agree, compile, parse, views};

/// A loop of `trips` whose `body` makes the row `%y` from the element `%x`, or from `%all`.
fn mapping(trips: usize, body: &str) -> String {
    format!(
        "!i = tensor<i32>
        !in = tensor<{trips}xi32>
        !out = tensor<{trips}x2xi32>
        func.func @main(%all: !in, %start: !out) -> !out {{
          %zero = stablehlo.constant dense<0> : !i
          %one = stablehlo.constant dense<1> : !i
          %n = stablehlo.constant dense<{trips}> : !i
          %r:2 = stablehlo.while(%i = %zero, %rows = %start) : !i, !out cond {{
            %go = stablehlo.compare LT, %i, %n : (!i, !i) -> tensor<i1>
            stablehlo.return %go : tensor<i1>
          }} do {{
            %slice = stablehlo.dynamic_slice %all, %i, sizes = [1] : (!in, !i) -> tensor<1xi32>
            %x = stablehlo.reshape %slice : (tensor<1xi32>) -> !i
            {body}
            %first = stablehlo.reshape %y : (!i) -> tensor<1xi32>
            %both = stablehlo.concatenate %first, %slice, dim = 0 : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
            %row = stablehlo.reshape %both : (tensor<2xi32>) -> tensor<1x2xi32>
            %next = stablehlo.dynamic_update_slice %rows, %row, %i, %zero : (!out, tensor<1x2xi32>, !i, !i) -> !out
            %j = stablehlo.add %i, %one : !i
            stablehlo.return %j, %next : !i, !out
          }}
          return %r#1 : !out
        }}"
    )
}

/// Defines `%{name}#1` as `%i` plus all numbers from `from` down to 1. It never ends from below zero.
fn counting_down(name: &str, from: &str) -> String {
    format!(
        "%{name}:2 = stablehlo.while(%{name}_k = {from}, %{name}_sum = %i) : !i, !i cond {{
           %{name}_go = stablehlo.compare NE, %{name}_k, %zero : (!i, !i) -> tensor<i1>
           stablehlo.return %{name}_go : tensor<i1>
         }} do {{
           %{name}_less = stablehlo.subtract %{name}_k, %one : !i
           %{name}_floor = stablehlo.constant dense<-9> : !i
           %{name}_next = stablehlo.maximum %{name}_less, %{name}_floor : !i
           %{name}_more = stablehlo.add %{name}_sum, %{name}_k : !i
           stablehlo.return %{name}_next, %{name}_more : !i, !i
         }}"
    )
}

#[test]
fn lanes_that_take_another_branch_do_not_hold_up_its_loop() {
    let body = format!(
        r#"%is_natural = stablehlo.compare GE, %x, %zero : (!i, !i) -> tensor<i1>
        %y = "stablehlo.if"(%is_natural) ({{
          {}
          stablehlo.return %up#1 : !i
        }}, {{
          %minus = stablehlo.negate %x : !i
          %other = stablehlo.dynamic_slice %all, %minus, sizes = [1] : (!in, !i) -> tensor<1xi32>
          %found = stablehlo.reshape %other : (tensor<1xi32>) -> !i
          stablehlo.return %found : !i
        }}) : (tensor<i1>) -> !i"#,
        counting_down("up", "%x")
    );
    for trips in [8, 37, 3000] {
        let compiled = assert_engines_agree("a branch", &mapping(trips, &body));
        let code = compiled.generated_code();
        assert!(code.contains("lanes") && code.contains("<i32>"), "{code}");
        assert_eq!(code.contains("tasks: 1\n"), trips < 3000, "{code}");
    }
    let module = parse(&mapping(300, &body));
    let portable = Executable::compile(&module, &Options::new().simd(SimdLevel::Portable)).unwrap();
    let given = arguments(&portable, 1);
    let expected = compile(&module, Engine::Reference).call(&views(&given)).unwrap();
    assert_close(&portable.call(&views(&given)).unwrap(), &expected, "the interpreter");
}

#[test]
fn an_inner_loop_of_unknown_length_that_gathers_keeps_the_trips_in_order() {
    let plain = format!(
        "%count = stablehlo.abs %x : !i\n{}\n%y = stablehlo.abs %up#1 : !i",
        counting_down("up", "%count")
    );
    let gathering = plain.replace(
        "%up_more = stablehlo.add %up_sum, %up_k : !i",
        "%some = stablehlo.dynamic_slice %all, %up_k, sizes = [1] : (!in, !i) -> tensor<1xi32>
         %term = stablehlo.reshape %some : (tensor<1xi32>) -> !i
         %up_more = stablehlo.add %up_sum, %term : !i",
    );
    for (body, has_lanes) in [(plain, true), (gathering, false)] {
        let code = assert_engines_agree("an inner loop", &mapping(100, &body)).generated_code();
        assert_eq!(code.contains("<i32>"), has_lanes, "{code}");
    }
}

#[test]
fn trips_that_fill_their_rows_from_the_last_run_in_lanes() {
    for trips in [8, 37, 3000] {
        let body = format!(
            "%last = stablehlo.constant dense<{}> : !i
             %back = stablehlo.subtract %last, %i : !i
             %y = stablehlo.multiply %x, %back : !i",
            trips - 1
        );
        let text = mapping(trips, &body).replace("%rows, %row, %i,", "%rows, %row, %back,");
        let code = assert_engines_agree("a reverse scan", &text).generated_code();
        assert!(code.contains("<i32>"), "{code}");
    }
}

#[test]
fn a_trip_that_reads_an_earlier_row_keeps_its_order() {
    let body = "%before = stablehlo.subtract %i, %one : !i
        %old = stablehlo.dynamic_slice %rows, %before, %zero, sizes = [1, 1] : (!out, !i, !i) -> tensor<1x1xi32>
        %last = stablehlo.reshape %old : (tensor<1x1xi32>) -> !i
        %y = stablehlo.add %last, %x : !i";
    assert_engines_agree("a running sum", &mapping(100, body));
}

#[test]
fn a_lane_that_never_ends_can_be_cancelled() {
    let body = counting_down("all_", "%x") + "\n%y = stablehlo.abs %all_#1 : !i";
    for level in [SimdLevel::Native, SimdLevel::Portable] {
        let main = Executable::compile(&parse(&mapping(3000, &body)), &Options::new().simd(level))
            .unwrap();
        let cancellation =
            Cancellation::with_timeout(std::time::Duration::from_millis(20)).unwrap();
        let outcome = main.with_cancellation(&cancellation).call(&views(&arguments(&main, 1)));
        assert!(outcome.unwrap_err().is_cancelled());
    }
}
