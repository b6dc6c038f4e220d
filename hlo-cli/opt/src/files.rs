//! Reading programs, printing, and writing files whole or not at all.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Cursor, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use hlo_ops::ir::{Attribute, SourceFile};
use hlo_ops::text::{Chunk, ParseOptions};
use hlo_ops::{Diagnostics, Module, bytecode};

/// Where the contents of an output file go.
pub trait Output: Write + Seek {}

impl<T: Write + Seek> Output for T {}

/// Whether `path` is `-`, which stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The files of a folder that `hlo_pjrt.save` has written.
const SAVED_PROGRAM: &str = "program.mlir";
const SAVED_INPUTS: [&str; 4] =
    ["inputs.safetensors", "inputs.npz", "constants.safetensors", "constants.npz"];

/// The tensor files that come with the program at `path`, if that is a folder.
pub fn saved_inputs(path: &Path) -> Vec<PathBuf> {
    let files = SAVED_INPUTS.iter().map(|name| path.join(name));
    files.filter(|file| !is_standard_stream(path) && file.exists()).collect()
}

/// Whether tensor files know the parameters and results of `module` by name, as `hlo_pjrt.save` asks.
pub fn goes_by_names(module: &Module) -> bool {
    module.root().attribute("hlo.named_results") == Some(&Attribute::Bool(true))
}

/// A program that is yet to be parsed.
pub enum Source {
    /// MLIR text, or that of another language.
    Text(Arc<SourceFile>),
    /// Bytecode, alone or in a serialized `jax.export`.
    Binary {
        /// The file's name in diagnostics.
        name: String,
        /// Its contents.
        bytes: Vec<u8>,
    },
}

impl Source {
    /// Reads and verifies the program.
    pub fn parse(&self, options: &ParseOptions) -> Result<Module, Diagnostics> {
        match self {
            Self::Text(text) => options.parse_chunk(&Chunk::whole(text)),
            Self::Binary { name, bytes } => options.read(name, bytes),
        }
    }
}

/// The program at `path`, which may be a saved folder.
pub fn read_program(path: &Path) -> Result<Source> {
    let saved = path.join(SAVED_PROGRAM);
    let (name, bytes) = if is_standard_stream(path) {
        let mut bytes = Vec::new();
        ("<stdin>".into(), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
    } else {
        let path = if path.is_dir() { &saved } else { path };
        (path.to_string_lossy(), fs::read(path))
    };
    let bytes = bytes.with_context(|| format!("cannot read {name}"))?;
    if bytecode::find(&bytes).is_some() {
        return Ok(Source::Binary { name: name.into_owned(), bytes });
    }
    Ok(Source::Text(hlo_ops::text::decode(&name, bytes)?))
}

/// Writes to standard output.
pub fn print(text: impl Display) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    let outcome = write!(out, "{text}").and_then(|()| out.flush());
    unless_closed(outcome).context("cannot write to standard output")
}

/// A reader that stops early, like `head`, is no failure.
fn unless_closed(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Writes `contents` to a file or to standard output.
pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    if is_standard_stream(path) || path == Path::new("/dev/stdout") {
        let mut out = io::stdout().lock();
        let outcome = out.write_all(contents).and_then(|()| out.flush());
        return unless_closed(outcome).context("cannot write to standard output");
    }
    replace(path, |out| Ok(out.write_all(contents)?))
}

/// Makes `path` hold what `fill` writes. If anything fails, `path` stays as it was.
pub fn replace(path: &Path, fill: impl FnOnce(&mut dyn Output) -> Result<()>) -> Result<()> {
    let outcome = match replaceable(path) {
        Ok(Some(target)) => write_then_rename(&target, fill),
        Ok(None) => stream(path, fill),
        Err(error) => Err(error.into()),
    };
    outcome.with_context(|| format!("cannot write {}", path.display()))
}

/// The name, existing or not, at the end of the symbolic links from `path`. `None` for what renaming
/// would destroy: a device, a pipe, or a file that was handed over open, like `/dev/fd/3`.
fn replaceable(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(old) if !old.is_file() => return Ok(None),
        // This includes a cycle of links.
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let mut path = std::path::absolute(path)?;
    // On macOS these are not links.
    if path.starts_with("/dev/fd") {
        return Ok(None);
    }
    while let (Ok(target), Some(folder)) = (path.read_link(), path.parent()) {
        if folder.canonicalize()?.starts_with("/proc") {
            return Ok(None);
        }
        path = folder.join(target);
    }
    Ok(Some(path))
}

fn stream(path: &Path, fill: impl FnOnce(&mut dyn Output) -> Result<()>) -> Result<()> {
    let mut out = File::options().append(true).open(path)?;
    // An archive is written with seeks, which a pipe lacks.
    let mut contents = Cursor::new(Vec::new());
    fill(&mut contents)?;
    Ok(unless_closed(out.write_all(contents.get_ref()))?)
}

fn write_then_rename(path: &Path, fill: impl FnOnce(&mut dyn Output) -> Result<()>) -> Result<()> {
    // Renaming would get round the old file's protection against writing.
    let permissions = match File::options().write(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        old => Some(old?.metadata()?.permissions()),
    };
    let folder = path.parent().context("it is not a file")?;
    // Opened by hand, so that it gets the usual permissions rather than private ones.
    let mut draft =
        tempfile::Builder::new().prefix(".hlo-").make_in(folder, |p| File::create_new(p))?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    let mut out = BufWriter::new(draft.as_file());
    fill(&mut out)?;
    out.into_inner().map_err(io::IntoInnerError::into_error)?;
    // On Windows, `persist` would fail on a long path, or while the old file is open elsewhere.
    fs::rename(&draft, path)?;
    draft.disable_cleanup(true);
    Ok(())
}

/// Makes a write beyond `ulimit -f` fail like any other, where it would kill the process.
pub fn survive_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}
