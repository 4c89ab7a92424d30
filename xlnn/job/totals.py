"""A forecast's totals over its series, and their intervals.

Series' errors partly cancel, so a total's interval is narrower than the sum of theirs. How far they cancel
is one correlation for each way of grouping them: the lowest at which the totals held in the test.
"""

from dataclasses import dataclass, replace

import numpy as np

from xlnn.arrays import Floats, Indices, first_rows, in_cell_precision, renumber, rows_by_group
from xlnn.evaluation import Assessment, HeldOut
from xlnn.expressions import Operand
from xlnn.job.outlook import Outlook, SeriesRows
from xlnn.model import Predictions, Predictor
from xlnn.plan import Plan

_COVERED = 0.9


@dataclass(frozen=True, eq=False)
class Totals:
    """One for each group and period, the largest series' group first."""

    rows: Indices
    """(totals,). The first of the rows that each adds up."""
    amounts: Floats
    """(totals, targets)"""
    intervals: Floats | None
    """(totals, 2 * targets)"""
    notes: list[str]


@dataclass(frozen=True, eq=False)
class PastLine:
    """Amounts by period, to chart."""

    times: Floats
    amounts: Floats
    """(periods, targets). NaN leaves a gap."""
    is_actual: bool


def combined_width(total: Operand, squares: Operand, correlation: Operand) -> Operand:
    """The width of a total's interval, from the sum of its parts' widths and that of their squares."""
    return np.sqrt((1 - correlation) * squares + correlation * total * total)


def totals_of(
    predictor: Predictor,
    outlook: Outlook,
    future: SeriesRows,
    predictions: Predictions,
    by: int | None = None,
) -> Totals:
    """For each label of the input with the index `by`, or else for the whole table."""
    labels = np.zeros(len(future.times), np.intp) if by is None else renumber(future.inputs[by].numbers)
    cells = renumber(first_rows(labels)[labels], future.times)
    rows = first_rows(cells)
    amounts = _sums(cells, predictions.outputs)
    notes = [""] * len(rows)
    for cell, note in zip(cells.tolist(), predictions.notes, strict=True):
        notes[cell] = notes[cell] or note
    is_alone = np.bincount(cells) == 1
    if predictions.intervals is None or (outlook.correlations is None and not is_alone.all()):
        return Totals(rows, amounts, None, notes)
    intervals = predictions.intervals[rows]
    if outlook.correlations is not None:
        widths = predictions.intervals[:, 1::2] - predictions.intervals[:, ::2]
        correlation = outlook.correlations[0 if by is None else 1 + outlook.groupings.index(by)]
        margins = combined_width(_sums(cells, widths), _sums(cells, np.square(widths)), correlation) / 2
        floors = [0 if target.low >= 0 else -np.inf for target in predictor.coding.targets]
        intervals[~is_alone, ::2] = np.maximum(amounts - margins, floors)[~is_alone]
        intervals[~is_alone, 1::2] = (amounts + margins)[~is_alone]
    return Totals(rows, amounts, intervals, notes)


def past_line(predictor: Predictor, past: SeriesRows, shows_actual: bool) -> PastLine:
    """These series' total in each period: as it was if that is known and may be shown, or else as fitted."""
    actual = past.actual if shows_actual else None
    amounts = predictor.predict(past.inputs).outputs if actual is None else actual
    times, periods = np.unique(past.times, return_inverse=True)
    cells = renumber(past.series, periods)
    return PastLine(times, _sums(periods, amounts / np.bincount(cells)[cells, None]), actual is not None)


def with_correlations(outlook: Outlook, plan: Plan, assessment: Assessment) -> Outlook:
    """Without a test on the future there are none, and totals have no intervals."""
    tests = [target.tested for target in assessment.targets if target.tested]
    if not plan.future or len(tests) < len(assessment.targets) or not plan.future.keys:
        return outlook
    groupings = [
        np.zeros(len(plan.dataset)),
        *(plan.dataset.inputs[index].numbers for index in outlook.groupings),
    ]
    correlations = [
        [_correlation(tested, plan.future.times, plan.future.series, labels) for tested in tests]
        for labels in groupings
    ]
    return replace(outlook, correlations=in_cell_precision(np.array(correlations)))


def _correlation(tested: HeldOut, times: Floats, series: Indices, labels: Floats) -> float:
    """The lowest at which nine in ten of the tested totals lie inside. The arrays are for the whole table."""
    errors = tested.outcomes.predicted.astype(float) - tested.outcomes.actual
    own_series = renumber(series[tested.rows])
    misses = [np.quantile(np.abs(errors[rows]), _COVERED) for rows in rows_by_group(own_series)]
    margins = np.array(misses)[own_series]
    cells = renumber(labels[tested.rows], times[tested.rows], tested.distances)
    apart = np.bincount(cells, np.square(margins))
    together = np.square(np.bincount(cells, margins))
    has_parts = together > apart * (1 + 1e-9)
    if not has_parts.any():
        return 1.0
    excess = np.square(np.bincount(cells, errors)) - apart
    return float(np.clip(np.quantile(excess[has_parts] / (together - apart)[has_parts], _COVERED), 0, 1))


def _sums(cells: Indices, values: Floats) -> Floats:
    return np.column_stack([np.bincount(cells, column) for column in values.T])
