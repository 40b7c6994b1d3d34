#!/usr/bin/env bash
# Lints the accuracy benchmark's adapters, runs MuJoCo's and Bullet's for real, and reads the logs with Python.
set -euo pipefail
cd "$(dirname "$0")/../.."

target=${CARGO_TARGET_DIR:-target}
venv=$target/bench-venv
bench=crates/taut-bench
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

[ -x "$venv/bin/pip" ] || python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile \
    mujoco==4.2.0 pybullet==3.2.7 mcap-protobuf-support==0.6.0 foxglove-schemas-protobuf==0.4.0 ruff==0.17.8 mypy==2.5.0

"$venv/bin/ruff" format --check --no-cache "$bench"
"$venv/bin/ruff" check --no-cache "$bench"
# Most engines are not installed here, so their own types are left out.
"$venv/bin/mypy" --strict --no-site-packages --ignore-missing-imports --cache-dir "$target/bench-mypy" "$bench/adapters"

[ -n "${TAUT:-}" ] || cargo build --quiet --locked --bin taut
taut=${TAUT:-$target/debug/taut}
"$taut" bench run boxes-complex triball-static triball-slide pendulum chain --engine taut-f64 mujoco bullet \
    --sweep quick --setting default accurate --python "$venv/bin/python" --out "$out"
"$taut" bench report "$out"
"$taut" run "$out/runs/mujoco/default/triball-slide_heading0-cog0.01_1ms/world.sdf" --duration 0.01 --log "$out/run.mcap"
"$venv/bin/python" "$bench/tests/check_adapters.py" "$out" "$out/run.mcap"
