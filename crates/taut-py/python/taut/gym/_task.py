"""What a task says: how an episode starts, what is seen and earned, and when it ends."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np

from .._arguments import Floats
from ._robot import Flags, Reading, Robot

Range: TypeAlias = tuple[float, float]
Terms: TypeAlias = dict[str, Floats]


def squares(array: Floats) -> Floats:
    """The sum of the squares in each copy's row."""
    return np.asarray(np.square(array).sum(axis=tuple(range(1, array.ndim))))


def within(values: Floats, bounds: Range) -> Flags:
    """Whether each is strictly between the bounds."""
    return (bounds[0] < values) & (values < bounds[1])


def joined(*parts: Floats) -> Floats:
    """One row for each copy, from those of several arrays."""
    return np.concatenate([part.reshape(len(part), -1) for part in parts], axis=1)


@dataclass(frozen=True)
class Transition:
    """One action in each copy, and what came of it."""

    actions: Floats
    now: Reading
    speed: Floats
    """The change in the task's `progress` over the action's time."""
    healthy: Flags
    timestep: float
    """The model file's, in s."""


@dataclass(frozen=True, kw_only=True)
class Task(ABC):
    """Its fields are the arguments that Gymnasium documents for it."""

    xml_file: str
    frame_skip: int

    episode_steps: ClassVar[int] = 1000
    free_body: ClassVar[str | None] = None

    @abstractmethod
    def start(self, robot: Robot, random: np.random.Generator) -> tuple[Floats, Floats]:
        """Draws one episode's first `qpos` and `qvel`."""

    @abstractmethod
    def observe(self, now: Reading) -> Floats:
        """A row for each copy."""

    @abstractmethod
    def rewards(self, step: Transition) -> Terms:
        """The terms that add up to the reward, by their names in `info`."""

    def progress(self, now: Reading) -> Floats | None:
        """How far each copy has come along x, if the task is to travel."""
        return None

    def is_healthy(self, now: Reading) -> Flags:
        """Whether each copy is fit to go on."""
        return np.ones(len(now.batch), dtype=np.bool_)

    def ends_when_unhealthy(self) -> bool:
        """Whether an episode terminates then."""
        return True


@dataclass(frozen=True, kw_only=True)
class NoisyStart(Task):
    """A task that starts near the model's own pose."""

    reset_noise_scale: float

    normal_velocities: ClassVar[bool] = False
    """Whether their noise is normal, where that of the positions is uniform."""

    def start(self, robot: Robot, random: np.random.Generator) -> tuple[Floats, Floats]:
        scale = self.reset_noise_scale
        qpos = robot.rest + random.uniform(-scale, scale, len(robot.rest))
        if self.normal_velocities:
            return qpos, scale * random.standard_normal(robot.velocity_count)
        return qpos, random.uniform(-scale, scale, robot.velocity_count)
