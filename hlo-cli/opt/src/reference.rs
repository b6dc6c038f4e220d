//! Listing ops, and showing and writing their reference pages.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use hlo_ops::dialect::{Dialect, OpDef, Registry};
use hlo_spec::{Spec, pages};

use crate::report::brief;
use crate::{Driver, files};

/// The dialect of an op that is named without one.
const USUAL_PREFIX: &str = "stablehlo.";

impl Driver {
    /// Lists every op or those of the dialect `name`, or shows the page of the op `name`.
    #[doc(hidden)]
    pub fn list_ops(&self, name: Option<&str>) -> Result<()> {
        let registry = &self.registry;
        let Some(name) = name else { return list(registry.dialects()) };
        if let Some(dialect) = registry.dialect(name) {
            return list(&[dialect]);
        }
        match registry.op(name).or_else(|| registry.op(&format!("{USUAL_PREFIX}{name}"))) {
            Some(op) => files::print(self.page(op)?),
            None => {
                let name = brief(name);
                let advice = advice(registry, &name.to_ascii_lowercase());
                bail!("no dialect or op is called `{name}`; {advice}")
            }
        }
    }

    /// Writes `NAME.md` for each spec into `folder`, and an index of them as `index.md`.
    #[doc(hidden)]
    pub fn write_reference(&self, folder: &Path) -> Result<()> {
        let specs = self.read_specs()?;
        ensure!(!specs.is_empty(), "there is no spec to describe; name one with `--load`");
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        for spec in &specs {
            let path = folder.join(format!("{}.md", spec.name()));
            files::write(&path, pages::reference(spec).as_bytes())?;
        }
        files::write(&folder.join("index.md"), pages::index(&specs).as_bytes())
    }

    fn page(&self, op: &OpDef) -> Result<String> {
        let dialect = op.dialect().name();
        let is_builtin = hlo_spec::builtin_names().any(|name| name == dialect)
            && !self.loaded_dialects.contains(&op.dialect());
        let specs =
            if is_builtin { vec![hlo_spec::load_builtin(dialect)?] } else { self.read_specs()? };
        let page = specs.iter().find_map(|spec| pages::op_reference(spec, op.name()));
        page.with_context(|| format!("the spec of `{dialect}` is not known; name it with `--load`"))
    }

    /// The specs, each after the dialects that it includes by a path. Of two with one name, the
    /// later is kept.
    fn read_specs(&self) -> Result<Vec<Spec>> {
        let mut specs: Vec<Spec> = Vec::new();
        for path in &self.specs {
            let file_of = |module: &str| -> Option<PathBuf> {
                let name = module.rsplit("::").next()?;
                specs.iter().find(|spec| spec.name() == name)?.files().first().cloned()
            };
            let spec = hlo_spec::load_with(path, &file_of)?;
            // A fragment is no spec of its own, and fails to load.
            let included = spec.files().iter().skip(1).rev();
            let mut found: Vec<_> =
                included.filter_map(|file| hlo_spec::load_with(file, &file_of).ok()).collect();
            found.push(spec);
            specs.retain(|old| found.iter().all(|new| new.name() != old.name()));
            specs.append(&mut found);
        }
        Ok(specs)
    }
}

fn list(dialects: &[&Dialect]) -> Result<()> {
    let ops = dialects.iter().flat_map(|dialect| dialect.ops());
    let width = ops.clone().map(|op| op.name().len()).max().unwrap_or(0);
    let lines = ops.map(|op| format!("{:width$}  {}\n", op.name(), op.summary()));
    files::print(lines.collect::<String>())
}

fn advice(registry: &Registry, name: &str) -> String {
    let dialects = registry.dialects().iter();
    let ops = dialects.clone().flat_map(|dialect| dialect.ops()).map(|op| op.name());
    let distance = |known: &str| {
        let short = known.split_once('.').filter(|_| !name.contains('.'));
        strsim::damerau_levenshtein(name, short.map_or(known, |(_, short)| short))
    };
    let names = dialects.map(|dialect| dialect.name()).chain(ops);
    match names.min_by_key(|known| (distance(known), !known.starts_with(USUAL_PREFIX))) {
        Some(close) if distance(close) <= name.len().div_ceil(3) => {
            format!("did you mean `{close}`?")
        }
        _ => "without a name, all are listed".into(),
    }
}
