import numpy as np
import pandas as pd
import pytest

import xlnn
from xlnn.errors import OptionError


def peaks(table):
    x, y = table.x, table.y
    return np.exp(-12 * ((x - 0.7) ** 2 + (y - 0.3) ** 2)) + 0.6 * np.exp(
        -12 * ((x - 0.2) ** 2 + (y - 0.8) ** 2)
    )


def test_a_loop_finds_the_higher_peak():
    table = pd.DataFrame({"x": np.arange(10) / 9, "y": np.array([2, 8, 5, 0, 6, 9, 7, 4.9, 0.2, 3]) / 9})
    for _ in range(4):
        made = table.assign(Yield=peaks(table))[["Yield", "x", "y"]]
        table = pd.concat([table, pd.DataFrame(xlnn.next_runs(made, max="Yield", runs=3))[["x", "y"]]])
    assert not table.duplicated().any()
    assert peaks(table[:10]).max() < 0.7 and peaks(table).max() > 0.98


def test_with_no_goal_it_goes_into_the_gap():
    x = np.append(np.linspace(0, 0.3, 10), np.linspace(0.8, 1, 8))
    [chosen] = xlnn.next_runs({"x": x, "y": np.sin(9 * x)}, runs=1)["x"]
    assert 0.45 < chosen < 0.65


def test_runs_keep_to_the_conditions_and_the_mixture(bakes):
    where = ["Water<=50", "Oven=gas", "Cost<=13"]
    runs = pd.DataFrame(xlnn.next_runs(bakes[:25], ["Rise", "Cost"], max="Rise", where=where, runs=2))
    assert (runs.Flour + runs.Water + runs.Oil).tolist() == pytest.approx([100, 100])
    assert set(runs.Oven) == {"gas"} and runs.Water.max() <= 50 and (runs.Eggs % 1 == 0).all()
    assert (5 + 0.05 * runs.Oil + 0.8 * runs.Eggs + 0.03 * runs["Heat (°C)"]).max() < 13.1


def test_a_class_can_be_the_goal():
    x = np.linspace(0, 10, 40)
    runs = xlnn.next_runs({"x": x, "Sound": np.where(abs(x - 6) < 1.5, "yes", "no")}, max="Sound=yes", runs=1)
    assert 4.5 < runs["x"][0] < 7.5 and runs["P(Sound=yes)"][0] > 0.5


@pytest.mark.parametrize(
    ("options", "words"),
    [({"runs": 0}, "from 1 to 50"), ({"where": ["Rise>=9", "Rise<=8"]}, "Rise>=9.*Rise<=8")],
)
def test_what_cannot_be_done_is_refused(bakes, options, words):
    with pytest.raises(OptionError, match=words):
        xlnn.next_runs(bakes, max="Rise", **options)


def test_one_amount_in_two_units_stays_one_amount():
    celsius = np.tile([150.0, 165, 180, 200, 220], 2)
    minutes = np.repeat([20.5, 40], 5)
    table = {"C": celsius, "F": 1.8 * celsius + 32, "Minutes": minutes, "Rise": minutes - abs(celsius - 190)}
    runs = xlnn.next_runs(table, max="Rise", runs=4)
    assert len(runs["C"]) == 4
    assert runs["F"] == pytest.approx(1.8 * np.array(runs["C"]) + 32)
