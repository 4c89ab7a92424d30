"""Which rows can be predicted, and what to say about them. NNCHECK takes its words from here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xlnn.arrays import Floats, Indices, Mask, chunks
from xlnn.expressions import Operand
from xlnn.model.coding import CategoryColumn, Coding, InputColumn, TimeColumn
from xlnn.model.dataset import Kind, Series
from xlnn.model.novelty import UNUSUAL, Novelty
from xlnn.values import LAST_SERIAL

_TOO_LARGE = 1e39
"""Past single precision, and so past any training value. Refusing these keeps a spill from overflowing."""
_RANGE_SLACK = 1e-14
"""A stored range has 15 digits, so a training value can lie this share outside it."""
LONGEST_NOTE = 255
_CHUNK_ROWS = 50_000


class Flaw(IntEnum):
    """Those from BLANK up refuse a row, or only UNUSABLE if unknown values count as typical."""

    NONE = 0
    OUTSIDE = 1
    BEYOND_HORIZON = 2
    OTHER = 3
    BLANK = 4
    UNKNOWN_CATEGORY = 5
    UNUSABLE = 6


FLAW_WORDS = {
    Flaw.OUTSIDE: " is outside the training range",
    Flaw.BEYOND_HORIZON: " is beyond the tested horizon",
    Flaw.OTHER: " is a new or rare category (taken as other)",
    Flaw.BLANK: " is blank",
    Flaw.UNKNOWN_CATEGORY: " is an unknown category",
    Flaw.UNUSABLE: " is not a usable ",
}
TAKEN_AS_TYPICAL = " (taken as typical)"
AT_FLOOR = " is clipped to its lower bound"
AT_CEILING = " is clipped to its upper bound"


def is_outside(number: Operand, low: Operand, high: Operand) -> Operand:
    slack = (np.abs(low) + np.abs(high)) * _RANGE_SLACK
    return (number < low - slack) + (number > high + slack)


def is_too_large(number: Operand, is_date: Operand) -> Operand:
    return np.abs(number) >= (1 - is_date) * _TOO_LARGE + is_date * LAST_SERIAL


def clippings(amount: Operand, low: Operand, high: Operand) -> dict[str, Operand]:
    """Whether each bound has clipped a prediction, under the words that say so."""
    return {AT_FLOOR: amount <= low, AT_CEILING: amount >= high}


@dataclass(frozen=True)
class Checks:
    """What was found in each input cell, and in each row as a whole."""

    coding: Coding
    inputs: Sequence[Series]
    unknown_is_typical: bool
    novelty: Novelty | None = None

    @property
    def least_refusing(self) -> Flaw:
        return Flaw.UNUSABLE if self.unknown_is_typical else Flaw.BLANK

    @cached_property
    def refused(self) -> Mask:
        refused: Mask = self.flaws.max(axis=1) >= self.least_refusing
        return refused

    @cached_property
    def unusual(self) -> Mask:
        """Which rows have nothing wrong with any cell, yet are far from the training rows."""
        unusual = np.zeros(len(self.flaws), bool)
        if self.novelty:
            flawless = np.flatnonzero(~self.flaws.any(axis=1))
            for chunk in chunks(len(flawless), _CHUNK_ROWS):
                rows = flawless[chunk]
                unusual[rows] = self.novelty.distances(self.coding, self.take(rows)) > 1
        return unusual

    def take(self, rows: Indices) -> list[Series]:
        return [series.take(rows) for series in self.inputs]

    def notes(self, outputs: Floats) -> list[str]:
        """For each row, what is amiss with its inputs and which of its `outputs` are clipped, if any."""
        notes = self._notes_on_inputs()
        targets = self.coding.targets
        clipped = defaultdict(list)
        for target, amounts in zip(targets, outputs.T, strict=False):
            for words, is_clipped in clippings(amounts, target.low, target.high).items():
                for row in np.flatnonzero(is_clipped).tolist():
                    clipped[row].append(target.name + words)
        for row, findings in clipped.items():
            notes[row] = f"{notes[row]}; {_joined(findings)}".removeprefix("; ")
        return notes

    def noted_flaws(self) -> NDArray[np.int8]:
        """As `flaws`, but a refused row has none that only casts doubt on a prediction."""
        flaws = self.flaws.copy()
        flaws[(flaws < Flaw.BLANK) & self.refused[:, None]] = Flaw.NONE
        return flaws

    def _notes_on_inputs(self) -> list[str]:
        """Why each row is refused, or else what is unlike the training rows."""
        flaws = self.noted_flaws()
        notes = [UNUSUAL if is_unusual else "" for is_unusual in self.unusual.tolist()]
        for row in np.flatnonzero(flaws.any(axis=1)):
            flawed = np.flatnonzero(flaws[row])[:LONGEST_NOTE]
            notes[row] = _joined(
                self.words(self.coding.inputs[index], Flaw(flaws[row, index])) for index in flawed
            )
        return notes

    @cached_property
    def flaws(self) -> NDArray[np.int8]:
        """(rows, inputs)"""
        return np.column_stack([self._flaws_in(index) for index in range(len(self.inputs))])

    def _flaws_in(self, index: int) -> NDArray[np.int8]:
        column = self.coding.inputs[index]
        series = self.inputs[index]
        numbers = series.numbers
        flaws = np.zeros(len(numbers), np.int8)
        if isinstance(column, CategoryColumn):
            is_new = series.indices_in(column.labels) < 0
            flaws[is_new] = Flaw.OTHER if column.has_other else Flaw.UNKNOWN_CATEGORY
        else:
            flaws[is_outside(numbers, column.low, column.high)] = Flaw.OUTSIDE
            if isinstance(column, TimeColumn) and column.horizon is not None:
                flaws[numbers > column.high] = Flaw.NONE
                flaws[self.coding.numbers(index, self.inputs) > column.horizon] = Flaw.BEYOND_HORIZON
            flaws[is_too_large(numbers, column.kind is Kind.DATE)] = Flaw.UNUSABLE
        if not column.had_blanks:
            flaws[np.isnan(numbers)] = Flaw.BLANK
        if series.unusable is not None:
            flaws[series.unusable] = Flaw.UNUSABLE
        return flaws

    def words(self, column: InputColumn, flaw: Flaw) -> str:
        words = column.name + FLAW_WORDS[flaw]
        if flaw is Flaw.UNUSABLE:
            return words + column.kind
        return words + TAKEN_AS_TYPICAL if self.unknown_is_typical and flaw >= Flaw.BLANK else words


def _joined(findings: Iterable[str]) -> str:
    note = "; ".join(findings)
    return note if len(note) <= LONGEST_NOTE else note[:LONGEST_NOTE] + "..."
