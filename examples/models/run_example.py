"""Runs the two Rust programs of this folder."""

import json
import subprocess
from pathlib import Path
from typing import Any

GPT2 = "distilbert/distilgpt2"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
FOLDER = Path(__file__).parent
REVISIONS: dict[str, str] = json.loads((FOLDER / "revisions.json").read_text())


def report(program: str, *arguments: str) -> dict[str, Any]:
    """What `program` prints with `--json`."""
    command = ["cargo", "run", "--quiet", "--release", "--bin", program, "--", "--json", *arguments]
    return json.loads(subprocess.check_output(command, cwd=FOLDER))
