"""A text file's records, with the lines they start on."""

import csv
from collections.abc import Iterator
from typing import TYPE_CHECKING, TextIO

from xlnn.errors import DataError
from xlnn.tables import limits
from xlnn.tables.cells import Row
from xlnn.tables.csv_dialect import TextFile
from xlnn.tables.files import refusing_unreadable
from xlnn.tables.formula_guard import unguard

if TYPE_CHECKING:
    from _csv import Reader

_CHARACTERS_AT_ONCE = 1 << 18  # few enough to stay in the processor's cache
_LINES_AT_ONCE = 500  # for wide tables, as each batch costs a few calls for every column


class Records:
    """Hands out the file in batches of lines, which the caller may parse more quickly than `rows` can."""

    def __init__(self, source: TextFile, file: TextIO) -> None:
        self._source = source
        self._file = file
        self._lines: list[str] = []
        self.first_line = 1
        if source.declares_delimiter:
            self._lines.append(file.readline())

    def batches(self) -> Iterator[list[str]]:
        size = _CHARACTERS_AT_ONCE // 4  # the first batch holds the header, so it goes the slow way
        while True:
            self.first_line += len(self._lines)
            self._lines = self._file.readlines(size)
            if not self._lines:
                return
            size = max(_CHARACTERS_AT_ONCE, min(_LINES_AT_ONCE * len(self._lines[-1]), limits.SCAN_BYTES))
            yield self._lines

    def rows(self) -> list[Row]:
        """The batch's records that are not empty. A quoted field may run on into further lines."""
        rows, start = [], 0
        reader = self._reader(self._lines_and_more())
        while start < len(self._lines):
            try:
                fields = next(reader)
            except csv.Error:  # a field has passed the csv module's own limit, which is above ours
                place = self._place(start)
                raise (
                    _unclosed(place) if reader.line_num > start + 1 else limits.long_field(place)
                ) from None
            if reader.line_num > start + 1:
                self._check_closed(start, reader.line_num)
            if any(map(str.strip, fields)):
                guarded = "'" in self._lines[start] or reader.line_num > start + 1
                rows.append(Row(self.first_line + start, list(map(unguard, fields)) if guarded else fields))
            start = reader.line_num
        return rows

    def _lines_and_more(self) -> Iterator[str]:
        yield from self._lines
        while line := self._file.readline():
            self._lines.append(line)
            yield line
        yield "\n"  # so that a quote left open on the last line spans two, like any other

    def _check_closed(self, start: int, end: int) -> None:
        """An unclosed quote swallows lines up to the next quote, which then has text right after it."""
        try:
            list(self._reader(iter(self._lines[start:end]), strict=True))
        except csv.Error:
            raise _unclosed(self._place(start)) from None

    def _reader(self, lines: Iterator[str], strict: bool = False) -> "Reader":
        source = self._source
        return csv.reader(
            lines, delimiter=source.delimiter, skipinitialspace=source.has_spaces, strict=strict
        )

    def _place(self, start: int) -> str:
        return f"{self._source.path.name} line {self.first_line + start}"


def all_rows(source: TextFile) -> Iterator[Row]:
    with refusing_unreadable(source.path), source.open() as file:
        records = Records(source, file)
        for _ in records.batches():
            yield from records.rows()


def _unclosed(place: str) -> DataError:
    return DataError(f'{place} opens a quote (") that is never closed. Close it, or remove it.')
