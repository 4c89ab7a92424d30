"""Putting a Table together from its header and blocks of rows, whichever reader they come from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from xlnn.arrays import Floats, Indices
from xlnn.errors import DataError
from xlnn.messages import counted
from xlnn.tables import limits
from xlnn.tables.cells import UNCALCULATED, Cell, Column, ColumnBuilder, Row, is_blank
from xlnn.tables.footer import without_extra_rows
from xlnn.tables.header import Head, check_unique, name_in
from xlnn.tables.table import Origin, Table, conventions_in


class Block(NamedTuple):
    """Some rows that are not empty, column by column."""

    row_numbers: Sequence[int] | Indices
    columns: Iterable[Sequence[Cell] | Floats]


def block_of(rows: Sequence[Row], filler: Cell = None) -> Block:
    return Block([row.number for row in rows], zip_longest(*(row.cells for row in rows), fillvalue=filler))


def assemble(
    origin: Origin, head: Head, blocks: Iterable[Block], column_numbers: Sequence[int] = ()
) -> Table:
    """The table under a header. Columns are numbered from 1 unless their numbers are given."""
    names = {place: name for place, cell in enumerate(head.header.cells) if (name := name_in(cell))}

    def number(place: int) -> int:
        return column_numbers[place] if column_numbers else place + 1

    if UNCALCULATED in head.header.cells:
        raise uncalculated(origin.address(head.header.number, number(head.header.cells.index(UNCALCULATED))))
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
    table = Table(origin, columns, head.header.number, row_numbers, conventions_in(head.rows))
    if head.titles:
        table = table.noting(f"Left out {counted(head.titles, 'row')} above the header.")
    if not origin.keeps_totals:
        table = without_extra_rows(table)
    for column in table.columns:
        _check_cells(table, column)
    return table


def uncalculated(address: str) -> DataError:
    return DataError(f"{address} is {UNCALCULATED}. Open the workbook in Excel and save it first.")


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
