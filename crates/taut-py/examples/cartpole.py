"""A cart that balances a pole, as a Gymnasium vector environment on a `taut.Batch`, and as a single environment.

Run it to learn a policy by the cross-entropy method, and to write its replay to cartpole.html.
"""

from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

import taut

Singles: TypeAlias = NDArray[np.float32]
Flags: TypeAlias = NDArray[np.bool_]
Info: TypeAlias = dict[str, Any]

GREATEST_FORCE_N = 10.0
RAIL_END_M = 2.4
FALLEN_RAD = 0.21
START_SPREAD = 0.05
EPISODE_STEPS = 500
# The cart's position and the pole's angle, then their rates.
BOUNDS = np.array([2 * RAIL_END_M, np.pi, 100.0, 100.0], dtype=np.float32)


def make_world() -> taut.World:
    """The cart and its pole, at rest and upright."""
    scene = taut.Scene(name="Cart and pole", dt=1 / 50, ground={"height": -0.1})
    scene.add_body("cart", box=[0.4, 0.2, 0.1], mass=1.0)
    scene.add_body("pole", capsule={"radius": 0.02, "length": 1.0}, position=[0, 0, 0.5], mass=0.1)
    scene.add_joint("rail", type="slider", child="cart", axis=[1, 0, 0])
    scene.add_joint("pivot", type="hinge", parent="cart", child="pole", anchor=[0, 0, 0], axis=[0, 1, 0])
    return taut.World(scene, sleep=False)


def restart(worlds: taut.World | taut.Batch, states: NDArray[np.float64]) -> None:
    """Begins episodes from these positions and velocities."""
    worlds.reset()
    worlds.set_joints(position=states[..., :2], velocity=states[..., 2:])


def act(worlds: taut.World | taut.Batch, actions: Singles) -> None:
    """Pushes the carts for one step."""
    worlds.drive(["rail"], force=GREATEST_FORCE_N * np.clip(actions, -1.0, 1.0))
    worlds.step()


def observe(worlds: taut.World | taut.Batch) -> Singles:
    """The joints' positions and velocities."""
    return np.concatenate([worlds.joint_positions(), worlds.joint_velocities()], axis=-1).astype(np.float32)


def has_failed(observations: Singles) -> Flags:
    """Whether the cart has left the rail or the pole has fallen."""
    return np.asarray((np.abs(observations[..., :2]) > [RAIL_END_M, FALLEN_RAD]).any(axis=-1))


class CartPoleVectorEnv(VectorEnv[Singles, Singles, NDArray[Any]]):
    """Many carts. One whose episode has ended starts again in the next step, and its action then is ignored."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int = 256) -> None:
        self.num_envs = num_envs
        self.single_observation_space, self.single_action_space = Box(-BOUNDS, BOUNDS), Box(-1.0, 1.0, (1,))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.batch = taut.Batch(make_world(), num_envs)
        self._ended = np.zeros(num_envs, dtype=np.bool_)

    def _restart(self, chosen: taut.Batch) -> None:
        restart(chosen, self.np_random.uniform(-START_SPREAD, START_SPREAD, (len(chosen), 4)))

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Singles, Info]:
        """Starts every episode again."""
        super().reset(seed=seed)
        self._restart(self.batch)
        self._ended[:] = False
        return observe(self.batch), {}

    def step(self, actions: Singles) -> tuple[Singles, NDArray[np.float64], Flags, Flags, Info]:
        """Each step of an episode earns 1."""
        running = ~self._ended
        act(self.batch[running], np.asarray(actions)[running])
        self._restart(self.batch[self._ended])
        observations = observe(self.batch)
        terminated = has_failed(observations) | self.batch.diverged()
        truncated = np.rint(self.batch.time / self.batch.dt) >= EPISODE_STEPS
        self._ended = terminated | truncated
        return observations, running.astype(np.float64), terminated, truncated, {}


class CartPoleEnv(gymnasium.Env[Singles, Singles]):
    """One cart."""

    def __init__(self) -> None:
        self.observation_space, self.action_space = Box(-BOUNDS, BOUNDS), Box(-1.0, 1.0, (1,))
        self.world = make_world()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Singles, Info]:
        """Starts an episode."""
        super().reset(seed=seed)
        restart(self.world, self.np_random.uniform(-START_SPREAD, START_SPREAD, 4))
        return observe(self.world), {}

    def step(self, action: Singles) -> tuple[Singles, float, bool, bool, Info]:
        """Each step earns 1."""
        act(self.world, action)
        observation = observe(self.world)
        truncated = round(self.world.time / self.world.dt) >= EPISODE_STEPS
        return observation, 1.0, bool(has_failed(observation)), truncated, {}


gymnasium.register("taut/CartPole-v0", entry_point=CartPoleEnv, vector_entry_point=CartPoleVectorEnv)  # type: ignore[arg-type]


def learn(carts: int = 128, rounds: int = 5, seed: int = 0) -> Singles:
    """Tries a linear policy in each cart, and draws the next round's from around the best tenth."""
    envs, random = CartPoleVectorEnv(carts), np.random.default_rng(seed)
    mean, spread = np.zeros(4), np.full(4, 3.0)
    for number in range(rounds):
        policies = random.normal(mean, spread, (carts, 4)).astype(np.float32)
        observations, _ = envs.reset(seed=seed + number)
        scores, standing = np.zeros(carts), np.ones(carts, dtype=np.bool_)
        while standing.any():
            actions = np.sum(policies * observations, axis=1, keepdims=True)
            observations, rewards, terminated, truncated, _ = envs.step(actions)
            scores += rewards * standing
            standing &= ~(terminated | truncated)
        print(f"round {number + 1}: the mean episode lasts {scores.mean():.0f} of {EPISODE_STEPS} steps")
        best = policies[np.argsort(scores)[-max(carts // 10, 2) :]]
        mean, spread = best.mean(axis=0), best.std(axis=0)
    return mean.astype(np.float32)


def main() -> None:
    """Learns, and records one episode."""
    policy, env = learn(), CartPoleEnv()
    (observation, _), ended = env.reset(seed=0), False
    with env.world.record() as replay:
        while not ended:
            observation, _, terminated, truncated, _ = env.step(np.array([policy @ observation]))
            ended = terminated or truncated
    replay.save("cartpole.html")
    print(f"wrote cartpole.html: the pole stood for {replay.duration:.1f} s")


if __name__ == "__main__":
    main()
