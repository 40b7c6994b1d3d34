"""What a scene's cameras see."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import Floats, whole_number
from ._arrays import Arrays
from ._errors import Error

MOST_PIXELS_ON_A_SIDE = 4096
# They take 3 GB, and twice that while they are drawn.
MOST_PIXELS = 2**28


@dataclass(frozen=True, eq=False)
class Images:
    """What a camera sees, as height × width from the top left. In a batch, the first axis is the copies'."""

    color: NDArray[np.uint8]
    """Red, green and blue in sRGB, along a last axis of three."""
    depth: NDArray[np.float32]
    """The distance along the camera's axis, in m; infinite where it sees nothing."""
    segmentation: NDArray[np.int32]
    """The index of the body, as in `body_names`; -1 where it sees nothing."""
    position: Floats
    """Where the camera is."""
    orientation: Floats
    """The quaternion of its frame, which looks along x with z up."""
    focal_length: Floats
    """In pixels. The axis passes through the middle of the picture."""


class Cameras(Arrays):
    """Cameras are part of the scene: see `Scene.add`."""

    @property
    def camera_names(self) -> tuple[str, ...]:
        """Every camera that `render` takes."""
        return self._layout.cameras.all

    def render(self, camera: str | int = 0, *, size: tuple[int, int] | None = None) -> Images:
        """Draws what one camera sees, on all cores for a batch.

        `size` is a width and a height in place of the camera's own. The vertical field of view stays.
        """
        if not self.camera_names:
            raise Error('the scene has no camera; give it one, as in scene.add("camera", name="eye", body="head")')
        indices, shape = self._layout.cameras.find(camera)
        if shape:
            raise Error(f"camera is {camera!r:.80}; give one name or index")
        if size is None:
            size = self._layout.camera_sizes[indices[0]]
        if np.shape(size) != (2,):
            raise Error(f"size is {size!r:.80}; give a width and a height, such as (84, 84)")
        width, height = (whole_number("a side of size", side, 1, MOST_PIXELS_ON_A_SIDE) for side in size)
        pixels = len(self._copies) * width * height
        if pixels > MOST_PIXELS:
            raise Error(f"that is {pixels:,} pixels, and a call may draw {MOST_PIXELS:,}; draw fewer copies at a time")
        name = self.camera_names[indices[0]]
        color, depth, bodies, lenses = _native.render(self._worlds, self._copies, name, (width, height))
        grid, lenses = (*self._shape, height, width), lenses.reshape(*self._shape, 8)
        return Images(
            color.reshape(*grid, 3),
            depth.reshape(grid),
            bodies.reshape(grid),
            lenses[..., :3],
            lenses[..., 3:7],
            lenses[..., 7],
        )
