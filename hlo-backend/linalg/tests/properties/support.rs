//! Running a routine on one matrix, and judging its results.

use bytemuck::{cast_slice, cast_slice_mut};
use hlo_cpu::{Cpu, SimdLevel, Target};
use hlo_linalg::{Array, Element, Factorization, Routine};
use num_complex::Complex64;

use crate::dense::Dense;

pub const ELEMENTS: [Element; 4] = [Element::F32, Element::F64, Element::C64, Element::C128];
pub const INFO: Type<'_> = (Element::I32, &[]);

pub type Type<'a> = (Element, &'a [usize]);

/// The element type under test, and what to call the matrix in a failure.
pub struct Case {
    pub element: Element,
    name: String,
}

impl std::fmt::Display for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} in {:?}", self.name, self.element)
    }
}

impl Case {
    pub fn new(element: Element, name: &str) -> Self {
        Self { element, name: name.into() }
    }

    pub fn is_single(&self) -> bool {
        matches!(self.element, Element::F32 | Element::C64)
    }

    pub fn is_complex(&self) -> bool {
        matches!(self.element, Element::C64 | Element::C128)
    }

    pub fn real(&self) -> Element {
        if self.is_single() { Element::F32 } else { Element::F64 }
    }

    pub fn complex(&self) -> Element {
        if self.is_single() { Element::C64 } else { Element::C128 }
    }

    pub fn epsilon(&self) -> f64 {
        if self.is_single() { f32::EPSILON.into() } else { f64::EPSILON }
    }

    pub fn round(&self, matrix: &Dense) -> Dense {
        decode((self.element, &[matrix.rows, matrix.columns]), &encode(self.element, matrix))
    }

    /// Runs `routine` on matrices of the type under test.
    pub fn run<const N: usize>(
        &self,
        routine: Routine,
        operands: &[&Dense],
        results: [Type<'_>; N],
    ) -> [Dense; N] {
        let shapes = Vec::from_iter(operands.iter().map(|it| [it.rows, it.columns]));
        let typed =
            operands.iter().zip(&shapes).map(|(&it, shape)| ((self.element, &shape[..]), it));
        run(routine, &Vec::from_iter(typed), results)
    }

    /// Allows what rounding does to numbers of the size `scale`.
    #[track_caller]
    pub fn assert_near(&self, what: &str, found: &Dense, expected: &Dense, scale: f64) {
        let roundings = 10.0 + 3.0 * (found.rows.max(found.columns).min(200) as f64).sqrt();
        let (error, unit) = (found.distance(expected), self.epsilon() * scale);
        assert!(error <= roundings * unit, "{what} is off by {} roundings: {self}", error / unit);
    }

    #[track_caller]
    pub fn assert_orthonormal(&self, what: &str, columns: &Dense) {
        let identity = Dense::identity(columns.columns, columns.columns);
        self.assert_near(what, &(&columns.adjoint() * columns), &identity, 2.0 * identity.norm());
    }

    #[track_caller]
    pub fn assert_info(&self, info: &Dense, expected: usize) {
        assert_eq!(info.reals(), [expected as f64], "`info` of {self}");
    }
}

pub fn plan(routine: Routine, operands: &[Type<'_>], results: &[Type<'_>]) -> Factorization {
    let arrays = |types: &[Type<'_>]| types.iter().map(|it| Array::new(it.0, it.1)).collect();
    Factorization::new(routine, arrays(operands), arrays(results)).unwrap()
}

thread_local! {
    /// It shares even the smallest work.
    static CPU: Cpu = {
        let target = Target::new(SimdLevel::Native.isa(), 3).shrunk();
        Cpu::for_target(SimdLevel::Native, target).unwrap()
    };
}

/// Runs on one thread and then on several, which also shows what the first run leaves in the plan's memory.
pub fn run<const N: usize>(
    routine: Routine,
    operands: &[(Type<'_>, &Dense)],
    results: [Type<'_>; N],
) -> [Dense; N] {
    let plan = plan(routine, &Vec::from_iter(operands.iter().map(|it| it.0)), &results);
    let inputs = Vec::from_iter(operands.iter().map(|&((element, _), it)| encode(element, it)));
    let inputs = Vec::from_iter(inputs.iter().map(|words| cast_slice(words)));
    let mut outputs = results.map(|ty| vec![0u32; words(ty)]);
    let mut alone = outputs.clone();
    plan.run(None, &inputs, &mut alone.each_mut().map(|it| bytes_mut(it))).unwrap();
    CPU.with(|cpu| plan.run(Some(cpu), &inputs, &mut outputs.each_mut().map(|it| bytes_mut(it))))
        .unwrap();
    assert!(alone == outputs, "{routine:?} to {results:?} has the same bits on any threads");
    std::array::from_fn(|at| decode(results[at], &outputs[at]))
}

fn bytes_mut(words: &mut [u32]) -> &mut [u8] {
    cast_slice_mut(words)
}

/// How many `u32` an array takes.
pub fn words((element, shape): Type<'_>) -> usize {
    let width = match element {
        Element::I32 | Element::F32 => 1,
        Element::F64 | Element::C64 => 2,
        Element::C128 => 4,
    };
    width * shape.iter().product::<usize>()
}

pub fn encode(element: Element, matrix: &Dense) -> Vec<u32> {
    let (reals, parts) = (matrix.reals(), cast_slice::<_, f64>(&matrix.data));
    let singles = |all: &[f64]| all.iter().map(|&x| (x as f32).to_bits()).collect();
    match element {
        Element::I32 => reals.iter().map(|&x| x as u32).collect(),
        Element::F32 => singles(&reals),
        Element::C64 => singles(parts),
        Element::F64 => cast_slice(&reals).to_vec(),
        Element::C128 => cast_slice(parts).to_vec(),
    }
}

fn decode((element, shape): Type<'_>, words: &[u32]) -> Dense {
    let [rows, columns] = match *shape {
        [count, rows, columns] => [count * rows, columns],
        _ => [0, 1].map(|d| shape.get(d).copied().unwrap_or(1)),
    };
    let single = |at: usize| f64::from(f32::from_bits(words[at]));
    let double = |at: usize| bytemuck::cast([words[2 * at], words[2 * at + 1]]);
    Dense::new(rows, columns, |i, j| {
        let at = i * columns + j;
        match element {
            Element::I32 => f64::from(words[at]).into(),
            Element::F32 => single(at).into(),
            Element::F64 => Complex64::new(double(at), 0.0),
            Element::C64 => Complex64::new(single(2 * at), single(2 * at + 1)),
            Element::C128 => Complex64::new(double(2 * at), double(2 * at + 1)),
        }
    })
}
