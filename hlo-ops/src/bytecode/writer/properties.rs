//! From an op's attributes to the properties of its VHLO form.

use super::Result;
use super::attributes::vhlo_twin;
use super::entries::{Encoding, Entries};
use crate::bytecode::forms::{Feature, Holds, Property, VhloOp};
use crate::dialect::OpDef;
use crate::dialect::def::AttributeKind;
use crate::dialects::stablehlo::{CustomCall, CustomCallApiVersion};
use crate::ir::{Attribute, Dictionary, Op, Type};

/// An op as one version of VHLO has it.
pub(super) struct Versioned {
    /// The N of `vhlo.NAME_vN`.
    pub number: usize,
    /// The name of each property, and the position of its value among the file's attributes.
    pub properties: Vec<(&'static str, u64)>,
    /// The attributes that no property holds.
    pub others: Dictionary,
}

impl Entries {
    pub fn versioned(
        &mut self,
        op: Op<'_>,
        def: &'static OpDef,
        vhlo: &VhloOp,
    ) -> Result<Versioned> {
        self.require(vhlo.forms[0].since, "")?;
        let number = vhlo.forms.partition_point(|form| form.since <= self.version);
        let (form, later) = (&vhlo.forms[number - 1], &vhlo.forms[number..]);
        for &(feature, since) in vhlo.allows {
            if let Some(what) = use_of(feature, op) {
                self.require(since, format_args!(" for {what}"))?;
            }
        }

        let mut others = op.attributes().clone();
        for newer in later {
            for property in newer.properties {
                let is_new = form.properties.iter().all(|old| old.name != property.name);
                let value = held(op, def, property.holds).filter(|_| is_new);
                if value.is_some_and(|it| !property.absent.is(it, property.holds.def(def))) {
                    self.require(newer.since, format_args!(" for `{}`", property.name))?;
                }
            }
        }
        for property in vhlo.forms.iter().flat_map(|form| form.properties) {
            if let Holds::Attribute(index) | Holds::Field(index, _) = property.holds {
                others.remove(def.attributes[index].name);
            }
        }

        let window = form.properties.iter().find(|it| Some(it.name) == vhlo.window);
        let window = match window.and_then(|property| held(op, def, property.holds)) {
            Some(Attribute::Dims(dims)) => dims.len(),
            _ => 0,
        };
        let mut properties = Vec::with_capacity(form.properties.len());
        for property in form.properties {
            properties.push((property.name, self.property(op, def, property, window)?));
        }
        Ok(Versioned { number, properties, others })
    }

    fn property(
        &mut self,
        op: Op<'_>,
        def: &'static OpDef,
        property: &Property,
        window: usize,
    ) -> Result<u64> {
        let held_def = property.holds.def(def);
        let value = held(op, def, property.holds).cloned();
        let value = value.or_else(|| property.absent.value(held_def, window));
        let value =
            value.ok_or_else(|| format!("cannot be written without `{}`", property.name))?;
        let value = match (held_def.map(|held| held.kind), &value) {
            (Some(AttributeKind::Unit), Attribute::Unit) => true.into(),
            (Some(AttributeKind::List(AttributeKind::Symbol)), Attribute::Array(names)) => {
                Attribute::Array(names.iter().filter_map(vhlo_twin).collect())
            }
            // Some enums are stored as plain integers.
            (Some(AttributeKind::Enum(cases)), _) => {
                if let Some(case) = cases.case_of(&value)
                    && let Some(bytes) = self.enumeration(cases, case)?
                {
                    return Ok(self.add_attribute(Encoding::Vhlo, bytes));
                }
                value
            }
            _ => vhlo_twin(&value).unwrap_or(value),
        };
        self.attribute(&value, Encoding::Vhlo)
    }
}

fn held<'m>(op: Op<'m>, def: &OpDef, holds: Holds) -> Option<&'m Attribute> {
    match holds {
        Holds::Attribute(index) => op.attribute(def.attributes[index].name),
        Holds::Field(index, field) => match op.attribute(def.attributes[index].name)? {
            Attribute::Struct(value) => value.fields[field].as_ref(),
            _ => None,
        },
        Holds::Nothing | Holds::Unsupported => None,
    }
}

/// Names `feature` if `op` uses it.
fn use_of(feature: Feature, op: Op<'_>) -> Option<&'static str> {
    let mut operands = op.operands().types();
    match feature {
        Feature::FutureOperands => {
            operands.any(|ty| matches!(ty, Type::Future(_))).then_some("a future as an operand")
        }
        Feature::Promotion => {
            let mut pairs = operands.zip(op.results().types());
            pairs.any(|(a, b)| a.element() != b.element()).then_some("a result of a wider type")
        }
        Feature::Regions => (op.regions().len() > 0).then_some("its regions"),
        Feature::TypedFfi => op
            .cast::<CustomCall>()
            .filter(|call| call.api_version() == CustomCallApiVersion::ApiVersionTypedFfi)
            .map(|_| "the typed FFI"),
        Feature::Variadic => (op.operands().len() != 1).then_some("several operands"),
    }
}
