"""Joint-space queries, against closed forms and against the simulation itself."""

import re
from pathlib import Path

import numpy as np
import pytest

import taut

BASE = tuple(f"base.{axis}" for axis in ("x", "y", "z", "rx", "ry", "rz"))


def arm_scene():
    """Three links of 0.4 m that hang from the world, and a crate beside them."""
    scene = taut.Scene(defaults={"group": "arm"})
    parent = {}
    for index, axis in enumerate([[0, 0, 1], [0, 1, 0], [0, 1, 0]]):
        name = f"link{index}"
        scene.add_body(name, box=[0.4, 0.05, 0.05], position=[0.2 + 0.4 * index, 0, 0])
        scene.add_joint(
            f"j{index}", type="hinge", child=name, anchor=[0.4 * index, 0, 0], axis=axis, limits=[-2, 2], **parent
        )
        parent = {"parent": name}
    return scene.add_body("crate", box=0.1, position=[5, 0, 0])


def test_a_pendulum_has_its_closed_forms_and_follows_edits(pendulum):
    world = taut.World(pendulum, precision="f64")
    world.set_joints("pivot", position=0.5, velocity=3)
    tree = world.multibody()
    inertia = 2 * (1 + 0.4 * 0.01**2)
    assert tree.names == tree.joint_names == ("pivot",)
    np.testing.assert_allclose([tree.positions(), tree.velocities()], [[0.5], [3]], rtol=1e-12)
    np.testing.assert_allclose(tree.mass_matrix(), [[inertia]], rtol=1e-12)
    np.testing.assert_allclose(tree.inverse_dynamics(4), [4 * inertia + 2 * 9.81 * np.sin(0.5)], rtol=1e-12)
    np.testing.assert_allclose(tree.center_of_mass(), [-np.sin(0.5), 0, -np.cos(0.5)], atol=1e-12)
    np.testing.assert_allclose(tree.at(np.pi / 2).gravity_forces(), [2 * 9.81], rtol=1e-12)
    np.testing.assert_allclose(tree.at(0).jacobian("bob", [0, 0, 0.5])[:, 0], [-0.5, 0, 0, 0, 1, 0], atol=1e-12)
    world.set_body_properties("bob", mass=4)
    world.set_joint_properties("pivot", armature=0.25)
    np.testing.assert_allclose(tree.mass_matrix(), [[2 * inertia + 0.25]], rtol=1e-12)


def test_a_floating_robot_agrees_with_the_engines_velocities_and_energy(robot):
    world = taut.World(robot, precision="f64")
    random = np.random.default_rng(1)
    world.set_bodies("base", orientation=random.normal(size=4), velocity=[1, 2, 3], angular_velocity=[0.5, -1, 2])
    world.set_joints(position=random.uniform(-0.8, 0.8, 5), velocity=random.normal(size=5))
    tree = world.multibody("tip")
    assert tree.names == BASE + world.joint_names
    v = tree.velocities()
    np.testing.assert_allclose(v[:6], [*world.frame_velocities("base"), 0.5, -1, 2], atol=1e-12)
    np.testing.assert_allclose([tree.positions()[6:], v[6:]], [world.joint_positions(), world.joint_velocities()])
    for body in world.body_names:
        twist = tree.jacobian(body, [0.05, 0.02, -0.01]) @ v
        np.testing.assert_allclose(twist, [*world.velocities(body), *world.angular_velocities(body)], atol=1e-12)
        np.testing.assert_allclose(tree.pose(body)[0], world.positions(body), atol=1e-12)
    np.testing.assert_allclose(v @ tree.mass_matrix() @ v / 2, world.report().kinetic_energy, rtol=1e-12)
    np.testing.assert_allclose(tree.center_of_mass_jacobian() @ v, world.velocities().mean(axis=0), atol=1e-12)


def test_the_forces_of_inverse_dynamics_give_the_engine_those_accelerations():
    world = taut.World(arm_scene(), precision="f64", dt=1e-4, solver="direct")
    world.set_joints(position=[0.3, -0.5, 1.0], velocity=[2, -1, 3])
    arm, wanted = world.multibody("link2"), np.array([5.0, -8.0, 12.0])
    before = arm.velocities()
    world.drive(arm.joint_names, force=arm.inverse_dynamics(wanted))
    world.step()
    np.testing.assert_allclose((arm.velocities() - before) / world.dt, wanted, rtol=5e-3)


def test_a_batch_answers_as_each_of_its_worlds_would():
    batch = taut.Batch(taut.World(arm_scene()), 5)
    random = np.random.default_rng(2)
    batch.set_joints(position=random.uniform(-1, 1, (5, 3)), velocity=random.normal(size=(5, 3)))
    batch.set_body_properties("link1", mass=[1, 2, 3, 4, 5])
    arms, accelerations = batch.multibody("link0"), random.normal(size=(5, 3))
    assert arms.mass_matrix().shape == (5, 3, 3)
    assert batch.multibody().jacobian("crate").shape == (5, 6, 9)
    assert batch[:0].multibody("link0").bias_forces().shape == (0, 3)
    for index in range(5):
        arm = batch.world(index).multibody("link0")
        np.testing.assert_array_equal(arms.mass_matrix()[index], arm.mass_matrix())
        np.testing.assert_array_equal(
            arms.inverse_dynamics(accelerations)[index], arm.inverse_dynamics(accelerations[index])
        )


def test_inverse_kinematics_puts_each_copys_hand_on_its_target():
    batch = taut.Batch(taut.World(arm_scene(), precision="f64"), 20)
    arms = batch.multibody("link2")
    targets, _ = arms.at(np.random.default_rng(3).uniform(-1.9, 1.9, (20, 3))).pose("link2")
    start = batch.state_hash()
    found = arms.inverse_kinematics("link2", position=targets, restarts=10)
    assert found.converged.all()
    assert (np.abs(found.positions) <= 2).all()
    np.testing.assert_array_equal(batch.state_hash(), start)
    batch.set_joints(arms.joint_names, position=found.joint_positions)
    np.testing.assert_allclose(batch.positions("link2"), targets, atol=1e-6)


def test_inverse_kinematics_moves_only_the_chosen_coordinates(robot):
    tree = taut.World(robot, precision="f64").multibody()
    held = tree.inverse_kinematics("base", position=[1, 2, 3])
    assert not held.converged
    assert held.position_error == pytest.approx(np.sqrt(14))
    moved = tree.inverse_kinematics("base", position=[1, 2, 3], orientation=[1, 0, 0, 1], coordinates="base.*")
    np.testing.assert_allclose(moved.positions, [1, 2, 3, 0, 0, np.pi / 2, 0, 0, 0, 0, 0], atol=1e-6)


def test_bad_queries_say_what_to_do():
    world = taut.World(arm_scene())
    arm, everything = world.multibody("link0"), world.multibody()
    for query, message in [
        (lambda: world.multibody("link*"), "give one name or index"),
        (lambda: arm.jacobian("crate"), "body `crate` is in another tree"),
        (lambda: arm.inverse_dynamics([1, 2]), r"accelerations has the shape \(2,\); give \(3,\)"),
        (lambda: arm.at([0, np.nan, 0]), r"positions\[1\] is nan"),
        (lambda: arm.inverse_kinematics("link2"), "no target was given"),
        (lambda: arm.inverse_kinematics("link2", orientation=[0, 0, 0, 0]), "a quaternion of length 1"),
        (lambda: arm.inverse_kinematics("link2", position=[0, 0, 0], tolerance=0), "the tolerance is 0"),
        (lambda: arm.inverse_kinematics("link2", position=[0, 0, 0], coordinates="j4"), "names no coordinate"),
    ]:
        with pytest.raises(taut.Error, match=message):
            query()
    world.remove_bodies("crate")
    with pytest.raises(taut.Error, match="body `crate` has been removed"):
        everything.mass_matrix()
    world.add_body("ball", sphere=0.1, position=[9, 0, 0])
    with pytest.raises(taut.Error, match="coordinates have changed"):
        everything.mass_matrix()
    assert arm.mass_matrix().shape == (3, 3)
    world.remove_joints("j1")
    with pytest.raises(taut.Error, match="joint `j1` has broken"):
        arm.mass_matrix()


def test_the_examples_of_the_page_on_robotics_run():
    manual = Path(__file__).parents[3] / "docs/robotics.md"
    blocks = re.findall(r"^```python\n(.*?)^```", manual.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    assert len(blocks) == 4
    exec("\n".join(blocks), {})
