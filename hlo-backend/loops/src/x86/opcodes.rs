//! The encodings of the instructions that the emitter uses.

use Map::*;
use Prefix::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Encoding {
    Legacy,
    /// VEX where the operands allow it, and otherwise EVEX.
    Vex,
    Evex,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Prefix {
    Bare,
    P66,
    PF3,
    PF2,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Map {
    Primary,
    M0F,
    M38,
    M3A,
}

/// How much an instruction reads or writes when `rm` is in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Size {
    RegisterOnly,
    /// The vector length divided by this.
    Fraction(u8),
    /// Four bytes, or eight when `W` is set.
    Element,
    Bytes(u8),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Opcode {
    pub encoding: Encoding,
    pub prefix: Prefix,
    pub map: Map,
    pub byte: u8,
    /// The extension of the opcode in the `reg` field.
    pub digit: Option<u8>,
    pub w: bool,
    /// Whether VEX encodes `w` too; most instructions need it clear, or ignore it.
    pub vex_has_w: bool,
    pub immediate_bytes: u8,
    /// Whether a register destination goes in the `rm` field.
    pub is_reversed: bool,
    pub commutes: bool,
    /// Whether the instruction only copies its source.
    pub is_move: bool,
    size: Size,
}

const fn vex(prefix: Prefix, map: Map, byte: u8) -> Opcode {
    Opcode {
        encoding: Encoding::Vex,
        prefix,
        map,
        byte,
        digit: None,
        w: false,
        vex_has_w: false,
        immediate_bytes: 0,
        is_reversed: false,
        commutes: false,
        is_move: false,
        size: Size::Fraction(1),
    }
}

const fn evex(prefix: Prefix, map: Map, byte: u8) -> Opcode {
    vex(prefix, map, byte).evex()
}

const fn legacy(map: Map, byte: u8) -> Opcode {
    Opcode { encoding: Encoding::Legacy, ..vex(Bare, map, byte).element() }
}

/// A float instruction of the original map, whose prefix [`Opcode::float`] sets.
const fn sse(byte: u8) -> Opcode {
    vex(Bare, M0F, byte)
}

macro_rules! modifiers {
    ($($visibility:vis $name:ident($($argument:ident: $ty:ty)?) => $field:ident: $value:expr;)*) => {$(
        $visibility const fn $name(self $(, $argument: $ty)?) -> Self {
            Opcode { $field: $value, ..self }
        }
    )*};
}

impl Opcode {
    modifiers! {
        pub wide(wide: bool) => w: wide;
        pub evex() => encoding: Encoding::Evex;
        pub bytes(bytes: u8) => size: Size::Bytes(bytes);
        pub prefix(prefix: Prefix) => prefix: prefix;
        fraction(divisor: u8) => size: Size::Fraction(divisor);
        element() => size: Size::Element;
        register_only() => size: Size::RegisterOnly;
        digit(digit: u8) => digit: Some(digit);
        immediate(bytes: u8) => immediate_bytes: bytes;
        sized_by_w() => vex_has_w: true;
        reversed() => is_reversed: true;
        commutative() => commutes: true;
        moving() => is_move: true;
    }

    /// For instructions whose form for 64-bit lanes came with AVX-512.
    pub const fn sized(self, is_wide: bool) -> Self {
        if is_wide { self.wide(true).evex() } else { self }
    }

    /// A neighbouring opcode, such as the one for another condition.
    pub const fn plus(self, offset: u8) -> Self {
        Opcode { byte: self.byte.wrapping_add(offset), ..self }
    }

    /// The variant of a packed single-precision instruction for another type or for scalars.
    pub const fn float(self, is_double: bool, is_scalar: bool) -> Self {
        let op = if is_scalar { self.element() } else { self }.wide(is_double);
        match (self.map, is_double, is_scalar) {
            (M0F, false, false) => op,
            (M0F, true, false) => op.prefix(P66),
            (M0F, false, true) => op.prefix(PF3),
            (M0F, true, true) => op.prefix(PF2),
            _ => op.plus(is_scalar as u8),
        }
    }

    /// The form of an arithmetic or logic instruction that takes a constant.
    pub const fn with_constant(self, is_small: bool) -> Self {
        let form = if is_small {
            legacy(Primary, 0x83).immediate(1)
        } else {
            legacy(Primary, 0x81).immediate(4)
        };
        form.digit(self.byte >> 3).wide(self.w)
    }

    pub fn memory_bytes(self, width: u8) -> Option<u8> {
        match self.size {
            Size::RegisterOnly => None,
            Size::Fraction(divisor) => Some(width / divisor),
            Size::Element => Some(if self.w { 8 } else { 4 }),
            Size::Bytes(bytes) => Some(bytes),
        }
    }

    /// Whether this is a multiply-add whose tied operand is the addend.
    pub fn is_fma(self) -> bool {
        self.map == M38 && (0xb8..=0xbf).contains(&self.byte)
    }
}

/// From a multiply-add's "231" opcode to those whose tied operand is a factor.
pub(super) const FMA_TO_132: u8 = 0x20u8.wrapping_neg();
pub(super) const FMA_TO_213: u8 = 0x10u8.wrapping_neg();

/// Each is named by the start of its mnemonic, then by what tells it from its namesakes.
macro_rules! opcodes {
    ($($name:ident = $opcode:expr;)*) => {
        $(pub(super) const $name: Opcode = $opcode;)*
        #[cfg(test)]
        pub(super) const ALL: &[(&str, Opcode)] = &[$((stringify!($name), $name)),*];
    };
}

opcodes! {
    MOV = legacy(Primary, 0x8b).moving();
    MOV_STORE = legacy(Primary, 0x89);
    MOV_STORE_BYTE = legacy(Primary, 0x88).bytes(1);
    MOV_STORE_WORD = legacy(Primary, 0x89).prefix(P66).bytes(2);
    MOVZX_BYTE = legacy(M0F, 0xb6).bytes(1);
    MOVZX_WORD = legacy(M0F, 0xb7).bytes(2);
    MOVSX_BYTE = legacy(M0F, 0xbe).bytes(1);
    MOVSX_WORD = legacy(M0F, 0xbf).bytes(2);
    MOVSXD = legacy(Primary, 0x63).wide(true).bytes(4);
    LEA = legacy(Primary, 0x8d);
    OR = legacy(Primary, 0x0b).commutative();
    AND = legacy(Primary, 0x23).commutative();
    SUB = legacy(Primary, 0x2b);
    XOR = legacy(Primary, 0x33).commutative();
    CMP = legacy(Primary, 0x3b);
    CMP_BYTE = legacy(Primary, 0x80).digit(7).immediate(1).bytes(1);
    NEG = legacy(Primary, 0xf7).digit(3);
    IMUL = legacy(M0F, 0xaf).commutative();
    IMUL_CONSTANT = legacy(Primary, 0x69).immediate(4);
    ROL = legacy(Primary, 0xc1).digit(0).immediate(1);
    SHL = legacy(Primary, 0xc1).digit(4).immediate(1);
    SHR = legacy(Primary, 0xc1).digit(5).immediate(1);
    SAR = legacy(Primary, 0xc1).digit(7).immediate(1);
    CMOV = legacy(M0F, 0x40);
    POPCNT = legacy(M0F, 0xb8).prefix(PF3);
    TZCNT = legacy(M0F, 0xbc).prefix(PF3);
    LZCNT = legacy(M0F, 0xbd).prefix(PF3);
    PREFETCHT0 = legacy(M0F, 0x18).digit(1).bytes(1);
    CALL = legacy(Primary, 0xff).digit(2).bytes(8);
    SHLX = vex(P66, M38, 0xf7).element().sized_by_w();
    SARX = vex(PF3, M38, 0xf7).element().sized_by_w();
    SHRX = vex(PF2, M38, 0xf7).element().sized_by_w();
    BLSR = vex(Bare, M38, 0xf3).digit(1).element().sized_by_w();

    KMOVW = sse(0x90).bytes(2);
    KMOVW_STORE = sse(0x91).bytes(2);
    KMOVW_FROM_GENERAL = sse(0x92).register_only();
    KMOVW_TO_GENERAL = sse(0x93).register_only();
    KANDW = sse(0x41).register_only();
    KORW = sse(0x45).register_only();
    KXORW = sse(0x47).register_only();
    KORTESTW = sse(0x98).register_only();

    VMOV = sse(0x10).moving();
    VMOV_STORE = sse(0x11);
    VMOVAPS = sse(0x28).register_only();
    VMOVD_FROM_GENERAL = vex(P66, M0F, 0x6e).element().sized_by_w();
    VMOVD_TO_GENERAL = vex(P66, M0F, 0x7e).element().sized_by_w().reversed();
    VMOVMSK = sse(0x50).register_only();
    VPMASKMOV = vex(P66, M38, 0x8c).sized_by_w();
    VPMASKMOV_STORE = vex(P66, M38, 0x8e).sized_by_w();
    VPGATHER = vex(P66, M38, 0x90).element().sized_by_w();
    VPSCATTER = evex(P66, M38, 0xa0).element();
    VPBROADCASTD = vex(P66, M38, 0x58).element();
    VPBROADCASTQ = vex(P66, M38, 0x59).element().wide(true);
    VPBROADCAST_GENERAL = evex(P66, M38, 0x7c).register_only();
    VPSHUFB = vex(P66, M38, 0x00);
    VPSHUFD = vex(P66, M0F, 0x70).immediate(1);
    VPERMD = vex(P66, M38, 0x36);
    VPERMI2D = evex(P66, M38, 0x76);
    VPERMT2D = evex(P66, M38, 0x7e);
    VEXTRACTI_128 = vex(P66, M3A, 0x39).bytes(16).immediate(1).reversed();
    VEXTRACTI_256 = evex(P66, M3A, 0x3b).bytes(32).immediate(1).reversed();
    VINSERTI_128 = vex(P66, M3A, 0x38).bytes(16).immediate(1);
    VINSERTI_256 = evex(P66, M3A, 0x3a).bytes(32).immediate(1);
    VPINSRB = vex(P66, M3A, 0x20).bytes(1).immediate(1);
    VPINSRW = vex(P66, M0F, 0xc4).bytes(2).immediate(1);
    VPINSRD = vex(P66, M3A, 0x22).element().sized_by_w().immediate(1);
    VPBLENDD = vex(P66, M3A, 0x02).immediate(1);
    VBLENDVPS = vex(P66, M3A, 0x4a).immediate(1);
    VBLENDVPD = vex(P66, M3A, 0x4b).immediate(1);
    VBLENDM = evex(P66, M38, 0x65);
    VPTEST = vex(P66, M38, 0x17);

    VSQRT = sse(0x51);
    VAND = sse(0x54).commutative();
    VOR = sse(0x56).commutative();
    VXOR = sse(0x57).commutative();
    VADD = sse(0x58).commutative();
    VMUL = sse(0x59).commutative();
    VSUB = sse(0x5c);
    VMIN = sse(0x5d);
    VDIV = sse(0x5e);
    VMAX = sse(0x5f);
    VCMP = sse(0xc2).immediate(1);
    VUCOMISS = sse(0x2e).element();
    VUCOMISD = vex(P66, M0F, 0x2e).element().wide(true);
    VROUNDPS = vex(P66, M3A, 0x08).immediate(1);
    VROUNDPD = vex(P66, M3A, 0x09).immediate(1).wide(true);
    VROUNDSS = vex(P66, M3A, 0x0a).immediate(1).element();
    VROUNDSD = vex(P66, M3A, 0x0b).immediate(1).element().wide(true);
    VRANGE = evex(P66, M3A, 0x50).immediate(1).commutative();
    VSCALEF = evex(P66, M38, 0x2c);
    VFMADD231 = vex(P66, M38, 0xb8).sized_by_w().commutative();
    VFMSUB231 = vex(P66, M38, 0xba).sized_by_w().commutative();
    VFNMADD231 = vex(P66, M38, 0xbc).sized_by_w().commutative();
    VFNMSUB231 = vex(P66, M38, 0xbe).sized_by_w().commutative();

    VPADDD = vex(P66, M0F, 0xfe).commutative();
    VPADDQ = vex(P66, M0F, 0xd4).commutative().wide(true);
    VPSUBD = vex(P66, M0F, 0xfa);
    VPSUBQ = vex(P66, M0F, 0xfb).wide(true);
    VPMULL = vex(P66, M38, 0x40).commutative();
    VPMULUDQ = vex(P66, M0F, 0xf4).commutative().wide(true);
    VPMINS = vex(P66, M38, 0x39).commutative();
    VPMINU = vex(P66, M38, 0x3b).commutative();
    VPMAXS = vex(P66, M38, 0x3d).commutative();
    VPMAXU = vex(P66, M38, 0x3f).commutative();
    VPABSD = vex(P66, M38, 0x1e);
    VPABSQ = evex(P66, M38, 0x1f).wide(true);
    VPAND = vex(P66, M0F, 0xdb).commutative();
    VPOR = vex(P66, M0F, 0xeb).commutative();
    VPXOR = vex(P66, M0F, 0xef).commutative();
    VPSLLD = vex(P66, M0F, 0x72).digit(6).immediate(1).register_only();
    VPSLLQ = vex(P66, M0F, 0x73).digit(6).immediate(1).register_only().wide(true);
    VPSRLD = vex(P66, M0F, 0x72).digit(2).immediate(1).register_only();
    VPSRLQ = vex(P66, M0F, 0x73).digit(2).immediate(1).register_only().wide(true);
    VPSRA = vex(P66, M0F, 0x72).digit(4).immediate(1).register_only();
    VPROL = evex(P66, M0F, 0x72).digit(1).immediate(1);
    VPSRLV = vex(P66, M38, 0x45).sized_by_w();
    VPSRAV = vex(P66, M38, 0x46);
    VPSLLV = vex(P66, M38, 0x47).sized_by_w();
    VPCMPEQD = vex(P66, M0F, 0x76).commutative();
    VPCMPEQQ = vex(P66, M38, 0x29).commutative();
    VPCMPGTD = vex(P66, M0F, 0x66);
    VPCMPGTQ = vex(P66, M38, 0x37);
    VPCMP = evex(P66, M3A, 0x1f).immediate(1);
    VPCMPU = evex(P66, M3A, 0x1e).immediate(1);

    VPADDB = vex(P66, M0F, 0xfc).commutative();
    VPADDW = vex(P66, M0F, 0xfd).commutative();
    VPSUBB = vex(P66, M0F, 0xf8);
    VPSUBW = vex(P66, M0F, 0xf9);
    VPMULLW = vex(P66, M0F, 0xd5).commutative();
    VPSADBW = vex(P66, M0F, 0xf6).commutative();
    VPMINSB = vex(P66, M38, 0x38).commutative();
    VPMINSW = vex(P66, M0F, 0xea).commutative();
    VPMINUB = vex(P66, M0F, 0xda).commutative();
    VPMINUW = vex(P66, M38, 0x3a).commutative();
    VPMAXSB = vex(P66, M38, 0x3c).commutative();
    VPMAXSW = vex(P66, M0F, 0xee).commutative();
    VPMAXUB = vex(P66, M0F, 0xde).commutative();
    VPMAXUW = vex(P66, M38, 0x3e).commutative();
    VPSLLW = vex(P66, M0F, 0x71).digit(6).immediate(1).register_only();
    VPSRLW = vex(P66, M0F, 0x71).digit(2).immediate(1).register_only();
    VPCMPEQB = vex(P66, M0F, 0x74).commutative();
    VPCMPEQW = vex(P66, M0F, 0x75).commutative();
    VPCMPB = evex(P66, M3A, 0x3f).immediate(1);
    VPCMPUB = evex(P66, M3A, 0x3e).immediate(1);
    VPMOVM2B = evex(PF3, M38, 0x28).register_only();

    VPMOVSXBW = vex(P66, M38, 0x20).fraction(2);
    VPMOVZXBW = vex(P66, M38, 0x30).fraction(2);
    VPMOVSXBD = vex(P66, M38, 0x21).fraction(4);
    VPMOVSXWD = vex(P66, M38, 0x23).fraction(2);
    VPMOVSXDQ = vex(P66, M38, 0x25).fraction(2);
    VPMOVZXBD = vex(P66, M38, 0x31).fraction(4);
    VPMOVZXWD = vex(P66, M38, 0x33).fraction(2);
    VPMOVZXDQ = vex(P66, M38, 0x35).fraction(2);
    VPMOVDB = evex(PF3, M38, 0x31).fraction(4).reversed();
    VPMOVDW = evex(PF3, M38, 0x33).fraction(2).reversed();
    VPMOVQD = evex(PF3, M38, 0x35).fraction(2).reversed();
    VCVTPH2PS = vex(P66, M38, 0x13).fraction(2);
    VCVTPS2PH = vex(P66, M3A, 0x1d).fraction(2).immediate(1).reversed();
    VCVTPS2PD = sse(0x5a).fraction(2);
    VCVTPD2PS = vex(P66, M0F, 0x5a).wide(true);
    VCVTSS2SD = vex(PF3, M0F, 0x5a).element();
    VCVTSD2SS = vex(PF2, M0F, 0x5a).element().wide(true);
    VCVTSI2SS = vex(PF3, M0F, 0x2a).element().sized_by_w();
    VCVTSI2SD = vex(PF2, M0F, 0x2a).element().sized_by_w();
    VCVTTSS2SI = vex(PF3, M0F, 0x2c).bytes(4).sized_by_w();
    VCVTTSD2SI = vex(PF2, M0F, 0x2c).bytes(8).sized_by_w();
    VCVTDQ2PS = sse(0x5b);
    VCVTDQ2PD = vex(PF3, M0F, 0xe6).fraction(2);
    VCVTQQ2PS = evex(Bare, M0F, 0x5b).wide(true);
    VCVTQQ2PD = evex(PF3, M0F, 0xe6).wide(true);
    VCVTUDQ2PS = evex(PF2, M0F, 0x7a);
    VCVTUDQ2PD = evex(PF3, M0F, 0x7a).fraction(2);
    VCVTUQQ2PS = evex(PF2, M0F, 0x7a).wide(true);
    VCVTUQQ2PD = evex(PF3, M0F, 0x7a).wide(true);
    VCVTTPS2DQ = vex(PF3, M0F, 0x5b);
    VCVTTPS2QQ = evex(P66, M0F, 0x7a).fraction(2);
    VCVTTPD2DQ = vex(P66, M0F, 0xe6).wide(true);
    VCVTTPD2QQ = evex(P66, M0F, 0x7a).wide(true);
    VCVTTPS2UDQ = evex(Bare, M0F, 0x78);
    VCVTTPS2UQQ = evex(P66, M0F, 0x78).fraction(2);
    VCVTTPD2UDQ = evex(Bare, M0F, 0x78).wide(true);
    VCVTTPD2UQQ = evex(P66, M0F, 0x78).wide(true);
}
