"""Times hlo beside ONNX Runtime and OpenVINO in f32, with the weights constant for all three."""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np
import onnxruntime
import openvino

import engine
import npz
import options
import page
import workload
from check import error
from export import Export
from measure import MIN_ITERATIONS
from onnx_graphs import GRAPHS, Graph
from report import number, ratio

PREFIX = "inference-"
ROUND_S = 0.5
TOLERANCE = 2e-4
LABELS = {"onnxruntime": "ONNX Runtime", "openvino": "OpenVINO", "hlo": "hlo"}
Timer = Callable[[], float]
Times = dict[str, float]  # in milliseconds, by engine


def check(name: str, got: Any, expected: Any) -> None:
    if (off := error(got, expected)) > TOLERANCE:
        sys.exit(f"{name} is off by {off:.2g}")


def timer(call: Callable[[], object]) -> Timer:
    def median_ms() -> float:
        times = []
        end = time.perf_counter() + ROUND_S
        while (start := time.perf_counter()) < end:
            call()
            times.append(1e3 * (time.perf_counter() - start))
        return statistics.median(times)

    return median_ms


def peers(model: bytes, feeds: dict[str, Any], expected: Any) -> dict[str, Timer]:
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    check("onnxruntime", session.run(None, feeds)[0], expected)
    core = openvino.Core()
    settings = {"INFERENCE_PRECISION_HINT": "f32", "PERFORMANCE_HINT": "LATENCY"}
    request = core.compile_model(core.read_model(model), "CPU", settings).create_infer_request()
    check("openvino", request.infer(feeds)[0], expected)
    return {
        "onnxruntime": timer(lambda: session.run(None, feeds)),
        "openvino": timer(lambda: request.infer(share_outputs=True)),
    }


def ours(hlo: engine.Engine, text: str, inputs: Any, expected: Any, folder: Path) -> Timer:
    files, output = Export(folder), folder / "out.npz"
    files.program.write_text(text)
    npz.save(files.inputs, "arg", inputs)
    hlo.run(files, output)
    check("hlo", npz.load(output, "out")[0], expected)
    calls = int(1e3 * ROUND_S / hlo.bench(files, MIN_ITERATIONS).run_ms)
    return lambda: hlo.bench(files, max(calls, MIN_ITERATIONS)).run_ms


def measure(each: workload.Workload, hlo: engine.Engine, rounds: int) -> Times:
    build, weights = GRAPHS[each.name]
    function, arguments = each.build()
    bound = jax.jit(lambda *inputs: jax.tree.leaves(function(*arguments[:weights], *inputs))[0])
    inputs = arguments[weights:]
    if each.name == "bert_encoder":  # NumPy cannot index a table by a traced array
        arguments[0]["words"] = jax.numpy.asarray(arguments[0]["words"])
    expected = np.asarray(bound(*inputs))
    graph = Graph()
    model = graph.model(build(graph, *arguments))
    with tempfile.TemporaryDirectory() as folder:
        timers = {"hlo": ours(hlo, bound.lower(*inputs).as_text(), inputs, expected, Path(folder))}
        timers |= peers(model, graph.feeds, expected)
        samples: dict[str, list[float]] = {name: [] for name in timers}
        for _ in range(rounds):
            for name, median_ms in timers.items():
                time.sleep(0.3)  # lets the last engine's threads stop spinning
                samples[name].append(median_ms())
    return {name: statistics.median(times) for name, times in samples.items()}


def speedup(times: Times) -> float:
    return min(times["onnxruntime"], times["openvino"]) / times["hlo"]


def parts(results: dict[str, Times]) -> dict[str, str]:
    ratios = [speedup(times) for times in results.values()]
    peer = (
        f"ONNX Runtime {onnxruntime.__version__} and OpenVINO {openvino.__version__.split('-')[0]}"
    )
    summary = [
        f"The faster of {peer}",
        ratio(statistics.geometric_mean(ratios)),
        ratio(min(ratios)),
    ]
    header = ["Workload", *(f"{label}, ms" for label in LABELS.values()), "hlo's speed-up"]
    rows = [
        [f"`{name}`", *(number(times[it]) for it in LABELS), ratio(speedup(times))]
        for name, times in results.items()
    ]
    return {
        "times": page.table(header, rows),
        "summary": page.table(["Against", "Speed-up, geomean", "Worst"], [summary]),
    }


def main() -> None:
    parser = options.parser("inference", __doc__, only="NAME", rounds=3)
    args = parser.parse_args()
    options.check(parser, args, PREFIX)
    if unknown := set(args.only) - GRAPHS.keys():
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    [hlo] = engine.hlo(args.hlo, args.timeout)
    results = {}
    for each in workload.load(Path(__file__).resolve().with_name("workloads")):
        if each.name in (args.only or GRAPHS):
            print(each.name, file=sys.stderr)
            results[each.name] = measure(each, hlo, args.rounds)
    print("\n\n".join(parts(results).values()))
    if args.json:
        args.json.write_text(json.dumps(results, indent=2) + "\n")
    if args.page:
        page.fill(args.page, PREFIX, parts(results))


if __name__ == "__main__":
    try:
        main()
    except engine.EngineFailure as failure:
        sys.exit(f"hlo failed: {failure}")
