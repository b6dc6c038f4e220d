//! What programs cannot check by themselves: feeds, replicas, and the limits of the engines.

use hlo_backend::{
    Engine, Executable, Feeds, KernelContext, Options, Tensor, TensorView, TensorViewMut,
};

use crate::ENGINES;

fn compile(program: &str, options: &Options) -> Executable {
    Executable::compile(&hlo_ops::text::parse("test.mlir", program).unwrap(), options).unwrap()
}

fn vector(values: &[i32]) -> Tensor {
    Tensor::from_slice(&[values.len()], values).unwrap()
}

#[test]
fn feeds_and_host_channels_reach_the_caller() {
    let program = r#"
        !token = !stablehlo.token
        !pair = tensor<2xi32>
        func.func @main() {
          %t0 = stablehlo.after_all : !token
          %a, %t1 = "stablehlo.infeed"(%t0) : (!token) -> (!pair, !token)
          %b, %t2 = "stablehlo.recv"(%t1) {is_host_transfer = true,
            channel_handle = #stablehlo.channel_handle<handle = 7, type = 3>} : (!token) -> (!pair, !token)
          %sum = stablehlo.add %a, %b : !pair
          %t3 = "stablehlo.outfeed"(%sum, %t2) : (!pair, !token) -> !token
          %t4 = "stablehlo.send"(%a, %t3) {is_host_transfer = true,
            channel_handle = #stablehlo.channel_handle<handle = 8, type = 2>} : (!pair, !token) -> !token
          return
        }"#;
    for engine in ENGINES {
        let (executable, feeds) = (compile(program, &Options::new().engine(engine)), Feeds::new());
        feeds.push_infeed(0, vec![vector(&[1, 2])]);
        feeds.push_recv(0, 7, vec![vector(&[10, 20])]);
        executable.with_feeds(&feeds).call(&[]).unwrap();
        assert_eq!(feeds.pop_outfeed(0), Some(vec![vector(&[11, 22])]));
        assert_eq!(feeds.pop_send(0, 8), Some(vec![vector(&[1, 2])]));
        assert_eq!(feeds.pop_outfeed(0), None);

        feeds.push_infeed(0, vec![vector(&[1, 2, 3])]);
        let error = executable.with_feeds(&feeds).call(&[]).unwrap_err().to_string();
        assert!(
            error.contains("yields (tensor<3xi32>) where its type says (tensor<2xi32>)"),
            "{error}"
        );
    }
}

#[test]
fn replicas_that_take_different_collectives_fail() {
    let program = r#"
        func.func @main(%which: tensor<i32>) -> tensor<i32> {
          %y = "stablehlo.case"(%which) ({
            %sum = "stablehlo.cross-replica-sum"(%which) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}
              : (tensor<i32>) -> tensor<i32>
            stablehlo.return %sum : tensor<i32>
          }, {
            %first = "stablehlo.collective_broadcast"(%which) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}
              : (tensor<i32>) -> tensor<i32>
            stablehlo.return %first : tensor<i32>
          }) : (tensor<i32>) -> tensor<i32>
          return %y : tensor<i32>
        }"#;
    for engine in ENGINES {
        let executable = compile(program, &Options::new().engine(engine).replicas(2));
        assert_eq!(executable.call(&[vector(&[3, 4]).view()]).unwrap(), [vector(&[3, 3])]);
        let error = executable.call(&[vector(&[0, 1]).view()]).unwrap_err().to_string();
        assert!(error.contains("is mismatched"), "{error}");
    }
}

fn reference_error(program: &str, argument: i32) -> String {
    let executable = compile(program, &Options::new().engine(Engine::Reference));
    executable.call(&[TensorView::new(&[1], &[argument]).unwrap()]).unwrap_err().to_string()
}

#[test]
fn endless_recursion_is_an_error() {
    let program = "
        func.func @main(%x: tensor<1xi32>) {
          %y = stablehlo.composite \"test.again\" %x {decomposition = @again} : (tensor<1xi32>) -> tensor<1xi32>
          return
        }
        func.func @again(%x: tensor<1xi32>) -> tensor<1xi32> {
          call @main(%x) : (tensor<1xi32>) -> ()
          return %x : tensor<1xi32>
        }";
    assert!(reference_error(program, 0).contains("more than 1000 deep"));
}

#[test]
fn sizes_that_disagree_at_run_time_are_an_error() {
    let program = "
        func.func @main(%size: tensor<1xi32>) {
          %x = stablehlo.dynamic_iota %size, dim = 0 : (tensor<1xi32>) -> tensor<?xi32>
          %y = stablehlo.add %size, %x : (tensor<1xi32>, tensor<?xi32>) -> tensor<?xi32>
          return
        }";
    assert!(reference_error(program, 0).starts_with("test.mlir:4:"));
    assert!(reference_error(program, -1).contains("cannot use -1 as a size"));
}

#[test]
fn a_registered_custom_call_runs_and_its_error_is_located() {
    let program = "
        func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
          %y = stablehlo.custom_call @divide(%x) {dividend = 12} : (tensor<2xi32>) -> tensor<2xi32>
          return %y : tensor<2xi32>
        }";
    let options = Options::new().custom_call("divide", |op| {
        let dividend = op.attribute("dividend").unwrap().as_i64().unwrap() as i32;
        Ok(move |operands: &[TensorView<'_>], results: &mut [Tensor]| {
            let divisors = operands[0].as_slice::<i32>().unwrap();
            for (quotient, &divisor) in results[0].as_mut_slice().unwrap().iter_mut().zip(divisors)
            {
                *quotient = dividend.checked_div(divisor).ok_or("division by zero")?;
            }
            Ok(())
        })
    });
    for engine in ENGINES {
        let executable = compile(program, &options.clone().engine(engine));
        assert_eq!(executable.call(&[vector(&[3, -6]).view()]).unwrap(), [vector(&[4, -2])]);
        let error = executable.call(&[vector(&[3, 0]).view()]).unwrap_err().to_string();
        assert!(error.starts_with("test.mlir:3:") && error.contains("division by zero"), "{error}");
    }
}

#[test]
fn host_ops_overwrite_all_of_their_results() {
    let program = r#"
        !square = tensor<2x2xf32>
        func.func @main(%a: !square) -> (!square, !square, !square, !square) {
          %unsent = "stablehlo.collective_permute"(%a)
            {source_target_pairs = dense<> : tensor<0x2xi64>} : (!square) -> !square
          %root = stablehlo.cholesky %a, lower = true : !square
          %svd:5 = stablehlo.custom_call @lapack_sgesdd_ffi(%a) {mhlo.backend_config = {mode = 78 : ui8}}
            : (!square) -> (!square, tensor<2xf32>, !square, !square, tensor<i32>)
          return %unsent, %root, %svd#2, %svd#3 : !square, !square, !square, !square
        }"#;
    let square = |values: [f32; 4]| Tensor::from_slice(&[2, 2], &values).unwrap();
    let expected = [[0.0; 4], [2.0, 0.0, 1.0, 3.0], [0.0; 4], [0.0; 4]].map(square);
    for engine in ENGINES {
        let executable = compile(program, &Options::new().engine(engine));
        let mut results = [[7.0; 4]; 4].map(square);
        executable.call_into(&[square([4.0, 2.0, 2.0, 10.0]).view()], &mut results).unwrap();
        assert_eq!(results, expected);
    }
}

#[test]
fn collectives_keep_the_order_of_a_group_of_any_size() {
    for (n, engine) in (1..=4).flat_map(|n| ENGINES.map(|engine| (n, engine))) {
        let (wide, members) = (2 * n, Vec::from_iter(0..n));
        let groups = format!("replica_groups = dense<[{members:?}]> : tensor<1x{n}xi64>");
        let subtract = "({ ^bb0(%a: tensor<i32>, %b: tensor<i32>):
            %c = stablehlo.subtract %a, %b : tensor<i32>
            stablehlo.return %c : tensor<i32> })";
        let program = format!(
            r#"!own = tensor<{n}x{wide}xi32>
            !share = tensor<{n}x2xi32>
            !rows = tensor<{squared}x2xi32>
            !columns = tensor<1x{length}xi32>
            func.func @main(%x: !own) -> (!own, !share, !rows, !columns) {{
              %0 = "stablehlo.all_reduce"(%x) {subtract} {{{groups}}} : (!own) -> !own
              %1 = "stablehlo.reduce_scatter"(%x) {subtract} {{{groups}, scatter_dimension = 1}}
                : (!own) -> !share
              %2 = "stablehlo.all_to_all"(%x) {{{groups}, split_count = {n}, split_dimension = 1,
                concat_dimension = 0}} : (!own) -> !rows
              %3 = "stablehlo.all_to_all"(%x) {{{groups}, split_count = {n}, split_dimension = 0,
                concat_dimension = 1}} : (!own) -> !columns
              return %0, %1, %2, %3 : !own, !share, !rows, !columns
            }}"#,
            squared = n * n,
            length = n * wide,
        );
        // The first index of each is the replica.
        let tabulate = |shape: [usize; 3], at: &dyn Fn(usize, usize, usize) -> i32| {
            let [_, rows, columns] = shape;
            let values = (0..shape.iter().product())
                .map(|i: usize| at(i / (rows * columns), i / columns % rows, i % columns));
            Tensor::from_slice(&shape, &Vec::from_iter(values)).unwrap()
        };
        let x = |replica, row, column| (100 * replica + 10 * row + column) as i32;
        let total = |i, j| (1..n).fold(x(0, i, j), |total, member| total - x(member, i, j));
        let expected = [
            tabulate([n, n, wide], &|_, i, j| total(i, j)),
            tabulate([n, n, 2], &|own, i, j| total(i, 2 * own + j)),
            tabulate([n, n * n, 2], &|own, i, j| x(i / n, i % n, 2 * own + j)),
            tabulate([n, 1, n * wide], &|own, _, j| x(j / wide, own, j % wide)),
        ];
        let executable = compile(&program, &Options::new().engine(engine).replicas(n));
        assert_eq!(executable.call(&[tabulate([n, n, wide], &x).view()]).unwrap(), expected);
    }
}

#[test]
fn the_reference_engine_sizes_host_results_at_run_time() {
    let program = r#"
        func.func @main(%size: tensor<1xi32>) -> tensor<i32> {
          %x = stablehlo.dynamic_iota %size, dim = 0 : (tensor<1xi32>) -> tensor<?xi32>
          %all = "stablehlo.all_gather"(%x) {all_gather_dim = 0,
            replica_groups = dense<[[0]]> : tensor<1x1xi64>} : (tensor<?xi32>) -> tensor<?xi32>
          %0 = stablehlo.get_dimension_size %all, dim = 0 : (tensor<?xi32>) -> tensor<i32>
          return %0 : tensor<i32>
        }"#;
    let executable = compile(program, &Options::new().engine(Engine::Reference));
    let results = executable.call(&[vector(&[5]).view()]).unwrap();
    assert_eq!(results[0].as_slice::<i32>().unwrap(), [5]);
}

/// Serves every target but `unknown`. It gives the caller's number plus that of its replica.
fn with_fallback(options: Options) -> Options {
    let kernel =
        |context: KernelContext<'_>, _: &[TensorView<'_>], results: &mut [TensorViewMut<'_>]| {
            assert_ne!((std::hint::black_box(f32::MIN_POSITIVE) / 2.0).to_bits(), 0, "it flushes");
            let number = context.data::<i32>().ok_or(std::fmt::Error)? + context.replica().0 as i32;
            results[0].as_bytes_mut().copy_from_slice(&number.to_le_bytes());
            Ok(())
        };
    options
        .custom_call_fallback(move |op| Ok((op.call_target_name() != "unknown").then_some(kernel)))
}

fn calling(target: &str) -> String {
    format!(
        "func.func @main() -> tensor<i32> {{
          %n = stablehlo.custom_call @{target}() : () -> tensor<i32>
          stablehlo.custom_call @dce_sink(%n) {{has_side_effect = true}} : (tensor<i32>) -> ()
          return %n : tensor<i32>
        }}"
    )
}

#[test]
fn a_fallback_gets_the_callers_data_in_every_replica_and_returns_its_own_error() {
    for engine in ENGINES {
        let options =
            with_fallback(Options::new().engine(engine).replicas(3).flush_subnormals(true));
        // The second is built in, but not with these operands.
        for target in ["mine", "lapack_sgetrf_ffi"] {
            let executable = compile(&calling(target), &options);
            assert_eq!(
                executable.caller().with_data(&10).call(&[]).unwrap(),
                [vector(&[10, 11, 12])]
            );
            let error = executable.caller().with_data(&"no number").call(&[]).unwrap_err();
            assert!(error.kernel_error().unwrap().is::<std::fmt::Error>());
            assert!(error.to_string().starts_with("test.mlir:2:"), "{error}");
        }
        let module = hlo_ops::text::parse("test.mlir", &calling("unknown")).unwrap();
        let error = Executable::compile(&module, &options).and_then(|it| it.call(&[])).unwrap_err();
        assert!(error.to_string().contains("not a known target") && error.kernel_error().is_none());
    }
}

#[test]
fn a_call_that_gives_a_token_runs_without_declaring_an_effect() {
    let program = "func.func @main(%t: !stablehlo.token) -> !stablehlo.token {
          %u = stablehlo.custom_call @fail(%t) : (!stablehlo.token) -> !stablehlo.token
          return %u : !stablehlo.token
        }";
    for engine in ENGINES {
        let fail = |_: &[TensorView<'_>], _: &mut [Tensor]| Err("it ran".into());
        let options = Options::new().engine(engine).custom_call("fail", move |_| Ok(fail));
        let error = compile(program, &options).call(&[]).unwrap_err();
        assert_eq!(error.kernel_error().unwrap().to_string(), "it ran");
    }
}
