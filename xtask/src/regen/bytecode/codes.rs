//! `codes.toml`: the versions, and the numbers of attributes and types.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};
use hlo_spec::Spec;
use hlo_spec::model::{Dialect, ELEMENTS};
use serde::Deserialize;

use super::{Output, Version, dialect, variant};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Codes {
    pub minimum: Version,
    pub current: Version,
    other_dialects: Version,
    range_locations: Version,
    narrow_complex: Version,
    stored_last: Vec<String>,
    container: BTreeMap<Version, u64>,
    later_attributes: BTreeMap<String, Vec<String>>,
    dialect: BTreeMap<String, DialectCodes>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DialectCodes {
    attributes: Vec<AttributeCode>,
    types: Vec<TypeCode>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AttributeCode {
    code: u64,
    since: Option<Version>,
    form: Option<String>,
    location: Option<String>,
    shardy: Option<String>,
    unsupported: Option<String>,
    r#enum: Option<String>,
    #[serde(default)]
    first: u64,
    #[serde(default)]
    cases: Vec<String>,
    r#struct: Option<String>,
    #[serde(default)]
    fields: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TypeCode {
    code: u64,
    since: Option<Version>,
    form: Option<String>,
    element: Option<String>,
    opaque: Option<String>,
}

impl Codes {
    /// The enums and structs that VHLO holds whole.
    pub fn vhlo_attribute_names(&self) -> BTreeSet<&str> {
        let codes = self.dialect.get("vhlo").into_iter().flat_map(|vhlo| &vhlo.attributes);
        codes.filter_map(|it| it.r#enum.as_deref().or(it.r#struct.as_deref())).collect()
    }

    pub fn generate(&self, specs: &[Spec], output: &mut Output) -> Result<()> {
        let mixed = "ops and attributes of other dialects, such as `sdy`".to_owned();
        let mixed = output.since(Some(self.other_dialects), mixed)?;
        let narrow = "the types `complex<bf16>` and `complex<f16>`".to_owned();
        let narrow = output.since(Some(self.narrow_complex), narrow)?;
        for (name, version) in [
            ("MINIMUM", self.minimum.rust()),
            ("CURRENT", self.current.rust()),
            ("OTHER_DIALECTS", mixed),
            ("NARROW_COMPLEX", narrow),
            ("RANGE_LOCATIONS", self.range_locations.rust()),
        ] {
            writeln!(output.rust, "pub const {name}: Version = {version};")?;
        }
        writeln!(output.rust, "pub const STORED_LAST: &[&str] = &{:?};", self.stored_last)?;
        output.rust += "\npub static CONTAINERS: &[(Version, u64)] = &[\n";
        for (since, container) in &self.container {
            writeln!(output.rust, "    ({}, {container}),", since.rust())?;
        }
        output.rust += "];\n\npub static LATER_ATTRIBUTES: &[(&str, &[&str])] = &[\n";
        for (op, names) in &self.later_attributes {
            super::ops::find_op(specs, op)?;
            writeln!(output.rust, "    ({op:?}, &{names:?}),")?;
        }
        output.rust += "];\n";

        let stablehlo = dialect(specs, "stablehlo")?;
        for (name, codes) in &self.dialect {
            codes.generate(name, stablehlo, output).with_context(|| format!("in `{name}`"))?;
        }
        let names = self.dialect.keys().map(|name| format!("&{}", name.to_uppercase()));
        let names = Vec::from_iter(names).join(", ");
        writeln!(output.rust, "\npub static DIALECTS: &[&Codes] = &[{names}];")?;

        let types = &self.dialect.get("vhlo").context("there is no dialect `vhlo`")?.types;
        for element in ELEMENTS.map(|it| it.trim_start_matches("complex<").trim_end_matches('>')) {
            let is_coded = types.iter().any(|it| it.element.as_deref() == Some(element));
            ensure!(is_coded, "the type `{element}` has no VHLO form");
        }
        let coded = self.vhlo_attribute_names();
        for name in stablehlo.enums.iter().map(|it| it.path.name.as_str()) {
            ensure!(coded.contains(name), "the enum `{name}` has no VHLO form");
        }
        Ok(())
    }
}

impl DialectCodes {
    fn generate(&self, name: &str, stablehlo: &Dialect, output: &mut Output) -> Result<()> {
        let mut attributes = Vec::new();
        for it in &self.attributes {
            let what = it.r#enum.as_ref().or(it.r#struct.as_ref()).or(it.form.as_ref());
            let what = format!("the attribute `{}`", what.map_or("", String::as_str));
            attributes.push((
                it.code,
                output.since(it.since, what)?,
                it.rust(name == "vhlo", stablehlo, output)?,
            ));
        }
        let mut types = Vec::new();
        for it in &self.types {
            let what = it.element.as_ref().or(it.opaque.as_ref()).or(it.form.as_ref());
            let what = format!("the type `{}`", what.map_or("", String::as_str));
            types.push((it.code, output.since(it.since, what)?, it.rust()?));
        }
        let constant = name.to_uppercase();
        writeln!(output.rust, "\npub static {constant}: Codes = Codes {{\n    dialect: {name:?},")?;
        for (field, form_type, rows) in
            [("attributes", "AttributeForm", attributes), ("types", "TypeForm", types)]
        {
            // The reader bisects them.
            if let Some(pair) = rows.windows(2).find(|pair| pair[0].0 >= pair[1].0) {
                bail!("the code {} of {field} is repeated or out of order", pair[1].0);
            }
            writeln!(output.rust, "    {field}: &[")?;
            for (code, since, form) in rows {
                let row = format!("code: {code}, since: {since}, form: {form_type}::{form}");
                writeln!(output.rust, "        Code {{ {row} }},")?;
            }
            output.rust += "    ],\n";
        }
        output.rust += "};\n";
        Ok(())
    }
}

impl AttributeCode {
    fn rust(&self, is_vhlo: bool, stablehlo: &Dialect, output: &mut Output) -> Result<String> {
        let Self { form, location, shardy, unsupported, r#enum, r#struct, .. } = self;
        Ok(match (form, location, shardy, unsupported, r#enum, r#struct) {
            (Some(form), None, None, None, None, None) => variant(form),
            (None, Some(form), None, None, None, None) => {
                format!("Location(LocationForm::{})", variant(form))
            }
            (None, None, Some(form), None, None, None) => {
                format!("Shardy(ShardyForm::{})", variant(form))
            }
            (None, None, None, Some(what), None, None) => format!("Unsupported({what:?})"),
            (None, None, None, None, Some(name), None) => {
                self.enumeration(name, is_vhlo, stablehlo, output)?
            }
            (None, None, None, None, None, Some(name)) => self.structure(name, stablehlo)?,
            _ => bail!("the attribute with code {} needs exactly one form", self.code),
        })
    }

    fn enumeration(
        &self,
        name: &str,
        is_vhlo: bool,
        stablehlo: &Dialect,
        output: &mut Output,
    ) -> Result<String> {
        let def = stablehlo.enums.iter().find(|it| it.path.name == name);
        let def = def.with_context(|| format!("there is no enum `{name}`"))?;
        let (mut names, mut versions) = (Vec::new(), Vec::new());
        for case in &self.cases {
            let (case, since) = case.split_once(' ').map_or((&**case, None), |(a, b)| (a, Some(b)));
            let since = since.map(|it| Version::try_from(it.to_owned())).transpose();
            let what = format!("the case `{case}` of `{name}`");
            versions.push(output.since(since.map_err(anyhow::Error::msg)?, what)?);
            names.push(case);
        }
        // Only VHLO is written, so only its cases need versions.
        ensure!(!is_vhlo || names == def.cases, "the cases of `{name}` must be {:?}", def.cases);
        let (first, versions) = (self.first, versions.join(", "));
        Ok(format!("Enum {{ name: {name:?}, first: {first}, cases: &[{versions}] }}"))
    }

    fn structure(&self, name: &str, stablehlo: &Dialect) -> Result<String> {
        let def = stablehlo.structs.iter().find(|it| it.path.name == name);
        let def = def.with_context(|| format!("there is no struct `{name}`"))?;
        let fields = self.fields.iter().map(|field| field.split_once(": ").unwrap_or((field, "")));
        let names = Vec::from_iter(def.fields.iter().map(|field| field.name.as_str()));
        let given = Vec::from_iter(fields.clone().map(|(name, _)| name));
        ensure!(given == names, "the fields of `{name}` must be {names:?}");
        let forms = Vec::from_iter(fields.map(|(_, form)| format!("FieldForm::{}", variant(form))));
        Ok(format!("Struct {{ name: {name:?}, fields: &[{}] }}", forms.join(", ")))
    }
}

impl TypeCode {
    fn rust(&self) -> Result<String> {
        Ok(match (&self.form, self.element.as_deref(), &self.opaque) {
            (Some(form), None, None) => variant(form),
            (None, Some("index"), None) => "Element(ElementType::Index)".to_owned(),
            (None, Some(name), None) => match name.split_once('i') {
                Some(("", width)) => format!("Element(ElementType::signless({width}))"),
                Some(("u", width)) => format!("Element(ElementType::unsigned({width}))"),
                _ => format!("Element(ElementType::Float(FloatFormat::{}))", name.to_uppercase()),
            },
            (None, None, Some(text)) => format!("Opaque({text:?})"),
            _ => bail!("the type with code {} needs exactly one form", self.code),
        })
    }
}
