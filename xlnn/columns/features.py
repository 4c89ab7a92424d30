"""The coded inputs that are worked out from a column's number, for Python and for every formula."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from xlnn.expressions import Operand, Term, clipped
from xlnn.tables.date_text import DAYS_BEFORE_1904

DAYS_TO_1900 = Term(f"{DAYS_BEFORE_1904}", is_lone=True) * Term("(YEAR(999)>1904)", is_lone=True)
"""What to add to a date to count it from 1900: 1,462 in a workbook that counts from 1904, else 0."""

VALUE = "value"
_DAYS_IN_400_YEARS = 146_097


def month(serial: Operand) -> Operand:
    day = _same_day_after_2299(serial)
    return day.within("MONTH") if isinstance(day, Term) else day.astype("M8[M]").astype(int) % 12 + 1


def day_of_month(serial: Operand) -> Operand:
    day = _same_day_after_2299(serial)
    return day.within("DAY") if isinstance(day, Term) else (day - day.astype("M8[M]")).astype(int) + 1


def _same_day_after_2299(serial: Operand) -> Operand:
    """The calendar repeats every 400 years, and a spreadsheet's has no days before 1900 or 1904."""
    day = np.floor(serial) % _DAYS_IN_400_YEARS + _DAYS_IN_400_YEARS
    return day - DAYS_TO_1900 if isinstance(day, Term) else np.datetime64("1899-12-30") + day.astype(int)


FEATURES: dict[str, Callable[[Operand, Operand, Operand], Operand]] = {
    VALUE: lambda x, a, b: x,
    "value between": clipped,
    "month": lambda x, a, b: month(x) == a,
    "day of the month": lambda x, a, b: day_of_month(x) == a,
}
"""Each kind as a function of the column's number, with dates counted from 1900, and of two parameters."""


@dataclass(frozen=True)
class Feature:
    kind: str = VALUE
    a: float = 0.0
    b: float = 0.0
    name: str = ""
    """What to call it after its column's name, such as Monday."""

    def of(self, numbers: Operand) -> Operand:
        return FEATURES[self.kind](numbers, self.a, self.b)
