# Sourced by the checks that need Python. It installs their one environment, and sets $target and $venv.
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
venv=$target/python-venv
mkdir -p "$target"
(
    # Checks may install at the same time.
    flock 9
    [ -x "$venv/bin/pip" ] || python3 -m venv "$venv"
    if ! cmp -s .ci/requirements.txt "$venv/requirements.txt"; then
        "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile -r .ci/requirements.txt
        cp .ci/requirements.txt "$venv"
    fi
) 9>"$venv.lock"
