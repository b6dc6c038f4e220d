//! Presents the operands and results of a custom call in the memory that the op asks for.
//!
//! Most are used where they lie. The rest pass through a copy: those with another layout than
//! row-major, with elements narrower than a byte, or with too little alignment.

use hlo_backend::{TensorView, TensorViewMut};
use hlo_ops::dialects::stablehlo::CustomCall;
use hlo_ops::ir::{DenseElements, ElementType, Type};
use smallvec::SmallVec;

use super::abi::{Buffer, DataType, Header};
use crate::array::{self, ArrayMut, Shape, narrow};
use crate::device::Address;
use crate::error::{Error, Result};
use crate::layout::Layout;

/// XLA:CPU gives every buffer at least this alignment, so handlers may count on it.
const ALIGNMENT: usize = 16;

/// The lists of a small call need no allocation.
pub(super) type Few<T> = SmallVec<[T; 8]>;

/// How elements of one, two or four bits are stored, booleans apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Packing {
    /// As XLA:CPU has them: several to a byte, the first in its low bits.
    Packed,
    /// As NumPy has them.
    #[cfg_attr(not(feature = "python"), expect(dead_code))]
    BytePerElement,
}

/// The position among the leaves of `types` at which the member at `path` starts, and their count.
fn leaves_at(types: &[Type], path: &[i64]) -> (usize, usize) {
    let Some((&index, rest)) = path.split_first() else { return (0, Type::leaves(types).len()) };
    let (before, member) = (Type::leaves(&types[..index as usize]).len(), &types[index as usize]);
    let (start, count) = match member {
        Type::Tuple(members) => leaves_at(members, rest),
        _ => (0, 1),
    };
    (before + start, count)
}

/// One tensor, as the handler sees it.
struct Slot {
    /// Its place among the operands, or the results, that are not tokens.
    position: usize,
    element: ElementType,
    data_type: DataType,
    shape: Shape,
    layout: Layout,
    is_packed: bool,
}

impl Slot {
    fn is_usable_at(&self, bytes: &[u8]) -> bool {
        self.layout.is_row_major()
            && (self.element.bit_width() >= 8 || self.element == ElementType::I1)
            && (bytes.len() < ALIGNMENT || bytes.as_ptr().addr().is_multiple_of(ALIGNMENT))
    }

    fn export(&self, ours: &[u8], theirs: &mut [u8]) {
        array::write(&self.element, &self.shape, ours, &self.layout, theirs);
        if self.is_packed {
            pack(self.element.bit_width() as usize, theirs);
        }
    }

    fn import(&self, theirs: &mut [u8], ours: &mut [u8]) {
        if self.is_packed {
            unpack(self.element.bit_width() as usize, theirs);
        }
        let layouts = [&self.layout, &Layout::row_major(self.shape.len())];
        array::rearrange(&self.element, &self.shape, layouts, theirs, ours);
    }

    fn new_copy(&self) -> Result<ArrayMut> {
        ArrayMut::new(self.element.clone(), &self.shape)
    }
}

/// Moves elements of `bits` bits, whose high bits are clear, to the start of `bytes`.
fn pack(bits: usize, bytes: &mut [u8]) {
    for index in 0..bytes.len() {
        let element = std::mem::take(&mut bytes[index]);
        bytes[index * bits / 8] |= element << (index * bits % 8);
    }
}

/// Leaves anything in the high bits.
fn unpack(bits: usize, bytes: &mut [u8]) {
    for index in (0..bytes.len()).rev() {
        bytes[index] = bytes[index * bits / 8] >> (index * bits % 8);
    }
}

/// The operands and results of one op. `None` is a token.
pub(super) struct Buffers {
    operands: Vec<Option<Slot>>,
    results: Vec<Option<Slot>>,
    /// For each operand, the result that starts with its value and takes its place.
    aliases: Vec<Option<usize>>,
}

impl Buffers {
    pub fn of(op: CustomCall<'_>, packing: Packing) -> Result<Self> {
        let [inputs, outputs] =
            [op.operands(), op.results()].map(|values| Vec::from_iter(values.types().cloned()));
        let operands = slots(&inputs, op.operand_layouts(), packing)?;
        let results = slots(&outputs, op.result_layouts(), packing)?;
        let mut aliases = vec![None; operands.len()];
        for alias in op.output_operand_aliases() {
            let path = [&[alias.operand_index()], alias.operand_tuple_indices()].concat();
            let (first_operand, count) = leaves_at(&inputs, &path);
            // A lone result is not a member of a tuple.
            let lone: &[i64] = if outputs.len() == 1 { &[0] } else { &[] };
            let (first_result, _) =
                leaves_at(&outputs, &[lone, alias.output_tuple_indices()].concat());
            for (operand, result) in (first_operand..).zip(first_result..).take(count) {
                if aliases.contains(&Some(result)) || aliases[operand].replace(result).is_some() {
                    return Err(Error::invalid("it aliases one buffer twice"));
                }
            }
        }
        Ok(Self { operands, results, aliases })
    }

    pub fn operand_count(&self) -> usize {
        self.operands.len()
    }

    /// The operands and then the results, with no data. They point into `self`.
    pub fn descriptions(&self) -> Vec<Buffer> {
        let describe = |slot: &Option<Slot>| {
            let (data_type, shape) =
                slot.as_ref().map_or((DataType::TOKEN, &[][..]), |it| (it.data_type, &it.shape));
            let (rank, sizes) = (shape.len(), Address::of(shape.as_ptr()));
            Buffer {
                header: Header::of::<Buffer>(),
                data_type,
                data: Address::default(),
                rank,
                sizes,
            }
        };
        self.operands.iter().chain(&self.results).map(describe).collect()
    }

    /// Gives `call` the address of each operand and then of each result. That of a token is null.
    pub fn lend(
        &self,
        operands: &[TensorView<'_>],
        results: &mut [TensorViewMut<'_>],
        call: impl FnOnce(&[Address]) -> Result<()>,
    ) -> Result<()> {
        let mut result_copies = Vec::new();
        for slot in self.results.iter().flatten() {
            if !slot.is_usable_at(results[slot.position].as_bytes_mut()) {
                result_copies.resize_with(results.len(), || None);
                result_copies[slot.position] = Some(slot.new_copy()?);
            }
        }

        let (mut addresses, mut operand_copies) = (Few::new(), Vec::new());
        for (slot, alias) in self.operands.iter().zip(&self.aliases) {
            let Some(slot) = slot else {
                addresses.push(Address::default());
                continue;
            };
            let bytes = operands[slot.position].as_bytes();
            let start = match alias.and_then(|result| self.results[result].as_ref()) {
                Some(result) => {
                    slot.export(bytes, memory(result, results, &mut result_copies));
                    std::ptr::null()
                }
                None if slot.is_usable_at(bytes) => bytes.as_ptr(),
                None => {
                    let mut copy = slot.new_copy()?;
                    slot.export(bytes, copy.bytes_mut());
                    let start = copy.bytes_mut().as_mut_ptr();
                    operand_copies.push(copy);
                    start
                }
            };
            addresses.push(Address::of(start));
        }
        addresses.extend(self.results.iter().map(|slot| match slot {
            Some(slot) => Address::of(memory(slot, results, &mut result_copies).as_mut_ptr()),
            None => Address::default(),
        }));
        for (operand, alias) in self.aliases.iter().enumerate() {
            if let Some(result) = alias {
                addresses[operand] = addresses[self.operands.len() + result];
            }
        }

        call(&addresses)?;

        for slot in self.results.iter().flatten() {
            let bytes = results[slot.position].as_bytes_mut();
            if let Some(Some(copy)) = result_copies.get_mut(slot.position) {
                slot.import(copy.bytes_mut(), bytes);
            }
            narrow::extend(&slot.element, bytes);
        }
        Ok(())
    }
}

/// Where the handler writes a result.
fn memory<'a>(
    result: &Slot,
    results: &'a mut [TensorViewMut<'_>],
    copies: &'a mut [Option<ArrayMut>],
) -> &'a mut [u8] {
    match copies.get_mut(result.position) {
        Some(Some(copy)) => copy.bytes_mut(),
        _ => results[result.position].as_bytes_mut(),
    }
}

fn slots(
    types: &[Type],
    layouts: Option<Vec<&DenseElements>>,
    packing: Packing,
) -> Result<Vec<Option<Slot>>> {
    let (layouts, mut positions) = (layouts.unwrap_or_default(), 0..);
    let slot = |(index, ty): (usize, &Type)| {
        if *ty == Type::Token {
            return Ok(None);
        }
        let (Some(tensor), Some(shape)) = (ty.as_tensor(), ty.static_shape()) else {
            return Err(Error::unimplemented(format_args!("no handler can be given a {ty}")));
        };
        let layout = match layouts.get(index).and_then(|layout| layout.integers()) {
            Some(axes) => Layout::new(&Vec::from_iter(axes.map(|it| it as usize)), shape.len())?,
            None => Layout::row_major(shape.len()),
        };
        let element = tensor.element().clone();
        let can_pack = matches!(element.bit_width(), 1 | 2 | 4) && element != ElementType::I1;
        Ok(Some(Slot {
            position: positions.next().unwrap_or_default(),
            data_type: DataType::of(&element)?,
            is_packed: can_pack && packing == Packing::Packed,
            shape: shape.into(),
            element,
            layout,
        }))
    };
    Type::leaves(types).into_iter().enumerate().map(slot).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrow_elements_are_packed_from_the_low_bits() {
        let mut bytes = [1, 2, 3, 0, 2];
        pack(2, &mut bytes);
        assert_eq!(bytes[..2], [0b00_11_10_01, 0b10]);
        unpack(2, &mut bytes);
        assert_eq!(bytes.map(|byte| byte & 3), [1, 2, 3, 0, 2]);
    }

    #[test]
    fn a_path_into_tuples_finds_its_leaves() {
        let pair = Type::Tuple([Type::Token, Type::Token].into());
        let types = [pair.clone(), Type::Token, pair];
        assert_eq!(
            [&[2][..], &[2, 1], &[]].map(|it| leaves_at(&types, it)),
            [(3, 2), (4, 1), (0, 5)]
        );
    }
}
