"""Rows for quarters and years that stand among those for months, as in a statistical office's table."""

import re

import numpy as np

from xlnn.arrays import Indices
from xlnn.plan.decision import Decision
from xlnn.plan.odd_periods import Oddity, OddRows, odd_rows
from xlnn.plan.time_readings import FEWEST_PERIODS
from xlnn.tables import Cell, CellType, Column, Table, meaning_of, month_number, period_text, starts_month
from xlnn.values import YEARS, has_digits

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_WORD = re.compile(r"[^\W\d_]+")
_PART_OF_YEAR = re.compile(r"\D*[1-4]\D*")
_MOST_PERIODS = 5_000
_CELLS_AS_EVIDENCE = 200
_MONTH = 1
_QUARTER = 3
_YEAR_LONG = 12


def without_subtotals(table: Table) -> tuple[Table, tuple[Decision[OddRows], ...]]:
    for column in table.columns:
        if len(rows := _longer_periods(column)):
            return table.without(rows), (odd_rows(table, table.row_numbers[rows], column, Oddity.SUBTOTAL),)
    return table, ()


def _months_in(cell: Cell) -> int:
    """How long a period is that the cell surely names, as Jan, Q1 2024 or a month's first day do. Else 0."""
    meaning = meaning_of(cell)
    if meaning.type is not CellType.DATE:
        return _MONTH if isinstance(cell, str) and month_number(cell) else 0
    days = [day for day in (meaning.american, meaning.european) if day > 0]
    if isinstance(cell, str) and days and period_text(cell, days[0]):
        spellings = [period_text(cell, days[0] + 31 * months) for months in range(_YEAR_LONG)]
        return spellings.count(spellings[0])
    return _MONTH if any(starts_month(day) or starts_month(day + 1) for day in days) else 0


def _longer_periods(column: Column) -> Indices:
    """The rows whose period is longer than the months or quarters that fill most of the column."""
    none = np.arange(0)
    if not FEWEST_PERIODS <= len(column.others) <= _MOST_PERIODS:
        return none
    sample = column.others[:: 1 + len(column.others) // _CELLS_AS_EVIDENCE]
    if 2 * sum(map(bool, map(_months_in, sample))) < len(sample):
        return none
    sure = np.array(list(map(_months_in, column.others)))
    shortest = sure[sure > 0].min()
    is_longer = column.where(
        [
            (months or _guessed_months(cell)) > shortest
            for cell, months in zip(column.others, sure, strict=True)
        ]
    )
    is_longer |= np.isin(column.numbers, YEARS)
    longer = np.count_nonzero(is_longer)
    return (
        np.flatnonzero(is_longer) if 1 < longer < np.count_nonzero(column.where(sure == shortest)) else none
    )


def _guessed_months(cell: Cell) -> int:
    """Among months, words with a digit up to 4 are a quarter, and words with only a year are a year."""
    if not isinstance(cell, str) or any(map(month_number, _WORD.findall(cell))):
        return 0
    rest, years = _YEAR.subn("", cell)
    if _PART_OF_YEAR.fullmatch(rest) and _WORD.search(rest):
        return _QUARTER
    return _YEAR_LONG if years == 1 and not has_digits(rest) else 0
