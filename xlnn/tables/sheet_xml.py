"""A worksheet's cells, streamed from its XML."""

import datetime as dt
import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, iterparse

from openpyxl.utils.cell import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import from_excel, from_ISO8601
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import MAX_COLUMN, SHEET_MAIN_NS

from xlnn.tables import limits
from xlnn.tables.cells import UNCALCULATED, Cell, Row
from xlnn.values import ErrorValue

_ROW, _CELL, _VALUE, _FORMULA, _INLINE, _STRING, _TEXT, _RUN = (
    f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("row", "c", "v", "f", "is", "si", "t", "r")
)
_MOST_LOOSE_ELEMENTS = 3_000_000  # such as links and merged cells, which the parser keeps
NN_FORMULA = re.compile(r"\bNN(?:PREDICT(?:_PY)?|PROBA|INTERVAL|CHECK|TRAIN|EVALUATE)\s*\(", re.IGNORECASE)


class Lookups(NamedTuple):
    """The strings, date styles and epoch that all of a workbook's sheets use."""

    strings: Sequence[str]
    date_styles: Container[int]
    duration_styles: Container[int]
    epoch: dt.datetime


class Bounds(NamedTuple):
    """A rectangle of cells, with its edges included and counted from 1."""

    first_column: int = 1
    first_row: int = 1
    last_column: int = MAX_COLUMN
    last_row: int = limits.MOST_ROWS


@dataclass
class SheetFacts:
    """What a sheet says besides its values."""

    hidden_rows: list[int] = field(default_factory=list)
    last_nn_formula: dict[int, int] = field(default_factory=dict)
    """The row of each column's last NN formula."""
    zero_formulas: dict[int, int] | None = field(default_factory=dict)
    """A column for each row with a formula. None once any formula has a result besides 0."""


class SheetParser:
    def __init__(self, place: str, lookups: Lookups, bounds: Bounds, facts: SheetFacts) -> None:
        self._place = place
        self._lookups = lookups
        self._bounds = bounds
        self._facts = facts

    def rows(self, file: IO[bytes]) -> Iterator[Row]:
        number = cells_in_row = row_ended_at = 0
        for position, (_, element) in enumerate(iterparse(file)):
            if element.tag == _CELL:
                cells_in_row += 1
                if cells_in_row > MAX_COLUMN:
                    limits.check_size(self._place, 0, cells_in_row)
            elif position > row_ended_at + _MOST_LOOSE_ELEMENTS:
                raise ValueError("too many elements outside the rows")
            elif element.tag == _ROW:
                previous, number = number, int(float(element.get("r") or number + 1))
                cells_in_row, row_ended_at = 0, position
                if number <= previous:
                    raise ValueError("rows out of order")
                limits.check_size(self._place, number, 0)
                if number > self._bounds.last_row:
                    return
                if number >= self._bounds.first_row and (cells := self._cells(element, number)):
                    if element.get("hidden") in ("1", "true"):
                        self._facts.hidden_rows.append(number)
                    yield Row(number, cells)
                element.clear()

    def _cells(self, row: Element, number: int) -> list[Cell]:
        cells: list[Cell] = []
        column, first, last = 0, self._bounds.first_column, self._bounds.last_column
        for element in row:
            address = element.get("r")
            column = column_index_from_string(address.rstrip("0123456789")) if address else column + 1
            if not len(element) or not first <= column <= last:
                continue
            cell = self._value(element)
            if (formula := element.find(_FORMULA)) is not None:
                is_lost = cell is None and element.get("t") != "str"  # which is how "" is stored
                cell = self._result(formula, number, column, UNCALCULATED if is_lost else cell)
            if cell is not None:
                cells.extend([None] * (column - len(cells)))
                cells[column - 1] = cell
        return cells

    def _value(self, element: Element) -> Cell:
        kind, text = element.get("t", "n"), element.findtext(_VALUE)
        if kind == "inlineStr":
            return _rich_text(element, f"{_INLINE}/")
        if not text:
            return None
        if kind == "n":
            return self._number(float(text), int(element.get("s") or 0))
        if kind == "s":
            return self._lookups.strings[int(text)]
        if kind == "b":
            return text in ("1", "true")
        if kind == "d":
            return from_ISO8601(text)
        return ErrorValue(text) if kind == "e" else _unescaped(text)

    def _number(self, number: float, style: int) -> Cell:
        lookups = self._lookups
        if style not in lookups.date_styles:
            return number
        try:
            moment: Cell = from_excel(number, lookups.epoch, timedelta=style in lookups.duration_styles)
        except (OverflowError, ValueError):  # Excel shows ##### and calculates with the number
            return number
        return moment

    def _result(self, formula: Element, row: int, column: int, stored: Cell) -> Cell:
        """Record the formula. Earlier predictions need no result, as they are left out."""
        facts = self._facts
        if formula.text and NN_FORMULA.search(formula.text):
            last = range_boundaries(formula.attrib["ref"])[2] if "ref" in formula.attrib else None
            facts.last_nn_formula.update(dict.fromkeys(range(column, (last or column) + 1), row))
            return None if stored is UNCALCULATED else stored
        if stored is False or stored not in (0.0, dt.time()):
            facts.zero_formulas = None
        elif facts.zero_formulas is not None:
            facts.zero_formulas.setdefault(row, column)
        return stored


def shared_strings(file: IO[bytes]) -> Iterator[str]:
    """The workbook's strings. openpyxl cannot tell the text _x000D_ from the character it stands for."""
    for _, element in iterparse(file):
        if element.tag == _STRING:
            yield _rich_text(element, "")
            element.clear()


def _rich_text(element: Element, path: str) -> str:
    runs = [*element.findall(path + _TEXT), *element.findall(f"{path}{_RUN}/{_TEXT}")]
    return _unescaped("".join(run.text or "" for run in runs))


def _unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    return str(unescape(text)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
