//! Checking attributes against their kinds, and making enum and struct attributes.

use std::fmt;

use super::def::{
    AttributeDef, AttributeKind, EnumDef, Literal, Presence, Rule, Spelling, StructDef,
};
use crate::expr::{Evaluator, Val};
use crate::ir::{
    Attribute, ElementType, EnumAttr, FloatAttr, FloatFormat, IntegerAttr, StructAttr,
};

impl AttributeKind {
    pub(crate) fn accepts(self, attribute: &Attribute) -> bool {
        match (self, attribute) {
            (Self::Any, _)
            | (Self::Unit, Attribute::Unit)
            | (Self::Bool, Attribute::Bool(_))
            | (Self::Type, Attribute::Type(_))
            | (Self::Dims, Attribute::Dims(_))
            | (Self::Bools, Attribute::Bools(_))
            | (Self::Elements, Attribute::Elements(_))
            | (Self::Dictionary, Attribute::Dictionary(_)) => true,
            (Self::I32 | Self::U32 | Self::I64 | Self::U64, Attribute::Integer(integer)) => {
                self.number_type().as_ref() == Some(integer.ty())
            }
            (Self::F32 | Self::F64, Attribute::Float(float)) => {
                self.number_type() == Some(ElementType::Float(float.format()))
            }
            (Self::String, Attribute::String(string)) => string.as_str().is_some(),
            (Self::Symbol, Attribute::Symbol(symbol)) => symbol.nested().len() == 0,
            (Self::List(kind), Attribute::Array(items)) => items.iter().all(|a| kind.accepts(a)),
            (Self::Enum(def), _) => def.case_of(attribute).is_some(),
            (Self::Struct(def), Attribute::Struct(value)) => value.def == def,
            _ => false,
        }
    }

    /// The type of a numeric kind.
    pub(crate) fn number_type(self) -> Option<ElementType> {
        match self {
            Self::I32 => Some(ElementType::I32),
            Self::U32 => Some(ElementType::U32),
            Self::I64 => Some(ElementType::I64),
            Self::U64 => Some(ElementType::U64),
            Self::F32 => Some(ElementType::F32),
            Self::F64 => Some(ElementType::F64),
            _ => None,
        }
    }

    /// The attribute of this kind that `literal` stands for.
    fn instantiate(self, literal: Literal) -> Option<Attribute> {
        let int = |item: &Literal| if let Literal::Int(value) = *item { Some(value) } else { None };
        let flag =
            |item: &Literal| if let Literal::Bool(value) = *item { Some(value) } else { None };
        Some(match (self, literal) {
            (_, Literal::Bool(value)) => value.into(),
            (_, Literal::Int(value)) => {
                Attribute::Integer(IntegerAttr::new(value.into(), self.number_type()?))
            }
            (Self::F32, Literal::Float(v)) => Attribute::Float(FloatAttr::new(v, FloatFormat::F32)),
            (_, Literal::Float(value)) => value.into(),
            (Self::Enum(def), Literal::Text(case)) => def.parse_case(case)?,
            (_, Literal::Text(text)) => text.into(),
            (Self::Dims, Literal::List(items)) => {
                Attribute::Dims(items.iter().map(int).collect::<Option<_>>()?)
            }
            (Self::Bools, Literal::List(items)) => {
                Attribute::Bools(items.iter().map(flag).collect::<Option<_>>()?)
            }
            (Self::List(kind), Literal::List(items)) => Attribute::Array(
                items.iter().map(|&item| kind.instantiate(item)).collect::<Option<_>>()?,
            ),
            (_, Literal::List(_)) => return None,
        })
    }
}

impl fmt::Display for AttributeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Any => "an attribute",
            Self::Unit => "a unit attribute",
            Self::Bool => "`true` or `false`",
            Self::I32 => "an integer of type i32",
            Self::U32 => "an integer of type ui32",
            Self::I64 => "an integer of type i64",
            Self::U64 => "an integer of type ui64",
            Self::F32 => "a float of type f32",
            Self::F64 => "a float of type f64",
            Self::String => "a string",
            Self::Symbol => "a symbol such as `@name`",
            Self::Type => "a type",
            Self::Dims => "an `array<i64: ...>`",
            Self::Bools => "an `array<i1: ...>`",
            Self::Elements => "a `dense<...>` constant",
            Self::Dictionary => "a dictionary",
            Self::List(kind) => return write!(f, "a list in which each item is {kind}"),
            Self::Enum(def) => {
                return write!(f, "a {} {} ({})", def.dialect, def.mnemonic, def.cases.join(", "));
            }
            Self::Struct(def) => return write!(f, "a `#{}.{}<...>`", def.dialect, def.mnemonic),
        })
    }
}

impl AttributeDef {
    /// The value that an absent attribute stands for.
    pub(crate) fn default_value(&self) -> Option<Attribute> {
        let Presence::Default(literal) = self.presence else { return None };
        self.kind.instantiate(literal)
    }

    /// Says which condition of its kind `value` breaks, continuing a sentence about the op.
    pub(crate) fn broken_rule(&self, value: &Attribute) -> Option<String> {
        let checkable = !self.rules.is_empty() && self.kind.accepts(value);
        checkable.then(|| broken_rule(self.rules, Val::of_attribute(self, Some(value))))?
    }

    /// Says what is wrong with `value`, continuing a sentence about the op or struct.
    pub(crate) fn check(&self, value: Option<&Attribute>) -> Result<(), String> {
        let Self { name, kind, presence, .. } = self;
        match value {
            None if matches!(presence, Presence::Required) => {
                Err(format!("needs `{name}`, {kind}"))
            }
            Some(value) if !kind.accepts(value) => {
                Err(format!("needs `{name}` to be {kind}, but it is {value}"))
            }
            _ => Ok(()),
        }
    }
}

fn broken_rule(rules: &[Rule], subject: Val<'_>) -> Option<String> {
    let mut evaluator = Evaluator::with_locals(vec![subject]);
    let holds = |value: Val<'_>| !value.is_false();
    let rule = rules.iter().find(|rule| !evaluator.evaluate(rule.condition).is_ok_and(holds))?;
    Some(format!("breaks {}: {}", rule.label, rule.says.unwrap_or(rule.text)))
}

impl EnumDef {
    /// The attribute for the case at `index`.
    pub fn attribute(&'static self, index: usize) -> Attribute {
        match self.spelling {
            Spelling::String => self.cases[index].into(),
            Spelling::I32 => (index as i32).into(),
            Spelling::I64 => (index as i64).into(),
            Spelling::Spaced | Spelling::Dotted => {
                Attribute::Enum(EnumAttr { def: self, case: index })
            }
        }
    }

    /// The attribute for the case written as `case`.
    pub(crate) fn parse_case(&'static self, case: &str) -> Option<Attribute> {
        self.cases.iter().position(|&known| known == case).map(|index| self.attribute(index))
    }

    /// The index of the case that `attribute` holds, if it is of this enum.
    pub fn case_of(&'static self, attribute: &Attribute) -> Option<usize> {
        let numbered = |kind: AttributeKind| {
            let number = attribute.as_i64().filter(|_| kind.accepts(attribute))?;
            usize::try_from(number).ok().filter(|&case| case < self.cases.len())
        };
        match (self.spelling, attribute) {
            (Spelling::I32, _) => numbered(AttributeKind::I32),
            (Spelling::I64, _) => numbered(AttributeKind::I64),
            (Spelling::String, _) => {
                self.cases.iter().position(|&case| Some(case) == attribute.as_str())
            }
            (_, Attribute::Enum(value)) if value.def == self => Some(value.case),
            _ => None,
        }
    }
}

impl StructDef {
    /// The struct with one entry of `fields` for each of its own, or what is wrong with them.
    pub(crate) fn check(
        &'static self,
        fields: Vec<Option<Attribute>>,
    ) -> Result<StructAttr, String> {
        for (field, value) in self.fields.iter().zip(&fields) {
            let complain = |fault| format!("`#{}.{}` {fault}", self.dialect, self.mnemonic);
            field.check(value.as_ref()).map_err(complain)?;
        }
        let value = self.assemble(fields);
        match broken_rule(self.rules, Val::Struct(&value)) {
            Some(rule) => Err(format!("`#{}.{}` {rule}", self.dialect, self.mnemonic)),
            None => Ok(value),
        }
    }

    /// The struct with `fields`, which are known to be of the right kinds.
    pub fn assemble(&'static self, fields: Vec<Option<Attribute>>) -> StructAttr {
        // Dropping defaults makes equal structs compare equal.
        let kept = self.fields.iter().zip(fields).map(|(field, value)| {
            value.filter(|value| field.default_value().as_ref() != Some(value))
        });
        StructAttr { def: self, fields: kept.collect() }
    }
}
