"""A worksheet's cells, streamed from its XML, and the strings and styles that they refer to."""

import datetime as dt
import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.cell import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import from_excel, from_ISO8601, to_excel
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import MAX_COLUMN, SHEET_MAIN_NS

from xlnn.tables import limits
from xlnn.tables.cells import UNCALCULATED, Bounds, Cell, Row
from xlnn.values import ErrorValue

_STRICT_NS = "http://purl.oclc.org/ooxml/spreadsheetml/main"
_TAGS = {f"{{{space}}}{tag}": tag for space in (SHEET_MAIN_NS, _STRICT_NS) for tag in ("row", "c", "si")}
_MOST_LOOSE_ELEMENTS = 3_000_000  # such as links and merged cells, which the parser keeps
NN_FORMULA = re.compile(
    r"\bNN(?:PREDICT(?:_PY)?|PROBA|INTERVAL|CHECK|EXPLAIN|TRAIN|EVALUATE)\s*\(|\bNNROW[_.]\d", re.IGNORECASE
)
# These built-in formats have a code for each East Asian language or for Thai, which no file holds.
_LOCAL_DATES = (*range(27, 37), *range(50, 59), *range(71, 82))
_THAI_DURATION = 79
_BUILT_IN = {**BUILTIN_FORMATS, **dict.fromkeys(_LOCAL_DATES, "yyyy-mm-dd"), _THAI_DURATION: "[h]:mm:ss"}


class Lookups(NamedTuple):
    """The strings, date styles and epoch that all of a workbook's sheets use."""

    strings: Sequence[str]
    date_styles: Container[int]
    duration_styles: Container[int]
    epoch: dt.datetime


@dataclass
class SheetFacts:
    """What a sheet says besides its values."""

    hidden_rows: list[int] = field(default_factory=list)
    last_nn_formula: dict[int, int] = field(default_factory=dict)
    """The row of each column's last NN formula."""
    zero_formulas: dict[int, int] | None = field(default_factory=dict)
    """A column for each row with a formula. None once any formula has a result besides 0."""


class SheetParser:
    """Gives a sheet's rows within the bounds, and fills in its facts on the way."""

    def __init__(self, location: str, lookups: Lookups, bounds: Bounds, facts: SheetFacts) -> None:
        self._location = location
        self._lookups = lookups
        self._bounds = bounds
        self._facts = facts

    def rows(self, file: IO[bytes]) -> Iterator[Row]:
        number = 0
        cells_in_row = 0
        row_ended_at = 0
        for position, (_, element) in enumerate(iterparse(file)):
            tag = _TAGS.get(element.tag)
            if tag == "c":
                cells_in_row += 1
                if cells_in_row > MAX_COLUMN:
                    limits.check_size(self._location, 0, cells_in_row)
            elif position > row_ended_at + _MOST_LOOSE_ELEMENTS:
                raise ValueError("too many elements outside the rows")
            elif tag == "row":
                previous = number
                number = int(float(element.get("r") or previous + 1))
                cells_in_row = 0
                row_ended_at = position
                if number <= previous:
                    raise ValueError("rows out of order")
                limits.check_size(self._location, number, 0)
                if number > self._bounds.last_row:
                    return
                if number >= self._bounds.first_row and (cells := self._cells(element, number)):
                    if element.get("hidden") in ("1", "true"):
                        self._facts.hidden_rows.append(number)
                    yield Row(number, cells)
                element.clear()

    def _cells(self, row: Element, number: int) -> list[Cell]:
        cells: list[Cell] = []
        column = 0
        first = self._bounds.first_column
        last = self._bounds.last_column
        space = row.tag.removesuffix("row")
        value_tag = space + "v"
        formula_tag = space + "f"
        for element in row:
            address = element.get("r")
            column = column_index_from_string(address.rstrip("0123456789")) if address else column + 1
            if not len(element) or not first <= column <= last:
                continue
            cell = self._value(element, element.findtext(value_tag))
            if (formula := element.find(formula_tag)) is not None:
                is_lost = cell is None and element.get("t") != "str"  # which is how "" is stored
                cell = self._result(formula, number, column, UNCALCULATED if is_lost else cell)
            if cell is not None:
                cells.extend([None] * (column - len(cells)))
                cells[column - 1] = cell
        return cells

    def _value(self, element: Element, text: str | None) -> Cell:
        kind = element.get("t", "n")
        if kind == "inlineStr":
            return _rich_text(element, element.tag.removesuffix("c"), inline=True)
        if not text:
            return None
        if kind == "n":
            return self._number(float(text), int(element.get("s") or 0))
        if kind == "s":
            return self._lookups.strings[int(text)]
        if kind == "b":
            return text in ("1", "true")
        if kind == "d":
            moment: Cell = from_ISO8601(text)
            # A duration is stored as a day of 1900.
            is_duration = int(element.get("s") or 0) in self._lookups.duration_styles
            return dt.timedelta(to_excel(moment)) if moment and is_duration else moment
        return ErrorValue(text) if kind == "e" else _unescaped(text)

    def _number(self, number: float, style: int) -> Cell:
        lookups = self._lookups
        if style not in lookups.date_styles:
            return number
        return as_moment(number, lookups.epoch, style in lookups.duration_styles)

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


def as_moment(number: float, epoch: dt.datetime, is_duration: bool) -> Cell:
    """A number that is shown as a date or time."""
    try:
        moment: Cell = from_excel(number, epoch, timedelta=is_duration)
    except (OverflowError, ValueError):  # Excel shows ##### and calculates with the number
        return number
    return moment


def date_styles(style_sheet: bytes) -> tuple[set[int], set[int]]:
    """The indices of the styles for any date, time or duration, and of those for a duration.

    Nothing else of the style sheet is read. Excel forgives much that openpyxl refuses, such as an empty fill.
    """
    root = fromstring(style_sheet)
    codes = {str(number): code for number, code in _BUILT_IN.items()}
    for own in root.iterfind("{*}numFmts/{*}numFmt"):
        codes[own.get("numFmtId", "")] = own.get("formatCode", "")
    used = [codes.get(style.get("numFmtId", "0"), "") for style in root.iterfind("{*}cellXfs/{*}xf")]
    dates = {index for index, code in enumerate(used) if is_date_format(code)}
    return dates, {index for index in dates if is_timedelta_format(used[index])}


def shared_strings(file: IO[bytes]) -> Iterator[str]:
    """The workbook's strings. openpyxl cannot tell the text _x000D_ from the character it stands for."""
    for _, element in iterparse(file):
        if _TAGS.get(element.tag) == "si":
            yield _rich_text(element, element.tag.removesuffix("si"))
            element.clear()


def _rich_text(element: Element, space: str, inline: bool = False) -> str:
    path = f"{space}is/{space}" if inline else space
    runs = [*element.findall(f"{path}t"), *element.findall(f"{path}r/{space}t")]
    return _unescaped("".join(run.text or "" for run in runs))


def _unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    return str(unescape(text)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
