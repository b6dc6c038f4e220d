#!/usr/bin/env bash
# Builds for 64-bit Arm, where no x86 code is compiled, and runs every op and some random programs
# under QEMU. Needs that Rust target, and Debian's gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and
# qemu-user. With the oldest supported Rust on PATH, it checks that too.
set -euo pipefail
cd "$(dirname "$0")/.."
export CARGO_BUILD_TARGET=aarch64-unknown-linux-gnu CARGO_PROFILE_DEV_DEBUG=false
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu"

rustc --version
cargo test --locked -p hlo-backend -p hlo-differential --test ops --bin hlo-differential -- \
  engine_gives a_quick_run
