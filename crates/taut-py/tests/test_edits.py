"""Bodies and welds that come and go, and copies of worlds that have been edited."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import taut

G = 9.81


def test_an_added_body_falls_in_every_copy_and_comes_back_at_a_reset(ball):
    world = taut.World(ball)
    batch = taut.Batch(world, 2)
    view = batch[1]
    batch.step(5)
    batch.add_body("brick", box=0.2, position=[3, 0, 20], mass=2)
    assert view.body_names == ("ground", "ball", "brick") and world.body_names == ("ground", "ball")
    batch.step(60)
    view.reset()
    assert_allclose(batch.positions("brick")[:, 2], [20 - G / 2, 20], rtol=1e-6)


def test_a_removed_body_lets_go_of_what_it_bore_until_a_reset(ball):
    batch = taut.Batch(taut.World(ball), 2)
    batch.step(120)
    batch[1].push("ground", force=[1, 0, 0])
    batch[1].remove_bodies("ground")
    batch.set_bodies("ground", velocity=[0, 0, 0])
    batch.step(60)
    assert_allclose(batch.positions("ball")[:, 2], [0.5, 0.5 - G / 2], atol=0.02)
    assert_array_equal(np.isnan(batch.positions("ground")[:, 0]), [False, True])
    batch.reset()
    assert np.isfinite(batch.positions()).all()


def test_a_weld_picks_up_a_crate_bears_its_weight_and_drops_it(crane):
    batch = taut.Batch(taut.World(crane, sleep=False), 2)
    batch.drive("hoist", position=0)
    for _ in range(2):
        batch[1].add_weld("grip", parent="lift", child="crate")
        batch.set_joints("hoist", position=1)
        batch.drive("hoist", position=1)
        batch.step(100)
        assert_allclose(batch.positions("crate")[:, 2], [0.1, 1.1], atol=0.01)
        assert_allclose(batch.joint_wrenches("grip"), [[np.nan] * 6, [0, 0, 3 * G, 0, 0, 0]], atol=0.05)
        batch.set_joints("hoist", position=0)
        batch.remove_joints("grip")
    batch.add_weld("grip", child="crate")
    batch.reset()
    assert np.isnan(batch.joint_wrenches(["grip"])).all()


def test_a_weld_breaks_at_its_limit_and_a_joint_of_the_scene_can_be_removed(pendulum):
    batch = taut.Batch(taut.World(pendulum), 2)
    batch.remove_joints("pivot")
    batch[0].add_weld("strong", child="bob", break_force=2.1 * G)
    batch[1].add_weld("weak", child="bob", break_force=1.9 * G)
    batch.step(60)
    assert np.isnan(batch.joint_positions()).all()
    assert_allclose(batch.velocities("bob")[:, 2], [0, -G], atol=0.2)


def edit(worlds):
    """One of each kind of edit, with a call of `step` among them."""
    worlds.set_actuators(control=[0.5, 2])
    worlds.add_body("spare", sphere=0.1, position=[0, 5, 0.1])
    worlds.remove_bodies("spare")
    worlds.add_body("ball", sphere=0.1, position=[0, 0.5, 2], mass=1)
    worlds.add_weld("hook", parent="lift", child="ball")
    worlds.set_body_properties(["lift", "ball"], mass=3, center_of_mass=[0, 0.01, 0], friction=0.3)
    worlds.set_joint_properties(damping=0.1, armature=0.2)
    worlds.set_actuator_properties("winch", gain=[300, 0, 0])
    worlds.step(7)
    worlds.drive("axle", velocity=1, force=0.5, damping=0.3)
    worlds.push("crate", force=[20, 0, 0], point=[-2, 0.1, 0.1])


def readings(worlds):
    properties = worlds.body_properties(), worlds.joint_properties(), worlds.actuator_properties()
    arrays = [worlds.controls(), worlds.activations(), worlds.actuator_forces(), worlds.sensors(), worlds.velocities()]
    arrays += [worlds.positions(), worlds.joint_wrenches(["*", "hook"])]
    return np.concatenate([array.ravel() for array in arrays + [a for each in properties for a in vars(each).values()]])


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_copies_and_pickles_of_an_edited_world_go_on_to_the_bit(crane, precision):
    world = taut.World(crane, precision=precision)
    batch, restored = taut.Batch(world, 2), world.copy()
    edit(world)
    edit(batch)
    restored.reset(to=world)
    pickled = pickle.loads(pickle.dumps([world, batch, batch[1]]))
    twins = [world.copy(), restored, batch[0], pickled[0], pickled[1][1], pickled[2]]
    moves = [lambda each: None, lambda each: each.step(20), lambda each: each.set_actuators("motor", control=1)]
    moves += [lambda each: each.step(5), lambda each: each.reset(), lambda each: each.step(5)]
    for move in moves:
        move(world)
        for twin in twins:
            move(twin)
            assert_array_equal(readings(twin), readings(world))


def test_a_world_goes_back_to_before_a_body_was_added(ball):
    world = taut.World(ball)
    saved = world.copy()
    world.add_body("brick", box=0.2)
    with pytest.raises(taut.Error, match="different bodies"):
        taut.Batch(world, 2).reset(to=saved)
    world.reset(to=saved)
    assert world.body_names == saved.body_names and world.state_hash() == saved.state_hash()


def test_a_picture_shows_a_body_only_while_it_is_there():
    world = taut.World(taut.Scene(gravity=[0, 0, 0], dt=1).add_body("box", box=1, color=[0, 0, 1]))
    with world.record() as replay:
        world.add_body("ball", sphere=0.5, position=[0, 0, 1.1], color=[1, 0, 0])
        world.step()
        world.remove_bodies("ball")
        world.step()
    before, during, after = (replay.png(time=time, size=(24, 24)) for time in range(3))
    assert before == after != during


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda batch: batch.add_body("base", box=1), "no body has"),
        (lambda batch: batch.add_body("new", boxx=1), r"test_edits.py:\d+: .*`box`"),
        (lambda batch: batch.add_body("new", box=1, group="robot"), "`category` and `mask`"),
        (lambda batch: batch[0].add_body("new", box=1), "whole batch"),
        (lambda batch: batch.add_weld("wrist", child="tip"), "of that name already"),
        (lambda batch: batch.add_weld("pin", child="tip"), "copy 1: weld `pin`"),
        (lambda batch: batch.add_weld("new", parent="lower", child="hand"), "cannot move either"),
        (lambda batch: batch.add_weld("new", child="*"), "one body"),
        (lambda batch: batch.add_weld("new", child="tip", break_force=-1), "-1"),
        (lambda batch: batch.remove_joints(["shoulder", "wrist"]), "`wrist`: .*breaking force"),
        (lambda batch: batch.joint_wrenches("wirst"), "did you mean `wrist`"),
    ],
)
def test_misuse_is_explained_and_changes_nothing(robot, misuse, message):
    batch, untouched = taut.Batch(taut.World(robot), 2), taut.Batch(taut.World(robot), 2)
    for each in (batch, untouched):
        each[1].add_weld("pin", child="base")
    with pytest.raises(taut.Error, match=message):
        misuse(batch)
    for each in (batch, untouched):
        each.push(force=[1, 2, 3])
        each.step(3)
    assert_array_equal(batch.state_hash(), untouched.state_hash())


def test_a_log_keeps_its_bodies(ball, tmp_path):
    world = taut.World(ball)
    with world.log(tmp_path / "run.csv"), pytest.raises(taut.Error, match="end the log"):
        world.remove_bodies("ball")
