# Sourced, from the root of a checkout, by the scripts that test for 64-bit Arm on another processor.
# It installs what is missing, and has Cargo build for Arm and run what it builds under QEMU.
# Needs Debian, and either Rust's target for Arm or micromamba.

. xtask/toolchain.sh
export CARGO_BUILD_TARGET=aarch64-unknown-linux-gnu
need_packages qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
build_in arm $CARGO_BUILD_TARGET

export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64
# Every extension but pointer authentication, SVE and SME, which we do not use and which are slow to emulate.
export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu QEMU_CPU=${QEMU_CPU:-max,pauth=off,sve=off,sme=off}
# Emulated tests repay a little optimisation.
export CARGO_PROFILE_DEV_OPT_LEVEL=1 CARGO_PROFILE_DEV_DEBUG=false
