"""Run `hlo run` on one exported program and classify the outcome."""

import subprocess
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from jax_programs import arrays
from jax_programs.cache import Program
from jax_programs.compare import first_difference

REFUSAL_STATUS = 1


@dataclass(frozen=True)
class Failure:
    kind: Literal["refused", "wrong", "crashed", "timed out"]
    detail: str


def run(program: Program, hlo: str, engine: str | None, timeout: float) -> Failure | None:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "out.npz"
        command = [hlo, "run", str(program.folder / "program.mlir")]
        if (inputs := program.folder / "inputs.npz").exists():
            command += ["--input", str(inputs)]
        command += ["--output", str(output)]
        if engine:
            command += ["--engine", engine]
        try:
            done = subprocess.run(
                command,
                check=False,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=timeout,
            )
        except subprocess.TimeoutExpired:
            return Failure("timed out", f"after {timeout:g} s")
        return _judge(program, done, output)


def _judge(
    program: Program, done: subprocess.CompletedProcess[str], output: Path
) -> Failure | None:
    diagnostic = " ".join((done.stderr or done.stdout).split())[:240]
    if done.returncode == REFUSAL_STATUS and diagnostic:
        return None if program.must_refuse else Failure("refused", diagnostic)
    if done.returncode != 0:
        status = f"signal {-done.returncode}" if done.returncode < 0 else f"exit {done.returncode}"
        return Failure("crashed", f"{status}: {diagnostic or 'no diagnostic'}")
    if program.must_refuse:
        return Failure("wrong", "accepted inputs that break a shape assertion")
    try:
        got = arrays.load(output)
    except (OSError, EOFError, TypeError, ValueError, zipfile.BadZipFile) as error:
        return Failure("wrong", f"unreadable output: {error}")
    want = arrays.load(program.folder / "expected.npz")
    difference = first_difference(got, want, program.dtypes, program.tolerance)
    return Failure("wrong", difference) if difference else None
