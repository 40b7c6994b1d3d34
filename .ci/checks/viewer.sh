#!/usr/bin/env bash
# The viewer's JavaScript: format and types, then replays and the sandbox in headless Chromium, and the glTF validator.
set -euo pipefail

if [ -z "${CHROMIUM:-}" ] && ! command -v chromium chromium-browser google-chrome >/dev/null; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root apt-get install -y -qq --no-install-recommends chromium >/dev/null
fi

[ -n "${TAUT:-}" ] || cargo build --quiet --locked --bin taut
export TAUT="${TAUT:-$(realpath "${CARGO_TARGET_DIR:-target}")/debug/taut}"

cd crates/taut-view
npm ci --silent --no-audit --no-fund
npm run --silent check
npm test --silent
