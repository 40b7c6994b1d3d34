"""Building, loading and saving scenes, replays, and the command."""

import copy
import html
import json
import pickle
import re
import signal
import struct
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import taut

URDF = """<robot name="arm">
  <link name="post">
    <inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <link name="bar">
    <inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><sphere radius="0.1"/></geometry></collision>
  </link>
  <joint name="elbow" type="revolute">
    <parent link="post"/><child link="bar"/><axis xyz="0 1 0"/><limit lower="-2" upper="2" effort="5" velocity="9"/>
  </joint>
</robot>"""


@pytest.fixture
def urdf(tmp_path):
    path = tmp_path / "my ärm.URDF"
    path.write_text(URDF, encoding="utf-16")
    return path


def command(*words, **options):
    return subprocess.run([sys.executable, "-m", "taut", *words], capture_output=True, text=True, **options)


def test_a_robot_loads_with_the_command_lines_options(urdf):
    world = taut.World(taut.load(urdf, fixed_base=True, ground=True, joints={"elbow": 1.5}))
    assert world.body_names == ("post", "bar", "ground")
    assert world.joint_positions("elbow") == pytest.approx(1.5)
    world.drive(position=-2)
    world.step(30)
    assert world.joint_velocities("elbow") == pytest.approx(-5 * 0.5, rel=0.02)
    assert taut.World(taut.load(urdf, lock="elbow")).joint_names == ()
    with pytest.raises(taut.Error, match="joint elbo: .*did you mean `elbow`"):
        taut.load(urdf, joints={"elbo": 1})


def test_a_loaded_scene_can_be_added_to_and_outlives_its_file(urdf):
    loaded = taut.load(urdf)
    extended = copy.copy(loaded).add_body("crate", box=1, position=[5, 0, 0])
    extended.include(urdf, name="left", position=[0, 3, 0]).include(urdf, name="right", position=[0, 6, 0])
    saved = pickle.dumps(extended)
    urdf.unlink()
    world = taut.World(pickle.loads(saved))
    assert taut.World(loaded).body_names == ("post", "bar")
    assert_allclose(world.positions(["crate", "right::bar"]), [[5, 0, 0], [0, 6, 0]])
    assert set(world.joint_names) == {"elbow", "left::elbow", "right::elbow"}


def test_a_name_may_leave_out_its_scope_if_that_is_clear(urdf):
    scene = taut.Scene().include(urdf, name="left")
    assert taut.World(scene).joint_positions("elbow") == 0
    with pytest.raises(taut.Error, match="could be `left::elbow` or `right::elbow`"):
        taut.World(scene.include(urdf, name="right")).joint_positions("elbow")


def test_values_from_numpy_and_any_text_survive():
    name = 'a "b"\n[[body]]\\ \x7f\x00 é 😀'
    scene = taut.Scene().add_body(name, sphere=np.float32(0.5), position=np.arange(3), can_sleep=np.False_, mass=None)
    world = taut.World(scene.add("rope", name="line", from_=(0, 0, 9), to=(1, 0, 9), links=np.int64(2), radius=0.01))
    assert world.body_names == (name, "line_0", "line_1")
    assert_allclose(world.positions(name), [0, 1, 2])


def test_an_error_names_the_line_of_code_that_made_it():
    scene = taut.Scene(ground=True).add_body("good", box=1)
    line = sys._getframe().f_lineno + 1
    scene.add_body("bad", box=1, frction=0.5)
    with pytest.raises(taut.Error, match=rf"test_scenes.py:{line}: .*did you mean `friction`"):
        taut.World(scene.add_body("later", box=1))
    with pytest.raises(taut.Error, match=r"^line 2: sphere = -1"):
        taut.Scene.from_toml("[[body]]\nsphere = -1")
    with pytest.raises(taut.Error, match="a scene cannot hold this"):
        scene.add_body(box={1, 2, 3})


def test_errors_are_the_commands_own(tmp_path):
    (tmp_path / "bad.toml").write_text("[[body]]\nsphere = -0.5\n")
    for path in (tmp_path / "bad.toml", tmp_path / "absent.urdf", "pyramd"):
        with pytest.raises(taut.Error) as caught:
            taut.load(path)
        done = command("run", path)
        assert (done.returncode, done.stderr) == (2, f"error: {caught.value}\n")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_warnings_point_at_the_callers_code(urdf):
    urdf.write_text(URDF.replace('effort="5"', 'effort="0"'))
    with pytest.warns(taut.SceneWarning, match="effort") as caught:
        taut.load(urdf)
        taut.World(taut.Scene().include(urdf))
        taut.Scene().include(urdf).save(urdf.with_suffix(".toml"))
    assert [warning.filename for warning in caught] == [__file__] * 3


def test_loading_takes_the_text_that_flags_take_and_explains_slips(urdf, monkeypatch):
    world = taut.World(taut.load(urdf, joints={"el*": "90 deg"}), dt="1/240")
    assert (world.joint_positions("elbow"), world.dt) == (pytest.approx(np.pi / 2), 1 / 240)
    with pytest.warns(taut.SceneWarning, match="past its limits"):
        taut.load(urdf, joints={"elbow": 90})
    for path, options, message in [
        (urdf, {"joints": [0.5]}, "dict of positions"),
        (urdf, {"joints": {"elbow": "bent"}}, "joint elbow is 'bent'"),
        (urdf, {"ground": {"friction": 1}}, "True or False"),
        (URDF, {}, "^the path is the text of an XML file; [^<]*$"),
    ]:
        with pytest.raises(taut.Error, match=message):
            taut.load(path, **options)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(urdf.parent))
    assert taut.World(taut.Scene().include(f"~/{urdf.name}", search_path="~")).joint_names == ("elbow",)


@pytest.mark.parametrize("name", ["ball.toml", "ball.SDF"])
def test_a_saved_scene_loads_again(ball, tmp_path, name):
    ball.save(tmp_path / name)
    assert_allclose(taut.World(taut.load(tmp_path / name)).positions("*ball"), [[0, 0, 2]])


def test_the_command_and_the_package_agree_to_the_bit():
    assert "crank" in taut.examples()
    world = taut.World(taut.load("crank"), dt=0.01)
    world.step(50)
    result = json.loads(command("run", "crank", "--dt", "0.01", "--duration", "0.5", "--json").stdout)
    assert int(result["state_hash"], 16) == world.state_hash()
    assert command("--version").stdout == f"taut {taut.__version__}\n"


def test_the_first_rust_program_gives_the_same_hash_here():
    scene = taut.Scene().add_body("crate", box=1, position=[0, 0, 0.5], density=100)
    # Rust works out the mass from a radius in single precision.
    scene.add_body("ball", sphere=float(np.float32(0.3)), position=[-3, 0, 3.5], density=7800)
    # The ground comes last, so that the other bodies have the same ids as there.
    scene.add_body("ground", type="fixed", plane=True)
    scene.add_joint(type="rope", child="ball", parent_anchor=[0, 0, 3.5], length=3)
    world = taut.World(scene, dt=1 / 60)
    world.step(240)
    pinned = Path(__file__).parents[2] / "taut/tests/data/first.hash"
    assert f"{world.state_hash():016x}" == pinned.read_text().strip()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_the_command_and_leaves_no_file(tmp_path):
    words = [sys.executable, "-m", "taut", "run", "crank", "--duration", "1e6", "--log", tmp_path / "log.csv"]
    with subprocess.Popen(words, stderr=subprocess.DEVNULL) as process:
        while not any(tmp_path.iterdir()) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])


def test_a_replay_records_its_block_and_saves_in_each_form(ball, tmp_path):
    world = taut.World(ball, dt=0.125)
    world.step()
    with world.record() as replay:
        world.step(2)
        world.reset()
        world.step(2)
    world.step()
    assert replay.duration == 0.5
    for name, start in {"a.html": b"<!doctype html>", "a.glb": b"glTF"}.items():
        replay.save(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    replay.save(tmp_path / "a.PNG", time=0, size=(64, 36), camera=(30, 10))
    first = (tmp_path / "a.PNG").read_bytes()
    assert struct.unpack(">II", first[16:24]) == (64, 36)
    assert first != replay.png(size=(64, 36), camera=(30, 10))
    with pytest.raises(taut.Error, match=r"\.html, \.png or \.glb"):
        replay.save(tmp_path / "a.mp4")


def test_a_notebook_gets_the_page_inside_one_frame():
    replay = taut.World(taut.Scene(name='"></iframe><b>').add_body(box=1)).record()
    (page,) = re.fullmatch(r'<iframe [^<>]* srcdoc="([^"<>]*)"></iframe>', replay._repr_html_()).groups()
    assert html.unescape(page) == replay.html()


def test_the_manuals_examples_run(tmp_path, monkeypatch, crane_file):
    manual = Path(__file__).parents[3] / "docs/python.md"
    blocks = re.findall(r"^```python\n(.*?)^```", manual.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    assert len(blocks) >= 5
    monkeypatch.chdir(tmp_path)
    (tmp_path / "arm.urdf").write_text(URDF)
    assert crane_file == tmp_path / "crane.xml"
    exec("\n".join(blocks), {})
