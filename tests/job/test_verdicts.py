import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error

from tests.support.datasets import curved, dataset_of, train
from xlnn.job import describe, short_number, summarise

X, Y = curved(400)
RISK = np.where(np.quantile(Y, 0.9) < Y, "risky", "fine")


def lead(trained):
    return describe(trained)[0]


@pytest.mark.parametrize("amounts", [np.exp(Y), Y.clip(0)], ids=["a long tail", "zeros"])
def test_the_percentage_is_the_average_miss_over_the_average_value(amounts):
    trained = train(dataset_of(X, amounts), epochs=5)
    outcomes = trained.assessment.targets[0].tested.outcomes
    share = mean_absolute_error(outcomes.actual, outcomes.predicted) / amounts.mean()
    assert (
        f"on average, which is {share:.0%} of the average value of {short_number(amounts.mean())}."
        in lead(trained)
    )


@pytest.mark.parametrize("positive", ["risky", "fine"])
def test_a_rare_class_leads_with_what_is_caught_and_missed(positive):
    trained = train(dataset_of(X, RISK), positive=positive)
    outcomes = trained.assessment.targets[0].tested.outcomes
    is_flagged = np.array(outcomes.labels)[outcomes.predicted] == "risky"
    is_risky = np.array(outcomes.labels)[outcomes.actual] == "risky"
    caught = np.sum(is_flagged & is_risky)
    assert lead(trained).startswith(
        f'Of the 40 test rows that were "risky", it catches {caught} and misses {40 - caught}. '
        f"It raises {np.sum(is_flagged & ~is_risky)} false alarm"
    )
    assert "right" not in lead(trained)


def test_a_network_that_flags_no_row_says_so_and_what_its_ranking_would_catch():
    trained = train(dataset_of(X, RISK), epochs=10, threshold=0.999)
    likeliest = summarise(trained)["holdout"]["bins"][0]
    assert "it catches none. It raises no false alarm" in lead(trained)
    assert f'likeliest to be "risky" would catch {round(likeliest["rate"] * 40)}, where' in lead(trained)


def test_several_rare_classes_are_counted_together():
    labels = np.where(RISK == "fine", "fine", np.where(X[:, 2] > 0, "late", "lost"))
    assert lead(train(dataset_of(X, labels), epochs=5)).startswith('Of the 40 test rows that were not "fine"')


def test_the_weakest_of_several_classes_is_named():
    labels = np.where(X[:, 0] > 0, "up", "down")
    labels[:20] = "odd"
    text = lead(train(dataset_of(X, labels), epochs=10))
    assert text.endswith('It is weakest on "odd": of 20 such test rows it catches none.')
