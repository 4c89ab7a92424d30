"""A chart together with its numbers, before either has a place on the sheet."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from xlnn.arrays import Floats
from xlnn.sheets import styles
from xlnn.sheets.report.axes import Axis
from xlnn.sheets.sheet import Area, Chart
from xlnn.values import Value, as_text, cell_precision

_LONGEST_NAME = 30


@dataclass(frozen=True, eq=False)
class Line:
    name: str
    y: Floats
    """NaN leaves a gap."""
    colour: str = styles.BLUE
    look: Literal["line", "dashed", "points", "line and points"] = "line"


@dataclass(frozen=True, eq=False)
class Figure:
    title: str
    x_axis: Axis
    y_axis: Axis
    x: Floats | Sequence[str]
    lines: Sequence[Line]
    kind: Literal["scatter", "bar", "column"] = "scatter"
    log_y: bool = False

    @property
    def frame(self) -> Chart:
        """The chart without its plots or its place."""
        x, y = self.x_axis, self.y_axis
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
            log_y=self.log_y,
            x_step=x.step,
            y_step=y.step,
        )

    def cells(self) -> list[list[Value]]:
        """A row for each point: its x, then each line's y."""
        x = self.x_axis.place(self.x) if isinstance(self.x, np.ndarray) else self.x
        points = zip(x, *(self.y_axis.place(line.y) for line in self.lines), strict=True)
        return [[cell if isinstance(cell, str) else number_cell(cell) for cell in point] for point in points]


def number_cell(number: float | None) -> float | None:
    return None if number is None or not math.isfinite(number) else cell_precision(number)


def short(name: Value, longest: int = _LONGEST_NAME) -> str:
    """A name that fits a chart or a narrow column. Its end is kept, as long names often differ only there."""
    text = " ".join(as_text(name).split())
    tail = longest // 3
    return text if len(text) <= longest else f"{text[: longest - tail - 1]}…{text[-tail:]}"
