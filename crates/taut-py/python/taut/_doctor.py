"""Finds why a scene misbehaves."""

import json
from collections.abc import Mapping
from typing import Any

from . import _native
from ._errors import Error
from ._replay import framed
from ._scene import Scene, StrPath
from ._world import World


class Diagnosis:
    """What `doctor` found. Print it, or make it the last value of a notebook's cell."""

    def __init__(self, found: _native.Diagnosis) -> None:
        self._found = found
        self.details: dict[str, Any] = json.loads(found.json())
        """Findings, symptoms, experiments and cures, as `taut doctor --json` prints them."""

    @property
    def healthy(self) -> bool:
        """Whether the whole duration was watched, with no symptom over its limit and no fault found."""
        return bool(self.details["healthy"])

    def cured(self) -> World | None:
        """A new world with the cure's settings and edits, or None if there is no cure to make."""
        cure = self._found.cure()
        return None if cure is None else World(Scene._of(cure[0]), precision="f64" if cure[1] else "f32")

    def html(self) -> str:
        """One self-contained page that replays the scene before and after the cure."""
        return self._found.html()

    def save(self, path: StrPath) -> None:
        """Writes that page."""
        _native.write_file(path, self.html().encode())

    def _repr_html_(self) -> str:
        return framed(self.html())

    def __repr__(self) -> str:
        return self._found.text()


def doctor(
    subject: Scene | World,
    *,
    duration: float | None = None,
    time_limit: float = 90.0,
    limits: Mapping[str, float] | None = None,
) -> Diagnosis:
    """Examines a scene, or a copy of a world as it now is, with its settings and targets but not its hair.

    It watches for `duration` simulated seconds (by default the scene's, or 10), and reports what it has after
    `time_limit` seconds of wall time. `limits` says what counts as unhealthy: `stretch`, `penetration`, `energy` and
    `jitter` as shares, such as 0.01, and `patience` in s. `energy_loss` and `momentum` are shares too, and `angle`
    is in rad.
    """
    if not isinstance(subject, Scene | World):
        raise Error(f"the subject is {subject!r}; give a taut.Scene or a taut.World")
    if not time_limit > 0:
        raise Error(f"time_limit is {time_limit}; give a number of seconds above zero")
    patient = subject._check() if isinstance(subject, Scene) else subject._worlds
    return Diagnosis(_native.Diagnosis(patient, duration, time_limit, dict(limits or {})))
