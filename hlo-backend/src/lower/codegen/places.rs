//! Where the elements of a tensor are, in the loop program under construction.

use std::rc::Rc;

use hlo_loops::{Buffer, Builder, Program};
use hlo_ops::ir::{Diagnostic, Location, Module, Op, Value, ValueId};
use rustc_hash::FxHashMap;

use crate::analysis::shape::{SHORT, len_of, shape_of};
use crate::plan::Description;
use crate::scalar::Scalar;

/// A larger tensor may leave the first-level cache, where writing it in another order is slow.
const MAX_REORDERED_LEN: usize = 4096;
/// Along a dimension of a few vectors, combining the lanes is most of a sum.
const MAX_AWKWARD_SIZE: usize = 64;

/// The order of a tensor's dimensions in memory: row-major, but for one that may be moved last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct DimOrder {
    innermost: Option<usize>,
}

impl DimOrder {
    pub(crate) const ROW_MAJOR: Self = DimOrder { innermost: None };

    /// The layout of a private copy of `value`: a list of points becomes a row for each axis.
    pub(crate) fn for_vectors(value: Value) -> Self {
        let shape = shape_of(value);
        let last = shape.iter().rev().find(|&&size| size > 1);
        if last.is_none_or(|&size| size >= SHORT) || len_of(value) > MAX_REORDERED_LEN {
            return Self::ROW_MAJOR;
        }
        DimOrder { innermost: shape.iter().rposition(|&size| size >= SHORT) }
    }

    pub(crate) fn with_innermost(dim: usize) -> Self {
        DimOrder { innermost: Some(dim) }
    }

    /// A layout in which vectors lie across `reduced` instead of along it, if that is so short that
    /// combining their lanes would be most of a sum.
    pub(crate) fn across(value: Value, reduced: usize) -> Option<Self> {
        let shape = shape_of(value);
        let is_awkward = len_of(value) <= MAX_REORDERED_LEN
            && shape.iter().rposition(|&size| size >= SHORT) == Some(reduced)
            && shape[reduced] <= MAX_AWKWARD_SIZE;
        let innermost =
            shape[..reduced].iter().rposition(|&size| size >= SHORT).filter(|_| is_awkward);
        innermost.map(|_| DimOrder { innermost })
    }

    /// The dimensions, outermost first.
    pub(crate) fn order(self, rank: usize) -> impl DoubleEndedIterator<Item = usize> {
        (0..rank).filter(move |&dim| Some(dim) != self.innermost).chain(self.innermost)
    }
}

/// The name of something that holds elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TensorId {
    Value(ValueId),
    /// A constant that is embedded in the program.
    Constant(ValueId),
    /// An entry of the kernel's pointer table that is written.
    Shared(usize),
    /// A buffer of the program under construction that is written.
    Local(Buffer),
}

/// Where a tensor's elements are.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Place {
    /// In row-major order.
    Registers(Rc<[Scalar]>),
    Memory(Buffer, DimOrder),
}

impl Place {
    pub(crate) fn layout(&self) -> DimOrder {
        match self {
            Place::Registers(_) => DimOrder::ROW_MAJOR,
            Place::Memory(_, layout) => *layout,
        }
    }
}

/// The tensors that a program under construction can read. Others are computed where needed.
pub(crate) struct Places<'m> {
    pub module: &'m Module,
    places: FxHashMap<TensorId, Place>,
    /// Set when a part of the program had too many variables to be built.
    pub is_overfull: bool,
    /// The byte that ends the program at the next trip of a `while` when it is not zero.
    pub stop: Option<Buffer>,
    /// The lanes whose values count, where some have left a loop or taken another branch. A loop
    /// must not wait for the others, which may never finish.
    pub active: Option<hlo_loops::Value>,
    /// The group that each of the program's calls is to run.
    pub calls: Vec<Op<'m>>,
    /// The inner loops and branches that have probes around them, if this program gives them any.
    pub sections: Option<Vec<Description>>,
}

impl<'m> Places<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        let (places, calls) = Default::default();
        Places {
            module,
            places,
            is_overfull: false,
            stop: None,
            active: None,
            calls,
            sections: None,
        }
    }

    /// The program, or else an error at `location`.
    pub(crate) fn finish(self, b: Builder, location: &Location) -> Result<Program, Diagnostic> {
        let message = "too many loops of different lengths were fused into one";
        if self.is_overfull {
            Err(Diagnostic::new(location.clone(), message))
        } else {
            Ok(b.finish())
        }
    }

    pub(crate) fn get(&self, tensor: TensorId) -> Option<&Place> {
        self.places.get(&tensor)
    }

    pub(crate) fn of(&self, value: Value) -> Option<&Place> {
        self.get(TensorId::Value(value.id()))
    }

    pub(crate) fn set(&mut self, tensor: TensorId, place: Place) {
        self.places.insert(tensor, place);
    }

    pub(crate) fn assign(&mut self, value: Value, place: Place) {
        self.set(TensorId::Value(value.id()), place);
    }

    pub(crate) fn forget(&mut self, value: Value) {
        self.places.remove(&TensorId::Value(value.id()));
    }

    /// The buffer that holds `tensor`. A constant gets one when it is first asked for.
    pub(crate) fn buffer(&mut self, b: &mut Builder, tensor: TensorId) -> Buffer {
        match (self.get(tensor), tensor) {
            (Some(&Place::Memory(buffer, _)), _) => buffer,
            (None, TensorId::Constant(id)) => {
                let constant = self.module.value(id).as_constant().expect("a constant");
                let buffer = b.table(constant.raw_bytes());
                self.set(tensor, Place::Memory(buffer, DimOrder::ROW_MAJOR));
                buffer
            }
            _ => unreachable!("{tensor:?} has been given no buffer"),
        }
    }
}
