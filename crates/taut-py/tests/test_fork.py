"""A world that has used its threads goes on in a forked process, which has none of them."""

import multiprocessing
import os

import pytest

import taut

INHERITED = {}


def go_on(_):
    worlds = INHERITED["worlds"]
    worlds.step(5)
    reached = str(worlds.state_hash())
    worlds.reset()
    worlds.step(1)
    del worlds
    INHERITED.clear()
    return reached


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
@pytest.mark.parametrize("copies", [None, 40])
def test_a_forked_process_steps_resets_and_drops_a_world_that_had_threads(copies):
    scene = taut.Scene()
    for index in range(3 if copies else 900):
        scene.add_body(f"box{index}", box=0.5, position=[index % 30, index // 30, 1.0])
    world = taut.World(scene, threads=2)
    INHERITED["worlds"] = taut.Batch(world, copies, threads=2) if copies else world
    del world
    INHERITED["worlds"].step(30)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        reached = pool.map_async(go_on, [0]).get(timeout=120)
    INHERITED["worlds"].step(5)
    assert reached == [str(INHERITED["worlds"].state_hash())]
