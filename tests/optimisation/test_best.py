import numpy as np
import pandas as pd
import pytest

import xlnn
from tests.support.experiments import central_composite, runs
from xlnn.errors import OptionError


def test_the_peak_of_a_quadratic_is_found_and_the_others_differ():
    model = xlnn.train(runs(central_composite(3), noise=0), holdout=0, bounds="none")
    best = pd.DataFrame(model.best(max="Output"))
    peak = np.linalg.solve([[12, -3], [-3, 8]], [5, -3])
    assert best.iloc[0, :3].tolist() == pytest.approx(5.5 + np.append(peak, 0), abs=0.03)
    assert best["predicted Output"].tolist() == pytest.approx(model.predict(best))
    assert best["predicted Output"].is_monotonic_decreasing
    inputs = best.iloc[:, :3].to_numpy()
    assert np.abs(inputs[:, None] - inputs).max(axis=2)[np.triu_indices(5, 1)].min() > 0.4


def test_every_setting_keeps_to_the_conditions_the_mixture_and_whole_numbers(model):
    where = ["Cost<=13", "Water+Oil<=70", "Oil>=20", "Heat (°C)+10*Eggs>=195"]
    best = pd.DataFrame(model.best(max="Rise", where=where))
    assert (best.Flour + best.Water + best.Oil).tolist() == pytest.approx([100] * 5)
    assert (best.Eggs % 1 == 0).all() and (best["predicted Cost"] <= 13).all() and best.note.isna().all()
    assert (best.Water + best.Oil <= 70 + 1e-6).all() and (best.Oil >= 20).all()
    # Water is at most 50. For each number of eggs, the heat takes up the rest of the cost.
    by_hand = [
        17 + eggs + 0.02 * heat
        for eggs in range(1, 7)
        if (heat := (7 - 0.8 * eggs) / 0.03) >= 195 - 10 * eggs
    ]
    assert best.Oven[0] == "=fan"
    assert best["predicted Rise"][0] == pytest.approx(max(by_hand), abs=0.02)


def test_an_equation_on_a_target_and_a_label_are_met(model):
    best = pd.DataFrame(model.best(min="Cost", where=["Rise=21", "Oven=gas", "Eggs=3"]))
    assert best["predicted Rise"].tolist() == pytest.approx([21] * len(best), abs=0.015)
    assert set(zip(best.Oven, best.Eggs, strict=True)) == {("gas", 3)}


def test_several_goals_give_a_compromise_and_a_setting_that_favours_each(model):
    best = pd.DataFrame(model.best(max="Rise", min="Cost"))
    rise, cost = best["predicted Rise"], best["predicted Cost"]
    assert rise.min() < rise[0] < rise.max() and cost.min() < cost[0] < cost.max()


@pytest.mark.parametrize(
    ("where", "named"),
    [
        (["Rise>=26", "Oven=gas", "Cost<=11.5"], r'meets "Rise>=26"( and "Cost<=11.5"| and "Oven=gas"|, of)'),
        (["Water>=55", "Eggs=2", "Oil>=50"], 'meets "Water>=55" and "Oil>=50" together.*Oil = 100'),
        (["Eggs=2.5"], 'meets "Eggs=2.5"'),
        (["Heat (°C)>=300"], r"nearest that Heat \(°C\) comes is 2[45]"),
    ],
)
def test_conditions_that_cannot_be_met_are_named(model, where, named):
    with pytest.raises(OptionError, match=named):
        model.best(max="Rise", where=where)


def test_what_would_have_to_change_for_a_row():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"Income": rng.uniform(20, 80, 400), "Debt": rng.uniform(0, 40, 400)})
    table["Approved"] = np.where(rng.logistic(0.2 * table.Income - 0.2 * table.Debt - 6) > 0, "yes", "no")
    model = xlnn.train(table, holdout=0, hidden=0, positive="yes")
    best = model.best(near="Debt=30", where=["Income=45", "Approved=yes"])
    assert best["predicted Approved"][0] == "yes"
    assert model.predict({"Income": [45], "Debt": [best["Debt"][0] + 0.2]})[0] == "no"


def test_settings_stay_within_the_rows_although_the_stored_range_is_rounded_outwards(tmp_path):
    table = pd.DataFrame({"Heat": np.linspace(101.3, 218.7, 40)})
    table["Rise"] = table.Heat / 10
    xlnn.train(table, holdout=0, hidden=0, bounds="none").save(tmp_path / "net.txt")
    model = xlnn.load(tmp_path / "net.txt")
    [heat] = model.trained.predictor.coding.inputs
    assert (heat.low, heat.high) == (100, 220)
    assert (model.best(min="Rise")["Heat"][0], model.best(max="Rise")["Heat"][0]) == (102, 218)
    assert model.best(max="Rise", where="Heat=218.7")["Heat"] == [218.7]
