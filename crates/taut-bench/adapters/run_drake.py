"""Drake's MultibodyPlant, through pydrake."""

from collections.abc import Iterable
from importlib.metadata import version

import numpy as np
from protocol import GROUND, Body, Contact, Job, Joint, SteppedEngine, Unsupported, minus, serve
from pydrake.geometry import (
    AddCompliantHydroelasticProperties,
    AddContactMaterial,
    AddRigidHydroelasticProperties,
    Box,
    HalfSpace,
    ProximityProperties,
    Sphere,
)
from pydrake.math import RigidTransform
from pydrake.multibody.math import SpatialVelocity
from pydrake.multibody.plant import AddMultibodyPlant, CoulombFriction, MultibodyPlantConfig
from pydrake.multibody.tree import (
    BallRpyJoint,
    FixedOffsetFrame,
    RevoluteJoint,
    RevoluteSpring,
    RigidBody,
    SpatialInertia,
    UnitInertia,
)
from pydrake.systems.analysis import ApplySimulatorConfig, Simulator, SimulatorConfig
from pydrake.systems.framework import DiagramBuilder

WITH_CONTACT = SimulatorConfig(integration_scheme="cenic", accuracy=1e-6)
WITHOUT_CONTACT = SimulatorConfig(integration_scheme="runge_kutta5", accuracy=1e-12)
ACCURATE_STICTION = 1e-6
ACCURATE_PENETRATION = 1e-5
HYDROELASTIC_MODULUS = 1e9


class Drake(SteppedEngine):
    def __init__(self, job: Job) -> None:
        if job.restitution:
            raise Unsupported("Drake's contacts have no coefficient of restitution")
        self.job, self.steps_taken = job, 0
        builder = DiagramBuilder()
        self.plant, _ = AddMultibodyPlant(self.configure(), builder)
        self.plant.mutable_gravity_field().set_gravity_vector(job.gravity)
        if job.ground:
            ground = self.surface()
            AddRigidHydroelasticProperties(ground)
            self.plant.RegisterCollisionGeometry(self.plant.world_body(), RigidTransform(), HalfSpace(), GROUND, ground)
        self.bodies = [self.add_body(body) for body in job.bodies]
        for joint in job.joints:
            self.add_joint(joint)
        self.plant.Finalize()
        self.start(Simulator(builder.Build()))
        self.version, self.friction_model = version("drake"), "cone"

    def configure(self) -> MultibodyPlantConfig:
        config = MultibodyPlantConfig(time_step=self.job.dt)
        self.configuration = "discrete, lagged contact"
        if self.job.accurate:
            config.time_step = 0.0
            config.stiction_tolerance, config.penetration_allowance = ACCURATE_STICTION, ACCURATE_PENETRATION
            self.configuration = "error control: CENIC to 1e-6 and hydroelastic boxes with contact, else RK5 to 1e-12"
        return config

    def surface(self) -> ProximityProperties:
        properties = ProximityProperties()
        AddContactMaterial(properties=properties, friction=CoulombFriction(self.job.friction, self.job.friction))
        return properties

    def add_body(self, body: Body) -> RigidBody:
        per_kg = UnitInertia(*np.divide(body.inertia, body.mass))
        added = self.plant.AddRigidBody(body.name, SpatialInertia(body.mass, np.zeros(3), per_kg))
        for n, shape in enumerate(body.shapes):
            geometry = Sphere(shape.radius) if shape.kind == "sphere" else Box(*shape.size)
            surface = self.surface()
            # Point contact gives a pair one point, on which a box rocks. Drake advises hydroelastic contact for it.
            if self.job.accurate and shape.kind == "box":
                AddCompliantHydroelasticProperties(max(shape.size), HYDROELASTIC_MODULUS, surface)
            pose = RigidTransform(shape.offset)
            self.plant.RegisterCollisionGeometry(added, pose, geometry, f"{body.name}_{n}", surface)
        return added

    def add_joint(self, joint: Joint) -> None:
        name = f"joint_{joint.child}"

        def frame(body: int | None) -> FixedOffsetFrame:
            on = self.plant.world_frame() if body is None else self.bodies[body].body_frame()
            offset = RigidTransform(minus(joint.anchor, self.job.origin(body)))
            return self.plant.AddFrame(FixedOffsetFrame(f"{name}_on_{body}", on, offset))

        ends = frame(joint.parent), frame(joint.child)
        added = self.plant.AddJoint(
            RevoluteJoint(name, *ends, joint.axis) if joint.kind == "hinge" else BallRpyJoint(name, *ends)
        )
        if joint.spring:
            self.plant.AddForceElement(RevoluteSpring(added, joint.spring.rest, joint.spring.stiffness))

    def start(self, simulator: Simulator) -> None:
        self.simulator = simulator
        self.context = self.plant.GetMyMutableContextFromRoot(simulator.get_mutable_context())
        for i, body in enumerate(self.job.bodies):
            if not self.job.joint_of(i):
                self.plant.SetFreeBodyPose(self.context, self.bodies[i], RigidTransform(body.position))
                velocity = SpatialVelocity(body.angular_velocity, body.linear_velocity)
                self.plant.SetFreeBodySpatialVelocity(self.context, self.bodies[i], velocity)
        if self.job.accurate:
            ApplySimulatorConfig(WITH_CONTACT if self.job.has_contact else WITHOUT_CONTACT, simulator)
        simulator.Initialize()
        self.step = self.advance

    def advance(self) -> None:
        self.steps_taken += 1
        self.simulator.AdvanceTo(self.steps_taken * self.job.dt)

    def state(self, body: int) -> Iterable[float]:
        pose = self.bodies[body].EvalPoseInWorld(self.context)
        twist = self.bodies[body].EvalSpatialVelocityInWorld(self.context)
        return (
            *pose.translation(),
            *pose.rotation().ToQuaternion().wxyz(),
            *twist.translational(),
            *twist.rotational(),
        )

    def contacts(self) -> Iterable[Contact]:
        results = self.plant.get_contact_results_output_port().Eval(self.context)
        for i in range(results.num_point_pair_contacts()):
            pair = results.point_pair_contact_info(i)
            a, b = (
                self.plant.get_body(n).name() if int(n) else GROUND for n in (pair.bodyA_index(), pair.bodyB_index())
            )
            yield b, a, pair.contact_point(), pair.contact_force()


if __name__ == "__main__":
    serve(Drake)
