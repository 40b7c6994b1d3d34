"""Checks a sweep of real engines against figures from outside, and our logs against Python's own MCAP reader.

Usage: check_adapters.py SWEEP_FOLDER FOXGLOVE_LOG. `.ci/checks/bench.sh` makes both.
"""

import csv
import importlib
import math
import sys
from pathlib import Path
from typing import Any

from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory


def messages(path: Path) -> list[Any]:
    with path.open("rb") as log:
        reader = make_reader(log, validate_crcs=True, decoder_factories=[DecoderFactory()])
        return list(reader.iter_decoded_messages())


def check_scores(runs: Path) -> None:
    def score(run: str, column: str) -> float:
        with (runs / run / "scores.csv").open(encoding="utf-8") as scores:
            return float(next(csv.DictReader(scores))[column])

    # Gazebo Classic's published Bullet row, to five digits.
    assert math.isclose(score("bullet/default/boxes-complex_1ms", "angMomentumErr_maxAbs"), 0.0124501, rel_tol=1e-5)
    assert math.isclose(score("bullet/default/boxes-complex_1ms", "energyError_maxAbs"), 0.0135771, rel_tol=1e-5)
    # Semi-implicit Euler falls 5 g dt too far in 10 s, and fourth-order Runge-Kutta all but meets the references.
    assert math.isclose(score("mujoco/default/boxes-complex_1ms", "linPositionErr_maxAbs"), 0.049, rel_tol=1e-6)
    assert score("mujoco/accurate/boxes-complex_1ms", "attitudeErr_maxAbs") < 1e-9
    assert score("mujoco/accurate/pendulum_1ms", "angleErr_maxAbs") < 1e-9
    assert score("mujoco/accurate/chain_1ms", "angMomentumErr_maxAbs") < 1e-9
    assert score("mujoco/accurate/triball-static_slope22.5-cog0.01_1ms", "normalForceErr_rel") < 1e-4
    assert score("bullet/accurate/triball-slide_heading30-cog0.01_1ms", "normalForceErr_rel") < 1e-6


def check_benchmark_logs(runs: Path) -> None:
    ((schema, channel, _, boxes),) = messages(runs / "mujoco/default/boxes-complex_1ms/log.mcap")
    assert (schema.name, channel.topic) == ("benchmark_proto.BoxesMsg", "model_states")
    assert len(boxes.sim_time) == len(boxes.data[0].poses) == 10_000 and boxes.data[0].twists[0].linear.x == -2
    ((_, _, _, triball),) = messages(runs / "mujoco/default/triball-static_slope22.5-cog0.01_1ms/log.mcap")
    assert triball.friction_model == "pyramid_model" and len(triball.data) == 5
    assert triball.data[4].contact_info[2].contact_wrench[-1].forces.z > 0


def check_foxglove_log(path: Path) -> None:
    """Foxglove's own classes must read each message as our embedded schemas do."""
    names = set()
    for schema, _, message, decoded in messages(path):
        name = schema.name.removeprefix("foxglove.")
        standard = getattr(importlib.import_module(f"foxglove_schemas_protobuf.{name}_pb2"), name)
        assert str(standard.FromString(message.data)) == str(decoded), name
        names.add(name)
    assert names == {"SceneUpdate", "FrameTransforms", "Odometry"}


if __name__ == "__main__":
    check_scores(Path(sys.argv[1]) / "runs")
    check_benchmark_logs(Path(sys.argv[1]) / "runs")
    check_foxglove_log(Path(sys.argv[2]))
    print("the adapters and the logs hold")
