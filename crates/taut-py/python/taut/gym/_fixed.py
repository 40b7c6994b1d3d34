"""The tasks whose robots have a fixed base: the pendulums and the arms."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from .._arguments import Floats
from ._robot import Flags, Reading, Robot, rotation_matrices
from ._task import NoisyStart, Task, Terms, Transition, joined, squares

# The most that an arm's joint moves at the start, in rad/s.
START_SPEED = 0.005


@dataclass(frozen=True, kw_only=True)
class InvertedPendulum(NoisyStart):
    """Balance a pole on a cart."""

    xml_file: str = "inverted_pendulum.xml"
    frame_skip: int = 2
    reset_noise_scale: float = 0.01

    FALLEN: ClassVar[float] = 0.2

    def observe(self, now: Reading) -> Floats:
        return joined(now.qpos, now.qvel)

    def is_healthy(self, now: Reading) -> Flags:
        return now.is_finite & (np.abs(now.qpos[:, 1]) <= self.FALLEN)

    def rewards(self, step: Transition) -> Terms:
        return {"reward_survive": step.healthy.astype(np.float64)}


@dataclass(frozen=True, kw_only=True)
class InvertedDoublePendulum(NoisyStart):
    """Balance two poles on a cart."""

    xml_file: str = "inverted_double_pendulum.xml"
    frame_skip: int = 5
    reset_noise_scale: float = 0.1
    healthy_reward: float = 10.0

    normal_velocities: ClassVar[bool] = True
    POLE_LENGTH: ClassVar[float] = 0.6
    # Velocities and forces are seen up to this size.
    CLIP: ClassVar[float] = 10.0
    # A cart this near to its rail's end, in m, may have touched it in the last step.
    STOP_MARGIN: ClassVar[float] = 1e-3

    def observe(self, now: Reading) -> Floats:
        angles = now.qpos[:, 1:]
        rates = joined(now.qvel, self._stop_force(now))
        return joined(now.qpos[:, 0], np.sin(angles), np.cos(angles), np.clip(rates, -self.CLIP, self.CLIP))

    def is_healthy(self, now: Reading) -> Flags:
        return self._tip(now)[:, 2] > 1

    def rewards(self, step: Transition) -> Terms:
        x, _, height = self._tip(step.now).T
        return {
            "reward_survive": self.healthy_reward * step.healthy,
            "distance_penalty": -(0.01 * x**2 + (height - 2) ** 2),
            "velocity_penalty": -(step.now.qvel[:, 1:] ** 2 @ [1e-3, 5e-3]),
        }

    def _tip(self, now: Reading) -> Floats:
        along = rotation_matrices(now.batch.orientations("pole2"))[..., 2]
        return now.batch.positions("pole2") + self.POLE_LENGTH * along

    def _stop_force(self, now: Reading) -> Floats:
        """The force of the rail's end on the cart: its joint's effort, less the motor's and the damper's."""
        lower, upper = now.robot.joint_limits[0]
        at_stop = (now.qpos[:, 0] < lower + self.STOP_MARGIN) | (now.qpos[:, 0] > upper - self.STOP_MARGIN)
        if not at_stop.any():
            return np.zeros(len(at_stop))
        damper = -now.batch.joint_properties(0).damping * now.qvel[:, 0]
        return np.where(at_stop, now.batch.joint_efforts(0) - now.qfrc_actuator[:, 0] - damper, 0.0)


@dataclass(frozen=True, kw_only=True)
class Reacher(Task):
    """Bring a planar arm's tip to a target."""

    xml_file: str = "reacher.xml"
    frame_skip: int = 2
    reward_dist_weight: float = 1.0
    reward_control_weight: float = 1.0

    episode_steps: ClassVar[int] = 50
    START_ANGLE: ClassVar[float] = 0.1
    TARGET_RADIUS: ClassVar[float] = 0.2

    def start(self, robot: Robot, random: np.random.Generator) -> tuple[Floats, Floats]:
        qpos = robot.rest + random.uniform(-self.START_ANGLE, self.START_ANGLE, len(robot.rest))
        qpos[-2:] = np.inf
        while np.linalg.norm(qpos[-2:]) >= self.TARGET_RADIUS:
            qpos[-2:] = random.uniform(-self.TARGET_RADIUS, self.TARGET_RADIUS, 2)
        qvel = random.uniform(-START_SPEED, START_SPEED, robot.velocity_count)
        qvel[-2:] = 0.0
        return qpos, qvel

    def observe(self, now: Reading) -> Floats:
        angles = now.qpos[:, :2]
        return joined(np.cos(angles), np.sin(angles), now.qpos[:, 2:], now.qvel[:, :2], self._miss(now)[:, :2])

    def rewards(self, step: Transition) -> Terms:
        return {
            "reward_dist": -self.reward_dist_weight * np.sqrt(squares(self._miss(step.now))),
            "reward_ctrl": -self.reward_control_weight * squares(step.actions),
        }

    def _miss(self, now: Reading) -> Floats:
        return now.batch.positions("fingertip") - now.batch.positions("target")


@dataclass(frozen=True, kw_only=True)
class Pusher(Task):
    """Push a cylinder to a goal with an arm of seven joints."""

    xml_file: str = "pusher_v5.xml"
    frame_skip: int = 5
    reward_near_weight: float = 0.5
    reward_dist_weight: float = 1.0
    reward_control_weight: float = 0.1

    episode_steps: ClassVar[int] = 100
    ARM_JOINTS: ClassVar[int] = 7
    BODIES: ClassVar[tuple[str, ...]] = ("tips_arm", "object", "goal")
    # The cylinder starts farther than this from the goal, in m.
    LEAST_DISTANCE: ClassVar[float] = 0.17

    def start(self, robot: Robot, random: np.random.Generator) -> tuple[Floats, Floats]:
        place = np.zeros(2)
        while np.linalg.norm(place) <= self.LEAST_DISTANCE:
            place = random.uniform([-0.3, -0.2], [0.0, 0.2])
        qvel = random.uniform(-START_SPEED, START_SPEED, robot.velocity_count)
        qvel[self.ARM_JOINTS :] = 0.0
        return np.concatenate([robot.rest[: self.ARM_JOINTS], place, np.zeros(2)]), qvel

    def observe(self, now: Reading) -> Floats:
        arm = slice(self.ARM_JOINTS)
        return joined(now.qpos[:, arm], now.qvel[:, arm], now.batch.positions(self.BODIES))

    def rewards(self, step: Transition) -> Terms:
        near, far = np.linalg.norm(np.diff(step.now.batch.positions(self.BODIES), axis=1), axis=2).T
        return {
            "reward_dist": -self.reward_dist_weight * far,
            "reward_ctrl": -self.reward_control_weight * squares(step.actions),
            "reward_near": -self.reward_near_weight * near,
        }
