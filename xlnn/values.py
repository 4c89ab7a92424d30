"""What a cell can hold, and how Excel compares values and names."""

import itertools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
DAYS_BEFORE_1904 = 1462
"""The serial number of 1 January 1904, from which some workbooks count."""
LAST_SERIAL = 2_958_466
"""The day after Excel's last, 31 December 9999."""
YEARS = range(1900, 2101)
"""The numbers that may be years."""


@dataclass(frozen=True)
class ErrorValue:
    """An error cell, such as #DIV/0!."""

    code: str

    def __str__(self) -> str:
        return self.code


NOT_AVAILABLE = ErrorValue("#N/A")

Label = bool | float | str
"""A category or class. Numbers and TRUE/FALSE keep their type, so they match under any regional settings."""

Value = Label | ErrorValue | None


def as_text(value: Value) -> str:
    """The text that `value&""` gives in an English Excel."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e20 else f"{value + 0.0:.15G}"
    return str(value)


def match_key(value: Value) -> str:
    """Labels or headers with equal keys are the same. It is LOWER(TRIM(value&""))."""
    return " ".join(filter(None, as_text(value).split(" "))).lower()


LOOK_ALIKES = {
    **dict.fromkeys("\t\n\u00a0", " "),
    "\u200b": "",
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("–—", "-"),
}
"""What formulas replace before they compare text. Each costs them a SUBSTITUTE, so only the commonest."""

_PLAIN = str.maketrans(LOOK_ALIKES)


def formula_key(value: Value) -> str:
    """The text that formulas compare: `match_key`, with plain spaces, quotes and dashes."""
    return match_key(as_text(value).translate(_PLAIN))


def cell_precision(number: float) -> float:
    """The number as a cell keeps it: 15 digits, and nothing below Excel's smallest."""
    return float(f"{number:.15g}") if abs(number) > 1e-300 else 0.0


def has_digits(text: str) -> bool:
    return any(map(str.isdigit, text))


def mostly(findings: Iterable[object]) -> bool:
    """Whether more than half are true."""
    are_true = list(map(bool, findings))
    return 2 * sum(are_true) > len(are_true)


def round_step(least: float) -> float:
    """The smallest step of 1, 2 or 5 times a power of ten that reaches `least`."""
    rough = least or 1
    power = 10.0 ** math.floor(math.log10(rough))
    return next((power * multiple for multiple in (1, 2, 5) if power * multiple >= rough), power * 10)


def free_name(first: str, numbered: Callable[[int], str], is_taken: Callable[[str], bool]) -> str:
    """The first that is not taken of `first`, `numbered(2)`, `numbered(3)` and so on."""
    names = itertools.chain([first], map(numbered, itertools.count(2)))
    return next(itertools.filterfalse(is_taken, names))
