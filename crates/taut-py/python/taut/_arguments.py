"""Turns what users pass into indices and exact arrays, or refuses it before anything has changed."""

import numbers
import re
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import Error

Floats: TypeAlias = NDArray[np.float64]
Shape: TypeAlias = tuple[int, ...]
Choice: TypeAlias = str | int | Iterable[str | int] | None
"""Bodies, joints, actuators or sensors: a name or an index, a list of them, a pattern with `*`, or None for all."""

# Anything larger is a slip, and would overflow in single precision.
LARGEST = 1e30
MOST_THREADS = 1024


class Names:
    """The names of a scene's bodies, joints, actuators or sensors."""

    def __init__(self, kind: str, names: list[str], described: str | None = None) -> None:
        self.kind = kind
        self.all = tuple(names)
        self._described = described or kind
        self._indices = {name: index for index, name in enumerate(names)}
        self._patterns: dict[str, list[int]] = {}

    def find(self, choice: Choice) -> tuple[list[int], Shape]:
        """The indices, and the axis that they make in an array: none for a single name or index."""
        if choice is None:
            return list(range(len(self.all))), (len(self.all),)
        if isinstance(choice, str) or not isinstance(choice, Iterable):
            found = self._each(choice)
            return found, (len(found),) if self._is_pattern(choice) else ()
        found = [index for item in choice for index in self._each(item)]
        return found, (len(found),)

    def _is_pattern(self, item: object) -> bool:
        return isinstance(item, str) and "*" in item and item not in self.all

    def _each(self, item: object) -> list[int]:
        if isinstance(item, str):
            if item in self._indices:
                return [self._indices[item]]
            if item not in self._patterns:
                self._patterns[item] = self._search(item)
            return self._patterns[item]
        if isinstance(item, bool) or not isinstance(item, numbers.Integral):
            raise Error(f"{item!r} names no {self.kind}; give a name or an index, and values by keyword")
        if not -len(self.all) <= int(item) < len(self.all):
            raise Error(f"there is no {self.kind} {item}; give an index below {len(self.all)}")
        return [int(item) % len(self.all)]

    def _search(self, text: str) -> list[int]:
        """A name may leave out its scope, as `elbow` does of `arm::elbow`."""
        pattern = re.compile("(?:.*::)?" + ".*".join(re.escape(part) for part in re.split(r"\*+", text)), re.DOTALL)
        found = [index for index, name in enumerate(self.all) if pattern.fullmatch(name)]
        if not found:
            raise Error(f"`{text}` names no {self._described}; {_native.suggest(text, list(self.all))}")
        if len(found) > 1 and "*" not in text:
            raise Error(f"`{text}` could be `{self.all[found[0]]}` or `{self.all[found[1]]}`; give the whole name")
        return found


def floats(name: str, value: ArrayLike) -> Floats:
    """An array of finite numbers."""
    if isinstance(value, Mapping):
        raise Error(f"{name} is a dict; give its names as the first argument, and its values as {name}")
    try:
        array = np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise Error(f"{name} is not an array of numbers: {error}") from None
    fine = np.abs(array) < LARGEST
    if not fine.all():
        place = [int(index) for index in np.argwhere(~fine)[0]]
        raise Error(f"{name}{place or ''} is {array[tuple(place)]}; give a finite number, smaller than {LARGEST}")
    return array


def spread(name: str, value: ArrayLike, shape: Shape, *, width: int | None = None) -> Floats:
    """A flat array of finite numbers, broadcast to `shape`. A vector's `width` must be given in full."""
    array, whole = floats(name, value), shape if width is None else (*shape, width)
    try:
        if width is None or array.shape[-1:] == (width,):
            return np.require(
                array if array.shape == whole else np.broadcast_to(array, whole), None, ["C", "A"]
            ).ravel()
    except ValueError:
        pass
    raise Error(f"{name} has the shape {array.shape}; give {whole}, or a shape that broadcasts to it")


def whole_number(name: str, value: object, least: int, most: int) -> int:
    """An integer within limits."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise Error(f"{name} is {value!r}; give a whole number from {least} to {most:,}")
    return int(value)


def number(name: str, value: object) -> float:
    """A number, or text that spells one as a scene file may."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    parsed = _native.parse_number(value) if isinstance(value, str) else value
    if isinstance(parsed, bool) or not isinstance(parsed, numbers.Real):
        raise Error(f"{name} is {value!r}; give a number, or text such as '1/240' or '90 deg'")
    return float(parsed)


def flag(name: str, value: object) -> bool:
    """True or False."""
    if not isinstance(value, bool | np.bool_):
        raise Error(f"{name} is {value!r}; give True or False")
    return bool(value)


def thread_count(threads: int | None) -> int:
    """Zero stands for one on each core."""
    return 0 if threads is None else whole_number("threads", threads, 1, MOST_THREADS)


def only_one(**options: ArrayLike | None) -> tuple[str, ArrayLike]:
    """The one keyword that is not None, and its value."""
    given = [(name, value) for name, value in options.items() if value is not None]
    if len(given) != 1:
        problem = f"{len(given)} kinds of target were given" if given else "no target was given"
        raise Error(f"{problem}; give exactly one of {', '.join(f'{name}=' for name in options)}")
    return given[0]
