#!/usr/bin/env bash
# Builds the C API for Linux and installs it. The prefix names no path of its own, so it can be packed and moved.
set -euo pipefail

usage="usage: $0 PREFIX [CARGO_OPTION...]
       $0 PREFIX --built FOLDER

Cargo's options default to --release. --built takes the libraries that cargo has already put in a folder."
case ${1:-} in
-h | --help) echo "$usage" && exit 0 ;;
'' | -*) echo "$usage" >&2 && exit 2 ;;
esac
prefix=$1
shift
crate=$(cd "$(dirname "$0")" && pwd)

if [ "${1:-}" = --built ]; then
    built=${2:?$usage}
else
    build=(cargo build --locked --manifest-path "$crate/Cargo.toml" --message-format json-render-diagnostics)
    archive=$("${build[@]}" "${@:---release}" | sed -n 's|.*"\([^"]*/libtaut_c\.a\)".*|\1|p')
    built=$(dirname "$archive")
fi
if [ ! -f "$built/libtaut_c.so" ]; then
    echo "error: there is no $built/libtaut_c.so; this script installs only builds for Linux" >&2
    exit 1
fi

version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$crate/../../Cargo.toml")
install -D -m 644 "$crate/include/taut.h" "$prefix/include/taut.h"
install -D -m 644 "$built/libtaut_c.a" "$prefix/lib/libtaut.a"
install -D -m 755 "$built/libtaut_c.so" "$prefix/lib/libtaut.so.0"
ln -sf libtaut.so.0 "$prefix/lib/libtaut.so"
install -D -m 644 -t "$prefix/share/doc/taut" "$crate"/../../LICENSE-*
for file in pkgconfig/{taut,taut-static}.pc cmake/taut/taut-config{,-version}.cmake; do
    sed "s/@VERSION@/$version/" "$crate/package/$(basename "$file")" | install -D -m 644 /dev/stdin "$prefix/lib/$file"
done
echo "installed taut $version in $prefix"
