"""Teaches one of Gymnasium's robots to run, with NumPy alone, and saves a replay of it.

    python walker.py [TASK] [--rounds N] [--out walker.html]

The method is augmented random search: Mania, Guy and Recht, "Simple random search provides a competitive approach to
reinforcement learning" (2018), in its version V2-t. A policy is a matrix on normalised observations.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

import taut
import taut.gym

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

# Each round tries this many random changes to the policy, each both ways, and follows the best.
DIRECTIONS = 8
BEST_DIRECTIONS = 4
NOISE = 0.03
STEP_SIZE = 0.02
# Fewer than the models' own four or five, in about half the time.
STEPS_PER_ACTION = 2
# An observation that has varied less than this has not varied at all.
LEAST_SPREAD = 1e-6


class Episodes(Protocol):
    """A vector environment whose copies stand still and earn nothing once their episodes have ended."""

    def reset(self, *, seed: list[int]) -> tuple[Floats, dict[str, Any]]: ...
    def step(self, actions: Floats) -> tuple[Floats, Floats, Flags, Flags, dict[str, Any]]: ...


@dataclass(frozen=True)
class Policy:
    """action = weights (observation - mean) / spread, within ±1. The weights may have a first axis for the copies."""

    weights: Floats
    mean: Floats
    spread: Floats

    def act(self, observations: Floats) -> Floats:
        """An action for each copy."""
        normalised = (observations - self.mean) / self.spread
        return np.clip((self.weights @ normalised[..., None])[..., 0], -1.0, 1.0)


@dataclass(frozen=True)
class Outcome:
    """One episode in each copy."""

    returns: Floats
    survival: Floats
    """The part of each return that was only for staying up."""
    observations: Floats
    """All that were acted on, one to a row."""


def play(envs: Episodes, policy: Policy, seeds: list[int]) -> Outcome:
    """Runs every copy's episode to its end."""
    observations, _ = envs.reset(seed=seeds)
    returns = np.zeros(len(seeds))
    survival = np.zeros(len(seeds))
    running = np.ones(len(seeds), dtype=np.bool_)
    seen = []
    while running.any():
        seen.append(observations[running])
        observations, rewards, terminated, truncated, info = envs.step(policy.act(observations))
        returns += rewards
        survival += info.get("reward_survive", 0.0)
        running &= ~(terminated | truncated)
    return Outcome(returns, survival, np.concatenate(seen))


def search(envs: Episodes, shape: tuple[int, int], seed: int) -> Iterator[tuple[Policy, Outcome]]:
    """Yields the policy after each round, with the episodes that it learnt from. `envs` has two copies a direction."""
    random = np.random.default_rng(seed)
    policy = Policy(np.zeros(shape), np.zeros(shape[1]), np.ones(shape[1]))
    count = 0
    sums = np.zeros((2, shape[1]))
    while True:
        directions = random.standard_normal((DIRECTIONS, *shape))
        trials = policy.weights + NOISE * np.concatenate([directions, -directions])
        # Both ways along a direction start alike, so that only the policy tells them apart.
        seeds = random.integers(2**31, size=DIRECTIONS).tolist()
        outcome = play(envs, Policy(trials, policy.mean, policy.spread), seeds * 2)

        # With the reward for staying up, the search would learn to stand still.
        scores = (outcome.returns - outcome.survival).reshape(2, DIRECTIONS)
        best = np.argsort(scores.max(axis=0))[-BEST_DIRECTIONS:]
        slope = np.tensordot(scores[0, best] - scores[1, best], directions[best], axes=1) / BEST_DIRECTIONS
        weights = policy.weights + STEP_SIZE * slope / (scores[:, best].std() or 1.0)

        count += len(outcome.observations)
        sums += [outcome.observations.sum(axis=0), np.square(outcome.observations).sum(axis=0)]
        mean, mean_square = sums / count
        spread = np.sqrt(np.maximum(mean_square - mean**2, 0.0))
        policy = Policy(weights, mean, np.where(spread > LEAST_SPREAD, spread, np.inf))
        yield policy, outcome


def policy_shape(envs: taut.gym.VectorEnv) -> tuple[int, int]:
    """Actions × observations."""
    return len(envs.batch.actuator_names), envs.reset()[0].shape[1]


def record(task: str, policy: Policy, steps: int) -> taut.Replay:
    """One episode, of at most this many actions."""
    envs = taut.gym.VectorEnv(task, 1, max_episode_steps=steps, steps_per_action=STEPS_PER_ACTION)
    observations, _ = envs.reset(seed=0)
    # The first action may move joints onto their limits. After it, a world that is taken from the batch and given the
    # same controls moves to the bit as its copy there does.
    observations, *_ = envs.step(policy.act(observations))
    world = envs.batch.world(0)
    ended = False
    with world.record() as replay:
        while not ended:
            actions = policy.act(observations)
            observations, _, terminated, truncated, _ = envs.step(actions)
            world.set_actuators(control=actions[0])
            world.step(envs.steps_per_action)
            ended = terminated[0] or truncated[0]
    return replay


def main(arguments: list[str] | None = None) -> None:
    """Learns, and records one episode."""
    parser = argparse.ArgumentParser(description="Teaches a robot to run, and saves a replay.")
    parser.add_argument("task", nargs="?", default="HalfCheetah-v5", choices=taut.gym.TASKS)
    parser.add_argument("--rounds", type=int, default=100, help="how long to learn")
    parser.add_argument("--steps", type=int, default=300, help="the most actions in an episode")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, help="by default, one on each core")
    parser.add_argument("--out", default="walker.html", help="a .html, .png or .glb file")
    options = parser.parse_args(arguments)
    if options.rounds < 1:
        parser.error("give at least one round")

    envs = taut.gym.VectorEnv(
        options.task,
        2 * DIRECTIONS,
        max_episode_steps=options.steps,
        autoreset_mode="Disabled",
        steps_per_action=STEPS_PER_ACTION,
        threads=options.threads,
    )
    began = time.monotonic()
    rounds = search(envs, policy_shape(envs), options.seed)
    for number in range(1, options.rounds + 1):
        policy, outcome = next(rounds)
        if number == 1 or number % 10 == 0:
            print(
                f"round {number}: a mean return of {outcome.returns.mean():.0f} after {time.monotonic() - began:.0f} s"
            )
    replay = record(options.task, policy, options.steps)
    replay.save(options.out)
    print(f"wrote {options.out}: {replay.duration:.1f} s")


if __name__ == "__main__":
    main()
