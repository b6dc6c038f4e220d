//! Compares every encoding with what LLVM's assembler makes of its text, which `encodings.txt` records.
//!
//! After a change, record it again with `HLO_ASSEMBLER=llvm-mc cargo test -p hlo-loops aarch64`.

use std::collections::HashMap;
use std::process::Command;

use super::encode::encode;
use super::instruction::{Condition, Inst, ZERO};
use super::opcodes::*;
use super::{Aarch64, pairs};
use crate::machine::{Address, Base, Class, Emitted, Emitter, Kind, Reg};

/// The numbers of the registers in the texts, which between them set each bit of each field.
const D: Reg = Reg::new(21);
const N: Reg = Reg::new(10);
const M: Reg = Reg::new(27);
const A: Reg = Reg::new(13);

/// Instructions, separated by semicolons, and our bytes for them.
#[derive(Default)]
struct Cases(Vec<(String, Vec<u8>)>);

impl Cases {
    fn sequence(&mut self, text: impl ToString, make: impl FnOnce(&mut Vec<u8>)) {
        let mut bytes = Vec::new();
        make(&mut bytes);
        self.0.push((text.to_string(), bytes));
    }

    fn inst(&mut self, text: impl ToString, inst: Inst) {
        self.sequence(text, |out| encode(&inst, out));
    }

    /// `operands` has `%d`, `%n`, `%m` and `%a` for the numbers of those that the instruction has.
    fn op(&mut self, name: &str, op: Opcode, operands: &str) {
        let mnemonic = name.split('_').next().unwrap().to_lowercase();
        let (mut text, mut inst) = (format!("{mnemonic} {operands}"), Inst::of(op));
        let mut take = |role: &str, reg: Reg| {
            let is_present = text.contains(role);
            text = text.replace(role, &reg.index().to_string());
            is_present.then_some(reg)
        };
        (inst.dst, inst.a, inst.mask) = (take("%d", D), take("%n", N), take("%a", A));
        let inst = take("%m", M).map_or(inst, |m| inst.rm(m));
        self.inst(text, inst);
    }

    fn group(&mut self, group: &[(&str, Opcode)], make: impl Fn(Opcode) -> Opcode, operands: &str) {
        group.iter().for_each(|&(name, op)| self.op(name, make(op), operands));
    }
}

fn letter(size: usize) -> char {
    ['b', 'h', 's', 'd', 'q'][size.ilog2() as usize]
}

/// The arrangement of so many bytes in lanes of a `size`.
fn lanes(size: usize, bytes: usize) -> String {
    format!("{}{}", bytes / size, letter(size))
}

fn general(cases: &mut Cases) {
    for (wide, r, bits) in [(false, 'w', 32), (true, 'x', 64)] {
        let (two, three) = (format!("{r}%d, {r}%n"), format!("{r}%d, {r}%n, {r}%m"));
        cases.group(GENERAL_BINARY, |op| op.wide(wide), &three);
        cases.group(GENERAL_TERNARY, |op| op.wide(wide), &format!("{three}, {r}%a"));
        let choose = |op: Opcode| op.wide(wide).when(Condition::LESS);
        cases.group(GENERAL_CHOICES, choose, &format!("{three}, lt"));
        for value in [0, 4095, 4096, 0xfff000] {
            let with = |op: Opcode| op.wide(wide).immediate(value).unwrap();
            cases.group(GENERAL_IMMEDIATES, with, &format!("{two}, #{value}"));
            cases.group(GENERAL_TESTS, with, &format!("{r}%n, #{value}"));
        }
        for mask in [1, 0xff0, -16i64 as u64, !0x30].map(|it| it & u64::MAX >> (64 - bits)) {
            let with = |op: Opcode| op.mask(wide, mask).unwrap();
            cases.group(GENERAL_MASKS, with, &format!("{two}, #{mask:#x}"));
            cases.op("tst", with(TST_MASK), &format!("{r}%n, #{mask:#x}"));
        }
        let field = |op: Opcode| op.field(wide, 5, bits - 1);
        cases.group(GENERAL_FIELDS, field, &format!("{two}, #5, #{}", bits - 1));
        cases.op("add", ADD.wide(wide).shifted(23), &format!("{three}, lsl #23"));
        cases.op("cmp", CMP.wide(wide), &format!("{r}%n, {r}%m"));
        cases.op("clz", CLZ.wide(wide), &two);
        for (double, f) in [(false, 's'), (true, 'd')] {
            cases.group(FROM_GENERAL, |op| op.wide(wide).double(double), &format!("{f}%d, {r}%n"));
            cases.group(TO_GENERAL, |op| op.wide(wide).double(double), &format!("{r}%d, {f}%n"));
        }
        let operands = format!("{}%d, {r}%n", letter(bits as usize / 8));
        cases.op("fmov", Opcode::move_to_vector(wide), &operands);
    }
    cases.op("umulh", UMULH, "x%d, x%n, x%m");
    cases.group(GENERAL_HALFWORDS, |op| op.halfword(0xabcd, 1), "x%d, #0xabcd, lsl #16");
    use Condition as C;
    let conditions =
        [C::EQUAL, C::NOT_EQUAL, C::LOWER, C::MINUS, C::LOWER_OR_SAME, C::LESS_OR_EQUAL];
    for (condition, name) in conditions.into_iter().zip(["eq", "ne", "lo", "mi", "ls", "le"]) {
        cases.op("csel", CSEL.when(condition), &format!("w%d, w%n, w%m, {name}"));
    }
}

fn integers(cases: &mut Cases) {
    cases.group(BYTES_BINARY, |op| op, "v%d.16b, v%n.16b, v%m.16b");
    cases.group(BYTES_UNARY, |op| op, "v%d.16b, v%n.16b");
    cases.group(BYTES_TABLES, |op| op, "v%d.16b, {v%n.16b}, v%m.16b");
    cases.op("ext", Opcode::window(12), "v%d.16b, v%n.16b, v%m.16b, #12");
    cases.op("rev32", REV32.lanes(2), "v%d.8h, v%n.8h");
    for size in [1, 2, 4, 8] {
        let (t, e, sized) = (lanes(size, 16), letter(size), |op: Opcode| op.lanes(size));
        let (two, three) = (format!("v%d.{t}, v%n.{t}"), format!("v%d.{t}, v%n.{t}, v%m.{t}"));
        let (last, r) = (16 / size - 1, if size == 8 { 'x' } else { 'w' });
        cases.group(LANES_BINARY, sized, &three);
        cases.group(LANES_UNARY, sized, &two);
        for amount in [1, 8 * size as u32 - 1] {
            cases.group(LEFT_SHIFTS, |op| op.left(size, amount), &format!("{two}, #{amount}"));
            cases.group(RIGHT_SHIFTS, |op| op.right(size, amount), &format!("{two}, #{amount}"));
        }
        cases.op("dup", DUP_GENERAL.lane(size, 0), &format!("v%d.{t}, {r}%n"));
        cases.op("dup", DUP_LANE.lane(size, 1), &format!("v%d.{t}, v%n.{e}[1]"));
        cases.op("ins", INS_GENERAL.lane(size, last), &format!("v%d.{e}[{last}], {r}%n"));
        cases.op("ins", Opcode::insert(size, 0, last), &format!("v%d.{e}[0], v%n.{e}[{last}]"));
        cases.op("umov", Opcode::extract(size, last), &format!("{r}%d, v%n.{e}[{last}]"));
        for lane in [0, last / 2, last] {
            let (operands, at) = (format!("{{v21.{e}}}[{lane}], [x10]"), at(N, 0));
            let (load, store) = (Opcode::load_lane(size, lane), Opcode::store_lane(size, lane));
            cases.inst(format!("ld1 {operands}"), Inst::of(load).dst(D).rm(at));
            cases.inst(format!("st1 {operands}"), Inst::of(store).a(D).rm(at));
        }
        if size == 8 {
            break;
        }
        let (long, half) = (lanes(2 * size, 16), lanes(size, 8));
        cases.group(SHORT_BINARY, sized, &three);
        cases.group(SHORT_UNARY, sized, &two);
        cases.group(PAIRWISE, sized, &format!("v%d.{long}, v%n.{t}"));
        cases.group(NARROWING, sized, &format!("v%d.{half}, v%n.{long}"));
        cases.op("addv", sized(ADDV), &format!("{e}%d, v%n.{t}"));
        cases.op("smov", SMOV.lane(size, last), &format!("x%d, v%n.{e}[{last}]"));
        for (is_upper, suffix, t) in [(false, "", &half), (true, "2", &t)] {
            for &(name, op) in LONG {
                let operands = format!("v%d.{long}, v%n.{t}, v%m.{t}");
                cases.op(&format!("{name}{suffix}"), sized(op).full(is_upper), &operands);
            }
            for &(name, op) in EXTENSIONS {
                let operands = format!("v%d.{long}, v%n.{t}");
                cases.op(&format!("{name}{suffix}"), op.left(size, 0).full(is_upper), &operands);
            }
        }
    }
}

fn floats(cases: &mut Cases) {
    for (size, count) in [(4, 1), (4, 2), (4, 4), (8, 1), (8, 2)] {
        let [d, n, m, a] = ["%d", "%n", "%m", "%a"].map(|it| match count {
            1 => format!("{}{it}", letter(size)),
            _ => format!("v{it}.{}", lanes(size, size * count)),
        });
        let (three, sized) = (format!("{d}, {n}, {m}"), |op: Opcode| op.double(size == 8));
        for (group, operands) in [(FLOAT_BINARY, &three), (FLOAT_UNARY, &format!("{d}, {n}"))] {
            group.iter().for_each(|&(name, op)| cases.op(name, op.of(size, count), operands));
        }
        if count > 1 {
            cases.group(FLOAT_PRODUCTS, |op| sized(op).full(size * count == 16), &three);
            continue;
        }
        cases.group(FLOAT_TERNARY, sized, &format!("{three}, {a}"));
        cases.op("fcmp", sized(FCMP), &format!("{n}, {m}"));
        cases.op("fcsel", sized(FCSEL).when(Condition::LESS), &format!("{three}, lt"));
        let (long, short) = (lanes(size, 16), lanes(size / 2, 8));
        cases.op("fcvtl", sized(FCVTL), &format!("v%d.{long}, v%n.{short}"));
        cases.op("fcvtn", sized(FCVTN), &format!("v%d.{short}, v%n.{long}"));
    }
}

fn at(base: Reg, offset: i32) -> Address {
    Address::new(Base::Reg(base), offset)
}

fn accesses(cases: &mut Cases) {
    let general = [(1, "b w"), (2, "h w"), (4, " w"), (8, " x")].map(|it| (Class::General, it));
    let vector =
        [(1, " b"), (2, " h"), (4, " s"), (8, " d"), (16, " q")].map(|it| (Class::Vector, it));
    for (class, (bytes, r)) in general.into_iter().chain(vector) {
        let (kind, size) = (Kind { class, bytes }, i32::from(bytes));
        for (address, text) in [
            (at(N, 4095 * size), format!("#{}", 4095 * size)),
            (at(N, -255), "#-255".into()),
            (at(N, 0).indexed(M, 1), "x27".into()),
        ] {
            cases.inst(format!("ldr{r}21, [x10, {text}]"), Inst::load(kind, address).dst(D));
            cases.inst(format!("str{r}21, [x10, {text}]"), Inst::store(kind, address, D));
        }
        if bytes > 1 {
            let load = Inst::load(kind, at(N, 0).indexed(M, bytes.into())).dst(D);
            cases.inst(format!("ldr{r}21, [x10, x27, lsl #{}]", bytes.ilog2()), load);
        }
        if bytes < 4 {
            continue;
        }
        let fused = |insts: [Inst; 2]| {
            move |out: &mut Vec<u8>| {
                insts.iter().for_each(|inst| encode(inst, out));
                pairs::fuse(out, 0);
            }
        };
        let load = |reg, place| Inst::load(kind, at(N, place * size)).dst(reg);
        let store = |reg, place| Inst::store(kind, at(N, place * size), reg);
        let pair = |name, place| format!("{name}{r}21,{r}27, [x10, #{}]", place * size);
        let single = |reg: Reg, place| format!("ldr{r}{}, [x10, #{}]", reg.index(), place * size);
        cases.sequence(pair("ldp", 63), fused([load(D, 63), load(M, 64)]));
        cases.sequence(pair("stp", -2), fused([store(M, -1), store(D, -2)]));
        let changes_base = (class == Class::General).then_some([(N, 0), (M, 1)]);
        for two in
            [[(D, 64), (M, 65)], [(D, 0), (M, 2)], [(D, 0), (D, 1)]].into_iter().chain(changes_base)
        {
            let text = two.map(|(reg, place)| single(reg, place)).join("; ");
            cases.sequence(text, fused(two.map(|(reg, place)| load(reg, place))));
        }
    }
    for (bytes, name) in [(1, "ldrsb"), (2, "ldrsh")] {
        let load = Inst::of(Opcode::load_signed(bytes)).dst(D).rm(at(N, 6));
        cases.inst(format!("{name} w21, [x10, #6]"), load);
    }
    let vector = Kind { class: Class::Vector, bytes: 16 };
    for (address, text) in [
        (Address::frame(16), "ldr q21, [x19, #8208]"),
        (Address::new(Base::Pool, 32), "ldr q21, [x20, #32]"),
        (at(N, 260), "add x17, x10, #260; ldr q21, [x17]"),
        (at(N, 0x10010), "add x17, x10, #0x10000; ldr q21, [x17, #16]"),
        (at(N, -0x1010), "sub x17, x10, #0x2000; ldr q21, [x17, #0xff0]"),
        (at(N, 0x1404), "add x17, x10, #0x1000; add x17, x17, #0x404; ldr q21, [x17]"),
        (at(N, 32).indexed(M, 4), "add x17, x10, x27, lsl #2; ldr q21, [x17, #32]"),
        (at(N, 260).indexed(M, 4), "add x17, x10, #260; add x17, x17, x27, lsl #2; ldr q21, [x17]"),
    ] {
        cases.inst(text, Inst::load(vector, address).dst(D));
    }
    for (offset, text) in [
        (0, "add x21, x10, #0"),
        (0x1234_5678, "movz x17, #0x5678; movk x17, #0x1234, lsl #16; add x21, x10, x17"),
        (-0x1234_5678, "movn x17, #0x5677; movk x17, #0xedcb, lsl #16; add x21, x10, x17"),
    ] {
        cases.inst(text, Inst::of(ADDRESS).dst(D).rm(at(N, offset)));
    }
    cases.inst("mov v21.16b, v10.16b", Inst::load(vector, N).dst(D));
    cases.inst("mov x21, x10", Inst::load(Kind::GENERAL, N).dst(D));
    cases.inst("cset w21, ne", Inst::of(CSINC.when(Condition::EQUAL)).dst(D).a(ZERO).rm(ZERO));
}

fn control(cases: &mut Cases) {
    let preserved = |name: &str| {
        let registers =
            (19..29).step_by(2).map(|it| ('x', it)).chain((8..16).step_by(2).map(|it| ('d', it)));
        let pair =
            |(place, (r, it))| format!("{name} {r}{it}, {r}{}, [sp, #{}]; ", it + 1, 16 * place);
        String::from_iter((1..).zip(registers).map(pair))
    };
    let entry = "stp x29, x30, [sp, #-160]!; mov x29, sp; ";
    let bases = "sub x19, x0, #8192; adr x20, #0; sub x20, x20, #48";
    cases.sequence(format!("{entry}{}{bases}", preserved("stp")), Aarch64::prologue);
    let exit = format!("{}ldp x29, x30, [sp], #160; ret", preserved("ldp"));
    let call = "add x0, x19, #8192; ldr x16, [x19, #8512]; blr x16; tbnz w0, #0, #48";
    cases.sequence(format!("{call}; {exit}"), Aarch64::call);
    cases.sequence(exit, Aarch64::epilogue);
    for (condition, is_short, distance, text) in [
        (Some(Condition::LESS), true, -(1 << 20) - 4, "b.lt #-1048576"),
        (Some(Condition::LESS), false, 1 << 26, "b.ge #8; b #67108868"),
        (None, true, -12, "b #-8"),
    ] {
        cases.sequence(text, |out| {
            Aarch64::jump(condition, is_short, out);
            Aarch64::patch_jump(out, distance);
        });
    }
    cases.sequence("b #0; nop; nop; nop", |out| {
        Aarch64::jump(None, true, out);
        Aarch64::align_loop(out);
    });
}

/// Writes what `assembler` makes of each text.
fn record(assembler: &str, cases: &Cases) -> String {
    let path = std::env::temp_dir().join(format!("hlo-encodings-{}.s", std::process::id()));
    std::fs::write(&path, String::from_iter(cases.0.iter().map(|it| format!("{}\n", it.0))))
        .unwrap();
    let output =
        Command::new(assembler).args(["-triple=aarch64", "-show-encoding"]).arg(&path).output();
    std::fs::remove_file(path).unwrap();
    let output = output.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let listing = String::from_utf8(output.stdout).unwrap();
    let mut words =
        listing.lines().filter_map(|line| line.split_once("encoding: [")).map(|it| it.1);
    let line = |(text, _): &(String, _)| {
        let own = String::from_iter(words.by_ref().take(text.split(';').count()));
        format!("{} {text}\n", own.replace("0x", "").replace([',', ']'], ""))
    };
    let recorded = String::from_iter(cases.0.iter().map(line));
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/aarch64/encodings.txt");
    std::fs::write(path, &recorded).unwrap();
    recorded
}

#[test]
fn an_assembler_gives_the_same_bytes() {
    let mut cases = Cases::default();
    [general, integers, floats, accesses, control].iter().for_each(|add| add(&mut cases));
    let recorded = std::env::var("HLO_ASSEMBLER").map(|assembler| record(&assembler, &cases));
    let recorded = recorded.as_deref().unwrap_or(include_str!("encodings.txt"));
    let lines = recorded.lines().filter_map(|line| line.split_once(' '));
    let expected: HashMap<_, _> = lines.map(|(bytes, text)| (text, bytes)).collect();
    for (text, bytes) in &cases.0 {
        let bytes = String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}")));
        assert_eq!(Some(&&*bytes), expected.get(&**text), "{text}");
    }
}

#[test]
fn an_immediate_that_does_not_fit_is_refused() {
    assert_eq!([4097, 1 << 24].map(|it| ADD_IMMEDIATE.immediate(it)), [None; 2]);
    assert_eq!([0, 5, u64::MAX].map(|it| AND_MASK.mask(true, it)), [None; 3]);
    assert_eq!(AND_MASK.mask(false, u32::MAX.into()), None);
}

/// Only an AArch64 processor runs them, but any can see that none is declined.
#[test]
fn random_programs_are_emitted() {
    for seed in 0..20 {
        assert!(Emitted::new(Aarch64, &crate::tests::random_program(seed)).is_ok());
    }
}
