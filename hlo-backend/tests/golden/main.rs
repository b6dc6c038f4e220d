//! Each folder here has a `program.mlir`, and what every stage of the compiler makes of it.
//!
//! `BLESS=1 cargo test -p hlo-backend --test golden` rewrites the files, so that a change to the
//! compiler can be read as a diff.

use std::path::Path;
use std::{env, fs};

use hlo_backend::{Executable, Options, Stage};

fn check(name: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden").join(name);
    let text = fs::read_to_string(folder.join("program.mlir")).unwrap();
    let module = hlo_ops::text::parse("program.mlir", &text).unwrap();
    let stages = Stage::ALL.iter().map(|stage| {
        let mut module = module.clone();
        stage.run(&mut module).unwrap();
        (format!("{}.mlir", stage.name()), module.to_string())
    });
    let plan = Executable::compile(&module, &Options::new()).unwrap().plan();
    for (number, (file, actual)) in (1..).zip(stages.chain([("plan.txt".into(), plan)])) {
        let path = folder.join(format!("{number}-{file}"));
        if env::var_os("BLESS").is_some() {
            fs::write(&path, &actual).unwrap();
        }
        let expected = fs::read_to_string(&path).unwrap();
        assert!(
            actual.lines().eq(expected.lines()),
            "{path:?} differs; BLESS=1 rewrites it:\n{actual}"
        );
    }
}

#[test]
fn a_layer() {
    check("layer");
}

#[test]
fn a_loop() {
    check("loop");
}
