#!/usr/bin/env bash
# Lints all of compare/, and tests the parts that need no engine. compare/README.md has the commands that test the runners.
set -euo pipefail
cd "$(dirname "$0")/../../compare"

# Jolt's crate builds its C++ even to be linted.
if ! command -v cmake >/dev/null; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root apt-get install -y -qq --no-install-recommends cmake make g++ >/dev/null
fi

cargo fmt --check --package harness --package taut-compare --package run-rivals --package run-taut
cargo clippy --workspace --all-targets --locked -- -D warnings
cargo test --locked --package harness --package taut-compare
