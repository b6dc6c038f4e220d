#!/usr/bin/env bash
# Builds for x86-64 Windows, and runs the tests under Wine: xtask/windows.sh [PART...]
#
#   crates  the tests of the backend's small crates
#   ops     every op on both engines, and compiled code against the reference engine
#   cli     the tests of the command
#   random  PROGRAMS exact random programs (200)
#
# The default is all. Needs Debian on x86-64, and either Rust's target for Windows or micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
. xtask/toolchain.sh

export CARGO_BUILD_TARGET=x86_64-pc-windows-msvc
need_packages wine wine64 lld gcc-mingw-w64-x86-64-win32
build_in windows $CARGO_BUILD_TARGET

# The code is compiled for Microsoft's tools. MinGW stands in for their import libraries and for the
# start of a process, so that their SDK is not needed.
mingw=/usr/x86_64-w64-mingw32/lib imports=$CARGO_TARGET_DIR/imports
mkdir -p "$imports"
for name in advapi32 bcrypt dbghelp kernel32 ntdll userenv ws2_32; do ln -sf $mingw/lib$name.a "$imports/$name.lib"; done
ln -sf $mingw/libucrt.a "$imports/libmsvcrt.a"
# The C library goes before MinGW's extras, whose `fma` rounds twice.
link=(-lldmingw "-libpath:$imports" $mingw/{crt2.o,libmingw32.a,libucrt.a,libmingwex.a}
  "$(x86_64-w64-mingw32-gcc -print-libgcc-file-name)" -alternatename:__chkstk=___chkstk_ms)
# Only the addresses of these are used.
for name in __image_base__ _fltused '??_7type_info@@6B@'; do link+=("-alternatename:$name=__ImageBase"); done
export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS="${link[*]/#/-Clink-arg=}"
export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER=lld-link CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUNNER=wine
export CARGO_PROFILE_DEV_DEBUG=false

# Without .NET and a browser, which Wine would offer to download.
export WINEPREFIX=$CARGO_TARGET_DIR/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
mkdir -p "$WINEPREFIX"
trap 'wineserver --kill' EXIT
wineserver --persistent
wineboot --init >/dev/null 2>&1
# Rust's standard library takes its random seeds from a library that Wine 8 lacks.
library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
if [ ! -e "$library" ]; then
  printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$WINEPREFIX/forward.def"
  x86_64-w64-mingw32-gcc -shared "$WINEPREFIX/forward.def" -o "$library"
fi

# One set of packages for the later parts, so that they share one build.
packages=(--locked -p hlo-cli -p hlo-differential -p hlo-backend)
run_tests() { cargo test --quiet --no-fail-fast "$@"; }

part_crates() { run_tests --locked --all-features --tests -p hlo-cpu -p hlo-loops -p hlo-kernels -p hlo-linalg; }
part_ops() { run_tests "${packages[@]}" --test ops --test compiled; }
part_cli() { run_tests "${packages[@]}" --test cli; }
part_random() {
  cargo build "${packages[@]}" --bins --test cli
  wine "$CARGO_TARGET_DIR/$CARGO_BUILD_TARGET/debug/hlo-differential.exe" --programs "${PROGRAMS:-200}"
}

[ $# -gt 0 ] || set -- crates ops cli random
rustc --version
run_parts "$@"
