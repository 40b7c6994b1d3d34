"""Stepping, reading and pushing one world, against closed forms."""

import copy
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import taut

G = 9.81


@pytest.mark.parametrize(("precision", "tolerance"), [("f32", 1e-6), ("f64", 1e-13)])
def test_a_ball_falls_on_the_exact_parabola(ball, precision, tolerance):
    world = taut.World(ball, precision=precision, dt=0.01)
    world.step(40)
    assert world.time == 0.4
    assert_allclose(world.positions("ball"), [0, 0, 2 - G * 0.4**2 / 2], atol=tolerance)
    assert_allclose(world.velocities("ball"), [0, 0, -G * 0.4], atol=tolerance)
    report = world.report()
    assert report.kinetic_energy + report.potential_energy == pytest.approx(3 * G * 2, rel=tolerance)


def test_contacts_carry_a_resting_weight(ball):
    world = taut.World(ball, sleep=False)
    assert world.contacts().points.shape == (0, 3)
    world.step(120)
    assert_allclose(world.contact_forces(["ball", "ground"]), [[0, 0, 3 * G], [0, 0, -3 * G]], atol=1e-2)
    contacts = world.contacts()
    assert {world.body_names[body] for body in contacts.bodies[0]} == {"ball", "ground"}
    assert_allclose(contacts.points, [[0, 0, 0]], atol=1e-3)
    assert_allclose(contacts.forces, 3 * G * contacts.normals, atol=1e-2)
    assert_allclose(contacts.depths, [0], atol=1e-3)


def test_a_push_lasts_for_the_whole_of_the_next_call_and_no_longer(ball):
    world = taut.World(ball, dt=0.01)
    world.push("ball", force=[6, 0, 0], torque=[0, 0, 0.3])
    world.step(10)
    world.step(10)
    assert world.velocities("ball")[0] == pytest.approx(6 / 3 * 0.1, rel=1e-5)
    assert world.angular_velocities("ball")[2] == pytest.approx(0.3 / (0.4 * 3 * 0.5**2) * 0.1, rel=1e-5)


def test_each_kind_of_target_holds_a_pendulum_as_statics_says(pendulum):
    world = taut.World(pendulum, sleep=False)
    world.drive("pivot", position=0.5)
    world.step(120)
    assert world.joint_positions("pivot") == pytest.approx(0.5, abs=1e-3)
    torque = world.joint_efforts("pivot")
    assert torque == pytest.approx(2 * G * np.sin(0.5), rel=1e-2)

    world.drive(force=torque)
    world.step(60)
    assert world.joint_positions("pivot") == pytest.approx(0.5, abs=1e-2)

    world.drive(velocity=[1.0])
    world.step(10)
    assert world.joint_velocities("pivot") == pytest.approx(1.0, rel=1e-2)

    world.release()
    world.step(60)
    assert world.joint_efforts("pivot") == 0
    assert world.joint_positions("pivot") < 0


def test_a_servo_with_gains_sags_by_hookes_law(pendulum):
    world = taut.World(pendulum, sleep=False)
    world.set_gains(stiffness=100, damping=30)
    world.drive(position=1.0)
    world.step(300)
    angle = world.joint_positions("pivot")
    assert 100 * (1 - angle) == pytest.approx(2 * G * np.sin(angle), rel=1e-2)


def test_rays_hit_miss_and_ignore(ball):
    world = taut.World(ball)
    hits = world.cast_rays([[0, 0, 5], [3, 0, 5], [0, 0, 50]], [0, 0, -7], length=10)
    assert_allclose(hits.distances, [2.5, 5, np.inf])
    assert_array_equal(hits.bodies, [world.body_names.index("ball"), world.body_names.index("ground"), -1])
    assert_allclose(hits.points, [[0, 0, 2.5], [3, 0, 0], [np.nan] * 3], atol=1e-6)
    assert_allclose(hits.normals[:2], [[0, 0, 1]] * 2)
    assert world.cast_rays([0, 0, 5], [0, 0, -1], ignore="ball").distances == 5
    with pytest.raises(taut.Error, match="direction"):
        world.cast_rays([0, 0, 5], [0, 0, 0])


def test_names_lists_and_patterns_shape_the_arrays(robot):
    world = taut.World(robot)
    assert world.joint_names == ("shoulder", "reach", "knuckle.rx", "knuckle.ry", "knuckle.rz")
    assert world.positions().shape == (5, 3)
    assert world.orientations("hand").shape == (4,)
    assert_allclose(world.positions(["tip", 0, "*er"])[:, 0], [4, 0, 1, 2], atol=1e-6)
    assert world.positions("ti*").shape == (1, 3)
    assert world.joint_positions("knuckle.*").shape == (3,)
    assert world.joint_positions([]).shape == (0,)
    assert_array_equal(world.joint_limits(["reach", "shoulder"]), [[-1, 2], [-np.inf, np.inf]])


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda world: world.step(1 / 60), "whole number of steps"),
        (lambda world: world.step(-1), "steps is -1"),
        (lambda world: world.positions("hnad"), "did you mean `hand`"),
        (lambda world: world.positions(5), "index below 5"),
        (lambda world: world.drive("wrist", position=0), "no joint that can move"),
        (lambda world: world.drive([0.1, 0.2], position=0), "values by keyword"),
        (lambda world: world.drive(position=0, force=0), "`shoulder` has no stiffness"),
        (lambda world: world.drive({"reach": 1}), "no target was given"),
        (lambda world: world.drive(position={"reach": 1}), "names as the first argument"),
        (lambda world: world.reset(to=taut.Batch(world, 2)), "give a taut.World"),
        (lambda world: taut.Batch(world, 2).reset([True, False]), r"batch\[done\]"),
        (lambda world: world.drive(position=[0, 0]), r"shape \(2,\); give \(5,\)"),
        (lambda world: world.drive(force=[1, 1, np.nan, 1, 1]), r"force\[2\] is nan"),
        (lambda world: world.set_bodies("base", position=1.0), r"give \(3,\)"),
        (lambda world: world.set_bodies("base", position=[1, 1, 1], orientation=[0] * 4), "w, x, y, z"),
        (lambda world: world.set_joints(position="high"), "not an array of numbers"),
        (lambda world: world.set_joints(["reach", "shoulder"], position=[1, 1e9]), "would turn by"),
        (lambda world: world.set_gains(stiffness=-1, damping=0), "zero or more"),
        (lambda world: world.push(force=[np.inf, 0, 0]), "finite"),
    ],
)
def test_misuse_is_explained_and_changes_nothing(robot, misuse, message):
    world, untouched = taut.World(robot), taut.World(robot)
    with pytest.raises(taut.Error, match=message):
        misuse(world)
    world.step(3)
    untouched.step(3)
    assert world.state_hash() == untouched.state_hash()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dt": -1}, "dt"),
        ({"dt": "fast"}, "dt is 'fast'"),
        ({"sleep": "no"}, "True or False"),
        ({"precision": "double"}, "f64"),
        ({"solver": "drect"}, "did you mean `direct`"),
        ({"substeps": 10**9}, "1 to 1,000"),
        ({"threads": 0}, "threads is 0"),
    ],
)
def test_bad_settings_are_refused(ball, settings, message):
    with pytest.raises(taut.Error, match=message):
        taut.World(ball, **settings)


def test_divergence_raises_once_and_a_reset_recovers(ball):
    world = taut.World(ball)
    world.push("ball", force=[1e29, 0, 0])
    with pytest.raises(taut.DivergenceError, match="body `ball`"):
        world.step(100)
    assert world.time == world.dt
    world.step()
    world.reset()
    assert (world.time, world.state_hash()) == (0, taut.World(ball).state_hash())


@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize("name", ["shapes", "crank", "rope_on_post"])
def test_copies_and_pickles_go_on_to_the_bit(name, precision):
    world = taut.World(taut.load(name), precision=precision, substeps=3)
    world.step(20)
    world.push(force=[1, 2, 3])
    restored = taut.World(taut.load(name), precision=precision)
    restored.reset(to=world)
    twins = [world.copy(), copy.deepcopy(world), pickle.loads(pickle.dumps(world)), restored]
    for each in [world, *twins]:
        each.step(15)
    assert {(twin.state_hash(), twin.time) for twin in twins} == {(world.state_hash(), world.time)}


def test_the_stored_pickle_of_version_1_goes_on():
    """A ball at 2 m, a pendulum and their scene, alone and as a batch of two, after ten steps."""
    scene, world, batch = pickle.loads((Path(__file__).parent / "samples" / "version1.pickle").read_bytes())
    fresh = taut.World(scene)
    fresh.step(10)
    # The stored steps were of first order, which puts a swing ahead by about g h t / 2 = 0.0034 rad.
    assert_allclose(world.joint_positions("pivot"), fresh.joint_positions("pivot"), atol=5e-3)
    fresh.set_joints("pivot", position=world.joint_positions("pivot"), velocity=world.joint_velocities("pivot"))
    fresh.step(10)
    for each in [world, batch]:
        each.step(10)
        assert_allclose(each.positions("ball")[..., 2], 2 - 9.81 / 18, atol=1e-5)
        assert_allclose(each.joint_positions("pivot"), fresh.joint_positions("pivot"), atol=1e-3)


def test_a_damaged_pickle_is_refused(ball):
    saved = bytearray(pickle.dumps(taut.World(ball)))
    saved[saved.index(b"TAUTSNAP") + 100] ^= 1
    with pytest.raises(taut.Error, match="changed since it was saved"):
        pickle.loads(saved)


def test_a_broken_joint_reads_nan_and_takes_no_target():
    scene = taut.Scene().add_body("sign", box=1).add_joint("hook", type="hinge", child="sign", break_force=10)
    world = taut.World(scene)
    world.step(5)
    world.drive(position=1)
    world.set_joints(position=1)
    assert np.isnan(world.joint_positions("hook"))
    assert_allclose(world.orientations("sign"), [1, 0, 0, 0], atol=1e-6)


@pytest.mark.skipif(not hasattr(signal, "SIGUSR1"), reason="needs POSIX signals")
def test_other_threads_run_during_a_step_and_a_signal_ends_it(pendulum):
    world = taut.World(pendulum, sleep=False)

    def interrupt():
        # Only a step that has released the GIL can be seen to be under way.
        while True:
            time.sleep(0.001)
            try:
                world.state_hash()
            except RuntimeError:
                return signal.raise_signal(signal.SIGUSR1)

    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Thread(target=interrupt, daemon=True).start()
            while True:
                world.step(10**7)
    finally:
        signal.signal(signal.SIGUSR1, before)
    assert 0 < world.time < 10**7 * world.dt


def test_hair_follows_its_body_and_keeps_its_length():
    scene = taut.Scene().add_body("head", sphere=0.1, type="kinematic", velocity=[0.5, 0, 0])
    scene.add("hair", name="mane", body="head", grow={"sphere": 0.1, "strands": 24, "points": 8, "length": 0.2})
    world = taut.World(scene)
    before = world.hair()["mane"]
    world.step(30)
    after = world.hair()["mane"]
    assert before.shape[1:] == (8, 3)
    assert_allclose(after[:, 0], before[:, 0] + [0.25, 0, 0], atol=1e-4)
    lengths = [np.linalg.norm(np.diff(hair, axis=1), axis=2).sum() for hair in (before, after)]
    assert lengths[1] == pytest.approx(lengths[0], rel=0.02)
    assert np.abs(after - before - [0.25, 0, 0]).max() > 1e-3


def hairy_head(strands=24, **keys):
    """A head that turns as it passes two posts, and meets the later one first."""
    scene = taut.Scene().add_body("head", sphere=0.1, type="kinematic", velocity=[1, 0, 0], angular_velocity=[1, 2, 0])
    for x in (1.2, 1.0):
        scene.add_body(type="fixed", sphere=0.08, position=[x, 0.18, 0])
    grow = {"sphere": 0.1, "strands": strands, "points": 5, "length": 0.2}
    return scene.add("hair", name="mane", body="head", grow=grow, **keys)


@pytest.mark.parametrize("keys", [{}, {"model": "tressfx"}, {"recipe": "long"}])
@pytest.mark.parametrize("steps", [0, 75])
def test_the_hair_of_copies_and_pickles_goes_on_to_the_bit(keys, steps):
    world, restored = (taut.World(hairy_head(**keys), dt=1 / 70, threads=threads) for threads in (1, 2))
    world.step(steps)
    restored.reset(to=world)
    twins = [world.copy(), pickle.loads(pickle.dumps(world)), restored]
    for more in (0, 40):
        for each in [world, *twins]:
            each.step(more)
        for twin in twins:
            assert_array_equal(twin.hair()["mane"], world.hair()["mane"])
    world.reset()
    assert_array_equal(world.hair()["mane"], taut.World(hairy_head(**keys)).hair()["mane"])


def test_the_stored_hair_of_version_1_goes_on():
    """It is the last part of this world's pickle, stored apart because the rest has a version of its own."""
    world = taut.World(hairy_head(strands=4))
    world.step(50)
    bodies, hair = world.__getstate__()[:3], (Path(__file__).parent / "samples" / "hair1.bin").read_bytes()
    twin = taut.World.__new__(taut.World)
    twin.__setstate__((*bodies, hair))
    for each in (world, twin):
        each.step(2)
    assert_allclose(twin.hair()["mane"], world.hair()["mane"], atol=5e-3)
    for wrong, message in [(hair[:-1], "damaged"), (hair + b"0", "damaged"), (b"\2" + hair[1:], "version 2")]:
        with pytest.raises(taut.Error, match=message):
            twin.__setstate__((*bodies, wrong))


@pytest.mark.parametrize("states", ["states.csv", "states.mcap"])
def test_logs_are_those_of_the_command(ball, tmp_path, monkeypatch, states):
    monkeypatch.chdir(tmp_path)
    ball.save("ball.toml")
    flags = ["--duration", "1", "--log", f"run_{states}", "--contacts", "run_contacts.csv"]
    subprocess.run([sys.executable, "-m", "taut", "run", "ball.toml", *flags], check=True)
    world = taut.World(ball)
    with world.log(states, contacts="contacts.csv"):
        world.step(60)
    world.step()
    for name in (states, "contacts.csv"):
        assert Path(name).read_bytes() == Path(f"run_{name}").read_bytes()


def test_a_log_runs_on_through_a_reset_and_is_kept_after_an_error(ball, tmp_path):
    world, path = taut.World(ball, dt=0.25), tmp_path / "states.csv"
    with pytest.raises(taut.Error, match="already"), world.log(path):
        world.step()
        world.reset()
        world.step()
        with world.log(tmp_path / "second.csv"):
            pass
    assert_array_equal(np.loadtxt(path, delimiter=",", skiprows=1, usecols=0), [0, 0.25, 0.5])
    for name, contacts, message in [("a.json", "b.csv", "mcap"), ("a.csv", "b.mcap", "csv"), ("a.csv", "a.csv", "own")]:
        with pytest.raises(taut.Error, match=message), world.log(tmp_path / name, contacts=tmp_path / contacts):
            pass
    assert list(tmp_path.iterdir()) == [path]
