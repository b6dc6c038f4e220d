//! Python callbacks for which nothing is registered. Libraries such as Equinox raise their errors
//! from one, in a branch that a sound run never takes.

use hlo_ops::Diagnostic;
use hlo_ops::dialects::stablehlo::CustomCall;
use hlo_ops::dialects::{func, lmhlo};
use hlo_ops::ir::{Attribute, DebugLocation, Location, Op};

use super::{Fault, Result, backend_option};
use crate::analysis::structure::is_control_flow;
use crate::tensor::TensorView;

/// The most lines of Python's stack that an error shows.
const FRAMES_SHOWN: usize = 6;
/// What is in the path of an installed library: `site-packages`, or Debian's `dist-packages`.
const INSTALLED: &str = "-packages";

pub(super) fn is_target(target: &str) -> bool {
    target.contains("python") && target.contains("callback")
}

/// A call that fails if it is reached.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Callback {
    target: String,
    /// What Python would raise, as `hlo_pjrt.save` records it. The first operand chooses one.
    messages: Vec<String>,
}

impl Callback {
    /// A call that every run would reach is refused at once.
    pub fn describe(op: CustomCall<'_>) -> Result<Self> {
        let messages = match backend_option(op, "error_messages") {
            Some(Attribute::Array(items)) => &items[..],
            _ => &[],
        };
        let messages = messages.iter().map(|it| it.as_str().unwrap_or_default().to_owned());
        let call = Self { target: op.call_target_name().to_owned(), messages: messages.collect() };
        if call.messages.is_empty() && !op.ancestors().any(may_not_run) {
            return Err(Fault::Located(call.failure(op.location(), &[])));
        }
        Ok(call)
    }

    pub fn failure(&self, location: &Location, operands: &[TensorView<'_>]) -> Diagnostic {
        let error = match self.chosen_message(operands) {
            Some(message) => {
                Diagnostic::new(location.clone(), format!("a check failed: {}", message.trim()))
            }
            None => {
                let message = format!(
                    "`stablehlo.custom_call` calls `{}`, a Python callback, which cannot run \
                     outside Python",
                    self.target
                );
                Diagnostic::new(location.clone(), message)
                    .with_note(
                        "if it is one of Equinox's checks, then that check has failed, and a \
                         program from `hlo_pjrt.save` would show its message",
                    )
                    .with_note(
                        "otherwise remove `jax.debug.print`, `jax.pure_callback` or `io_callback` \
                         before exporting, or register a Rust function for the target with \
                         `Options::custom_call`",
                    )
            }
        };
        python_stack(location).into_iter().fold(error, Diagnostic::with_note)
    }

    fn chosen_message(&self, operands: &[TensorView<'_>]) -> Option<&String> {
        let index = operands.first().filter(|index| index.len() == 1)?;
        index.element().stored_integer()?;
        self.messages.get(usize::try_from(index.get(0).integer()).ok()?)
    }
}

/// Whether a run may pass over what is inside `op`.
fn may_not_run(op: Op<'_>) -> bool {
    is_control_flow(op)
        || op.is::<lmhlo::Case>()
        || op.is::<lmhlo::While>()
        || op.cast::<func::Func>().is_some_and(|function| !function.is_public())
}

/// A note for each of the user's lines in the `loc(...)`, the innermost first. Without any, a note
/// for the innermost line of a library.
fn python_stack(location: &Location) -> Vec<String> {
    let mut pending: Vec<&DebugLocation> = location.debug().map(|it| &**it).into_iter().collect();
    let (mut own, mut library) = (Vec::new(), Vec::new());
    // Locations share their parts, so a small one can spell a huge tree.
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some(place) = pending.pop().filter(|_| own.len() < FRAMES_SHOWN) {
        if !seen.insert(std::ptr::from_ref(place)) {
            continue;
        }
        match place {
            DebugLocation::File { file, line, .. } => {
                let notes = if file.contains(INSTALLED) { &mut library } else { &mut own };
                notes.push(format!("called from {file}:{line}"));
            }
            DebugLocation::Named { child, .. } => pending.extend(child.as_deref()),
            DebugLocation::CallSite { callee, caller } => pending.extend([&**caller, &**callee]),
            _ => {}
        }
    }
    library.truncate(1);
    if own.is_empty() { library } else { own }
}
