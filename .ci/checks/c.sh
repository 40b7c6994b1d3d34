#!/usr/bin/env bash
# The C API: that its header is current, its examples from an installed prefix, and its tests under valgrind.
# Given `header`, it brings the header up to date instead.
set -euo pipefail
cd "$(dirname "$0")/../.."

cbindgen_version=0.29.4
tools=${XDG_CACHE_HOME:-$HOME/.cache}/taut/cbindgen-$cbindgen_version
if [ ! -x "$tools/bin/cbindgen" ]; then
    # Unoptimised, it builds sooner than it would ever pay back.
    env -u CARGO_TARGET_DIR CARGO_PROFILE_DEV_DEBUG=false \
        cargo install --quiet --locked --debug --root "$tools" "cbindgen@$cbindgen_version"
fi
crate=$PWD/crates/taut-c
generate() { "$tools/bin/cbindgen" --quiet --config "$crate/cbindgen.toml" "$crate/src/lib.rs" "$@"; }
[ "${1:-}" != header ] || { generate --output "$crate/include/taut.h" && exit 0; }

if ! type c++ cmake make pkg-config valgrind >/dev/null 2>&1; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get -o DPkg::Lock::Timeout=600 update -qq
    $as_root apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends g++ cmake make pkg-config valgrind >/dev/null
fi
[ "${1:-}" != install ] || exit 0

fail() { echo "error: $1" >&2 && exit 1; }

generate | diff "$crate/include/taut.h" - || fail "taut.h is out of date; run: bash .ci/checks/c.sh header"
sed -n '/^\/\/ A ball on a rope/,/^```/p' docs/c.md | sed '$d' | diff "$crate/examples/first.c" - ||
    fail "the first program in docs/c.md is not examples/first.c"

[ -n "${TAUT:-}" ] || cargo build --quiet --locked --package taut-c
built=$(realpath "${CARGO_TARGET_DIR:-target}")/debug
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$crate/install.sh" "$work/prefix" --built "$built"
cd "$work"
"$crate/try-package.sh" prefix

cc -std=c99 -Wall -Wextra -pedantic -Werror -g -pthread "$crate"/tests/*.c -o tests \
    -Iprefix/include -Lprefix/lib -ltaut -lm -Wl,-rpath,"$work/prefix/lib"
symbols() { nm --dynamic --format=just-symbols "$@" | grep '^taut_'; }
diff <(symbols --defined-only prefix/lib/libtaut.so) <(symbols --undefined-only tests) || fail "no test calls those functions"

# The library's worker threads still run at exit, so their memory counts as only possibly lost.
for program in ./first-shared ./tests; do
    (cd "$crate/tests" && valgrind --quiet --error-exitcode=1 --leak-check=full \
        --show-leak-kinds=definite,indirect --errors-for-leak-kinds=definite,indirect "$work/$program")
done
