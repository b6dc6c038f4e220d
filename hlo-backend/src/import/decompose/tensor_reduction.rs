//! A `reduce` whose body takes tensors, as a loop that combines neighbouring slices in a tree.

use hlo_ops::dialects::stablehlo::{
    Add, AnyOp, ComparisonDirection, Concatenate, Divide, DynamicSlice, DynamicUpdateSlice,
    Multiply, Remainder, Select, Transpose, While,
};
use hlo_ops::ir::{ElementType, Op, OpId, OpState, Type, ValueId, ValueMap};

use super::Result;
use crate::analysis::accumulator::{UNDEFINED_TENSOR_BODY, spanned_dimensions};
use crate::analysis::structure::computations;
use crate::edit::{Replacement, Replacer, Rule, dims};

pub fn rule(op: Op<'_>) -> Option<Rule> {
    let (AnyOp::Reduce(_) | AnyOp::ReduceWindow(_)) = op.cast()? else { return None };
    let body = op.regions().next()?;
    body.arguments().types().any(|ty| ty.static_shape() != Some(&[])).then_some(reduce)
}

/// Each input becomes a table of the body's operands. It has a column for each slice of the result,
/// the initial value in its first row, and a further row for each step.
struct Table {
    rows: usize,
    columns: usize,
    cell: Vec<usize>,
}

fn reduce(emit: &mut Replacer<'_>) -> Replacement {
    let operands = emit.operands();
    let (inputs, inits) = operands.split_at(operands.len() / 2);
    let (cell, result) = (emit.shape(inits[0])?, emit.shape(emit.result(0))?);
    let is_uniform = inits.iter().all(|&init| emit.shape(init).is_ok_and(|shape| shape == cell));
    let (Some(AnyOp::Reduce(op)), Some(spanned), true) =
        (emit.op().cast(), spanned_dimensions(&result, &cell), is_uniform)
    else {
        return Err(emit.op().error(UNDEFINED_TENSOR_BODY));
    };
    let shape = emit.shape(inputs[0])?;
    let (reduced, kept): (Vec<_>, Vec<_>) =
        (0..shape.len()).partition(|&dim| op.dimensions().contains(&(dim as i64)));
    let across: Vec<_> = (0..result.len()).filter(|dim| !spanned.contains(dim)).collect();
    let steps: usize = reduced.iter().map(|&dim| shape[dim]).product();
    let columns = across.iter().map(|&dim| result[dim]).product();
    let table = Table { rows: steps + 1, columns, cell };

    let stored = [across, spanned].concat();
    let order = dims(reduced.into_iter().chain(stored.iter().map(|&dim| kept[dim])));
    let mut tables = Vec::new();
    for (&input, &init) in inputs.iter().zip(inits) {
        let first =
            emit.broadcast(init, &table.shape(1), &Vec::from_iter(2..2 + table.cell.len()))?;
        let rest = emit.value(Transpose::build(input, &order))?;
        let rest = emit.reshape(rest, &table.shape(steps))?;
        tables.push(emit.value(Concatenate::build(&[first, rest], 0))?);
    }
    if steps > 0 && columns > 0 {
        tables = table.combine(emit, &tables)?;
    }
    let sizes: Vec<_> = stored.iter().map(|&dim| result[dim]).collect();
    let back = dims((0..result.len()).filter_map(|dim| stored.iter().position(|&it| it == dim)));
    let total = |table| {
        let first = emit.narrow(table, 0, 0..1)?;
        let first = emit.reshape(first, &sizes)?;
        emit.value(Transpose::build(first, &back))
    };
    tables.into_iter().map(total).collect::<Result<_>>().map(Some)
}

impl Table {
    fn shape(&self, rows: usize) -> Vec<usize> {
        [&[rows, self.columns], &self.cell[..]].concat()
    }

    /// Runs the loop, which leaves the totals in the first row. Before the tables, it carries the
    /// distance between the rows that it combines and the number of the next cell to replace.
    fn combine(&self, emit: &mut Replacer<'_>, tables: &[ValueId]) -> Result<Vec<ValueId>> {
        let counters =
            [emit.integer(ElementType::I64, &[], 1)?, emit.integer(ElementType::I64, &[], 0)?];
        let carried = [&counters, tables].concat();
        let types: Vec<Type> = carried.iter().map(|&it| emit.builder.ty(it).clone()).collect();
        let condition = emit.region(types.clone(), |emit, carried| {
            let rows = emit.integer_like(carried[0], self.rows as i128)?;
            Ok(vec![emit.compare(carried[0], ComparisonDirection::Lt, rows)?])
        })?;
        let body = emit.region(types.clone(), |emit, carried| self.step(emit, carried))?;
        let state = OpState::new(While::def()).operands(carried).regions([condition, body]);
        Ok(emit.builder.values(state.result_types(types))?.split_off(counters.len()))
    }

    fn step(&self, emit: &mut Replacer<'_>, carried: &[ValueId]) -> Result<Vec<ValueId>> {
        let (distance, cell, tables) = (carried[0], carried[1], &carried[2..]);
        let (columns, zero) = (self.columns as i128, emit.integer_like(cell, 0)?);
        let pair = emit.with_integer(Divide::def(), cell, columns)?;
        let column = emit.with_integer(Remainder::def(), cell, columns)?;
        let double = emit.apply(Add::def(), [distance, distance])?;
        let row = emit.apply(Multiply::def(), [pair, double])?;
        let partner = emit.apply(Add::def(), [row, distance])?;
        let start = |row| [vec![row, column], vec![zero; self.cell.len()]].concat();
        let one_cell = [&[1, 1], &self.cell[..]].concat();

        let mut arguments = Vec::new();
        for row in [row, partner] {
            for &table in tables {
                let slice =
                    emit.value(DynamicSlice::build(table, &start(row), &dims(one_cell.clone())))?;
                arguments.push(emit.reshape(slice, &self.cell)?);
            }
        }
        let totals = inline_body(emit, &arguments);

        // The distance doubles when the next pair would have no second row.
        let next = emit.with_integer(Add::def(), cell, 1)?;
        let pair = emit.with_integer(Divide::def(), next, columns)?;
        let row_after = emit.apply(Multiply::def(), [pair, double])?;
        let partner = emit.apply(Add::def(), [row_after, distance])?;
        let rows = emit.integer_like(partner, self.rows as i128)?;
        let goes_on = emit.compare(partner, ComparisonDirection::Lt, rows)?;
        let mut results = vec![
            emit.apply(Select::def(), [goes_on, distance, double])?,
            emit.apply(Select::def(), [goes_on, next, zero])?,
        ];
        for (&table, total) in tables.iter().zip(totals) {
            let total = emit.reshape(total, &one_cell)?;
            results.push(emit.value(DynamicUpdateSlice::build(table, total, &start(row)))?);
        }
        Ok(results)
    }
}

/// Copies the body of the op being replaced, and returns what it yields.
fn inline_body(emit: &mut Replacer<'_>, arguments: &[ValueId]) -> Vec<ValueId> {
    let (body, mut copies) = (emit.op().regions().next().expect("a body"), ValueMap::new());
    copies.insert_all(body.arguments().ids(), arguments);
    let ops: Vec<OpId> = computations(body).map(Op::id).collect();
    let (yielded, point) = (body.yielded().ids().to_vec(), emit.builder.point());
    for op in ops {
        emit.builder.module_mut().clone_op(op, point, &mut copies);
    }
    yielded.into_iter().map(|value| copies.get(value)).collect()
}
