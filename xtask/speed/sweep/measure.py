"""Checks and times one case. XLA runs in this process, since most cases are brief."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import jax
import numpy as np

import npz
from engine import Engine, EngineFailure
from export import Export
from sweep.case import Case
from sweep.check import difference

ROUND_SECONDS = 0.04  # about how long an engine is timed in each round
EXTRA_ROUNDS = 2  # for a case in which hlo is behind


@dataclass(frozen=True)
class Row:
    name: str
    xla_ms: float
    hlo_ms: float | None
    ratio: float | None
    fault: str | None


def fastest_ms(call: Callable[[], object], iterations: int) -> float:
    best = math.inf
    for _ in range(iterations):
        start = time.perf_counter()
        jax.block_until_ready(call())
        best = min(best, time.perf_counter() - start)
    return 1e3 * best


@cache
def python_overhead_ms() -> float:
    x = jax.device_put(np.float32(0))
    return fastest_ms(partial(jax.jit(jax.lax.neg).lower(x).compile(), x), 1000)


def iterations_for(ms: float) -> int:
    return max(3, min(200, int(1e3 * ROUND_SECONDS / ms)))


def measure(case: Case, hlo: Engine, folder: Path, rounds: int) -> Row:
    rng = np.random.default_rng(0)
    arrays = [make(rng) for make in case.inputs]
    files, outputs = Export(folder), folder / "out.npz"
    lowered = jax.jit(case.function, keep_unused=True).lower(*arrays)
    files.program.write_text(lowered.as_text())
    npz.save(files.inputs, "arg", arrays)
    xla = partial(lowered.compile(), *jax.device_put(arrays))
    expected = [np.asarray(leaf) for leaf in jax.tree.leaves(xla())]
    xla_ms = fastest_ms(xla, 1)
    hlo_ms = math.inf

    def net_xla_ms() -> float:
        return max(xla_ms - python_overhead_ms(), xla_ms / 2)

    try:
        hlo.run(files, outputs)
        pairs = zip(npz.load(outputs, "out"), expected, strict=True)
        faults = [difference(case, got, want) for got, want in pairs]
        for turn in range(rounds + EXTRA_ROUNDS):
            if turn >= rounds and net_xla_ms() > hlo_ms:
                break
            xla_ms = min(xla_ms, fastest_ms(xla, iterations_for(xla_ms)))
            sample = hlo.bench(files, iterations_for(hlo_ms if turn else xla_ms))
            hlo_ms = min(hlo_ms, sample.fastest_ms)
    except EngineFailure as failure:
        return Row(case.name, xla_ms, None, None, str(failure))
    fault = next(filter(None, faults), None)
    return Row(case.name, net_xla_ms(), hlo_ms, net_xla_ms() / hlo_ms, fault)
