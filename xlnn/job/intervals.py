"""The saved network's 90% intervals: which way they are made, and what widens them.

A small table's few errors cannot show by themselves where it is less sure. There a Gaussian process says how
the spread grows away from the rows, and held-out errors say how wide it is.
"""

from collections.abc import Sequence

import numpy as np

from xlnn.arrays import NORMAL_90, Floats, Indices, count_distinct, random_folds, renumber
from xlnn.evaluation import Assessment, HeldOut, calibrate, rescale, widen_for_new_group, widen_for_new_label
from xlnn.model import Coding, Intervals, Predictor, Task, is_designed
from xlnn.plan import HeldOutRows, Plan, WhyTest
from xlnn.ridge import ridge_weights
from xlnn.training import Fitted, Surface

_MOST_ROWS = 99
"""From 100 rows on, `calibrate` fits a spread to the errors. A design may have more, as most are copies."""
_FEWEST_ROWS = 4
_MOST_INPUTS = 40
_MOST_TARGETS = 12
_FOLDS = 8
"""For the process's own test, where the rows were too few to test the network."""
_PROBES = 600
_FITTING_ROUNDS = 6
_RIDGE = 1e-4
_LEAST_RISE = 0.3
"""The least share by which the spread rises when every input moves a standard deviation outwards."""
_HEADROOM = 10
"""How far the spread may grow beyond the training ranges, as a multiple of its largest within them."""


def intervals_for(plan: Plan, final: Fitted, assessment: Assessment) -> Intervals | None:
    """None for classes, and where there is too little to go by."""
    dataset = plan.dataset
    intervals = _for_tested_rows(plan, final, assessment) if dataset.task is Task.REGRESSION else None
    if intervals is None:
        return None
    holdout = plan.holdout.value
    if holdout.column and holdout.rows is HeldOutRows.NEW_GROUPS:
        intervals = widen_for_new_group(intervals, count_distinct(holdout.column.groups()))
    for found in assessment.new_labels:
        intervals = widen_for_new_label(intervals, final.predictor, dataset, found)
    return intervals


def _for_tested_rows(plan: Plan, final: Fitted, assessment: Assessment) -> Intervals | None:
    """A forecast brings intervals of its own, which stand where the test is too small to give any."""
    predictor = final.predictor
    own = predictor.intervals
    has_series = bool(plan.timeline and plan.timeline.keys)
    if own and plan.future and plan.future.is_regular and not has_series and not final.fit:
        return rescale(own, predictor, plan.dataset, assessment)
    calibrated = calibrate(predictor, plan.dataset, assessment, has_series) or own
    if _is_small(plan, predictor.coding):
        return _for_small_table(plan, predictor, assessment, calibrated) or calibrated
    return calibrated


def _for_small_table(
    plan: Plan, predictor: Predictor, assessment: Assessment, calibrated: Intervals | None
) -> Intervals | None:
    """Intervals that widen away from the rows. None where a target has too few."""
    dataset = plan.dataset
    coding = predictor.coding
    inputs = coding.inputs_of(dataset, dataset.every_row)
    probes = _probes(inputs, coding)
    predictions = predictor.network.forward(probes)
    folds = np.zeros(len(dataset), np.intp)
    for index, split in enumerate(plan.test.value, 1):
        folds[split.test] = index
    columns = []
    for index, target in enumerate(coding.targets_of(dataset, dataset.every_row).T):
        rows = np.flatnonzero(~np.isnan(target))
        if count_distinct(plan.splitter.copies[rows]) < _FEWEST_ROWS:
            return None
        surface = Surface.fit(inputs[rows], target[rows], coding.sources)
        means, variances = surface.posterior(probes)
        variances += surface.noise
        if tested := assessment.targets[index].tested:
            expected = surface.held_out_variances(folds[rows])[np.searchsorted(rows, tested.rows)]
            ends = (calibrated.below[index], calibrated.above[index]) if calibrated else None
            below, above = _tested_multiples(tested, expected, ends)
        else:
            copies = renumber(plan.splitter.copies[rows])
            ratios = _own_ratios(inputs[rows], target[rows], coding.sources, copies)
            # The errors are the process's, so the network's distance from it counts too.
            variances = variances * np.mean(ratios**2) + np.square(predictions[:, index] - means)
            above = _student_t(count_distinct(copies))
            below = -above
        columns.append(_fitted(predictor.network.inputs.apply(probes), np.sqrt(variances), below, above))
    return Intervals.side_by_side(columns).rounded()


def _is_small(plan: Plan, coding: Coding) -> bool:
    dataset = plan.dataset
    wants_scores = plan.test.value or plan.test.evidence in (WhyTest.FEW_ROWS, WhyTest.FEW_GROUPS)
    is_plain = plan.holdout.value.rows is HeldOutRows.SIMILAR and not (coding.time_columns or plan.is_resumed)
    is_narrow = len(coding.sources) <= _MOST_INPUTS and len(coding.targets) <= _MOST_TARGETS
    if not (wants_scores and is_plain and is_narrow):
        return False
    return len(dataset) <= _MOST_ROWS or (
        count_distinct(plan.splitter.copies) <= _MOST_ROWS
        and is_designed(np.column_stack([series.numbers for series in dataset.inputs]))
    )


def _tested_multiples(tested: HeldOut, expected: Floats, ends: Sequence[float] | None) -> tuple[float, float]:
    """The multiples of the process's deviation that suit the test's errors, whose variances it `expected`.

    `ends` are the errors' own quantiles, where they are enough to have any.
    """
    losses = tested.outcomes.losses
    size = float(np.sqrt(np.mean(losses / expected)))
    if ends is None or not losses.any():
        multiple = size * _student_t(count_distinct(tested.copies))
        return -multiple, multiple
    factor = size / np.sqrt(losses.mean())
    return ends[0] * factor, ends[1] * factor


def _own_ratios(inputs: Floats, target: Floats, sources: Indices, copies: Indices) -> Floats:
    """(rows,). Each error of a process that was fitted without the row, over the deviation that it gave."""
    folds = random_folds(copies, _FOLDS)
    ratios = np.empty(len(target))
    for fold in np.unique(folds):
        is_out = folds == fold
        surface = Surface.fit(inputs[~is_out], target[~is_out], sources)
        means, variances = surface.posterior(inputs[is_out])
        ratios[is_out] = (target[is_out] - means) / np.sqrt(variances + surface.noise)
    return ratios


def _student_t(freedom: int) -> float:
    """The 95th percentile, within 1% of the tables from 4 degrees of freedom."""
    return NORMAL_90 + 1.52 / freedom + 1.7 / freedom**2


def _probes(inputs: Floats, coding: Coding) -> Floats:
    """Made-up rows, each some of the way from a real one to any point within the ranges."""
    rng = np.random.default_rng(0)
    real = inputs[rng.integers(len(inputs), size=_PROBES)]
    anywhere = rng.uniform(inputs.min(axis=0), inputs.max(axis=0), real.shape)
    is_number = np.zeros(inputs.shape[1], bool)
    is_number[[coding.spans[index].start for index in coding.number_columns]] = True
    shares = rng.uniform(0, 3, (_PROBES, 1)).clip(max=1)  # two in three go the whole way
    return np.asarray(real + is_number * shares * (anywhere - real))


def _fitted(scaled: Floats, deviations: Floats, below: float, above: float) -> Intervals:
    """One target's intervals, whose spread comes closest to these deviations.

    The spread is flat near the rows, and from there it only rises with each input's distance.
    """
    width = scaled.shape[1]
    least = float(np.quantile(deviations, 0.15))
    terms = np.column_stack([scaled, np.abs(scaled), np.ones(len(scaled))])
    is_used = np.ones(terms.shape[1], bool)
    is_sloping = np.ones(len(scaled), bool)
    sample_weight = least / deviations / len(scaled)
    for _ in range(_FITTING_ROUNDS):
        weights = ridge_weights(terms * is_used, deviations, _RIDGE, sample_weight * is_sloping)
        is_used[width:-1] &= weights[width:-1] > 0
        is_sloping = (terms @ weights > least) | (deviations > least)
    varies = np.ptp(scaled, axis=0) > 0
    by_distance = varies * np.maximum(weights[width:-1], _LEAST_RISE * deviations.mean() / width)
    by_input = weights[:width].clip(-by_distance / 2, by_distance / 2)
    base = weights[-1] + np.mean(terms[:, :-1] @ (weights[:-1] - np.append(by_input, by_distance)))
    return Intervals(
        by_input=by_input[:, None],
        by_distance=by_distance[:, None],
        by_prediction=np.zeros(1),
        base=np.array([base]),
        least=np.array([least]),
        most=np.array([_HEADROOM * deviations.max()]),
        below=np.array([below]),
        above=np.array([above]),
    )
