"""From a table as people keep it to one with a row for each period. Nothing after this knows of layouts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from enum import StrEnum
from typing import Any

import numpy as np

from xlnn.errors import DataError, OptionError, XlnnError
from xlnn.messages import Message, Option, counted, listed
from xlnn.model import Coding, Kind, as_days
from xlnn.option_types import NONE, names
from xlnn.options import PERIODS, TrainOptions
from xlnn.plan.across import VALUE, Across, find_across, summaries_of, unpivoted
from xlnn.plan.decision import AS_ASKED, Decision
from xlnn.plan.logs import (
    absent_days,
    is_log,
    period_numbers,
    read_log,
    timeline_of,
    totals_of,
    whole_periods,
)
from xlnn.plan.odd_periods import Oddity, OddRows, odd_rows
from xlnn.plan.parsing import ColumnParser
from xlnn.plan.roles import ColumnProfile, survey, target_columns
from xlnn.plan.subtotals import without_subtotals
from xlnn.plan.time_readings import FEWEST_PERIODS
from xlnn.tables import CellType, Column, Table
from xlnn.values import match_key

_ALIKE = 0.85
_FEWEST_TO_MENTION = 4
_MOST_OFFERED_LABELS = 50
_MOST_OFFERED_COLUMNS = 5


class Layout(StrEnum):
    ACROSS = "periods across the columns"
    LOG = "rows to sum by period"


@dataclass(frozen=True, eq=False)
class Reshaped:
    """The table's notes say what was done."""

    table: Table
    options: TrainOptions
    """With only the columns that this table has."""
    layouts: tuple[Decision[Layout], ...] = ()
    set_aside: tuple[Decision[OddRows], ...] = ()


def reshape(table: Table, options: TrainOptions, saved: Coding | None = None) -> Reshaped:
    """The table to learn from or to score on. For a `saved` network, new columns get the names of its own."""
    if saved:
        options = replace(options, target=tuple(saved.target_names))
    reshaped = Reshaped(table, options)
    if options.outliers == "omit":
        table, subtotals = without_subtotals(table)
        reshaped = replace(reshaped, table=table, set_aside=subtotals)
    reshaped = _with_periods_down(reshaped, saved)
    return _with_totals(reshaped, options.total, saved) if options.total else reshaped


def reshape_to_score(table: Table, coding: Coding, options: TrainOptions) -> Table:
    """As for training, but no row is left out on a guess about its amount."""
    reshaped = reshape(table, options, coding)
    counts = ((counted(len(found.value.row_numbers), "row"), found.evidence) for found in reshaped.set_aside)
    return reshaped.table.noting(*(f"Left out {rows}, as {evidence}." for rows, evidence in counts))


def reshape_to_predict(table: Table, coding: Coding, options: TrainOptions) -> Table:
    """The table's own rows, unless it is laid out as the one for training was."""
    reshaped = _with_periods_down(
        Reshaped(table, replace(options, target=tuple(coding.target_names))), coding
    )
    if not options.total:
        return reshaped.table
    if _has_rows_to_sum(reshaped, options.total, coding):
        return _with_totals(reshaped, options.total, coding).table
    return reshaped.table.noting(
        f"Each prediction is the total for the {options.total} that starts on its date."
    )


def layout_choices(
    table: Table, options: TrainOptions, profiles: Sequence[ColumnProfile] = ()
) -> dict[str, TrainOptions]:
    """The ways to take the table, in a few words each. Empty if there is nothing to choose.

    `profiles` are those of the table's own columns, if they are at hand.
    """
    if across := find_across(table):
        return _choices_across(table, across, options)
    return _choices_of_totals(table, options, profiles)


def _choices_across(table: Table, across: Across, options: TrainOptions) -> dict[str, TrainOptions]:
    last = across.columns[-1].name
    if _has_later_target(table, across, summaries_of(table, across)):
        last = target_columns(table, TrainOptions())[0].name
    new_names = tuple(name for name in options.target if not table.find(name))
    measure = new_names or (across.measure or VALUE,)
    return {
        f"one row for each {across.name.lower()}": replace(_without_roles(options), target=measure),
        f"{last} from the other columns": replace(_without_roles(options), target=(last,)),
    }


def _choices_of_totals(
    table: Table, options: TrainOptions, profiles: Sequence[ColumnProfile]
) -> dict[str, TrainOptions]:
    plain = replace(options, total=None, by=())
    profiles = profiles or survey(table, plain)
    timeline = timeline_of(table, profiles, plain)
    target_names = {column.name for column in target_columns(table, plain)}
    targets = [profile for profile in profiles if profile.name in target_names]
    are_amounts = all(profile.kind.value is Kind.NUMBER for profile in targets)
    if not (timeline and timeline.is_dated and are_amounts):
        return {}
    if not (options.total or is_log(timeline) or absent_days(timeline)):
        return {}
    labels = [
        (profile.name,)
        for profile in profiles
        if profile.is_input and profile.series and 1 < len(profile.series.labels) <= _MOST_OFFERED_LABELS
    ]
    target = tuple(profile.name for profile in targets)
    choices = {"each row by itself": plain}
    for period in PERIODS:
        if len(whole_periods(timeline.times[~np.isnan(timeline.times)], period)) >= FEWEST_PERIODS:
            for by in ((), *labels[:_MOST_OFFERED_COLUMNS], options.by):
                words = _total_in_words(target, period, by)
                choices[words] = replace(_without_roles(plain), target=target, total=period, by=by)
    return choices if len(choices) > 1 else {}


def _total_in_words(targets: Sequence[str], period: str, by: Sequence[str]) -> str:
    return f"total {listed(targets)} by {period}" + (f", for each {listed(by)}" if by else "")


def _column_options() -> list[str]:
    return [name for name, spec in TrainOptions.specs().items() if spec.parse is names]


def _without_roles(options: TrainOptions) -> TrainOptions:
    empty: dict[str, Any] = dict.fromkeys(_column_options(), ())
    return replace(options, **empty, time=None, holdout_by=None, total=None)


def _for_new_table(options: TrainOptions, old: Table, new: Table) -> TrainOptions:
    """Without the roles of the columns that are gone. An input must still be there."""

    def kept(given: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in given if new.find(name) or not old.find(name))

    roles: dict[str, Any] = {
        name: kept(getattr(options, name)) for name in _column_options() if name != "input"
    }
    return replace(options, **roles)


def _with_periods_down(reshaped: Reshaped, saved: Coding | None) -> Reshaped:
    """Unpivoted, unless the options ask for one of the periods, or for another column, to be learned."""
    table = reshaped.table
    options = reshaped.options
    ignored = [column for name in options.ignore if (column := table.find(name))]
    fewest = 1 if saved else _FEWEST_TO_MENTION
    across = find_across(table, ignored, fewest) if _may_unpivot(table, options, saved) else None
    if across is None or any(table.find(name) in across.columns for name in options.input):
        return reshaped
    summaries = summaries_of(table, across)
    if saved:
        lacking = [name for name in saved.input_names if not table.find(name)]
        across = replace(across, name=across.name if across.name in lacking else lacking[-1])
    elif remark := _why_it_stays(table, across, options, [*ignored, *summaries]):
        return replace(reshaped, table=table.noting(remark))

    unused = [column for column in ignored if column.number > across.columns[0].number]
    long = unpivoted(
        table, across, [*summaries, *unused], next(iter(options.target), across.measure or VALUE)
    )
    period, amount = long.names[-2:]
    options = replace(_for_new_table(options, table, long), target=(amount,))
    if across.has_years and len(across.columns) >= FEWEST_PERIODS and not (options.time or saved):
        options = replace(options, time=period)
    long = long.noting(Message(*_unpivoting_in_words(across, long, summaries, advises=not saved)))
    layout = Decision(Layout.ACROSS, "the headers are periods that follow one another", "target")
    return replace(reshaped, table=long, options=options, layouts=(layout,))


def _may_unpivot(table: Table, options: TrainOptions, saved: Coding | None) -> bool:
    """A target that the table lacks is a name for the amounts, unless it looks like a column's misspelt."""
    if len(options.target) > 1 or any(map(table.find, options.target)):
        return False
    if saved:
        return not all(map(table.find, saved.input_names))
    keys = list(map(match_key, table.names))
    is_misspelt = any(get_close_matches(match_key(name), keys, cutoff=_ALIKE) for name in options.target)
    return options.traits.searches and match_key(options.time or "") != NONE and not is_misspelt


def _why_it_stays(table: Table, across: Across, options: TrainOptions, passed_over: Sequence[Column]) -> str:
    periods = f"{across.columns[0].name} to {across.columns[-1].name} look like periods"
    if across.periods_in_all < FEWEST_PERIODS:
        return f"{periods}, but a forecast needs {FEWEST_PERIODS} of them."
    if options.target or not _has_later_target(table, across, passed_over):
        return ""
    return Message(
        f"{periods}. To forecast them, give their amounts a name, as in ", Option("target", VALUE), "."
    )


def _unpivoting_in_words(
    across: Across, long: Table, summaries: Sequence[Column], advises: bool
) -> Iterator[str | Option]:
    period, amount = long.names[-2:]
    last = across.columns[-1].name
    yield f"Read the columns from {across.columns[0].name} to {last} as periods, and unpivoted them to "
    yield f"one row for each, with the columns {period} and {amount}."
    if names := [column.name for column in summaries if column.name]:
        yield f" Left out {listed(names)}, as made of those."
    if advises and not (across.has_years or across.years_down):
        yield " For a forecast, add the year to each of those headers."
    if advises:
        yield f" To learn {last} from the other columns instead, choose it with "
        yield Option("target", last)
        yield "."


def _has_later_target(table: Table, across: Across, passed_over: Sequence[Column]) -> bool:
    """Whether a column such as Churned follows the periods. A few remarks are no such column."""
    end = max(column.number for column in across.columns)
    later = (
        column
        for column in table.columns
        if column.number > end and column.name and column not in passed_over
    )
    return any(2 * ColumnParser(table, column).count(CellType.BLANK) < len(table) for column in later)


def _with_totals(reshaped: Reshaped, period: str, saved: Coding | None) -> Reshaped:
    table = reshaped.table
    options = reshaped.options
    log = read_log(table, options, saved)
    totals = totals_of(table, log, period, checks_years=options.outliers == "omit")
    if totals is None or (totals.periods < FEWEST_PERIODS and not saved):
        covered = counted(totals.periods if totals else 0, f"whole {period}")
        shorter = PERIODS[: PERIODS.index(period)]
        remedy = Message(", or use ", Option("total", shorter[-1])) if shorter and not saved else ""
        needed = "" if saved else f", but a forecast needs {FEWEST_PERIODS}"
        raise DataError(f"{table.origin} covers {covered}{needed}. Add more rows", remedy, ".")
    new = totals.table
    if lost := [name for name in options.input if not new.find(name)]:
        raise OptionError(
            f"A total has no {listed(lost)} to learn from. Leave that out of ",
            Option("input"),
            ", or total each of its labels apart with ",
            Option("by", lost[0]),
            ".",
        )
    targets = [series.name for series in log.amounts]
    by = tuple(series.name for series in log.labels)
    set_aside = reshaped.set_aside
    if len(totals.mistyped):
        dates = table.find(log.dates.name) or table.columns[0]
        set_aside += (odd_rows(table, table.row_numbers[totals.mistyped], dates, Oddity.MISTYPED_YEAR),)
    unusable = len(table) - totals.summed - totals.in_partial_periods - len(totals.mistyped)
    notes = [
        f"Summed {counted(totals.summed, 'row')} to the {_total_in_words(targets, period, by)}. "
        f"A {period} with no row counts as 0.",
        *_rows_not_summed(totals.in_partial_periods, unusable, period),
    ]
    options = _for_new_table(options, table, new)
    options = replace(options, target=tuple(targets), time=log.dates.name, category=by, input=())
    layouts = (*reshaped.layouts, Decision(Layout.LOG, AS_ASKED, "total"))
    return Reshaped(new.noting(*notes), options, layouts, set_aside)


def _rows_not_summed(partial: int, unusable: int, period: str) -> Iterator[str]:
    if partial:
        rows = counted(partial, "row")
        yield f"Left out {rows} of a first or last {period} that the table only partly covers."
    if unusable:
        yield f"Left out {counted(unusable, 'row')} with no date or no amount."


def _has_rows_to_sum(reshaped: Reshaped, period: str, coding: Coding) -> bool:
    """Whether the table has amounts, and dates that are not one for each period of each series."""
    try:
        log = read_log(reshaped.table, reshaped.options, coding)
    except XlnnError:  # it is no such log, and predicting says what is wrong with each row
        return False
    is_known = ~np.isnan(log.dates.numbers + log.amounts[0].numbers)
    numbers = period_numbers(as_days(log.dates.numbers[is_known]), period)
    cells = np.column_stack(
        [numbers, *(np.nan_to_num(series.numbers[is_known], nan=-1) for series in log.labels)]
    )
    return len(np.unique(cells, axis=0)) < len(cells)
