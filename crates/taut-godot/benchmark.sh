#!/usr/bin/env bash
# Builds the addon, and times Godot's physics frames on Jolt and on taut, which take turns.
#
#     benchmark.sh [RUNS]
#
# Times are medians, in ms a frame. `taskset -c 0 benchmark.sh` gives each engine one core. With TAUT_GODOT_BUILT set, it
# uses the library that is already in the demo.
set -euo pipefail

crate=$(cd "$(dirname "$0")" && pwd)
runs=${1:-3}
godot=$("$crate/find-godot.sh")
[ -n "${TAUT_GODOT_BUILT:-}" ] || "$crate/package.sh" >/dev/null
mkdir -p "$crate/demo/.godot"
echo res://addons/taut/taut.gdextension >"$crate/demo/.godot/extension_list.cfg"
times=$(mktemp -d)
trap 'rm -rf "$times"' EXIT

median() {
    cut -d ' ' -f "$2" "$times/$1" | sort -g | sed -n "$(((runs + 1) / 2))p"
}

printf '%-11s %-5s %8s %8s %10s\n' scene time Jolt taut taut/Jolt
for scene in bodies characters; do
    for ((run = 0; run < runs; run++)); do
        for engine in jolt taut; do
            GODOT_SILENCE_ROOT_WARNING=1 GODOT_EDITOR_CUSTOM_FEATURES=$engine "$godot" --headless --fixed-fps 60 \
                --path "$crate/demo" --script physics/benchmark.gd -- "$scene" >"$times/log"
            grep '^times' "$times/log" >>"$times/$scene.$engine"
            [ "$run" != 0 ] || sed -n "s/^outcome/$scene on $engine/p" "$times/log" >>"$times/outcomes"
        done
    done
    for column in CPU:2 wall:3; do
        echo "$scene ${column%:*} $(median "$scene.jolt" "${column#*:}") $(median "$scene.taut" "${column#*:}")" |
            awk '{ printf "%-11s %-5s %8.2f %8.2f %10.2f\n", $1, $2, $3, $4, $4 / $3 }'
    done
done
cat "$times/outcomes"
