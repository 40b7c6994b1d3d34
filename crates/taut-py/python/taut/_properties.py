"""Masses, friction, gains and their like, which may change while a world runs and are kept through a reset."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Choice, Floats, Shape, floats
from ._arrays import Arrays
from ._errors import Error

# An inertia that was turned by matrices in single precision is still this symmetric, as a share of its trace.
SYMMETRY = 1e-5


@dataclass(frozen=True, eq=False)
class BodyProperties:
    """Each body's own, whatever is welded to it."""

    mass: Floats
    """In kg."""
    center_of_mass: Floats
    """In m in the body's frame."""
    inertia: Floats
    """3 × 3, about the centre of mass and along the body's axes, in kg·m²."""
    friction: Floats
    """The greatest among its colliders; NaN if it has none."""


@dataclass(frozen=True, eq=False)
class JointProperties:
    """Each axis's own. Units are m and N for a slide, rad and N·m for a turn."""

    damping: Floats
    friction: Floats
    armature: Floats
    servo_stiffness: Floats
    """As `set_gains` takes it; NaN if the servo is rigid, or is given by a frequency."""
    servo_damping: Floats
    """Likewise."""


@dataclass(frozen=True, eq=False)
class ActuatorProperties:
    """For a length l and an activation a, the force is (gain · (1, l, l')) a + bias · (1, l, l')."""

    gain: Floats
    bias: Floats


class Properties(Arrays):
    """What is not given is kept."""

    def body_properties(self, bodies: Choice = None) -> BodyProperties:
        """The masses and friction."""
        rows = self._read("body_properties", self._layout.bodies, bodies, 14)
        inertia = rows[..., 4:13].reshape(*rows.shape[:-1], 3, 3)
        return BodyProperties(rows[..., 0], rows[..., 1:4], inertia, rows[..., 13])

    def joint_properties(self, joints: Choice = None) -> JointProperties:
        """The damping, dry friction, armature and gains."""
        return JointProperties(*np.moveaxis(self._read("joint_properties", self._layout.joints, joints, 5), -1, 0))

    def actuator_properties(self, actuators: Choice = None) -> ActuatorProperties:
        """The gains and biases. A position servo has the gain (kp, 0, 0) and the bias (0, -kp, -kv)."""
        rows = self._read("actuator_properties", self._layout.actuators, actuators, 6)
        return ActuatorProperties(rows[..., :3], rows[..., 3:])

    def set_body_properties(
        self,
        bodies: Choice = None,
        *,
        mass: ArrayLike | None = None,
        center_of_mass: ArrayLike | None = None,
        inertia: ArrayLike | None = None,
        friction: ArrayLike | None = None,
    ) -> None:
        """Sets what `body_properties` gives. A `mass` with no `inertia` scales the inertia with it.

        `friction` goes to all of a body's colliders. Each body's frame goes on moving as it did.
        """
        indices, shape = self._layout.bodies.find(bodies)
        parts = (
            self._amounts("mass", mass, shape),
            self._vectors("center_of_mass", center_of_mass, shape),
            None if inertia is None else self._tensors(inertia, shape),
            self._amounts("friction", friction, shape),
        )
        self._worlds.set_body_properties(self._copies, indices, parts)

    def set_joint_properties(
        self,
        joints: Choice = None,
        *,
        damping: ArrayLike | None = None,
        friction: ArrayLike | None = None,
        armature: ArrayLike | None = None,
    ) -> None:
        """Sets viscous damping, dry friction, or the inertia on the axis alone."""
        indices, shape = self._layout.joints.find(joints)
        given = {"damping": damping, "friction": friction, "armature": armature}
        parts = [self._amounts(name, value, shape) for name, value in given.items()]
        self._worlds.set_joint_properties(self._copies, indices, parts)

    def set_actuator_properties(
        self, actuators: Choice = None, *, gain: ArrayLike | None = None, bias: ArrayLike | None = None
    ) -> None:
        """Sets what `actuator_properties` gives."""
        indices, shape = self._layout.actuators.find(actuators)
        parts = self._vectors("gain", gain, shape), self._vectors("bias", bias, shape)
        self._worlds.set_actuator_properties(self._copies, indices, parts)

    def set_gains(self, joints: Choice = None, *, stiffness: ArrayLike, damping: ArrayLike) -> None:
        """Makes the position servos of `drive` PD controllers, in N/m and N·s/m, or N·m/rad and N·m·s/rad."""
        indices, shape = self._layout.joints.find(joints)
        given = {"stiffness": stiffness, "damping": damping}
        gains = [self._amounts(name, floats(name, value), shape) for name, value in given.items()]
        self._worlds.set_gains(self._copies, indices, gains)

    def clear_gains(self, joints: Choice = None) -> None:
        """Makes position servos rigid again. A full command keeps its position alone, or else its velocity."""
        self._worlds.set_gains(self._copies, self._layout.joints.find(joints)[0], (None, None))

    def _tensors(self, inertia: ArrayLike, shape: Shape) -> Floats | None:
        tensors = floats("inertia", inertia)
        if tensors.shape[-2:] != (3, 3):
            raise Error(f"inertia has the shape {tensors.shape}; give 3 × 3 for each body, as np.diag(moments) does")
        lopsided = np.abs(tensors - np.swapaxes(tensors, -1, -2)).max(axis=(-1, -2))
        if (lopsided > SYMMETRY * np.abs(np.trace(tensors, axis1=-1, axis2=-2))).any():
            raise Error("inertia is not symmetric; give the same products on both sides of the diagonal")
        return self._vectors("inertia", tensors, (*shape, 3))
