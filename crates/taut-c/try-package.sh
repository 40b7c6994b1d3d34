#!/usr/bin/env bash
# Builds the examples against an installed prefix, by pkg-config and by CMake, and runs them here: try-package.sh PREFIX
set -euo pipefail

prefix=$(cd "${1:?usage: $0 PREFIX}" && pwd)
crate=$(cd "$(dirname "$0")" && pwd)
strict='-Wall -Wextra -pedantic -Werror'
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
cp -R "$crate/examples" .

# shellcheck disable=SC2046,SC2086
{
    cc -std=c99 $strict examples/first.c -o first-shared $(pkg-config --cflags --libs taut) -Wl,-rpath,"$prefix/lib"
    cc -std=c99 $strict examples/first.c -o first-static $(pkg-config --cflags --libs taut-static)
}
CFLAGS=$strict CXXFLAGS=$strict cmake -S examples -B build -D CMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build build >/dev/null

# The same scene has this hash in every language.
wanted="hash $(cat "$crate/../taut/tests/data/first.hash")"
for program in ./first-shared ./first-static build/first; do
    printed=$("$program")
    grep -qx "$wanted" <<<"$printed" || { echo "error: $program printed '$printed', without '$wanted'" >&2 && exit 1; }
done
echo "$printed"
build/game
