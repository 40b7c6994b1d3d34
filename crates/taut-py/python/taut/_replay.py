"""Replays: pages, pictures and animations of a run."""

from __future__ import annotations

import html
from pathlib import Path
from typing import TypeAlias

from . import _native
from ._errors import Error, warn
from ._scene import StrPath

Camera: TypeAlias = tuple[float, float] | tuple[float, float, float] | None
"""An azimuth from +x and an elevation, in degrees, and perhaps a zoom; None chooses a view."""

NOTEBOOK_HEIGHT_PX = 520
PICTURE_PX = (960, 540)


def _with_zoom(camera: Camera) -> tuple[float, float, float] | None:
    if camera is None:
        return None
    if len(camera) not in (2, 3):
        raise Error(f"camera is {camera!r}; give an azimuth and an elevation in degrees, and perhaps a zoom")
    return camera[0], camera[1], (*camera, 1.0)[2]


def framed(page: str) -> str:
    """A page for a notebook's cell. The frame keeps its styles and scripts apart from the notebook's."""
    style = f"width:100%;height:{NOTEBOOK_HEIGHT_PX}px;border:0"
    return f'<iframe title="taut replay" sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


class Replay:
    """A recording, from `World.record`. As the last value of a notebook's cell, it plays there."""

    def __init__(self, tape: _native.Tape) -> None:
        self._tape = tape

    @property
    def duration(self) -> float:
        """The time recorded so far, in s."""
        return self._tape.duration()

    def stop(self) -> None:
        """Records no more."""
        self._tape.stop()

    def html(self, *, camera: Camera = None) -> str:
        """One self-contained page that plays it."""
        page, notes = self._tape.html(_with_zoom(camera))
        warn(notes)
        return page

    def png(self, *, time: float | None = None, size: tuple[int, int] = PICTURE_PX, camera: Camera = None) -> bytes:
        """A picture of one moment, by default the last."""
        width, height = size
        if min(width, height) < 1:
            raise Error(f"size is {size!r}; give a width and a height in pixels")
        return self._tape.png(_with_zoom(camera), (width, height), time)

    def save(
        self, path: StrPath, *, camera: Camera = None, time: float | None = None, size: tuple[int, int] = PICTURE_PX
    ) -> None:
        """Writes a page (.html), a glTF animation (.glb), or a picture (.png) of this `time` and `size`."""
        match Path(path).suffix.lower():
            case ".html" | ".htm":
                contents = self.html(camera=camera).encode()
            case ".png":
                contents = self.png(time=time, size=size, camera=camera)
            case ".glb":
                contents, notes = self._tape.gltf()
                warn(notes)
            case _:
                raise Error(f"{path}: a replay cannot be saved so; name a .html, .png or .glb file")
        _native.write_file(path, contents)

    def __enter__(self) -> Replay:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _repr_html_(self) -> str:
        return framed(self.html())

    def __repr__(self) -> str:
        return f"<taut.Replay of {self.duration:.6g} s>"
