#!/usr/bin/env bash
# Lints and type-checks the script that times a standing robot against MuJoCo.
set -euo pipefail

target=${CARGO_TARGET_DIR:-target}
venv=$target/robots-venv
[ -x "$venv/bin/pip" ] || python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check ruff==0.17.8 mypy==2.5.0

"$venv/bin/ruff" format --check --no-cache compare/robots
"$venv/bin/ruff" check --no-cache compare/robots
# MuJoCo is not installed here, so its own types are left out.
"$venv/bin/mypy" --strict --no-site-packages --ignore-missing-imports --cache-dir "$target/robots-mypy" compare/robots
