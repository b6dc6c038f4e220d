"""The files of a saved function, written all together or not at all."""

import contextlib
import json
import os
import shutil
import uuid
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

PROGRAM = "program.mlir"
# The program comes first, so that it leaves before and arrives after the tensors that go with it.
FILES = [PROGRAM, "inputs.safetensors", "inputs.npz", "constants.safetensors", "constants.npz"]
HEADING = b"// Written by hlo_pjrt.save.\n"
# The one key that no tensor in a `.safetensors` file can have.
RESERVED_KEY = "__metadata__"
# The element types of `.safetensors`, by MLIR's names. The others go in a `.npz` file.
SAFETENSORS_TYPES = {
    "i1": "BOOL",
    **{f"i{bits}": f"I{bits}" for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": f"U{bits}" for bits in (8, 16, 32, 64)},
    **{name: name.upper() for name in ("bf16", "f16", "f32", "f64")},
    "f8E4M3FN": "F8_E4M3",
    "f8E4M3FNUZ": "F8_E4M3FNUZ",
    "f8E5M2": "F8_E5M2",
    "f8E5M2FNUZ": "F8_E5M2FNUZ",
    "f8E8M0FNU": "F8_E8M0",
    "complex<f32>": "C64",
}


@dataclass(frozen=True)
class Tensor:
    """An array whose bytes are elements of the MLIR type `element`, whatever its `dtype` says."""

    element: str
    array: np.ndarray[Any, Any]


def check_replaceable(folder: Path) -> None:
    """Fails if writing `folder` would overwrite anything but an earlier save."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise FileExistsError(f"cannot save in {folder}: it exists, and is not a folder")
    with contextlib.suppress(FileNotFoundError), open(folder / PROGRAM, "rb") as program:
        if program.read(len(HEADING)) == HEADING and not any(
            (folder / it).is_dir() for it in FILES
        ):
            return
    for name in FILES:
        if os.path.lexists(folder / name):
            raise FileExistsError(
                f"cannot save in {folder}: its {name} is not from an earlier save"
            )


def write(
    folder: Path, program: str, inputs: dict[str, Tensor], constants: dict[str, Tensor]
) -> None:
    """Replaces the files of an earlier save in `folder`, and leaves any others."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with _drafts_in(folder) as drafts:
            (drafts / PROGRAM).write_bytes(HEADING + program.encode())
            _write_tensors(drafts / "inputs", inputs)
            _write_tensors(drafts / "constants", constants)
            check_replaceable(folder)
            _swap(folder, drafts)
    except BaseException:
        if is_new:
            with contextlib.suppress(OSError):
                folder.rmdir()
        raise


@contextlib.contextmanager
def _drafts_in(folder: Path) -> Iterator[Path]:
    # On Windows, files from a folder of `tempfile` would stay private to their owner.
    drafts = folder / f".hlo-{uuid.uuid4().hex}"
    drafts.mkdir()
    try:
        yield drafts
    finally:
        # Windows keeps an old file while another process has it mapped.
        shutil.rmtree(drafts, ignore_errors=True)


def _swap(folder: Path, drafts: Path) -> None:
    """Moves the old files out and the drafts in, and moves everything back if that fails."""
    moves = [(folder / name, drafts / f"{name}.old") for name in FILES]
    moves = [move for move in moves if os.path.lexists(move[0])]
    moves += [(drafts / it, folder / it) for it in reversed(FILES) if (drafts / it).exists()]
    begun = []
    try:
        for move in moves:
            begun.append(move)
            os.replace(*move)
    except BaseException:
        for source, target in reversed(begun):
            if not os.path.lexists(source):
                os.replace(target, source)
        raise


def _write_tensors(stem: Path, tensors: dict[str, Tensor]) -> None:
    usual = {name: it for name, it in tensors.items() if it.element in SAFETENSORS_TYPES}
    others = {name: it for name, it in tensors.items() if name not in usual}
    if usual:
        with open(stem.with_suffix(".safetensors"), "wb") as file:
            _write_safetensors(file, usual)
    if others:
        _write_npz(stem.with_suffix(".npz"), others)


def _write_safetensors(file: IO[bytes], tensors: dict[str, Tensor]) -> None:
    # With the widest elements first, every tensor is aligned and can be mapped.
    ordered = sorted(tensors.items(), key=lambda item: -item[1].array.itemsize)
    table, end = {}, 0
    for name, tensor in ordered:
        start, end = end, end + tensor.array.nbytes
        dtype, shape = SAFETENSORS_TYPES[tensor.element], tensor.array.shape
        table[name] = {"dtype": dtype, "shape": shape, "data_offsets": (start, end)}
    header = json.dumps(table).encode()
    header += b" " * (-len(header) % 8)
    file.write(len(header).to_bytes(8, "little") + header)
    for _, tensor in ordered:
        file.write(tensor.array.ravel().view(np.uint8).data)


def _write_npz(path: Path, tensors: dict[str, Tensor]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, tensor in tensors.items():
            # NumPy lacks all the other types, which `hlo` takes as raw bytes.
            dtype = "c16" if tensor.element == "complex<f64>" else f"V{tensor.array.itemsize}"
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.lib.format.write_array(entry, tensor.array.view(dtype))
