//! A compiled program: what it takes and gives, on which devices, and how it runs.

mod cost;
mod placement;
mod ports;
mod protos;
mod run;

use std::hash::BuildHasher;
use std::{panic, thread};

use hlo_backend::{Executable, Options};
use hlo_ops::Module;
use hlo_ops::dialects::stablehlo;
use prost::Message;
use rustc_hash::FxBuildHasher;

pub(crate) use self::placement::Placement;
pub(crate) use self::ports::{Port, Ports};
pub(crate) use self::protos::Source;
pub(crate) use self::run::Call;
use crate::error::{Code, Error, Result};
use crate::ffi;
use crate::sharding::{Distribution, Propagation};

/// Starts every serialized executable. The number is the version of the format.
const SERIALIZED_MAGIC: &[u8] = b"hlo-pjrt executable 1\n";
/// A program without loops that holds less than this ends too soon to be worth interrupting.
const BRIEF_BYTES: usize = 1 << 20;
/// What Linux gives each thread of a host.
const STACK_BYTES: usize = 8 << 20;

/// Runs `work` with room for a program that nests up to the limit. A host's thread has 512 KiB on
/// macOS, which is too little.
fn with_deep_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if cfg!(target_os = "linux") {
        return work();
    }
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| {
            Error::new(Code::RESOURCE_EXHAUSTED, format_args!("cannot start a thread: {error}"))
        })?;
        thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

pub(crate) struct Program {
    pub source: Source,
    pub name: String,
    pub fingerprint: String,
    pub replicas: usize,
    pub partitions: usize,
    pub ports: Ports,
    /// `None` on one device.
    pub distribution: Option<Distribution>,
    pub executable: Executable,
    may_take_long: bool,
}

impl Source {
    pub fn serialize(&self) -> Vec<u8> {
        [SERIALIZED_MAGIC, &self.encode_to_vec()].concat()
    }

    pub fn deserialize(bytes: &[u8]) -> Result<Self> {
        let source = bytes.strip_prefix(SERIALIZED_MAGIC).and_then(|it| Self::decode(it).ok());
        source.ok_or_else(|| Error::invalid("this is not an executable that hlo has serialized"))
    }

    fn module(&self) -> Result<Module> {
        Ok(hlo_ops::read("program", &self.code)?)
    }

    /// The program in a form that the host can turn into HLO.
    pub fn shown(&self) -> Result<Vec<u8>> {
        let text =
            with_deep_stack(|| Ok(crate::sharding::text_without_shardy(&mut self.module()?)?))?;
        Ok(text.map_or_else(|| self.code.to_vec(), String::into_bytes))
    }

    fn compile_options(&self) -> Result<protos::CompileOptions> {
        protos::CompileOptions::decode(&self.options[..])
            .map_err(|error| Error::invalid(format_args!("in the compile options: {error}")))
    }
}

impl Program {
    pub fn compile(source: Source, threads: Option<usize>) -> Result<Self> {
        with_deep_stack(|| Self::compile_here(source, threads))
    }

    fn compile_here(source: Source, threads: Option<usize>) -> Result<Self> {
        let protos::CompileOptions { build, overrides, .. } = source.compile_options()?;
        // XLA's own options mean nothing here. Any other is a mistake.
        if let Some(unknown) = overrides.iter().find(|it| !it.name.starts_with("xla_")) {
            return Err(Error::invalid(format_args!("No such compile option: '{}'", unknown.name)));
        }
        let build = build.unwrap_or_default();
        let [replicas, partitions] =
            [build.replicas, build.partitions].map(|it| it.max(1) as usize);
        let mut module = source.module()?;
        let mut ports = Ports::of(&module)?;
        let mut distribution = None;
        if replicas > 1 || partitions > 1 {
            let propagation = Propagation {
                to_parameters: build.propagate_to_parameters,
                to_results: build.propagate_to_results,
            };
            let found = Distribution::of(&mut module, replicas, partitions, &propagation)?;
            ports.shard(&found);
            distribution = Some(found);
        }
        ports.spare_unneeded_donors();

        // As XLA:CPU does, for which this stands in.
        let mut options = Options::new().flush_subnormals(true);
        if let Some(threads) = threads {
            options = options.threads(threads);
        }
        if replicas > 1 {
            options = options.replicas(replicas);
        }
        let options = ffi::register(options, threads);
        let executable = Executable::compile(&module, &options)
            .map_err(|it| Error::of_backend(Code::INVALID_ARGUMENT, &it))?;

        let bytes = executable.arena_bytes().saturating_add(ports.bytes());
        Ok(Self {
            name: module.root().symbol_name().unwrap_or("main").to_owned(),
            fingerprint: format!(
                "{:016x}",
                FxBuildHasher.hash_one((&source.code, &source.options))
            ),
            may_take_long: bytes >= BRIEF_BYTES
                || distribution.is_some()
                || module.walk().any(|op| op.is::<stablehlo::While>()),
            source,
            replicas,
            partitions,
            ports,
            distribution,
            executable,
        })
    }
}
