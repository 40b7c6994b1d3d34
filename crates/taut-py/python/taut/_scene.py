"""Scenes: what is to be simulated."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

from . import _native, _toml
from ._arguments import flag, number
from ._errors import Error, warn

StrPath: TypeAlias = str | os.PathLike[str]
Section: TypeAlias = Literal[
    "body", "joint", "coupling", "sensor", "camera", "hair", "include", "stack", "pyramid", "wall", "grid", "rope"
]


def _caller(depth: int) -> str:
    frame = sys._getframe(depth + 1)
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


def _expanded(path: StrPath) -> str:
    if os.fspath(path).lstrip().startswith("<"):
        raise Error("the path is the text of an XML file; write it to a .urdf or .sdf file, and name that")
    return os.path.expanduser(path)


def _folders(search_path: StrPath | Iterable[StrPath]) -> list[str]:
    return [_expanded(each) for each in ([search_path] if isinstance(search_path, str | os.PathLike) else search_path)]


class Scene:
    """Bodies, joints and hair as they start. It takes the keys of the scene format as keyword arguments.

    >>> scene = Scene(ground=True).add_body("ball", sphere=0.5, position=[0, 0, 2])

    The keys are checked when the scene is first used, and an error names the line that gave them.
    """

    def __init__(self, **keys: object) -> None:
        # TOML text, each part with the place in the user's code that added it.
        self._parts: list[tuple[str, str | None]] = [(_toml.lines({"version": 1} | keys), _caller(1))]
        self._folder = Path.cwd()
        self._checked: _native.Scene | None = None

    @classmethod
    def from_toml(cls, text: str, folder: StrPath = ".") -> Scene:
        """Reads text in the scene format. Its relative paths start from `folder`."""
        scene = cls()
        scene._parts, scene._folder = [(text.removeprefix("\ufeff") + "\n", None)], Path(folder).absolute()
        scene._check()
        return scene

    @classmethod
    def _of(cls, checked: _native.Scene) -> Scene:
        scene = cls()
        scene._parts, scene._checked = [], checked
        return scene

    def add_body(self, name: str | None = None, **keys: object) -> Scene:
        """Adds a `[[body]]`, and returns this scene."""
        return self._add("body", {"name": name} | keys)

    def add_joint(self, name: str | None = None, **keys: object) -> Scene:
        """Adds a `[[joint]]`, and returns this scene."""
        return self._add("joint", {"name": name} | keys)

    def include(self, file: StrPath, *, search_path: StrPath | Iterable[StrPath] = (), **keys: object) -> Scene:
        """Adds the contents of a URDF, SDFormat, MJCF or TOML file, and returns this scene."""
        return self._add("include", {"file": _expanded(file), "search_path": _folders(search_path) or None} | keys)

    def add(self, section: Section, **keys: object) -> Scene:
        """Adds any section of the scene format, such as a `"rope"` or `"hair"`, and returns this scene."""
        if section not in get_args(Section):
            raise Error(f"there is no section `{section}`; {_native.suggest(section, list(get_args(Section)))}")
        return self._add(section, keys)

    def to_toml(self) -> str:
        """The scene as one text, with every number exact and the meshes inside it."""
        return self._check().to_toml()

    def save(self, path: StrPath) -> None:
        """Writes a .toml or .sdf file."""
        warn(self._check().save(path))

    def _add(self, section: str, keys: Mapping[str, object]) -> Scene:
        text = f"[[{section}]]\n{_toml.lines(keys)}"
        if not self._parts:
            self._parts.append((self.to_toml(), None))
        self._parts.append((text, _caller(2)))
        self._checked = None
        return self

    def _check(self) -> _native.Scene:
        if self._checked is None:
            try:
                self._checked = _native.Scene.parse("".join(text for text, _ in self._parts), self._folder)
            except Error as error:
                raise Error(re.sub(r"^line (\d+)(?=: )", self._place, str(error))) from None
            warn(self._checked.warnings)
        return self._checked

    def _place(self, found: re.Match[str]) -> str:
        """Turns a line of the TOML text into the line of code that made it."""
        line = int(found[1])
        for text, place in self._parts:
            line -= text.count("\n")
            if line <= 0:
                return place or found[0]
        return found[0]

    def __copy__(self) -> Scene:
        scene = type(self)()
        scene._parts, scene._folder, scene._checked = list(self._parts), self._folder, self._checked
        return scene

    def __reduce__(self) -> tuple[Any, ...]:
        # The files that it was read from may not be there where it is unpickled.
        return type(self).from_toml, (self.to_toml(),)


def load(
    path: StrPath,
    *,
    ground: bool = False,
    fixed_base: bool = False,
    keyframe: str | None = None,
    joints: Mapping[str, float | str] | None = None,
    lock: str | Iterable[str] = (),
    ideal: bool = False,
    self_collide: bool = False,
    decompose: bool = False,
    search_path: StrPath | Iterable[StrPath] = (),
) -> Scene:
    """Reads a .toml, .sdf, .world, .urdf or MJCF .xml file, or one of the `examples()` by name.

    The options are the command line's: `ground` lays a floor just under the scene, `fixed_base` welds a robot's root to
    the world, `keyframe` starts from one with its controls, `joints` gives starting positions by name or pattern but
    drives nothing, `lock` welds joints where they start, `ideal` removes contacts, damping and limits, `self_collide`
    lets a URDF's links touch, `decompose` splits meshes into convex parts, and `search_path` is where `package://` and
    `model://` addresses are sought.
    """
    if not isinstance(joints, Mapping | None):
        raise Error(f"joints is {joints!r:.80}; give a dict of positions by name, or use World.set_joints")
    if not isinstance(keyframe, str | None):
        raise Error(f"keyframe is {keyframe!r}; give the name of one")
    reading = {
        "ground": flag("ground", ground),
        "fixed_base": flag("fixed_base", fixed_base),
        "keyframe": keyframe,
        "joints": [(name, number(f"joint {name}", position)) for name, position in (joints or {}).items()],
        "lock": [lock] if isinstance(lock, str) else list(lock),
        "ideal": flag("ideal", ideal),
        "self_collide": flag("self_collide", self_collide),
        "decompose": flag("decompose", decompose),
        "search_path": _folders(search_path),
    }
    loaded = _native.Scene.load(_expanded(path), reading)
    warn(loaded.warnings)
    return Scene._of(loaded)
