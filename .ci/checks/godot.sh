#!/usr/bin/env bash
# The Godot addon, installed from its zip: its tests, the demos, the editor and an exported pack.
set -euo pipefail

crates/taut-godot/find-godot.sh >/dev/null
# Hair on Godot's rendering device needs the software Vulkan device, and a screen.
bash .ci/checks/gpu.sh install
if ! command -v xvfb-run >/dev/null || ! command -v xauth >/dev/null; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    apt=(apt-get -qq -o DPkg::Lock::Timeout=600)
    $as_root "${apt[@]}" update
    $as_root "${apt[@]}" install -y --no-install-recommends xvfb xauth >/dev/null
fi
[ "${1:-}" != install ] || exit 0

# A universal export for macOS copies every library into one folder.
if grep -o '[^/]*\.dylib' crates/taut-godot/demo/addons/taut/taut.gdextension | sort | uniq -d | grep .; then
    echo "two macOS libraries in taut.gdextension share that name" >&2
    exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
crates/taut-godot/stage-demo.sh "$work"

# Godot carries on after a script's error or a panic, so its log is checked as well as its status. FAULTS says for what.
expect() {
    local wanted=$1 status=0
    shift
    timeout 300 "$work/godot" "$@" >"$work/log" 2>&1 || status=$?
    if [ "$status" != "$wanted" ] || grep -qE "${FAULTS:-ERROR|FAILED|leaked|WARNING: Taut:}" "$work/log"; then
        cat "$work/log"
        echo "godot $* ended with status $status, where $wanted and no errors were expected" >&2
        exit 1
    fi
    grep -E 'failure|jitter|agreement|skipped|^Taut, ' "$work/log" || true
}

expect 0 --fixed-fps 60 --script tests/run.gd
expect 0 --fixed-fps 60 -- --jitter-check --still
expect 1 --fixed-fps 60 -- --jitter-check
# Debian 12's lavapipe crashes when Forward+ draws anything. Mobile has the same rendering device.
WINDOW=320x160 expect 0 --rendering-method mobile --fixed-fps 60 --script tests/run.gd -- gpu

# The demo's project runs on taut, and these feature tags change its settings.
expect 0 --fixed-fps 60 --script tests/run.gd -- physics
GODOT_EDITOR_CUSTOM_FEATURES=jolt expect 0 --fixed-fps 60 --script tests/run.gd -- physics
GODOT_EDITOR_CUSTOM_FEATURES=threaded expect 0 --fixed-fps 60 --script tests/run.gd -- physics
FAULTS='SCRIPT ERROR|FAILED|leaked|panic' expect 0 --fixed-fps 60 --script tests/run.gd -- physics/bad_input
FAULTS='ERROR|leaked|WARNING: Taut:|stretched by [1-9]' expect 0 --fixed-fps 60 physics/main.tscn -- --play

expect 0 --script tests/run.gd -- packed
cp "$work/demo/tests/export_presets.cfg" "$work/demo"
printf '\n[editor_plugins]\nenabled=PackedStringArray("res://tests/editor/plugin.cfg")\n' >>"$work/demo/project.godot"
expect 0 --editor -- --test

mkdir -p "$work/game/addons/taut"
cp -R "$work/demo/addons/taut/bin" "$work/game/addons/taut"
expect 0 --export-pack Test "$work/game/game.pck"
PROJECT=$work/game expect 0 --main-pack game.pck --script res://tests/run.gd -- packed
