#!/usr/bin/env bash
# The engine gives the same bits on x86-64, on aarch64 under QEMU and on wasm32 under Node, and a snapshot passes from each
# to the next. Then the workspace is type-checked for Windows and macOS.
set -euo pipefail
cd "$(dirname "$0")/../.."

if ! command -v qemu-aarch64 >/dev/null || ! command -v aarch64-linux-gnu-gcc >/dev/null; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    apt=(apt-get -qq -o DPkg::Lock::Timeout=600)
    $as_root "${apt[@]}" update
    $as_root "${apt[@]}" install -y --no-install-recommends qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross >/dev/null
fi
toolchain=$(.ci/cross-rust.sh)
cargo fetch --quiet --locked
[ "${1:-}" != install ] || exit 0

target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
examples=(--example same_bits --example same_bits_f64)
# `cargo test` has built the examples beside the command.
[ -n "${TAUT:-}" ] || cargo build --quiet --locked --workspace --all-features "${examples[@]}"
host=$(dirname "${TAUT:-$target/debug/taut}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Another compiler, so its build scripts and macros are kept apart from the host's.
export PATH=$toolchain/bin:$PATH CARGO_TARGET_DIR=$target/cross CARGO_PROFILE_DEV_DEBUG=false
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS='-C target-feature=+simd128'
build=(cargo build --quiet --locked --package taut --package taut-f64 "${examples[@]}")
"${build[@]}" --target wasm32-unknown-unknown
# The runs are short, so this one is optimised less. That also shows that the bits do not depend on it.
quick='{ taut.opt-level = 0, taut-f64.opt-level = 0, taut-core.opt-level = 1, taut-core-f64.opt-level = 1 }'
echo "profile.dev.package = $quick" >"$work/quick.toml"
"${build[@]}" --target aarch64-unknown-linux-gnu --config "$work/quick.toml"

# ask MACHINE COMMAND [SNAPSHOT]
ask() {
    local program
    case $1 in
    x86-64) program=("$host/examples/$example") ;;
    aarch64) program=(qemu-aarch64 -L /usr/aarch64-linux-gnu "$target/cross/aarch64-unknown-linux-gnu/debug/examples/$example") ;;
    wasm32) program=(node crates/taut/examples/same_bits/run.mjs "$target/cross/wasm32-unknown-unknown/debug/examples/$example.wasm") ;;
    esac
    cat <(echo "$2") "${@:3}" | timeout 600 "${program[@]}" || { echo "error: $example failed at \`$2\` on $1" >&2; exit 1; }
}

for example in same_bits same_bits_f64; do
    for machine in x86-64 aarch64 wasm32; do
        ask "$machine" report >"$work/$machine"
        diff --unified=0 "$work/x86-64" "$work/$machine"
    done
    ask x86-64 start >"$work/first"
    ask aarch64 continue "$work/first" >"$work/second"
    ask wasm32 continue "$work/second" >"$work/third"
    ask x86-64 finish "$work/third"
    echo "$example: $(wc -l <"$work/x86-64") hashes agree, and the snapshot came back with the pinned hash"
done

# The C of zstd and LZ4 needs each system's own compiler and headers, so it is left out. These settings stand in for their
# build scripts, and the Rust that calls them is still checked.
for triple in x86_64-pc-windows-msvc aarch64-apple-darwin; do
    without_c=(--config "target.$triple.zstd.rustc-link-lib=[]" --config "target.$triple.lz4.rustc-link-lib=[]")
    PYO3_NO_PYTHON=1 cargo check --quiet --locked --workspace --all-features --target "$triple" "${without_c[@]}"
    echo "the workspace checks for $triple"
done
