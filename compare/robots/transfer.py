"""Trains policies in MuJoCo and in taut, and measures how much of its return each keeps in the other.

    pip install . "gymnasium[mujoco]"
    python3 compare/robots/transfer.py --policies policies

The search is that of the example `walker.py`. A policy is the one, of those after each tenth round, that does best in
the engine that it was trained in. It is then judged in every engine, on other starts. All runs on one core.

`stiff` is MuJoCo with contacts and limits that are nearly rigid and inelastic, which shows what their softness does.
"""

import argparse
import dataclasses
import itertools
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import gymnasium
import mujoco
import numpy as np
import taut.gym
from gymnasium.envs.mujoco.mujoco_env import MujocoEnv

sys.path.insert(0, str(Path(__file__).parents[2] / "crates/taut-py/examples"))
from walker import DIRECTIONS, STEPS_PER_ACTION, Episodes, Flags, Floats, Policy, play, policy_shape, search  # noqa: E402

ENGINES = ("mujoco", "stiff", "taut")
# Each task's rounds of training, and the most actions in an episode of it. Those that judge have the usual 1,000.
TRAINING = {"Hopper-v5": (150, 1000), "HalfCheetah-v5": (100, 300)}
STIFF_STEP = 0.001
JUDGED_STEPS = 1000
ROUNDS_PER_CHECK = 10
CHECK_SEEDS = list(range(100, 104))
JUDGE_SEEDS = list(range(20))
# Many searches learn only to dive forward, which any engine rewards alike. A hopper that stands still gets this.
LEAST_RETURN = 1000
MOST_SEEDS = 20


def stiffen(env: MujocoEnv) -> None:
    """Short steps, the least time constant that they allow, and enough damping that nothing bounces."""
    model = env.model
    env.frame_skip = round(env.dt / STIFF_STEP)
    model.opt.timestep = STIFF_STEP
    model.geom_solref[:] = model.jnt_solref[:] = 2 * STIFF_STEP, 3.0
    model.geom_solimp[:, :2] = model.jnt_solimp[:, :2] = 0.99
    model.geom_margin[:] = 0.0


class Mujoco:
    """Gymnasium's own environments, each of which stands still once its episode has ended."""

    def __init__(self, task: str, count: int, steps: int, *, stiff: bool) -> None:
        self._envs = [gymnasium.make(task, max_episode_steps=steps, disable_env_checker=True) for _ in range(count)]
        if stiff:
            for env in self._envs:
                stiffen(cast(MujocoEnv, env.unwrapped))

    def reset(self, *, seed: list[int]) -> tuple[Floats, dict[str, Any]]:
        self._seen = np.array([env.reset(seed=own)[0] for env, own in zip(self._envs, seed, strict=True)])
        self._running = np.ones(len(seed), dtype=np.bool_)
        return self._seen.copy(), {}

    def step(self, actions: Floats) -> tuple[Floats, Floats, Flags, Flags, dict[str, Any]]:
        rewards, survival = np.zeros((2, len(actions)))
        terminated, truncated = np.zeros((2, len(actions)), dtype=np.bool_)
        for copy in np.flatnonzero(self._running):
            self._seen[copy], rewards[copy], terminated[copy], truncated[copy], info = self._envs[copy].step(
                actions[copy]
            )
            survival[copy] = info.get("reward_survive", 0.0)
        self._running &= ~(terminated | truncated)
        return self._seen.copy(), rewards, terminated, truncated, {"reward_survive": survival}


def episodes(engine: str, task: str, count: int, *, training: bool = False) -> Episodes:
    steps = TRAINING[task][1] if training else JUDGED_STEPS
    if engine != "taut":
        return Mujoco(task, count, steps, stiff=engine == "stiff")
    return taut.gym.VectorEnv(
        task,
        count,
        max_episode_steps=steps,
        autoreset_mode="Disabled",
        threads=1,
        steps_per_action=STEPS_PER_ACTION if training else None,
    )


def train(engine: str, task: str, seed: int) -> Policy:
    rounds, _ = TRAINING[task]
    checks = episodes(engine, task, len(CHECK_SEEDS))
    searching = search(
        episodes(engine, task, 2 * DIRECTIONS, training=True), policy_shape(taut.gym.VectorEnv(task)), seed
    )
    scored = []
    for number in range(1, rounds + 1):
        policy, _ = next(searching)
        if number % ROUNDS_PER_CHECK == 0:
            scored.append((play(checks, policy, CHECK_SEEDS).returns.mean(), policy))
    return max(scored, key=lambda pair: pair[0])[1]


def trained(engine: str, task: str, seed: int, folder: Path) -> Policy:
    """Trains only if the folder lacks the policy."""
    path = folder / f"{task}.{engine}.{seed}.npz"
    if not path.exists():
        began = time.process_time()
        policy = train(engine, task, seed)
        folder.mkdir(parents=True, exist_ok=True)
        np.savez(path, **dataclasses.asdict(policy))
        print(f"trained {path.stem} in {time.process_time() - began:.0f} s of CPU time", file=sys.stderr)
    return Policy(**np.load(path))


def judged(envs: Episodes, policy: Policy) -> float:
    return float(play(envs, policy, JUDGE_SEEDS).returns.mean())


def learnt(engine: str, task: str, judge: Episodes, folder: Path) -> Iterator[tuple[int, Policy, float]]:
    """Each seed whose search succeeds, in order, with its policy and that policy's return."""
    for seed in range(MOST_SEEDS):
        policy = trained(engine, task, seed, folder)
        own = judged(judge, policy)
        if own > LEAST_RETURN:
            yield seed, policy, own
        else:
            print(f"{task} in {engine} got only {own:.0f} from seed {seed}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measures the transfer of policies between MuJoCo and taut.")
    parser.add_argument("--policies", type=Path, required=True, help="a folder that keeps them between runs")
    parser.add_argument("--tasks", nargs="+", choices=TRAINING, default=list(TRAINING))
    parser.add_argument("--trained-in", nargs="+", choices=ENGINES, default=ENGINES)
    parser.add_argument("--count", type=int, default=2, help="how many policies of each kind to judge")
    options = parser.parse_args()
    # MuJoCo would warn of the cheetah's file once for each copy.
    mujoco.set_mju_user_warning(lambda message: None)

    print(f"| Task | Trained in | Seed | {' | '.join(ENGINES)} |\n|---|---|--:|{'--:|' * len(ENGINES)}")
    for task in options.tasks:
        judges = {engine: episodes(engine, task, len(JUDGE_SEEDS)) for engine in ENGINES}
        for home in options.trained_in:
            for seed, policy, own in itertools.islice(
                learnt(home, task, judges[home], options.policies), options.count
            ):
                cells = [
                    f"{own:.0f}" if engine == home else f"{100 * judged(envs, policy) / own:.0f} %"
                    for engine, envs in judges.items()
                ]
                print(f"| {task} | {home} | {seed} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
