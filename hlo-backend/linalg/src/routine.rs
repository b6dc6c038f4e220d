//! A call to a factorisation, as plain data.

/// A computation on one matrix. Operands and results are those of JAX's call to the routine named.
///
/// `info` is zero on success; `lower` chooses the triangle that is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// The type of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    /// `i32`.
    I32,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// Pairs of `f32`.
    C64,
    /// Pairs of `f64`.
    C128,
}

#[cfg(feature = "factorizations")]
impl Element {
    pub(crate) fn real(self) -> Self {
        match self {
            Self::C64 => Self::F32,
            Self::C128 => Self::F64,
            other => other,
        }
    }

    pub(crate) fn complex(self) -> Self {
        if self.real() == Self::F32 { Self::C64 } else { Self::C128 }
    }

    pub(crate) fn double(self) -> Self {
        if self.is_complex() { Self::C128 } else { Self::F64 }
    }

    pub(crate) fn is_complex(self) -> bool {
        self != self.real()
    }
}

/// The type of an operand or result: a row-major batch of matrices, vectors or numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the constructors describe the fields")]
pub struct Array {
    pub element: Element,
    pub shape: Vec<usize>,
    pub is_read_by_columns: bool,
}

impl Array {
    /// An array whose last two dimensions, if it holds matrices, are their rows and columns.
    pub fn new(element: Element, shape: &[usize]) -> Self {
        Self { element, shape: shape.to_vec(), is_read_by_columns: false }
    }

    /// Hands each matrix's memory to the routine as it is, to be taken for one column after another.
    #[must_use]
    pub fn read_by_columns(self) -> Self {
        Self { is_read_by_columns: true, ..self }
    }
}
