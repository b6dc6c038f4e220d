//! The table of what each engine runs, found by running programs on them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use hlo_spec::Spec;

use crate::workspace;

const ENGINES: [&str; 2] = ["compiled", "reference"];
/// Where the self-checking programs are.
const PROGRAMS: [&str; 2] = ["hlo-backend/tests/ops", "xtask/conformance/dialects"];

const INTRODUCTION: &str = "\
# What each engine runs

This table comes from running the self-checking programs in `hlo-backend/tests/ops` and
`xtask/conformance/dialects`. An engine has *yes* for an op if a program with that op passes on it,
*no* if all such programs fail, and *untested* if there is none. The ops that `mhlo` has from
`stablehlo` run as those.

| Op | `compiled` | `reference` |
|---|---|---|
";

/// For each op that some program holds, whether each engine has run it.
type Verdicts = BTreeMap<String, [bool; ENGINES.len()]>;

pub(super) fn page(specs: &[Spec]) -> Result<String> {
    let cli = workspace::build_cli("dev", "debug")?;
    let mut verdicts = Verdicts::new();
    for file in program_files()? {
        // The generic form spells out every op. A program that does not verify prints nothing.
        let flags = ["opt", "--split-input-file", "--mlir-print-op-generic"];
        let printed = Command::new(&cli).args(flags).arg(file).output()?.stdout;
        for program in String::from_utf8(printed)?.split("// -----") {
            record(&mut verdicts, program, |engine| passes(&cli, engine, program))?;
        }
    }
    let ops = specs.iter().map(Spec::model).flat_map(|dialect| {
        dialect.ops.iter().filter(|op| dialect.mirrors.is_none() || op.origin.is_none())
    });
    let rows = ops.map(|op| row(&verdicts, &op.path.to_string()));
    Ok([INTRODUCTION.to_owned()].into_iter().chain(rows).collect())
}

fn program_files() -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for folder in PROGRAMS {
        let entries = fs::read_dir(workspace::root().join(folder));
        for entry in entries.with_context(|| format!("cannot read {folder}"))? {
            files.push(entry?.path());
        }
    }
    files.retain(|path| path.extension().is_some_and(|extension| extension == "mlir"));
    Ok(files)
}

/// Tries a program, in the generic form, on each engine that has yet to run one of its ops.
fn record(
    verdicts: &mut Verdicts,
    program: &str,
    passes: impl Fn(&str) -> Result<bool>,
) -> Result<()> {
    let ops: BTreeSet<_> = program
        .match_indices("\"(")
        .filter_map(|(end, _)| Some(program[..end].rsplit_once('"')?.1))
        .collect();
    for (index, engine) in ENGINES.into_iter().enumerate() {
        let is_known = |op: &&str| verdicts.get(*op).is_some_and(|ran| ran[index]);
        if !ops.iter().all(is_known) {
            let passed = passes(engine)?;
            ops.iter().for_each(|&op| verdicts.entry(op.into()).or_default()[index] |= passed);
        }
    }
    Ok(())
}

fn passes(cli: &Path, engine: &str, program: &str) -> Result<bool> {
    let mut run = Command::new(cli);
    run.args(["run", "-", "--engine", engine]).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = run.stdin(Stdio::piped()).spawn()?;
    child.stdin.take().context("the pipe was asked for")?.write_all(program.as_bytes())?;
    Ok(child.wait()?.success())
}

fn row(verdicts: &Verdicts, op: &str) -> String {
    let cells = match verdicts.get(op) {
        Some(ran) => ran.map(|ran| if ran { "yes" } else { "no" }),
        None => ["untested"; ENGINES.len()],
    };
    format!("| `{op}` | {} |\n", cells.join(" | "))
}

#[test]
fn an_op_runs_where_some_program_with_it_passes() {
    let mut verdicts = Verdicts::new();
    let both = r#"%0 = "d.a"() {text = "d.c"} : () -> i1  "d.b"(%0) : (i1) -> ()"#;
    record(&mut verdicts, both, |engine| Ok(engine == "reference")).unwrap();
    record(&mut verdicts, r#""d.a"() : () -> ()"#, |_| Ok(true)).unwrap();
    assert_eq!(
        ["d.a", "d.b", "d.c"].map(|op| row(&verdicts, op)).concat(),
        "| `d.a` | yes | yes |\n| `d.b` | no | yes |\n| `d.c` | untested | untested |\n"
    );
}
