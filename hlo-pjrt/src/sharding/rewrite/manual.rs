//! Manual computations, which `shard_map` and `pmap` make.
//!
//! The body of each outermost one becomes a function that slices its own tiles out of whole
//! operands. An `interpreter.run_parallel` runs it for each device, and the tiles that it gives are
//! joined. The backend lowers any that are nested in it.

use std::iter::zip;

use hlo_ops::dialects::func::{self, Call, Func};
use hlo_ops::dialects::interpreter::RunParallel;
use hlo_ops::dialects::sdy::{self, ManualComputation, NamedComputation};
use hlo_ops::ir::{
    Attribute, Builder, FunctionType, InsertPoint, Location, Module, Op, OpId, OpState, RegionId,
    SymbolRef, Type, Value, ValueId, ValueMap,
};
use rustc_hash::FxHashSet;

use super::emit::Emit;
use super::unreduced::Parts;
use super::{Result, Rewriter};
use crate::sharding::annotation::{Annotation, TO_SHARD, TO_WHOLE};
use crate::sharding::cut::Cut;
use crate::sharding::{calls, rank};

/// Without Shardy, JAX puts the body into a function whose name starts so.
const BODY: &str = "shmap_body";
/// The name of the `sdy.named_computation` that shows where a call of such a function was.
const ENCLOSED: &str = "hlo.manual";

pub(super) fn is_manual(op: Op<'_>) -> bool {
    op.is::<ManualComputation>()
        || (op.is::<NamedComputation>()
            && op.attribute("name").and_then(Attribute::as_str) == Some(ENCLOSED))
}

/// The call that leads out of a manual computation, after the annotation on its result `tile`.
fn way_out(tile: Value<'_>) -> Option<Op<'_>> {
    let annotated = tile.uses().next()?.user.single_result()?;
    Some(annotated.uses().next()?.user).filter(|&user| calls(user, TO_WHOLE))
}

/// The call that leads into a manual computation with `tile`, and the annotation before it.
fn way_in(tile: Value<'_>) -> Option<[Op<'_>; 2]> {
    let call = tile.defining_op().filter(|&op| calls(op, TO_SHARD))?;
    Some([call, call.operands().get(0)?.defining_op()?])
}

/// Puts each call of a body into a region, which inlining leaves in place.
pub(super) fn enclose_calls(module: &mut Module) -> Result {
    let is_body = |call: &Call<'_>| {
        let (operands, results) = (call.operands(), call.results());
        // Over axes of size one nothing is cut, and the call is an ordinary one.
        call.callee().starts_with(BODY)
            && (operands.iter().any(|it| way_in(it).is_some())
                || results.iter().any(|it| way_out(it).is_some())
                || operands.types().chain(results.types()).all(|ty| *ty == Type::Token))
    };
    for call in
        Vec::from_iter(module.walk().filter_map(Op::cast::<Call>).filter(is_body).map(|it| it.id()))
    {
        let types = Vec::from_iter(module.op(call).results().types().cloned());
        let mut builder = Builder::before(module, call);
        let region = builder.region([], |inner, _| {
            let point = inner.point();
            let copy = inner.module_mut().clone_op(call, point, &mut ValueMap::new());
            let results = inner.module().op(copy).results().ids().to_vec();
            inner.insert(sdy::Return::build(&results)).map(drop)
        })?;
        let state = OpState::new(NamedComputation::def()).attribute("name", ENCLOSED);
        let results = builder.values(state.regions([region]).result_types(types))?;
        module.replace_op(call, &results);
    }
    Ok(())
}

/// A value that enters or leaves a manual computation.
struct Crossing {
    whole: ValueId,
    tile: ValueId,
    annotation: Annotation,
}

impl Rewriter<'_> {
    pub(super) fn outline(&mut self, module: &mut Module, id: OpId) -> Result {
        let op = module.op(id);
        let (body, location) = (op.regions().next().expect("it has a body"), op.location().clone());
        let (mut entries, mut exits, mut free) = (Vec::new(), Vec::new(), Cut::WHOLE);
        let (mut before, mut after) = (Vec::new(), Vec::new());
        let cross =
            |whole: Value<'_>, tile: Value<'_>, annotation: Option<&Annotation>| -> Result<_> {
                let annotation = annotation.cloned().unwrap_or_else(|| Annotation::whole(0, false));
                Ok(Crossing {
                    whole: whole.id(),
                    tile: tile.id(),
                    annotation: annotation.with_rank(rank(whole.ty()), op)?,
                })
            };
        let boundary =
            op.cast::<ManualComputation>().map(|op| self.reader.boundary(op)).transpose()?;
        if let Some(boundary) = &boundary {
            for ((whole, tile), annotation) in
                zip(zip(op.operands(), body.arguments()), &boundary.entries)
            {
                entries.push(cross(whole, tile, Some(annotation))?);
            }
            // Along the other axes devices only repeat each other, unless those become manual too.
            if !op.walk().skip(1).any(is_manual) {
                free = boundary.free.clone();
            }
        }
        for tile in captures(op) {
            entries.push(match way_in(tile) {
                Some([call, annotation]) => {
                    before.push(call.id());
                    cross(call.operands().at(0), tile, self.reader.of_results(annotation)?.first())?
                }
                None => cross(tile, tile, None)?,
            });
        }
        for (position, (result, tile)) in zip(op.results(), body.yielded()).enumerate() {
            exits.push(
                match (
                    &boundary,
                    way_out(result).and_then(|call| Some((call, call.single_result()?))),
                ) {
                    (Some(boundary), _) => cross(result, tile, boundary.exits.get(position))?,
                    (None, Some((call, whole))) => {
                        after.push(call.id());
                        after.extend(call.operands().at(0).defining_op().map(Op::id));
                        cross(whole, tile, self.reader.of_results(call)?.first())?
                    }
                    (None, None) => cross(result, tile, None)?,
                },
            );
        }

        let tile_types = Vec::from_iter(body.yielded().types().cloned());
        let body = self.as_function_body(module, id, &entries)?;
        let function = add_function(module, body, "shard_map", &location)?;
        let devices =
            Vec::from_iter((0..self.reader.devices).filter(|&device| free.tile(device) == 0));
        let idle =
            if free.is_whole() { function.clone() } else { self.idle_function(module, &location)? };
        let row = (0..self.reader.devices)
            .map(|it| if free.tile(it) == 0 { &function } else { &idle }.clone());
        let programs = Attribute::Array([Attribute::Array(row.collect())].into());

        let (mut emit, mut operands) = (Emit::before(module, id), vec![Vec::new(); devices.len()]);
        for Crossing { whole, annotation, .. } in &entries {
            let parts =
                self.parts_of(&mut emit, *whole, &annotation.parts, annotation.reduction)?;
            zip(&mut operands, &devices)
                .for_each(|(own, &device)| own.push(parts[annotation.parts.tile(device)]));
        }
        let state = OpState::new(RunParallel::def())
            .operands(operands.concat())
            .attribute("programs", programs);
        let tiles =
            emit.0.values(state.result_types(devices.iter().flat_map(|_| tile_types.clone())))?;
        for (position, Crossing { whole, annotation, .. }) in exits.iter().enumerate() {
            let pieces = annotation.parts.then(&Cut::joint(&annotation.cuts));
            let held = |piece| {
                devices.iter().position(|&device| pieces.tile(device) == piece).unwrap_or(0)
            };
            let held = Vec::from_iter(
                (0..pieces.count()).map(|piece| tiles[held(piece) * exits.len() + position]),
            );
            let parts = held.chunks(pieces.count() / annotation.parts.count());
            let parts = parts
                .map(|tiles| emit.join(tiles.to_vec(), &annotation.cuts))
                .collect::<Result<Vec<_>>>()?;
            let joined = emit.reduce(&parts, annotation.reduction)?;
            emit.0.module_mut().replace_all_uses(*whole, joined);
            self.shardings.rename(*whole, joined);
            if parts.len() > 1 {
                self.parts.insert(joined, Parts::new(annotation, parts));
            }
        }
        for op in after.into_iter().chain([id]).chain(before) {
            if !module.op(op).is_used() {
                module.erase_op(op);
            }
        }
        Ok(())
    }

    /// Takes the body out of `id`, and makes it take the whole of each of `entries`.
    fn as_function_body(
        &self,
        module: &mut Module,
        id: OpId,
        entries: &[Crossing],
    ) -> Result<RegionId> {
        let op = module.op(id);
        let (body, location) = (op.regions().next().expect("it has a body"), op.location().clone());
        let inside = FxHashSet::from_iter(op.walk().skip(1).map(Op::id));
        let block = body.entry().expect("it has a body");
        let [first, end] =
            [block.first(), block.last()].map(|op| op.expect("it has a terminator").id());
        let (body, block, old_arguments) = (body.id(), block.id(), block.arguments().len());
        for entry in entries {
            let argument = module.add_argument(
                block,
                module.value(entry.whole).ty().clone(),
                location.clone(),
            );
            let tile = Emit::before(module, first).own_tile(
                argument,
                &entry.annotation.cuts,
                self.reader.devices,
            )?;
            let uses = module.value(entry.tile).uses().map(|it| (it.user.id(), it.position));
            for (user, position) in Vec::from_iter(uses.filter(|it| inside.contains(&it.0))) {
                module.set_operand(user, position, tile);
            }
        }
        module.retain_arguments(block, |position| position >= old_arguments);
        let tiles = module.op(end).operands().ids().to_vec();
        let end_state = OpState::from(func::Return::build(&tiles)).at(location);
        let new_end = module.create_op(end_state)?;
        module.move_op(new_end, InsertPoint::Before(end));
        module.erase_op(end);
        Ok(module.take_region(body))
    }

    /// The function of a device that has nothing to do.
    fn idle_function(&mut self, module: &mut Module, location: &Location) -> Result<Attribute> {
        if let Some(known) = &self.idle {
            return Ok(known.clone());
        }
        let mut builder = Builder::new(module, InsertPoint::End(module.body().id()));
        let body =
            builder.region([], |inner, _| inner.insert(func::Return::build(&[])).map(drop))?;
        Ok(self.idle.insert(add_function(module, body, "idle", location)?).clone())
    }
}

/// The values from outside that the ops in `op` use.
fn captures(op: Op<'_>) -> Vec<Value<'_>> {
    let mut known = FxHashSet::default();
    let mut captures = Vec::new();
    for inner in op.walk() {
        if inner != op {
            captures.extend(inner.operands().iter().filter(|operand| known.insert(operand.id())));
        }
        known.extend(inner.results().ids());
        known.extend(inner.regions().flat_map(|region| region.arguments().ids()));
    }
    captures
}

/// Returns the symbol of the new function.
fn add_function(
    module: &mut Module,
    body: RegionId,
    stem: &str,
    location: &Location,
) -> Result<Attribute> {
    let (symbols, region) = (module.symbols(), module.region(body));
    let name =
        (0..).map(|number| format!("{stem}.{number}")).find(|name| symbols.get(name).is_none());
    let name = name.expect("names are endless");
    let [inputs, results] =
        [region.arguments(), region.yielded()].map(|it| Vec::from_iter(it.types().cloned()));
    let state = OpState::new(Func::def())
        .attribute("sym_name", name.as_str())
        .attribute("sym_visibility", "private")
        .attribute("function_type", Type::from(FunctionType::new(inputs, results)))
        .regions([body])
        .result_types([])
        .at(location.clone());
    let function = module.create_op(state)?;
    module.move_op(function, InsertPoint::End(module.body().id()));
    Ok(SymbolRef::new(&name).into())
}
