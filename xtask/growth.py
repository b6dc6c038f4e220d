"""Shows how `hlo`'s time and memory grow with a program, and times its parser beside MLIR's."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

# Tenfold, with room for caches and for the noise of a short run.
MAX_GROWTH = 15.0
MIN_PARSER_RATIO = 2.0
MATRIX = "tensor<8x8xf32>"
COMMANDS = [
    ["opt"],
    ["opt", "--inline", "--canonicalize", "--cse"],
    ["run"],
    ["run", "--engine=reference"],
]
LAYER = """\
%t{n} = stablehlo.transpose %v{far}, dims = [1, 0] : ({ty}) -> {ty}
%p{n} = stablehlo.dot_general %v{n}, %t{n}, contracting_dims = [1] x [0] : ({ty}, {ty}) -> {ty}
%m{n} = stablehlo.reduce(%p{n} init: %zero) applies stablehlo.maximum across dimensions = [1]
  : ({ty}, tensor<f32>) -> tensor<8xf32>
%b{n} = stablehlo.broadcast_in_dim %m{n}, dims = [0] : (tensor<8xf32>) -> {ty}
%v{next} = stablehlo.subtract %p{n}, %b{n} : {ty}"""
LARGEST = """\
%data = stablehlo.constant dense<"0x{digits}"> : {ty}
%low = stablehlo.constant dense<0> : tensor<i32>
%top = stablehlo.reduce(%data init: %low) applies stablehlo.maximum across dimensions = [0]
  : ({ty}, tensor<i32>) -> tensor<i32>"""
# A child's peak memory counts that of the process that forked it, so a small one does that.
METER = """\
import os, sys
_, status, use = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(use.ru_utime + use.ru_stime, use.ru_maxrss / 1024, file=sys.stderr)
sys.exit(bool(status))"""


def main_function(lines: list[str], result: str, ty: str) -> str:
    start = f"%v0 = stablehlo.iota dim = 0 : {MATRIX}\n"
    start += "%zero = stablehlo.constant dense<0.0> : tensor<f32>"
    return (
        f"func.func @main() -> {ty} {{\n{start}\n"
        + "\n".join(lines)
        + f"\nreturn {result} : {ty}\n}}\n"
    )


def chain(ops: int) -> str:
    """Elementwise ops, each on the one before."""
    names = ["add", "multiply", "maximum", "subtract"]
    lines = [f"%v{n + 1} = stablehlo.{names[n % 4]} %v{n}, %v0 : {MATRIX}" for n in range(ops)]
    return main_function(lines, f"%v{ops}", MATRIX)


def layers(ops: int) -> str:
    """Products, reductions and layout changes, with values reused from far back."""
    choose, lines = random.Random(0), []
    for n in range(ops // 5):
        lines.append(LAYER.format(n=n, next=n + 1, far=choose.randint(0, n), ty=MATRIX))
    return main_function(lines, f"%v{ops // 5}", MATRIX)


def functions(ops: int) -> str:
    """Many small functions, each called once."""
    count = ops // 4
    body = f"(%x: {MATRIX}) -> {MATRIX} {{\n%y = stablehlo.sine %x : {MATRIX}\n"
    body += f"return %y : {MATRIX}\n}}\n"
    calls = [f"%v{n + 1} = call @f{n}(%v{n}) : ({MATRIX}) -> {MATRIX}" for n in range(count)]
    return main_function(calls, f"%v{count}", MATRIX) + "".join(
        f"func.func private @f{n}{body}" for n in range(count)
    )


def constants(megabytes: int) -> str:
    """The largest of that many megabytes of hexadecimal text."""
    count = megabytes * 1_000_000 // 8
    ty = f"tensor<{count}xi32>"
    lines = [LARGEST.format(digits=random.Random(0).randbytes(4 * count).hex(), ty=ty)]
    return main_function(lines, "%top", "tensor<i32>")


PROGRAMS: list[tuple[Callable[[int], str], int, str]] = [
    (chain, 20_000, "ops"),
    (layers, 20_000, "ops"),
    (functions, 20_000, "ops"),
    (constants, 10, "MB"),
]


def measure(command: list[str]) -> tuple[float, float]:
    """Processor seconds and peak MiB."""
    done = subprocess.run(
        [sys.executable, "-S", "-c", METER, *command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr[:1000]}")
    seconds, mebibytes = map(float, done.stderr.split())
    return seconds, mebibytes


def mlir_seconds(text: str) -> float:
    from jax.extend.mlir import ir
    from jax.interpreters import mlir

    with mlir.make_ir_context():
        start = time.perf_counter()
        module = ir.Module.parse(text)
        seconds = time.perf_counter() - start
        del module
        return seconds


def hlo_seconds(hlo: str, path: Path) -> float:
    printed = subprocess.check_output([hlo, "bench", path, "--iterations=1", "--json"])
    return float(json.loads(printed)["parse_ms"]) / 1000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hlo", required=True)
    hlo, missed = os.path.abspath(parser.parse_args().hlo), 0
    print("| Program | Command | Seconds | Growth | MiB | Growth |\n|---|---|--:|--:|--:|--:|")
    parsers = [
        "\n| Program | MLIR, s | hlo, s | Ratio |",
        "|---|--:|--:|--:|",
    ]
    for make, size, unit in PROGRAMS:
        name = f"{make.__name__}, {10 * size:,} {unit}"
        with tempfile.TemporaryDirectory() as folder:
            small, large = Path(folder, "small.mlir"), Path(folder, "large.mlir")
            small.write_text(make(size))
            large.write_text(make(10 * size))
            for command in COMMANDS:
                before, after = (
                    min(measure([hlo, *command, str(path)]) for _ in range(3))
                    for path in (small, large)
                )
                slower, larger = (new / old for old, new in zip(before, after, strict=True))
                missed += max(slower, larger) > MAX_GROWTH
                figures = f"{after[0]:.2f} | {slower:.1f} | {after[1]:.0f} | {larger:.1f}"
                print(f"| {name} | `{' '.join(command)}` | {figures} |", flush=True)
            theirs = min(mlir_seconds(large.read_text()) for _ in range(3))
            ours = min(hlo_seconds(hlo, large) for _ in range(3))
            missed += theirs / ours < MIN_PARSER_RATIO
            parsers.append(f"| {name} | {theirs:.2f} | {ours:.2f} | {theirs / ours:.1f} |")
    print("\n".join(parsers))
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
