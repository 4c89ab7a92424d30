"""Tables of events, such as orders: telling them, reading them, and summing their rows by period."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlnn.arrays import Floats, Indices, Mask, first_rows, renumber
from xlnn.errors import DataError, OptionError
from xlnn.messages import Option
from xlnn.model import YEAR_DAYS, Coding, Dataset, Kind, Series, Task, as_days, first_day
from xlnn.options import TrainOptions
from xlnn.plan.kinds import kind_of
from xlnn.plan.odd_periods import mistyped_years
from xlnn.plan.parsing import ColumnParser
from xlnn.plan.roles import ColumnProfile, rows_with_targets, survey, target_columns
from xlnn.plan.series import labelled_series, series_of
from xlnn.plan.set_aside import unmistakable_codes
from xlnn.plan.time_columns import decide_time
from xlnn.plan.timeline import Timeline
from xlnn.tables import CellType, Column, Drawn, Table, check_size, column_of, meaning_of, reshaped_table

Days = NDArray[np.datetime64]

_NO_LABEL = "(blank)"
"""The series of the rows that lack a label, so that the totals still add up."""

_LEAST_CROWDED = 1.05
"""Rows for each time."""
_LEAST_ABSENT = 0.1
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_FIRST_MONDAY = 4
"""In days from 1 January 1970."""
_USUAL_GAP = 0.95
"""The quantile of the gaps between a log's days that can pass without an event."""
_CELLS_AS_EVIDENCE = 5


class Log(NamedTuple):
    """What is summed. Each series has a number for each of the table's rows."""

    dates: Series
    labels: Sequence[Series]
    amounts: Sequence[Series]


class Totals(NamedTuple):
    table: Table
    periods: int
    summed: int
    """How many of the log's rows."""
    in_partial_periods: int
    mistyped: Indices
    """The indices of the rows whose year looks mistyped."""


def is_log(timeline: Timeline) -> bool:
    """Whether the number of rows varies from time to time, so that one row's forecast is no period's."""
    if timeline.is_regular:
        return False
    times = timeline.times[~np.isnan(timeline.times)]
    counts = np.bincount(renumber(np.floor(times) if timeline.is_dated else times))
    return bool(counts.mean() > _LEAST_CROWDED and np.mean(counts == np.median(counts)) < 1 / _LEAST_CROWDED)


def usual_period(timeline: Timeline) -> str:
    """The period to suggest for a log's totals: months if they show a season, or else shorter ones."""
    if not timeline.is_dated:
        return "quarter" if timeline.per_year == 4 else "month"
    if timeline.span > 2 * YEAR_DAYS or timeline.months:
        return "month"
    return "week" if timeline.span > YEAR_DAYS / 2 else "day"


def absent_days(timeline: Timeline) -> float:
    """In a daily table with many gaps, the share of days that have no row. Closed weekdays do not count."""
    times = timeline.times[~np.isnan(timeline.times)]
    if not timeline.is_dated or timeline.step < 1 or np.diff(np.unique(times)).min() != 1:
        return 0
    days = np.unique(as_days(times))
    share = 1 - len(days) / _open_days(days, days[:1], days[-1:] + 1)[0]
    return float(share) if share > _LEAST_ABSENT else 0


def read_log(table: Table, options: TrainOptions, saved: Coding | None) -> Log:
    options = replace(options, target=options.target or _last_amounts(table, options))
    parsers = [ColumnParser(table, column) for column in target_columns(table, options)]
    labels = [ColumnParser(table, column) for column in dict.fromkeys(map(table.column, options.by))]
    for parser in (*parsers, *labels):
        table.check_named_once(parser.column)
    for parser in parsers:
        if kind_of(parser) not in (Kind.NUMBER, Kind.LOGICAL):
            raise OptionError(
                Option("total"),
                f" sums the target, but {parser.column.name} holds no amounts. Name those with ",
                Option("target"),
                ".",
            )
    amounts = tuple(series_of(parser, kind_of(parser)) for parser in parsers)
    dates = _dates(table, options, saved)
    used = {dates.name, *(parser.column.name for parser in parsers)}
    if both := [parser.column.name for parser in labels if parser.column.name in used]:
        raise OptionError(
            Option("by"), f" takes a column of labels, but {both[0]} is the time or the target."
        )
    codes = unmistakable_codes(Dataset((dates,), amounts, Task.REGRESSION, table.row_numbers), options)
    summed = [series.without(codes.get(series, ())) for series in amounts]
    return Log(dates, [labelled_series(parser) for parser in labels], summed)


def _last_amounts(table: Table, options: TrainOptions) -> tuple[str, ...]:
    """A log often ends with a status or a remark, which nobody would sum."""
    spoken_for = {*map(table.find, (*options.ignore, *options.by)), table.find(options.time or "")}
    for column in reversed(table.columns):
        if column.name and column not in spoken_for:
            parser = ColumnParser(table, column)
            if kind_of(parser) is Kind.NUMBER and parser.count(CellType.NUMBER):
                return (column.name,)
    return ()


def _dates(table: Table, options: TrainOptions, saved: Coding | None) -> Series:
    """The table's time as dates, under the name that the totals' own will have."""
    name = next((column.name for column in saved.time_columns.values()), "") if saved else options.time
    column = table.find(name) if name else _only_dates(table, options)
    if column and kind_of(parser := ColumnParser(table, column)) is Kind.DATE:
        return series_of(parser, Kind.DATE)
    roles = TrainOptions(options.target, ignore=tuple(filter(table.find, options.ignore)), time=options.time)
    profiles = survey(table, roles)
    timeline = timeline_of(table, profiles, roles)
    times = [profile for profile in profiles if profile.is_time]
    if timeline is None or not (timeline.is_dated or timeline.per_year in (4, 12)):
        for profile in profiles:
            if profile.kind.value is Kind.DATE and profile.problem:
                raise DataError(profile.problem)
        raise OptionError(
            Option("total"),
            " needs a column of dates, but none was found. Name it with ",
            Option("time"),
            ".",
        )
    days = np.full(len(table), np.nan)
    rows = table.rows_numbered(rows_with_targets(table, roles).row_numbers)
    days[rows] = timeline.times
    if not timeline.is_dated:
        days = np.asarray(first_day((days - 1) * 12 / timeline.per_year))
    own_name = times[0].name if len(times) == 1 else "Date"
    return Series(name if saved and name else own_name, Kind.DATE, days)


def _only_dates(table: Table, options: TrainOptions) -> Column | None:
    """The one column that starts with dates. It spares a long log the survey of its other columns."""
    found = [
        column
        for column in table.columns
        if column not in map(table.find, options.ignore)
        and any(meaning_of(cell).type is CellType.DATE for cell in column.others[:_CELLS_AS_EVIDENCE])
    ]
    return found[0] if len(found) == 1 else None


def timeline_of(table: Table, profiles: Sequence[ColumnProfile], options: TrainOptions) -> Timeline | None:
    """Of the rows that have a target."""
    names = [column.name for column in target_columns(table, options)]
    inputs = tuple(profile.series for profile in profiles if profile.series and profile.is_input)
    targets = tuple(profile.series for profile in profiles if profile.series and profile.name in names)
    if not inputs or not targets:
        return None
    dataset = Dataset(inputs, targets, Task.REGRESSION, np.arange(len(targets[0].numbers)))
    time_names = [profile.name for profile in profiles if profile.is_time]
    return decide_time(dataset, time_names, replace(options, horizon=None)).value


def whole_periods(dates: Floats, period: str) -> range:
    """The numbers of the periods that the dates cover. A gap at either end must be a usual one."""
    days = np.unique(as_days(dates))
    numbers = period_numbers(days, period)
    starts = _first_days(numbers, period)
    ends = _first_days(numbers + 1, period)
    first = int(numbers[0])
    stop = int(numbers[-1]) + 1
    if (days == starts).all() or (days + 1 == ends).all():  # the rows are dated by their periods
        return range(first, stop)
    usual = np.quantile(_open_days(days, days[:-1], days[1:]), _USUAL_GAP) if len(days) > 1 else 1
    before, after = _open_days(days, np.array([starts[0], days[-1] + 1]), np.array([days[0], ends[-1]]))
    return range(first + int(before >= usual), stop - int(after >= usual))


def period_numbers(days: Days, period: str) -> Indices:
    """Counted from 1970. A week starts on Monday."""
    if period in _MONTHS_IN:
        return days.astype("M8[M]").astype(np.intp) // _MONTHS_IN[period]
    numbers = days.astype(np.intp)
    return (numbers - _FIRST_MONDAY) // 7 if period == "week" else numbers


def _usable_rows(log: Log, checks_years: bool) -> tuple[Mask, Mask]:
    """(rows,). Those to sum, and those whose year looks mistyped, which would add years of zeros."""
    has_amount = ~np.isnan([series.numbers for series in log.amounts]).all(axis=0)
    dates = np.where(has_amount, log.dates.numbers, np.nan)
    is_mistyped = mistyped_years(dates, YEAR_DAYS) if checks_years else np.zeros(len(dates), bool)
    return ~np.isnan(dates) & ~is_mistyped, is_mistyped


def totals_of(table: Table, log: Log, period: str, checks_years: bool) -> Totals | None:
    """A row for each series in each whole period, if there is one. Its address is that of its largest row."""
    is_usable, is_mistyped = _usable_rows(log, checks_years)
    usable = np.flatnonzero(is_usable)
    periods = whole_periods(log.dates.numbers[usable], period) if len(usable) else range(0)
    numbers = period_numbers(as_days(log.dates.numbers[usable]), period) - periods.start
    is_whole = (numbers >= 0) & (numbers < len(periods))
    rows = usable[is_whole]
    if not len(rows):
        return None
    series = renumber(np.zeros(len(rows)), *(labels.numbers[rows] for labels in log.labels))
    examples = rows[first_rows(series)]
    size = len(periods) * len(examples)
    check_size(f"{table.origin}, with a row for each {period},", size, len(log.labels) + 2)
    cells = numbers[is_whole] * len(examples) + series
    largest = np.full(size, -1)
    by_size = np.argsort(np.abs(np.nan_to_num(log.amounts[0].numbers[rows])), kind="stable")
    largest[cells[by_size]] = rows[by_size]
    own_periods, own_series = np.divmod(np.arange(size), len(examples))

    starts = _first_days(np.array(periods), period).tolist()
    columns = [column_of(log.dates.name, 0, starts).take(own_periods)]
    for labels in log.labels:
        indices = np.nan_to_num(labels.numbers[examples], nan=-1).astype(int).tolist()
        choices = (*labels.labels, _NO_LABEL)
        columns.append(column_of(labels.name, 0, [choices[index] for index in indices]).take(own_series))
    for amounts in log.amounts:
        sums = np.bincount(cells, np.nan_to_num(amounts.numbers[rows]), size)
        columns.append(column_of(amounts.name, 0, sums.astype(float)))
    drawn = [
        Drawn(column, largest, (table.find(column.name) or table.columns[0]).number) for column in columns
    ]
    totals = reshaped_table(table, drawn)
    # A code for missing was a blank among the rows, but as a total it is an amount.
    options = replace(totals.origin.options, missing=())
    totals = replace(totals, origin=replace(totals.origin, options=options))
    return Totals(totals, len(periods), len(rows), len(usable) - len(rows), np.flatnonzero(is_mistyped))


def _first_days(numbers: Indices, period: str) -> Days:
    if period in _MONTHS_IN:
        return (numbers * _MONTHS_IN[period]).astype("M8[M]").astype("M8[D]")
    return (7 * numbers + _FIRST_MONDAY if period == "week" else numbers).astype("M8[D]")


def _open_days(days: Days, starts: Days, stops: Days) -> Indices:
    """How many days lie from each start to before its stop, on the weekdays that a daily table has."""
    is_open = np.isin(range(7), (days.astype(int) - _FIRST_MONDAY) % 7)
    is_daily = len(days) > 7 and np.median(np.diff(days).astype(int)) < 7
    return np.busday_count(starts, stops, weekmask=(is_open | (not is_daily)).tolist())
