#!/usr/bin/env bash
# Checks the parts of compare/ that need no engine. The two runners are only checked for format, because the rivals
# take minutes to build; compare/README.md has the commands that test them.
set -euo pipefail
cd "$(dirname "$0")/../../compare"

cargo fmt --check --package harness --package taut-compare --package run-rivals --package run-taut
cargo clippy --package harness --package taut-compare --all-targets -- -D warnings
cargo test --package harness --package taut-compare
