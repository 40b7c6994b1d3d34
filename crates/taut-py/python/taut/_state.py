"""Reads and writes the state of one world, or of many along a first axis."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Choice, Floats, Names, Shape, floats, only_one, spread, whole_number
from ._errors import Error

PICKLE_VERSION = 1
MOST_STEPS = 10**12

# Takes the copies, and the bodies or joints.
Reader = Callable[[list[int], list[int]], Floats]


@dataclass(frozen=True, eq=False)
class Hits:
    """What rays met first. A ray that met nothing has an infinite distance, the body -1, and NaN for the rest."""

    distances: Floats
    bodies: NDArray[np.int64]
    points: Floats
    normals: Floats


class Layout:
    """What worlds must have in common to share arrays."""

    def __init__(self, model: _native.Model) -> None:
        self.bodies, self.joints = Names("body", model.body_names()), Names("joint", model.joint_names())
        self.dt = model.dt

    def require_same(self, other: "Layout") -> None:
        """Refuses a world that cannot stand in for this one."""
        if self is other:
            return
        if (self.bodies.all, self.joints.all) != (other.bodies.all, other.joints.all):
            raise Error("the worlds have different bodies or joints; give worlds with the same names in the same order")
        if self.dt != other.dt:
            raise Error(f"the worlds have time steps of {self.dt} s and {other.dt} s; give them the same one")


def pack(worlds: _native.Worlds, copies: list[int]) -> list[tuple[Any, ...]]:
    """Worlds as plain data: scenes as text, and states as snapshots. Pickle stores a shared scene once."""
    stored = worlds.dump(copies)
    scenes = {model: (model.to_toml(), model.double) for model in dict.fromkeys(model for model, *_ in stored)}
    return [(scenes[model], *state) for model, *state in stored]


def unpack(version: int, packed: list[tuple[Any, ...]], *, alone: bool, threads: int) -> _native.Worlds:
    """The opposite of `pack`."""
    if version != PICKLE_VERSION:
        raise Error(
            f"the pickle is of version {version}, not {PICKLE_VERSION}; use the release that saved it, or a later one"
        )
    unchanged = dict.fromkeys(("dt", "substeps", "iterations", "solver", "tolerance", "work_budget", "sleep"))
    scenes = {scene for scene, *_ in packed}
    models = {scene: _native.Model(_native.Scene.parse(scene[0], ""), scene[1], unchanged) for scene in scenes}
    return _native.Worlds.load([(models[scene], *state) for scene, *state in packed], alone, threads)


def check_steps(steps: object) -> int:
    """Refuses a time in place of a count."""
    if isinstance(steps, float):
        raise Error(f"steps is {steps!r}; give a whole number of steps, and set their length with World(scene, dt=...)")
    return whole_number("steps", steps, 0, MOST_STEPS)


class State:
    """What `World` and `Batch` share.

    `bodies` and `joints` take a name or an index, a list of them, a pattern such as `"*_FOOT"`, or None for all. A
    single name or index makes no axis in the array. What is read is a copy, and what is written is broadcast.
    """

    _worlds: _native.Worlds
    _layout: Layout
    _copies: list[int]
    _shape: Shape
    _threads: int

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

    def positions(self, bodies: Choice = None) -> Floats:
        """The origins of the bodies' frames, in m."""
        return self._read_bodies(bodies, self._worlds.positions, 3)

    def orientations(self, bodies: Choice = None) -> Floats:
        """Unit quaternions: w, x, y, z."""
        return self._read_bodies(bodies, self._worlds.orientations, 4)

    def velocities(self, bodies: Choice = None) -> Floats:
        """The velocities of the centres of mass, in m/s."""
        return self._read_bodies(bodies, self._worlds.velocities, 3)

    def angular_velocities(self, bodies: Choice = None) -> Floats:
        """In rad/s along the world's axes."""
        return self._read_bodies(bodies, self._worlds.angular_velocities, 3)

    def contact_forces(self, bodies: Choice = None) -> Floats:
        """The net force of contacts on each body, friction included, as a mean over the last step, in N."""
        return self._read_bodies(bodies, self._worlds.contact_forces, 3)

    def joint_positions(self, joints: Choice = None) -> Floats:
        """In m, or in rad counted on past a full turn. A joint that has broken gives NaN."""
        return self._read_joints(joints, self._worlds.joint_positions)

    def joint_velocities(self, joints: Choice = None) -> Floats:
        """In m/s or rad/s."""
        return self._read_joints(joints, self._worlds.joint_velocities)

    def joint_efforts(self, joints: Choice = None) -> Floats:
        """The mean force or torque of each axis's motor, limits, spring and friction in the last step, in N or N·m."""
        return self._read_joints(joints, self._worlds.joint_efforts)

    def joint_limits(self, joints: Choice = None) -> Floats:
        """The least and greatest position of each axis, along a last axis of two. They may be infinite."""
        indices, shape = self._layout.joints.find(joints)
        limits = [self._worlds.model(copy).joint_limits() for copy in self._copies]
        return np.array([[each[index] for index in indices] for each in limits]).reshape(*self._shape, *shape, 2)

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
        place = None if position is None else spread("position", position, self._shape + shape)
        rate = None if velocity is None else spread("velocity", velocity, self._shape + shape)
        self._worlds.set_joints(self._copies, indices, (place, rate))

    def drive(
        self,
        joints: Choice = None,
        *,
        position: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        force: ArrayLike | None = None,
    ) -> None:
        """Gives the joints' motors one kind of target, which holds until the next is given.

        A `force` is in N or N·m. The scene's caps on force and speed apply, and within them a position servo is rigid
        unless it has gains.
        """
        indices, shape = self._layout.joints.find(joints)
        given = {"position": position, "velocity": velocity, "force": force}
        chosen, values = only_one(**given)
        targets = spread(chosen, values, self._shape + shape)
        self._worlds.drive(self._copies, indices, [targets if name == chosen else None for name in given])

    def release(self, joints: Choice = None) -> None:
        """Switches the joints' motors off."""
        self._worlds.drive(self._copies, self._layout.joints.find(joints)[0], (None, None, None))

    def set_gains(self, joints: Choice = None, *, stiffness: ArrayLike, damping: ArrayLike) -> None:
        """Makes position servos PD controllers, in N/m and N·s/m, or N·m/rad and N·m·s/rad."""
        indices, shape = self._layout.joints.find(joints)
        given = {"stiffness": stiffness, "damping": damping}
        gains = np.stack([spread(name, value, self._shape + shape) for name, value in given.items()], axis=-1)
        if (gains < 0).any():
            raise Error(f"a gain is {gains.min()}; give a stiffness and a damping of zero or more")
        self._worlds.set_gains(self._copies, indices, gains)

    def push(self, bodies: Choice = None, *, force: ArrayLike | None = None, torque: ArrayLike | None = None) -> None:
        """Adds a force in N at each centre of mass, and a torque in N·m, for all of the next call of `step`."""
        indices, shape = self._layout.bodies.find(bodies)
        loads = self._vectors("force", force, shape), self._vectors("torque", torque, shape)
        self._worlds.push(self._copies, indices, loads)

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

    def _read_bodies(self, bodies: Choice, read: Reader, width: int) -> Floats:
        indices, shape = self._layout.bodies.find(bodies)
        return read(self._copies, indices).reshape(*self._shape, *shape, width)

    def _read_joints(self, joints: Choice, read: Reader) -> Floats:
        indices, shape = self._layout.joints.find(joints)
        return read(self._copies, indices).reshape(self._shape + shape)

    def _vectors(self, name: str, value: ArrayLike | None, shape: Shape, width: int = 3) -> Floats | None:
        return None if value is None else spread(name, value, self._shape + shape, width=width)
