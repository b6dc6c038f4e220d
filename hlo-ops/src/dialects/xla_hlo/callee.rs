//! Regions in place of the functions that `while` and `reduce` name. StableHLO's regions carry no
//! tuples, so those are taken apart around each call.

use rustc_hash::FxHashMap;

use crate::dialects::func::{Call, Func};
use crate::dialects::stablehlo::{GetTupleElement, Return, Tuple};
use crate::ir::{Builder, Diagnostic, FunctionType, Module, Op, RegionId, Type, ValueId};

/// The type of each function, by name.
pub(super) struct Functions(FxHashMap<String, FunctionType>);

pub(super) struct Callee<'f> {
    name: &'f str,
    ty: &'f FunctionType,
}

impl Functions {
    pub(super) fn of(module: &Module) -> Self {
        let entry = |function: Func<'_>| {
            let ty = FunctionType::new(function.argument_types(), function.result_types());
            (function.sym_name().to_owned(), ty)
        };
        Self(module.walk().filter_map(Op::cast).map(entry).collect())
    }

    /// The function `name`, to which `op` gives `tensors`.
    pub(super) fn callee(
        &self,
        op: Op<'_>,
        name: &str,
        tensors: &[Type],
    ) -> Result<Callee<'_>, Diagnostic> {
        let Some((name, ty)) = self.0.get_key_value(name) else {
            return Err(
                op.error(format_args!("names @{name}, which is no function of this module"))
            );
        };
        if leaf_types(ty.inputs()) != tensors {
            let due = FunctionType::new(tensors, ty.results());
            return Err(op.error(format_args!("needs @{name} to have type {due}, not {ty}")));
        }
        Ok(Callee { name, ty })
    }
}

impl Callee<'_> {
    pub(super) fn region(&self, builder: &mut Builder<'_>) -> Result<RegionId, Diagnostic> {
        builder.region(leaf_types(self.ty.inputs()), |builder, tensors| {
            let arguments = pack(builder, self.ty.inputs(), &mut tensors.iter().copied())?;
            let call = Call::build(&arguments, self.name);
            let results = builder.values(call.result_types(self.ty.results().iter().cloned()))?;
            let results = unpack(builder, &results)?;
            builder.insert(Return::build(&results)).map(drop)
        })
    }
}

/// The tensor types in `types`, in order.
pub(super) fn leaf_types<'t>(types: impl IntoIterator<Item = &'t Type>) -> Vec<Type> {
    Type::leaves(types).into_iter().cloned().collect()
}

/// The tensors in `values`, in order.
pub(super) fn unpack(
    builder: &mut Builder<'_>,
    values: &[ValueId],
) -> Result<Vec<ValueId>, Diagnostic> {
    let mut tensors = Vec::new();
    for &value in values {
        let Type::Tuple(members) = builder.ty(value) else {
            tensors.push(value);
            continue;
        };
        for index in 0..members.len() as i32 {
            let member = builder.value(GetTupleElement::build(value, index))?;
            tensors.extend(unpack(builder, &[member])?);
        }
    }
    Ok(tensors)
}

/// Values of `types`, made of as many `tensors` as they have leaves.
pub(super) fn pack(
    builder: &mut Builder<'_>,
    types: &[Type],
    tensors: &mut dyn Iterator<Item = ValueId>,
) -> Result<Vec<ValueId>, Diagnostic> {
    let mut values = Vec::new();
    for ty in types {
        if let Type::Tuple(members) = ty {
            let members = pack(builder, members, tensors)?;
            values.push(builder.value(Tuple::build(&members))?);
        } else {
            values.extend(tensors.next());
        }
    }
    Ok(values)
}
