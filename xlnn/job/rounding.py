"""Rounding what a network stores of its inputs, so that the top salary, say, stands nowhere in the file."""

import math
from dataclasses import replace

import numpy as np

from xlnn.arrays import Floats, count_distinct
from xlnn.model import (
    FEWEST_ROWS_FOR_EFFECT,
    Coding,
    Dataset,
    Kind,
    Margin,
    NumberColumn,
    Predictor,
    Scaling,
    Series,
    TimeColumn,
)
from xlnn.tables import starts_month
from xlnn.values import cell_precision, round_step

_FEW_VALUES = 12
"""So few are the levels of a setting or a scale, and nobody's own."""
_MOST_STEPS = 60
_LEAST_WHOLE_STEP = 2
"""A whole number that is rounded by up to 1 can be read off exactly."""


def without_single_values(predictor: Predictor, dataset: Dataset) -> Predictor:
    """The predictor with round ends and typical values in place of those that few people have.

    It predicts as before, except for a blank. No intervals may hang on those inputs' centres yet.
    """
    coding = predictor.coding
    network = predictor.network
    centres = network.inputs.centre.copy()
    for index, column in coding.number_columns.items():
        series = dataset.inputs[index]
        if not isinstance(column, TimeColumn) and _holds_own_values(series):
            rounded = _rounded(column, series, dataset.subjects)
            coding = coding.with_input(index, rounded)
            value = coding.spans[index][0]
            if centres[value] and (series.numbers == centres[value]).any():
                centres[value] = rounded.typical
    network = network.rescaled(Scaling(centres, network.inputs.scale))
    return replace(predictor, coding=coding, network=network.rounded())


def rounding_margins(coding: Coding, dataset: Dataset) -> tuple[Margin, ...]:
    """How far the stored ranges may pass the rows, in whole steps of their rounding."""
    margins = []
    for index, column in coding.number_columns.items():
        series = dataset.inputs[index]
        known = series.observed
        if isinstance(column, TimeColumn) or not len(known):
            continue
        low = cell_precision(known.min())
        high = cell_precision(known.max())
        step = _step(high - low, series)
        below = _whole_steps(low - column.low, step)
        above = _whole_steps(column.high - high, step)
        if below or above:
            margins.append(Margin(index, below, above))
    return tuple(margins)


def _whole_steps(gap: float, step: float) -> float:
    return cell_precision(step * max(0, math.ceil(gap / step - 1e-6)))


def _holds_own_values(series: Series) -> bool:
    values = np.unique(series.observed)
    are_months = series.kind is Kind.DATE and all(map(starts_month, values.tolist()))
    return len(values) > _FEW_VALUES and not are_months


def _rounded(column: NumberColumn, series: Series, subjects: Series | None) -> NumberColumn:
    def is_harmless(value: float) -> bool:
        rows = np.flatnonzero(series.numbers == value)
        holders = count_distinct(subjects.take(rows).groups()) if subjects else len(rows)
        return value == 0 or not 0 < holders < FEWEST_ROWS_FOR_EFFECT

    step = _step(column.high - column.low, series)
    low = column.low if is_harmless(column.low) else step * (math.ceil(column.low / step - 1e-9) - 1)
    high = column.high if is_harmless(column.high) else step * (math.floor(column.high / step + 1e-9) + 1)
    typical = column.typical
    if not is_harmless(typical):
        middle: Floats = np.quantile(np.unique(series.observed), [0.25, 0.75])
        step = _step(float(np.ptp(middle)), series)
        typical = min(max(step * round(typical / step), low), high)
    return replace(
        column, low=cell_precision(low), high=cell_precision(high), typical=cell_precision(typical)
    )


def _step(width: float, series: Series) -> float:
    step = round_step(width / _MOST_STEPS)
    return max(step, _LEAST_WHOLE_STEP) if series.is_whole else step
