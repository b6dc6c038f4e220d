//! The passes that `hlo opt` offers, and the flags that choose them.

use clap::{Arg, ArgAction, ArgMatches, Command};
use hlo_backend::Stage;
use hlo_ops::dialects::mhlo;
use hlo_ops::{Diagnostic, Diagnostics, Module, rewrite};

#[derive(Clone, Copy)]
struct Pass {
    name: &'static str,
    summary: &'static str,
    action: Action,
}

#[derive(Clone, Copy)]
enum Action {
    Rewrite(fn(&mut Module) -> Result<(), Diagnostic>),
    Backend(Stage),
}

impl Pass {
    fn all() -> impl Iterator<Item = Self> {
        let rewrite = |name, summary, run| Self { name, summary, action: Action::Rewrite(run) };
        let rewrites = [
            rewrite("inline", "Replace calls by the bodies of their functions", rewrite::inline),
            rewrite("canonicalize", "Fold and simplify ops", rewrite::canonicalize),
            rewrite("cse", "Merge ops that compute the same values", rewrite::cse),
            rewrite("dce", "Remove ops that nothing needs", rewrite::eliminate_dead_code),
            rewrite("copy-removal", "Merge buffers that a copy joins", rewrite::remove_copies),
            rewrite("lhlo-copy-removal", "The same, by its older name", rewrite::remove_copies),
            rewrite("chlo-legalize-to-stablehlo", "Decompose CHLO ops", rewrite::legalize_chlo),
            rewrite("stablehlo-legalize-to-hlo", "Convert StableHLO to MHLO", |module| {
                rewrite::convert_to(module, &mhlo::DIALECT)
            }),
            rewrite(
                "hlo-legalize-to-stablehlo",
                "Convert MHLO and xla_hlo to StableHLO",
                rewrite::legalize_hlo,
            ),
            rewrite(
                "mhlo-legalize-to-std",
                "Lower MHLO ops to arith and math where one op will do",
                rewrite::legalize_mhlo_to_std,
            ),
            rewrite(
                "arith-legalize-to-stablehlo",
                "Convert arith, math, shape, tensor and affine to StableHLO",
                rewrite::legalize_arith,
            ),
        ];
        rewrites.into_iter().chain(Stage::ALL.iter().map(|&stage| Self {
            name: stage.name(),
            summary: stage.summary(),
            action: Action::Backend(stage),
        }))
    }
}

/// The passes named on the command line, in their order there.
pub(super) struct Pipeline(Vec<Pass>);

impl Pipeline {
    /// Runs each pass and verifies what it leaves.
    pub(super) fn run(&self, module: &mut Module) -> Result<(), Diagnostics> {
        for pass in &self.0 {
            match pass.action {
                Action::Rewrite(run) => run(module)?,
                Action::Backend(stage) => stage.run(module).map_err(|e| e.diagnostic().clone())?,
            }
            module.verify().map_err(|errors| {
                errors.first().clone().with_note(format!("in the output of --{}", pass.name))
            })?;
        }
        Ok(())
    }
}

impl clap::Args for Pipeline {
    fn augment_args(command: Command) -> Command {
        // A plain flag would remember only its last position.
        command.args(Pass::all().map(|pass| {
            let flag = Arg::new(pass.name).long(pass.name).help(pass.summary);
            let repeatable = flag.action(ArgAction::Append).num_args(0).default_missing_value("");
            repeatable.help_heading("Passes, run in the order given")
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Pipeline {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let positions = |pass: Pass| matches.indices_of(pass.name).into_iter().flatten();
        let mut chosen: Vec<_> =
            Pass::all().flat_map(|pass| positions(pass).map(move |at| (at, pass))).collect();
        chosen.sort_by_key(|&(position, _)| position);
        Ok(Self(chosen.into_iter().map(|(_, pass)| pass).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
