"""Reads and writes the state of one world, or of many along a first axis."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._actuators import Actuators
from ._arguments import Choice, Floats, floats, number, spread, whole_number
from ._arrays import Layout
from ._cameras import Cameras
from ._dynamics import Dynamics
from ._edits import Edits
from ._errors import Error
from ._properties import Properties
from ._view import View

Packed: TypeAlias = tuple[list[tuple[Any, ...]], list[str]]

PICKLE_VERSION = 2
MOST_STEPS = 10**12
LAST_PORT = 65535
# A step of the default length then takes 17 s, for which Ctrl-C must wait.
LEAST_SPEED = 0.001


@dataclass(frozen=True, eq=False)
class Hits:
    """What rays met first. A ray that met nothing has an infinite distance, the body -1, and NaN for the rest."""

    distances: Floats
    bodies: NDArray[np.int64]
    points: Floats
    normals: Floats


@dataclass(frozen=True, eq=False)
class Contacts:
    """The points where bodies touched in the last step, one to a row."""

    bodies: NDArray[np.int64]
    """The indices of the two bodies."""
    points: Floats
    normals: Floats
    """The unit direction in which the first body is pushed out."""
    depths: Floats
    """The overlap in m; negative for a gap."""
    forces: Floats
    """The mean force on the first body over the step, friction included, in N."""
    copies: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    """The place of its world in the batch or view, in rising order; zero for a `World`."""


def pack(worlds: _native.Worlds, copies: list[int], layout: Layout) -> Packed:
    """Worlds as plain data: scenes as text, and states as snapshots. Pickle stores a shared scene once."""
    stored = worlds.dump(copies)
    models = dict.fromkeys(model for model, *_ in stored)
    scenes = {model: (model.to_toml(), model.double, model.added_bodies) for model in models}
    return [(scenes[model], *state) for model, *state in stored], sorted(layout.welds)


def unpack(version: int, packed: Any, *, alone: bool, threads: int) -> tuple[_native.Worlds, frozenset[str]]:
    """The opposite of `pack`: the worlds, and the names of added welds."""
    if version == 1:
        packed = [((*scene, 0), *state, [(*push, None) for push in pushes]) for scene, *state, pushes in packed], []
    elif version != PICKLE_VERSION:
        raise Error(f"the pickle is of version {version}; use the release that saved it, or a later one")
    stored, welds = packed
    unchanged = dict.fromkeys(("dt", "substeps", "iterations", "solver", "tolerance", "work_budget", "sleep"))
    scenes = {scene for scene, *_ in stored}
    models = {
        scene: _native.Model(_native.Scene.parse(scene[0], ""), scene[1], unchanged, scene[2]) for scene in scenes
    }
    return _native.Worlds.load([(models[scene], *state) for scene, *state in stored], alone, threads), frozenset(welds)


def check_steps(steps: object) -> int:
    """Refuses a time in place of a count."""
    if isinstance(steps, float):
        raise Error(f"steps is {steps!r}; give a whole number of steps, and set their length with World(scene, dt=...)")
    return whole_number("steps", steps, 0, MOST_STEPS)


class State(Actuators, Cameras, Dynamics, Properties, Edits):
    """What `World` and `Batch` share.

    `bodies` and `joints` take a name or an index, a list of them, a pattern such as `"*_FOOT"`, or None for all. A
    single name or index makes no axis in the array. What is read is a copy, and what is written is broadcast.
    """

    @property
    def dt(self) -> float:
        """The length of a step, in s."""
        return self._layout.dt

    @property
    def body_names(self) -> tuple[str, ...]:
        """Every body or link, fixed ones included, in the order of the arrays."""
        return self._layout.bodies.all

    @property
    def joint_names(self) -> tuple[str, ...]:
        """Every axis that can move, in the order of the arrays. A joint with several has `name.rx` and so on."""
        return self._layout.joints.all

    @property
    def keyframe_names(self) -> tuple[str, ...]:
        """The states that `reset(keyframe=)` can go to."""
        return self._layout.keyframes

    def positions(self, bodies: Choice = None) -> Floats:
        """The origins of the bodies' frames, in m."""
        return self._read("positions", self._layout.bodies, bodies, 3)

    def orientations(self, bodies: Choice = None) -> Floats:
        """Unit quaternions: w, x, y, z."""
        return self._read("orientations", self._layout.bodies, bodies, 4)

    def velocities(self, bodies: Choice = None) -> Floats:
        """The velocities of the centres of mass, in m/s."""
        return self._read("velocities", self._layout.bodies, bodies, 3)

    def centers_of_mass(self, bodies: Choice = None) -> Floats:
        """The positions of the centres of mass, in m."""
        return self._read("centers_of_mass", self._layout.bodies, bodies, 3)

    def frame_velocities(self, bodies: Choice = None) -> Floats:
        """The velocities of the origins of the bodies' frames, in m/s."""
        return self._read("frame_velocities", self._layout.bodies, bodies, 3)

    def angular_velocities(self, bodies: Choice = None) -> Floats:
        """In rad/s along the world's axes."""
        return self._read("angular_velocities", self._layout.bodies, bodies, 3)

    def contact_forces(self, bodies: Choice = None) -> Floats:
        """The net force of contacts on each body, friction included, as a mean over the last step, in N."""
        return np.ascontiguousarray(self.contact_wrenches(bodies)[..., :3])

    def contact_wrenches(self, bodies: Choice = None) -> Floats:
        """Those forces, and then their torques about the centres of mass in N·m, along a last axis of six."""
        return self._read("contact_wrenches", self._layout.bodies, bodies, 6)

    def contacts(self) -> Contacts:
        """The contacts of the last step, in a repeatable order."""
        numbers, counts = self._worlds.contacts(self._copies)
        rows = numbers.reshape(-1, 12)
        copies = np.repeat(np.arange(len(counts), dtype=np.int64), np.array(counts, dtype=np.int64))
        return Contacts(rows[:, :2].astype(np.int64), rows[:, 2:5], rows[:, 5:8], rows[:, 8], rows[:, 9:], copies)

    def joint_positions(self, joints: Choice = None) -> Floats:
        """In m, or in rad counted on past a full turn. A joint that has broken gives NaN."""
        return self._read("joint_positions", self._layout.joints, joints)

    def joint_velocities(self, joints: Choice = None) -> Floats:
        """In m/s or rad/s."""
        return self._read("joint_velocities", self._layout.joints, joints)

    def joint_efforts(self, joints: Choice = None) -> Floats:
        """The mean force or torque of each axis's motor, limits, spring and friction in the last step, in N or N·m."""
        return self._read("joint_efforts", self._layout.joints, joints)

    def joint_limits(self, joints: Choice = None) -> Floats:
        """The least and greatest position of each axis, along a last axis of two. They may be infinite."""
        return self._read_limits(_native.Model.joint_limits, self._layout.joints, joints)

    def set_bodies(
        self,
        bodies: Choice = None,
        *,
        position: ArrayLike | None = None,
        orientation: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        angular_velocity: ArrayLike | None = None,
    ) -> None:
        """Moves bodies at once, or changes their velocities. What is not given is kept.

        Links that are joined to one of them go with it, so that moving a robot's base moves the robot, unless they are
        named too or the linkage is anchored elsewhere. A fixed body takes no velocity.
        """
        indices, shape = self._layout.bodies.find(bodies)
        turn = self._vectors("orientation", orientation, shape, 4)
        if turn is not None and not (np.abs(turn.reshape(-1, 4)).max(axis=1, initial=0.0) > 1e-30).all():
            raise Error("orientation has a quaternion of zeros; give w, x, y, z, such as [1, 0, 0, 0] for no turn")
        linear = self._vectors("velocity", velocity, shape)
        angular = self._vectors("angular_velocity", angular_velocity, shape)
        place = self._vectors("position", position, shape)
        self._worlds.set_bodies(self._copies, indices, (place, turn, linear, angular))

    def set_joints(
        self, joints: Choice = None, *, position: ArrayLike | None = None, velocity: ArrayLike | None = None
    ) -> None:
        """Puts joints at positions or velocities at once, by moving everything on their free sides.

        Coupled joints follow, and the other joints keep their states. Motors keep their targets: see `drive`.
        """
        indices, shape = self._layout.joints.find(joints)
        parts = self._numbers("position", position, shape), self._numbers("velocity", velocity, shape)
        self._worlds.set_joints(self._copies, indices, parts)

    def drive(
        self,
        joints: Choice = None,
        *,
        position: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        force: ArrayLike | None = None,
        stiffness: ArrayLike | None = None,
        damping: ArrayLike | None = None,
    ) -> None:
        """Gives the joints' motors a target or a command, which holds until the next. The scene's caps apply.

        One keyword alone is a target: a `force` is in N or N·m, and a position servo is rigid unless it has gains.

        Several are the full command, force + stiffness (position - q) + damping (velocity - q'). A force or velocity
        that is left out is zero, a position that is left out has no term, and gains are otherwise those of `set_gains`.
        """
        indices, shape = self._layout.joints.find(joints)
        given = {"position": position, "velocity": velocity, "force": force}
        targets = [self._numbers(name, value, shape) for name, value in given.items()]
        count = sum(target is not None for target in targets)
        if count == 0:
            raise Error("no target was given; give position=, velocity= or force=")
        if count == 1 and stiffness is None and damping is None:
            self._worlds.drive(self._copies, indices, targets)
        else:
            gains = [self._amounts("stiffness", stiffness, shape), self._amounts("damping", damping, shape)]
            self._worlds.command(self._copies, indices, targets + gains)

    def release(self, joints: Choice = None) -> None:
        """Switches the joints' motors off."""
        self._worlds.drive(self._copies, self._layout.joints.find(joints)[0], (None, None, None))

    def push(
        self,
        bodies: Choice = None,
        *,
        force: ArrayLike | None = None,
        torque: ArrayLike | None = None,
        point: ArrayLike | None = None,
    ) -> None:
        """Adds a force in N and a torque in N·m, for all of the next call of `step`.

        The force acts at the centre of mass, or at a `point` of the world, which then moves with the body.
        """
        indices, shape = self._layout.bodies.find(bodies)
        given = {"force": force, "torque": torque, "point": point}
        self._worlds.push(self._copies, indices, [self._vectors(name, value, shape) for name, value in given.items()])

    def cast_rays(
        self, origins: ArrayLike, directions: ArrayLike, *, length: float = np.inf, ignore: Choice = ()
    ) -> Hits:
        """Finds the first body along each ray, within `length` m, passing through the bodies in `ignore`.

        The two arrays broadcast together, and end in an axis of three. In a batch, their first axis is the copies'. A
        ray that starts inside a solid hits it at once.
        """
        starts, ways = floats("origins", origins), floats("directions", directions)
        longest = max(starts.ndim, ways.ndim, len(self._shape) + 1)
        try:
            shape = np.broadcast_shapes(starts.shape[:-1], ways.shape[:-1], (1,) * (longest - 1))
        except ValueError:
            raise Error(f"origins {starts.shape} and directions {ways.shape} differ; give matching shapes") from None
        shape = self._shape + shape[len(self._shape) :]
        rays = spread("origins", starts, shape, width=3), spread("directions", ways, shape, width=3)
        ignored = [] if ignore is None else self._layout.bodies.find(ignore)[0]
        hits = self._worlds.cast_rays(self._copies, *rays, length, ignored).reshape(*shape, 8)
        return Hits(hits[..., 0], hits[..., 1].astype(np.int64), hits[..., 2:5], hits[..., 5:])

    def view(self, *, port: int = 0, speed: float | None = 1.0) -> View:
        """Serves a page on 127.0.0.1 that shows the world, or a batch's first copy, after each step.

        Steps then wait for the clock, so as to play at this `speed`; None does not wait. The view lasts until it is
        closed or another is opened. A `port` of zero is any that is free.
        """
        if speed is not None and not number("speed", speed) >= LEAST_SPEED:
            raise Error(f"speed is {speed!r}; give {LEAST_SPEED} or more, or None not to wait")
        if not self._copies:
            raise Error("there is no copy to view; choose at least one")
        rate = None if speed is None else number("speed", speed)
        return View(self._worlds.view(self._copies[0], whole_number("port", port, 0, LAST_PORT), rate))
