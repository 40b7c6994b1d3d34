"""The example's environments, by Gymnasium's own checks."""

import numpy as np
import pytest

gymnasium = pytest.importorskip("gymnasium")
cartpole = pytest.importorskip("cartpole")
checker = pytest.importorskip("gymnasium.utils.env_checker")

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


class OneOfMany(gymnasium.Env):
    """Gymnasium has a checker only for single environments, so this shows it one cart of the vector."""

    def __init__(self):
        self.envs = gymnasium.make_vec("taut/CartPole-v0", 3)
        self.observation_space, self.action_space = self.envs.single_observation_space, self.envs.single_action_space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        observations, info = self.envs.reset(seed=seed, options=options)
        return observations[1], info

    def step(self, action):
        observations, rewards, terminated, truncated, info = self.envs.step(np.stack([action] * 3))
        return observations[1], rewards[1].item(), terminated[1].item(), truncated[1].item(), info


gymnasium.register("taut/OneOfMany-v0", entry_point=OneOfMany)


@pytest.mark.parametrize("name", ["taut/CartPole-v0", "taut/OneOfMany-v0"])
def test_gymnasiums_checker_has_no_complaint(name):
    checker.check_env(gymnasium.make(name).unwrapped)


def test_the_vector_environment_ends_and_restarts_episodes_as_gymnasiums_own_does():
    modes = ("vector_entry_point", "sync")
    ours, theirs = (gymnasium.make_vec("taut/CartPole-v0", 1, vectorization_mode=mode) for mode in modes)
    assert isinstance(ours, cartpole.CartPoleVectorEnv)
    assert checker.data_equivalence(ours.reset(seed=4), theirs.reset(seed=4), exact=True)
    ours.action_space.seed(0)
    ended = 0
    for _ in range(200):
        actions = ours.action_space.sample()
        result = ours.step(actions)
        assert checker.data_equivalence(result, theirs.step(actions), exact=True)
        assert result[0] in ours.observation_space
        ended += result[2].sum()
    assert ended > 2


def test_a_learnt_policy_balances_until_its_episodes_are_cut_short():
    policy = cartpole.learn(carts=40, rounds=3)
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(cartpole.CartPoleVectorEnv(4))
    observations, _ = envs.reset(seed=9)
    for _ in range(cartpole.EPISODE_STEPS):
        observations, _, terminated, truncated, info = envs.step((observations @ policy)[:, None])
        assert not terminated.any()
    assert truncated.all() and (info["episode"]["r"] == cartpole.EPISODE_STEPS).all()
