"""Runs a task's episodes on a batch."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from .. import _native
from .._arguments import Floats, flag, floats, number, spread, whole_number
from .._batch import MOST_COPIES, Batch
from .._errors import Error
from .._scene import load
from .._state import MOST_STEPS
from .._world import MOST_PASSES, World
from ._fixed import InvertedDoublePendulum, InvertedPendulum, Pusher, Reacher
from ._locomotion import Ant, HalfCheetah, Hopper, Humanoid, HumanoidStandup, Swimmer, Walker2d
from ._robot import Flags, Reading, Robot
from ._task import Task, Transition

Info: TypeAlias = dict[str, Any]

LARGEST_SEED = 2**128

_FIXED = (InvertedPendulum, InvertedDoublePendulum, Reacher, Pusher)
_MOBILE = (Swimmer, Hopper, HalfCheetah, Walker2d, Ant, Humanoid, HumanoidStandup)
TASKS: dict[str, type[Task]] = {f"{task.__name__}-v5": task for task in _FIXED + _MOBILE}
"""Each task by its name. Its fields are its arguments."""


def make_task(name: str, arguments: dict[str, Any]) -> Task:
    """Refuses an unknown name or argument."""
    if name not in TASKS:
        raise Error(f"there is no task `{name}`; {_native.suggest(str(name), list(TASKS))}")
    defaults = {field.name: field.default for field in dataclasses.fields(TASKS[name])}
    for argument in arguments:
        if argument not in defaults:
            raise Error(f"{name} takes no `{argument}`; {_native.suggest(argument, list(defaults))}")
    return TASKS[name](**{key: checked(key, value, defaults[key]) for key, value in arguments.items()})


def checked(name: str, value: Any, default: object) -> Any:
    """Refuses a flag, a number or a range that is not of its default's kind."""
    if isinstance(default, bool):
        return flag(name, value)
    if isinstance(default, tuple):
        if np.shape(value) != (2,):
            raise Error(f"{name} is {value!r}; give a lower and an upper bound")
        return tuple(number(name, bound) for bound in value)
    if not isinstance(default, float):
        return value
    amount = float(floats(name, number(name, value)))
    if name == "reset_noise_scale" and amount < 0:
        raise Error(f"{name} is {value!r}; give zero or more")
    return amount


def model_path(file: str) -> Path:
    """A bare name is that of one of Gymnasium's files."""
    return Path(file) if os.path.dirname(file) else Path(gymnasium.__file__).parent / "envs/mujoco/assets" / file


class VectorEnv(gymnasium.vector.VectorEnv[Floats, ArrayLike, NDArray[Any]]):
    """`num_envs` copies of a task, such as `"Hopper-v5"`, with any of the arguments that Gymnasium documents for it.

    An action lasts as long as in Gymnasium, in `steps_per_action` steps; by default, `frame_skip` of them. With
    `autoreset_mode` disabled, a copy whose episode has ended stands still and earns nothing until it is reset.

    `batch` holds the copies. Properties that are set on it are kept from episode to episode.
    """

    def __init__(
        self,
        task: str,
        num_envs: int = 1,
        *,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        steps_per_action: int | None = None,
        precision: Literal["f32", "f64"] = "f32",
        solver: Literal["auto", "iterative", "direct"] = "auto",
        threads: int | None = None,
        render_mode: None = None,
        **arguments: Any,
    ) -> None:
        self._task = make_task(task, arguments)
        self.num_envs = whole_number("num_envs", num_envs, 1, MOST_COPIES)
        if render_mode is not None:
            raise Error(f"render_mode is {render_mode!r}; give None, and watch with `batch.view()`")
        modes = [mode.value for mode in AutoresetMode]
        if not isinstance(autoreset_mode, AutoresetMode) and autoreset_mode not in modes:
            raise Error(f"autoreset_mode is {autoreset_mode!r}; {_native.suggest(str(autoreset_mode), modes)}")
        self.metadata = {"autoreset_mode": AutoresetMode(autoreset_mode), "render_modes": []}
        longest = self._task.episode_steps if max_episode_steps is None else max_episode_steps
        self._episode_steps = whole_number("max_episode_steps", longest, 1, MOST_STEPS)
        frame_skip = whole_number("frame_skip", self._task.frame_skip, 1, MOST_PASSES)
        steps = frame_skip if steps_per_action is None else steps_per_action
        self.steps_per_action = whole_number("steps_per_action", steps, 1, MOST_PASSES)

        scene = load(model_path(self._task.xml_file))
        self._timestep = World(scene, threads=1).dt
        self.dt = self._timestep * frame_skip
        """The time that an action lasts, in s."""
        world = World(scene, dt=self.dt / steps, precision=precision, solver=solver, sleep=False, threads=1)
        self.batch = Batch(world, self.num_envs, threads=threads)
        self._robot = Robot(world, self._task.free_body)

        self._randoms = [np.random.default_rng(seed) for seed in np.random.SeedSequence().spawn(self.num_envs)]
        self._ages = np.zeros(self.num_envs, dtype=np.int64)
        self._ended = np.zeros(self.num_envs, dtype=np.bool_)
        lower, upper = world.control_limits().T.astype(np.float32)
        self.single_action_space = Box(lower, upper)
        self.single_observation_space = Box(-np.inf, np.inf, self._observe().shape[1:], np.float64)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Floats, Info]:
        """Starts every episode again, or those in `options["reset_mask"]`.

        Copy i gets the seed `seed + i`, or its own from a list, and then starts as Gymnasium's does from that seed.
        """
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, dtype=np.bool_)))
        if chosen.dtype != np.bool_ or chosen.shape != (self.num_envs,):
            raise Error(f"reset_mask is {chosen!r:.80}; give {self.num_envs} of True or False")
        seeds = self._seeds(seed)
        if isinstance(seed, int):
            super().reset(seed=seed)
        for index in np.flatnonzero(chosen):
            if seeds[index] is not None:
                self._randoms[index] = np.random.default_rng(seeds[index])
        self._restart(chosen)
        return self._observe(), {}

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Flags, Flags, Info]:
        """Takes an action in each copy. `info` has the reward's terms, and any `x_position` and `x_velocity`.

        An episode also terminates if its simulation diverges.
        """
        controls = floats("actions", actions)
        if controls.shape != self.action_space.shape:
            raise Error(f"actions has the shape {controls.shape}; give {self.action_space.shape}")
        mode = self.metadata["autoreset_mode"]
        running = ~self._ended
        if not self._ages.all():
            self._robot.move_within_limits(self.batch[self._ages == 0])
        stepped = self.batch if running.all() else self.batch[running]
        stepped.set_actuators(control=controls[running])
        stepped.step(self.steps_per_action)
        self._ages += running
        if mode == AutoresetMode.NEXT_STEP:
            self._restart(~running)

        before = self._progress
        observations = self._observe()
        info: Info = {}
        speed = np.zeros(self.num_envs)
        if before is not None and self._progress is not None:
            speed = (self._progress - before) / self.dt
            info = {"x_position": self._now.qpos[:, 0], "x_velocity": speed}
        healthy = self._task.is_healthy(self._now)
        terms = self._task.rewards(Transition(controls, self._now, speed, healthy, self._timestep))
        rewards = np.where(running, sum(terms.values()), 0.0)
        info = {name: np.where(running, values, 0.0) for name, values in (info | terms).items()}
        info |= {f"_{name}": running for name in info}

        terminated = running & ((~healthy & self._task.ends_when_unhealthy()) | self.batch.diverged())
        truncated = running & (self._ages >= self._episode_steps)
        self._ended |= terminated | truncated
        if mode == AutoresetMode.SAME_STEP and self._ended.any():
            info = self._with_final(info, observations)
            self._restart(self._ended.copy())
            observations = self._observe()
        return observations, rewards, terminated, truncated, info

    def state(self) -> tuple[Floats, Floats]:
        """Each copy's `qpos` and `qvel`, as MuJoCo has them."""
        now = Reading(self._robot, self.batch)
        return now.qpos, now.qvel

    def set_state(self, qpos: ArrayLike, qvel: ArrayLike) -> Floats:
        """Gives each copy a `qpos` and a `qvel`, and returns the observations."""
        positions = spread("qpos", qpos, (self.num_envs,), width=len(self._robot.rest))
        velocities = spread("qvel", qvel, (self.num_envs,), width=self._robot.velocity_count)
        self._robot.place(self.batch, positions.reshape(self.num_envs, -1), velocities.reshape(self.num_envs, -1))
        return self._observe()

    def _seeds(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if not isinstance(seed, Sequence | np.ndarray):
            first = whole_number("seed", seed, 0, LARGEST_SEED)
            return list(range(first, first + self.num_envs))
        if len(seed) != self.num_envs:
            raise Error(f"there are {len(seed)} seeds for {self.num_envs} copies; give one number, or one for each")
        return [None if each is None else whole_number("a seed", each, 0, LARGEST_SEED) for each in seed]

    def _restart(self, chosen: Flags) -> None:
        if not chosen.any():
            return
        starts = [self._task.start(self._robot, self._randoms[index]) for index in np.flatnonzero(chosen)]
        qpos, qvel = (np.array(part) for part in zip(*starts, strict=True))
        copies = self.batch[chosen]
        copies.reset()
        self._robot.place(copies, qpos, qvel)
        self._ages[chosen] = 0
        self._ended[chosen] = False

    def _observe(self) -> Floats:
        self._now = Reading(self._robot, self.batch)
        self._progress = self._task.progress(self._now)
        return self._task.observe(self._now)

    def _with_final(self, info: Info, observations: Floats) -> Info:
        """Moves what the last step of an episode gave to where Gymnasium keeps it, once the next has begun."""
        ended = self._ended.copy()
        final = np.full(self.num_envs, None, dtype=object)
        for index in np.flatnonzero(ended):
            final[index] = observations[index]
        own = {name: values & ~ended if name.startswith("_") else values for name, values in info.items()}
        last = {name: values & ended if name.startswith("_") else values for name, values in info.items()}
        return own | {"final_obs": final, "_final_obs": ended, "final_info": last, "_final_info": ended}
