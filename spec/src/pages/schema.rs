//! The JSON Schema of spec files, derived from the structs that read them.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::read::{Short, Shorthand, Table, Text, raw};

/// A JSON Schema with which editors complete, explain and check the keys of a spec file.
///
/// Needs the cargo feature `schema`.
///
/// ```
/// assert!(hlo_spec::pages::json_schema().contains(r#""operands""#));
/// ```
pub fn json_schema() -> String {
    // Draft 7 is the newest that TOML editors understand.
    let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<raw::File>();
    format!("{:#}\n", schema.as_value())
}

macro_rules! inline_schema {
    ($(impl$(<$param:ident: $($bound:path),*>)? for $ty:ty = |$generator:pat_param| $body:expr;)*) => {$(
        impl$(<$param: $($bound +)*>)? JsonSchema for $ty {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $body
            }
        }
    )*};
}

inline_schema! {
    impl for Text = |_| json_schema!({ "type": "string" });

    impl<V: JsonSchema> for Table<V> = |generator| {
        json_schema!({ "type": "object", "additionalProperties": generator.subschema_for::<V>() })
    };

    impl<T: JsonSchema, Shorthand> for Short<T> = |generator| {
        let mut forms = vec![generator.subschema_for::<Text>()];
        forms.extend(T::from_texts(Vec::new()).map(|_| generator.subschema_for::<Vec<Text>>()));
        forms.push(generator.subschema_for::<T>());
        forms.dedup();
        json_schema!({ "anyOf": forms })
    };
}
