"""The adapter's side of the benchmark protocol (docs/accuracy-adapters.md), shared by the Python adapters."""

import json
import os
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TextIO

PROTOCOLS = (1, 2)
GROUND = "ground"
GROUND_BOX = (200.0, 200.0, 1.0)

Vector = Sequence[float]
Contact = tuple[str, str, Vector, Vector]
"""Two bodies' names, the point, and the force on the first body."""


class Unsupported(Exception):
    """The engine cannot model this world."""


@dataclass
class Shape:
    kind: str
    offset: Vector
    radius: float = 0.0
    size: Vector = ()


@dataclass
class Body:
    name: str
    mass: float
    inertia: Vector
    position: Vector
    linear_velocity: Vector
    angular_velocity: Vector
    logged: bool
    shapes: list[Shape]


@dataclass
class Spring:
    stiffness: float
    rest: float


@dataclass
class Joint:
    kind: str
    parent: int | None
    child: int
    anchor: Vector
    axis: Vector
    spring: Spring | None = None


@dataclass
class Job:
    folder: Path
    setting: str
    dt: float
    steps: int
    gravity: Vector
    ground: bool
    friction: float
    restitution: float
    log_contacts: bool
    bodies: list[Body]
    joints: list[Joint]

    @property
    def accurate(self) -> bool:
        return self.setting == "accurate"

    @property
    def has_contact(self) -> bool:
        return self.ground or any(self.bodies[joint.child].shapes for joint in self.joints)

    def joint_of(self, body: int) -> Joint | None:
        """The joint that holds a body, or None if it is free."""
        return next((joint for joint in self.joints if joint.child == body), None)

    def origin(self, body: int | None) -> Vector:
        return (0.0, 0.0, 0.0) if body is None else self.bodies[body].position


def minus(a: Vector, b: Vector) -> list[float]:
    return [x - y for x, y in zip(a, b, strict=True)]


def known_fields(kind: Any, data: dict[str, Any]) -> dict[str, Any]:
    return {field.name: data[field.name] for field in fields(kind) if field.name in data}


def read_job(folder: Path) -> Job:
    data = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    if data["protocol"] not in PROTOCOLS:
        sys.exit(f"job.json has protocol {data['protocol']}; this adapter speaks {PROTOCOLS}")
    for body in data["bodies"]:
        body["shapes"] = [Shape(**known_fields(Shape, shape)) for shape in body["shapes"]]
    data["bodies"] = [Body(**known_fields(Body, body)) for body in data["bodies"]]
    for joint in data["joints"]:
        joint["spring"] = Spring(**known_fields(Spring, joint["spring"])) if "spring" in joint else None
    data["joints"] = [Joint(**known_fields(Joint, joint)) for joint in data["joints"]]
    return Job(folder=folder, **known_fields(Job, data))


class Stopwatch:
    """Adds up processor time, less the cost of reading the clock, which rivals that of a fast engine's step."""

    def __init__(self) -> None:
        self.nanoseconds = self.started = self.overhead = 0
        empty_laps = []
        for _ in range(1001):
            self.start()
            self.stop()
            empty_laps.append(self.nanoseconds)
            self.nanoseconds = 0
        self.overhead = sorted(empty_laps)[len(empty_laps) // 2]

    def start(self) -> None:
        self.started = time.process_time_ns()

    def stop(self) -> None:
        self.nanoseconds += max(time.process_time_ns() - self.started - self.overhead, 0)


class Engine(ABC):
    """One world, built in one engine."""

    version: str
    friction_model: str
    configuration: str
    reports_contacts = True

    @abstractmethod
    def run(self, steps: int, watch: Stopwatch, sample: Callable[[], None]) -> None:
        """Takes every step, timing it and calling `sample` after it."""

    @abstractmethod
    def state(self, body: int) -> Iterable[float]:
        """Position, quaternion (w first), velocity and angular velocity, in the world frame."""

    def contacts(self) -> Iterable[Contact]:
        return ()


class SteppedEngine(Engine):
    """An engine that leaves the loop to its caller."""

    step: Callable[[], object]

    def run(self, steps: int, watch: Stopwatch, sample: Callable[[], None]) -> None:
        step = self.step
        for _ in range(steps):
            watch.start()
            step()
            watch.stop()
            sample()


def digits(numbers: Iterable[float]) -> str:
    return ",".join(map(repr, map(float, numbers)))


class Log:
    def __init__(self, job: Job, engine: Engine, states: TextIO, contacts: TextIO | None) -> None:
        self.engine, self.states, self.contacts = engine, states, contacts
        self.dt, self.steps_taken = job.dt, 0
        self.logged = [(i, body.name) for i, body in enumerate(job.bodies) if body.logged]
        states.write("time,body,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz\n")
        if contacts:
            contacts.write("time,body_a,body_b,x,y,z,fx,fy,fz\n")

    def sample(self) -> None:
        self.steps_taken += 1
        now = repr(self.steps_taken * self.dt)
        if self.contacts:
            for a, b, point, force in self.engine.contacts():
                self.contacts.write(f"{now},{a},{b},{digits(point)},{digits(force)}\n")
        for body, name in self.logged:
            self.states.write(f"{now},{name},{digits(self.engine.state(body))}\n")


def simulate(job: Job, engine: Engine) -> dict[str, Any]:
    watch = Stopwatch()
    wanted = job.log_contacts and engine.reports_contacts
    contacts = (job.folder / "contacts.csv").open("w", encoding="utf-8") if wanted else None
    with (job.folder / "states.csv").open("w", encoding="utf-8") as states:
        engine.run(job.steps, watch, Log(job, engine, states, contacts).sample)
    if contacts:
        contacts.close()
    return {
        "version": engine.version,
        "cpu_seconds": watch.nanoseconds / 1e9,
        "friction_model": engine.friction_model,
        "configuration": engine.configuration,
    }


def serve(build: Callable[[Job], Engine]) -> None:
    """Answers the call in the last argument. An adapter that got this far has imported its engine."""
    if sys.argv[-1] == "--check":
        return
    job = read_job(Path(sys.argv[-1]).resolve())
    # Some engines leave a log of their own in the working folder.
    os.chdir(job.folder)
    try:
        result = simulate(job, build(job))
    except Unsupported as reason:
        result = {"unsupported": str(reason)}
    (job.folder / "result.json").write_text(json.dumps(result), encoding="utf-8")
