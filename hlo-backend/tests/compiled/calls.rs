//! The caller's own result buffers, donated arguments, symbolic shapes and cancellation.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use hlo_backend::{
    Cancellation, Engine, Executable, Options, Port, SimdLevel, Tensor, TensorView, TensorViewMut,
    Weights,
};

use super::support::{arguments, assert_close, compile, parse, views};

const ENGINES: [Engine; 2] = [Engine::Compiled, Engine::Reference];

/// Appends a row to a cache, and sums the columns.
const APPEND: &str = r#"
func.func @main(%row: tensor<1x64xf32>, %cache: tensor<512x64xf32> {tf.aliasing_output = 1 : i32},
    %at: tensor<i32>) -> (tensor<64xf32>, tensor<512x64xf32>) {
  %first = stablehlo.constant dense<0> : tensor<i32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %new = stablehlo.dynamic_update_slice %cache, %row, %at, %first
    : (tensor<512x64xf32>, tensor<1x64xf32>, tensor<i32>, tensor<i32>) -> tensor<512x64xf32>
  %sums = stablehlo.reduce(%new init: %zero) applies stablehlo.add across dimensions = [0]
    : (tensor<512x64xf32>, tensor<f32>) -> tensor<64xf32>
  return %sums, %new : tensor<64xf32>, tensor<512x64xf32>
}"#;

#[test]
fn a_donated_cache_is_updated_in_the_callers_slices() {
    for engine in ENGINES {
        let append = compile(&parse(APPEND), engine);
        assert!(append.arena_bytes() < 512 * 64, "there is no room for a copy of the cache");
        // Off by one element, these are not aligned for vectors.
        let (mut sums, mut cache) = (vec![0f32; 1 + 64], vec![0f32; 1 + 512 * 64]);
        for at in [3, 500] {
            let (row, at) = ([at as f32; 64], [at]);
            let given = [TensorView::new(&[1, 64], &row), TensorView::new(&[], &at)];
            let mut results = [
                TensorViewMut::new(&[64], &mut sums[1..]).unwrap(),
                TensorViewMut::new(&[512, 64], &mut cache[1..]).unwrap(),
            ];
            append.call_in_place(&given.map(Result::unwrap), &mut results).unwrap();
        }
        assert_eq!(sums[1..], [503.0; 64]);
        assert_eq!([cache[0], cache[1 + 3 * 64], cache[1 + 4 * 64]], [0.0, 3.0, 0.0]);
    }
}

#[test]
fn donors_take_the_results_that_are_left() {
    let module = parse(
        "!t = tensor<2xi32>
        func.func @main(%a: !t {jax.buffer_donor = true}, %token: !stablehlo.token,
            %b: !t {tf.aliasing_output = 1 : i32}, %c: !t {jax.buffer_donor = true},
            %d: tensor<i32> {tf.aliasing_output = 2 : i32}) -> (!stablehlo.token, !t, !t) {
          return %token, %a, %b : !stablehlo.token, !t, !t
        }",
    );
    let swap = compile(&module, Engine::Compiled);
    let donations: Vec<_> = swap.parameters().iter().map(Port::donated_to).collect();
    assert_eq!(donations, [Some(1), Some(0), None, None]);
    let given = arguments(&swap, 1);
    let mut results = [given[1].clone(), given[0].clone()];
    swap.call_in_place(&views(&given[2..]), &mut results).unwrap();
    assert_close(&results, &given[..2], "a swap in place");

    let error = swap.call_in_place(&views(&given), &mut results).unwrap_err();
    assert_eq!(error.diagnostic().message(), "@main has 2 undonated arguments, but is given 4");
    for (key, result, fault) in [
        ("cache", 0, "it names no parameter"),
        ("arg0", 2, "there is no result 2"),
        ("arg3", 0, "it is tensor<i32>, but result 0 is tensor<2xi32>"),
    ] {
        let error = Executable::compile(&module, &Options::new().donate(key, result)).unwrap_err();
        assert_eq!(error.diagnostic().message(), format!("cannot donate `{key}`: {fault}"));
    }
}

#[test]
fn symbolic_shapes_are_compiled_once_while_they_stay_in_the_cache() {
    let module = parse(
        r#"!t = tensor<?xi32>
        func.func @main(%w: !t loc("w"), %sum: !t {tf.aliasing_output = 0 : i32}, %x: !t) -> !t {
          stablehlo.custom_call @count(%w) {has_side_effect = true} : (!t) -> ()
          %0 = stablehlo.add %sum, %x : !t
          return %0 : !t
        }"#,
    );
    let compilations = Arc::new(AtomicUsize::new(0));
    let counter = compilations.clone();
    let weights = Weights::from_iter([("w", Tensor::from_slice(&[7], &[0; 7]).unwrap())]);
    let options = Options::new().bind(&weights).cached_shapes(2).custom_call("count", move |_| {
        counter.fetch_add(1, Ordering::Relaxed);
        Ok(|_: &[TensorView<'_>], _: &mut [Tensor]| Ok(()))
    });
    let add = Executable::compile(&module, &options).unwrap();
    let filled = |length, value| Tensor::from_slice(&[length], &vec![value; length]).unwrap();
    for (length, total) in [(1, 1), (2, 2), (1, 2), (3, 3), (1, 3), (2, 4)] {
        let mut sum = [filled(length, 10)];
        add.call_in_place(&[filled(length, 5).view()], &mut sum).unwrap();
        assert_eq!((&sum[0], compilations.load(Ordering::Relaxed)), (&filled(length, 15), total));
    }
    assert_eq!(add.specialize(&[&[4], &[4]]).unwrap().results()[0].shape(), Some(&[4][..]));
    assert!(add.specialize(&[&[4]]).is_err());
    let given = [filled(2, 1), filled(2, 1)];
    let error = add.call_into(&views(&given), &mut [filled(3, 0)]).unwrap_err();
    assert!(error.to_string().contains("must be tensor<2xi32>, but is tensor<3xi32>"), "{error}");
    assert!(add.call(&views(&[filled(2, 1), filled(3, 1)])).is_err());
}

/// Negates a tensor for as long as `%again` is true.
fn endless(size: usize) -> String {
    format!(
        "!t = tensor<{size}xf32>
        func.func @main(%x: !t, %again: tensor<i1>) -> !t {{
          %last = stablehlo.while(%y = %x) : !t cond {{
            stablehlo.return %again : tensor<i1>
          }} do {{
            %z = stablehlo.negate %y : !t
            stablehlo.return %z : !t
          }}
          return %last : !t
        }}"
    )
}

#[test]
fn an_endless_loop_stops_on_every_engine() {
    let all = Options::new();
    for (size, options) in [
        (1, all.clone()),
        (64, all.clone()),
        (64, all.clone().simd(SimdLevel::Portable)),
        (1 << 18, all.clone()),
        (1, all.clone().replicas(2)),
        (1, all.engine(Engine::Reference)),
    ] {
        let executable = Executable::compile(&parse(&endless(size)), &options).unwrap();
        let mut given = arguments(&executable, 0);
        given[1].as_bytes_mut().fill(1);
        let stop = Cancellation::new();
        let error = std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(Duration::from_millis(20));
                stop.cancel();
            });
            executable.with_cancellation(&stop).call(&views(&given)).unwrap_err()
        });
        assert!(error.is_cancelled() && error.diagnostic().location().position().is_some());
        assert_eq!(error.diagnostic().message(), "the call was cancelled");

        let soon = Cancellation::with_timeout(Duration::from_millis(5)).unwrap();
        let error = executable.with_cancellation(&soon).call(&views(&given)).unwrap_err();
        assert_eq!(error.diagnostic().message(), "the call ran out of time");

        given[1].as_bytes_mut().fill(0);
        let never = Cancellation::with_timeout(Duration::MAX).unwrap();
        let results: Vec<Tensor> =
            executable.with_cancellation(&never).call(&views(&given)).unwrap();
        assert_close(&results, &given[..1], "a call after a cancelled one");
    }
}

#[test]
fn a_module_that_changes_is_verified_again() {
    let mut module = parse(APPEND);
    let argument =
        module.body().ops().flat_map(|f| f.regions()).next().unwrap().arguments().ids()[0];
    module.set_type(argument, "tensor<1x64xi32>".parse().unwrap());
    assert!(module.verify().is_err());
}
