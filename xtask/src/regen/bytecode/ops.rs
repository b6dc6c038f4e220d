//! `ops.toml`: the VHLO forms of each op, and the attribute that each of their properties holds.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};
use hlo_spec::Spec;
use hlo_spec::model::{Attribute, Kind, Op, Presence};
use serde::Deserialize;

use super::{Output, Version, dialect, variant};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Ops {
    renamed: BTreeMap<String, String>,
    absent: BTreeMap<String, Vec<String>>,
    op: BTreeMap<String, Mapping>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Mapping {
    op: Option<String>,
    forms: Vec<Form>,
    allows: BTreeMap<String, Version>,
    window: Option<String>,
    discardable: Vec<String>,
    ignored: Vec<String>,
    unsupported: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Form {
    since: Version,
    #[serde(default)]
    adds: Vec<String>,
    #[serde(default)]
    drops: Vec<String>,
}

/// An attribute of an op, or a field of one.
type Place<'a> = (&'a Attribute, Option<&'a Attribute>);

pub(super) fn find_op<'a>(specs: &'a [Spec], name: &str) -> Result<&'a Op> {
    let (prefix, short) = name.split_once('.').unwrap_or_default();
    let op = dialect(specs, prefix)?.ops.iter().find(|op| op.path.name == short);
    Ok(op.with_context(|| format!("there is no op `{name}`"))?)
}

/// All that needs a property: the fields of each struct that VHLO has no code for, and the rest.
fn places<'a>(op: &'a Op, coded: &BTreeSet<&str>) -> Vec<Place<'a>> {
    let of = |attribute: &'a Attribute| match &attribute.kind {
        Kind::Struct(def) if !coded.contains(def.path.name.as_str()) => {
            def.fields.iter().map(|field| (attribute, Some(field))).collect()
        }
        _ => vec![(attribute, None)],
    };
    op.attributes.iter().flat_map(of).collect()
}

fn name_of<'a>((attribute, field): Place<'a>) -> &'a str {
    &field.unwrap_or(attribute).name
}

impl Ops {
    pub fn generate(&self, specs: &[Spec], coded: &BTreeSet<&str>, to: &mut Output) -> Result<()> {
        let mut mapped = BTreeSet::new();
        to.rust += "\n/// Sorted by name.\npub static OPS: &[VhloOp] = &[\n";
        for (name, mapping) in &self.op {
            let full = mapping.op.clone().unwrap_or_else(|| format!("stablehlo.{name}"));
            let op = find_op(specs, &full)?;
            self.op(name, mapping, op, coded, to).with_context(|| format!("in `{name}`"))?;
            mapped.insert(full);
        }
        to.rust += "];\n";
        for op in &dialect(specs, "stablehlo")?.ops {
            ensure!(mapped.contains(&op.path.to_string()), "`{}` has no VHLO form", op.path);
        }
        Ok(())
    }

    fn op(
        &self,
        name: &str,
        mapping: &Mapping,
        op: &Op,
        coded: &BTreeSet<&str>,
        output: &mut Output,
    ) -> Result<()> {
        let is_ordered = mapping.forms.is_sorted_by(|a, b| a.since < b.since);
        ensure!(is_ordered && !mapping.forms.is_empty(), "there must be forms, the oldest first");
        let mut allows = Vec::new();
        for (feature, &since) in &mapping.allows {
            let since =
                output.since(Some(since), format!("`{name}` with {}", describe(feature)?))?;
            allows.push(format!("(Feature::{}, {since})", variant(feature)));
        }
        let (full, allows, window) = (op.path.to_string(), allows.join(", "), &mapping.window);
        writeln!(
            output.rust,
            "    VhloOp {{ name: {name:?}, op: {full:?}, window: {window:?}, allows: &[{allows}], forms: &["
        )?;

        let places = places(op, coded);
        let mut properties = BTreeSet::new();
        for (number, form) in mapping.forms.iter().enumerate() {
            properties.extend(&form.adds);
            for dropped in &form.drops {
                ensure!(properties.remove(dropped), "`{dropped}` is dropped, but was never added");
            }
            let added = Vec::from_iter(form.adds.iter().map(|it| format!("`{it}`"))).join(", ");
            let since = match number {
                0 => output.since(Some(form.since), format!("`{name}`"))?,
                _ if added.is_empty() => form.since.rust(),
                _ => output.since(Some(form.since), format!("`{name}` with {added}"))?,
            };
            write!(output.rust, "        OpForm {{ since: {since}, properties: &[")?;
            for property in &properties {
                let row = self.property(property, mapping, op, &places)?;
                write!(output.rust, "\n            Property {{ name: {property:?}, {row} }},")?;
            }
            output.rust += if properties.is_empty() { "] },\n" } else { "\n        ] },\n" };
        }
        output.rust += "    ] },\n";

        for &place in &places {
            let name = name_of(place);
            let is_held = properties.iter().any(|property| self.holds(property) == name);
            // Only `send` and `recv` keep the type of their channel.
            let is_lost = name == "type" && matches!(place.0.presence, Presence::Optional);
            let is_discardable = mapping.discardable.iter().any(|it| it == name);
            ensure!(is_held || is_lost || is_discardable, "`{name}` has no property");
        }
        if let Some(window) = window {
            ensure!(properties.contains(window), "the window `{window}` is no property");
        }
        Ok(())
    }

    fn holds<'a>(&'a self, property: &'a str) -> &'a str {
        self.renamed.get(property).map_or(property, String::as_str)
    }

    fn property(
        &self,
        name: &String,
        mapping: &Mapping,
        op: &Op,
        places: &[Place<'_>],
    ) -> Result<String> {
        let listed = || {
            let absent = self.absent.iter().find(|(_, names)| names.contains(name));
            let absent = absent.map(|(absent, _)| variant(absent));
            absent.with_context(|| format!("`{name}` is optional, so it must be in `[absent]`"))
        };
        let place = places.iter().find(|&&place| name_of(place) == self.holds(name));
        let (holds, absent) = match place {
            None if mapping.ignored.contains(name) => ("Nothing".to_owned(), listed()?),
            None if mapping.unsupported.contains(name) => ("Unsupported".to_owned(), listed()?),
            None => bail!("`{name}` is no attribute of the op, nor a field of one"),
            Some(&(attribute, field)) => {
                let position = |all: &[Attribute], one: &Attribute| {
                    all.iter().take_while(|it| it.name != one.name).count()
                };
                let index = position(&op.attributes, attribute);
                let holds = match (field, &attribute.kind) {
                    (Some(field), Kind::Struct(def)) => {
                        format!("Field({index}, {})", position(&def.fields, field))
                    }
                    _ => format!("Attribute({index})"),
                };
                let absent = match (&attribute.presence, &field.unwrap_or(attribute).presence) {
                    _ if matches!(attribute.kind, Kind::Unit) => "Zero".to_owned(),
                    (Presence::Optional, _) if mapping.window.as_ref() != Some(name) => listed()?,
                    (_, Presence::Default(_)) => "Default".to_owned(),
                    _ => "Never".to_owned(),
                };
                (holds, absent)
            }
        };
        Ok(format!("holds: Holds::{holds}, absent: Absent::{absent}"))
    }
}

fn describe(feature: &str) -> Result<&'static str> {
    Ok(match feature {
        "variadic" => "several operands",
        "regions" => "regions",
        "promotion" => "results wider than its operands",
        "typed_ffi" => "the typed FFI",
        "future_operands" => "futures as operands",
        _ => bail!("there is no feature `{feature}`"),
    })
}
