"""Printing described sheets as a new workbook.

XlsxWriter does it because openpyxl can neither store a formula's result nor mark it as a dynamic array.
"""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import xlsxwriter
from xlsxwriter.utility import quote_sheetname

from xlnn.files.charts import draw_chart
from xlnn.sheets.cells import Area, Choices, Content, Formula, Sheet, Style
from xlnn.values import ErrorValue

_FORMAT_KEYS = {
    "size": "font_size",
    "colour": "font_color",
    "fill": "bg_color",
    "number_format": "num_format",
    "vertical": "valign",
    "wrap": "text_wrap",
}
_A4 = 9
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_sheets(sheets: Sequence[Sheet], names: Mapping[str, str] | None = None) -> bytes:
    """An .xlsx file of these sheets. `names` gives each defined name's formula as a file stores it."""
    stream = io.BytesIO()
    book = xlsxwriter.Workbook(stream, {"in_memory": True, "nan_inf_to_errors": True})
    for sheet in sheets:
        page = book.add_worksheet(sheet.name)
        _write_cells(book, page, sheet)
        _lay_out(page, sheet)
        for choices in sheet.choices:
            _offer(page, choices)
        for chart in sheet.charts:
            draw_chart(book, page, sheet, chart)
    for name, formula in (names or {}).items():
        book.define_name(name, formula)
    book.close()
    return stream.getvalue()


def escaped(text: str) -> str:
    """Text as .xlsx spells what XML cannot hold. XlsxWriter does it only for plain cells, openpyxl never."""
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _write_cells(book: Any, page: Any, sheet: Sheet) -> None:
    formats = _formats(book, sheet)
    for area in sheet.merged:
        if area.rows * area.columns > 1:
            page.merge_range(*_corners(area), "", formats.get((area.row, area.column)))
    for (row, column), look in formats.items():
        page.write_blank(row, column, None, look)
    for row, cells in enumerate(sheet.rows):
        for column, content in enumerate(cells):
            if content is not None:
                _write_cell(page, row, column, content, formats.get((row, column)))


def _write_cell(page: Any, row: int, column: int, content: Content, look: Any) -> None:
    if isinstance(content, Formula):
        result = content.result
        if isinstance(result, str | ErrorValue):
            result = escaped(str(result))
        if content.is_array:
            page.write_dynamic_array_formula(row, column, row, column, content.text(Area.a1), look, result)
        else:
            page.write_formula(row, column, content.text(Area.a1), look, result)
    elif isinstance(content, bool):
        page.write_boolean(row, column, content, look)
    elif isinstance(content, ErrorValue):
        page.write_formula(row, column, f"={content}", look, str(content))
    elif not isinstance(content, str):
        page.write_number(row, column, content, look)
    elif content.startswith("<r>"):  # write_string would pass this on as XML
        page.write_rich_string(row, column, "<", "r", content[2:], *([look] if look else []))
    else:
        page.write_string(row, column, content, look)


def _formats(book: Any, sheet: Sheet) -> dict[tuple[int, int], Any]:
    """Each styled cell's format, with later styles laid over earlier ones."""
    stacks: dict[tuple[int, int], tuple[Style, ...]] = {}
    for area, style in sheet.styles:
        for row in range(area.row, area.last_row + 1):
            for column in range(area.column, area.last_column + 1):
                stacks[row, column] = (*stacks.get((row, column), ()), style)
    made = {stack: book.add_format(_properties(stack)) for stack in dict.fromkeys(stacks.values())}
    return {place: made[stack] for place, stack in stacks.items()}


def _properties(stack: Sequence[Style]) -> dict[str, Any]:
    properties = {
        _FORMAT_KEYS.get(key, key): value
        for style in stack
        for key, value in asdict(style).items()
        if value is not None
    }
    if properties.get("valign") == "center":
        properties["valign"] = "vcenter"
    return properties


def _offer(page: Any, choices: Choices) -> None:
    where = f"{quote_sheetname(choices.source_sheet)}!" if choices.source_sheet else ""
    source = f"={where}{choices.source.a1(absolute=True)}"
    page.data_validation(
        *_corners(choices.cells), {"validate": "list", "source": source, "show_error": False}
    )


def _lay_out(page: Any, sheet: Sheet) -> None:
    for area, width in sheet.widths:
        page.set_column(area.column, area.last_column, width)
    for row, height in sheet.heights.items():
        page.set_row(row, height)
    if sheet.frozen_rows:
        page.freeze_panes(sheet.frozen_rows, 0)
    page.set_paper(_A4)
    if not sheet.gridlines:
        page.hide_gridlines(2)
    if sheet.print_area:
        page.print_area(*_corners(sheet.print_area))
        page.fit_to_pages(1, 0)
        page.set_h_pagebreaks(sheet.page_breaks)
    else:
        page.set_landscape()


def _corners(area: Area) -> tuple[int, int, int, int]:
    return area.row, area.column, area.last_row, area.last_column
