use crate::support::{hlo, in_package, succeeds};

/// What `examples/spirals.py` prints with XLA:CPU.
const XLA_LOSS: [f64; 8] =
    [1.2885903, 0.6709727, 0.3292589, 0.14000793, 0.06644516, 0.03849596, 0.02593254, 0.01918471];
const XLA_ACCURACY: f64 = 0.9947917;

/// What `examples/data_parallel.py` prints with XLA:CPU on two devices.
const XLA_PARALLEL_LOSS: [f64; 8] =
    [1.0540532, 0.7938467, 0.75383496, 0.70906085, 0.65696496, 0.5977428, 0.5339217, 0.4696562];

#[test]
fn spirals_trains_as_it_does_on_xla() {
    assert_prints("../examples/spirals.mlir", &[&XLA_LOSS[..], &[XLA_ACCURACY]].concat());
}

#[test]
fn two_partitions_train_as_they_do_on_xla() {
    assert_prints("../examples/data_parallel.mlir", &XLA_PARALLEL_LOSS);
}

fn assert_prints(program: &str, expected: &[f64]) {
    let printed = succeeds(hlo("run").arg(in_package(program)));
    let words = printed.split(['[', ']', ',', ' ', '\n']);
    let numbers: Vec<f64> = words.filter_map(|word| word.parse().ok()).collect();
    assert_eq!(numbers.len(), expected.len(), "{printed}");
    for (ours, xla) in numbers.into_iter().zip(expected) {
        assert!((ours - xla).abs() <= 1e-3 * xla, "XLA has {xla}:\n{printed}");
    }
}
