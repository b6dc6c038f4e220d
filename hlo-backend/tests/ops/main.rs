//! Runs the self-checking programs in this folder on both engines.

mod buffers;
mod hosting;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use hlo_backend::{Engine, Error, Executable, Options, SimdLevel};
use hlo_cpu::Isa;
use hlo_ops::dialects::{
    affine, arith, check, chlo, interpreter, lmhlo, math, memref, mhlo, sdy, shape, stablehlo,
    tensor, xla_hlo,
};
use hlo_ops::support::passes::needs_legalizing;
use hlo_ops::text::{self, Chunk, ParseOptions};
use hlo_ops::{Diagnostics, Module, rewrite};

const ENGINES: [Engine; 2] = [Engine::Reference, Engine::Compiled];

/// Each program of each file.
fn programs() -> Vec<(Chunk, Module)> {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ops")).unwrap();
    let files = folder
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|it| it == "mlir"));
    let chunks = files.flat_map(|path| {
        Chunk::split(&text::decode(&path.display().to_string(), fs::read(&path).unwrap()).unwrap())
    });
    chunks.map(|chunk| (chunk.clone(), ParseOptions::new().parse_chunk(&chunk).unwrap())).collect()
}

fn run_all(engine: Engine) {
    let mut options = Options::new().engine(engine);
    // Where there is an emitter, this makes it an error for any loop to be interpreted.
    if Isa::detect() != Isa::Baseline {
        options = options.simd(SimdLevel::Native);
    }
    let run = |module: &Module| Executable::compile(module, &options)?.call(&[]);
    let failures = programs().into_iter().filter_map(|(chunk, module)| {
        let errors =
            run(&module).err().map(|error: Error| Diagnostics::from(error.diagnostic().clone()));
        chunk.verify_diagnostics(errors.as_ref()).err().map(|surprises| surprises.to_string())
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_reference_engine_gives_the_expected_values() {
    run_all(Engine::Reference);
}

#[test]
fn the_compiled_engine_gives_the_expected_values() {
    run_all(Engine::Compiled);
}

#[test]
fn every_op_is_in_a_program() {
    let dialects = [
        &stablehlo::DIALECT,
        &chlo::DIALECT,
        &check::DIALECT,
        &interpreter::DIALECT,
        &affine::DIALECT,
        &arith::DIALECT,
        &lmhlo::DIALECT,
        &math::DIALECT,
        &memref::DIALECT,
        &sdy::DIALECT,
        &shape::DIALECT,
        &tensor::DIALECT,
        &xla_hlo::DIALECT,
    ];
    let mut untested: BTreeSet<_> =
        dialects.iter().flat_map(|dialect| dialect.ops()).map(|op| op.name()).collect();
    for (_, module) in programs() {
        for op in module.walk() {
            untested.remove(op.name());
        }
    }
    assert!(untested.is_empty(), "no program in tests/ops runs {untested:?}");
}

#[test]
fn every_stablehlo_op_survives_the_way_through_mhlo() {
    let is_native = |(_, module): &(Chunk, Module)| !needs_legalizing(module);
    let mut unseen: BTreeSet<_> = mhlo::DIALECT.ops().iter().map(|op| op.name()).collect();
    for (_, original) in programs().into_iter().filter(is_native) {
        let mut module = original.clone();
        rewrite::convert_to(&mut module, &mhlo::DIALECT).unwrap();
        let mut module = text::parse("mhlo", &module.to_string()).unwrap();
        for op in module.walk() {
            unseen.remove(op.name());
        }
        rewrite::legalize_hlo(&mut module).unwrap();
        assert_eq!(module.to_string(), original.to_string());
    }
    let never_made = ["mhlo.async_done", "mhlo.async_start", "mhlo.copy", "mhlo.unary_einsum"];
    assert_eq!(Vec::from_iter(unseen), never_made);
}
