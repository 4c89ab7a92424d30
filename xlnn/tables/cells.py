"""A table's cells as they were found, before anything is made of them."""

import datetime as dt
import re
import unicodedata
from array import array
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from types import NoneType
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from xlnn.arrays import Floats, Indices, Mask
from xlnn.values import SHEET_COLUMNS, SHEET_ROWS, ErrorValue, Value, as_text, match_key

Moment = dt.datetime | dt.date | dt.time | dt.timedelta
Cell = Value | Moment


_INVISIBLE = "\u200b\u200e\u200f\ufeff"
PLAIN_PUNCTUATION = {
    **str.maketrans("‘’“”\u2212\u2013\u2014", "''\"\"---", _INVISIBLE),
    **{code + 0xFEE0: code for code in range(ord("!"), ord("~"))},  # full-width forms
}
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
UNCALCULATED = ErrorValue("a formula with no stored result")


class Row(NamedTuple):
    number: int
    """The row's number on its sheet, or its line in its file, from 1."""
    cells: Sequence[Cell]


class Bounds(NamedTuple):
    """A rectangle of cells, with its edges included and counted from 1."""

    first_column: int = 1
    first_row: int = 1
    last_column: int = SHEET_COLUMNS
    last_row: int = SHEET_ROWS


def is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def shown(cell: Cell) -> str:
    """The cell as a name or a message spells it."""
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, Moment) else as_text(cell)


def loose_key(value: Value) -> str:
    """As `match_key`, but also equal for any kind of space or quote, and for é in one piece or two."""
    key = match_key(value)
    return key if key.isascii() and key.isprintable() else name_key(key)


def name_key(name: str) -> str:
    """As `loose_key`, but d is not D."""
    return " ".join(unicodedata.normalize("NFC", name).translate(PLAIN_PUNCTUATION).split())


@dataclass(frozen=True, eq=False)
class Column:
    """A column's cells. Numbers are in an array and each other value is stored once, to save memory."""

    name: str
    """Empty if the header has none."""
    number: int
    """The column's number on its sheet or in its file, from 1."""
    numbers: Floats
    """(rows,). NaN where the cell is not a number."""
    codes: NDArray[np.intc]
    """(rows,). The cell's index in `others`, or -1 for a number or an empty cell."""
    others: tuple[Cell, ...]
    """The distinct cells that are not numbers: text, dates, TRUE and FALSE, and errors."""
    has_nn_formula: bool = False
    heading: str = ""
    """What the header's own cell holds, where the name is longer: Temp for Inlet Temp or for Temp (2)."""
    repeats: int = 0
    """The number of an earlier column with the same name, if there is one."""

    def cell(self, row: int) -> Cell:
        return self.cells(slice(row, row + 1))[0]

    def cells(self, rows: slice = slice(None)) -> list[Cell]:
        """The cells as Python values. A number that is unequal to itself is NaN, and so a blank."""
        pairs = zip(self.numbers[rows].tolist(), self.codes[rows].tolist(), strict=True)
        return [
            self.others[code] if code >= 0 else None if value != value else value for value, code in pairs
        ]

    def where(self, chosen: Sequence[bool] | Mask) -> Mask:
        """(rows,). Whether each cell is one of the `others` that are chosen."""
        return np.append(np.asarray(chosen, dtype=bool), False)[self.codes]

    def filled(self, amounts: Sequence[float] | Floats) -> Floats:
        """(rows,). The numbers, with an amount standing for each of the `others`."""
        if not self.others:
            return self.numbers
        return np.where(self.codes < 0, self.numbers, np.asarray(amounts, dtype=float)[self.codes])

    def counts(self) -> Indices:
        """How many rows hold each of the `others`."""
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.others))

    def without(self, words: Collection[str]) -> Self:
        """The column with a blank for each cell that is one of these words, or a number such as -999."""
        keys = set(map(loose_key, words))
        missing_numbers = [float(key) for key in keys if _PLAIN_NUMBER.fullmatch(key)]
        numbers = self.numbers
        if missing_numbers:
            numbers = np.where(np.isin(numbers, missing_numbers), np.nan, numbers)
        is_word = self.where([loose_key(shown(cell)) in keys for cell in self.others])
        blanked = replace(self, numbers=numbers, codes=np.where(is_word, np.intc(-1), self.codes))
        return blanked.take(slice(None))

    def take(self, rows: Indices | slice) -> Self:
        """The column of these rows, with only the `others` that they hold."""
        numbers = self.numbers[rows]
        if not self.others:
            return replace(self, numbers=numbers, codes=_no_codes(len(numbers)))
        codes = self.codes[rows]
        kept = np.unique(codes[codes >= 0])
        new_codes = np.full(len(self.others) + 1, -1, dtype=np.intc)
        new_codes[kept] = np.arange(len(kept))
        others = tuple(self.others[code] for code in kept)
        return replace(self, numbers=numbers, codes=new_codes[codes], others=others)


class ColumnBuilder:
    """Collects a column a block at a time. Its arrays grow in place, so no number is ever held twice."""

    def __init__(self) -> None:
        self._numbers = array("d")
        self._codes = array("i")
        self._code_of: dict[Cell, int] = {}

    def put(self, start: int, cells: Sequence[Cell] | Floats) -> None:
        """Add cells from row `start` on. Rows that were skipped are empty."""
        if start > len(self._numbers):
            self._numbers.extend(array("d", [np.nan]) * (start - len(self._numbers)))
        numbers: Any = cells
        if not isinstance(cells, np.ndarray) and not set(map(type, cells)) <= {float, NoneType}:
            numbers = [cell if type(cell) is float else None for cell in cells]
            code_of = self._code_of
            self._codes.extend(array("i", [-1]) * (start - len(self._codes)))
            self._codes.extend(
                -1 if cell is None or type(cell) is float else code_of.setdefault(cell, len(code_of))
                for cell in cells
            )
        self._numbers.frombytes(np.asarray(numbers, dtype=float).tobytes())

    def column(self, name: str, number: int, rows: int) -> Column:
        self.put(rows, ())
        codes = _no_codes(rows)
        if self._code_of:
            self._codes.extend(array("i", [-1]) * (rows - len(self._codes)))
            codes = np.frombuffer(self._codes, dtype=np.intc)
        return Column(name, number, np.frombuffer(self._numbers), codes, tuple(self._code_of))


def column_of(name: str, number: int, cells: Sequence[Cell] | Floats) -> Column:
    builder = ColumnBuilder()
    builder.put(0, cells)
    return builder.column(name, number, len(cells))


def _no_codes(rows: int) -> NDArray[np.intc]:
    return np.broadcast_to(np.intc(-1), rows)
