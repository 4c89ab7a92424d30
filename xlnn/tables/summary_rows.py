"""Rows that are not data: totals and other statistics, remarks under the table, and the header over again."""

import re
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from xlnn.arrays import Floats, Indices, Mask
from xlnn.messages import counted
from xlnn.tables.cells import UNCALCULATED, Cell, Column, is_blank
from xlnn.tables.meaning import CellType, Meaning, meaning_of
from xlnn.tables.number_text import split_unit
from xlnn.tables.table import Table
from xlnn.values import match_key

_Statistic = Callable[[Floats], float]

_NAMES: dict[_Statistic, str] = {
    np.sum: r"(?:sub-?|sous-)?tota+l[es]?|all|overall|sum[a]?|s[ou]mm[ae]|\w*(?:ergebnis|summe)|gesamt|razem"
    "|celkem|toplam|итого?|всего|[合小集総總总][計计]|汇总|[합소총]계",
    np.mean: "average|avg|mean|mittelwert|moyenne|promedio|m[eé]dia|gemiddelde|średnia|среднее|平均值?|평균",
    lambda numbers: numbers.std(ddof=len(numbers) > 1): r"sd|st(?:d|andard)? ?dev(?:iation)?|std",
    len: "count|anzahl",
    np.median: "median",
    np.min: "min|minimum",
    np.max: "max|maximum",
}
_LABELS = {statistic: re.compile(rf"(?:{names})\b.*|.*\b(?:{names})") for statistic, names in _NAMES.items()}
_ANY_LABEL = re.compile("|".join(pattern.pattern for pattern in _LABELS.values()))
_WEAK = (np.median, np.min, np.max)  # a real row often ties with these
_ROWS_TO_TRY = 20


def without_extra_rows(table: Table) -> Table:
    """The table without its summaries and remarks. Each one that goes may bring another to light."""
    rows_before = len(table)
    while (rows := next((each for each in _extra_rows(table) if len(each)), None)) is not None:
        table = _without(table, rows)
    left_out = rows_before - len(table)
    return table.noting(f"Left out {counted(left_out, 'row')} with totals or remarks.") if left_out else table


def without_repeated_headers(table: Table, header: list[Cell]) -> Table:
    """`header` has a cell for each column."""
    named = [(column, _key(name)) for column, name in zip(table.columns, header, strict=True) if _key(name)]
    repeats = np.full(len(table), len(named) > 1)
    for column, key in named:
        if repeats.any():
            repeats &= column.where([_key(cell) == key for cell in column.others])
    rows = np.flatnonzero(repeats)
    return (
        _without(table, rows).noting(f"Left out {counted(len(rows), 'row')} with the header over again.")
        if len(rows)
        else table
    )


def _without(table: Table, rows: Indices) -> Table:
    end = len(table) - len(rows)
    return table.take(
        slice(end) if rows[0] == end else np.delete(np.arange(len(table)), rows)
    )  # a slice copies nothing


def _extra_rows(table: Table) -> Iterator[Indices]:
    """Suspects are tried together: those with a label such as Total, those with no label, and either end."""
    texts = [column for column in table.columns if column.others]
    labelled = [rows for column in texts if (rows := _labelled(column)).any()]
    ends = (np.arange(len(table)) == end for end in (len(table) - 1, 0))
    together = [np.logical_or.reduce(labelled)] if len(labelled) > 1 else []
    amounts = cache(_amounts)
    for suspects in (*together, *labelled, *map(_blanks, texts), *ends):
        if 0 < suspects.sum() < len(table) - 1:
            yield _Suspects(table, suspects, amounts).summaries()
    yield _set_apart(table)


class _Suspects:
    """Rows that may each sum up the rows above it, those below it, or all the others."""

    def __init__(self, table: Table, suspects: Mask, amounts: Callable[[Column], Floats]) -> None:
        self._table, self._is_data, self._amounts = table, ~suspects, amounts
        self._rows = np.flatnonzero(suspects)
        edges = np.flatnonzero(np.diff(self._is_data, prepend=False, append=False))
        self._starts, self._stops = edges[::2], edges[1::2]

    def summaries(self) -> Indices:
        """Those whose numbers agree, if most do. One number may agree by chance, so it takes two signs."""
        for rows in (self._rows[:_ROWS_TO_TRY], self._rows):
            signs = np.array([self._signs(row) for row in rows.tolist()])
            if 2 * np.count_nonzero(signs >= 0) <= len(rows):
                return rows[:0]
        return np.compress((signs >= 0) & (signs.clip(0).sum() >= 2), rows)

    def _signs(self, row: int) -> float:
        """How many signs there are that the row is a summary. Negative if its numbers speak against it."""
        cells = {column: column.cell(row) for column in self._table.columns}
        numbers = [column for column, cell in cells.items() if _as_number(cell).type is CellType.NUMBER]
        labels = (
            _key(cell)
            for column, cell in cells.items()
            if _ANY_LABEL.fullmatch(_key(cell)) and not self._recurs(column, row)
        )
        statistic = next(
            (each for label in labels for each in _LABELS if _LABELS[each].fullmatch(label)), None
        )
        below = int(np.searchsorted(self._starts, row))
        groups: list[slice | Mask] = [
            slice(self._starts[run], self._stops[run])
            for run in (below - 1, below)
            if 0 <= run < len(self._starts)
        ]
        signs = max(self._agreement(row, numbers, statistic, group) for group in [*groups, self._is_data])
        has_gap = signs > 0 and any(
            is_blank(cell) and not _blanks(column)[self._is_data].any() for column, cell in cells.items()
        )
        return signs + has_gap

    def _recurs(self, column: Column, row: int) -> bool:
        return bool((column.codes[self._is_data] == column.codes[row]).any())

    def _agreement(
        self, row: int, columns: list[Column], statistic: _Statistic | None, group: slice | Mask
    ) -> float:
        """A total needs one sum. In any other row, every number must agree."""
        signs = -1.0
        for column in columns:
            amounts = self._amounts(column)
            numbers = amounts[group][~np.isnan(amounts[group])]
            found = _compare(amounts[row], numbers, statistic) if len(numbers) else 0
            if found is not None:
                signs = max(signs, 0) + found
            elif statistic is not np.sum:
                return -1
        return signs


def _compare(number: float, group: Floats, statistic: _Statistic | None) -> float | None:
    """How strong a sign it is that the number is this statistic of the group. None if it is not."""
    if statistic not in (np.sum, None):
        miss, spread = abs(number - statistic(group)), group.std()
        rounding = (
            0.5
            if (group % 1 == 0).all() and number % 1 == 0
            else 0.05
            if round(number, 1) == number
            else 0.005
        )
        is_telling = np.ptp(group) > 0 and miss <= 0.01 * spread
        return (0.5 if statistic in _WEAK else 1) if is_telling else 0 if miss <= rounding else None
    total, largest = group.sum(), np.abs(group).max()
    stands_out = abs(number) > 2.1 * largest  # or the end of 1, 1, 2, 4, 8 would be a total
    if statistic is None:
        is_other = number == len(group) or _compare(number, group, np.mean) is not None
        return float(stands_out) if abs(number - total) <= 0.001 * abs(total) else 0 if is_other else None
    is_stale = stands_out and len(group) >= 5 and abs(number) > abs(total) / 2  # rows came or went since
    if not number or not (is_stale or abs(number - total) <= 0.01 * abs(total)):
        return None
    return float(np.count_nonzero(group) > 1) + float(len(group) >= 5 and abs(number) > largest)


def _set_apart(table: Table) -> Indices:
    """The last rows, if all are remarks or labelled summaries, and start under a gap or among numbers."""
    start, usual_step = len(table), np.median(np.diff(table.row_numbers[-1000:])) if len(table) > 1 else 1
    for row in range(len(table) - 1, max(0, len(table) - _ROWS_TO_TRY), -1):
        filled = [column for column in table.columns if not is_blank(column.cell(row))]
        if not filled:
            continue
        first, is_remark = filled[0], filled == [table.columns[0]] and len(table.columns) > 1
        if not _is_word(first.cell(row)) or not (is_remark or _ANY_LABEL.fullmatch(_key(first.cell(row)))):
            break
        above = [cell for cell in first.cells(slice(min(row, _ROWS_TO_TRY))) if not is_blank(cell)]
        is_under_gap = table.row_numbers[row] - table.row_numbers[row - 1] > usual_step
        is_apart = (
            is_under_gap
            or 2 * sum(map(_is_word, above)) < len(above)
            or any(column.cell(row) is UNCALCULATED for column in filled)
        )
        if is_apart and np.count_nonzero(first.codes == first.codes[row]) == 1:
            start = row
    return np.arange(start, len(table))


def _labelled(column: Column) -> Mask:
    return column.where([bool(_ANY_LABEL.fullmatch(_key(cell))) for cell in column.others])


def _blanks(column: Column) -> Mask:
    return np.isnan(column.numbers) & ~column.where([not is_blank(cell) for cell in column.others])


def _is_word(cell: Cell) -> bool:
    return meaning_of(cell).type is CellType.WORD


def _as_number(cell: Cell) -> Meaning:
    measurement = split_unit(cell) if isinstance(cell, str) else None
    return meaning_of(measurement[0] if measurement else cell)


def _amounts(column: Column) -> Floats:
    """Near enough to recognise a total: ambiguous text is read as most of its column can be."""
    meanings = [_as_number(cell) for cell in column.others]
    both = np.array([(each.american, each.european) for each in meanings]).reshape(-1, 2)
    amounts = column.filled(both[:, np.isnan(both).sum(axis=0).argmin()])
    return np.where(np.abs(amounts) < 1e100, amounts, np.nan) if (np.abs(amounts) >= 1e100).any() else amounts


def _key(cell: Cell) -> str:
    return match_key(cell).rstrip(":.") if isinstance(cell, str) else ""
