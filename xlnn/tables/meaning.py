"""What a single cell could mean. Its column, and then its table, settle text that is ambiguous."""

import datetime as dt
import math
import re
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple, Self

import numpy as np

from xlnn.arrays import Floats
from xlnn.tables.cells import Cell, Column, Moment
from xlnn.tables.date_text import read_clock, read_date, serial
from xlnn.tables.number_text import is_accounting_zero, is_dash, read_number
from xlnn.values import ErrorValue, cell_precision

MISSING_WORDS = frozenset({"?", "na", "n/a", "nan", "null", "<na>", "nat"})
# As statistical offices and packages write a blank, some with a flag that says why.
_NO_FIGURE = re.compile(r"[.…]{1,4}|: ?[a-z]?|\[[cxz]\]")
_TRUE_AND_FALSE = {
    "TRUE": "FALSE",
    "WAHR": "FALSCH",
    "VRAI": "FAUX",
    "VERDADERO": "FALSO",
    "VERDADEIRO": "FALSO",
    "VERO": "FALSO",
    "WAAR": "ONWAAR",
    "PRAWDA": "FAŁSZ",
    "PRAVDA": "NEPRAVDA",
    "SANT": "FALSKT",
    "SAND": "FALSK",
    "SANN": "USANN",
    "TOSI": "EPÄTOSI",
    "IGAZ": "HAMIS",
    "DOĞRU": "YANLIŞ",
    "CERT": "FALS",
    "ИСТИНА": "ЛОЖЬ",
    "ІСТИНА": "ХИБНІСТЬ",
    "ΑΛΗΘΕΣ": "ΨΕΥΔΕΣ",
}
_TRUTH_OF = dict.fromkeys(_TRUE_AND_FALSE, 1.0) | dict.fromkeys(_TRUE_AND_FALSE.values(), 0.0)
_ALSO_ENGLISH = ("SAND", "CERT")  # logical only in capitals, as Excel writes them
# Error cells as CSV files spell them, in Excel's languages and in LibreOffice.
ERROR_TEXT = re.compile(
    r"#(?:N/[ABD]|NV|Н/Д|I/T|YOK|HIÁNYZIK|NENÍ_K_DISPOZICI|GETTING_DATA|#{2,})|Err:\d{3}"
    r"|#[¡¿]?[A-ZÀ-ÞĀ-ŽА-Я][A-ZÀ-ÞĀ-ŽА-Я_/0]{2,15}[!?]"
)


class CellType(Enum):
    """What one cell is. A whole column has a `Kind`."""

    BLANK = auto()
    MISSING = auto()
    """A word such as NA: a blank among numbers, but a label among labels."""
    DASH = auto()
    NUMBER = auto()
    DATE = auto()
    LOGICAL = auto()
    ERROR = auto()
    WORD = auto()


class Convention(Enum):
    AMERICAN = auto()
    """A decimal point, or the month first."""
    EUROPEAN = auto()
    """A decimal comma, or the day first."""


class Meaning(NamedTuple):
    """A cell's amount under each convention, or NaN where it cannot be read so."""

    type: CellType
    american: float = math.nan
    european: float = math.nan

    @classmethod
    def certain(cls, cell_type: CellType, amount: float) -> Self:
        """For a cell that reads the same under both."""
        return cls(cell_type, amount, amount)

    def under(self, convention: Convention) -> float:
        return self.european if convention is Convention.EUROPEAN else self.american

    @property
    def is_ambiguous(self) -> bool:
        return self.american < self.european or self.american > self.european


_WORD = Meaning(CellType.WORD)


def meaning_of(cell: Cell) -> Meaning:
    if isinstance(cell, str):
        return _meaning_of_text(cell)
    if cell is None:
        return Meaning(CellType.BLANK)
    if isinstance(cell, ErrorValue):
        return Meaning(CellType.ERROR)
    if isinstance(cell, Moment):
        return Meaning.certain(CellType.DATE if isinstance(cell, dt.date) else CellType.NUMBER, serial(cell))
    return Meaning.certain(CellType.LOGICAL if isinstance(cell, bool) else CellType.NUMBER, float(cell))


def _meaning_of_text(text: str) -> Meaning:
    word = text.strip().lower()
    if not word:
        return Meaning(CellType.BLANK)
    if word in MISSING_WORDS or _NO_FIGURE.fullmatch(word):
        return Meaning(CellType.MISSING)
    if (capitals := word.upper()) in _TRUTH_OF and (capitals not in _ALSO_ENGLISH or text.isupper()):
        return Meaning.certain(CellType.LOGICAL, _TRUTH_OF[capitals])
    if number := read_number(text):
        return Meaning(CellType.NUMBER, *number)
    if date := read_date(text):
        return Meaning(CellType.DATE, *date)
    if (days := read_clock(text)) is not None:
        return Meaning.certain(CellType.NUMBER, cell_precision(days))
    if is_dash(text):
        return Meaning.certain(CellType.NUMBER, 0.0) if is_accounting_zero(text) else Meaning(CellType.DASH)
    return Meaning(CellType.ERROR) if ERROR_TEXT.fullmatch(text.strip()) else _WORD


def proven_conventions(meanings: Iterable[Meaning], cell_type: CellType) -> set[Convention]:
    """The conventions of those cells of this type that can be read in one way only."""
    return {
        Convention.EUROPEAN if math.isnan(meaning.american) else Convention.AMERICAN
        for meaning in meanings
        if meaning.type is cell_type and math.isnan(meaning.american) != math.isnan(meaning.european)
    }


def rough_amounts(column: Column, meanings: Iterable[Meaning]) -> Floats:
    """(rows,). From a meaning for each of the column's `others`. Ambiguous text takes its larger reading."""
    return column.filled([np.fmax(meaning.american, meaning.european) for meaning in meanings])
