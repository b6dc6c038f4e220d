use anyhow::{Context, Result, bail};
use hlo_ops::dialect::{Dialect, OpDef, Registry};

use crate::files;
use crate::report::brief;

/// The dialect of an op that is named without one.
const USUAL_PREFIX: &str = "stablehlo.";

/// List ops, or show an op's reference page
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Ops {
    /// A dialect to list or an op to show [default: list every op]
    #[arg(value_name = "DIALECT | OP")]
    name: Option<String>,
}

const EXAMPLES: &str = "\
Examples:
  hlo ops chlo
  hlo ops stablehlo.dot_general
  hlo ops gather                    a name without a dialect is StableHLO's";

impl Ops {
    pub(crate) fn execute(self) -> Result<()> {
        let registry = Registry::standard();
        let Some(name) = self.name else { return list(registry.dialects()) };
        if let Some(dialect) = registry.dialect(&name) {
            return list(&[dialect]);
        }
        match registry.op(&name).or_else(|| registry.op(&format!("{USUAL_PREFIX}{name}"))) {
            Some(op) => show(op),
            None => {
                let name = brief(&name);
                let advice = advice(&registry, &name.to_ascii_lowercase());
                bail!("no dialect or op is called `{name}`; {advice}")
            }
        }
    }
}

fn list(dialects: &[&Dialect]) -> Result<()> {
    let ops = dialects.iter().flat_map(|dialect| dialect.ops());
    let width = ops.clone().map(|op| op.name().len()).max().unwrap_or(0);
    let lines = ops.map(|op| format!("{:width$}  {}\n", op.name(), op.summary()));
    files::print(lines.collect::<String>())
}

fn show(op: &OpDef) -> Result<()> {
    let spec = hlo_spec::load_builtin(op.dialect().name())?;
    files::print(hlo_spec::pages::op_reference(&spec, op.name()).context("the op has no spec")?)
}

fn advice(registry: &Registry, name: &str) -> String {
    let dialects = registry.dialects().iter();
    let ops = dialects.clone().flat_map(|dialect| dialect.ops()).map(|op| op.name());
    let distance = |known: &str| {
        let short = known.strip_prefix(USUAL_PREFIX).filter(|_| !name.contains('.'));
        strsim::damerau_levenshtein(name, short.unwrap_or(known))
    };
    match dialects.map(|dialect| dialect.name()).chain(ops).min_by_key(|known| distance(known)) {
        Some(close) if distance(close) <= name.len().div_ceil(3) => {
            format!("did you mean `{close}`?")
        }
        _ => "`hlo ops` lists them all".into(),
    }
}
