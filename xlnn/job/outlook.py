"""What a forecast is asked about: its running series and the periods to come, or the table's planned rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Indices, distinct, first_rows, in_cell_precision, renumber
from xlnn.errors import OptionError
from xlnn.messages import Option
from xlnn.model import Coding, Dataset, Predictor, Series, Task
from xlnn.plan import RECENT_PERIODS, Plan, Timeline, is_log, read_inputs

_USUAL_ROWS = 1_000
"""The Forecast sheet's size by default."""
_MOST_SHEET_ROWS = 5_000
_MOST_ROWS = 1_000_000
_MOST_PLANNED_ROWS = 50_000
_FEWEST_PERIODS = 12
"""However many series there are, if the test went as far."""


@dataclass(frozen=True, eq=False)
class SeriesRows:
    """All the periods of the largest series, then those of the next, and so on."""

    inputs: tuple[Series, ...]
    times: Floats
    """(rows,). As the timeline counts them."""
    series: Indices
    """(rows,). 0 for the largest series, 1 for the next, and so on."""
    actual: Floats | None = None
    """(rows, targets), for rows of the past."""

    @property
    def periods(self) -> int:
        return len(np.unique(self.times))

    @property
    def series_count(self) -> int:
        return int(self.series[-1]) + 1

    def rows_of(self, series: int) -> slice:
        return slice(*np.searchsorted(self.series, [series, series + 1]).tolist())

    def take(self, rows: Indices | slice) -> Self:
        actual = None if self.actual is None else self.actual[rows]
        inputs = tuple(column.take(rows) for column in self.inputs)
        return type(self)(inputs, self.times[rows], self.series[rows], actual)

    def on_sheet(self) -> Self:
        """As many whole series as the Forecast sheet has room for."""
        if len(self.times) <= _MOST_SHEET_ROWS:
            return self
        return self.take(slice(self.rows_of(self.series[_MOST_SHEET_ROWS]).start or _MOST_SHEET_ROWS))


@dataclass(frozen=True, eq=False)
class Outlook:
    """The block keeps all of it but `past`. Labels are counted as the network counts them."""

    timeline: Timeline
    """Of the latest periods only, whose pattern the coming ones follow."""
    rows: SeriesRows
    """The planned rows, or else one row for each series."""
    is_planned: bool
    """Whether the rows are the table's own later ones, which have inputs such as a price but no target."""
    periods: int
    """How many to give by default."""
    groupings: tuple[int, ...]
    """The indices of the inputs that never change within a series, such as a store's region."""
    unnamed_series: int
    """Those that are left out, as the network does not store their labels."""
    correlations: Floats | None = None
    """(1 + groupings, targets). That of the series' errors, within the whole table and within a group."""
    past: SeriesRows | None = None
    """The latest rows of each series."""

    def future(self, periods: int | None = None) -> SeriesRows:
        periods = periods or self.periods
        if self.is_planned:
            return self.rows.take(np.flatnonzero(renumber(self.rows.times) < periods))
        if periods * self.rows.series_count > _MOST_ROWS:
            raise OptionError(
                f"{periods:,} periods of {self.rows.series_count:,} series are over {_MOST_ROWS:,} rows. "
                "Lower ",
                Option("horizon"),
                ".",
            )
        return self._at(self.timeline.coming(self.timeline.times, periods))

    def latest(self) -> SeriesRows | None:
        """The rows that lead up to the future. A saved network makes them up, unless they need a price."""
        if self.past or self.is_planned:
            return self.past
        return self._at(self.timeline.times[-_past_periods(self.periods) :])

    def _at(self, times: Floats) -> SeriesRows:
        """Every series at these times."""
        rows = self.rows.take(np.repeat(np.arange(self.rows.series_count), len(times)))
        times = np.tile(times, self.rows.series_count)
        inputs = list(rows.inputs)
        for index, numbers in zip(self.timeline.indices, self.timeline.as_kept(times), strict=True):
            inputs[index] = replace(inputs[index], numbers=numbers)
        return SeriesRows(tuple(inputs), times, rows.series)


def needed_inputs(dataset: Dataset, timeline: Timeline) -> list[str]:
    """The inputs that a future row would need besides its time and its series, such as a price."""
    steady = (*timeline.indices, *_groupings(dataset, timeline))
    return [series.name for index, series in enumerate(dataset.inputs) if index not in steady]


def outlook_for(plan: Plan, predictor: Predictor) -> Outlook | None:
    """The next periods, if they need only their time and their series. Otherwise any planned rows."""
    dataset = plan.dataset
    timeline = plan.timeline
    coding = predictor.coding
    if not timeline or plan.is_resumed or dataset.task is not Task.REGRESSION or is_log(timeline):
        return None
    running, unnamed = _running_series(dataset, timeline, coding)
    if not running:
        return None
    planned = _planned_rows(plan, timeline, predictor, running)
    is_planned = bool(needed_inputs(dataset, timeline))
    periods = planned.periods if planned else 0
    if not is_planned:
        rows = _series_rows(dataset, timeline, [own[-1:] for own in running])
        periods = max(_usual_periods(timeline, len(running)), min(periods, _MOST_SHEET_ROWS))
    elif planned:
        running = [running[rank] for rank in np.unique(planned.series)]
        rows = replace(planned, series=renumber(planned.series))
    else:
        return None
    periods = min(plan.options.horizon or periods, _MOST_ROWS // len(running))
    start = distinct(timeline.times)[-_past_periods(periods) :][0]
    latest = in_cell_precision(plan.set_aside.elapsed_periods(timeline)[-RECENT_PERIODS:])
    return Outlook(
        replace(timeline, times=latest, series=np.zeros(len(latest), np.intp)),
        SeriesRows(_as_stored(coding, rows.inputs), rows.times, rows.series),
        is_planned,
        periods,
        _groupings(dataset, timeline),
        unnamed,
        past=_series_rows(dataset, timeline, [own[timeline.times[own] >= start] for own in running]),
    )


def _groupings(dataset: Dataset, timeline: Timeline) -> tuple[int, ...]:
    return tuple(
        index
        for index, series in enumerate(dataset.inputs)
        if index not in timeline.indices
        and renumber(timeline.series, series.numbers).max() == timeline.series.max()
    )


def _series_rows(dataset: Dataset, timeline: Timeline, by_series: list[Indices]) -> SeriesRows:
    rows = np.concatenate(by_series)
    chosen = dataset.take(rows)
    series = np.repeat(np.arange(len(by_series)), list(map(len, by_series)))
    actual = np.column_stack([target.numbers for target in chosen.targets])
    return SeriesRows(chosen.inputs, timeline.times[rows], series, actual)


def _as_stored(coding: Coding, inputs: tuple[Series, ...]) -> tuple[Series, ...]:
    """With no label but the network's own. Any other becomes a blank."""
    stored = []
    for index, (column, series) in enumerate(zip(coding.inputs, inputs, strict=True)):
        numbers = in_cell_precision(series.numbers)
        if index in coding.category_columns:
            numbers = series.indices_in(coding.category_columns[index].labels)
            numbers[numbers < 0] = np.nan
        stored.append(column.series(numbers))
    return tuple(stored)


def _planned_rows(
    plan: Plan, timeline: Timeline, predictor: Predictor, running: list[Indices]
) -> SeriesRows | None:
    """The rows without a target that carry a running series on, and that the network can predict."""
    if plan.unanswered is None or not timeline.is_regular:
        return None
    dataset = plan.dataset
    inputs = read_inputs(plan.unanswered, predictor.coding)
    times = predictor.coding.numbers(timeline.index, inputs)
    latest = dataset.take(np.array([rows[-1] for rows in running]))
    ranks = _series_among(latest.inputs, inputs, timeline.keys)
    ends = timeline.times[[rows[-1] for rows in running]]
    rows = np.flatnonzero((ranks >= 0) & (times > ends[ranks]) & ~predictor.checks(inputs).refused)
    if not len(rows):
        return None
    rows = rows[first_rows(renumber(ranks[rows], times[rows]))]
    if len(rows) > _MOST_PLANNED_ROWS:  # as many whole periods as the block can keep
        rows = rows[times[rows] <= np.sort(times[rows])[_MOST_PLANNED_ROWS]]
    return SeriesRows(tuple(inputs), times, ranks).take(rows)


def _series_among(known: Sequence[Series], inputs: Sequence[Series], keys: Sequence[int]) -> Indices:
    """(rows,). For each row of `inputs`, the row of `known` that has the same keys, or else -1."""
    count = len(known[0].numbers)
    columns = []
    for key in keys:
        labels = known[key].labels
        numbers = inputs[key].indices_in(labels) if labels else inputs[key].numbers
        columns.append(np.append(known[key].numbers, numbers))
    series = renumber(np.zeros(count + len(inputs[0].numbers)), *columns)
    row_of = np.full(series.max() + 1, -1)
    row_of[series[:count]] = np.arange(count)
    return row_of[series[count:]]


def _usual_periods(timeline: Timeline, series: int) -> int:
    """As far as the horizon, or less far for many series."""
    coming = timeline.coming(timeline.times, min(round(timeline.horizon / timeline.step), _USUAL_ROWS))
    tested = int(np.sum(coming <= timeline.last + timeline.horizon + timeline.step / 2))
    return max(1, min(tested, max(_FEWEST_PERIODS, _USUAL_ROWS // series)))


def _past_periods(coming: int) -> int:
    """How many a chart shows before so many to come."""
    return max(40, min(5 * coming, 120), 2 * coming)


def _running_series(dataset: Dataset, timeline: Timeline, coding: Coding) -> tuple[list[Indices], int]:
    """Each series' rows in order of time, largest first, unless it has ended or its label is not stored.

    The count is of those whose label is not.
    """
    times = timeline.times
    is_named = np.ones(len(times), bool)
    for index in set(_groupings(dataset, timeline)) & set(coding.category_columns):
        is_named &= ~(dataset.inputs[index].indices_in(coding.category_columns[index].labels) < 0)
    usable = np.flatnonzero(~np.isnan(times))
    usable = usable[np.lexsort([times[usable], timeline.series[usable]])]
    by_series = np.split(usable, np.flatnonzero(np.diff(timeline.series[usable])) + 1)
    running = [rows for rows in by_series if times[rows[-1]] > timeline.last - timeline.horizon / 2]
    named = [rows for rows in running if is_named[rows[-1]]]
    named.sort(key=lambda rows: -np.nansum(np.abs(dataset.targets[0].numbers[rows])))
    return named, len(running) - len(named)
