//! Comparing the reference engine with XLA:CPU.

use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use hlo_backend::Tensor;

use crate::program::Program;
use crate::{compare, generate, shrink};

const SERVER: &str = include_str!("xla.py");

/// Prints each program on which XLA gives other results, and returns how many there are.
pub fn compare(python: &Path, seeds: Range<u64>) -> Result<usize> {
    let xla = std::cell::RefCell::new(Server::start(python)?);
    let (mut failed, mut refused) = (0, 0);
    for seed in seeds {
        let program = generate::program_for_xla(seed);
        let verdict = xla.borrow_mut().judge(&program)?;
        refused += usize::from(verdict.is_none());
        if let Some(Err(fault)) = verdict {
            let fault_of = |program: &Program| xla.borrow_mut().judge(program).ok()??.err();
            let (program, fault) = shrink::shrink(program, fault, fault_of);
            println!("// seed {seed}, XLA: {fault}\n{}", program.standalone());
            failed += 1;
        }
    }
    println!("XLA refused or crashed on {refused}");
    Ok(failed)
}

struct Server<'p> {
    python: &'p Path,
    process: Child,
}

impl<'p> Server<'p> {
    fn start(python: &'p Path) -> Result<Self> {
        let mut command = Command::new(python);
        command.args(["-c", SERVER]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let process = command.stderr(Stdio::null()).spawn();
        let mut server = Self { python, process: process.context("cannot start Python")? };
        server.answer().context("that Python cannot import JAX")?;
        Ok(server)
    }

    /// Whether XLA agrees, unless it cannot run the program.
    fn judge(&mut self, program: &Program) -> Result<Option<Result<(), String>>> {
        let (text, expected) = (program.standalone(), program.expected()?);
        let input = self.process.stdin.as_mut().context("the pipe was asked for")?;
        write!(input, "{}\n{text}", text.len())?;
        let Some(answer) = self.answer() else {
            self.process.wait()?;
            *self = Self::start(self.python)?;
            return Ok(None);
        };
        let Some(bytes) = answer else { return Ok(None) };
        let mut rest = &bytes[..];
        let actual = expected.iter().map(|like| {
            let bytes = rest.split_off(..like.as_bytes().len()).context("a result is missing")?;
            Ok(Tensor::from_bytes(like.element().clone(), like.shape(), bytes)?)
        });
        Ok(Some(compare::results(program, &actual.collect::<Result<Vec<_>>>()?, &expected)))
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
