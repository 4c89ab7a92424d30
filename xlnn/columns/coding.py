"""How columns become the network's inputs and targets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Indices
from xlnn.columns.dataset import Dataset, Kind, Series, Task
from xlnn.values import Label, as_text, cell_precision, match_key


def places_among(labels: Sequence[Label], series: Series) -> Floats:
    """Each row's place in `labels`: NaN for a blank, and -1 for a label that is not there."""
    place_of = {match_key(label): place for place, label in enumerate(labels)}
    places = np.array([*(place_of.get(match_key(label), -1) for label in series.labels), np.nan])
    return places[np.nan_to_num(series.numbers, nan=-1).astype(np.intp)]


@dataclass(frozen=True)
class InputColumn:
    """An input as training saw it: one coded input, or one for each label, and then one for "was blank"."""

    name: str
    kind: Kind
    typical: float
    """The median, or the place in `labels` of the commonest label."""
    low: float
    high: float
    had_blanks: bool
    labels: tuple[Label, ...] = ()

    @classmethod
    def fit(cls, series: Series) -> Self:
        known = series.observed
        had_blanks = len(known) < len(series.numbers)
        if not len(known):  # a column's only values can all fall in the held-out rows
            known = np.zeros(1)
        if series.kind is Kind.CATEGORY:
            present, counts = np.unique(known.astype(np.intp), return_counts=True)
            labels = tuple(series.labels[place] for place in present)
            return cls(
                series.name, series.kind, float(counts.argmax()), 0, len(labels) - 1, had_blanks, labels
            )
        median = float(np.median(known))
        typical = median if series.kind is Kind.NUMBER else float(np.quantile(known, 0.5, method="lower"))
        low, high = float(known.min()), float(known.max())
        return cls(
            series.name,
            series.kind,
            cell_precision(typical),
            cell_precision(low),
            cell_precision(high),
            had_blanks,
        )

    @property
    def typical_value(self) -> Label:
        """The typical value as a user would type it."""
        if self.kind is Kind.CATEGORY:
            return self.labels[int(self.typical)]
        return bool(self.typical) if self.kind is Kind.LOGICAL else self.typical

    @property
    def width(self) -> int:
        return max(1, len(self.labels)) + self.had_blanks

    @property
    def coded_names(self) -> list[str]:
        names = [f"{self.name} = {as_text(label)}" for label in self.labels] or [self.name]
        return [*names, f"{self.name} is blank"] if self.had_blanks else names

    def encode(self, series: Series, coded: Floats) -> None:
        """Fill `coded`, (rows, width). Blanks and unknown labels count as the typical value."""
        blank = np.isnan(series.numbers)
        if self.kind is Kind.CATEGORY:
            places = places_among(self.labels, series)
            places[blank | (places < 0)] = self.typical
            coded[:, : len(self.labels)] = places[:, None] == np.arange(len(self.labels))
        else:
            coded[:, 0] = np.where(blank, self.typical, series.numbers)
        if self.had_blanks:
            coded[:, -1] = blank


@dataclass(frozen=True)
class TargetColumn:
    name: str
    kind: Kind
    labels: tuple[Label, ...] = ()
    """The classes; of two, the positive one is last."""


@dataclass(frozen=True)
class Coding:
    inputs: tuple[InputColumn, ...]
    targets: tuple[TargetColumn, ...]
    task: Task

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        return cls(
            tuple(InputColumn.fit(series) for series in dataset.inputs),
            tuple(TargetColumn(series.name, series.kind, series.labels) for series in dataset.targets),
            dataset.task,
        )

    @property
    def input_names(self) -> list[str]:
        return [column.name for column in self.inputs]

    @property
    def target_names(self) -> list[str]:
        return [column.name for column in self.targets]

    @property
    def sources(self) -> Indices:
        """(coded inputs,). The place of the column that each coded input comes from."""
        return np.repeat(np.arange(len(self.inputs)), [column.width for column in self.inputs])

    def encode_inputs(self, inputs: Sequence[Series]) -> Floats:
        """(rows, coded inputs), from one series for each input column, in order."""
        coded = np.empty((len(inputs[0].numbers), len(self.sources)))
        start = 0
        for column, series in zip(self.inputs, inputs, strict=True):
            column.encode(series, coded[:, start : start + column.width])
            start += column.width
        return coded

    def encode_targets(self, targets: Sequence[Series]) -> Floats:
        """(rows, outputs): amounts, 0 or 1 for each two-class target, or one-hot classes. NaN where blank.

        A label that the network does not know gives -1 for two classes and a row of zeros for many.
        """
        if self.task is Task.REGRESSION:
            return np.column_stack([series.numbers for series in targets])
        pairs = zip(self.targets, targets, strict=True)
        places = np.column_stack([places_among(column.labels, series) for column, series in pairs])
        if self.task is Task.TWO_CLASSES:
            return places
        return np.where(np.isnan(places), np.nan, places == np.arange(len(self.targets[0].labels)))
