"""Which rows can be predicted, and what to say about them. NNCHECK takes its words from here."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xlnn.arrays import Mask
from xlnn.columns.coding import InputColumn, places_among
from xlnn.columns.dataset import Kind, Series

TOO_LARGE = 1e39
"""Past single precision, and so past any training value. Refusing these keeps a spill from overflowing."""
RANGE_SLACK = 1e-14
"""A stored range has 15 digits, so a training value can lie this share outside it."""
LONGEST_NOTE = 255


class Flaw(IntEnum):
    NONE = 0
    OUTSIDE = 1
    BLANK = 2
    UNKNOWN_CATEGORY = 3
    UNUSABLE = 4


WORDS = {
    Flaw.OUTSIDE: " is outside the training range",
    Flaw.BLANK: " is blank",
    Flaw.UNKNOWN_CATEGORY: " is an unknown category",
    Flaw.UNUSABLE: " is not a usable ",
}
TAKEN_AS_TYPICAL = " (taken as typical)"


@dataclass(frozen=True)
class Checks:
    """What was found in each input cell."""

    columns: Sequence[InputColumn]
    inputs: Sequence[Series]
    unknown_is_typical: bool

    @cached_property
    def refused(self) -> Mask:
        refused: Mask = self._flaws.max(axis=1) >= (Flaw.UNUSABLE if self.unknown_is_typical else Flaw.BLANK)
        return refused

    def notes(self) -> list[str]:
        """For each row, why it is refused or else what is unlike the training rows; often empty."""
        flaws = self._flaws.copy()
        flaws[(flaws == Flaw.OUTSIDE) & self.refused[:, None]] = Flaw.NONE
        notes = [""] * len(flaws)
        for row in np.flatnonzero(flaws.any(axis=1)):
            places = np.flatnonzero(flaws[row])[:LONGEST_NOTE]
            note = "; ".join(self._words(self.columns[place], Flaw(flaws[row, place])) for place in places)
            notes[row] = note if len(note) <= LONGEST_NOTE else note[:LONGEST_NOTE] + "..."
        return notes

    @cached_property
    def _flaws(self) -> NDArray[np.int8]:
        return np.column_stack([_flaws_in(*pair) for pair in zip(self.columns, self.inputs, strict=True)])

    def _words(self, column: InputColumn, flaw: Flaw) -> str:
        words = column.name + WORDS[flaw]
        if flaw is Flaw.UNUSABLE:
            return words + column.kind
        return words + TAKEN_AS_TYPICAL if self.unknown_is_typical and flaw is not Flaw.OUTSIDE else words


def _flaws_in(column: InputColumn, series: Series) -> NDArray[np.int8]:
    numbers = series.numbers
    flaws = np.zeros(len(numbers), np.int8)
    if column.kind is Kind.CATEGORY:
        flaws[places_among(column.labels, series) < 0] = Flaw.UNKNOWN_CATEGORY
    else:
        slack = (abs(column.low) + abs(column.high)) * RANGE_SLACK
        flaws[(column.low - numbers > slack) | (numbers - column.high > slack)] = Flaw.OUTSIDE
        flaws[np.abs(numbers) >= TOO_LARGE] = Flaw.UNUSABLE
    if not column.had_blanks:
        flaws[np.isnan(numbers)] = Flaw.BLANK
    if series.unusable is not None:
        flaws[series.unusable] = Flaw.UNUSABLE
    return flaws
