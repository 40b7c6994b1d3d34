"""A batch is its worlds, each as it would be alone."""

import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import taut


@pytest.mark.parametrize("threads", [1, 3])
def test_each_copy_moves_to_the_bit_as_it_would_alone(robot, threads):
    world = taut.World(robot)
    world.step(2)
    batch, (starts, forces) = taut.Batch(world, 40, threads=threads), np.random.default_rng(0).random((2, 40, 5))

    def play(worlds, start, force):
        worlds.set_joints(position=start)
        worlds.drive(force=force)
        worlds.push("tip", force=force[..., :3])
        worlds.step(10)
        return worlds

    play(batch, starts, forces)
    alone = [play(world.copy(), *each) for each in zip(starts, forces, strict=True)]
    assert batch.state_hash().tolist() == [each.state_hash() for each in alone]
    assert len(set(batch.state_hash())) == 40
    assert_array_equal(batch.positions("tip"), [each.positions("tip") for each in alone])
    assert_array_equal(batch.joint_efforts(), [each.joint_efforts() for each in alone])
    assert batch.world(-1).state_hash() == alone[-1].state_hash()


def test_views_step_write_and_reset_only_their_copies(ball):
    batch = taut.Batch(taut.World(ball, dt=0.125), 4)
    start = batch.state_hash()[0]
    batch.step()
    batch[[3, 1]].set_bodies("ball", position=[[3, 0, 9], [1, 0, 9]])
    batch[1:][np.array([False, True, False])].step(2)
    batch[0].reset()
    batch[[]].reset()
    batch[np.zeros(4, dtype=bool)].drive(position=np.zeros((0, 0)))
    assert_array_equal(batch.time, [0, 0.125, 0.375, 0.125])
    assert_array_equal(batch.positions("ball")[:, 0], [0, 1, 0, 3])
    assert batch[0].state_hash() == start
    assert batch[1].positions("ball").shape == (3,)
    batch[:2].reset(to=batch.world(3))
    assert_array_equal(batch.positions("ball")[:, 0], [3, 3, 0, 3])
    with pytest.raises(IndexError, match="4 copies"):
        batch[4]
    with pytest.raises(taut.Error, match="repeats"):
        batch[[0, 1, 1, 0]]


def puck(friction):
    scene = taut.Scene(ground={"friction": friction})
    return taut.World(scene.add_body("puck", box=0.5, position=[0, 0, 0.25], velocity=[3, 0, 0], friction=friction))


def test_copies_may_differ_and_keep_their_own_starts_through_a_pickle():
    batch = taut.Batch([puck(0.2), puck(0.4)], 2)
    batch.step(30)
    twin = pickle.loads(pickle.dumps(batch))
    for each in (batch, twin):
        each[[1, 2]].reset()
        each.step(120)
    assert_array_equal(twin.state_hash(), batch.state_hash())
    assert_allclose(batch.positions("puck")[:, 0], 3**2 / (2 * 9.81 * np.repeat([0.2, 0.4], 2)), rtol=0.02)


def test_worlds_that_cannot_share_arrays_are_refused(ball, pendulum):
    with pytest.raises(taut.Error, match="different bodies"):
        taut.Batch([taut.World(ball), taut.World(pendulum)])
    with pytest.raises(taut.Error, match="time steps"):
        taut.Batch(taut.World(ball), 2).reset(to=taut.World(ball, dt=0.1))
    with pytest.raises(taut.Error, match=r"taut.World\(scene\)"):
        taut.Batch(ball, 2)
    with pytest.raises(taut.Error, match="count is 1000000000"):
        taut.Batch(taut.World(ball), 10**9)


def test_a_copy_that_diverges_leaves_the_others_alone(ball):
    batch, alone = taut.Batch(taut.World(ball), 3), taut.World(ball)
    batch[1].push("ball", force=[1e29, 0, 0])
    batch.step(5)
    alone.step(5)
    assert_array_equal(batch.diverged(), [False, True, False])
    assert batch[2].state_hash() == alone.state_hash()
    batch[batch.diverged()].reset()
    assert not batch.diverged().any()


def test_each_copy_has_its_own_rays(ball):
    batch = taut.Batch(taut.World(ball), 2)
    batch.set_bodies("ball", position=[[0, 0, 1], [0, 0, 3]])
    assert_allclose(batch.cast_rays([0, 0, 5], [0, 0, -1]).distances, [3.5, 1.5])
    fan = batch.cast_rays(batch.positions("ball")[:, None], [[0, 0, -1], [0, 3, -4], [0, 0, 1]], ignore="ball")
    assert_allclose(fan.distances, [[1, 1.25, np.inf], [3, 3.75, np.inf]], rtol=1e-6)


@pytest.mark.filterwarnings("ignore::taut.SceneWarning")
def test_quadrupeds_stand_on_their_feet_from_any_stance():
    files = sorted(Path(os.environ.get("TAUT_CORPUS", "absent")).glob("robots/urdf/anymal_c/**/anymal.urdf"))
    if not files:
        pytest.skip("TAUT_CORPUS has no anymal.urdf")
    world = taut.World(taut.load(files[0], ground=True), sleep=False)
    batch = taut.Batch(pickle.loads(pickle.dumps(world)), 3)
    bend = np.array([[0.3], [0.5], [0.7]])
    batch.set_joints(["*F_HFE", "*H_HFE"], position=bend * [1, 1, -1, -1])
    batch.set_joints(["*F_KFE", "*H_KFE"], position=bend * [-1.7, -1.7, 1.7, 1.7])
    batch.drive(position=batch.joint_positions())
    batch.step(120)
    assert_allclose(batch.contact_forces("*_FOOT")[..., 2].sum(axis=1), 52.135 * 9.81, rtol=0.01)
    assert (np.diff(batch.positions("base")[:, 2]) < -0.01).all()
