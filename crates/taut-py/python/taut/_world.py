"""One running scene."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import flag, number, thread_count, whole_number
from ._arrays import Layout
from ._errors import BudgetWarning, DivergenceError, Error, warn
from ._replay import Replay
from ._scene import Scene, StrPath
from ._state import PICKLE_VERSION, State, check_steps, pack, unpack

MOST_PASSES = 1000
MOST_WORK = 2**32 - 1


@dataclass(frozen=True)
class Report:
    """How the last step went."""

    kinetic_energy: float
    potential_energy: float
    """The energy of height, in J, from zero at the origin."""
    joint_error: float
    """The widest gap in any joint, in m."""
    penetration: float
    """The deepest overlap, in m."""
    error: float = 0.0
    """The greatest of any island's measured error over its tolerance, so that above 1 is too much."""
    worst_body: str | None = None
    """The name of the body where that error is worst, if any was measured."""
    substeps: int = 0
    """The most that any island took."""
    work: int = 0
    """The most that any island spent of its work budget."""
    over_budget: int = 0
    """How many islands ran out of their work budget with their error still over their tolerance."""


def make_model(scene: Scene, precision: str, overrides: dict[str, Any]) -> _native.Model:
    """Checks the settings that override a scene's."""
    if not isinstance(scene, Scene):
        raise Error(f"the scene is {scene!r}; give a taut.Scene, such as taut.load(path) returns")
    if precision not in ("f32", "f64"):
        raise Error(f"precision is {precision!r}; give 'f32' or 'f64'")
    for name, most in (("substeps", MOST_PASSES), ("iterations", MOST_PASSES), ("work_budget", MOST_WORK)):
        if overrides[name] is not None:
            whole_number(name, overrides[name], 1, most)
    for name, check in (("dt", number), ("tolerance", number), ("sleep", flag)):
        if overrides[name] is not None:
            overrides[name] = check(name, overrides[name])
    return _native.Model(scene._check(), precision == "f64", overrides)


def require_stand_in(state: State, to: World, keyframe: str | None) -> None:
    """Refuses to reset to anything but a world with the same arrays. A lone world can take on its added bodies."""
    if keyframe is not None:
        raise Error("both a world and a keyframe were given; reset to one of them")
    if not isinstance(to, World):
        raise Error(f"to is {to!r:.80}; give a taut.World, and choose copies of a batch as in batch[done].reset()")
    state._layout.require_same(to._layout, but_for_added_bodies=isinstance(state, World))


class Starts:
    """Worlds at the start or a keyframe of their models, each made when it is first needed."""

    def __init__(self) -> None:
        self._made: dict[tuple[_native.Model, str | None], _native.Worlds] = {}

    def of(self, model: _native.Model, keyframe: str | None) -> _native.Worlds:
        """It has no hair, so that of a world which takes it on starts in its style."""
        if not isinstance(keyframe, str | None):
            raise Error(f"keyframe is {keyframe!r}; give one of keyframe_names")
        if (model, keyframe) not in self._made:
            self._made[model, keyframe] = _native.Worlds.gather([(_native.Worlds(model, 1, keyframe), 0)], False, 1)
        return self._made[model, keyframe]


class World(State):
    """A scene that is being simulated. Settings that are not given are the scene's, or else the defaults.

    The same calls give the same bits on any machine and any number of `threads`. A copy or a pickle goes on exactly as
    the original does.
    """

    def __init__(
        self,
        scene: Scene,
        *,
        dt: float | str | None = None,
        precision: Literal["f32", "f64"] = "f32",
        substeps: int | None = None,
        iterations: int | None = None,
        solver: Literal["auto", "iterative", "direct"] | None = None,
        tolerance: float | None = None,
        work_budget: int | None = None,
        sleep: bool | None = None,
        threads: int | None = None,
    ) -> None:
        overrides = {
            "dt": dt,
            "substeps": substeps,
            "iterations": iterations,
            "solver": solver,
            "tolerance": tolerance,
            "work_budget": work_budget,
            "sleep": sleep,
        }
        model, count = make_model(scene, precision, overrides), thread_count(threads)
        self._adopt(_native.Worlds(model, count), count, Layout(model))
        warn(self._worlds.warnings())

    def _adopt(self, worlds: _native.Worlds, threads: int, layout: Layout) -> World:
        self._worlds, self._threads, self._copies, self._shape = worlds, threads, [0], ()
        self._layout = copy.copy(layout)
        self._fresh = Starts()
        return self

    @classmethod
    def _copy_of(cls, source: State, index: int) -> World:
        worlds = _native.Worlds.gather([(source._worlds, index)], True, source._threads)
        return cls.__new__(cls)._adopt(worlds, source._threads, source._layout)

    @property
    def time(self) -> float:
        """The simulated time since the start, in s."""
        return self._worlds.times(self._copies)[0]

    def step(self, steps: int = 1) -> None:
        """Takes this many steps of `dt`, while other Python threads run.

        It stops and raises `DivergenceError` after a step in which a body turns non-finite. The first time that an
        island goes over its work budget, it gives a `BudgetWarning`.
        """
        try:
            diverged, warning = self._worlds.step_alone(steps)
        except (TypeError, OverflowError):
            check_steps(steps)
            raise
        if warning:
            warn([warning], BudgetWarning)
        if diverged:
            name = self.body_names[self._worlds.diverged(self._copies)[0][0]]
            raise DivergenceError(
                f"the simulation diverged at {self.time:.6g} s: body `{name}` turned non-finite and stopped there; "
                "check its mass, speed and forces"
            )

    def reset(self, to: World | None = None, *, keyframe: str | None = None) -> None:
        """Goes back to the scene's start, or to a `keyframe`. Properties and gains that were set are kept.

        With `to`, it takes on the whole state of another world, such as an earlier `copy()`, properties included.
        """
        if to is None:
            self._worlds.assign(self._copies, self._fresh.of(self._worlds.model(0), keyframe), [0], True)
            return
        require_stand_in(self, to, keyframe)
        if to is not self:
            self._worlds.assign(self._copies, to._worlds, [0], False)
            self._layout.welds |= to._layout.welds
            if self.body_names != to.body_names:
                self._layout.follow_bodies(self._worlds.model(0))

    def _starts_to_extend(self) -> None:
        # Those of the old model would never be used again.
        self._fresh = Starts()

    def copy(self) -> World:
        """A snapshot: an independent world that goes on from this moment."""
        return self._copy_of(self, 0)

    def state_hash(self) -> int:
        """A hash of every bit of every body's state, for checking that two runs agree. It is the Rust world's own."""
        return self._worlds.hashes(self._copies)[0]

    def report(self) -> Report:
        """Energies, in J, and the worst errors."""
        return Report(**self._worlds.report())

    def hair(self) -> dict[str, NDArray[np.float32]]:
        """Each patch of hair by name: strands × points × 3, in m, root first. A short strand repeats its tip."""
        patches, flat = self._worlds.hair()
        points, found, first = flat.reshape(-1, 3), {}, 0
        for name, counts in patches:
            lengths = np.array(counts, dtype=np.int64)[:, None]
            roots = first + np.cumsum(lengths, axis=0) - lengths
            found[name] = points[roots + np.minimum(np.arange(lengths.max(initial=0)), lengths - 1)]
            first += sum(counts)
        return found

    def record(self) -> Replay:
        """Starts a replay, which grows with each step until it is stopped or its `with` block ends."""
        return Replay(self._worlds.record())

    @contextmanager
    def log(self, path: StrPath, *, contacts: StrPath | None = None) -> Iterator[None]:
        """Within a `with` block, logs the states to a .csv or .mcap file, and `contacts` to a .csv, as `taut run` does.

        The files take their places when the block ends, even by an error. Their time runs on through a `reset`.
        """
        self._worlds.start_logs(path, contacts)
        try:
            yield
        finally:
            self._worlds.end_logs()

    def __copy__(self) -> World:
        return self.copy()

    def __deepcopy__(self, memo: object) -> World:
        return self.copy()

    def __getstate__(self) -> tuple[Any, ...]:
        state = PICKLE_VERSION, pack(self._worlds, self._copies, self._layout), self._threads
        hair = self._worlds.dump_hair()
        return state if hair is None else (*state, hair)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        worlds, welds = unpack(state[0], state[1], alone=True, threads=state[2])
        if len(state) > 3:
            worlds.load_hair(state[3])
        self._adopt(worlds, state[2], Layout(worlds.model(0), welds))

    def __repr__(self) -> str:
        return f"<taut.World of {len(self.body_names)} bodies and {len(self.joint_names)} joints at {self.time:.6g} s>"
