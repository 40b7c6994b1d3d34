"""Times taut's Python package against MuJoCo's: a batch of ANYmals on all cores, and one step of a one-body world.

Each engine keeps its default step and solver settings, and neither sleeps. MuJoCo's servos are springs; taut's are
timed with the same gains, and rigid, as they are by default. Exits with 1 if taut is the slower in any.
"""

import argparse
import os
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import mujoco
import mujoco.rollout
import numpy as np
import taut
from numpy.typing import NDArray

from standing import BASE, DAMPING_NMS_PER_RAD, STANCE, STIFFNESS_NM_PER_RAD, mujoco_model, mujoco_stance

Floats: TypeAlias = NDArray[np.float64]
# Does the work once, and returns its wall time in s.
Trial: TypeAlias = Callable[[], float]

SQUAT_HZ = 1.0
# A robot whose base ends lower than this share of its first height has fallen, and its time would mean little.
STANDING_SHARE = 0.8
ONE_BODY_STEPS = 20_000


def targets(copies: int, seconds: float, dt: float, depth: float) -> Floats:
    """Copies × steps × joints: each robot squats to its own depth, up to `depth` times its stance's bend."""
    times = np.arange(round(seconds / dt)) * dt
    bend = 1 + np.linspace(0, depth, copies)[:, None] * (1 - np.cos(2 * np.pi * SQUAT_HZ * times)) / 2
    return np.asarray(bend[..., None] * np.array(list(STANCE.values())))


def require_standing(engine: str, heights: Floats) -> None:
    """`heights` are the bases' above the floor, as copies × steps."""
    if not (heights[:, -1] > STANDING_SHARE * heights[:, 0]).all():
        sys.exit(f"a robot fell in {engine}")


def taut_batch(urdf: Path, copies: int, seconds: float, depth: float, threads: int, rigid: bool) -> Trial:
    """Resets, and then writes targets and reads the whole state at each step, as MuJoCo's rollout does."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", taut.SceneWarning)
        world = taut.World(taut.load(urdf, ground=True, joints=STANCE), sleep=False)
    if not rigid:
        world.set_gains(stiffness=STIFFNESS_NM_PER_RAD, damping=DAMPING_NMS_PER_RAD)
    batch, joints = taut.Batch(world, copies, threads=threads), list(STANCE)
    controls = targets(copies, seconds, world.dt, depth)

    def trial() -> float:
        began, states = time.perf_counter(), []
        batch.reset()
        for step in range(controls.shape[1]):
            batch.drive(joints, position=controls[:, step])
            batch.step()
            base = [read(BASE) for read in (batch.positions, batch.orientations, batch.velocities)]
            states.append([*base, batch.angular_velocities(BASE), batch.joint_positions(), batch.joint_velocities()])
        elapsed = time.perf_counter() - began
        require_standing("taut", np.stack([state[0][:, 2] for state in states], axis=1) - world.positions("ground")[2])
        return elapsed

    return trial


def mujoco_batch(urdf: Path, copies: int, seconds: float, depth: float, threads: int) -> Trial:
    """One call of `rollout`, with its threads and its output made beforehand."""
    model = mujoco_model(urdf)
    whole = mujoco.mjtState.mjSTATE_FULLPHYSICS
    start = np.empty(mujoco.mj_stateSize(model, whole))
    mujoco.mj_getState(model, mujoco_stance(model), start, whole)
    controls = targets(copies, seconds, model.opt.timestep, depth)
    states = np.ones((copies, controls.shape[1], len(start)))
    pool, data = mujoco.rollout.Rollout(nthread=threads), [mujoco.MjData(model) for _ in range(threads)]

    def trial() -> float:
        began = time.perf_counter()
        pool.rollout(model, data, start, controls, state=states)
        elapsed = time.perf_counter() - began
        # A state is the time, then the base's x, y and z.
        require_standing("MuJoCo", states[:, :, 3])
        return elapsed

    return trial


def taut_ball(resting: bool) -> Trial:
    """A ball that rests on a floor, or falls."""
    world = taut.World(taut.Scene(ground=resting).add_body(sphere=0.5, position=[0, 0, 0.5]), sleep=False)

    def trial() -> float:
        world.reset()
        began = time.perf_counter()
        for _ in range(ONE_BODY_STEPS):
            world.step()
        return time.perf_counter() - began

    return trial


def mujoco_ball(resting: bool) -> Trial:
    """The same."""
    floor = '<geom type="plane" size="0 0 1"/>' if resting else ""
    ball = '<body pos="0 0 0.5"><freejoint/><geom size="0.5"/></body>'
    model = mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{floor}{ball}</worldbody></mujoco>")
    data = mujoco.MjData(model)

    def trial() -> float:
        mujoco.mj_resetData(model, data)
        began = time.perf_counter()
        for _ in range(ONE_BODY_STEPS):
            mujoco.mj_step(model, data)
        return time.perf_counter() - began

    return trial


def compare(name: str, ours: Trial, theirs: Trial, repeats: int, figure: Callable[[float], float]) -> float:
    """Lets the engines take turns, prints the median figures, and returns the median ratio of their speeds."""
    turns = [(ours(), theirs()) for _ in range(repeats)]
    ratios = [their_time / our_time for our_time, their_time in turns]
    medians = "".join(f"{figure(statistics.median(times)):10.2f}" for times in zip(*turns, strict=True))
    print(f"{name:56}{medians}{statistics.median(ratios):8.2f}  ({min(ratios):.2f} to {max(ratios):.2f})", flush=True)
    return statistics.median(ratios)


def main() -> int:
    """Prints a table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("urdf", type=Path, help="anymal.urdf, from example-robot-data's anymal_c_simple_description")
    parser.add_argument("--copies", type=int, default=256)
    parser.add_argument("--seconds", type=int, default=1, help="simulated time of each robot")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    if not args.urdf.is_file() or min(args.copies, args.seconds, args.threads, args.repeats) < 1:
        parser.error("give the robot's file, and numbers of at least 1")

    print(f"{f'MuJoCo {mujoco.__version__}, {args.threads} threads':56}{'taut':>10}{'MuJoCo':>10}   taut's speed")
    ratios, simulated = [], args.copies * args.seconds
    for servos, rigid in (("same gains", False), ("rigid servos", True)):
        for name, depth in (("stand", 0.0), ("squat", 0.5)):
            work = args.urdf, args.copies, args.seconds, depth, args.threads
            label = f"{args.copies} ANYmals {name}, {servos}, simulated s per s"
            ours, theirs = taut_batch(*work, rigid), mujoco_batch(*work)
            ratios.append(compare(label, ours, theirs, args.repeats, lambda wall: simulated / wall))
    for name, resting in (("falls", False), ("rests", True)):
        label = f"one ball {name}, µs per step"
        ours, theirs = taut_ball(resting), mujoco_ball(resting)
        ratios.append(compare(label, ours, theirs, args.repeats, lambda wall: 1e6 * wall / ONE_BODY_STEPS))
    return 0 if min(ratios) >= 1 else 1


if __name__ == "__main__":
    sys.exit(main())
