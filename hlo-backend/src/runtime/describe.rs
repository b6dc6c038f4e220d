//! What profiles and errors say about a kernel.

use std::time::Duration;

use hlo_ops::dialects::stablehlo::AnyOp;
use hlo_ops::ir::{Location, Op, OpName, Region, Type};

use crate::analysis::graph::{bytes, size};
use crate::{KernelProfile, analysis};

/// Kept in a form that is cheap to make, since most programs are never profiled.
pub(super) struct Description {
    location: Location,
    ty: Option<Type>,
    ops: Vec<OpName>,
    flops: f64,
    bytes: f64,
}

impl Description {
    /// Describes an LMHLO op that has the ops of `body`, if it is a fusion.
    pub(super) fn new(op: Op<'_>, body: Option<Region<'_>>) -> Self {
        let ops = || body.into_iter().flat_map(Region::ops).filter(|op| op.next().is_some());
        let contractions = ops()
            .filter(|op| matches!(op.cast(), Some(AnyOp::DotGeneral(_) | AnyOp::Convolution(_))));
        let products = contractions.map(|op| size(op.results().at(0)) as f64 * analysis::steps(op));
        let result = body.map_or(op.operands().get(0), |body| body.yielded().get(0));
        Self {
            location: op.location().clone(),
            ty: result.map(|result| result.ty().clone()),
            ops: ops().map(|op| op.kind().clone()).collect(),
            flops: 2.0 * products.sum::<f64>(),
            bytes: op.operands().iter().map(|buffer| bytes(buffer) as f64).sum(),
        }
    }

    pub(super) fn location(&self) -> &Location {
        &self.location
    }

    pub(super) fn blank_profile(&self, kind: &str) -> KernelProfile {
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
        let ty = self.ty.as_ref().map_or(String::new(), Type::to_string);
        KernelProfile {
            name: format!(
                "{kind} {}",
                ty.split_once('<').map_or("", |(_, ty)| &ty[..ty.len() - 1])
            ),
            source: line.into_iter().chain(ops).collect::<Vec<_>>().join(" "),
            calls: 0,
            time: Duration::ZERO,
            flops_per_call: self.flops,
            bytes_per_call: self.bytes,
        }
    }
}
