"""Printing described sheets, with their charts, as a new workbook.

XlsxWriter does it because openpyxl can neither store a formula's result nor mark it as a dynamic array.
"""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache
from itertools import count, product
from typing import Any

import xlsxwriter
from xlsxwriter.utility import quote_sheetname, xl_rowcol_to_cell_fast
from xlsxwriter.worksheet import Worksheet

from xlnn.sheets import Area, Chart, Choices, Formula, Plot, Sheet, Style
from xlnn.values import ErrorValue, Value

_FORMAT_KEYS = {
    "size": "font_size",
    "colour": "font_color",
    "fill": "bg_color",
    "number_format": "num_format",
    "vertical": "valign",
    "wrap": "text_wrap",
}
_A4 = 9  # Excel's number for that paper size
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")

_DEFAULT_COLUMN_PIXELS = 64  # Excel's, with Calibri 11
_DEFAULT_ROW_POINTS = 15  # the same
DIGIT_PIXELS = 7  # a column's width counts digits of that font
_COLUMN_PADDING_PIXELS = 5
_INSET_PIXELS = 3  # or a chart's border prints at the foot of the page before
_AXIS_LINE = {"color": "#9CA3AF"}
_GRID = {"visible": True, "line": {"color": "#E5E7EB"}}


class _Worksheet(Worksheet):  # type: ignore[misc]
    """It stores a column of ordinary formulas once, as Excel does, so that it is parsed once."""

    def __init__(self) -> None:
        super().__init__()
        self._shared: dict[str, str] = {}
        """The attributes of the formula's element, for each cell that shares one."""
        self._groups = count()

    def share(self, cells: Area) -> None:
        link = f' t="shared" si="{next(self._groups)}"'
        for row in range(cells.row, cells.last_row + 1):
            self._shared[xl_rowcol_to_cell_fast(row, cells.column)] = link
        self._shared[cells.cell(0).a1()] += f' ref="{cells.a1()}"'

    def _xml_formula_element(self, formula: str, result: object, attributes: list[tuple[str, Any]]) -> None:
        self._xml_start_tag("c", attributes)
        link = self._shared.get(attributes[0][1], "")
        self.fh.write(f"<f{link}>{self._escape_data(formula)}</f><v>{self._escape_data(result)}</v></c>")

    def _escape_attributes(self, attribute: object) -> object:
        """Nearly all are addresses and numbers, which need no search for XML's signs."""
        is_plain = not isinstance(attribute, str) or attribute.isalnum()
        return attribute if is_plain else super()._escape_attributes(attribute)

    def _prepare_formula(self, formula: str, expand_future_functions: bool = False) -> str:
        """A formula comes with any prefixes that it needs, and looking for more doubles the time to save."""
        return formula.removeprefix("=")


def write_sheets(sheets: Sequence[Sheet], names: Mapping[str, str] | None = None) -> bytes:
    """An .xlsx file of these sheets. `names` gives each defined name's formula as a file stores it."""
    stream = io.BytesIO()
    book = xlsxwriter.Workbook(stream, {"in_memory": True, "nan_inf_to_errors": True})
    for sheet in sheets:
        page = book.add_worksheet(sheet.name, worksheet_class=_Worksheet)
        formats = _formats(book, sheet)
        _write_blanks(page, sheet, formats)
        _write_cells(page, sheet, formats)
        _lay_out(page, sheet)
        for choices in sheet.choices:
            _offer(page, choices)
        for chart in sheet.charts:
            _draw_chart(book, page, sheet, chart)
    for name, formula in (names or {}).items():
        book.define_name(name, formula)
    book.close()
    return stream.getvalue()


def escaped(text: str) -> str:
    """Text as .xlsx spells what XML cannot hold. XlsxWriter does it only for its own plain cells."""
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _write_blanks(page: Any, sheet: Sheet, formats: Mapping[tuple[int, int], Any]) -> None:
    """The cells that are merged, or have only a style."""
    for area in sheet.merged:
        if area.rows * area.columns > 1:
            page.merge_range(*_corners(area), "", formats.get((area.row, area.column)))
    for (row, column), look in formats.items():
        if row >= len(sheet.rows) or column >= len(sheet.rows[row]) or sheet.rows[row][column] is None:
            page.write_blank(row, column, None, look)


def _write_cells(page: Any, sheet: Sheet, formats: Mapping[tuple[int, int], Any]) -> None:
    shared_to: dict[int, int] = {}
    for row, cells in enumerate(sheet.rows):
        for column, content in enumerate(cells):
            if content is None:
                continue
            look = formats.get((row, column))
            if not isinstance(content, Formula):
                _write_value(page, row, column, content, look)
            elif row <= shared_to.get(column, -1):
                page.write_formula(row, column, "=", look, _stored(content))
            else:
                _write_formula(page, row, column, content, look)
                if not content.is_array and (filled := _filled_down(sheet, row, column, content)).rows > 1:
                    page.share(filled)
                    shared_to[column] = filled.last_row


def _filled_down(sheet: Sheet, row: int, column: int, formula: Formula) -> Area:
    """The formula's cell, and those of its copies under it."""
    rows = 1
    while row + rows < len(sheet.rows) and column < len(sheet.rows[row + rows]):
        under = sheet.rows[row + rows][column]
        is_copy = (
            isinstance(under, Formula)
            and under.source == formula.source
            and under.down == formula.down + rows
        )
        if not is_copy:
            break
        rows += 1
    return Area(row, column, rows)


def _stored(formula: Formula) -> Value:
    result = formula.result
    return escaped(str(result)) if result and isinstance(result, str | ErrorValue) else result


def _write_formula(page: Any, row: int, column: int, formula: Formula, look: Any) -> None:
    text = formula.checked_text(Area.a1)
    if formula.is_array:
        last = row + len(formula.under)
        page.write_dynamic_array_formula(row, column, last, column, text, look, _stored(formula))
        page.write_column(row + 1, column, formula.under)
    else:
        page.write_formula(row, column, text, look, _stored(formula))


def _write_value(page: Any, row: int, column: int, content: Value, look: Any) -> None:
    if isinstance(content, bool):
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
    stacks: dict[tuple[int, int], tuple[int, ...]] = {}  # of indices, as a Style is slow to hash
    for index, (area, _) in enumerate(sheet.styles):
        for position in product(range(area.row, area.last_row + 1), range(area.column, area.last_column + 1)):
            stacks[position] = (*stacks.get(position, ()), index)
    format_of = cache(lambda *styles: book.add_format(format_properties(styles)))
    made = {
        stack: format_of(*(sheet.styles[index][1] for index in stack))
        for stack in dict.fromkeys(stacks.values())
    }
    return {position: made[stack] for position, stack in stacks.items()}


def format_properties(stack: Sequence[Style]) -> dict[str, Any]:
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
        if area.columns:
            page.set_column(area.column, area.last_column, width or None, None, {"hidden": not width})
    for row, height in sheet.heights.items():
        page.set_row(row, height)
    if sheet.frozen_rows:
        page.freeze_panes(sheet.frozen_rows, 0)
    page.set_paper(_A4)
    if not sheet.gridlines:
        page.hide_gridlines(2)
    if sheet.print_area:
        page.print_area(*_corners(sheet.print_area))
        page.fit_to_pages(sheet.pages_wide, 0)
        page.set_h_pagebreaks(sheet.page_breaks)
    if sheet.pages_wide > 1:
        page.repeat_columns(0)
    if sheet.landscape or not sheet.print_area:
        page.set_landscape()


def _corners(area: Area) -> tuple[int, int, int, int]:
    return area.row, area.column, area.last_row, area.last_column


def _draw_chart(book: Any, page: Any, sheet: Sheet, chart: Chart) -> None:
    drawing = book.add_chart({"type": chart.kind})
    for plot in chart.plots:
        cells = {"categories": _cells(sheet, plot.x), "values": _cells(sheet, plot.y)}
        drawing.add_series({"name": _literal(plot.name), **cells, **_look(chart, plot)})
    across = _axis(chart.x_title, chart.x_range, chart.x_step, chart.x_format)
    up = _axis(chart.y_title, chart.y_range, chart.y_step, chart.y_format) | {"major_gridlines": _GRID}
    if chart.log_y:
        up["log_base"] = 10
    if chart.kind != "scatter":
        del up["crossing"]  # so that bars start at zero, also where some are negative
    if chart.kind == "bar":  # XlsxWriter names a bar chart's axes by where they lie
        across, up = up, across
        across |= {"label_position": "next_to"}
        up |= {"reverse": True, "crossing": "max"}
    drawing.set_x_axis(across)
    drawing.set_y_axis(up)
    drawing.set_title({"name": _literal(chart.title), "name_font": {"size": 11, "bold": True}})
    drawing.set_legend(
        {"position": "bottom", "font": {"size": 9}} if len(chart.plots) > 1 else {"none": True}
    )
    drawing.set_chartarea({"border": {"color": "#D1D5DB"}})
    drawing.set_size(_size(sheet, chart.area))
    placing = {"description": chart.title, "x_offset": _INSET_PIXELS, "y_offset": _INSET_PIXELS}
    page.insert_chart(chart.area.row, chart.area.column, drawing, placing)


def _cells(sheet: Sheet, area: Area) -> list[str | int]:
    return [sheet.name, *_corners(area)]


def _literal(text: str) -> str:
    """XlsxWriter takes a name such as `Price!A1` for a reference; a zero-width space keeps it text."""
    return text.replace("!", "!\u200b")


def _look(chart: Chart, plot: Plot) -> dict[str, Any]:
    if chart.kind != "scatter":
        return {"fill": {"color": plot.colour}, "gap": 50}
    line = {"color": plot.colour, "width": 1.75, "dash_type": "dash" if plot.look == "dashed" else "solid"}
    size = 3 if plot.look == "points" else 5
    dot = {"type": "circle", "size": size, "fill": {"color": plot.colour}, "border": {"color": plot.colour}}
    return {
        "line": {"none": True} if plot.look == "points" else line,
        "marker": dot if "points" in plot.look else {"type": "none"},
    }


def _axis(
    title: str, limits: tuple[float, float] | None, step: float | None, number_format: str | None
) -> dict[str, Any]:
    low, high = limits or (None, None)
    return {
        "name": _literal(title),
        "name_font": {"size": 9, "bold": False},
        "num_font": {"size": 9},
        "num_format": number_format or "General",
        "label_position": "low",
        "line": _AXIS_LINE,
        "min": low,
        "max": high,
        "major_unit": step,
        "crossing": "min",
    }


def _size(sheet: Sheet, area: Area) -> dict[str, float]:
    pixels = {
        column: int(width * DIGIT_PIXELS + 0.5) + _COLUMN_PADDING_PIXELS
        for columns, width in sheet.widths
        for column in range(columns.column, columns.last_column + 1)
    }
    width = sum(
        pixels.get(column, _DEFAULT_COLUMN_PIXELS) for column in range(area.column, area.last_column + 1)
    )
    points = sum(sheet.heights.get(row, _DEFAULT_ROW_POINTS) for row in range(area.row, area.last_row + 1))
    return {"width": width - 2 * _INSET_PIXELS, "height": points * 4 / 3 - 2 * _INSET_PIXELS}
