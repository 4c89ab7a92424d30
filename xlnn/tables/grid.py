"""From rows of cells to a Table, in the same way for a file, a live range and data in memory."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, tee, zip_longest
from typing import NamedTuple

import numpy as np

from xlnn.arrays import Floats, Indices
from xlnn.errors import DataError
from xlnn.messages import counted
from xlnn.options import ReadOptions
from xlnn.tables import limits
from xlnn.tables.cells import UNCALCULATED, Bounds, Cell, Column, ColumnBuilder, Row, is_blank, name_key
from xlnn.tables.header import ROWS_TO_SEARCH, Head, find_head, name_in
from xlnn.tables.summary_rows import without_summaries
from xlnn.tables.table import Origin, Table, conventions_in
from xlnn.values import SHEET_COLUMNS, free_name, match_key

_CELLS_AT_ONCE = 200_000


class Batch(NamedTuple):
    """Some rows that are not empty, column by column."""

    row_numbers: Sequence[int] | Indices
    columns: Iterable[Sequence[Cell] | Floats]


class _Cover(NamedTuple):
    """The values that a merged cell puts into each of its rows, from the index `start` on."""

    last_row: int
    start: int
    values: list[Cell]


def table_from_cells(
    rows: Iterable[Sequence[Cell]],
    *,
    sheet: str,
    row_numbers: Iterable[int],
    column_numbers: Sequence[int],
    formula_columns: Collection[int] = (),
    from_1904: bool = False,
    header_is_first: bool = False,
    merges: Sequence[Bounds] = (),
    options: ReadOptions | None = None,
    every_row: bool = False,
) -> Table:
    """The table in a live range. Rows and columns go by their numbers on the sheet, from 1.

    Cells are Values (so numbers are floats), dates and times. `formula_columns` hold NN formulas.
    In an Excel Table the header is first; elsewhere it is searched for.
    """
    origin = Origin(sheet, "sheet", options or ReadOptions(), from_1904, every_row=every_row)
    table = table_from_rows(
        origin, map(Row, row_numbers, rows), column_numbers, header_is_first=header_is_first, merges=merges
    )
    return with_nn_formulas(table, formula_columns)


def table_from_rows(
    origin: Origin,
    rows: Iterable[Row],
    column_numbers: Sequence[int] = (),
    *,
    header_is_first: bool = False,
    merges: Sequence[Bounds] = (),
) -> Table:
    rows, ahead = tee(rows)
    first = list(islice(filled_rows(ahead), ROWS_TO_SEARCH))
    del ahead  # or every row would be kept for it
    if first and header_is_first:
        head = Head(0, first[0], first[1:])
    else:
        head = find_head(origin, first, list(with_merged_cells(first, merges, column_numbers)))
    body = (row for row in rows if row.number > head.last_number)
    kept = _rows_in_memory(origin, head.header, body) if origin.medium == "memory" else filled_rows(body)
    batches = _batches(origin, with_merged_cells(kept, merges, column_numbers))
    return replace(assemble(origin, head, batches, column_numbers), merges=merges)


def with_merged_cells(
    rows: Iterable[Row], merges: Sequence[Bounds], column_numbers: Sequence[int] = ()
) -> Iterator[Row]:
    """The rows with a merged cell's value in each cell that it covers, unless it is a title."""
    starting = defaultdict(list)
    for merge in merges:
        starting[merge.first_row].append(merge)
    numbers = column_numbers or range(1, SHEET_COLUMNS + 1)
    covering: list[_Cover] = []
    for row in rows:
        covering = [cover for cover in covering if cover.last_row >= row.number]
        for merge in starting.get(row.number, ()):
            start = bisect_left(numbers, merge.first_column)
            stop = bisect_right(numbers, merge.last_column)
            if start >= min(stop, len(row.cells)) or numbers[start] != merge.first_column:
                continue  # its value lies outside the range
            is_alone = not covering and all(map(is_blank, (*row.cells[:start], *row.cells[stop:])))
            if not (is_alone and stop > start + 1):
                covering.append(_Cover(merge.last_row, start, [row.cells[start]] * (stop - start)))
        if covering:
            cells = list(row.cells)
            for _, start, values in covering:
                cells += [None] * (start - len(cells))
                cells[start : start + len(values)] = values
            row = Row(row.number, cells)
        yield row


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if not all(map(is_blank, row.cells)))


def with_nn_formulas(table: Table, column_numbers: Collection[int]) -> Table:
    columns = tuple(
        replace(column, has_nn_formula=column.number in column_numbers) for column in table.columns
    )
    return replace(table, columns=columns)


def _rows_in_memory(origin: Origin, header: Row, rows: Iterable[Row]) -> Iterator[Row]:
    """The rows of data in memory. A row of blanks is kept, so that predictions line up."""
    for row in rows:
        if not all(map(is_blank, row.cells[len(header.cells) :])):
            raise DataError(
                f"{origin.line(row.number)} has {len(row.cells):,} values, but the header has "
                f"{len(header.cells):,}. Remove the extra values, or name their column."
            )
        if row.cells:
            yield row


def _batches(origin: Origin, rows: Iterable[Row]) -> Iterator[Batch]:
    batch: list[Row] = []
    width = 0
    cells = 0
    for row in rows:
        batch.append(row)
        width = max(width, len(row.cells))
        cells += len(row.cells)
        if len(batch) * width >= _CELLS_AT_ONCE:
            limits.check_cells(str(origin), cells)
            yield batch_of(batch)
            batch = []
            width = 0
    yield batch_of(batch)


def batch_of(rows: Sequence[Row], filler: Cell = None) -> Batch:
    return Batch([row.number for row in rows], zip_longest(*(row.cells for row in rows), fillvalue=filler))


def assemble(
    origin: Origin, head: Head, batches: Iterable[Batch], column_numbers: Sequence[int] = ()
) -> Table:
    """The table under a header. Columns are numbered from 1 unless their numbers are given."""
    names = {index: name for index, name in enumerate(head.names) if name}

    def number(index: int) -> int:
        return column_numbers[index] if column_numbers else index + 1

    if UNCALCULATED in head.header.cells:
        raise uncalculated(origin.address(head.header.number, number(head.header.cells.index(UNCALCULATED))))
    builders, row_numbers = _collect(origin, names, batches)
    if not len(row_numbers):
        raise DataError(
            f"{origin} has names in row {head.header.number}, but no rows under them. Add the data."
        )
    headings = dict(enumerate(map(name_in, head.header.cells)))
    columns = [
        replace(
            builders[index].column(names.get(index, ""), number(index), len(row_numbers)),
            heading=headings.get(index, ""),
        )
        for index in sorted(builders)
    ]
    table = Table(
        origin, _numbering_repeats(columns), head.header.number, row_numbers, conventions_in(head.rows)
    )
    if head.titles:
        table = table.noting(f"Left out {counted(head.titles, 'row')} above the header.")
    if head.units:
        table = table.noting(
            f"Left out {counted(len(head.units), 'row')} of units or other words under the header."
        )
    if not (origin.every_row and origin.medium == "memory"):
        table = _without_repeated_header(table, head, sorted(builders))
    # A total needs no stored result, even where it stays.
    lacks_results = any(UNCALCULATED in column.others for column in table.columns)
    data = without_summaries(table) if lacks_results or not origin.every_row else table
    for column in data.columns:
        _check_cells(data, column)
    return table if origin.every_row else data


def _without_repeated_header(table: Table, head: Head, indices: Sequence[int]) -> Table:
    """A report may have its header again on each page."""
    repeats = np.zeros(len(table), bool)
    for row in (*head.groups, head.header, *head.units):
        keys = {
            index: match_key(cell)
            for index, cell in enumerate(row.cells)
            if isinstance(cell, str) and cell.strip()
        }
        is_same = np.full(len(table), len(keys) > 1)
        for index, column in zip(indices, table.columns, strict=True):
            if index in keys and is_same.any():
                is_same &= column.where(
                    [isinstance(cell, str) and match_key(cell) == keys[index] for cell in column.others]
                )
        repeats |= is_same
    if not repeats.any():
        return table
    return table.without(np.flatnonzero(repeats)).noting(
        f"Left out {counted(int(repeats.sum()), 'row')} with the header over again."
    )


def _numbering_repeats(columns: Sequence[Column]) -> tuple[Column, ...]:
    """A repeated name does no harm until its column is used, so meanwhile it becomes Remark (2)."""
    first_with = {name_key(column.name): column.number for column in reversed(columns)}
    taken = set(first_with)
    numbered = []
    for column in columns:
        if column.name and (first := first_with[name_key(column.name)]) != column.number:
            name = free_name(
                column.name, partial("{} ({})".format, column.name), lambda name: name_key(name) in taken
            )
            taken.add(name_key(name))
            column = replace(column, name=name, repeats=first)
        numbered.append(column)
    return tuple(numbered)


def uncalculated(address: str) -> DataError:
    return DataError(f"{address} is {UNCALCULATED}. Open the workbook in Excel and save it first.")


def _collect(
    origin: Origin, named: Iterable[int], batches: Iterable[Batch]
) -> tuple[dict[int, ColumnBuilder], Indices]:
    builders = defaultdict(ColumnBuilder, {index: ColumnBuilder() for index in named})
    row_numbers = [np.arange(0)]
    rows = 0
    for batch in batches:
        for index, cells in enumerate(batch.columns):
            if index in builders or not _is_empty(cells):
                builder = builders[index]
                limits.check_size(str(origin), rows + len(cells), len(builders))
                builder.put(rows, cells)
        row_numbers.append(np.asarray(batch.row_numbers, dtype=np.intp))
        rows += len(batch.row_numbers)
    return builders, np.concatenate(row_numbers)


def _is_empty(cells: Sequence[Cell] | Floats) -> bool:
    return bool(np.isnan(cells).all()) if isinstance(cells, np.ndarray) else all(map(is_blank, cells))


def _check_cells(table: Table, column: Column) -> None:
    def first(chosen: list[bool]) -> str:
        return table.address(int(column.where(chosen).argmax()), column)

    if len(column.name) > limits.LONGEST_FIELD:
        raise limits.long_field(table.header_address(column))
    too_long = [isinstance(cell, str) and len(cell) > limits.LONGEST_FIELD for cell in column.others]
    if any(too_long):
        raise limits.long_field(first(too_long))
    is_uncalculated = [cell is UNCALCULATED for cell in column.others]
    if column.name and any(is_uncalculated):
        raise uncalculated(first(is_uncalculated))
