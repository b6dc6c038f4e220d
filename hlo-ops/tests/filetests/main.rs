//! Runs the `.mlir` files of this folder, each cut at `// -----` into cases.
//!
//! A case must give exactly the errors that its `expected-error` comments name. The valid cases of
//! `NAME.mlir` must print as `NAME.out` has them, and read back the same from every form.
//! `BLESS=1 cargo test -p hlo-ops --test filetests` rewrites the `.out` files.
//!
//! A file's first line may be `// options:` with `allow-unregistered`, `generic` or `debug-info`,
//! and the passes `legalize-chlo` or `canonicalize`.

mod expectations;
mod floats;
mod limits;
mod sources;

use std::fs;
use std::path::Path;

use hlo_ops::text::{self, Chunk, ParseOptions, PrintOptions, SPLIT_MARKER};
use hlo_ops::{Diagnostic, Module, rewrite};

type Pass = fn(&mut Module) -> Result<(), Diagnostic>;
const PASSES: [(&str, Pass); 2] =
    [("legalize-chlo", rewrite::legalize_chlo), ("canonicalize", rewrite::canonicalize)];

fn check_round_trips(module: &Module, options: &ParseOptions) -> Result<(), String> {
    let generic = PrintOptions::new().generic(true);
    for form in [PrintOptions::new(), generic, PrintOptions::new().debug_info(true)] {
        let printed = form.print(module);
        let again = options.parse("printed", &printed).map_err(|errors| errors.to_string())?;
        if form.print(&again) != printed || generic.print(&again) != generic.print(module) {
            return Err(format!("this does not read back the same:\n{printed}"));
        }
    }
    Ok(())
}

fn run_file(path: &Path) -> Result<(), String> {
    let name = path.file_name().unwrap().to_string_lossy();
    let source = text::decode(&name, fs::read(path).unwrap()).unwrap();
    let flags = source.text().lines().next().and_then(|line| line.strip_prefix("// options:"));
    let has = |flag| flags.is_some_and(|flags| flags.contains(flag));
    let options = ParseOptions::new().allow_unregistered(has("allow-unregistered"));
    let form = PrintOptions::new().generic(has("generic")).debug_info(has("debug-info"));
    let (mut printed, mut failures) = (Vec::new(), Vec::new());
    for chunk in Chunk::split(&source) {
        let parsed = options.parse_chunk(&chunk).and_then(|mut module| {
            let mut passes = PASSES.iter().filter(|(flag, _)| has(flag));
            passes.try_for_each(|(_, pass)| pass(&mut module))?;
            Ok(module)
        });
        failures
            .extend(chunk.verify_diagnostics(parsed.as_ref().err()).err().map(|e| e.to_string()));
        if let Ok(module) = parsed {
            failures.extend(check_round_trips(&module, &options).err());
            printed.push(form.print(&module));
        }
    }
    let (printed, expected) =
        (printed.join(&format!("\n{SPLIT_MARKER}\n\n")), path.with_extension("out"));
    if printed != fs::read_to_string(&expected).unwrap_or_default().replace('\r', "") {
        match std::env::var_os("BLESS") {
            Some(_) => fs::write(expected, printed).unwrap(),
            None => failures
                .push(format!("{name} prints differently; rerun with BLESS=1 and see the diff")),
        }
    }
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n")) }
}

#[test]
fn files() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/filetests")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    let paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|e| e == "mlir")).collect();
    assert!(!paths.is_empty());
    let failures: Vec<_> = paths.iter().filter_map(|path| run_file(path).err()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
