"""Writing states keeps linkages whole."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import taut


def world_of(scene, **settings):
    return taut.World(scene, precision="f64", sleep=False, **settings)


@pytest.mark.parametrize("seed", range(10))
def test_any_state_that_is_written_reads_back_and_is_one_that_the_joints_allow(robot, seed):
    random, world = np.random.default_rng(seed), world_of(robot, dt=1e-5)
    for _ in range(3):
        turn = random.normal(size=4)
        base = {name: random.normal(size=3) for name in ("position", "velocity", "angular_velocity")}
        position, velocity = random.uniform(-1, 1, 5) * [20, 0.9, 1.7, 1.7, 1.7], random.normal(size=5)
        world.set_joints(position=position, velocity=velocity)
        world.set_bodies("base", orientation=turn, **base)
        assert_allclose(world.joint_positions(), position, atol=1e-9)
        assert_allclose(world.joint_velocities(), velocity, atol=1e-7)
        assert_allclose(world.positions("base"), base["position"], atol=1e-12)
        assert_allclose(world.velocities("base"), base["velocity"], atol=1e-12)
        assert abs(world.orientations("base") @ turn) == pytest.approx(np.linalg.norm(turn))
    # Velocities that broke a joint would be corrected at once.
    before = world.velocities()
    world.step()
    assert_allclose(world.velocities(), before, atol=5e-3)
    assert world.report().joint_error < 1e-8


def test_the_whole_state_can_be_copied_as_arrays(robot):
    source, target = world_of(robot), world_of(robot)
    source.set_joints(position=0.3, velocity=-0.2)
    source.step(10)
    target.set_bodies(
        position=source.positions(),
        orientation=source.orientations(),
        velocity=source.velocities(),
        angular_velocity=source.angular_velocities(),
    )
    assert_allclose(target.positions(), source.positions(), atol=1e-12)
    assert_allclose(target.joint_velocities(), source.joint_velocities(), atol=1e-12)


def test_a_joint_that_has_wound_up_can_be_set_back(pendulum):
    world = taut.World(pendulum)
    world.drive(velocity=20)
    world.step(60)
    assert world.joint_positions("pivot") > 15
    world.set_joints(position=0.25, velocity=0)
    assert world.joint_positions("pivot") == pytest.approx(0.25, abs=1e-5)
    assert_allclose(world.positions("bob"), [-np.sin(0.25), 0, -np.cos(0.25)], atol=1e-5)
    world.drive(position=0.25)
    for _ in range(10):
        world.step()
        # A miscounted turn would send the servo right round.
        assert world.joint_positions("pivot") == pytest.approx(0.25, abs=0.001)


@pytest.mark.parametrize("kind", ["ball", "universal", "cylindrical", "planar", "screw", "general", "cone"])
def test_every_kind_of_joint_reads_back(kind):
    scene = taut.Scene().add_body("part", box=0.2, position=[1, 0, 0], rpy=[0.3, 0.2, 0.1])
    extra = {"screw": {"pitch": 0.1}, "cone": {"swing": 1}}.get(kind, {})
    world = world_of(scene.add_joint("joint", type=kind, child="part", anchor=[0, 1, 0], axis=[1, 2, 3], **extra))
    for seed in range(3):
        position, velocity = np.random.default_rng(seed).uniform(-1.2, 1.2, (2, len(world.joint_names)))
        world.set_joints(position=position, velocity=velocity)
        assert_allclose([world.joint_positions(), world.joint_velocities()], [position, velocity], atol=1e-12)


def test_the_parent_moves_when_the_child_is_the_anchored_side():
    scene = taut.Scene().add_body("post", box=0.1, type="fixed").add_body("arm", box=0.1, position=[1, 0, 0])
    world = world_of(scene.add_joint("turn", type="hinge", parent="arm", child="post"))
    world.set_joints(position=np.pi / 2, velocity=2)
    assert_allclose(world.positions(), [[0, 0, 0], [0, -1, 0]], atol=1e-12)
    assert_allclose(world.velocities("arm"), [-2, 0, 0], atol=1e-8)


def test_coupled_joints_follow():
    scene = taut.Scene()
    for x, name in enumerate("ab"):
        scene.add_body(name, box=0.1, position=[x, 0, 0]).add_joint(name, type="hinge", child=name)
    world = world_of(scene.add("coupling", leader="a", follower="b", ratio=-2))
    world.set_joints("b", position=1, velocity=4)
    assert_allclose([world.joint_positions(), world.joint_velocities()], [[-0.5, 1], [-2, 4]], atol=1e-8)


def test_an_anchored_linkage_stays_when_one_link_is_moved_and_goes_with_its_fixed_base(robot):
    world = world_of(robot.add_joint("bolt", type="weld", child="base"))
    world.set_bodies("base", position=[0, 0, 1])
    assert_allclose(world.positions()[:, 2], 1)
    world.set_bodies("tip", position=[9, 9, 9])
    assert_allclose(world.positions()[:, 2], [1, 1, 1, 1, 9])


def test_a_joint_in_a_closed_loop_is_refused(robot):
    world = world_of(robot.add_joint("tie", type="ball", parent="tip", child="base"))
    with pytest.raises(taut.Error, match="`shoulder` is part of a closed loop"):
        world.set_joints("shoulder", position=1)
