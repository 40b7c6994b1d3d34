"""DART, through dartpy."""

from collections.abc import Iterable
from importlib.metadata import version

import dartpy as dart
import numpy as np
from protocol import GROUND, GROUND_BOX, Contact, Job, Shape, SteppedEngine, Vector, minus, serve

ACCURATE_SWEEPS = 1000
ACCURATE_TOLERANCE = 1e-10


def shifted(offset: Vector) -> dart.math.Isometry3:
    transform = dart.math.Isometry3()
    transform.set_translation(offset)
    return transform


def attach(node: dart.dynamics.BodyNode, shape: Shape, friction: float, restitution: float) -> None:
    is_sphere = shape.kind == "sphere"
    part = node.createShapeNode(
        dart.dynamics.SphereShape(shape.radius) if is_sphere else dart.dynamics.BoxShape(shape.size)
    )
    part.setRelativeTranslation(shape.offset)
    part.createCollisionAspect()
    surface = part.createDynamicsAspect()
    surface.setFrictionCoeff(friction)
    surface.setRestitutionCoeff(restitution)


class Dart(SteppedEngine):
    def __init__(self, job: Job) -> None:
        self.job, self.world = job, dart.simulation.World()
        self.configure()
        self.nodes: list[dart.dynamics.BodyNode] = []
        self.skeletons: list[dart.dynamics.Skeleton] = []
        if job.ground:
            self.add_ground()
        for i in range(len(job.bodies)):
            self.add_body(i)
        for skeleton in self.skeletons:
            self.world.addSkeleton(skeleton)
        self.step = self.world.step
        self.version = version("dartpy")

    def configure(self) -> None:
        self.world.setTimeStep(self.job.dt)
        self.world.setGravity(self.job.gravity)
        sleep = self.world.getDeactivationOptions()
        sleep.mEnabled = False
        self.world.setDeactivationOptions(sleep)
        self.friction_model, self.configuration = "pyramid", "Dantzig LCP, FCL collision"
        solver = self.world.getConstraintSolver()
        if self.job.setting in ("cone", "accurate"):
            options = dart.constraint.NsgsFrictionSolver.Options()
            self.friction_model, self.configuration = "cone", "NSGS Coulomb friction, FCL collision"
            if self.job.accurate:
                options.maxSweeps, options.tolerance = ACCURATE_SWEEPS, ACCURATE_TOLERANCE
                solver.setCollisionDetector(dart.collision.DARTCollisionDetector())
                self.configuration = f"NSGS Coulomb friction to {ACCURATE_TOLERANCE}, DART's own collision"
            solver.setBoxedLcpSolver(dart.constraint.NsgsFrictionSolver(options))

    def new_skeleton(self, name: str) -> dart.dynamics.Skeleton:
        self.skeletons.append(dart.dynamics.Skeleton(name))
        return self.skeletons[-1]

    def add_ground(self) -> None:
        _, node = self.new_skeleton(GROUND).createWeldJointAndBodyNodePair()
        node.setName(GROUND)
        # DART takes the lesser friction and multiplies the restitutions.
        attach(node, Shape("box", (0, 0, -GROUND_BOX[2] / 2), size=GROUND_BOX), self.job.friction, 1.0)

    def add_body(self, i: int) -> None:
        body, held_by = self.job.bodies[i], self.job.joint_of(i)
        if held_by:
            parent = None if held_by.parent is None else self.nodes[held_by.parent]
            skeleton = parent.getSkeleton() if parent else self.new_skeleton(body.name)
            if held_by.kind == "hinge":
                joint, node = skeleton.createRevoluteJointAndBodyNodePair(parent)
                joint.setAxis(held_by.axis)
                if held_by.spring:
                    joint.setSpringStiffness(0, held_by.spring.stiffness)
                    joint.setRestPosition(0, held_by.spring.rest)
            else:
                joint, node = skeleton.createBallJointAndBodyNodePair(parent)
            joint.setTransformFromParentBodyNode(shifted(minus(held_by.anchor, self.job.origin(held_by.parent))))
            joint.setTransformFromChildBodyNode(shifted(minus(held_by.anchor, body.position)))
        else:
            joint, node = self.new_skeleton(body.name).createFreeJointAndBodyNodePair()
            joint.setPositions([0, 0, 0, *body.position])
            joint.setVelocities([*body.angular_velocity, *body.linear_velocity])
        joint.setName(body.name)
        node.setName(body.name)
        node.setInertia(dart.dynamics.Inertia(body.mass, np.zeros(3), np.diag(body.inertia)))
        for shape in body.shapes:
            attach(node, shape, self.job.friction, self.job.restitution)
        self.nodes.append(node)

    def state(self, body: int) -> Iterable[float]:
        node = self.nodes[body]
        pose = node.getWorldTransform()
        return (*pose.translation(), *pose.quaternion().wxyz(), *node.getLinearVelocity(), *node.getAngularVelocity())

    def contacts(self) -> Iterable[Contact]:
        for contact in self.world.getLastCollisionResult().getContacts():
            pair = (contact.collisionObject1, contact.collisionObject2)
            a, b = (side.getShapeFrame().asShapeNode().getBodyNodePtr().getName() for side in pair)
            yield a, b, contact.point, contact.force


if __name__ == "__main__":
    serve(Dart)
