# Sourced, from the root of a checkout, by the scripts that need other compilers or Debian's packages.

# `use_rust FOLDER VERSION TRIPLE...` puts that version of Rust first on the path. micromamba fetches it
# into the folder, with the standard libraries for this machine and for the triples.
use_rust() {
  local rust=$1 version=$2 libraries=("$(rustc --print host-tuple)" "${@:3}")
  libraries=("${libraries[@]/#/rust-std-}")
  [ -x "$rust/bin/rustc" ] || micromamba create --yes --no-deps -p "$rust" \
    -c conda-forge "rust=$version" "${libraries[@]/%/=$version}" >/dev/null
  export PATH=$rust/bin:$PATH
}

# `build_in NAME TRIPLE...` has Cargo build in a folder of that name, with a Rust that has those targets.
build_in() {
  local folder=${CARGO_TARGET_DIR:-target}/$1 triple
  shift
  mkdir -p "$folder"
  CARGO_TARGET_DIR=$(cd "$folder" && pwd)
  export CARGO_TARGET_DIR CARGO_INCREMENTAL=${CARGO_INCREMENTAL:-0}
  for triple; do
    # A standard library suits only the compiler of its own version, so that comes with it.
    [ -d "$(rustc --print target-libdir --target "$triple")" ] ||
      use_rust "$CARGO_TARGET_DIR/rust" 1.94.0 "$@"
  done
}

# Installs those of Debian's packages that are missing.
need_packages() {
  dpkg --status "$@" >/dev/null 2>&1 && return
  local as_root
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root apt-get install -qq --no-install-recommends "$@" >/dev/null
}

# Calls the function `part_NAME` for each name, even after a failure, and lists how each went.
run_parts() {
  local name start status summary='' failed=0
  for name; do
    declare -F "part_$name" >/dev/null || { echo "error: no part is named $name" >&2; return 2; }
  done
  for name; do
    start=$SECONDS
    # In a condition, `set -e` would have no effect.
    set +e
    (set -e; "part_$name")
    status=$?
    set -e
    [ $status = 0 ] && status=passed || { status=FAILED; failed=1; }
    summary+="$name: $status in $((SECONDS - start)) s"$'\n'
  done
  printf %s "$summary"
  return $failed
}
