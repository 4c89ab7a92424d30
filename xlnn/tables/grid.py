"""From rows of cells to a Table, in the same way for a file, a live range and data in memory."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np

from xlnn.arrays import Floats, Indices
from xlnn.errors import DataError
from xlnn.options import ReadOptions
from xlnn.tables import limits
from xlnn.tables.cells import Cell, Column, ColumnBuilder, Row, is_blank
from xlnn.tables.footer import without_extra_rows
from xlnn.tables.header import ROWS_TO_SEARCH, check_header, check_unique, find_header, name_in
from xlnn.tables.table import Origin, Table, styles_in
from xlnn.tables.wording import counted

_CELLS_AT_ONCE = 200_000


class Block(NamedTuple):
    """Some rows that are not empty, column by column."""

    row_numbers: Sequence[int] | Indices
    columns: Iterable[Sequence[Cell] | Floats]


class Head(NamedTuple):
    """The top of a table."""

    titles: int
    header: Row
    rows: Sequence[Row]
    """The first rows under the header."""


def table_from_cells(
    rows: Iterable[Sequence[Cell]],
    *,
    sheet: str,
    row_numbers: Iterable[int],
    column_numbers: Sequence[int],
    hidden_rows: Collection[int] = (),
    formula_columns: Collection[int] = (),
    from_1904: bool = False,
    options: ReadOptions | None = None,
) -> Table:
    """The table in a live range. Rows and columns go by their numbers on the sheet, from 1.

    Cells are Values (so numbers are floats), dates and times. `formula_columns` hold NN formulas.
    """
    origin = Origin(sheet, "sheet", options or ReadOptions(), from_1904)
    table = table_from_rows(origin, map(Row, row_numbers, rows), column_numbers)
    return with_marks(table, hidden_rows, formula_columns)


def table_from_rows(
    origin: Origin, rows: Iterable[Row], column_numbers: Sequence[int] = (), *, header_is_first: bool = False
) -> Table:
    filled = filled_rows(rows)
    first = list(islice(filled, ROWS_TO_SEARCH))
    head = Head(0, first[0], first[1:]) if first and header_is_first else find_head(origin, first)
    return assemble(origin, head, _blocks(chain(head.rows, filled)), column_numbers)


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if not all(map(is_blank, row.cells)))


def find_head(origin: Origin, rows: Sequence[Row]) -> Head:
    if not rows:
        raise DataError(f"{origin} is empty. It needs a row of column names, and the data under it.")
    for row in rows[:ROWS_TO_SEARCH]:
        limits.check_size(str(origin), 0, sum(not is_blank(cell) for cell in row.cells))
    place = find_header(rows)
    check_header(origin, rows[place:])
    return Head(place, rows[place], rows[place + 1 :])


def assemble(
    origin: Origin, head: Head, blocks: Iterable[Block], column_numbers: Sequence[int] = ()
) -> Table:
    """The table under a header. Columns are numbered from 1 unless their numbers are given."""
    names = {place: name for place, cell in enumerate(head.header.cells) if (name := name_in(cell))}

    def number(place: int) -> int:
        return column_numbers[place] if column_numbers else place + 1

    check_unique(origin, head.header.number, {number(place): name for place, name in names.items()})
    builders, row_numbers = _collect(origin, names, blocks)
    if not len(row_numbers):
        raise DataError(
            f"{origin} has names in row {head.header.number}, but no rows under them. Add the data."
        )
    columns = tuple(
        builders[place].column(names.get(place, ""), number(place), len(row_numbers))
        for place in sorted(builders)
    )
    table = Table(origin, columns, head.header.number, row_numbers, styles_in(head.rows))
    for column in columns:
        _check_lengths(table, column)
    if head.titles:
        table = table.noting(f"Left out {counted(head.titles, 'row')} above the header.")
    return without_extra_rows(table)


def with_marks(table: Table, hidden_rows: Collection[int], formula_columns: Collection[int]) -> Table:
    """The table with what only a sheet knows about it."""
    columns = tuple(replace(each, has_nn_formula=each.number in formula_columns) for each in table.columns)
    table = replace(table, columns=columns)
    hidden = int(np.isin(table.row_numbers, list(hidden_rows)).sum())
    return table.noting(f"Used {counted(hidden, 'hidden row')} like any other.") if hidden else table


def _blocks(rows: Iterable[Row]) -> Iterator[Block]:
    batch: list[Row] = []
    width = 0
    for row in rows:
        batch.append(row)
        width = max(width, len(row.cells))
        if len(batch) * width >= _CELLS_AT_ONCE:
            yield block_of(batch)
            batch, width = [], 0
    yield block_of(batch)


def block_of(rows: Sequence[Row], filler: Cell = None) -> Block:
    return Block([row.number for row in rows], zip_longest(*(row.cells for row in rows), fillvalue=filler))


def _collect(
    origin: Origin, named: Iterable[int], blocks: Iterable[Block]
) -> tuple[dict[int, ColumnBuilder], Indices]:
    builders = defaultdict(ColumnBuilder, {place: ColumnBuilder() for place in named})
    row_numbers, rows = [np.arange(0)], 0
    for block in blocks:
        for place, cells in enumerate(block.columns):
            if place in builders or not _is_empty(cells):
                limits.check_size(str(origin), rows + len(cells), len(builders) + (place not in builders))
                builders[place].put(rows, cells)
        row_numbers.append(np.asarray(block.row_numbers, dtype=np.intp))
        rows += len(block.row_numbers)
    return builders, np.concatenate(row_numbers)


def _is_empty(cells: Sequence[Cell] | Floats) -> bool:
    return bool(np.isnan(cells).all()) if isinstance(cells, np.ndarray) else all(map(is_blank, cells))


def _check_lengths(table: Table, column: Column) -> None:
    too_long = [isinstance(cell, str) and len(cell) > limits.LONGEST_FIELD for cell in column.others]
    if len(column.name) > limits.LONGEST_FIELD:
        raise limits.long_field(table.origin.address(table.header_number, column.number))
    if any(too_long):
        row_number = table.row_numbers[column.where(too_long).argmax()]
        raise limits.long_field(table.origin.address(row_number, column.number))
