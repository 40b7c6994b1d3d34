"""ODE or Simbody, named by the first argument: compiles its C++ file once and drives it through native.h."""

import ctypes
import hashlib
import os
import subprocess
import sys
from collections.abc import Iterable
from ctypes import POINTER, Structure, c_char_p, c_double, c_int
from pathlib import Path

from protocol import GROUND, Contact, Job, Joint, SteppedEngine, Unsupported, serve

HERE = Path(__file__).resolve().parent
LIBRARIES = {"ode": ["-lode"], "simbody": ["-lSimTKsimbody", "-lSimTKmath", "-lSimTKcommon"]}
WORLD = -1
Vec3 = c_double * 3


class CShape(Structure):
    _fields_ = [("body", c_int), ("is_sphere", c_int), ("radius", c_double), ("size", Vec3), ("offset", Vec3)]


class CBody(Structure):
    _fields_ = [("mass", c_double), ("inertia", Vec3), ("position", Vec3), ("velocity", Vec3), ("spin", Vec3)]


class CJoint(Structure):
    _fields_ = [
        *((name, c_int) for name in ("is_hinge", "parent", "child")),
        *((name, Vec3) for name in ("anchor", "axis")),
        *((name, c_double) for name in ("stiffness", "rest")),
    ]


class CContact(Structure):
    _fields_ = [("a", c_int), ("b", c_int), ("point", Vec3), ("force", Vec3)]


class CJob(Structure):
    _fields_ = [
        *((name, c_int) for name in ("accurate", "ground", "body_count", "shape_count", "joint_count")),
        ("dt", c_double),
        ("gravity", Vec3),
        ("friction", c_double),
        ("restitution", c_double),
        ("bodies", POINTER(CBody)),
        ("shapes", POINTER(CShape)),
        ("joints", POINTER(CJoint)),
    ]


def joint_to_c(joint: Joint) -> CJoint:
    parent = WORLD if joint.parent is None else joint.parent
    spring = (joint.spring.stiffness, joint.spring.rest) if joint.spring else (0.0, 0.0)
    return CJoint(joint.kind == "hinge", parent, joint.child, Vec3(*joint.anchor), Vec3(*joint.axis), *spring)


def to_c(job: Job) -> CJob:
    bodies = [
        CBody(b.mass, Vec3(*b.inertia), Vec3(*b.position), Vec3(*b.linear_velocity), Vec3(*b.angular_velocity))
        for b in job.bodies
    ]
    shapes = [
        CShape(i, shape.kind == "sphere", shape.radius, Vec3(*shape.size), Vec3(*shape.offset))
        for i, body in enumerate(job.bodies)
        for shape in body.shapes
    ]
    joints = [joint_to_c(joint) for joint in job.joints]
    counts = len(bodies), len(shapes), len(joints)
    arrays = (CBody * counts[0])(*bodies), (CShape * counts[1])(*shapes), (CJoint * counts[2])(*joints)
    return CJob(job.accurate, job.ground, *counts, job.dt, Vec3(*job.gravity), job.friction, job.restitution, *arrays)


def load(name: str) -> ctypes.CDLL:
    """Links against the active conda environment, or else the system's libraries."""
    prefix, source = Path(os.environ.get("CONDA_PREFIX", "/usr")), HERE / f"{name}.cpp"
    recipe = bytes(prefix) + source.read_bytes() + (HERE / "native.h").read_bytes()
    library = HERE / f"{name}-{hashlib.sha256(recipe).hexdigest()[:12]}.so"
    if not library.exists():
        unfinished = library.with_suffix(f".{os.getpid()}.tmp")
        command = [os.environ.get("CXX", "c++"), "-std=c++20", "-O2", "-w", "-shared", "-fPIC", str(source)]
        command += [f"-I{prefix}/include", f"-I{prefix}/include/simbody", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
        subprocess.run([*command, *LIBRARIES[name], "-o", str(unfinished)], check=True)
        unfinished.replace(library)
    return ctypes.CDLL(str(library))


def check_simbody_can_model(job: Job) -> None:
    if job.restitution:
        raise Unsupported("Simbody's compliant contacts have no coefficient of restitution")
    if job.ground and sum(shape.kind == "box" for body in job.bodies for shape in body.shapes) > 1:
        raise Unsupported("Simbody's boxes collide only with a half space")


class Native(SteppedEngine):
    def __init__(self, name: str, library: ctypes.CDLL, job: Job) -> None:
        if name == "simbody":
            check_simbody_can_model(job)
        self.library, self.c_job = library, to_c(job)
        self.names = {WORLD: GROUND} | {i: body.name for i, body in enumerate(job.bodies)}
        library.engine_contacts.restype = POINTER(CContact)
        library.engine_build(ctypes.byref(self.c_job))
        self.step = library.engine_step
        self.version, self.friction_model, self.configuration = map(
            self.text, ("engine_version", "engine_friction_model", "engine_configuration")
        )

    def text(self, function: str) -> str:
        call = self.library[function]
        call.restype = c_char_p
        return str(call().decode())

    def state(self, body: int) -> Iterable[float]:
        numbers = (c_double * 13)()
        self.library.engine_state(body, numbers)
        return list(numbers)

    def contacts(self) -> Iterable[Contact]:
        count = c_int()
        found = self.library.engine_contacts(ctypes.byref(count))
        return [(self.names[c.a], self.names[c.b], c.point, c.force) for c in found[: count.value]]


if __name__ == "__main__":
    loaded = load(sys.argv[1])
    serve(lambda job: Native(sys.argv[1], loaded, job))
