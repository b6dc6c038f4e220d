"""Runs each program on standard input with XLA:CPU, and writes the bytes of its results."""

import os
import sys

# XLA would otherwise skip the rounding of narrow floats, which the reference engine keeps.
os.environ["XLA_FLAGS"] = "--xla_allow_excess_precision=false"

import jax
import numpy as np
from jax.extend import backend


def stored_bytes(array: jax.Array) -> bytes:
    """Integers narrower than a byte are extended to one."""
    values = np.asarray(array)
    narrow = {"int2": np.int8, "int4": np.int8, "uint2": np.uint8, "uint4": np.uint8}
    return values.astype(narrow.get(values.dtype.name, values.dtype)).tobytes()


def run(text: str) -> bytes:
    client = backend.get_backend("cpu")
    options = backend.get_compile_options(num_replicas=1, num_partitions=1)
    compiled = client.compile_and_load(text, client.devices()[:1], options)
    return b"".join(map(stored_bytes, compiled.execute([])))


def main() -> None:
    jax.config.update("jax_enable_x64", True)
    answer = b"ready\n"
    while True:
        sys.stdout.buffer.write(answer)
        sys.stdout.buffer.flush()
        if not (length := sys.stdin.buffer.readline()):
            return
        try:
            results = run(sys.stdin.buffer.read(int(length)).decode())
            answer = b"%d\n%b" % (len(results), results)
        except jax.errors.JaxRuntimeError:
            answer = b"refused\n"


main()
