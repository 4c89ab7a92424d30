"""Rows that are not data: totals and other statistics, and remarks under the table.

A row goes if its numbers agree with a statistic of its group, or if it stands apart at the end.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import compress

import numpy as np

from xlnn.arrays import Floats, Indices, Mask
from xlnn.messages import counted
from xlnn.tables.cells import UNCALCULATED, Cell, Column, is_blank
from xlnn.tables.meaning import CellType, Meaning, meaning_of
from xlnn.tables.number_text import split_unit
from xlnn.tables.table import Table
from xlnn.values import match_key, mostly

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
_ANY_NAME = "|".join(f"({names})" for names in _NAMES.values())
_LABEL = re.compile(rf"(?:{_ANY_NAME})\b.*|.*\b(?:{_ANY_NAME})")
_OFTEN_TIED = (np.median, np.min, np.max)
_ROWS_TO_TRY = 20
_CELLS_OF_NOTE = 2
_HUGE = 1e100  # such amounts are left out, so that no sum or square overflows
_DISAGREES = -1.0
_MOST_ROUNDED = 0.02
"""How far a statistic may lie from its true value, in standard deviations."""
_TOTAL_TOLERANCE = 0.01
_UNLABELLED_TOLERANCE = 0.001
_TOWERING = 2.1
"""Times its group's largest number. The end of 1, 1, 2, 4, 8 is no total."""
_LONG_GROUP = 5


def without_summaries(table: Table) -> Table:
    """The table without its summaries and remarks. Each one that goes may bring another to light."""
    rows_before = len(table)
    while (rows := next(filter(len, _summaries(table)), None)) is not None:
        table = table.without(rows)
    left_out = rows_before - len(table)
    return table.noting(f"Left out {counted(left_out, 'row')} with totals or remarks.") if left_out else table


def _summaries(table: Table) -> Iterator[Indices]:
    """Suspects are tried together: those with a label such as Total, those with no label, and either end."""
    texts = [column for column in table.columns if column.others]
    labelled = [rows for column in texts if (rows := _labelled(column)).any()]
    together = [np.logical_or.reduce(labelled)] if len(labelled) > 1 else []
    ends = (np.arange(len(table)) == end for end in (len(table) - 1, 0))
    amounts = cache(_amounts)
    for suspects in (*together, *labelled, *map(_blanks, texts), *ends):
        if 0 < suspects.sum() < len(table) - 1:
            yield _agreeing(table, suspects, amounts)
    yield _set_apart(table)


def _agreeing(table: Table, suspects: Mask, amounts: Callable[[Column], Floats]) -> Indices:
    """The suspects that agree with their groups in a column where most do.

    One number may agree by chance, so it takes two signs. A blank where the data have none is one too.
    """
    is_data = ~suspects
    rows = np.flatnonzero(suspects)
    edges = np.flatnonzero(np.diff(is_data, prepend=False, append=False))
    data_codes = cache(lambda column: set(np.unique(column.codes[is_data]).tolist()))

    def signs_in(row: int) -> Floats:
        """For each column, by the rows above, those below or all: whichever fit best."""
        named = ((column, _statistic_in(column.cell(row))) for column in table.columns)
        statistic = next(
            (found for column, found in named if found and column.codes[row] not in data_codes(column)), None
        )
        below = int(np.searchsorted(edges, row, "right"))
        groups: list[slice | Mask] = [
            slice(*edges[edge : edge + 2]) for edge in (below - 2, below) if 0 <= edge < len(edges)
        ]
        if len(edges) > 2 and row in (rows[0], *rows[-_ROWS_TO_TRY:]):  # it may be a grand total
            groups.append(is_data)
        is_number = [_as_number(column.cell(row)).type is CellType.NUMBER for column in table.columns]
        numbers = list(map(amounts, compress(table.columns, is_number)))
        signs = np.full(len(is_number), _DISAGREES)
        found = np.array(
            [[_compare(values[row], values[group], statistic) for values in numbers] for group in groups]
        )
        best = found[(found + 1).sum(axis=1).argmax()]
        most_agree = 2 * (best >= 0).sum() > len(best)
        if statistic in (np.sum, None) or most_agree:  # a total also holds rates and means
            signs[is_number] = best
        return signs

    for tried in (rows[:_ROWS_TO_TRY], rows):
        signs = np.array([signs_in(row) for row in tried.tolist()])
        most_agree = 2 * (signs >= 0).sum(axis=0) > len(tried)
        half_give_a_sign = 2 * (signs > 0).sum(axis=0) >= len(tried)
        signs = signs[:, most_agree & half_give_a_sign]
        if not signs.size:
            return rows[:0]
    rows = rows[(signs >= 0).any(axis=1)]
    has_gap = any(blanks[rows].any() and not blanks[is_data].any() for blanks in map(_blanks, table.columns))
    return rows if signs.clip(0).sum() + has_gap >= 2 else rows[:0]


def _compare(number: float, group: Floats, statistic: _Statistic | None) -> float:
    """How strong a sign one number is, unless it disagrees. To equal a group of one is no sign."""
    group = group[~np.isnan(group)]
    if not len(group):
        return _DISAGREES
    if statistic is None or statistic is np.sum:
        return _compare_to_total(number, group, is_labelled=statistic is not None)
    if abs(number - statistic(group)) > _MOST_ROUNDED * group.std() + 1e-9 * abs(number):
        return _DISAGREES
    return float(np.ptp(group) > 0) / (2 if statistic in _OFTEN_TIED else 1)


def _compare_to_total(number: float, group: Floats, is_labelled: bool) -> float:
    total = group.sum()
    tolerance = _TOTAL_TOLERANCE if is_labelled else _UNLABELLED_TOLERANCE
    is_sum = number and abs(number - total) <= tolerance * abs(total)
    times_largest = abs(number) / (np.abs(group).max() or np.inf)
    if not is_labelled:
        return float(times_largest > _TOWERING) if is_sum else _DISAGREES
    is_long = len(group) >= _LONG_GROUP
    if is_long and times_largest > _TOWERING and abs(number) > abs(total) / 2:  # even if rows came or went
        return 2
    if not is_sum:
        return _DISAGREES
    has_several_terms = np.count_nonzero(group) > 1
    stands_out = is_long and times_largest > 1
    return float(has_several_terms) + float(stands_out)


def _set_apart(table: Table) -> Indices:
    """The last rows, if all are remarks or labelled summaries, and start under a gap or among numbers."""
    start = len(table)
    steps = np.diff(table.row_numbers)
    for row in range(len(table) - 1, max(0, len(table) - _ROWS_TO_TRY), -1):
        filled = [column for column in table.columns if not is_blank(column.cell(row))]
        if not filled:
            continue
        first = filled[0]
        is_remark = filled == [table.columns[0]] and len(table.columns) > 1
        is_plain = is_remark or bool(_statistic_in(first.cell(row)))
        if not _is_word(first.cell(row)) or not (is_plain or _is_note(table, row, filled)):
            break
        are_words = is_plain or all(_is_word(column.cell(row)) for column in filled)
        is_apart = steps[row - 1] > np.median(steps) or (are_words and _is_under_amounts(first, row))
        rest = [column.cell(row) for column in filled[1:]]
        lacks_results = bool(rest) and all(cell in (UNCALCULATED, 0) for cell in rest)
        if (is_apart or lacks_results) and np.count_nonzero(first.codes == first.codes[row]) == 1:
            start = row
    return np.arange(start, len(table))


def _is_note(table: Table, row: int, filled: list[Column]) -> bool:
    """Such as "Source | Ticket office": two cells, with words where the table has amounts, or no amount."""
    if len(filled) != _CELLS_OF_NOTE:
        return False
    words = [column for column in filled if _is_word(column.cell(row))]
    is_sparse = words == filled and len(table.columns) >= 2 * _CELLS_OF_NOTE
    return is_sparse or any(_is_under_amounts(column, row) for column in words)


def _is_under_amounts(column: Column, row: int) -> bool:
    cells = (cell for cell in column.cells(slice(min(row, _ROWS_TO_TRY))) if not is_blank(cell))
    return mostly(not _is_word(cell) for cell in cells)


def _statistic_in(cell: Cell) -> _Statistic | None:
    """The statistic that a label such as East Total or Average of Sales starts or ends with."""
    match = _LABEL.fullmatch(match_key(cell).rstrip(":.")) if isinstance(cell, str) else None
    return list(_NAMES)[(match.lastindex - 1) % len(_NAMES)] if match and match.lastindex else None


def names_a_summary(cell: Cell) -> bool:
    return _statistic_in(cell) is not None


def _labelled(column: Column) -> Mask:
    return column.where(list(map(names_a_summary, column.others)))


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
    both = np.array([(meaning.american, meaning.european) for meaning in meanings]).reshape(-1, 2)
    amounts = column.filled(both[:, np.isnan(both).sum(axis=0).argmin()])
    is_huge = np.abs(amounts) >= _HUGE
    return np.where(is_huge, np.nan, amounts) if is_huge.any() else amounts
