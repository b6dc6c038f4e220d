//! What each routine takes and gives.

use crate::array::{Array, Element};

/// A computation on one matrix. Operands and results are those of JAX's call to the routine named.
///
/// `info` is zero on success; `lower` chooses the triangle that is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are LAPACK's options, described with each variant")]
pub enum Routine {
    /// `getrf`: `a` to `lu, pivots, info`.
    Lu,
    /// `potrf`: `a` to `factor, info`.
    Cholesky { lower: bool },
    /// `a` to `factor`, with zeros in its other triangle, and NaNs in its own if there is none.
    CholeskyOrNan { lower: bool },
    /// `trsm`: `a, b` to the `x` with `op(a) x = b`, or with `x op(a) = b` unless `left`.
    TriangularSolve { left: bool, lower: bool, transpose: bool, conjugate: bool, unit: bool },
    /// `gtsv`: `below, diagonal, above, b` to three diagonals of the factor, `x, info`.
    TridiagonalSolve,
    /// The same operands to `x`, with each pivot that would make it overflow moved away from zero.
    PerturbedTridiagonalSolve,
    /// `geqrf`: `a` to `reflectors, taus`.
    Qr,
    /// `geqp3`: `a, fixed_columns` to `reflectors, columns, taus`.
    PivotedQr,
    /// `orgqr`: `reflectors, taus` to `q`.
    FormQ,
    /// `ormqr`: `reflectors, taus, c` to the product of `q` or its `adjoint` with `c`.
    ApplyQ { left: bool, adjoint: bool },
    /// `gehrd`: `a` to `reflectors, taus, info`, for rows `low` to `high` counted from one.
    Hessenberg { low: usize, high: usize },
    /// `sytrd`: `a` to `reflectors, diagonal, off_diagonal, taus, info`.
    Tridiagonal { lower: bool },
    /// `syevd`: `a` to `vectors, values, info`.
    HermitianEigen { lower: bool, vectors: bool },
    /// `gesdd` and `gesvd`: `a` to `a, values, u, vh, info`; full or thin, as the results' shapes say.
    /// Without `vectors`, `u` and `vh` may have any size and are not written.
    Svd { vectors: bool },
    /// `gees`: `a` to `t, z, values, 0, info`. Real values come as their two parts.
    Schur { vectors: bool },
    /// `geev`: `a` to `values, left, right, info`. Real values come as their two parts.
    Eigen { left: bool, right: bool },
}

/// One of the arrays that a routine works on in place.
pub struct Argument {
    pub element: Element,
    /// Without the batch dimensions.
    pub shape: Vec<usize>,
    /// The operand that it starts as. Others start as zeros.
    pub operand: Option<usize>,
    /// Its working copy is in single precision. Integers and real spectra are kept as `f64`.
    pub is_single: bool,
}

/// The arguments of a call: its results in order, then the operands that become no result.
pub struct Signature {
    /// The type that the routine computes in.
    pub element: Element,
    pub batch: Vec<usize>,
    pub arguments: Vec<Argument>,
    pub results: usize,
}

impl Signature {
    /// What `routine` needs for the sizes of these arrays. `None` if no call has such sizes.
    pub fn new(routine: Routine, operands: &[Array], results: &[Array]) -> Option<Self> {
        use Routine::{PerturbedTridiagonalSolve, TridiagonalSolve};
        let is_banded = matches!(routine, TridiagonalSolve | PerturbedTridiagonalSolve);
        let main = operands.get(if is_banded { 3 } else { 0 })?;
        let element = Some(main.element).filter(|&element| element != Element::I32)?;
        let (batch, &[m, n]) = main.shape.split_last_chunk()?;
        let (k, before_last) = (m.min(n), n.saturating_sub(1));

        // The QR iteration is bound by latency, so that it gains nothing from single precision.
        let is_iterative = matches!(routine, Routine::Schur { .. } | Routine::Eigen { .. });
        let computed = if is_iterative { element.double() } else { element };
        let of = |element: Element, shape: &[usize]| {
            let is_single = element == computed && element.real() == Element::F32;
            Argument { element, shape: shape.into(), operand: None, is_single }
        };
        let input =
            |operand, shape: &[usize]| Argument { operand: Some(operand), ..of(element, shape) };
        let (whole, square, info) = (input(0, &[m, n]), input(0, &[n, n]), of(Element::I32, &[]));
        let vector = |len| of(element, &[len]);
        let reals = |len| Argument { is_single: false, ..of(element.real(), &[len]) };
        let matrix_in = |array: Option<&Array>| array?.shape.last_chunk::<2>().copied();
        let taus =
            || Some(input(1, &[*operands.get(1)?.shape.last().filter(|&&count| count <= k)?]));
        let bands = || [0, 1, 2].map(|operand| input(operand, &[m]));
        let eigenvalues = (0..if element.is_complex() { 1 } else { 2 }).map(|_| vector(n));

        let (mut arguments, others): (Vec<_>, Vec<_>) = match routine {
            Routine::Lu => (vec![whole, of(Element::I32, &[k]), info], vec![]),
            Routine::Cholesky { .. } => (vec![square, info], vec![]),
            Routine::CholeskyOrNan { .. } => (vec![square], vec![]),
            Routine::TriangularSolve { left, .. } => {
                let mut shape = matrix_in(operands.get(1))?;
                shape[usize::from(!left)] = n;
                (vec![input(1, &shape)], vec![square])
            }
            TridiagonalSolve => {
                (bands().into_iter().chain([input(3, &[m, n]), info]).collect(), vec![])
            }
            PerturbedTridiagonalSolve => (vec![input(3, &[m, n])], bands().into()),
            Routine::Qr => (vec![whole, vector(k)], vec![]),
            Routine::PivotedQr => {
                let columns = Argument { operand: Some(1), ..of(Element::I32, &[n]) };
                (vec![whole, columns, vector(k)], vec![])
            }
            Routine::FormQ => (vec![whole], vec![taus().filter(|_| n <= m)?]),
            Routine::ApplyQ { left, .. } => {
                let mut shape = matrix_in(operands.get(2))?;
                shape[usize::from(!left)] = m;
                (vec![input(2, &shape)], vec![whole, taus()?])
            }
            Routine::Hessenberg { low, high } if low == 0 || high > n => return None,
            Routine::Hessenberg { .. } => (vec![square, vector(before_last), info], vec![]),
            Routine::Tridiagonal { .. } => {
                (vec![square, reals(n), reals(before_last), vector(before_last), info], vec![])
            }
            Routine::HermitianEigen { .. } => (vec![square, reals(n), info], vec![]),
            Routine::Svd { vectors: false } => {
                let [u, vh] = [2, 3].map(|at| Some(of(element, &matrix_in(results.get(at))?)));
                (vec![whole, reals(k), u?, vh?, info], vec![])
            }
            Routine::Svd { vectors: true } => {
                let is_thin =
                    matrix_in(results.get(2))?[1] == k && matrix_in(results.get(3))?[0] == k;
                let [u, vh] = if is_thin { [[m, k], [k, n]] } else { [[m, m], [n, n]] };
                (vec![whole, reals(k), of(element, &u), of(element, &vh), info], vec![])
            }
            Routine::Schur { .. } => {
                let forms = [square, of(element, &[n, n])].into_iter();
                (forms.chain(eigenvalues).chain([of(Element::I32, &[]), info]).collect(), vec![])
            }
            Routine::Eigen { .. } => {
                let vectors = [(); 2].map(|()| of(element.complex(), &[n, n]));
                (eigenvalues.chain(vectors).chain([info]).collect(), vec![square])
            }
        };
        let results = arguments.len();
        arguments.extend(others);
        Some(Self { element: computed, batch: batch.to_vec(), arguments, results })
    }

    /// Whether a call has exactly these arrays.
    pub fn accepts(&self, operands: &[Array], results: &[Array]) -> bool {
        let fits = |argument: &Argument, array: &Array| {
            array.element == argument.element
                && array.shape.iter().eq(self.batch.iter().chain(&argument.shape))
        };
        let mut inputs = self.arguments.iter().filter_map(|it| Some((it, it.operand?)));
        inputs.clone().count() == operands.len()
            && inputs.all(|(argument, position)| fits(argument, &operands[position]))
            && results.len() == self.results
            && self.arguments.iter().zip(results).all(|(argument, array)| fits(argument, array))
    }
}
