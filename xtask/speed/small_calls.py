"""Times calls that do next to nothing, on XLA:CPU and on the plugin, in alternating rounds."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np

import page
from report import number

ROUNDS = 60
ROUND_S = 0.005
Call = Callable[[], object]


def calls() -> dict[str, Call]:
    """The calls, for the default device."""
    host = np.ones(16, np.float32)
    x = jax.numpy.asarray(host)
    many = [x + i for i in range(100)]
    single = jax.jit(lambda a: a * 2 + 1)
    several = jax.jit(lambda arrays: [a + 1 for a in arrays])
    loop = jax.jit(lambda a: jax.lax.fori_loop(0, 10, lambda _, b: b * 1.5 + 1, a))
    callback = jax.jit(lambda a: jax.pure_callback(lambda b: b, a, a))
    return {
        "A jitted function": lambda: single(x),
        "An eager addition": lambda: x + x,
        "A jitted function with NumPy in and out": lambda: np.asarray(single(host)),
        "A jitted function of 100 arrays": lambda: several(many),
        "A jitted loop of ten trips": lambda: loop(x),
        "A jitted `pure_callback`": lambda: callback(x),
    }


def microseconds(device: Any, call: Call) -> float:
    with jax.default_device(device):
        result, count, start = call(), 0, time.perf_counter()
        while time.perf_counter() < start + ROUND_S:
            result, count = call(), count + 1
        jax.block_until_ready(result)
        return 1e6 * (time.perf_counter() - start) / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--page", type=Path, metavar="FILE", help="rewrite the table in FILE")
    args = parser.parse_args()
    jax.config.update("jax_platforms", "cpu,hlo")
    sides = []
    for platform in ["cpu", "hlo"]:
        device = jax.devices(platform)[0]
        with jax.default_device(device):
            sides.append((device, calls()))
    rows = []
    for name in sides[0][1]:
        rounds = [[microseconds(device, it[name]) for device, it in sides] for _ in range(ROUNDS)]
        rows.append([name, *(number(min(times)) for times in zip(*rounds, strict=True))])
    table = page.table(["Call", "XLA, µs", "hlo, µs"], rows)
    print(table)
    if args.page:
        page.fill(args.page, "in-jax-", {"calls": table})


if __name__ == "__main__":
    main()
