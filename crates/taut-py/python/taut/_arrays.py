"""What the parts of `World` and `Batch` stand on: names, and arrays with a first axis for any copies."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import Choice, Floats, Names, Shape, spread
from ._errors import Error


class Layout:
    """What worlds must have in common to share arrays."""

    def __init__(self, model: _native.Model, welds: frozenset[str] = frozenset()) -> None:
        self.follow_bodies(model)
        self.joints = Names("joint", model.joint_names(), "joint that can move")
        self.all_joints = Names("joint", model.all_joint_names())
        # The welds that have been added, whose names stay good when a reset has taken them from every copy.
        self.welds = welds
        self.actuators = Names("actuator", model.actuator_names())
        self.sensors = Names("sensor", [name for name, _ in model.sensors()])
        self.sensor_widths = tuple(width for _, width in model.sensors())
        self.cameras = Names("camera", [name for name, *_ in model.cameras()])
        self.camera_sizes = tuple((width, height) for _, width, height in model.cameras())
        self.keyframes = tuple(model.keyframe_names())
        self.dt = model.dt

    def follow_bodies(self, model: _native.Model) -> None:
        """Takes on the bodies of a model that is otherwise the same."""
        self.bodies = Names("body", model.body_names())
        self.own_bodies = self.bodies.all[: len(self.bodies.all) - model.added_bodies]

    def require_same(self, other: "Layout", *, but_for_added_bodies: bool = False) -> None:
        """Refuses a world that cannot stand in for this one."""
        same_bodies = self.bodies.all == other.bodies.all
        same_bodies |= but_for_added_bodies and self.own_bodies == other.own_bodies
        if not same_bodies or self.joints.all != other.joints.all:
            raise Error("the worlds have different bodies or joints; give worlds with the same names in the same order")
        if self._rig() != other._rig():
            raise Error("the worlds have different actuators or sensors; give worlds with the same ones in one order")
        if self.dt != other.dt:
            raise Error(f"the worlds have time steps of {self.dt} s and {other.dt} s; give them the same one")

    def _rig(self) -> tuple[object, ...]:
        return self.actuators.all, self.sensors.all, self.sensor_widths


class Arrays:
    """Some copies of the worlds that one native object holds."""

    _worlds: _native.Worlds
    _layout: Layout
    _copies: list[int]
    _shape: Shape
    _threads: int

    def _read(self, quantity: str, names: Names, choice: Choice, *width: int) -> Floats:
        indices, shape = names.find(choice)
        return self._worlds.read(quantity, self._copies, indices).reshape(self._shape + shape + width)

    def _read_limits(
        self, of_model: Callable[[_native.Model], list[list[float]]], names: Names, choice: Choice
    ) -> Floats:
        indices, shape = names.find(choice)
        limits = [of_model(self._worlds.model(copy)) for copy in self._copies]
        return np.array([[each[index] for index in indices] for each in limits]).reshape(*self._shape, *shape, 2)

    def _numbers(self, name: str, value: ArrayLike | None, shape: Shape) -> Floats | None:
        return None if value is None else spread(name, value, self._shape + shape)

    def _amounts(self, name: str, value: ArrayLike | None, shape: Shape) -> Floats | None:
        """Numbers that cannot be negative."""
        numbers = self._numbers(name, value, shape)
        if numbers is not None and (numbers < 0).any():
            raise Error(f"{name} is {numbers.min()}; give zero or more")
        return numbers

    def _vectors(self, name: str, value: ArrayLike | None, shape: Shape, width: int = 3) -> Floats | None:
        return None if value is None else spread(name, value, self._shape + shape, width=width)
