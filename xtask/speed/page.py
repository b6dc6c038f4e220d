"""Writes results into a Markdown page, each part between a pair of comments that name it."""

import re
from collections.abc import Sequence
from pathlib import Path

import chart
from measure import Result
from report import figure, memory_summary, ratio, rss_excess_mib, speedup, summarise

LABELS = {"hlo": "hlo", "portable": "hlo, portable", "iree": "IREE"}


def has_parts(path: Path, prefix: str) -> bool:
    return _part(prefix).search(path.read_text()) is not None


def update(path: Path, prefix: str, results: list[Result], engines: list[str]) -> None:
    """Rewrites the parts `<!-- PREFIXsummary -->`, ... that the page has, and a chart beside it."""
    labels = {engine: LABELS[engine] for engine in engines}
    parts = {
        "summary": _summary(results, labels),
        "times": _times(results, labels),
        "compilation": _compilation(results, engines),
        "memory": f"{memory_summary(results)}\n\n{_memory(results)}",
    }
    fill(path, prefix, parts)
    rows = {r.name: [speedup(r, engine, "run_ms") for engine in engines] for r in results}
    picture = path.with_name(f"{prefix}{path.stem}.svg")
    picture.write_text(chart.speedups(list(labels.values()), rows))


def fill(path: Path, prefix: str, parts: dict[str, str]) -> None:
    """Puts each text between the comments that have its name, if the page has them."""
    text = _part(prefix).sub(
        lambda it: f"{it[1]}{parts[it[2]]}\n{it[3]}" if it[2] in parts else it[0],
        path.read_text(),
    )
    path.write_text(text)


def _part(prefix: str) -> re.Pattern[str]:
    name = re.escape(prefix)
    return re.compile(rf"(<!-- {name}(\w+) -->\n).*?(<!-- /{name}\2 -->)", re.DOTALL)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _name(result: Result) -> str:
    return f"`{result.group}/{result.name}`"


def _summary(results: list[Result], labels: dict[str, str]) -> str:
    rows = [
        [
            *(label, group, f"{it.passed} of {it.total}", ratio(it.run_geomean)),
            *(ratio(it.worst and it.worst[0]), ratio(it.compile_geomean)),
        ]
        for engine, label in labels.items()
        for group, it in summarise(results, engine).items()
    ]
    header = ["Engine", "Group", "Correct", "Speed-up, geomean", "Worst", "Compile speed-up"]
    return table(header, rows)


def _times(results: list[Result], labels: dict[str, str]) -> str:
    header = ["Workload", "XLA, ms", *(f"{it}, ms" for it in labels.values()), "hlo's speed-up"]
    rows = [
        [
            _name(r),
            *(figure(r, engine, "run_ms") for engine in ["xla", *labels]),
            ratio(speedup(r, "hlo", "run_ms")),
        ]
        for r in results
    ]
    return table(header, rows)


def _compilation(results: list[Result], engines: list[str]) -> str:
    labels = {"xla": "XLA"} | {it: LABELS[it] for it in engines if it != "portable"}
    rows = [[_name(r), *(figure(r, engine, "compile_ms") for engine in labels)] for r in results]
    return table(["Workload", *(f"{it}, ms" for it in labels.values())], rows)


def _memory(results: list[Result]) -> str:
    header = ["Workload", "XLA's temporaries, MiB", "Arena, MiB", "Peak RSS, MiB", "Excess, MiB"]
    rows = [
        [
            *(_name(r), figure(r, "xla", "arena_mib"), figure(r, "hlo", "arena_mib")),
            *(figure(r, "hlo", "peak_rss_mib"), f"{rss_excess_mib(r):.1f}"),
        ]
        for r in results
        if "hlo" in r.timings
    ]
    return table(header, rows)
