"""Cameras, lidars and force-torque sensors."""

import pickle

import numpy as np
import pytest

import taut


@pytest.fixture
def rover():
    """A floating head 1 m up that looks along x at a red ball."""
    scene = taut.Scene(ground=True, gravity=[0, 0, 0]).add_body("head", box=0.2, position=[0, 0, 1])
    scene.add_body("ball", sphere=0.5, position=[3, 0, 1], color="#ff0000")
    scene.add("sensor", name="scan", type="lidar", body="head", horizontal={"count": 3, "angles": [-1, 1]})
    return scene.add("camera", name="eye", body="head", size=[41, 31], field_of_view="60 deg")


def test_a_camera_gives_colour_depth_and_bodies(rover):
    world = taut.World(rover)
    images = world.render("eye")
    assert world.camera_names == ("eye",)
    assert (images.color.shape, images.depth.shape, images.segmentation.shape) == ((31, 41, 3), (31, 41), (31, 41))
    assert [world.body_names[images.segmentation[row, 20]] for row in (15, 30)] == ["ball", "ground"]
    assert (images.segmentation[0, 20], images.depth[0, 20]) == (-1, np.inf)
    assert images.color[15, 20, 0] > 150
    assert not images.color[15, 20, 1:].any()
    assert images.focal_length == pytest.approx(15.5 / np.tan(np.pi / 6))
    np.testing.assert_allclose(images.depth[[15, 30], 20], [2.5, images.focal_length / 15], rtol=1e-6)
    assert world.render(size=(8, 6)).depth.shape == (6, 8)


def test_depths_are_where_the_engines_own_rays_hit(rover):
    world = taut.World(rover)
    world.set_bodies("head", position=[0.5, -1, 1.5], orientation=[np.cos(0.2), 0, 0, np.sin(0.2)])
    images = world.render("eye")
    rows, columns = np.indices(images.depth.shape)
    ahead, left, up = np.full(rows.shape, images.focal_length), 20 - columns, 15 - rows
    rays = np.stack([ahead * np.cos(0.4) - left * np.sin(0.4), ahead * np.sin(0.4) + left * np.cos(0.4), up], axis=-1)
    hits = world.cast_rays(images.position, rays, ignore="head")
    np.testing.assert_array_equal(images.segmentation, hits.bodies)
    np.testing.assert_allclose(images.depth * np.linalg.norm(rays, axis=-1) / ahead, hits.distances, rtol=1e-4)


def test_each_copy_of_a_batch_sees_its_own_world(rover):
    batch = taut.Batch(taut.World(rover), 3)
    batch.set_bodies("ball", position=[[2, 0, 1], [3, 0, 1], [4, 0, 1]])
    images = batch.render("eye")
    assert images.color.shape == (3, 31, 41, 3)
    np.testing.assert_allclose(images.depth[:, 15, 20], [1.5, 2.5, 3.5], rtol=1e-6)
    np.testing.assert_allclose(batch.sensors("scan"), [[np.inf, 1.5 + copy, np.inf] for copy in range(3)], rtol=1e-6)
    np.testing.assert_array_equal(images.color[2], pickle.loads(pickle.dumps(batch.world(2))).render().color)
    np.testing.assert_array_equal(batch[1:].render().depth, images.depth[1:])


def test_a_camera_sees_added_bodies_and_not_removed_ones(rover):
    world = taut.World(rover)
    world.render()
    world.add_body("wall", box=[0.2, 9, 9], position=[5.1, 0, 6])
    world.remove_bodies("ball")
    images = world.render()
    assert world.body_names.index("ball") not in images.segmentation
    assert (world.body_names[images.segmentation[5, 20]], images.depth[5, 20]) == ("wall", pytest.approx(5))


def test_a_wrist_sensor_weighs_its_tool_and_feels_a_push():
    scene = taut.Scene().add_body("arm", box=0.1, mass=5).add_body("tool", box=0.1, position=[0.5, 0, 0], mass=2)
    scene.add_joint("lift", type="slider", child="arm", target_position=0)
    scene.add_joint("wrist", type="weld", parent="arm", child="tool")
    scene.add("sensor", name="ft", type="force_torque", joint="wrist", body="arm", rpy=[0, 0, "90 deg"])
    world = taut.World(scene, precision="f64", sleep=False)
    world.push("tool", force=[0, 3, 0])
    world.step(30)
    np.testing.assert_allclose(world.sensors("ft"), [-3, 0, 19.62, -9.81, 0, -1.5], atol=1e-3)


def test_bad_pictures_are_refused(rover, ball):
    world = taut.World(rover)
    for draw, message in [
        (lambda: taut.World(ball).render(), "the scene has no camera"),
        (lambda: world.render("eyes"), "did you mean `eye`"),
        (lambda: world.render("*"), "give one name or index"),
        (lambda: world.render(size=84), "give a width and a height"),
        (lambda: world.render(size=(5000, 1)), "from 1 to 4,096"),
        (lambda: taut.Batch(world, 17).render(size=(4096, 4096)), "draw fewer copies"),
    ]:
        with pytest.raises(taut.Error, match=message):
            draw()
    world.remove_bodies("head")
    with pytest.raises(taut.Error, match="on a body that has been removed"):
        world.render()
