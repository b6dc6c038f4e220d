"""Lists where the specs and engines differ from the installed jaxlib.

`cargo xtask jaxlib` runs this with the specs as JSON and the `hlo` command. jaxlib's side comes
from its generated op classes, its parser and its registry of custom calls.
"""

import importlib
import inspect
import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, TypedDict

import jax
from jax.extend.mlir import ir
from jax.interpreters.mlir import make_ir_context

# A group of operands, results or regions: its name, and whether it is variadic.
Group = tuple[str, bool]


class Op(TypedDict):
    name: str
    operands: list[Group]
    results: list[Group]
    regions: list[Group]
    attributes: dict[str, bool]  # Whether each is required.
    is_elementwise: bool


class Enum(TypedDict):
    name: str
    mnemonic: str
    cases: list[str]


class Dialect(TypedDict):
    name: str
    ops: list[Op]
    enums: list[Enum]
    structs: list[str]


def difference(what: str, ours: Collection[str], theirs: Collection[str]) -> Iterator[str]:
    for side, own, other in (("jaxlib", theirs, ours), ("the specs", ours, theirs)):
        if only := sorted(set(own) - set(other)):
            yield f"{what} only in {side}: {', '.join(only)}"


def subclasses(module: ModuleType, base: type) -> list[Any]:
    classes = inspect.getmembers(module, inspect.isclass)
    return [it for _, it in classes if issubclass(it, base) and it is not base]


def read_op(view: Any) -> Op:
    """Reads an op's parts from the accessors that MLIR generates for it."""
    generated = next(it for it in view.__mro__ if it.__module__.endswith("_ops_gen"))
    groups: dict[str, list[Group]] = {"operands": [], "results": [], "regions": []}
    attributes = {}
    for name, member in vars(generated).items():
        if not isinstance(member, property) or member.fget is None:
            continue
        source = inspect.getsource(member.fget)
        if found := re.search(r"self(?:\.operation)?\.(operands|results|regions)\b", source):
            is_variadic = re.search(r"-> \S*(List|Sequence)", source) is not None
            groups[found[1]].append((name, is_variadic))
        elif found := re.search(r'"(\w+)"', source):
            attributes[found[1]] = " in self.operation.attributes" not in source
    return Op(
        name=view.OPERATION_NAME,
        operands=groups["operands"],
        results=groups["results"],
        regions=groups["regions"],
        attributes=attributes,
        is_elementwise=False,
    )


def compare_op(ours: Op, theirs: Op) -> Iterator[str]:
    def show(groups: list[Group]) -> str:
        return ", ".join(name + "..." * is_variadic for name, is_variadic in groups)

    name = ours["name"]
    for part in ("operands", "results", "regions"):
        own, other = ours[part], theirs[part]
        if part == "results" and not other:
            continue  # jaxlib has no accessor for a result without a name.
        # The names of these do not appear in programs.
        if [is_variadic for _, is_variadic in own] != [is_variadic for _, is_variadic in other]:
            yield f"{name}: the {part} are ({show(other)}) in jaxlib and ({show(own)}) in the specs"
    yield from difference(f"{name}: attributes", ours["attributes"], theirs["attributes"])
    for attribute, is_required in ours["attributes"].items():
        if is_required and not theirs["attributes"].get(attribute, True):
            yield f"{name}: `{attribute}` is optional only in jaxlib"


def enum_cases(dialect: str, mnemonic: str) -> list[str] | None:
    """The cases that the parser offers in place of a wrong one."""
    for text in (f"#{dialect}<{mnemonic} wrong>", f"#{dialect}.{mnemonic}<wrong>"):
        try:
            ir.Attribute.parse(text)
        except ir.MLIRError as error:
            if found := re.search(r"one of:? \[?(\w+(?:, \w+)*)", str(error)):
                return found[1].split(", ")
    return None


def compare_attributes(dialect: Dialect, module: ModuleType) -> Iterator[str]:
    names = {it.__name__.removesuffix("Attr") for it in subclasses(module, ir.Attribute)}
    known = {*dialect["structs"], *(enum["name"] for enum in dialect["enums"])}
    known |= {enum["mnemonic"].title().replace("_", "") for enum in dialect["enums"]}
    # Bounds are part of a tensor type here.
    if missing := sorted(names - known - {"TypeExtensions"}):
        yield f"attributes without an enum or a struct in the specs: {', '.join(missing)}"
    for enum in dialect["enums"]:
        if cases := enum_cases(dialect["name"], enum["mnemonic"]):
            yield from difference(f"{enum['name']}: cases", enum["cases"], cases)
        else:
            yield f"{enum['name']}: not compared, since jaxlib's parser lists no cases for it"


def element_types() -> list[str]:
    floats = [str(it.get()) for it in subclasses(ir, ir.FloatType)]
    integers = [f"{sign}i{width}" for sign in ("", "u") for width in (2, 4, 8, 16, 32, 64)]
    return ["i1", *integers, *floats, *(f"complex<{part}>" for part in floats)]


def result_types(element: str) -> set[str]:
    """What an elementwise op may make of `element`."""
    if element.startswith("complex<"):
        return {element, "i1", element.removeprefix("complex<").removesuffix(">")}
    return {element, "i1", f"complex<{element}>"}


def application(op: Op, operand: str, result: str) -> str:
    count = len(op["operands"])
    values, types = ", ".join(["%x"] * count), ", ".join([f"tensor<2x{operand}>"] * count)
    call = f'"{op["name"]}"({values}) : ({types}) -> tensor<2x{result}>'
    return f"func.func @main(%x: tensor<2x{operand}>) {{ %y = {call} func.return }}"


def jaxlib_accepts(program: str) -> bool:
    try:
        ir.Module.parse(program)
    except ir.MLIRError:
        return False
    return True


def hlo_accepts(hlo: str, programs: list[str]) -> list[bool]:
    """Each program is one line."""
    command = [hlo, "opt", "--split-input-file", "-"]
    run = subprocess.run(
        command, input="\n// -----\n".join(programs), capture_output=True, text=True, check=False
    )
    refused = {int(line) // 2 for line in re.findall(r":(\d+):\d+: error", run.stderr)}
    if run.stdout.count("func.func") + len(refused) != len(programs):
        sys.exit(f"`hlo opt` gave no verdict on some programs:\n{run.stderr[-1000:]}")
    return [index not in refused for index in range(len(programs))]


def compare_elements(hlo: str, ops: Iterable[Op]) -> Iterator[str]:
    """Gives both verifiers each elementwise op on each element type."""
    plain = [op for op in ops if op["is_elementwise"] and not any(op["attributes"].values())]
    cases = [
        (op["name"], element, application(op, element, result))
        for op in plain
        for element in element_types()
        for result in result_types(element)
    ]
    ours: dict[str, set[str]] = defaultdict(set)
    theirs: dict[str, set[str]] = defaultdict(set)
    verdicts = hlo_accepts(hlo, [program for *_, program in cases]) if cases else []
    for (name, element, program), is_accepted in zip(cases, verdicts, strict=True):
        if is_accepted:
            ours[name].add(element)
        if jaxlib_accepts(program):
            theirs[name].add(element)
    # A new type is one line, however many ops take it.
    by_finding = defaultdict(list)
    for op in plain:
        for finding in difference("element types", ours[op["name"]], theirs[op["name"]]):
            by_finding[finding].append(op["name"].split(".", 1)[1])
    for finding, names in by_finding.items():
        yield f"{finding} (in {', '.join(names)})"


def compare_dialect(hlo: str, dialect: Dialect) -> Iterator[str]:
    try:
        module = importlib.import_module(f"jaxlib.mlir.dialects.{dialect['name']}")
    except ModuleNotFoundError:
        yield "jaxlib does not have this dialect"
        return
    ours = {op["name"]: op for op in dialect["ops"]}
    theirs = {op["name"]: op for op in map(read_op, subclasses(module, ir.OpView))}
    yield from difference("ops", ours, theirs)
    shared = sorted(ours.keys() & theirs.keys())
    for name in shared:
        yield from compare_op(ours[name], theirs[name])
    yield from compare_attributes(dialect, module)
    yield from compare_elements(hlo, (ours[name] for name in shared))


def is_built_in(hlo: str, target: str) -> bool:
    """A target that is built in runs, or finds fault with its operands."""
    call = f'stablehlo.custom_call @"{target}"() {{has_side_effect = true}} : () -> ()'
    program = f"func.func @main() {{ {call} func.return }}"
    run = subprocess.run(
        [hlo, "run", "-"], input=program, capture_output=True, text=True, check=False
    )
    return "Options::custom_call" not in run.stderr


def compare_custom_calls(hlo: str) -> Iterator[str]:
    # Importing these registers their targets, and starting the backend lists them.
    for name in ("jax.scipy.linalg", "jax.scipy.special", "jax.experimental.sparse"):
        importlib.import_module(name)
    jax.devices("cpu")
    registry = importlib.import_module("jaxlib.xla_client")
    if is_built_in(hlo, "no such target"):
        sys.exit(
            "`hlo run` no longer refuses an unknown target in the way that this script expects"
        )
    for target in sorted(registry.custom_call_targets("cpu")):
        if not is_built_in(hlo, target):
            yield f"{target} is not built in"


def report(title: str, findings: Iterable[str]) -> None:
    print(f"\n{title}")
    for line in list(findings) or ["no difference"]:
        print(f"  {line}")


def main(specs: str, hlo: str) -> None:
    dialects: list[Dialect] = json.loads(Path(specs).read_text())
    jaxlib = importlib.import_module("jaxlib.version")
    stablehlo = importlib.import_module("jaxlib.mlir.dialects.stablehlo")
    print(f"jaxlib {jaxlib.__version__}, with StableHLO {stablehlo.get_current_version()}")
    with make_ir_context():
        for dialect in dialects:
            report(dialect["name"], compare_dialect(hlo, dialect))
    report("custom calls for the CPU", compare_custom_calls(hlo))


if __name__ == "__main__":
    main(*sys.argv[1:])
