#!/usr/bin/env bash
# Installs the last commit by each route, in an empty folder outside the checkout, and runs a built-in example.
set -Eeuo pipefail
trap 'echo "error: line $LINENO failed: $BASH_COMMAND" >&2' ERR

usage="usage: $0 [--unoptimised] [ROUTE...]

  cargo-git      cargo install --git, from this repository's URL
  crates         the files from scripts/package-crates.sh, as a command and as libraries
  wheel          pip install of a wheel that maturin built
  pip-git        pip install from this repository's URL
  c              the C library, packed and unpacked elsewhere, by pkg-config and by CMake
  npm            npm install of the package that npm pack made; Rust needs the target wasm32-unknown-unknown
  bevy           the Bevy plugin's package, with the first program of its page
  --unoptimised  builds much sooner

The default is every route. They share CARGO_TARGET_DIR, or else the checkout's target/installs."

routes=() profile=release
for word in "$@"; do
    case $word in
    --unoptimised) profile=dev ;;
    cargo-git | crates | wheel | pip-git | c | npm | bevy) routes+=("$word") ;;
    -h | --help) echo "$usage" && exit 0 ;;
    *) echo "$usage" >&2 && exit 2 ;;
    esac
done
[ ${#routes[@]} -gt 0 ] || routes=(cargo-git crates wheel pip-git c npm bevy)

repository=$(cd "$(dirname "$0")/.." && pwd)
commit=$(git -C "$repository" rev-parse HEAD)
mkdir -p "${CARGO_TARGET_DIR:=$repository/target/installs}"
CARGO_TARGET_DIR=$(cd "$CARGO_TARGET_DIR" && pwd)
export CARGO_TARGET_DIR
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A repository of that one commit, as a stranger would find it.
git init --quiet --initial-branch main "$work/taut"
git -C "$work/taut" pull --quiet "$repository" "$commit"
url=file://$work/taut

# Packaged crates lack the workspace's profiles. With the same ones, the routes share their dependencies' builds.
cat >"$work/profile.toml" <<TOML
[profile.dev]
debug = "line-tables-only"
package = { taut.opt-level = 0, taut-f64.opt-level = 0, taut-hair.opt-level = 0, taut-bench.opt-level = 0 }
TOML
build=(--profile "$profile" --config "$work/profile.toml")

# Every route must give the same bits.
same_hash() {
    [ -s "$work/hash" ] || echo "$1" >"$work/hash"
    [ -n "$1" ] && [ "$1" = "$(cat "$work/hash")" ] && return
    echo "error: the state's hash is '$1', but was $(cat "$work/hash")" >&2
    return 1
}

try_command() {
    "$1" run crank --duration 0.5 --replay crank.html --json >result.json
    same_hash "$(python3 -c 'import json; print(json.load(open("result.json"))["state_hash"])')"
    grep -q '^<!doctype html>' crank.html
    "$1" completions bash >completions.bash
    bash -c 'source completions.bash && complete -p taut' >/dev/null
    # This starts the command again from within itself.
    "$1" bench run pendulum --engine taut-f64 --sweep quick --setting default --dt 0.05 --out bench >bench.txt
    grep -q ' 0 failed.*missing: 0' bench.txt
}

try_package() {
    python3 -m venv venv
    venv/bin/pip install --quiet --disable-pip-version-check --no-cache-dir "$1"
    try_command venv/bin/taut
    same_hash "$(venv/bin/python -c '
import pathlib, taut
assert all(pathlib.Path(taut.__file__).with_name(name).exists() for name in ("py.typed", "_native.pyi"))
batch = taut.Batch(taut.World(taut.load("crank")), 2)
batch.step(round(0.5 / batch.dt))
print(f"{batch.state_hash()[1]:016x}")')"
}

route_cargo-git() {
    cargo install --quiet --locked --git "$url" taut-cli --root . "${build[@]}"
    try_command bin/taut
}

route_crates() {
    "$work/taut/scripts/package-crates.sh" packages >/dev/null
    rm -rf packages/staged
    mkdir -p user/src
    echo '[patch.crates-io]' >patches.toml
    for file in packages/*.crate; do
        name=$(basename "$file" .crate)
        name=${name%-[0-9]*}
        mkdir "$name"
        tar -xzf "$file" -C "$name" --strip-components 1
        ls "$name"/{README.md,LICENSE-APACHE,LICENSE-MIT} >/dev/null
        echo "$name.path = '$PWD/$name'" >>patches.toml
    done
    # A user's project, with the README's example in each precision, and the command from its library.
    cat >user/Cargo.toml <<TOML
package = { name = "user", edition = "2024" }
dependencies = { taut = "*", taut-f64 = "*", taut-cli = "*" }
bin = [{ name = "packaged-taut", path = "../taut-cli/src/main.rs" }]
TOML
    cp taut-cli/Cargo.lock user
    mkdir user/src/bin
    cp taut/examples/first.rs user/src/bin/single.rs
    sed 's/taut::/taut_f64::/g' taut/examples/first.rs >user/src/bin/double.rs
    user=(--quiet --manifest-path user/Cargo.toml --config patches.toml "${build[@]}")
    cargo build "${user[@]}"
    cargo run "${user[@]}" --bin single
    cargo run "${user[@]}" --bin double
    try_command "$CARGO_TARGET_DIR/${profile/dev/debug}/packaged-taut"
}

route_wheel() {
    python3 -m venv tools
    tools/bin/pip install --quiet --disable-pip-version-check maturin
    (cd "$work/taut" && "$OLDPWD/tools/bin/maturin" build --quiet --out "$OLDPWD" "${build[@]}")
    try_package ./taut-*-abi3-*.whl
}

route_pip-git() {
    MATURIN_PEP517_ARGS=$(printf '%q ' "${build[@]}") try_package "git+$url"
}

route_c() {
    "$work/taut/crates/taut-c/install.sh" staged --quiet "${build[@]}"
    tar -czf taut-c.tar.gz -C staged .
    rm -rf staged
    mkdir unpacked
    tar -xzf taut-c.tar.gz -C unpacked
    "$work/taut/crates/taut-c/try-package.sh" unpacked
}

# The package reads no scenes, so its hash is that of the README's first program.
route_npm() {
    local package=$work/taut/crates/taut-web
    (cd "$package" && npm ci --silent && npm pack --silent --pack-destination "$OLDPWD" >/dev/null)
    echo '{ "private": true, "type": "module" }' >package.json
    npm install --silent ./taut-web-*.tgz
    ls node_modules/taut-web/{README.md,dist/LICENSE-APACHE,dist/LICENSE-MIT} >/dev/null
    cp "$package/test/first.js" .
    "$package/node_modules/.bin/tsc" --noEmit --strict --allowJs --checkJs --module nodenext first.js
    node --input-type module --eval 'import { firstHash } from "./first.js"; console.log(await firstHash())' >first.hash
    diff first.hash "$work/taut/crates/taut/tests/data/first.hash"
}

route_bevy() {
    "$work/taut/scripts/package-crates.sh" packages >/dev/null
    rm -rf packages/staged
    mkdir -p game/src
    cat >game/Cargo.toml <<TOML
package = { name = "game", edition = "2024" }
[dependencies]
bevy = { version = "0.19", default-features = false, features = ["multi_threaded", "std"] }
taut-bevy = "*"
[profile.dev.package]
"*".debug = false
taut-core.opt-level = 1
[patch.crates-io]
TOML
    for name in taut taut-base taut-bevy taut-core taut-scene taut-snapshot; do
        mkdir "$name"
        tar -xzf packages/"$name"-[0-9]*.crate -C "$name" --strip-components 1
        echo "$name.path = '../$name'" >>game/Cargo.toml
    done
    awk '/^```/ && found { exit } found; /^```rust/ { found = 1 }' taut-bevy/bevy.md >game/src/main.rs
    cargo run --quiet --manifest-path game/Cargo.toml --profile "$profile" | grep '^the crate slid [1-9]'
}

for route in "${routes[@]}"; do
    echo "== $route"
    mkdir -p "$work/$route"
    cd "$work/$route"
    "route_$route"
done
echo "each route works$([ ! -s "$work/hash" ] || echo ", and the command ends with the hash $(cat "$work/hash")")"
