"""Rollouts, sweeps and the benchmark give the same bits here and on Ray."""

import dataclasses
import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import taut


def slider():
    """Made here so that Ray sends it by value: its workers cannot import the tests."""

    def slide(friction, speed):
        scene = taut.Scene(ground={"friction": friction})
        scene.add_body("puck", box=0.5, position=[0, 0, 0.25], velocity=[speed, 0, 0], friction=friction)
        world = taut.World(scene, threads=1)
        world.step(120)
        return world.positions("puck")[0], world.state_hash()

    return slide


GRID = {"friction": [0.2, 0.3, 0.4], "speed": np.array([2.0, 3.0])}


def test_a_sweep_tries_every_combination_in_order():
    results = taut.sweep(slider(), GRID)
    assert [tuple(chosen.values()) for chosen, _ in results][:3] == [(0.2, 2), (0.2, 3), (0.3, 2)]
    for chosen, (distance, _) in results:
        assert distance == pytest.approx(chosen["speed"] ** 2 / (2 * 9.81 * chosen["friction"]), rel=0.03)
    assert taut.sweep(slider(), [chosen for chosen, _ in results]) == results
    with pytest.raises(taut.Error, match="list of the values"):
        taut.sweep(slider(), {"friction": 0.2})


def test_a_rollout_is_a_world_that_is_driven_and_read(robot):
    world, targets = taut.World(robot), np.random.default_rng(0).normal(size=(3, 4, 2))
    paths = taut.rollout(world, ["shoulder", "reach"], velocity=targets, steps=2, bodies="tip")
    assert (paths.positions.shape, paths.joint_positions.shape, world.time) == ((3, 4, 3), (3, 4, 5), 0)
    for moment, target in enumerate(targets[2]):
        world.drive(["shoulder", "reach"], velocity=target)
        world.step(2)
        assert_array_equal(paths.orientations[2, moment], world.orientations("tip"))
        assert_array_equal(paths.joint_velocities[2, moment], world.joint_velocities())
    with pytest.raises(taut.Error, match="rollouts × targets × 5"):
        taut.rollout(world, velocity=targets)


def test_ray_is_never_started_unasked():
    program = "import taut; taut.sweep(print, [{}], ray=True)"
    assert "ray.init(address)" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr


@pytest.mark.parametrize("several_starts", [False, True])
def test_rollouts_on_ray_have_the_same_bits(cluster, robot, several_starts):
    batch, random = taut.Batch(taut.World(robot), 70), np.random.default_rng(1)
    batch.set_joints(position=random.random((70, 5)))
    batch.step(3)
    start = [batch.world(index) for index in range(70)] if several_starts else batch.world(0)
    forces = random.normal(size=(70, 6, 5))
    here, there = (dataclasses.astuple(taut.rollout(start, force=forces, ray=ray)) for ray in (False, True))
    assert [(array.shape, array.tobytes()) for array in here] == [(array.shape, array.tobytes()) for array in there]


def test_no_result_is_lost_when_a_worker_dies_mid_sweep(cluster, tmp_path):
    slide, grave, driver = slider(), tmp_path / "grave", os.getpid()

    def fragile(friction, speed):
        result = slide(friction, speed)
        if (friction, speed) == (0.3, 2) and os.getpid() != driver and not grave.exists():
            grave.touch()
            os._exit(1)
        return result

    assert taut.sweep(fragile, GRID, ray=True) == taut.sweep(slide, GRID)
    assert grave.exists()


@pytest.mark.parametrize("ray", [False, True])
def test_a_run_that_raises_costs_no_other_its_result(request, ray):
    if ray:
        request.getfixturevalue("cluster")
    with pytest.raises(taut.SweepError, match="1 of 3 runs failed, first run 1: .*friction") as caught:
        taut.sweep(slider(), {"friction": [0.2, -1, 0.4], "speed": [2]}, ray=ray)
    first, failure, last = caught.value.results
    assert isinstance(failure, taut.Error)
    assert [first, last] == taut.sweep(slider(), {"friction": [0.2, 0.4], "speed": [2]})


def test_the_benchmark_on_ray_scores_as_the_command_does_and_resumes(cluster, tmp_path):
    worlds, command = ["pendulum", "chain"], [sys.executable, "-m", "taut", "bench"]
    options = {"engines": "taut-f64", "sweep": "quick", "settings": "default", "dts": [0.016]}
    rows = taut.bench(tmp_path / "ray", worlds, ray=True, **options)
    assert [row["status"] for row in rows] == ["ok"] * len(rows) and len(rows) >= 2
    flags = ["--engine", "taut-f64", "--sweep", "quick", "--setting", "default", "--dt", "0.016", "--out"]
    subprocess.run([*command, "run", *worlds, *flags, tmp_path / "command"], check=True)

    def logs(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("states.*")}

    assert logs(tmp_path / "ray") == logs(tmp_path / "command") != {}
    # The rows hold timings, so a second run would not give the same ones.
    assert taut.bench(tmp_path / "ray", worlds, **options) == rows
    subprocess.run([*command, "report", tmp_path / "ray"], check=True)
    assert "pendulum" in (tmp_path / "ray/results.csv").read_text()
