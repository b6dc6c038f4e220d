"""Compares how hlo-ops and the installed jaxlib read and write portable artifacts.

Each `.mlir` file, or each part of one between `// -----` lines, is serialized by both at each
version. Both must refuse it, or both must read both artifacts as one module. A `.mlir.bc` file
must read as its text twin does, or be refused by both.
"""

import argparse
import io
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from jax.extend.mlir import ir
from jax.interpreters.mlir import make_ir_context
from jaxlib.mlir.dialects import stablehlo

T = TypeVar("T")

# The first version that may hold other dialects.
MIXED = (1, 11, 0)

# Defaults that jaxlib's text or upstream's twins spell out. VHLO does not tell them from absent attributes.
SPELLED_DEFAULTS = re.compile(
    rb"api_version = 1 : i32, "
    rb'| <{(in|out)feed_config = ""}>'
    rb'|(in|out)feed_config = "", '
    rb"| <{result_accuracy = #stablehlo.result_accuracy<mode = [\w#.]+<DEFAULT>>}>"
)


@dataclass
class Refusal:
    message: str


def attempt(function: Callable[..., T], *arguments: Any) -> T | Refusal:
    try:
        return function(*arguments)
    except (ValueError, ir.MLIRError) as error:
        return Refusal(str(error))


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def every_version() -> list[str]:
    current = stablehlo.get_current_version()
    old = [f"0.{minor}.0" for minor in range(9, 21)]
    return [*old, *(f"1.{minor}.0" for minor in range(numbers(current)[1])), current]


def serialize(text: str, version: str) -> bytes:
    is_mixed = numbers(version) >= MIXED
    module = ir.Module.parse(text)
    return bytes(stablehlo.serialize_portable_artifact(module, version, is_mixed))


def deserialize(artifact: bytes, locations: bool = False) -> str:
    context = ir.Context.current
    assert context is not None
    module = stablehlo.deserialize_portable_artifact(context, artifact)
    module.operation.verify()
    return str(module.operation.get_asm(print_generic_op_form=True, enable_debug_info=locations))


def convert(converter: str, target: str, programs: list[bytes]) -> list[bytes | Refusal]:
    """What hlo-ops makes of each program."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, str(index)) for index in range(len(programs))]
        for file, program in zip(files, programs, strict=True):
            file.write_bytes(program)
        subprocess.run([converter, target, *(it.name for it in files)], cwd=folder, check=True)
        outputs = [(it.with_suffix(".out"), it.with_suffix(".err")) for it in files]
        return [a.read_bytes() if a.exists() else Refusal(b.read_text()) for a, b in outputs]


def difference(ours: str | bytes | Refusal, theirs: str | bytes | Refusal) -> str | None:
    if isinstance(ours, Refusal):
        return f"refused: {ours.message[:500]}"
    if isinstance(theirs, Refusal):
        return f"the other side is refused: {theirs.message[:500]}"
    pairs = zip(ours.splitlines(), theirs.splitlines(), strict=False)
    first = next((f"\n    {a[:700]!r}\n    {b[:700]!r}" for a, b in pairs if a != b), "in length")
    return None if ours == theirs else f"differs {first}"


def without_defaults(text: bytes | Refusal) -> bytes | Refusal:
    return text if isinstance(text, Refusal) else SPELLED_DEFAULTS.sub(b"", text)


def functions(text: str) -> Iterator[str]:
    """Each function that starts a line, with those that it names, so that a new op hides no other."""
    found = re.finditer(r"^func\.func [^@]*@([\w.$]+).*?^}", text, re.MULTILINE | re.DOTALL)
    by_name = {function[1]: function[0] for function in found}
    for function in by_name.values():
        names = dict.fromkeys(re.findall(r"@([\w.$]+)", function))
        yield "\n".join(by_name[name] for name in names if name in by_name)


def load(files: list[Path], split: bool) -> dict[str, str]:
    """The valid programs that jaxlib parses, by name."""
    programs = {}
    for file in files:
        for number, text in enumerate(file.read_text().split("\n// -----")):
            for part, program in enumerate(functions(text) if split else [text]):
                if "expected-error" not in program:
                    programs[f"{file}:{number}.{part}"] = program
    parsed = {
        name: text
        for name, text in programs.items()
        if not isinstance(attempt(ir.Module.parse, text), Refusal)
    }
    if len(parsed) < len(programs):
        print("jaxlib does not parse:", *sorted(programs.keys() - parsed.keys()), sep="\n  ")
    return parsed


# What was checked, on which program, and what is wrong if anything is.
Outcome = tuple[str, str, str | None]


def compare_twins(converter: str, files: list[Path]) -> Iterator[Outcome]:
    artifacts = [file.read_bytes() for file in files]
    ours = convert(converter, "text", artifacts)
    twins = convert(converter, "text", [file.with_suffix("").read_bytes() for file in files])
    for file, artifact, read, twin in zip(files, artifacts, ours, twins, strict=True):
        if isinstance(attempt(deserialize, artifact), Refusal) and isinstance(read, Refusal):
            yield "artifacts that both refuse", str(file), None
        else:
            yield (
                "artifacts read as their twins",
                str(file),
                difference(read, without_defaults(twin)),
            )


def compare_version(converter: str, programs: dict[str, str], version: str) -> Iterator[Outcome]:
    written = convert(converter, version, [text.encode() for text in programs.values()])
    artifacts = {}
    for (name, text), ours in zip(programs.items(), written, strict=True):
        name, theirs = f"{name} at {version}", attempt(serialize, text, version)
        if isinstance(theirs, Refusal):
            fault = None if isinstance(ours, Refusal) else "only jaxlib refuses to write it"
            yield "programs that both refuse to write", name, fault
            continue
        expected = attempt(deserialize, theirs)
        if isinstance(expected, Refusal):
            print(f"{name}: not compared, since jaxlib does not read its own artifact")
            continue
        artifacts[name] = theirs
        read = ours if isinstance(ours, Refusal) else attempt(deserialize, ours)
        yield "ours read by jaxlib", name, difference(read, expected)

    # VHLO does not tell a default from an absent attribute, so the text is made from it too.
    texts = [deserialize(artifact, locations=True).encode() for artifact in artifacts.values()]
    modules = convert(converter, "text-with-locations", list(artifacts.values()))
    twins = convert(converter, "text-with-locations", texts)
    for name, module, twin in zip(artifacts, modules, twins, strict=True):
        yield "jaxlib's read by us", name, difference(module, without_defaults(twin))


def compare_plain(converter: str, programs: dict[str, str]) -> Iterator[Outcome]:
    files, texts = [], []
    for text in programs.values():
        module, file = ir.Module.parse(text).operation, io.BytesIO()
        module.write_bytecode(file)
        files.append(file.getvalue())
        texts.append(str(module.get_asm(print_generic_op_form=True)).encode())
    pairs = zip(convert(converter, "text", files), convert(converter, "text", texts), strict=True)
    for name, (read, twin) in zip(programs, pairs, strict=True):
        yield "plain files read by us", name, difference(read, twin)


def main() -> None:
    parser = argparse.ArgumentParser(prog="cargo xtask bytecode", description=__doc__)
    parser.add_argument("converter", help=argparse.SUPPRESS)
    parser.add_argument("paths", nargs="+", type=Path, help="files, or folders to search")
    parser.add_argument("--version", action="append", help="one to compare (default: every one)")
    parser.add_argument("--split", action="store_true", help="take each function on its own")
    parser.add_argument("--plain", action="store_true", help="read bytecode without VHLO too")
    arguments = parser.parse_args()
    files = [it for path in arguments.paths for it in sorted(path.rglob("*")) or [path]]
    twins = [file for file in files if file.name.endswith(".mlir.bc")]
    passed: Counter[str] = Counter()
    total: Counter[str] = Counter()
    with make_ir_context() as context:
        context.attach_diagnostic_handler(lambda _: True)
        programs = load([file for file in files if file.suffix == ".mlir"], arguments.split)
        versions = (arguments.version or every_version()) if programs else []
        runs = [compare_version(arguments.converter, programs, version) for version in versions]
        runs += [compare_plain(arguments.converter, programs)] if arguments.plain else []
        for run in [compare_twins(arguments.converter, twins), *runs]:
            for check, name, fault in run:
                total[check] += 1
                passed[check] += fault is None
                if fault is not None:
                    print(f"{name}: {check}: {fault}")
    for check, count in total.items():
        print(f"{passed[check]} of {count} {check}")
    sys.exit(0 if total and passed == total else 1)


if __name__ == "__main__":
    main()
