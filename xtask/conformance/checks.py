"""The checks. Each returns what is wrong with a case, or None when it passes."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from cases import Case

TIMEOUT_S = 60
REPORTED_LINE = re.compile(r"case\.mlir:(\d+):\d+")
OPT = ["opt", "--allow-unregistered-dialect"]
GENERIC = ["--mlir-print-op-generic"]
FLOAT_ARITHMETIC = r"mhlo\.(add|subtract|multiply|divide)\b.*[<x]f(32|64)>$"
OUTSIDE_ANY_REGION = r"^ {4}(%\S+ = )?\"?stablehlo\."
TO_MHLO = ["--chlo-legalize-to-stablehlo", "--stablehlo-legalize-to-hlo"]
# Passes, a pattern their output must contain, and one it must not.
PIPELINES = [
    (["--inline", "--canonicalize", "--cse"], r"stablehlo\.", r"call @expected"),
    (TO_MHLO, r"mhlo\.constant", r"stablehlo\."),
    ([*TO_MHLO, "--mhlo-legalize-to-std"], r"arith\.constant|ui\d+>", FLOAT_ARITHMETIC),
    ([*TO_MHLO, "--hlo-legalize-to-stablehlo"], r"stablehlo\.constant", r"= \"?mhlo\."),
    (["--hlo-legalize-to-lhlo"], r"lmhlo\.", OUTSIDE_ANY_REGION),
]


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str

    def complaint(self) -> str:
        kind = {0: "accepted", 1: "refused"}.get(self.status, f"crashed ({self.status})")
        return f"{kind}: {next(iter(self.stderr.strip().splitlines()), '')[:160]}"


@dataclass(frozen=True)
class Tool:
    path: str
    run_flags: list[str]

    def call(self, arguments: list[str], text: str) -> Outcome:
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "case.mlir").write_text(text)
            try:
                done = subprocess.run(
                    [self.path, *arguments, "case.mlir"],
                    cwd=folder,
                    capture_output=True,
                    text=True,
                    errors="replace",
                    timeout=TIMEOUT_S,
                    check=False,
                )
            except subprocess.TimeoutExpired:
                return Outcome(124, "", "timed out")
        return Outcome(done.returncode, done.stdout, done.stderr)


def executes(tool: Tool, case: Case) -> str | None:
    outcome = tool.call(["run", *tool.run_flags], case.text)
    return None if outcome.status == 0 else outcome.complaint()


def survives_passes(tool: Tool, case: Case) -> str | None:
    """Each pipeline does its job, keeps the program's checks, and leaves them passing."""
    for passes, wanted, unwanted in PIPELINES:
        if (printed := tool.call([*OPT, *passes], case.text)).status != 0:
            return f"{passes[-1]} {printed.complaint()}"
        text = printed.stdout
        if (
            not re.search(wanted, text)
            or re.search(unwanted, text, re.MULTILINE)
            or "check.expect" not in text
        ):
            return f"{passes[-1]} must leave the check and /{wanted}/, and no /{unwanted}/"
        if failure := executes(tool, Case(case.name, text)):
            return f"after {passes[-1]}: {failure}"
    return None


def fails_its_check(tool: Tool, case: Case) -> str | None:
    """A control: the program is valid, and running it must fail at the marked check."""
    if (valid := tool.call(OPT, case.text)).status != 0:
        return valid.complaint()
    return refused_at_mark(tool.call(["run", *tool.run_flags], case.text), case)


def verifies(tool: Tool, case: Case) -> str | None:
    outcome = tool.call(OPT, case.text)
    if case.error_lines():
        return refused_at_mark(outcome, case)
    return None if outcome.status == 0 else outcome.complaint()


def refused_at_mark(outcome: Outcome, case: Case) -> str | None:
    if outcome.status != 1:
        return outcome.complaint()
    if case.error_lines() & {int(line) for line in REPORTED_LINE.findall(outcome.stderr)}:
        return None
    return f"expected at line {sorted(case.error_lines())}, {outcome.complaint()}"


def round_trips(tool: Tool, case: Case) -> str | None:
    """Custom and generic output both read back to the same text."""
    if (printed := tool.call(OPT, case.text)).status != 0:
        return printed.complaint()
    generic = tool.call([*OPT, *GENERIC], case.text)
    for form, text in (("custom", printed.stdout), ("generic", generic.stdout)):
        again = tool.call(OPT, text)
        if again.status != 0 or again.stdout != printed.stdout or not again.stdout.strip():
            return f"{form} form does not read back the same; {again.complaint()}"
    return None


def verifies_and_round_trips(tool: Tool, case: Case) -> str | None:
    return verifies(tool, case) if case.error_lines() else round_trips(tool, case)


def agrees_with_mlir(tool: Tool, case: Case) -> str | None:
    """MLIR's own parser reads our output, in both forms, as it reads the original."""
    from mlir_oracle import normal_form  # needs jaxlib, which the other suites do not

    if "!quant." in case.text or (original := normal_form(case.text)) is None:
        return round_trips(tool, case)  # jaxlib lacks the quant types and the newest ops
    for form, flags in (("custom", []), ("generic", GENERIC)):
        if (printed := tool.call([*OPT, *flags], case.text)).status != 0:
            return printed.complaint()
        if normal_form(printed.stdout) != original:
            return f"MLIR reads the {form} form differently, or not at all"
    return None


def mlir_reads_our_mhlo(tool: Tool, case: Case) -> str | None:
    """MLIR reads both forms of our MHLO as one module, and we read both of its forms as that."""
    from mlir_oracle import normal_form

    to_mhlo = [*OPT, "--stablehlo-legalize-to-hlo"]
    ours = [tool.call([*to_mhlo, *flags], case.text) for flags in ([], GENERIC)]
    if refused := next((printed for printed in ours if printed.status != 0), None):
        return refused.complaint()
    custom, generic = (printed.stdout for printed in ours)
    if "!quant." in custom or normal_form(case.text) is None:
        return round_trips(tool, Case(case.name, custom))
    if (module := normal_form(generic)) is None:
        return "MLIR refuses the generic form"
    if normal_form(custom) != module:
        return "MLIR reads the custom form differently, or not at all"
    for form, text in (("generic", module), ("custom", normal_form(generic, generic=False))):
        if text is None or (expected := normal_form(text)) is None:
            continue  # MLIR's custom `while` can lose types that its own parser then misses
        if (again := tool.call(OPT, text)).status != 0:
            return f"MLIR's {form} form is {again.complaint()}"
        if normal_form(again.stdout) != expected:
            return f"we read MLIR's {form} form as another module"
    return None
