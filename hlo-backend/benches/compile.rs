//! How long programs of one op take to compile, as JAX's eager mode makes them.
//!
//! Run with `cargo bench -p hlo-backend --bench compile`.

use std::time::{Duration, Instant};

use hlo_backend::{Executable, Options};

/// Each `T` is a matrix.
const OPS: [(&str, &str); 4] = [
    ("add", "stablehlo.add %x, %y : T"),
    ("exponential", "stablehlo.exponential %x : T"),
    ("transpose", "stablehlo.transpose %x, dims = [1, 0] : (T) -> T"),
    ("dot_general", "stablehlo.dot_general %x, %y, contracting_dims = [1] x [0] : (T, T) -> T"),
];
const ROUNDS: usize = 101;

/// The time to compile the parsed program and to drop it.
fn compile(op: &str, size: usize) -> Duration {
    let text = format!("func.func @main(%x: T, %y: T) -> T {{\n%r = {op}\nreturn %r : T\n}}");
    let text = text.replace('T', &format!("tensor<{size}x{size}xf32>"));
    let module = hlo_ops::text::parse("op.mlir", &text).expect("the program is valid");
    let start = Instant::now();
    Executable::compile(&module, &Options::new()).expect("the program compiles");
    start.elapsed()
}

fn median(times: impl Iterator<Item = Duration>) -> Duration {
    let mut times: Vec<_> = times.collect();
    times.sort_unstable();
    times[times.len() / 2]
}

fn main() {
    println!("{:12} {:>9} {:>9} {:>9} {:>9}", "op", "first", "second", "repeated", "new size");
    for (name, op) in OPS {
        let [first, second] = [(); 2].map(|()| compile(op, 64));
        let repeated = median((0..ROUNDS).map(|_| compile(op, 64)));
        let resized = median((1..=ROUNDS).map(|more| compile(op, 64 + more)));
        println!("{name:12} {first:9.0?} {second:9.0?} {repeated:9.0?} {resized:9.0?}");
    }
}
