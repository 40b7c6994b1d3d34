"""Runs independent tasks here, one after another, or on the Ray cluster that the program has joined."""

import importlib
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from ._errors import Error, SweepError

T = TypeVar("T")

# A task is run again this often if its worker or its node dies. More would only repeat a task that kills its worker.
RETRIES = 3


def _on_ray(function: Callable[..., T], shared: object, tasks: Sequence[object]) -> Iterator[tuple[int, T | Exception]]:
    # Ray would otherwise start an instance of its own, on one machine and open to the network.
    if "ray" not in sys.modules or not sys.modules["ray"].is_initialized():
        raise Error("ray=True needs a cluster; install 'taut[ray]' and join one with ray.init(address) first")
    ray: Any = importlib.import_module("ray")
    remote, stored = ray.remote(max_retries=RETRIES)(function), ray.put(shared)
    pending = {remote.remote(stored, task): index for index, task in enumerate(tasks)}
    try:
        while pending:
            ray.wait(list(pending), num_returns=1)
            for ready in ray.wait(list(pending), num_returns=len(pending), timeout=0)[0]:
                try:
                    outcome = ray.get(ready)
                except ray.exceptions.RayError as error:
                    outcome = error
                yield pending.pop(ready), outcome
    finally:
        for unfinished in pending:
            ray.cancel(unfinished)


def _here(function: Callable[..., T], shared: object, tasks: Sequence[object]) -> Iterator[tuple[int, T | Exception]]:
    for index, task in enumerate(tasks):
        try:
            outcome: T | Exception = function(shared, task)
        except Exception as error:
            outcome = error
        yield index, outcome


def run_all(
    function: Callable[..., T],
    shared: object,
    tasks: Sequence[object],
    *,
    ray: bool,
    keep: Callable[[int, T], Any] = lambda _, result: result,
) -> list[Any]:
    """Calls `function(shared, task)` for each task, and `keep` as each result arrives. Returns what it kept, in order.

    A failure stops no other task, and is raised at the end.
    """
    results: list[Any] = [None] * len(tasks)
    failed = []
    for index, outcome in (_on_ray if ray else _here)(function, shared, tasks):
        if isinstance(outcome, Exception):
            failed.append(index)
        results[index] = outcome if isinstance(outcome, Exception) else keep(index, outcome)
    if failed:
        cause = results[min(failed)]
        reason = getattr(cause, "cause", None) or cause
        error = SweepError(f"{len(failed)} of {len(tasks)} runs failed, first run {min(failed)}: {reason!r}")
        error.results = results
        raise error from cause
    return results
