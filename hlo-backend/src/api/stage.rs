//! The compiler's stages, each of which leaves a module that can be printed and run.

use hlo_ops::{Diagnostic, Limits, Module};

use crate::error::Error;
use crate::import::prepare;
use crate::passes::{assign, bufferize, fuse, simplify};

/// A stage of the compiler, for looking at what it does to a program.
///
/// What a stage leaves can be printed and run, but which ops it uses changes as the compiler does.
///
/// ```
/// use hlo_backend::Stage;
///
/// let text = "func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
///     %y = stablehlo.multiply %x, %x : tensor<3xf32>
///     return %y : tensor<3xf32>
/// }";
/// let mut module = hlo_ops::text::parse("square.mlir", text)?;
/// Stage::Bufferize.run(&mut module)?;
/// assert!(module.to_string().contains("lmhlo.multiply"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Inlines calls and reduces the program to core ops on static tensors.
    Prepare,
    /// Simplifies loops and layout changes.
    Simplify,
    /// Groups ops into kernels.
    Fuse,
    /// Replaces tensors with buffers.
    Bufferize,
    /// Gives every temporary buffer a place in the arena.
    AssignBuffers,
}

impl Stage {
    /// Every stage, in the order in which the compiler runs them.
    pub const ALL: &[Self] =
        &[Self::Prepare, Self::Simplify, Self::Fuse, Self::Bufferize, Self::AssignBuffers];

    /// The name of the stage's flag in `hlo opt`.
    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Prepare => "hlo-prepare",
            Self::Simplify => "hlo-simplify",
            Self::Fuse => "hlo-fuse",
            Self::Bufferize => "hlo-legalize-to-lhlo",
            Self::AssignBuffers => "hlo-assign-buffers",
        }
    }

    /// One line on what the stage does.
    #[doc(hidden)]
    pub fn summary(self) -> &'static str {
        match self {
            Self::Prepare => "Inline calls and reduce the program to core ops on static tensors",
            Self::Simplify => "Prepare, then simplify loops and layout changes",
            Self::Fuse => "Simplify, then group ops into kernels",
            Self::Bufferize => "Prepare, then convert tensor ops and fusions to LMHLO",
            Self::AssignBuffers => "Run every stage, and place each buffer in the arena",
        }
    }

    /// The stage with this [`name`](Self::name).
    #[doc(hidden)]
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|stage| stage.name() == name)
    }

    /// Runs the stage on every function of a module, after the stages that it needs.
    ///
    /// # Errors
    /// If the module is invalid or beyond the default [`Limits`]; or if the compiled engine cannot
    /// run it, in which case it may be left half converted.
    pub fn run(self, module: &mut Module) -> Result<(), Error> {
        crate::api::admit(module, &Limits::default())?;
        Ok(self.run_on(module, None)?)
    }

    /// With an `entry`, the other functions lose their bodies once they have been inlined.
    pub(crate) fn run_on(self, module: &mut Module, entry: Option<&str>) -> Result<(), Diagnostic> {
        prepare::run(module, entry)?;
        Self::Prepare.verify(module)?;
        if matches!(self, Self::Simplify | Self::Fuse | Self::AssignBuffers) {
            simplify::run(module)?;
            Self::Simplify.verify(module)?;
        }
        self.run_after_simplify(module)
    }

    /// The part of [`run_on`](Self::run_on) that follows simplification.
    pub(crate) fn run_after_simplify(self, module: &mut Module) -> Result<(), Diagnostic> {
        if matches!(self, Self::Fuse | Self::AssignBuffers) {
            fuse::run(module)?;
            Self::Fuse.verify(module)?;
        }
        if matches!(self, Self::Bufferize | Self::AssignBuffers) {
            bufferize::run(module)?;
            Self::Bufferize.verify(module)?;
        }
        if self == Self::AssignBuffers {
            assign::run(module)?;
            Self::AssignBuffers.verify(module)?;
        }
        Ok(())
    }

    /// In a debug build, verifies what the stage has left.
    fn verify(self, module: &Module) -> Result<(), Diagnostic> {
        if !cfg!(debug_assertions) {
            return Ok(());
        }
        module.verify().map_err(|errors| {
            let note = format!("this is a bug in the compiler's stage `{}`", self.name());
            errors.first().clone().with_note(note)
        })
    }
}
