//! On a target with tiny caches, small programs are blocked, prefetched and shared as large ones are.
//! The results must have the bits that they have on the real one.

use hlo_cpu::{Cpu, SimdLevel, Target};
use hlo_ops::ir::ElementType;

use crate::api::Compiler;
use crate::host::{Feeds, Process};
use crate::lower::Parameter;
use crate::runtime::{Device, Interpreting};
use crate::tensor::Tensor;

/// Runs `main` on two matrices, of which the second may be a weight.
fn run(text: &str, [x, y]: &[Tensor; 2], is_bound: bool, target: Target) -> Vec<u8> {
    let (module, extensions) =
        (hlo_ops::text::parse("test.mlir", text).unwrap(), Default::default());
    let device = Device::new(Cpu::for_target(SimdLevel::Native, target).unwrap()).into();
    let mut parameters = vec![Parameter::Given { donated_to: None }];
    parameters.extend(is_bound.then(|| Parameter::Bound(y.clone().into())));
    let compiler = Compiler::new(&module, &extensions, device, Interpreting::Allowed);
    let callable = compiler.compile(module.clone(), "main", parameters).unwrap();
    let arguments = [x.view(), y.view()];
    let given = &arguments[..if is_bound { 1 } else { 2 }];
    callable.call(Process::alone(&Feeds::new()), given).unwrap()[0].as_bytes().to_vec()
}

#[test]
fn products_with_epilogues_have_the_same_bits_on_any_caches_and_threads() {
    let mut seed = 1u32;
    let mut below = |limit: usize| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) as usize % limit
    };
    for round in 0..12 {
        let [m, k, n] = [(); 3].map(|()| 24 + below(110));
        let is_transposed = round % 3 == 0;
        let right = if is_transposed { [n, k] } else { [k, n] };
        let [a, b, c] = [[m, k], right, [m, n]].map(|[p, q]| format!("tensor<{p}x{q}xf32>"));
        let text = format!(
            "func.func @main(%x: {a}, %y: {b}) -> {c} {{
               %p = stablehlo.dot_general %x, %y, contracting_dims = [1] x [{}] : ({a}, {b}) -> {c}
               %i = stablehlo.iota dim = {} : {c}
               %r = stablehlo.subtract %p, %i : {c}
               return %r : {c}
             }}",
            usize::from(is_transposed),
            round % 2,
        );
        let operands = [[m, k], right].map(|shape| {
            let numbers = Vec::from_iter((0..shape[0] * shape[1]).map(|_| below(999) as f32 / 7.0));
            Tensor::from_bytes(ElementType::F32, &shape, bytemuck::cast_slice(&numbers)).unwrap()
        });
        let real = Target::new(SimdLevel::Native.isa(), 1);
        let shrunk = Target { threads: 3, ..real }.shrunk();
        for is_bound in [false, true] {
            let [expected, actual] = [real, shrunk].map(|it| run(&text, &operands, is_bound, it));
            assert!(actual == expected, "{text}");
        }
    }
}
