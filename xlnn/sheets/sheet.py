"""A sheet described apart from any writer. Rows and columns count from 0."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from xlsxwriter.utility import xl_rowcol_to_cell

from xlnn.errors import OutputError
from xlnn.values import Value


@dataclass(frozen=True)
class Area:
    row: int
    column: int
    rows: int = 1
    columns: int = 1

    @property
    def last_row(self) -> int:
        return self.row + self.rows - 1

    @property
    def last_column(self) -> int:
        return self.column + self.columns - 1

    def cell(self, column: int, row: int = 0) -> "Area":
        """One of this area's cells, counted from its corner."""
        return Area(self.row + row, self.column + column)

    def line(self, row: int) -> "Area":
        """One of this area's rows, counted from its first."""
        return Area(self.row + row, self.column, 1, self.columns)

    def a1(self, absolute: bool = False) -> str:
        first = xl_rowcol_to_cell(self.row, self.column, absolute, absolute)
        if self.rows == self.columns == 1:
            return f"{first}"
        return f"{first}:{xl_rowcol_to_cell(self.last_row, self.last_column, absolute, absolute)}"

    def __format__(self, spec: str) -> str:
        """Stand for this area in the text of a Formula."""
        return f"{_MARK}{self.row},{self.column},{self.rows},{self.columns}{_MARK}"


_MARK = "\0"
# Excel's limits on a formula: its characters, those of a text in it, and its levels of functions.
LONGEST_FORMULA = 8192
LONGEST_LITERAL = 255
_DEEPEST_FORMULA = 64
_QUOTED = re.compile(r""""((?:[^"]|"")*)"|'(?:[^']|'')*'""")


@dataclass(frozen=True)
class Formula:
    """A formula without its `=`, and its result. Write references with an f-string: `f"2*{area}"`.

    Users' text never goes into the source; it stays in cells that the source refers to.
    """

    source: str
    result: Value
    is_array: bool = False
    """Whether it must be worked out as an array formula, as a call of a LAMBDA must."""
    down: int = 0
    """By how many rows it has been filled down from where `source` was written for."""
    under: Sequence[Value] = ()
    """The further results of an array formula that fills a column. Their own cells stay empty."""

    def checked_text(self, address: Callable[[Area], str]) -> str:
        """The `text` for a writer. Excel would call the whole file damaged for one past its limits."""
        text = self.text(address)
        if excess := _excess(text):
            raise OutputError(
                f"A formula would {excess}, so nothing was written. It begins {text[:40]}. "
                "Use shorter names for sheets and columns, or fewer columns."
            )
        return text

    def text(self, address: Callable[[Area], str]) -> str:
        """The formula with its `=`, each reference spelled by `address`."""
        parts = self.source.split(_MARK)
        spelled = {part: address(self._area(*_coordinates(part))) for part in set(parts[1::2])}
        parts[1::2] = map(spelled.__getitem__, parts[1::2])
        return "=" + "".join(parts)

    def _area(self, row: int, column: int, rows: int, columns: int) -> Area:
        return Area(row + self.down, column, rows, columns)


@lru_cache(maxsize=1 << 12)
def _coordinates(reference: str) -> tuple[int, ...]:
    """Each copy of a formula that is filled down asks for the same ones."""
    return tuple(map(int, reference.split(",")))


def _excess(formula: str) -> str | None:
    """Which of Excel's limits a formula passes."""
    if len(formula) > LONGEST_FORMULA:
        return f"have {len(formula):,} characters, where Excel takes {LONGEST_FORMULA:,}"
    longest = max((len(text.replace('""', '"')) for text in _QUOTED.findall(formula)), default=0)
    if longest > LONGEST_LITERAL:
        return f"hold a text of {longest:,} characters, where Excel takes {LONGEST_LITERAL}"
    if formula.count("(") > _DEEPEST_FORMULA and (levels := _levels(formula)) > _DEEPEST_FORMULA:
        return f"have {levels} levels of functions, where Excel takes {_DEEPEST_FORMULA}"
    return None


def _levels(formula: str) -> int:
    """How deep its functions are nested. Other brackets do not count."""
    depths = [0]
    deepest = 0
    for bracket in re.findall(r"\w?\(|\)", _QUOTED.sub("", formula)):
        if bracket == ")":
            depths.pop()
        else:
            depths.append(depths[-1] + (bracket != "("))
            deepest = max(deepest, depths[-1])
    return deepest


Content = Value | Formula
"""Text is always text, whatever it looks like."""


@dataclass(frozen=True)
class Style:
    """Fields left at None keep what an earlier style gave the cell. Colours are #RRGGBB."""

    bold: bool | None = None
    italic: bool | None = None
    size: int | None = None
    colour: str | None = None
    fill: str | None = None
    number_format: str | None = None
    align: Literal["left", "center", "right"] | None = None
    vertical: Literal["top", "center", "bottom"] | None = None
    wrap: bool | None = None


@dataclass(frozen=True)
class Plot:
    """One series of a chart, drawn from cells of the chart's own sheet."""

    name: str
    x: Area
    y: Area
    colour: str
    look: Literal["line", "dashed", "points", "line and points"] = "line"


@dataclass(frozen=True)
class Chart:
    kind: Literal["scatter", "bar", "column"]
    title: str
    x_title: str
    """The axis of the plots' `x` cells, which a bar chart draws upright, first cell on top."""
    y_title: str
    plots: tuple[Plot, ...]
    area: Area
    """The cells that the chart covers."""
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    x_format: str | None = None
    y_format: str | None = None
    log_y: bool = False
    x_step: float | None = None
    """The distance between ticks."""
    y_step: float | None = None


@dataclass(frozen=True)
class Choices:
    """A drop-down list. It only offers values, and refuses none."""

    cells: Area
    source: Area
    source_sheet: str | None = None
    """If it is not the list's own sheet."""


@dataclass
class Sheet:
    name: str
    rows: list[list[Content]] = field(default_factory=list)
    """Ragged: a row ends at its last cell."""
    styles: list[tuple[Area, Style]] = field(default_factory=list)
    """Applied in order, to areas rather than cells, as each costs live Excel a few calls."""
    merged: list[Area] = field(default_factory=list)
    widths: list[tuple[Area, float]] = field(default_factory=list)
    """In characters, for each area's columns."""
    heights: dict[int, float] = field(default_factory=dict)
    """In points, by row."""
    charts: list[Chart] = field(default_factory=list)
    print_area: Area | None = None
    pages_wide: int = 1
    """How many pages the print area is fitted across. Of several, each repeats the first column."""
    landscape: bool = False
    gridlines: bool = True
    page_breaks: list[int] = field(default_factory=list)
    """Rows that start a new page."""
    choices: list[Choices] = field(default_factory=list)
    """Written to files only, as is the next field: xlwings has no call for them."""
    frozen_rows: int = 0

    def put(
        self, row: int, column: int, block: Iterable[Sequence[Content]], style: Style | None = None
    ) -> Area:
        """Place a block of cells, and return the area that it covers."""
        lines = list(block)
        self.rows.extend([] for _ in range(row + len(lines) - len(self.rows)))
        for cells, line in zip(self.rows[row:], lines, strict=False):
            cells.extend([None] * (column + len(line) - len(cells)))
            cells[column : column + len(line)] = line
        area = Area(row, column, len(lines), max(map(len, lines), default=0))
        if style:
            self.styles.append((area, style))
        return area

    def fill_down(
        self, row: int, column: int, formula: Formula, results: Sequence[Value], style: Style | None = None
    ) -> Area:
        """Place a formula, and copies under it, one for each result."""
        copies = (
            [Formula(formula.source, result, formula.is_array, down)] for down, result in enumerate(results)
        )
        return self.put(row, column, copies, style)

    def append(self, block: Iterable[Sequence[Content]], style: Style | None = None) -> Area:
        """Place a block of cells under everything else."""
        return self.put(len(self.rows), 0, block, style)
