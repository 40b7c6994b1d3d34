"""MuJoCo, through its Python package."""

from collections.abc import Iterable
from functools import partial

import mujoco
import numpy as np
from protocol import GROUND, Body, Contact, Job, SteppedEngine, Unsupported, minus, serve

# Against slip: elliptic cones, a high impratio, a tight tolerance and the no-slip pass. Against sinking: a high
# impedance, and the shortest time constant that MuJoCo allows, two steps.
ACCURATE_IMPEDANCE = (0.99, 0.999)
ACCURATE_NOSLIP_PASSES = 10
ACCURATE_IMPRATIO = 10.0
ACCURATE_TOLERANCE = 1e-12


def add_shapes(node: mujoco.MjsBody, body: Body) -> None:
    for shape in body.shapes:
        if shape.kind == "sphere":
            node.add_geom(type=mujoco.mjtGeom.mjGEOM_SPHERE, size=[shape.radius, 0, 0], pos=shape.offset)
        else:
            node.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=np.divide(shape.size, 2), pos=shape.offset)


def describe(job: Job) -> mujoco.MjSpec:
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    spec.default.geom.friction[0] = job.friction
    if job.ground:
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    nodes: dict[int | None, mujoco.MjsBody] = {None: spec.worldbody}
    for i, body in enumerate(job.bodies):
        joint = job.joint_of(i)
        parent = joint.parent if joint else None
        node = nodes[i] = nodes[parent].add_body(name=body.name, pos=minus(body.position, job.origin(parent)))
        node.explicitinertial, node.mass, node.inertia, node.ipos = True, body.mass, body.inertia, [0, 0, 0]
        if joint:
            kind = mujoco.mjtJoint.mjJNT_HINGE if joint.kind == "hinge" else mujoco.mjtJoint.mjJNT_BALL
            added = node.add_joint(type=kind, pos=minus(joint.anchor, body.position), axis=joint.axis)
            if joint.spring:
                added.stiffness[0], added.springref = joint.spring.stiffness, joint.spring.rest
        else:
            node.add_freejoint()
        add_shapes(node, body)
    return spec


class Mujoco(SteppedEngine):
    def __init__(self, job: Job) -> None:
        if job.restitution:
            raise Unsupported("MuJoCo's contacts have no coefficient of restitution")
        self.model = describe(job).compile()
        self.configure(job)
        self.data = mujoco.MjData(self.model)
        self.ids = [self.model.body(body.name).id for body in job.bodies]
        self.names = {0: GROUND} | {node: body.name for node, body in zip(self.ids, job.bodies, strict=True)}
        for i, body in enumerate(job.bodies):
            if not job.joint_of(i):
                first = self.model.body_dofadr[self.ids[i]]
                self.data.qvel[first : first + 6] = [*body.linear_velocity, *body.angular_velocity]
        self.step = partial(mujoco.mj_step, self.model, self.data)
        self.posed_at = 0.0
        self.version = mujoco.mj_versionString()

    def configure(self, job: Job) -> None:
        options = self.model.opt
        options.timestep, options.gravity = job.dt, job.gravity
        # Otherwise a diverged run silently starts again.
        options.disableflags |= mujoco.mjtDisableBit.mjDSBL_AUTORESET
        self.friction_model, self.configuration = "pyramid", "Euler, pyramidal cones"
        if job.setting in ("cone", "accurate"):
            options.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
            self.friction_model, self.configuration = "cone", "Euler, elliptic cones"
        if job.accurate:
            options.integrator = mujoco.mjtIntegrator.mjINT_RK4
            options.impratio, options.tolerance = ACCURATE_IMPRATIO, ACCURATE_TOLERANCE
            options.noslip_iterations = ACCURATE_NOSLIP_PASSES
            self.model.geom_solref[:, 0], self.model.geom_solimp[:, :2] = 2 * job.dt, ACCURATE_IMPEDANCE
            self.configuration = f"RK4, elliptic cones, impratio {ACCURATE_IMPRATIO:g}, no-slip pass, stiffest contacts"

    def state(self, body: int) -> Iterable[float]:
        # A step leaves the poses and velocities of the bodies as they were before it.
        if self.posed_at != self.data.time:
            self.posed_at = self.data.time
            for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_comVel):
                stage(self.model, self.data)
        node, twist = self.ids[body], np.zeros(6)
        mujoco.mj_objectVelocity(self.model, self.data, mujoco.mjtObj.mjOBJ_XBODY, node, twist, 0)
        return (*self.data.xpos[node], *self.data.xquat[node], *twist[3:], *twist[:3])

    def contacts(self) -> Iterable[Contact]:
        wrench = np.zeros(6)
        for i, contact in enumerate(self.data.contact):
            mujoco.mj_contactForce(self.model, self.data, i, wrench)
            first, second = (self.names[self.model.geom_bodyid[geom]] for geom in contact.geom)
            yield second, first, contact.pos, wrench[:3] @ contact.frame.reshape(3, 3)


if __name__ == "__main__":
    serve(Mujoco)
