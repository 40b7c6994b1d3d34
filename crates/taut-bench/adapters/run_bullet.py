"""Bullet, through pybullet. The first argument is `maximal` (rigid bodies) or `featherstone` (multibodies)."""

import math
import sys
from collections.abc import Iterable
from importlib.metadata import version

import pybullet as bullet
from protocol import GROUND, Body, Contact, Job, Joint, SteppedEngine, Vector, minus, serve

BASE = -1
NO_SHAPE = -1
UNTURNED = (0, 0, 0, 1)
UNLIMITED = 1e30
ACCURATE_ITERATIONS = 1000


def collision_shape(body: Body, frame: Vector) -> int:
    """Its shapes, as seen from a point of the world."""
    if not body.shapes:
        return NO_SHAPE
    kinds = [bullet.GEOM_SPHERE if shape.kind == "sphere" else bullet.GEOM_BOX for shape in body.shapes]
    radii = [shape.radius for shape in body.shapes]
    halves = [[side / 2 for side in shape.size or (0, 0, 0)] for shape in body.shapes]
    offsets = [minus(shape.offset, minus(frame, body.position)) for shape in body.shapes]
    if len(kinds) == 1 and not any(offsets[0]):
        return int(bullet.createCollisionShape(kinds[0], radius=radii[0], halfExtents=halves[0]))
    return int(
        bullet.createCollisionShapeArray(kinds, radii=radii, halfExtents=halves, collisionFramePositions=offsets)
    )


def rigid_body(mass: float, shape: int, position: Vector) -> int:
    # pybullet makes no rigid body without a shape, so a bare one gets a shape that touches nothing.
    own_shape = bullet.createCollisionShape(bullet.GEOM_SPHERE, 0.01) if shape == NO_SHAPE else shape
    handle = bullet.createMultiBody(mass, own_shape, basePosition=position, useMaximalCoordinates=True)
    if shape == NO_SHAPE:
        bullet.setCollisionFilterGroupMask(handle, BASE, 0, 0)
    return int(handle)


class Bullet(SteppedEngine):
    def __init__(self, job: Job) -> None:
        self.job, self.maximal = job, sys.argv[1] == "maximal"
        bullet.connect(bullet.DIRECT)
        self.configure()
        self.names: dict[int, str] = {}
        self.links: dict[int, tuple[int, int]] = {}
        if job.ground:
            plane = bullet.createCollisionShape(bullet.GEOM_PLANE)
            ground = bullet.createMultiBody(0, plane, useMaximalCoordinates=self.maximal)
            self.set_surface(ground, BASE)
            self.names[ground] = GROUND
        if self.maximal:
            self.add_rigid_bodies()
        else:
            self.add_multibodies()
        for i, body in enumerate(job.bodies):
            self.start(body, *self.links[i])
        self.step = self.step_with_springs if any(joint.spring for joint in job.joints) else bullet.stepSimulation
        self.version = version("pybullet")

    def configure(self) -> None:
        cone = self.job.setting != "pyramid"
        bullet.setGravity(*self.job.gravity)
        bullet.setPhysicsEngineParameter(fixedTimeStep=self.job.dt, enableConeFriction=cone)
        self.friction_model, self.configuration = "cone" if cone else "pyramid", "50 iterations"
        if self.job.accurate:
            bullet.setPhysicsEngineParameter(numSolverIterations=ACCURATE_ITERATIONS, solverResidualThreshold=1e-20)
            self.configuration = f"up to {ACCURATE_ITERATIONS} iterations, residual threshold 1e-20"

    def add_rigid_bodies(self) -> None:
        for i, body in enumerate(self.job.bodies):
            self.links[i] = rigid_body(body.mass, collision_shape(body, body.position), body.position), BASE
        for joint in self.job.joints:
            self.add_constraint(joint)

    def add_constraint(self, joint: Joint) -> None:
        """A hinge is two ball joints on its axis, as pybullet has no hinge constraint."""
        parent = rigid_body(0, NO_SHAPE, (0, 0, 0)) if joint.parent is None else self.links[joint.parent][0]
        for along in (-0.25, 0.25) if joint.kind == "hinge" else (0.0,):
            point = [a + along * b for a, b in zip(joint.anchor, joint.axis, strict=True)]
            in_child, in_parent = (minus(point, self.job.origin(body)) for body in (joint.child, joint.parent))
            child = self.links[joint.child][0]
            ends = child, BASE, parent, BASE
            constraint = bullet.createConstraint(*ends, bullet.JOINT_POINT2POINT, (0, 0, 0), in_child, in_parent)
            bullet.changeConstraint(constraint, maxForce=UNLIMITED)

    def add_multibodies(self) -> None:
        for i in range(len(self.job.bodies)):
            if not self.job.joint_of(i):
                self.add_tree(i, self.joints_below(i))
        # The links of one multibody do not collide, so each joint to the world starts its own.
        for joint in self.job.joints:
            if joint.parent is None:
                self.add_tree(None, [joint, *self.joints_below(joint.child)])

    def joints_below(self, body: int | None) -> list[Joint]:
        """Depth first, the order in which pybullet numbers links."""
        children = (joint for joint in self.job.joints if joint.parent == body)
        return [below for joint in children for below in (joint, *self.joints_below(joint.child))]

    def add_tree(self, root: int | None, joints: list[Joint]) -> None:
        job = self.job
        numbers = {root: 0} | {joint.child: n + 1 for n, joint in enumerate(joints)}
        frames = {root: job.origin(root)} | {joint.child: joint.anchor for joint in joints}
        count = len(joints)
        handle = bullet.createMultiBody(
            baseMass=0 if root is None else job.bodies[root].mass,
            baseCollisionShapeIndex=NO_SHAPE if root is None else collision_shape(job.bodies[root], frames[root]),
            basePosition=frames[root],
            linkMasses=[job.bodies[joint.child].mass for joint in joints],
            linkCollisionShapeIndices=[collision_shape(job.bodies[joint.child], joint.anchor) for joint in joints],
            linkVisualShapeIndices=[NO_SHAPE] * count,
            linkPositions=[minus(joint.anchor, frames[joint.parent]) for joint in joints],
            linkOrientations=[UNTURNED] * count,
            linkInertialFramePositions=[minus(job.origin(joint.child), joint.anchor) for joint in joints],
            linkInertialFrameOrientations=[UNTURNED] * count,
            linkParentIndices=[numbers[joint.parent] for joint in joints],
            linkJointTypes=[bullet.JOINT_REVOLUTE if j.kind == "hinge" else bullet.JOINT_SPHERICAL for j in joints],
            linkJointAxis=[joint.axis for joint in joints],
        )
        self.links |= {body: (handle, number - 1) for body, number in numbers.items() if body is not None}
        # Every joint comes with a motor that holds it still.
        for link, joint in enumerate(joints):
            if joint.kind == "hinge":
                bullet.setJointMotorControl2(handle, link, bullet.VELOCITY_CONTROL, force=0)
            else:
                bullet.setJointMotorControlMultiDof(handle, link, bullet.POSITION_CONTROL, UNTURNED, force=[0, 0, 0])

    def set_surface(self, handle: int, link: int) -> None:
        """Bullet multiplies the two surfaces' values."""
        friction, restitution = math.sqrt(self.job.friction), math.sqrt(self.job.restitution)
        bullet.changeDynamics(handle, link, lateralFriction=friction, restitution=restitution)

    def step_with_springs(self) -> None:
        """pybullet has no springs, so its users apply their torques. Here each ties a body to the world."""
        for joint in self.job.joints:
            if joint.spring:
                handle, link = self.links[joint.child]
                _, _, _, w, *vector = list(self.state(joint.child))[:7]
                angle = 2 * math.atan2(sum(a * b for a, b in zip(vector, joint.axis, strict=True)), w)
                torque = [joint.spring.stiffness * (joint.spring.rest - angle) * part for part in joint.axis]
                bullet.applyExternalTorque(handle, link, torque, bullet.WORLD_FRAME)
        bullet.stepSimulation()

    def start(self, body: Body, handle: int, link: int) -> None:
        bullet.changeDynamics(handle, link, mass=body.mass, localInertiaDiagonal=body.inertia)
        self.set_surface(handle, link)
        bullet.changeDynamics(handle, BASE, linearDamping=0, angularDamping=0, maxJointVelocity=UNLIMITED)
        if link == BASE:
            # Until it is placed again, a body turns as if it had the inertia of its shapes.
            bullet.resetBasePositionAndOrientation(handle, body.position, UNTURNED)
            bullet.resetBaseVelocity(handle, body.linear_velocity, body.angular_velocity)
            self.names[handle] = body.name

    def state(self, body: int) -> Iterable[float]:
        handle, link = self.links[body]
        if link == BASE:
            position, (x, y, z, w) = bullet.getBasePositionAndOrientation(handle)
            velocity, spin = bullet.getBaseVelocity(handle)
        else:
            state = bullet.getLinkState(handle, link, computeLinkVelocity=True, computeForwardKinematics=True)
            position, (x, y, z, w), *_, velocity, spin = state
        return (*position, w, x, y, z, *velocity, *spin)

    def contacts(self) -> Iterable[Contact]:
        for _, a, b, _, _, point, _, normal, _, push, rub1, way1, rub2, way2 in bullet.getContactPoints():
            force = [push * n + rub1 * u + rub2 * v for n, u, v in zip(normal, way1, way2, strict=True)]
            yield self.names[a], self.names[b], point, force


if __name__ == "__main__":
    serve(Bullet)
