#!/usr/bin/env bash
# For the tests: copies the demo to FOLDER/demo, installs the addon there from its zip, and writes FOLDER/godot, which
# runs Godot on that copy with settings of its own. It is headless, unless WINDOW gives the size of a virtual one.
set -euo pipefail

crate=$(cd "$(dirname "$0")" && pwd)
folder=$1
godot=$("$crate/find-godot.sh")

[ -n "${TAUT:-}" ] || cargo build --quiet --locked -p taut-godot
TAUT_GODOT_LIBRARY=${CARGO_TARGET_DIR:-$crate/../../target}/debug/libtaut_godot.so \
    "$crate/package.sh" "$folder/addon.zip" >/dev/null
mkdir -p "$folder/demo/.godot"
cp -R "$crate"/demo/{project.godot,main.*,physics,wearers,tests} "$folder/demo"
python3 -m zipfile -e "$folder/addon.zip" "$folder/demo"
# The editor would write this list when it first opened the project.
echo res://addons/taut/taut.gdextension >"$folder/demo/.godot/extension_list.cfg"

cat >"$folder/godot" <<END
#!/bin/sh
export XDG_CONFIG_HOME="$folder/config" XDG_DATA_HOME="$folder/data" XDG_CACHE_HOME="$folder/cache"
export GODOT_SILENCE_ROOT_WARNING=1
cd "\${PROJECT:-$folder/demo}" || exit
[ -z "\${WINDOW:-}" ] || exec xvfb-run -a "$godot" --audio-driver Dummy --resolution "\$WINDOW" "\$@"
exec "$godot" --headless "\$@"
END
chmod +x "$folder/godot"
