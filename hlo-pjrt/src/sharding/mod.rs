//! Programs for several devices.
//!
//! There is no partitioner. Arguments are assembled from their shards, the program runs once on
//! whole tensors, and its results are cut into shards. Only the bodies of manual computations run
//! once for each device.

mod annotation;
mod cut;
mod plain;
mod propagation;
mod rewrite;
mod shards;

use std::iter::zip;

use hlo_ops::dialects::stablehlo::CustomCall;
use hlo_ops::ir::{Module, Op, Type};

use self::annotation::{Annotation, Reader};
pub(crate) use self::plain::text_without_shardy;
pub(crate) use self::shards::Sharding;
use crate::entry::{buffer_shape, main};
use crate::error::{Error, Result};

/// Whether the sharding of each argument and result may be inferred. One entry stands for all.
#[derive(Clone, Debug, Default)]
pub(crate) struct Propagation {
    pub to_parameters: Vec<bool>,
    pub to_results: Vec<bool>,
}

/// The sharding of each argument and result of `@main`, with tuples flattened.
pub(crate) struct Distribution {
    pub parameters: Vec<Sharding>,
    /// If there are none, hosts expect one for the empty tuple that XLA would return.
    pub results: Vec<Sharding>,
}

impl Distribution {
    /// Also rewrites `module` to be run once for each replica, on what [`Sharding::assemble`] gives.
    pub fn of(
        module: &mut Module,
        replicas: usize,
        partitions: usize,
        hints: &Propagation,
    ) -> Result<Self> {
        let function = main(module)?;
        let types = [function.argument_types().to_vec(), function.result_types().to_vec()];
        let annotations = match partitions {
            1 => types
                .each_ref()
                .map(|types| types.iter().map(|ty| Annotation::whole(rank(ty), false)).collect()),
            _ => {
                let mut reader = Reader::new(partitions);
                rewrite::prepare(module)?;
                let function = main(module)?;
                let mut shardings = propagation::run(function, &mut reader, hints)?;
                rewrite::run(module, function.id(), &mut reader, &mut shardings, replicas)?;
                [shardings.parameters, shardings.results]
            }
        };
        let (mut parameters, mut results) = (Vec::new(), Vec::new());
        for (side, shardings) in [&mut parameters, &mut results].into_iter().enumerate() {
            for (ty, annotation) in zip(&types[side], &annotations[side]) {
                let annotation = (!matches!(ty, Type::Tuple(_))).then_some(annotation);
                for leaf in Type::leaves([ty]) {
                    shardings.push(sharding(leaf, annotation, [replicas, partitions])?);
                }
            }
        }
        if results.is_empty() {
            results.push(Sharding::new(None, &Annotation::whole(0, false), replicas, partitions));
        }
        Ok(Self { parameters, results })
    }
}

/// Only a tensor with a static shape and an annotation is ever cut.
fn sharding(
    ty: &Type,
    annotation: Option<&Annotation>,
    [replicas, partitions]: [usize; 2],
) -> Result<Sharding> {
    let whole = Annotation::whole(ty.dims().map_or(0, <[_]>::len), false);
    let Some(dims) = ty.dims().filter(|_| ty.static_shape().is_none()) else {
        let annotation = annotation.unwrap_or(&whole);
        return Ok(Sharding::new(ty.static_shape(), annotation, replicas, partitions));
    };
    if replicas > 1 {
        return Err(Error::unimplemented(format_args!("replicas cannot take or give a {ty}")));
    }
    Ok(Sharding::new(Some(&buffer_shape(dims)), &whole, 1, partitions))
}

/// Zero for what has no static shape, since that is never cut.
fn rank(ty: &Type) -> usize {
    ty.static_shape().map_or(0, <[_]>::len)
}

fn calls(op: Op<'_>, target: &str) -> bool {
    op.cast::<CustomCall>().is_some_and(|call| call.call_target_name() == target)
}
