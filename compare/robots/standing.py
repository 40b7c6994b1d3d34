"""Times the ANYmal quadruped standing on position servos, in taut and in MuJoCo, on one thread each.

Each engine keeps its default step and solver settings, and neither sleeps. Links touch the floor but not each other.
Exits with 1 if taut is the slower, or if its robot drifts by 1 mm.
"""

import argparse
import csv
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import mujoco

STANCE = {
    f"{side}{end}_{joint}": sign * angle
    for side in "LR"
    for end, sign in (("F", 1), ("H", -1))
    for joint, angle in (("HAA", 0.0), ("HFE", 0.6), ("KFE", -1.0))
}
BASE = "base"
LANDING_S = 1.0
GREATEST_DRIFT_M = 1e-3

# MuJoCo's servos are springs. These are stiff enough to hold the stance, and stable at its default step.
STIFFNESS_NM_PER_RAD = 1000.0
DAMPING_NMS_PER_RAD = 20.0


@dataclass
class Run:
    """One engine's stand: simulated seconds per second of stepping, and the base's drift after landing in m."""

    speed: float
    drift: float
    dt: float


def run_taut(taut: Path, urdf: Path, seconds: float) -> Run:
    """Runs the `taut` command, which times its own steps."""
    joints = "\n".join(f"{name} = {angle}" for name, angle in STANCE.items())
    with tempfile.TemporaryDirectory() as folder:
        scene, log = Path(folder, "stand.toml"), Path(folder, "log.csv")
        scene.write_text(f"[[include]]\nfile = {json.dumps(str(urdf))}\n[include.joints]\n{joints}\n")
        flags = f"--duration {LANDING_S + seconds} --ground --threads 1 --no-sleep --log-every 60 --json".split()
        done = subprocess.run([taut, "run", scene, "--log", log, *flags], capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(done.stderr)
        with log.open(newline="") as rows:
            landed = (row for row in csv.DictReader(rows) if row["body"] == BASE and float(row["time"]) >= LANDING_S)
            track = [[float(row[axis]) for axis in "xyz"] for row in landed]
    result = json.loads(done.stdout)
    dt = (LANDING_S + seconds) / result["steps"]
    return Run(dt / (result["step_ms"]["mean"] / 1e3), max(math.dist(place, track[0]) for place in track), dt)


def mujoco_model(urdf: Path) -> mujoco.MjModel:
    """The same file with a free base and servos. MuJoCo must be told to repair its impossible inertias."""
    robot = ElementTree.parse(urdf).getroot()
    for link in robot.iter("link"):
        link[:] = [child for child in link if child.tag != "visual"]
    extension = ElementTree.SubElement(robot, "mujoco")
    ElementTree.SubElement(extension, "compiler", balanceinertia="true", boundinertia="1e-9")
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(robot, encoding="unicode"))
    spec.body(BASE).add_freejoint()
    for geom in spec.geoms:
        geom.contype, geom.conaffinity = 0, 1
    spec.worldbody.add_geom(name="floor", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], friction=[0.6, 0, 0])
    for name in STANCE:
        spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT).set_to_position(kp=STIFFNESS_NM_PER_RAD)
    model = spec.compile()
    for name in STANCE:
        model.joint(name).damping[0] = DAMPING_NMS_PER_RAD
    return model


def mujoco_stance(model: mujoco.MjModel) -> mujoco.MjData:
    """The robot in its stance, with its feet on the floor."""
    data = mujoco.MjData(model)
    data.ctrl[:] = list(STANCE.values())
    for name, angle in STANCE.items():
        data.joint(name).qpos[0] = angle
    mujoco.mj_forward(model, data)
    data.qpos[2] -= min(data.contact.dist)
    return data


def run_mujoco(model: mujoco.MjModel, seconds: float) -> Run:
    """Steps a second at a time, so that Python's own time is negligible."""
    data = mujoco_stance(model)
    steps = round(1 / model.opt.timestep)
    mujoco.mj_step(model, data, nstep=round(LANDING_S * steps))
    start, drift, elapsed = data.qpos[:3].copy(), 0.0, 0.0
    for _ in range(round(seconds)):
        began = time.perf_counter()
        mujoco.mj_step(model, data, nstep=steps)
        elapsed += time.perf_counter() - began
        drift = max(drift, math.dist(data.qpos[:3], start))
    return Run(round(seconds) / elapsed, drift, model.opt.timestep)


def main() -> int:
    """Lets the engines take turns, and prints the medians."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("urdf", type=Path, help="anymal.urdf, from example-robot-data's anymal_c_simple_description")
    parser.add_argument("--taut", type=Path, default=Path(__file__).resolve().parents[2] / "target/release/taut")
    parser.add_argument("--seconds", type=int, default=60, help="simulated time of each run")
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    if not args.urdf.is_file() or not args.taut.is_file():
        parser.error("give the robot's file, and build taut first with `cargo build --release`")
    if min(args.seconds, args.repeats) < 1:
        parser.error("--seconds and --repeats must be at least 1")

    urdf = args.urdf.resolve()
    model = mujoco_model(urdf)
    turns = [(run_taut(args.taut, urdf, args.seconds), run_mujoco(model, args.seconds)) for _ in range(args.repeats)]
    print(f"{'engine':14}{'step ms':>9}{'simulated s per s':>20}{'drift mm':>11}")
    for name, runs in zip(("taut", f"MuJoCo {mujoco.__version__}"), zip(*turns, strict=True), strict=True):
        speed = statistics.median(run.speed for run in runs)
        print(f"{name:14}{runs[0].dt * 1e3:9.2f}{speed:20.1f}{runs[0].drift * 1e3:11.4f}")
    ratio = statistics.median(ours.speed / theirs.speed for ours, theirs in turns)
    print(f"taut runs at {ratio:.2f} times the speed of MuJoCo")
    return 0 if ratio >= 1 and turns[0][0].drift < GREATEST_DRIFT_M else 1


if __name__ == "__main__":
    sys.exit(main())
