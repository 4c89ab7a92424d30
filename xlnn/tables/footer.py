"""Rows under or inside a table that are not data: totals, footnotes and the header over again."""

import re

import numpy as np

from xlnn.arrays import Floats, Indices
from xlnn.tables.cells import Cell, Column, is_blank
from xlnn.tables.meaning import Sort, meaning_of
from xlnn.tables.table import Table
from xlnn.tables.wording import counted
from xlnn.values import match_key

_TOTAL = re.compile(
    r"(?:grand |sub-?)?totals?|sum|summe|gesamt(?:summe|ergebnis)?|ergebnis|totaal|totale|total g[eé]n[eé]ral"
)
_STATISTIC = re.compile(r"average|avg|mean|median|min(?:imum)?|max(?:imum)?|count|st(?:d|d? ?dev)|mittelwert")
_PART_TOTAL = re.compile(r"(?:sub-?)?total\b.*|.*\b(?:sub-?)?total|.* ergebnis")
_MOST_FOOTER_ROWS = 12
_FEWEST_ROWS_TO_SUM = 5


def without_extra_rows(table: Table) -> Table:
    table = _without(table, _repeated_headers(table), "the header over again")
    table = _without(table, _subtotals(table), "subtotals")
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


def _subtotals(table: Table) -> Indices:
    """Rows labelled like "East Total" that do add up the rows since the last such row."""
    for column in table.columns:
        labels = [bool(_PART_TOTAL.fullmatch(_key(cell))) for cell in column.others]
        rows = np.flatnonzero(column.where(labels)) if any(labels) else np.arange(0)
        if len(rows) < 2:
            continue
        starts = np.append(0, rows[:-1] + 1)
        rows, starts = rows[rows > starts], starts[rows > starts]  # a grand total has no rows of its own
        for amounts in map(_amounts, table.columns):
            sums = np.append(0, np.nancumsum(amounts))
            adds_up = amounts[rows].any() and np.allclose(amounts[rows], sums[rows] - sums[starts], rtol=1e-3)
            if adds_up and len(rows) > 1 and (rows - starts).max() > 1:
                return rows
    return np.arange(0)


def _footer(table: Table) -> Indices:
    end = len(table)
    while end > max(1, len(table) - _MOST_FOOTER_ROWS) and _is_footer(table, end - 1):
        end -= 1
    return np.arange(end, len(table))


def _is_footer(table: Table, row: int) -> bool:
    filled = [column for column in table.columns if not is_blank(column.cell(row))]
    if not filled:
        return False
    first = filled[0]
    if meaning_of(first.cell(row)).sort is not Sort.WORD:
        return row >= _FEWEST_ROWS_TO_SUM and len(filled) > 1 and all(_is_sum(each, row) for each in filled)
    if np.count_nonzero(first.codes == first.codes[row]) > 1:  # a label like any other
        return False
    label = _key(first.cell(row))
    if _TOTAL.fullmatch(label):
        return _is_out_of_place(table, first, row) or _sums_up(table, filled, row)
    if _STATISTIC.fullmatch(label) or _PART_TOTAL.fullmatch(label):
        return _is_out_of_place(table, first, row) or any(_is_statistic(each, row) for each in filled[1:])
    is_alone = len(filled) == 1 < len(table.columns) and first is table.columns[0]
    return is_alone and _is_out_of_place(table, first, row)


def _sums_up(table: Table, filled: list[Column], row: int) -> bool:
    """Whether a row labelled Total is one, rather than the figures of a firm of that name."""
    has_no_other_word = all(meaning_of(each.cell(row)).sort is not Sort.WORD for each in filled[1:])
    is_sparse = len(filled) < len(table.columns)
    return has_no_other_word or is_sparse or any(_is_statistic(each, row) for each in filled[1:])


def _is_out_of_place(table: Table, column: Column, row: int) -> bool:
    """Whether a word stands under a gap, or in a column that is not one of words."""
    start = max(1, len(table) - _MOST_FOOTER_ROWS)
    steps = np.diff(table.row_numbers[: row + 1])
    is_under_gap = bool((steps[start - 1 :] > np.median(steps)).any())
    above = column.cells(slice(min(row, 20)))
    return is_under_gap or 2 * sum(meaning_of(cell).sort is Sort.WORD for cell in above) < len(above)


def _is_sum(column: Column, row: int) -> bool:
    amounts = _amounts(column)
    total, above = amounts[row], amounts[:row]
    return bool(total > 2 * np.fmax.reduce(above) and np.isclose(total, np.nansum(above), rtol=1e-6, atol=0))


def _is_statistic(column: Column, row: int) -> bool:
    """Whether the cell is the sum or mean of the cells above it, or of those above an earlier footer row."""
    amounts = _amounts(column)
    ends = slice(max(1, row - _MOST_FOOTER_ROWS), row)
    sums, counts = np.nancumsum(amounts)[ends], np.cumsum(~np.isnan(amounts))[ends]
    statistics = np.append(sums, sums / np.maximum(counts, 1))
    return bool(amounts[row] and np.isclose(amounts[row], statistics, rtol=1e-3, atol=0).any())


def _amounts(column: Column) -> Floats:
    """Near enough to recognise a total: ambiguous text is read as most of its column can be."""
    meanings = [meaning_of(cell) for cell in column.others]
    both = np.array([(each.american, each.european) for each in meanings]).reshape(-1, 2)
    amounts = column.filled(both[:, np.isnan(both).sum(axis=0).argmin()])
    return np.where(np.abs(amounts) < 1e100, amounts, np.nan)


def _key(cell: Cell) -> str:
    return match_key(cell).removesuffix(":") if isinstance(cell, str) else ""
