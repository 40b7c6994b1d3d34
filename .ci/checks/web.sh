#!/usr/bin/env bash
# The npm package: lints both halves, builds it, and tests it in Node and in headless Chromium.
set -euo pipefail
cd "$(dirname "$0")/../.."

PATH=$(.ci/cross-rust.sh)/bin:$PATH
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}")
export CARGO_TARGET_DIR
# It installs Chromium.
bash .ci/checks/viewer.sh install
cd crates/taut-web
[ -d node_modules ] || npm ci --silent --no-audit --no-fund
cargo fetch --quiet --locked
[ "${1:-}" != install ] || exit 0

npm run --silent build
# In the profiles of the build, so that its macros and build scripts serve again.
clippy=(cargo clippy --quiet --locked --target-dir "$CARGO_TARGET_DIR/web")
"${clippy[@]}" --package taut-web --release --target wasm32-unknown-unknown -- -D warnings
"${clippy[@]}" --package bindgen -- -D warnings
cargo fmt --check --package taut-web --package bindgen
npm run --silent check
npx prettier --log-level warn --check ../../compare/web
(cd ../../compare/web && "$OLDPWD/node_modules/.bin/oxlint" --deny-warnings)
npm test --silent
