"""A network for a rare class, and its cheapest threshold worked out row by row."""

import numpy as np

from tests.support.datasets import dataset_of, train


def loans(rows=2000):
    """About one loan in twenty defaults."""
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 2))
    defaults = random.random(rows) < 1 / (1 + np.exp(3.4 - x[:, 0]))
    return train(dataset_of(x, np.where(defaults, "yes", "no")), hidden=(2,), holdout=0.5)


def cheapest(trained, thresholds, miss, false_alarm):
    """The threshold, its cost, and the rows flagged, found, falsely flagged and missed."""
    outcomes = trained.assessment.targets[0].tested.outcomes
    is_positive, lines = outcomes.actual == 1, []
    for threshold in sorted(thresholds, reverse=True):
        flagged = outcomes.probabilities[:, 1] >= threshold
        found, alarms = np.sum(flagged & is_positive), np.sum(flagged & ~is_positive)
        missed = np.sum(~flagged & is_positive)
        lines.append([threshold, miss * missed + false_alarm * alarms, found + alarms, found, alarms, missed])
    return min(lines, key=lambda line: line[1])


def row_of(rows, start):
    """The place of the first row whose first cell starts so."""
    return next(place for place, row in enumerate(rows) if row and str(row[0]).startswith(start))
