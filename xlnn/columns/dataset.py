"""A table once its cells are understood and its columns have roles."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Indices, Mask
from xlnn.values import Label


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
    """(rows,). NaN for a blank; a date's serial number in the 1900 system; a category's place in `labels`."""
    labels: tuple[Label, ...] = ()
    """Distinct by `match_key`. A class target is a category; of two classes the positive one is last."""
    unusable: Mask | None = None
    """(rows,). Error cells and text among numbers, NaN in `numbers`. Only rows to predict can have them."""

    @property
    def known(self) -> Floats:
        """The numbers without the blanks."""
        return self.numbers[~np.isnan(self.numbers)]

    @property
    def blanks(self) -> int:
        return int(np.isnan(self.numbers).sum())

    @property
    def is_whole(self) -> bool:
        known = self.known
        return bool((known == np.floor(known)).all())

    @property
    def is_constant(self) -> bool:
        return bool(self.numbers.min() == self.numbers.max())  # never so with a blank, which is NaN

    def take(self, rows: Indices | slice) -> Self:
        unusable = None if self.unusable is None else self.unusable[rows]
        return replace(self, numbers=self.numbers[rows], unusable=unusable)


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows to learn from. Every row has at least one known target."""

    inputs: tuple[Series, ...]
    targets: tuple[Series, ...]
    task: Task
    row_numbers: Indices
    """(rows,). Each row's number on its sheet, or its line in its file."""
    holdout_by: Series | None = None
    notes: tuple[str, ...] = ()
    """Sentences on what was done to the data. They name no single row's values, as the Report shows them."""

    def __len__(self) -> int:
        return len(self.row_numbers)

    def take(self, rows: Indices | slice) -> Self:
        return replace(
            self,
            inputs=tuple(series.take(rows) for series in self.inputs),
            targets=tuple(series.take(rows) for series in self.targets),
            row_numbers=self.row_numbers[rows],
            holdout_by=self.holdout_by.take(rows) if self.holdout_by else None,
        )

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))
