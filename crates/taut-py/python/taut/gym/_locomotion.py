"""The tasks whose robots swim, hop, walk or stand up."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from .._arguments import Floats
from ._robot import Flags, Reading
from ._task import NoisyStart, Range, Terms, Transition, joined, squares, within


@dataclass(frozen=True, kw_only=True)
class Mobile(NoisyStart):
    """A robot that need not see where it is."""

    ctrl_cost_weight: float
    exclude_current_positions_from_observation: bool = True

    # How many of the first positions say that.
    place_count: ClassVar[int] = 1
    # Velocities are seen up to this size.
    fastest_seen: ClassVar[float] = math.inf

    def observe(self, now: Reading) -> Floats:
        first = self.place_count if self.exclude_current_positions_from_observation else 0
        return joined(now.qpos[:, first:], np.clip(now.qvel, -self.fastest_seen, self.fastest_seen))


@dataclass(frozen=True, kw_only=True)
class Runner(Mobile):
    """Travel along x, with small actions."""

    forward_reward_weight: float = 1.0

    def progress(self, now: Reading) -> Floats:
        return now.qpos[:, 0]

    def rewards(self, step: Transition) -> Terms:
        return {
            "reward_forward": self.forward_reward_weight * step.speed,
            "reward_ctrl": -self.ctrl_cost_weight * squares(step.actions),
        }


@dataclass(frozen=True, kw_only=True)
class UprightRunner(Runner):
    """The same, without falling."""

    healthy_z_range: Range
    healthy_reward: float = 1.0
    terminate_when_unhealthy: bool = True

    def ends_when_unhealthy(self) -> bool:
        return self.terminate_when_unhealthy

    def is_healthy(self, now: Reading) -> Flags:
        return now.is_finite & within(now.qpos[:, self.place_count], self.healthy_z_range)

    def rewards(self, step: Transition) -> Terms:
        return super().rewards(step) | {"reward_survive": np.where(step.healthy, self.healthy_reward, 0.0)}


@dataclass(frozen=True, kw_only=True)
class Swimmer(Runner):
    """Three links in a viscous fluid."""

    xml_file: str = "swimmer.xml"
    frame_skip: int = 4
    reset_noise_scale: float = 0.1
    ctrl_cost_weight: float = 1e-4

    place_count: ClassVar[int] = 2


@dataclass(frozen=True, kw_only=True)
class HalfCheetah(Runner):
    """A planar cat with two legs."""

    xml_file: str = "half_cheetah.xml"
    frame_skip: int = 5
    reset_noise_scale: float = 0.1
    ctrl_cost_weight: float = 0.1

    normal_velocities: ClassVar[bool] = True


@dataclass(frozen=True, kw_only=True)
class Walker2d(UprightRunner):
    """A planar biped."""

    xml_file: str = "walker2d_v5.xml"
    frame_skip: int = 4
    reset_noise_scale: float = 5e-3
    ctrl_cost_weight: float = 1e-3
    healthy_z_range: Range = (0.8, 2.0)
    healthy_angle_range: Range = (-1.0, 1.0)

    fastest_seen: ClassVar[float] = 10.0

    def is_healthy(self, now: Reading) -> Flags:
        return super().is_healthy(now) & within(now.qpos[:, 2], self.healthy_angle_range)


@dataclass(frozen=True, kw_only=True)
class Hopper(Walker2d):
    """One planar leg."""

    xml_file: str = "hopper.xml"
    healthy_z_range: Range = (0.7, math.inf)
    healthy_angle_range: Range = (-0.2, 0.2)
    healthy_state_range: Range = (-100.0, 100.0)

    def is_healthy(self, now: Reading) -> Flags:
        in_range = within(joined(now.qpos[:, 2:], now.qvel), self.healthy_state_range)
        return np.asarray(super().is_healthy(now) & in_range.all(axis=1))


@dataclass(frozen=True, kw_only=True)
class Ant(UprightRunner):
    """A quadruped."""

    xml_file: str = "ant.xml"
    frame_skip: int = 5
    reset_noise_scale: float = 0.1
    ctrl_cost_weight: float = 0.5
    healthy_z_range: Range = (0.2, 1.0)
    contact_cost_weight: float = 5e-4
    contact_force_range: Range = (-1.0, 1.0)
    main_body: str | int = 1
    include_cfrc_ext_in_observation: bool = True

    free_body: ClassVar[str] = "torso"
    normal_velocities: ClassVar[bool] = True
    place_count: ClassVar[int] = 2

    def progress(self, now: Reading) -> Floats:
        # MuJoCo counts the world as body 0.
        body = self.main_body if isinstance(self.main_body, str) else now.robot.bodies[self.main_body - 1]
        return now.batch.positions(body)[:, 0]

    def observe(self, now: Reading) -> Floats:
        seen = super().observe(now)
        return joined(seen, self._contacts(now)) if self.include_cfrc_ext_in_observation else seen

    def rewards(self, step: Transition) -> Terms:
        return super().rewards(step) | {"reward_contact": -self.contact_cost_weight * squares(self._contacts(step.now))}

    def _contacts(self, now: Reading) -> Floats:
        return np.clip(now.cfrc_ext, *self.contact_force_range)


@dataclass(frozen=True, kw_only=True)
class HumanoidBody(Mobile):
    """What the humanoid sees."""

    frame_skip: int = 5
    reset_noise_scale: float = 1e-2
    ctrl_cost_weight: float = 0.1
    include_cinert_in_observation: bool = True
    include_cvel_in_observation: bool = True
    include_qfrc_actuator_in_observation: bool = True
    include_cfrc_ext_in_observation: bool = True

    free_body: ClassVar[str] = "torso"
    place_count: ClassVar[int] = 2

    def observe(self, now: Reading) -> Floats:
        names = ("cinert", "cvel", "qfrc_actuator", "cfrc_ext")
        included = [getattr(now, name) for name in names if getattr(self, f"include_{name}_in_observation")]
        return joined(super().observe(now), *included)


@dataclass(frozen=True, kw_only=True)
class Humanoid(HumanoidBody, UprightRunner):
    """A biped with arms."""

    xml_file: str = "humanoid.xml"
    forward_reward_weight: float = 1.25
    healthy_reward: float = 5.0
    healthy_z_range: Range = (1.0, 2.0)
    contact_cost_weight: float = 5e-7
    contact_cost_range: Range = (-math.inf, 10.0)

    def progress(self, now: Reading) -> Floats:
        return now.center[:, 0]

    def rewards(self, step: Transition) -> Terms:
        cost = np.clip(self.contact_cost_weight * squares(step.now.cfrc_ext), *self.contact_cost_range)
        return super().rewards(step) | {"reward_contact": -cost}


@dataclass(frozen=True, kw_only=True)
class HumanoidStandup(HumanoidBody):
    """The same, to raise from the floor."""

    xml_file: str = "humanoidstandup.xml"
    uph_cost_weight: float = 1.0
    impact_cost_weight: float = 0.5e-6
    impact_cost_range: Range = (-math.inf, 10.0)

    def rewards(self, step: Transition) -> Terms:
        impact = np.clip(self.impact_cost_weight * squares(step.now.cfrc_ext), *self.impact_cost_range)
        return {
            "reward_linup": self.uph_cost_weight * step.now.qpos[:, 2] / step.timestep,
            "reward_quadctrl": -self.ctrl_cost_weight * squares(step.actions),
            "reward_impact": -impact,
            "reward_survive": np.ones(len(impact)),
        }
