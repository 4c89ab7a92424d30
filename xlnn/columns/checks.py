"""Which rows can be predicted, and what to say about them. NNCHECK takes its words from here."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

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


class Finding(IntEnum):
    NONE = 0
    OUTSIDE = 1
    BLANK = 2
    UNKNOWN_CATEGORY = 3
    UNUSABLE = 4


WORDS = {
    Finding.OUTSIDE: " is outside the training range",
    Finding.BLANK: " is blank",
    Finding.UNKNOWN_CATEGORY: " is an unknown category",
    Finding.UNUSABLE: " is not a usable ",
}
TAKEN_AS_TYPICAL = " (taken as typical)"


@dataclass(frozen=True)
class Checks:
    """What was found in each input cell."""

    columns: Sequence[InputColumn]
    inputs: Sequence[Series]
    unknown_is_typical: bool

    def refused(self) -> Mask:
        return self._refused(self._findings())

    def notes(self) -> list[str]:
        """For each row, why it is refused or else what is unlike the training rows; often empty."""
        findings = self._findings()
        findings[(findings == Finding.OUTSIDE) & self._refused(findings)[:, None]] = Finding.NONE
        notes = [""] * len(findings)
        for row in np.flatnonzero(findings.any(axis=1)):
            places = np.flatnonzero(findings[row])[:LONGEST_NOTE]
            note = "; ".join(
                self._words(self.columns[place], Finding(findings[row, place])) for place in places
            )
            notes[row] = note if len(note) <= LONGEST_NOTE else note[:LONGEST_NOTE] + "..."
        return notes

    def _findings(self) -> NDArray[np.int8]:
        return np.column_stack([_find(*pair) for pair in zip(self.columns, self.inputs, strict=True)])

    def _refused(self, findings: NDArray[np.int8]) -> Mask:
        refused: Mask = findings.max(axis=1) >= (
            Finding.UNUSABLE if self.unknown_is_typical else Finding.BLANK
        )
        return refused

    def _words(self, column: InputColumn, finding: Finding) -> str:
        words = column.name + WORDS[finding]
        if finding is Finding.UNUSABLE:
            return words + column.kind
        return (
            words + TAKEN_AS_TYPICAL if self.unknown_is_typical and finding is not Finding.OUTSIDE else words
        )


def _find(column: InputColumn, series: Series) -> NDArray[np.int8]:
    numbers = series.numbers
    findings = np.zeros(len(numbers), np.int8)
    if column.kind is Kind.CATEGORY:
        findings[places_among(column.labels, series) < 0] = Finding.UNKNOWN_CATEGORY
    else:
        slack = (abs(column.low) + abs(column.high)) * RANGE_SLACK
        findings[(column.low - numbers > slack) | (numbers - column.high > slack)] = Finding.OUTSIDE
        findings[np.abs(numbers) >= TOO_LARGE] = Finding.UNUSABLE
    if not column.had_blanks:
        findings[np.isnan(numbers)] = Finding.BLANK
    if series.unusable is not None:
        findings[series.unusable] = Finding.UNUSABLE
    return findings
