"""Actuators, sensors, keyframes and the full motor command."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import taut

G = 9.81


def test_a_position_actuator_sags_by_hookes_law_from_its_clamped_control(crane):
    batch = taut.Batch(taut.World(crane), 3)
    assert batch.actuator_names == ("winch", "motor")
    batch.set_actuators("winch", control=[-0.5, 0.25, 7])
    batch.step(400)
    assert_array_equal(batch.controls("winch"), [-0.5, 0.25, 7])
    assert_array_equal(batch.activations("winch"), [-0.5, 0.25, 1])
    assert_array_equal(batch[0].control_limits(), [[-1, 1], [-np.inf, np.inf]])
    assert_allclose(batch.joint_positions("hoist"), batch.activations("winch") - 2 * G / 400, atol=1e-3)
    assert_allclose(batch.actuator_forces("winch"), 2 * G, rtol=0.02)


def test_an_activation_lags_its_control_and_the_gear_multiplies_its_force(crane):
    world = taut.World(crane, precision="f64")
    world.set_actuators("motor", control=3, activation=1)
    world.step(40)
    decayed = np.exp(-world.time / 0.1)
    assert world.activations("motor") == pytest.approx(3 - 2 * decayed, rel=1e-12)
    assert world.actuator_forces("motor") == world.activations("motor")
    impulse = 3 * world.time - 2 * 0.1 * (1 - decayed)
    assert_array_equal(world.gear_ratios(), [[1, 0], [0, 2]])
    assert world.joint_velocities("axle") == pytest.approx(2 * impulse / 0.5, rel=1e-6)


def test_a_target_takes_a_joint_from_its_actuator_until_the_next_control(crane):
    world = taut.World(crane)
    world.drive("hoist", position=0.3)
    world.step(100)
    assert world.joint_positions("hoist") == pytest.approx(0.3, abs=1e-3)
    assert world.actuator_forces("winch") == 0
    world.set_actuators("winch", control=0)
    world.step(400)
    assert world.joint_positions("hoist") == pytest.approx(-2 * G / 400, abs=1e-3)


def test_sensors_are_read_by_name_and_follow_a_change_of_mass(crane):
    batch = taut.Batch(taut.World(crane, sleep=False), 2)
    batch.set_body_properties("lift", mass=[2, 5])
    batch.step(600)
    assert batch.sensor_names == ("shake", "height", "load")
    assert_allclose(batch.sensors("shake"), [[0, 0, G]] * 2, atol=0.01)
    assert_allclose(
        batch.sensors(["load", "height"]), [[0, 0, m * G, -m * G / 400] for m in (2, 5)], rtol=2e-3, atol=1e-6
    )
    assert batch.sensors().shape == (2, 7)
    assert batch.world(0).sensors("height").shape == (1,)


def test_a_keyframe_is_a_start_for_a_file_an_include_a_world_and_a_batch(crane, crane_file):
    world, batch = taut.World(crane), taut.Batch(taut.World(crane), 2)
    assert world.keyframe_names == ("raised",)
    world.step(3)
    world.reset(keyframe="raised")
    batch[1].reset(keyframe="raised")
    loaded = taut.World(taut.load(crane_file, keyframe="raised"))
    included = taut.World(taut.Scene().include(crane_file, keyframe="raised"))
    for each in (world, batch[1], loaded, included):
        assert_allclose(each.joint_positions(), [0.5, 1], rtol=1e-6)
        assert_array_equal([each.controls("winch"), each.activations("motor")], [0.75, 3])
    assert_array_equal(batch[0].controls(), [0, 0])
    with pytest.raises(taut.Error, match="did you mean `raised`"):
        batch.reset(keyframe="rased")
    with pytest.raises(taut.Error, match="keyframe rased"):
        taut.load(crane_file, keyframe="rased")


def test_a_pickle_of_a_keyframe_many_turns_on_keeps_every_bit_of_a_welded_link(tmp_path):
    (tmp_path / "arm.xml").write_text("""<mujoco><worldbody><body pos="0.1 0.2 0.3"><joint axis="1 2 3"/>
        <geom size="0.1"/><body pos="0.3 0.7 0.1" euler="10 20 30"><geom size="0.1"/></body></body></worldbody>
        <keyframe><key name="wound" qpos="20"/></keyframe></mujoco>""")
    world = taut.World(taut.load(tmp_path / "arm.xml"))
    world.reset(keyframe="wound")
    assert world.joint_positions(0) == pytest.approx(20)
    assert pickle.loads(pickle.dumps(world)).state_hash() == world.state_hash()


def test_rollouts_play_controls(crane):
    controls = np.random.default_rng(0).normal(size=(2, 3, 2))
    world = taut.World(crane)
    paths = taut.rollout(world, control=controls, steps=2)
    for control in controls[1]:
        world.set_actuators(control=control)
        world.step(2)
    assert_array_equal(paths.joint_positions[1, -1], world.joint_positions())


def slider(**keys):
    """A 2 kg block that hangs on a vertical slider."""
    scene = taut.Scene(dt=0.005).add_body("block", box=0.2, mass=2)
    return taut.World(scene.add_joint("rail", type="slider", child="block", axis=[0, 0, 1], **keys), sleep=False)


def test_the_full_command_comes_to_rest_where_its_terms_bear_the_weight():
    world = slider()
    world.drive(position=0.2, velocity=0.5, force=7, stiffness=300, damping=50)
    world.step(400)
    assert world.joint_positions("rail") == pytest.approx(0.2 + (7 + 50 * 0.5 - 2 * G) / 300, abs=1e-4)
    world.set_gains(stiffness=100, damping=30)
    world.step(800)
    assert world.joint_positions("rail") == pytest.approx(0.2 + (7 + 30 * 0.5 - 2 * G) / 100, abs=1e-4)
    world.drive(position=0, force=2 * G)
    world.step(800)
    assert world.joint_positions("rail") == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("stiffness", [0, 1e-12])
def test_a_command_with_no_stiffness_is_a_damper_about_its_velocity(stiffness):
    world = slider(max_force=40, damping=1)
    world.drive(position=0, velocity=2, force=5, stiffness=stiffness, damping=100)
    world.step(10)
    # The motor starts at its cap.
    assert world.joint_velocities("rail") == pytest.approx((40 - 2 * G) * (1 - np.exp(-world.time / 2)), rel=1e-3)
    world.step(200)
    assert world.joint_velocities("rail") == pytest.approx((5 + 100 * 2 - 2 * G) / 101, rel=1e-4)
    assert world.joint_properties("rail").damping == 1


def test_the_cap_applies_to_the_sum_of_a_commands_terms():
    world = slider(max_force=25)
    world.drive(position=9, velocity=1, force=20, stiffness=300, damping=5)
    world.step(20)
    assert world.joint_efforts("rail") == pytest.approx(25, rel=1e-4)


def test_clearing_the_gains_makes_a_servo_rigid_again():
    for command in ({}, {"force": 1}):
        world = slider()
        world.set_gains(stiffness=100, damping=30)
        world.drive(position=0.1, **command)
        world.step(200)
        assert world.joint_positions("rail") < 0
        world.clear_gains()
        world.step(200)
        assert world.joint_positions("rail") == pytest.approx(0.1, abs=1e-3)
        assert np.isnan(world.joint_properties("rail").servo_stiffness)
