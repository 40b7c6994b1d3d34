"""Checks taut's joint-space queries against Pinocchio's (`pip install pin`), on URDF robots in random states.

Each robot is tried with a fixed and with a floating base, and with a random armature. taut's world is put in each state
and queried there. Prints the greatest absolute difference of each quantity, and exits with 1 if any is over 1e-9.

Where taut's reader warns that it has repaired a link's impossible inertia, Pinocchio is given the repaired one.
"""

import argparse
import re
import sys
import warnings
from pathlib import Path
from typing import TypeAlias
from xml.etree import ElementTree

import numpy as np
import pinocchio
import taut
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

BOUND = 1e-9
QUANTITIES = ("mass", "bias", "inverse", "jacobian", "center", "center J")
REPAIR = re.compile(r'link "([^"]*)"/inertial: (?:the inertia is|the link has no mass)')


def as_taut_reads(urdf: Path, world: taut.World, repaired: list[str]) -> str:
    """The file's text, with the defaults of its `$(optenv)`s and with the inertias of the repaired links."""
    robot = ElementTree.fromstring(re.sub(r"\$\(optenv \w+ ?([^)]*)\)", r"\1", urdf.read_text()))
    for link in repaired:
        tensor = world.body_properties(link).inertia
        for origin in robot.findall(f"link[@name='{link}']/inertial/origin"):
            origin.set("rpy", "0 0 0")
        for inertia in robot.findall(f"link[@name='{link}']/inertial/inertia"):
            for row, column in zip(*np.triu_indices(3), strict=True):
                inertia.set(f"i{'xyz'[row]}{'xyz'[column]}", str(tensor[row, column]))
    return ElementTree.tostring(robot, encoding="unicode")


class Pair:
    """One robot in both libraries."""

    def __init__(self, urdf: Path, floating: bool, random: np.random.Generator) -> None:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            # Without its couplings, a mimic is a coordinate of its own in both.
            self.world = taut.World(taut.load(urdf, fixed_base=not floating, ideal=True), precision="f64")
        self.tree, self.random = self.world.multibody(), random
        self.base = len(self.tree.names) - len(self.tree.joint_names)
        root = [pinocchio.JointModelFreeFlyer()] if self.base else []
        self.repaired = sorted({link for warning in caught for link in REPAIR.findall(str(warning.message))})
        self.model = pinocchio.buildModelFromXML(as_taut_reads(urdf, self.world, self.repaired), *root)
        self.joints = [self.model.joints[self.model.getJointId(name)] for name in self.tree.joint_names]
        armature = random.uniform(0, 0.1, len(self.joints))
        self.world.set_joint_properties(armature=armature)
        self.model.armature[[joint.idx_v for joint in self.joints]] = armature
        self.data = self.model.createData()

    def shake(self) -> tuple[Floats, Floats]:
        """Puts taut's world in a random state. Returns Pinocchio's q, and the matrix from taut's v to Pinocchio's."""
        world, normal = self.world, self.random.normal
        angles, q = self.random.uniform(-2, 2, len(self.joints)), pinocchio.neutral(self.model)
        change = np.zeros((self.model.nv, len(self.tree.names)))
        if self.base:
            place, turn = normal(size=3), normal(size=4)
            turn /= np.linalg.norm(turn)
            world.set_bodies(0, position=place, orientation=turn, velocity=normal(size=3))
            world.set_bodies(0, angular_velocity=normal(size=3))
            q[:7] = [*place, *turn[1:], turn[0]]
            change[:3, :3] = change[3:6, 3:6] = pinocchio.Quaternion(*turn).matrix().T
        world.set_joints(position=angles, velocity=normal(size=len(angles)))
        for column, (joint, angle) in enumerate(zip(self.joints, angles, strict=True), self.base):
            q[joint.idx_q : joint.idx_q + joint.nq] = angle if joint.nq == 1 else [np.cos(angle), np.sin(angle)]
            change[joint.idx_v, column] = 1
        return q, change

    def point_jacobian(self, q: Floats, body: str, point: Floats) -> Floats:
        """Pinocchio's, along the world's axes."""
        frame = self.model.getFrameId(body, pinocchio.BODY)
        jacobian = pinocchio.computeFrameJacobian(self.model, self.data, q, frame, pinocchio.LOCAL_WORLD_ALIGNED)
        pinocchio.framesForwardKinematics(self.model, self.data, q)
        jacobian[:3] -= pinocchio.skew(self.data.oMf[frame].rotation @ point) @ jacobian[3:]
        return np.asarray(jacobian)

    def differences(self) -> list[float]:
        """Of each of the quantities, in one random state. A robot with no mass lacks the last two."""
        q, change = self.shake()
        tree, model, data = self.tree, self.model, self.data
        v, wanted = change @ tree.velocities(), self.random.normal(size=model.nv)
        # Pinocchio's base velocity lies along the base's own axes, so it changes even while taut's is steady.
        drift = np.zeros(model.nv)
        if self.base:
            drift[:3] = -np.cross(v[3:6], v[:3])
        point = self.random.normal(size=3)
        links = self.world.body_names
        pairs = [
            (tree.mass_matrix(), change.T @ pinocchio.crba(model, data, q) @ change),
            (tree.bias_forces(), change.T @ pinocchio.rnea(model, data, q, v, drift)),
            (tree.inverse_dynamics(wanted), change.T @ pinocchio.rnea(model, data, q, v, change @ wanted + drift)),
            (
                np.array([tree.jacobian(link, point) for link in links]),
                np.array([self.point_jacobian(q, link, point) @ change for link in links]),
            ),
        ]
        if sum(inertia.mass for inertia in model.inertias[1:]) > 0:
            pairs.append((tree.center_of_mass(), pinocchio.centerOfMass(model, data, q).copy()))
            pairs.append((tree.center_of_mass_jacobian(), pinocchio.jacobianCenterOfMass(model, data, q) @ change))
        return [float(np.abs(ours - theirs).max()) for ours, theirs in pairs]


def main() -> int:
    """Prints a table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("urdf", type=Path, nargs="+")
    parser.add_argument("--states", type=int, default=100)
    args = parser.parse_args()
    print(
        f"{f'Pinocchio {pinocchio.__version__}':40}{'n':>3}{'repaired':>9}"
        + "".join(f"{name:>10}" for name in QUANTITIES)
    )
    greatest = 0.0
    for urdf in args.urdf:
        for floating in (False, True):
            pair = Pair(urdf, floating, np.random.default_rng(0))
            if floating and not pair.base:
                continue
            worst = np.max([pair.differences() for _ in range(args.states)], axis=0)
            label = f"{urdf.name}, {'floating' if floating else 'fixed'}"
            print(
                f"{label:40}{len(pair.tree.names):3}{len(pair.repaired):9}"
                + "".join(f"{error:10.1e}" for error in worst)
            )
            greatest = max(greatest, worst.max())
    return 0 if greatest <= BOUND else 1


if __name__ == "__main__":
    sys.exit(main())
