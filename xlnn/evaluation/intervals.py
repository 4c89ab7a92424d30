"""Calibrating the 90% prediction interval on held-out errors, as normalised conformal prediction does."""

from dataclasses import dataclass, replace

import numpy as np

from xlnn.arrays import Floats, Indices, at_most, count_distinct, random_folds, renumber
from xlnn.evaluation.assessment import Assessment, HeldOut
from xlnn.evaluation.new_labels import NewLabels, with_new_label
from xlnn.evaluation.uncertainty import margin
from xlnn.model import Coding, Component, Dataset, Intervals, Network, Output, Predictor
from xlnn.ridge import ridge_weights

FEWEST_CALIBRATION_ROWS = 30
_FEWEST_FORECASTS = 20
_TAIL = 0.05
"""The share of rows beyond each end."""
_FEWEST_ROWS_TO_VARY = 100
"""With fewer, every row gets the same width."""
_MOST_ROWS = 10_000
_MOST_CELLS = 2_000_000
_INPUT_TERMS = 12
_LEAST_DEVIATION = 1e-6
"""A feature with a smaller one is constant."""
_FOLDS = 5
_PARTS = 5
"""The intervals must also hold in each of so many runs of the rows, in order of prediction."""
_RIDGE = 10.0
_REWEIGHTINGS = 3
_LEAST_WEIGHED = 0.25
"""As a share of the mean spread. A row with a smaller spread weighs no more for that."""
_HEADROOM = 1.5
"""How far a new row's spread may pass the largest held-out one."""
_PAST_BOUND = 1.25
_NARROWEST = 0.05
"""As a share of the mean spread."""
_FEWEST_ROWS_FOR_TERM = 10
_LEAST_GROWTH = 0.2
"""What the spread gains by the horizon, as a share of that at the last row."""
_MOST_GROWTH = 3.0
_LUCK = 0.2
"""The share to add for a test that spans one horizon, which is one draw of the trend's luck."""
_FEW_LABELS = 1.3
"""Over the root of the number of labels, the share to add for a new one."""
_LEAST_RATIO = 1e-3
"""An answer that is a smaller share of its prediction counts as this, so that its logarithm is finite."""


@dataclass(frozen=True, eq=False)
class _Spread:
    """A straight-line estimate of the size of a row's error."""

    weights: Floats
    base: float
    least: float
    most: float

    def of(self, features: Floats) -> Floats:
        return (features @ self.weights + self.base).clip(self.least, self.most)


@dataclass(frozen=True, eq=False)
class _Errors:
    values: Floats
    predicted: Floats
    at_bound: Indices
    """-1 where the answer is the target's lowest possible, 1 where it is the highest, and else 0."""
    bias: float
    """The error that all rows share. A skewed target's rows mostly lie below even a perfect mean."""

    def multiples(self, spreads: Floats) -> tuple[float, float]:
        """The multiples of the spread that leave 5% of rows on each side, and few more in any fifth."""
        ratios = self.values / spreads
        below, above = np.quantile(ratios, [_TAIL, 1 - _TAIL], method="weibull")
        for rows in np.array_split(np.argsort(self.predicted, kind="stable"), _PARTS):
            tail = _TAIL + 2 * np.sqrt(_TAIL / len(rows))  # what luck explains
            ends = [below, above, *np.quantile(ratios[rows], [tail, 1 - tail])]
            for side in (-1, 1):  # an end that falls just short of a common bound would miss all of its rows
                at_bound = rows[self.at_bound[rows] == side]
                if len(at_bound) / len(rows) > tail:
                    ends.append(_PAST_BOUND * side * np.abs(ratios[at_bound]).max())
            below = min(ends)
            above = max(ends)
        return below, above

    def penalties(self, spreads: Floats) -> Floats:
        """Each row's interval score: the width, and a charge for missing."""
        low, high = (multiple * spreads for multiple in self.multiples(spreads))
        missed_by = np.maximum(low - self.values, 0) + np.maximum(self.values - high, 0)
        penalties: Floats = high - low + missed_by / _TAIL
        return penalties


def calibrate(
    predictor: Predictor, dataset: Dataset, assessment: Assessment, has_series: bool = False
) -> Intervals | None:
    """Intervals for the saved network, or None where a target has too few held-out rows.

    `has_series` says whether a test on the future has several series, which may differ in size.
    """
    columns = []
    for index, target in enumerate(assessment.targets):
        if target.tested is None or not _has_enough_rows(target.tested):
            return None
        columns.append(_calibrate_target(predictor, dataset, index, target.tested, has_series))
    return Intervals.side_by_side(columns).rounded()


def rescale(own: Intervals, predictor: Predictor, dataset: Dataset, assessment: Assessment) -> Intervals:
    """A lone series' own intervals, half way to the width at which they would have held in the test.

    Its tested errors overlap, and so are too few to go by alone.
    """
    coding = predictor.coding
    ahead = coding.ahead_index
    assert ahead is not None
    multiples = own.above.copy()
    for index, target in enumerate(assessment.targets):
        if (tested := target.tested) and tested.distances.any():
            errors = _errors(predictor, index, tested, np.arange(len(tested.rows)))
            times = coding.coded[ahead].feature.a + tested.distances
            inputs = np.column_stack([coded.feature.of(times) for coded in coding.coded])
            spreads = own.spread(predictor.network.inputs.apply(inputs), np.zeros((1, 1)))[:, index]
            needed = np.quantile(np.abs(errors.values) / spreads, 1 - 2 * _TAIL)
            multiples[index] = (multiples[index] + needed * _luck(coding, dataset, tested, ahead)) / 2
    return replace(own, below=-multiples, above=multiples).rounded()


def widen_for_new_label(
    intervals: Intervals, predictor: Predictor, dataset: Dataset, found: NewLabels
) -> Intervals:
    """The intervals with a larger spread for a label that has no flag or code of its own."""
    network = predictor.network
    coding = predictor.coding
    column = coding.category_columns[found.index]
    # A resumed network of format 2 has no code that marks a new label.
    if column.target_codes and any(column.target_codes[-1][:-1]):
        return intervals
    scaled = network.inputs.apply(coding.inputs_of(with_new_label(dataset, found.index), found.rows))
    spreads = intervals.free_spread(scaled, network.outputs.apply(found.outputs))
    errors = _offsets(network, coding.targets_of(dataset, found.rows), found.outputs)
    needed = np.maximum(errors / intervals.above.clip(1e-12), errors / intervals.below.clip(None, -1e-12))
    # Few labels are a small sample of all, and each has had a part in the average that stands for a new one.
    allowance = 1 + _FEW_LABELS / np.sqrt(len(column.labels))
    gain = np.nanquantile(allowance * needed - spreads, 1 - 2 * _TAIL, axis=0).clip(0)

    span = coding.spans[found.index]
    weights = np.zeros(network.sizes[0])  # with the constant, they give 1 for a new label and otherwise 0
    if column.target_codes:
        weights[span[len(column.target_codes) - 1]] = 1
        constant = 0
    else:
        weights[span[: len(column.labels)]] = -1
        constant = 1
    return replace(
        intervals,
        by_input=intervals.by_input + np.outer(weights * network.inputs.scale, gain),
        base=intervals.base + gain * (constant + weights @ network.inputs.centre),
        most=intervals.most + gain,
    ).rounded()


def widen_for_new_group(intervals: Intervals, groups: int) -> Intervals:
    """The intervals for one more group than were tested, however many rows each had.

    Conformal prediction raises the quantile by a share of 1 / groups, and so a normal width by 3 / groups.
    """
    factor = 1 + 3 / groups
    return replace(intervals, below=factor * intervals.below, above=factor * intervals.above).rounded()


def _has_enough_rows(tested: HeldOut) -> bool:
    if tested.distances.any():
        return len(tested.rows) >= _FEWEST_FORECASTS
    return count_distinct(tested.copies) >= FEWEST_CALIBRATION_ROWS


def _calibrate_target(
    predictor: Predictor, dataset: Dataset, target: int, tested: HeldOut, has_series: bool
) -> Intervals:
    network = predictor.network
    coding = predictor.coding
    sample = at_most(min(_MOST_ROWS, _MOST_CELLS // network.sizes[0]), np.arange(len(tested.rows)))
    errors = _errors(predictor, target, tested, sample)
    scaled_predictions = network.outputs.apply(errors.predicted[:, None])[:, target]
    groups = renumber(tested.groups[sample])
    inputs = network.inputs.apply(coding.inputs_of(dataset, tested.rows[sample]))
    is_trend = [coded.feature.component is Component.TREND for coded in coding.coded]
    inputs[:, is_trend] = 0  # they differ with the starting point
    features = np.column_stack([scaled_predictions, inputs, np.abs(inputs)])

    ahead = coding.ahead_index
    if ahead is None or not tested.distances.any():
        spread, below, above = _best_spread(features, errors, groups)
    else:
        if not has_series:  # one series' level moves with time, so would blur the widening
            features[:, 0] = 0
        horizon = coding.coded[ahead].feature.b
        roots = np.sqrt(tested.distances[sample] / horizon)
        spread, growth, below, above = _widening_spread(features, errors, groups, roots)
        spread.weights[1 + ahead] = growth * network.inputs.scale[ahead]
        luck = _luck(coding, dataset, tested, ahead)
        below *= luck
        above *= luck
    by_input, by_distance = np.split(spread.weights[1:, None], 2)
    return Intervals(
        by_input=by_input,
        by_distance=by_distance,
        by_prediction=spread.weights[:1],
        base=np.array([spread.base]),
        least=np.array([spread.least]),
        most=np.array([spread.most]),
        below=np.array([below]),
        above=np.array([above]),
    )


def _luck(coding: Coding, dataset: Dataset, tested: HeldOut, ahead: int) -> float:
    """The factor by which to widen what a short test shows. `ahead` is the coded input of the distance."""
    times = coding.numbers(coding.sources[ahead], dataset.inputs)[tested.rows]
    return float(1 + _LUCK / max(np.ptp(times) / coding.coded[ahead].feature.b, 1) ** 2)


def _errors(predictor: Predictor, target: int, tested: HeldOut, sample: Indices) -> _Errors:
    """Those of some of a target's held-out rows."""
    network = predictor.network
    column = predictor.coding.targets[target]
    predicted = tested.outcomes.predicted[sample].astype(float)
    actual = tested.outcomes.actual[sample].astype(float)
    values = _offsets(network, actual, predicted, target)
    bias = np.log(np.exp(values).mean()) if network.output is Output.EXPONENTIAL else values.mean()
    at_bound = (actual >= column.high).astype(int) - (actual <= column.low)
    return _Errors(values, predicted, at_bound, float(bias))


def _offsets(
    network: Network, actual: Floats, predicted: Floats, target: int | slice = slice(None)
) -> Floats:
    """The errors as `Output.interval_end` takes them, which for an exponential output is as logarithms."""
    if network.output is not Output.EXPONENTIAL:
        return actual - predicted
    centre = network.outputs.centre[target]
    scale = network.outputs.scale[target]
    ratios = (actual - centre) / scale / np.maximum((predicted - centre) / scale, 1e-300)
    return np.asarray(np.log(ratios.clip(_LEAST_RATIO)))


def _best_spread(features: Floats, errors: _Errors, groups: Indices) -> tuple[_Spread, float, float]:
    """One width for all rows, or one that follows the prediction, or the inputs too: the simplest that fits.

    Each row's spread is estimated without that row's group, so the multiples hold for fresh rows.
    """
    best = _Spread(np.zeros(features.shape[1]), 1.0, 1.0, 1.0)
    chosen = np.ones(len(groups))
    if len(groups) < _FEWEST_ROWS_TO_VARY or count_distinct(groups) < _FOLDS:
        return best, *errors.multiples(chosen)
    folds = random_folds(groups, _FOLDS)
    sizes = _fit_spread(features, errors.values, 0).of(features)  # so that small rows count as large ones do
    for terms in (0, _INPUT_TERMS):
        spreads = np.empty(len(groups))
        for fold in range(_FOLDS):
            out = folds == fold
            spreads[out] = _fit_spread(features[~out], errors.values[~out], terms).of(features[out])
        gains = (errors.penalties(chosen) - errors.penalties(spreads)) / sizes
        if gains.mean() > margin(gains, groups) / 2:
            best = _fit_spread(features, errors.values, terms)
            chosen = spreads
    return best, *errors.multiples(chosen)


def _widening_spread(
    features: Floats, errors: _Errors, groups: Indices, roots: Floats
) -> tuple[_Spread, float, float, float]:
    """The spread at the last row, what it gains by the horizon, and the multiples.

    `roots` holds the square root of each row's distance in horizons, with which a random walk strays.
    """
    sizes = _sizes(errors.values)
    base, slope = np.linalg.lstsq(np.column_stack([np.ones(len(roots)), roots]), sizes)[0]
    rate = np.clip(slope / base, _LEAST_GROWTH, _MOST_GROWTH) if base > 0 else _MOST_GROWTH
    spread = _best_spread(features, replace(errors, values=errors.values / (1 + rate * roots)), groups)[0]
    growth = float(rate * np.median(spread.of(features)))
    spread = replace(spread, most=spread.most + 100 * growth)
    spreads = np.maximum(features @ spread.weights + spread.base + growth * roots, spread.least)
    # Forecasts from neighbouring starting points err to the same side, which says nothing of the next one's.
    ratios = errors.values / spreads
    below, above = replace(errors, values=errors.values - errors.bias).multiples(spreads)
    half = max((above - below) / 2, 1e-12)
    below = min(below, -half / 2)
    above = max(above, half / 2)
    stretch = float(np.quantile(np.maximum(ratios / below, ratios / above), 1 - 2 * _TAIL))
    stretch = max(stretch, 1) if errors.at_bound.any() else stretch  # the multiples then reach the bound
    return spread, growth, below * stretch, above * stretch


def _fit_spread(features: Floats, errors: Floats, terms: int) -> _Spread:
    """Fit the errors' sizes to the prediction, and to as many other features as `terms`."""
    sizes = _sizes(errors)
    typical = float(sizes.mean())
    weights = np.zeros(features.shape[1])
    if not typical:
        return _Spread(weights, 1.0, 1.0, 1.0)
    links = np.abs((sizes - typical) @ features) / np.maximum(features.std(axis=0), _LEAST_DEVIATION)
    # The flag of a rare label would give away how far its few rows lie from the rest.
    is_shared = (features != np.median(features, axis=0)).sum(axis=0) >= _FEWEST_ROWS_FOR_TERM
    others = 1 + np.argsort(-links[1:], kind="stable")
    used = np.append(0, others[is_shared[others]][:terms])
    design = np.column_stack([features[:, used], np.ones(len(sizes))])
    scales = np.append(np.maximum(features[:, used].std(axis=0), _LEAST_DEVIATION), 1)
    penalties = np.append(np.full(len(used), _RIDGE), 0)
    design /= scales
    expected = np.full(len(sizes), typical)
    for _ in range(_REWEIGHTINGS):  # or the largest errors would decide the spread of the smallest
        sample_weight = np.maximum(expected / typical, _LEAST_WEIGHED) ** -2
        line = ridge_weights(design, sizes, penalties, sample_weight)
        expected = design @ line
    weights[used] = (line / scales)[:-1]
    low, high = np.quantile(expected, [0.02, 1])
    return _Spread(weights, float(line[-1]), max(low, _NARROWEST * typical), _HEADROOM * max(high, typical))


def _sizes(errors: Floats) -> Floats:
    """The errors' absolute values, with the largest hundredth drawn in."""
    return np.asarray(np.minimum(np.abs(errors), np.quantile(np.abs(errors), 0.99)))
