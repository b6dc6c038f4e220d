//! Loops that are one function, which calls kernels and updates its tensors in place.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use hlo_backend::{
    Cancellation, Engine, Error, Executable, KernelError, Options, SimdLevel, Stage, Tensor,
    TensorView,
};

use super::support::{arguments, assert_close, assert_engines_agree, compile, parse, views};

const LEVELS: [SimdLevel; 2] = [SimdLevel::Native, SimdLevel::Portable];

/// A loop of `%n` trips over `%i` and `%x`, whose `body` defines `%y`, the next `%x`.
fn looping(ty: &str, parameters: &str, body: &str) -> String {
    format!(
        "!t = {ty}
        !i = tensor<i32>
        func.func @main(%start: !t {parameters}) -> !t {{
          %zero = stablehlo.constant dense<0> : !i
          %one = stablehlo.constant dense<1> : !i
          %two = stablehlo.constant dense<2> : !i
          %n = stablehlo.constant dense<20> : !i
          %r:2 = stablehlo.while(%i = %zero, %x = %start) : !i, !t cond {{
            %go = stablehlo.compare LT, %i, %n : (!i, !i) -> tensor<i1>
            stablehlo.return %go : tensor<i1>
          }} do {{
            %odd = stablehlo.remainder %i, %two : !i
            {body}
            %j = stablehlo.add %i, %one : !i
            stablehlo.return %j, %y : !i, !t
          }}
          return %r#1 : !t
        }}"
    )
}

fn is_whole(executable: &Executable) -> bool {
    !executable.plan().lines().any(|line| line.starts_with("while %"))
}

/// Notes `i` on every trip, and `-i` on the odd ones. The loop has no results.
const NOTING: &str = r#"!i = tensor<i32>
func.func @main(%n: !i) {
  %zero = stablehlo.constant dense<0> : !i
  %one = stablehlo.constant dense<1> : !i
  %first = stablehlo.after_all : !stablehlo.token
  %r:2 = stablehlo.while(%i = %zero, %token = %first) : !i, !stablehlo.token cond {
    %go = stablehlo.compare LT, %i, %n : (!i, !i) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    %noted = stablehlo.custom_call @note(%token, %i) {has_side_effect = true} : (!stablehlo.token, !i) -> !stablehlo.token
    %odd = stablehlo.and %i, %one : !i
    "stablehlo.case"(%odd) ({
      stablehlo.return
    }, {
      %minus = stablehlo.negate %i : !i
      stablehlo.custom_call @note(%minus) {has_side_effect = true} : (!i) -> ()
      stablehlo.return
    }) : (!i) -> ()
    %j = stablehlo.add %i, %one : !i
    stablehlo.return %j, %noted : !i, !stablehlo.token
  }
  return
}"#;

/// Runs [`NOTING`] for up to 100 trips, and does `act` once -3 has been noted.
fn noting(
    level: SimdLevel,
    act: impl Fn(&Cancellation) -> Result<(), KernelError> + Clone + Send + Sync + 'static,
) -> (std::thread::Result<Result<(), Error>>, Vec<i32>) {
    let (notes, stop) = (Arc::new(Mutex::new(Vec::new())), Cancellation::new());
    let shared = (notes.clone(), stop.clone(), act);
    let options = Options::new().simd(level).custom_call("note", move |_| {
        let (notes, stop, act) = shared.clone();
        Ok(move |operands: &[TensorView<'_>], _: &mut [Tensor]| {
            let note = operands[0].as_slice::<i32>()?[0];
            notes.lock().unwrap().push(note);
            if note == -3 { act(&stop) } else { Ok(()) }
        })
    });
    let executable = Executable::compile(&parse(NOTING), &options).unwrap();
    assert!(is_whole(&executable), "{}", executable.plan());
    let call = |n| executable.with_cancellation(&stop).call(&[TensorView::new(&[], &[n]).unwrap()]);
    let outcome = catch_unwind(AssertUnwindSafe(|| call(100).map(drop)));
    let noted = notes.lock().unwrap().clone();
    executable.call(&[TensorView::new(&[], &[2]).unwrap()]).expect("it can be called again");
    (outcome, noted)
}

#[test]
fn effects_keep_their_order() {
    for level in LEVELS {
        let (outcome, notes) = noting(level, |_| Ok(()));
        outcome.unwrap().unwrap();
        let expected = (0..100).flat_map(|i| if i % 2 == 0 { vec![i] } else { vec![i, -i] });
        assert_eq!(notes, Vec::from_iter(expected));
    }
}

#[test]
fn an_error_a_panic_or_a_cancellation_ends_the_loop_at_once() {
    for level in LEVELS {
        let (outcome, notes) = noting(level, |_| Err("no more".into()));
        let error = outcome.unwrap().unwrap_err();
        assert!(error.diagnostic().message().contains("no more"), "{error}");
        assert_eq!(error.diagnostic().location().position().map(|it| it.line), Some(16));
        assert_eq!(notes, [0, 1, -1, 2, 3, -3]);

        let (outcome, notes) = noting(level, |_| std::panic::panic_any(7u8));
        assert_eq!((outcome.unwrap_err().downcast_ref(), notes.len()), (Some(&7u8), 6));

        let (outcome, notes) = noting(level, |stop| {
            stop.cancel();
            Ok(())
        });
        assert!(outcome.unwrap().unwrap_err().is_cancelled() && notes.len() == 6);
    }
}

const SORT: &str = r#"%s = "stablehlo.sort"(%x) ({
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %less = stablehlo.compare LT, %a, %b, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %less : tensor<i1>
    }) {dimension = 0 : i64} : (!t) -> !t"#;

#[test]
fn the_profile_shows_the_kernels_that_a_loop_calls() {
    let body = format!(
        r#"%y = "stablehlo.case"(%odd) ({{
          %minus = stablehlo.negate %x : !t
          stablehlo.return %minus : !t
        }}, {{
          {SORT}
          stablehlo.return %s : !t
        }}) : (!i) -> !t"#
    );
    for ty in ["tensor<5xf32>", "tensor<100xf32>", "tensor<40x3xf32>"] {
        let executable = assert_engines_agree("a sort in a branch", &looping(ty, "", &body));
        let profile = executable.profile(&views(&arguments(&executable, 0))).unwrap();
        let runs = profile.kernels().iter().map(|it| (&it.name()[..4], it.calls()));
        assert_eq!(Vec::from_iter(runs), [("loop", 1), ("sort", 10)], "{profile}");
    }
}

#[test]
fn a_product_that_a_loop_calls_packs_its_weight_once() {
    let body = r#"%y = "stablehlo.case"(%odd) ({ stablehlo.return %x : !t }, {
          %p = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (!t, tensor<200x333xf32>) -> tensor<70x333xf32>
          %q = stablehlo.slice %p [0:70, 8:208] : (tensor<70x333xf32>) -> !t
          %s = stablehlo.sign %q : !t
          stablehlo.return %s : !t
        }) : (!i) -> !t"#;
    let text = looping("tensor<70x200xf32>", ", %w: tensor<200x333xf32>", body);
    let module = parse(&text.replace("dense<20>", "dense<4>"));
    let unbound = compile(&module, Engine::Compiled);
    let given = arguments(&unbound, 7);
    let weights = [("arg1".to_owned(), given[1].clone())].into_iter().collect();
    let bound = Executable::compile(&module, &Options::new().bind(&weights)).unwrap();
    let expected = unbound.call(&views(&given)).unwrap();
    assert_close(&bound.call(&views(&given[..1])).unwrap(), &expected, "a bound weight");
    let profile = bound.profile(&views(&given[..1])).unwrap().to_string();
    assert!(is_whole(&bound) && profile.contains("prepacked dot"), "{profile}");
}

/// Each body changes a few elements of a long tensor, of which there is no room for a copy.
#[test]
fn a_loop_that_updates_a_few_elements_copies_no_tensor() {
    const LEN: usize = 40_000;
    let slice = |name: &str, of: &str, at: &str| {
        format!(
            "%{name} = stablehlo.dynamic_slice %{of}, %{at}, sizes = [9] : (!t, !i) -> tensor<9xf32>\n"
        )
    };
    let update = |name: &str, of: &str, with: &str, at: &str| {
        format!(
            "%{name} = stablehlo.dynamic_update_slice %{of}, %{with}, %{at} : (!t, tensor<9xf32>, !i) -> !t\n"
        )
    };
    let shift = slice("w", "x", "odd") + &update("u", "x", "w", "i");
    let in_branch = |body: &str| {
        format!(
            r#"%y = "stablehlo.case"(%odd) ({{ stablehlo.return %x : !t }}, {{
              {body}
              stablehlo.return %u : !t
            }}) : (!i) -> !t"#
        )
    };
    let reshaped = format!(
        "%m = stablehlo.reshape %x : (!t) -> tensor<{0}x8xf32>
        %row = stablehlo.dynamic_slice %m, %i, %zero, sizes = [1, 8] : (tensor<{0}x8xf32>, !i, !i) -> tensor<1x8xf32>
        %put = stablehlo.dynamic_update_slice %m, %row, %odd, %zero : (tensor<{0}x8xf32>, tensor<1x8xf32>, !i, !i) -> tensor<{0}x8xf32>
        %u = stablehlo.reshape %put : (tensor<{0}x8xf32>) -> !t",
        LEN / 8
    );
    let read_late = shift.clone() + &slice("old", "x", "i") + &update("y", "u", "old", "n");
    let chosen = shift.clone()
        + "%is_odd = stablehlo.convert %odd : (!i) -> tensor<i1>
        %y = stablehlo.select %is_odd, %u, %x : tensor<i1>, !t";
    for body in [read_late, chosen, in_branch(&shift), in_branch(&reshaped)] {
        let text = looping(&format!("tensor<{LEN}xf32>"), "", &body);
        let executable = assert_engines_agree("an update", &text);
        assert!(is_whole(&executable) && executable.arena_bytes() < LEN, "{}", executable.plan());
    }
}

/// As under `vmap`, each row is updated at a place of its own, and some are then put back.
#[test]
fn a_choice_between_rows_and_their_updates_goes_into_the_scatter() {
    for choice in ["%u, %x", "%x, %u"] {
        let body = format!(
            r#"%shift = stablehlo.broadcast_in_dim %i, dims = [] : (!i) -> tensor<8x1xi32>
            %at = stablehlo.add %places, %shift : tensor<8x1xi32>
            %u = "stablehlo.scatter"(%x, %at, %terms) ({{
              ^bb0(%a: tensor<f32>, %b: tensor<f32>):
                %sum = stablehlo.add %a, %b : tensor<f32>
                stablehlo.return %sum : tensor<f32>
            }}) {{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1],
                  input_batching_dims = [0], scatter_indices_batching_dims = [0],
                  scatter_dims_to_operand_dims = [1], index_vector_dim = 1>,
                indices_are_sorted = true, unique_indices = true}}
              : (!t, tensor<8x1xi32>, tensor<8x3xf32>) -> !t
            %limit = stablehlo.multiply %places, %places : tensor<8x1xi32>
            %going = stablehlo.compare LT, %shift, %limit : (tensor<8x1xi32>, tensor<8x1xi32>) -> tensor<8x1xi1>
            %rows = stablehlo.broadcast_in_dim %going, dims = [0, 1] : (tensor<8x1xi1>) -> tensor<8x2000xi1>
            %y = stablehlo.select %rows, {choice} : tensor<8x2000xi1>, !t"#
        );
        let parameters = ", %places: tensor<8x1xi32>, %terms: tensor<8x3xf32>";
        let text = looping("tensor<8x2000xf32>", parameters, &body);
        let executable = assert_engines_agree("a choice of rows", &text);
        assert!(executable.arena_bytes() < 16_000, "{}", executable.plan());
    }
}

#[test]
fn the_profile_shows_the_larger_branches_of_a_loop() {
    let chain = (0..40).map(|k| format!("%v{} = stablehlo.cosine %v{k} : !t\n", k + 1));
    let body = format!(
        r#"%y = "stablehlo.case"(%odd) ({{ stablehlo.return %x : !t }}, {{
          {SORT}
          %v0 = stablehlo.negate %s : !t
          {}
          stablehlo.return %v40 : !t
        }}) : (!i) -> !t"#,
        String::from_iter(chain)
    );
    for level in LEVELS {
        let module = parse(&looping("tensor<8xf32>", "", &body));
        let executable = Executable::compile(&module, &Options::new().simd(level)).unwrap();
        let profile = executable.profile(&views(&arguments(&executable, 0))).unwrap();
        let runs = profile.kernels().iter().map(|it| (it.name(), it.calls()));
        let expected = [("loops 8xf32", 1), ("sort 8xf32", 10), ("inner 8xf32", 20)];
        assert_eq!(Vec::from_iter(runs), expected, "{profile}");
    }
}

#[test]
fn a_carried_position_wraps_and_is_clamped() {
    for (ty, length, window) in [("i32", 10, 1), ("i64", 10, 3), ("i8", 100, 1), ("i32", 7, 1)] {
        let text = format!(
            "!i = tensor<{ty}>
            !table = tensor<{length}xi32>
            !sum = tensor<{window}xi32>
            func.func @main(%table: !table, %start: !sum) -> !sum {{
              %zero = stablehlo.constant dense<0> : !i
              %one = stablehlo.constant dense<1> : !i
              %length = stablehlo.constant dense<{length}> : !i
              %first = stablehlo.constant dense<-120> : !i
              %last = stablehlo.constant dense<120> : !i
              %three = stablehlo.constant dense<3> : !sum
              %r:2 = stablehlo.while(%i = %first, %sum = %start) : !i, !sum cond {{
                %go = stablehlo.compare NE, %i, %last : (!i, !i) -> tensor<i1>
                stablehlo.return %go : tensor<i1>
              }} do {{
                %is_negative = stablehlo.compare LT, %i, %zero : (!i, !i) -> tensor<i1>
                %wrapped = stablehlo.add %i, %length : !i
                %at = stablehlo.select %is_negative, %wrapped, %i : tensor<i1>, !i
                %found = stablehlo.dynamic_slice %table, %at, sizes = [{window}] : (!table, !i) -> !sum
                %scaled = stablehlo.multiply %sum, %three : !sum
                %next = stablehlo.add %scaled, %found : !sum
                %j = stablehlo.add %i, %one : !i
                stablehlo.return %j, %next : !i, !sum
              }}
              return %r#1 : !sum
            }}"
        );
        let plan = assert_engines_agree("a position", &text).plan();
        assert!(!plan.contains("guarded") && (ty == "i8" || plan.contains("leu")), "{plan}");
    }
}

#[test]
fn an_inner_loop_is_unrolled_only_while_its_scalar_code_is_short() {
    for (op, loops) in [("stablehlo.sine %y : !x", 1), ("chlo.digamma %y : !x -> !x", 2)] {
        let repeat = |name: &str, from: &str, trips: usize, body: &str| {
            format!(
                "%{name}_end = stablehlo.constant dense<{trips}> : !i
                %{name}_last:2 = stablehlo.while(%{name}_i = %zero, %{name} = {from}) : !i, !x cond {{
                  %{name}_go = stablehlo.compare LT, %{name}_i, %{name}_end : (!i, !i) -> tensor<i1>
                  stablehlo.return %{name}_go : tensor<i1>
                }} do {{
                  %{name}_j = stablehlo.add %{name}_i, %one : !i
                  {body}
                  stablehlo.return %{name}_j, %{name}_next : !i, !x
                }}"
            )
        };
        let inner = repeat("y", "%x", 8, &format!("%y_next = {op}"));
        let outer =
            repeat("x", "%given", 100, &(inner + "\n%x_next = stablehlo.abs %y_last#1 : !x"));
        let mut module = parse(&format!(
            "!i = tensor<i32>
            !x = tensor<5xf64>
            func.func @main(%given: !x) -> !x {{
              %zero = stablehlo.constant dense<0> : !i
              %one = stablehlo.constant dense<1> : !i
              {outer}
              return %x_last#1 : !x
            }}"
        ));
        Stage::Simplify.run(&mut module).unwrap();
        assert_eq!(module.to_string().matches("stablehlo.while").count(), loops, "{op}");
    }
}

#[test]
fn a_tiny_tensor_that_each_trip_updates_stays_in_memory() {
    let body = "%row = stablehlo.dynamic_slice %x, %odd, %zero, sizes = [1, 2] : (!t, !i, !i) -> tensor<1x2xf32>
        %sum = stablehlo.add %row, %step : tensor<1x2xf32>
        %y = stablehlo.dynamic_update_slice %x, %sum, %i, %zero : (!t, tensor<1x2xf32>, !i, !i) -> !t";
    let text = looping("tensor<7x2xf32>", ", %step: tensor<1x2xf32>", body);
    let code = assert_engines_agree("a tiny update", &text).generated_code();
    let (_, trips) = code.split_once("for v").unwrap();
    assert!(trips.matches("store f32").count() <= 2, "{code}");
}

#[test]
fn a_tensor_that_a_loop_overwrites_whole_is_not_filled_first() {
    let cases = [
        ("i32", 20, 20, "i", false),
        ("i32", 20, 21, "i", true),
        ("i32", 20, 20, "back", false),
        ("i32", 20, 20, "left", true),
        ("i32", 20, 20, "one", true),
        ("i8", 127, 127, "back", false),
        ("ui8", 255, 255, "i", false),
        ("ui8", 255, 255, "back", false),
    ];
    for (counter, trips, rows, at, is_filled) in cases {
        let text = format!(
            "!t = tensor<{rows}x9xf32>
            !row = tensor<1x9xf32>
            !i = tensor<{counter}>
            func.func @main(%first: !row) -> !t {{
              %zero = stablehlo.constant dense<0> : !i
              %one = stablehlo.constant dense<1> : !i
              %n = stablehlo.constant dense<{trips}> : !i
              %blank = stablehlo.constant dense<77.0> : !t
              %r:3 = stablehlo.while(%i = %zero, %row = %first, %x = %blank) : !i, !row, !t cond {{
                %go = stablehlo.compare LT, %i, %n : (!i, !i) -> tensor<i1>
                stablehlo.return %go : tensor<i1>
              }} do {{
                %next = stablehlo.add %row, %first : !row
                %left = stablehlo.subtract %n, %i : !i
                %back = stablehlo.subtract %left, %one : !i
                %y = stablehlo.dynamic_update_slice %x, %next, %{at}, %zero : (!t, !row, !i, !i) -> !t
                %j = stablehlo.add %i, %one : !i
                stablehlo.return %j, %next, %y : !i, !row, !t
              }}
              return %r#2 : !t
            }}"
        );
        let code = assert_engines_agree("a scan", &text).generated_code();
        assert_eq!(code.contains("77.0"), is_filled, "{code}");
    }
}

#[test]
fn a_loop_does_not_gather_the_columns_of_an_unchanging_matrix() {
    let body = "%rows = stablehlo.transpose %m, dims = [1, 0] : (tensor<40x20xf32>) -> tensor<20x40xf32>
        %row = stablehlo.dynamic_slice %rows, %i, %zero, sizes = [1, 40] : (tensor<20x40xf32>, !i, !i) -> !t
        %y = stablehlo.subtract %row, %x : !t";
    let text = looping("tensor<1x40xf32>", ", %m: tensor<40x20xf32>", body);
    let code = assert_engines_agree("a batch of scans", &text).generated_code();
    let (_, trips) = code.split_once("poll").unwrap();
    assert!(!trips.contains("stride 20"), "{code}");
}

#[test]
fn carried_tensors_change_places_with_a_spare_copy_only_in_a_circle() {
    let orders =
        ["%b, %c, %new", "%new, %a, %b", "%b, %c, %a", "%b, %a, %new", "%b, %a, %a", "%c, %c, %b"];
    for yielded in orders {
        let text = format!(
            "!t = tensor<40xi32>
            !i = tensor<i32>
            func.func @main(%p: !t, %q: !t, %s: !t) -> (!t, !t, !t) {{
              %zero = stablehlo.constant dense<0> : !i
              %one = stablehlo.constant dense<1> : !i
              %n = stablehlo.constant dense<23> : !i
              %r:4 = stablehlo.while(%i = %zero, %a = %p, %b = %q, %c = %s) : !i, !t, !t, !t cond {{
                %go = stablehlo.compare LT, %i, %n : (!i, !i) -> tensor<i1>
                stablehlo.return %go : tensor<i1>
              }} do {{
                %new = stablehlo.add %a, %c : !t
                %j = stablehlo.add %i, %one : !i
                stablehlo.return %j, {yielded} : !i, !t, !t, !t
              }}
              return %r#1, %r#2, %r#3 : !t, !t, !t
            }}"
        );
        let code = assert_engines_agree(yielded, &text).generated_code();
        assert!(code.matches("  lanes 40").count() <= 4, "{code}");
    }
}

#[test]
fn a_view_is_not_copied_for_a_loop_that_reads_little_of_it() {
    for (columns, width) in [(4000, 40), (20, 1)] {
        let body = format!(
            "%rows = stablehlo.transpose %m, dims = [1, 0] : (tensor<40x{columns}xf32>) -> tensor<{columns}x40xf32>
            %row = stablehlo.dynamic_slice %rows, %i, %odd, sizes = [1, {width}] : (tensor<{columns}x40xf32>, !i, !i) -> !t
            %y = stablehlo.subtract %row, %x : !t"
        );
        let parameter = format!(", %m: tensor<40x{columns}xf32>");
        let text = looping(&format!("tensor<1x{width}xf32>"), &parameter, &body);
        assert!(assert_engines_agree("a few rows", &text).arena_bytes() < 2000);
    }
}

/// `%x` is in memory, and `%kept` in registers.
#[test]
fn a_loop_may_carry_what_a_tiny_tensor_was_before_its_update() {
    let update = |to: &str, of: &str, at: &str| {
        format!(
            "%{to} = stablehlo.dynamic_update_slice %{of}, %item, %{at} : (!t, tensor<1xi32>, !i) -> !t\n"
        )
    };
    let inner = format!(
        "%s:2 = stablehlo.while(%k = %zero, %z = %x) : !i, !t cond {{
          %more = stablehlo.compare LT, %k, %i : (!i, !i) -> tensor<i1>
          stablehlo.return %more : tensor<i1>
        }} do {{
          {}
          %l = stablehlo.add %k, %two : !i
          stablehlo.return %l, %w : !i, !t
        }}\n",
        update("w", "z", "k")
    );
    for (more, old) in [(String::new(), "%x"), (update("u", "x", "one"), "%u"), (inner, "%s#1")] {
        let text = format!(
            "!t = tensor<6xi32>
            !i = tensor<i32>
            func.func @main(%start: !t) -> (!t, !t) {{
              %zero = stablehlo.constant dense<0> : !i
              %one = stablehlo.constant dense<1> : !i
              %two = stablehlo.constant dense<2> : !i
              %n = stablehlo.constant dense<5> : !i
              %r:3 = stablehlo.while(%i = %zero, %x = %start, %kept = %start) : !i, !t, !t cond {{
                %go = stablehlo.compare LT, %i, %n : (!i, !i) -> tensor<i1>
                stablehlo.return %go : tensor<i1>
              }} do {{
                %count = stablehlo.add %i, %n : !i
                %item = stablehlo.reshape %count : (!i) -> tensor<1xi32>
                {}{more}
                %j = stablehlo.add %i, %one : !i
                stablehlo.return %j, %y, {old} : !i, !t, !t
              }}
              return %r#1, %r#2 : !t, !t
            }}",
            update("y", "x", "i")
        );
        assert_engines_agree(old, &text);
    }
}
