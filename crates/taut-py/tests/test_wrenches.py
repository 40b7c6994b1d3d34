"""Forces at points, and the wrenches of contacts and joints."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import taut

G = 9.81


def test_a_force_at_a_point_rides_on_the_body():
    world = taut.World(taut.Scene(gravity=[0, 0, 0], dt=0.001).add_body("ball", sphere=0.5, position=[5, 0, 0], mass=1))
    world.push("ball", force=[0, 2, 0], point=[5.5, 0, 0])
    world.step(500)
    assert_allclose(world.velocities("ball"), [0, 1, 0], rtol=1e-5)
    # The ball turns as a pendulum under that force, whose work F r sin θ is all in its spin.
    w, _, _, z = world.orientations("ball")
    assert 0.5 * 0.1 * world.angular_velocities("ball")[2] ** 2 == pytest.approx(2 * 0.5 * 2 * w * z, rel=0.01)


def test_the_floor_balances_a_push_on_each_copys_box():
    scene = taut.Scene(ground=True).add_body("box", box=1, position=[0, 0, 0.5], mass=10)
    batch = taut.Batch(taut.World(scene, sleep=False), 3)
    batch[0].set_bodies("box", position=[0, 0, 50])
    batch.push("box", force=[[0, 0, 0], [5, 0, 0], [0, 8, 0]], point=[0, 0, 1])
    batch.step(60)
    expected = [[0] * 6, [-5, 0, 10 * G, 0, -2.5, 0], [0, -8, 10 * G, 4, 0, 0]]
    assert_allclose(batch.contact_wrenches("box"), expected, atol=0.05)
    contacts = batch.contacts()
    assert_array_equal(contacts.copies, [1] * 4 + [2] * 4)
    assert_array_equal(contacts.forces[4:], batch.world(2).contacts().forces)
    assert len(batch[[]].contacts().copies) == 0


def cantilever(**weld):
    """A fixed post, a hinged 2 kg arm at x = 1 that is held level, and a 3 kg tool at x = 2."""
    scene = taut.Scene(defaults={"group": "all"}, dt=0.002).add_body("post", box=0.1, mass=7)
    scene.add_body("arm", box=[0.4, 0.2, 0.1], position=[1, 0, 0], mass=2)
    scene.add_body("tool", box=[0.1, 0.3, 0.5], position=[2, 0, 0], mass=3, center_of_mass=[0, 0.1, 0])
    scene.add_joint("bolt", type="weld", child="post", anchor=[0, 0, -1])
    scene.add_joint("pivot", type="hinge", parent="post", child="arm", anchor=[0, 0, 0], axis=[0, 1, 0], hold=True)
    scene.add_joint("wrist", type="weld", parent="arm", child="tool", anchor=[1.5, 0, 0], **weld)
    return taut.World(scene, sleep=False)


def test_each_joint_of_a_cantilever_bears_what_is_beyond_it():
    world = cantilever()
    world.push("tool", force=[4, 0, 0])
    world.step(300)
    assert world.all_joint_names == ("bolt", "pivot", "wrist")
    expected = [
        [-4, 0, 12 * G, 0.3 * G, -8 * G - 4, 0.4],
        [-4, 0, 5 * G, 0.3 * G, -8 * G, 0.4],
        [-4, 0, 3 * G, 0.3 * G, -1.5 * G, 0.4],
    ]
    assert_allclose(world.joint_wrenches(), expected, atol=0.02)


def test_a_merged_weld_bears_in_a_swing_what_one_that_is_solved_does():
    wrenches = []
    for world in (cantilever(), cantilever(break_force=1e9)):
        world.release()
        world.step(300)
        wrenches.append(world.joint_wrenches("wrist"))
    assert np.abs(wrenches[0]).max() > 5 * G
    assert_allclose(*wrenches, atol=0.01 * np.abs(wrenches[0]).max())


def test_a_joints_wrench_counts_its_coupling():
    scene = taut.Scene()
    for name, x, mass in [("heavy", 0, 5), ("light", 1, 1)]:
        scene.add_body(name, box=0.1, position=[x, 0, 0], mass=mass)
        scene.add_joint(name, type="slider", child=name, axis=[0, 0, 1])
    world = taut.World(scene.add("coupling", leader="heavy", follower="light", ratio=-2))
    world.step(30)
    tension = 5 * 1 * G * (1 + 2) / (5 + 1 * 2**2)
    assert_allclose(world.joint_wrenches()[:, 2], [2 * tension, tension], rtol=1e-2)


def test_a_load_that_two_rigid_welds_share_is_unknown():
    scene = taut.Scene().add_body("beam", box=1)
    for name in ("left", "right"):
        scene.add_joint(name, type="weld", child="beam")
    assert np.isnan(taut.World(scene).joint_wrenches()).all()
