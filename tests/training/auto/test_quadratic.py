import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import xlnn
from tests.support.experiments import central_composite, hill, runs, settings


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


def fresh(factors):
    return np.random.default_rng(1).uniform(-1.4, 1.4, (300, factors))


@pytest.mark.parametrize(("factors", "centre_runs"), [(2, 1), (3, 6), (4, 6)])
def test_a_design_on_a_quadratic_is_predicted_as_well_as_by_least_squares(factors, centre_runs):
    coded, new = central_composite(factors, centre_runs), fresh(factors)
    ours, theirs = [], []
    for seed in range(4):
        table = runs(coded, noise=0.5, seed=seed)
        model = xlnn.train(table, holdout=0)
        textbook = make_pipeline(PolynomialFeatures(2), LinearRegression()).fit(coded, table.Output)
        ours.append(model.predict(settings(new)) - hill(new))
        theirs.append(textbook.predict(new) - hill(new))
        assert "a quadratic" in model.summary()["summary"]
    assert rmse(ours) < 1.05 * rmse(theirs)


def test_the_network_is_the_quadratic_also_well_beyond_the_runs():
    model = xlnn.train(runs(central_composite(3), noise=0), holdout=0, bounds="none")
    new = 2 * fresh(3)
    assert model.predict(settings(new)) == pytest.approx(hill(new), abs=0.01)


def test_each_target_gets_the_model_that_suits_it():
    coded, new = central_composite(3), fresh(3)
    table = runs(coded, noise=0.01).assign(Colour=np.tanh(2 * coded[:, 0]) + np.linspace(0, 0.01, len(coded)))
    table.loc[2, "Colour"] = np.nan
    model = xlnn.train(table, ["Output", "Colour"], holdout=0)
    output, colour = model.predict(settings(new)).T
    assert "a smooth surface and a quadratic" in model.summary()["summary"]
    assert rmse(output - hill(new)) < 0.02
    assert rmse(colour - np.tanh(2 * new[:, 0])) < 0.15


def test_a_plane_and_a_table_of_observations_get_no_quadratic():
    plane = runs(central_composite(), function=lambda coded: coded @ [3, -2, 1, 4])
    for table in (plane, runs(fresh(3)[:30])):
        assert "quadratic" not in xlnn.train(table, holdout=0).summary()["summary"]


@pytest.mark.parametrize("factors", [2, 3, 4])
def test_a_corner_far_beyond_the_runs_gets_a_note_and_no_run_does(factors):
    coded = central_composite(factors)
    model = xlnn.train(runs(coded), holdout=0)
    assert set(model.check(settings(coded))) == {""}
    assert set(model.check(settings(coded[: 2**factors] * coded.max()))) == {
        "The inputs are an unusual combination"
    }
