"""Compares the gradients that hlo derives with those that JAX derives, both run by hlo."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import jax
import numpy as np

import engine
import npz
import workload
from export import Export, export
from workload import Program, Workload

# The networks, and the loops that learn or are differentiated.
NAMES = ["batched_attention", "softmax_layernorm", "gru_scan", "kalman_filter", "rk4_ode"]
GROUPS = ["models"]
TOLERANCE = 2e-3
ITERATIONS = 15
TIMEOUT_S = 300


def variant(original: Workload, suffix: str, transform: Callable[..., Any]) -> Workload:
    """`transform` of the mean square of the first output, as a function of every float argument."""

    def build() -> Program:
        function, arguments = original.build()
        leaves, tree = jax.tree.flatten(arguments)
        floats = [at for at, leaf in enumerate(leaves) if np.asarray(leaf).dtype.kind == "f"]

        def loss(*leaves: Any) -> Any:
            first = jax.tree.leaves(function(*jax.tree.unflatten(tree, leaves)))[0]
            return (first * first).mean()

        return transform(loss, floats), tuple(leaves)

    build.__name__ = original.name + suffix
    return replace(original, build=build)


def error(ours: Export, theirs: Export) -> float:
    """The largest error of any gradient, beside the size of that gradient or of the largest one.

    The second counts a little because a gradient may be zero but for rounding, as that of the bias
    of attention's keys is.
    """
    found, expected = (npz.load(each.expected, "out") for each in (ours, theirs))
    sizes = [float(np.abs(each).max()) for each in expected]
    pairs = zip(found, expected, sizes, strict=True)
    return float(np.max([np.abs(a - b).max() / (size + 1e-3 * max(sizes)) for a, b, size in pairs]))


def main(scratch: Path) -> int:
    parser = argparse.ArgumentParser("cargo xtask bench gradients", description=__doc__)
    add = parser.add_argument
    add("--hlo", required=True, metavar="PATH", help="the hlo executable")
    add("--only", nargs="+", default=[], metavar="NAME")
    add("--rounds", type=int, default=5, metavar="N", help="default: %(default)s")
    args = parser.parse_args()
    jax.config.update("jax_platforms", "cpu")
    (hlo,) = engine.hlo(args.hlo, TIMEOUT_S)
    available = workload.load(Path(__file__).resolve().with_name("workloads"))
    chosen = [
        w
        for w in available
        if w.name in (args.only or NAMES) or not args.only and w.group in GROUPS
    ]

    print("| Program | Error | JAX's gradient, ms | Ours, ms | Ratio |\n|---|--:|--:|--:|--:|")
    failed = False
    for each in chosen:
        forward = export(variant(each, "_loss", lambda loss, _: loss), scratch)
        theirs = export(variant(each, "_grad", jax.grad), scratch)
        ours = Export(scratch / each.name)
        ours.folder.mkdir()
        ours.inputs.symlink_to(forward.inputs.resolve())
        subprocess.run([args.hlo, "opt", forward.program, "--grad", "-o", ours.program], check=True)
        hlo.run(ours, ours.expected)
        off = error(ours, theirs)
        failed |= not off <= TOLERANCE
        rounds = [
            [hlo.bench(it, ITERATIONS).fastest_ms for it in (theirs, ours)]
            for _ in range(args.rounds)
        ]
        jax_ms, our_ms = np.min(rounds, axis=0)
        print(
            f"| `{each.name}` | {off:.0e} | {jax_ms:.2f} | {our_ms:.2f} | {our_ms / jax_ms:.2f} |",
            flush=True,
        )
    return int(failed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(temporary)))
