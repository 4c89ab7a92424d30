"""A table with its predictions, as CSV or as a workbook."""

import csv
import datetime as dt
import itertools
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import BinaryIO

import numpy as np
from openpyxl.utils.datetime import from_excel

from xlnn.errors import OutputError
from xlnn.files.paths import OutputFile
from xlnn.files.reasons import reason_count, reasons_for
from xlnn.files.xlsx_table import FormattedNumber, write_table
from xlnn.model import Kind, Predictor, explain
from xlnn.plan import read_inputs
from xlnn.sheets import (
    Style,
    contribution_style,
    explanation_headers,
    free_headers,
    prediction_cells,
    prediction_headers,
    prediction_styles,
)
from xlnn.tables import Cell, Table, guard, shown
from xlnn.values import SHEET_COLUMNS, SHEET_ROWS

PREDICTION_SUFFIXES = (".csv", ".xlsx")

_LAST_DAY = 2_958_465  # Excel's, 31 December 9999
# Not +44123, 1E5, 00.5 or a whole number of over 15 digits, which a cell would change.
_FITS_A_NUMBER_CELL = re.compile(
    r"-?(?:[0-9]{1,15}|(?:0|[1-9][0-9]{0,14})?[.,][0-9]+(?:[eE][-+]?[0-9]+)?|[1-9][eE][-+][0-9]+)"
)
_ROUNDING_FORMAT = re.compile(r"(?:#,##)?0\.?(?P<decimals>0*)(?P<ending>|%|E\+00)")
_DIGITS_WITH_EXPONENT = 12
_HIDDEN_BY_GENERAL = re.compile(
    rf"-?(?:[0-9]{{{_DIGITS_WITH_EXPONENT},}}|[0-9]*[.,](?P<decimals>[0-9]{{0,14}}0))"
)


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
        write_csv(itertools.chain([self.header], self._lines(are_typed=False)), stream, line_end)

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


class PredictedTable(ResultTable):
    """Every row of a table in order, with its own columns and then its predictions."""

    def __init__(
        self,
        predictor: Predictor,
        table: Table,
        intervals: bool = False,
        contributions: bool = False,
        reasons: int | None = None,
        target: int = 0,
    ) -> None:
        """`target` is the index of the one that any contributions and reasons are for."""
        self._predictor = predictor
        self._table = table
        self._intervals = intervals
        self._predictions = predictor.predict(read_inputs(table, predictor.coding))
        self.checks = self._predictions.checks
        self.header = [*table.header, *prediction_headers(predictor, table.names, intervals)]
        self._looks = [None] * len(table.names) + prediction_styles(predictor, intervals)
        self._contributions = np.empty((len(table), 0))
        self._target = target
        self._reason_count = 0 if reasons is None else reason_count(predictor, reasons)
        self._explained = (
            explain(predictor, self.checks, target) if contributions or reasons else self._contributions
        )
        added = free_headers(
            (f"reason {index + 1}" for index in range(self._reason_count)), map(shown, self.header)
        )
        self.header += added
        self._looks += [None] * len(added)
        if contributions:
            self._contributions = self._explained
            self.header += explanation_headers(predictor, map(shown, self.header))
            self._looks += [contribution_style(predictor, target)] * self._contributions.shape[1]
        self.refused = int(self.checks.refused.sum())
        self.warned = sum(map(bool, self._predictions.notes)) - self.refused
        """How many rows have a prediction, and a note on why to doubt it."""

    def __len__(self) -> int:
        return len(self._table)

    def _lines(self, are_typed: bool) -> Iterable[Sequence[Cell]]:
        return self._rows(self._typed_rows() if are_typed else self._table.rows())

    def _typed_rows(self) -> Iterator[Sequence[Cell]]:
        """A text file's numbers become number cells, but a column of codes stays text."""
        table = self._table
        coding = self._predictor.coding
        if not table.reread:
            yield from table.typed_rows()
            return
        amounts = {table.find(column.name) for column in coding.number_columns.values()}
        amounts |= {table.find(column.name) for column in coding.targets if not column.labels}
        codes = _codes_among(
            table, [index for index, column in enumerate(table.columns) if column not in amounts]
        )
        for texts, cells in zip(table.rows(), table.typed_rows(), strict=True):
            row = list(map(_as_written, cells, texts))
            for index in codes:
                row[index] = texts[index]
            yield row

    def _rows(self, originals: Iterable[Sequence[Cell]]) -> Iterator[Sequence[Cell]]:
        dates = [target.kind is Kind.DATE for target in self._predictor.coding.targets]
        if self._intervals:
            dates += [is_date for is_date in dates for _ in ("low", "high")]
        date_indices = [index for index, is_date in enumerate(dates) if is_date]
        added = prediction_cells(self._predictor, self._predictions, self._intervals)
        lines = zip(originals, added, self._reasons(), self._contributions, strict=True)
        for cells, results, reasons, contributions in lines:
            row: list[Cell] = [*cells, *results, *reasons, *[None] * (self._reason_count - len(reasons))]
            row += (None if math.isnan(number) else number for number in contributions.tolist())
            for index in date_indices:
                row[len(cells) + index] = as_date(results[index])
            yield row

    def _reasons(self) -> Iterable[list[str]]:
        if not self._reason_count:
            return itertools.repeat([], len(self._table))
        return reasons_for(
            self._predictor, self._table, self._predictions, self._explained, self._target, self._reason_count
        )


def write_csv(rows: Iterable[Sequence[Cell]], stream: BinaryIO, line_end: str) -> None:
    # csv quotes a field only for the characters of its own line end, so it must keep CR LF.
    lines = SimpleNamespace(write=lambda line: stream.write((line[:-2] + line_end).encode()))
    texts = ([guard(cell if isinstance(cell, str) else shown(cell)) for cell in row] for row in rows)
    csv.writer(lines).writerows(texts)


def _readable(cell: Cell, look: Style | None) -> str:
    number_format = _ROUNDING_FORMAT.fullmatch(look.number_format or "") if look else None
    if not (number_format and isinstance(cell, float)):
        return " ".join(shown(cell).split())
    kind = {"": "f", "%": "%", "E+00": "E"}[number_format["ending"]]
    return f"{cell:,.{len(number_format['decimals'])}{kind}}"


def _codes_among(table: Table, indices: Sequence[int]) -> set[int]:
    """Those of a text file's columns that have a number which a cell would change."""
    if not indices:
        return set()
    return {
        index
        for texts, cells in zip(table.rows(), table.typed_rows(), strict=True)
        for index in indices
        if isinstance(cells[index], float) and not _FITS_A_NUMBER_CELL.fullmatch(str(texts[index]).strip())
    }


def _as_written(cell: Cell, text: Cell) -> Cell:
    """Excel's General format would show 1.10 as 1.1, and twelve digits with an exponent."""
    if not isinstance(cell, float):
        return cell
    text = str(text).strip()
    may_be_hidden = text.endswith("0") or len(text) >= _DIGITS_WITH_EXPONENT  # which spares most the pattern
    if not may_be_hidden or not (found := _HIDDEN_BY_GENERAL.fullmatch(text)):
        return cell
    number = FormattedNumber(cell)
    number.number_format = "0." + "0" * len(found["decimals"]) if found["decimals"] else "0"
    return number


def as_date(serial: Cell) -> Cell:
    if not isinstance(serial, float) or not 1 <= serial <= _LAST_DAY:
        return serial
    moment = from_excel(serial)
    return moment.replace(microsecond=0) if isinstance(moment, dt.datetime) else serial
