"""Laying out headings, text, tables and figures down a sheet that prints one page wide."""

import math
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

import numpy as np

from xlnn.arrays import Floats
from xlnn.sheets import styles
from xlnn.sheets.axes import Axis
from xlnn.sheets.sheet import Area, Chart, Plot, Sheet, Style
from xlnn.values import Value, as_text, cell_precision

Answer = tuple[str, str, Style | None]
"""A question, or nothing if it is the one above, then its answer and the answer's style."""

_LONGEST_NAME = 30
TABLE_COLUMNS = 10
"""How many columns a table can have beside its labels."""

# A label is as wide as two columns, so that the page halves at a column's edge.
_LABEL_WIDTH = 22.14  # 160 pixels
_COLUMN_WIDTH = 10.71  # 80 pixels
_COLUMNS = 1 + TABLE_COLUMNS
_LEFT_HALF = 5
_FIGURE_ROWS = 16
_LINE_POINTS = 15  # Excel's default height of a row
_TALLEST_ROW_POINTS = 409  # Excel's limit
_PAGE_POINTS = 960  # the height of the rows that one printed page takes


@dataclass(frozen=True, eq=False)
class Trace:
    """One series of a figure."""

    name: str
    y: Floats
    """NaN leaves a gap."""
    colour: str = styles.BLUE
    look: Literal["line", "dashed", "points", "line and points"] = "line"


@dataclass(frozen=True, eq=False)
class Figure:
    """A chart together with its numbers, before either has an area on the sheet."""

    title: str
    x_axis: Axis
    y_axis: Axis
    x: Floats | Sequence[str]
    lines: Sequence[Trace]
    kind: Literal["scatter", "bar", "column"] = "scatter"

    @property
    def empty_chart(self) -> Chart:
        """The chart without its plots or its area."""
        x = self.x_axis
        y = self.y_axis
        return Chart(
            self.kind,
            self.title,
            x.title,
            y.title,
            plots=(),
            area=Area(0, 0),
            x_range=x.limits,
            y_range=y.limits,
            x_format=x.number_format,
            y_format=y.number_format,
            log_y=y.logarithmic,
            x_step=x.step,
            y_step=y.step,
        )

    def cells(self) -> list[list[Value]]:
        """A row for each point: its x, then each line's y."""
        x = self.x_axis.drawn(self.x) if isinstance(self.x, np.ndarray) else self.x
        points = zip(x, *(self.y_axis.drawn(line.y) for line in self.lines), strict=True)
        return [[cell if isinstance(cell, str) else number_cell(cell) for cell in point] for point in points]


def number_cell(number: float | None) -> float | None:
    return None if number is None or not math.isfinite(number) else cell_precision(number)


def short(name: Value, longest: int = _LONGEST_NAME) -> str:
    """A name that fits a chart or a narrow column. Its end is kept, as long names often differ only there."""
    text = " ".join(as_text(name).split())
    tail = longest // 3
    return text if len(text) <= longest else f"{text[: longest - tail - 1]}…{text[-tail:]}"


@dataclass(frozen=True)
class ReportTable:
    header: Sequence[Value]
    lines: Sequence[Sequence[Value]]
    """Each starts with its label."""
    formats: Sequence[str] = ()
    """One number format for each column after the labels."""


class Page:
    def __init__(self, name: str) -> None:
        widths = [(Area(0, 0), _LABEL_WIDTH), (Area(0, 1, 1, TABLE_COLUMNS), _COLUMN_WIDTH)]
        self.sheet = Sheet(name, widths=widths, gridlines=False)
        self._figures: list[tuple[Figure, Area]] = []
        self._appendix: list[tuple[str, ReportTable, Callable[[Area], None] | None]] = []
        self._breakable: list[int] = []

    @property
    def _row(self) -> int:
        return len(self.sheet.rows)

    def title(self, text: str) -> None:
        self._large(text, styles.TITLE)

    def heading(self, text: str) -> None:
        self.gap()
        self._large(text, styles.HEADING)

    def gap(self) -> None:
        """A blank row, after which a new printed page may start."""
        self.sheet.append([[]])
        self._breakable.append(self._row)

    def text(self, text: str, style: Style | None = None) -> None:
        self._paragraph(self._row, 0, text, style)

    def answers(self, answers: Sequence[Answer]) -> None:
        """Each question, and beside it the answer in its own style."""
        first = self._row
        for question, answer, style in answers:
            row = self.sheet.append([[question or None]]).row
            self._paragraph(row, 1, answer, style, padding=6)
        self.sheet.styles.append((Area(first, 0, len(answers)), replace(styles.HEADER, vertical="top")))

    def section(self, heading: str, remark: str) -> None:
        """A heading, and under it how to read what follows."""
        self.heading(heading)
        self.text(remark, styles.REMARK)

    def table(self, table: ReportTable) -> Area:
        """Add the table, and return the area under its header."""
        sheet = self.sheet
        header = sheet.append([table.header], replace(styles.HEADER, wrap=True, vertical="bottom"))
        body = sheet.append(table.lines)
        sheet.styles.append((Area(header.row, 1, body.rows + 1, header.columns - 1), Style(align="right")))
        sheet.styles.append((body, Style(vertical="top")))
        sheet.styles.append((Area(body.row, 0, body.rows), Style(wrap=True, align="left")))
        column = 1
        for number_format, run in groupby(table.formats):
            count = len(list(run))
            sheet.styles.append(
                (Area(body.row, column, body.rows, count), Style(number_format=number_format))
            )
            column += count
        self._fit_header(header.row, table.header)
        for row, line in enumerate(table.lines, body.row):
            self._fit(row, _lines_needed(as_text(line[0]), _LABEL_WIDTH))
        return body

    def figures(self, figures: Sequence[Figure]) -> None:
        """Add the figures, two side by side."""
        for start in range(0, len(figures), 2):
            if start:
                self.gap()
            left = replace(self.room_for_chart(), columns=_LEFT_HALF)
            right = replace(left, column=_LEFT_HALF, columns=_COLUMNS - _LEFT_HALF)
            self._figures += zip(figures[start : start + 2], (left, right), strict=False)

    def wide_figure(self, figure: Figure) -> None:
        self._figures.append((figure, self.room_for_chart()))

    def room_for_chart(self) -> Area:
        return replace(self.sheet.append([[]] * _FIGURE_ROWS), columns=_COLUMNS)

    def append_later(
        self, title: str, table: ReportTable, then: Callable[[Area], None] | None = None
    ) -> None:
        """Put a table that is too large to print under the report. `then` is told where its lines are."""
        self._appendix.append((title, table, then))

    def finish(self) -> Sheet:
        self.sheet.print_area = Area(0, 0, self._row, _COLUMNS)
        self._break_pages()
        for title, table, then in self._appendix:
            self.heading(title)
            body = self.table(table)
            if then:
                then(body)
        if self._figures:
            self.heading("The numbers behind the charts")
            first = self._row
            self.sheet.charts += [self._chart(figure, area) for figure, area in self._figures]
            self.sheet.styles.append((Area(first, 0, self._row - first, _COLUMNS), styles.REMARK))
        return self.sheet

    def _chart(self, figure: Figure, area: Area) -> Chart:
        """Charts draw from cells, so the figure's numbers are listed under everything else."""
        self.sheet.append([[], [f"{figure.title}: {figure.y_axis.title}"]])
        names = [figure.x_axis.title, *(line.name for line in figure.lines)]
        header = self.sheet.append([names])
        self.sheet.styles.append((header, Style(bold=True, align="right", wrap=True)))
        self._fit_header(header.row, names)
        data = self.sheet.append(figure.cells())
        x = replace(data, columns=1)
        plots = tuple(
            Plot(line.name, x, replace(x, column=column), line.colour, line.look)
            for column, line in enumerate(figure.lines, 1)
        )
        return replace(figure.empty_chart, plots=plots, area=area)

    def _large(self, text: str, style: Style) -> None:
        self._paragraph(self._row, 0, text, style, scale=(style.size or 11) / 10)

    def _paragraph(
        self, row: int, column: int, text: str, style: Style | None, padding: int = 0, scale: float = 1
    ) -> None:
        area = replace(self.sheet.put(row, column, [[text]]), columns=_COLUMNS - column)
        width = TABLE_COLUMNS * (_COLUMN_WIDTH + 1.5) + (0 if column else _LABEL_WIDTH)
        lines = _lines_needed(text, width / scale)
        if lines > 1 or padding:
            self.sheet.merged.append(area)
            style = replace(style or Style(), wrap=True, vertical="top")
        if style:
            self.sheet.styles.append((area, style))
        self._fit(row, lines * scale, padding)

    def _fit_header(self, row: int, names: Sequence[Value]) -> None:
        widths = [_LABEL_WIDTH, *[_COLUMN_WIDTH] * (len(names) - 1)]
        self._fit(row, max(map(_lines_needed, map(as_text, names), widths)))

    def _fit(self, row: int, lines: float, padding: int = 0) -> None:
        if lines > 1 or padding:
            self.sheet.heights[row] = min(round(lines * _LINE_POINTS) + padding, _TALLEST_ROW_POINTS)

    def _break_pages(self) -> None:
        """Start a page before any block that would not fit whole."""
        used = 0.0
        for start, end in zip([0, *self._breakable], [*self._breakable, self._row], strict=True):
            height = sum(self.sheet.heights.get(row, _LINE_POINTS) for row in range(start, end))
            if used and used + height > _PAGE_POINTS:
                self.sheet.page_breaks.append(start)
                used = 0
            used += height


def _lines_needed(text: str, width: float) -> int:
    """A generous estimate of the wrapped lines, as Excel never fits the height of a merged cell by itself."""
    lines = 0
    for paragraph in text.split("\n"):
        lines += 1
        used = 0.0
        for word in paragraph.split(" "):
            length = sum(map(_character_width, word))
            if used and used + length > width:
                lines += 1
                used = 0
            lines += int(length // width)
            used += length % width + 0.5
    return lines


def _character_width(character: str) -> float:
    """The width as a multiple of a digit's."""
    if unicodedata.east_asian_width(character) in "WF":
        return 2.2
    if character in "mwMW%@":
        return 1.7
    if character.isupper():
        return 1.25
    return 0.65 if character in "fijlrt.,:;'()" else 1.08
