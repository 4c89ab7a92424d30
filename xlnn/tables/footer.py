"""Rows under or inside a table that are not data: totals, footnotes and the header over again."""

import re
from collections.abc import Callable

import numpy as np

from xlnn.arrays import Floats, Indices, Mask
from xlnn.messages import counted
from xlnn.tables.cells import Cell, Column, is_blank
from xlnn.tables.meaning import CellType, meaning_of
from xlnn.tables.table import Table
from xlnn.values import match_key

_Statistic = Callable[[Floats], float]

_TOTAL = re.compile(
    r"(?:grand |sub-?)?totals?|sum|summe|gesamt(?:summe|ergebnis)?|ergebnis|totaal|totale|total g[eé]n[eé]ral"
)
_PART_TOTAL = re.compile(r"(?:sub-?)?total\b.*|.*\b(?:sub-?)?total|.* ergebnis")
_STATISTICS: dict[str, _Statistic] = {
    **dict.fromkeys(("average", "avg", "mean", "mittelwert"), np.mean),
    **dict.fromkeys(("min", "minimum"), np.min),
    **dict.fromkeys(("max", "maximum"), np.max),
    **dict.fromkeys(("sd", "std", "stdev", "st dev", "stddev", "std dev"), lambda each: each.std(ddof=1)),
    "median": np.median,
    "count": len,
}
_MOST_FOOTER_ROWS = 12
_FEWEST_ROWS_TO_SUM = 5


def without_extra_rows(table: Table) -> Table:
    table = _without(table, _repeated_headers(table), "the header over again")
    table = _without(table, _inner_totals(table), "totals")
    return _without(table, _footer(table), "totals or remarks under the table")


def _without(table: Table, rows: Indices, what: str) -> Table:
    if not len(rows):
        return table
    end = len(table) - len(rows)
    kept = slice(end) if rows[0] == end else np.delete(np.arange(len(table)), rows)  # a slice copies nothing
    return table.take(kept).noting(f"Left out {counted(len(rows), 'row')} with {what}.")


def _repeated_headers(table: Table) -> Indices:
    named = [column for column in table.columns if column.name]
    repeats = np.full(len(table), len(named) > 1)
    for column in named:
        if repeats.any():
            key = _key(column.name)
            repeats &= column.where([_key(cell) == key for cell in column.others])
    return np.flatnonzero(repeats)


def _inner_totals(table: Table) -> Indices:
    """Rows labelled like "East Total" that do add up the rows since the last such row, or all the others."""
    for column in table.columns:
        labels = [bool(_PART_TOTAL.fullmatch(_key(cell))) for cell in column.others]
        rows = np.flatnonzero(column.where(labels)) if any(labels) else np.arange(0)
        if not len(rows) or len(table) <= max(_FEWEST_ROWS_TO_SUM, 2 * len(rows)):
            continue
        starts = np.append(0, rows[:-1] + 1)
        for amounts in map(_amounts, table.columns):
            sums = np.append(0, np.nancumsum(amounts))
            is_part = _agree(amounts[rows], sums[rows] - sums[starts])
            is_whole = _agree(amounts[rows], sums[-1] - np.nansum(amounts[rows]))
            if ((is_part | is_whole) & (amounts[rows] != 0)).all():
                return rows
    return np.arange(0)


def _footer(table: Table) -> Indices:
    """From the highest row that is surely no data, if all under it could be statistics or remarks."""
    start = len(table)
    for row in range(len(table) - 1, max(0, len(table) - 1 - _MOST_FOOTER_ROWS), -1):
        filled = [column for column in table.columns if not is_blank(column.cell(row))]
        if filled and _is_footer(table, filled, row):
            start = row
        elif filled and not _could_be_footer(table, filled, row):
            break
    return np.arange(start, len(table))


def _is_footer(table: Table, filled: list[Column], row: int) -> bool:
    first, *rest = filled
    if not _is_word(first.cell(row)):
        return len(table.columns) > 1 and _sum_up(filled, row)
    if np.count_nonzero(first.codes == first.codes[row]) > 1:  # a label like any other
        return False
    label, is_out_of_place = _key(first.cell(row)), _is_out_of_place(table, first, row)
    if _TOTAL.fullmatch(label):  # with other words and no sum, it may be the firm of that name
        has_other_words = any(_is_word(column.cell(row)) for column in rest)
        return is_out_of_place or not has_other_words or any(_sum_up([column], row) for column in rest)
    if is_out_of_place and (label in _STATISTICS or _PART_TOTAL.fullmatch(label)):
        return True
    if not rest:
        return is_out_of_place and first is table.columns[0] and len(table.columns) > 1
    if label in _STATISTICS:
        return all(_holds(_STATISTICS[label], column, row) for column in rest)
    return _sum_up(rest, row)


def _could_be_footer(table: Table, filled: list[Column], row: int) -> bool:
    first = filled[0].cell(row)
    is_remark = len(filled) == 1 < len(table.columns) and _is_word(first)
    return is_remark or _key(first) in _STATISTICS


def _is_word(cell: Cell) -> bool:
    return meaning_of(cell).type is CellType.WORD


def _is_out_of_place(table: Table, column: Column, row: int) -> bool:
    """Whether a word stands under a gap, or in a column that is not one of words."""
    steps = np.diff(table.row_numbers[: row + 1])
    is_under_gap = bool((steps[max(0, len(table) - 1 - _MOST_FOOTER_ROWS) :] > np.median(steps)).any())
    above = [cell for cell in column.cells(slice(min(row, 20))) if not is_blank(cell)]
    return is_under_gap or 2 * sum(map(_is_word, above)) < len(above)


def _sum_up(columns: list[Column], row: int) -> bool:
    """Whether each cell is the sum, mean or count of those above it.

    One must be a sum of over twice any single row, or the end of 1, 1, 2, 4, 8 would be a total.
    """
    stands_out = False
    for column in columns:
        if row < _FEWEST_ROWS_TO_SUM or meaning_of(column.cell(row)).type is not CellType.NUMBER:
            return False
        amounts = _amounts(column)
        if _agree(amounts[row], np.nansum(amounts[:row])):
            stands_out |= bool(abs(amounts[row]) > 2.1 * np.fmax.reduce(np.abs(amounts[:row])))
        elif amounts[row] != row and not _holds(np.mean, column, row):
            return False
    return stands_out


def _holds(statistic: _Statistic, column: Column, row: int) -> bool:
    """Whether the cell is this statistic of those above it, as far as a rounded figure can be."""
    amounts = _amounts(column)
    above = amounts[:row][~np.isnan(amounts[:row])]
    if len(above) < _FEWEST_ROWS_TO_SUM:
        return False
    return bool(np.isclose(amounts[row], statistic(above), rtol=1e-12, atol=0.01 * above.std()))


def _agree(totals: Floats | float, sums: Floats | float) -> Mask:
    """As far as figures that were rounded for display can."""
    return np.asarray(np.isclose(totals, sums, rtol=1e-3, atol=0))


def _amounts(column: Column) -> Floats:
    """Near enough to recognise a total: ambiguous text is read as most of its column can be."""
    meanings = [meaning_of(cell) for cell in column.others]
    both = np.array([(each.american, each.european) for each in meanings]).reshape(-1, 2)
    amounts = column.filled(both[:, np.isnan(both).sum(axis=0).argmin()])
    return np.where(np.abs(amounts) < 1e100, amounts, np.nan)


def _key(cell: Cell) -> str:
    return match_key(cell).removesuffix(":") if isinstance(cell, str) else ""
