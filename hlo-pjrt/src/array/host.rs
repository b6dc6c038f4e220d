//! Arrays as hosts hold them: with any strides, and with only the low bits of a narrow element set.

use hlo_ops::ir::ElementType;

use super::{Array, ArrayMut, Loan, Shape, Storage, byte_len, narrow, strided};
use crate::error::{Error, Result};
use crate::layout::{Layout, Strides};

/// XLA:CPU shares only memory that is aligned to this. A program that changes a NumPy array after
/// passing it on must not see more sharing here than it does there.
const SHARED_ALIGNMENT: usize = 64;

/// How an array lies in a host's memory.
pub(crate) struct HostArray {
    element: ElementType,
    shape: Shape,
    strides: Strides,
    /// The bytes from its lowest address to its first element.
    pub origin: usize,
    /// The bytes from its lowest address to its end.
    pub extent: usize,
}

impl HostArray {
    pub fn dense(element: ElementType, shape: &[usize], layout: &Layout) -> Result<Self> {
        let extent = byte_len(&element, shape)?;
        let strides = layout.strides(shape, element.byte_size());
        Ok(Self { element, shape: shape.into(), strides, origin: 0, extent })
    }

    pub fn strided(element: ElementType, shape: &[usize], strides: &[isize]) -> Result<Self> {
        let refuse = || {
            Error::invalid(format_args!("the strides {strides:?} do not fit the shape {shape:?}"))
        };
        if strides.len() != shape.len() {
            return Err(refuse());
        }
        let (mut origin, mut extent) = (0, 0);
        if byte_len(&element, shape)? > 0 {
            extent = element.byte_size() as isize;
            for (&size, &stride) in shape.iter().zip(strides) {
                let reach = stride.checked_mul(size as isize - 1).and_then(isize::checked_abs);
                extent = reach.and_then(|reach| extent.checked_add(reach)).ok_or_else(refuse)?;
                origin += reach.filter(|_| stride < 0).unwrap_or(0);
            }
        }
        let (origin, extent) = (origin as usize, extent as usize);
        Ok(Self { element, shape: shape.into(), strides: strides.into(), origin, extent })
    }

    fn row_major_strides(&self) -> Strides {
        Layout::row_major(self.shape.len()).strides(&self.shape, self.element.byte_size())
    }

    /// Takes the array from `memory`, which spans its extent. With `may_share`, keeps the loan
    /// instead of copying where it can.
    pub fn read(self, memory: Loan, may_share: bool) -> Result<Array> {
        let (dense, bytes) = (self.row_major_strides(), memory.bytes());
        let is_dense = |axis: usize| self.shape[axis] == 1 || self.strides[axis] == dense[axis];
        if may_share
            && bytes.as_ptr().addr().is_multiple_of(SHARED_ALIGNMENT)
            && (0..dense.len()).all(is_dense)
            && self.element.bit_width() >= 8
        {
            return Ok(Array::whole(self.element, &self.shape, Storage::Lent(memory)));
        }
        let mut array = ArrayMut::new(self.element.clone(), &self.shape)?;
        let (from, to) = ((bytes, self.origin, &self.strides[..]), array.bytes_mut());
        strided::copy((&self.shape, self.element.byte_size()), from, (to, &dense));
        narrow::extend(&self.element, to);
        Ok(array.finish())
    }
}

impl Array {
    /// Writes the elements to `memory`, which has their size, as a host holds them.
    pub fn write(&self, layout: &Layout, memory: &mut [u8]) {
        write(&self.element, self.shape(), self.bytes(), layout, memory);
    }
}

/// Writes the row-major elements `ours` to `theirs`, as a host holds them in `layout`.
pub(crate) fn write(
    element: &ElementType,
    shape: &[usize],
    ours: &[u8],
    layout: &Layout,
    theirs: &mut [u8],
) {
    rearrange(element, shape, [&Layout::row_major(shape.len()), layout], ours, theirs);
    narrow::mask(element, theirs);
}

/// Copies an array from the first of two layouts to the second.
pub(crate) fn rearrange(
    element: &ElementType,
    shape: &[usize],
    layouts: [&Layout; 2],
    from: &[u8],
    to: &mut [u8],
) {
    let width = element.byte_size();
    let strides = layouts.map(|layout| layout.strides(shape, width));
    strided::copy((shape, width), (from, 0, &strides[0]), (to, &strides[1]));
}
