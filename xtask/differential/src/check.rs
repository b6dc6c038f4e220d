//! All that must hold for a program.

use std::error::Error;
use std::fmt;
use std::panic::{AssertUnwindSafe, PanicHookInfo, catch_unwind};
use std::sync::{LazyLock, Mutex};

use hlo_backend::{Engine, Executable, Options, SimdLevel, Stage, Tensor, Weights};
use hlo_ops::dialects::mhlo;
use hlo_ops::text::{self, PrintOptions};
use hlo_ops::{Diagnostic, Module, rewrite};

use crate::compare;
use crate::guard::Edge;
use crate::program::{Fidelity, Program, THREADS, spoiled};

pub type Outcome = Result<(), Box<dyn Error>>;
type Pass = fn(&mut Module) -> Result<(), Diagnostic>;

const TO_MHLO: Pass = |module| rewrite::convert_to(module, &mhlo::DIALECT);
const PIPELINES: [(&str, &[Pass]); 3] = [
    ("--canonicalize --cse", &[rewrite::canonicalize, rewrite::cse]),
    ("--inline --chlo-legalize-to-stablehlo", &[rewrite::inline, rewrite::legalize_chlo]),
    (
        "--stablehlo-legalize-to-hlo --canonicalize --mhlo-legalize-to-std",
        &[TO_MHLO, rewrite::canonicalize, rewrite::legalize_mhlo_to_std],
    ),
];

/// Executables share their threads while one of them lives, which spares starting them each time.
static POOLS: LazyLock<Vec<Executable>> = LazyLock::new(|| {
    let module = text::parse("idle", "func.func @main() { return }").expect("it is valid");
    let options = SimdLevel::ALL
        .iter()
        .flat_map(|&level| THREADS.map(move |count| Options::new().simd(level).threads(count)));
    options.map(|options| Executable::compile(&module, &options).expect("it is empty")).collect()
});

const MIN_SHARED: usize = 256;

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

pub fn remember_panic(panic: &PanicHookInfo<'_>) {
    *LAST_PANIC.lock().unwrap_or_else(|poison| poison.into_inner()) = panic.to_string();
}

#[derive(Clone, Copy)]
pub enum Check {
    /// The reference engine runs it.
    Reference,
    /// Both forms of its text read back as the same module.
    Text,
    /// The compiled engine agrees, with the same bits on one thread as on several, but for NaNs'.
    Level(SimdLevel),
    /// It agrees with one argument bound and the others donated.
    InPlace(SimdLevel),
    /// What the passes print gives the same results.
    Pipeline(&'static str, &'static [Pass]),
    Stage(Stage),
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reference => write!(f, "the reference engine"),
            Self::Text => write!(f, "printing and parsing"),
            Self::Level(level) => write!(f, "--simd {level}"),
            Self::InPlace(level) => write!(f, "bound and donated arguments, --simd {level}"),
            Self::Pipeline(flags, _) => write!(f, "{flags}"),
            Self::Stage(stage) => write!(f, "--{}", stage.name()),
        }
    }
}

/// Tries every check, or `only` those of the compiled engine at one level.
pub fn first_failure(program: &Program, only: Option<SimdLevel>) -> Option<(Check, String)> {
    LazyLock::force(&POOLS);
    let expected = match catching(|| Ok(program.expected()?)) {
        Ok(expected) => expected,
        Err(fault) => return Some((Check::Reference, fault)),
    };
    let checks = only.map_or_else(Check::all, |it| vec![Check::Level(it), Check::InPlace(it)]);
    let fault = |check: Check| Some((check, catching(|| check.run(program, &expected)).err()?));
    checks.into_iter().find_map(fault)
}

pub fn catching<T>(run: impl FnOnce() -> Result<T, Box<dyn Error>>) -> Result<T, String> {
    let last_panic = |_| LAST_PANIC.lock().map(|text| text.clone()).unwrap_or_default();
    catch_unwind(AssertUnwindSafe(run)).map_err(last_panic)?.map_err(|error| error.to_string())
}

impl Check {
    fn all() -> Vec<Self> {
        ([Self::Text].into_iter())
            .chain(SimdLevel::ALL.iter().map(|&level| Self::Level(level)))
            .chain([Self::InPlace(SimdLevel::Native)])
            .chain(PIPELINES.map(|(flags, passes)| Self::Pipeline(flags, passes)))
            .chain(Stage::ALL.iter().map(|&stage| Self::Stage(stage)))
            .collect()
    }

    /// How the program fails this check, if it does.
    pub fn fault(self, program: &Program) -> Option<String> {
        match (self, catching(|| Ok(program.expected()?))) {
            (Self::Reference, outcome) => outcome.err(),
            (_, outcome) => catching(|| outcome.map_or(Ok(()), |it| self.run(program, &it))).err(),
        }
    }

    fn run(self, program: &Program, expected: &[Tensor]) -> Outcome {
        let (mut options, mut module) = (Options::new().threads(1), program.module.clone());
        match self {
            Self::Reference => return Ok(()),
            Self::Text => return round_trip(&module),
            Self::InPlace(level) => return in_place(program, level, expected),
            Self::Level(level) => {
                let alone =
                    program.run_guarded(&options.clone().simd(level), expected, Edge::End)?;
                compare::results(program, &alone, expected)?;
                // Work on small tensors is rarely shared out, so one level is enough for those.
                if level != SimdLevel::Native && program.largest_tensor() < MIN_SHARED {
                    return Ok(());
                }
                return on_threads(program, level, &alone);
            }
            Self::Pipeline(_, passes) => {
                // These print what the reference engine runs as it stands.
                options = options.engine(Engine::Reference);
                passes.iter().try_for_each(|pass| pass(&mut module))?;
            }
            Self::Stage(stage) => stage.run(&mut module)?,
        }
        let printed = text::parse("printed", &module.to_string())?;
        Ok(compare::results(program, &program.run(&printed, &options)?, expected)?)
    }
}

/// Whether several threads give what one has given `alone`.
pub fn on_threads(program: &Program, level: SimdLevel, alone: &[Tensor]) -> Outcome {
    let options = Options::new().simd(level).threads(program.threads);
    let together = program.run_guarded(&options, alone, Edge::Start)?;
    Ok((together.iter().zip(alone))
        .try_for_each(|(a, b)| compare::tensors(a, b, Fidelity::Identical))
        .map_err(|fault| format!("on several threads, a result {fault}"))?)
}

pub fn round_trip(module: &Module) -> Outcome {
    let generic = PrintOptions::new().generic(true);
    let original = generic.print(module);
    for printed in [&module.to_string(), &original] {
        if generic.print(&text::parse("printed", printed)?) != original {
            return Err(format!("this reads back differently:\n{printed}").into());
        }
    }
    Ok(())
}

/// Binds the last argument, and donates each other one to a result of its type.
fn in_place(program: &Program, level: SimdLevel, expected: &[Tensor]) -> Outcome {
    let (mut options, mut arguments) = (Options::new().simd(level).threads(1), program.tensors());
    if let Some(last) = arguments.pop() {
        options = options.bind(&Weights::from_iter([(format!("arg{}", arguments.len()), last)]));
    }
    let (mut donated, mut lent) = (vec![None; expected.len()], Vec::new());
    for (position, argument) in arguments.iter().enumerate() {
        let fits = |&at: &usize| donated[at].is_none() && expected[at].ty() == argument.ty();
        match (0..expected.len()).rfind(fits) {
            Some(at) => {
                options = options.donate(format!("arg{position}"), at);
                donated[at] = Some(argument.clone());
            }
            None => lent.push(argument.view()),
        }
    }
    let start =
        |(donated, like): (Option<Tensor>, &Tensor)| donated.unwrap_or_else(|| spoiled(like));
    let mut results: Vec<Tensor> = donated.into_iter().zip(expected).map(start).collect();
    Executable::compile(&program.module, &options)?.call_in_place(&lent, &mut results)?;
    Ok(compare::results(program, &results, expected)?)
}
