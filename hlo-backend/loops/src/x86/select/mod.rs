//! Instruction selection.
//!
//! Uniform integers and booleans live in general registers, with their unused bits zero. Floats
//! and varying values live in vector registers. Varying booleans are mask registers with AVX-512,
//! and with AVX2 vectors whose lanes are as wide as the loop's widest.

mod cast;
mod control;
mod float;
mod general;
mod integer;
mod lanes;
mod lookup;
mod mask;
mod memory;
mod narrow;
mod narrow_loop;
mod prefetch;
mod shared;
mod strided;

use rustc_hash::FxHashMap;

use self::lanes::Group;
use self::shared::Shared;
use super::X86;
use super::instruction::{Code, FRAME, Inst, Item};
use super::opcodes::{self, Opcode};
use crate::ir::{Binary, Block, Cast, Lanewise, Node, Op, Program, Statement, Store, Type, Value};
use crate::machine::{
    Address, Base, Class, Frame, Kind, MAX_PARTS, Operand, Records, Reg, RegInfo, Request, Stream,
    find_streams, streams_of,
};
use crate::scalar::{Function, Kind as Operation};

/// The type of a value in a vector or mask register, and how many lanes it has.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Shape {
    ty: Type,
    lanes: usize,
}

impl Shape {
    fn scalar(ty: Type) -> Self {
        Shape { ty, lanes: 1 }
    }

    fn of(self, ty: Type) -> Self {
        Shape { ty, ..self }
    }

    /// The integers of the same size.
    fn integers(self) -> Self {
        self.of(if self.is_wide() { Type::I64 } else { Type::I32 })
    }

    fn is_wide(self) -> bool {
        self.ty.bits() == 64
    }

    fn bytes(self) -> u8 {
        (self.lanes as u32 * self.ty.bits() / 8) as u8
    }

    /// The vector length of instructions.
    fn width(self) -> u8 {
        self.bytes().max(16)
    }

    fn kind(self) -> Kind {
        match self.ty {
            Type::Bool => Kind::MASK,
            _ => Kind { class: Class::Vector, bytes: self.bytes() },
        }
    }

    /// The first of two opcodes for 32-bit lanes, the second for 64-bit ones.
    fn pick(self, narrow: Opcode, wide: Opcode) -> Opcode {
        if self.is_wide() { wide } else { narrow }
    }
}

struct Selector<'a> {
    program: &'a Program,
    emitter: X86,
    code: Code,
    requests: Vec<Request>,
    /// Each value's register in each interleaved part; a uniform one has only the first.
    values: Vec<[Reg; MAX_PARTS]>,
    constants: FxHashMap<(Kind, [u64; 8]), Reg>,
    /// By register index, the first 64 bits of a constant that is the same in every lane.
    known: Vec<Option<u64>>,
    /// For lanes that were widened from packed halves, those halves.
    halves: FxHashMap<Reg, Reg>,
    /// What has been made since the last store or change of block.
    shared: FxHashMap<Shared, Reg>,
    group: Group,
    /// What the open lane loop fetches ahead.
    streams: Vec<Stream>,
}

pub(super) fn select(emitter: X86, program: &Program) -> (Code, Vec<Request>) {
    let registers = vec![RegInfo { kind: Kind::GENERAL, home: None }; Reg::PHYSICAL];
    let mut selector = Selector {
        program,
        emitter,
        code: Code { items: Vec::with_capacity(program.nodes.len()), registers, pool: Vec::new() },
        requests: Vec::new(),
        values: vec![[FRAME; MAX_PARTS]; program.nodes.len()],
        constants: FxHashMap::default(),
        known: vec![None; Reg::PHYSICAL],
        halves: FxHashMap::default(),
        shared: FxHashMap::default(),
        group: Group::default(),
        streams: Vec::new(),
    };
    selector.block(&program.body);
    (selector.code, selector.requests)
}

impl Selector<'_> {
    fn has_avx512(&self) -> bool {
        self.emitter.has_avx512()
    }

    fn register(&mut self, kind: Kind, home: Option<Address>) -> Reg {
        self.code.registers.push(RegInfo { kind, home });
        self.known.push(None);
        Reg::new(self.code.registers.len() - 1)
    }

    fn kind(&self, reg: Reg) -> Kind {
        self.code.registers[reg.index()].kind
    }

    fn known(&self, reg: Reg) -> Option<u64> {
        self.known[reg.index()]
    }

    fn emit(&mut self, inst: Inst) {
        self.code.items.push(Item::Inst(inst));
    }

    /// Emits an instruction with a new destination.
    fn define(&mut self, kind: Kind, inst: Inst) -> Reg {
        let dst = self.register(kind, None);
        self.emit(inst.dst(dst));
        dst
    }

    /// Emits a vector instruction on two registers.
    fn vector(&mut self, op: Opcode, shape: Shape, a: Reg, b: Reg) -> Reg {
        self.define(shape.kind(), Inst::new(op, shape.width()).a(a).rm(b))
    }

    fn pooled(&mut self, kind: Kind, words: [u64; 8]) -> Reg {
        if let Some(&reg) = self.constants.get(&(kind, words)) {
            return reg;
        }
        let (pool, bytes) = (&mut self.code.pool, usize::from(kind.bytes));
        let offset = pool.len().next_multiple_of(bytes);
        pool.resize(offset, 0);
        pool.extend_from_slice(&bytemuck::bytes_of(&words)[..bytes]);
        let reg = self.register(kind, Some(Address::new(Base::Pool, offset as i32)));
        self.constants.insert((kind, words), reg);
        reg
    }

    fn general_constant(&mut self, bits: u64) -> Reg {
        let reg = self.pooled(Kind::GENERAL, [bits; 8]);
        self.known[reg.index()] = Some(bits);
        reg
    }

    /// The vector whose lanes have the bits that `lane` gives.
    fn lane_constant(&mut self, shape: Shape, lane: impl Fn(usize) -> u64) -> Reg {
        let words = std::array::from_fn(|word| match shape.is_wide() {
            true => lane(word),
            false => lane(2 * word + 1) << 32 | lane(2 * word) & Type::I32.ones(),
        });
        self.pooled(Kind { class: Class::Vector, bytes: shape.width() }, words)
    }

    fn constant(&mut self, shape: Shape, bits: u64) -> Reg {
        if shape.ty == Type::Bool {
            return self.leading_lanes(if bits == 0 { 0 } else { shape.lanes });
        }
        let reg = self.lane_constant(shape, |_| bits);
        let repeated = if shape.is_wide() { bits } else { bits << 32 | bits & Type::I32.ones() };
        self.known[reg.index()] = Some(repeated);
        reg
    }

    /// The value in every lane of `reg`, if it is a constant.
    fn known_lane(&self, shape: Shape, reg: Reg) -> Option<u64> {
        self.known(reg).map(|bits| bits & shape.ty.ones())
    }

    /// How the varying values of a type are held in the open lane loop.
    fn shape(&self, ty: Type) -> Shape {
        let ty = if ty == Type::Bool && !self.has_avx512() { self.group.widest } else { ty };
        Shape { ty, lanes: self.group.lanes }
    }

    fn kind_of(&self, value: Value) -> Kind {
        match self.program[value] {
            Node { varying: true, .. } if self.group.narrow.is_some() => self.words().kind(),
            Node { ty, varying: true, .. } => self.shape(ty).kind(),
            Node { ty, .. } if ty.is_float() => Shape::scalar(ty).kind(),
            _ => Kind::GENERAL,
        }
    }

    /// The register of a uniform value. This may change the flags.
    fn uniform(&mut self, value: Value) -> Reg {
        let node = &self.program[value];
        match node.op {
            Op::Constant(bits) if node.ty.is_float() => self.constant(Shape::scalar(node.ty), bits),
            Op::Constant(bits) => self.general_constant(bits),
            // Comparisons are made where they are used, which is mostly as flags or as a mask.
            _ if self.is_test(value) => {
                let condition = self.condition(value);
                self.boolean(condition)
            }
            _ => self.values[value.index()][0],
        }
    }

    /// Whether `value` is an integer that is clamped to a range from zero.
    fn is_natural_clamp(&self, value: Value) -> bool {
        let program = self.program;
        let Op::Binary(Binary::Min, raised, high) = program[value].op else { return false };
        let Op::Binary(Binary::Max, _, low) = program[raised].op else { return false };
        program[value].ty == Type::I32
            && program.constant(low) == Some(0)
            && program.constant(high).is_some_and(|high| Type::I32.signed(high) >= 0)
    }

    /// Whether `value` is a comparison, or the opposite of one.
    fn is_test(&self, value: Value) -> bool {
        let compares = |value: Value| matches!(self.program[value].op, Op::Compare(..));
        match self.program[value].op {
            Op::Binary(Binary::Xor, a, b) => compares(a) && self.program.constant(b) == Some(1),
            _ => compares(value),
        }
    }

    fn varying(&self, value: Value, part: usize) -> Reg {
        self.values[value.index()][part]
    }

    fn block(&mut self, block: &Block) {
        let (program, streams) = (self.program, find_streams(self.program, block));
        let records =
            if self.group.lanes > 1 { Records::of(program, block) } else { Records::default() };
        for (position, statement) in block.iter().enumerate() {
            let fields = records.stored_fields(position);
            if !matches!(statement, Statement::Define(_)) && fields.is_none_or(|it| !it.is_empty())
            {
                self.shared.clear();
            }
            match statement {
                Statement::Define(value) if program[*value].varying => {
                    self.define_varying(*value, &records)
                }
                Statement::Define(value) => self.define_uniform(*value),
                Statement::Store(it) if it.access.lanewise == Lanewise::Uniform => {
                    self.store_uniform(it)
                }
                Statement::Store(it) => self.store(it, fields, block),
                Statement::Loop(it) => self.sequential_loop(it),
                Statement::If(it) => self.conditional(it),
                Statement::Lanes(it) => self.lane_loop(it, streams_of(&streams, position)),
                Statement::Call(number) => self.request(Request::Call(*number as usize)),
                Statement::Poll(flag) => self.poll(*flag),
                Statement::Probe(_) => {}
            }
        }
        self.shared.clear();
    }

    /// Makes a varying store, or else those at the positions `fields` of `block`.
    fn store(&mut self, it: &Store, fields: Option<&[usize]>, block: &Block) {
        let store =
            |&at: &usize| if let Statement::Store(it) = &block[at] { Some(&**it) } else { None };
        let fields = fields.map(|fields| Vec::from_iter(fields.iter().filter_map(store)));
        for part in 0..self.group.parts {
            match (self.group.narrow, fields.as_deref()) {
                (Some(narrow), _) => self.store_narrow(narrow, it, part),
                (None, None) => self.store_varying(it, part),
                (None, Some([])) => {}
                (None, Some(fields)) => self.store_records(fields, part),
            }
        }
    }

    fn define_uniform(&mut self, value: Value) {
        let (node, program) = (&self.program[value], self.program);
        self.values[value.index()][0] = match node.op {
            _ if self.is_test(value) => return,
            Op::Argument(number) => {
                let home = Address::frame(Frame::argument_offset(number as usize));
                self.register(Kind::GENERAL, Some(home))
            }
            Op::Base(buffer) => self.base(buffer),
            // The upper bits of its register are zero already.
            Op::Cast(Cast::Signed, a) if node.ty == Type::I64 && self.is_natural_clamp(a) => {
                self.uniform(a)
            }
            Op::Load(access) => self.load_uniform(&access),
            Op::Select(condition, a, b) => self.select_uniform(condition, a, b),
            Op::Binary(Binary::Add, ..) if node.ty.is_integer() => {
                let (lea, sum) = (opcodes::LEA.wide(node.ty == Type::I64), self.sum(value));
                self.define(Kind::GENERAL, Inst::scalar(lea).rm(sum))
            }
            op => {
                let (function, operands) = Function::of(program, op, node.ty).expect("a function");
                let operands = operands.map(|operand| self.uniform(operand));
                self.function(function, 1, operands)
            }
        };
    }

    fn define_varying(&mut self, value: Value, records: &Records) {
        if let Some(narrow) = self.group.narrow {
            return self.define_narrow(narrow, value);
        }
        let (node, program) = (&self.program[value], self.program);
        if let Op::Splat(uniform) = node.op {
            self.values[value.index()] = [self.splat(uniform); MAX_PARTS];
            return;
        }
        for part in 0..self.group.parts {
            self.values[value.index()][part] = match node.op {
                Op::Lane => self.lane_numbers(node.ty, part),
                Op::Load(access) => self.load_varying(&access, records.loaded_fields(value), part),
                op => {
                    let (function, operands) =
                        Function::of(program, op, node.ty).expect("a function");
                    let operands = operands.map(|operand| self.varying(operand, part));
                    self.function(function, self.group.lanes, operands)
                }
            };
        }
    }

    fn splat(&mut self, uniform: Value) -> Reg {
        let ty = self.program[uniform].ty;
        let shape = self.shape(ty);
        match (self.program.constant(uniform), ty) {
            (Some(bits), Type::Bool) => self.constant(shape, bits.wrapping_neg()),
            (Some(bits), _) => self.constant(shape, bits),
            (None, Type::Bool) => {
                let boolean = self.uniform(uniform);
                self.splat_boolean(boolean)
            }
            (None, _) => {
                let scalar = self.uniform(uniform);
                self.broadcast(shape, scalar)
            }
        }
    }

    fn broadcast(&mut self, shape: Shape, mut scalar: Reg) -> Reg {
        let mut op = shape.pick(opcodes::VPBROADCASTD, opcodes::VPBROADCASTQ);
        if self.kind(scalar).class == Class::General {
            match self.has_avx512() {
                true => op = opcodes::VPBROADCAST_GENERAL.wide(shape.is_wide()),
                false => scalar = self.move_to_vector(shape.ty, scalar),
            }
        }
        self.define(shape.kind(), Inst::new(op, shape.width()).rm(scalar))
    }

    /// Any pure operation, on one lane or on a vector of them.
    fn function(&mut self, function: Function, lanes: usize, operands: [Reg; 3]) -> Reg {
        let (from, [a, b, c]) = (function.from, operands);
        let is_general = lanes == 1 && !from.is_float();
        let shape =
            Shape { ty: if from == Type::Bool { self.shape(from).ty } else { from }, lanes };
        let selected = match function.kind {
            Operation::Unary(op) if is_general => Some(self.general_unary(op, from, a)),
            Operation::Unary(op) if from.is_float() => Some(self.float_unary(op, shape, a)),
            Operation::Unary(op) => self.integer_unary(op, shape, a),
            Operation::Binary(op) if is_general => self.general_binary(op, from, a, b),
            Operation::Binary(op) => self.binary(op, shape, a, b),
            Operation::Cast(cast) if lanes == 1 => self.cast_scalar(cast, from, function.to, a),
            Operation::Cast(cast) => self.cast_vector(cast, shape, shape.of(function.to), a),
            Operation::Compare(op) => {
                let mask = self.compare(op, shape, a, b);
                Some(self.mask_to_boolean(shape, mask))
            }
            Operation::Select => {
                let mask = self.boolean_to_mask(shape, a);
                Some(self.blend(shape, mask, b, c))
            }
            Operation::Fma(negate) => Some(self.fma(negate, shape, operands)),
            Operation::Call(_) => None,
        };
        selected.unwrap_or_else(|| self.call_back(function, lanes, operands))
    }

    fn binary(&mut self, op: Binary, shape: Shape, a: Reg, b: Reg) -> Option<Reg> {
        match shape.ty {
            Type::Bool => Some(self.mask_logic(op, a, b)),
            Type::F32 | Type::F64 => Some(self.float_binary(op, shape, a, b)),
            Type::I32 | Type::I64 => self.integer_binary(op, shape, a, b),
        }
    }

    /// A binary operation that has instructions for every shape.
    fn basic(&mut self, op: Binary, shape: Shape, a: Reg, b: Reg) -> Reg {
        self.binary(op, shape, a, b).expect("an operation that needs no callback")
    }

    fn with_constant(&mut self, op: Binary, shape: Shape, a: Reg, bits: u64) -> Reg {
        let b = self.constant(shape, bits);
        self.basic(op, shape, a, b)
    }

    /// Leaves an operation that has no instructions to the scalar definitions.
    fn call_back(&mut self, function: Function, lanes: usize, [a, b, _]: [Reg; 3]) -> Reg {
        for (address, reg) in [(Frame::exchange(0), a), (Frame::exchange(1), b)] {
            self.emit(Inst::store(self.kind(reg), address, reg));
        }
        self.request(Request::Function(function, lanes));
        let to = function.to;
        match lanes {
            1 => self.load_scalar(to.into(), Frame::exchange(3)),
            lanes => self.copy(Shape { ty: to, lanes }.kind(), Frame::exchange(3)),
        }
    }

    fn request(&mut self, request: Request) {
        let number = self.general_constant(self.requests.len() as u64);
        self.requests.push(request);
        self.emit(Inst::store(Kind::GENERAL, Frame::request(), number));
        self.code.items.push(Item::Call);
    }

    fn copy(&mut self, kind: Kind, from: impl Into<Operand>) -> Reg {
        self.define(kind, Inst::load(kind, from))
    }
}
