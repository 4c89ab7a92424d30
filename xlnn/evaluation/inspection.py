"""Permutation importance and partial dependence, which the Report calls what-if curves."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from xlnn.arrays import Floats, Indices, at_most
from xlnn.evaluation.outcomes import mean_loss, outcomes_of
from xlnn.model import (
    MONTH_DAYS,
    MONTH_NAMES,
    CategoryColumn,
    Coding,
    Component,
    Dataset,
    DateParts,
    InputColumn,
    Kind,
    Network,
    Predictor,
    Series,
    Task,
    YearAndPeriod,
    features,
    hash_rows,
)
from xlnn.tables import calendar_numbers
from xlnn.values import Label, as_text, round_step

_SHUFFLED_ROWS = 5_000
_SHUFFLED_CELLS = 400_000
_FEWEST_SHUFFLED_ROWS = 200
_MOST_SHUFFLES = 5
_FEWEST_TO_SHUFFLE = 4
"""Fewer different rows take their shuffled values from the whole table."""
_DONORS = 30
_WHAT_IF_ROWS = 200
_CURVE_POINTS = 15
_END_STEPS = 100
_MOST_LABELS = 12
_MOST_CALENDAR_LABELS = 24
_NEW_YEAR = 45_292  # 1 January 2024
_DAYS_A_MONTH = 6
"""A month's bar is the mean of the season's waves on so many of its days."""


@dataclass(frozen=True, eq=False)
class PartialDependence:
    """The average prediction when every row is given each value of one input in turn."""

    name: str
    kind: Kind
    labels: tuple[Label, ...]
    values: Floats
    """(points,). Amounts, or indices in `labels`."""
    predictions: Floats
    """(points, outputs of the target)"""
    component: Component | None = None
    """The part of the table's time, if it is one."""


class Factor(NamedTuple):
    """What has an importance of its own: an input, or one part of the table's time."""

    name: str
    column: int
    """The index of its input."""
    coded: Indices
    component: Component | None = None


def factors(coding: Coding) -> list[Factor]:
    """Every part of the time is listed, even with no coded input, so that a job's networks all agree."""
    found = []
    for index, (column, span) in enumerate(zip(coding.inputs, coding.spans, strict=True)):
        if index not in coding.time_columns:
            found.append(Factor(column.name, index, np.array(span, np.intp)))
        elif index == coding.time_index:
            time = coding.time_columns[index]
            components = np.array([feature.component or Component.TREND for feature in time.features], object)
            for component in Component:
                name = time.name
                if component is Component.SEASON and isinstance(time.join, YearAndPeriod):
                    name = coding.inputs[time.join.period_index].name
                coded = span.start + np.flatnonzero(components == component)
                found.append(Factor(f"{name}: {component}", index, coded, component))
    return found


class _Variations:
    """The outputs for some rows with one column changed, without working out the other columns again."""

    def __init__(self, network: Network, coded: Floats) -> None:
        self._network = network
        self._coded = coded
        self._first_sums = network.layers[0].sums(network.inputs.apply(coded))

    def outputs(self, columns: Indices, values: Floats) -> Floats:
        network = self._network
        moved = (values - self._coded[:, columns]) / network.inputs.scale[columns]
        sums = self._first_sums + moved @ network.layers[0].weights[columns]
        if network.hidden:
            sums = Network.of(*network.layers[1:]).sums(np.tanh(sums))
        return network.outputs.undo(network.output.apply(sums))


def permutation_losses(predictor: Predictor, dataset: Dataset, rows: Indices) -> Floats:
    """(factors, targets). How much the mean loss on `rows` rises when a factor is shuffled."""
    coding = predictor.coding
    budget = min(_SHUFFLED_ROWS, max(_FEWEST_SHUFFLED_ROWS, _SHUFFLED_CELLS // len(coding.sources)))
    commons = [target.common_class() for target in dataset.targets]
    if commons[0] is None:
        rows = at_most(budget, rows)
    else:  # a random sample would have too few of the rare rows
        is_common = dataset.targets[0].numbers[rows] == commons[0]
        rare = at_most(budget // 2, rows[~is_common])
        rows = np.append(rare, at_most(budget - len(rare), rows[is_common]))
    if len(np.unique(hash_rows([series.take(rows) for series in dataset.inputs]))) < _FEWEST_TO_SHUFFLE:
        others = at_most(min(_DONORS, budget // len(rows)), dataset.every_row)
        donors = np.repeat(others, len(rows))
        rows = np.tile(rows, len(others))
    else:
        rows = np.tile(rows, min(_MOST_SHUFFLES, budget // len(rows)))
        donors = rows[np.random.default_rng(0).permutation(len(rows))]
    coded = coding.inputs_of(dataset, rows)
    answers = coding.targets_of(dataset, rows)
    variations = _Variations(predictor.network, coded)
    shuffled = coding.inputs_of(dataset, donors)

    def shuffled_losses(columns: Indices) -> list[float]:
        outputs = variations.outputs(columns, shuffled[:, columns])
        return list(map(mean_loss, outcomes_of(predictor, answers, coding.bounded(outputs)), commons))

    unshuffled = shuffled_losses(np.empty(0, np.intp))
    rises: Floats = np.array([shuffled_losses(factor.coded) for factor in factors(coding)]) - unshuffled
    return rises


class _Sweep(NamedTuple):
    """The values to try for a factor, as a chart shows them and as the network gets them."""

    kind: Kind
    labels: tuple[Label, ...]
    values: Floats
    coded: Floats


def partial_dependence(
    predictor: Predictor, dataset: Dataset, target: int, shown_factors: Sequence[Factor], ahead: float = 0.0
) -> tuple[PartialDependence, ...]:
    """The curve of a trend goes `ahead` of the last row."""
    coding = predictor.coding
    rows = at_most(_WHAT_IF_ROWS, dataset.every_row)
    variations = _Variations(predictor.network, coding.inputs_of(dataset, rows))
    shown = slice(None) if coding.task is Task.MANY_CLASSES else slice(target, target + 1)
    curves = []
    for factor in shown_factors:
        sweep = (
            _time_sweep(coding, factor, dataset, ahead)
            if factor.component
            else _sweep(coding, factor, dataset)
        )
        if len(sweep.values) > 1:
            averages = [
                coding.bounded(variations.outputs(factor.coded, coded))[:, shown].mean(axis=0)
                for coded in sweep.coded
            ]
            curves.append(
                PartialDependence(
                    factor.name, sweep.kind, sweep.labels, sweep.values, np.array(averages), factor.component
                )
            )
    return tuple(curves)


def _sweep(coding: Coding, factor: Factor, dataset: Dataset) -> _Sweep:
    column = coding.inputs[factor.column]
    values = _values_to_try(column, dataset.inputs[factor.column])
    series = column.series(values)
    coded = replace(coding, inputs=(column,)).encode_inputs([series])
    if column.kind is Kind.NUMBER and values.tolist() == [0, 1]:  # a flag has nothing between its values
        return _Sweep(Kind.CATEGORY, (0.0, 1.0), values, coded)
    return _Sweep(column.kind, series.labels, values, coded)


def _time_sweep(coding: Coding, factor: Factor, dataset: Dataset, ahead: float) -> _Sweep:
    time = coding.time_columns[factor.column]
    own = [time.features[index - coding.spans[factor.column].start] for index in factor.coded]
    if factor.component is Component.TREND:
        known = coding.numbers(factor.column, dataset.inputs)
        times = np.linspace(known.min(), known.max() + ahead, 4 * _CURVE_POINTS)
        coded = np.column_stack([feature.of(times) for feature in own])
        if isinstance(time.join, DateParts):
            return _Sweep(Kind.DATE, (), times, coded)
        return _Sweep(time.kind, (), (times - 1) / time.join.per_year if time.join else times, coded)
    labels: tuple[Label, ...] = tuple(feature.name for feature in own)
    coded = np.eye(len(own))
    if own[0].kind == features.WAVE:
        days = _NEW_YEAR + MONTH_DAYS * (np.arange(12 * _DAYS_A_MONTH) + 0.5) / _DAYS_A_MONTH
        waves = np.column_stack([feature.of(days) for feature in own])
        labels = MONTH_NAMES
        coded = waves.reshape(12, _DAYS_A_MONTH, -1).mean(axis=1)
    elif factor.component is Component.SPECIAL_DAYS:
        labels = ("other days", *labels)
        coded = np.vstack([np.zeros(len(own)), coded])
    return _Sweep(Kind.CATEGORY, labels, np.arange(float(len(labels))), coded)


def _labels_to_try(labels: Sequence[Label], counts: Indices) -> list[int]:
    """The indices of every month or weekday in turn, or else of the commonest labels, W2 before W10."""
    commonest = np.argsort(-counts, kind="stable")[:_MOST_CALENDAR_LABELS].tolist()
    turns = calendar_numbers([as_text(labels[index]) for index in commonest])
    if any(turns):
        in_turn = sorted(
            (np.inf if turn is None else turn, index) for turn, index in zip(turns, commonest, strict=True)
        )
        return [index for _, index in in_turn]
    shown = sorted(commonest[:_MOST_LABELS])
    if all(isinstance(labels[index], str) for index in shown):
        shown.sort(
            key=lambda index: re.sub(r"\d+", lambda run: run[0].zfill(20), as_text(labels[index]).lower())
        )
    return shown


def _values_to_try(column: InputColumn, series: Series) -> Floats:
    """The commonest labels, or even steps across the middle 96% of the values."""
    if isinstance(column, CategoryColumn):
        indices = series.indices_in(column.labels)
        counts = np.bincount(indices[indices >= 0].astype(np.intp), minlength=len(column.labels))
        return np.array(_labels_to_try(column.labels, counts), float)
    known = series.observed
    low, high = np.quantile(known, [0.02, 0.98]) if len(known) else (column.low, column.high)
    if low == high:
        low = column.low
        high = column.high
    elif len(np.unique(known)) > _CURVE_POINTS:  # round ends, which are no row's own values
        step = round_step((high - low) / _END_STEPS)
        low = step * (np.floor(low / step) + 1)
        high = step * (np.ceil(high / step) - 1)
    values = np.linspace(low, high, _CURVE_POINTS)
    return np.unique(values.round() if np.array_equal(known, known.round()) else values)
