import numpy as np
import pytest

from xlnn.evaluation import Amounts, BaselineModel, compare
from xlnn.job import verdict


def judged(network, linear, rows=300, seed=0):
    """The verdict where the mean's errors have size 1, and the others' have the sizes given."""
    random, groups = np.random.default_rng(seed), np.arange(rows)
    ours, line, mean = (
        Amounts(groups, size * random.normal(size=rows), np.zeros(rows)) for size in (network, linear, 1)
    )
    return verdict(
        compare(BaselineModel.MEAN, ours, mean, mean, groups),
        [compare(BaselineModel.LINEAR, ours, line, mean, groups)],
    )


@pytest.mark.parametrize(
    ("network", "linear", "words", "grade"),
    [
        (0.25, 0.5, "beats every simpler method", "good"),
        (0.5, 0.5, "not clearly better than a straight-line fit", "fair"),
        (0.5, 0.25, "loses to a straight-line fit", "poor"),
        (1, 1, "Nothing was learned", "poor"),
        (3, 1, "times the error of guessing the average", "poor"),
        (1e-7, 1e-13, "not clearly better than a straight-line fit", "fair"),
        (0, 0, "over 99% less error", "fair"),
    ],
)
def test_the_verdict(network, linear, words, grade):
    found = judged(network, linear)
    assert words in found.text
    assert found.grade == grade


def test_a_difference_that_may_be_luck_gets_no_figure():
    assert judged(0.5, 0.5).text.count("%") == 1
    assert "%" not in judged(1, 1).text


def test_beating_a_baseline_that_had_fewer_rows_takes_more():
    rows, errors = np.arange(300), np.random.default_rng(0).normal(size=300)
    ours, line = (Amounts(rows, size * errors, np.zeros(300)) for size in (1, 1.05))
    assert compare(BaselineModel.LINEAR, ours, line, line, rows).standing == "better"
    assert compare(BaselineModel.LINEAR, ours, line, line, rows, handicap=0.1).standing == "no different"


def test_a_large_gain_on_three_rows_proves_nothing():
    assert judged(0.3, 1, rows=3).text.startswith("Nothing is proved")


def test_luck_seldom_counts_as_learning():
    learned = ["beats" in judged(1, 1, rows=30, seed=seed).text for seed in range(300)]
    assert np.mean(learned) < 0.06
