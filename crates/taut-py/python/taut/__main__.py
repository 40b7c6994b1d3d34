"""The `taut` command, which the package installs and `python -m taut` runs."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the command with the process's arguments, and returns its exit status."""
    # Python's own handler only sets a flag, which nothing would look at until the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command([sys.executable, "-m", "taut"], sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
