#!/usr/bin/env bash
# Prints the path of a Godot 4: $GODOT, one on the PATH, or else Debian's, which it unpacks into the user's cache.
set -euo pipefail

home=${XDG_CACHE_HOME:-$HOME/.cache}/taut/godot
for candidate in ${GODOT:+"$GODOT"} godot godot4 "$home/godot"; do
    if path=$(command -v "$candidate") && [[ $("$path" --version 2>/dev/null) == 4.* ]]; then
        echo "$path"
        exit
    fi
    [ "$candidate" != "${GODOT:-}" ] || echo "GODOT is $GODOT, which is not Godot 4; looking for another" >&2
done

# Only Debian's unstable suite has Godot 4. A private apt state fetches it with its libraries, and installs nothing.
# shellcheck disable=SC2016
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 2>/dev/null | grep -m1 '/debian/$') || {
    echo "found no Godot 4, and no Debian mirror to fetch one from; set GODOT to its program" >&2
    exit 1
}
rm -rf "$home"
mkdir -p "$home"/apt/{lists/partial,archives/partial,none} "$home/root"
: >"$home/apt/status"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >"$home/apt/sources.list"
private_apt() {
    apt-get -qq -y -o Dir::Etc::SourceList="$home/apt/sources.list" -o Dir::Etc::SourceParts="$home/apt/none" \
        -o Dir::State::Lists="$home/apt/lists" -o Dir::State::Status="$home/apt/status" -o Dir::Cache="$home/apt" \
        -o APT::Sandbox::User="$(id -un)" -o Acquire::IndexTargets::deb::DEP-11::DefaultEnabled=false \
        -o Acquire::Languages=none -o Acquire::Retries=3 "$@" >&2
}
private_apt update
private_apt install --download-only --no-install-recommends godot
for package in "$home"/apt/archives/*.deb; do
    dpkg -x "$package" "$home/root"
done
rm -rf "$home/apt"

libraries=$home/root/usr/lib/$(uname -m)-linux-gnu
loader=("$libraries"/ld-linux*.so*)
printf '#!/bin/sh\nexec "%s" --library-path "%s" "%s" "$@"\n' \
    "${loader[0]}" "$libraries:$libraries/pulseaudio" "$home/root/usr/bin/godot" >"$home/godot"
chmod +x "$home/godot"
"$home/godot" --version >&2
echo "$home/godot"
