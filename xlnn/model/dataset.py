"""Columns once their cells are understood: a series of numbers for each, and the rows to learn from."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray

from xlnn.arrays import Floats, Indices, Mask, renumber
from xlnn.model.date_parts import DatePart
from xlnn.values import YEARS, Label, match_key

Bounds = tuple[float, float]
UNBOUNDED: Bounds = (-math.inf, math.inf)

FEWEST_ROWS_FOR_EFFECT = 5
"""An effect that was learned from fewer rows or subjects would give their values away."""
FEWEST_ROWS_TO_SCORE = 20
"""With fewer different rows, a test or an importance would be mostly luck."""

_COMMON_SHARE = 0.9


class Kind(StrEnum):
    NUMBER = "number"
    DATE = "date"
    LOGICAL = "TRUE/FALSE"
    CATEGORY = "category"


class Task(StrEnum):
    REGRESSION = "regression"
    TWO_CLASSES = "two classes"
    """One or several targets, each with two labels and one sigmoid."""
    MANY_CLASSES = "many classes"


@dataclass(frozen=True, eq=False)
class Series:
    """One column's cells as numbers."""

    name: str
    kind: Kind
    numbers: Floats
    """(rows,). NaN for a blank; a date's serial number in the 1900 system; a category's index in `labels`."""
    labels: tuple[Label, ...] = ()
    """Distinct by `match_key`. A class target is a category; of two classes the positive one is last."""
    unusable: Mask | None = None
    """(rows,). Error cells and text among numbers, NaN in `numbers`. Only rows to predict can have them."""
    missing: tuple[Label, ...] = ()
    """Words and codes, such as n/a and -999, that count as a blank in this column."""
    spellings: tuple[tuple[str, float], ...] = ()
    """Text that counts as one of `numbers`, such as another spelling of a label."""
    unit: str = ""
    """Such as km, if the cells were text like 63 km."""
    date_order: str = ""
    """dmy or mdy, if the cells were text like 31/12/2026."""
    rare: frozenset[str] = frozenset()
    """The `match_key` of each label that gets no effect of its own."""
    has_other: bool = False
    """Whether rare and new labels count as "other". If not, rare ones are stored and new ones refused."""
    is_target_encoded: bool = False
    """Whether each label becomes its mean effect on each output, and not a flag."""
    bounds: Bounds = UNBOUNDED
    """What a target's predictions are kept within."""
    date_part: DatePart | None = None
    """What it holds of the table's time, where that is a date in numbers or in several columns."""

    @property
    def observed(self) -> Floats:
        """The numbers without the blanks."""
        return self.numbers[~np.isnan(self.numbers)]

    @property
    def blanks(self) -> int:
        return int(np.isnan(self.numbers).sum())

    @property
    def is_whole(self) -> bool:
        known = self.observed
        return bool((known == np.floor(known)).all())

    @property
    def holds_years(self) -> bool:
        return self.kind is Kind.NUMBER and bool(np.isin(self.observed, YEARS).all())

    @property
    def holds_bits(self) -> bool:
        """Whether every number is 0 or 1."""
        return bool(np.isin(self.observed, (0, 1)).all())

    @property
    def is_dated(self) -> bool:
        """Whether it holds dates, or the year or day of dates that are kept as numbers."""
        return self.date_part.part.leads if self.date_part else self.kind is Kind.DATE

    @property
    def leads_time(self) -> bool:
        """Whether it would come first among the columns of a time."""
        return self.is_dated or self.holds_years

    @property
    def is_constant(self) -> bool:
        return bool(self.numbers.min() == self.numbers.max())  # never so with a blank, which is NaN

    def label_counts(self) -> Floats:
        """How many rows have each label."""
        return np.bincount(self.observed.astype(np.intp), minlength=len(self.labels)).astype(float)

    def common_class(self) -> int | None:
        """The index of a class that nine rows in ten have. Squared errors hardly see the other, rare ones."""
        if not self.labels:
            return None
        counts = self.label_counts()
        return int(counts.argmax()) if counts.max() >= _COMMON_SHARE * counts.sum() else None

    def by_label(self, values: Sequence[float] | Floats, blank: float = math.nan) -> Floats:
        """(rows,). For each row the value of its label, given one for each label."""
        return np.append(values, blank)[np.nan_to_num(self.numbers, nan=-1).astype(np.intp)]

    def indices_in(self, labels: Sequence[Label]) -> Floats:
        """(rows,). Each row's index in other labels: NaN for a blank, and -1 where they lack its label."""
        index_of = {match_key(label): index for index, label in enumerate(labels)}
        return self.by_label([index_of.get(match_key(label), -1) for label in self.labels])

    def groups(self) -> Indices:
        """(rows,). A number from 0 for each of the values. Each blank is a group of its own."""
        is_blank = np.isnan(self.numbers)
        unused = np.nanmax(self.numbers, initial=0) + np.cumsum(is_blank)
        return renumber(np.where(is_blank, unused, self.numbers))

    def take(self, rows: Indices | slice) -> Self:
        unusable = None if self.unusable is None else self.unusable[rows]
        return replace(self, numbers=self.numbers[rows], unusable=unusable)

    def without(self, codes: Sequence[float]) -> Self:
        """The series with these numbers as its marks for a blank."""
        numbers = np.where(np.isin(self.numbers, codes), np.nan, self.numbers)
        return replace(self, numbers=numbers, missing=(*self.missing, *codes))


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows to learn from, or to score. Every row has at least one known target."""

    inputs: tuple[Series, ...]
    targets: tuple[Series, ...]
    task: Task
    row_numbers: Indices
    """(rows,). Each row's number on its sheet, or its line in its file."""
    subjects: Series | None = None
    """Whose row each is, where a person or a record has several."""

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def columns(self) -> tuple[Series, ...]:
        return self.inputs + self.targets

    @property
    def every_row(self) -> Indices:
        return np.arange(len(self))

    def take(self, rows: Indices | slice) -> Self:
        return replace(
            self,
            inputs=tuple(series.take(rows) for series in self.inputs),
            targets=tuple(series.take(rows) for series in self.targets),
            row_numbers=self.row_numbers[rows],
            subjects=self.subjects.take(rows) if self.subjects else None,
        )


Hashes = NDArray[np.uint64]

_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def hash_rows(columns: Sequence[Series]) -> Hashes:
    """(rows,). Equal for equal rows, also in another table that numbers its labels differently."""
    hashes = np.zeros(len(columns[0].numbers), np.uint64)
    for series in columns:
        hashes ^= _bits(series)
        for _ in range(2):
            hashes ^= hashes >> np.uint64(32)
            hashes *= _ODD_MULTIPLIER
        hashes += _ODD_MULTIPLIER
    return hashes


def _bits(series: Series) -> Hashes:
    is_blank = np.isnan(series.numbers)
    if series.kind is not Kind.CATEGORY:
        return np.where(is_blank, np.inf, series.numbers + 0.0).view(np.uint64)  # adding 0 makes 0 of -0
    keys = (match_key(label).encode(errors="replace") for label in series.labels)
    digests = b"".join(hashlib.blake2b(key, digest_size=8).digest() for key in keys)
    return np.frombuffer(digests + bytes(8), "<u8")[np.where(is_blank, -1, series.numbers).astype(np.intp)]
