"""From rows of cells to a Table, in the same way for a file, a live range and data in memory."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, tee

from xlnn.errors import DataError
from xlnn.options import ReadOptions
from xlnn.tables import limits
from xlnn.tables.assembly import Block, assemble, block_of
from xlnn.tables.cells import Cell, Row, is_blank
from xlnn.tables.header import ROWS_TO_SEARCH, Head, find_head
from xlnn.tables.table import Origin, Table

_CELLS_AT_ONCE = 200_000


def table_from_cells(
    rows: Iterable[Sequence[Cell]],
    *,
    sheet: str,
    row_numbers: Iterable[int],
    column_numbers: Sequence[int],
    formula_columns: Collection[int] = (),
    from_1904: bool = False,
    header_is_first: bool = False,
    options: ReadOptions | None = None,
) -> Table:
    """The table in a live range. Rows and columns go by their numbers on the sheet, from 1.

    Cells are Values (so numbers are floats), dates and times. `formula_columns` hold NN formulas.
    In an Excel Table the header is first; elsewhere it is searched for.
    """
    origin = Origin(sheet, "sheet", options or ReadOptions(), from_1904)
    table = table_from_rows(
        origin, map(Row, row_numbers, rows), column_numbers, header_is_first=header_is_first
    )
    return with_nn_formulas(table, formula_columns)


def table_from_rows(
    origin: Origin, rows: Iterable[Row], column_numbers: Sequence[int] = (), *, header_is_first: bool = False
) -> Table:
    rows, ahead = tee(rows)
    first = list(islice(filled_rows(ahead), ROWS_TO_SEARCH))
    del ahead  # or every row would be kept for it
    head = Head(0, first[0], first[1:]) if first and header_is_first else find_head(origin, first)
    body = (row for row in rows if row.number > head.header.number)
    kept = _rows_in_memory(origin, head.header, body) if origin.medium == "memory" else filled_rows(body)
    return assemble(origin, head, _blocks(origin, kept), column_numbers)


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if not all(map(is_blank, row.cells)))


def with_nn_formulas(table: Table, column_numbers: Collection[int]) -> Table:
    columns = tuple(replace(each, has_nn_formula=each.number in column_numbers) for each in table.columns)
    return replace(table, columns=columns)


def _rows_in_memory(origin: Origin, header: Row, rows: Iterable[Row]) -> Iterator[Row]:
    """A row of blanks is kept, so that predictions line up with the caller's rows."""
    for row in rows:
        if not all(map(is_blank, row.cells[len(header.cells) :])):
            raise DataError(
                f"{origin.line(row.number)} has {len(row.cells):,} values, but the header has "
                f"{len(header.cells):,}. Remove the extra values, or name their column."
            )
        if row.cells:
            yield row


def _blocks(origin: Origin, rows: Iterable[Row]) -> Iterator[Block]:
    batch: list[Row] = []
    width = cells = 0
    for row in rows:
        batch.append(row)
        width, cells = max(width, len(row.cells)), cells + len(row.cells)
        if len(batch) * width >= _CELLS_AT_ONCE:
            limits.check_cells(str(origin), cells)
            yield block_of(batch)
            batch, width = [], 0
    yield block_of(batch)
