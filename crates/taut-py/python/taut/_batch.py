"""Many worlds, stepped together."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Floats, thread_count, whole_number
from ._arrays import Layout
from ._errors import BudgetWarning, Error, warn
from ._state import PICKLE_VERSION, State, check_steps, pack, unpack
from ._world import Starts, World, require_stand_in

# A robot takes about 0.1 MB, so this many would fill a large machine.
MOST_COPIES = 1_000_000


def world_list(worlds: World | Iterable[World]) -> list[World]:
    """One or more worlds that can share arrays."""
    found = list(worlds) if isinstance(worlds, Iterable) else [worlds]
    if not found or not all(isinstance(world, World) for world in found):
        raise Error(f"the worlds are {worlds!r:.80}; give a taut.World(scene), or a list of them")
    for world in found:
        found[0]._layout.require_same(world._layout)
    return found


class Batch(State):
    """Copies of a world that step on all cores. It has a `World`'s arrays, with a first axis for the copies.

    `Batch(world, 256)` copies the world as it now is. A list of worlds, which may differ in anything but their names
    and time step, gives `count` copies of each in turn. Each copy moves to the bit as it would alone. Hair is left out.

    `batch[chosen]` is a view of some of the copies, by a mask, a slice or indices: `batch[done].reset()`.
    """

    def __init__(self, worlds: World | Iterable[World], count: int = 1, *, threads: int | None = None) -> None:
        given, self._threads = world_list(worlds), thread_count(threads)
        count = whole_number("count", count, 1, MOST_COPIES // len(given))
        self._starts = _native.Worlds.gather([(world._worlds, 0) for world in given], False, 1)
        self._start_of = [index for index in range(len(given)) for _ in range(count)]
        worlds_now = _native.Worlds.gather([(self._starts, index) for index in self._start_of], False, self._threads)
        self._adopt(worlds_now, given[0]._layout)
        self._layout.welds = frozenset(name for world in given for name in world._layout.welds)

    def _adopt(self, worlds: _native.Worlds, layout: Layout) -> None:
        self._worlds = worlds
        self._layout = copy.copy(layout)
        self._fresh = Starts()
        self._copies, self._shape = list(range(len(self._start_of))), (len(self._start_of),)

    def __len__(self) -> int:
        return len(self._copies)

    def __getitem__(self, chosen: ArrayLike | slice) -> Batch:
        try:
            index = chosen if isinstance(chosen, slice) else np.asarray(chosen)
            copies = np.array(self._copies, dtype=np.int64)[index if np.size(index) else slice(0)]  # type: ignore[arg-type]
        except IndexError as error:
            raise IndexError(f"the batch has {len(self)} copies: {error}") from None
        if copies.ndim > 1 or len(np.unique(copies)) < copies.size:
            raise Error("the choice of copies has repeats or more than one axis; name each copy once, or give a mask")
        view = type(self).__new__(type(self))
        view.__dict__.update(self.__dict__, _copies=copies.ravel().tolist(), _shape=copies.shape)
        return view

    @property
    def time(self) -> Floats:
        """Each copy's simulated time, in s."""
        return np.array(self._worlds.times(self._copies), dtype=np.float64).reshape(self._shape)

    def step(self, steps: int = 1) -> None:
        """Takes this many steps of `dt` in every copy, while other Python threads run."""
        warning = self._worlds.step(self._copies, check_steps(steps))
        if warning:
            warn([warning], BudgetWarning)

    def reset(self, to: World | None = None, *, keyframe: str | None = None) -> None:
        """Puts each copy back as it was when the batch was made, or at a `keyframe`. It keeps its properties and gains.

        With `to`, each takes on the whole state of a world, properties included.
        """
        if to is not None:
            require_stand_in(self, to, keyframe)
            self._worlds.assign(self._copies, to._worlds, [0] * len(self), False)
            self._layout.welds |= to._layout.welds
        elif keyframe is None:
            self._worlds.assign(self._copies, self._starts, [self._start_of[index] for index in self._copies], True)
        else:
            starts = [self._fresh.of(self._starts.model(self._start_of[index]), keyframe) for index in self._copies]
            for index, start in zip(self._copies, starts, strict=True):
                self._worlds.assign([index], start, [0], True)

    def _starts_to_extend(self) -> _native.Worlds:
        if len(self) < len(self._start_of):
            raise Error("all copies have the same bodies; add it to the whole batch, and remove it from the others")
        return self._starts

    def diverged(self) -> NDArray[np.bool_]:
        """Whether a body has turned non-finite in each copy. That body is stopped until the copy is reset."""
        lost = self._worlds.diverged(self._copies)
        return np.array([bool(bodies) for bodies in lost], dtype=np.bool_).reshape(self._shape)

    def state_hash(self) -> NDArray[np.uint64]:
        """Each copy's `World.state_hash`."""
        return np.array(self._worlds.hashes(self._copies), dtype=np.uint64).reshape(self._shape)

    def world(self, index: int) -> World:
        """An independent world that goes on from one copy's present state, to look into or to record."""
        return World._copy_of(self, self._copies[whole_number("index", index, -len(self), len(self) - 1)])

    def __getstate__(self) -> tuple[Any, ...]:
        start_of = [self._start_of[index] for index in self._copies]
        starts = pack(self._starts, list(range(max(start_of, default=0) + 1)), self._layout)
        worlds = pack(self._worlds, self._copies, self._layout)
        return PICKLE_VERSION, worlds, self._threads, starts, start_of, self._shape

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        worlds, welds = unpack(state[0], state[1], alone=False, threads=state[2])
        version, _, self._threads, starts, self._start_of, shape = state
        self._starts, _ = unpack(version, starts, alone=False, threads=1)
        self._adopt(worlds, Layout(self._starts.model(0), welds))
        self._shape = shape

    def __repr__(self) -> str:
        return f"<taut.Batch of {len(self)} worlds of {len(self.body_names)} bodies and {len(self.joint_names)} joints>"
