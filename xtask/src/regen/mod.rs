//! Checks the built-in specs and writes the files that follow from them.

mod buffer_ops;
mod bytecode;
mod outputs;

use std::collections::BTreeSet;
use std::process::ExitCode;

use anyhow::{Result, bail};
use hlo_spec::{Spec, pages};

use crate::workspace;
use outputs::Outputs;

const PAGES: &str = "docs/reference/ops";
const SIGNATURES: &str = "spec/signatures";

pub(crate) fn regen(check: bool) -> Result<ExitCode> {
    let specs = load_specs()?;
    let mut outputs = Outputs::new(workspace::root(), &[PAGES, SIGNATURES]);
    let index = pages::index(&specs);
    outputs.add(
        &format!("{PAGES}/README.md"),
        &format!("# Op reference\n\n{INTRODUCTION}\n\n{index}"),
    );
    for spec in &specs {
        outputs.add(&format!("{PAGES}/{}.md", spec.name()), &pages::reference(spec));
        let signatures = pages::signatures(spec);
        if !signatures.is_empty() {
            outputs.add(&format!("{SIGNATURES}/{}.txt", spec.name()), &signatures);
        }
    }
    outputs.add("spec/schema.json", &pages::json_schema());
    outputs.add(buffer_ops::FILE, &buffer_ops::programs()?);
    let (tables, versions) = bytecode::generate(&specs)?;
    outputs.add(bytecode::TABLES, &tables);
    outputs.add(bytecode::PAGE, &versions);
    if update(outputs, check)? && check {
        bail!("generated files are stale; run `cargo xtask regen`");
    }
    Ok(ExitCode::SUCCESS)
}

/// Names the files that differ, writes them unless `check` is set, and tells whether there were any.
fn update(outputs: Outputs, check: bool) -> Result<bool> {
    let changes = outputs.changes()?;
    for change in &changes {
        println!("{} {}", if check { "stale:" } else { change.verb() }, change.path);
        if change.path.starts_with(SIGNATURES) {
            let new = change.new.as_deref().unwrap_or_default();
            for breakage in pages::breaking_changes(&change.old, new) {
                println!("  breaking change: {breakage}");
            }
        }
        if !check {
            change.apply(workspace::root())?;
        }
    }
    Ok(!changes.is_empty())
}

const INTRODUCTION: &str = "\
Signatures and rules are in the notation of [the spec language](../spec-language.md), and the common
type constraints and traits are in [`base`](base.md). `hlo ops OP` prints one op's section, and
[another page](../engines.md) says what each engine runs.";

/// Every built-in spec, or all their mistakes.
pub(crate) fn load_specs() -> Result<Vec<Spec>> {
    let mut specs = Vec::new();
    // A mistake is found again by each spec that includes its file.
    let mut mistakes = BTreeSet::new();
    for name in hlo_spec::builtin_names() {
        match hlo_spec::load_builtin(name) {
            Ok(spec) => specs.push(spec),
            Err(errors) => mistakes.extend(errors.iter().map(str::to_owned)),
        }
    }
    if mistakes.is_empty() {
        return Ok(specs);
    }
    mistakes.iter().for_each(|mistake| eprintln!("{mistake}\n"));
    bail!("mistakes in the specs: {}", mistakes.len())
}
