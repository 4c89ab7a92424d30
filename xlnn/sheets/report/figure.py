"""A chart together with its numbers, before either has a place on the sheet."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from xlnn.arrays import Floats
from xlnn.columns.dataset import Kind
from xlnn.sheets import styles
from xlnn.sheets.cells import Area, Chart
from xlnn.values import Value, as_text, cell_precision

_LONGEST_NAME = 30


@dataclass(frozen=True, eq=False)
class Line:
    name: str
    y: Floats
    """NaN leaves a gap."""
    colour: str = styles.BLUE
    look: Literal["line", "dashed", "points", "line and points"] = "line"


@dataclass(frozen=True)
class Axis:
    title: str
    limits: tuple[float, float] | None = None
    number_format: str | None = None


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
        frame = Chart(self.kind, self.title, x.title, y.title, (), Area(0, 0), x.limits, y.limits)
        return replace(frame, x_format=x.number_format, y_format=y.number_format, log_y=self.log_y)

    def cells(self) -> list[list[Value]]:
        """A row for each point: its x, then each line's y."""
        points = zip(self.x, *(line.y for line in self.lines), strict=True)
        return [[cell if isinstance(cell, str) else number_cell(cell) for cell in point] for point in points]


def number_cell(number: float | None) -> float | None:
    return None if number is None or not math.isfinite(number) else cell_precision(number)


def share_axis(title: str) -> Axis:
    return Axis(title, (0, 1), "0%")


def axis_for(title: str, values: Floats, kind: Kind = Kind.NUMBER) -> Axis:
    """Round limits close around the values, and a format that tells the ticks apart."""
    low, high = float(np.min(values)), float(np.max(values))
    size = max(abs(low), abs(high))
    rough = max(high - low, size * 1e-12) / 6 or 1
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * multiple for multiple in (1, 2, 5, 10) if power * multiple >= rough)
    limits = (
        cell_precision(math.floor(low / step) * step),
        cell_precision(math.floor(high / step + 1 - 1e-9) * step),
    )
    if limits[0] == limits[1]:
        limits = (limits[0], limits[0] + step)
    if kind is Kind.DATE and low >= 1:
        return Axis(title, limits, "mmm yy" if step >= 50 else "d mmm" if step >= 1 else "d mmm hh:mm")
    if size and not 1e-3 <= size < 1e7:
        return Axis(title, limits, "0." + "0" * max(1, math.ceil(math.log10(size / step))) + "E+0")
    return Axis(title, limits, "#,##0" if size >= 10_000 and step >= 10 else "General")


def short(name: Value, longest: int = _LONGEST_NAME) -> str:
    """A name that fits a chart or a narrow column. Its end is kept, as long names often differ only there."""
    text = " ".join(as_text(name).split())
    tail = longest // 3
    return text if len(text) <= longest else f"{text[: longest - tail - 1]}…{text[-tail:]}"
