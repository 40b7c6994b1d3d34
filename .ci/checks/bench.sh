#!/usr/bin/env bash
# Runs the accuracy benchmark's adapters for MuJoCo and Bullet, and reads the logs with Python.
set -euo pipefail
cd "$(dirname "$0")/../.."

source .ci/python-env.sh
[ "${1:-}" != install ] || exit 0

bench=crates/taut-bench
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

[ -n "${TAUT:-}" ] || cargo build --quiet --locked --bin taut
taut=${TAUT:-$target/debug/taut}
"$taut" bench run boxes-complex triball-static triball-slide pendulum chain --engine taut-f64 mujoco bullet \
    --sweep quick --setting default accurate --python "$venv/bin/python" --out "$out"
"$taut" bench report "$out"
"$taut" run "$out/runs/mujoco/default/triball-slide_heading0-cog0.01_1ms/world.sdf" --duration 0.01 --log "$out/run.mcap"
"$venv/bin/python" "$bench/tests/check_adapters.py" "$out" "$out/run.mcap"
