#!/usr/bin/env bash
# Installs the command and builds a user's crate outside the checkout: from the packages that would be
# published, and from the Git repository. Arguments, such as --debug, go to the install from Git.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target}/install

# Runs the command under `$1/bin` on an export, away from the checkout.
try_command() {
  cp "$checkout/examples/spirals.mlir" "$work"
  (cd "$work" && "$1/bin/hlo" run spirals.mlir && "$1/bin/hlo" ops stablehlo.add | grep Operands >/dev/null)
}

# Builds and runs the example dialect with `$1` as the source of our crates, and further cargo flags.
try_crate() {
  rm -rf "$work/user" && cp -r "$checkout/examples/dialect" "$work/user"
  sed -i -E "s|path = \"[^\"]*\", |$1|" "$work/user/Cargo.toml"
  (cd "$work/user" && cargo run --quiet "${@:2}" | grep -F 'compiled: [4.0, 0.0]')
}

cargo package --workspace --exclude={xtask,hlo-differential,dialect-example,toy}
patches=()
for archive in "$CARGO_TARGET_DIR"/package/hlo-*.crate; do
  tar xf "$archive" -C "$work"
  package=$(basename "$archive" .crate)
  patches+=(--config "patch.crates-io.${package%-*}.path='$work/$package'")
done
cargo install --quiet --debug --root "$work/packaged" --path "$work"/hlo-cli-* "${patches[@]}"
try_command "$work/packaged"
try_crate "" "${patches[@]}"

cargo install --quiet --root "$work/cloned" --git "file://$checkout" --rev "$(git rev-parse HEAD)" --locked hlo-cli "$@"
try_command "$work/cloned"
try_crate "git = \"file://$checkout\", rev = \"$(git rev-parse HEAD)\", "

strip "$work/cloned/bin/hlo"
size=$(wc -c <"$work/cloned/bin/hlo")
echo "the stripped command has $((size / 1024)) KiB"
[[ " $* " == *" --debug "* ]] || ((size <= 25 << 20))
