"""Runs the public StableHLO and LMHLO test files, and fails if a suite is below its floor."""

import argparse
import json
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cases
import checks
from cases import Case
from checks import Tool

FLOORS = cases.HERE / "floors.json"
ENGINES = ["compiled", "reference"]


@dataclass(frozen=True)
class Suite:
    check: Callable[[Tool, Case], str | None]
    cases: list[Case]
    runs_programs: bool


@dataclass(frozen=True)
class Score:
    passed: int
    total: int

    @staticmethod
    def parse(text: str) -> "Score":
        passed, _, total = text.partition(" of ")
        return Score(int(passed), int(total))

    def __str__(self) -> str:
        return f"{self.passed} of {self.total}"

    def reaches(self, floor: "Score") -> bool:
        """Compares shares, or for a sample the failures, since it may hold all that are known."""
        if self.total < floor.total:
            return self.total - self.passed <= floor.total - floor.passed
        return self.passed * floor.total >= floor.passed * self.total


EVERYTHING = Score(1, 1)


def suites(root: Path) -> dict[str, Suite]:
    load = partial(cases.public, root)
    programs = [cases.behind_barrier(case) for case in load("programs")]
    verify, quantized = load("verify"), load("quantized")
    valid = [case for case in verify + load("dynamic") + quantized if not case.error_lines()]
    valid += programs[::8]
    return {
        "controls": Suite(checks.fails_its_check, cases.own("controls"), True),
        "ops": Suite(checks.executes, load("ops"), True),
        "programs": Suite(checks.executes, programs, True),
        "math": Suite(checks.executes, load("math"), True),
        "quantized": Suite(checks.executes, quantized, True),
        "dialects": Suite(checks.executes, cases.own("dialects"), True),
        "passes": Suite(checks.survives_passes, programs[::8], True),
        "verify": Suite(checks.verifies, verify, False),
        "lmhlo": Suite(checks.verifies_and_round_trips, load("lmhlo"), False),
        "roundtrip": Suite(checks.round_trips, valid, False),
        "mlir": Suite(checks.agrees_with_mlir, valid, False),
        "mlir-mhlo": Suite(checks.mlir_reads_our_mhlo, valid, False),
    }


def score(label: str, check: Callable[[Case], str | None], selected: list[Case]) -> Score:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(check, selected))
    for case, verdict in zip(selected, verdicts, strict=True):
        if verdict:
            print(f"FAIL {label} {case.name}: {verdict}")
    return Score(verdicts.count(None), len(selected))


def argument_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="cargo xtask conformance", description=__doc__)
    add = parser.add_argument
    add("path", type=Path, help="a checkout of openxla/stablehlo, or a folder for each suite")
    add("suite", nargs="*", help="default: all but `mlir` and `mlir-mhlo`")
    add("--hlo", required=True, type=Path, help="the hlo executable")
    add("--engine", choices=ENGINES, help="default: both")
    add("--only", default="", help="run the cases whose name contains this; all must pass")
    add("--most", type=int, default=0, metavar="N", help="run an even sample of each larger suite")
    add("--show", action="store_true", help="print the selected cases instead of running them")
    add("--update-floors", action="store_true", help=f"write the scores to {FLOORS.name}")
    return parser


def main() -> int:
    parser = argument_parser()
    options = parser.parse_intermixed_args()
    known = suites(options.path)
    if not known["programs"].cases:
        parser.error(f"{options.path} is neither a StableHLO checkout nor a folder of suites")
    if unknown := set(options.suite) - set(known):
        parser.error(f"unknown suite {sorted(unknown)}; choose from {list(known)}")
    if (options.only or options.most) and options.update_floors:
        parser.error("a floor is the score of a whole suite: leave out --only and --most")
    selection = {
        name: [case for case in known[name].cases if options.only in case.name]
        for name in options.suite or [name for name in known if not name.startswith("mlir")]
    }
    if options.most > 0:
        selection = {
            name: each[:: 1 + len(each) // (options.most + 1)] for name, each in selection.items()
        }
    if not any(selection.values()):
        parser.error("no case is selected")
    if options.show:
        print("// -----\n".join(c.text for each in selection.values() for c in each), end="")
        return 0

    floors: dict[str, str] = json.loads(FLOORS.read_text())
    regressions = []
    for name, selected in selection.items():
        if not selected:
            print(f"{name}: no cases")
            continue
        suite = known[name]
        engines = [options.engine] if options.engine else ENGINES
        for engine in engines if suite.runs_programs else engines[:1]:
            label = f"{name} ({engine})" if suite.runs_programs else name
            tool = Tool(str(options.hlo.resolve()), ["--engine", engine])
            result = score(label, partial(suite.check, tool), selected)
            print(f"{label}: {result}", flush=True)
            if options.update_floors:
                floors[label] = str(result)
            has_floor = label in floors and not options.only
            if not result.reaches(Score.parse(floors[label]) if has_floor else EVERYTHING):
                regressions.append(
                    f"{label}: {result}, below {floors[label] if has_floor else 'all'}"
                )
    if options.update_floors:
        FLOORS.write_text(json.dumps(floors, indent=2, sort_keys=True) + "\n")
    for regression in regressions:
        print(f"REGRESSION {regression}")
    return 1 if regressions else 0


if __name__ == "__main__":
    sys.exit(main())
