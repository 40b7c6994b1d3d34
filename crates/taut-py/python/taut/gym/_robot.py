"""A batch of robots in MuJoCo's coordinates, as its documentation's chapter on computation defines them."""

from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._arguments import Floats
from .._batch import Batch
from .._properties import BodyProperties
from .._world import World

Flags: TypeAlias = NDArray[np.bool_]

FREE_POSITIONS = 7
FREE_VELOCITIES = 6


def rotation_matrices(quaternions: Floats) -> Floats:
    """R = (w² - v·v) 1 + 2 v vᵀ + 2 w [v]×, for unit quaternions along the last axis."""
    w = quaternions[..., :1, None]
    v = quaternions[..., 1:]
    skew = np.cross(np.eye(3), v[..., None, :])
    return (2 * w * w - 1) * np.eye(3) + 2 * v[..., :, None] * v[..., None, :] + 2 * w * skew


def turned(matrices: Floats, vectors: Floats) -> Floats:
    """Each vector times its matrix."""
    return (matrices @ vectors[..., None])[..., 0]


class Robot:
    """What the copies of a model share. `free_body` names the one that has a free joint, which comes first."""

    def __init__(self, world: World, free_body: str | None) -> None:
        self.free_body = free_body
        # MuJoCo has no spacers between a body's joints.
        spacers = tuple(f"#{joint}" for joint in world.all_joint_names)
        names = enumerate(world.body_names)
        self.bodies = [index for index, name in names if name != "world" and not name.endswith(spacers)]
        self.gear_ratios = world.gear_ratios()
        self.joint_limits = world.joint_limits()
        self.rest = world.joint_positions()
        self.velocity_count = len(self.rest)
        if free_body:
            self.rest = np.concatenate([world.positions(free_body), world.orientations(free_body), self.rest])
            self.velocity_count += FREE_VELOCITIES

    def place(self, batch: Batch, qpos: Floats, qvel: Floats) -> None:
        """Gives each copy a row of positions and of velocities."""
        if self.free_body:
            turn = qpos[:, 3:FREE_POSITIONS] / np.linalg.norm(qpos[:, 3:FREE_POSITIONS], axis=1, keepdims=True)
            attitude = rotation_matrices(turn)
            spin = turned(attitude, qvel[:, 3:FREE_VELOCITIES])
            arm = turned(attitude, batch.body_properties(self.free_body).center_of_mass)
            velocity = qvel[:, :3] + np.cross(spin, arm)
            batch.set_bodies(
                self.free_body, position=qpos[:, :3], orientation=turn, velocity=velocity, angular_velocity=spin
            )
            qpos = qpos[:, FREE_POSITIONS:]
            qvel = qvel[:, FREE_VELOCITIES:]
        batch.set_joints(position=qpos, velocity=qvel)

    def move_within_limits(self, batch: Batch) -> None:
        """Puts any joint that is past a limit on it. MuJoCo's soft limits do that in a few steps."""
        positions = batch.joint_positions()
        allowed = np.clip(positions, *self.joint_limits.T)
        past = (allowed != positions).any(axis=1)
        batch[past].set_joints(position=allowed[past])


class Reading:
    """One moment of a batch. Each array has MuJoCo's name, and is read when it is first used."""

    def __init__(self, robot: Robot, batch: Batch) -> None:
        self.robot = robot
        self.batch = batch

    @cached_property
    def qpos(self) -> Floats:
        """A free body's position and orientation, and then the joints' positions."""
        joints = self.batch.joint_positions()
        body = self.robot.free_body
        return np.hstack([self.batch.positions(body), self.batch.orientations(body), joints]) if body else joints

    @cached_property
    def qvel(self) -> Floats:
        """A free body's frame's velocity and its spin along its own axes, and then the joints' velocities."""
        joints = self.batch.joint_velocities()
        body = self.robot.free_body
        if not body:
            return joints
        to_body = rotation_matrices(self.qpos[:, 3:FREE_POSITIONS]).swapaxes(1, 2)
        return np.hstack(
            [self.batch.frame_velocities(body), turned(to_body, self.batch.angular_velocities(body)), joints]
        )

    @cached_property
    def is_finite(self) -> Flags:
        """Whether all of `qpos` and `qvel` are."""
        return np.asarray(np.isfinite(self.qpos).all(axis=1) & np.isfinite(self.qvel).all(axis=1))

    @cached_property
    def qfrc_actuator(self) -> Floats:
        """The actuators' force on each joint, but the free one."""
        return self.batch.actuator_forces() @ self.robot.gear_ratios

    @cached_property
    def center(self) -> Floats:
        """The whole robot's centre of mass."""
        return np.asarray((self._masses * self._centers).sum(axis=1) / self._masses.sum(axis=1))

    @cached_property
    def cinert(self) -> Floats:
        """Each body's inertia about `center` (xx, yy, zz, xy, xz, yz), its first moment about it, and its mass."""
        attitudes = rotation_matrices(self.batch.orientations(self.robot.bodies))
        moments = self._masses * self._arms
        outer = moments[..., :, None] * self._arms[..., None, :]
        shifted = np.trace(outer, axis1=2, axis2=3)[..., None, None] * np.eye(3) - outer
        inertias = attitudes @ self._properties.inertia @ attitudes.swapaxes(2, 3) + shifted
        return np.concatenate([inertias[..., [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]], moments, self._masses], axis=2)

    @cached_property
    def cvel(self) -> Floats:
        """Each body's spin, and the velocity that its material would have at `center`."""
        spins = self.batch.angular_velocities(self.robot.bodies)
        return np.concatenate([spins, self.batch.velocities(self.robot.bodies) - np.cross(spins, self._arms)], axis=2)

    @cached_property
    def cfrc_ext(self) -> Floats:
        """The torque of each body's contacts about `center`, and their force."""
        wrenches = self.batch.contact_wrenches(self.robot.bodies)
        forces = wrenches[..., :3]
        return np.concatenate([wrenches[..., 3:] + np.cross(self._arms, forces), forces], axis=2)

    @cached_property
    def _properties(self) -> BodyProperties:
        return self.batch.body_properties(self.robot.bodies)

    @cached_property
    def _masses(self) -> Floats:
        return self._properties.mass[..., None]

    @cached_property
    def _centers(self) -> Floats:
        return self.batch.centers_of_mass(self.robot.bodies)

    @cached_property
    def _arms(self) -> Floats:
        return self._centers - self.center[:, None]
