//! Running a program with XLA:CPU.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use hlo_backend::Tensor;

use crate::program::Program;

const SERVER: &str = include_str!("xla.py");

pub struct Server<'p> {
    python: &'p Path,
    process: Child,
    /// How many programs XLA has refused or crashed on.
    pub refused: usize,
}

impl<'p> Server<'p> {
    pub fn start(python: &'p Path) -> Result<Self> {
        let mut command = Command::new(python);
        command.args(["-c", SERVER]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let process = command.stderr(Stdio::null()).spawn();
        let mut server =
            Self { python, process: process.context("cannot start Python")?, refused: 0 };
        server.answer().context("that Python cannot import JAX")?;
        Ok(server)
    }

    /// XLA's results, which have the types of `like`, unless it cannot run the program.
    pub fn run(&mut self, program: &Program, like: &[Tensor]) -> Result<Option<Vec<Tensor>>> {
        let text = program.standalone();
        let input = self.process.stdin.as_mut().context("the pipe was asked for")?;
        write!(input, "{}\n{text}", text.len())?;
        let Some(answer) = self.answer() else {
            self.process.wait()?;
            *self = Self { refused: self.refused + 1, ..Self::start(self.python)? };
            return Ok(None);
        };
        let Some(bytes) = answer else {
            self.refused += 1;
            return Ok(None);
        };
        let mut rest = &bytes[..];
        let actual = like.iter().map(|like| {
            let bytes = rest.split_off(..like.as_bytes().len()).context("a result is missing")?;
            Ok(Tensor::from_bytes(like.element().clone(), like.shape(), bytes)?)
        });
        actual.collect::<Result<_>>().map(Some)
    }

    /// The bytes after a line with their number, or none after any other line. `None` if XLA died.
    fn answer(&mut self) -> Option<Option<Vec<u8>>> {
        let (mut output, mut line) = (BufReader::new(self.process.stdout.as_mut()?), String::new());
        output.read_line(&mut line).ok().filter(|&read| read > 0)?;
        let Ok(count) = line.trim().parse() else { return Some(None) };
        let mut bytes = vec![0; count];
        output.read_exact(&mut bytes).ok().map(|()| Some(bytes))
    }
}
