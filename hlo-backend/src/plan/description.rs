//! What profiles and errors say about a kernel.

use hlo_ops::dialects::stablehlo::AnyOp;
use hlo_ops::ir::{Location, Op, OpName, Region, Type};

use crate::analysis;
use crate::analysis::shape::{bytes_of, len_of};
use crate::analysis::structure::computations;

/// Kept in a form that is cheap to make, since most programs are never profiled.
pub(crate) struct Description {
    location: Location,
    ty: Option<Type>,
    ops: Vec<OpName>,
    pub flops: f64,
    pub bytes: f64,
}

impl Description {
    /// Describes an LMHLO op or a group, which has the ops of `body` if it is a fusion.
    pub(crate) fn new(op: Op<'_>, body: Option<Region<'_>>) -> Self {
        let ops = || body.into_iter().flat_map(computations);
        let contractions = ops()
            .filter(|op| matches!(op.cast(), Some(AnyOp::DotGeneral(_) | AnyOp::Convolution(_))));
        let products =
            contractions.map(|op| len_of(op.results().at(0)) as f64 * analysis::steps(op));
        let result = body.map_or(op.operands().get(0), |body| body.yielded().get(0));
        Self {
            location: op.location().clone(),
            ty: result.map(|result| result.ty().clone()),
            ops: ops().map(|op| op.kind().clone()).collect(),
            flops: 2.0 * products.sum::<f64>(),
            bytes: op
                .operands()
                .iter()
                .chain(op.results().iter())
                .map(|it| bytes_of(it) as f64)
                .sum(),
        }
    }

    /// Describes a loop or a branch by the ops that are directly in it.
    pub(crate) fn of_control(op: Op<'_>) -> Self {
        let inside = op.regions().flat_map(computations);
        let largest = op.results().iter().max_by_key(|&result| bytes_of(result));
        Self {
            location: op.location().clone(),
            ty: largest.map(|result| result.ty().clone()),
            ops: std::iter::once(op).chain(inside).map(|op| op.kind().clone()).collect(),
            flops: 0.0,
            bytes: 0.0,
        }
    }

    pub(crate) fn location(&self) -> &Location {
        &self.location
    }

    /// Its line in the source, and its ops.
    pub(crate) fn source(&self) -> String {
        let mut counts: Vec<(&str, usize)> = Vec::new();
        for name in self.ops.iter().map(OpName::as_str) {
            let name = name.strip_prefix("stablehlo.").unwrap_or(name);
            match counts.iter_mut().find(|(known, _)| *known == name) {
                Some((_, count)) => *count += 1,
                None => counts.push((name, 1)),
            }
        }
        let line = self.location.position().map(|position| format!("line {}:", position.line));
        let ops = counts.into_iter().map(|(name, count)| match count {
            1 => name.to_owned(),
            _ => format!("{name}*{count}"),
        });
        line.into_iter().chain(ops).collect::<Vec<_>>().join(" ")
    }

    /// The sizes and the element type of its first result.
    pub(crate) fn result(&self) -> String {
        let ty = self.ty.as_ref().map_or(String::new(), Type::to_string);
        ty.split_once('<').map_or("", |(_, ty)| &ty[..ty.len() - 1]).to_owned()
    }
}
