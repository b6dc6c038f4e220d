"""Find exported cases in the cache. JAX is imported only when a group is missing from it."""

import hashlib
import json
import sys
import tempfile
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from jax_programs.compare import Tolerance

HERE = Path(__file__).resolve().parent
# An export depends on these files and packages and on its case module, and on nothing else.
EXPORT_SOURCES = ("arrays.py", "case.py", "exporter.py", "forms.py", "inputs.py")
EXPORT_PACKAGES = ("jax", "jaxlib", "numpy")


@dataclass(frozen=True)
class Program:
    group: str
    name: str
    folder: Path
    dtypes: list[str]
    tolerance: Tolerance
    must_refuse: bool

    @property
    def label(self) -> str:
        return f"{self.group}/{self.name}"


def case_modules(folder: Path) -> dict[str, Path]:
    """Map each group to its module, `<group>_cases.py`."""
    return {path.name.removesuffix("_cases.py"): path for path in sorted(folder.glob("*_cases.py"))}


def programs(group: str, module: Path, cache: Path) -> list[Program]:
    folder = cache / f"{group}-{_fingerprint(module)}"
    if not folder.exists():
        _export(module, folder)
    manifest = json.loads((folder / "cases.json").read_text())
    return [
        Program(
            group,
            name,
            folder / name,
            case["dtypes"],
            Tolerance(case["tol"], case["floor"]),
            case["must_refuse"],
        )
        for name, case in manifest.items()
    ]


def _fingerprint(module: Path) -> str:
    sources = [module, *(HERE / name for name in EXPORT_SOURCES)]
    parts = [*(path.read_text() for path in sources), *map(version, EXPORT_PACKAGES)]
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:12]


def _export(module: Path, folder: Path) -> None:
    """Export beside `folder` and rename, so that an interrupted export leaves no partial group."""
    from jax_programs.exporter import export_group

    print(f"exporting {module.name} to {folder}", file=sys.stderr)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".partial-") as scratch:
        staged = Path(scratch) / "group"
        staged.mkdir()
        export_group(module, staged)
        if not folder.exists():  # Another check may have finished the same export meanwhile.
            staged.rename(folder)
