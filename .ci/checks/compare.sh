#!/usr/bin/env bash
# Lints all of compare/, and tests the parts that need no engine. compare/README.md has the commands that test the runners.
set -euo pipefail
cd "$(dirname "$0")/../.."
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}")
export CARGO_TARGET_DIR
cd compare

cargo fetch --quiet --locked
[ "${1:-}" != install ] || exit 0

cargo fmt --check --package harness --package taut-compare --package run-rivals --package run-taut
# With DOCS_RS, the crates of Box3D and Jolt give their bindings without compiling their C and C++.
DOCS_RS=1 cargo clippy --workspace --all-targets --locked -- -D warnings
cargo test --locked --package harness --package taut-compare
