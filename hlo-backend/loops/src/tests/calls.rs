//! Calls keep their order and the values around them, and can end a program.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::compiled::Consumer;
use crate::ir::{Buffer, Statement, Storage};
use crate::testing::{self, each_consumer};
use crate::{Binary, Builder, Callee, Fault, Memory, Program, Type, check};

const TRIPS: i64 = 6;
/// More than there are registers.
const CARRIED: usize = 40;

/// On each odd trip the callee turns the trip's number into a term, which is added to every sum.
/// Those are stored after the loop.
fn program() -> Program {
    let mut b = Builder::new();
    let (sums, question, answer) = (b.output(8 * CARRIED), b.scratch(8), b.scratch(8));
    let (first, end) = (b.index(0), b.index(TRIPS));
    let initial = Vec::from_iter((0..CARRIED).map(|k| b.float(Type::F64, k as f64)));
    let totals = b.for_loop(first, end, 1, &initial, |b, trip, sums| {
        let parity = b.binary_int(Binary::And, trip, 1);
        let is_even = b.eq(parity, first);
        let ask = |b: &mut Builder| {
            let half = b.float(Type::F64, 0.5);
            b.store(question, Memory::I64, first, trip);
            b.store(answer, Memory::F64, first, half);
            let before = b.load(answer, Memory::F64, first);
            b.call_out(vec![question], vec![answer]);
            let after = b.load(answer, Memory::F64, first);
            vec![b.add(before, after)]
        };
        let term = b.if_else(is_even, |b| vec![b.float(Type::F64, 0.0)], ask)[0];
        sums.iter().map(|&sum| b.add(sum, term)).collect()
    });
    for (k, total) in (0..).zip(totals) {
        let k = b.index(k);
        b.store(sums, Memory::F64, k, total);
    }
    b.finish()
}

fn run(consumer: Consumer, callee: &mut Callee<'_>) -> (Result<(), Fault>, [f64; CARRIED]) {
    let compiled = consumer.compile(program());
    let (mut sums, mut scratch) = ([-1.0; CARRIED], vec![0xa5; compiled.scratch_bytes()]);
    // SAFETY: the program writes the sums that it declared.
    let outcome =
        unsafe { compiled.run_calling(&[sums.as_mut_ptr().cast()], &[], &mut scratch, callee) };
    (outcome, sums)
}

/// Answers with the square of the trip's number, which it returns.
fn square(starts: &[*mut u8]) -> i64 {
    // SAFETY: both buffers are aligned and have eight bytes.
    unsafe {
        let trip = starts[0].cast::<i64>().read();
        starts[1].cast::<f64>().write((trip * trip) as f64);
        trip
    }
}

#[test]
fn values_outlive_calls_and_loads_see_what_they_write() {
    for consumer in each_consumer() {
        let mut trips = Vec::new();
        let (outcome, sums) = run(consumer, &mut |number, starts| {
            trips.push((number, square(starts)));
            ControlFlow::Continue(())
        });
        assert_eq!((outcome, trips), (Ok(()), vec![(0, 1), (0, 3), (0, 5)]));
        assert_eq!(sums, std::array::from_fn(|k| k as f64 + 36.5));
    }
}

#[test]
fn nothing_runs_after_a_call_that_fails_or_panics() {
    for consumer in each_consumer() {
        let mut last = 0;
        let failed = run(consumer, &mut |_, starts| {
            last = square(starts);
            if last == 3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        assert_eq!((failed, last), ((Err(Fault::Ended), [-1.0; CARRIED]), 3));

        let mut panics = |_, starts: &[*mut u8]| std::panic::panic_any(square(starts));
        let panic = catch_unwind(AssertUnwindSafe(|| run(consumer, &mut panics))).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&1i64));
    }
}

/// Counts to three in its output, polls a flag at each step, and has a probe before and after.
fn counting() -> Program {
    let mut b = Builder::new();
    let (flag, count, first, end) = (b.input(1), b.output(8), b.index(0), b.index(3));
    b.probe(0);
    b.for_loop(first, end, 1, &[], |b, trip, _| {
        let done = b.binary_int(Binary::Add, trip, 1);
        b.store(count, Memory::I64, first, done);
        b.poll(flag);
        Vec::new()
    });
    b.probe(1);
    b.finish()
}

#[test]
fn a_poll_leaves_the_program_and_probes_are_heard_only_on_request() {
    for consumer in each_consumer() {
        for (flag, count) in [(0, 3i64), (2, 1)] {
            let mut buffers = [vec![flag], vec![0; 8]];
            testing::run(counting(), consumer, &mut buffers, &[]).unwrap();
            assert_eq!(buffers[1], count.to_le_bytes());
        }
        let (probed, mut heard) = (consumer.compile(counting().probed()), Vec::new());
        let (mut flag, mut count) = (0u8, 0i64);
        let buffers = [&raw mut flag, (&raw mut count).cast()];
        let mut hear = |number, _: &[*mut u8]| {
            heard.push(number);
            ControlFlow::Continue(())
        };
        let mut scratch = vec![0; probed.scratch_bytes()];
        // SAFETY: the buffers have the sizes that the program declared.
        unsafe { probed.run_calling(&buffers, &[], &mut scratch, &mut hear) }.unwrap();
        assert_eq!((heard, count), (vec![0, 1], 3));
    }
    let mut spoilt = counting();
    spoilt.buffers[0].bytes = 0;
    assert!(check(&spoilt).unwrap_err().to_string().contains("no byte to poll"));
}

#[test]
fn the_checker_refuses_a_spoilt_call() {
    check(&program()).unwrap();
    let refuses = |complaint: &str, spoil: &dyn Fn(&mut Program)| {
        let mut program = program();
        spoil(&mut program);
        let violation = check(&program).expect_err(complaint).to_string();
        assert!(violation.contains(complaint), "{violation}");
    };
    refuses("b9 does not exist", &|it| it.calls[0].inputs[0] = Buffer(9));
    refuses("there is no call 0", &|it| it.calls.clear());
    refuses("a call writes the read-only b2", &|it| it.buffers[2].writable = false);
    refuses("not aligned", &|it| it.buffers[2].storage = Storage::Scratch(8));
    refuses("overlap in a call", &|it| it.buffers[2].storage = Storage::Scratch(0));
    refuses("passes the table", &|it| {
        it.tables = vec![0; 8];
        (it.buffers[1].storage, it.buffers[1].writable) = (Storage::Table(0), false);
    });
    refuses("changed what calls pass", &|it| {
        let mut other = it.clone();
        other.calls[0].outputs[0] = Buffer(0);
        it.unguarded = Some(other.into());
    });

    let mut b = Builder::new();
    let (output, start, end) = (b.output(64), b.index(0), b.index(8));
    b.call_out(Vec::new(), vec![output]);
    b.lanes(start, end, |b, lane| b.store(output, Memory::I64, lane, lane));
    let mut program = b.finish();
    let Some(Statement::Lanes(lanes)) = program.body.last_mut() else { unreachable!() };
    lanes.body.push(Statement::Call(0));
    assert!(check(&program).unwrap_err().to_string().contains("is in a lane loop"));
}
