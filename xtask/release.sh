#!/usr/bin/env bash
# Usage: xtask/release.sh [minimum|install|wheel|sources|fuzz|models]...
# The checks that a release needs beyond .ci/run; by default, all of them. Commit first, since some
# install from Git. Needs micromamba, for the oldest supported Rust, and the Hugging Face Hub.
set -euo pipefail
cd "$(dirname "$0")/.."
. xtask/toolchain.sh
checkout=$PWD
mkdir -p "${CARGO_TARGET_DIR:-target}"
target=$(cd "${CARGO_TARGET_DIR:-target}" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=$target CARGO_PROFILE_DEV_INCREMENTAL=false CARGO_PROFILE_DEV_DEBUG=false
arm=aarch64-unknown-linux-gnu

# Has the rest of a check use the compiler that `rust-version` names.
use_minimum_rust() {
  local version
  version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  export CARGO_TARGET_DIR=$target/minimum
  use_rust "$CARGO_TARGET_DIR/rust-$version" "$version" $arm
  rustc --version | grep -F "rustc $version"
}

check_minimum() {
  use_minimum_rust
  cargo check --locked --workspace --all-features
  cargo check --locked -p hlo-backend --target $arm
}

check_install() {
  xtask/install.sh
}

check_wheel() {
  cargo build --locked -p hlo-cli
  .ci/venv "$target/venv" pip
  HLO_COMMAND=$target/debug/hlo .ci/wheel "$target" export
}

# Installs the plugin from a source distribution and from Git. The oldest Rust builds it, because
# `cargo check` sees neither inline assembly nor linking.
check_sources() {
  use_minimum_rust
  .ci/venv "$target/venv" pip
  PYTHON=$target/venv/bin/python .ci/venv "$work/venv" jax maturin
  "$work/venv/bin/maturin" sdist --manifest-path hlo-pjrt/Cargo.toml --out "$work"
  local source git=git+file://$checkout@$(git rev-parse HEAD)
  cd "$work"
  for source in hlo_pjrt-*.tar.gz "hlo-pjrt @ $git#subdirectory=hlo-pjrt"; do
    # pip must not keep this unoptimised wheel for a later install of the same commit.
    MATURIN_PEP517_ARGS="--profile dev" venv/bin/pip install --quiet --no-cache-dir "$source"
    JAX_PLATFORMS=hlo venv/bin/python -c \
      'import jax; print(jax.devices()[0].client.platform_version, jax.numpy.arange(5).sum())' |
      grep -x 'hlo .* 10'
    venv/bin/pip uninstall --quiet --yes hlo-pjrt
  done
}

check_fuzz() {
  export PATH=$PATH:$target/fuzz/bin CARGO_TARGET_DIR=$target/fuzz
  command -v cargo-fuzz || cargo install --locked --debug --root "$target/fuzz" cargo-fuzz
  for file in xtask/fuzz/targets/*.rs; do
    xtask/fuzz/run "$(basename "$file" .rs)" "${FUZZ_SECONDS:-60}"
  done
}

# Runs the commands of the guide, and again from the cache alone. They must print what it shows.
check_models() {
  sed -n '/^```console/,/^```$/{/^```/!p;}' docs/guide/models.md >"$work/shown"
  cd examples/models
  export CARGO_TARGET_DIR=$target/models
  cargo build --release --locked
  for offline in "${HF_HUB_OFFLINE:-0}" 1; do
    grep '^\$ ' "$work/shown" | while read -r _ command; do
      echo "\$ $command"
      HF_HUB_OFFLINE=$offline bash -c "$command"
    done | diff "$work/shown" -
  done
}

(($#)) || set -- minimum install wheel sources fuzz models
for name; do
  declare -F "check_$name" >/dev/null || { echo "error: there is no check \`$name\`" >&2 && exit 2; }
done
for name; do
  echo "==> $name"
  start=$SECONDS
  ("check_$name")
  echo "==> $name passed in $((SECONDS - start)) s"
done
