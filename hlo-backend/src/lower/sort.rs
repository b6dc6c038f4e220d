//! `sort` and `top_k` on the hand-written kernels.

use hlo_kernels::{Sort, TopK};
use hlo_ops::dialects::{chlo, stablehlo};
use hlo_ops::ir::{Diagnostic, Op, Value};

use super::codegen;
use super::kernel::input_buffer;
use crate::analysis::Fusion;
use crate::analysis::shape::{len_of, shape_of};
use crate::analysis::sort_keys::{key_kind, sort_keys};
use crate::analysis::structure::captures;
use crate::plan::{Order, Sorting};

/// `None` if `op` does not sort, or its rows are too long for the kernels.
pub(super) fn lower<'m>(op: Op<'m>, fusion: &Fusion<'m>) -> Result<Option<Sorting>, Diagnostic> {
    let captured: Vec<Value<'m>> =
        captures(op).into_iter().filter(|value| fusion.inputs.contains(value)).collect();
    let order = match (op.cast(), op.cast()) {
        (Some(op), _) => sort(op, &captured)?,
        (_, Some(op)) => top_k(op).filter(TopK::is_supported).map(Order::TopK),
        _ => None,
    };
    let read = op.operands().iter().chain(captured);
    let inputs = read.map(|value| input_buffer(fusion, value)).collect::<Option<_>>();
    let outputs = op.results().iter().map(|result| {
        Some(fusion.inputs.len() + fusion.outputs.iter().position(|&output| output == result)?)
    });
    Ok(order.zip(inputs).map(|(order, inputs)| Sorting {
        order,
        inputs,
        outputs: outputs.collect(),
    }))
}

fn width(value: Value<'_>) -> usize {
    value.ty().element().map_or(0, |element| element.byte_size())
}

fn sort(op: stablehlo::Sort<'_>, captured: &[Value<'_>]) -> Result<Option<Order>, Diagnostic> {
    let first = op.inputs().at(0);
    let sort = Sort {
        sizes: shape_of(first).to_vec(),
        dimension: op.dimension().rem_euclid(shape_of(first).len() as i64) as usize,
        widths: op.inputs().iter().map(width).collect(),
        keys: sort_keys(op.comparator()).unwrap_or_default(),
    };
    Ok(match sort.is_supported() {
        false => None,
        true if sort.keys.is_empty() => {
            let comparator = codegen::comparator(op.comparator(), len_of(first), captured)?;
            Some(Order::Comparator(sort, comparator.into()))
        }
        true => Some(Order::Keys(sort)),
    })
}

fn top_k(op: chlo::TopK<'_>) -> Option<TopK> {
    let (&length, rows) = shape_of(op.operand()).split_last()?;
    let kind = key_kind(op.operand().ty().element()?, true)?;
    let (rows, k) = (rows.iter().product(), op.k() as usize);
    Some(TopK { rows, length, k, width: width(op.operand()), kind, largest: true })
}
