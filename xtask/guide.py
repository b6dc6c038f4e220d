"""Follows docs/from-jax.md in an empty folder, and checks what each command prints.

Usage: python xtask/guide.py [CARGO_ARGUMENT...]. The arguments choose the features to build with,
which must include hlo-cli/mpi. A block of Python or Rust is saved as the file that its first line
names. `cargo run` is stood in for by `rustc` on the libraries that the tests have built already.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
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
    environment = {**os.environ, **MPI, "PATH": os.pathsep.join(folders)}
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


def follow(guide: str, folder: Path, built: dict[str, Path]) -> int:
    """Returns how many commands printed what the guide shows; exits at the first that does not."""
    count = 0
    for language, block in re.findall(r"^```(\w+).*\n([\s\S]*?)^```", guide, re.MULTILINE):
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
    with tempfile.TemporaryDirectory() as scratch:
        text = (ROOT / "docs/from-jax.md").read_text()
        passed = follow(text, Path(scratch), build(sys.argv[1:]))
    print(f"{passed} commands print what the guide shows")
    sys.exit(passed == 0)
