"""A table of results, as CSV, as a workbook or as text to read."""

import csv
import datetime as dt
import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import BinaryIO

from openpyxl.utils.datetime import from_excel

from xlnn.errors import OutputError
from xlnn.files.paths import OutputFile
from xlnn.files.xlsx_table import write_table
from xlnn.sheets import ResultColumn, Style, styles
from xlnn.tables import Cell, guard, shown
from xlnn.values import LAST_SERIAL, SHEET_COLUMNS, SHEET_ROWS

PREDICTION_SUFFIXES = (".csv", ".xlsx")

_ROUNDING_FORMAT = re.compile(r"(?:#,##)?0\.?(?P<decimals>0*)(?P<ending>|%|E\+00)")


class ResultTable(ABC):
    """Rows under a header, to be written as CSV or as a workbook."""

    header: list[Cell]
    _looks: list[Style | None]

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _lines(self, are_typed: bool) -> Iterable[Sequence[Cell]]:
        """The rows: as a workbook's cells if `are_typed`, and otherwise as they were written."""

    def save(self, output: OutputFile) -> None:
        is_csv = output.suffix_among(*PREDICTION_SUFFIXES) == ".csv"
        with output.open() as stream:
            if is_csv:
                stream.write("\ufeff".encode())  # Excel needs the byte-order mark to read UTF-8
                self.write_csv(stream, "\r\n")
            else:
                self._write_workbook(stream)

    def write_csv(self, stream: BinaryIO, line_end: str = "\n") -> None:
        # csv quotes a field only for the characters of its own line end, so it must keep CR LF.
        lines = SimpleNamespace(write=lambda line: stream.write((line[:-2] + line_end).encode()))
        rows = itertools.chain([self.header], self._lines(are_typed=False))
        texts = ([guard(cell if isinstance(cell, str) else shown(cell)) for cell in row] for row in rows)
        csv.writer(lines).writerows(texts)

    def readable_lines(self) -> Iterator[list[str]]:
        """The header and the rows as text, with the results rounded as a workbook shows them."""
        for row in itertools.chain([self.header], self._lines(are_typed=False)):
            yield list(map(_readable, row, self._looks))

    def _write_workbook(self, stream: BinaryIO) -> None:
        if len(self) >= SHEET_ROWS or len(self.header) > SHEET_COLUMNS:
            raise OutputError(
                f"The predictions do not fit a sheet's {SHEET_ROWS:,} rows and {SHEET_COLUMNS:,} columns. "
                "Write them to a .csv file."
            )
        rows = iter(self._lines(are_typed=True))
        write_table(stream, "Predictions", self.header, rows, len(self), self._looks)


class ColumnsTable(ResultTable):
    """Whole columns, such as the best settings. Those that are shown as dates hold dates."""

    def __init__(self, columns: Sequence[ResultColumn]) -> None:
        self.columns: dict[str, list[Cell]] = {
            header: list(map(as_date, values) if style in (styles.DATE, styles.DATE_AND_TIME) else values)
            for header, values, style in columns
        }
        self.header = list(self.columns)
        self._looks = [column.style for column in columns]
        self._length = len(columns[0].values)

    def __len__(self) -> int:
        return self._length

    def _lines(self, are_typed: bool) -> Iterable[Sequence[Cell]]:
        return zip(*self.columns.values(), strict=True)


def as_date(serial: Cell) -> Cell:
    if not isinstance(serial, float) or not 1 <= serial <= LAST_SERIAL - 1:
        return serial
    moment = from_excel(serial)
    return moment.replace(microsecond=0) if isinstance(moment, dt.datetime) else serial


def _readable(cell: Cell, look: Style | None) -> str:
    number_format = _ROUNDING_FORMAT.fullmatch(look.number_format or "") if look else None
    if not (number_format and isinstance(cell, float)):
        return " ".join(shown(cell).split())
    kind = {"": "f", "%": "%", "E+00": "E"}[number_format["ending"]]
    return f"{cell:,.{len(number_format['decimals'])}{kind}}"
