#!/usr/bin/env bash
# The viewer's JavaScript: format and types, then replays and the sandbox in headless Chromium, and the glTF validator.
set -euo pipefail

if [ -z "${CHROMIUM:-}" ] && ! command -v chromium chromium-browser google-chrome >/dev/null; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get -o DPkg::Lock::Timeout=600 update -qq
    $as_root apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends chromium >/dev/null
fi
[ -d crates/taut-view/node_modules ] || npm ci --prefix crates/taut-view --silent --no-audit --no-fund
[ "${1:-}" != install ] || exit 0

[ -n "${TAUT:-}" ] || cargo build --quiet --locked --bin taut
export TAUT="${TAUT:-$(realpath "${CARGO_TARGET_DIR:-target}")/debug/taut}"

cd crates/taut-view
npm run --silent check
npm test --silent
