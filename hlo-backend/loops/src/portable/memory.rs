//! Loads and stores, checked against the declared sizes of the buffers.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU8, Ordering};

use bytemuck::Pod;

use super::kernels::get_lane;
use super::registers::{CHUNK, Place, Registers};
use crate::ir::{Access, Buffer, Memory, Program, Storage, Type};
use crate::{Callee, Fault, calls};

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
    writable: bool,
}

impl Region {
    #[inline(always)]
    fn locate(&self, address: i64, bytes: usize) -> Result<*mut u8, Fault> {
        let Region { buffer: Buffer(buffer), start, size, .. } = *self;
        match address >= 0 && address as u64 + bytes as u64 <= size as u64 {
            true => Ok(start.wrapping_add(address as usize)),
            false => Err(Fault::OutOfBounds { buffer, size, address, bytes }),
        }
    }

    #[inline(always)]
    fn read<E: Pod>(&self, address: i64) -> Result<E, Fault> {
        // SAFETY: the range lies in the buffer, and no other thread writes what this run reads.
        Ok(unsafe { self.locate(address, size_of::<E>())?.cast::<E>().read_unaligned() })
    }

    #[inline(always)]
    fn write<E: Pod>(&self, address: i64, element: E) -> Result<(), Fault> {
        // SAFETY: the range lies in the buffer, which the builder checked to be writable, and no
        // other thread touches what this run writes.
        unsafe { self.locate(address, size_of::<E>())?.cast::<E>().write_unaligned(element) };
        Ok(())
    }
}

/// The byte addresses of a tile's lanes within a buffer, and which lanes take part.
pub(super) struct Addresses<'a> {
    pub registers: Registers<'a>,
    pub first: i64,
    pub spread: Spread,
    pub mask: Option<Place>,
    pub lanes: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spread {
    Stride(i64),
    Indexed(Place, Type),
}

impl Addresses<'_> {
    /// Calls `transfer` with each lane that takes part, and its address.
    #[inline(always)]
    fn for_each_lane<E>(
        &self,
        mut transfer: impl FnMut(usize, i64) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let Addresses { registers, first, spread, mask, lanes } = *self;
        for lane in 0..lanes {
            let elements = match spread {
                Spread::Stride(stride) => stride.wrapping_mul(lane as i64),
                Spread::Indexed(indices, ty) => ty.signed(get_lane(registers, indices, ty, lane)),
            };
            if mask.is_none_or(|mask| get_lane(registers, mask, Type::Bool, lane) != 0) {
                transfer(lane, first.wrapping_add(elements.wrapping_mul(size_of::<E>() as i64)))?;
            }
        }
        Ok(())
    }

    /// The tile's elements, if they lie side by side within `region`.
    #[inline(always)]
    fn contiguous<E>(&self, region: &Region) -> Option<*mut E> {
        let start = region.locate(self.first, self.lanes * size_of::<E>()).ok();
        start.filter(|_| self.spread == Spread::Stride(1)).map(<*mut u8>::cast)
    }

    /// Reads elements `E` into the lanes `L` of `tile`.
    fn gather<E: Pod, L: Pod>(
        &self,
        region: &Region,
        tile: Place,
        widen: impl Fn(E) -> L,
    ) -> Result<(), Fault> {
        let (registers, chunks) = (self.registers, self.lanes.div_ceil(CHUNK));
        let zero = |chunk| registers.set(tile.chunk(chunk), [L::zeroed(); CHUNK]);
        // Whatever was left in the spare lanes might be slow to compute with.
        (self.lanes / CHUNK..chunks).for_each(zero);
        // Lanes that take no part may be read too, if nothing can be writing them.
        let is_readable = self.mask.is_none() || !region.writable;
        let Some(from) = self.contiguous::<E>(region).filter(|_| is_readable) else {
            self.mask.iter().for_each(|_| (0..chunks).for_each(zero));
            return self.for_each_lane::<E>(|lane, address| {
                registers.set(tile.offset + lane * size_of::<L>(), widen(region.read(address)?));
                Ok(())
            });
        };
        let to = registers.address(tile.offset).cast::<L>();
        // SAFETY: the elements lie in the buffer, and the tile has room for as many lanes.
        unsafe {
            if size_of::<E>() == size_of::<L>() {
                to.cast::<u8>().copy_from_nonoverlapping(from.cast(), self.lanes * size_of::<L>());
            } else {
                for lane in 0..self.lanes {
                    to.add(lane).write_unaligned(widen(from.add(lane).read_unaligned()));
                }
            }
        }
        for (mask, chunk) in self.mask.iter().flat_map(|it| std::iter::repeat(it).zip(0..chunks)) {
            let keeps: [u32; CHUNK] = registers.get(mask.chunk(chunk));
            let lanes: [L; CHUNK] = registers.get(tile.chunk(chunk));
            let kept = |lane: usize| if keeps[lane] != 0 { lanes[lane] } else { L::zeroed() };
            registers.set::<[L; CHUNK]>(tile.chunk(chunk), std::array::from_fn(kept));
        }
        Ok(())
    }

    /// Writes the lanes `L` of `tile` as elements `E`.
    fn scatter<E: Pod, L: Pod>(
        &self,
        region: &Region,
        tile: Place,
        narrow: impl Fn(L) -> E,
    ) -> Result<(), Fault> {
        let element = |lane| narrow(self.registers.get(tile.lane::<L>(lane)));
        let Some(to) = self.contiguous::<E>(region).filter(|_| self.mask.is_none()) else {
            return self.for_each_lane::<E>(|lane, address| region.write(address, element(lane)));
        };
        let from = self.registers.address(tile.offset);
        // SAFETY: as in `Region::write`; a tile with a step holds its lanes side by side.
        unsafe {
            if size_of::<E>() == size_of::<L>() && tile.step != 0 {
                to.cast::<u8>().copy_from_nonoverlapping(from, self.lanes * size_of::<L>());
            } else {
                (0..self.lanes).for_each(|lane| to.add(lane).write_unaligned(element(lane)));
            }
        }
        Ok(())
    }
}

impl<'a> Buffers<'a> {
    /// # Safety
    /// As for [`Compiled::run`](crate::Compiled::run).
    pub(super) unsafe fn new(
        program: &'a Program,
        parameters: &'a [*mut u8],
        scratch: &'a mut [u8],
    ) -> Self {
        let scratch = scratch[..program.scratch_bytes].as_mut_ptr();
        Buffers { program, parameters, scratch, borrowed: PhantomData }
    }

    #[inline(never)]
    pub(super) fn call(&self, number: usize, callee: &mut Callee<'_>) -> Result<(), Fault> {
        calls::call(self.program, number, (self.parameters, self.scratch), callee)
    }

    /// Whether the first byte of `flag` is not zero.
    pub(super) fn is_set(&self, flag: Buffer) -> Result<bool, Fault> {
        // SAFETY: the byte lies in the buffer, and other threads store to it only atomically.
        let flag = unsafe { AtomicU8::from_ptr(self.region(flag).locate(0, 1)?) };
        Ok(flag.load(Ordering::Relaxed) != 0)
    }

    #[inline(always)]
    fn region(&self, buffer: Buffer) -> Region {
        let info = &self.program[buffer];
        let start = match info.storage {
            Storage::Parameter(number) => self.parameters[number],
            Storage::Scratch(offset) => self.scratch.wrapping_add(offset),
            Storage::Table(offset) => self.program.tables[offset..].as_ptr().cast_mut(),
        };
        Region { buffer, start, size: info.bytes, writable: info.writable }
    }

    #[inline(always)]
    pub(super) fn load(&self, access: &Access, address: i64) -> Result<u64, Fault> {
        let (region, memory) = (self.region(access.buffer), access.memory);
        Ok(match memory.bytes() {
            1 => memory.read(&region.read::<[u8; 1]>(address)?),
            2 => memory.read(&region.read::<[u8; 2]>(address)?),
            4 => region.read::<u32>(address)?.into(),
            _ => region.read(address)?,
        })
    }

    pub(super) fn store(&self, access: &Access, address: i64, bits: u64) -> Result<(), Fault> {
        let region = self.region(access.buffer);
        match access.memory.bytes() {
            1 => region.write(address, bits as u8),
            2 => region.write(address, bits as u16),
            4 => region.write(address, bits as u32),
            _ => region.write(address, bits),
        }
    }

    pub(super) fn load_tile(
        &self,
        access: &Access,
        addresses: &Addresses<'_>,
        tile: Place,
    ) -> Result<(), Fault> {
        let region = &self.region(access.buffer);
        match access.memory {
            Memory::Bool => addresses.gather(region, tile, |it: u8| u32::from(it != 0)),
            Memory::I8 => addresses.gather::<i8, i32>(region, tile, i32::from),
            Memory::U8 => addresses.gather::<u8, u32>(region, tile, u32::from),
            Memory::I16 => addresses.gather::<i16, i32>(region, tile, i32::from),
            Memory::U16 => addresses.gather::<u16, u32>(region, tile, u32::from),
            Memory::I32 | Memory::F32 => addresses.gather(region, tile, |it: u32| it),
            Memory::I64 | Memory::F64 => addresses.gather(region, tile, |it: u64| it),
        }
    }

    pub(super) fn store_tile(
        &self,
        access: &Access,
        addresses: &Addresses<'_>,
        tile: Place,
    ) -> Result<(), Fault> {
        let region = &self.region(access.buffer);
        match access.memory.bytes() {
            1 => addresses.scatter(region, tile, |it: u32| it as u8),
            2 => addresses.scatter(region, tile, |it: u32| it as u16),
            4 => addresses.scatter(region, tile, |it: u32| it),
            _ => addresses.scatter(region, tile, |it: u64| it),
        }
    }
}
