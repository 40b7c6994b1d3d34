#!/usr/bin/env bash
# Prints the folder of a Rust toolchain that has the libraries of the other targets. Put its bin/ first in PATH.
# TAUT_CROSS_RUST may name one. Otherwise conda-forge's is installed under target/, which needs micromamba and 2 GB.
set -euo pipefail

version=1.94.0
targets=(wasm32-unknown-unknown aarch64-unknown-linux-gnu x86_64-pc-windows-msvc aarch64-apple-darwin)

fail() {
    echo "error: $*" >&2
    exit 1
}

if [ -n "${TAUT_CROSS_RUST:-}" ]; then
    folder=$(realpath -m "$TAUT_CROSS_RUST")
else
    folder=$(cd "$(dirname "$0")/.." && realpath -m "${CARGO_TARGET_DIR:-target}")/cross-rust-$version
    mkdir -p "$(dirname "$folder")"
    # Checks may install at the same time.
    exec 9>"$folder.lock"
    flock 9
    if [ ! -e "$folder/ready" ]; then
        command -v micromamba >/dev/null ||
            fail "micromamba is missing; install it, or set TAUT_CROSS_RUST to a toolchain that has ${targets[*]}"
        libraries=("${targets[@]/#/rust-std-}")
        # An installation that was cut short starts again.
        rm -rf "$folder"
        micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
            "rust=$version" "${libraries[@]/%/=$version}" >&2
        touch "$folder/ready"
    fi
fi

for target in "${targets[@]}"; do
    [ -d "$folder/lib/rustlib/$target" ] ||
        fail "$folder has no libraries for $target; add them, or unset TAUT_CROSS_RUST to install a toolchain"
done
echo "$folder"
