//! Seeded random programs, with control flow and every kind of access, on every consumer.

use super::operations::{BINARY, comparisons, unary_ops};
use super::{TYPES, is_same};
use crate::testing::{Random, each_consumer, run, to_bytes};
use crate::{Binary, Buffer, Builder, Memory, Program, Type, Value, math};

const MEMORIES: [Memory; 9] = {
    use Memory::*;
    [Bool, I8, U8, I16, U16, I32, I64, F32, F64]
};
const COUNTS: [i64; 14] = [0, 1, 2, 3, 5, 8, 15, 16, 17, 33, 64, 96, 131, 300];
/// The elements of each input.
const LENGTH: i64 = 3400;

struct Generator {
    random: Random,
    types: Vec<Type>,
    inputs: Vec<(Buffer, Memory)>,
    /// Each store has a buffer to itself, so that their order does not matter.
    outputs: Vec<(Memory, usize)>,
    values: Vec<Value>,
    /// The lane's index, and one more than its largest value.
    lane: Option<(Value, i64)>,
    dynamic_count: Value,
}

impl Generator {
    fn one_of<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.below(options.len())]
    }

    fn any_type(&mut self) -> Type {
        self.types[self.random.below(self.types.len())]
    }

    fn any_memory(&mut self) -> (Buffer, Memory) {
        let usable: Vec<_> =
            self.inputs.iter().copied().filter(|it| self.types.contains(&it.1.ty())).collect();
        self.one_of(&usable)
    }

    fn value(&mut self, b: &mut Builder, ty: Type) -> Value {
        self.values.retain(|&value| b.is_visible(value));
        let candidates: Vec<_> = self.values.iter().copied().filter(|&it| b.ty(it) == ty).collect();
        match self.random.below(12) {
            _ if candidates.is_empty() => self.load(b, self.inputs[Memory::from(ty) as usize]),
            0 => b.constant(ty, self.one_of(&Random::specials(ty))),
            1..6 => self.one_of(&candidates),
            _ => self.one_of(&candidates[candidates.len().saturating_sub(4)..]),
        }
    }

    fn several(&mut self, b: &mut Builder, types: &[Type]) -> Vec<Value> {
        types.iter().map(|&ty| self.value(b, ty)).collect()
    }

    /// An index, and one more than its largest value.
    fn index(&mut self, b: &mut Builder) -> (Value, i64) {
        let integer =
            self.values.iter().rev().find(|&&it| b.is_visible(it) && b.ty(it).is_integer());
        match (integer.copied(), self.lane, self.random.below(5)) {
            (Some(integer), _, 0) => (b.binary_int(Binary::And, integer, 63), 64),
            (_, Some((lane, end)), 1..) => {
                let stride: i64 = self.one_of(&[1, 1, 1, 1, 1, 1, -1, 2, -2, 3, -7, 11]);
                let (span, margin) = (stride.abs() * (end - 1).max(0), self.one_of(&[0, 0, 3]));
                let scaled = b.binary_int(Binary::Mul, lane, stride);
                (
                    b.binary_int(Binary::Add, scaled, margin + if stride < 0 { span } else { 0 }),
                    margin + span + 1,
                )
            }
            _ => (b.index(self.random.below(9) as i64), 9),
        }
    }

    fn load(&mut self, b: &mut Builder, (buffer, memory): (Buffer, Memory)) -> Value {
        let (index, end) = self.index(b);
        // The last element that may be read is the buffer's last, or else the one after it.
        let overshoot = i64::from(self.random.below(4) == 0);
        let index = b.binary_int(Binary::Add, index, LENGTH - end + overshoot);
        if overshoot == 0 {
            return b.load(buffer, memory, index);
        }
        let length = b.int(b.ty(index), LENGTH);
        let is_inside = b.lt(index, length);
        b.load_masked(buffer, memory, index, is_inside)
    }

    fn store(&mut self, b: &mut Builder, memory: Memory, value: Value) {
        let (index, end) = self.index(b);
        let buffer = b.output(end as usize * memory.bytes());
        self.outputs.push((memory, end as usize));
        match self.random.below(4) {
            0 => {
                let mask = self.value(b, Type::Bool);
                b.store_masked(buffer, memory, index, value, mask);
            }
            _ => b.store(buffer, memory, index, value),
        }
    }

    fn operation(&mut self, b: &mut Builder) -> Value {
        let (ty, other) = (self.any_type(), self.any_type());
        let (x, y) = (self.value(b, ty), self.value(b, ty));
        match self.random.below(16) {
            0 => b.unary(self.one_of(unary_ops(ty)), x),
            1 | 2 => b.compare(self.one_of(comparisons(ty)), x, y),
            3 => {
                let condition = self.value(b, Type::Bool);
                b.select(condition, x, y)
            }
            4 => b.convert(x, other),
            5 if other != Type::Bool => b.convert_unsigned(x, other),
            6 | 7 => {
                let input = self.any_memory();
                self.load(b, input)
            }
            8 | 9 if ty.is_float() => {
                let (addend, negated) = (self.value(b, ty), b.unary(crate::Unary::Neg, x));
                b.fma(self.one_of(&[x, negated]), y, addend)
            }
            10 if ty.is_float() => {
                let functions = [math::exp, math::sin, math::erf_inv];
                self.one_of(&functions)(b, x)
            }
            _ => {
                // Which NaN an operation gives is open, so none may have its bits looked at.
                let is_bitwise = |op: &Binary| matches!(op, Binary::And | Binary::Or | Binary::Xor);
                let ops = BINARY
                    .into_iter()
                    .filter(|op| op.accepts(ty) && !(ty.is_float() && is_bitwise(op)));
                b.binary(self.one_of(&ops.collect::<Vec<_>>()), x, y)
            }
        }
    }

    /// Builds some statements, and returns values of the given types.
    fn block(&mut self, b: &mut Builder, depth: usize, stores: bool, types: &[Type]) -> Vec<Value> {
        for _ in 0..self.one_of(&[2, 5, 12, 12, 60 / (depth + 1)]) {
            let results = match self.random.below(12) {
                0 if depth < 3 => self.control(b, depth + 1, stores),
                1 if depth < 3 && self.lane.is_none() => self.lanes(b, depth + 1),
                _ => vec![self.operation(b)],
            };
            self.values.extend(results);
        }
        for _ in 0..if stores { self.one_of(&[1, 3, 12]) } else { 0 } {
            let memory = self.any_memory().1;
            let value = self.value(b, memory.ty());
            self.store(b, memory, value);
        }
        self.several(b, types)
    }

    fn control(&mut self, b: &mut Builder, depth: usize, stores: bool) -> Vec<Value> {
        let types: Vec<_> =
            (0..self.one_of(&[1, 2, 4, 50 / depth])).map(|_| self.any_type()).collect();
        let (initial, condition) = (self.several(b, &types), self.value(b, Type::Bool));
        let stores = stores && !b.in_lanes();
        match self.random.below(3) {
            0 => {
                let (start, three) = (b.index(0), b.index(3));
                let dynamic = b.binary_int(Binary::And, self.dynamic_count, 3);
                b.for_loop(
                    start,
                    self.one_of(&[three, dynamic]),
                    1,
                    &initial,
                    |b, index, carried| {
                        self.values.extend(carried.iter().chain([&index]));
                        self.block(b, depth, stores, &types)
                    },
                )
            }
            1 => {
                let steps = self.value(b, Type::I32);
                let initial = [&[b.binary_int(Binary::And, steps, 3)], &initial[..]].concat();
                let go_on = |b: &mut Builder, _: &mut Self, carried: &[Value]| {
                    b.convert(carried[0], Type::Bool)
                };
                b.while_loop(self, &initial, go_on, |b, this, carried| {
                    this.values.extend(carried);
                    [
                        vec![b.binary_int(Binary::Sub, carried[0], 1)],
                        this.block(b, depth, stores, &types),
                    ]
                    .concat()
                })
            }
            _ if b.is_varying(condition) => {
                b.if_any(condition, &initial, |b| self.block(b, depth, false, &types))
            }
            _ => b.branch(condition, &mut |b, _| self.block(b, depth, stores, &types)),
        }
    }

    fn lanes(&mut self, b: &mut Builder, depth: usize) -> Vec<Value> {
        let types: Vec<_> = (0..self.random.below(4)).map(|_| self.any_type()).collect();
        let reducing =
            |ty| BINARY.into_iter().filter(move |op| op.accepts(ty) && op.identity(ty).is_some());
        // Float sums depend on their order, so only small integers are added.
        let op = |&ty: &Type| match ty.is_float() {
            true => self.one_of(&[Binary::Add, Binary::Min, Binary::Max]),
            false => self.one_of(&reducing(ty).collect::<Vec<_>>()),
        };
        let ops: Vec<_> = types.iter().map(op).collect();
        let (count, start) = (self.one_of(&COUNTS), b.index(0));
        let fixed = b.index(count);
        let dynamic = b.min(self.dynamic_count, fixed);
        let results = b.reduce_lanes(start, self.one_of(&[fixed, dynamic]), &ops, |b, lane| {
            self.lane = Some((lane, count));
            self.values.push(b.convert(lane, self.types[1]));
            let mut values = self.block(b, depth, true, &types);
            for (value, op) in values.iter_mut().zip(&ops) {
                if *op == Binary::Add && b.ty(*value).is_float() {
                    let (ty, integer) = (b.ty(*value), b.convert(*value, Type::I32));
                    let small = b.binary_int(Binary::And, integer, 15);
                    let small = b.convert(small, ty);
                    *value = b.mul(small, small);
                }
            }
            values
        });
        self.lane = None;
        results
    }
}

/// A program, with the contents of its buffers and a value for its argument.
pub(super) struct Case {
    pub program: Program,
    pub buffers: Vec<Vec<u8>>,
    argument: i64,
    /// The elements of the buffers after the inputs.
    outputs: Vec<(Memory, usize)>,
}

/// How many programs to try. `HLO_LOOP_PROGRAMS` asks for a longer run.
pub(super) fn count() -> u64 {
    std::env::var("HLO_LOOP_PROGRAMS").map_or(60, |count| count.parse().unwrap())
}

pub(super) fn generate(seed: u64) -> Case {
    let (mut b, mut random) = (Builder::new(), Random::new(seed));
    let mut element = |memory: Memory| match (random.below(8), memory.ty()) {
        (0, ty) => Random::specials(ty)[random.below(24)],
        (_, ty) if ty.is_float() => ty.float_bits(4.0 * random.unit() - 2.0),
        (_, ty) => random.bits(ty) >> random.below(ty.bits() as usize),
    };
    let inputs = MEMORIES
        .map(|memory| to_bytes(memory, &(0..LENGTH).map(|_| element(memory)).collect::<Vec<_>>()));
    let mut generator = Generator {
        // Loops without 64-bit values have twice the lanes.
        types: TYPES.into_iter().filter(|ty| ty.bits() < 64 || seed.is_multiple_of(2)).collect(),
        inputs: inputs
            .iter()
            .zip(MEMORIES)
            .map(|(bytes, memory)| (b.input(bytes.len()), memory))
            .collect(),
        outputs: Vec::new(),
        values: Vec::new(),
        lane: None,
        dynamic_count: b.argument(0..=300),
        random,
    };
    let results = generator.lanes(&mut b, 1);
    generator.values.extend(results);
    generator.block(&mut b, 0, true, &[]);
    let (argument, outputs) = (generator.one_of(&COUNTS), generator.outputs);
    let zeros = outputs.iter().map(|&(memory, length)| vec![0; length * memory.bytes()]);
    let buffers = inputs.into_iter().chain(zeros).collect();
    Case { program: b.finish(), buffers, argument, outputs }
}

fn compare_consumers(seed: u64) {
    let Case { program, buffers, argument, outputs } = generate(seed);
    assert_eq!(crate::check(&program), Ok(()), "{program}seed {seed}");
    let mut expected: Option<Vec<Vec<u8>>> = None;
    for consumer in each_consumer() {
        let mut buffers = buffers.clone();
        run(program.clone(), consumer, &mut buffers, &[argument]).unwrap();
        let expected = expected.get_or_insert_with(|| buffers.clone());
        for (number, &(memory, _)) in (MEMORIES.len()..).zip(&outputs) {
            let elements = |bytes: &[u8]| {
                bytes.chunks(memory.bytes()).map(|it| memory.read(it)).collect::<Vec<_>>()
            };
            let (actual, expected) = (elements(&buffers[number]), elements(&expected[number]));
            assert!(
                actual.iter().zip(&expected).all(|(&a, &b)| is_same(memory.ty(), a, b)),
                "{program}seed {seed}, {consumer:?}, b{number}:\n{actual:x?} is not\n{expected:x?}"
            );
        }
    }
}

#[test]
fn consumers_agree() {
    (0..count()).for_each(compare_consumers);
}

/// Large buffers are fetched ahead, also beyond their end.
#[test]
fn rows_of_a_large_buffer_are_copied() {
    const ROWS: i64 = 130;
    const COLUMNS: i64 = 1020;
    let elements: Vec<_> = (0..(ROWS * COLUMNS) as u64).collect();
    let (mut b, input) = (Builder::new(), to_bytes(Memory::I64, &elements));
    let (from, to) = (b.input(input.len()), b.output(input.len()));
    let [zero, rows, columns] = [0, ROWS, COLUMNS].map(|it| b.index(it));
    b.for_loop(zero, rows, 1, &[], |b, row, _| {
        b.lanes(zero, columns, |b, column| {
            let start = b.mul(row, columns);
            let index = b.add(start, column);
            let element = b.load(from, Memory::I64, index);
            b.store(to, Memory::I64, index, element);
        });
        Vec::new()
    });
    let program = b.finish();
    for consumer in each_consumer() {
        let mut buffers = [input.clone(), vec![0; input.len()]];
        run(program.clone(), consumer, &mut buffers, &[]).unwrap();
        assert!(buffers[1] == input, "{consumer:?}");
    }
}
