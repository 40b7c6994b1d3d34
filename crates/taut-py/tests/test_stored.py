"""The stored pickles load, agree with the records beside them, and step on."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import taut

LATER = 20


def scene():
    """A sleeping crate, a ball in flight, a driven wheel and a pendulum. It never changes, as the pickles do not."""
    made = taut.Scene(ground=True)
    made.add_body("crate", box=1, position=[0, 0, 0.5], mass=5)
    made.add_body("ball", sphere=0.2, position=[3, 0, 30], mass=1)
    made.add_body("wheel", cylinder={"radius": 0.5, "length": 0.1}, position=[6, 0, 2], mass=2)
    made.add_body("bob", box=[0.1, 0.2, 0.3], position=[10, 0, 3], center_of_mass=[0.02, 0, 0.01], mass=2)
    made.add_joint("axle", type="hinge", child="wheel")
    return made.add_joint("pivot", type="hinge", child="bob", anchor=[9, 0, 3], axis=[0, 1, 0])


def recorded_hash(world):
    """FNV-1a over every body's state, which is what the records hold."""
    state = np.hstack([world.positions(), world.velocities(), world.angular_velocities(), world.orientations()])
    value = 0xCBF29CE484222325
    for byte in state.astype("<f8").tobytes():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


def record(state):
    """What a world or a batch says of itself, and where its bodies are later. It steps `state`."""
    if isinstance(state, taut.Batch):
        hashes = [recorded_hash(state.world(index)) for index in range(len(state))]
    else:
        hashes = recorded_hash(state)
    found = {
        "hashes": hashes,
        "time": state.time.tolist() if isinstance(state, taut.Batch) else state.time,
    }
    for name in ["positions", "orientations", "velocities", "angular_velocities", "contact_forces"]:
        found[name] = getattr(state, name)().tolist()
    for name in ["joint_positions", "joint_velocities", "joint_efforts"]:
        found[name] = getattr(state, name)().tolist()
    state.step(LATER)
    found["later_positions"] = state.positions().tolist()
    found["later_joint_positions"] = state.joint_positions().tolist()
    state.reset()
    found["reset_positions"] = state.positions().tolist()
    return found


@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize("kind", ["world", "batch"])
def test_a_pickle_of_the_first_release_agrees_with_its_record_and_steps_on(kind, precision):
    folder = Path(__file__).parent / "samples" / "version1"
    state = pickle.loads((folder / f"{kind}.{precision}.pickle").read_bytes())
    recorded = json.loads((folder / f"{kind}.{precision}.json").read_text())
    assert state.body_names == taut.World(scene()).body_names
    found = record(state)
    assert found.keys() == recorded.keys()
    assert found.pop("hashes") == recorded.pop("hashes")
    for name, values in recorded.items():
        assert_allclose(found[name], values, rtol=1e-5, atol=0.01 if name.startswith("later") else 1e-5, err_msg=name)


def test_a_pickle_of_version_2_keeps_its_edits_and_steps_on():
    world, batch = pickle.loads((Path(__file__).parent / "samples" / "version2.pickle").read_bytes())
    for each in (world, batch.world(1)):
        assert each.body_names[-2:] == ("spare", "ball") and np.isnan(each.positions("spare")).all()
        assert each.controls().tolist() == [0.5, 2]
        assert each.activations("motor") == pytest.approx(2 * (1 - np.exp(-each.time / 0.1)))
        each.step(600)
        # The winch bears the lift and the ball, and the wheel's command works against its damping.
        assert each.joint_positions("hoist") == pytest.approx((300 * 0.5 - 6 * 9.81) / 400, abs=2e-3)
        assert each.joint_velocities("axle") == pytest.approx(2 * (1 - np.exp(-3 * 0.4 / 0.7)), abs=0.02)
        assert each.joint_wrenches("hook")[2] == pytest.approx(3 * 9.81, rel=0.01)
        each.reset()
        assert each.body_properties("ball").mass == 3
