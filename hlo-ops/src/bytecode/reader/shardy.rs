//! Shardy's attributes, which the IR keeps as text. They are spelled here as the parser spells them.

use super::Result;
use super::cursor::Cursor;
use super::entries::Entries;
use crate::bytecode::forms::ShardyForm as Form;
use crate::ir::{Attribute, StringAttr};

/// What stands around an attribute's body, except inside another attribute of Shardy.
fn wrapping(form: Form) -> (&'static str, &'static str) {
    match form {
        Form::AllToAllParam => ("#sdy<all_to_all_param", ">"),
        Form::AllToAllParamList => ("#sdy<all_to_all_param_list", ">"),
        Form::AxisRef => ("#sdy<axis_ref", ">"),
        Form::AxisRefList => ("#sdy<axis_ref_list", ">"),
        Form::DimMapping => ("#sdy<dim_mapping ", ">"),
        Form::DimensionSharding => ("#sdy<dimension_sharding", ">"),
        Form::ListOfAxisRefLists => ("#sdy<list_of_axis_ref_lists", ">"),
        Form::ManualAxes => ("#sdy<manual_axes", ">"),
        Form::Mesh => ("#sdy.mesh", ""),
        Form::MeshAxis => ("#sdy<mesh_axis", ">"),
        Form::OpShardingRule => ("#sdy.op_sharding_rule", ""),
        Form::Sharding | Form::UnreducedSharding | Form::UnreducedShardingWithReduction => {
            ("#sdy.sharding", "")
        }
        Form::ShardingPerValue => ("#sdy.sharding_per_value<", ">"),
        Form::SubAxisInfo => ("#sdy<sub_axis_info", ">"),
        Form::TensorMapping => ("#sdy<tensor_mapping", ">"),
    }
}

fn body<'a>(part: &'a Attribute, form: Form, cursor: &Cursor<'_>) -> Result<&'a str> {
    let (start, end) = wrapping(form);
    let text = if let Attribute::Opaque(text) = part { text.strip_prefix(start) } else { None };
    let body = text.and_then(|text| text.strip_suffix(end));
    body.ok_or_else(|| cursor.damaged(format_args!("expected `{start}...{end}`")))
}

/// The factors of a sharding rule are called `i` to `z`, then `z_1` and so on.
fn factor(index: i64) -> String {
    const LAST_LETTER: i64 = (b'z' - b'i') as i64;
    match index {
        0..=LAST_LETTER => char::from(b'i' + index as u8).into(),
        _ => format!("z_{}", index.saturating_sub(LAST_LETTER)),
    }
}

fn joined(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

impl Entries<'_> {
    pub fn shardy(&mut self, form: Form, cursor: &mut Cursor<'_>) -> Result<Attribute> {
        let body = match form {
            Form::AllToAllParam => self.axes_to_move(cursor),
            Form::AllToAllParamList => self.bodies("[", Form::AllToAllParam, "]", cursor),
            Form::AxisRef => self.axis(cursor),
            Form::AxisRefList => self.axes(cursor),
            Form::DimMapping => Ok(cursor.signed_list()?.into_iter().map(factor).collect()),
            Form::DimensionSharding => self.dimension(cursor),
            Form::ListOfAxisRefLists => self.bodies("[", Form::AxisRefList, "]", cursor),
            Form::ManualAxes => self.manual_axes(cursor),
            Form::Mesh => self.mesh(cursor),
            Form::MeshAxis => Ok(format!("{}={}", self.axis_name(cursor)?, cursor.signed()?)),
            Form::OpShardingRule => self.rule(cursor),
            Form::Sharding | Form::UnreducedSharding | Form::UnreducedShardingWithReduction => {
                self.sharding(form, cursor)
            }
            Form::ShardingPerValue => self.bodies("[", Form::Sharding, "]", cursor),
            Form::SubAxisInfo => Ok(format!("({}){}", cursor.signed()?, cursor.signed()?)),
            Form::TensorMapping => self.bodies("[", Form::DimMapping, "]", cursor),
        };
        let (start, end) = wrapping(form);
        let text = [start, &body?, end].concat();
        // Unlike other attributes, these hold copies of their parts.
        self.charge_copy(text.len())?;
        Ok(Attribute::Opaque(text.into()))
    }

    /// Reads a list of attributes of one form.
    fn bodies(
        &mut self,
        open: &str,
        form: Form,
        close: &str,
        cursor: &mut Cursor<'_>,
    ) -> Result<String> {
        let mut text = String::from(open);
        for index in 0..cursor.count()? {
            text += if index == 0 { "" } else { ", " };
            text += body(&self.attribute(cursor)?, form, cursor)?;
            self.check_parts()?;
        }
        Ok(text + close)
    }

    fn axis_name(&mut self, cursor: &mut Cursor<'_>) -> Result<Attribute> {
        Ok(Attribute::String(StringAttr::new(self.string(cursor)?)))
    }

    fn axis(&mut self, cursor: &mut Cursor<'_>) -> Result<String> {
        let name = self.axis_name(cursor)?;
        Ok(match self.optional_attribute(cursor)? {
            Some(part) => format!("{name}:{}", body(&part, Form::SubAxisInfo, cursor)?),
            None => name.to_string(),
        })
    }

    fn axes(&mut self, cursor: &mut Cursor<'_>) -> Result<String> {
        self.bodies("{", Form::AxisRef, "}", cursor)
    }

    fn axes_to_move(&mut self, cursor: &mut Cursor<'_>) -> Result<String> {
        Ok(format!("{}: {}->{}", self.axes(cursor)?, cursor.signed()?, cursor.signed()?))
    }

    fn manual_axes(&mut self, cursor: &mut Cursor<'_>) -> Result<String> {
        let mut names = Vec::new();
        for _ in 0..cursor.count()? {
            names.push(Attribute::String(self.string_attribute(cursor)?).to_string());
        }
        Ok(format!("{{{}}}", joined(names)))
    }

    fn mesh(&mut self, cursor: &mut Cursor<'_>) -> Result<String> {
        let axes = self.bodies("[", Form::MeshAxis, "]", cursor)?;
        let ids = joined(cursor.signed_list()?.iter().map(i64::to_string));
        Ok(if ids.is_empty() {
            format!("<{axes}>")
        } else {
            format!("<{axes}, device_ids=[{ids}]>")
        })
    }

    fn dimension(&mut self, cursor: &mut Cursor<'_>) -> Result<String> {
        let axes = self.bodies("", Form::AxisRef, "", cursor)?;
        let open = match cursor.byte()? {
            0 if axes.is_empty() => "?",
            0 => ", ?",
            _ => "",
        };
        let priority = cursor.optional()?.map(|priority| format!("p{priority}"));
        Ok(format!("{{{axes}{open}}}{}", priority.unwrap_or_default()))
    }

    fn sharding(&mut self, form: Form, cursor: &mut Cursor<'_>) -> Result<String> {
        let mut text = match self.attribute(cursor)? {
            name @ Attribute::Symbol(_) => format!("<{name}, "),
            mesh => format!("<mesh{}, ", body(&mesh, Form::Mesh, cursor)?),
        };
        text += &self.bodies("[", Form::DimensionSharding, "]", cursor)?;
        let replicated = self.axes(cursor)?;
        if replicated != "{}" {
            text.extend([", replicated=", &replicated]);
        }
        if form != Form::Sharding {
            let unreduced = self.axes(cursor)?;
            let reduction = if form == Form::UnreducedSharding { 0 } else { cursor.signed()? };
            let names = ["", "max", "min"];
            let name = names[cursor.check_index(reduction as u64, names.len(), "reduction")?];
            if unreduced != "{}" {
                text.extend([", unreduced=", name, &unreduced]);
            }
        }
        Ok(text + ">")
    }

    fn rule(&mut self, cursor: &mut Cursor<'_>) -> Result<String> {
        let sizes = cursor.signed_list()?;
        let mut text = self.bodies("<(", Form::TensorMapping, ")", cursor)?;
        text += &self.bodies("->(", Form::TensorMapping, ")", cursor)?;
        if !sizes.is_empty() {
            let sizes = (0..).zip(sizes).map(|(index, size)| format!("{}={size}", factor(index)));
            text.extend([" {", &joined(sizes), "}"]);
        }
        for role in ["reduction", "need_replication", "permutation", "blocked_propagation"] {
            let factors = joined(cursor.signed_list()?.into_iter().map(factor));
            if !factors.is_empty() {
                text.extend([" ", role, "={", &factors, "}"]);
            }
        }
        Ok(text + if cursor.byte()? == 0 { ">" } else { ", custom>" })
    }
}
