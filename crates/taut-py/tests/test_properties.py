"""Masses, friction and gains that change while a world runs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import taut

G = 9.81


def test_each_copy_obeys_newton_with_its_own_mass_and_inertia():
    batch = taut.Batch(taut.World(taut.Scene(gravity=[0, 0, 0]).add_body("ball", sphere=0.5, mass=1)), 3)
    batch[:2].set_body_properties("ball", mass=[2, 4])
    batch[2].set_body_properties("ball", inertia=np.diag([1.0, 2.0, 2.5]))
    assert_allclose(batch.body_properties("ball").inertia[:, 2, 2], [0.2, 0.4, 2.5])
    batch.push("ball", force=[6, 0, 0], torque=[0, 0, 1])
    batch.step(60)
    assert_allclose(batch.velocities("ball")[:, 0], [3, 1.5, 6], rtol=1e-5)
    assert_allclose(batch.angular_velocities("ball")[:, 2], [5, 2.5, 0.4], rtol=1e-4)


def test_a_welded_links_mass_and_centre_count_in_the_torque_that_holds_it():
    scene = taut.Scene().add_body("arm", box=0.1, position=[1, 0, 0], mass=1)
    scene.add_body("tool", box=0.1, position=[2, 0, 0], mass=1).add_joint(type="weld", parent="arm", child="tool")
    scene.add_joint("pivot", type="hinge", child="arm", anchor=[0, 0, 0], axis=[0, -1, 0], hold=True)
    world = taut.World(scene, sleep=False)
    world.set_body_properties("tool", mass=3, center_of_mass=[0.5, 0, 0])
    assert_allclose(world.positions(), [[1, 0, 0], [2, 0, 0]], atol=1e-6)
    assert_allclose(world.centers_of_mass(), [[1, 0, 0], [2.5, 0, 0]], atol=1e-6)
    world.step(60)
    assert world.joint_efforts("pivot") == pytest.approx(G * (1 + 3 * 2.5), rel=1e-3)


def test_moving_the_centre_of_mass_leaves_the_frame_moving_as_it_was(robot):
    world = taut.World(robot)
    world.set_bodies("base", velocity=[1, 2, 3], angular_velocity=[0.5, -1, 2])
    frames = world.frame_velocities()
    world.set_body_properties(["base", "hand"], center_of_mass=[0.1, -0.1, 0.05], mass=40)
    assert_allclose(world.frame_velocities(), frames, atol=1e-5)
    arms = world.centers_of_mass() - world.positions()
    assert_allclose(world.velocities(), frames + np.cross([0.5, -1, 2], arms), atol=1e-5)


def test_each_puck_slides_as_far_as_its_friction_allows():
    scene = taut.Scene(ground={"friction": 1}, defaults={"friction_combine": "min"})
    batch = taut.Batch(taut.World(scene.add_body("puck", box=0.5, position=[0, 0, 0.25], velocity=[3, 0, 0])), 2)
    batch.step(2)
    batch.set_body_properties("puck", friction=[0.25, 0.5])
    batch.reset()
    batch.step(120)
    assert_array_equal(batch.body_properties("puck").friction, [0.25, 0.5])
    assert_allclose(batch.positions("puck")[:, 0], 3**2 / (2 * G * np.array([0.25, 0.5])), rtol=0.02)


def test_armature_damping_and_dry_friction_slow_a_driven_wheel(crane):
    batch = taut.Batch(taut.World(crane), 3)
    batch.set_actuators("motor", control=1, activation=1)
    batch.step()
    batch.set_joints("axle", velocity=0)
    batch.set_joint_properties("axle", armature=[1.5, 0, 0], damping=[0, 4, 0], friction=[0, 0, 0.5])
    batch.step(200)
    assert_allclose(batch.joint_velocities("axle"), [2 / 2, 2 / 4, 1.5 / 0.5], rtol=2e-3)
    assert_array_equal(batch.joint_properties("axle").damping, [0, 4, 0])


def test_a_reset_keeps_every_property_and_a_whole_state_replaces_them(crane):
    def randomise(worlds):
        worlds.set_gains("axle", stiffness=8, damping=2)
        worlds.set_actuator_properties("winch", gain=[200, 0, 0], bias=[0, -200, -50])
        worlds.set_joint_properties(damping=0.5, armature=0.25, friction=0.125)
        worlds.set_body_properties(["lift", "crate"], mass=4, friction=0.25)

    def play(worlds):
        worlds.drive("axle", position=1)
        worlds.set_bodies("crate", velocity=[1, 0, 0])
        worlds.step(50)
        return worlds.state_hash()

    plain, fresh, world = taut.World(crane), taut.World(crane), taut.World(crane)
    batch = taut.Batch(plain, 2)
    for each in (fresh, world, batch[1]):
        randomise(each)
    for each in (world, batch):
        play(each)
        each.reset()
    assert_array_equal(batch.actuator_properties("winch").gain[:, 0], [400, 200])
    assert_array_equal(batch.joint_properties("axle").servo_stiffness, [np.nan, 8])
    hashes = [play(plain.copy()), play(fresh)]
    assert play(batch).tolist() == hashes and play(world) == hashes[1] != hashes[0]
    world.reset(to=plain)
    assert play(world) == hashes[0]


def test_an_include_overrides_masses_friction_and_joints(crane_file):
    bodies = {"*": {"friction": 0.25}, "crate": {"mass": 6, "center_of_mass": [0.01, 0, 0]}}
    world = taut.World(taut.Scene().include(crane_file, bodies=bodies, joints={"axle": {"armature": 2}}))
    crate = world.body_properties("crate")
    assert (crate.mass, crate.friction, *crate.center_of_mass) == (6, 0.25, 0.01, 0, 0)
    assert_allclose(crate.inertia, np.eye(3) * 6 * 0.2**2 / 6)
    assert world.joint_properties("axle").armature == 2
    with pytest.raises(taut.Error, match="did you mean `crate`"):
        taut.World(taut.Scene().include(crane_file, bodies={"crat": {"mass": 1}}))


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda batch: batch.set_body_properties(["lift", "crate"], mass=[[9, 9], [9, 0]]), "copy 1: body `crate`"),
        (lambda batch: batch.set_body_properties("lift", mass=[1, -1]), "mass is -1"),
        (lambda batch: batch.set_body_properties("lift", inertia=[1, 1, 1]), "3 × 3"),
        (lambda batch: batch.set_body_properties("lift", inertia=np.triu(np.ones((3, 3)))), "not symmetric"),
        (lambda batch: batch.set_body_properties("lift", inertia=2 - np.eye(3)), "principal moments"),
        (lambda batch: batch.set_joint_properties(damping=1, armature=-1), "armature is -1"),
        (lambda batch: batch.set_actuators("wench", control=1), "did you mean `winch`"),
        (lambda batch: batch.set_actuators(control=[1, np.nan]), r"control\[1\] is nan"),
        (lambda batch: batch.set_actuators([0, 1]), "give control="),
        (lambda batch: batch.sensors("shak"), "did you mean `shake`"),
        (lambda batch: batch.drive(position=1, force=1, stiffness=1), "has no damping"),
        (lambda batch: batch.reset(to=batch.world(0), keyframe="raised"), "one of them"),
    ],
)
def test_misuse_is_explained_and_changes_nothing(crane, misuse, message):
    batch, untouched = taut.Batch(taut.World(crane), 2), taut.Batch(taut.World(crane), 2)
    with pytest.raises(taut.Error, match=message):
        misuse(batch)
    for each in (batch, untouched):
        each[1].reset()
        each.step(5)
    assert_array_equal(batch.state_hash(), untouched.state_hash())
