"""Actuators and sensors."""

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import Choice, Floats
from ._arrays import Arrays
from ._errors import Error


class Actuators(Arrays):
    """`actuators` and `sensors` are chosen as bodies are."""

    @property
    def actuator_names(self) -> tuple[str, ...]:
        """Every actuator, in the order of the arrays."""
        return self._layout.actuators.all

    @property
    def sensor_names(self) -> tuple[str, ...]:
        """Every sensor, in the order of `sensors()`."""
        return self._layout.sensors.all

    def controls(self, actuators: Choice = None) -> Floats:
        """The controls as they were given, before any clamp."""
        return self._read("controls", self._layout.actuators, actuators)

    def activations(self, actuators: Choice = None) -> Floats:
        """What multiplies each gain. For an actuator with no dynamics, that is its clamped control."""
        return self._read("activations", self._layout.actuators, actuators)

    def actuator_forces(self, actuators: Choice = None) -> Floats:
        """The force along each transmission in the present state, before the gear."""
        return self._read("actuator_forces", self._layout.actuators, actuators)

    def control_limits(self, actuators: Choice = None) -> Floats:
        """The range to which each control is clamped, along a last axis of two. It may be infinite."""
        return self._read_limits(_native.Model.control_limits, self._layout.actuators, actuators)

    def gear_ratios(self) -> Floats:
        """Actuators × joints: what each actuator's force is multiplied by on each axis. A tendon's path is left out."""
        ratios = [self._worlds.model(copy).gear_ratios() for copy in self._copies]
        return np.array(ratios).reshape(*self._shape, len(self.actuator_names), len(self._layout.joints.all))

    def set_actuators(
        self, actuators: Choice = None, *, control: ArrayLike | None = None, activation: ArrayLike | None = None
    ) -> None:
        """Sets controls, which hold until the next, or activations. A control takes its joints back from `drive`."""
        indices, shape = self._layout.actuators.find(actuators)
        if control is None and activation is None:
            raise Error("no value was given; give control= or activation=")
        parts = self._numbers("control", control, shape), self._numbers("activation", activation, shape)
        self._worlds.set_actuators(self._copies, indices, parts)

    def sensors(self, sensors: Choice = None) -> Floats:
        """The sensors' numbers, one sensor after another along the last axis."""
        widths = self._layout.sensor_widths
        indices, _ = self._layout.sensors.find(sensors)
        numbers = self._worlds.sensors(self._copies).reshape(*self._shape, sum(widths))
        if sensors is None:
            return numbers
        ends = np.cumsum(widths)
        return numbers[..., [place for index in indices for place in range(ends[index] - widths[index], ends[index])]]
