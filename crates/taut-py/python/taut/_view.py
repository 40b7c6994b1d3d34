"""A live view of a running world."""

from __future__ import annotations

from . import _native


class View:
    """A page that shows a world as it is stepped, from `World.view`. Only this machine can open its `url`."""

    def __init__(self, view: _native.View) -> None:
        self._view = view

    @property
    def url(self) -> str:
        """The page's address."""
        return self._view.url

    def close(self) -> None:
        """Stops serving the page, and lets the world run at full speed again."""
        self._view.close()

    def __enter__(self) -> View:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<taut.View at {self.url}>"
