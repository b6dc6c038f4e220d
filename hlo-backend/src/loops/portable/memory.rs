//! Loads and stores, checked against the declared sizes of the buffers.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU8, Ordering};

use bytemuck::{cast_slice, cast_slice_mut};

use super::TILE;
use crate::loops::Fault;
use crate::loops::ir::{Access, Buffer, Memory, Program, Storage, Type};
use crate::loops::tile::get;

/// The buffers of one run.
pub(super) struct Buffers<'a> {
    program: &'a Program,
    parameters: &'a [*mut u8],
    scratch: *mut u8,
    borrowed: PhantomData<&'a mut [u8]>,
}

/// One of them. Other threads may be using the parts that this run does not touch.
struct Region {
    buffer: Buffer,
    start: *mut u8,
    size: usize,
}

impl Region {
    #[inline(always)]
    fn locate(&self, address: i64, bytes: usize) -> Result<*mut u8, Fault> {
        let Region { buffer: Buffer(buffer), start, size } = *self;
        match address >= 0 && address as u64 + bytes as u64 <= size as u64 {
            true => Ok(start.wrapping_add(address as usize)),
            false => Err(Fault::OutOfBounds { buffer, size, address, bytes }),
        }
    }

    #[inline(always)]
    fn read(&self, address: i64, into: &mut [u8]) -> Result<(), Fault> {
        // SAFETY: the range lies in the buffer, and no other thread writes what this run reads.
        unsafe {
            self.locate(address, into.len())?.copy_to_nonoverlapping(into.as_mut_ptr(), into.len())
        };
        Ok(())
    }

    #[inline(always)]
    fn write(&self, address: i64, from: &[u8]) -> Result<(), Fault> {
        // SAFETY: the range lies in the buffer, which the builder checked to be writable, and no
        // other thread touches what this run writes.
        unsafe {
            self.locate(address, from.len())?.copy_from_nonoverlapping(from.as_ptr(), from.len())
        };
        Ok(())
    }
}

/// The byte addresses of a tile's lanes within a buffer, and which lanes take part.
pub(super) struct Addresses<'a> {
    pub first: i64,
    pub spread: Spread<'a>,
    pub mask: Option<&'a [u64]>,
    pub lanes: usize,
}

pub(super) enum Spread<'a> {
    Stride(i64),
    Indexed(&'a [u64], Type),
}

impl Addresses<'_> {
    /// Calls `transfer` with the address, offset among the packed elements and length of each run.
    #[inline(always)]
    fn for_each_run(
        &self,
        bytes: usize,
        mut transfer: impl FnMut(i64, usize, usize) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if let (Spread::Stride(1), None) = (&self.spread, self.mask) {
            return transfer(self.first, 0, self.lanes * bytes);
        }
        for lane in 0..self.lanes {
            let elements = match self.spread {
                Spread::Stride(stride) => stride.wrapping_mul(lane as i64),
                Spread::Indexed(indices, ty) => ty.signed(get(indices, ty, lane)),
            };
            if self.mask.is_none_or(|mask| get(mask, Type::Bool, lane) != 0) {
                transfer(
                    self.first.wrapping_add(elements.wrapping_mul(bytes as i64)),
                    lane * bytes,
                    bytes,
                )?;
            }
        }
        Ok(())
    }

    /// Reads the elements into `packed`, side by side.
    fn gather<const BYTES: usize>(&self, region: &Region, packed: &mut [u8]) -> Result<(), Fault> {
        if self.mask.is_some() {
            packed[..self.lanes * BYTES].fill(0);
        }
        self.for_each_run(
            BYTES,
            #[inline(always)]
            |address, start, length| region.read(address, &mut packed[start..][..length]),
        )
    }

    fn scatter<const BYTES: usize>(&self, region: &Region, packed: &[u8]) -> Result<(), Fault> {
        self.for_each_run(
            BYTES,
            #[inline(always)]
            |address, start, length| region.write(address, &packed[start..][..length]),
        )
    }

    #[inline(always)]
    fn gather_narrow<const BYTES: usize>(
        &self,
        region: &Region,
        memory: Memory,
        tile: &mut [u64],
    ) -> Result<(), Fault> {
        let mut packed = [[0; BYTES]; TILE];
        self.gather::<BYTES>(region, packed.as_flattened_mut())?;
        for (word, element) in cast_slice_mut::<_, u32>(tile).iter_mut().zip(&packed[..self.lanes])
        {
            *word = memory.read(element) as u32;
        }
        Ok(())
    }

    fn scatter_narrow<const BYTES: usize>(
        &self,
        region: &Region,
        tile: &[u64],
    ) -> Result<(), Fault> {
        let mut packed = [[0; BYTES]; TILE];
        for (element, word) in packed[..self.lanes].iter_mut().zip(cast_slice::<_, u32>(tile)) {
            element.copy_from_slice(&word.to_le_bytes()[..BYTES]);
        }
        self.scatter::<BYTES>(region, packed.as_flattened())
    }
}

impl<'a> Buffers<'a> {
    /// # Safety
    /// As for [`Compiled::run`](crate::loops::Compiled::run).
    pub(super) unsafe fn new(
        program: &'a Program,
        parameters: &'a [*mut u8],
        scratch: &'a mut [u8],
    ) -> Self {
        let scratch = scratch[..program.scratch_bytes].as_mut_ptr();
        Buffers { program, parameters, scratch, borrowed: PhantomData }
    }

    fn region(&self, buffer: Buffer) -> Region {
        let info = &self.program[buffer];
        let start = match info.storage {
            Storage::Parameter(number) => self.parameters[number],
            Storage::Scratch(offset) => self.scratch.wrapping_add(offset),
            Storage::Table(offset) => self.program.tables[offset..].as_ptr().cast_mut(),
        };
        Region { buffer, start, size: info.bytes }
    }

    pub(super) fn load(&self, access: &Access, address: i64) -> Result<u64, Fault> {
        if access.memory == Memory::Bool {
            let byte = self.region(access.buffer).locate(address, 1)?;
            // SAFETY: the byte lies in the buffer. If it is a stop flag, others store to it atomically.
            let flag = unsafe { AtomicU8::from_ptr(byte) }.load(Ordering::Relaxed);
            return Ok(Memory::Bool.read(&[flag]));
        }
        let mut element = [0; 8];
        self.region(access.buffer).read(address, &mut element[..access.memory.bytes()])?;
        Ok(access.memory.read(&element))
    }

    pub(super) fn store(&self, access: &Access, address: i64, bits: u64) -> Result<(), Fault> {
        self.region(access.buffer).write(address, &bits.to_le_bytes()[..access.memory.bytes()])
    }

    pub(super) fn load_tile(
        &self,
        access: &Access,
        addresses: &Addresses<'_>,
        tile: &mut [u64],
    ) -> Result<(), Fault> {
        let region = &self.region(access.buffer);
        match access.memory {
            Memory::Bool => addresses.gather_narrow::<1>(region, Memory::Bool, tile),
            Memory::I8 => addresses.gather_narrow::<1>(region, Memory::I8, tile),
            Memory::U8 => addresses.gather_narrow::<1>(region, Memory::U8, tile),
            Memory::I16 => addresses.gather_narrow::<2>(region, Memory::I16, tile),
            Memory::U16 => addresses.gather_narrow::<2>(region, Memory::U16, tile),
            Memory::I32 | Memory::F32 => addresses.gather::<4>(region, cast_slice_mut(tile)),
            Memory::I64 | Memory::F64 => addresses.gather::<8>(region, cast_slice_mut(tile)),
        }
    }

    pub(super) fn store_tile(
        &self,
        access: &Access,
        addresses: &Addresses<'_>,
        tile: &[u64],
    ) -> Result<(), Fault> {
        let region = &self.region(access.buffer);
        match access.memory.bytes() {
            1 => addresses.scatter_narrow::<1>(region, tile),
            2 => addresses.scatter_narrow::<2>(region, tile),
            4 => addresses.scatter::<4>(region, cast_slice(tile)),
            _ => addresses.scatter::<8>(region, cast_slice(tile)),
        }
    }
}
