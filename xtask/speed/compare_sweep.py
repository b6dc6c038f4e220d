"""Checks and times single operations on hlo and on XLA:CPU, to find cliffs."""

import json
import os
import statistics
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import jax

import engine
import options
import page
import sweep
from report import number, ratio
from sweep.measure import Row, measure

PREFIX = "sweep-"
CLIFF = 1 / 1.5  # a case below this ratio is marked as slow


def describe(row: Row, width: int) -> str:
    if row.hlo_ms is None or row.ratio is None:
        return f"{row.name:{width}} {row.xla_ms:9.3f}  FAILED {row.fault}"
    note = f"  WRONG {row.fault}" if row.fault else "  slow" * (row.ratio < CLIFF)
    return f"{row.name:{width}} {row.xla_ms:9.3f} {row.hlo_ms:9.3f} {row.ratio:8.3f}{note}"


def summary(rows: Sequence[Row]) -> str:
    groups = dict.fromkeys(row.name.partition("/")[0] for row in rows)
    members = {it: [row for row in rows if row.name.startswith(f"{it}/")] for it in groups}
    lines = [[group, *_figures(some)] for group, some in (members | {"overall": rows}).items()]
    header = ["Group", "Correct", "Speed-up, geomean", "Worst", "1.5 times slower or more"]
    return page.table(header, lines)


def _figures(rows: Sequence[Row]) -> list[str]:
    ratios = [row.ratio for row in rows if row.ratio and not row.fault]
    return [
        f"{len(ratios)} of {len(rows)}",
        ratio(statistics.geometric_mean(ratios) if ratios else None),
        ratio(min(ratios, default=None)),
        str(sum(it < CLIFF for it in ratios)),
    ]


def losses(rows: Sequence[Row]) -> str:
    """The cases in which hlo is slower, worst first."""
    behind = [(r.ratio, r.name, r.xla_ms, r.hlo_ms) for r in rows if r.ratio and r.hlo_ms]
    lines = [
        [f"`{name}`", number(xla_ms), number(hlo_ms), ratio(speedup)]
        for speedup, name, xla_ms, hlo_ms in sorted(behind)
        if speedup < 1
    ]
    return page.table(["Case", "XLA, ms", "hlo, ms", "hlo's speed-up"], lines)


def keep_freed_memory() -> None:
    """Restarts Python with a glibc that keeps freed memory, so that XLA takes no page faults."""
    if not engine.KEEP_FREED_MEMORY.keys() <= os.environ.keys():
        os.execve(sys.executable, sys.orig_argv, os.environ | engine.KEEP_FREED_MEMORY)


def main() -> int:
    keep_freed_memory()
    parser = options.parser("sweep", __doc__, only="SUBSTRING", rounds=1)
    args = parser.parse_args()
    options.check(parser, args, PREFIX)
    jax.config.update("jax_enable_x64", True)

    cases = [it for it in sweep.cases() if any(part in it.name for part in args.only or [""])]
    if not cases:
        parser.error("no case has such a name")
    [hlo] = engine.hlo(args.hlo, args.timeout)
    width = max(len(case.name) for case in cases)
    print(f"{'case':{width}} {'XLA, ms':>9} {'hlo, ms':>9} {'XLA/hlo':>8}")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            rows.append(measure(case, hlo, Path(folder), args.rounds))
            print(describe(rows[-1], width), flush=True)
    print(f"\n{summary(rows)}")
    if args.json:
        args.json.write_text(json.dumps([asdict(row) for row in rows], indent=2) + "\n")
    if args.page:
        page.fill(args.page, PREFIX, {"summary": summary(rows), "losses": losses(rows)})
    return int(any(row.fault for row in rows))


if __name__ == "__main__":
    sys.exit(main())
