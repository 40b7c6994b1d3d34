"""`taut.gym` against Gymnasium's own environments."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import taut

gymnasium = pytest.importorskip("gymnasium")
pytest.importorskip("gymnasium.envs.mujoco")
mujoco = pytest.importorskip("mujoco")
walker = pytest.importorskip("walker")
TASKS = pytest.importorskip("taut.gym").TASKS

pytestmark = pytest.mark.filterwarnings("ignore::taut.BudgetWarning")
COPIES = 4


@pytest.fixture(autouse=True)
def away_from_the_checkout(tmp_path, monkeypatch):
    """MuJoCo writes a log where it runs."""
    monkeypatch.chdir(tmp_path)


def both(task, **arguments):
    ours = gymnasium.make_vec(f"taut/{task}", COPIES, precision="f64", **arguments)
    return ours, gymnasium.make_vec(task, COPIES, vectorization_mode="sync", **arguments)


def set_states(ours, theirs, qpos, qvel):
    for env, position, velocity in zip(theirs.envs, qpos, qvel, strict=True):
        env.unwrapped.set_state(position, velocity)
    return ours.set_state(qpos, qvel)


def free_states(theirs):
    """Moving states that press on nothing and are off every limit, where soft and rigid constraints are alike."""
    random, model = np.random.default_rng(0), theirs.envs[0].unwrapped.model
    data, states = mujoco.MjData(model), []
    while len(states) < COPIES:
        data.qpos = model.qpos0 + random.uniform(-0.05, 0.05, model.nq)
        for joint in map(model.joint, range(model.njnt)):
            if joint.limited:
                data.joint(joint.id).qpos = np.interp(random.uniform(0.3, 0.7), [0, 1], joint.range)
            if joint.name == "rootz":
                data.joint(joint.id).qpos += 0.5
            if joint.type == mujoco.mjtJoint.mjJNT_FREE:
                data.qpos[2] = 0.85 + 0.4 * len(states)
        mujoco.mj_normalizeQuat(model, data.qpos)
        mujoco.mj_forward(model, data)
        if all(contact.dist > -1e-9 for contact in data.contact):
            states.append(data.qpos.copy())
    return np.array(states), random.uniform(-0.3, 0.3, (COPIES, model.nv))


@pytest.mark.parametrize("task", TASKS)
def test_spaces_lengths_and_seeded_starts_are_gymnasiums(task):
    ours, theirs = both(task)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert (ours.dt, ours.spec.max_episode_steps) == (
        theirs.envs[0].unwrapped.dt,
        theirs.envs[0].spec.max_episode_steps,
    )
    for seed in (7, None):
        seen, expected = ours.reset(seed=seed)[0], theirs.reset(seed=seed)[0]
        if TASKS[task].free_body:
            # Gymnasium shows its noisy quaternion as it was drawn.
            expected[:, 1:5] /= np.linalg.norm(expected[:, 1:5], axis=1, keepdims=True)
        assert_allclose(seen, expected, atol=1e-6)


@pytest.mark.parametrize("task", TASKS)
def test_an_action_from_an_equal_state_is_seen_and_rewarded_as_in_gymnasium(task):
    ours, theirs = both(task)
    ours.reset(seed=0)
    theirs.reset(seed=0)
    for env in theirs.envs:
        # At the file's step, Euler's method has errors of its own.
        env.unwrapped.model.opt.integrator = mujoco.mjtIntegrator.mjINT_RK4
    set_states(ours, theirs, *free_states(theirs))
    theirs.action_space.seed(0)
    actions = 0.05 * theirs.action_space.sample()
    seen, rewards, terminated, truncated, info = ours.step(actions)
    _, expected_rewards, expected_ends, _, expected_info = theirs.step(actions)
    assert not any(np.abs(env.unwrapped.data.qfrc_constraint).max() > 1e-6 for env in theirs.envs)
    assert_array_equal([terminated, truncated], [expected_ends, [False] * COPIES])
    assert_allclose(rewards, expected_rewards, atol=0.01, rtol=0.002)
    for name in info.keys() & expected_info.keys():
        assert_allclose(info[name], expected_info[name], atol=0.01, rtol=0.002, err_msg=name)

    qpos, qvel = ours.state()
    assert_allclose(qpos, [env.unwrapped.data.qpos for env in theirs.envs], atol=0.01)
    set_states(ours, theirs, qpos, qvel)
    assert_allclose(seen, [env.unwrapped._get_obs() for env in theirs.envs], atol=1e-3)


@pytest.mark.parametrize("task", ["InvertedPendulum-v5", "InvertedDoublePendulum-v5", "Hopper-v5", "Walker2d-v5"])
def test_an_episode_ends_at_gymnasiums_angle(task):
    ours, theirs = both(task)
    ends = []
    for angles in np.linspace(-1.5, 1.5, 6 * COPIES).reshape(-1, COPIES):
        ours.reset(seed=0)
        theirs.reset(seed=0)
        qpos, qvel = free_states(theirs)
        qpos[:, 1 if "Pendulum" in task else 2] = angles
        set_states(ours, theirs, qpos, 0 * qvel)
        ends.append([envs.step(np.zeros(envs.action_space.shape))[2] for envs in (ours, theirs)])
    assert_array_equal(*np.swapaxes(ends, 0, 1))
    assert np.any(ends) and not np.all(ends)


def test_contacts_are_seen_as_in_gymnasium_once_the_ant_stands():
    ours, theirs = both("Ant-v5", contact_force_range=(-100, 100), contact_cost_weight=0.1, reset_noise_scale=0)
    ours.reset(seed=0)
    theirs.reset(seed=0)
    qpos = np.tile([0, 0, 0.58, 1, 0, 0, 0, 0, 1.2, 0, -1.2, 0, -1.2, 0, 1.2], (COPIES, 1))
    set_states(ours, theirs, qpos, np.zeros((COPIES, 14)))
    # These press the ankles to their stops.
    actions = np.tile([0, 0.02, 0, 0.02, 0, -0.02, 0, -0.02], (COPIES, 1))
    for _ in range(20):
        (seen, rewards, *_), (expected, expected_rewards, *_) = ours.step(actions), theirs.step(actions)
    wrenches, expected_wrenches = (each[0, 27:].reshape(13, 6) for each in (seen, expected))
    assert_allclose(wrenches.sum(axis=0), expected_wrenches.sum(axis=0), atol=0.05)
    assert_allclose(wrenches[:, 5], expected_wrenches[:, 5], atol=0.05)
    model, data = theirs.envs[0].unwrapped.model, theirs.envs[0].unwrapped.data
    assert len(data.contact) == 4
    for contact in data.contact:
        torque, force = wrenches[model.geom_bodyid[contact.geom[1]] - 1].reshape(2, 3)
        assert_allclose(torque, np.cross(contact.pos - data.subtree_com[1], force), atol=0.05)
    costs = 0.1 * np.square([wrenches, expected_wrenches]).sum(axis=(1, 2))
    assert rewards[0] + costs[0] == pytest.approx(expected_rewards[0] + costs[1], abs=0.01)


def test_the_ant_lands_on_its_feet_though_its_ankles_start_past_their_limits():
    heights = []
    for envs in both("Ant-v5"):
        envs.reset(seed=0)
        heights.append([envs.step(np.zeros((COPIES, 8)))[0][:, 0] for _ in range(20)])
    assert np.min(heights) > 0.35


def test_the_double_pendulum_feels_the_end_of_its_rail():
    ours = taut.gym.VectorEnv("InvertedDoublePendulum-v5", 2, reset_noise_scale=0)
    ours.set_state([[1, 0, 0], [0, 0, 0]], [0, 0, 0])
    seen = ours.step([[0.01], [0.01]])[0]
    assert_allclose(seen[:, 8], [-500 * 0.01, 0], rtol=0.01)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_episodes_restart_as_in_gymnasiums_vector_environment(mode):
    ours = gymnasium.make_vec("taut/Reacher-v5", 2, max_episode_steps=3, autoreset_mode=mode)
    vector = {"vectorization_mode": "sync", "vector_kwargs": {"autoreset_mode": mode}}
    theirs = gymnasium.make_vec("Reacher-v5", 2, max_episode_steps=3, **vector)
    for envs in (ours, theirs):
        envs.reset(seed=1)
        envs.step(np.zeros((2, 2)))
        envs.reset(options={"reset_mask": np.array([True, False])})
    for _ in range(8):
        (*found, info), (*expected, expected_info) = (envs.step(np.full((2, 2), 0.01)) for envs in (ours, theirs))
        for one, other in zip(found, expected, strict=True):
            assert_allclose(one, other, atol=2e-3)
        assert_array_equal(info.get("_final_obs", 0), expected_info.get("_final_obs", 0))
        for copy in np.flatnonzero(info.get("_final_obs", 0)):
            assert_allclose(info["final_obs"][copy], expected_info["final_obs"][copy], atol=2e-3)


def test_properties_outlast_episodes():
    envs = taut.gym.VectorEnv("Hopper-v5", 2, max_episode_steps=1)
    envs.batch.set_body_properties("torso", mass=[3, 5])
    envs.reset()
    for _ in range(3):
        envs.step(np.zeros((2, 3)))
    assert_array_equal(envs.batch.body_properties("torso").mass, [3, 5])


def test_misuse_is_explained():
    with pytest.raises(taut.Error, match="`Hopper-v5`"):
        taut.gym.VectorEnv("Hopper-v4")
    with pytest.raises(taut.Error, match="`ctrl_cost_weight`"):
        taut.gym.VectorEnv("Hopper-v5", ctrl_cost_wieght=1)
    for name, value in {
        "healthy_z_range": 1,
        "reset_noise_scale": -1,
        "healthy_reward": "a",
        "autoreset_mode": "x",
    }.items():
        with pytest.raises(taut.Error, match=f"{name} is {value!r}"):
            taut.gym.VectorEnv("Hopper-v5", **{name: value})
    with pytest.raises(taut.Error, match=r"give \(2, 3\)"):
        taut.gym.VectorEnv("Hopper-v5", 2).step([0, 0, 0])


def test_taut_needs_no_gymnasium_and_its_tasks_no_mujoco():
    code = """
import sys, taut
assert "gymnasium" not in sys.modules
sys.modules["mujoco"] = None
import gymnasium
gymnasium.make_vec("taut.gym:taut/Hopper-v5", 1).step([[0, 0, 0]])
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_example_learns_and_saves_a_replay(tmp_path):
    envs = taut.gym.VectorEnv("Swimmer-v5", 2 * walker.DIRECTIONS, max_episode_steps=15, autoreset_mode="Disabled")
    rounds = walker.search(envs, walker.policy_shape(envs), seed=0)
    returns = [next(rounds)[1].returns.mean() for _ in range(12)]
    assert returns[-1] > returns[0] + 3
    walker.main(["Hopper-v5", "--rounds=1", "--steps=5", f"--out={tmp_path / 'walker.html'}"])
    assert (tmp_path / "walker.html").read_text(encoding="utf-8").startswith("<!doctype html>")
