//! Each kernel stays within the sizes that it declares, and writes none of its inputs.

use hlo_loops::{Parameter, Program};

use super::{Proof, require};
use crate::plan::{Contraction, Input, Kernel, Loops, Order, Phase, Sorting, Work};

pub(super) fn check(kernel: &Kernel) -> Proof {
    let split = kernel.sizes.split_at_checked(kernel.inputs);
    let (inputs, outputs) = split.ok_or("there are more inputs than buffers")?;
    match &kernel.work {
        Work::Loops(loops) => check_loops(kernel, loops)?,
        Work::Contraction(contraction) => check_contraction(kernel, contraction)?,
        Work::Sort(sorting) => check_sorting(kernel, sorting)?,
        Work::Copy => require!(inputs.len() == 1 && inputs == outputs, "the copy changes the size"),
        Work::Transpose { source, layout, width } => {
            check_input(inputs, source, layout.extent(*width))?;
            let bytes = layout.sizes.iter().copied().fold(*width, usize::saturating_mul);
            require!(outputs == [bytes], "the copy writes {bytes} bytes");
        }
        Work::Fft(fft) => {
            let [operand, result] = fft.extents();
            require!(inputs == [operand] && outputs == [result], "the transform has other sizes");
        }
        Work::Host(host) => require!(host.fits(kernel), "the host op has other sizes"),
    }
    Ok(())
}

/// What the buffer with this number offers a loop program.
fn offer(kernel: &Kernel, buffer: usize) -> Proof<Parameter> {
    let bytes = *kernel.sizes.get(buffer).ok_or_else(|| format!("there is no b{buffer}"))?;
    Ok(Parameter { bytes, is_written: buffer >= kernel.inputs })
}

/// The runtime compares the arguments of each run with the ranges that `program` declares.
fn check_program(program: &Program, offers: &[Parameter]) -> Proof {
    for (number, wanted) in program.parameters().enumerate() {
        let offer = offers.get(number).ok_or_else(|| format!("a program takes b{number} too"))?;
        let (bytes, room) = (wanted.bytes, offer.bytes);
        require!(bytes <= room, "a program takes {bytes} bytes of b{number}, which has {room}");
        require!(offer.is_written || !wanted.is_written, "a program writes the input b{number}");
    }
    hlo_loops::check(program).map_err(|violation| violation.to_string())
}

/// `extent` bytes can be read from wherever `input` may start.
fn check_input(inputs: &[usize], input: &Input, extent: usize) -> Proof {
    let mut end = input.offset.saturating_add(extent);
    for shift in &input.shifts {
        let width = if shift.is_wide { size_of::<i64>() } else { size_of::<i32>() };
        require!(inputs.get(shift.buffer) == Some(&width), "b{} is no index", shift.buffer);
        end = end.saturating_add(shift.limit.saturating_mul(shift.stride));
    }
    let fits = inputs.get(input.buffer).is_some_and(|&bytes| end <= bytes);
    require!(fits, "b{} is read up to byte {end}, which it lacks", input.buffer);
    Ok(())
}

fn check_loops(kernel: &Kernel, loops: &Loops) -> Proof {
    let sizes = kernel.sizes.iter().chain(&loops.temporaries).enumerate();
    let offers: Vec<_> =
        sizes.map(|(at, &bytes)| Parameter { bytes, is_written: at >= kernel.inputs }).collect();
    if let Some(stop) = loops.stop {
        let temporary =
            stop.checked_sub(kernel.sizes.len()).and_then(|at| loops.temporaries.get(at));
        require!(temporary == Some(&1), "the stop flag is not a temporary of one byte");
    }
    for phase in &loops.phases {
        match *phase {
            Phase::Copy { from, to, bytes } => {
                let fits = |at: usize| offers.get(at).is_some_and(|it| bytes <= it.bytes);
                let is_writable = to >= kernel.inputs && Some(to) != loops.stop;
                require!(
                    fits(from) && fits(to) && is_writable,
                    "b{from} cannot be copied to b{to}"
                );
            }
            Phase::Loops { ref program, tasks } => {
                let numbers = [0..=tasks as i64 - 1];
                require!(program.arguments() == numbers, "a program is not made for {tasks} tasks");
                check_program(program, &offers)?;
                let stops = loops.stop.is_some_and(|stop| program.stores_to(stop));
                require!(!stops, "a program writes the stop flag");
            }
        }
    }
    Ok(())
}

fn check_contraction(kernel: &Kernel, contraction: &Contraction) -> Proof {
    require!(contraction.problem.is_supported(), "the kernels do not take this contraction");
    let [lhs, rhs, bytes] = contraction.problem.extents();
    for (operand, extent) in contraction.operands.iter().zip([lhs, rhs]) {
        check_input(&kernel.sizes[..kernel.inputs], operand, extent)?;
    }
    let sums = Parameter { bytes, is_written: true };
    if let Some(buffer) = contraction.sums {
        require!(offer(kernel, buffer)? == sums, "b{buffer} is no output of {bytes} bytes");
    }
    contraction.companions.iter().try_for_each(|&(buffer, _)| offer(kernel, buffer).map(drop))?;
    let Some(epilogue) = &contraction.epilogue else { return Ok(()) };
    // The kernel has borrowed the sums, so no second pointer may reach them.
    let is_apart = contraction.sums.is_none() || !epilogue.buffers.contains(&contraction.sums);
    require!(is_apart, "the epilogue reaches the sums by their buffer");
    let offers = epilogue.buffers.iter().map(|it| it.map_or(Ok(sums), |at| offer(kernel, at)));
    check_program(&epilogue.program, &offers.collect::<Proof<Vec<_>>>()?)
}

fn check_sorting(kernel: &Kernel, sorting: &Sorting) -> Proof {
    let bytes = |sizes: &[usize], width| sizes.iter().copied().fold(width, usize::saturating_mul);
    let (is_supported, operands, results): (_, Vec<usize>, Vec<usize>) = match &sorting.order {
        Order::Keys(sort) | Order::Comparator(sort, _) => {
            let arrays: Vec<_> = sort.widths.iter().map(|&it| bytes(&sort.sizes, it)).collect();
            (sort.is_supported(), arrays.clone(), arrays)
        }
        Order::TopK(it) => (
            it.is_supported(),
            vec![bytes(&[it.rows, it.length], it.width)],
            [it.width, size_of::<i32>()].map(|width| bytes(&[it.rows, it.k], width)).into(),
        ),
    };
    require!(is_supported, "the kernels do not take this sort");
    let mut offers =
        sorting.inputs.iter().map(|&at| offer(kernel, at)).collect::<Proof<Vec<_>>>()?;
    require!(offers.iter().all(|it| !it.is_written), "the sort reads an output");
    let given = offers.iter().map(|it| it.bytes).take(operands.len());
    require!(given.eq(operands), "the sort has operands of other sizes");
    require!(sorting.outputs.len() == results.len(), "the sort has other results");
    for (number, (&output, bytes)) in sorting.outputs.iter().zip(results).enumerate() {
        let Some(at) = output else { continue };
        let fits = offer(kernel, at)? == Parameter { bytes, is_written: true };
        require!(
            fits && !sorting.outputs[..number].contains(&output),
            "b{at} cannot take result {number}"
        );
    }
    let Order::Comparator(_, program) = &sorting.order else { return Ok(()) };
    offers.push(Parameter { bytes: 1, is_written: true });
    check_program(program, &offers)
}
