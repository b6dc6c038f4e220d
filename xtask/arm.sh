#!/usr/bin/env bash
# Builds for 64-bit Arm, and runs the suites under QEMU: xtask/arm.sh [PART...]
#
#   crates       the tests of the backend's small crates
#   ops          every op on both engines, and the plugin in a host written in C
#   random       PROGRAMS exact random programs (2,000), from SEED (0)
#   accuracy     a fortieth as many that round
#   conformance  the public test files in HLO_CONFORMANCE
#   jax          the JAX programs, exported by the interpreter in PYTHON
#
# The default is all, without those whose variable is not set. Every part asks for the SIMD level
# `native` by name, so a loop that would be interpreted is an error.
set -euo pipefail
cd "$(dirname "$0")/.."
. xtask/arm/setup.sh

programs=${PROGRAMS:-2000}
release=$CARGO_TARGET_DIR/$CARGO_BUILD_TARGET/release
packages=(--locked --release -p hlo-cli -p hlo-differential -p hlo-backend -p hlo-pjrt)
hlo=$CARGO_TARGET_DIR/hlo
# Every thread gets the stack of a secondary thread on macOS, which is the least of the three systems.
emulate=(env RUST_MIN_STACK=$((512 << 10)) qemu-aarch64 -s $((512 << 10)))

part_build() {
  cargo build "${packages[@]}" --lib --bins --test ops --test host
  printf '#!/bin/sh\nHLO_SIMD=native exec %s "%s" "$@"\n' "${emulate[*]}" "$release/hlo" >"$hlo"
  chmod +x "$hlo"
}

part_crates() {
  cargo test --locked --quiet --no-fail-fast --all-features --tests \
    -p hlo-cpu -p hlo-loops -p hlo-kernels -p hlo-linalg
}

part_ops() {
  HLO_HOST_CC=aarch64-linux-gnu-gcc HLO_HOST_RUNNER=qemu-aarch64 \
    cargo test "${packages[@]}" --quiet --no-fail-fast --test ops --test host
}

# `differential COUNT FLAG...` runs in batches, because QEMU keeps memory for each thread that has ended.
differential() {
  local first size=1000
  for ((first = 0; first < $1; first += size)); do
    "${emulate[@]}" "$release/hlo-differential" --simd native --seed $((${SEED:-0} + first)) \
      --programs $(($1 - first < size ? $1 - first : size)) "${@:2}"
  done
}
part_random() { differential "$programs"; }
part_accuracy() { differential $((programs / 40)) --mode accuracy --longest 20000; }

part_conformance() {
  local log=$CARGO_TARGET_DIR/conformance.log
  python3 xtask/conformance/run.py "$HLO_CONFORMANCE" --engine compiled --hlo "$hlo" \
    ops math dialects controls programs quantized | tee "$log"
  # A suite's floor could hide one.
  ! grep -q 'cannot become machine code' "$log"
}

part_jax() {
  PYTHONPATH=xtask "$PYTHON" -m jax_programs --cache "$CARGO_TARGET_DIR/../jax-programs" \
    --hlo "$hlo" --timeout 600
}

[ $# -gt 0 ] || set -- crates ops random accuracy ${HLO_CONFORMANCE:+conformance} ${PYTHON:+jax}
rustc --version
[ "$*" = crates ] || run_parts build
run_parts "$@"
