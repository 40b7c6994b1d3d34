#!/usr/bin/env bash
# Builds the addon for this machine, puts it in the demo project, and writes its zip.
#
#     package.sh [ZIP]
#
# The zip also holds the libraries of any other platforms that are in demo/addons/taut/bin. TAUT_GODOT_LIBRARY names a
# library to zip alone, in place of building one.
set -euo pipefail

crate=$(cd "$(dirname "$0")" && pwd)
root=$crate/../..
target=${CARGO_TARGET_DIR:-$root/target}
zip=${1:-$target/taut-godot.zip}

case $(uname -s) in
Linux) system=linux file=libtaut_godot.so ;;
Darwin) system=macos file=libtaut_godot.dylib ;;
MINGW* | MSYS*) system=windows file=taut_godot.dll ;;
*) echo "the addon is not built for $(uname -s); use Linux, macOS or Windows" >&2 && exit 1 ;;
esac
architecture=$(uname -m | sed s/aarch64/arm64/)
source=$crate/demo/addons/taut
library=$(sed -n "s/^$system\.$architecture = \"\(.*\)\"/\1/p" "$source/taut.gdextension" | tr -d '\r')
[ -n "$library" ] || { echo "the addon is not built for $architecture; use x86_64 or arm64" >&2 && exit 1; }
platform=$(dirname "$library")

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
addon=$stage/addons/taut
mkdir -p "$addon/$platform" "$(dirname "$zip")"

if [ -n "${TAUT_GODOT_LIBRARY:-}" ]; then
    cp "$TAUT_GODOT_LIBRARY" "$addon/$library"
else
    cargo build --release --locked --manifest-path "$crate/Cargo.toml" --target-dir "$target"
    # Writing over a library would crash an editor that has it open; replacing it does not.
    mkdir -p "$source/$platform"
    rm -f "$source/$library"
    cp "$target/release/$file" "$source/$library"
    cp -R "$source/bin" "$addon"
fi
cp "$source"/{README.md,*.gdextension,*.gdshader,*.svg} "$root"/LICENSE-* "$addon"
cp "$crate/blender/taut_hair_export.py" "$addon"
(cd "$stage" && python3 -m zipfile -c addon.zip addons)
mv -f "$stage/addon.zip" "$zip"
echo "$zip"
