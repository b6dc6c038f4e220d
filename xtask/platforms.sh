#!/usr/bin/env bash
# Checks that the libraries, the command and the plugin compile for macOS and Windows. It links and
# runs nothing. Needs either Rust's targets for them or micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
. xtask/toolchain.sh

triples=(aarch64-apple-darwin x86_64-apple-darwin x86_64-pc-windows-msvc)
build_in platforms "${triples[@]}"
cargo check --locked -p hlo-cli -p hlo-pjrt --features hlo-pjrt/python "${triples[@]/#/--target=}"
