#!/usr/bin/env bash
# Lints the Bevy plugin, and runs its tests and its page's programs without a window.
set -euo pipefail
cd "$(dirname "$0")/../.."
# Its profiles and features are not the workspace's, and a shared folder would make the checks wait for each other.
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}")/bevy
export CARGO_TARGET_DIR
cd bevy

cargo fetch --quiet --locked --target host-tuple
[ "${1:-}" != install ] || exit 0

cargo fmt --check
# One vector level compiles three times sooner.
if grep -qsw avx2 /proc/cpuinfo; then
    export TAUT_ONLY_AVX2=1
fi
# Clippy as the compiler lints while it builds. `cargo clippy` would go through all of Bevy once more.
RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings cargo test --quiet --locked
