"""Errors and warnings."""

import sys
import warnings
from collections.abc import Iterable
from typing import Any

from ._native import Error as Error


class DivergenceError(Error):
    """A body turned non-finite. It has been stopped, and the rest of the world can go on."""


class SweepError(Error):
    """Some runs of a sweep failed. The first failure is its cause."""

    results: list[Any]
    """Every run's result in order, with the exception in the place of each that failed."""


class SceneWarning(UserWarning):
    """Something in a scene was ignored, assumed or repaired, or was left out of a file."""


class BudgetWarning(RuntimeWarning):
    """An island ran out of its work budget with its error still over its tolerance. A world or a batch warns once."""


def warn(messages: Iterable[str], category: type[Warning] = SceneWarning) -> None:
    """Blames the code that called the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(message, category, stacklevel=level)
