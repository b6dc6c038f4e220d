"""Has jaxlib serialize some of `programs.mlir` into `fixtures`, so that the tests need no Python."""

import io
from pathlib import Path

import jax
import numpy as np
from jax.extend.mlir import ir
from jax.interpreters.mlir import make_ir_context
from jaxlib.mlir.dialects import stablehlo

HERE = Path(__file__).parent

# A function that identifies each case, and its versions. `main` has every version of the container.
CASES = {
    "main": ["0.9.0", "0.10.0", "0.12.0", "0.14.0", "1.27.4"],
    "constants": ["1.27.4"],
    "windows": ["0.19.0", "1.27.4", "plain"],
    "calls": ["1.0.0", "1.27.4", "plain"],
    "accuracy": ["1.27.4"],
    "shardy": ["1.27.4"],
    "mesh_axes": ["1.27.4", "plain"],
}


def scale(pixels: jax.Array, unused: jax.Array) -> jax.Array:
    return pixels * 2


def serialize(text: str, version: str) -> bytes:
    module, file = ir.Module.parse(text), io.BytesIO()
    if version != "plain":
        return bytes(stablehlo.serialize_portable_artifact(module, version, "sdy." in text))
    module.operation.write_bytecode(file)
    return file.getvalue()


def main() -> None:
    cases = (HERE / "programs.mlir").read_text().split("// -----")
    folder = HERE / "fixtures"
    with make_ir_context():
        for name, versions in CASES.items():
            text = next(case for case in cases if f"@{name}(" in case)
            for version in versions:
                (folder / f"{name}-{version}.mlirbc").write_bytes(serialize(text, version))
        (folder / "resource.mlirbc").write_bytes(
            serialize((HERE / "resource.mlir").read_text(), "plain")
        )
        (folder / "chlo.mlirbc").write_bytes(
            serialize("module attributes {a.b = #chlo<comparison_direction LT>} {}", "plain")
        )
    # The locations then name no folder of this machine.
    jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")
    exported = jax.export.export(jax.jit(scale))(np.zeros(3, np.float32), np.int32(0))
    (folder / "scale.export").write_bytes(exported.serialize())


if __name__ == "__main__":
    main()
