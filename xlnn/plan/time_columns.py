"""Which columns hold a table's time, and which only repeat it. Values decide, and names break ties."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from xlnn.arrays import Floats, Indices, count_distinct, distinct, less_group_means, renumber
from xlnn.errors import OptionError
from xlnn.messages import Option
from xlnn.model import Dataset, DatePart, Kind, Part, Series, numbers_of, weekday
from xlnn.option_types import NONE
from xlnn.options import TrainOptions
from xlnn.plan import words
from xlnn.plan.anova import beats_chance
from xlnn.plan.calendar import shows_weekdays
from xlnn.plan.decision import AS_ASKED, Decision
from xlnn.plan.labels import as_category
from xlnn.plan.time_readings import (
    FEWEST_PERIODS,
    Reading,
    come_in_order,
    described,
    has_enough_periods,
    is_sorted,
    per_year_of,
    readings,
    runs_steadily,
    times_of,
)
from xlnn.plan.timeline import Timeline, cycle_in, series_keys, series_numbers
from xlnn.values import match_key

NO_TIME: Decision[Timeline | None] = Decision(None, "no column is a running date or period", "time")

_CLEAR_CYCLE = 0.5
"""The share of the changes from one period to the next that a bare counter's cycle must explain."""
_FEWEST_FOR_CYCLE = 20
_NEARLY_ALL = 0.9
_SMOOTH = 0.5
"""How much each year's value must correlate with the year before's. With many rows, less beats chance."""


def time_columns(
    inputs: Sequence[Series],
    left_out: Sequence[Series],
    options: TrainOptions,
    targets: Sequence[Series] = (),
) -> Reading:
    """The date, year or running period that is the table's time, and then any finer parts, such as a month.

    It can be a column that was `left_out` as an ID. Labels such as Jan or Week 5 come back as numbers.
    """
    if match_key(options.time or "") == NONE or not options.traits.searches:
        return ()
    columns = [*inputs, *left_out]
    wanted = match_key(options.time or options.holdout_column or "")
    if options.time:
        for series in columns:
            if match_key(series.name) == wanted and (found := next(readings(series, columns), None)):
                return found
        raise OptionError(
            Option("time", options.time),
            f" needs an input with {FEWEST_PERIODS} or more different dates or whole numbers, and few "
            "blanks. Name another column, or leave it out.",
        )

    def is_time(reading: Reading) -> bool:
        is_wanted = match_key(reading[0].name) == wanted
        return _is_time(reading, _others(columns, reading), targets, is_wanted)

    positions = {series.name: index for index, series in enumerate(columns)}

    def rank(reading: Reading) -> tuple[int, ...]:
        times = times_of(reading)
        own_positions = [positions[series.name] for series in reading]
        return (
            match_key(reading[0].name) != wanted,
            not _is_in_calendar(reading),
            not (runs_steadily(times, reading[0].is_dated) and _is_regular(reading, columns)),
            is_attribute(reading[0]),
            not reading[0].is_dated,
            not is_sorted(times),
            reading[0].kind is not Kind.DATE,
            not reading[0].holds_years,
            max(own_positions) - min(own_positions),  # a month goes with the year that stands nearest
        )

    candidates = [next(filter(is_time, readings(series, columns)), ()) for series in columns]
    candidates = list(filter(None, candidates))
    return min(candidates, key=rank) if len(candidates) > 1 else next(iter(candidates), ())


def numbered_series(columns: Reading, inputs: Sequence[Series]) -> list[Series]:
    """The inputs whose whole numbers tell the series apart, such as items 1, 2 and 3, as labels."""
    times = times_of(columns)
    others = _others(inputs, columns)
    keys = series_keys(times, others, columns[0]) if runs_steadily(times, columns[0].is_dated) else None
    return [as_category(others[key]) for key in keys or () if others[key].kind is not Kind.CATEGORY]


def decide_time(dataset: Dataset, names: Collection[str], options: TrainOptions) -> Decision[Timeline | None]:
    """The timeline of the inputs that `time_columns` found, which have these names."""
    indices = [index for index, series in enumerate(dataset.inputs) if series.name in names]
    indices.sort(key=lambda index: not dataset.inputs[index].leads_time)
    columns = [dataset.inputs[index] for index in indices]
    if not columns or not has_enough_periods(times := times_of(columns)):
        if options.horizon:
            raise OptionError(
                Option("horizon"),
                " is for forecasts, but no column was found to be the table's time. Name its date or "
                "period with ",
                Option("time"),
                ", or leave the horizon out.",
            )
        return replace(NO_TIME, evidence=AS_ASKED) if options.time else NO_TIME
    timeline = Timeline.of(dataset, indices, times, per_year_of(columns), _running_season(columns[0]) or 0)
    if options.horizon:
        timeline = timeline.reaching(options.horizon)
    return Decision(timeline, AS_ASKED if options.time else "its dates or periods follow one another", "time")


def holds_times(series: Series) -> bool:
    """Whether it holds dates, or years by its name too: store codes can also run from 2001 to 2020."""
    return series.is_dated or (words.YEARS.occur_in(series.name) and series.holds_years)


def is_attribute(series: Series) -> bool:
    """Whether the name says that a date or a year only describes its row, as a date of birth does."""
    return words.ATTRIBUTE.occur_in(series.name)


def repeating_the_time(columns: Reading, inputs: Sequence[Series]) -> set[str]:
    """The names of the inputs, such as Weekday or Year, that only spell out a part of the table's time."""
    times = times_of(columns)
    rows = np.flatnonzero(~np.isnan(times))
    rows = rows[np.argsort(times[rows], kind="stable")]
    times = times[rows]
    periods = renumber(times)
    parts = [renumber(part)[periods] for part in _parts_of(np.unique(times), columns)]
    has_weekdays = columns[0].is_dated and shows_weekdays(np.median(np.diff(np.unique(times))), times)
    weekdays = weekday(times).astype(np.intp) if has_weekdays else np.zeros_like(periods)

    def repeats(series: Series) -> bool:
        is_known = ~np.isnan(series.numbers[rows])
        numbers = series.numbers[rows][is_known]
        if not len(numbers) or not _is_function_of(numbers, periods[is_known]):
            return False
        values = np.unique(numbers)
        if len(values) < 2:
            return not series.blanks and words.YEAR.occur_in(series.name)
        if series.kind is Kind.DATE:
            return bool(np.ptp(numbers - times[is_known]) <= 3)
        if _is_function_of(numbers, weekdays[is_known]):
            return True  # each weekday has a flag, which tells all that this does
        is_named = words.CALENDAR.occur_in(series.name)
        # A price can also change once a year, but hardly from 1 to 2 to 3.
        is_count = (
            series.is_whole and len(values) > np.ptp(values) and (len(values) > 2 or series.holds_years)
        )
        for part in parts:
            count = count_distinct(part[is_known])
            is_telling = 2 * count <= len(numbers) and (is_named or (is_count and count == len(values)))
            if is_telling and _is_function_of(numbers, part[is_known]):
                return True
        is_counter = series.kind is Kind.NUMBER and np.isin(np.diff(numbers), (0, 1)).mean() > _NEARLY_ALL
        return bool(is_counter and len(values) >= (FEWEST_PERIODS if is_named else periods[-1] + 1))

    return {series.name for series in _others(inputs, columns) if repeats(series)}


def counts_demand(dataset: Dataset, names: Collection[str], options: TrainOptions) -> bool:
    """Whether targets of 0 and 1 are amounts: they are where a table is only series with a row a period."""
    if options.task or options.positive or options.threshold is not None:
        return False
    if not all(series.kind is Kind.NUMBER and series.holds_bits for series in dataset.targets):
        return False
    timeline = decide_time(dataset, names, options).value
    return bool(timeline and timeline.is_regular and len(dataset.inputs) == len(names) + len(timeline.keys))


def _is_time(reading: Reading, others: Sequence[Series], targets: Sequence[Series], is_wanted: bool) -> bool:
    first = reading[0]
    times = times_of(reading)
    may_be_time = is_wanted or not is_attribute(first)
    is_named = may_be_time and words.YEAR.occur_in(first.name)
    if _is_in_calendar(reading):
        if first.holds_years and not is_named:  # codes can look like years
            return runs_steadily(times, first.is_dated) and (is_sorted(times) or _is_regular(reading, others))
        return may_be_time or is_sorted(times) or (runs_steadily(times) and _is_regular(reading, others))
    if not first.holds_years:
        return _is_running_period(first, others, targets)
    if is_named or (may_be_time and first.spellings):
        return _is_regular(reading, others)
    keys = _keys_of_steady(first, others)
    if keys is None:
        return False
    series = series_numbers(others, keys, len(times))
    return any(_follows_smoothly(target.numbers, times, series) for target in targets)


def _is_running_period(counter: Series, others: Sequence[Series], targets: Sequence[Series]) -> bool:
    """Whether a count such as 1, 2, 3 is named as a period, or a target has a cycle along it."""
    times = counter.numbers
    periods = distinct(times)
    season = _running_season(counter)
    are_months_of_one_year = season == 12 and periods[-1] <= 12
    if are_months_of_one_year or 2 * len(periods) <= np.ptp(periods):
        return False
    if season is not None:
        return _is_regular((counter,), others)
    if len(periods) < _FEWEST_FOR_CYCLE or not come_in_order(times):
        return False
    keys = _keys_of_steady(counter, others)
    if keys is None:
        return False
    # Classes come round with the subjects' numbers because they were dealt out, in turn or in blocks.
    amounts = [target for target in targets if not (target.labels or _comes_in_blocks(times, target))]
    lengths = {_clear_cycle(times, target) for target in amounts} - {0}
    # In a designed experiment the target has a cycle along the rows because an input has.
    rest = [series for index, series in enumerate(others) if index not in keys]
    return bool(lengths) and not any(_clear_cycle(times, series) in lengths for series in rest)


def _keys_of_steady(counter: Series, others: Sequence[Series]) -> tuple[int, ...] | None:
    """As `series_keys`, but None unless the numbers are evenly spaced."""
    is_steady = runs_steadily(counter.numbers, is_dated=False)
    return series_keys(counter.numbers, others, counter) if is_steady else None


def _comes_in_blocks(times: Floats, series: Series) -> bool:
    """Whether each value keeps to one stretch of several times, as a diet does to ten chicks."""
    order = np.argsort(times, kind="stable")
    numbers = series.take(order[~np.isnan(times[order])]).observed
    blocks = 1 + np.count_nonzero(np.diff(numbers))
    return bool(blocks == len(np.unique(numbers)) <= len(distinct(times)) / 2)


def _others(columns: Sequence[Series], reading: Reading) -> list[Series]:
    names = {series.name for series in reading}
    return [series for series in columns if series.name not in names]


def _is_in_calendar(reading: Reading) -> bool:
    """Whether it is more than a count: a date, or a year with its period."""
    return reading[0].is_dated or bool(per_year_of(reading))


def _is_regular(reading: Reading, columns: Sequence[Series]) -> bool:
    return series_keys(times_of(reading), _others(columns, reading), reading[0]) is not None


def _clear_cycle(times: Floats, series: Series) -> int:
    """Its length, or 0."""
    length, share = cycle_in(times, series.numbers)
    freedom = len(distinct(times)) - 1 - length
    is_clear = length > 2 and share >= _CLEAR_CYCLE and beats_chance(share, length - 1, 1 - share, freedom)
    return length if is_clear else 0


def _follows_smoothly(amounts: Floats, times: Floats, series: Indices) -> bool:
    """Whether each series' values lie close to their neighbours in time, by von Neumann's ratio."""
    order = np.lexsort([times, series])
    order = order[~np.isnan(amounts + times)[order]]
    amounts = amounts[order]
    series = renumber(series[order])
    steps = np.diff(amounts)[np.diff(series) == 0]
    if not len(steps):
        return False
    deviations = less_group_means(amounts, series)
    least_correlation = min(_SMOOTH, 3 / np.sqrt(len(steps)))
    return bool(np.sum(steps**2) < 2 * (1 - least_correlation) * np.sum(deviations**2))


def _parts_of(times: Floats, columns: Sequence[Series]) -> Iterator[Floats]:
    if columns[0].is_dated:
        parts = (Part.MONTH, Part.YEAR, Part.WEEK, Part.DAY, Part.DAY_OF_YEAR, Part.HOUR)
        months, *others = numbers_of(map(DatePart, parts), times)
        yield from (months, (months - 1) // 3, *others)
    elif per_year := per_year_of(columns):
        yield from np.divmod(times - 1, per_year)
        yield (times - 1) % per_year // max(1, per_year // 4)


def _is_function_of(numbers: Floats, groups: Indices) -> bool:
    by_group = np.empty(groups.max() + 1)
    by_group[groups] = numbers
    return bool((by_group[groups] == numbers).all())


def _running_season(series: Series) -> int | None:
    """None unless the column is named as a running number. "Days" and "Month of loan" are durations."""
    name = described(series)
    return next((season for word, season in words.RUNNING_PERIODS.items() if word.spell(name)), None)
