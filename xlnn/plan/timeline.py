"""How a table's time runs: its step, its season, its horizon, and the labels that tell its series apart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Indices, Mask, at_most, distinct, group_means, less_group_means, renumber
from xlnn.messages import counted
from xlnn.model import (
    MONTH_DAYS,
    PACKED_YEAR,
    SECONDS_A_DAY,
    YEAR_DAYS,
    Coding,
    Component,
    Dataset,
    DatePart,
    DateParts,
    Kind,
    PackedPeriod,
    Part,
    Series,
    TimeColumn,
    YearAndPeriod,
    numbers_of,
)
from xlnn.plan.next_periods import SHORTEST_MONTH, best_pattern, months_after
from xlnn.values import cell_precision

LEAST_EVEN = 0.6
"""The share of the gaps between times that must be one step."""
SHORTEST_DAY = 0.9
"""In days, as the usual gap of a daily series."""
WEEKS_YEAR = 364
"""The days in 52 weeks, which keep the weekday."""
_SEASONS_NEEDED = 1.1
"""How many a table must span to show one."""
_STEP_SLACK = 0.12
"""Months differ in length by about this share."""
_FEW_MISSES = 0.1
_MOST_KEYS = 4
_SAMPLE_ROWS = 20_000
_SAMPLE_PERIODS = 8
_LEAST_UNIQUE = 0.95
"""The share of rows that must be their series' only one in their period."""
_LEAST_FILLED = 0.3
"""The share of all series' periods that must have a row."""
_LEAST_FILLED_BY_CODES = 0.6
"""The same where numbers tell the series apart, as amounts can do so by chance."""
_RANGES = {Part.MONTH: (1, 12), Part.WEEK: (1, 53), Part.DAY: (1, 31), Part.DAY_OF_YEAR: (1, 366)}
_BINS_IN_HORIZON = 53
_STRETCHES = 16
_PERIODS = {4: "quarter", 12: "month", 52: "week", 53: "week"}
_UNITS = {
    "year": YEAR_DAYS,
    "quarter": YEAR_DAYS / 4,
    "month": MONTH_DAYS,
    "week": 7,
    "day": 1,
    "hour": 1 / 24,
    "minute": 1 / 1440,
}


@dataclass(frozen=True, eq=False)
class Timeline:
    """Times are dates' serial numbers, or else a count of periods. Indices are among the dataset's inputs."""

    index: int
    period_index: int | None
    """Of the month, quarter or week that goes with a year."""
    per_year: int
    """How many of those a year has. With no column of their own, one number such as 202401 holds both."""
    is_dated: bool
    step: float
    """The usual gap between times."""
    season: float
    """The length of a year, or of a running period's cycle. 0 unless the table spans more than one."""
    horizon: float
    """How far ahead to test."""
    is_regular: bool
    """Whether the times are evenly spaced, with one row a period for each series."""
    keys: tuple[int, ...]
    """The indices of the labels that tell the series apart."""
    times: Floats
    """(rows,). NaN where the time is blank."""
    series: Indices
    """(rows,). A number from 0 for each series."""
    idle: frozenset[Component] = frozenset()
    """The parts of the time that were found to bear on nothing."""
    date_parts: tuple[tuple[int, DatePart], ...] = ()
    """What each input holds of a date that is kept as numbers, or in several columns. `index` is first."""

    @classmethod
    def of(
        cls, dataset: Dataset, indices: Sequence[int], times: Floats, per_year: int, season: float
    ) -> Self:
        """From the time's inputs. `season` is that of a running period, if its name tells."""
        column = dataset.inputs[indices[0]]
        is_dated = column.is_dated
        parts = tuple((index, part) for index in indices if (part := dataset.inputs[index].date_part))
        periods = distinct(times)
        step = usual_step(periods, is_dated)
        others = [index for index, series in enumerate(dataset.inputs) if series.labels]
        keys = None
        if is_steady(periods, step, is_dated):
            keys = series_keys(times, [dataset.inputs[index] for index in others], column)
            keys = keys and tuple(others[key] for key in keys)
        span = periods[-1] - periods[0] + step
        if is_dated:
            season = YEAR_DAYS if step < 0.6 * YEAR_DAYS else 0
            longest = _longest_dated_horizon(step, span, season, is_regular=keys is not None)
        else:
            season = per_year or season
            if not season and not column.holds_years:
                season = cycle_in(times, dataset.targets[0].numbers)[0]
            longest = _longest_counted_horizon(step, season, column.holds_years)
        if span < _SEASONS_NEEDED * season:
            season = 0
        horizon = max(min(span / 5, longest), min(season, span / 2), min(4 * step, span / 3))
        return cls(
            index=indices[0],
            period_index=indices[1] if len(indices) > 1 and not parts else None,
            per_year=per_year,
            is_dated=is_dated,
            step=step,
            season=season,
            horizon=step * math.ceil(horizon / step - 0.25),
            is_regular=keys is not None,
            keys=keys or (),
            times=times,
            series=series_numbers(dataset.inputs, keys or (), len(times)),
            date_parts=parts,
        )

    @property
    def indices(self) -> tuple[int, ...]:
        """Of the inputs that hold the time."""
        if self.date_parts:
            return tuple(index for index, _ in self.date_parts)
        return (self.index,) if self.period_index is None else (self.index, self.period_index)

    @property
    def first(self) -> float:
        return float(np.nanmin(self.times))

    @property
    def last(self) -> float:
        return float(np.nanmax(self.times))

    @property
    def span(self) -> float:
        return self.last - self.first + self.step

    @property
    def months(self) -> int:
        """The step in calendar months, or 0 if it is shorter."""
        return round(self.step / MONTH_DAYS) if self.is_dated and self.step >= SHORTEST_MONTH else 0

    @property
    def is_daily(self) -> bool:
        """Whether the times are dates at most about a day apart."""
        return self.is_dated and self.step < 1.5

    @property
    def bin_width(self) -> float:
        """The stretch of time whose rows count as one observation of the trend."""
        width = self.step * math.ceil(self.horizon / self.step / _BINS_IN_HORIZON)
        return math.ceil(width - 1e-6) if self.is_dated and self.step < 1 and self.horizon > 4 else width

    def known_times(self, rows: Indices) -> Floats:
        times = self.times[rows]
        return times[~np.isnan(times)]

    def bins(self, times: Floats, last: float) -> Indices:
        """Each time's bin, counted back from 0 for the one that ends with `last`."""
        back = (last - np.nan_to_num(times, nan=last) + self.step / 2) / self.bin_width
        return np.floor(back).astype(np.intp)

    def stretches(self, rows: Indices) -> Indices:
        """(rows,). A few stretches of time, each to count once, as a forecast errs alike for a while."""
        times = np.nan_to_num(self.times[rows])
        return renumber(np.floor((times - times.min()) / (np.ptp(times) + 1e-9) * _STRETCHES))

    def last_season(self, train: Indices, rows: Indices) -> Indices:
        """For each of `rows`, the training row that a seasonal naive forecast repeats, or else -1.

        It is the series' latest row that is no later than the same period of the last season.
        """
        known = self.known_times(train)
        lag = self._season_lag(known)
        half_step = self.step / 2
        wanted = self.times[rows] - lag * np.ceil((self.times[rows] - known.max() - half_step) / lag)
        ranks = renumber(
            self.series[np.append(train, rows)], np.append(self.times[train], wanted + half_step)
        )
        order = np.argsort(ranks[: len(train)], kind="stable")
        found = train[order[np.searchsorted(ranks[order], ranks[len(train) :], side="right") - 1]]
        is_own = (self.series[found] == self.series[rows]) & (self.times[found] <= wanted + half_step)
        return np.where(is_own, found, -1)

    def _season_lag(self, times: Floats) -> float:
        """How far back the same period of the last season is: a year, a week, a day, or else one step."""
        if self.months or not self.is_dated:
            return self.season or self.step
        cycles = (WEEKS_YEAR, 7, 1) if self.season else (7, 1)
        return next((days for days in cycles if self.step <= days <= np.ptp(times) + self.step), self.step)

    def in_words(self, length: float) -> str:
        """A length of time, such as "24 months"."""
        if not self.is_dated:
            return counted(round(length / self.step), _PERIODS.get(self.per_year, "period"))
        longest_unit = self.step * 1.01
        if self.step < 1:
            longest_unit = max(longest_unit, length / 20)
        unit = next((unit for unit, days in _UNITS.items() if days <= longest_unit), "second")
        return counted(round(length / _UNITS.get(unit, 1 / SECONDS_A_DAY)), unit)

    def coming(self, times: Floats, count: int) -> Floats:
        """The next periods, which go on as the past ones went."""
        past = distinct(times)
        last = float(past[-1])
        counts = np.arange(1, count + 1)
        if self.is_dated and self.step < 1 and not self.is_regular:
            return np.asarray(math.floor(last) + counts, float)
        if pattern := best_pattern(past, self.step, self.is_dated):
            coming = pattern.coming(count)
        elif self.months:
            coming = months_after(last, self.months * counts)
        else:
            coming = np.asarray(last + (math.ceil(self.step) if self.step > 1 else self.step) * counts, float)
        # Rounded down, 07:00 can show as 06:59.
        return np.asarray(np.ceil(np.round(coming * 1e9, 1)) / 1e9) if self.step < 1 else coming

    def as_kept(self, times: Floats) -> tuple[Floats, ...]:
        """The numbers that each of the time's inputs has for these times."""
        if self.date_parts:
            return numbers_of([part for _, part in self.date_parts], times)
        if not self.per_year:
            return (times,)
        years, earlier_periods = np.divmod(times - 1, self.per_year)
        if self.period_index is None:
            return (PACKED_YEAR * years + earlier_periods + 1,)
        return years, earlier_periods + 1

    def reaching(self, periods: int) -> Self:
        """The timeline with a horizon of so many periods if that is further, but at most half of its span."""
        reach = self.coming(self.times, periods)[-1] - self.last
        half = self.step * (self.span / self.step // 2)
        return replace(self, horizon=max(self.horizon, min(reach, half)))

    def other_inputs(self, coding: Coding) -> Mask:
        """(coded inputs,). Those that are neither the time nor the labels that tell the series apart."""
        return ~np.isin(coding.sources, [self.index, *self.keys])

    def in_coding(self, coding: Coding) -> Coding:
        """The coding with its time's columns as such, and as yet with no features."""
        parts = {index: kept.part for index, kept in self.date_parts}
        for index in self.indices:
            part = parts.get(index)
            time = TimeColumn.of(coding.number_columns[index])
            if index == self.index and self.period_index is not None:
                time = replace(time, join=YearAndPeriod(self.period_index, self.per_year))
            elif index == self.index and self.per_year:  # the median of 202412 and 202501 is no month
                time = replace(time, join=PackedPeriod(self.per_year), typical=time.high)
            elif index == self.index and self.date_parts:
                time = replace(time, join=DateParts(self.date_parts), typical=time.high)
            if part in _RANGES:  # May is no stranger than April
                time = replace(time, low=_RANGES[part][0], high=_RANGES[part][1])
            if not self.is_dated or part in _RANGES:  # nor is 6.5
                time = replace(time, typical=time.typical // 1)
            coding = coding.with_input(index, time)
        return coding

    def with_tested_horizon(self, coding: Coding, rows: Indices, reach: float) -> Coding:
        """The coding with the last time that passes its checks: as far beyond the rows as was tested."""
        times = self.known_times(rows)
        # A test reaches its last row, which a weekend or a gap can leave short of the horizon.
        if not reach or 0.9 < reach / self.horizon < 1:
            reach = self.horizon
        end = times.max() + reach
        if self.months:
            end = self.coming(times, max(1, round(reach / self.step)))[-1]
        if self.is_dated:
            end += 1e-5  # under a second, for a time of day that was rounded up
        return coding.with_input(
            self.index, replace(coding.time_columns[self.index], horizon=cell_precision(end))
        )


def usual_step(periods: Floats, is_dated: bool) -> float:
    """The median gap between distinct times in order: for dates, in whole months or seconds."""
    step = float(np.quantile(np.diff(periods), 0.5, method="lower"))
    if not is_dated:
        return step
    is_four_four_five = step == 28 and abs(np.diff(periods).mean() - MONTH_DAYS) < 1
    if step >= SHORTEST_MONTH or is_four_four_five:
        return round(step / MONTH_DAYS) * MONTH_DAYS
    return max(1, round(step * SECONDS_A_DAY)) / SECONDS_A_DAY


def is_steady(periods: Floats, step: float, is_dated: bool = False) -> bool:
    """Whether distinct times in order are mostly one step apart, or keep to a pattern, as two shifts do."""
    if np.mean(np.abs(np.diff(periods) / step - 1) < _STEP_SLACK) >= LEAST_EVEN:
        return True
    pattern = best_pattern(periods, step, is_dated) if is_dated else None
    return pattern is not None and pattern.misses < _FEW_MISSES


def series_keys(times: Floats, inputs: Sequence[Series], column: Series) -> tuple[int, ...] | None:
    """The indices of the labels, such as a store, that leave one row a period, if any do.

    Where labels are not enough, whole numbers that come back in most periods count too, as items' do.
    """
    known = np.flatnonzero(~np.isnan(times))
    periods = renumber(times[known])
    if len(known) > _SAMPLE_ROWS:  # some whole periods tell as much
        count = max(_SAMPLE_PERIODS, (int(periods.max()) + 1) * _SAMPLE_ROWS // len(known))
        is_sampled = np.isin(periods, at_most(count, np.arange(periods.max() + 1)))
        known = known[is_sampled]
        periods = renumber(periods[is_sampled])

    def combinations(indices: Sequence[int], *more: Indices) -> int:
        return int(renumber(*more, *(inputs[index].numbers[known] for index in indices)).max()) + 1

    def filled(indices: Sequence[int]) -> float:
        return combinations(indices, periods) / combinations(indices) / (int(periods.max()) + 1)

    def keys_among(candidates: Sequence[int], least_filled: float) -> tuple[int, ...] | None:
        keys: list[int] = []
        while combinations(keys, periods) < _LEAST_UNIQUE * len(known):
            left = [index for index in candidates if index not in keys]
            if not left or len(keys) == _MOST_KEYS:
                return None
            keys.append(max(left, key=lambda index: combinations([*keys, index], periods)))
            if filled(keys) < least_filled:
                return None
        return tuple(sorted(keys))

    usable = [
        index for index, series in enumerate(inputs) if series.name != column.name and not series.blanks
    ]
    if combinations([], periods) >= _LEAST_UNIQUE * len(known):
        return ()
    labels = [index for index in usable if inputs[index].labels and filled([index]) >= _LEAST_FILLED]
    if (keys := keys_among(labels, _LEAST_FILLED)) is not None:
        return keys
    numbers = [index for index in usable if inputs[index].kind is Kind.NUMBER and inputs[index].is_whole]
    codes = [index for index in numbers if filled([index]) >= _LEAST_FILLED_BY_CODES]
    return keys_among([*labels, *codes], _LEAST_FILLED_BY_CODES) if codes else None


def series_numbers(inputs: Sequence[Series], keys: Sequence[int], rows: int) -> Indices:
    """(rows,). A number from 0 for each series."""
    return renumber(np.zeros(rows), *(inputs[key].numbers for key in keys))


def _longest_dated_horizon(step: float, span: float, season: float, is_regular: bool) -> float:
    """Four weeks of hours, a year of days or weeks, two years of months, or else five steps."""
    if step < SHORTEST_DAY and is_regular and span < _SEASONS_NEEDED * YEAR_DAYS:
        return 28
    if not season:
        return 5 * step
    return YEAR_DAYS if step < SHORTEST_MONTH else 2 * YEAR_DAYS


def _longest_counted_horizon(step: float, season: float, holds_years: bool) -> float:
    """Five steps of years, two years of quarters, a year of weeks, or else 24 periods."""
    if holds_years and not season:
        return 5 * step
    return {4: 8, 52: 52, 53: 53}.get(int(season), 24)


def cycle_in(times: Floats, amounts: Floats) -> tuple[int, float]:
    """The length of the cycle that best explains the changes from one period to the next, and the share of
    them that it explains. Both are 0 if none does.
    """
    is_known = ~np.isnan(times) & ~np.isnan(amounts)
    periods, row_periods = np.unique(times[is_known], return_inverse=True)
    changes = np.diff(group_means(amounts[is_known], row_periods))

    def unexplained(length: int) -> float:
        phases: Indices = (periods[1:] % length).astype(np.intp)
        return float(less_group_means(changes, phases).var() / changes.var())

    def criterion(length: int) -> float:
        """The Bayesian information criterion."""
        return len(changes) * math.log(unexplained(length) + 1e-9) + length * math.log(len(changes))

    lengths = [length for length in (*range(1, 29), 52) if 2 * length <= len(changes)]
    best = min(lengths, key=criterion) if lengths and changes.var() else 1
    return (best, 1 - unexplained(best)) if best > 1 else (0, 0.0)
