"""Bodies and welds that come and go while a world runs, and the wrenches in joints."""

import math
from collections.abc import Iterable

from . import _native
from ._arguments import Choice, Floats, Shape, number
from ._arrays import Arrays
from ._errors import Error
from ._scene import Scene


class Edits(Arrays):
    """`joints` here are whole joints, as in `all_joint_names`, or added welds by their names."""

    @property
    def all_joint_names(self) -> tuple[str, ...]:
        """Every joint of the scene, welds included, in the order of `joint_wrenches`."""
        return self._layout.all_joints.all

    def joint_wrenches(self, joints: Choice = None) -> Floats:
        """The mean force in N, then the torque in N·m, of each joint on its child over the last step.

        They are along the world's axes, about the joint's frame on the child, and count its motor too. A joint that is
        gone gives NaN, and so does a rigid weld in a loop of rigid welds.
        """
        names, shape = self._whole_joints(joints)
        return self._worlds.joint_wrenches(self._copies, names).reshape(*self._shape, *shape, 6)

    def add_body(self, name: str, **keys: object) -> None:
        """Adds a body with the keys of `Scene.add_body`, at the end of `body_names`. A reset puts it back as it came.

        Every copy of a batch gets it.
        """
        if not isinstance(name, str) or name in self._layout.bodies.all:
            raise Error(f"the name is {name!r}; give text that no body has, not even one that was removed")
        if "group" in keys:
            raise Error("a running world does not know its groups by name; give `category` and `mask` instead")
        starts = self._starts_to_extend()
        scene = Scene()._add("body", {"name": name} | keys)
        self._worlds.add_bodies(scene._check(), starts)
        self._layout.follow_bodies(self._worlds.model(0))

    def remove_bodies(self, bodies: str | int | Iterable[str | int]) -> None:
        """Removes bodies, all that is rigidly welded to them, and their joints, until the next reset.

        They keep their places in the arrays, where they read as NaN and what is written is passed over.
        """
        self._worlds.remove_bodies(self._copies, self._layout.bodies.find(bodies)[0])

    def add_weld(
        self,
        name: str,
        *,
        child: str | int,
        parent: str | int | None = None,
        break_force: float = math.inf,
        break_torque: float = math.inf,
    ) -> None:
        """Welds a body to another, or to the world, as they now lie, until the next reset.

        The weld is at the child's origin, and the two no longer collide. Its name may be used again once it is gone.
        """
        if not isinstance(name, str):
            raise Error(f"the name is {name!r}; give text")
        ends = None if parent is None else self._one_body("parent", parent), self._one_body("child", child)
        limits = [number("break_force", break_force), number("break_torque", break_torque)]
        self._worlds.add_weld(self._copies, name, ends, limits)
        self._layout.welds |= {name}

    def remove_joints(self, joints: str | int | Iterable[str | int]) -> None:
        """Removes added welds, or joints of the scene until the next reset. Those that are gone are passed over."""
        self._worlds.remove_joints(self._copies, self._whole_joints(joints)[0])

    def _starts_to_extend(self) -> _native.Worlds | None:
        """The worlds that a reset copies, if they must get an added body too."""
        return None

    def _one_body(self, field: str, body: str | int) -> int:
        indices, shape = self._layout.bodies.find(body)
        if shape:
            raise Error(f"{field} is {body!r}; give the name or index of one body")
        return indices[0]

    def _whole_joints(self, joints: Choice) -> tuple[list[str], Shape]:
        if isinstance(joints, Iterable) and not isinstance(joints, str):
            names = [name for joint in joints for name in self._whole_joints(joint)[0]]
            return names, (len(names),)
        if isinstance(joints, str) and joints in self._layout.welds:
            return [joints], ()
        indices, shape = self._layout.all_joints.find(joints)
        return [self.all_joint_names[index] for index in indices], shape
