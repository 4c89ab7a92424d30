"""Rows that would mislead a forecast: a mistyped year, zeros for periods to come, an unfinished period."""

import math
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xlnn.arrays import Floats, Indices, Mask, group_means, renumber
from xlnn.model import YEAR_DAYS, Dataset, Series, Task, features, residuals
from xlnn.plan.decision import Decision
from xlnn.plan.time_readings import FEWEST_PERIODS
from xlnn.plan.timeline import WEEKS_YEAR, Timeline
from xlnn.tables import Column, Table

_MOST_MISTYPED = 5
_LEAST_IN_ORDER = 0.9
_GAP_RATIO = 10
"""A stray time lies so many times as far from the rest as any two of those do from each other."""
_LEAST_DROP = math.log(0.75)
"""An unfinished period is at least a quarter below what its level and season suggest."""
_DEVIATIONS = 3
_MAD_TO_DEVIATION = 1.4826
_LEVEL_PERIODS = 3
_FEWEST_MISSES = 4
_LATEST_PERIODS = 1_000
_FADED = 0.25
"""A series that is down to this share of its usual size may really end in zeros."""
_FIRST_OPEN_YEAR = 2026
"""No figure tells a bad year from half a year. The clock could, but a plan must not change by the day."""


class Oddity(StrEnum):
    SUBTOTAL = "they sum up a quarter or a year among shorter periods"
    MISTYPED_YEAR = "the year does not fit the other rows"
    TO_COME = "the table ends in zeros, unlike its earlier periods"
    UNFINISHED = "the last period is far below what the earlier rows suggest"


class OddRows(NamedTuple):
    row_numbers: Indices
    addresses: list[str]
    """Of the cells that show it, in the first few rows."""


def odd_rows(table: Table, row_numbers: Indices, column: Column, oddity: Oddity) -> Decision[OddRows]:
    addresses = [
        table.origin.address(number, column.number) for number in row_numbers[:_MOST_MISTYPED].tolist()
    ]
    return Decision(OddRows(row_numbers, addresses), oddity, "outliers")


def find_odd_periods(dataset: Dataset, timeline: Timeline, table: Table) -> Iterator[Decision[OddRows]]:
    time = dataset.inputs[timeline.index]
    year = YEAR_DAYS if timeline.is_dated else timeline.per_year or int(time.holds_years)
    is_mistyped = mistyped_years(timeline.times, year) if year else np.zeros(len(dataset), bool)
    if is_mistyped.any():
        yield odd_rows(table, dataset.row_numbers[is_mistyped], table.column(time.name), Oddity.MISTYPED_YEAR)
    if dataset.task is not Task.REGRESSION or not timeline.is_regular:
        return

    target = table.column(dataset.targets[0].name)
    rows = np.flatnonzero(~is_mistyped & ~np.isnan(timeline.times))
    periods = renumber(timeline.times[rows])
    sizes = np.nansum([np.abs(series.numbers[rows]) for series in dataset.targets], axis=0)
    is_to_come = periods > periods.max() - _zeros_to_come(np.bincount(periods, sizes).astype(float))
    if is_to_come.any():
        yield odd_rows(table, dataset.row_numbers[rows[is_to_come]], target, Oddity.TO_COME)

    rows = rows[~is_to_come]
    if all(_is_unfinished(dataset, timeline, series, rows) for series in dataset.targets):
        last = rows[timeline.times[rows] == timeline.times[rows].max()]
        yield odd_rows(table, dataset.row_numbers[last], target, Oddity.UNFINISHED)


def mistyped_years(times: Floats, year: float) -> Mask:
    """(rows,). The few times that stand far from all others, or whole years from their neighbours."""
    known = np.flatnonzero(~np.isnan(times))
    found = np.zeros(len(times), bool)
    if len(np.unique(times[known])) > FEWEST_PERIODS:
        found[known] = _out_of_order(times[known], year) | _out_of_order(-times[known], year)
        known = known[~found[known]]
        found[known] = _far_off(times[known], year)
    return found


def _out_of_order(times: Floats, year: float) -> Mask:
    """Among rising times, those that another year would put between their close neighbours."""
    found = np.zeros(len(times), bool)
    steps = np.diff(times)
    if np.mean(steps >= 0) < _LEAST_IN_ORDER:
        return found
    before = times[:-2]
    own = times[1:-1]
    after = times[2:]
    years = np.round(((before + after) / 2 - own) / year)
    mended = own + years * year
    leap_day = 1.0 if year == YEAR_DAYS else 0.0
    fits = (before - leap_day <= mended) & (mended <= after + leap_day) & (after - before < 0.6 * year)
    found[1:-1] = fits & (years != 0) & (before <= after)
    # Otherwise the rows are in some other order, such as each month's years together.
    return found if found.sum() <= min(_MOST_MISTYPED, 1 + len(times) / 20) else np.zeros_like(found)


def _far_off(times: Floats, year: float) -> Mask:
    periods, counts = np.unique(times, return_counts=True)
    most = min(_MOST_MISTYPED, 1 + len(times) // 50, len(periods) - FEWEST_PERIODS)
    for early, late in sorted(np.ndindex(max(most, 0) + 1, max(most, 0) + 1), key=sum, reverse=True):
        stop = len(periods) - late
        if not 0 < counts[:early].sum() + counts[stop:].sum() <= most:
            continue
        rest = periods[early:stop]
        least_gap = max(0.9 * year, np.ptp(rest) / 4, _GAP_RATIO * np.diff(rest).max())
        gaps = np.concatenate([rest[0] - periods[:early], periods[stop:] - rest[-1]])
        if gaps.min() > least_gap:
            return np.asarray((times < rest[0]) | (times > rest[-1]))
    return np.zeros(len(times), bool)


def _zeros_to_come(sizes: Floats) -> int:
    """How many of the last periods hold only zeros, if that run is far longer than any before it."""
    filled = np.flatnonzero(sizes)
    if len(filled) < FEWEST_PERIODS:
        return 0
    run = len(sizes) - 1 - int(filled[-1])
    longest_before = int(np.diff(filled).max()) - 1
    has_faded = np.median(sizes[filled[-_LEVEL_PERIODS:]]) < _FADED * np.median(sizes[filled])
    return run if run > 3 * longest_before and not has_faded else 0


def _is_unfinished(dataset: Dataset, timeline: Timeline, target: Series, rows: Indices) -> bool:
    """Whether the total of the last period's series falls short, and no other input explains that."""
    if _ends_in_an_old_year(dataset, timeline):
        return False
    rows = rows[~np.isnan(target.numbers[rows])]
    if not len(rows) or (target.numbers[rows] < 0).any():
        return False
    times = timeline.times[rows]
    rows = rows[np.isin(timeline.series[rows], timeline.series[rows[times == times.max()]])]
    periods = renumber(timeline.times[rows])
    amounts = target.numbers[rows]
    lags = _season_lags(timeline, np.unique(timeline.times[rows]))
    means = group_means(amounts, periods)
    if not _ends_low(np.log(np.where(means > 0, means, np.nan)), lags):
        return False
    others = [
        series.take(rows[amounts > 0])
        for index, series in enumerate(dataset.inputs)
        if index not in timeline.indices
    ]
    if len(others) == len(timeline.keys):
        return True
    periods = renumber(periods[amounts > 0])
    left = residuals(others, np.log(amounts[amounts > 0]))
    return _ends_low(group_means(left, periods), lags)


def _ends_in_an_old_year(dataset: Dataset, timeline: Timeline) -> bool:
    """Whether the periods are years, and the last is surely over. Its fall is then a real one."""
    if timeline.months >= 12:
        last = features.year(np.array([timeline.last]))[0]
    elif len(timeline.indices) == 1 and dataset.inputs[timeline.index].holds_years:
        last = timeline.last
    else:
        return False
    return bool(last < _FIRST_OPEN_YEAR)


def _season_lags(timeline: Timeline, times: Floats) -> list[int]:
    """How many periods back the last one's like is: a year, a week or a day before it."""
    cycles = [timeline.season or timeline.per_year]
    if timeline.is_dated:
        cycles = [YEAR_DAYS if timeline.months else WEEKS_YEAR, 7, 1]
    lags = {
        int(np.count_nonzero(times > times[-1] - cycle + timeline.step / 2))
        for cycle in cycles
        if 1.5 * timeline.step < cycle
    }
    return sorted(lag for lag in lags if 1 < lag < len(times))


def _ends_low(logs: Floats, lags: list[int]) -> bool:
    """Whether the last value is low by every simple forecast, and by the best beyond its earlier misses."""
    logs = logs[-_LATEST_PERIODS:]
    if len(logs) <= FEWEST_PERIODS or np.isnan(logs[-1]):
        return False
    # Two seasons back as well, as the last season may have had a peak of its own.
    changes = [logs[lag:] - logs[:-lag] for season in lags for lag in (season, 2 * season) if lag < len(logs)]
    misses = [_misses(values) for values in (logs, *changes) if not np.isnan(values[-1])]
    proven = [found for found in misses if len(found) > _FEWEST_MISSES]
    if not proven or any(found[-1] > _LEAST_DROP for found in misses[1:]):
        return False
    best = min(proven, key=lambda found: float(np.abs(found[:-1]).mean()))
    earlier = best[:-1]
    deviation = _MAD_TO_DEVIATION * np.median(np.abs(earlier))
    return bool(best[-1] < min(_LEAST_DROP, -_DEVIATIONS * deviation, np.quantile(earlier, 0.01)))


def _misses(values: Floats) -> Floats:
    """Each value less the median of the few before it.

    The last one's is set against its neighbour too, as several periods at a new level are real.
    """
    values = values[~np.isnan(values)]
    if len(values) <= _LEVEL_PERIODS:
        return values[-1:] - (values[:-1].min() if len(values) > 1 else 0)
    misses = values[_LEVEL_PERIODS:] - np.median(sliding_window_view(values[:-1], _LEVEL_PERIODS), axis=1)
    if values[-1] - values[-2] > misses[-1] / 2:
        misses[-1] = 0
    return misses
