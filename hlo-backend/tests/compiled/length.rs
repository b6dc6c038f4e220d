//! Nothing recurses on the length of a program.

use std::fmt::Write;

use hlo_backend::{Engine, TensorView};
use hlo_ops::rewrite;

use super::support::{compile, parse};

const PAIRS: usize = 5000;
/// Less than the smallest stack frame for each op.
const STACK: usize = 512 << 10;

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let mut text = String::from("func.func @main(%v0: tensor<2xi32>) -> tensor<2xi32> {\n");
    for n in 0..PAIRS {
        writeln!(text, "%r{n} = stablehlo.reverse %v{n}, dims = [0] : tensor<2xi32>").unwrap();
        writeln!(text, "%v{} = stablehlo.add %r{n}, %v0 : tensor<2xi32>", n + 1).unwrap();
    }
    writeln!(text, "return %v{PAIRS} : tensor<2xi32>\n}}").unwrap();
    let run = move || {
        let mut module = parse(&parse(&text).to_string());
        rewrite::canonicalize(&mut module).unwrap();
        rewrite::cse(&mut module).unwrap();
        [Engine::Compiled, Engine::Reference].map(|engine| {
            let results = compile(&module, engine).call(&[TensorView::new(&[2], &[1, 2]).unwrap()]);
            results.unwrap()[0].as_slice::<i32>().unwrap().to_vec()
        })
    };
    let results = std::thread::Builder::new().stack_size(STACK).spawn(run).unwrap().join().unwrap();
    assert_eq!(results, [[7501, 7502]; 2]);
}
