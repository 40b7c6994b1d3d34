"""Trees of joints in generalised coordinates: Jacobians, dynamics and inverse kinematics."""

from __future__ import annotations

import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Choice, Floats, Names, number, whole_number
from ._arrays import Arrays
from ._errors import Error

MOST_ITERATIONS = 1_000_000
# They take 2 GB.
MOST_ENTRIES = 2**28


@dataclass(frozen=True, eq=False)
class IkSolution:
    """The nearest that inverse kinematics came. In a batch, the first axis is the copies'."""

    positions: Floats
    """Of all the coordinates."""
    joint_positions: Floats
    """Of `Multibody.joint_names`, for `set_joints` or `drive`."""
    position_error: Floats
    """The greatest distance of a point from its target, in m."""
    orientation_error: Floats
    """The greatest angle of a body from its target, in rad."""
    converged: NDArray[np.bool_]
    """Whether both are within the tolerance."""


class Multibody:
    """Trees of a `World` or a `Batch`, from its `multibody()`. Queries are of its present state and masses.

    The six coordinates of each floating base come first: its origin's position and its rotation vector, whose
    velocities are that origin's and the angular velocity, along the world's axes. The joints follow in the order of the
    world's `joint_names`.
    """

    def __init__(self, source: Arrays, body: str | int | None = None) -> None:
        self._source = source
        member = None if body is None else self._one_body(body)
        self._trees = _native.Trees(source._worlds.model(source._copies[0] if source._copies else 0), member)
        coordinates = self._trees.coordinates()
        self._names = Names("coordinate", [name for name, _ in coordinates])
        self._axes = [index for index, (_, is_axis) in enumerate(coordinates) if is_axis]
        self._state: tuple[Floats | None, Floats | None] = None, None

    @property
    def names(self) -> tuple[str, ...]:
        """The coordinates, in the order of every vector and matrix."""
        return self._names.all

    @property
    def joint_names(self) -> tuple[str, ...]:
        """Those of the coordinates that are among the world's `joint_names`."""
        return tuple(self.names[index] for index in self._axes)

    def at(self, positions: ArrayLike | None = None, velocities: ArrayLike | None = None) -> Multibody:
        """The same trees, to be queried with these positions or velocities. The world is not changed."""
        shape, other = (len(self.names),), copy.copy(self)
        given = (
            self._source._numbers("positions", positions, shape),
            self._source._numbers("velocities", velocities, shape),
        )
        place, rate = (own if new is None else new.copy() for own, new in zip(self._state, given, strict=True))
        other._state = place, rate
        return other

    def positions(self) -> Floats:
        """q, in m and rad."""
        return self._query("positions", len(self.names))

    def velocities(self) -> Floats:
        """v, in m/s and rad/s."""
        return self._query("velocities", len(self.names))

    def mass_matrix(self) -> Floats:
        """M in M v̇ + b = τ, with the armature."""
        entries = len(self._source._copies) * len(self.names) ** 2
        if entries > MOST_ENTRIES:
            raise Error(
                f"the matrices have {entries:,} entries, and may have {MOST_ENTRIES:,}; give multibody() a body"
            )
        return self._query("mass_matrix", len(self.names), len(self.names))

    def bias_forces(self) -> Floats:
        """b: the forces that keep the velocities as they are, against gravity and the Coriolis and centrifugal ones."""
        return self._query("bias_forces", len(self.names))

    def gravity_forces(self) -> Floats:
        """The forces that hold the pose against gravity."""
        return self._query("gravity_forces", len(self.names))

    def inverse_dynamics(self, accelerations: ArrayLike) -> Floats:
        """τ = M v̇ + b. Damping, friction, springs and contacts are not counted."""
        given = self._source._numbers("accelerations", accelerations, (len(self.names),))
        return self._query("inverse_dynamics", len(self.names), given=given)

    def pose(self, body: str | int) -> tuple[Floats, Floats]:
        """The position and the quaternion of a body's frame, by forward kinematics."""
        numbers = self._query("pose", 7, body=self._one_body(body))
        return numbers[..., :3], numbers[..., 3:]

    def jacobian(self, body: str | int, point: ArrayLike = (0.0, 0.0, 0.0)) -> Floats:
        """6 × n: from v to the velocity of a point in the body's frame, then the angular one, in the world's axes."""
        given = self._source._vectors("point", point, ())
        return self._query("jacobian", 6, len(self.names), body=self._one_body(body), given=given)

    def center_of_mass(self) -> Floats:
        """That of the bodies that move, in m."""
        return self._query("center_of_mass", 3)

    def center_of_mass_jacobian(self) -> Floats:
        """3 × n: from v to its velocity."""
        return self._query("center_of_mass_jacobian", 3, len(self.names))

    def inverse_kinematics(
        self,
        bodies: Choice,
        *,
        position: ArrayLike | None = None,
        orientation: ArrayLike | None = None,
        point: ArrayLike = (0.0, 0.0, 0.0),
        coordinates: Choice = None,
        tolerance: float = 1e-6,
        iterations: int = 100,
        restarts: int = 0,
    ) -> IkSolution:
        """Looks near the present positions for ones that put a `point` of each body at its `position`, or turn it so.

        Only the chosen `coordinates` change, which by default are the joints'. Limits hold, and coupled joints follow.
        If `iterations` steps do not lead there, it tries up to `restarts` other starts. The world is not changed.
        """
        source = self._source
        indices, shape = source._layout.bodies.find(bodies)
        if position is None and orientation is None:
            raise Error("no target was given; give position=, orientation= or both")
        targets = (
            source._vectors("point", point, shape),
            source._vectors("position", position, shape),
            source._vectors("orientation", orientation, shape, 4),
        )
        options = (
            None if coordinates is None else self._names.find(coordinates)[0],
            number("tolerance", tolerance),
            whole_number("iterations", iterations, 1, MOST_ITERATIONS),
            whole_number("restarts", restarts, 0, MOST_ITERATIONS),
        )
        flat = self._trees.inverse_kinematics(source._worlds, source._copies, self._state, indices, targets, options)
        rows = flat.reshape(*source._shape, len(self.names) + 3)
        return IkSolution(
            rows[..., :-3], rows[..., self._axes], rows[..., -3], rows[..., -2], np.asarray(rows[..., -1] > 0)
        )

    def _one_body(self, body: str | int) -> int:
        indices, shape = self._source._layout.bodies.find(body)
        if shape:
            raise Error(f"body is {body!r:.80}; give one name or index")
        return indices[0]

    def _query(self, quantity: str, *shape: int, body: int = 0, given: Floats | None = None) -> Floats:
        source = self._source
        flat = self._trees.query(source._worlds, source._copies, quantity, self._state, body, given)
        return flat.reshape(source._shape + shape)

    def __repr__(self) -> str:
        return f"<taut.Multibody of {len(self.names)} coordinates>"


class Dynamics(Arrays):
    """Joint-space queries."""

    def multibody(self, body: str | int | None = None) -> Multibody:
        """The tree of joints that a body is part of, or else all the scene's trees, in generalised coordinates."""
        return Multibody(self, body)
