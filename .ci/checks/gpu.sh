#!/usr/bin/env bash
# Installs lavapipe, Mesa's software Vulkan device, on which `cargo test` compares hair on the GPU with hair on the
# CPU. Then draws hair from the device's buffers.
set -euo pipefail

if ! compgen -G '/usr/share/vulkan/icd.d/lvp_icd*.json' >/dev/null; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    apt=(apt-get -qq -o DPkg::Lock::Timeout=600)
    $as_root "${apt[@]}" update
    $as_root "${apt[@]}" install -y --no-install-recommends libvulkan1 mesa-vulkan-drivers >/dev/null
fi
[ "${1:-}" != install ] || exit 0

# `cargo test` has built the examples beside the command.
[ -n "${TAUT:-}" ] || cargo build --quiet --locked -p taut-hair-gpu --example offscreen
built=$(dirname "${TAUT:-${CARGO_TARGET_DIR:-target}/debug/taut}")
picture=$(mktemp --suffix .png)
trap 'rm -f "$picture"' EXIT
"$built/examples/offscreen" "$picture"

# A blank picture packs into a few kilobytes.
size=$(wc -c <"$picture")
[ "$size" -gt 50000 ] || { echo "the example drew no hair: its picture has $size bytes" >&2; exit 1; }
