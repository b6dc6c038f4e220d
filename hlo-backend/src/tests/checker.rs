//! Spoils sound plans in one place each, and expects the checker to say what is wrong.

use std::sync::Arc;

use hlo_cpu::SimdLevel;
use hlo_loops::{Buffer, Builder, Memory};

use crate::analysis::contraction::Problem;
use crate::api::Compiler;
use crate::lower::Parameter;
use crate::plan::{
    ALIGNMENT, Contraction, Kernel, Loops, Order, Overlap, Phase, Place, Plan, Step, Work,
};
use crate::runtime::{Device, Interpreting, link};

/// Every kind of kernel but the host's, with a loop and a branch that the runtime steps through.
const PROGRAM: &str = include_str!("checker.mlir");

fn plan(text: &str, parameters: Vec<Parameter>) -> Plan {
    let (module, extensions) =
        (hlo_ops::text::parse("test.mlir", text).unwrap(), Default::default());
    let device = Device::shared(SimdLevel::Portable, 1);
    let compiler = Compiler::new(&module, &extensions, device, Interpreting::Allowed);
    let plan = compiler.plan(module.clone(), "main", parameters, &mut Vec::new()).unwrap();
    plan.check().unwrap();
    Plan { steps: in_order(plan.steps), ..plan }
}

/// Makes each launch of an overlap a step, so that it can be spoilt alone.
fn in_order(steps: Vec<Step>) -> Vec<Step> {
    let each = |step| match step {
        Step::Overlap(overlap) => overlap.launches.map(Step::Launch).collect(),
        Step::While { condition, verdict, body } => {
            vec![Step::While { condition: in_order(condition), verdict, body: in_order(body) }]
        }
        step => vec![step],
    };
    steps.into_iter().flat_map(each).collect()
}

#[track_caller]
fn refuses(complaint: &str, spoil: impl FnOnce(&mut Plan)) {
    let mut plan = plan(PROGRAM, Vec::new());
    spoil(&mut plan);
    let error = plan.check().expect_err(complaint).to_string();
    assert!(error.contains(complaint), "{error}");
}

fn kernel<'p>(plan: &'p mut Plan, name: &str) -> &'p mut Kernel {
    plan.kernels.iter_mut().find(|kernel| kernel.name() == name).unwrap()
}

fn loops(plan: &mut Plan) -> &mut Loops {
    let Work::Loops(loops) = &mut kernel(plan, "loops").work else { unreachable!() };
    loops
}

fn dot(plan: &mut Plan) -> &mut Contraction {
    let Work::Contraction(contraction) = &mut kernel(plan, "dot").work else { unreachable!() };
    contraction
}

fn is_in_arena(plan: &Plan, id: usize) -> bool {
    matches!(plan.buffers[id].place, Place::Arena { .. })
}

fn while_step(plan: &mut Plan) -> (&mut Vec<Step>, &mut Vec<Step>) {
    let found = plan.steps.iter_mut().find_map(|step| match step {
        Step::While { condition, body, .. } => Some((condition, body)),
        _ => None,
    });
    found.unwrap()
}

#[test]
fn every_wrong_size_is_refused() {
    let sound = plan(PROGRAM, Vec::new());
    for id in 0..sound.buffers.len() {
        refuses("unsafe plan", |plan| plan.buffers[id].bytes -= 1);
    }
    // The buffers shrink with the kernel, so only what the kernel does can show the fault.
    for number in 0..sound.kernels.len() {
        refuses(&format!("in kernel {number}"), |plan| {
            *plan.kernels[number].sizes.last_mut().unwrap() -= 1;
        });
    }
    refuses("do not fit the arena", |plan| plan.arena_bytes -= ALIGNMENT);
}

#[test]
fn every_wrong_offset_is_refused() {
    let sound = plan(PROGRAM, Vec::new());
    let mut pairs = 0;
    for launch in &sound.launches {
        let (inputs, outputs) = launch.buffers.split_at(sound.kernels[launch.kernel].inputs);
        for (&input, &output) in inputs.iter().flat_map(|it| outputs.iter().map(move |to| (it, to)))
        {
            if input != output && is_in_arena(&sound, input) && is_in_arena(&sound, output) {
                pairs += 1;
                refuses("overlap while both live", |plan| {
                    plan.arena_bytes *= 2;
                    plan.buffers[output].place = plan.buffers[input].place;
                });
            }
        }
    }
    assert!(pairs >= 4, "{sound}");
    let id = (0..sound.buffers.len()).find(|&id| is_in_arena(&sound, id)).unwrap();
    refuses("not aligned", |plan| plan.buffers[id].place = Place::Arena { offset: 4 });
    refuses("do not fit", |plan| {
        plan.buffers[id].place = Place::Arena { offset: plan.arena_bytes }
    });
}

#[test]
fn a_wrong_bound_is_refused() {
    refuses("is read up to byte", |plan| dot(plan).operands[0].offset += 4);
    refuses("is read up to byte", |plan| {
        let Problem::Dot(dot) = &mut dot(plan).problem else { unreachable!() };
        dot.rhs.strides[0] += 1;
    });
    refuses("is not made for", |plan| {
        let Some(Phase::Loops { tasks, .. }) = loops(plan).phases.last_mut() else {
            unreachable!()
        };
        *tasks += 1;
    });
    refuses("cannot be copied", |plan| {
        loops(plan).phases.push(Phase::Copy { from: 0, to: 1, bytes: usize::MAX });
    });
    refuses("operands of other sizes", |plan| {
        let Work::Sort(sorting) = &mut kernel(plan, "sort").work else { unreachable!() };
        let Order::Keys(sort) = &mut sorting.order else { unreachable!() };
        sort.sizes[0] += 1;
    });
}

#[test]
fn a_write_to_what_is_only_lent_is_refused() {
    refuses("writes the input b0", |plan| {
        let mut b = Builder::new();
        let (first, zero, task) = (b.output(8), b.index(0), b.argument(0..=0));
        b.store(first, Memory::I64, zero, task);
        loops(plan).phases.push(Phase::Loops { program: Arc::new(b.finish()), tasks: 1 });
    });
    refuses("writes the stop flag", |plan| {
        let mut b = Builder::new();
        let sizes = kernel(plan, "loops").sizes.clone();
        for &bytes in &sizes {
            b.input(bytes);
        }
        let (flag, first, set) = (b.output(1), b.argument(0..=0), b.bool(true));
        b.store(flag, Memory::Bool, first, set);
        let loops = loops(plan);
        (loops.temporaries, loops.stop) = (vec![1], Some(sizes.len()));
        loops.phases.push(Phase::Loops { program: Arc::new(b.finish()), tasks: 1 });
    });
    refuses("argument 0 is written", |plan| *plan.launches[0].buffers.last_mut().unwrap() = 0);
    refuses("is taken to be fixed", |plan| dot(plan).is_fixed = [true; 2]);
}

#[test]
fn a_wrong_lifetime_is_refused() {
    let sound = plan(PROGRAM, Vec::new());
    refuses("read before it is written", |plan| plan.steps.swap(0, 1));
    refuses("may not be written", |plan| drop(plan.steps.pop()));
    refuses("read before it is written", |plan| while_step(plan).0.clear());
    refuses("read before it is written", |plan| {
        let is_case = |step: &&mut Step| matches!(step, Step::Case { .. });
        let Some(Step::Case { branches, .. }) = plan.steps.iter_mut().find(is_case) else {
            unreachable!()
        };
        branches[1].clear();
    });
    refuses("overwritten while it is read", |plan| {
        let is_dot = |kernel: usize| sound.kernels[kernel].name() == "dot";
        let launch = plan.launches.iter_mut().rfind(|it| is_dot(it.kernel)).unwrap();
        *launch.buffers.last_mut().unwrap() = launch.buffers[0];
    });
}

/// The loop reads a buffer only in its first launch, and needs it again in the next round.
#[test]
fn a_buffer_lives_through_the_loop_that_reads_it() {
    refuses("overlap while both live", |plan| {
        let launches: Vec<usize> =
            Vec::from_iter(while_step(plan).1.iter().filter_map(|step| {
                if let Step::Launch(launch) = *step { Some(launch) } else { None }
            }));
        let buffers = |launch: &usize| plan.launches[*launch].buffers.clone();
        let later: Vec<usize> = launches[1..].iter().flat_map(buffers).collect();
        let first = buffers(&launches[0]);
        let is_large = |id: &&usize| plan.buffers[**id].bytes > 8;
        let captured = *first.iter().filter(is_large).find(|id| !later.contains(id)).unwrap();
        let local = *later.iter().filter(is_large).find(|id| !first.contains(id)).unwrap();
        assert!(is_in_arena(plan, captured) && is_in_arena(plan, local), "{plan}");
        plan.buffers[local].place = plan.buffers[captured].place;
    });
}

/// A loop that sorts what it carries, and multiplies that by a matrix.
const CALLING: &str = include_str!("calling.mlir");

/// The plan of [`CALLING`] has the sort, the product and the loop as its kernels.
#[track_caller]
fn refuses_call(complaint: &str, spoil: impl FnOnce(&mut Plan)) {
    let mut plan = plan(CALLING, Vec::new());
    assert_eq!(Vec::from_iter(plan.kernels.iter().map(Kernel::name)), ["sort", "dot", "loops"]);
    spoil(&mut plan);
    let error = plan.check().expect_err(complaint).to_string();
    assert!(error.contains(complaint), "{error}");
}

/// Has the loop's kernel make just one call, of a `callee` that passes what `pass` picks among the
/// kernel's buffers, its stop flag and a scratch buffer like its output.
fn call_once(plan: &mut Plan, callee: Kernel, tasks: usize, pass: fn(&[Buffer]) -> [Buffer; 2]) {
    plan.kernels[0] = callee;
    let (sizes, inputs) = (plan.kernels[2].sizes.clone(), plan.kernels[2].inputs);
    let mut b = Builder::new();
    b.argument(0..=tasks as i64 - 1);
    let mut buffers = Vec::from_iter(sizes[..inputs].iter().map(|&bytes| b.input(bytes)));
    buffers.extend([b.output(sizes[inputs]), b.output(1), b.scratch(sizes[inputs])]);
    let [input, output] = pass(&buffers);
    b.call_out(vec![input], vec![output]);
    loops(plan).phases = vec![Phase::Loops { program: Arc::new(b.finish()), tasks }];
    loops(plan).call_sites.truncate(1);
}

#[test]
fn a_wrong_call_is_refused() {
    refuses_call("not those of its callees", |plan| drop(loops(plan).call_sites.pop()));
    refuses_call("call 0 has no kernel", |plan| loops(plan).call_sites[0].kernel = 2);
    refuses_call("call 0 passes buffers of other sizes", |plan| loops(plan).call_sites.swap(0, 1));
    refuses_call("is taken to be fixed", |plan| dot(plan).is_fixed[1] = true);

    // The kernel's buffers are the start, the matrix and the result, which may be the start.
    let sort = || plan(CALLING, Vec::new()).kernels.swap_remove(0);
    let mut sound = plan(CALLING, Vec::new());
    call_once(&mut sound, sort(), 1, |it| [it[4], it[2]]);
    sound.check().unwrap();
    refuses_call("several tasks", |plan| call_once(plan, sort(), 2, |it| [it[4], it[2]]));
    refuses_call("the read-only b0", |plan| call_once(plan, sort(), 1, |it| [it[4], it[0]]));
    refuses_call("overwrites its b0", |plan| call_once(plan, sort(), 1, |it| [it[4], it[4]]));
    refuses_call("overwrites its b0", |plan| call_once(plan, sort(), 1, |it| [it[0], it[2]]));
    refuses_call("passes the stop flag", |plan| {
        let copy = Kernel { sizes: vec![1, 1], inputs: 1, work: Work::Copy };
        call_once(plan, copy, 1, |it| [it[3], it[3]]);
    });
}

#[test]
fn a_donated_argument_is_not_read_after_its_result_is_written() {
    let text = "func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
        %y = stablehlo.negate %x : tensor<4xf32>
        %z = stablehlo.optimization_barrier %y : tensor<4xf32>
        %w = stablehlo.add %x, %z : tensor<4xf32>
        return %z, %w : tensor<4xf32>, tensor<4xf32>
    }";
    plan(text, vec![Parameter::Given { donated_to: Some(0) }]);
    let mut undonated = plan(text, Vec::new());
    undonated.donations[0] = Some(0);
    let device = Device::shared(SimdLevel::Portable, 1);
    let error = link(undonated, [].into(), device, &Default::default(), Interpreting::Allowed)
        .err()
        .unwrap();
    assert!(error.to_string().contains("is read after result 0 has taken its memory"), "{error}");
}

#[test]
fn a_kernel_without_machine_code_shows_in_the_profile_or_is_refused() {
    let linked = |interpreting| {
        let mut plan = plan(PROGRAM, Vec::new());
        // The emitter takes no frame as large as this.
        let mut b = Builder::new();
        let (scratch, zero, task) = (b.scratch(1 << 30), b.index(0), b.argument(0..=0));
        b.store(scratch, Memory::I64, zero, task);
        loops(&mut plan).phases.push(Phase::Loops { program: Arc::new(b.finish()), tasks: 1 });
        link(
            plan,
            [].into(),
            Device::shared(SimdLevel::Native, 1),
            &Default::default(),
            interpreting,
        )
    };
    let profile = linked(Interpreting::Allowed).unwrap().blank_profile();
    assert!(profile.iter().any(|kernel| kernel.name().contains(" (interpreted: ")));
    let error = linked(Interpreting::Refused).err().unwrap().to_string();
    assert!(error.contains("the loops kernel cannot become machine code"), "{error}");
}

#[test]
fn launches_that_share_memory_may_not_overlap() {
    let text = "func.func @main(%x: tensor<99xf32>, %y: tensor<77xf32>) -> (tensor<99xf32>, tensor<77xf32>) {
      %a = stablehlo.sine %x : tensor<99xf32>
      %b = stablehlo.optimization_barrier %a : tensor<99xf32>
      %c = stablehlo.reverse %b, dims = [0] : tensor<99xf32>
      %d = stablehlo.sine %y : tensor<77xf32>
      %e = stablehlo.optimization_barrier %d : tensor<77xf32>
      %f = stablehlo.reverse %e, dims = [0] : tensor<77xf32>
      return %c, %f : tensor<99xf32>, tensor<77xf32>
    }";
    // The second chain has the first one's place in the arena.
    let cases = [
        (vec![vec![vec![0], vec![1]], vec![vec![2, 3]]], "launch 1 does not wait for launch 0"),
        (vec![vec![vec![1, 0, 2, 3]]], "launch 1 does not wait for launch 0"),
        (vec![vec![vec![0, 1], vec![2, 3]]], "launch 2 does not wait"),
        (vec![vec![vec![0, 1, 2, 2]]], "have other launches"),
    ];
    for (stages, complaint) in cases {
        let mut plan = plan(text, Vec::new());
        plan.steps = vec![Step::Overlap(Overlap { launches: 0..4, stages })];
        let error = plan.check().expect_err(complaint).to_string();
        assert!(error.contains(complaint), "{error}");
    }
}
