//! JAX's calls to LAPACK, and the ops that are such a call. `hlo-linalg` serves them.

use hlo_cpu::Cpu;
use hlo_linalg::{Array, Element, Factorization, Routine};
use hlo_ops::dialects::stablehlo::{AnyOp, CustomCall, Transposition};
use hlo_ops::ir::{Attribute, DenseElements, ElementType, Op, Values};
use smallvec::SmallVec;

use super::outputs::Outputs;
use super::{Fault, Result, backend_option};
use crate::tensor::TensorView;

/// Each element type, with the letter that starts the names of LAPACK's routines for it.
static ELEMENTS: [(ElementType, Element, &str); 5] = [
    (ElementType::F32, Element::F32, "s"),
    (ElementType::F64, Element::F64, "d"),
    (ElementType::C64, Element::C64, "c"),
    (ElementType::C128, Element::C128, "z"),
    (ElementType::I32, Element::I32, ""),
];

/// A routine, and the arrays that it takes and gives.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct LapackCall {
    pub routine: Routine,
    operands: Vec<Array>,
    results: Vec<Array>,
}

impl LapackCall {
    /// Fails unless the arrays are those that `routine` needs.
    fn new(routine: Routine, operands: Vec<Array>, results: Vec<Array>) -> Result<Self> {
        let call = Self { routine, operands, results };
        call.link()?;
        Ok(call)
    }

    /// `None` unless the target is one of the routines.
    pub fn of_custom_call(op: CustomCall<'_>) -> Result<Option<Self>> {
        let describe = |routine| {
            // Without layouts the routine is handed row-major memory, as under XLA.
            let operands = arrays(op.operands(), Some(&op.operand_layouts().unwrap_or_default()))?;
            let results = arrays(op.results(), Some(&op.result_layouts().unwrap_or_default()))?;
            Self::new(routine, operands, results)
        };
        let call = routine(op).and_then(|routine| routine.map(describe).transpose());
        call.map_err(|fault| match fault {
            Fault::Message(why) => format!("calls `{}`, but {why}", op.call_target_name()).into(),
            located => located,
        })
    }

    /// `None` unless `op` is a `cholesky` or a `triangular_solve`, which are algorithms rather than
    /// loop nests.
    pub fn of_op(op: Op<'_>) -> Result<Option<Self>> {
        let routine = match op.cast() {
            Some(AnyOp::Cholesky(op)) => Routine::CholeskyOrNan { lower: op.lower() },
            Some(AnyOp::TriangularSolve(op)) => Routine::TriangularSolve {
                left: op.left_side(),
                lower: op.lower(),
                transpose: op.transpose_a() != Transposition::NoTranspose,
                conjugate: op.transpose_a() == Transposition::Adjoint,
                unit: op.unit_diagonal(),
            },
            _ => return Ok(None),
        };
        Self::new(routine, arrays(op.operands(), None)?, arrays(op.results(), None)?).map(Some)
    }

    pub fn link(&self) -> Result<Factorization> {
        Ok(Factorization::new(self.routine, self.operands.clone(), self.results.clone())?)
    }

    /// Runs what [`link`](Self::link) has made.
    pub fn run(
        &self,
        factorization: &Factorization,
        cpu: Option<&Cpu>,
        operands: &[TensorView<'_>],
        outputs: Outputs<'_>,
    ) -> Result<()> {
        let operands: SmallVec<[_; 4]> = operands.iter().map(TensorView::as_bytes).collect();
        let mut results = outputs.declared_buffers()?;
        if let (Routine::Svd { vectors: false }, [_, _, u, vh, _]) = (self.routine, &mut *results) {
            // The routine leaves these alone, and the program must not see what they held.
            u.fill(0);
            vh.fill(0);
        }
        factorization
            .run(cpu, &operands, &mut results)
            .map_err(|why| format!("failed: {why}").into())
    }
}

/// The routine that `op` is a valid call of, unless that is to see some matrix transposed.
pub(crate) fn lapack_routine(op: Op<'_>) -> Option<Routine> {
    let call =
        op.cast().map_or_else(|| LapackCall::of_op(op), LapackCall::of_custom_call).ok()??;
    let rank = call.operands.first()?.shape.len();
    let mut matrices =
        call.operands.iter().chain(&call.results).filter(|it| it.shape.len() >= rank);
    matrices.all(|it| !it.is_read_by_columns).then_some(call.routine)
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
