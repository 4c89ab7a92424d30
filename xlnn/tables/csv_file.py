"""The table in a CSV or other delimited text file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np

from xlnn.errors import DataError, OptionError
from xlnn.messages import Message, Option, counted
from xlnn.options import ReadOptions
from xlnn.tables import limits
from xlnn.tables.cells import Row, is_blank
from xlnn.tables.encoding import own_code_page
from xlnn.tables.grid import Batch, assemble, batch_of
from xlnn.tables.header import ROWS_TO_SEARCH, Head, find_head
from xlnn.tables.meaning import CellType, Convention
from xlnn.tables.plain_numbers import plain_fields, plain_lines
from xlnn.tables.table import Origin, Table, conventions_in
from xlnn.tables.text_file import Records, TextFile, all_rows, undecoded


def read_csv(path: Path, options: ReadOptions, wanted: Sequence[str], every_row: bool) -> Table:
    if options.sheet or options.range:
        raise OptionError(
            f"{path.name} is a text file, which has no sheets or ranges. Drop ",
            Option("sheet"),
            " and ",
            Option("range"),
            ".",
        )
    try:
        source = TextFile.inspect(path, options.encoding)
        origin = Origin(
            path.name, "text", options, delimiter=source.delimiter, wanted=wanted, every_row=every_row
        )
        with source.open() as file:
            records = Records(source, file)
            head = find_head(origin, _first_rows(records))
            _check_size_ahead(source, head)
            body = _Body(origin, head)
            table = assemble(origin, head, body.batches(records))
    except UnicodeError:
        raise undecoded(path, options.encoding) from None
    if not (options.encoding or source.encoding.startswith("utf") or source.encoding == own_code_page()):
        table = table.noting(
            Message(
                f"Read the text as {source.encoding}. If its letters look wrong, set ",
                Option("encoding"),
                ".",
            )
        )
    if short := int(np.isin(table.row_numbers, body.short_lines).sum()):
        table = table.noting(f"Filled out {counted(short, 'line')} shorter than the header with blanks.")
    return replace(table, reread=partial(all_rows, source), decimal_mark=body.decimal_mark)


def _first_rows(records: Records) -> list[Row]:
    rows: list[Row] = []
    for _ in records.batches():
        rows += records.rows()
        if len(rows) >= ROWS_TO_SEARCH or any(len(row.cells) > limits.MOST_COLUMNS for row in rows):
            break
    return rows


def _check_size_ahead(source: TextFile, head: Head) -> None:
    """Count the rows of a file that may be too large, before any memory is spent on them."""
    columns = sum(not is_blank(cell) for cell in head.header.cells)
    most_rows = min(limits.MOST_ROWS, limits.MOST_CELLS // columns)
    if source.most_lines <= most_rows:
        return
    lines_above_data = source.declares_delimiter + head.titles + len(head.groups) + 1 + len(head.units)
    rows = -lines_above_data
    in_quotes = False
    filler = source.delimiter + ' "\n'
    with source.open() as file:
        for line in file:
            in_quotes ^= line.count('"') % 2 == 1
            if not in_quotes and line.lstrip(filler):
                rows += 1
            if rows > most_rows:
                limits.check_size(source.path.name, rows, columns)


class _Body:
    """The lines under the header."""

    def __init__(self, origin: Origin, head: Head) -> None:
        self._origin = origin
        self._head = head
        self.decimal_mark = _decimal_mark(origin, head)
        self._fields = len(head.names)
        self._named = max(index for index, name in enumerate(head.names) if name) + 1
        # Some programs end every row but the header with a delimiter.
        self._most_fields = max([self._fields, *(len(row.cells) for row in head.rows[:1])])
        self.short_lines: list[int] = []

    def batches(self, records: Records) -> Iterator[Batch]:
        yield self._batch(self._head.rows)
        for lines in records.batches():
            numbers = plain_lines(lines, self._origin.delimiter, self.decimal_mark)
            if numbers is not None and numbers.shape[1] == self._fields:
                yield Batch(np.arange(len(lines)) + records.first_line, numbers.T)
            else:
                yield self._batch(records.rows())

    def _batch(self, rows: Sequence[Row]) -> Batch:
        for row in rows:
            if len(row.cells) < self._named:
                self.short_lines.append(row.number)
            elif len(row.cells) > self._fields:
                self._check_extra_fields(row)
        # Padding every row to the longest costs what the limit on cells is there to prevent.
        limits.check_cells(str(self._origin), len(rows) * max((len(row.cells) for row in rows), default=0))
        row_numbers, columns = batch_of(rows, filler="")
        return Batch(
            row_numbers, (plain_fields(cast(Sequence[str], fields), self.decimal_mark) for fields in columns)
        )

    def _check_extra_fields(self, row: Row) -> None:
        if len(row.cells) > self._most_fields or not all(map(is_blank, row.cells[self._fields :])):
            delimiter = {"\t": "tab", " ": "space"}.get(self._origin.delimiter, f'"{self._origin.delimiter}"')
            raise DataError(
                f"{self._origin.line(row.number)} has {len(row.cells):,} fields, but the header on line "
                f"{self._head.header.number} has {self._fields:,}. "
                f"Put quotes around any value with a {delimiter} in it, or name the extra column."
            )


def _decimal_mark(origin: Origin, head: Head) -> str:
    """The mark in plain numbers. Empty if it is not known yet, so that only whole numbers are plain."""
    convention = origin.chosen_convention(CellType.NUMBER) or conventions_in(head.rows).get(CellType.NUMBER)
    if convention is None:
        return "." if origin.delimiter == "," else ""
    return "," if convention is Convention.EUROPEAN else "."
