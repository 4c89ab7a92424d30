"""Calibrating the 90% prediction interval on held-out errors."""

from dataclasses import dataclass

import numpy as np

from xlnn.arrays import Floats, Indices
from xlnn.evaluation.assessment import Assessment, Tested, leading
from xlnn.evaluation.copies import count_distinct, renumber
from xlnn.evaluation.linear import fit_linear
from xlnn.evaluation.splits import Splitter, at_most
from xlnn.evaluation.trial import coded_inputs
from xlnn.evaluation.uncertainty import margin
from xlnn.network.activations import Output
from xlnn.network.intervals import Intervals
from xlnn.predictor import Predictor

FEWEST_CALIBRATION_ROWS = 30
_TAIL = 0.05
_FEWEST_ROWS_TO_VARY = 100
_MOST_ROWS = 10_000
_LEADING_INPUTS = 12
_MOST_LABELS = 20
_FOLDS = 5
_NARROWEST = 0.2  # of the mean spread


@dataclass(frozen=True, eq=False)
class _Spread:
    """A straight-line estimate of the size of a row's error."""

    weights: Floats
    base: float
    least: float
    most: float

    def of(self, features: Floats) -> Floats:
        return (features @ self.weights + self.base).clip(self.least, self.most)


def calibrate(predictor: Predictor, splitter: Splitter, assessment: Assessment) -> Intervals | None:
    """Intervals for the saved network, or None where a target has too few held-out rows."""
    columns = []
    for place, findings in enumerate(assessment.targets):
        if findings.tested is None or count_distinct(findings.tested.copies) < FEWEST_CALIBRATION_ROWS:
            return None
        columns.append(_calibrate_target(predictor, splitter, place, findings.tested, findings.importance))
    return Intervals(*(np.stack(part, axis=-1) for part in zip(*columns, strict=True))).rounded()


def _calibrate_target(
    predictor: Predictor, splitter: Splitter, place: int, tested: Tested, importance: Floats
) -> list[Floats]:
    """One target's column of each part of the Intervals."""
    coding, network = predictor.coding, predictor.network
    sample = at_most(_MOST_ROWS, np.arange(len(tested.rows)))
    rows, predicted = tested.rows[sample], tested.outcomes.predicted[sample]
    narrow = np.array([column.width <= _MOST_LABELS for column in coding.inputs])
    used = np.isin(coding.sources, leading(importance * narrow, _LEADING_INPUTS))
    inputs = network.inputs.apply(coded_inputs(coding, splitter.dataset, rows))[:, used]
    scaled = (predicted - network.outputs.centre[place]) / network.outputs.scale[place]
    features = np.column_stack([scaled, inputs, np.abs(inputs)])

    errors = np.subtract(tested.outcomes.actual[sample], predicted, dtype=float)
    spread, below, above = _best_spread(features, errors, renumber(splitter.groups[rows]))
    by_input, by_distance = np.zeros((2, len(used)))
    by_input[used], by_distance[used] = np.split(spread.weights[1:], 2)
    scalars = (spread.weights[0], spread.base, spread.least, spread.most, below, above)
    return [by_input, by_distance, *map(np.array, scalars)]


def _best_spread(features: Floats, errors: Floats, groups: Indices) -> tuple[_Spread, float, float]:
    """One width for all rows, or one that follows the prediction, or the inputs too: the simplest that fits.

    Each row's spread is estimated without that row's group, so the multiples hold for fresh rows.
    """
    best = _Spread(np.zeros(features.shape[1]), 1.0, 1.0, 1.0)
    multiples, penalties = _multiples(errors, np.ones(len(errors)))
    if len(errors) < _FEWEST_ROWS_TO_VARY or count_distinct(groups) < _FOLDS:
        return best, *multiples
    folds = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % _FOLDS
    for count in (1, features.shape[1]):
        spreads = np.empty(len(errors))
        for out in (folds == fold for fold in range(_FOLDS)):
            spreads[out] = _fit_spread(features[~out], errors[~out], count).of(features[out])
        candidate, its_penalties = _multiples(errors, spreads)
        gains = penalties - its_penalties
        if gains.mean() > margin(gains, groups) / 2:
            best, multiples, penalties = _fit_spread(features, errors, count), candidate, its_penalties
    return best, *multiples


def _fit_spread(features: Floats, errors: Floats, count: int) -> _Spread:
    """Fit the errors' sizes to the first `count` features."""
    sizes = np.minimum(np.abs(errors), np.quantile(np.abs(errors), 0.99))
    typical = float(sizes.mean())
    weights = np.zeros(features.shape[1])
    if not typical:
        return _Spread(weights, 1.0, 1.0, 1.0)
    line = fit_linear(features[:, :count], sizes[:, None], Output.LINEAR)
    weights[:count] = line.layers[0].weights[:, 0] / count / line.inputs.scale
    base = typical - float(features.mean(axis=0) @ weights)
    low, high = np.quantile(features @ weights + base, [0.02, 1])
    return _Spread(weights, base, max(low, _NARROWEST * typical), max(high, typical))


def _multiples(errors: Floats, spreads: Floats) -> tuple[tuple[float, float], Floats]:
    """The multiples of the spread that leave 5% of fresh rows on each side, and each row's interval score."""
    below, above = np.quantile(errors / spreads, [_TAIL, 1 - _TAIL], method="weibull")
    missed_by = np.maximum(below * spreads - errors, 0) + np.maximum(errors - above * spreads, 0)
    return (below, above), (above - below) * spreads + missed_by / _TAIL
