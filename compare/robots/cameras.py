"""Times an 84 × 84 picture from a scene's camera against a step, and against a still of the same size from a replay.

The camera looks at the robot from where the robot about fills the picture, unless `--camera` names one of the file's.
Times are of the processor, on one thread, and each is the median of several turns.
"""

import argparse
import statistics
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import taut

SIZE = (84, 84)
TURNS = 7
# The camera's distance, in radii of the cloud of the links' origins, and its direction.
DISTANCE = 2.8
DIRECTION = np.array([0.6, -0.7, 0.39])


def cpu_time(work: Callable[[], object], repeats: int) -> float:
    """Of one call, in s."""
    began = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - began) / repeats


def staged(path: Path, camera: str | None) -> tuple[taut.World, str]:
    """The robot on a floor, held in its pose by its servos, and the camera's name."""
    scene = taut.load(path, ground=path.suffix == ".urdf")
    if camera is None:
        links = taut.World(scene).positions()
        middle = (links.min(axis=0) + links.max(axis=0)) / 2
        eye = middle + DIRECTION * DISTANCE * np.linalg.norm(links - middle, axis=1).max()
        scene.add_body("tripod", type="fixed").add(
            "camera", name="outside", body="tripod", position=eye, look_at=middle
        )
    world = taut.World(scene, sleep=False, threads=1)
    world.drive(position=world.joint_positions())
    world.step(10)
    return world, camera or "outside"


def main() -> None:
    """Prints a row for each file."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--camera")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    print(f"{'':28}{'step µs':>9}{'still, steps':>14}{'camera µs':>11}{'steps':>7}{'still / camera':>16}")
    for path in args.files:
        print(f"{path.name:28}" + measure(*staged(path, args.camera)), flush=True)


def measure(world: taut.World, camera: str) -> str:
    """The row of one world."""
    with world.record() as replay:
        world.step()
    world.render(camera, size=SIZE)
    works: list[tuple[Callable[[], object], int]] = [
        (lambda: world.copy().step(200), 1),
        (lambda: replay.png(size=SIZE), 1),
        (lambda: world.render(camera, size=SIZE), 100),
    ]
    turns = [[cpu_time(work, repeats) for work, repeats in works] for _ in range(TURNS)]
    steps, still, picture = (statistics.median(times) for times in zip(*turns, strict=True))
    step = steps / 200
    return f"{step * 1e6:9.1f}{still / step:14.0f}{picture * 1e6:11.0f}{picture / step:7.1f}{still / picture:16.0f}"


if __name__ == "__main__":
    main()
