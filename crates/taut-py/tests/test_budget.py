"""The tolerance, the work budget and the warning."""

import pickle
import warnings

import pytest

import taut


@pytest.fixture
def crush():
    """A great weight that is thrown on a pile of light crates, with no budget for it."""
    scene = taut.Scene(ground=True)
    scene.add_body("weight", box=1.5, mass=1e6, position=[0.3, 0, 7], rpy=[0.2, 0.4, 0], velocity=[0, 0, -8])
    scene.add("grid", name="crate", box=1, mass=1, count=[3, 3, 5])
    return taut.World(scene, tolerance=1e-6, work_budget=1)


def test_a_world_over_budget_warns_once_and_reports_it(crush):
    over = []
    with pytest.warns(taut.BudgetWarning) as caught:
        for _ in range(60):
            crush.step()
            if crush.report().over_budget:
                over.append(crush.time)
    [warning] = caught
    _, time, *_ = str(warning.message).split()
    assert len(over) > 1 and float(time) == pytest.approx(over[0])
    assert str(warning.message).split("`")[1] in crush.body_names
    assert "work_budget" in str(warning.message) and warning.filename == __file__


def test_a_batch_warns_once_and_names_the_copy(crush):
    batch = taut.Batch(crush, 3)
    with pytest.warns(taut.BudgetWarning, match="^in copy 1, at ") as caught:
        batch[1:].step(60)
        batch.step(60)
    assert len(caught) == 1


def test_a_world_within_budget_is_silent(ball):
    world = taut.World(ball)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        world.step(120)
    assert world.report().over_budget == 0


def test_a_pickle_keeps_the_values():
    scene = taut.Scene().add_body("ball", sphere=1, tolerance=0.5, work_budget=7)
    loaded = pickle.loads(pickle.dumps(taut.World(scene, tolerance="1/4", work_budget=1000)))
    text = loaded._worlds.model(0).to_toml()
    for line in ["tolerance = 0.25", "work_budget = 1000", "tolerance = 0.5", "work_budget = 7"]:
        assert line in text


@pytest.mark.parametrize(
    "setting", [{"tolerance": 0}, {"tolerance": float("nan")}, {"tolerance": "tight"}, {"work_budget": 0.5}]
)
def test_bad_values_are_named(ball, setting):
    with pytest.raises(taut.Error, match=f"{next(iter(setting))} is "):
        taut.World(ball, **setting)
