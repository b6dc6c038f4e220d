"""Run programs exported from JAX through `hlo run` and compare with XLA:CPU."""

import argparse
import multiprocessing
import shutil
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path

from jax_programs import cache, plugin, runner


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="cargo xtask jax", description=__doc__)
    parser.add_argument("--hlo", metavar="PATH", help="the hlo executable")
    parser.add_argument(
        "--plugin", action="store_true", help="run inside JAX on the installed plugin instead"
    )
    parser.add_argument("--only", nargs="+", action="extend", default=[], metavar="GROUP|NAME")
    parser.add_argument(
        "--engine", choices=["compiled", "reference"], help="default: hlo's own default"
    )
    parser.add_argument(
        "--extra", type=Path, metavar="DIR", help="use the case modules in DIR instead"
    )
    parser.add_argument(
        "--export-only", action="store_true", help="fill the cache and list each case's folder"
    )
    parser.add_argument(
        "--cache", type=Path, metavar="DIR", required=True, help="where exports are kept"
    )
    parser.add_argument(
        "--timeout", type=float, default=60, metavar="SECONDS", help="per case; default 60"
    )
    return parser


def select(modules: dict[str, Path], only: list[str], cache_folder: Path) -> list[cache.Program]:
    """The programs matching `only`, whose items are GROUP, NAME or GROUP/NAME."""
    named_groups = {item.partition("/")[0] for item in only}
    if only and named_groups <= modules.keys():
        modules = {group: module for group, module in modules.items() if group in named_groups}
    programs = [
        program
        for group, module in modules.items()
        for program in cache.programs(group, module, cache_folder)
    ]
    return [program for program in programs if not only or selectors(program).intersection(only)]


def selectors(program: cache.Program) -> set[str]:
    return {program.group, program.name, program.label}


def check(
    programs: list[cache.Program], run: Callable[[cache.Program], runner.Failure | None]
) -> bool:
    print(f"Exports of JAX {version('jax')}")
    passed: Counter[str] = Counter()
    for program in programs:
        if failure := run(program):
            print(f"FAIL {program.label}: {failure.kind}: {failure.detail}", flush=True)
        else:
            passed[program.group] += 1
    for group, total in Counter(program.group for program in programs).items():
        print(f"{group}: {passed[group]}/{total}")
    failed = len(programs) - passed.total()
    print(f"{passed.total()} passed, {failed} failed")
    return failed == 0


def main() -> int:
    parser = build_parser()
    args = parser.parse_args()
    if not args.export_only and not args.plugin and not (args.hlo and shutil.which(args.hlo)):
        parser.error("--hlo must name an executable")
    folder = args.extra or cache.HERE / "cases"
    if not (modules := cache.case_modules(folder)):
        parser.error(f"no *_cases.py in {folder}")
    programs = select(modules, args.only, args.cache)
    if unknown := set(args.only).difference(*map(selectors, programs)):
        parser.error(f"no such group or case: {', '.join(sorted(unknown))}")
    if args.export_only:
        for program in programs:
            print(program.label, program.folder)
        return 0
    if not args.plugin:
        return int(
            not check(programs, lambda it: runner.run(it, args.hlo, args.engine, args.timeout))
        )
    # This process may have started JAX on XLA, to export.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        programs = [program for program in programs if not program.must_refuse]
        return int(
            not check(programs, lambda it: child.submit(plugin.run, it, modules[it.group]).result())
        )


if __name__ == "__main__":
    sys.exit(main())
