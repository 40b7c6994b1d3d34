"""Times robots under random actions at 50 Hz, in taut and in MuJoCo, on one thread each.

taut takes one step of 20 ms for each action, at its default settings, with the robots' own speed limits in place.
MuJoCo takes four of 5 ms with `implicitfast`, as learning libraries run it. Neither sleeps. Every action is written and
every state is read: through a `Batch` in taut, and through `rollout` in MuJoCo.
"""

import argparse
import statistics
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias
from xml.etree import ElementTree

import mujoco
import mujoco.rollout
import numpy as np
import taut
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
# Does the work once, and returns its CPU time in s.
Trial: TypeAlias = Callable[[], float]

ACTION_S = 0.02
MUJOCO_STEPS = 4
ACTIONS = 100
# Of a Menagerie model's actuators, about the middle of their ranges or their first keyframe's controls.
CONTROL_RANGE = 0.5


@dataclass
class Legged:
    """A URDF on a floor. Its actions are PD targets about a crouch, or torques if it has no `gains`."""

    urdf: Path
    reach: float
    gains: tuple[float, float] | None = None


def crouch(joint: str) -> float:
    """The angle of one of ANYmal's or H1's joints."""
    sign = -1 if joint[1] == "H" else 1
    angles = {"HFE": 0.6 * sign, "KFE": -sign, "knee": 0.6, "hip_pitch": -0.3, "ankle_pitch": -0.3}
    return next((angle for part, angle in angles.items() if part in joint), 0.0)


def mujoco_robot(case: Legged) -> tuple[mujoco.MjModel, mujoco.MjData]:
    """The file with a free base and actuators, crouching on a floor. Its links do not collide with each other."""
    robot = ElementTree.parse(case.urdf).getroot()
    for link in robot.iter("link"):
        link[:] = [child for child in link if child.tag != "visual"]
    robot[:] = [child for child in robot if child.tag != "mujoco"]
    extension = ElementTree.SubElement(robot, "mujoco")
    ElementTree.SubElement(extension, "compiler", balanceinertia="true", boundinertia="1e-9", fusestatic="false")
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(robot, encoding="unicode"))
    joints = [joint.name for joint in spec.joints]
    spec.worldbody.first_body().add_freejoint()
    spec.compiler.fusestatic = True
    for geom in spec.geoms:
        geom.contype, geom.conaffinity, geom.friction = 0, 1, [0.6, 0, 0]
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], friction=[0.6, 0, 0])
    for name in joints:
        actuator = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        if case.gains:
            actuator.set_to_position(kp=case.gains[0], kv=case.gains[1])
    model = spec.compile()
    data = mujoco.MjData(model)
    for name in joints:
        data.joint(name).qpos[0] = crouch(name)
    mujoco.mj_forward(model, data)
    data.qpos[2] -= min(data.contact.dist)
    return model, data


def mujoco_trial(model: mujoco.MjModel, data: mujoco.MjData, actions: Floats) -> Trial:
    """One call of `rollout`, with its input and its output made beforehand."""
    model.opt.timestep = ACTION_S / MUJOCO_STEPS
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    whole = mujoco.mjtState.mjSTATE_FULLPHYSICS
    start = np.empty(mujoco.mj_stateSize(model, whole))
    mujoco.mj_getState(model, data, start, whole)
    controls = np.repeat(actions, MUJOCO_STEPS, axis=1)
    states = np.ones((*controls.shape[:2], len(start)))

    def trial() -> float:
        began = time.process_time()
        mujoco.rollout.rollout(model, data, start, controls, state=states)
        return time.process_time() - began

    return trial


def taut_trial(world: taut.World, actions: Floats, act: Callable[[taut.Batch, Floats], None]) -> Trial:
    """A reset, and then a step for each action."""
    batch = taut.Batch(world, len(actions), threads=1)

    def trial() -> float:
        began = time.process_time()
        batch.reset()
        for step in range(ACTIONS):
            act(batch, actions[:, step])
            batch.step()
            for read in (batch.positions, batch.orientations, batch.velocities, batch.angular_velocities):
                read(0)
            batch.joint_positions()
            batch.joint_velocities()
        return time.process_time() - began

    return trial


def noise(copies: int, count: int) -> Floats:
    """Copies × actions × actuators, from -1 to 1."""
    return np.random.default_rng(0).uniform(-1, 1, (copies, ACTIONS, count))


def legged_trials(case: Legged, copies: int) -> tuple[Trial, Trial]:
    """taut's and MuJoCo's."""
    model, data = mujoco_robot(case)
    pose = {model.actuator(index).name: crouch(model.actuator(index).name) for index in range(model.nu)}
    joints = list(pose)
    actions = case.reach * noise(copies, model.nu) + (np.array(list(pose.values())) if case.gains else 0)
    world = taut.World(taut.load(case.urdf, ground=True, joints=pose), dt=ACTION_S, sleep=False)
    if case.gains:
        world.set_gains(joints, stiffness=case.gains[0], damping=case.gains[1])

    def act(batch: taut.Batch, action: Floats) -> None:
        if case.gains:
            batch.drive(joints, position=action)
        else:
            batch.drive(joints, force=action)

    return taut_trial(world, actions, act), mujoco_trial(model, data, actions)


def menagerie_trials(file: Path, copies: int) -> tuple[Trial, Trial]:
    """taut's and MuJoCo's."""
    model = mujoco.MjModel.from_xml_path(str(file))
    data = mujoco.MjData(model)
    if model.nkey:
        mujoco.mj_resetDataKeyframe(model, data, 0)
    lower, upper = model.actuator_ctrlrange.T
    middle = data.ctrl if model.nkey else (lower + upper) / 2
    actions = np.clip(middle + CONTROL_RANGE * noise(copies, model.nu), lower, upper)
    world = taut.World(taut.load(file, keyframe=model.key(0).name if model.nkey else None), dt=ACTION_S, sleep=False)
    ours = taut_trial(world, actions, lambda batch, action: batch.set_actuators(control=action))
    return ours, mujoco_trial(model, data, actions)


def main() -> None:
    """Lets the engines take turns, and prints the medians."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--anymal", type=Path, help="anymal.urdf, from example-robot-data")
    parser.add_argument("--h1", type=Path, help="h1_2_simplified.urdf, from unitree_ros")
    parser.add_argument("--menagerie", type=Path, help="the folder of MuJoCo Menagerie")
    parser.add_argument("--copies", type=int, default=64)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    if not (args.anymal or args.h1 or args.menagerie) or min(args.copies, args.repeats) < 1:
        parser.error("give at least one robot, and numbers of at least 1")

    warnings.simplefilter("ignore", taut.SceneWarning)
    cases: dict[str, tuple[Trial, Trial]] = {}
    if args.anymal:
        cases["ANYmal, PD"] = legged_trials(Legged(args.anymal, 0.5, (80, 2)), args.copies)
        cases["ANYmal, torques"] = legged_trials(Legged(args.anymal, 40), args.copies)
    if args.h1:
        cases["H1, PD"] = legged_trials(Legged(args.h1, 0.5, (150, 4)), args.copies)
    if args.menagerie:
        cases["Go1"] = menagerie_trials(args.menagerie / "unitree_go1/scene.xml", args.copies)
        cases["Panda"] = menagerie_trials(args.menagerie / "franka_emika_panda/scene.xml", args.copies)
        cases["LEAP hand"] = menagerie_trials(args.menagerie / "leap_hand/scene_right.xml", args.copies)

    print(f"{'µs an action':18}{'taut':>8}{f'MuJoCo {mujoco.__version__}':>14}   taut's speed")
    for name, (ours, theirs) in cases.items():
        turns = [(ours(), theirs()) for _ in range(args.repeats)]
        ratios = [their_time / our_time for our_time, their_time in turns]
        our_us, their_us = (1e6 * statistics.median(own) / (args.copies * ACTIONS) for own in zip(*turns, strict=True))
        spread = f"({min(ratios):.2f} to {max(ratios):.2f})"
        print(f"{name:18}{our_us:8.1f}{their_us:14.1f}{statistics.median(ratios):8.2f}  {spread}", flush=True)


if __name__ == "__main__":
    main()
