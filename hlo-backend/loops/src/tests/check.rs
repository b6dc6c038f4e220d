//! The checker accepts the usual shapes without guards, and nothing that the interpreter faults on.

use std::collections::BTreeSet;
use std::sync::Arc;

use fearless_simd::Level;

use super::builder::expression;
use super::{programs, shapes};
use crate::compiled::Consumer;
use crate::ir::{Access, Block, Lanewise, Node, Op, Repeat, Statement, Storage, walk};
use crate::testing::{Random, each_consumer, run, to_bytes};
use crate::{Binary, Builder, Comparison, Fault, Memory, Program, Type, Value, check};

fn without_guards(program: Program) -> Program {
    Program::clone(Arc::new(program).without_guards())
}

/// Whether the interpreter finds an access out of bounds.
fn faults(program: &Program, buffers: &[Vec<u8>], arguments: &[i64]) -> bool {
    let interpreter = Consumer::Portable(Level::baseline());
    let result = run(program.clone(), interpreter, &mut buffers.to_vec(), arguments);
    assert_ne!(result, Err(Fault::Signature));
    result.is_err()
}

/// The same, for any arguments, with extreme and small integers in memory.
fn ever_faults(program: &Program) -> bool {
    let integers = [i32::MIN, -2, -1, 0, 4, 5, 6, 7, i32::MAX].map(i32::to_le_bytes).concat();
    let contents = |bytes| integers.iter().copied().cycle().take(bytes).collect();
    let buffers: Vec<_> = program.parameters().map(|it| contents(it.bytes)).collect();
    let calls = program.arguments().iter().fold(vec![Vec::new()], |calls, range| {
        let extended = |last| calls.iter().map(move |call| [&call[..], &[last]].concat());
        range.clone().flat_map(extended).collect()
    });
    calls.iter().any(|arguments| faults(program, &buffers, arguments))
}

fn walk_mut(block: &mut Block, visit: &mut impl FnMut(&mut Statement)) {
    for statement in block {
        visit(statement);
        statement.for_each_block_mut(|inner| walk_mut(inner, visit));
    }
}

/// Lets `change` at the statement with this number, and at the nodes.
fn changed(
    program: &Program,
    number: usize,
    change: impl Fn(&mut Statement, &mut Vec<Node>),
) -> Program {
    let (mut mutant, mut numbers) = (program.clone(), 0..);
    walk_mut(&mut mutant.body, &mut |statement| {
        if numbers.next() == Some(number) {
            change(statement, &mut mutant.nodes);
        }
    });
    mutant
}

fn access_of<'a>(statement: &'a mut Statement, nodes: &'a mut [Node]) -> Option<&'a mut Access> {
    match statement {
        Statement::Store(it) => Some(&mut it.access),
        Statement::Define(value) => match &mut nodes[value.index()].op {
            Op::Load(access) => Some(access),
            _ => None,
        },
        _ => None,
    }
}

fn count_statements(program: &Program) -> usize {
    let mut count = 0;
    walk(&program.body, &mut |_| count += 1);
    count
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mutation {
    Offset,
    Stride,
    Mask,
    Size,
    Bound,
    Argument,
    Constant,
    Operation,
    Branches,
}

impl Mutation {
    /// These leave the conditions of `while` loops alone, so that the mutant ends.
    const ENDING: [Self; 6] =
        [Self::Offset, Self::Stride, Self::Mask, Self::Size, Self::Bound, Self::Argument];

    /// How many places there are to try it at.
    fn places(self, program: &Program) -> usize {
        match self {
            Mutation::Size => program.buffers.len(),
            Mutation::Argument => program.arguments.len(),
            Mutation::Constant | Mutation::Operation => program.nodes.len(),
            _ => count_statements(program),
        }
    }

    /// A well-formed program that differs at one place, if the mutation applies there.
    fn apply(self, program: &Program, at: usize, by: i32) -> Option<Program> {
        let mut mutant = changed(program, at, |it, nodes| self.change(it, nodes, by));
        match self {
            Mutation::Size => mutant.buffers[at].bytes -= usize::from(by < 0),
            Mutation::Argument => {
                let (low, high) = program.arguments[at].clone().into_inner();
                mutant.arguments[at] = if by < 0 { low - 1..=high } else { low..=high + 1 };
            }
            Mutation::Constant | Mutation::Operation => {
                let Node { op, ty, .. } = &mut mutant.nodes[at];
                match (self, op) {
                    (Mutation::Constant, Op::Constant(bits)) => {
                        *bits = bits.wrapping_add_signed(by.into()) & ty.ones();
                    }
                    (Mutation::Operation, Op::Compare(op, ..)) => {
                        *op = if by < 0 { Comparison::Le } else { Comparison::Ne };
                    }
                    (Mutation::Operation, Op::Binary(op @ Binary::And, ..)) => *op = Binary::Or,
                    (Mutation::Operation, Op::Binary(op @ Binary::Min, ..)) => *op = Binary::Max,
                    (Mutation::Operation, Op::Binary(op @ Binary::Sub, ..)) => *op = Binary::Add,
                    _ => {}
                }
            }
            _ => {}
        }
        (mutant != *program).then_some(mutant)
    }

    fn change(self, statement: &mut Statement, nodes: &mut Vec<Node>, by: i32) {
        let bound = match (self, &mut *statement) {
            (Mutation::Branches, Statement::If(it)) => return it.branches.reverse(),
            (Mutation::Bound, Statement::Lanes(it)) => Some(&mut it.count),
            (Mutation::Bound, Statement::Loop(it)) => match &mut it.repeat {
                Repeat::For { start, end, .. } => Some(if by < 0 { start } else { end }),
                Repeat::While { .. } => None,
            },
            _ => None,
        };
        if let Some(bound) = bound {
            let node = nodes[bound.index()];
            if let Op::Constant(bits) = node.op {
                *bound = Value::new(nodes.len());
                nodes.push(Node { op: Op::Constant(bits.wrapping_add_signed(by.into())), ..node });
            }
        } else if let Some(access) = access_of(statement, nodes) {
            match (self, &mut access.lanewise) {
                (Mutation::Offset, Lanewise::Uniform | Lanewise::Stride(_)) => access.offset += by,
                (Mutation::Stride, Lanewise::Stride(stride)) => *stride += by,
                (Mutation::Mask, _) => access.mask = None,
                _ => {}
            }
        }
    }
}

#[test]
fn the_usual_shapes_need_no_guard() {
    for (name, program) in shapes::all() {
        assert_eq!(check(&program), Ok(()), "{name}");
        assert!(program.unguarded.is_none(), "{name}:\n{program}");
        assert!(!ever_faults(&program), "{name}");
    }
}

#[test]
fn mutants_of_the_shapes_are_refused_if_they_fault() {
    let others = [Mutation::Constant, Mutation::Operation, Mutation::Branches];
    for mutation in Mutation::ENDING.into_iter().chain(others) {
        let mut has_faulted = false;
        for (name, program) in shapes::all() {
            let places = (0..mutation.places(&program)).flat_map(|at| [(at, -1), (at, 1)]);
            for mutant in places.filter_map(|(at, by)| mutation.apply(&program, at, by)) {
                // A refused mutant may have a negative count, which the interpreter cannot run.
                let verdict = check(&mutant);
                let is_runnable =
                    !verdict.as_ref().is_err_and(|it| it.to_string().contains("count"));
                if verdict.is_ok() {
                    assert!(!ever_faults(&mutant), "{mutation:?} of {name}:\n{mutant}");
                } else if !has_faulted && is_runnable {
                    has_faulted = ever_faults(&mutant);
                }
            }
        }
        assert!(has_faulted, "no mutant by {mutation:?} faults");
    }
}

#[test]
fn mutants_of_random_programs_are_refused_if_they_fault() {
    let mut refused = BTreeSet::new();
    for seed in 0..programs::count() / 2 {
        let programs::Case { program, buffers, .. } = programs::generate(seed);
        assert_eq!(check(&program), Ok(()), "seed {seed}");
        let (program, mut random) = (without_guards(program), Random::new(seed));
        for mutation in Mutation::ENDING {
            let places = mutation.places(&program);
            let mutant = (0..20).find_map(|_| {
                mutation.apply(&program, random.below(places), [-1, 1][random.below(2)])
            });
            let Some(mutant) = mutant else { continue };
            if check(&mutant).is_err() {
                refused.insert(mutation);
                continue;
            }
            for count in [*mutant.arguments[0].start(), *mutant.arguments[0].end()] {
                assert!(!faults(&mutant, &buffers, &[count]), "seed {seed}:\n{mutant}");
            }
        }
    }
    assert!(refused.contains(&Mutation::Offset) && refused.contains(&Mutation::Size));
}

/// Shrinks a buffer from both ends, around a random masked index, for as long as the checker agrees.
#[test]
fn the_tightest_proved_bounds_hold() {
    const ROOM: i32 = 1 << 12;
    let mut proved = 0;
    for seed in 0..10 * programs::count() {
        let (mut b, random) = (Builder::new(), &mut Random::new(seed));
        let (output, row, zero) = (b.output(1), b.argument(0..=3), b.int(Type::I32, 0));
        let (start, end) = (b.binary_int(Binary::Mul, row, 6), b.index(20));
        b.lanes(start, end, |b, lane| {
            let mut terms = vec![(lane, vec![]), (row, vec![])];
            let mut mask = b.bool(true);
            for _ in 0..random.below(3) {
                let (position, limit) = (expression(b, random, &terms, 1), random.below(20));
                let op = [Comparison::LeU, Comparison::Lt, Comparison::Eq][random.below(3)];
                let limit = b.index(limit as i64);
                let mut holds = b.compare(op, position.0, limit);
                if random.below(4) == 0 {
                    holds = b.not(holds);
                }
                mask = b.and(mask, holds);
                terms.extend([position.clone(), position]);
            }
            let index = expression(b, random, &terms, 1 + seed as u32 % 3).0;
            b.store_masked(output, Memory::U8, index, zero, mask);
        });
        let program = without_guards(b.finish());
        let sized = |before: i32, after: i32| {
            let mut program = program.clone();
            program.buffers[0].bytes = (before + after) as usize;
            walk_mut(&mut program.body, &mut |statement| {
                if let Statement::Store(it) = statement {
                    it.access.offset = it.access.offset.saturating_add(before);
                }
            });
            program
        };
        let sizes = Vec::from_iter(0..ROOM);
        let is_refused = |before, after| check(&sized(before, after)).is_err();
        if !is_refused(ROOM, ROOM) {
            let before = sizes.partition_point(|&it| is_refused(it, ROOM)) as i32;
            let after = sizes.partition_point(|&it| is_refused(before, it)) as i32;
            let tightest = sized(before, after);
            assert!(!ever_faults(&tightest), "seed {seed}:\n{tightest}");
            proved += 1;
        }
    }
    assert!(proved > 5 * programs::count(), "{proved}");
}

/// Copies four bytes from places that `place` makes of a loaded index and the lane.
fn unprovable(bytes: usize, place: fn(&mut Builder, Value, Value) -> Value) -> Program {
    let mut b = Builder::new();
    let (indices, input, output) = (b.input(8), b.input(bytes), b.output(4));
    let [zero, four] = [0, 4].map(|it| b.index(it));
    let index = b.load(indices, Memory::I64, zero);
    b.lanes(zero, four, |b, lane| {
        let place = place(b, index, lane);
        let element = b.load(input, Memory::U8, place);
        b.store(output, Memory::U8, lane, element);
    });
    b.finish()
}

#[test]
fn guards_keep_correct_results_and_hide_no_fault() {
    let cases = [
        (unprovable(8, |_, index, _| index), Some([2, 2, 2, 2])),
        (unprovable(8, Builder::add), Some([2, 3, 4, 5])),
        (unprovable(8, Builder::mul), Some([0, 2, 4, 6])),
        (unprovable(0, Builder::add), None),
    ];
    for (program, expected) in cases {
        assert_eq!(check(&program), Ok(()));
        let bytes = program.buffers[1].bytes as u8;
        let buffers = |index: i64| [index.to_le_bytes().into(), (0..bytes).collect(), vec![0; 4]];
        let guarded = Program { unguarded: None, ..program.clone() };
        for consumer in each_consumer() {
            for stray in [-1, 8, 1 << 20, i64::MIN + 9] {
                run(guarded.clone(), consumer, &mut buffers(stray), &[]).unwrap();
            }
            let mut buffers = buffers(2);
            run(guarded.clone(), consumer, &mut buffers, &[]).unwrap();
            assert!(expected.is_none_or(|it| buffers[2] == it), "{consumer:?}:\n{program}");
        }
        let unguarded = without_guards(program);
        assert!(check(&unguarded).is_err() && faults(&unguarded, &buffers(8), &[]));
    }
}

/// With few lanes the guard is a mask, and with any number it is a clamp.
#[test]
fn guarded_stores_stay_inside() {
    for (most_lanes, after_stray) in [(2, [0, 0, 0]), (i64::MAX, [0, 0, 9])] {
        let mut b = Builder::new();
        let (indices, output, zero) = (b.input(8), b.output(8 * 3), b.index(0));
        let (index, count) = (b.load(indices, Memory::I64, zero), b.argument(0..=most_lanes));
        b.lanes(zero, count, |b, lane| {
            let place = b.sub(index, lane);
            b.store(output, Memory::I64, place, index);
        });
        let program = Program { unguarded: None, ..b.finish() };
        assert_eq!(program.to_string().contains("stride -1"), most_lanes == 2);
        for consumer in each_consumer() {
            for (index, expected) in [(1, [1, 1, 0]), (9, after_stray)] {
                let mut buffers = [to_bytes(Memory::I64, &[index]), vec![0; 8 * 3]];
                run(program.clone(), consumer, &mut buffers, &[2]).unwrap();
                assert_eq!(buffers[1], to_bytes(Memory::I64, &expected), "{consumer:?}");
            }
        }
    }
}

/// The builder knows that an unsigned remainder is small, and the checker does not.
#[test]
fn a_count_that_is_not_proved_natural_is_guarded() {
    let mut b = Builder::new();
    let (output, number, zero) = (b.output(7), b.argument(-9..=9), b.index(0));
    let (count, one) = (b.binary_int(Binary::RemU, number, 7), b.bool(true));
    b.lanes(zero, count, |b, lane| b.store(output, Memory::Bool, lane, one));
    let program = b.finish();
    assert_eq!(check(&program), Ok(()));
    for consumer in each_consumer() {
        let mut buffers = [vec![0; 7]];
        run(Program { unguarded: None, ..program.clone() }, consumer, &mut buffers, &[9]).unwrap();
        assert_eq!(buffers[0], [1, 1, 0, 0, 0, 0, 0]);
    }
    assert!(check(&without_guards(program)).unwrap_err().to_string().contains("negative count"));
}

#[test]
fn an_index_that_wraps_is_refused() {
    let mut b = Builder::new();
    let (output, end, zero) = (b.output(1 << 62), b.argument(0..=i64::MAX), b.index(0));
    b.for_loop(zero, end, 1 << 30, &[], |b, index, _| {
        let (place, one) = (b.binary_int(Binary::Shr, index, 1), b.bool(true));
        b.store(output, Memory::Bool, place, one);
        Vec::new()
    });
    let mut program = without_guards(b.finish());
    assert!(check(&program).is_err());
    program.arguments[0] = 0..=i64::MAX - (1 << 30);
    assert_eq!(check(&program), Ok(()));
}

#[test]
fn ill_formed_programs_are_refused() {
    let program = shapes::all().pop().unwrap().1;
    let faults: [(_, fn(&mut Program)); 9] = [
        ("read-only", |it| it.buffers[1].writable = false),
        ("is writable", |it| it.buffers[0].writable = true),
        ("outside its area", |it| it.scratch_bytes = 19),
        ("outside its area", |it| it.buffers[0].storage = Storage::Table(1)),
        ("pointer table", |it| it.parameters = 1),
        ("does not exist", |it| it.nodes.truncate(2)),
        ("not defined", |it| it.body.reverse()),
        ("assigned twice", |it| it.body.insert(0, it.body[0].clone())),
        ("may leave", |it| {
            let bases = it.nodes.iter_mut().filter(|node| matches!(node.op, Op::Base(_)));
            bases.for_each(|node| node.op = Op::Base(crate::Buffer(0)));
        }),
    ];
    for (message, spoil) in faults {
        let mut spoiled = program.clone();
        spoil(&mut spoiled);
        let violation = check(&spoiled).expect_err(message).to_string();
        assert!(violation.contains(message), "{violation}");
    }
    for (name, program) in shapes::all() {
        walk(&program.body, &mut |statement| {
            let Statement::Define(value) = *statement else { return };
            let node = program[value];
            let ty = if node.ty == Type::F64 { Type::I64 } else { Type::F64 };
            for wrong in [Node { ty, ..node }, Node { varying: !node.varying, ..node }] {
                let mut spoiled = program.clone();
                spoiled.nodes[value.index()] = wrong;
                assert!(check(&spoiled).is_err(), "{value} of {name}");
            }
        });
    }
}
