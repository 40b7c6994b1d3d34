"""The doctor, on scenes and on live worlds."""

import pytest

import taut


def tonne_on_a_light_link():
    scene = taut.Scene(settings={"solver": "iterative"}, duration=1)
    scene.add_body("link", box=[0.1, 0.1, 0.5], position=[0, 0, -0.25], mass=1)
    scene.add_body("load", box=1, position=[0, 0, -1], mass=1000)
    scene.add_joint("top", type="ball", child="link", anchor=[0, 0, 0])
    return scene.add_joint("hook", type="ball", parent="link", child="load", anchor=[0, 0, -0.5])


@pytest.mark.parametrize("precision", [None, "f32", "f64"])
def test_a_mass_ratio_is_named_and_the_cured_world_holds(precision):
    scene = tonne_on_a_light_link()
    sick = taut.World(scene, precision=precision or "f32")
    diagnosis = taut.doctor(sick if precision else scene, duration=1)
    finding = diagnosis.details["findings"][0]
    assert not diagnosis.healthy and sick.time == 0
    assert finding["cause"] == "mass-ratio" and {"link", "load"} <= set(finding["subjects"])
    assert "load" in str(diagnosis)
    cured = diagnosis.cured()
    for world in (sick, cured):
        world.step(round(1 / world.dt))
    assert -1.005 < cured.positions("load")[2] < -0.995
    assert sick.positions("load")[2] < -1.005


def test_limits_decide_what_is_healthy_and_the_report_is_a_page(ball, tmp_path):
    symptoms = taut.doctor(tonne_on_a_light_link(), limits={"stretch": 100}).details["symptoms"]
    assert [symptom["kind"] for symptom in symptoms] == ["energy-loss"]
    assert taut.doctor(tonne_on_a_light_link(), limits={"stretch": 100, "energy_loss": 100}).details["symptoms"] == []
    diagnosis = taut.doctor(ball, duration=0.2)
    assert diagnosis.healthy and diagnosis.cured() is None
    diagnosis.save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text(encoding="utf-8").startswith("<!doctype html>")
    assert diagnosis._repr_html_().startswith("<iframe")
    with pytest.raises(taut.Error, match="did you mean `stretch`"):
        taut.doctor(ball, limits={"strech": 1})
    with pytest.raises(taut.Error, match="duration"):
        taut.doctor(ball, duration=-1)
