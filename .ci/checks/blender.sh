#!/usr/bin/env bash
# The Blender exporter: lints, and tests in Blender's Python module whose files taut and the Godot addon then read.
set -euo pipefail

# bpy is built for one version of Python.
venv=${XDG_CACHE_HOME:-$HOME/.cache}/taut/blender
if [ ! -e "$venv/ready" ]; then
    python3.11 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile bpy==5.0.1 ruff==0.17.8 mypy==2.5.0
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    if ! "$venv/bin/python" -c 'import bpy' 2>/dev/null; then
        $as_root apt-get -o DPkg::Lock::Timeout=600 update -qq
        $as_root apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends \
            libgl1 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxxf86vm1 >/dev/null
    fi
    touch "$venv/ready"
fi
[ "${1:-}" != install ] || exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
crates/taut-godot/stage-demo.sh "$work"
[ -n "${TAUT:-}" ] || cargo build --quiet --locked --bin taut
export TAUT="${TAUT:-$(realpath "${CARGO_TARGET_DIR:-target}")/debug/taut}" TAUT_DEMO=$work/godot

cd crates/taut-godot/blender
"$venv/bin/ruff" format --check --quiet
"$venv/bin/ruff" check --quiet
"$venv/bin/mypy" --strict --ignore-missing-imports taut_hair_export.py
"$venv/bin/python" -B test_export.py --buffer
