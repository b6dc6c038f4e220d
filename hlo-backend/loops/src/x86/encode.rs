//! Turns an instruction on physical registers into bytes.

use super::instruction::{FRAME, Inst, class_of, number_of};
use super::opcodes::{Encoding, Map, Prefix};
use crate::machine::{Address, Base, Class, Operand, Reg};

/// An instruction's operands by where they are encoded.
struct Fields {
    reg: u8,
    vvvv: u8,
    rm: Operand,
    /// The extension bits of `rm`: bit 3 of the register or base, bits 3 and 4 of the index.
    b: u8,
    x: u8,
    high_index: u8,
    mask: u8,
    immediate: i32,
}

impl Fields {
    fn of(inst: &Inst) -> Self {
        let number = |reg: Option<Reg>| reg.map_or(0, number_of);
        let is_legacy = inst.op.encoding == Encoding::Legacy;
        let (reg, mut vvvv, rm) = match (inst.op.digit, inst.dst) {
            (Some(digit), Some(dst)) if is_legacy => (digit, None, dst.into()),
            (Some(digit), dst) => (digit, dst, inst.rm),
            (None, Some(dst)) if inst.op.is_reversed => (number(inst.a), None, dst.into()),
            (None, Some(dst)) => (number_of(dst), inst.a, inst.rm),
            (None, None) => (number(inst.a), None, inst.rm),
        };
        let (mut mask, mut immediate) = (0, inst.immediate);
        match inst.mask {
            Some(reg) if class_of(reg) == Class::Mask => mask = number_of(reg),
            Some(reg) if vvvv.is_none() => vvvv = Some(reg),
            Some(reg) => immediate = i32::from(number_of(reg)) << 4,
            None => {}
        }
        let (base, index) = match rm {
            Operand::Reg(reg) => (number_of(reg), number_of(reg) >> 4 << 3),
            Operand::Memory(Address { base: Base::Frame, index, .. }) => {
                (number_of(FRAME), number(index))
            }
            _ => inst.address_registers().map(number).into(),
        };
        let (b, x, high_index) = (base >> 3 & 1, index >> 3 & 1, index >> 4);
        Fields { reg, vvvv: number(vvvv), rm, b, x, high_index, mask, immediate }
    }

    fn needs_evex(&self) -> bool {
        let is_high_rm = matches!(self.rm, Operand::Reg(reg) if number_of(reg) > 15);
        self.reg > 15 || self.vvvv > 15 || is_high_rm || self.high_index != 0 || self.mask != 0
    }
}

/// Appends `inst` to `out`, which starts with the constant pool. Spill slots are resolved already.
pub(super) fn encode(inst: &Inst, out: &mut Vec<u8>) {
    let (op, fields) = (inst.op, Fields::of(inst));
    let Fields { reg, vvvv, b, x, .. } = fields;
    let (r, pp, map) = (reg >> 3 & 1, op.prefix as u8, op.map as u8);
    let mut displacement_unit = 1;
    if op.encoding == Encoding::Legacy {
        if op.prefix != Prefix::Bare {
            out.push([0x66, 0xf3, 0xf2][usize::from(pp) - 1]);
        }
        let rex = u8::from(op.w) << 3 | r << 2 | x << 1 | b;
        // Without the prefix, byte registers 4 to 7 would be the high halves of the first four.
        if rex != 0 || op.memory_bytes(0) == Some(1) {
            out.push(0x40 | rex);
        }
        if op.map == Map::M0F {
            out.push(0x0f);
        }
    } else if op.encoding == Encoding::Evex || inst.width == 64 || fields.needs_evex() {
        let high_vvvv = vvvv >> 4 | fields.high_index;
        out.extend_from_slice(&[
            0x62,
            !(r << 3 | x << 2 | b << 1 | reg >> 4) << 4 | map,
            u8::from(op.w) << 7 | (!vvvv & 15) << 3 | 4 | pp,
            u8::from(inst.zeroing) << 7 | inst.width & 0x60 | (high_vvvv ^ 1) << 3 | fields.mask,
        ]);
        displacement_unit = op.memory_bytes(inst.width).map_or(1, i32::from);
    } else {
        let (w, last) =
            (u8::from(op.w && op.vex_has_w), (!vvvv & 15) << 3 | inst.width >> 5 << 2 | pp);
        match (op.map, w | x | b) {
            (Map::M0F, 0) => out.extend_from_slice(&[0xc5, !r << 7 | last]),
            _ => out.extend_from_slice(&[0xc4, !(r << 2 | x << 1 | b) << 5 | map, w << 7 | last]),
        }
    }
    out.push(op.byte);
    let (reg, immediate_bytes) = ((reg & 7) << 3, usize::from(op.immediate_bytes));
    match fields.rm {
        Operand::Reg(rm) => out.push(0xc0 | reg | number_of(rm) & 7),
        Operand::Memory(Address { base: Base::Pool, offset, .. }) => {
            let end = out.len() + 5 + immediate_bytes;
            out.push(reg | 5);
            out.extend_from_slice(&(offset - end as i32).to_le_bytes());
        }
        Operand::Memory(address @ Address { base: Base::Reg(base), .. }) => {
            encode_address(reg, number_of(base) & 7, address, displacement_unit, out);
        }
        Operand::Memory(address @ Address { base: Base::Frame, .. }) => {
            encode_address(reg, number_of(FRAME), address, displacement_unit, out);
        }
        other => unreachable!("{inst:?} has no encoding for {other:?}"),
    }
    out.extend_from_slice(&fields.immediate.to_le_bytes()[..immediate_bytes]);
}

/// EVEX counts a one-byte displacement in units of the access's size.
fn encode_address(reg: u8, base: u8, address: Address, unit: i32, out: &mut Vec<u8>) {
    const STACK_POINTER: u8 = 4;
    const FRAME_POINTER: u8 = 5;
    let Address { index, scale, offset, .. } = address;
    let short = i8::try_from(offset >> unit.ilog2()).ok().filter(|_| offset & (unit - 1) == 0);
    let mode = match short {
        Some(0) if base != FRAME_POINTER => 0,
        Some(_) => 0x40,
        None => 0x80,
    };
    if index.is_some() || base == STACK_POINTER {
        let index = index.map_or(STACK_POINTER, |index| number_of(index) & 7);
        out.extend_from_slice(&[mode | reg | 4, (scale.ilog2() as u8) << 6 | index << 3 | base]);
    } else {
        out.push(mode | reg | base);
    }
    match short {
        _ if mode == 0 => {}
        Some(short) => out.push(short as u8),
        None => out.extend_from_slice(&offset.to_le_bytes()),
    }
}

#[cfg(test)]
mod tests {
    use iced_x86::{Decoder, DecoderOptions, Instruction, OpKind, Register};

    use super::*;
    use crate::testing::Random;
    use crate::x86::instruction::first_of;
    use crate::x86::opcodes::{ALL, Opcode};

    fn decode(inst: &Inst) -> Option<Instruction> {
        let mut bytes = Vec::new();
        encode(inst, &mut bytes);
        let decoded = Decoder::new(64, &bytes, DecoderOptions::NONE).decode();
        (!decoded.is_invalid() && decoded.len() == bytes.len()).then_some(decoded)
    }

    /// A register operand's number; the byte registers are listed with the four high halves.
    fn number(register: Register) -> u8 {
        register.full_register().number() as u8
    }

    /// An instruction with random operands, which the opcode may not take.
    fn candidate(op: Opcode, name: &str, random: &mut Random) -> Inst {
        let class = if name.starts_with('V') { Class::Vector } else { Class::General };
        let limit = match op.encoding {
            _ if name.starts_with('K') => 8,
            Encoding::Evex => 32,
            _ => [16, 16, if class == Class::Vector { 32 } else { 16 }][random.below(3)],
        };
        let reg = |random: &mut Random, class: Class, limit: usize| {
            Reg::new(first_of(class).index() + 1 + random.below(limit - 1))
        };
        let width = if class == Class::Vector || name.starts_with('K') {
            16 << random.below(3)
        } else {
            16
        };
        let mut inst = Inst::new(op, width).rm(reg(random, class, limit));
        inst.dst = Some(reg(random, class, limit));
        inst.a = (random.below(2) == 0 && op.digit.is_none()).then(|| reg(random, class, limit));
        let needs_memory = name.starts_with("PREFETCH");
        if needs_memory || op.memory_bytes(width).is_some() && random.below(2) == 0 {
            let offset = [0, 4, -64, 127, 128, 512, 8128, -8192, 1 << 20][random.below(9)];
            let address = Address::new(Base::Reg(reg(random, Class::General, 16)), offset);
            let is_gather = name.contains("GATHER") || name.contains("SCATTER");
            let index =
                if is_gather { reg(random, class, limit) } else { reg(random, Class::General, 16) };
            let is_indexed = is_gather || number_of(index) != 4 && random.below(2) == 0;
            inst = inst.rm(if is_indexed {
                address.indexed(index, 1 << random.below(4))
            } else {
                address
            });
            inst.a = inst.a.filter(|_| !is_gather);
            inst.mask = is_gather.then(|| reg(random, Class::Mask, 8));
            if op.is_reversed || op.digit.is_some() && op.encoding == Encoding::Legacy {
                inst.dst = None;
            }
        }
        inst
    }

    #[test]
    fn a_decoder_reads_back_the_name_and_operands() {
        let random = &mut Random::new(3);
        for &(name, op) in ALL {
            let mut forms = 0;
            for inst in (0..400).map(|_| candidate(op, name, random)) {
                let Some(decoded) = decode(&inst) else { continue };
                let mnemonic =
                    format!("{:?}", decoded.mnemonic()).to_uppercase().replace("RNDSCALE", "ROUND");
                // Some opcodes are another instruction under EVEX, with which they are never used.
                if !mnemonic.starts_with(name.split('_').next().unwrap()) {
                    assert!(
                        op.encoding == Encoding::Vex
                            && decoded.encoding() == iced_x86::EncodingKind::EVEX,
                        "{name} is {mnemonic}"
                    );
                    continue;
                }
                forms += 1;
                let registers =
                    (0..decoded.op_count()).filter(|&it| decoded.op_kind(it) == OpKind::Register);
                let registers: Vec<_> =
                    registers.map(|it| number(decoded.op_register(it))).collect();
                let is_mask = |it| decoded.op_register(it).is_k();
                if let Some(dst) = inst.dst.filter(|&dst| {
                    !is_mask(0)
                        && (number_of(dst) < 16 || decoded.op_register(0).is_vector_register())
                }) {
                    assert!(registers.contains(&number_of(dst)), "{name}: {inst:?} is {decoded:?}");
                }
                if let Operand::Memory(Address { base: Base::Reg(base), index, scale, offset }) =
                    inst.rm
                {
                    let decoded_index =
                        Some(decoded.memory_index()).filter(|&it| it != Register::None);
                    assert_eq!(
                        (
                            number(decoded.memory_base()),
                            decoded_index.map(number),
                            decoded.memory_index_scale()
                        ),
                        (number_of(base), index.map(number_of), scale.into()),
                        "{name}: {inst:?}"
                    );
                    assert_eq!(
                        decoded.memory_displacement64() as i64,
                        i64::from(offset),
                        "{name}: {inst:?}"
                    );
                    if name != "LEA" {
                        assert_eq!(
                            Some(decoded.memory_size().size() as u8),
                            op.memory_bytes(inst.width),
                            "{name}"
                        );
                    }
                }
            }
            assert!(forms > 0, "no form of {name} decodes");
        }
    }
}
