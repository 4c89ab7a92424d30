"""Calibrating the 90% prediction interval on held-out errors."""

from dataclasses import dataclass

import numpy as np

from xlnn.arrays import Floats, Indices
from xlnn.columns.dataset import Dataset
from xlnn.evaluation.assessment import Assessment, HeldOut
from xlnn.evaluation.copies import count_distinct, renumber
from xlnn.evaluation.linear import fit_linear
from xlnn.evaluation.splits import at_most
from xlnn.evaluation.trial import coded_inputs
from xlnn.evaluation.uncertainty import margin
from xlnn.network import Intervals, Output
from xlnn.predictor import Predictor

FEWEST_CALIBRATION_ROWS = 30
_TAIL = 0.05
_FEWEST_ROWS_TO_VARY = 100
_MOST_ROWS = 10_000
_MOST_CELLS = 2_000_000
_INPUT_TERMS = 12
_CONSTANT = 1e-6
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


def calibrate(predictor: Predictor, dataset: Dataset, assessment: Assessment) -> Intervals | None:
    """Intervals for the saved network, or None where a target has too few held-out rows."""
    columns = []
    for place, target in enumerate(assessment.targets):
        if target.tested is None or count_distinct(target.tested.copies) < FEWEST_CALIBRATION_ROWS:
            return None
        columns.append(_calibrate_target(predictor, dataset, place, target.tested))
    return Intervals(*(np.stack(part, axis=-1) for part in zip(*columns, strict=True))).rounded()


def _calibrate_target(predictor: Predictor, dataset: Dataset, place: int, tested: HeldOut) -> list[Floats]:
    """One target's column of each part of the Intervals."""
    network = predictor.network
    sample = at_most(min(_MOST_ROWS, _MOST_CELLS // network.sizes[0]), np.arange(len(tested.rows)))
    predicted = tested.outcomes.predicted[sample]
    inputs = network.inputs.apply(coded_inputs(predictor.coding, dataset, tested.rows[sample]))
    scaled = (predicted - network.outputs.centre[place]) / network.outputs.scale[place]
    features = np.column_stack([scaled, inputs, np.abs(inputs)])

    errors = np.subtract(tested.outcomes.actual[sample], predicted, dtype=float)
    spread, below, above = _best_spread(features, errors, renumber(tested.groups[sample]))
    scalars = (spread.weights[0], spread.base, spread.least, spread.most, below, above)
    return [*np.split(spread.weights[1:], 2), *map(np.array, scalars)]


def _best_spread(features: Floats, errors: Floats, groups: Indices) -> tuple[_Spread, float, float]:
    """One width for all rows, or one that follows the prediction, or the inputs too: the simplest that fits.

    Each row's spread is estimated without that row's group, so the multiples hold for fresh rows.
    """
    best = _Spread(np.zeros(features.shape[1]), 1.0, 1.0, 1.0)
    multiples, penalties = _multiples(errors, np.ones(len(errors)))
    if len(errors) < _FEWEST_ROWS_TO_VARY or count_distinct(groups) < _FOLDS:
        return best, *multiples
    folds = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % _FOLDS
    for terms in (0, _INPUT_TERMS):
        spreads = np.empty(len(errors))
        for out in (folds == fold for fold in range(_FOLDS)):
            spreads[out] = _fit_spread(features[~out], errors[~out], terms).of(features[out])
        candidate, its_penalties = _multiples(errors, spreads)
        gains = penalties - its_penalties
        if gains.mean() > margin(gains, groups) / 2:
            best, multiples, penalties = _fit_spread(features, errors, terms), candidate, its_penalties
    return best, *multiples


def _fit_spread(features: Floats, errors: Floats, terms: int) -> _Spread:
    """Fit the errors' sizes to the prediction, and to as many other features as `terms`."""
    sizes = np.minimum(np.abs(errors), np.quantile(np.abs(errors), 0.99))
    typical = float(sizes.mean())
    weights = np.zeros(features.shape[1])
    if not typical:
        return _Spread(weights, 1.0, 1.0, 1.0)
    links = np.abs((sizes - typical) @ features) / np.maximum(features.std(axis=0), _CONSTANT)
    used = np.append(0, 1 + np.argsort(-links[1:], kind="stable")[:terms])
    line = fit_linear(features[:, used], sizes[:, None], Output.LINEAR)
    weights[used] = line.layers[0].weights[:, 0] / len(used) / line.inputs.scale
    base = typical - float(features.mean(axis=0) @ weights)
    low, high = np.quantile(features @ weights + base, [0.02, 1])
    return _Spread(weights, base, max(low, _NARROWEST * typical), max(high, typical))


def _multiples(errors: Floats, spreads: Floats) -> tuple[tuple[float, float], Floats]:
    """The multiples of the spread that leave 5% of fresh rows on each side, and each row's interval score."""
    below, above = np.quantile(errors / spreads, [_TAIL, 1 - _TAIL], method="weibull")
    missed_by = np.maximum(below * spreads - errors, 0) + np.maximum(errors - above * spreads, 0)
    return (below, above), (above - below) * spreads + missed_by / _TAIL
