//! JAX's calls to LAPACK, which `hlo-linalg` serves.

use hlo_linalg::{Array, Element, Factorization, Routine};
use hlo_ops::dialects::stablehlo::CustomCall;
use hlo_ops::ir::{Attribute, DenseElements, ElementType, Op, Values};
use smallvec::SmallVec;

use super::parts::zeros;
use super::{Action, Fault, Result, backend_option, tensor_types};
use crate::tensor::{Tensor, TensorView};

/// Each element type, with the letter that starts the names of LAPACK's routines for it.
static ELEMENTS: [(ElementType, Element, &str); 5] = [
    (ElementType::F32, Element::F32, "s"),
    (ElementType::F64, Element::F64, "d"),
    (ElementType::C64, Element::C64, "c"),
    (ElementType::C128, Element::C128, "z"),
    (ElementType::I32, Element::I32, ""),
];

/// `None` unless the target is one of the routines.
pub(super) fn plan_custom_call(op: CustomCall<'_>) -> Option<Result<Action<'static>>> {
    let target = op.call_target_name();
    let refuse = |fault| match fault {
        Fault::Message(why) => Fault::Message(format!("calls `{target}`, but {why}")),
        located => located,
    };
    let planned = routine(op).transpose()?.and_then(|routine| {
        // Without layouts the routine is handed row-major memory, as under XLA.
        let operands = arrays(op.operands(), Some(&op.operand_layouts().unwrap_or_default()))?;
        let results = arrays(op.results(), Some(&op.result_layouts().unwrap_or_default()))?;
        action(*op, Factorization::new(routine, operands, results)?)
    });
    Some(planned.map_err(refuse))
}

/// Runs `routine` on the operands of an op, whose last two dimensions are rows and columns.
pub(crate) fn plan_routine(op: Op<'_>, routine: Routine) -> Result<Action<'static>> {
    action(
        op,
        Factorization::new(routine, arrays(op.operands(), None)?, arrays(op.results(), None)?)?,
    )
}

fn action(op: Op<'_>, plan: Factorization) -> Result<Action<'static>> {
    let types = tensor_types(op.results().types());
    Ok(Box::new(move |_, operands| {
        let mut results = types.iter().map(zeros).collect::<Result<Vec<_>>>()?;
        let inputs: SmallVec<[_; 4]> = operands.iter().map(TensorView::as_bytes).collect();
        let mut outputs: SmallVec<[_; 6]> = results.iter_mut().map(Tensor::as_bytes_mut).collect();
        plan.run(&inputs, &mut outputs).map_err(|why| format!("failed: {why}"))?;
        drop(outputs);
        Ok(results)
    }))
}

fn routine(op: CustomCall<'_>) -> Result<Option<Routine>> {
    let target = op.call_target_name();
    if target == "tridiagonal_solve_perturbed_ffi" {
        return Ok(Some(Routine::PerturbedTridiagonalSolve));
    }
    let name = target.strip_prefix("lapack_").and_then(|name| name.strip_suffix("_ffi"));
    let Some((letter, name)) = name.and_then(|name| name.split_at_checked(1)) else {
        return Ok(None);
    };
    let Some((element, ..)) = ELEMENTS.iter().find(|entry| entry.2 == letter) else {
        return Ok(None);
    };
    let number = |key: &str| {
        let number = match backend_option(op, key) {
            Some(&Attribute::Bool(flag)) => Some(flag.into()),
            other => other.and_then(Attribute::as_i64).and_then(|it| usize::try_from(it).ok()),
        };
        number.ok_or_else(|| Fault::from(format!("it lacks the option `{key}`")))
    };
    // Whether an option is one of the letters in `yes` rather than one of those in `no`.
    let choice = |key: &str, yes: &str, no: &str| {
        let code = number(key)?;
        let has = |letters: &str| letters.bytes().any(|letter| usize::from(letter) == code);
        let refusal = || format!("its option `{key}` is not the code of a letter in `{yes}{no}`");
        if has(yes) || has(no) { Ok(has(yes)) } else { Err(Fault::from(refusal())) }
    };
    let lower = || choice("uplo", "L", "U");
    let routine = match name {
        "getrf" => Routine::Lu,
        "potrf" => Routine::Cholesky { lower: lower()? },
        "trsm" => Routine::TriangularSolve {
            left: choice("side", "L", "R")?,
            lower: lower()?,
            transpose: choice("trans_x", "TC", "N")?,
            conjugate: choice("trans_x", "C", "NT")?,
            unit: choice("diag", "U", "N")?,
        },
        "gtsv" => Routine::TridiagonalSolve,
        "geqrf" => Routine::Qr,
        "geqp3" => Routine::PivotedQr,
        "orgqr" | "ungqr" => Routine::FormQ,
        "ormqr" | "unmqr" => {
            Routine::ApplyQ { left: number("left")? != 0, adjoint: number("transpose")? != 0 }
        }
        "gehrd" => Routine::Hessenberg { low: number("low")?, high: number("high")? },
        "sytrd" | "hetrd" => Routine::Tridiagonal { lower: lower()? },
        "syevd" | "heevd" => {
            Routine::HermitianEigen { lower: lower()?, vectors: choice("mode", "V", "N")? }
        }
        "gesdd" | "gesvd" => Routine::Svd { vectors: choice("mode", "AS", "N")? },
        "gees" => {
            choice("sort", "", "N")?;
            Routine::Schur { vectors: choice("mode", "V", "N")? }
        }
        "geev" => Routine::Eigen {
            left: choice("compute_left", "V", "N")?,
            right: choice("compute_right", "V", "N")?,
        },
        _ => return Ok(None),
    };
    match op.operands().types().next().and_then(|ty| ty.element()) {
        Some(found) if found == element => Ok(Some(routine)),
        _ => Err(format!("its first operand does not hold {element}").into()),
    }
}

/// Describes `values`. With `layouts`, a routine sees each matrix in the memory that they ask for.
fn arrays(values: Values<'_>, layouts: Option<&[&DenseElements]>) -> Result<Vec<Array>> {
    let array = |(position, ty): (usize, &hlo_ops::ir::Type)| {
        let element = ELEMENTS.iter().find(|entry| Some(&entry.0) == ty.element());
        let shape = ty.as_tensor().and_then(|tensor| tensor.static_shape());
        let (element, shape) =
            element.zip(shape).ok_or_else(|| format!("no routine takes a {ty}"))?;
        let array = Array::new(element.1, shape);
        let Some(layouts) = layouts else { return Ok(array) };
        let row_major = Vec::from_iter((0..shape.len() as i128).rev());
        let order = layouts.get(position).and_then(|layout| layout.integers());
        match order.map_or_else(|| row_major.clone(), Vec::from_iter)[..] {
            ref order if order == row_major => Ok(array.read_by_columns()),
            [_, _, ref batch @ ..] if batch == &row_major[2..] && is_matrix(values, shape) => {
                Ok(array)
            }
            _ => Err(format!("the layout of its {ty} reorders the batch").into()),
        }
    };
    values.types().enumerate().map(array).collect()
}

/// Whether `shape` has as many dimensions as any of `values`, which only matrices have.
fn is_matrix(values: Values<'_>, shape: &[usize]) -> bool {
    values.types().all(|ty| ty.dims().is_none_or(|dims| dims.len() <= shape.len()))
}
