"""Tables with their periods across the columns, and unpivoting them to one row for each period."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from xlnn.arrays import Floats
from xlnn.errors import DataError
from xlnn.model import as_days
from xlnn.plan import words
from xlnn.plan.parsing import ColumnParser
from xlnn.plan.period_labels import TOKEN, label_patterns
from xlnn.plan.time_readings import FEWEST_PERIODS, runs_steadily
from xlnn.tables import (
    Cell,
    CellType,
    Column,
    Drawn,
    Table,
    check_size,
    column_of,
    meaning_of,
    month_number,
    names_a_summary,
    reshaped_table,
    rough_amounts,
    stacked,
)
from xlnn.values import YEARS, free_name

VALUE = "Value"
"""The name of the unpivoted amounts, unless the headers or the user give one."""

_LEADING_WORDS = re.compile(r"\D*[\s_:]")
_TRAILING_WORDS = re.compile(r"[\s_]\D*$")
_SERIAL = re.compile(r"(?:3[7-9]|4[0-9])[0-9]{3}")
"""From 2001 to 2036."""
_QUARTERS = [1, 2, 3, 4]
_MONTHS = list(range(1, 13))
_NAMES_BY_DAYS = {"Date": 6, "Week": 20, "Month": 45, "Quarter": 120, "Period": 300}
"""What a column of periods is called, if they are at most so many days apart."""
_LEAST_AMOUNTS = 0.8
_SUM_TOLERANCE = 0.01


@dataclass(frozen=True, eq=False)
class Across:
    """The columns that each hold one period of the same amount, in order of time."""

    columns: Sequence[Column]
    periods: Sequence[Cell]
    """As the new column will hold them."""
    name: str
    """For that column."""
    measure: str = ""
    """What the headers say besides, as Sales in Sales 2024."""
    has_years: bool = True
    years_down: Column | None = None
    """The column that gives the year, where the headers are only months or quarters."""
    periods_in_all: int = 0
    """Also counting those that years or months down the rows make."""


def find_across(
    table: Table, ignored: Collection[Column] = (), fewest: int = FEWEST_PERIODS
) -> Across | None:
    """The largest set of headers of one pattern that are periods, and stand over amounts."""
    by_pattern = defaultdict(list)
    for column in table.columns:
        if column not in ignored and (pattern := _pattern_of(column.name)):
            by_pattern[pattern].append(column)
    groups = sorted(by_pattern.values(), key=len, reverse=True)
    found = [across for group in groups if (across := _as_periods(table, group, fewest))]
    if not found:
        return None
    largest, *others = found
    # Sales 2024 beside Cost 2024 are two amounts, which one column could not hold.
    if any(other.name == largest.name and other.periods[0] in largest.periods for other in others):
        return None
    amounts = np.column_stack([_amounts(column) for column in largest.columns])
    are_flags = (np.count_nonzero(amounts, axis=1) <= 1).all() and np.isin(amounts, (0, 1)).all()
    return largest if _hold_amounts(table, largest.columns) and not are_flags else None


def summaries_of(table: Table, across: Across) -> list[Column]:
    """The other columns that are made of the periods: totals, means, and quarters or years among months."""
    first = min(column.number for column in across.columns)
    last = max(column.number for column in across.columns)
    amounts = np.nan_to_num(np.column_stack([_amounts(column) for column in across.columns]))
    sums = np.column_stack([np.zeros(len(table)), amounts.cumsum(axis=1)])
    latest_sums = (sums[:, -1:] - sums[:, :-1])[:, :-1]  # of all periods, of all but the first, and so on
    candidates = np.column_stack([latest_sums, amounts.mean(axis=1)])

    def is_summary(column: Column) -> bool:
        if first < column.number < last:
            return True
        if not _hold_amounts(table, [column]):
            return False
        if names_a_summary(column.name) or (column.number > last and _pattern_of(column.name)):
            return True
        misses = np.abs(candidates - np.nan_to_num(_amounts(column))[:, None]).sum(axis=0)
        return bool((misses < _SUM_TOLERANCE * np.abs(candidates).sum(axis=0)).any())

    others = (column for column in table.columns if column not in (*across.columns, across.years_down))
    return list(filter(is_summary, others))


def unpivoted(table: Table, across: Across, dropped: Collection[Column], measure: str) -> Table:
    """The other columns, then the period, and last the amount."""
    width = len(across.columns)
    kept = [
        column
        for column in table.columns
        if column not in (*across.columns, *dropped)
        and (column.name or column.number < across.columns[0].number)
    ]
    check_size(f"{table.origin}, with a row for each period,", len(table) * width, len(kept) + 2)
    if across.has_years:
        periods, rows = np.divmod(np.arange(len(table) * width), len(table))
    else:
        rows, periods = np.divmod(np.arange(len(table) * width), width)
    taken = [column.name.lower() for column in kept]

    def named(column: Column, name: str) -> Column:
        name = free_name(name, f"{name} {{}}".format, lambda candidate: candidate.lower() in taken)
        taken.append(name.lower())
        return replace(column, name=name)

    drawn = []
    for column in kept:
        if column.name:
            table.check_named_once(column)
        else:
            column = named(column, "Year" if column is across.years_down else "Series")
        drawn.append(Drawn(column.take(rows), rows, column.number))
    numbers = np.array([column.number for column in across.columns])[periods]
    time = named(column_of("", 0, across.periods), across.name).take(periods)
    amounts = named(stacked("", across.columns), measure).take(periods * len(table) + rows)
    drawn += [Drawn(time, np.full(len(rows), -1), numbers), Drawn(amounts, rows, numbers)]
    return reshaped_table(table, drawn)


def _pattern_of(name: str) -> str:
    """The same for Jan-23 and Feb-24, or for Week 9 and Week 10. Empty without a number or a month."""

    def masked(token: re.Match[str]) -> str:
        if token[0].isdigit():
            return "0"
        return "1" if month_number(token[0]) else token[0].lower()

    pattern = TOKEN.sub(masked, name).replace("1.", "1")
    return pattern if "0" in pattern or "1" in pattern else ""


def _as_periods(table: Table, columns: Sequence[Column], fewest: int) -> Across | None:
    if len(columns) < min(2, fewest):
        return None
    for across, times in _readings(table, columns):
        steps = np.diff(times)
        count = len(columns)
        if not across.has_years:
            across = replace(across, years_down=_years_down(table, columns))
            count *= len(table) if across.years_down else 1
            # A fiscal year runs on from December to January.
            is_in_order = (steps % 12 == 1).all() or (steps > 0).all()
        else:
            count *= len(table) if across.name == "Year" and _has_months_down(table) else 1
            is_in_order = (steps > 0).all() or (steps < 0).all()
        if is_in_order and count >= fewest:
            if (steps < 0).all():
                across = replace(across, columns=columns[::-1], periods=across.periods[::-1])
            return replace(across, periods_in_all=count)
    return None


def _readings(table: Table, columns: Sequence[Column]) -> Iterator[tuple[Across, Floats]]:
    """The ways to read the headers as periods, each with numbers that give their order."""
    names = [column.name for column in columns]
    measure, bare = _without_common_words(names)
    tokens = [set(filter(str.isdigit, TOKEN.findall(name))) for name in bare]
    names_months = any(map(month_number, TOKEN.findall(bare[0])))
    if not names_months and all(len(found) == 1 and int(min(found)[:5]) in YEARS for found in tokens):
        years = np.array([min(found) for found in tokens], float)
        yield Across(columns, years.tolist(), "Year", measure), years
        return
    if all(_SERIAL.fullmatch(name) for name in names):  # dates that have lost their format
        serials = np.array(names, float)
        if len(names) > 1 and runs_steadily(serials):
            yield Across(columns, as_days(serials).tolist(), "Date"), serials
    for texts, common in ((names, ""), (bare, measure)):
        if (days := _dates_in(table, texts)) is not None:
            step = np.ptp(days) / max(1, len(days) - 1)
            name = next((name for name, most in _NAMES_BY_DAYS.items() if step <= most), "Year")
            yield Across(columns, texts, name, common), days
        if all(map(month_number, texts)):
            months = np.array(list(map(month_number, texts)), float)
            yield Across(columns, texts, "Month", common, has_years=False), months
    yield from _numbered_readings(table, columns)


def _numbered_readings(table: Table, columns: Sequence[Column]) -> Iterator[tuple[Across, Floats]]:
    """Such as 2021/22, 2020-P01, Week 5, or 1 to 12 beside years."""
    names = [column.name for column in columns]
    for pattern in label_patterns(names):
        numbers = pattern.numbers.tolist()
        is_numbered = not pattern.is_packed and numbers[0] not in YEARS
        if not is_numbered:
            yield Across(columns, names, "Period" if pattern.is_packed else "Year"), pattern.numbers
        elif numbers in (_QUARTERS, _MONTHS) and _years_down(table, columns, is_sure=True):
            name = "Quarter" if numbers == _QUARTERS else "Month"
            yield Across(columns, numbers, name, has_years=False), pattern.numbers
        elif len(pattern.wording.strip()) > 1 and words.CALENDAR.spell(pattern.wording):  # not a survey's Q1
            yield Across(columns, names, pattern.wording.strip().capitalize()), pattern.numbers


def _without_common_words(names: Sequence[str]) -> tuple[str, list[str]]:
    """The words that all the names start or end with, and the names without them."""
    start = _LEADING_WORDS.match(_common_start(names))
    rest = [name[start.end() :] if start else name for name in names]
    end = _TRAILING_WORDS.search(_common_start([name[::-1] for name in rest])[::-1])
    common = " ".join(match[0].strip(" _:") for match in (start, end) if match)
    measure = "" if words.CALENDAR.spell(common) or not TOKEN.search(common) else common
    return measure, [name.removesuffix(end[0]) if end else name for name in rest]


def _common_start(texts: Sequence[str]) -> str:
    same = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in same)


def _dates_in(table: Table, texts: Sequence[str]) -> Floats | None:
    if any(meaning_of(text).type is not CellType.DATE for text in texts):
        return None
    header = replace(table, row_numbers=np.full(len(texts), table.header_number))
    try:
        return ColumnParser(header, column_of("", 1, texts)).serials()
    except DataError:  # either order of day and month will do here, and the plan then asks
        return np.array([meaning_of(text).european for text in texts])


def _years_down(table: Table, across: Sequence[Column], is_sure: bool = False) -> Column | None:
    """Where the headers could be anything, only years that tell the rows apart show them to be periods."""
    for column in table.columns:
        if column.number >= across[0].number:
            break
        if _holds_years(column):
            labels = [other.cells() for other in table.columns if other.number < across[0].number]
            years = len(set(column.cells()))
            has_one_row_a_year = len(set(zip(*labels, strict=True))) == len(table) and len(labels) <= 2
            if not is_sure or (years > 1 and has_one_row_a_year and len(table) % years == 0):
                return column
    return None


def _holds_years(column: Column) -> bool:
    """As numbers, or as text such as 2021/22."""
    if not column.others:
        return bool(np.isin(column.numbers, YEARS).all())
    patterns = label_patterns(list(map(str, column.others)))
    return any(np.isin(pattern.numbers, YEARS).all() for pattern in patterns)


def _has_months_down(table: Table) -> bool:
    """Or quarters, which with years across make one series."""
    for column in table.columns:
        if len(column.others) == len(_MONTHS) and all(
            isinstance(cell, str) and month_number(cell) for cell in column.others
        ):
            return True
        is_numbered = not column.others and np.unique(column.numbers).tolist() in (_QUARTERS, _MONTHS)
        if len(column.others) == len(_QUARTERS):
            is_numbered = any(
                found.numbers.tolist() == _QUARTERS for found in label_patterns(list(map(str, column.others)))
            )
        if is_numbered and any(words.PERIODS_OF_YEAR[count].occur_in(column.name) for count in (4, 12)):
            return True
    return False


def _hold_amounts(table: Table, columns: Sequence[Column]) -> bool:
    parser = ColumnParser(table, stacked("", columns))
    amounts = parser.count(CellType.NUMBER)
    return amounts > _LEAST_AMOUNTS * (amounts + parser.count(CellType.WORD, CellType.DATE, CellType.LOGICAL))


def _amounts(column: Column) -> Floats:
    """Near enough to recognise a total."""
    return rough_amounts(column, map(meaning_of, column.others))
