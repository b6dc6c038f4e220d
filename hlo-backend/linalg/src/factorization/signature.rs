//! What each routine takes and gives.

use crate::{Array, Element, Routine};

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
