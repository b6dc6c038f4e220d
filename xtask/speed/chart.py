"""Draws speed-ups as an SVG bar chart with a logarithmic axis."""

import math
from collections.abc import Iterator, Mapping, Sequence

WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 800, 190, 40, 56, 8, 7
COLOURS = ["#0b62a4", "#8fbfe0", "#e08a1e"]


def speedups(series: Sequence[str], rows: Mapping[str, Sequence[float | None]]) -> str:
    """Each row has a value for each series, or `None` where that failed. Bars start at 1."""
    logs = [0.0, *(math.log10(value) for row in rows.values() for value in row if value)]
    low, high = math.floor(min(logs)), math.floor(max(logs)) + 1
    pitch = BAR * len(series) + GAP
    bottom = TOP + pitch * len(rows)

    def x(value: float) -> float:
        return LEFT + (math.log10(value) - low) / (high - low) * (WIDTH - LEFT - RIGHT)

    def shapes() -> Iterator[str]:
        yield _box(0, 0, WIDTH, bottom + 24, "white")
        yield _text(LEFT, 18, "Speed-up over XLA:CPU (further right is faster)", "start")
        for number, name in enumerate(series):
            yield _box(LEFT + 130 * number, 30, 10, 10, COLOURS[number])
            yield _text(LEFT + 130 * number + 15, 39, name, "start")
        for power in range(low, high + 1):
            at = x(10.0**power)
            yield _box(at - 0.5, TOP - 4, 1, bottom - TOP + 4, "#ddd" if power else "#444")
            yield _text(at, bottom + 14, f"{10.0**power:g}x", "middle")
        for row, (name, values) in enumerate(rows.items()):
            top = TOP + row * pitch
            yield _text(LEFT - 8, top + (pitch - GAP) / 2 + 4, name, "end")
            for number, value in enumerate(values):
                y = top + number * BAR
                if value is None:
                    yield _text(x(1) + 3, y + BAR - 1, "failed", "start", size=8)
                else:
                    start, end = sorted([x(1), x(value)])
                    yield _box(start, y, max(end - start, 1), BAR - 1, COLOURS[number])

    size = f'width="{WIDTH}" height="{bottom + 24}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">'
    return "\n".join([start, *shapes(), "</svg>\n"])


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def _text(x: float, y: float, text: str, anchor: str, size: int = 12) -> str:
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}" font-size="{size}">{text}</text>'
