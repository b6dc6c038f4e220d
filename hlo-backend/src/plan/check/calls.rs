//! Each call that a loop program makes is as sound as a launch.
//!
//! The program's own check has shown that a call passes whole buffers, that it may write the outputs,
//! and that scratch buffers with different names are apart.

use hlo_loops::{Call, Program};

use super::{Proof, require};
use crate::plan::{Kernel, Loops, Phase, Work};

/// `kernel` has passed its own check, and so have those that are `earlier`.
pub(super) fn check(kernel: &Kernel, earlier: &[Kernel]) -> Proof {
    let callers = kernel.programs().into_iter().filter(|it| !it.calls().is_empty());
    let (loops, program) = match (&kernel.work, &Vec::from_iter(callers)[..]) {
        (_, []) if kernel.call_sites().is_empty() => return Ok(()),
        (Work::Loops(loops), &[program]) if program.calls().len() == loops.call_sites.len() => {
            (loops, program)
        }
        _ => return Err("the calls are not those of its callees".into()),
    };
    for phase in &loops.phases {
        if let Phase::Loops { program, tasks } = phase {
            require!(program.calls().is_empty() || *tasks == 1, "several tasks make calls");
        }
    }
    for (number, (call, callee)) in program.calls().iter().zip(&loops.call_sites).enumerate() {
        let callee = earlier.get(callee.kernel).filter(|it| it.call_sites().is_empty());
        let callee =
            callee.ok_or_else(|| format!("call {number} has no kernel that it may run"))?;
        check_call((kernel, loops, program), call, callee)
            .map_err(|fault| format!("call {number} {fault}"))?;
    }
    Ok(())
}

fn check_call(
    (caller, loops, program): (&Kernel, &Loops, &Program),
    call: &Call,
    callee: &Kernel,
) -> Proof {
    let sizes = call.buffers().map(|buffer| program.bytes(buffer));
    let fits = call.inputs.len() == callee.inputs && sizes.eq(callee.sizes.iter().copied());
    require!(fits, "passes buffers of other sizes than its kernel takes");
    let passes_flag =
        call.buffers().any(|it| loops.stop.is_some() && program.entry(it) == loops.stop);
    require!(!passes_flag, "passes the stop flag");
    let outputs = (callee.inputs..).zip(&call.outputs);
    for (at, &output) in outputs.filter(|&(_, &output)| program.bytes(output) > 0) {
        for (other_at, other) in call.buffers().enumerate().filter(|it| it.0 != at) {
            // A launch may give the caller one buffer as both an output and an input.
            let entries = program.entry(output).zip(program.entry(other));
            let may_be_one =
                other == output || entries.is_some_and(|(a, b)| caller.may_share(a, b));
            let is_allowed = other_at < callee.inputs && callee.may_share(at, other_at);
            require!(!may_be_one || is_allowed, "overwrites its b{other_at} while that is in use");
        }
    }
    Ok(())
}
