"""The options that every set of benchmarks takes."""

import argparse
import shutil
from pathlib import Path

import jax

import page


def parser(name: str, description: str | None, only: str, rounds: int) -> argparse.ArgumentParser:
    """`name` is that of the set, if the script has only one. `only` says what `--only` takes."""
    result = argparse.ArgumentParser(f"cargo xtask bench {name}".strip(), description=description)
    add = result.add_argument
    add("--hlo", required=bool(name), metavar="PATH", help="the hlo executable")
    add("--only", nargs="+", action="extend", default=[], metavar=only)
    add("--page", type=Path, metavar="FILE", help="rewrite the set's parts of FILE")
    add("--json", type=Path, metavar="OUT", help="write the results to OUT too")
    add("--rounds", type=int, default=rounds, metavar="N", help="default: %(default)s")
    add("--timeout", type=float, default=300, metavar="SECONDS", help="for each command")
    return result


def check(parser: argparse.ArgumentParser, args: argparse.Namespace, prefix: str) -> None:
    """Exits unless the options can work. `prefix` starts the names of the set's parts of a page."""
    if jax.__version_info__ < (0, 12):
        parser.error(
            f"this is JAX {jax.__version__}, whose XLA is much slower than the newest. That needs "
            "Python 3.12 or later: set PYTHON to one, and delete target/venv"
        )
    if args.hlo is not None and not shutil.which(args.hlo):
        parser.error(f"{args.hlo!r} is not an executable")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    if args.page and not (args.hlo and args.page.is_file()):
        parser.error("--page needs an existing file, and hlo's times")
    if args.page and not page.has_parts(args.page, prefix):
        parser.error(f"{args.page} has no part such as <!-- {prefix}summary -->")
    jax.config.update("jax_platforms", "cpu")
