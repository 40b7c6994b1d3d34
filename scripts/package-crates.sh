#!/usr/bin/env bash
# Makes the .crate files of the last commit in a folder: scripts/package-crates.sh FOLDER
#
# A crate may not reach outside itself, so they are packaged from a copy in which each has all that it needs. That copy
# is left in FOLDER/staged, to run `cargo publish` in.
set -euo pipefail

[ $# = 1 ] || { echo "usage: $0 FOLDER" >&2; exit 2; }
mkdir -p "$1"
out=$(cd "$1" && pwd)
staged=$out/staged
[ ! -e "$staged" ] || { echo "error: $staged exists; remove it, or give another folder" >&2; exit 2; }
mkdir "$staged"
git -C "$(dirname "$0")/.." archive HEAD | tar -xf - -C "$staged"
cd "$staged"

edit() {
    sed -E "$1" "$2" >"$2.new"
    mv "$2.new" "$2"
}

# Documentation tests read the manual from the repository's root.
cp docs/guide.md crates/taut
edit 's|\.\./\.\./\.\./(docs/)?|../|' crates/taut/src/lib.rs
# The crates in double precision have the source of those in single.
for crate in taut taut-core; do
    cp -R "crates/$crate/src" "crates/$crate-f64"
    edit "s|\.\./$crate/src/|src/|" "crates/$crate-f64/Cargo.toml"
done
for crate in crates/*; do
    cp README.md LICENSE-APACHE LICENSE-MIT "$crate"
    # Integration tests share samples between crates.
    rm -rf "$crate/tests"
done

# Checking each crate apart would compile the engine many times. try-installs.sh builds them together.
cargo package --workspace --exclude taut-c --exclude taut-py --exclude taut-godot --quiet --no-verify --allow-dirty --target-dir target
# The Bevy plugin is a workspace of its own. A lock file could not name the engine before that is published.
cp README.md LICENSE-APACHE LICENSE-MIT docs/bevy.md bevy
edit 's|\.\./\.\./docs/|../|' bevy/src/lib.rs
cargo package --manifest-path bevy/Cargo.toml --quiet --no-verify --allow-dirty --exclude-lockfile --target-dir target
mv target/package/*.crate "$out"
rm -rf target
ls "$out"/*.crate
