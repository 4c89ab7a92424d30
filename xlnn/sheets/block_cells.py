"""Typed access to cells that should hold a `net` block, with errors that name the cell."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from xlnn.arrays import Floats
from xlnn.errors import NetworkFileError
from xlnn.messages import quoted
from xlnn.sheets.sheet import Area
from xlnn.values import ErrorValue, Label, Value, as_text

_Word = TypeVar("_Word", bound=str)


@dataclass(frozen=True)
class BlockCells:
    """Rows and columns count from the block's first cell, which stands at `corner` among `rows`."""

    rows: Sequence[Sequence[Value]]
    corner: Area
    place: str
    """What goes before an address in a message, such as `Network!`."""

    @property
    def height(self) -> int:
        return len(self.rows) - self.corner.row

    def get(self, row: int, column: int) -> Value:
        cells = self.rows[self.corner.row + row] if row < self.height else ()
        value = cells[self.corner.column + column] if self.corner.column + column < len(cells) else None
        return None if value == "" else value

    def fault(self, row: int, column: int, wanted: str) -> NetworkFileError:
        value = self.get(row, column)
        found = "is empty" if value is None else f"holds {quoted(as_text(value))}"
        return NetworkFileError(
            f"{self.place}{self.corner.cell(column, row).a1()} {found}, but the network needs {wanted} "
            "there. Undo the change, use an earlier copy, or train again."
        )

    def expect(self, row: int, column: int, wanted: Value) -> None:
        if as_text(self.get(row, column)) != as_text(wanted):
            raise self.fault(row, column, quoted(as_text(wanted)))

    def label(self, row: int, column: int = 1) -> Label:
        value = self.get(row, column)
        if value is None or isinstance(value, ErrorValue):
            raise self.fault(row, column, "a name")
        return value

    def word(self, row: int, choices: Iterable[_Word], column: int = 1) -> _Word:
        words = list(choices)
        for word in words:
            if self.get(row, column) == word:
                return word
        raise self.fault(row, column, " or ".join(f'"{word}"' for word in words))

    def number(self, row: int, column: int = 1) -> float:
        value = self.get(row, column)
        if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
            raise self.fault(row, column, "a number")
        return float(value)

    def whole(self, row: int, low: int, high: float, column: int = 1) -> int:
        number = self.number(row, column)
        if not number.is_integer() or not low <= number <= high:
            raise self.fault(row, column, f"a whole number from {low} to {high:,.0f}")
        return int(number)

    def numbers(self, row: int, count: int) -> Floats:
        return np.array([self.number(row, column) for column in range(1, count + 1)])

    def matrix(self, row: int, rows: int, count: int) -> Floats:
        """(count, rows), as the block holds a matrix transposed."""
        return np.column_stack([self.numbers(row + down, count) for down in range(rows)])

    def values(self, row: int) -> list[Value]:
        """The line's values, up to its first empty cell."""
        values: list[Value] = []
        while (value := self.get(row, len(values) + 1)) is not None:
            values.append(value)
        return values
