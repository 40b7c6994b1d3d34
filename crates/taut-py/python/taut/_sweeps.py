"""Rollouts, parameter sweeps and the accuracy benchmark, here or on a Ray cluster, with the same bits."""

import hashlib
import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Choice, Floats, floats, only_one, whole_number
from ._batch import MOST_COPIES, Batch, world_list
from ._errors import Error
from ._scene import StrPath
from ._state import MOST_STEPS
from ._tasks import run_all
from ._world import World

T = TypeVar("T")

# Rollouts in one task: enough to hide the cost of sending a world, and few enough to share evenly.
ROLLOUTS_PER_RAY_TASK = 32
# Here they share the cores in a batch, which this keeps to a bounded memory.
ROLLOUTS_PER_BATCH = 1024


@dataclass(frozen=True, eq=False)
class Trajectories:
    """The states after each target of each rollout. The first two axes are the rollouts and the targets."""

    positions: Floats
    orientations: Floats
    velocities: Floats
    angular_velocities: Floats
    joint_positions: Floats
    joint_velocities: Floats
    diverged: NDArray[np.bool_]
    """For each rollout, whether a body turned non-finite."""


@dataclass(frozen=True)
class _Plan:
    world: World | None
    kind: str
    driven: list[int]
    bodies: list[int] | int
    steps: int
    threads: int | None


def _roll(plan: _Plan, task: tuple[list[World], Floats]) -> Trajectories:
    worlds, targets = task
    batch = Batch(plan.world or worlds, len(targets) if plan.world else 1, threads=plan.threads)
    rows = []
    for moment in range(targets.shape[1]):
        give = batch.set_actuators if plan.kind == "control" else batch.drive
        give(plan.driven, **{plan.kind: targets[:, moment]})
        batch.step(plan.steps)
        readers = batch.positions, batch.orientations, batch.velocities, batch.angular_velocities
        rows.append([*(read(plan.bodies) for read in readers), batch.joint_positions(), batch.joint_velocities()])
    columns: list[Any] = [np.stack(column, axis=1) for column in zip(*rows, strict=True)]
    columns.append(batch.diverged())
    return Trajectories(*columns)


def rollout(
    start: World | Iterable[World],
    joints: Choice = None,
    *,
    position: ArrayLike | None = None,
    velocity: ArrayLike | None = None,
    force: ArrayLike | None = None,
    control: ArrayLike | None = None,
    steps: int = 1,
    bodies: Choice = None,
    ray: bool = False,
) -> Trajectories:
    """Plays sequences of one kind of target, shaped rollouts × targets × joints, and holds each for `steps` steps.

    For a `control`, `joints` chooses actuators.

    Each rollout begins from a copy of `start`, or from its own world of a list. The states of `bodies` and of all the
    joints are kept. With `ray` the rollouts are spread over the cluster; without, over this machine's cores.
    """
    worlds = world_list(start)
    kind, given = only_one(position=position, velocity=velocity, force=force, control=control)
    names = worlds[0]._layout.actuators if kind == "control" else worlds[0]._layout.joints
    driven, shape = names.find(joints)
    targets = floats(kind, given)
    if targets.ndim < 2 or targets.shape[2:] != shape or 0 in targets.shape[:2]:
        raise Error(f"{kind} has the shape {targets.shape}; give rollouts × targets{''.join(f' × {n}' for n in shape)}")
    if len(worlds) not in (1, len(targets)):
        raise Error(f"there are {len(worlds)} worlds for {len(targets)} rollouts; give one, or one for each")
    targets = targets.reshape(*targets.shape[:2], len(driven))
    (watched, axis), shared = worlds[0]._layout.bodies.find(bodies), worlds[0] if len(worlds) == 1 else None
    steps = whole_number("steps", steps, 1, MOST_STEPS)
    plan = _Plan(shared, kind, driven, watched if axis else watched[0], steps, 1 if ray else None)
    size = ROLLOUTS_PER_RAY_TASK if ray else ROLLOUTS_PER_BATCH
    tasks = [([] if shared else worlds[n : n + size], targets[n : n + size]) for n in range(0, len(targets), size)]
    parts = run_all(_roll, plan, tasks, ray=ray)
    return Trajectories(*(np.concatenate([getattr(part, key.name) for part in parts]) for key in fields(Trajectories)))


def _call(function: Callable[..., T], parameters: dict[str, Any]) -> tuple[dict[str, Any], T]:
    return parameters, function(**parameters)


def _listed(name: str, values: Iterable[T]) -> list[T]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise Error(f"{name} is {values!r}; give a list of the values to try")
    return list(values)


def sweep(
    function: Callable[..., T],
    parameters: Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]],
    *,
    ray: bool = False,
) -> list[tuple[dict[str, Any], T]]:
    """Calls `function(**chosen)` for every combination of a dict's values, or for each dict of a list.

    Returns pairs of the parameters and the result, in order. With `ray` the calls are spread over the cluster, and one
    whose worker dies is made again. If any raises, the rest still run, and a `SweepError` then holds their results.
    """
    if isinstance(parameters, Mapping):
        values = [_listed(name, each) for name, each in parameters.items()]
        whole_number(
            "the number of combinations", np.prod([len(each) for each in values], dtype=object), 0, MOST_COPIES
        )
        runs = [dict(zip(parameters, chosen, strict=True)) for chosen in itertools.product(*values)]
    else:
        runs = [dict(chosen) for chosen in parameters]
    return run_all(_call, function, runs, ray=ray)


def _bench_part(_: None, arguments: list[str]) -> tuple[list[Any], dict[str, bytes]]:
    """The rows and the files of one world in one engine. Files travel with the result, so no folder is shared."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "taut", "bench", "run", *arguments, "--json", "--out", folder]
        done = subprocess.run([*command, "--python", sys.executable], capture_output=True, check=False)
        if done.returncode:
            raise Error(done.stderr.decode(errors="replace").strip().removeprefix("error: "))
        files = [path for path in Path(folder, "runs").rglob("*") if path.is_file() and path.name != "lock"]
        return json.loads(done.stdout)["rows"], {str(path.relative_to(folder)): path.read_bytes() for path in files}


def _names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def bench(
    out: StrPath,
    worlds: str | Iterable[str] = (),
    *,
    engines: str | Iterable[str] = ("taut", "taut-f64"),
    sweep: Literal["quick", "standard", "full"] = "standard",
    settings: str | Iterable[str] = (),
    dts: Iterable[float] = (),
    ray: bool = False,
) -> list[dict[str, Any]]:
    """Does what `taut bench run` does, with one task for each world in each engine, and returns the rows.

    Each task's logs and scores are written to the folder `out` as they arrive, ready for `taut bench report`. Calling
    it again resumes. The defaults are all the worlds, all the settings and the sweep's own time steps.
    """
    flags = [f"--sweep={sweep}", *(f"--setting={name}" for name in _names(settings))]
    flags += [f"--dt={float(dt)!r}" for dt in _listed("dts", dts)]
    chosen = _native.bench_worlds(_names(worlds))
    parts = [[world, f"--engine={engine}", *flags] for engine in _names(engines) for world in chosen]
    marks = [Path(out, "parts", hashlib.sha256(json.dumps(part).encode()).hexdigest()[:16] + ".json") for part in parts]
    Path(out, "parts").mkdir(parents=True, exist_ok=True)
    rows = {mark: json.loads(mark.read_bytes()) for mark in marks if mark.exists()}
    todo = [index for index, mark in enumerate(marks) if mark not in rows]

    def keep(task: int, result: tuple[list[Any], dict[str, bytes]]) -> list[Any]:
        mark, (found, files) = marks[todo[task]], result
        for name, contents in files.items():
            Path(out, name).parent.mkdir(parents=True, exist_ok=True)
            _native.write_file(Path(out, name), contents)
        # An engine that is missing is tried again next time.
        if all(row["status"] != "missing" for row in found):
            _native.write_file(mark, json.dumps(found).encode())
            for engine in {row["engine"] for row in found}:
                Path(out, "runs", engine, "scores.csv").unlink(missing_ok=True)
        rows[mark] = found
        return found

    run_all(_bench_part, None, [parts[index] for index in todo], ray=ray, keep=keep)
    return [row for mark in marks for row in rows[mark]]
