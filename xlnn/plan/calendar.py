"""The coded inputs that a table's time brings, and which of them bear on the target."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from xlnn.arrays import Floats, Indices, at_most, group_means, less_group_means, renumber
from xlnn.model import (
    MONTH_NAMES,
    YEAR_DAYS,
    Coding,
    Component,
    Dataset,
    Feature,
    Kind,
    Output,
    features,
    fit_linear,
)
from xlnn.plan.anova import beats_chance, groups_differ
from xlnn.plan.timeline import SHORTEST_DAY, Timeline
from xlnn.values import cell_precision

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_SHORTEST_WEEK = 6
"""In days, as the usual gap of a weekly series."""
_DAYS_FOR_WEEKDAYS = 13
_DAYS_FOR_CLOCK = 1.5
_DAYS_FOR_DAYS_OF_MONTH = 120
_MOST_PARTS_OF_DAY = 96
"""Quarters of an hour."""
_MOST_WAVES = 12
_SMOOTH_WAVES = 3
_MOST_SPECIAL_DAYS = 24
_LEAST_EVIDENCE = 20
"""The squared t statistic that a special day needs. It is high, as thousands of days are tried."""
_TESTED_CELLS = 4_000_000
_TESTED_ROWS = 20_000
_TESTED_OUTPUTS = 6
_FEWEST_ROWS_TO_RULE_OUT = 200


def shows_weekdays(step: float, dates: Floats) -> bool:
    """Whether dates with this usual gap are closer than weekly, and span two weeks."""
    return bool(step < _SHORTEST_WEEK and np.ptp(dates) >= _DAYS_FOR_WEEKDAYS)


def short_cycles(timeline: Timeline, times: Floats) -> list[Feature]:
    """A flag for each weekday and each time of day that occurs, where the times span two such cycles."""
    cycles = []
    if timeline.is_dated and shows_weekdays(timeline.step, times):
        days = np.unique(features.weekday(times)).tolist()
        cycles.append([Feature(features.WEEKDAY, day, name=_WEEKDAYS[int(day)]) for day in days])
    if timeline.is_dated and timeline.step < SHORTEST_DAY and np.ptp(times) >= _DAYS_FOR_CLOCK:
        count = min(round(1 / timeline.step), _MOST_PARTS_OF_DAY) if timeline.is_regular else 24
        parts = np.unique(features.time_of_day(times, count)).tolist()
        cycles.append([Feature(features.TIME_OF_DAY, part, count, _clock(part / count)) for part in parts])
    return [
        flag for flags in cycles if len(flags) > 1 for flag in flags if flag.component not in timeline.idle
    ]


def _clock(share: float) -> str:
    return "{:02}:{:02}".format(*divmod(round(share * 24 * 60), 60))


def harmonics(timeline: Timeline) -> int:
    """How many waves in a season the bins can show."""
    most = int(timeline.season / timeline.bin_width / 2 + 0.01)
    return min(most, _MOST_WAVES) if timeline.is_dated and timeline.step < _SHORTEST_WEEK else most


def season_inputs(dataset: Dataset, timeline: Timeline, smooth: bool = False) -> list[Feature]:
    """A flag for each month or other period of the season, or Fourier terms for days and weeks."""
    if not timeline.season:
        return []
    if timeline.months:
        return _month_flags(timeline.months if 12 % timeline.months == 0 else 1)
    if timeline.is_dated:
        waves = min(harmonics(timeline), _SMOOTH_WAVES) if smooth else harmonics(timeline)
        return [
            Feature(features.WAVE, cell_precision(YEAR_DAYS / count), phase, f"{name} {count} of the year")
            for count in range(1, waves + 1)
            for phase, name in ((0, "cosine"), (0.25, "sine"))
        ]
    length = round(timeline.season)
    period = None if timeline.period_index is None else dataset.inputs[timeline.period_index]
    spelled = {number: text for text, number in reversed(period.spellings)} if period else {}
    plain = [
        f"{period.name} {number}" if period else f"{number} of {length}" for number in range(1, length + 1)
    ]
    return [
        Feature(features.CYCLE, number, length, spelled.get(number, name))
        for number, name in enumerate(MONTH_NAMES if timeline.per_year == 12 else plain, 1)
    ]


def _month_flags(months: int) -> list[Feature]:
    """One for each run of so many months."""
    flags = []
    for number, first in enumerate(range(0, 12, months), 1):
        name = (
            MONTH_NAMES[first] if months == 1 else f"{MONTH_NAMES[first]}-{MONTH_NAMES[first + months - 1]}"
        )
        flags.append(Feature(features.MONTH, number, months, name))
    return flags


def held_time(times: Floats) -> Feature:
    """The time itself, which beyond the last row stays at its last value."""
    return Feature(features.BETWEEN, cell_precision(times.min()), cell_precision(times.max()), "so far")


def distance_ahead(timeline: Timeline, last: float) -> Feature:
    """What intervals widen with. It is 0 up to the last row, and 1 at the horizon."""
    return Feature(features.AHEAD, cell_precision(last), cell_precision(timeline.horizon), "distance ahead")


def special_days(times: Floats, residuals: Floats) -> list[Feature]:
    """Days that stand out every time they come, by forward selection: holidays, and days of the month."""
    days, row_days = np.unique(np.floor(times), return_inverse=True)
    left = group_means(residuals, row_days)
    candidates = list(_recurring_days(days))
    if not candidates:
        return []
    flags = _flags_for(candidates, days)
    counts = flags.sum(axis=1)
    chosen: list[int] = []
    while len(chosen) < _MOST_SPECIAL_DAYS and left.var():
        sums = flags @ left
        gains = sums**2 / np.maximum(counts, 1)
        scatter = np.maximum((flags @ left**2 - gains) / np.maximum(counts - 1, 1), left.var())
        gains[(counts < 2) | (gains <= _LEAST_EVIDENCE * scatter)] = 0
        best = int(gains.argmax())
        if not gains[best]:
            break
        chosen.append(best)
        left = left - flags[best] * sums[best] / counts[best]
    return [candidates[index] for index in sorted(set(chosen))]


def _recurring_days(days: Floats) -> Iterator[Feature]:
    if np.ptp(days) > _DAYS_FOR_DAYS_OF_MONTH:
        yield from (Feature(features.DAY_OF_MONTH, day, 0, f"day {day} of the month") for day in range(1, 31))
        yield Feature(features.DAY_OF_MONTH, 1, 1, "last day of the month")
    if np.ptp(days) > YEAR_DAYS:
        dates = [(date, *divmod(date, 100)) for date in np.unique(features.month_and_day(days)).tolist()]
        for date, month, day in dates:
            yield Feature(features.DAY_OF_YEAR, date, 0, f"{day} {MONTH_NAMES[month - 1]}")
        for date, month, day in dates:
            if 4 <= day <= 28:
                for weekday, name in enumerate(_WEEKDAYS):
                    words = f"{name} of {day - 3} to {day + 3} {MONTH_NAMES[month - 1]}"
                    yield Feature(features.WEEKDAY_NEAR, date, weekday, words)


def _flags_for(candidates: Sequence[Feature], days: Floats) -> Floats:
    """(candidates, days), with the calendar worked out once for each kind."""
    flags = []
    for kind in dict.fromkeys(candidate.kind for candidate in candidates):
        parameters = np.array([(feature.a, feature.b) for feature in candidates if feature.kind == kind])
        flags.append(features.FEATURES[kind](days, parameters[:, :1], parameters[:, 1:]).astype(float))
    return np.vstack(flags)


def with_calendar(coding: Coding, dataset: Dataset, timeline: Timeline, rows: Indices) -> Coding:
    """The coding for a network that learns from the calendar as from any other input."""
    coding = timeline.in_coding(coding)
    times = timeline.known_times(rows)
    bearing = components_that_matter(coding, dataset, timeline, rows)
    calendar = [*short_cycles(timeline, times), *season_inputs(dataset, timeline, smooth=True)]
    chosen = [feature for feature in calendar if feature.component in bearing]
    if moves_with_another_date(dataset, timeline):  # a network can then learn from the days between them
        chosen.insert(0, Feature())
    elif Component.TREND in bearing or not (chosen or coding.coded):
        chosen.append(held_time(times))
    if Component.TREND in bearing:
        chosen.append(distance_ahead(timeline, times.max()))
    return coding.with_time_features(chosen)


def without_idle_cycles(coding: Coding, dataset: Dataset, timeline: Timeline, rows: Indices) -> Timeline:
    """The timeline without the cycles that bear on nothing, which would blur what other inputs have to teach.

    On few rows a real cycle could be missed, so all are kept.
    """
    if len(rows) < _FEWEST_ROWS_TO_RULE_OUT:
        return timeline
    idle = frozenset(Component) - components_that_matter(coding, dataset, timeline, rows)
    season = 0 if Component.SEASON in idle and timeline.other_inputs(coding).any() else timeline.season
    return replace(timeline, season=season, idle=idle)


def moves_with_another_date(dataset: Dataset, timeline: Timeline) -> bool:
    """Whether a target or another input is a date, such as a delivery's, that follows the table's time."""
    others = [series for index, series in enumerate(dataset.inputs) if index not in timeline.indices]
    for series in (*others, *dataset.targets):
        if series.kind is Kind.DATE:
            gaps = series.numbers - timeline.times
            gaps = gaps[~np.isnan(gaps)]
            if len(gaps) and gaps.std() < np.nanstd(timeline.times) / 2:
                return True
    return False


def components_that_matter(
    coding: Coding, dataset: Dataset, timeline: Timeline, rows: Indices
) -> set[Component]:
    """The parts of the time that explain more than chance would of what the other inputs leave.

    `coding` has no features of the time.
    """
    rows = rows[~np.isnan(timeline.times[rows])]
    rows = at_most(min(_TESTED_ROWS, _TESTED_CELLS // max(1, len(coding.sources))), rows)
    times = timeline.times[rows]
    if not len(rows) or not np.ptp(times):
        return set()
    elapsed = (times - times.min()) / (np.ptp(times) * (1 + 1e-9))
    groupings = _groupings(timeline, times, elapsed)
    found = set()
    for residuals in _unexplained(coding, dataset, rows).T:
        is_known = ~np.isnan(residuals)
        left, has_slope = _less_line(residuals[is_known], elapsed[is_known])
        if has_slope:
            found.add(Component.TREND)
        if timeline.is_daily and len(left) and special_days(times[is_known], left):
            found.add(Component.SPECIAL_DAYS)
        scopes = [np.zeros(len(left), np.intp)]  # the whole table, and then each series by itself
        if timeline.keys:
            scopes.append(renumber(timeline.series[rows][is_known]))
        for component, groups in groupings:
            for scope in scopes:
                if len(left) > 3 and groups_differ(left, renumber(groups[is_known]), scope):
                    found.add(component)
                    left = less_group_means(left, renumber(scope, groups[is_known]))
    return found


def _groupings(timeline: Timeline, times: Floats, elapsed: Floats) -> list[tuple[Component, Floats]]:
    """The ways to group rows by their time, in the order in which to test them."""
    counts = [count for count in (2, 5, 20) if count < len(times) / 2]
    groupings = [(Component.TREND, np.floor(elapsed * count)) for count in counts]
    if timeline.season:  # before any stretches that are short enough to explain it away
        position = sum(float(np.ptp(times)) / count >= timeline.season for count in counts)
        phases = features.month(times) if timeline.is_dated else times % timeline.season
        groupings.insert(position, (Component.SEASON, phases))
    flags = {flag.kind: flag for flag in short_cycles(timeline, times)}
    if features.WEEKDAY in flags:
        groupings.append((Component.WEEKDAY, features.weekday(times)))
    if features.TIME_OF_DAY in flags:
        groupings.append((Component.TIME_OF_DAY, features.time_of_day(times, flags[features.TIME_OF_DAY].b)))
    return groupings


def _unexplained(coding: Coding, dataset: Dataset, rows: Indices) -> Floats:
    """(rows, outputs). What a line or a parabola in each other input misses."""
    targets = coding.targets_of(dataset, rows)[:, :_TESTED_OUTPUTS]
    if not coding.coded:
        return targets
    inputs = coding.inputs_of(dataset, rows)
    amounts = inputs[:, [coded.kind == features.VALUE for coded in coding.coded]]
    inputs = np.hstack([inputs, np.square(amounts - amounts.mean(axis=0))])
    return targets - fit_linear(inputs, targets, Output.LINEAR).forward(inputs)


def _less_line(values: Floats, times: Floats) -> tuple[Floats, bool]:
    """What a straight line in time leaves, and whether its slope is more than chance."""
    if len(values) < 4 or not np.ptp(times):
        return values, False
    line = np.polyval(np.polyfit(times, values, 1), times)
    left = values - line
    return left, beats_chance(float(line.var()), 1, float(left.var()), len(values) - 2)
