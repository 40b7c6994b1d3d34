#!/usr/bin/env bash
# Lints and type-checks the Python package and scripts, and tests the package on the library that cargo built.
set -euo pipefail
cd "$(dirname "$0")/../.."

source .ci/python-env.sh
[ "${1:-}" != install ] || exit 0

py=crates/taut-py
"$venv/bin/ruff" format --check --no-cache "$py" crates/taut-bench compare/robots
"$venv/bin/ruff" check --no-cache "$py" crates/taut-bench compare/robots
export MYPY_CACHE_DIR=$target/mypy
"$venv/bin/mypy" --strict --config-file pyproject.toml "$py/python/taut" "$py/examples" compare/robots
# Most engines are not installed here, so their own types are left out.
"$venv/bin/mypy" --strict --no-site-packages --ignore-missing-imports --cache-dir "$target/bench-mypy" crates/taut-bench/adapters

[ -n "${TAUT:-}" ] || cargo build --quiet --locked --package taut-py
site=$(mktemp -d)
trap 'rm -rf "$site"' EXIT
cp -R "$py/python/taut" "$site"
ln -sf "$target/debug/libtaut_py.so" "$site/taut/_native.abi3.so"
export PYTHONPATH=$site
MYPYPATH=$py/python "$venv/bin/python" -m mypy.stubtest taut._native
"$venv/bin/python" -m pytest --quiet -rs -p no:cacheprovider
