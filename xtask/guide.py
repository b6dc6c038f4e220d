"""Follows the README's export recipe and docs/guide/from-jax.md in an empty folder, with this JAX.

The recipe must give JAX's results, and each command of the guide must print what it shows.

Usage: python xtask/guide.py [CARGO_ARGUMENT...]. The arguments choose the features to build with,
which must include hlo-cli/mpi. A block of Python or Rust is saved as the file that its first line
names. `cargo run` is stood in for by `rustc` on the libraries that the tests have built already.
"""

import contextlib
import json
import os
import re
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import jax
import numpy as np

ROOT = Path(__file__).resolve().parent.parent
# `hlo_pjrt.save` needs no native library, so the package is taken from its source.
PACKAGE = str(ROOT / "hlo-pjrt/python")
# Open MPI stays on the loopback interface, whoever runs this and on however few cores.
MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,tcp",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}


def build(arguments: list[str]) -> dict[str, Path]:
    """The file of each library and of the command, by name."""
    command = ["cargo", "test", "--quiet", "--no-run", "--message-format=json", *arguments]
    messages = map(json.loads, subprocess.check_output(command, cwd=ROOT).splitlines())
    return {
        message["target"]["name"]: Path(message["filenames"][0])
        for message in messages
        if message["reason"] == "compiler-artifact" and not message["profile"]["test"]
    }


def run(command: str, folder: Path, built: dict[str, Path]) -> str:
    """What a command of the guide prints, errors included."""
    if command == "cargo run --quiet":
        libraries = " ".join(f"--extern {it}='{built[it]}'" for it in ("hlo_backend", "hlo_ops"))
        search = built["hlo_backend"].parent
        command = f"rustc --edition 2024 -L '{search}' {libraries} src/main.rs && ./main"
    folders = [str(built["hlo"].parent), str(Path(sys.executable).parent), os.environ["PATH"]]
    environment = {**os.environ, **MPI, "PATH": os.pathsep.join(folders), "PYTHONPATH": PACKAGE}
    done = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    return done.stdout + (done.stderr if done.returncode else "")


def blocks(page: str) -> list[tuple[str, str]]:
    """The language and the text of each block of code."""
    return re.findall(r"^```(\w+).*\n([\s\S]*?)^```", page, re.MULTILINE)


def awkward_function() -> tuple[Any, tuple[Any, ...]]:
    """A function and its arguments, with everything that a careless recipe gets wrong."""
    rng = np.random.default_rng(0)
    table = rng.standard_normal((64, 48), np.float32)
    offsets = jax.numpy.asarray(rng.standard_normal(1000, np.float32))

    def f(params: Any, unused: Any, scale: float, index: int, key: Any) -> Any:
        y = scale * (params["w"] @ table) + params["b"][0] + offsets[index]
        return {"y": y, "noise": jax.random.uniform(key, (5,))}

    params = {"w": rng.standard_normal((3, 64)), "b": [jax.numpy.arange(48.0)]}  # `w` is f64
    return f, (params, np.ones(7, np.float32), 0.5, 900, jax.random.key(1))


def follow_recipe(readme: str, folder: Path, built: dict[str, Path]) -> None:
    """Runs the README's Python and then its `hlo run`, and compares the results with JAX's."""
    [recipe] = [block for _, block in blocks(readme) if "hlo_pjrt.save(" in block]
    [(command, output)] = re.findall(r"^(hlo run .* --output (\S+))$", readme, re.MULTILINE)
    f, args = awkward_function()
    (folder / "recipe.py").write_text(recipe)
    with contextlib.chdir(folder):
        runpy.run_path("recipe.py", {"f": f, "args": args})
    if printed := run(command, folder, built):
        sys.exit(f"$ {command}\n{printed}")
    with np.load(folder / output) as results:
        for got, expected in zip(results.values(), jax.tree.leaves(f(*args)), strict=True):
            np.testing.assert_allclose(got, expected, rtol=1e-5, atol=1e-5, strict=True)


def follow(guide: str, folder: Path, built: dict[str, Path]) -> int:
    """Returns how many commands printed what the guide shows; exits at the first that does not."""
    count = 0
    for language, block in blocks(guide):
        if language != "console":
            path = folder / block.split()[1]
            path.parent.mkdir(exist_ok=True)
            path.write_text(block)
            continue
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, _, shown = step.partition("\n")
            printed = run(command, folder, built)
            if printed != shown:
                sys.exit(f"$ {command}\n{printed}--- but the guide shows:\n{shown}")
            count += 1
    return count


if __name__ == "__main__":
    sys.path.insert(0, PACKAGE)
    artifacts = build(sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        follow_recipe((ROOT / "README.md").read_text(), Path(scratch), artifacts)
        print(f"The README's recipe gives the results of JAX {jax.__version__}")
        passed = follow((ROOT / "docs/guide/from-jax.md").read_text(), Path(scratch), artifacts)
    print(f"{passed} commands print what the guide shows")
    sys.exit(passed == 0)
