"""Scenes that the tests share, and a Ray instance that keeps to this machine."""

import os
import site
import tempfile
from pathlib import Path

import pytest

import taut


@pytest.fixture
def ball():
    return taut.Scene(ground=True).add_body("ball", sphere=0.5, position=[0, 0, 2], mass=3)


@pytest.fixture
def pendulum():
    """A small 2 kg bob, 1 m below a hinge about y."""
    scene = taut.Scene().add_body("bob", sphere=0.01, position=[0, 0, -1], mass=2)
    return scene.add_joint("pivot", type="hinge", child="bob", anchor=[0, 0, 0], axis=[0, 1, 0])


@pytest.fixture
def robot():
    """A free linkage with no gravity: a base, a hinge, a slider, a welded hand and a ball joint."""
    scene = taut.Scene(gravity=[0, 0, 0], defaults={"group": "robot"})
    for x, name in enumerate(["base", "upper", "lower", "hand", "tip"]):
        scene.add_body(name, box=0.3, position=[x, 0, 0], center_of_mass=[0.05, 0.02, -0.01])
    scene.add_joint("shoulder", type="hinge", parent="base", child="upper", anchor=[0.5, 0, 0])
    scene.add_joint("reach", type="slider", parent="upper", child="lower", axis=[1, 0, 0], limits=[-1, 2])
    scene.add_joint("wrist", type="weld", parent="lower", child="hand")
    return scene.add_joint("knuckle", type="ball", parent="hand", child="tip", anchor=[3.5, 0, 0])


CRANE = """
<mujoco>
  <option timestep="0.005"/>
  <worldbody>
    <geom type="plane" size="5 5 1"/>
    <body name="lift" pos="0 0 2">
      <joint name="hoist" type="slide" axis="0 0 1"/>
      <inertial pos="0 0 0" mass="2" diaginertia="0.1 0.1 0.1"/>
      <site name="imu"/>
    </body>
    <body name="wheel" pos="2 0 2">
      <joint name="axle" axis="0 0 1"/>
      <inertial pos="0 0 0" mass="1" diaginertia="0.5 0.5 0.5"/>
    </body>
    <body name="crate" pos="-2 0 0.1"><freejoint/><geom type="box" size="0.1 0.1 0.1" mass="3"/></body>
  </worldbody>
  <actuator>
    <position name="winch" joint="hoist" kp="400" kv="60" ctrlrange="-1 1"/>
    <general name="motor" joint="axle" gear="2" dyntype="filter" dynprm="0.1"/>
  </actuator>
  <sensor>
    <accelerometer name="shake" site="imu"/>
    <jointpos name="height" joint="hoist"/>
    <force name="load" site="imu"/>
  </sensor>
  <keyframe><key name="raised" qpos="0.5 1 -2 0 0.1 1 0 0 0" ctrl="0.75 0" act="3"/></keyframe>
</mujoco>
"""


@pytest.fixture
def crane_file(tmp_path):
    """A 2 kg lift on a position servo, a wheel of 0.5 kg·m² on a motor that lags, and a 3 kg crate on the floor."""
    (tmp_path / "crane.xml").write_text(CRANE)
    return tmp_path / "crane.xml"


@pytest.fixture
def crane(crane_file):
    return taut.load(crane_file)


@pytest.fixture(scope="session")
def cluster():
    """Two workers on loopback, which send nothing anywhere."""
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory(prefix="ray") as home:
        # Ray reads this on import. It then takes the loopback address, instead of finding the route to a public one.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        # Even with reporting off, Ray asks the clouds' metadata servers where it runs, unless this file tells it.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        patch.setenv("PYTHONUSERBASE", site.getuserbase())
        patch.setenv("HOME", home)
        patch.setenv("USERPROFILE", home)
        patch.setenv("PYTHONPATH", str(Path(taut.__file__).parents[1]), prepend=os.pathsep)
        ray = pytest.importorskip("ray")
        assert ray.util.get_node_ip_address() == "127.0.0.1"
        # Finding a TPU would make it ask a metadata server too.
        ray.init(
            address="local",
            num_cpus=2,
            num_gpus=0,
            resources={"TPU": 0},
            include_dashboard=False,
            object_store_memory=100_000_000,
            _temp_dir=home,
        )
        try:
            assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
            yield
        finally:
            ray.shutdown()
