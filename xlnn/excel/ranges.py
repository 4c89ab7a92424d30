"""Blocks of cells to and from a live sheet, in chunks that one call can carry."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from typing import Any

import xlwings
from openpyxl.utils import range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from xlnn.excel import native
from xlnn.sheets import Area, Content, Formula
from xlnn.tables import Cell
from xlnn.values import SHEET_COLUMNS, SHEET_ROWS, ErrorValue, Value

CHUNK_CELLS = 100_000

ERROR_NUMBERS = {
    "#NULL!": 2000,
    "#DIV/0!": 2007,
    "#VALUE!": 2015,
    "#REF!": 2023,
    "#NAME?": 2029,
    "#NUM!": 2036,
    "#N/A": 2042,
    "#GETTING_DATA": 2043,
    "#SPILL!": 2045,
    "#CONNECT!": 2046,
    "#BLOCKED!": 2047,
    "#UNKNOWN!": 2048,
    "#FIELD!": 2049,
    "#CALC!": 2050,
}
"""As VBA's CVErr numbers them."""

_UNNAMED_ERROR = ErrorValue("#UNKNOWN!")
_COM_ERROR_BASE = -2146828288  # 0x800A0000, to which COM adds the error's number
_COM_ERRORS = {_COM_ERROR_BASE + number: ErrorValue(code) for code, number in ERROR_NUMBERS.items()}


def area_of(address: str) -> Area:
    """The area at an address such as $A$1:$C$9, $A:$C or $1:$9."""
    left, top, right, bottom = range_boundaries(address)
    left = left or 1
    top = top or 1
    return Area(top - 1, left - 1, (bottom or SHEET_ROWS) - top + 1, (right or SHEET_COLUMNS) - left + 1)


def cells_at(sheet: xlwings.Sheet, area: Area) -> xlwings.Range:
    return sheet.range(area.a1())


def used_part(sheet: xlwings.Sheet, area: Area) -> Area:
    """The area without what lies below or to the right of every used cell. Its first cell always stays."""
    used = area_of(sheet.used_range.address)
    rows = min(area.last_row, used.last_row) - area.row + 1
    columns = min(area.last_column, used.last_column) - area.column + 1
    return replace(area, rows=max(1, rows), columns=max(1, columns))


def read_values(sheet: xlwings.Sheet, area: Area) -> list[list[Value]]:
    """The values that formulas see: a date is its serial number."""
    rows: list[list[Value]] = []
    for chunk in chunks(area):
        cells = cells_at(sheet, chunk)
        raw = as_rows(native.plain_values(cells))
        values = [[as_value(cell) for cell in row] for row in raw]
        if native.ON_MAC and any(_UNNAMED_ERROR in row for row in values):
            values = _with_errors_named(values, as_rows(native.shown_texts(cells)))
        rows += values
    return rows


def read_cells(sheet: xlwings.Sheet, area: Area) -> Iterator[list[Cell]]:
    """The rows as a saved workbook gives them: a number that is shown as a date is that date."""
    epoch = MAC_EPOCH if native.counts_from_1904(sheet.book) else WINDOWS_EPOCH
    for chunk in chunks(area):
        for values, shown in zip(
            read_values(sheet, chunk), as_rows(cells_at(sheet, chunk).raw_value), strict=True
        ):
            yield [
                from_excel(value, epoch) if isinstance(look, datetime) and isinstance(value, float) else value
                for value, look in zip(values, shown, strict=True)
            ]


def read_formulas(sheet: xlwings.Sheet, area: Area) -> Iterator[Sequence[Any]]:
    """Each cell as it was entered: empty text for an empty cell, and for one that another spills into."""
    for chunk in chunks(area):
        yield from as_rows(cells_at(sheet, chunk).formula)


def write_cells(sheet: xlwings.Sheet, corner: Area, rows: Sequence[Sequence[Content]]) -> None:
    """Fill a rectangle from ragged rows. Values go first, so that each formula is calculated once."""
    whole = replace(corner, rows=len(rows), columns=max(map(len, rows)))
    for chunk in chunks(whole):
        lines = rows[chunk.row - whole.row :][: chunk.rows]
        if width := max(map(len, lines)):
            values = [[None if _is_entered(cell) else _typed(cell) for cell in line] for line in lines]
            cells_at(sheet, replace(chunk, columns=width)).value = _padded(values, width)
    for band in _formula_bands(rows):
        for chunk in chunks(band):
            lines = [line[band.column : band.last_column + 1] for line in rows[chunk.row :][: chunk.rows]]
            target = replace(chunk, row=corner.row + chunk.row, column=corner.column + chunk.column)
            spills = any(isinstance(cell, Formula) and cell.is_array for line in lines for cell in line)
            typed = _padded([[_typed(cell) for cell in line] for line in lines], band.columns)
            setattr(cells_at(sheet, target), "formula2" if spills else "formula", typed)


def chunks(area: Area, most_rows: int | None = None) -> Iterator[Area]:
    """The area in parts from the top, by default of as many rows as one call can carry."""
    step = most_rows or max(1, CHUNK_CELLS // area.columns)
    for row in range(area.row, area.last_row + 1, step):
        yield replace(area, row=row, rows=min(step, area.last_row + 1 - row))


def as_rows(raw: Any) -> Sequence[Sequence[Any]]:
    """Excel gives one cell as a value, and may give one row as a flat list."""
    if not isinstance(raw, list | tuple):
        return [[raw]]
    return raw if isinstance(raw[0], list | tuple) else [raw]


def as_value(raw: Any) -> Value:
    if raw is None or isinstance(raw, bool | float | ErrorValue):
        return raw
    if isinstance(raw, str):
        return raw or None
    if isinstance(raw, int):  # COM gives every number as a float, and an error as its code
        return float(raw) if native.ON_MAC else _COM_ERRORS.get(raw, _UNNAMED_ERROR)
    return _UNNAMED_ERROR  # AppleScript's "missing value"


def _with_errors_named(values: list[list[Value]], texts: Sequence[Sequence[str]]) -> list[list[Value]]:
    return [
        [
            (ErrorValue(text) if text else None) if value == _UNNAMED_ERROR else value
            for value, text in zip(row, shown, strict=True)
        ]
        for row, shown in zip(values, texts, strict=True)
    ]


def _is_entered(content: Content) -> bool:
    return isinstance(content, Formula | ErrorValue)


def _typed(content: Content) -> Value:
    """What to type for this content. Excel parses text unless it starts with an apostrophe."""
    if isinstance(content, Formula):
        return content.checked_text(Area.a1)
    if isinstance(content, ErrorValue):
        return f"={content}"
    return f"'{content}" if isinstance(content, str) and content else content


def _padded(rows: list[list[Value]], width: int) -> list[list[Value]]:
    return [row + [None] * (width - len(row)) for row in rows]


def _formula_bands(rows: Sequence[Sequence[Content]]) -> Iterator[Area]:
    """A rectangle around the formulas of each run of rows that have any."""
    formula_columns = [[column for column, cell in enumerate(row) if _is_entered(cell)] for row in rows]
    for has_formulas, run in groupby(range(len(rows)), lambda row: bool(formula_columns[row])):
        if has_formulas:
            band = list(run)
            left = min(formula_columns[row][0] for row in band)
            right = max(formula_columns[row][-1] for row in band)
            yield Area(band[0], left, len(band), right - left + 1)
