"""Gazebo's gz-sim, which loads world.sdf. The first argument is its back end: `dartsim` or `bullet-featherstone`."""

import math
import os
import sys
import xml.etree.ElementTree as xml
from collections.abc import Callable, Iterable
from pathlib import Path

from gz.math import Pose3d, Vector3d
from gz.sim import EntityComponentManager, Link, Model, TestFixture, UpdateInfo, World, get_install_prefix, world_entity
from protocol import GROUND, Engine, Job, Stopwatch, serve

ACCURATE_ITERATIONS = 1000
ANCHOR = "anchor"
FRICTION_MODELS = {"dartsim": "pyramid", "bullet-featherstone": "cone"}
BULLET_FRICTIONS = ("friction/bullet/friction", "friction/bullet/friction2")


def put(parent: xml.Element, path: str, value: object) -> None:
    for tag in path.split("/"):
        child = parent.find(tag)
        parent = xml.SubElement(parent, tag) if child is None else child
    parent.text = str(value)


def hang_from_anchor(model: xml.Element) -> None:
    """Bullet joins a model to the world only by a weld, so any other joint to the world moves to a welded link."""
    for parent in model.findall("joint/parent[.='world']"):
        parent.text = ANCHOR
        model.insert(0, xml.Element("link", name=ANCHOR))
        weld = xml.SubElement(model, "joint", name=f"{ANCHOR}_weld", type="fixed")
        put(weld, "parent", "world")
        put(weld, "child", ANCHOR)


def velocities(before: Pose3d, after: Pose3d, dt: float) -> tuple[Vector3d, Vector3d]:
    """The Bullet back end reports every link but a model's root as still, so their velocities come from their poses."""
    turn = after.rot() * before.rot().inverse()
    spin = Vector3d(turn.x(), turn.y(), turn.z()) * math.copysign(2 / dt, turn.w())
    return (after.pos() - before.pos()) / dt, spin


def installed_version() -> str:
    library = max(Path(get_install_prefix()).glob("lib*/**/libgz-sim.so.*"), default=None)
    return library.name.removeprefix("libgz-sim.so.") if library else "unknown"


class Gazebo(Engine):
    # The Python API has no contacts.
    reports_contacts = False

    def __init__(self, job: Job) -> None:
        self.job, self.back_end = job, sys.argv[1]
        self.version, self.friction_model, self.configuration = (
            installed_version(),
            FRICTION_MODELS[self.back_end],
            "defaults",
        )
        # Keeps the transport's discovery on loopback, and apart from any other Gazebo.
        os.environ.update(GZ_IP="127.0.0.1", GZ_PARTITION=f"taut-bench-{os.getpid()}")
        os.environ.pop("GZ_RELAY", None)
        self.fixture = TestFixture(str(self.write_world()))
        self.links: list[Link] = []
        self.last_poses = [Pose3d(*body.position, 0, 0, 0) for body in job.bodies]

    def write_world(self) -> Path:
        document = xml.parse(self.job.folder / "world.sdf")
        world = document.getroot()[0]
        put(world, "physics/real_time_factor", 0)
        plugin = xml.SubElement(world, "plugin", filename="gz-sim-physics-system", name="gz::sim::systems::Physics")
        put(plugin, "engine/filename", f"gz-physics-{self.back_end}-plugin")
        if self.job.accurate:
            self.make_accurate(world)
        for model in world.iter("model"):
            # Not every build has the plugin that sets velocities, so `start` sets them.
            for setter in model.findall("plugin"):
                model.remove(setter)
            hang_from_anchor(model)
        for ball in world.iterfind("model/joint[@type='ball']"):
            # The Bullet back end crashes on a joint with no axis.
            put(ball, "axis/xyz", "0 0 1")
        for surface in world.iter("surface"):
            put(surface, "friction/torsional/coefficient", 0)
            put(surface, "friction/bullet/rolling_friction", 0)
            # The Bullet back end brakes a body by the square of these.
            for path in BULLET_FRICTIONS:
                put(surface, path, math.sqrt(self.job.friction))
        for ground in world.iterfind(f"model[@name='{GROUND}']/link/collision"):
            # Both back ends multiply restitutions. Bullet multiplies frictions too, and DART takes the lesser.
            for path in ("bounce/restitution_coefficient", "friction/ode/mu", "friction/ode/mu2", *BULLET_FRICTIONS):
                put(ground, f"surface/{path}", 1)
        edited = self.job.folder / "gz-world.sdf"
        document.write(edited)
        return edited

    def make_accurate(self, world: xml.Element) -> None:
        if self.back_end == "dartsim":
            put(world, "physics/dart/collision_detector", "bullet")
            put(world, "physics/dart/solver/solver_type", "dantzig")
            self.configuration = "Dantzig LCP, Bullet collision"
        else:
            put(world, "physics/bullet/solver/iters", ACCURATE_ITERATIONS)
            self.configuration = f"{ACCURATE_ITERATIONS} iterations"

    def start(self, components: EntityComponentManager) -> None:
        models = [Model(entity) for entity in World(world_entity(components)).models(components)]
        links = (Link(entity) for model in models for entity in model.links(components))
        by_name = {link.name(components): link for link in links}
        self.links = [by_name[body.name] for body in self.job.bodies]
        for i, (body, link) in enumerate(zip(self.job.bodies, self.links, strict=True)):
            if body.logged:
                link.enable_velocity_checks(components, True)
            if not self.job.joint_of(i):
                link.set_linear_velocity(components, Vector3d(*body.linear_velocity))
                link.set_angular_velocity(components, Vector3d(*body.angular_velocity))

    def run(self, steps: int, watch: Stopwatch, sample: Callable[[], None]) -> None:
        taken = 0

        def before(_: UpdateInfo, components: EntityComponentManager) -> None:
            if not self.links:
                self.start(components)

        def after(_: UpdateInfo, components: EntityComponentManager) -> None:
            nonlocal taken
            # The first step also builds the world, so it is not timed.
            if taken:
                watch.stop()
            taken, self.components = taken + 1, components
            sample()
            watch.start()

        self.fixture.on_pre_update(before)
        self.fixture.on_post_update(after)
        self.fixture.finalize()
        self.fixture.server().run(True, steps, False)

    def state(self, body: int) -> Iterable[float]:
        link = self.links[body]
        pose = link.world_pose(self.components)
        p, q = pose.pos(), pose.rot()
        v, w = link.world_linear_velocity(self.components), link.world_angular_velocity(self.components)
        if self.back_end == "bullet-featherstone" and self.job.joint_of(body):
            v, w = velocities(self.last_poses[body], pose, self.job.dt)
            self.last_poses[body] = pose
        return (p.x(), p.y(), p.z(), q.w(), q.x(), q.y(), q.z(), v.x(), v.y(), v.z(), w.x(), w.y(), w.z())


if __name__ == "__main__":
    serve(Gazebo)
