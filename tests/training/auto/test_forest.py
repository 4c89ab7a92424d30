import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor

from tests.training.problems import curve
from xlnn.training.auto import Forest


def test_it_predicts_about_as_well_as_scikit_learn_s():
    inputs, amounts = curve(rows=2000)
    fresh, exact = curve(seed=1, noise=0)
    forest = Forest.grown(inputs, amounts[:, None], np.random.default_rng(0))
    peer = ExtraTreesRegressor(24, min_samples_split=4, random_state=0).fit(inputs, amounts)
    assert np.std(forest.predict(fresh)[:, 0] - exact) < 1.15 * np.std(peer.predict(fresh) - exact)


def test_classes_get_probabilities_and_neighbours_are_alike_in_what_matters():
    rng = np.random.default_rng(0)
    inputs = rng.random((900, 4))
    labels = (3 * inputs[:, 0]).astype(int)
    forest = Forest.grown(inputs[:700], np.eye(3)[labels[:700]], rng)
    chances = forest.predict(inputs[700:])
    assert chances.sum(axis=1) == pytest.approx(1)
    assert np.mean(chances.argmax(axis=1) == labels[700:]) > 0.97
    first, second = labels[forest.neighbours.T]
    assert np.mean(first == second) > 0.9


def test_inputs_that_never_vary_give_the_mean():
    forest = Forest.grown(np.ones((10, 2)), np.arange(10.0)[:, None], np.random.default_rng(0))
    assert forest.predict(np.zeros((1, 2))) == pytest.approx(4.5)
