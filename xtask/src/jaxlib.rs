//! Hands the specs to the script that compares them with an installed jaxlib.

use std::fs;
use std::process::{Command, ExitCode};

use anyhow::{Result, anyhow};
use hlo_spec::model::{Arity, Attribute, Dialect, Enum, Kind, Op, Presence};
use serde_json::{Value, json};

use crate::{python, workspace};

pub(crate) fn compare(dialects: &[String]) -> Result<ExitCode> {
    let describe = |name: &String| {
        let spec = hlo_spec::load_builtin(name).map_err(|errors| anyhow!("{errors}"))?;
        Ok(dialect(spec.model()))
    };
    let specs = dialects.iter().map(describe).collect::<Result<Value>>()?;
    let file = workspace::target()?.join("specs.json");
    fs::write(&file, specs.to_string())?;
    let mut script = Command::new(python::system()?);
    script.arg(workspace::root().join("xtask/compare_jaxlib.py")).arg(file);
    workspace::run(script.arg(workspace::build_cli("dev", "debug")?))?;
    Ok(ExitCode::SUCCESS)
}

fn dialect(dialect: &Dialect) -> Value {
    json!({
        "name": dialect.name,
        "ops": Value::from_iter(dialect.ops.iter().map(|it| op(it))),
        "enums": Value::from_iter(dialect.enums.iter().map(|it| enumeration(it))),
        "structs": Value::from_iter(dialect.structs.iter().map(|it| it.path.name.as_str())),
    })
}

fn op(op: &Op) -> Value {
    let group = |name: &str, arity| (name.to_owned(), arity == Arity::Variadic);
    let is_required = |it: &Attribute| {
        matches!(it.presence, Presence::Required) && !matches!(it.kind, Kind::Unit)
    };
    let attributes = op.attributes.iter().map(|it| (it.name.clone(), is_required(it)));
    json!({
        "name": op.path.to_string(),
        "operands": Vec::from_iter(op.operands.iter().map(|it| group(&it.name, it.arity))),
        "results": Vec::from_iter(op.results.iter().map(|it| group(&it.name, it.arity))),
        "regions": Vec::from_iter(op.regions.iter().map(|it| group(&it.name, it.arity))),
        "attributes": Value::from_iter(attributes),
        "is_elementwise": op.has_trait("elementwise"),
    })
}

fn enumeration(it: &Enum) -> Value {
    json!({ "name": it.path.name, "mnemonic": it.mnemonic, "cases": it.cases })
}

#[test]
fn an_op_is_described_as_its_spec_has_it() {
    let described = dialect(hlo_spec::load_builtin("chlo").unwrap().model());
    let ops = described["ops"].as_array().unwrap();
    let top_k = ops.iter().find(|op| op["name"] == "chlo.top_k").unwrap();
    assert_eq!(top_k["operands"], json!([["operand", false]]));
    assert_eq!(top_k["attributes"], json!({ "k": true, "is_stable": false }));
}
