//! The region of a reducing collective, as a program of its own.

use hlo_ops::dialects::func;
use hlo_ops::dialects::stablehlo::{Constant, Map};
use hlo_ops::ir::{
    Builder, FunctionType, InsertPoint, Module, OpState, Region, RegionId, TensorType, Type,
    ValueMap,
};

use super::Result;
use crate::analysis::structure::captures;
use crate::edit::{copy_region, dims};

/// Copies `region`, and before it the constants that it captures, from another module.
fn import(builder: &mut Builder<'_>, region: Region<'_>) -> Result<RegionId> {
    let mut map = ValueMap::new();
    if let Some(collective) = region.parent() {
        for value in captures(collective) {
            let fault = || collective.error("uses a value from outside its region");
            let constant = value.as_constant().ok_or_else(fault)?;
            map.insert(value.id(), builder.value(Constant::build(constant.clone()))?);
        }
    }
    copy_region(region, builder.module_mut(), &mut map)
}

/// A module whose `@main` applies `region` to each pair of elements of two tensors of type `ty`.
pub(crate) fn combiner_module(region: Region<'_>, ty: &TensorType) -> Result<Module> {
    let mut module = Module::new();
    let point = InsertPoint::End(module.body().id());
    let mut builder = Builder::new(&mut module, point);
    if let Some(collective) = region.parent() {
        builder.set_location(collective.location().clone());
    }
    let (dimensions, ty) = (dims(0..ty.rank().unwrap_or(0)), Type::from(ty.clone()));
    let body = builder.region([ty.clone(), ty.clone()], |builder, pair| {
        let computation = import(builder, region)?;
        let total =
            builder.value(Map::build(pair, &dimensions, computation).result_types([ty.clone()]))?;
        builder.insert(func::Return::build(&[total])).map(drop)
    })?;
    let signature = Type::from(FunctionType::new([ty.clone(), ty.clone()], [ty]));
    let main = OpState::new(func::Func::def())
        .attribute("sym_name", "main")
        .attribute("function_type", signature);
    builder.insert(main.regions([body]))?;
    Ok(module)
}
