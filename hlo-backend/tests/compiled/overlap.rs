//! Small independent kernels, which run side by side once the runtime has timed them.

use hlo_backend::Engine;

use super::support::{arguments, assert_close, compile, parse, views};

#[test]
fn overlapped_launches_give_the_same_bits_in_every_call() {
    const CHAINS: usize = 20;
    let ty = "tensor<24x40xf32>";
    let chain = |it: usize| {
        format!(
            "%a{it} = stablehlo.sine %x{it} : {ty}
             %b{it} = \"stablehlo.sort\"(%a{it}) ({{
               ^bb0(%l: tensor<f32>, %r: tensor<f32>):
                 %less = stablehlo.compare LT, %l, %r : (tensor<f32>, tensor<f32>) -> tensor<i1>
                 stablehlo.return %less : tensor<i1>
             }}) {{dimension = 1 : i64}} : ({ty}) -> {ty}
             %y{it} = stablehlo.add %b{it}, %x{} : {ty}\n",
            (it + 1) % CHAINS
        )
    };
    let list = |item: &dyn Fn(usize) -> String| Vec::from_iter((0..CHAINS).map(item)).join(", ");
    let types = list(&|_| ty.to_owned());
    let module = parse(&format!(
        "func.func @main({}) -> ({types}) {{\n{}return {} : {types}\n}}",
        list(&|it| format!("%x{it}: {ty}")),
        String::from_iter((0..CHAINS).map(chain)),
        list(&|it| format!("%y{it}")),
    ));
    let (compiled, reference) =
        (compile(&module, Engine::Compiled), compile(&module, Engine::Reference));
    assert!(compiled.plan().contains(" 0.2: launch"), "{}", compiled.plan());
    let given = [0, 1].map(|seed| arguments(&compiled, seed));
    let first = given.each_ref().map(|given| compiled.call(&views(given)).unwrap());
    assert_close(&first[0], &reference.call(&views(&given[0])).unwrap(), "overlap");
    for call in 0..40 {
        let results = compiled.call(&views(&given[call % 2])).unwrap();
        assert!(results.iter().zip(&first[call % 2]).all(|(a, b)| a.as_bytes() == b.as_bytes()));
    }
}
